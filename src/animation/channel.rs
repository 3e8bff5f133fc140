//! The float channels of a pose, also known as animation curves. They are blended along with the joints, and tell the
//! IK and the face what the animation is doing.

use strum::{EnumCount, VariantArray};

use crate::humanoid::{Bone, Side};

/// One float channel of a [`LocalPose`](super::LocalPose). Each runs from 0 to 1 unless it gives a unit.
///
/// The order matters: the motion channels, which clips store, come first. The right channel of a pair directly follows
/// the left, as [`Self::on`] requires.
#[derive(Clone, Copy, Debug, PartialEq, EnumCount, VariantArray)]
pub enum PoseChannel {
    // Motion channels are stored in clips and in the body model's pose. A layer mask includes each of them if it
    // includes the bone that `Self::bone` returns.
    /// 1 while the foot is in its swing phase, and 0 while it is planted. Foot locking reads this.
    LeftSwing,
    RightSwing,
    /// 1 for a motion that takes steps, and 0 for one whose feet stay planted throughout.
    Stepping,
    /// The height of the lower sole above the floor, in leg lengths.
    FootClearance,
    /// 1 while the hand is on the floor, supporting the body.
    LeftHandSupport,
    RightHandSupport,
    /// The share of this body part's pose that comes from the body model's estimate, as opposed to clips.
    TrunkModelled,
    LeftArmModelled,
    RightArmModelled,
    LegsModelled,

    // The remaining channels are set by the graph's layers and states. Every layer mask includes them.
    /// An IK weight: at 1 the IK places this body part, and at 0 the part is left as animated.
    HeadIk,
    LeftHandIk,
    RightHandIk,
    LeftFootIk,
    RightFootIk,
    /// The look-at weight: at 1 the eyes follow their target, and at 0 they look straight ahead.
    Look,
    /// The weight of a facial expression.
    Happy,
    Angry,
    Sad,
    Relaxed,
    Surprised,
    BlinkLeft,
    BlinkRight,
}

impl PoseChannel {
    /// The number of motion channels.
    pub const MOTION_COUNT: usize = Self::HeadIk as usize;

    /// The keys of an `ik` table in a graph's TOML, and the channel that each sets.
    pub const IK: [(&str, Self); 5] = [
        ("head", Self::HeadIk),
        ("left_hand", Self::LeftHandIk),
        ("right_hand", Self::RightHandIk),
        ("left_foot", Self::LeftFootIk),
        ("right_foot", Self::RightFootIk),
    ];

    /// The keys of an `expressions` table in a graph's TOML, and the channel that each sets.
    pub const EXPRESSIONS: [(&str, Self); 7] = [
        ("happy", Self::Happy),
        ("angry", Self::Angry),
        ("sad", Self::Sad),
        ("relaxed", Self::Relaxed),
        ("surprised", Self::Surprised),
        ("blink_left", Self::BlinkLeft),
        ("blink_right", Self::BlinkRight),
    ];

    /// The version of this channel for `side`. `self` must be the left one of a pair.
    pub fn on(self, side: Side) -> Self {
        Self::VARIANTS[self as usize + side as usize]
    }

    /// The bone that decides whether a layer mask includes this channel, or `None` if every mask includes the channel.
    pub fn bone(self) -> Option<Bone> {
        match self {
            Self::LeftSwing => Some(Bone::LeftFoot),
            Self::RightSwing => Some(Bone::RightFoot),
            Self::Stepping | Self::FootClearance | Self::LegsModelled => Some(Bone::Hips),
            Self::TrunkModelled | Self::LeftHandSupport | Self::RightHandSupport => Some(Bone::Spine),
            Self::LeftArmModelled => Some(Bone::LeftUpperArm),
            Self::RightArmModelled => Some(Bone::RightUpperArm),
            _ => None,
        }
    }
}
