//! The tables of every knob that the panel and the menu offer, in the groups in which they are shown.
//!
//! A knob is a key of the scene file that the user can edit. Each entry gives the key, the label, the widget, and a
//! function that reads the key's current value. `docs/` explains what each key does. The keys under `avatar.rig` are
//! read from `settings.description`.

use serde::Serialize;
use toml::Value;

use super::RunStatus;
use super::knob::KnobWidget::{Checkbox, Choice, Slider, VectorSliders};
use super::knob::{Knob, KnobWidget, SliderRange};
use crate::face::LookTarget;
use crate::scene::Background;
use crate::tracking::WristOffset;

/// The range of a small adjustment to a position.
const SMALL_OFFSET: SliderRange = SliderRange::new(-0.15, 0.15, 0.005, " m");
const WEIGHT_SLIDER: KnobWidget = slider(0.0, 1.0, 0.05, "");
const SCALE_SLIDER: KnobWidget = slider(0.5, 1.5, 0.01, "");
const ANGLE_SLIDER: KnobWidget = slider(-90.0, 90.0, 1.0, "°");

/// What the gaze sliders show while the scene's gaze target is not a point: eye height, two metres ahead of the origin.
const DEFAULT_GAZE_POINT: [f32; 3] = [0.0, 1.6, -2.0];

/// Where the wrist is on a controller, and how it is turned.
pub const WRISTS: &[Knob] = &[
    Knob::new("tracking.wrist_pitch_degrees", "Pitch", ANGLE_SLIDER, |status| {
        to_toml(right_wrist(status).pitch.to_degrees())
    }),
    Knob::new("tracking.wrist_yaw_degrees", "Yaw", ANGLE_SLIDER, |status| {
        to_toml(right_wrist(status).yaw.to_degrees())
    }),
    Knob::new("tracking.wrist_roll_degrees", "Roll", ANGLE_SLIDER, |status| {
        to_toml(right_wrist(status).roll.to_degrees())
    }),
    Knob::new(
        "tracking.wrist_offset",
        "",
        VectorSliders { labels: &["Outwards", "Backwards", "Downwards"], range: SMALL_OFFSET },
        |status| to_toml(right_wrist(status).position),
    ),
];

/// Where the wearer's eyes and floor are, and how the avatar is sized to them.
pub const VIEWPOINT: &[Knob] = &[
    Knob::new(
        "tracking.viewpoint_offset",
        "",
        VectorSliders { labels: &["Eyes right", "Eyes up", "Eyes back"], range: SMALL_OFFSET },
        |status| to_toml(status.scene.settings.tracking.viewpoint_offset),
    ),
    Knob::new("tracking.floor_offset", "Floor offset", slider(-0.5, 0.5, 0.01, " m"), |status| {
        to_toml(status.scene.settings.tracking.floor_offset)
    }),
    Knob::new("avatar.fit", "Fit", Choice(&["height", "arms", "both", "none"]), |status| {
        to_toml(status.scene.settings.fit)
    }),
];

/// The switches that are used most often, which the menu has on its main page.
pub const SEATED_AND_VOICE: &[Knob] = &[
    Knob::new("calibration.seated", "Seated", Checkbox, |status| to_toml(status.scene.settings.calibration.seated)),
    Knob::new("voice.microphone", "Move the lips with the microphone", Checkbox, |status| {
        to_toml(status.scene.settings.voice.uses_microphone())
    }),
    Knob::new("voice.record", "Record sound with takes", Checkbox, |status| {
        to_toml(status.scene.settings.voice.record)
    }),
];

/// How the sticks move and turn the wearer, which bears on motion sickness.
pub const COMFORT: &[Knob] = &[
    Knob::new("locomotion.turn", "Turn", Choice(&["snap", "smooth"]), |status| {
        to_toml(status.scene.settings.locomotion.turn)
    }),
    Knob::new("locomotion.snap_degrees", "Snap angle", slider(15.0, 90.0, 5.0, "°"), |status| {
        to_toml(status.scene.settings.locomotion.snap_degrees)
    }),
    Knob::new("locomotion.turn_degrees_per_second", "Turn speed", slider(30.0, 360.0, 10.0, "°/s"), |status| {
        to_toml(status.scene.settings.locomotion.turn_degrees_per_second)
    }),
    Knob::new("locomotion.speed", "Walk speed", slider(0.5, 5.0, 0.1, " m/s"), |status| {
        to_toml(status.scene.settings.locomotion.speed)
    }),
    Knob::new("locomotion.relative_to", "Steer by", Choice(&["head", "left_hand", "right_hand"]), |status| {
        to_toml(status.scene.settings.locomotion.relative_to)
    }),
    Knob::new("locomotion.vignette", "Vignette", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.locomotion.vignette)
    }),
    Knob::new("locomotion.teleport", "Teleport", Checkbox, |status| to_toml(status.scene.settings.locomotion.teleport)),
];

