//! Keeping a body that lies or crawls out of the ground.

use glam::Vec3;

use crate::humanoid::{Bone, PerBone, ScaledSkeleton, Side, WorldPose};
use crate::math::Ground;
use crate::math::{horizontal, rotation_between};

/// How far above the ground joints are kept, in leg lengths.
const FLESH: f32 = 0.025;

/// Lifts the body until its trunk is out of the ground, then swings each limb bone up until the next joint is.
/// Ground is looked for from `reach` above each joint.
pub fn keep_above(skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, ground: &dyn Ground, reach: f32) {
    let (flesh, locals) = (FLESH * skeleton.leg_length(), PerBone::from_fn(|bone| world_pose.local(bone)));
    let height = |point: Vec3| ground.below(point + Vec3::Y * reach, reach + 0.3).map_or(f32::MIN, |hit| hit.point.y);
    let is_trunk = |bone: &Bone| {
        matches!(
            bone.on(Side::Left),
            Bone::Hips
                | Bone::Chest
                | Bone::Neck
                | Bone::Head
                | Bone::LeftUpperLeg
                | Bone::LeftShoulder
                | Bone::LeftUpperArm
                | Bone::LeftEye
        )
    };
    let depth = |bone: Bone| height(world_pose.positions[bone]) + 0.4 * flesh - world_pose.positions[bone].y;
    world_pose.shift(Vec3::Y * Bone::all().filter(is_trunk).map(depth).fold(0.0, f32::max));

    let mut under = f32::MIN;
    for (bone, side) in Bone::all().filter_map(|bone| Some((bone, bone.side()?))) {
        world_pose.attach(bone, locals[bone]);
        let (hand, middle) = (Bone::LeftHand.on(side), Bone::LeftMiddleProximal.on(side));
        let Some(next) = bone.next().or((bone == hand).then_some(middle)) else { continue };
        let place = world_pose.get(bone);
        let along = place.rotation * locals[next].position;
        let lowest = if next == hand {
            // A hand on its edge rests on its outermost knuckle.
            let drop = |finger: usize| {
                let across = locals[Bone::finger(side, finger)[0]].position.with_x(0.0);
                -(place.rotation * locals[hand].rotation * across).y
            };
            (0..5).map(drop).fold(flesh, f32::max)
        } else if bone == hand {
            // The middle knuckle need not be the lowest.
            let below = |finger: usize| (along - place.rotation * locals[Bone::finger(side, finger)[0]].position).y;
            0.4 * flesh + (1..5).map(below).fold(0.0, f32::max)
        } else if next.is_required() {
            flesh
        } else {
            0.4 * flesh
        };
        // Fingers share the ground under their hand.
        if bone.phalanx().is_none() {
            under = height(place.position + along);
        }
        let rise = (under + lowest - place.position.y).min(along.length());
        if rise > along.y {
            let outwards =
                horizontal(along).normalize_or_zero() * (along.length_squared() - rise * rise).max(0.0).sqrt();
            world_pose.rotations[bone] = rotation_between(along, outwards.with_y(rise)) * place.rotation;
        }
    }
}
