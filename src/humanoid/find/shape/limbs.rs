//! Picks a limb's three bones out of a chain of nodes, which may also hold a clavicle, twist bones, toes or a finger.
//!
//! A chain runs from the body to a tip and has at least three nodes. Segment `i` joins nodes `i` and `i + 1`.

use super::best_by_score;
use crate::humanoid::find::RigTree;
use crate::humanoid::{BoneMap, Limb};

/// A segment is steep if it descends by more than this share of its length.
const STEEP_DESCENT: f32 = 0.75;
/// A segment is long if it is more than this share of its chain's length.
const LONG_SHARE: f32 = 0.15;
/// A segment that is more than this share of its chain's length is a thigh even if it is not steep.
const VERY_LONG_SHARE: f32 = 0.3;
/// A segment just before the fingers is a palm bone if it is less than this share of its chain's length.
const PALM_SHARE: f32 = 0.1;
/// The first segment of an arm's chain is a clavicle if it is less than this share of the second's length.
const CLAVICLE_SHARE: f32 = 0.75;

/// The nodes of one arm or leg.
#[derive(Clone, Copy)]
pub struct LimbNodes {
    /// The upper arm or the thigh.
    pub upper: usize,
    /// The forearm or the shin.
    pub lower: usize,
    /// The hand or the foot.
    pub end: usize,
}

impl LimbNodes {
    /// The limb from `chain[first]` to `chain[last]`. Its elbow or knee is the node between them that is furthest
    /// from both, and any other nodes between them are twist bones.
    fn between(tree: &RigTree, chain: &[usize], first: usize, last: usize) -> Option<Self> {
        let upper = chain[first];
        let end = chain[last];
        let inner_nodes = chain.get(first + 1..last)?.iter().copied();
        let lower = best_by_score(inner_nodes, |&node| tree.distance(upper, node).min(tree.distance(node, end)))?;
        Some(Self { upper, lower, end })
    }

    pub fn assign_to(self, map: &mut BoneMap, limb: Limb) {
        let [upper, lower, end] = limb.bones();
        map[upper] = Some(self.upper);
        map[lower] = Some(self.lower);
        map[end] = Some(self.end);
    }
}

/// Finds a leg as the run of long, steep segments in `chain`. Any pelvis or buttock bones before the run go sideways,
/// and the foot after the run goes forwards.
pub fn find_leg(tree: &RigTree, chain: &[usize]) -> Option<LimbNodes> {
    let chain_length = tree.reach[chain[0]];
    let tip = chain.len() - 1;
    let segment = |index: usize| tree.positions[chain[index + 1]] - tree.positions[chain[index]];
    let is_long_and_steep = |index: usize| {
        let length = segment(index).length();
        length > LONG_SHARE * chain_length && -segment(index).y > STEEP_DESCENT * length
    };
    let is_very_long = |index: usize| segment(index).length() > VERY_LONG_SHARE * chain_length;

    // The hip must leave at least two segments after it, for the thigh and the shin.
    let hip = (0..tip - 1).find(|&index| is_long_and_steep(index) || is_very_long(index))?;
    let ankle = (hip + 2..tip).find(|&index| !is_long_and_steep(index)).unwrap_or(tip);
    LimbNodes::between(tree, chain, hip, ankle)
}

/// Finds an arm in `chain` by working back from the node at which the fingers fork.
pub fn find_arm(tree: &RigTree, chain: &[usize]) -> Option<LimbNodes> {
    let segment_length = |index: usize| tree.distance(chain[index], chain[index + 1]);
    let has_children = |&node: &usize| tree.children(node).next().is_some();
    let has_fingers = |&index: &usize| tree.children(chain[index]).filter(has_children).count() >= 2;
    let Some(finger_fork) = (2..chain.len()).rfind(has_fingers) else {
        // With no fingers to mark the hand, the arm is the longest two segments in a row.
        let shorter_of_two = |&index: &usize| segment_length(index).min(segment_length(index + 1));
        let shoulder = best_by_score(0..chain.len() - 2, shorter_of_two)?;
        return LimbNodes::between(tree, chain, shoulder, shoulder + 2);
    };

    // A short palm bone may stand between the wrist and the fork.
    let has_palm_bone = finger_fork > 2 && segment_length(finger_fork - 1) < PALM_SHARE * tree.reach[chain[0]];
    let wrist = if has_palm_bone { finger_fork - 1 } else { finger_fork };
    // There are `wrist` segments before the wrist. Twist bones split the upper arm and the forearm alike, so an odd
    // number of segments includes a clavicle.
    let has_clavicle = wrist % 2 == 1 || segment_length(0) < CLAVICLE_SHARE * segment_length(1);
    let shoulder = if has_clavicle { 1 } else { 0 };
    LimbNodes::between(tree, chain, shoulder, wrist)
}
