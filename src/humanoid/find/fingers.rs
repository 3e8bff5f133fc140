//! Finds the bones of the fingers: by name where the rig names them, and otherwise by their order across the hand.

use glam::Vec3;

use super::node_name::NodeName;
use super::{RigTree, assign_if_free, is_flat};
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
    let is_flat = is_flat(tree.skeleton, map);
    let is_in_hand = |&node: &usize| {
        if is_flat {
            tree.parsed_names[node].side == Some(side) && tree.has_skin(node)
        } else {
            tree.skeleton.is_below(node, hand)
        }
    };
    let nodes: Vec<usize> = tree.candidates().filter(is_in_hand).collect();
    let thumb_digit = thumb_digit(tree, &nodes);
    let mut chains: FingerChains = std::array::from_fn(|finger| {
        let is_in_finger = |&node: &usize| named_finger(&tree.parsed_names[node], thumb_digit) == Some(finger);
        let mut members: Vec<usize> = nodes.iter().copied().filter(is_in_finger).collect();
        if is_flat {
            members.sort_by(|&a, &b| tree.distance(hand, a).total_cmp(&tree.distance(hand, b)));
            members
        } else {
            longest_chain(tree, &members)
        }
    });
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

/// The first digit of a name such as `Finger21`, which says which finger it is in.
fn finger_digit(name: &NodeName) -> Option<usize> {
    let digit = name.number.chars().next()?.to_digit(10)?;
    name.mentions("finger").then_some(digit as usize)
}

/// The digit that stands for the thumb among the `nodes` of a hand: 0 in 3ds Max, and 1 in MakeHuman. Returns `None` if
/// the digits do not tell the fingers apart, as in `finger01` to `finger05`.
fn thumb_digit(tree: &RigTree, nodes: &[usize]) -> Option<usize> {
    /// No one finger has more nodes than this.
    const MAX_FINGER_NODES: usize = 5;

    let names = || nodes.iter().map(|&node| &tree.parsed_names[node]);
    let lowest = names().filter_map(finger_digit).min()?;
    if names().filter(|name| finger_digit(name) == Some(lowest)).count() > MAX_FINGER_NODES {
        return None;
    }
    let has_named_thumb = names().any(|name| name.mentions("thumb"));
    // Beside a thumb that has a name, the lowest digit is the index finger's.
    Some(if has_named_thumb { lowest.saturating_sub(1) } else { lowest.min(1) })
}

/// The finger that a node's name says it belongs to, from 0 for the thumb to 4.
fn named_finger(name: &NodeName, thumb_digit: Option<usize>) -> Option<usize> {
    if name.is_helper {
        return None;
    }
    // The middle finger is tried last, because "middle" can also mean the middle bone of another finger.
    for finger in [THUMB, INDEX_FINGER, RING_FINGER, LITTLE_FINGER, MIDDLE_FINGER] {
        if FINGER_WORDS[finger].iter().any(|word| name.mentions(word)) {
            return Some(finger);
        }
    }
    finger_digit(name)?.checked_sub(thumb_digit?)
}

/// The chain that starts at the first of `members` and stays among them. At a fork it takes the branch with most nodes.
fn longest_chain(tree: &RigTree, members: &[usize]) -> Vec<usize> {
    let next = |&node: &usize| {
        tree.children(node).filter(|child| members.contains(child)).max_by_key(|&child| tree.chain(child).len())
    };
    std::iter::successors(members.first().copied(), next).collect()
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
