//! Keeps a body that lies or crawls out of the ground.

use glam::Vec3;

use crate::body::parameters;
use crate::humanoid::{Bone, PerBone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Ground, Rigid, horizontal, rotation_between};

parameters! {
    /// How far a lying body is kept above the ground.
    const CLEARANCE: ClearanceParameters {
        /// The clearance of the main joints of the limbs, in leg lengths.
        limb_joints: f32 = 0.025,
        /// The clearance of every other joint, as a share of that.
        minor_share: f32 = 0.4,
        /// How far below a joint the ground is looked for, in metres.
        ray_depth: f32 = 0.3,
    }
}

/// Lifts the body until its trunk is out of the ground, then swings each limb bone up until the joint at its end is
/// too. The rays that find the ground start `ray_offset` metres above each joint.
pub fn keep_above_ground(skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, ground: &dyn Ground, ray_offset: f32) {
    let limb_clearance = CLEARANCE.limb_joints * skeleton.leg_length();
    let locals = PerBone::from_fn(|bone| world_pose.local(bone));
    // Where there is no ground, the height is so low that nothing is lifted.
    let ground_height = |point: Vec3| {
        ground.below(point + Vec3::Y * ray_offset, ray_offset + CLEARANCE.ray_depth).map_or(f32::MIN, |hit| hit.point.y)
    };

    let mut lift = 0.0_f32;
    for bone in Bone::all().filter(|&bone| moves_with_trunk(bone)) {
        let joint = world_pose.positions[bone];
        lift = lift.max(ground_height(joint) + CLEARANCE.minor_share * limb_clearance - joint.y);
    }
    world_pose.translate(Vec3::Y * lift);

    // Swing the limbs, whose bones all have a side.
    let mut height_under_end = f32::MIN;
    for bone in Bone::all() {
        let Some(side) = bone.side() else { continue };
        // Parents come first, and this bone's parent may just have been swung.
        world_pose.set_local(bone, locals[bone]);
        let Some(end) = end_joint(&locals, bone, side) else { continue };
        let transform = world_pose.get(bone);
        let to_end = transform.rotation * locals[end].position;
        // In `Bone`'s order, fingers come straight after their hand. They reuse its ground height, which saves rays.
        if bone.phalanx().is_none() {
            height_under_end = ground_height(transform.position + to_end);
        }

        let clearance = end_clearance(world_pose, &locals, bone, end, side, limb_clearance);
        let needed_rise = (height_under_end + clearance - transform.position.y).min(to_end.length());
        if needed_rise > to_end.y {
            // The bone keeps its length and its compass direction.
            let run = (to_end.length_squared() - needed_rise * needed_rise).max(0.0).sqrt();
            let raised = (horizontal(to_end).normalize_or_zero() * run).with_y(needed_rise);
            world_pose.rotations[bone] = rotation_between(to_end, raised) * transform.rotation;
        }
    }
}

/// Whether `bone`'s joint is one of those that are cleared by lifting the whole body.
fn moves_with_trunk(bone: Bone) -> bool {
    // Each right bone is looked up as its left twin, so the list covers both sides.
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
}

/// The joint at the far end of `bone`, if it has one. A hand ends at its furthest knuckle, as it may lack some fingers.
fn end_joint(locals: &PerBone<Rigid>, bone: Bone, side: Side) -> Option<Bone> {
    if bone != Bone::LeftHand.on(side) {
        return bone.next_in_chain();
    }
    let distance = |knuckle: &Bone| locals[*knuckle].position.length_squared();
    (1..5).map(|finger| Bone::finger(side, finger)[0]).max_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// How far above the ground the joint `end`, at the far end of `bone`, must be, in metres.
fn end_clearance(
    world_pose: &WorldPose,
    locals: &PerBone<Rigid>,
    bone: Bone,
    end: Bone,
    side: Side,
    limb_clearance: f32,
) -> f32 {
    let hand = Bone::LeftHand.on(side);
    let rotation = world_pose.rotations[bone];
    let minor_clearance = CLEARANCE.minor_share * limb_clearance;
    // Fingers are numbered from 0, the thumb, to 4.
    let knuckle_in_hand = |finger: usize| locals[Bone::finger(side, finger)[0]].position;
    if end == hand {
        // A hand on its edge rests on its outermost knuckle, so the wrist must be higher. X runs along the hand.
        let below_wrist = |finger: usize| -(rotation * locals[hand].rotation * knuckle_in_hand(finger).with_x(0.0)).y;
        (0..5).map(below_wrist).fold(limb_clearance, f32::max)
    } else if bone == hand {
        // Another finger's knuckle may be lower than the furthest one.
        let end_knuckle = rotation * locals[end].position;
        let below_end = |finger: usize| (end_knuckle - rotation * knuckle_in_hand(finger)).y;
        minor_clearance + (1..5).map(below_end).fold(0.0, f32::max)
    } else if end.is_required() {
        // The bones that every rig must have include the main joints of the limbs.
        limb_clearance
    } else {
        minor_clearance
    }
}
