//! Scores how much a pair of branches is like the legs or the arms, and not like hair, a coat, a skirt or wings.
//!
//! No one sign is certain, so each adds to a score or takes from it. A strong sign is worth 2, and a weak one 1.
//! Reaching the floor is so telling of a leg that it is worth 4.

use std::ops::Range;

use super::{BranchPair, head, is_hand, limbs, tip_position};
use crate::humanoid::find::RigTree;
use crate::math::{horizontal, smoothstep};

/// Words that name something other than a limb.
const ORNAMENT_WORDS: [&str; 10] =
    ["hair", "skirt", "coat", "cape", "cloak", "dress", "sleeve", "tail", "wing", "ribbon"];
/// The segments of a strand are within this factor of each other in length. A limb's differ by more.
const STRAND_EVENNESS: f32 = 0.7;
/// A strand has at least this many segments.
const MIN_STRAND_SEGMENTS: usize = 4;
/// No arm is shorter than this share of a leg.
const MIN_ARM_SHARE: f32 = 0.3;
/// A head rises above the skin of the chest by at least this share of a leg's length.
const MIN_HEAD_RISE: f32 = 0.06;
/// Legs leave the trunk below this share of the rig's height.
const MAX_HIP_HEIGHT: f32 = 0.72;
/// The last segment of a leg is a foot if it runs this far along the ground for each unit that it drops.
const MIN_FOOT_RUN: f32 = 0.5;
/// How far a branch reaches the floor, by how low its skin goes, where the top of the rig is 0 and the bottom is 1.
const AT_FLOOR: Range<f32> = 0.75..1.0;
/// How far apart the two shoulders, and the two hands, must be for that to count as a sign, in lengths of a leg.
const SHOULDERS_APART: Range<f32> = 0.1..0.3;
const HANDS_APART: Range<f32> = 0.3..1.0;

/// Scores `pair` as the legs. Returns `None` if its chains cannot be read as legs.
pub fn to_legs(tree: &RigTree, pair: &BranchPair) -> Option<f32> {
    let whole_rig = &tree.branch_heights[tree.skeleton.ancestors(pair.fork).last().unwrap_or(pair.fork)];
    let share_of_height = |y: f32| (y - whole_rig.start) / (whole_rig.end - whole_rig.start);
    let score = |chain: &[usize]| {
        let leg = limbs::find_leg(tree, chain)?;
        // The soles are the lowest skin that there is, or are as low as the hem of a long dress.
        let lowness = 1.0 - share_of_height(tree.branch_heights[chain[0]].start);
        // The second term goes on falling for a branch that ends far above the floor, so that the lowest still wins.
        let reaches_floor = smoothstep(AT_FLOOR.start, AT_FLOOR.end, lowness) + lowness - 1.0;
        let foot = tip_position(tree, chain) - tree.positions[leg.end];
        let has_foot = horizontal(foot).length() > MIN_FOOT_RUN * foot.y.abs();
        let starts_high = share_of_height(tree.positions[pair.fork].y) > MAX_HIP_HEIGHT;
        Some(
            4.0 * reaches_floor + f32::from(has_foot)
                - 2.0 * f32::from(starts_high)
                - likeness_to_ornament(tree, chain),
        )
    };
    Some(score(&pair.chains[0])?.min(score(&pair.chains[1])?))
}

/// Scores `pair` as the arms of a body that has these `legs`. Returns `None` if it is too short or too low for that.
pub fn to_arms(tree: &RigTree, pair: &BranchPair, legs: &BranchPair) -> Option<f32> {
    let [chain, other] = &pair.chains;
    let leg_length = tree.reach[legs.chains[0][0]];
    let is_in_legs = legs.chains.iter().any(|leg| pair.fork == leg[0] || tree.skeleton.is_below(pair.fork, leg[0]));
    let is_above_legs = tree.positions[pair.fork].y > tree.positions[legs.fork].y && !is_in_legs;
    if !is_above_legs || tree.reach[chain[0]] < MIN_ARM_SHARE * leg_length {
        return None;
    }
    let arms = [limbs::find_arm(tree, chain)?, limbs::find_arm(tree, other)?];

    // Arms leave the trunk below the neck, so another branch rises above their fork's own skin. Hair leaves the head,
    // whose own skin is the top of the body.
    let neck = head::find_neck(tree, pair)?;
    let head_rise = tree.branch_heights[neck].end - tree.own_heights[pair.fork].end;
    let has_head_above = head_rise > MIN_HEAD_RISE * leg_length;
    // Arms also leave the trunk at its very top, unlike a coat, so there are no other shoulders above them.
    let is_long = |node: usize| tree.deforms[node] && tree.reach[node] > MIN_ARM_SHARE * leg_length;
    let is_shoulders = |node: usize| {
        let rises_above =
            |child: usize| tree.branch_heights[child].end > tree.own_heights[node].end + MIN_HEAD_RISE * leg_length;
        tree.children(node).filter(|&child| is_long(child)).count() >= 2 && tree.children(node).any(rises_above)
    };
    let has_trunk_above = tree.chain(neck).into_iter().take(3).any(is_shoulders);

    let apart = |[a, b]: [usize; 2]| tree.distance(a, b) / leg_length;
    let shoulders_apart = smoothstep(SHOULDERS_APART.start, SHOULDERS_APART.end, apart(arms.map(|arm| arm.upper)));
    let hands_apart = smoothstep(HANDS_APART.start, HANDS_APART.end, apart(arms.map(|arm| arm.end)));
    let knee_height = tree.positions[legs.chains[0][0]].y - 0.5 * leg_length;
    let hangs_below_knee = tip_position(tree, chain).y < knee_height;

    let for_it = 2.0 * (f32::from(has_hand(tree, chain)) + f32::from(has_head_above) + hands_apart) + shoulders_apart;
    let against_it = 2.0 * f32::from(has_trunk_above) + f32::from(hangs_below_knee) + likeness_to_ornament(tree, chain);
    Some(for_it - against_it)
}

fn has_hand(tree: &RigTree, chain: &[usize]) -> bool {
    chain.iter().any(|&node| is_hand(tree, chain[0], node))
}

/// Scores a chain for being named as an ornament, and for being a strand of equal segments, as physics wants them.
fn likeness_to_ornament(tree: &RigTree, chain: &[usize]) -> f32 {
    let is_named_so = ORNAMENT_WORDS.iter().any(|word| tree.parsed_names[chain[1]].mentions(word));
    // The first segment, which only leads away from the body, is left out.
    let lengths = || chain[1..].windows(2).map(|ends| tree.distance(ends[0], ends[1]));
    let is_even = lengths().fold(f32::MAX, f32::min) > STRAND_EVENNESS * lengths().fold(0.0, f32::max);
    let is_strand = chain.len() > MIN_STRAND_SEGMENTS && is_even;
    2.0 * (f32::from(is_named_so) + f32::from(is_strand))
}
