//! Fingers: by name where they have one, and otherwise by their order across the hand.

use glam::Vec3;

use super::{BoneMap, Tree, fill};
use crate::humanoid::{Bone, Side};

const NAMES: [&[&str]; 5] = [&["thumb"], &["index", "pointer"], &["mid"], &["ring"], &["pink", "little"]];
const PALM: [&str; 3] = ["carpal", "palm", "inhand"];

pub fn find(tree: &Tree, map: &mut BoneMap, side: Side) {
    let Some(hand) = map[Bone::LeftHand.on(side)] else { return };
    let mut fingers = [0, 1, 2, 3, 4].map(|finger| by_name(tree, hand, finger));
    if fingers.iter().all(Vec::is_empty) {
        fingers = by_shape(tree, hand);
    }
    for (finger, chain) in fingers.iter().enumerate() {
        let skip = usize::from(finger > 0 && starts_in_palm(tree, hand, chain));
        for (bone, &node) in Bone::finger(side, finger).into_iter().zip(&chain[skip..]) {
            fill(map, bone, Some(node));
        }
    }
}

fn by_name(tree: &Tree, hand: usize, finger: usize) -> Vec<usize> {
    let named = |node: usize| {
        let words = &tree.words[node];
        // "Middle" also names the middle bone of another finger. 3ds Max numbers them: Finger0, Finger01, Finger1.
        let by_word = [0, 1, 3, 4, 2].into_iter().find(|&at| NAMES[at].iter().any(|name| words.mentions(name)));
        let by_number =
            words.number.chars().next().and_then(|digit| digit.to_digit(5)).filter(|_| words.mentions("finger"));
        !words.is_helper && by_word.or(by_number.map(|digit| digit as usize)) == Some(finger)
    };
    let root = tree.joints().find(|&node| named(node) && tree.skeleton.is_below(node, hand));
    let next =
        |&node: &usize| tree.children(node).filter(|&child| named(child)).max_by_key(|&child| tree.chain(child).len());
    std::iter::successors(root, next).collect()
}

fn by_shape(tree: &Tree, hand: usize) -> [Vec<usize>; 5] {
    let branches = |node: usize| tree.children(node).map(|child| tree.chain(child)).filter(|chain| chain.len() >= 2);
    let palm = tree.chain(hand).into_iter().take(2).find(|&node| branches(node).count() >= 2);
    let mut chains: Vec<Vec<usize>> = palm.into_iter().flat_map(branches).collect();
    let mut fingers: [Vec<usize>; 5] = Default::default();
    if chains.len() > 5 || chains.is_empty() {
        return fingers;
    }
    // The thumb's second joint is the one that is least far along the hand.
    let knuckle = |chain: &[usize]| tree.positions[chain[1]] - tree.positions[hand];
    let along: Vec3 = chains.iter().map(|chain| knuckle(chain)).sum();
    chains.sort_by(|a, b| knuckle(a).dot(along).total_cmp(&knuckle(b).dot(along)));
    let across = knuckle(&chains[0]).reject_from(along);
    chains[1..].sort_by(|a, b| knuckle(b).dot(across).total_cmp(&knuckle(a).dot(across)));
    fingers.iter_mut().zip(chains).for_each(|(finger, chain)| *finger = chain);
    fingers
}

/// Whether the chain's first bone is a metacarpal, which the humanoid has only for the thumb.
fn starts_in_palm(tree: &Tree, hand: usize, chain: &[usize]) -> bool {
    let [first, second, ..] = *chain else { return false };
    let words = &tree.words[first];
    PALM.iter().any(|name| words.mentions(name) || words.words.concat().contains(name))
        || (chain.len() > 3 && tree.distance(first, second) > tree.distance(hand, first))
}
