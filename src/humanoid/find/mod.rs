//! Works out which of a file's nodes is which humanoid bone.
//!
//! A model and the user's overrides go in. A checked [`BoneMap`] comes out, or an error that names the bone at fault.
//! The sources are tried from the most trusted to the least, and each fills in what the earlier ones left open:
//!
//! 1. the user's overrides, each of which names the node for one bone;
//! 2. the bone map of a VRM file;
//! 3. the nodes' names (`names.rs`);
//! 4. the skeleton's shape (`shape/`).
//!
//! The spine and the fingers are found last, from the bones around them (`spine.rs` and `fingers.rs`).

mod fingers;
mod names;
mod node_name;
mod owners;
mod shape;
mod spine;
mod tree;

use super::{Bone, BoneMap, Description, HumanoidError, Limb, Side};
use crate::import::{Model, Skeleton};
use crate::settings::nearest;
use tree::RigTree;

/// Two joints coincide if they are no further apart than this share of their distance from the hips.
const COINCIDENT_SHARE: f32 = 1e-3;

/// The result of the search.
pub struct FoundBones {
    pub nodes: BoneMap,
    /// For each node, the bone that it moves with.
    pub owners: Vec<Bone>,
    /// A message for the user, if some limbs are only a doubtful guess.
    pub doubt: Option<String>,
    /// Whether the rig has a head, a torso and hands, but no arms or legs.
    pub half_body: bool,
}

/// Finds the bones of `model`, and checks that the required ones exist and are arranged as in a body.
pub fn find_bones(model: &Model, description: &Description) -> Result<FoundBones, HumanoidError> {
    let tree = RigTree::new(model);
    let mut map = BoneMap::default();
    for (&bone, name) in &description.bones {
        map[bone] = Some(resolve_override(&tree, bone, name)?);
    }
    if let Some(vrm) = &model.vrm {
        for (name, &node) in &vrm.bones {
            if let Ok(bone) = name.parse() {
                assign_if_free(&mut map, bone, Some(node));
            }
        }
    }
    let mut doubtful = Vec::new();
    // A VRM map that has every required bone leaves the optional ones out on purpose, so nothing more is sought.
    if model.vrm.is_none() || Bone::all().any(|bone| bone.is_required() && map[bone].is_none()) {
        let vaguely_named = names::assign(&tree, &mut map);
        doubtful = shape::assign(&tree, &mut map, &vaguely_named);
        spine::assign(&tree, &mut map);
        for side in Side::BOTH {
            fingers::assign(&tree, &mut map, side);
        }
    }

    let half_body = is_half_body(&map);
    // A half body needs only the required bones of the midline, as its hands are known to exist.
    let is_needed = |bone: Bone| bone.is_required() && !(half_body && bone.side().is_some());
    if let Some(bone) = Bone::all().find(|&bone| is_needed(bone) && map[bone].is_none()) {
        return Err(HumanoidError::MissingBone { bone, candidates: likely_nodes(&tree, &map, bone) });
    }
    check_arrangement(&tree, &map)?;
    Ok(FoundBones {
        nodes: map,
        owners: owners::assign(&tree, &map),
        doubt: describe_doubt(&tree, &map, &doubtful),
        half_body,
    })
}

fn describe_doubt(tree: &RigTree, map: &BoneMap, doubtful: &[Bone]) -> Option<String> {
    let guesses: Vec<String> =
        doubtful.iter().filter_map(|&bone| Some(format!("{bone} = \"{}\"", tree.name(map[bone]?)))).collect();
    let advice = "if the body moves wrongly, name the bones under [avatar.bones]";
    (!guesses.is_empty())
        .then(|| format!("its limbs are only a guess from its shape ({}); {advice}", guesses.join(", ")))
}

/// Whether the rig is flat: its bones lie side by side in the hierarchy, as the deforming bones of an animator's rig do
/// once its constraints are gone. The sign is a forearm or a shin that does not hang from the bone above it.
fn is_flat(skeleton: &Skeleton, map: &BoneMap) -> bool {
    Limb::ALL.into_iter().map(Limb::bones).any(|[upper, lower, _]| {
        map[upper].zip(map[lower]).is_some_and(|(upper, lower)| !skeleton.is_below(lower, upper))
    })
}

/// Whether `node` has been assigned to any bone.
fn is_assigned(map: &BoneMap, node: usize) -> bool {
    map.values().contains(&Some(node))
}

