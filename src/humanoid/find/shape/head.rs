//! Finds the head and the eyes from the skeleton's shape, once the arms are known.

use glam::Vec3;

use super::{BranchPair, best_by_score};
use crate::humanoid::find::RigTree;
use crate::math::horizontal;

/// An eye is ahead of the head's joint by more than this share of its distance from that joint.
const MIN_EYE_FORWARD: f32 = 0.4;
/// One eye's mirror image misses the other eye by less than this share of the distance between the two.
const EYE_SYMMETRY_TOLERANCE: f32 = 0.25;

/// The start of the branch that rises highest from between the arms.
pub fn find_neck(tree: &RigTree, arms: &BranchPair) -> Option<usize> {
    let is_arm = |node: usize| arms.chains.iter().any(|arm| arm[0] == node);
    let other_branches = tree.children(arms.fork).filter(|&node| tree.deforms[node] && !is_arm(node));
    // A wing or a weapon may rise higher than the head, but starts further from the middle.
    let between_arms = tree.positions[arms.chains[0][1]].midpoint(tree.positions[arms.chains[1][1]]);
    best_by_score(other_branches, |&node| {
        tree.branch_heights[node].end - 3.0 * horizontal(tree.positions[node] - between_arms).length()
    })
}

/// Finds the head's node on the branch of [`find_neck`].
///
/// The head is the first fork among the branch's first three nodes, since the eyes, jaw and hair fork from a head.
/// Without a fork, it is the second node if that moves any vertices, and otherwise the first.
pub fn find_head(tree: &RigTree, arms: &BranchPair) -> Option<usize> {
    let chain = tree.chain(find_neck(tree, arms)?);
    let skin_rise = |node: usize| tree.own_heights[node].end - tree.positions[node].y;
    // A neck can fork too, as for a collar. The next node's own skin then rises further above its joint.
    let is_neck = |node: usize| node == chain[0] && chain.get(1).is_some_and(|&next| skin_rise(next) > skin_rise(node));
    let fork = chain.iter().copied().take(3).find(|&node| tree.is_fork(node) && !is_neck(node));
    fork.or_else(|| chain.iter().copied().take(2).rfind(|&node| tree.deforms[node]))
}

/// Finds the eyes, in no particular order: two short branches of the node `head` that mirror each other, above and in
/// front of its joint. `forward` is the unit vector along which the rig faces.
pub fn find_eyes(tree: &RigTree, head: usize, forward: Vec3) -> Option<[usize; 2]> {
    let offset = |node: usize| tree.positions[node] - tree.positions[head];
    let could_be_eye = |&node: &usize| {
        let is_above = offset(node).y > 0.0;
        let is_in_front = offset(node).dot(forward) > MIN_EYE_FORWARD * offset(node).length();
        is_above && is_in_front && tree.chain(node).len() <= 2
    };
    let nodes: Vec<usize> = tree.children(head).filter(could_be_eye).collect();
    let left = Vec3::Y.cross(forward);
    let are_mirrored =
        |a: usize, b: usize| offset(a).reflect(left).distance(offset(b)) < EYE_SYMMETRY_TOLERANCE * tree.distance(a, b);

    let mut eyes = None;
    for &a in &nodes {
        for &b in nodes.iter().filter(|&&b| a < b && are_mirrored(a, b)) {
            // A second pair means a face rig, in which eyes cannot be told from brows.
            if eyes.is_some() {
                return None;
            }
            eyes = Some([a, b]);
        }
    }
    eyes
}
