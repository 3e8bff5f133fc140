//! Fits capsules to each part of a ragdoll, in the pose in which the ragdoll starts.

use glam::Vec3;
use rapier3d::parry::query::details::distance_segment_segment;
use rapier3d::prelude::{Pose, Segment};

use super::RagdollStart;
use crate::humanoid::{Bone, Limb, Side};

/// The length of a hand, as a share of the length of its arm.
const HAND_LENGTH_SHARE: f32 = 0.24;
/// The radius of a foot, as a share of the radius of a shin.
const FOOT_RADIUS_SHARE: f32 = 0.75;

/// A capsule in world space, in metres.
pub struct PartCapsule {
    /// The centres of the two round ends.
    pub from: Vec3,
    pub to: Vec3,
    pub radius: f32,
}

impl PartCapsule {
    pub fn overlaps(&self, other: &Self) -> bool {
        let own_axis = Segment::new(self.from, self.to);
        let other_axis = Segment::new(other.from, other.to);
        distance_segment_segment(&Pose::IDENTITY, &own_axis, &other_axis) < self.radius + other.radius
    }
}

/// The one or two capsules of the part that starts at `bone`.
///
/// The trunk's capsules lie across the body like the rungs of a ladder. The trunk therefore settles on its front, back
/// or side, and does not roll like a log.
pub fn fit(start: &RagdollStart, bone: Bone) -> Vec<PartCapsule> {
    let RagdollStart { skeleton, world_pose, .. } = *start;
    let joints = &world_pose.positions;
    let side = bone.side().unwrap_or(Side::Left);
    // A right bone is matched as its left twin, so each `Left` case serves both sides.
    match bone.on(Side::Left) {
        // One rung joins the hip joints, and another crosses the belly.
        Bone::Hips => {
            let left = joints[Bone::LeftUpperLeg];
            let right = joints[Bone::RightUpperLeg];
            let belly = joints[Bone::Hips].lerp(joints[Bone::Chest], 0.6);
            vec![rung(start, left.midpoint(right), left - right), rung(start, belly, left - right)]
        }
        // Two rungs as wide as the shoulders lie between the chest's joint and the shoulders.
        Bone::Chest => {
            let left = joints[Bone::LeftUpperArm];
            let right = joints[Bone::RightUpperArm];
            let rung_at = |share: f32| rung(start, joints[Bone::Chest].lerp(left.midpoint(right), share), left - right);
            vec![rung_at(0.15), rung_at(0.75)]
        }
        // The part that starts at the neck is the head, which is nearly a ball. Its centre is level with the eyes, and
        // a quarter of the way forward to them.
        Bone::Neck => {
            let centre = world_pose.get(Bone::Head) * (skeleton.head_to_eyes() * Vec3::new(0.0, 1.0, 0.25));
            let towards_neck = centre.lerp(joints[Bone::Head], 0.3);
            vec![PartCapsule { from: towards_neck, to: centre, radius: radius_of(start, Bone::Head) }]
        }
        // The foot's capsule rests on the sole, and reaches to the tip of the toes. Both feet take their radius from
        // the left shin.
        Bone::LeftFoot => {
            let sole = skeleton.soles[side as usize];
            let radius = radius_of(start, Bone::LeftLowerLeg) * FOOT_RADIUS_SHARE;
            let above = |point: Vec3| world_pose.get(bone) * (point + Vec3::Y * radius);
            vec![PartCapsule { from: above(sole.heel), to: above(sole.tip - Vec3::Z * radius), radius }]
        }
        // The hand has no part of its own, so the forearm has a second capsule for the hand.
        Bone::LeftLowerArm => {
            let arm = Limb::Arm(side);
            let hand = world_pose.get(Bone::LeftHand.on(side));
            let fingers = hand * (arm.axis() * HAND_LENGTH_SHARE * skeleton.limb_length(arm));
            let radius = radius_of(start, bone);
            vec![
                PartCapsule { from: joints[bone], to: hand.position, radius },
                PartCapsule { from: hand.position, to: fingers, radius },
            ]
        }
        _ => {
            let next_joint = joints[bone.next_in_chain().unwrap_or(bone)];
            vec![PartCapsule { from: joints[bone], to: next_joint, radius: radius_of(start, bone) }]
        }
    }
}

/// A capsule of the trunk, centred on `centre`. `across` runs from the right hip or shoulder to the left.
fn rung(start: &RagdollStart, centre: Vec3, across: Vec3) -> PartCapsule {
    let radius = radius_of(start, Bone::Hips);
    // The axis is shortened a little, to no less than a centimetre each way, since the round ends add to the width.
    let half_across = across / 2.0;
    let half_axis = half_across.clamp_length_max((half_across.length() - 0.3 * radius).max(0.01));
    PartCapsule { from: centre + half_axis, to: centre - half_axis, radius }
}

/// The measured radius of `bone`, at the avatar's present size.
fn radius_of(start: &RagdollStart, bone: Bone) -> f32 {
    start.limb_radii.radii[bone] * start.skeleton.scale
}
