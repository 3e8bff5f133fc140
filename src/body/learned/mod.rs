//! The pose that the learned body model gives: solved for a standard human, and then retargeted to the avatar.
//!
//! In go the tracked joints, in tracking space, so this stage knows nothing of thumbsticks or stairs. Out come a pose
//! with foot contacts, which the animation graph plays as the motion `model`, and the model's opinion of the support.

mod model;
mod retarget;
mod standing;

use glam::Vec3;
use strum::VariantArray;

pub use model::{Observation, Reach, WearerShape};

use super::{Stance, Support, parameters};
use crate::animation::{LocalPose, PoseChannel};
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Ramp, Rigid, rotation_between};
use model::BodyModel;
use standing::StandingCorrection;

parameters! {
    /// How the body model is run, and how its estimate is put on the avatar.
    const LEARNED: LearnedParameters {
        /// After a longer gap between frames, in seconds, the past says nothing, and the model starts afresh.
        max_gap_seconds: f32 = 0.5,
        /// The hidden state is frozen once the input has been still for this long, so that a held pose cannot drift.
        freeze_after_seconds: f64 = 3.0,
        /// The half-life with which the familiarity is smoothed.
        familiarity_half_life: f32 = 0.25,
        /// The half-life of the blend when a device is lost or found.
        switch_half_life: f32 = 0.15,
        /// The model's opinion of the support is used from this familiarity.
        min_familiarity: f32 = 0.5,
        /// The most of an avatar's lean in its T-pose that is taken out of its back, in radians.
        max_rest_lean: f32 = 0.1,
        /// The clavicles turn forwards by this much more, in radians. A T-pose has the shoulders pulled back.
        clavicle_yaw: f32 = 0.09,
        /// How far the hips of someone who stands in balance are ahead of their ankles, in leg lengths.
        standing_lead: f32 = 0.045,
        /// The most by which a greater lead is corrected, in leg lengths.
        max_excess_lead: f32 = 0.14,
        /// How far the lead is corrected, by the height of the hips over the ankles in leg lengths.
        upright_legs: Ramp = Ramp::new(0.85, 0.96),
        /// How far the wearer counts as stepping, by the lesser of the feet's contacts.
        stepping: Ramp = Ramp::new(0.5, 0.1),
        /// How fast the correction of the feet fades while the wearer steps, per second.
        balance_fade_rate: f32 = 3.0,
        /// How far the hips go back, by the sine of the head's pitch downwards.
        looking_down: Ramp = Ramp::new(0.75, 0.95),
        /// The bend of a standing knee, in radians.
        standing_bend: f32 = 0.18,
        /// How far a knee is straightened, by its bend in radians.
        slight_bend: Ramp = Ramp::new(0.55, 0.4),
        /// How far the knees are straightened, by the head's height as a share of its standing height.
        full_height: Ramp = Ramp::new(0.974, 0.982),
        /// The half-life with which the corrections of the hips and the knees come and go.
        standing_half_life: f32 = 0.15,
        /// How far both feet may leave the floor, by the head's height as a share of its standing height.
        airborne_height: Ramp = Ramp::new(0.985, 1.015),
        /// The same by the speed through the room, in metres a second. A runner's head is low even in the air.
        airborne_speed: Ramp = Ramp::new(1.2, 1.8),
        /// How far a planted foot is flattened, by its tilt in radians. A steeply tilted foot is left alone.
        flatten: Ramp = Ramp::new(0.5, 0.3),
    }
}

/// The body model of one wearer, and what it last estimated.
#[derive(Default)]
pub struct LearnedPose {
    model: BodyModel,
    standing: StandingCorrection,
    /// Working storage for the estimate on the avatar, in tracking space.
    retargeted: WorldPose,
    /// How closely the tracking resembles the model's training data, from 0 to 1.
    pub familiarity: f32,
    /// The likeliest support, if the tracking is familiar.
    pub support: Option<Support>,
}

impl LearnedPose {
    /// Moves the model's history by `jump`, so that a jump of tracking space is not taken for movement.
    pub fn rebase(&mut self, jump: Rigid) {
        self.model.rebase(jump);
    }

    /// Estimates this frame's pose, and writes it to `pose`, relative to the root of `stance`.
    pub fn update(
        &mut self,
        observation: &Observation,
        skeleton: &ScaledSkeleton,
        stance: &Stance,
        pose: &mut LocalPose,
        dt: f32,
    ) {
        let mut estimate = self.model.estimate(observation, dt);
        self.familiarity = estimate.familiarity;
        let score = |support: &Support| estimate.supports[*support as usize];
        let likeliest = Support::VARIANTS.iter().copied().max_by(|a, b| score(a).total_cmp(&score(b)));
        self.support = likeliest.filter(|_| estimate.familiarity > LEARNED.min_familiarity);

        // The model lifts or rocks a foot whenever one might be moving. The stance is better at telling when the wearer
        // only leans or stands still, and the feet are then kept flat and planted.
        let planted_weight = stance.feet_at_rest();
        for side in Side::BOTH {
            let rotation = estimate.rotations[Bone::LeftFoot.on(side)];
            let flat = rotation_between(rotation * Vec3::Y, Vec3::Y) * rotation;
            let rotation = rotation.slerp(flat, planted_weight * LEARNED.flatten.at(rotation.angle_between(flat)));
            estimate.rotations[Bone::LeftFoot.on(side)] = rotation;
            estimate.rotations[Bone::LeftToes.on(side)] = rotation;
        }
        let contacts = estimate.contacts.map(|contact| contact + (1.0 - contact) * planted_weight);

        retarget::onto_avatar(&estimate.rotations, skeleton, stance.head.position, &mut self.retargeted);
        let has_trackers = observation.trackers.iter().any(Option::is_some);
        self.standing.apply(skeleton, stance, contacts, has_trackers, &mut self.retargeted, dt);
        let is_not_finger = |bone: Bone| bone.phalanx().is_none();
        pose.read_world_pose(skeleton, &self.retargeted, stance.root(), is_not_finger);

        // The avatar's legs are not the wearer's, so its soles may miss the floor even while a foot is planted.
        let is_high = LEARNED.airborne_height.at(stance.head.position.y / skeleton.rest[Bone::Head].y);
        let may_be_airborne = is_high.max(LEARNED.airborne_speed.at(stance.velocity.value.length()));
        pose[PoseChannel::FootClearance] *= (1.0 - contacts[0].max(contacts[1])) * may_be_airborne;
        for side in Side::BOTH {
            pose[PoseChannel::LeftSwing.on(side)] = 1.0 - contacts[side as usize];
            pose[PoseChannel::LeftArmModelled.on(side)] = 1.0;
        }
        pose[PoseChannel::Stepping] = 1.0;
        pose[PoseChannel::TrunkModelled] = 1.0;
        pose[PoseChannel::LegsModelled] = 1.0;
    }
}
