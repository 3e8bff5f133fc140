//! Finds the hips, spine and neck from the way in which the limbs and the head connect.
//!
//! In the comments here, "up" and "above" are anatomical, and so mean towards the head. `Skeleton::is_below` is about
//! the hierarchy instead, and tests for a descendant.

use super::{RigTree, assign_if_free, is_assigned};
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
    // In a flat rig the head does not hang from the spine, which must then be found by name.
    let spine = spine_by_name(tree, map, hips);
    if !spine.is_empty() && !spine.iter().any(|node| path.contains(node)) && super::is_flat(tree.skeleton, map) {
        return assign_torso(map, &spine, |node| tree.distance(hips, node));
    }

    // A neck that was not found by name is the first node above the arms, but the lowest node is kept for the spine.
    let Some(arm) = map[Bone::LeftUpperArm].or(map[Bone::LeftHand]) else { return };
    let above_arms = path.iter().position(|&node| !tree.skeleton.is_below(arm, node)).unwrap_or(path.len());
    let neck_index = path.iter().position(|&node| Some(node) == map[Bone::Neck]).unwrap_or(above_arms.max(1));
    assign_if_free(map, Bone::Neck, path.get(neck_index).copied());

    if let Some(torso) = path.get(..neck_index) {
        assign_torso(map, torso, |node| tree.depths[node] as f32);
    }
}

/// The free nodes with skin that are named as parts of the spine, from the `hips` upwards.
fn spine_by_name(tree: &RigTree, map: &BoneMap, hips: usize) -> Vec<usize> {
    let is_in_spine = |&node: &usize| {
        let name = &tree.parsed_names[node];
        let is_named_so = ["spine", "chest", "abdomen", "torso"].iter().any(|word| name.mentions(word));
        is_named_so && name.side.is_none() && !name.is_helper && tree.has_skin(node) && !is_assigned(map, node)
    };
    let mut spine: Vec<usize> = tree.candidates().filter(is_in_spine).collect();
    spine.sort_by(|&a, &b| tree.distance(hips, a).total_cmp(&tree.distance(hips, b)));
    spine
}

/// The node from which both legs hang.
fn fork_of_legs(tree: &RigTree, map: &BoneMap) -> Option<usize> {
    tree.common_ancestor(map[Bone::LeftUpperLeg]?, map[Bone::RightUpperLeg]?)
}

/// Picks the spine, chest and upper chest from `torso`, the nodes between the hips and the neck from the bottom up.
/// `rank` rises from one node to the next.
fn assign_torso(map: &mut BoneMap, torso: &[usize], rank: impl Fn(usize) -> f32) {
    // Of more than three nodes, the two ends and the middle are used.
    let indices = if torso.len() > 3 { [0, (torso.len() - 1) / 2, torso.len() - 1] } else { [0, 1, 2] };
    let mut remaining = indices.into_iter().filter_map(|index| torso.get(index).copied()).peekable();
    for bone in [Bone::Spine, Bone::Chest, Bone::UpperChest] {
        match map[bone] {
            // This bone is already assigned, so the bones above it can use only nodes that are nearer the head.
            Some(assigned) => {
                while remaining.peek().is_some_and(|&node| rank(node) <= rank(assigned)) {
                    remaining.next();
                }
            }
            None => assign_if_free(map, bone, remaining.next()),
        }
    }
}
