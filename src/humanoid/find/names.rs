//! Bones by naming convention. The spine and fingers are numbered too variously for this, and go by their order.

use super::{BoneMap, Tree};
use crate::humanoid::{Bone, PerBone, Side};

/// Each bone's names, best first. Some serve two bones, so the order of the rows matters: `Leg` is the shin beside
/// `UpLeg` and the thigh beside `Knee`, and `Shoulder` is the upper arm only when nothing else is.
const TERMS: &[(Bone, &[&str])] = &[
    (Bone::Hips, &["hips", "hip", "pelvis"]),
    (Bone::Head, &["head"]),
    (Bone::Neck, &["neck", "necklower"]),
    (Bone::Jaw, &["jaw", "jawroot"]),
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
/// Names that say which limb, but not surely which part of it.
const VAGUE: &[&str] = &["arm", "leg", "hip", "shoulder"];

/// Fills what it can of `map`, and returns which bones rest on a vague name.
pub fn find(tree: &Tree, map: &mut BoneMap) -> PerBone<bool> {
    let mut vague = PerBone::default();
    for (side, &(bone, terms)) in TERMS.iter().flat_map(|row| Side::BOTH.map(|side| (side, row))) {
        let bone = bone.on(side);
        if let Some((node, term)) = best(tree, map, bone, terms).filter(|_| map[bone].is_none()) {
            map[bone] = Some(node);
            vague[bone] = VAGUE.contains(&term);
        }
    }
    vague
}

fn best<'a>(tree: &Tree, map: &BoneMap, bone: Bone, terms: &[&'a str]) -> Option<(usize, &'a str)> {
    let above = std::iter::successors(bone.parent(), |bone| bone.parent()).find_map(|bone| map[bone]);
    let outside = |node: usize| above.is_some_and(|above| !tree.skeleton.is_below(node, above));
    // Required bones may hang off the root, as feet do in rigs made for IK. An optional one that does is a control.
    let usable = |&node: &usize| {
        let words = &tree.words[node];
        let placed = bone.is_required() || !outside(node);
        words.side == bone.side() && !words.is_helper && placed && !map.values().contains(&Some(node))
    };
    let ranked = tree.joints().filter(usable).filter_map(|node| {
        let matches =
            terms.iter().enumerate().filter_map(|(rank, term)| Some((tree.words[node].prefix_before(term)?, rank)));
        let (prefix, rank) = matches.min()?;
        // Whether it deforms is only a tie-break for the eyes, which often move nothing.
        let idle = !tree.deforms[node] && bone.is_required();
        Some(((idle, outside(node), prefix, rank, tree.depths[node]), node, terms[rank]))
    });
    ranked.min().map(|(_, node, term)| (node, term))
}
