//! Finds the hips, spine and neck from the way in which the limbs and the head connect.
//!
//! In the comments here, "up" and "above" are anatomical, and so mean towards the head. `Skeleton::is_below` is about
//! the hierarchy instead, and tests for a descendant.

use super::{RigTree, assign_if_free};
use crate::humanoid::{Bone, BoneMap};

/// Fills in the bones that `map` lacks from the hips to the neck. It stops early if the head or the limbs that it
/// works from have not been found.
pub fn assign(tree: &RigTree, map: &mut BoneMap) {
    let Some(head) = map[Bone::Head] else { return };
    assign_if_free(map, Bone::Hips, fork_of_legs(tree, map));
    let Some(hips) = map[Bone::Hips] else { return };

    // These are the nodes between the hips and the head, from the bottom up. In some rigs the spine is a sibling of
    // the hips, so the path starts above the common ancestor of the hips and the head.
    let base = tree.common_ancestor(hips, head);
    let mut path: Vec<usize> = tree.skeleton.ancestors(head).take_while(|&node| Some(node) != base).collect();
    path.reverse();

    // A neck that was not found by name is the first node above the arms, but the lowest node is kept for the spine.
    let Some(arm) = map[Bone::LeftUpperArm].or(map[Bone::LeftHand]) else { return };
    let above_arms = path.iter().position(|&node| !tree.skeleton.is_below(arm, node)).unwrap_or(path.len());
    let neck_index = path.iter().position(|&node| Some(node) == map[Bone::Neck]).unwrap_or(above_arms.max(1));
    assign_if_free(map, Bone::Neck, path.get(neck_index).copied());

    if let Some(torso) = path.get(..neck_index) {
        assign_torso(tree, map, torso);
    }
}

/// The node from which both legs hang.
fn fork_of_legs(tree: &RigTree, map: &BoneMap) -> Option<usize> {
    tree.common_ancestor(map[Bone::LeftUpperLeg]?, map[Bone::RightUpperLeg]?)
}

/// Picks the spine, chest and upper chest from `torso`, the nodes between the hips and the neck from the bottom up.
fn assign_torso(tree: &RigTree, map: &mut BoneMap, torso: &[usize]) {
    // Of more than three nodes, the two ends and the middle are used.
    let indices = if torso.len() > 3 { [0, (torso.len() - 1) / 2, torso.len() - 1] } else { [0, 1, 2] };
    let mut remaining = indices.into_iter().filter_map(|index| torso.get(index).copied()).peekable();
    for bone in [Bone::Spine, Bone::Chest, Bone::UpperChest] {
        match map[bone] {
            // This bone is already assigned, so the bones above it can use only nodes that are nearer the head.
            Some(assigned) => {
                while remaining.peek().is_some_and(|&node| tree.depths[node] <= tree.depths[assigned]) {
                    remaining.next();
                }
            }
            None => assign_if_free(map, bone, remaining.next()),
        }
    }
}