/// Factors on the lengths of the avatar's bones.
pub const PROPORTIONS: &[Knob] = &[
    Knob::new("avatar.proportions.legs", "Legs", SCALE_SLIDER, |status| {
        to_toml(status.scene.settings.proportions.legs)
    }),
    Knob::new("avatar.proportions.arms", "Arms", SCALE_SLIDER, |status| {
        to_toml(status.scene.settings.proportions.arms)
    }),
    Knob::new("avatar.proportions.torso", "Torso", SCALE_SLIDER, |status| {
        to_toml(status.scene.settings.proportions.torso)
    }),
];

/// How each foot is placed on the ground.
pub const FEET: &[Knob] = &[
    Knob::new("feet.left.position_weight", "Left plant", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.feet.left.position_weight)
    }),
    Knob::new("feet.left.rotation_weight", "Left tilt", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.feet.left.rotation_weight)
    }),
    Knob::new("feet.left.ray_offset", "Left ray", slider(0.05, 1.0, 0.01, " m"), |status| {
        to_toml(status.scene.settings.feet.left.ray_offset)
    }),
    Knob::new("feet.left.sole_offset", "Left sole", Slider(SMALL_OFFSET), |status| {
        to_toml(status.scene.settings.feet.left.sole_offset)
    }),
    Knob::new("feet.right.position_weight", "Right plant", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.feet.right.position_weight)
    }),
    Knob::new("feet.right.rotation_weight", "Right tilt", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.feet.right.rotation_weight)
    }),
    Knob::new("feet.right.ray_offset", "Right ray", slider(0.05, 1.0, 0.01, " m"), |status| {
        to_toml(status.scene.settings.feet.right.ray_offset)
    }),
    Knob::new("feet.right.sole_offset", "Right sole", Slider(SMALL_OFFSET), |status| {
        to_toml(status.scene.settings.feet.right.sole_offset)
    }),
    Knob::new("avatar.rig.feet_spacing", "Spacing", Slider(SMALL_OFFSET), |status| {
        to_toml(status.scene.settings.description.feet_spacing)
    }),
];

/// Where the body's pose comes from, how far limbs may stretch, and how their twist is shared between joints.
pub const IK: &[Knob] = &[
    Knob::new("body.source", "Body from", Choice(&["model", "clips"]), |status| {
        to_toml(status.scene.settings.body.source)
    }),
    Knob::new("avatar.rig.arm_stretch", "Arm stretch", slider(0.0, 0.5, 0.01, ""), |status| {
        to_toml(status.scene.settings.description.arm_stretch)
    }),
    Knob::new("avatar.rig.leg_stretch", "Leg stretch", slider(0.0, 0.5, 0.01, ""), |status| {
        to_toml(status.scene.settings.description.leg_stretch)
    }),
    Knob::new("avatar.rig.upper_arm_twist", "Shoulder twist", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.description.upper_arm_twist)
    }),
    Knob::new("avatar.rig.lower_arm_twist", "Elbow twist", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.description.lower_arm_twist)
    }),
    Knob::new("avatar.rig.upper_leg_twist", "Hip twist", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.description.upper_leg_twist)
    }),
    Knob::new("avatar.rig.lower_leg_twist", "Knee twist", WEIGHT_SLIDER, |status| {
        to_toml(status.scene.settings.description.lower_leg_twist)
    }),
];

/// A fixed point for the eyes to look at, and the movement of eyes that turn by sliding their texture (UV).
pub const GAZE: &[Knob] = &[
    Knob::new(
        "gaze.target",
        "",
        VectorSliders {
            labels: &["Look at x", "Look at y", "Look at z"],
            range: SliderRange::new(-5.0, 5.0, 0.05, " m"),
        },
        |status| to_toml(gaze_point(status)),
    ),
    Knob::new(
        "gaze.uv_gain",
        "",
        VectorSliders { labels: &["UV gain across", "UV gain up"], range: SliderRange::new(-1.0, 1.0, 0.01, "") },
        |status| to_toml(status.scene.settings.gaze.eyes.uv_gain),
    ),
    Knob::new("gaze.uv_limits.side", "UV limit across", slider(0.0, 0.5, 0.01, ""), |status| {
        to_toml(status.scene.settings.gaze.eyes.uv_limits.side)
    }),
    Knob::new("gaze.uv_limits.up", "UV limit up", slider(0.0, 0.5, 0.01, ""), |status| {
        to_toml(status.scene.settings.gaze.eyes.uv_limits.up)
    }),
    Knob::new("gaze.uv_limits.down", "UV limit down", slider(0.0, 0.5, 0.01, ""), |status| {
        to_toml(status.scene.settings.gaze.eyes.uv_limits.down)
    }),
];

