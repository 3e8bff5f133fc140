//! The parameters of the rules that adapt clips to the wearer.

use glam::Vec3;

use crate::body::parameters;
use crate::body::spine::TurnShares;
use crate::math::Ramp;

parameters! {
    /// How clips lean, reach and step. Angles are in radians. `lean.rs` explains *overhang*, *tip* and *stoop*.
    pub const PROCEDURAL: ProceduralParameters {
        /// How the spine shares the chest's yaw away from the feet.
        twist_shares: TurnShares = [0.45, 0.6, 0.8, 1.0, 1.0],
        /// How it shares the lean of the whole trunk, which rounds the back a little.
        lean_shares: TurnShares = [0.8, 0.9, 1.0, 1.05, 1.0],
        /// How far the upper back goes with the head's rotation.
        upper_back_shares: TurnShares = [0.0, 0.0, 0.03, 0.08, 0.08],
        /// How much further the neck goes with it.
        neck_shares: TurnShares = [0.0, 0.0, 0.0, 0.0, 0.4],
        /// The half-life of the lean of a wearer who is on their feet or a chair.
        lean_half_life: f32 = 0.05,
        /// The half-life of the lean on the floor.
        floor_lean_half_life: f32 = 0.1,
        /// The half-life of the changes that come with sitting, kneeling or lying down.
        support_half_life: f32 = 0.15,
        /// The height of the hips when sitting on the floor, in leg lengths.
        hips_on_floor: f32 = 0.13,
        /// The height of the hips when sitting on the heels.
        hips_on_heels: f32 = 0.3,
        /// The most that a trunk slopes under a head that is lower than the hips can be, as a sine.
        max_lying_slope: f32 = 0.1,
        /// The most overhang that the estimate may ask for, in trunk lengths.
        max_overhang: f32 = 0.97,
        /// The overhang that a head tipped fully over adds, in trunk lengths.
        tip_overhang: f32 = 0.14,
        /// The share of the head's offset that becomes lean at full height, where the body sways from the ankles.
        standing_lean_share: f32 = 0.3,
        /// The further share for a lowered head, which means a bend at the waist.
        lowered_lean_extra: f32 = 0.3,
        /// The head's drop, in trunk lengths, at which that further share applies in full.
        full_drop: f32 = 0.25,
        /// The share on the floor.
        floor_lean_share: f32 = 0.5,
        /// The direction of a relaxed left arm, in the chest's space: forward and a little out.
        relaxed_arm: Vec3 = Vec3::new(0.35, 0.0, 0.94),
        /// The direction of its elbow: down and out.
        relaxed_pole: Vec3 = Vec3::new(0.42, -0.89, -0.16),
        /// How strongly the relaxed arm votes for the elbow's direction.
        relaxed_vote: f32 = 4.0,
        /// How strongly an unbent wrist votes.
        straight_wrist_vote: f32 = 4.0,
        /// How strongly the last frame's elbow votes, which keeps the choice steady when the others cancel out.
        last_frame_vote: f32 = 1.5,
        /// The radius of the elbow's circle, in metres, from which the wrist's vote counts in full. In a straighter
        /// arm, swivelling the elbow hardly changes the bend of the wrist.
        full_bend_radius: f32 = 0.12,
        /// The largest share that is taken off a clip's stride.
        max_stride_shortening: f32 = 0.27,
        /// The rise of the hips above the clip's, in leg lengths, at which strides are shortest.
        full_rise: f32 = 0.04,
        /// The half-life of the strides' scale.
        stride_half_life: f32 = 0.2,
        /// The drop of the hips at which a crouch starts, in leg lengths.
        crouch_start: f32 = 0.06,
        /// The further drop to a full crouch.
        crouch_range: f32 = 0.36,
        /// The half-life of the crouch.
        crouch_half_life: f32 = 0.06,
        /// How far a pose's foot contacts are believed, by the share of the pose that steps.
        takes_steps: Ramp = Ramp::new(0.1, 0.4),
        /// How free a foot is to move, by its swing channel.
        swinging: Ramp = Ramp::new(0.1, 0.6),
        /// While a clip stands still, a locked foot that is this many leg lengths from the clip's foot takes a step.
        standing_lock_error: f32 = 0.13,
        /// The same while a clip is stepping, and so will soon move the foot anyway.
        stepping_lock_error: f32 = 0.3,
        /// How far a clip counts as stepping, by the share of the pose that steps.
        clip_stepping: Ramp = Ramp::new(0.2, 0.6),
        /// The distance at which a locked foot takes a step while the body model moves the legs.
        modelled_lock_error: f32 = 0.12,
        /// The same distance while the wearer only leans, or is still.
        resting_lock_error: f32 = 0.4,
        /// The same distance for the body model's legs just after any step, however still the wearer is.
        settling_lock_error: f32 = 0.1,
        /// The least sideways gap between a clip's feet, in leg lengths.
        clip_feet_gap: f32 = 0.1,
        /// The same for the body model's feet.
        modelled_feet_gap: f32 = 0.055,
    }
}
