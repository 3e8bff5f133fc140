//! The [`TrackingFrame`], which holds all the input of one frame.

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, VariantArray};

use super::{FaceShape, FaceWeights, HAND_JOINTS, Hand, Keys};
use crate::math::Rigid;

/// The names of the expressions that a face tracker can report. Vowels and gaze are reported separately.
pub const EXPRESSIONS: [&str; 7] = ["happy", "angry", "sad", "relaxed", "surprised", "blink_left", "blink_right"];

/// A pose is treated as untracked if it is this many metres from the origin, or more.
const MAX_DISTANCE: f32 = 10_000.0;
/// A pose is treated as untracked if the length of its quaternion differs from 1 by this much, or more.
const MAX_QUATERNION_ERROR: f32 = 0.1;

/// Every input of one frame. Poses are in tracking space, and are `None` while their device is not tracked.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TrackingFrame {
    /// The time in seconds, from any start. The step from one frame to the next may be uneven, or zero.
    pub time: f64,
    /// The headset's pose, which is midway between the eyes and looks along -Z.
    pub head: Option<Rigid>,
    /// Whether the headset is on a head, or `None` if that is not known. The wearer is measured only while it is.
    pub worn: Option<bool>,
    /// The left hand, then the right.
    pub hands: [Hand; 2],
    /// Whether tracking space has just been moved, in which case a jump in the poses is not a movement of the wearer.
    pub recentre: bool,
    /// Whether to start measuring the wearer again.
    pub calibrate: bool,
    /// The pose of each joint that has a body tracker, indexed by [`Tracker`]. The offset of the device from its joint
    /// has been removed, so -Z is forward and +Y is up when the wearer stands straight.
    pub(crate) trackers: [Option<Rigid>; Tracker::COUNT],
    /// The direction in which the wearer's eyes look, as a unit vector in the headset's space.
    pub(crate) gaze: Option<Vec3>,
    /// How strongly the wearer is saying each of "aa", "ih", "ou", "ee" and "oh", from 0 to 1.
    pub(crate) vowels: [f32; 5],
    /// The weight of each of [`EXPRESSIONS`] from 0 to 1, or `None` for one that is not tracked.
    pub(crate) expressions: [Option<f32>; EXPRESSIONS.len()],
    /// The tracked face.
    pub(crate) face: FaceWeights,
    /// The graph parameter that the wearer has just chosen from the wheel, the menu or the panel.
    pub(crate) chosen: Option<String>,
    /// The keyboard's keys that are down.
    pub(crate) keys: Keys,
    /// A pose whose -Z is the ray through the mouse cursor. It is present only while the button that grabs is down.
    pub(crate) mouse: Option<Rigid>,
}

impl TrackingFrame {
    /// A frame of someone whose eyes are `eye_height` metres up, standing at the origin and facing -Z with their arms
    /// down.
    pub fn standing(eye_height: f32) -> Self {
        // `outwards` is the direction along X from the body to the hand. The grip is beside the thigh.
        let hanging_hand = |outwards: f32| {
            let rotation = Quat::from_rotation_y(0.3 * outwards) * Quat::from_rotation_x(-0.3);
            let position = Vec3::new(0.14 * outwards, 0.5, 0.02) * eye_height;
            Hand { grip: Some(Rigid::new(position, rotation)), ..Hand::default() }
        };
        Self {
            head: Some(Rigid::upright(Vec3::Y * eye_height, 0.0)),
            hands: [hanging_hand(-1.0), hanging_hand(1.0)],
            ..Self::default()
        }
    }

    /// A copy that is safe to simulate: impossible poses become untracked, rotations and the gaze are normalised, and
    /// analogue inputs and weights are clamped to their ranges.
    pub(crate) fn sanitised(&self) -> Self {
        let mut frame = self.clone();
        frame.head = frame.head.and_then(valid_pose);
        frame.mouse = frame.mouse.and_then(valid_pose);
        for tracker in &mut frame.trackers {
            *tracker = tracker.and_then(valid_pose);
        }
        for hand in &mut frame.hands {
            hand.grip = hand.grip.and_then(valid_pose);
            hand.palm = hand.palm.and_then(valid_pose);
            hand.joints = hand.joints.and_then(valid_joints);
            hand.trigger = valid_weight(hand.trigger);
            hand.squeeze = valid_weight(hand.squeeze);
            hand.stick = hand.stick.map(valid_axis);
        }
        frame.gaze = frame.gaze.and_then(Vec3::try_normalize);
        frame.vowels = frame.vowels.map(valid_weight);
        for expression in &mut frame.expressions {
            *expression = expression.map(valid_weight);
        }
        for &shape in FaceShape::VARIANTS {
            frame.face[shape] = frame.face[shape].map(valid_weight);
        }
        frame
    }
}

/// The pose with its rotation normalised, or `None` if no device could have reported it. NaN fails both tests.
fn valid_pose(pose: Rigid) -> Option<Rigid> {
    let is_rotation = (pose.rotation.length() - 1.0).abs() < MAX_QUATERNION_ERROR;
    let is_near = pose.position.length() < MAX_DISTANCE;
    (is_rotation && is_near).then(|| Rigid::new(pose.position, pose.rotation.normalize()))
}

/// Applies [`valid_pose`] to each joint of a hand. One invalid joint makes them all untracked.
fn valid_joints(mut joints: [Rigid; HAND_JOINTS]) -> Option<[Rigid; HAND_JOINTS]> {
    for joint in &mut joints {
        *joint = valid_pose(*joint)?;
    }
    Some(joints)
}

fn valid_weight(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(0.0, 1.0) }
}

fn valid_axis(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-1.0, 1.0) }
}

/// A joint that a body tracker can be strapped to.
// Each right joint directly follows its left twin, so that a side can be added to the left one's index.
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
