//! The parameters of foot locking and of leg IK.

use std::ops::Range;

use crate::body::ik::two_bone::BendCompliance;
use crate::body::parameters;
use crate::math::Ramp;

parameters! {
    /// How feet are locked, take corrective steps and find the ground. Lengths are in leg lengths unless they say
    /// metres, and angles are in radians.
    pub const LOCKING: FootLockingParameters {
        /// How long a corrective step takes.
        step_seconds: f32 = 0.34,
        /// A foot whose lock error is this many times the limit steps without waiting for the other to land.
        urgent_factor: f32 = 1.6,
        /// After a step, a foot that points this far from its target takes one more, so that a turn is finished.
        settle_yaw: f32 = 0.15,
        /// A step that finishes a turn or restores balance is taken when both feet have been down for so long.
        settle_seconds: Range<f32> = 0.4..2.0,
        /// The lock error of a foot whose yaw is wrong by a radian.
        error_per_radian: f32 = 0.3,
        /// The furthest that a foot is ever turned from the pelvis. It pivots on the ground if it must.
        max_yaw_from_pelvis: f32 = 0.95,
        /// The half-life with which a foot is locked and unlocked.
        unlock_half_life: f32 = 0.012,
        /// A spring never quite arrives, so this share is cut from each end of its travel. A locked foot then never creeps.
        unlock_dead_zone: f32 = 0.01,
        /// How free a foot is during a corrective step, by the step's arc.
        step_unlock: Ramp = Ramp::new(0.1, 0.9),
        /// The half-life of the gap between a free foot and its target.
        catch_up_half_life: f32 = 0.045,
        /// Per second squared. It is about what a runner's foot does as it leaves the ground.
        max_acceleration: f32 = 80.0,
        /// The gap between the feet shrinks no faster than with this half-life, and an overlap decays with it.
        barrier_half_life: f32 = 0.025,
        /// The least lift at the top of a corrective step.
        step_lift: f32 = 0.05,
        /// The least lift of any foot that travels.
        travel_lift: f32 = 0.025,
        /// How far a foot counts as travelling, by its speed per second.
        travelling: Ramp = Ramp::new(0.05, 0.5),
        /// How much of its target's lift a foot has, by how far it is unlocked.
        target_lift: Ramp = Ramp::new(0.0, 0.6),
        /// How far tracked feet are believed to have both left the ground, by the lower one's height in metres. Less is
        /// a tracker that has slipped.
        tracked_flight: Ramp = Ramp::new(0.035, 0.1),
        /// How far a tracked foot counts as swinging, and so keeps its lift, by its speed per second.
        swinging: Ramp = Ramp::new(0.4, 1.6),
        /// The half-life with which the lift is smoothed.
        lift_half_life: f32 = 0.015,
        /// How far above the root the foot's last ground may raise its rays.
        max_ray_rise: f32 = 0.6,
        /// How far below the root the rays end.
        max_ray_depth: f32 = 0.75,
        /// A foot may enter ground that is this many metres above its sole.
        stair_tolerance: f32 = 0.03,
        /// A foot looks for a stair this many seconds of travel ahead.
        look_ahead_seconds: f32 = 0.07,
        /// It looks no further than this.
        max_look_ahead: f32 = 0.25,
        /// A smaller rise than this, in metres, is not a stair.
        min_stair_height: f32 = 0.08,
        /// Ground whose normal is less upright than this is a slope, where higher ground ahead is no stair.
        level_normal_y: f32 = 0.99,
        /// The half-life with which the ground's normal is smoothed.
        normal_half_life: f32 = 0.03,
        /// The half-life with which the ground's height is smoothed.
        height_half_life: f32 = 0.012,
        /// How fast a foot may climb with the ground, in metres a second.
        climb_speed: f32 = 2.4,
        /// How fast it may descend.
        descent_speed: f32 = 1.8,
        /// How long planting takes to fade in when ground is found.
        fade_in_seconds: f32 = 0.08,
        /// How long it takes to fade out when the ground is lost.
        fade_out_seconds: f32 = 0.2,
        /// How far the side rays are beside the ball, in foot lengths.
        half_width: f32 = 0.17,
        /// Where the arch is, as a share of the way from the heel to the ball.
        arch: f32 = 0.45,
        /// A rise of more than this between two parts of a sole, in metres, is the edge of a stair.
        edge_height: f32 = 0.05,
        /// How far a foot with only its toes on a stair moves back, in lengths of its toes.
        back_shift: f32 = 1.4,
        /// How far a foot with only its heel on a stair moves forward, as a share of the distance from its heel to its
        /// ball.
        forward_shift: f32 = 0.6,
    }
}

parameters! {
    /// How a leg bends, stretches and raises its heel to reach its foot. Lengths are in leg lengths, and angles in
    /// radians.
    pub const LEGS: LegParameters {
        /// The half-life of the blend when a tracker is lost or found.
        tracker_half_life: f32 = 0.12,
        /// How far the posed bend of a knee may be wrong, as a standard deviation.
        bend_deviation: f32 = 0.12,
        /// The same for the leg's length. Raise it, and the knee keeps more of its posed bend.
        length_deviation: f32 = 0.025,
        /// The most that a leg is shortened by, however far it may stretch.
        max_shortening: f32 = 0.05,
        /// The share of its allowed stretch that a leg with a tracked foot uses to keep its posed bend. It is below 1
        /// because a receiver of rigid bones, as over VMC, misses the tracker by whatever is used.
        tracked_keep_bend_stretch: f32 = 0.7,
        /// The width of the knee's soft IK zone in a standing leg, which needs a narrow one to look straight.
        standing_softness: f32 = 0.005,
        /// The further width in a moving leg, so that the knee does not snap.
        moving_softness: f32 = 0.045,
        /// How far a leg counts as moving, by the change of its reach per second.
        moving: Ramp = Ramp::new(0.1, 0.9),
        /// The half-life with which the zone widens.
        soften_half_life: f32 = 0.04,
        /// The half-life with which it narrows.
        stiffen_half_life: f32 = 0.25,
        /// When a locked foot faces another way than the posed foot, the knee takes this share of the turn.
        knee_yaw_share: f32 = 0.7,
        /// A foot without a tracker stays put until that leaves the knee this far from its own tracker.
        knee_tracker_slack: f32 = 0.05,
        /// The furthest that a heel is raised, counting what the pose has raised it already.
        max_heel_angle: f32 = 1.0,
        /// The half-life of the raising of a heel.
        heel_half_life: f32 = 0.025,
        /// The share of the leg's allowed stretch that is used before the heel rises.
        stretch_before_heel: f32 = 0.3,
        /// The length over which that rise eases in.
        heel_ease_width: f32 = 0.01,
        /// The shortest that the foot is taken to be.
        min_foot_length: f32 = 0.05,
        /// The ankle does not swing straight towards the hip, so the heel must rise further by this factor.
        heel_gain: f32 = 1.2,
        /// The ankle of a foot that lies on its side is this high.
        min_ankle_height: f32 = 0.045,
        /// The height of the knee joint above the floor when kneeling.
        knee_height: f32 = 0.06,
        /// The half-life of the slide of a foot whose knee has met the floor.
        kneel_half_life: f32 = 0.08,
        /// While that slide catches up, the knee still goes no lower than this.
        min_knee_height: f32 = 0.02,
    }
}

impl LegParameters {
    pub fn compliance(&self) -> BendCompliance {
        BendCompliance { bend: self.bend_deviation, length: self.length_deviation }
    }
}
