//! The hips, spine and neck, from the way that the limbs and head connect.

use super::{BoneMap, Tree, fill};
use crate::humanoid::Bone;

pub fn find(tree: &Tree, map: &mut BoneMap) -> Option<()> {
    let head = map[Bone::Head]?;
    if map[Bone::Hips].is_none() {
        let legs = tree.fork(map[Bone::LeftUpperLeg]?, map[Bone::RightUpperLeg]?)?;
        fill(map, Bone::Hips, Some(legs));
    }
    let base = tree.fork(map[Bone::Hips]?, head);
    let mut path: Vec<usize> = tree.skeleton.ancestors(head).take_while(|&node| Some(node) != base).collect();
    path.reverse();

    let arm = map[Bone::LeftUpperArm].or(map[Bone::LeftHand])?;
    let after_arms = path.iter().position(|&node| !tree.skeleton.is_below(arm, node)).unwrap_or(path.len());
    let neck = path.iter().position(|&node| Some(node) == map[Bone::Neck]).unwrap_or(after_arms.max(1));
    fill(map, Bone::Neck, path.get(neck).copied());

    let torso = path.get(..neck)?;
    // A longer spine keeps its two ends and its middle.
    let picks = if torso.len() > 3 { [0, (torso.len() - 1) / 2, torso.len() - 1] } else { [0, 1, 2] };
    let mut free = picks.into_iter().filter_map(|at| torso.get(at).copied()).peekable();
    for bone in [Bone::Spine, Bone::Chest, Bone::UpperChest] {
        match map[bone] {
            Some(given) => while free.next_if(|&node| tree.depths[node] <= tree.depths[given]).is_some() {},
            None => fill(map, bone, free.next()),
        }
    }
    Some(())
}
