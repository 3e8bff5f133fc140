//! Which node is which bone: from overrides, the VRM map, names and shape, in that order of trust.

mod hands;
mod names;
mod shape;
mod spine;
mod tree;
mod words;

use super::{Bone, Description, HumanoidError, Limb, PerBone, Side};
use crate::import::Model;
use crate::settings::nearest;
use tree::Tree;

type BoneMap = PerBone<Option<usize>>;

#[derive(Clone, Copy)]
pub struct Found {
    pub nodes: BoneMap,
    /// Head, torso and hands, with no arms or legs.
    pub half_body: bool,
}

pub fn bones(model: &Model, description: &Description) -> Result<Found, HumanoidError> {
    let tree = Tree::new(model);
    let mut map = BoneMap::default();
    for (&bone, name) in &description.bones {
        map[bone] = Some(overridden(&tree, bone, name)?);
    }
    for (name, &node) in model.vrm.iter().flat_map(|vrm| &vrm.bones) {
        if let Ok(bone) = name.parse() {
            fill(&mut map, bone, Some(node));
        }
    }
    // A complete VRM map leaves optional bones out on purpose.
    if model.vrm.is_none() || Bone::all().any(|bone| bone.is_required() && map[bone].is_none()) {
        let vague = names::find(&tree, &mut map);
        shape::find(&tree, &mut map, &vague);
        spine::find(&tree, &mut map);
        Side::BOTH.into_iter().for_each(|side| hands::find(&tree, &mut map, side));
    }

    let limb_bones = || Limb::ALL.into_iter().flat_map(Limb::bones);
    let half_body = limb_bones().all(|bone| map[bone].is_some() == (bone.on(Side::Left) == Bone::LeftHand));
    let needed = |bone: Bone| bone.is_required() && !(half_body && bone.side().is_some());
    if let Some(bone) = Bone::all().find(|&bone| needed(bone) && map[bone].is_none()) {
        return Err(HumanoidError::MissingBone { bone, candidates: candidates(&tree, &map, bone) });
    }
    check(&tree, &map)?;
    Ok(Found { nodes: map, half_body })
}

/// Gives `bone` to `node` if both are still free.
fn fill(map: &mut BoneMap, bone: Bone, node: Option<usize>) {
    if map[bone].is_none() && !map.values().contains(&node) {
        map[bone] = node;
    }
}

/// A whole name wins over one that matches only after its prefix, as `Hips` does `mixamorig:Hips`.
fn overridden(tree: &Tree, bone: Bone, name: &str) -> Result<usize, HumanoidError> {
    let all = || 0..tree.skeleton.nodes().len();
    let whole = |&node: &usize| tree.name(node) == name || tree.path(node).ends_with(&format!("/{name}"));
    let mut matches: Vec<usize> = all().filter(whole).collect();
    if matches.is_empty() {
        matches.extend(all().filter(|&node| words::without_namespace(tree.name(node)).eq_ignore_ascii_case(name)));
    }
    let candidates = match matches[..] {
        [node] => return Ok(node),
        [] => nearest(name, all().map(|node| tree.name(node))).into_iter().take(4).map(String::from).collect(),
        _ => matches.iter().map(|&node| tree.path(node)).collect(),
    };
    Err(HumanoidError::BadOverride { bone, name: name.into(), matches: matches.len(), candidates })
}

/// Free nodes under the bone's parent, then free nodes with a like name.
fn candidates(tree: &Tree, map: &BoneMap, bone: Bone) -> Vec<String> {
    let free = |node: &usize| !map.values().contains(&Some(*node));
    let above = std::iter::successors(bone.parent(), |bone| bone.parent()).find_map(|bone| map[bone]);
    let below = above.iter().flat_map(|&node| tree.skeleton.children(node)).copied().filter(free);
    let mut names: Vec<&str> = below.map(|node| tree.name(node)).take(3).collect();
    let alike = nearest(bone.into(), tree.joints().filter(free).map(|node| tree.name(node)));
    names.extend(alike.into_iter().filter(|name| !names.contains(name)).take(3).collect::<Vec<_>>());
    names.into_iter().map(String::from).collect()
}

fn check(tree: &Tree, map: &BoneMap) -> Result<(), HumanoidError> {
    for (bone, node) in Bone::all().filter_map(|bone| Some((bone, map[bone]?))) {
        let fail = |problem: String| Err(HumanoidError::Misshapen { bone, node: tree.name(node).into(), problem });
        if let Some(twin) = Bone::all().find(|&other| other != bone && map[other] == Some(node)) {
            return fail(format!("is also the bone {twin}"));
        }
        let upside_down = |&other: &Bone| {
            bone.is_within(other) && map[other].is_some_and(|above| tree.skeleton.is_below(above, node))
        };
        if let Some(other) = Bone::all().find(upside_down) {
            return fail(format!("is an ancestor of {other}, which should be above it"));
        }
        let limb_segment = Limb::ALL.iter().any(|limb| limb.bones()[..2].contains(&bone));
        let end = if bone == Bone::Hips { Some(Bone::Head) } else { bone.next().filter(|_| limb_segment) };
        let too_short =
            |end: usize| tree.distance(node, end) <= 1e-3 * tree.distance(end, map[Bone::Hips].unwrap_or(end));
        if let Some(end) = end.filter(|&end| map[end].is_some_and(too_short)) {
            return fail(format!("is at the same place as {end}"));
        }
    }
    Ok(())
}
