//! The scene's keys that the panel and the menu offer.

use serde::Serialize;
use toml::Value;

use super::Status;
use crate::face::Target;

pub struct Knob {
    pub key: &'static str,
    pub label: &'static str,
    pub control: Control,
    /// The value in force, whether or not the scene states it.
    pub read: fn(&Status) -> Option<Value>,
}

#[derive(Clone, Copy)]
pub enum Control {
    Slider(Span),
    /// One for each part of a vector.
    Sliders(&'static [&'static str], Span),
    Switch,
    Choice(&'static [&'static str]),
}

/// The useful part of a key's range.
#[derive(Clone, Copy)]
pub struct Span {
    pub least: f64,
    pub most: f64,
    pub step: f64,
    pub unit: &'static str,
}

const fn span(least: f64, most: f64, step: f64, unit: &'static str) -> Span {
    Span { least, most, step, unit }
}

const fn slider(least: f64, most: f64, step: f64, unit: &'static str) -> Control {
    Control::Slider(span(least, most, step, unit))
}

const SHARE: Control = slider(0.0, 1.0, 0.05, "");
const FACTOR: Control = slider(0.5, 1.5, 0.01, "");
const ANGLE: Control = slider(-90.0, 90.0, 1.0, "°");
const NUDGE: Span = span(-0.15, 0.15, 0.005, " m");

fn value(of: impl Serialize) -> Option<Value> {
    Value::try_from(of).ok()
}

macro_rules! groups {
    ($($group:ident { $($key:literal $label:literal: $control:expr, |$status:ident| $read:expr;)* })*) => {$(
        pub const $group: &[Knob] =
            &[$(Knob { key: $key, label: $label, control: $control, read: |$status| value($read) }),*];
    )*
        #[cfg(test)]
        pub const ALL: &[&[Knob]] = &[$($group),*];
    };
}

