//! The numbers that travel with a pose and blend as its joints do.

use strum::{EnumCount, VariantArray};

use crate::humanoid::{Bone, Side};

#[derive(Clone, Copy, Debug, PartialEq, EnumCount, VariantArray)]
pub enum Channel {
    // What a motion says of itself. Each is masked with a bone.
    /// 1 while the foot is travelling, 0 while it is planted.
    LeftSwing,
    RightSwing,
    /// How much of the pose moves its feet at all.
    Stepping,
    /// The height of the lower sole, in leg lengths.
    Clearance,
    /// 1 while the hand bears weight on the floor.
    LeftProp,
    RightProp,
    /// How much of the part is the wearer's own, as estimated by the body model.
    TrunkModelled,
    LeftArmModelled,
    RightArmModelled,
    LegsModelled,

    // What states ask of later stages. Masks do not apply.
    HeadIk,
    LeftHandIk,
    RightHandIk,
    LeftFootIk,
    RightFootIk,
    /// How much the eyes follow their target.
    Look,
    Happy,
    Angry,
    Sad,
    Relaxed,
    Surprised,
    BlinkLeft,
    BlinkRight,
}

impl Channel {
    /// How many come from motions. They are the first.
    pub const OF_MOTIONS: usize = Self::HeadIk as usize;

    pub const IK: [(&str, Self); 5] = [
        ("head", Self::HeadIk),
        ("left_hand", Self::LeftHandIk),
        ("right_hand", Self::RightHandIk),
        ("left_foot", Self::LeftFootIk),
        ("right_foot", Self::RightFootIk),
    ];

    pub const EXPRESSIONS: [(&str, Self); 7] = [
        ("happy", Self::Happy),
        ("angry", Self::Angry),
        ("sad", Self::Sad),
        ("relaxed", Self::Relaxed),
        ("surprised", Self::Surprised),
        ("blink_left", Self::BlinkLeft),
        ("blink_right", Self::BlinkRight),
    ];

    /// Given a left channel, the one for `side`.
    pub fn on(self, side: Side) -> Self {
        Self::VARIANTS[self as usize + side as usize]
    }

    /// The bone whose mask weight this channel takes.
    pub fn bone(self) -> Option<Bone> {
        match self {
            Self::LeftSwing => Some(Bone::LeftFoot),
            Self::RightSwing => Some(Bone::RightFoot),
            Self::Stepping | Self::Clearance | Self::LegsModelled => Some(Bone::Hips),
            Self::TrunkModelled | Self::LeftProp | Self::RightProp => Some(Bone::Spine),
            Self::LeftArmModelled => Some(Bone::LeftUpperArm),
            Self::RightArmModelled => Some(Bone::RightUpperArm),
            _ => None,
        }
    }
}
