//! Finds bones from the skeleton's shape, for rigs whose names say too little.
//!
//! The rig's rest pose goes in, and is assumed to have +Y up. The search looks for two pairs of matching branches, the
//! legs and the arms, and for a head between the arms. The bones that it finds are added to the bone map.

mod head;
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
pub fn assign(tree: &RigTree, map: &mut BoneMap, vaguely_named: &PerBone<bool>) {
    let is_complete = |map: &BoneMap, limb: Limb| limb.bones().iter().all(|&bone| map[bone].is_some());
    if map[Bone::Head].is_some() && Limb::ALL.iter().all(|&limb| is_complete(map, limb)) {
        return;
    }
    let Some(guess) = guess_bones(tree) else { return };
    for limb in Limb::ALL {
        let bones = limb.bones();
        let agrees = |bone: Bone| map[bone].is_none() || vaguely_named[bone] || map[bone] == guess[bone];
        let used_elsewhere = |bone: Bone| Bone::all().any(|other| !bones.contains(&other) && map[other] == guess[bone]);
        if !is_complete(map, limb) && bones.iter().all(|&bone| agrees(bone) && !used_elsewhere(bone)) {
            for bone in bones {
                map[bone] = guess[bone];
            }
        }
    }
    for bone in Bone::all().filter(|&bone| bone == Bone::Head || !bone.is_required()) {
        assign_if_free(map, bone, guess[bone]);
    }
}

/// Guesses the limbs, toes, shoulders, head and eyes. Returns `None` unless all four limbs and the head are found.
fn guess_bones(tree: &RigTree) -> Option<BoneMap> {
    let pairs = branch_pairs(tree);
    let legs = pick_legs(tree, &pairs)?;
    let arms = pick_arms(tree, &pairs, legs)?;
    let leg_nodes = [limbs::find_leg(tree, &legs.chains[0])?, limbs::find_leg(tree, &legs.chains[1])?];
    let arm_nodes = [limbs::find_arm(tree, &arms.chains[0])?, limbs::find_arm(tree, &arms.chains[1])?];
    let forward = forward_direction(tree, legs, &leg_nodes);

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
    has_all_limbs.then_some(map)
}

/// Every pair of sibling branches that move vertices, and that match both in their length and in how far their
/// second nodes are from the fork.
fn branch_pairs(tree: &RigTree) -> Vec<BranchPair> {
    let lengths_match = |a: f32, b: f32| (a - b).abs() <= LENGTH_TOLERANCE * a.max(b);
    let mut pairs = Vec::new();
    for fork in tree.candidates().filter(|&node| tree.is_fork(node)) {
        let branches = tree.children(fork).filter(|&child| tree.deforms[child]).map(|child| tree.chain(child));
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

/// The legs are the pair that reaches lowest, judged by the higher of each pair's two tips.
fn pick_legs<'a>(tree: &RigTree, pairs: &'a [BranchPair]) -> Option<&'a BranchPair> {
    best_by_score(pairs, |pair| {
        let [a, b] = &pair.chains;
        let higher_tip = tip_position(tree, a).y.max(tip_position(tree, b).y);
        -higher_tip
    })
}

/// The arms are the pair above the legs that is longest and starts furthest apart, unlike plaits or fingers.
fn pick_arms<'a>(tree: &RigTree, pairs: &'a [BranchPair], legs: &BranchPair) -> Option<&'a BranchPair> {
    let in_legs = |node: usize| legs.chains.iter().any(|leg| node == leg[0] || tree.skeleton.is_below(node, leg[0]));
    let above_legs = |node: usize| tree.positions[node].y > tree.positions[legs.fork].y && !in_legs(node);
    best_by_score(pairs.iter().filter(|pair| above_legs(pair.fork)), |pair| {
        let [a, b] = &pair.chains;
        tree.reach[a[0]] + tree.distance(a[1], b[1])
    })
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
