//! One moment of input.

use glam::{Vec2, Vec3};
use strum::{Display, EnumCount, EnumString, VariantArray};

use super::Keys;
use crate::math::Rigid;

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
    pub(crate) keys: Keys,
    /// While the mouse button that grabs is down: a ray along -Z through the cursor.
    pub(crate) mouse: Option<Rigid>,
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

pub const HAND_JOINTS: usize = 26;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumCount, VariantArray)]
#[strum(serialize_all = "snake_case")]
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