groups! {
    WRISTS {
        "tracking.wrist_pitch_degrees" "Pitch": ANGLE, |s| wrist_degrees(s, 0);
        "tracking.wrist_yaw_degrees" "Yaw": ANGLE, |s| wrist_degrees(s, 1);
        "tracking.wrist_roll_degrees" "Roll": ANGLE, |s| wrist_degrees(s, 2);
        "tracking.wrist_offset" "": Control::Sliders(&["Outwards", "Backwards", "Downwards"], NUDGE),
            |s| s.scene.settings.tracking.hold(s.right_hand, 1.0).0;
    }
    VIEWPOINT {
        "tracking.viewpoint_offset" "": Control::Sliders(&["Eyes right", "Eyes up", "Eyes back"], NUDGE),
            |s| s.scene.settings.tracking.viewpoint_offset;
        "tracking.floor_offset" "Floor offset": slider(-0.5, 0.5, 0.01, " m"), |s| s.scene.settings.tracking.floor_offset;
        "avatar.fit" "Fit": Control::Choice(&["height", "arms", "both", "none"]), |s| s.scene.settings.fit;
    }
    EVERYDAY {
        "calibration.seated" "Seated": Control::Switch, |s| s.scene.settings.calibration.seated;
        "voice.microphone" "Move the lips with the microphone": Control::Switch, |s| s.scene.settings.voice.listens();
        "voice.record" "Record sound with takes": Control::Switch, |s| s.scene.settings.voice.record;
    }
    COMFORT {
        "locomotion.turn" "Turn": Control::Choice(&["snap", "smooth"]), |s| s.scene.settings.locomotion.turn;
        "locomotion.snap_degrees" "Snap angle": slider(15.0, 90.0, 5.0, "°"), |s| s.scene.settings.locomotion.snap_degrees;
        "locomotion.turn_degrees_per_second" "Turn speed": slider(30.0, 360.0, 10.0, "°/s"),
            |s| s.scene.settings.locomotion.turn_degrees_per_second;
        "locomotion.speed" "Walk speed": slider(0.5, 5.0, 0.1, " m/s"), |s| s.scene.settings.locomotion.speed;
        "locomotion.relative_to" "Steer by": Control::Choice(&["head", "left_hand", "right_hand"]),
            |s| s.scene.settings.locomotion.relative_to;
        "locomotion.vignette" "Vignette": SHARE, |s| s.scene.settings.locomotion.vignette;
        "locomotion.teleport" "Teleport": Control::Switch, |s| s.scene.settings.locomotion.teleport;
    }
    PROPORTIONS {
        "avatar.proportions.legs" "Legs": FACTOR, |s| s.scene.settings.proportions.legs;
        "avatar.proportions.arms" "Arms": FACTOR, |s| s.scene.settings.proportions.arms;
        "avatar.proportions.torso" "Torso": FACTOR, |s| s.scene.settings.proportions.torso;
    }
    FEET {
        "feet.left.position_weight" "Left plant": SHARE, |s| s.scene.settings.feet.left.position_weight;
        "feet.left.rotation_weight" "Left tilt": SHARE, |s| s.scene.settings.feet.left.rotation_weight;
        "feet.left.ray_offset" "Left ray": slider(0.05, 1.0, 0.01, " m"), |s| s.scene.settings.feet.left.ray_offset;
        "feet.left.sole_offset" "Left sole": Control::Slider(NUDGE), |s| s.scene.settings.feet.left.sole_offset;
        "feet.right.position_weight" "Right plant": SHARE, |s| s.scene.settings.feet.right.position_weight;
        "feet.right.rotation_weight" "Right tilt": SHARE, |s| s.scene.settings.feet.right.rotation_weight;
        "feet.right.ray_offset" "Right ray": slider(0.05, 1.0, 0.01, " m"), |s| s.scene.settings.feet.right.ray_offset;
        "feet.right.sole_offset" "Right sole": Control::Slider(NUDGE), |s| s.scene.settings.feet.right.sole_offset;
        "avatar.rig.feet_spacing" "Spacing": Control::Slider(NUDGE), |s| s.scene.settings.description.feet_spacing;
    }
    IK {
        "body.source" "Body from": Control::Choice(&["model", "clips"]), |s| s.scene.settings.body.source;
        "avatar.rig.arm_stretch" "Arm stretch": slider(0.0, 0.5, 0.01, ""), |s| s.scene.settings.description.arm_stretch;
        "avatar.rig.leg_stretch" "Leg stretch": slider(0.0, 0.5, 0.01, ""), |s| s.scene.settings.description.leg_stretch;
        "avatar.rig.upper_arm_twist" "Shoulder twist": SHARE, |s| s.scene.settings.description.upper_arm_twist;
        "avatar.rig.lower_arm_twist" "Elbow twist": SHARE, |s| s.scene.settings.description.lower_arm_twist;
        "avatar.rig.upper_leg_twist" "Hip twist": SHARE, |s| s.scene.settings.description.upper_leg_twist;
        "avatar.rig.lower_leg_twist" "Knee twist": SHARE, |s| s.scene.settings.description.lower_leg_twist;
    }
    GAZE {
        "gaze.target" "": Control::Sliders(&["Look at x", "Look at y", "Look at z"], span(-5.0, 5.0, 0.05, " m")),
            |s| if let Target::Point(point) = s.scene.settings.gaze.target { point.to_array() } else { [0.0, 1.6, -2.0] };
        "gaze.uv_gain" "": Control::Sliders(&["UV gain across", "UV gain up"], span(-1.0, 1.0, 0.01, "")),
            |s| s.scene.settings.gaze.eyes.uv_gain;
        "gaze.uv_limits.side" "UV limit across": slider(0.0, 0.5, 0.01, ""), |s| s.scene.settings.gaze.eyes.uv_limits.side;
        "gaze.uv_limits.up" "UV limit up": slider(0.0, 0.5, 0.01, ""), |s| s.scene.settings.gaze.eyes.uv_limits.up;
        "gaze.uv_limits.down" "UV limit down": slider(0.0, 0.5, 0.01, ""), |s| s.scene.settings.gaze.eyes.uv_limits.down;
    }
    RAGDOLL {
        "ragdoll.blend_speed" "Get-up blend": slider(0.2, 5.0, 0.1, "/s"), |s| s.scene.settings.ragdoll.blend_speed;
    }
    SPECTATOR {
        "view.background" "Background": Control::Choice(&["plain", "green", "scene"]), |s| s.scene.settings.view.background;
    }
}

fn wrist_degrees(status: &Status, axis: usize) -> f32 {
    status.scene.settings.tracking.hold(status.right_hand, 1.0).1[axis].to_degrees()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reload::Setup;
    use crate::{Hand, Scene, Simulation};

    #[test]
    fn each_knob_sets_its_key_to_either_end_and_reads_that_back() {
        let simulation = Simulation::new(&Scene::studio());
        for knob in ALL.iter().copied().flatten() {
            let ends: Vec<Value> = match knob.control {
                Control::Slider(span) => vec![span.least.into(), span.most.into()],
                Control::Sliders(parts, span) => {
                    [span.least, span.most].map(|end| vec![end; parts.len()].into()).into()
                }
                Control::Switch => vec![false.into(), true.into()],
                Control::Choice(options) => options.iter().map(|&option| option.into()).collect(),
            };
            for end in ends {
                let mut setup = Setup::default();
                setup.changes.insert(knob.key.into(), end.clone());
                let loaded = setup.clone().load().unwrap();
                let status = Status {
                    scene: loaded.scene(),
                    setup: &setup,
                    simulation: &simulation,
                    right_hand: &Hand::default(),
                    fault: None,
                    remembers: false,
                    unsaved: false,
                    loaded: true,
                    recorded_seconds: None,
                    countdown: None,
                    timeline: None,
                };
                assert_eq!(super::super::tuning::tidy(&(knob.read)(&status).unwrap()), end, "{}", knob.key);
            }
        }
    }
}
