//! Choosing the pose from which to work out the T-pose.
//!
//! Only limbs get straightened, so the spine, head and feet must already stand naturally. A file's rest pose may be
//! a frame of a walk, but the pose that its skin was bound in nearly always stands.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{Bone, PerBone, Side};
use crate::import::{Model, Transform};
use crate::math::{align, rotation_of};

type BoneMap = PerBone<Option<usize>>;

pub fn choose(model: &Model, nodes: &BoneMap) -> Vec<Transform> {
    let rest = model.skeleton.rest();
    // VRM defines the rest pose as the T-pose, whatever the skin was bound in.
    let bound = bind_pose(model, nodes).filter(|_| model.vrm.is_none());
    let score = |locals: &[Transform]| awkwardness(&model.skeleton.compose(locals), nodes);
    bound.filter(|bound| score(bound) < score(&rest) + 0.02).unwrap_or(rest)
}

/// The rest pose with the body's joints turned as they were bound.
fn bind_pose(model: &Model, nodes: &BoneMap) -> Option<Vec<Transform>> {
    let hips = nodes[Bone::Hips]?;
    let skin = model.skins.iter().filter(|skin| skin.joints.contains(&hips)).max_by_key(|skin| skin.joints.len())?;
    let joint_from_mesh =
        |node: usize| Some(skin.joint_from_mesh[skin.joints.iter().position(|&joint| joint == node)?]);
    let mut locals = model.skeleton.rest();
    let mut world = model.skeleton.compose(&locals);

    // Mesh space differs from the scene's by right angles, such as Z up. Anything beyond that is the hips' own pose.
    let world_from_mesh = Mat3::from_quat(rotation_of(&(world[hips] * joint_from_mesh(hips)?)));
    let squared =
        align([Vec3::Y, Vec3::Z], [nearest_axis(world_from_mesh.y_axis), nearest_axis(world_from_mesh.z_axis)]);
    let mut body = vec![false; locals.len()];
    for &node in nodes.values().iter().flatten() {
        [node].into_iter().chain(model.skeleton.ancestors(node)).for_each(|node| body[node] = true);
    }
    for &node in model.skeleton.order() {
        let parent = model.skeleton.nodes()[node].parent.map_or(Affine3A::IDENTITY, |parent| world[parent]);
        if let Some(bind) = joint_from_mesh(node).filter(|_| body[node]) {
            let wanted = squared * rotation_of(&bind.inverse());
            let change = rotation_of(&(parent * locals[node].affine())).conjugate() * wanted;
            locals[node].rotation = (locals[node].rotation * change).normalize();
        }
        world[node] = parent * locals[node].affine();
    }
    world.iter().all(Affine3A::is_finite).then_some(locals)
}

pub fn nearest_axis(direction: Vec3) -> Vec3 {
    let axis = direction.abs().max_position();
    Vec3::AXES[axis] * direction[axis].signum()
}

/// How unlike a symmetrical, upright stance a pose is. A T- or A-pose is under 0.1.
pub fn awkwardness(world: &[Affine3A], nodes: &BoneMap) -> f32 {
    let at = |bone: Bone| nodes[bone].map(|node| Vec3::from(world[node].translation));
    let from_to = |from: Bone, to: Bone| (at(to)? - at(from)?).try_normalize();
    let (Some(up), Some(left)) = (from_to(Bone::Hips, Bone::Head), from_to(Bone::RightUpperLeg, Bone::LeftUpperLeg))
    else {
        return 0.0;
    };
    let mut faults = vec![up.dot(left).abs()];
    for bone in Bone::all().filter(|bone| bone.side() == Some(Side::Left) && bone.phalanx().is_none()) {
        let directions = Side::BOTH.map(|side| from_to(bone.on(side), bone.next()?.on(side)));
        if let [Some(own), Some(twin)] = directions {
            faults.push(own.reflect(left).distance(twin));
        }
    }
    let legs = Side::BOTH.iter().filter_map(|&side| from_to(Bone::LeftFoot.on(side), Bone::LeftUpperLeg.on(side)));
    faults.push(2.0 * (1.0 - legs.sum::<Vec3>().normalize_or_zero().dot(up)));
    faults.iter().sum::<f32>() / 4.0
}

/// The rotation that stands the pose upright and faces it along +Z.
pub fn facing(world: &[Affine3A], nodes: &BoneMap) -> Quat {
    let at = |bone: Bone| nodes[bone].map_or(Vec3::ZERO, |node| world[node].translation.into());
    let across = |bone: Bone| at(bone) - at(bone.on(Side::Right));
    let limb_roots = across(Bone::LeftUpperLeg) + across(Bone::LeftUpperArm);
    let left = if limb_roots == Vec3::ZERO { across(Bone::LeftHand) } else { limb_roots };
    // A rig that is nearly square to its axes is meant to be, and its slight lean is its posture.
    let squared = |direction: Vec3, within: f32| {
        let axis = nearest_axis(direction);
        if axis.angle_between(direction) < within.to_radians() { axis } else { direction }
    };
    align([squared(at(Bone::Head) - at(Bone::Hips), 35.0), squared(left, 8.0)], [Vec3::Y, Vec3::X])
}
