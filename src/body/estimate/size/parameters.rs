//! The parameters of the wearer's size.

use std::ops::Range;

use glam::Vec3;

use crate::body::parameters;
use crate::math::Ramp;

parameters! {
    /// How the wearer is measured. Lengths are in metres, and a *share* is a share of the eye height.
    pub const SIZE: SizeParameters {
        /// The eye height that is assumed until one is known.
        typical_eye_height: f32 = 1.62,
        /// A person's eye height over their full height, from anthropometric tables.
        eye_height_per_height: f32 = 0.936,
        /// A person's span between the wrists over their span between the fingertips, from the same tables.
        wrist_span_per_arm_span: f32 = 0.784,
        /// The offset to the eyes from the point that the head nods about, in the head's space.
        neck_to_eyes: Vec3 = Vec3::new(0.0, 0.07, 0.09),
        /// A headset that moves this far has not been left on something.
        worn_movement: f32 = 0.0025,
        /// Nor has one that turns by this many radians.
        worn_turn: f32 = 0.006,
        /// A headset that does neither for this long is not worn, unless two arms hang under it.
        motionless_seconds: f32 = 2.0,
        /// Once such a headset moves again, it takes this long to be put on.
        donning_seconds: f32 = 2.0,
        /// A headset at any other height says nothing about its wearer's size.
        worn_heights: Range<f32> = 0.5..2.6,
        /// A vertical step of every device in one frame is a move of the floor if it is at least this.
        min_floor_step: f32 = 0.04,
        /// The step must also be faster than this, in metres a second.
        min_floor_step_speed: f32 = 1.5,
        /// In the frame before, the head must have been slower than this.
        max_speed_before_floor_step: f32 = 0.5,
        /// The devices' steps may differ by this much.
        floor_step_tolerance: f32 = 0.015,
        /// The most by which the runtime's floor is believed to be wrong from the start.
        max_floor_error: f32 = 0.25,
        /// The head is level while the cosine of its tilt is above this.
        min_level_cosine: f32 = 0.85,
        /// The half-life of the head's smoothed height.
        height_half_life: f32 = 0.15,
        /// The head is steady while it is within this share of its smoothed height. A walk is steady, and a bounce is
        /// not.
        steady_share: f32 = 0.016,
        /// How long the head must have been steady before it is measured.
        steady_seconds: f32 = 0.3,
        /// The half-life of the head's smoothed velocity.
        velocity_half_life: f32 = 0.3,
        /// The speeds of a walk, in metres a second.
        walking_speeds: Range<f32> = 0.5..1.7,
        /// A shorter movement at such a speed is not a walk.
        min_walk: f32 = 0.5,
        /// How high the eyes of someone who stands at ease are, as a share of their full eye height.
        standing_share: f32 = 0.995,
        /// The same for someone who walks.
        walking_share: f32 = 0.982,
        /// Between two hanging wrists, the midpoint is within this share of being under the neck.
        max_hanging_offset: f32 = 0.095,
        /// Each hanging wrist is within this share of being under the neck.
        max_hanging_distance: f32 = 0.21,
        /// The fingers of a hanging hand point downwards by at least this cosine.
        min_hanging_cosine: f32 = 0.6,
        /// How far a typical hanging wrist is below the eyes, as a share.
        typical_drop: f32 = 0.465,
        /// The drops that a standing person's hanging wrists can have, as shares.
        plausible_drops: Range<f32> = 0.38..0.515,
        /// A wrist that is further below the eyes than this share of their height belongs to someone who sits or
        /// crouches.
        max_standing_reach: f32 = 0.55,
        /// How far below the eyes the wrists of spread arms are, as shares.
        spread_drops: Range<f32> = 0.02..0.25,
        /// The wrist spans that a person can have, as shares.
        plausible_spans: Range<f32> = 0.76..1.05,
        /// A typical wrist span, as a share.
        typical_span: f32 = 0.84,
        /// How much wider the span is taken to be for each unit by which the wrists hang lower than is typical.
        span_per_drop: f32 = 1.2,
        /// The spans that are guessed from that drop, as shares.
        guessed_spans: Range<f32> = 0.78..0.9,
        /// The heights of a standing person's tracked hips, as shares.
        standing_hips: Range<f32> = 0.56..0.63,
        /// Tracked hips below this share are on a seat or in a crouch.
        max_seated_hips: f32 = 0.53,
        /// So are hips that are less than this share above both tracked ankles, as on a high stool.
        max_folded_legs: f32 = 0.47,
        /// Without other evidence, lower eyes than this may be those of someone on a chair.
        min_standing_height: f32 = 1.38,
        /// A standing person's eyes are higher than a seated person's by more than this.
        min_standing_rise: f32 = 0.15,
        /// A height that differs from the estimate by a share in this range refines the estimate. Any other is a rival
        /// to it.
        same_height: Range<f32> = -0.035..0.035,
        /// The weight in a mean of a lower sample, against 1 for a higher. People slouch and bend far more than they
        /// stretch.
        lower_weight: f32 = 0.03,
        /// A sample is not lower than the mean unless it is lower by this much.
        tracking_noise: f32 = 0.001,
        /// A mean gives the past the weight of at most this many seconds, so that it never stops learning.
        memory_seconds: f32 = 30.0,
        /// The evidence of standing that confirms a height.
        confirm_seconds: f32 = 1.0,
        /// A remembered height is as good as confirmed once the head has been steady there for this long.
        bear_out_seconds: f32 = 0.3,
        /// In seated mode, each steady second counts as this many seconds of evidence.
        seated_evidence: f32 = 0.25,
        /// The evidence of standing that a rival needs if it is barely different from the estimate.
        near_rival_seconds: f32 = 6.0,
        /// The evidence that a clearly different rival needs.
        far_rival_seconds: f32 = 1.2,
        /// How clearly a rival differs, by its difference as a share.
        clearly_different: Ramp = Ramp::new(0.035, 0.075),
        /// A rival that is held for this long replaces a height that was never confirmed, if it could be a standing
        /// height.
        unopposed_rival_seconds: f32 = 4.0,
        /// Hanging wrists whose drop differs from the measured one by this share of it are someone else's.
        other_arms: f32 = 0.06,
        /// A new height is taken for another wearer, and not for a wrong floor, if the drop as a share of it is nearer
        /// to typical by this much.
        other_wearer_margin: f32 = 0.02,
        /// The eyes of someone on tiptoe are at most this multiple of their eye height. Higher eyes make the avatar
        /// grow for as long as they stay there.
        tiptoe: f32 = 1.06,
        /// A standing head that rises faster than this, in metres a second, is jumping.
        take_off_speed: f32 = 1.1,
        /// No jump lasts longer than this.
        jump_seconds: f32 = 1.0,
        /// The wearer is asked whether they are standing while their height has been in doubt for so long.
        question_seconds: Range<f32> = 3.0..20.0,
    }
}
