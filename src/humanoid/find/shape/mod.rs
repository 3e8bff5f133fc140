//! Finds bones from the skeleton's shape, for rigs whose names say too little.
//!
//! The rig's rest pose goes in, and is assumed to have +Y up. The search looks for two pairs of matching branches, the
//! legs and the arms, and for a head between the arms. Hair, coats and wings come in pairs too, so `likeness` scores each
//! pair. The bones that are found are added to the bone map.

mod head;
mod likeness;
mod limbs;

use glam::Vec3;

use super::{RigTree, assign_if_free};
use crate::humanoid::{Bone, BoneMap, Limb, PerBone, Side};
use crate::math::horizontal;
use limbs::LimbNodes;

/// Two lengths match if they differ by no more than this share of the greater.
const LENGTH_TOLERANCE: f32 = 0.15;
/// Only this many branches of one fork are compared, which bounds the work on a rig with hundreds of strands of hair.
const MAX_BRANCHES: usize = 32;
/// The feet show which way the rig faces if together they reach out by more than this share of a leg's length.
const MIN_FOOT_REACH: f32 = 0.05;
/// A person's knee is no further behind the line from hip to ankle than this share of that line.
const MAX_KNEE_SETBACK: f32 = 0.1;

/// A choice of limbs is doubtful if another pair scores within this of it, or if it scores less than the second number.
const MIN_CLEAR_LEAD: f32 = 1.0;
const MIN_CLEAR_SCORE: f32 = 1.5;
/// A hand has at least this many fingers, none of them longer than this share of the way to the hand.
const MIN_FINGERS: usize = 3;
const MAX_FINGER_SHARE: f32 = 0.6;

/// The best of the pairs that could be some limbs.
struct ChosenPair<'a> {
    pair: &'a BranchPair,
    is_doubtful: bool,
}

/// What the shape suggests.
struct ShapeGuess {
    map: BoneMap,
    are_arms_doubtful: bool,
    are_legs_doubtful: bool,
}

/// Two branches of about the same length from one node, which may be a pair of limbs.
struct BranchPair {
    /// The parent of both branches.
    fork: usize,
    /// The nodes of each branch, from its root to its tip. Each has at least three, and their sides are not yet known.
    chains: [Vec<usize>; 2],
}

/// Fills in the bones that `map` still lacks after the search by name.
///
/// The guess for a limb is taken whole or not at all. It must agree with the limb's bones that are already assigned,
/// apart from those marked in `vaguely_named`. Those had only a name such as "arm" or "leg", and may be replaced.
///
/// Returns the first bone of each limb that was filled in by a doubtful guess.
pub fn assign(tree: &RigTree, map: &mut BoneMap, vaguely_named: &PerBone<bool>) -> Vec<Bone> {
    let mut doubtful = Vec::new();
    let is_complete = |map: &BoneMap, limb: Limb| limb.bones().iter().all(|&bone| map[bone].is_some());
    if map[Bone::Head].is_some() && Limb::ALL.iter().all(|&limb| is_complete(map, limb)) {
        return doubtful;
    }
    let Some(ShapeGuess { map: guess, are_arms_doubtful, are_legs_doubtful }) = guess_bones(tree) else {
        return doubtful;
    };
    for limb in Limb::ALL {
        let bones = limb.bones();
        let agrees = |bone: Bone| map[bone].is_none() || vaguely_named[bone] || map[bone] == guess[bone];
        let used_elsewhere = |bone: Bone| Bone::all().any(|other| !bones.contains(&other) && map[other] == guess[bone]);
        if !is_complete(map, limb) && bones.iter().all(|&bone| agrees(bone) && !used_elsewhere(bone)) {
            let is_doubtful = if matches!(limb, Limb::Arm(_)) { are_arms_doubtful } else { are_legs_doubtful };
            if is_doubtful && bones.iter().all(|&bone| map[bone].is_none()) {
                doubtful.push(bones[0]);
            }
            for bone in bones {
                map[bone] = guess[bone];
            }
        }
    }
    for bone in Bone::all().filter(|&bone| bone == Bone::Head || !bone.is_required()) {
        assign_if_free(map, bone, guess[bone]);
    }
    doubtful
}

/// Guesses the limbs, toes, shoulders, head and eyes. Returns `None` unless all four limbs and the head are found.
fn guess_bones(tree: &RigTree) -> Option<ShapeGuess> {
    let pairs = branch_pairs(tree);
    let ChosenPair { pair: legs, is_doubtful: are_legs_doubtful } =
        choose(&pairs, |pair| likeness::to_legs(tree, pair))?;
    let ChosenPair { pair: arms, is_doubtful: are_arms_doubtful } =
        choose(&pairs, |pair| likeness::to_arms(tree, pair, legs))?;
    let leg_nodes = [limbs::find_leg(tree, &legs.chains[0])?, limbs::find_leg(tree, &legs.chains[1])?];
    let arm_nodes = [limbs::find_arm(tree, &arms.chains[0])?, limbs::find_arm(tree, &arms.chains[1])?];
    let forward = forward_direction(tree, legs, &leg_nodes);

    let are_legs_doubtful = are_legs_doubtful || leg_nodes.iter().any(|leg| bends_backwards(tree, leg, forward));

    let mut map = BoneMap::default();
    for (this, other) in [(0, 1), (1, 0)] {
        let leg = leg_nodes[this];
        let side = side_of(tree, leg.upper, leg_nodes[other].upper, forward);
        leg.assign_to(&mut map, Limb::Leg(side));
        let after_foot = tree.chain(leg.end).get(1).copied();
        map[Bone::LeftToes.on(side)] = after_foot.filter(|&node| tree.deforms[node]);

        let arm = arm_nodes[this];
        let side = side_of(tree, arm.upper, arm_nodes[other].upper, forward);
        arm.assign_to(&mut map, Limb::Arm(side));
        let branch_root = arms.chains[this][0];
        map[Bone::LeftShoulder.on(side)] = (branch_root != arm.upper).then_some(branch_root);
    }
    let head = head::find_head(tree, arms)?;
    map[Bone::Head] = Some(head);
    if let Some([a, b]) = head::find_eyes(tree, head, forward.normalize()) {
        map[Bone::LeftEye.on(side_of(tree, a, b, forward))] = Some(a);
        map[Bone::LeftEye.on(side_of(tree, b, a, forward))] = Some(b);
    }
    // A limb is missing here if both branches of a pair were given the same side.
    let has_all_limbs = Limb::ALL.into_iter().flat_map(Limb::bones).all(|bone| map[bone].is_some());
    has_all_limbs.then_some(ShapeGuess { map, are_arms_doubtful, are_legs_doubtful })
}

