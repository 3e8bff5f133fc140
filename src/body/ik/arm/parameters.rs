//! The parameters of arm IK.

use crate::body::parameters;
use crate::math::Ramp;

parameters! {
    /// How an arm gives way to its wrist and keeps out of the torso. Angles are in radians.
    pub const ARM: ArmParameters {
        /// The half-life of the blend when a controller or an elbow's tracker is found. The arm hurries to it.
        found_half_life: f32 = 0.11,
        /// The half-life when one is lost. The arm drifts back to the pose.
        lost_half_life: f32 = 0.22,
        /// The width of the elbow's soft IK zone, as a share of the arm's length.
        softness: f32 = 0.045,
        /// How far the posed bend of the elbow may be wrong, as a standard deviation.
        bend_deviation: f32 = 0.2,
        /// The same for the arm's length, as a share of it. Raise it, and the elbow keeps more of its posed bend.
        length_deviation: f32 = 0.07,
        /// The most that an arm is shortened by, as a share of its length, however far it may stretch.
        max_shortening: f32 = 0.05,
        /// How strongly the pose votes for the elbow's direction.
        pose_vote: f32 = 9.0,
        /// How strongly a hand that rests on the body votes for an elbow out to the side, as with hands on hips.
        akimbo_vote: f32 = 1.2,
        /// The weight of that vote, as a function of the wrist's depth in the torso, in radii of the torso.
        resting_on_body: Ramp = Ramp::new(-0.5, -0.15),
        /// Its weight as a function of the elbow's distance from the arm's line, in arm lengths.
        bent: Ramp = Ramp::new(0.18, 0.28),
        /// How strongly a folded arm votes for the elbow that keeps a tracked wrist straight. With the wrist so near the
        /// shoulder, a small error in the shoulder's place swings the posed elbow far.
        straight_wrist_vote: f32 = 8.0,
        /// The weight of that vote, as a function of the wrist's distance from the shoulder, in arm lengths.
        folded: Ramp = Ramp::new(0.38, 0.24),
        /// The votes that an elbow loses for each unit of its squared depth in the torso or the floor, in radii of the
        /// torso.
        depth_penalty: f32 = 120.0,
        /// How far the shoulder, the elbow and an untracked hand are kept above the floor, in radii of the torso.
        floor_clearance: f32 = 0.3,
        /// The half-life with which the elbow swivels to a new direction.
        swivel_half_life: f32 = 0.012,
        /// The fastest that the elbow swivels, in radians a second.
        max_swivel_speed: f32 = 8.0,
        /// The share of the distance from the posed wrist to its target that the shoulder takes, so that the arm keeps
        /// its posed direction.
        shoulder_share: f32 = 0.5,
        /// The most that the clavicle turns for that.
        max_shoulder_turn: f32 = 0.3,
        /// The most that the clavicle's length changes by, as a share of it, however far the arm may stretch.
        max_clavicle_stretch: f32 = 0.05,
        /// How far the arm reaches before the clavicle helps, in arm lengths.
        unaided_reach: f32 = 1.02,
        /// The width over which that help eases in, in arm lengths.
        reach_ease_width: f32 = 0.02,
        /// The most that the clavicle turns in all.
        max_clavicle_turn: f32 = 0.8,
        /// The half-life of the clavicle's turn and stretch for the pose.
        clavicle_half_life: f32 = 0.07,
        /// The torso's radius, as a share of the distance between the shoulder joints. It is more than half, to allow
        /// for the thickness of an arm.
        torso_radius: f32 = 0.55,
        /// The torso's axis ends this share of the way from the hips to the neck.
        torso_top: f32 = 0.9,
    }
}
