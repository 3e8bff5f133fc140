//! One moment of input.

use glam::{Quat, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumString, VariantArray};

use super::Keys;
use crate::math::{Rigid, smoothstep};

/// What a face tracker can say, apart from vowels and gaze.
pub const EXPRESSIONS: [&str; 7] = ["happy", "angry", "sad", "relaxed", "surprised", "blink_left", "blink_right"];

/// Every input and command of one frame. Poses are in tracking space, and `None` where the device is not tracked.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TrackingFrame {
    /// In seconds, from any start. Steps may be uneven or zero.
    pub time: f64,
    /// Midway between the eyes, looking along -Z.
    pub head: Option<Rigid>,
    /// The left hand, then the right.
    pub hands: [Hand; 2],
    /// Tracking space has just moved, so the jump in the poses is not a movement.
    pub recentre: bool,
    /// Measure the wearer again.
    pub calibrate: bool,
    /// By [`Tracker`], as calibrated: at the joint, with -Z forward and +Y up when standing.
    pub(crate) trackers: [Option<Rigid>; Tracker::COUNT],
    /// Where the wearer's eyes look, as a unit vector in the head's space.
    pub(crate) gaze: Option<Vec3>,
    /// How strongly the wearer says each of "aa", "ih", "ou", "ee" and "oh".
    pub(crate) vowels: [f32; 5],
    /// The weight of each of [`EXPRESSIONS`] that is measured.
    pub(crate) expressions: [Option<f32>; EXPRESSIONS.len()],
    pub(crate) keys: Keys,
    /// While the mouse button that grabs is down: a ray along -Z through the cursor.
    pub(crate) mouse: Option<Rigid>,
}

impl TrackingFrame {
    /// Someone whose eyes are `eye_height` metres up, standing at the origin and facing -Z with their arms down.
    pub fn standing(eye_height: f32) -> Self {
        let hand = |outwards: f32| {
            let rotation = Quat::from_rotation_y(0.3 * outwards) * Quat::from_rotation_x(-0.3);
            let position = Vec3::new(0.14 * outwards, 0.5, 0.02) * eye_height;
            Hand { grip: Some(Rigid::new(position, rotation)), ..Hand::default() }
        };
        Self { head: Some(Rigid::upright(Vec3::Y * eye_height, 0.0)), hands: [-1.0, 1.0].map(hand), ..Self::default() }
    }

    /// The frame with nonsense poses untracked, and every number in its range.
    pub(crate) fn sanitised(&self) -> Self {
        let mut frame = self.clone();
        let within = |value: f32, least: f32| if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) };
        for pose in [&mut frame.head, &mut frame.mouse].into_iter().chain(&mut frame.trackers) {
            *pose = pose.and_then(believable);
        }
        for hand in &mut frame.hands {
            (hand.grip, hand.palm) = (hand.grip.and_then(believable), hand.palm.and_then(believable));
            let joints = hand.joints.map(|joints| joints.map(believable));
            hand.joints =
                joints.filter(|all| all.iter().all(Option::is_some)).map(|all| all.map(Option::unwrap_or_default));
            (hand.trigger, hand.squeeze) = (within(hand.trigger, 0.0), within(hand.squeeze, 0.0));
            hand.stick = hand.stick.map(|axis| within(axis, -1.0));
        }
        frame.gaze = frame.gaze.and_then(Vec3::try_normalize);
        frame.vowels = frame.vowels.map(|weight| within(weight, 0.0));
        frame.expressions = frame.expressions.map(|weight| Some(within(weight?, 0.0)));
        frame
    }
}

fn believable(pose: Rigid) -> Option<Rigid> {
    let sound = (pose.rotation.length() - 1.0).abs() < 0.1 && pose.position.length() < 10_000.0;
    sound.then(|| Rigid::new(pose.position, pose.rotation.normalize()))
}

/// One controller, or one tracked hand.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hand {
    /// OpenXR's grip pose.
    pub grip: Option<Rigid>,
    /// From 0 to 1.
    pub trigger: f32,
    /// From 0 to 1.
    pub squeeze: f32,
    /// From -1 to 1, with +Y forward.
    pub stick: Vec2,
    /// Whether the stick or trackpad is pressed in.
    pub stick_click: bool,
    /// A or X.
    pub primary: bool,
    /// B or Y.
    pub secondary: bool,
    pub(crate) menu: bool,
    /// Whether a finger rests on the trigger, and the thumb on any control; `None` without such sensors.
    pub(crate) touches: Option<[bool; 2]>,
    pub(crate) controller: Controller,
    /// The pose of `XR_EXT_palm_pose`, in the grip's space.
    pub(crate) palm: Option<Rigid>,
    /// The joints of `XR_EXT_hand_tracking`, in its order.
    pub(crate) joints: Option<[Rigid; HAND_JOINTS]>,
}

impl Hand {
    /// How firmly the hand grabs, from 0 to 1: a controller's squeeze, or else a pinch or fist of its tracked joints.
    pub fn grasp(&self) -> f32 {
        let Some(joints) = self.joints.as_ref().filter(|_| self.grip.is_none()) else { return self.squeeze };
        let [thumb, index, others @ ..] = [0, 1, 2, 3, 4].map(|finger| finger_joints(joints, finger));
        // A finger's reach over its length is 1 when it is straight, and under a half in a fist.
        let reach = |[a, b, c, tip]: [Vec3; 4]| a.distance(tip) / (a.distance(b) + b.distance(c) + c.distance(tip));
        let fist = smoothstep(0.85, 0.55, others.into_iter().map(reach).sum::<f32>() / 3.0);
        smoothstep(0.045, 0.015, thumb[3].distance(index[3])).max(fist)
    }
}

pub const HAND_JOINTS: usize = 26;

/// Where the three bones of finger 0 (the thumb) to 4 start, and then its tip.
pub fn finger_joints(joints: &[Rigid; HAND_JOINTS], finger: usize) -> [Vec3; 4] {
    std::array::from_fn(|joint| joints[2 + 5 * finger + joint].position)
}

/// The kind of controller in a hand, which says where the wrist is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Controller {
    #[default]
    Unknown,
    Touch,
    Index,
    Vive,
    MixedReality,
    Pico,
    Simple,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumCount,
    VariantArray,
    Deserialize,
    Serialize,
    JsonSchema,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Tracker {
    Hips,
    LeftFoot,
    RightFoot,
    Chest,
    LeftElbow,
    RightElbow,
    LeftKnee,
    RightKnee,
}
