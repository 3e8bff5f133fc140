//! Layer masks, which select the bones that a layer of the graph moves.

use strum::VariantArray;

use super::PoseChannel;
use super::joint_block::{LANES, Lanes};
use crate::humanoid::{Bone, PerBone, Side};

/// Says whether a bone belongs to a body part.
type BoneFilter = fn(Bone) -> bool;

/// The body parts that a mask can name. `bone.on(Side::Left)` maps a right bone to its left twin, so a filter that uses
/// it covers both sides.
const BODY_PARTS: [(&str, BoneFilter); 14] = [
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
/// The index of "all" in [`BODY_PARTS`].
const WHOLE_BODY: usize = 0;

/// One item of a layer's `mask` list, such as `"arms"` or `"!leftHand"`.
#[derive(Clone, Copy, Debug)]
pub struct MaskEntry {
    /// The body part or single bone, as an index into [`LayerMask::names`].
    pub name_index: usize,
    /// Whether the entry adds its bones to the mask. If not, it removes them.
    pub included: bool,
}

impl MaskEntry {
    /// Whether `bone` is among those that this entry adds or removes.
    fn covers(self, bone: Bone) -> bool {
        match BODY_PARTS.get(self.name_index) {
            Some((_, contains)) => contains(bone),
            None => self.name_index - BODY_PARTS.len() == bone as usize,
        }
    }
}

/// A weight for each joint and channel of a humanoid's pose: 1 if the layer affects it, and 0 if not.
#[derive(Clone, Debug)]
pub struct LayerMask {
    /// The joints' weights, grouped in blocks as a pose's joints are.
    pub joints: Vec<Lanes>,
    pub channels: Vec<f32>,
}

impl LayerMask {
    /// Every name that a mask may use: the body parts, then the single bones.
    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        BODY_PARTS.iter().map(|&(name, _)| name).chain(Bone::all().map(Into::into))
    }

    /// The last entry that covers a bone decides whether the bone is in the mask. A bone that none covers is left out.
    pub fn new(entries: &[MaskEntry]) -> Self {
        let bone_weights = PerBone::from_fn(|bone| match entries.iter().rfind(|entry| entry.covers(bone)) {
            Some(entry) if entry.included => 1.0,
            _ => 0.0,
        });
        let pad_with_zeros = |weights: &[f32]| std::array::from_fn(|lane| weights.get(lane).copied().unwrap_or(0.0));
        let channel_weight = |channel: &PoseChannel| channel.bone().map_or(1.0, |bone| bone_weights[bone]);
        Self {
            joints: bone_weights.values().chunks(LANES).map(pad_with_zeros).collect(),
            channels: PoseChannel::VARIANTS.iter().map(channel_weight).collect(),
        }
    }

    /// The mask of the whole body.
    pub fn all() -> Self {
        Self::new(&[MaskEntry { name_index: WHOLE_BODY, included: true }])
    }
}
