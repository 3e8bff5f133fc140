//! Finds the bones of the fingers: by name where the rig names them, and otherwise by their order across the hand.

use glam::Vec3;

use super::node_name::NodeName;
use super::{RigTree, assign_if_free};
use crate::humanoid::bone::{FINGER_COUNT, INDEX_FINGER, LITTLE_FINGER, MIDDLE_FINGER, RING_FINGER, THUMB};
use crate::humanoid::{Bone, BoneMap, Side};

/// The parts of a name that identify each finger, from the thumb to the little finger.
const FINGER_WORDS: [&[&str]; FINGER_COUNT] =
    [&["thumb"], &["index", "pointer"], &["mid"], &["ring"], &["pink", "little"]];
/// The parts of a name that mark a bone within the palm.
const PALM_WORDS: [&str; 3] = ["carpal", "palm", "inhand"];

/// For each finger from the thumb on, its nodes from the hand to the tip. A missing finger has none.
type FingerChains = [Vec<usize>; FINGER_COUNT];

/// Fills in the finger bones that `map` lacks on one hand. It does nothing if the hand has not been found.
pub fn assign(tree: &RigTree, map: &mut BoneMap, side: Side) {
    let Some(hand) = map[Bone::LeftHand.on(side)] else { return };
    let mut chains: FingerChains = std::array::from_fn(|finger| chain_by_name(tree, hand, finger));
    if chains.iter().all(Vec::is_empty) {
        chains = chains_by_shape(tree, hand);
    }
    for (finger, chain) in chains.iter().enumerate() {
        // The humanoid has a metacarpal only for the thumb.
        let nodes = if finger != THUMB && starts_with_metacarpal(tree, hand, chain) { &chain[1..] } else { &chain[..] };
        for (bone, &node) in Bone::finger(side, finger).into_iter().zip(nodes) {
            assign_if_free(map, bone, Some(node));
        }
    }
}

/// The finger that a node's name says it belongs to, from 0 for the thumb to 4.
fn named_finger(name: &NodeName) -> Option<usize> {
    if name.is_helper {
        return None;
    }
    // The middle finger is tried last, because "middle" can also mean the middle bone of another finger.
    for finger in [THUMB, INDEX_FINGER, RING_FINGER, LITTLE_FINGER, MIDDLE_FINGER] {
        if FINGER_WORDS[finger].iter().any(|word| name.mentions(word)) {
            return Some(finger);
        }
    }
    // 3ds Max gives the finger as the first digit: Finger0 and Finger01 are in the thumb, and Finger1 in the index.
    let first_digit = name.number.chars().next()?.to_digit(10)? as usize;
    (name.mentions("finger") && first_digit < FINGER_COUNT).then_some(first_digit)
}

/// The chain of nodes below the node `hand` that are named as `finger`. At a fork it takes the branch with most nodes.
fn chain_by_name(tree: &RigTree, hand: usize, finger: usize) -> Vec<usize> {
    let in_finger = |&node: &usize| named_finger(&tree.parsed_names[node]) == Some(finger);
    let root = tree.candidates().filter(in_finger).find(|&node| tree.skeleton.is_below(node, hand));
    let next = |&node: &usize| tree.children(node).filter(in_finger).max_by_key(|&child| tree.chain(child).len());
    std::iter::successors(root, next).collect()
}

/// Takes the branches below the node `hand` as fingers, and orders them from the thumb across the hand.
fn chains_by_shape(tree: &RigTree, hand: usize) -> FingerChains {
    let mut fingers = FingerChains::default();
    let branches = |node: usize| tree.children(node).map(|child| tree.chain(child)).filter(|chain| chain.len() >= 2);
    // The fingers fork from the hand itself, or from a palm bone just below the hand.
    let Some(palm) = tree.chain(hand).into_iter().take(2).find(|&node| branches(node).count() >= 2) else {
        return fingers;
    };
    let mut chains: Vec<Vec<usize>> = branches(palm).collect();
    if chains.len() > FINGER_COUNT {
        return fingers;
    }

    // The thumb is the branch whose second joint is least far along the hand.
    let second_joint = |chain: &[usize]| tree.positions[chain[1]] - tree.positions[hand];
    let along_hand: Vec3 = chains.iter().map(|chain| second_joint(chain)).sum();
    chains.sort_by(|a, b| second_joint(a).dot(along_hand).total_cmp(&second_joint(b).dot(along_hand)));
    // The other fingers follow, starting with the one furthest towards the thumb's side.
    let to_thumb = second_joint(&chains[THUMB]).reject_from(along_hand);
    chains[INDEX_FINGER..].sort_by(|a, b| second_joint(b).dot(to_thumb).total_cmp(&second_joint(a).dot(to_thumb)));

    for (finger, chain) in fingers.iter_mut().zip(chains) {
        *finger = chain;
    }
    fingers
}

/// Whether the first node of a finger's chain is a metacarpal, the bone that runs through the palm to the knuckle.
fn starts_with_metacarpal(tree: &RigTree, hand: usize, chain: &[usize]) -> bool {
    let [first, second, ..] = *chain else { return false };
    // The words are joined so that "InHand" matches.
    let joined_name = tree.parsed_names[first].words.concat();
    let named_as_palm = PALM_WORDS.iter().any(|word| joined_name.contains(word));
    // A metacarpal is longer than the gap from the wrist to its start, and leaves three more nodes for the finger.
    let shaped_as_palm = chain.len() > 3 && tree.distance(first, second) > tree.distance(hand, first);
    named_as_palm || shaped_as_palm
}
