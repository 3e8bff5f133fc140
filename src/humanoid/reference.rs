//! Chooses the reference pose: the pose of the file's nodes from which the T-pose is derived.
//!
//! `tpose.rs` straightens only limbs and fingers, so the spine, head and feet must already stand naturally. A file's
//! rest pose may be a frame of a walk, but the bind pose of its skin nearly always stands.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{Bone, BoneMap, Side};
use crate::import::{Model, Transform};
use crate::math::{align, rotation_of};

/// The bind pose is preferred unless its [`stance_error`] exceeds the rest pose's by this much.
const BIND_POSE_PREFERENCE: f32 = 0.02;
/// A spine within this angle of one of the file's axes is taken to stand along that axis.
const UP_SNAP_DEGREES: f32 = 35.0;
/// A line across the body that is within this angle of one of the file's axes is taken to lie along that axis.
const LEFT_SNAP_DEGREES: f32 = 8.0;

/// Returns the bind pose or the rest pose, whichever stands better, as each node's transform relative to its parent.
pub fn choose_pose(model: &Model, nodes: &BoneMap) -> Vec<Transform> {
    let rest = model.skeleton.rest();
    // VRM defines the rest pose to be the T-pose, whatever pose the skin was bound in.
    if model.vrm.is_some() {
        return rest;
    }
    let error = |locals: &[Transform]| stance_error(&model.skeleton.world_matrices(locals), nodes);
    match bind_pose(model, nodes) {
        Some(bind) if error(&bind) < error(&rest) + BIND_POSE_PREFERENCE => bind,
        _ => rest,
    }
}

/// Returns the rest pose with the body's nodes turned as the skin's inverse bind matrices have them.
///
/// The skin used is the largest that includes the hips. Without one, or if the pose is not finite, the result is
/// `None`.
fn bind_pose(model: &Model, nodes: &BoneMap) -> Option<Vec<Transform>> {
    let hips = nodes[Bone::Hips]?;
    let skin = model.skins.iter().filter(|skin| skin.joints.contains(&hips)).max_by_key(|skin| skin.joints.len())?;
    let inverse_bind_matrix = |node: usize| {
        let joint = skin.joints.iter().position(|&joint| joint == node)?;
        Some(skin.joint_from_mesh[joint])
    };
    let mut locals = model.skeleton.rest();
    let mut world = model.skeleton.world_matrices(&locals);

    // The mesh's space differs from the scene's only by right angles, as when the mesh has Z up. The turn measured
    // at the hips also includes the hips' own pose, which snapping to the nearest axes removes.
    let measured = Mat3::from_quat(rotation_of(&(world[hips] * inverse_bind_matrix(hips)?)));
    let world_from_mesh = align([Vec3::Y, Vec3::Z], [nearest_axis(measured.y_axis), nearest_axis(measured.z_axis)]);

    // Only the bones and their ancestors are turned. Hair, clothes and the like keep their rest transforms.
    let mut in_body = vec![false; locals.len()];
    for &node in nodes.values().iter().flatten() {
        in_body[node] = true;
        for ancestor in model.skeleton.ancestors(node) {
            in_body[ancestor] = true;
        }
    }
    for &node in model.skeleton.order() {
        let parent = model.skeleton.nodes()[node].parent.map_or(Affine3A::IDENTITY, |parent| world[parent]);
        if in_body[node]
            && let Some(inverse_bind) = inverse_bind_matrix(node)
        {
            let bound_rotation = world_from_mesh * rotation_of(&inverse_bind.inverse());
            let current_rotation = rotation_of(&(parent * locals[node].affine()));
            let correction = current_rotation.conjugate() * bound_rotation;
            locals[node].rotation = (locals[node].rotation * correction).normalize();
        }
        world[node] = parent * locals[node].affine();
    }
    world.iter().all(Affine3A::is_finite).then_some(locals)
}

/// Whichever of ±X, ±Y and ±Z is nearest to `direction`.
pub fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}

/// Scores how far a pose is from standing straight and symmetrically. `world` holds every node's matrix in that pose.
///
/// The score has no unit, and is unrelated to the wearer's stance. A perfect pose scores 0, and a real rig's T-pose or
/// A-pose scores under 0.1.
pub fn stance_error(world: &[Affine3A], nodes: &BoneMap) -> f32 {
    let joint = |bone: Bone| nodes[bone].map(|node| Vec3::from(world[node].translation));
    let direction = |from: Bone, to: Bone| (joint(to)? - joint(from)?).try_normalize();
    let Some(up) = direction(Bone::Hips, Bone::Head) else { return 0.0 };
    let Some(left) = direction(Bone::RightUpperLeg, Bone::LeftUpperLeg) else { return 0.0 };

    // The spine should be square to the line between the hip joints.
    let mut errors = vec![up.dot(left).abs()];
    // Each bone of a left limb should mirror the same bone on the right.
    for bone in Bone::all().filter(|bone| bone.side() == Some(Side::Left) && bone.phalanx().is_none()) {
        let directions = Side::BOTH.map(|side| direction(bone.on(side), bone.next_in_chain()?.on(side)));
        if let [Some(on_left), Some(on_right)] = directions {
            errors.push(on_left.reflect(left).distance(on_right));
        }
    }
    // The legs should be in line with the spine. This error counts double.
    let legs = Side::BOTH.iter().filter_map(|&side| direction(Bone::LeftFoot.on(side), Bone::LeftUpperLeg.on(side)));
    let up_the_legs = legs.sum::<Vec3>().normalize_or_zero();
    errors.push(2.0 * (1.0 - up_the_legs.dot(up)));
    // The divisor only sets the scale of the score, which the callers' thresholds assume.
    errors.iter().sum::<f32>() / 4.0
}

/// The rotation that stands a pose upright and faces it along +Z. `world` holds every node's matrix in that pose.
pub fn upright_rotation(world: &[Affine3A], nodes: &BoneMap) -> Quat {
    let joint = |bone: Bone| nodes[bone].map_or(Vec3::ZERO, |node| world[node].translation.into());
    let right_to_left = |left_bone: Bone| joint(left_bone) - joint(left_bone.on(Side::Right));
    let across_limbs = right_to_left(Bone::LeftUpperLeg) + right_to_left(Bone::LeftUpperArm);
    // A half body (a head, a torso and hands) has no arms or legs, so its hands say which way is left.
    let left = if across_limbs == Vec3::ZERO { right_to_left(Bone::LeftHand) } else { across_limbs };
    let up = joint(Bone::Head) - joint(Bone::Hips);
    // Snapping keeps a slight lean as part of the character's posture, where an exact fit would tilt the whole rig.
    align([snap_to_axis(up, UP_SNAP_DEGREES), snap_to_axis(left, LEFT_SNAP_DEGREES)], [Vec3::Y, Vec3::X])
}

/// The coordinate axis nearest to `direction` if that axis is within `degrees`, and otherwise `direction` itself.
fn snap_to_axis(direction: Vec3, degrees: f32) -> Vec3 {
    let axis = nearest_axis(direction);
    if axis.angle_between(direction) < degrees.to_radians() { axis } else { direction }
}
