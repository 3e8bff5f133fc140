//! Finds bones by the names that common rigs give them.
//!
//! Rigs number their spines and fingers in too many ways for a table, so `spine.rs` and `fingers.rs` find those.

use super::{RigTree, ancestor_node, is_assigned, is_flat};
use crate::humanoid::{Bone, BoneMap, PerBone, Side};

/// The terms that each bone's name may end in, best first. A left bone's row serves both sides.
///
/// Some terms serve two bones, and the earlier row takes its node first. So `Leg` is the shin in a rig that also has
/// `UpLeg`, but the thigh in a rig that has `Knee`. `Shoulder` is the upper arm only if no node fits better.
const TERMS: &[(Bone, &[&str])] = &[
    (Bone::Hips, &["hips", "hip", "pelvis", "lowerbody"]),
    (Bone::Head, &["head"]),
    (Bone::Neck, &["neck", "necklower"]),
    (Bone::Jaw, &["lowerjaw", "jaw", "jawroot", "jawbone"]),
    (Bone::LeftEye, &["eye", "eyeball"]),
    (Bone::LeftUpperLeg, &["upperleg", "upleg", "thigh", "legupper", "femur", "leg", "hip"]),
    (Bone::LeftLowerLeg, &["lowerleg", "lowleg", "calf", "shin", "knee", "leglower", "tibia", "leg"]),
    (Bone::LeftFoot, &["ankle", "foot"]),
    (Bone::LeftToes, &["toes", "toe", "ball", "foot"]),
    (Bone::LeftLowerArm, &["lowerarm", "forearm", "lowarm", "elbow", "armlower"]),
    (Bone::LeftUpperArm, &["upperarm", "uparm", "armupper", "shldr", "humerus", "arm", "shoulder"]),
    (Bone::LeftHand, &["wrist", "hand"]),
    (Bone::LeftShoulder, &["clavicle", "collar", "shoulder"]),
];
/// Auto-Rig Pro calls the hips `root.x`. In a rig that is not flat, the fork of the legs is a better sign of them.
const FLAT_RIG_TERMS: &[(Bone, &[&str])] = &[(Bone::Hips, &["root"])];
/// Terms that say which limb a node is in, but do not say for certain which bone of the limb it is.
const VAGUE_TERMS: &[&str] = &["arm", "leg", "hip", "shoulder"];

/// A node whose name fits a bone. Matches compare field by field, in this order, and the least is the best.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NameMatch {
    /// Whether the bone is required and the node moves no vertex. Optional bones, such as eyes, often move nothing.
    moves_nothing: bool,
    /// Whether the node lies outside the subtree of the bone's nearest ancestor that has been found.
    detached: bool,
    /// How many other words come before the term in the node's name.
    extra_words: usize,
    /// The term's index in the bone's row of [`TERMS`].
    term_index: usize,
    /// How many ancestors the node has.
    depth: usize,
    node: usize,
}

/// Fills in the bones that `map` lacks and that can be found by name. Returns which of them had only a vague name.
pub fn assign(tree: &RigTree, map: &mut BoneMap) -> PerBone<bool> {
    let mut vaguely_named = PerBone::default();
    assign_rows(tree, map, TERMS, &mut vaguely_named);
    // The limbs have now shown whether the rig is flat, in which case more nodes can be believed.
    if is_flat(tree.skeleton, map) {
        assign_rows(tree, map, FLAT_RIG_TERMS, &mut vaguely_named);
        assign_rows(tree, map, TERMS, &mut vaguely_named);
    }
    vaguely_named
}

fn assign_rows(tree: &RigTree, map: &mut BoneMap, rows: &[(Bone, &[&str])], vaguely_named: &mut PerBone<bool>) {
    for &(left_bone, terms) in rows {
        for side in Side::BOTH {
            let bone = left_bone.on(side);
            if map[bone].is_none()
                && let Some(best) = best_match(tree, map, bone, terms)
            {
                map[bone] = Some(best.node);
                vaguely_named[bone] = VAGUE_TERMS.contains(&terms[best.term_index]);
            }
        }
    }
}

/// The unassigned node that best fits `bone`, out of those on the bone's side whose names end in one of `terms`.
fn best_match(tree: &RigTree, map: &BoneMap, bone: Bone, terms: &[&str]) -> Option<NameMatch> {
    let ancestor = ancestor_node(map, bone);
    let is_flat = is_flat(tree.skeleton, map);
    let mut matches = Vec::new();
    for node in tree.candidates() {
        let name = &tree.parsed_names[node];
        let is_upper_jaw = bone == Bone::Jaw && name.mentions("upper");
        if name.side != bone.side() || name.is_helper || is_upper_jaw || is_assigned(map, node) {
            continue;
        }
        // A required bone may hang off the root, as the feet do in rigs made for IK. A detached node that is named
        // like an optional bone is an animator's control, unless the rig is flat and the node has skin.
        let detached = ancestor.is_some_and(|ancestor| !tree.skeleton.is_below(node, ancestor));
        if detached && !bone.is_required() && !(is_flat && tree.has_skin(node)) {
            continue;
        }
        let moves_vertices = if is_flat { tree.has_skin(node) } else { tree.deforms[node] };
        let moves_nothing = bone.is_required() && !moves_vertices;
        let depth = tree.depths[node];
        for (term_index, term) in terms.iter().enumerate() {
            if let Some(extra_words) = name.words_before(term) {
                matches.push(NameMatch { moves_nothing, detached, extra_words, term_index, depth, node });
            }
        }
    }
    matches.into_iter().min()
}