/// Assigns `node` to `bone`, unless there is no node or either of the two is already assigned.
fn assign_if_free(map: &mut BoneMap, bone: Bone, node: Option<usize>) {
    if map[bone].is_none() && node.is_some_and(|node| !is_assigned(map, node)) {
        map[bone] = node;
    }
}

/// The node of the nearest ancestor of `bone` that has been found so far.
fn ancestor_node(map: &BoneMap, bone: Bone) -> Option<usize> {
    bone.ancestors().find_map(|ancestor| map[ancestor])
}

/// Whether both hands were found, and no other bone of any limb.
fn is_half_body(map: &BoneMap) -> bool {
    Limb::ALL.into_iter().flat_map(Limb::bones).all(|bone| match bone {
        Bone::LeftHand | Bone::RightHand => map[bone].is_some(),
        _ => map[bone].is_none(),
    })
}

/// Finds the one node that `name`, the user's override for `bone`, refers to.
///
/// An exact name or the end of a path is tried first. If no node has either, case and namespaces are ignored, so that
/// `hips` finds `mixamorig:Hips`.
fn resolve_override(tree: &RigTree, bone: Bone, name: &str) -> Result<usize, HumanoidError> {
    let all_nodes = || 0..tree.skeleton.nodes().len();
    let matches_exactly = |&node: &usize| tree.name(node) == name || tree.path(node).ends_with(&format!("/{name}"));
    let matches_loosely = |&node: &usize| node_name::without_namespace(tree.name(node)).eq_ignore_ascii_case(name);
    let mut matches: Vec<usize> = all_nodes().filter(matches_exactly).collect();
    if matches.is_empty() {
        matches.extend(all_nodes().filter(matches_loosely));
    }
    let candidates = match matches[..] {
        [node] => return Ok(node),
        [] => {
            let similar_names = nearest(name, all_nodes().map(|node| tree.name(node)));
            similar_names.into_iter().take(4).map(String::from).collect()
        }
        _ => matches.iter().map(|&node| tree.path(node)).collect(),
    };
    Err(HumanoidError::BadOverride { bone, name: name.into(), matches: matches.len(), candidates })
}

/// The names to suggest for a missing bone: a few unassigned children of its nearest ancestor that was found, and then
/// a few unassigned nodes whose names are like the bone's.
fn likely_nodes(tree: &RigTree, map: &BoneMap, bone: Bone) -> Vec<String> {
    const MAX_OF_EACH_KIND: usize = 3;
    let is_free = |&node: &usize| !is_assigned(map, node);
    let children = ancestor_node(map, bone).map(|node| tree.skeleton.children(node)).unwrap_or_default();
    let by_place: Vec<&str> =
        children.iter().copied().filter(is_free).map(|node| tree.name(node)).take(MAX_OF_EACH_KIND).collect();
    let similar_names = nearest(bone.into(), tree.candidates().filter(is_free).map(|node| tree.name(node)));
    let by_name = similar_names.into_iter().filter(|name| !by_place.contains(name)).take(MAX_OF_EACH_KIND);
    by_place.iter().copied().chain(by_name).map(String::from).collect()
}

/// Checks that no node is two bones, that the file's hierarchy has no bone as an ancestor of a bone that it should hang
/// from, and that the spine and the long bones of the limbs have some length.
fn check_arrangement(tree: &RigTree, map: &BoneMap) -> Result<(), HumanoidError> {
    for bone in Bone::all() {
        let Some(node) = map[bone] else { continue };
        let fail = |problem: String| Err(HumanoidError::Misshapen { bone, node: tree.name(node).into(), problem });

        if let Some(other) = Bone::all().find(|&other| other != bone && map[other] == Some(node)) {
            return fail(format!("is also the bone {other}"));
        }

        let is_below_node = |other: Bone| map[other].is_some_and(|other_node| tree.skeleton.is_below(other_node, node));
        if let Some(ancestor) = Bone::all().find(|&other| bone.is_within(other) && is_below_node(other)) {
            return fail(format!("is an ancestor of {ancestor}, which should be above it"));
        }

        let far_end = match bone {
            Bone::Hips => Some(Bone::Head),
            _ if bone.segment_of().is_some() => bone.next_in_chain(),
            _ => None,
        };
        if let Some(far_end) = far_end
            && let Some(end_node) = map[far_end]
        {
            let hips_node = map[Bone::Hips].unwrap_or(end_node);
            if tree.distance(node, end_node) <= COINCIDENT_SHARE * tree.distance(end_node, hips_node) {
                return fail(format!("is at the same place as {far_end}"));
            }
        }
    }
    Ok(())
}
