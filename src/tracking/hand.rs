//! The input of one hand, whether it holds a controller or is tracked bare by the headset's cameras.

use glam::{Vec2, Vec3};
use strum::{Display, EnumString};

use crate::math::{Rigid, rotation_between, smoothstep};

/// The number of joints in `XR_EXT_hand_tracking`. They are the palm, the wrist, four for the thumb, and five for each
/// other finger. Each finger's joints run from its metacarpal to its tip.
pub const HAND_JOINTS: usize = 26;

/// A fist starts to close when the last three fingers' mean [`straightness`] falls below the first value, and is fully
/// closed at the second.
const OPEN_STRAIGHTNESS: f32 = 0.85;
const FIST_STRAIGHTNESS: f32 = 0.55;
/// A pinch starts to close when the tips of the thumb and index finger come within the first distance, in metres, and
/// is fully closed at the second.
const OPEN_PINCH_GAP: f32 = 0.045;
const CLOSED_PINCH_GAP: f32 = 0.015;

/// An Index controller reports the force of a squeeze, and this share of its range is already a firm grasp.
const INDEX_FULL_FORCE: f32 = 0.4;

/// The input of one controller, or of one bare hand that is tracked by camera.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Hand {
    /// The controller's OpenXR grip pose in tracking space. Its origin is the centre of the fist that holds it.
    pub grip: Option<Rigid>,
    /// How far the index finger's trigger is pulled, from 0 to 1.
    pub trigger: f32,
    /// How hard the controller's handle is squeezed, from 0 to 1.
    pub squeeze: f32,
    /// The position of the stick or trackpad. Each axis goes from -1 to 1, with +X right and +Y forward.
    pub stick: Vec2,
    /// Whether the stick or trackpad is pressed in.
    pub stick_click: bool,
    /// Whether the A or X button is down.
    pub primary: bool,
    /// Whether the B or Y button is down.
    pub secondary: bool,
    /// Whether the menu button is down.
    pub(crate) menu: bool,
    /// What the fingers rest on, or `None` if the controller has no touch sensors.
    pub(crate) touches: Option<TouchSensors>,
    pub(crate) controller: Controller,
    /// The pose of `XR_EXT_palm_pose` in the grip's space, if the runtime offers it.
    pub(crate) palm: Option<Rigid>,
    /// The joints in tracking space, in the order described at [`HAND_JOINTS`]. They are those of a bare hand, or what
    /// a controller senses of the fingers that hold it.
    pub(crate) joints: Option<[Rigid; HAND_JOINTS]>,
}

/// The readings of a controller's capacitive sensors, which feel a finger that rests on a control without pressing it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TouchSensors {
    /// Whether the index finger rests on the trigger.
    pub trigger: bool,
    /// Whether the thumb rests on any control.
    pub thumb: bool,
}

/// The kind of controller in a hand. It decides the default offset from the grip to the wrist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Controller {
    #[default]
    Unknown,
    /// Meta's Touch controllers.
    Touch,
    /// Valve's Index controllers.
    Index,
    /// HTC's Vive wands, whose stick is a trackpad.
    Vive,
    /// HTC's Vive Cosmos and Focus 3 controllers.
    ViveCosmos,
    ViveFocus,
    /// Windows Mixed Reality controllers.
    MixedReality,
    Pico,
    /// OpenXR's generic "simple controller" profile.
    Simple,
    /// No controller. The runtime may still give the hand a grip pose, and make buttons of its gestures.
    BareHand,
}

impl Hand {
    /// How firmly the hand grabs, from 0 to 1. For a controller this is its squeeze. For a bare hand it is how far the
    /// fingers have closed into a pinch or a fist, whichever is more.
    pub fn grasp(&self) -> f32 {
        if self.is_bare() {
            self.pinch().max(self.squeeze).max(self.joints.as_ref().map_or(0.0, fist))
        } else if self.controller == Controller::Index {
            (self.squeeze / INDEX_FULL_FORCE).min(1.0)
        } else {
            self.squeeze
        }
    }

    /// Whether the hand holds no controller. Some runtimes present such a hand as a simple controller with joints.
    pub(crate) fn is_bare(&self) -> bool {
        let is_known_controller = !matches!(self.controller, Controller::Unknown | Controller::Simple);
        let holds_controller = is_known_controller && self.grip.is_some();
        self.controller == Controller::BareHand || (self.joints.is_some() && !holds_controller)
    }

    /// The kind of controller that the hand holds, which is `BareHand` whenever [`Self::is_bare`].
    pub(crate) fn device(&self) -> Controller {
        if self.is_bare() { Controller::BareHand } else { self.controller }
    }

    /// How far a bare hand's thumb and index finger have closed, from 0 to 1. Runtimes report a pinch as the trigger.
    pub(crate) fn pinch(&self) -> f32 {
        let from_joints = self.joints.as_ref().map_or(0.0, |joints| {
            let [[.., thumb_tip], [.., index_tip]] = [0, 1].map(|finger| finger_joints(joints, finger));
            smoothstep(OPEN_PINCH_GAP, CLOSED_PINCH_GAP, thumb_tip.distance(index_tip))
        });
        if self.is_bare() { from_joints.max(self.trigger) } else { 0.0 }
    }

    /// How far the stick is pushed. A thumb rests on a Vive wand's trackpad, so that counts only while it is pressed.
    pub(crate) fn pushed_stick(&self) -> Vec2 {
        if self.controller == Controller::Vive && !self.stick_click { Vec2::ZERO } else { self.stick }
    }

    /// A pose whose -Z points where a bare hand does, for runtimes that give such a hand no aim pose. The ray leaves
    /// the index finger's knuckle, which holds still in a pinch, on the line from a point below the `head`.
    pub(crate) fn bare_aim(&self, head: Rigid) -> Option<Rigid> {
        const BELOW_HEAD: f32 = 0.25;

        let [knuckle, ..] = finger_joints(self.joints.as_ref()?, 1);
        let direction = knuckle - head.position + Vec3::Y * BELOW_HEAD;
        Some(Rigid::new(knuckle, rotation_between(Vec3::NEG_Z, direction)))
    }
}

/// How far the last three fingers have closed, from 0 to 1.
fn fist(joints: &[Rigid; HAND_JOINTS]) -> f32 {
    let mean_straightness = (2..5).map(|finger| straightness(finger_joints(joints, finger))).sum::<f32>() / 3.0;
    smoothstep(OPEN_STRAIGHTNESS, FIST_STRAIGHTNESS, mean_straightness)
}

/// The distance from a finger's knuckle to its tip, over the finger's length. It is 1 for a straight finger, and under
/// a half in a fist.
fn straightness([knuckle, middle, last, tip]: [Vec3; 4]) -> f32 {
    let length = knuckle.distance(middle) + middle.distance(last) + last.distance(tip);
    knuckle.distance(tip) / length
}

/// The positions at which a finger's last three bones start, followed by the position of its tip. `finger` goes from 0
/// for the thumb to 4 for the little finger.
pub fn finger_joints(joints: &[Rigid; HAND_JOINTS], finger: usize) -> [Vec3; 4] {
    // The thumb starts after the palm and the wrist. It has four joints and the other fingers have five, so stepping by
    // five skips their metacarpals.
    let first = 2 + 5 * finger;
    std::array::from_fn(|joint| joints[first + joint].position)
}