/// Getting up after being a ragdoll.
pub const RAGDOLL: &[Knob] =
    &[Knob::new("ragdoll.blend_speed", "Get-up blend", slider(0.2, 5.0, 0.1, "/s"), |status| {
        to_toml(status.scene.settings.ragdoll.blend_speed)
    })];

pub const FACE: &[Knob] =
    &[Knob::new("tracking.face", "Track my face", Checkbox, |status| to_toml(status.scene.settings.tracking.face))];

pub const SOUND: &[Knob] =
    &[Knob::new("sound.volume", "Volume", WEIGHT_SLIDER, |status| to_toml(status.scene.settings.sound.volume))];

pub const STREAM: &[Knob] =
    &[Knob::new("stream.vmc_normalised", "Send a VRM's bones normalised", Checkbox, |status| {
        to_toml(status.scene.settings.stream.vmc_normalised)
    })];

/// What a capture of the window shows.
pub const CAPTURE: &[Knob] = &[
    Knob::new("view.panel", "Panel", Choice(&["over", "beside"]), |status| to_toml(status.scene.settings.view.panel)),
    Knob::new("view.background", "Background", Choice(&["plain", "green", "scene"]), |status| {
        let background = status.scene.settings.view.background;
        // With no name, no button is selected.
        to_toml(
            Background::NAMED.into_iter().find(|&(_, named)| Some(named) == background).map_or("", |(name, _)| name),
        )
    }),
];

const fn slider(min: f64, max: f64, step: f64, unit: &'static str) -> KnobWidget {
    Slider(SliderRange::new(min, max, step, unit))
}

fn to_toml(value: impl Serialize) -> Option<Value> {
    Value::try_from(value).ok()
}

/// The offset from the grip that is in force for the right wrist (side 1). The scene's keys describe the right wrist,
/// and are mirrored for the left.
fn right_wrist(status: &RunStatus) -> WristOffset {
    status.scene.settings.tracking.wrist_offset_for(status.right_hand, 1)
}

fn gaze_point(status: &RunStatus) -> [f32; 3] {
    match status.scene.settings.gaze.target {
        LookTarget::Point(point) => point.to_array(),
        _ => DEFAULT_GAZE_POINT,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reload::Setup;
    use crate::ui::knob_widgets::round_numbers;
    use crate::{Hand, Scene, Simulation};

    const GROUPS: &[&[Knob]] = &[
        WRISTS,
        VIEWPOINT,
        SEATED_AND_VOICE,
        COMFORT,
        PROPORTIONS,
        FEET,
        IK,
        GAZE,
        RAGDOLL,
        FACE,
        SOUND,
        STREAM,
        CAPTURE,
    ];

    /// Both ends of a slider, both states of a checkbox, or every option of a choice.
    fn extreme_values(widget: KnobWidget) -> Vec<Value> {
        match widget {
            Slider(range) => vec![range.min.into(), range.max.into()],
            VectorSliders { labels, range } => {
                vec![vec![range.min; labels.len()].into(), vec![range.max; labels.len()].into()]
            }
            Checkbox => vec![false.into(), true.into()],
            Choice(options) => options.iter().map(|&option| option.into()).collect(),
        }
    }

    #[test]
    fn each_knob_sets_its_key_to_either_end_and_reads_that_back() {
        let simulation = Simulation::new(&Scene::studio());
        for knob in GROUPS.iter().copied().flatten() {
            for value in extreme_values(knob.widget) {
                let mut setup = Setup::default();
                setup.changes.insert(knob.key.into(), value.clone());
                let loaded = setup.clone().load().unwrap();
                let status = RunStatus {
                    scene: loaded.scene(),
                    setup: &setup,
                    simulation: &simulation,
                    right_hand: &Hand::default(),
                    hand_devices: Default::default(),
                    load_error: None,
                    remembers_changes: false,
                    has_unsaved_changes: false,
                    changes_have_loaded: true,
                    recorded_seconds: None,
                    is_face_tracked: false,
                    voice: &Default::default(),
                    vmc: Default::default(),
                    calibration_countdown: None,
                    calibration_prompt: None,
                    replay: None,
                };
                let read_back = (knob.read)(&status).unwrap();
                assert_eq!(round_numbers(&read_back), value, "{}", knob.key);
            }
        }
    }
}
