//! The parameters of the stance.

use crate::body::parameters;
use crate::math::Ramp;

parameters! {
    /// How a lean is told from a walk, and how the root follows the wearer.
    pub const STANCE: StanceParameters {
        /// Above this many metres a second, a thumbstick is walking the body.
        stick_walk_speed: f32 = 0.2,
        /// The half-life with which the body's velocity is smoothed.
        velocity_half_life: f32 = 0.05,
        /// The half-life with which the head's velocity is smoothed.
        head_velocity_half_life: f32 = 0.04,
        /// The half-life with which the root follows the hips of a wearer who is on the floor.
        on_floor_half_life: f32 = 0.15,
        /// How fast the head's recent height sinks towards a lower head, in metres a second. It holds during a lean.
        sink_speed: f32 = 0.01,
        /// The least that the recent height can be, in standing heights.
        min_recent_height: f32 = 0.96,
        /// The height below which a descent starts, in standing heights.
        descent_height: f32 = 0.94,
        /// The sine of the head's tip from which a stoop counts in full.
        full_tip: f32 = 0.5,
        /// A drop of the head that is too small to mean a stoop, in trunk lengths.
        ignored_drop: f32 = 0.025,
        /// The furthest that a bow is taken to reach, in trunk lengths.
        max_bow: f32 = 0.6,
        /// The share of [`bow_reach`](super::bow_reach) that is believed, because bent knees also lower the head.
        bow_share: f32 = 0.6,
        /// The half-life with which the stoop is smoothed.
        stoop_half_life: f32 = 0.08,
        /// The share of a standing stoop by which the head moves out over the feet. The hips go back by the rest, for
        /// balance.
        stoop_head_share: f32 = 0.6,
        /// The share of a pure bow's reach that a lean may have before it is a walk.
        explained_share: f32 = 0.6,
        /// The half-life with which the root comes under the head on a walk.
        walk_half_life: f32 = 0.1,
        /// How far a slow head may sway without a step, in trunk lengths.
        sway: f32 = 0.23,
        /// How much less a fast head may sway.
        fast_sway_reduction: f32 = 0.14,
        /// How far the head counts as fast, by its speed in metres a second.
        fast: Ramp = Ramp::new(0.2, 0.6),
        /// A walk ends once the head stays below this speed, in trunk lengths a second.
        stop_speed: f32 = 0.3,
        /// How long the head must stay so slow.
        stop_seconds: f32 = 0.12,
        /// The share of the lean that the head's drop explains which can be held for long.
        held_share: f32 = 0.6,
        /// The further share if the head tips into the lean.
        tipped_extra: f32 = 0.4,
        /// How far the head counts as tipped, by the sine of its tip into the lean.
        tipped: Ramp = Ramp::new(0.0, 0.4),
        /// How sure a lean is, by how far the head counts as tipped.
        leaning_tip: Ramp = Ramp::new(0.25, 0.6),
        /// How sure a lean is, by the head's offset in trunk lengths.
        leaning_offset: Ramp = Ramp::new(0.04, 0.1),
        /// How fast the confidence in a lean falls, per second.
        lean_decay_rate: f32 = 1.0,
        /// How much faster it falls once the wearer walks or leaves their feet.
        extra_lean_decay_rate: f32 = 6.0,
        /// A lean this short, in trunk lengths, can always be held.
        always_held: f32 = 0.03,
        /// The half-life with which the root creeps under a lean that cannot be held.
        creep_half_life: f32 = 0.6,
        /// The half-life with which the root comes under a wearer who is on a chair.
        chair_half_life: f32 = 0.3,
        /// Below this motion, in standing heights a second, the wearer is still.
        still_motion: f32 = 0.04,
        /// Above this motion they are moving.
        moving_motion: f32 = 0.09,
        /// Turning the feet by a radian counts as a motion of this many standing heights.
        motion_per_radian: f32 = 0.1,
        /// How fast the confidence in stillness rises, per second.
        still_rise_rate: f32 = 1.5,
    }
}
