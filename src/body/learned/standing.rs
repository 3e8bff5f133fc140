//! Takes the bias of the captures out of a body that is standing still.
//!
//! The skeletons that the model learned from stand with their hips 10 to 15 cm ahead of their ankles, and their knees
//! never quite straight. In movement that does not show. On someone who stands still before a mirror it does, and it
//! hides their feet when they look down.

use glam::{Quat, Vec3};

use super::LEARNED;
use crate::body::{Stance, Support};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{SpringDamper, facing, rotation_between};

/// The weights of the corrections, each from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub struct StandingCorrection {
    /// The weight of all the corrections, which give way to trackers. `None` before the first frame.
    weight: Option<SpringDamper<f32>>,
    /// How far the feet are put under the hips. Feet that have stepped are locked where they landed, so this fades for
    /// good once the wearer moves theirs.
    feet_weight: f32,
    /// How far the hips are put back over the feet, which people do to see them.
    hips_weight: SpringDamper<f32>,
    /// How far the knees are straightened. `None` before the first frame.
    knees_weight: Option<SpringDamper<f32>>,
}

impl Default for StandingCorrection {
    fn default() -> Self {
        Self { weight: None, feet_weight: 1.0, hips_weight: SpringDamper::at(0.0), knees_weight: None }
    }
}

impl StandingCorrection {
    /// Corrects `pose`, in tracking space, and leaves its head where it is. `contacts` are those of the feet.
    pub fn apply(
        &mut self,
        skeleton: &ScaledSkeleton,
        stance: &Stance,
        contacts: [f32; 2],
        has_trackers: bool,
        pose: &mut WorldPose,
        dt: f32,
    ) {
        let goal = f32::from(!has_trackers);
        let weight = self.weight.get_or_insert(SpringDamper::at(goal)).update(goal, LEARNED.switch_half_life, dt);
        let is_standing = f32::from(stance.support_detector.support == Support::Standing);
        let stepping = LEARNED.stepping.at(contacts[0].min(contacts[1]));
        self.feet_weight = (self.feet_weight - LEARNED.balance_fade_rate * stepping * dt).max(0.0);

        let looking_down = LEARNED.looking_down.at(-(stance.head.rotation * Vec3::Z).y);
        let hips_weight = self.hips_weight.update(looking_down * is_standing, LEARNED.standing_half_life, dt);
        put_hips_over_feet(skeleton, pose, stance.ankles, self.feet_weight * weight, hips_weight * weight);

        let at_full_height = LEARNED.full_height.at(stance.head.position.y / skeleton.rest[Bone::Head].y);
        let goal = at_full_height * stance.still;
        let knees_weight =
            self.knees_weight.get_or_insert(SpringDamper::at(goal)).update(goal, LEARNED.standing_half_life, dt);
        for side in Side::BOTH {
            straighten_knee(pose, side, knees_weight * weight);
        }
    }
}

/// Takes away the hips' excess lead: by moving the posed feet forwards, and by moving the hips back over the
/// `planted_ankles`, which is the point between the ankles where foot locking has them.
fn put_hips_over_feet(
    skeleton: &ScaledSkeleton,
    pose: &mut WorldPose,
    planted_ankles: Vec3,
    feet_weight: f32,
    hips_weight: f32,
) {
    let forward = facing(pose.rotations[Bone::Hips]).normalize_or_zero();
    let between = |bone: Bone| pose.positions[bone].midpoint(pose.positions[bone.on(Side::Right)]);
    let leg_length = skeleton.leg_length();
    let excess_lead = |ankles: Vec3| {
        let legs = (between(Bone::LeftUpperLeg) - ankles) / leg_length;
        (legs.dot(forward) - LEARNED.standing_lead).clamp(0.0, LEARNED.max_excess_lead)
            * LEARNED.upright_legs.at(legs.y)
    };
    let feet_move = excess_lead(between(Bone::LeftFoot)) * feet_weight;
    let hips_move = excess_lead(planted_ankles) * hips_weight;
    // Moving the hips back takes away some of the lead that the feet would have moved for.
    let feet_move = (feet_move - hips_move).max(0.0);

    // A turn about this axis swings whatever hangs below the pivot forwards. A small move of a foot, in leg lengths,
    // equals its leg's swing in radians. The legs inherit the trunk's turn, so that is subtracted from their own.
    let axis = forward.cross(Vec3::Y);
    let head = pose.get(Bone::Head);
    let trunk_turn = -hips_move * leg_length / head.position.distance(pose.positions[Bone::Hips]);
    let feet = Side::BOTH.map(|side| pose.rotations[Bone::LeftFoot.on(side)]);
    pose.rotate_subtree(Bone::Hips, Quat::from_scaled_axis(axis * trunk_turn));
    for side in Side::BOTH {
        pose.rotate_subtree(
            Bone::LeftUpperLeg.on(side),
            Quat::from_scaled_axis(axis * (feet_move + hips_move - trunk_turn)),
        );
        turn_to(pose, Bone::LeftFoot.on(side), feet[side as usize]);
    }
    turn_to(pose, Bone::Head, head.rotation);
    pose.translate(head.position - pose.positions[Bone::Head]);
}

/// Straightens a knee that is only slightly bent, and keeps the direction from the hip to the ankle.
fn straighten_knee(pose: &mut WorldPose, side: Side, weight: f32) {
    let [thigh, shin, foot] = Limb::Leg(side).bones();
    let [hip, knee, ankle] = [thigh, shin, foot].map(|bone| pose.positions[bone]);
    let bend = (knee - hip).angle_between(ankle - knee);
    let share = weight * LEARNED.slight_bend.at(bend) * (1.0 - LEARNED.standing_bend / bend.max(LEARNED.standing_bend));
    let foot_rotation = pose.rotations[foot];
    for (bone, end) in [(thigh, shin), (shin, foot)] {
        let direction = pose.positions[end] - pose.positions[bone];
        let posed = if bone == thigh { knee - hip } else { ankle - knee };
        let straightened = posed.normalize_or_zero().lerp((ankle - hip).normalize_or_zero(), share);
        pose.rotate_subtree(bone, rotation_between(direction, straightened));
    }
    turn_to(pose, foot, foot_rotation);
}

/// Gives `bone` the world `rotation`, and turns its descendants with it.
fn turn_to(pose: &mut WorldPose, bone: Bone, rotation: Quat) {
    pose.rotate_subtree(bone, rotation * pose.rotations[bone].conjugate());
}