/// Whether the joint that was taken for the knee is well behind the leg's line, as an animal's hock is.
fn bends_backwards(tree: &RigTree, leg: &LimbNodes, forward: Vec3) -> bool {
    let [hip, knee, ankle] = [leg.upper, leg.lower, leg.end].map(|node| tree.positions[node]);
    let from_line = (knee - hip).reject_from(ankle - hip);
    from_line.dot(forward.normalize()) < -MAX_KNEE_SETBACK * hip.distance(ankle)
}

/// Every pair of sibling branches that move vertices, and that match both in their length and in how far their
/// second nodes are from the fork.
fn branch_pairs(tree: &RigTree) -> Vec<BranchPair> {
    let lengths_match = |a: f32, b: f32| (a - b).abs() <= LENGTH_TOLERANCE * a.max(b);
    let mut pairs = Vec::new();
    for fork in tree.candidates().filter(|&node| tree.is_fork(node)) {
        let branches = tree.children(fork).filter(|&child| tree.deforms[child]).map(|child| limb_chain(tree, child));
        let chains: Vec<_> = branches.filter(|chain| chain.len() >= 3).take(MAX_BRANCHES).collect();
        for (index, a) in chains.iter().enumerate() {
            for b in &chains[..index] {
                let same_length = lengths_match(tree.reach[a[0]], tree.reach[b[0]]);
                let same_start = lengths_match(tree.distance(fork, a[1]), tree.distance(fork, b[1]));
                if same_length && same_start {
                    pairs.push(BranchPair { fork, chains: [a.clone(), b.clone()] });
                }
            }
        }
    }
    pairs
}

/// The nodes from `root` to a tip: through a hand if there is one, and otherwise by the longest way, which could be
/// down a sleeve.
fn limb_chain(tree: &RigTree, root: usize) -> Vec<usize> {
    let mut chain = tree.chain(root);
    let beside_chain =
        chain.iter().flat_map(|&node| tree.children(node)).flat_map(|child| tree.chain(child).into_iter().take(3));
    if let Some(hand) = beside_chain.into_iter().find(|&node| is_hand(tree, root, node)) {
        chain = tree.skeleton.ancestors(hand).take(tree.depths[hand] - tree.depths[root]).collect();
        chain.reverse();
        chain.extend(tree.chain(hand));
    }
    chain
}

/// Whether fingers fork from `node`, which is in the branch that starts at `root`.
fn is_hand(tree: &RigTree, root: usize, node: usize) -> bool {
    let finger_count = tree.children(node).filter(|&child| tree.children(child).next().is_some()).count();
    finger_count >= MIN_FINGERS && tree.reach[node] < MAX_FINGER_SHARE * tree.distance(root, node)
}

/// The pair with the highest `score`, of those that have one.
fn choose(pairs: &[BranchPair], score: impl Fn(&BranchPair) -> Option<f32>) -> Option<ChosenPair<'_>> {
    let mut scored: Vec<_> = pairs.iter().filter_map(|pair| Some((pair, score(pair)?))).collect();
    scored.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    let &(pair, best) = scored.first()?;
    let has_rival = scored.get(1).is_some_and(|&(_, second)| best - second < MIN_CLEAR_LEAD);
    Some(ChosenPair { pair, is_doubtful: has_rival || best < MIN_CLEAR_SCORE })
}

/// The horizontal direction in which the feet point, not normalised. It is +Z if the feet do not show one.
fn forward_direction(tree: &RigTree, legs: &BranchPair, leg_nodes: &[LimbNodes; 2]) -> Vec3 {
    let mut ankles_to_tips = Vec3::ZERO;
    for (chain, leg) in legs.chains.iter().zip(leg_nodes) {
        ankles_to_tips += horizontal(tip_position(tree, chain) - tree.positions[leg.end]);
    }
    let leg_length = tree.reach[legs.chains[0][0]];
    if ankles_to_tips.length() > MIN_FOOT_REACH * leg_length { ankles_to_tips } else { Vec3::Z }
}

/// The side that `node` is on, given its `counterpart` on the other side. A side in the node's name is trusted first.
fn side_of(tree: &RigTree, node: usize, counterpart: usize, forward: Vec3) -> Side {
    let left = Vec3::Y.cross(forward);
    let is_further_left = (tree.positions[node] - tree.positions[counterpart]).dot(left) > 0.0;
    tree.parsed_names[node].side.unwrap_or(if is_further_left { Side::Left } else { Side::Right })
}

fn tip_position(tree: &RigTree, chain: &[usize]) -> Vec3 {
    tree.positions[chain[chain.len() - 1]]
}

/// The item with the highest score. The earliest wins a tie.
fn best_by_score<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<T> {
    items.into_iter().reduce(|best, item| if score(&item) > score(&best) { item } else { best })
}
