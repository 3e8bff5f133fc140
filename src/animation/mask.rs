//! Which bones a layer moves.

use strum::VariantArray;

use super::Channel;
use super::pose::{LANES, Lanes};
use crate::humanoid::{Bone, PerBone, Side};

type Membership = fn(Bone) -> bool;

const PARTS: [(&str, Membership); 14] = [
    ("all", |_| true),
    ("lower_body", |bone| !bone.is_within(Bone::Spine)),
    ("upper_body", |bone| bone.is_within(Bone::Spine)),
    ("torso", |bone| (Bone::Spine..=Bone::UpperChest).contains(&bone)),
    ("neck_and_head", |bone| bone.is_within(Bone::Neck)),
    ("eyes", |bone| bone.on(Side::Left) == Bone::LeftEye),
    ("arms", |bone| bone.on(Side::Left).is_within(Bone::LeftShoulder)),
    ("left_arm", |bone| bone.is_within(Bone::LeftShoulder)),
    ("right_arm", |bone| bone.is_within(Bone::RightShoulder)),
    ("left_leg", |bone| bone.is_within(Bone::LeftUpperLeg)),
    ("right_leg", |bone| bone.is_within(Bone::RightUpperLeg)),
    ("fingers", |bone| bone.phalanx().is_some()),
    ("left_fingers", |bone| bone.phalanx().is_some() && bone.side() == Some(Side::Left)),
    ("right_fingers", |bone| bone.phalanx().is_some() && bone.side() == Some(Side::Right)),
];

/// A share from 0 to 1 for each joint and channel of a humanoid's pose.
#[derive(Clone, Debug)]
pub struct Mask {
    pub joints: Vec<Lanes>,
    pub channels: Vec<f32>,
}

impl Mask {
    /// The body parts, then the bones.
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        PARTS.iter().map(|part| part.0).chain(Bone::all().map(Into::into))
    }

    /// Each entry is a place in [`Self::names`], and whether that part is added or taken out.
    pub fn new(entries: &[(usize, bool)]) -> Self {
        let holds = |name: usize, bone: Bone| {
            PARTS.get(name).map_or_else(|| name - PARTS.len() == bone as usize, |part| part.1(bone))
        };
        let last_word = |bone: Bone| entries.iter().rfind(|entry| holds(entry.0, bone));
        let shares = PerBone::from_fn(|bone| f32::from(last_word(bone).is_some_and(|entry| entry.1)));
        let block = |shares: &[f32]| std::array::from_fn(|lane| shares.get(lane).copied().unwrap_or(0.0));
        Self {
            joints: shares.values().chunks(LANES).map(block).collect(),
            channels: Channel::VARIANTS.iter().map(|channel| channel.bone().map_or(1.0, |bone| shares[bone])).collect(),
        }
    }

    pub fn all() -> Self {
        Self::new(&[(0, true)])
    }
}
