//! Gives each node an owner: the bone that the node moves with.

use glam::Vec3;

use super::{RigTree, is_flat};
use crate::humanoid::{Bone, BoneMap};

/// A node's owner is the bone that the node is, or else its nearest ancestor that is a bone, or else the hips.
///
/// In a flat rig, ancestors say nothing of a twist bone or a bone of the face. A node with skin that would fall to the
/// hips goes to the nearest bone instead.
pub fn assign(tree: &RigTree, map: &BoneMap) -> Vec<Bone> {
    let skeleton = tree.skeleton;
    let is_flat = is_flat(skeleton, map);
    let mut owners = vec![Bone::Hips; skeleton.nodes().len()];
    for &node in skeleton.order() {
        let parent = skeleton.nodes()[node].parent;
        let mut owner = parent.map_or(Bone::Hips, |parent| owners[parent]);
        let continues_chain = parent.is_some_and(|parent| tree.has_skin(parent) && Some(parent) != map[Bone::Hips]);
        if is_flat && owner == Bone::Hips && tree.has_skin(node) && !continues_chain {
            owner = nearest_bone(tree, map, node);
        }
        owners[node] = Bone::all().find(|&bone| map[bone] == Some(node)).unwrap_or(owner);
    }
    owners
}

/// The bone of the trunk, or of a limb on the side that the node's name gives, whose length passes nearest to `node`.
fn nearest_bone(tree: &RigTree, map: &BoneMap, node: usize) -> Bone {
    /// Each bone is taken to end this share of the way to the next, so that a node on a joint goes to the later bone.
    const LENGTH_SHARE: f32 = 0.95;

    let distance = |bone: Bone| {
        let start = tree.positions[map[bone]?];
        let next_joint = bone.rest_of_chain().find_map(|next| map[next]).map(|next| tree.positions[next]);
        let along = next_joint.map_or(Vec3::ZERO, |next| (next - start) * LENGTH_SHARE);
        let offset = tree.positions[node] - start;
        let share = (offset.dot(along) / along.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        Some((bone, offset.distance(along * share)))
    };
    let is_on_its_side = |bone: &Bone| bone.side().is_none() || bone.side() == tree.parsed_names[node].side;
    let is_in_face = |bone: &Bone| *bone != Bone::Head && bone.is_within(Bone::Head);
    let distances = Bone::all().filter(|bone| is_on_its_side(bone) && !is_in_face(bone)).filter_map(distance);
    distances.min_by(|(_, a), (_, b)| a.total_cmp(b)).map_or(Bone::Hips, |(bone, _)| bone)
}
