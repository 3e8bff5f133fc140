//! Coordinates the foot locking of both feet: where each should be, which may move, and which takes a corrective step.
//!
//! A locked foot stays put while the body moves on. Once it is too far from the animated foot it takes a *corrective
//! step*, which is a step that the animation does not contain. The *lock error* is the distance from the locked
//! foot to the animated foot, in leg lengths. It counts a difference in yaw too.

use glam::{FloatExt, Vec3};

use super::foot::{Barrier, Foot, FootInput};
use super::foot_pose::FootPose;
use super::foothold::GroundProbe;
use super::{AnimatedBody, Legs};
use crate::animation::{LocalPose, PoseChannel};
use crate::humanoid::{Bone, Side};
use crate::math::{horizontal, smoothstep};

impl Legs {
    /// Moves the feet over the ground. `step_delay`, from 0 to 1, makes them slower to take a corrective step.
    pub fn plant(&mut self, body: &AnimatedBody, step_delay: f32, dt: f32) {
        let floor_height = body.root.position.y;
        let leg_length = body.skeleton.leg_length();
        let targets = Side::BOTH.map(|side| self.foot_target(body, side));
        let probes = Side::BOTH.map(|side| self.ground_probe(body, side));
        self.ray_tops = probes.each_ref().map(|probe| probe.top);
        let feet = self
            .feet
            .get_or_insert_with(|| [0, 1].map(|index| Foot::new(targets[index], floor_height, &probes[index])));

        let lock_errors = [0, 1].map(|index| feet[index].lock_error(&targets[index], leg_length));
        start_corrective_steps(feet, lock_errors, max_lock_error(body.pose, step_delay));

        for side in Side::BOTH {
            let index = side as usize;
            let state = &self.states[index];
            let lock = body.lock_feet && !state.follows_tracker();
            let input = FootInput {
                target: targets[index],
                swing_weight: if lock { swing_weight(body.pose, side, state.shortfall) } else { 1.0 },
                lock,
                barrier: barrier(body, side, &feet[side.other() as usize]),
                leg_length,
            };
            feet[index].update(&input, &probes[index], floor_height, dt);
        }
    }

    /// Where the animation or a tracker wants one foot, after stride scaling and the skeleton's `feet_spacing`.
    fn foot_target(&self, body: &AnimatedBody, side: Side) -> FootPose {
        let skeleton = body.skeleton;
        let bone = Bone::LeftFoot.on(side);
        let state = &self.states[side as usize];
        let ankle = state.tracked.map_or(body.animated.get(bone), |tracked| tracked.target);
        let mut target = FootPose::from_ankle(ankle, &skeleton.soles[side as usize], body.root.position.y);
        if !state.follows_tracker() {
            // Strides are scaled about the foot's standing position. The body model's strides are not scaled.
            let standing = horizontal(body.root * skeleton.rest[bone]);
            let stride_scale = self.stride_scale.lerp(1.0, body.pose[PoseChannel::LegsModelled]);
            target.position = standing.lerp(target.position, stride_scale);
        }
        target.position += outwards(body, side) * skeleton.feet_spacing / 2.0;
        target
    }

    /// The rays of one foot. They start above the ground that the foot last stood on, so that it can climb stairs.
    fn ground_probe<'a>(&self, body: &AnimatedBody<'a>, side: Side) -> GroundProbe<'a> {
        /// How far above the root the foot's last ground may raise the rays, in leg lengths.
        const MAX_RISE: f32 = 0.6;
        /// How far below the root the rays end, in leg lengths.
        const MAX_DEPTH: f32 = 0.75;

        let index = side as usize;
        let floor_height = body.root.position.y;
        let leg_length = body.skeleton.leg_length();
        let last_height = match &self.feet {
            Some(feet) => feet[index].ground_height.clamp(floor_height, floor_height + MAX_RISE * leg_length),
            None => floor_height,
        };
        GroundProbe {
            ground: body.ground,
            sole: body.skeleton.soles[index],
            top: last_height + self.settings[index].ray_offset,
            bottom: floor_height - MAX_DEPTH * leg_length,
        }
    }
}

/// The lock error, in leg lengths, beyond which a foot takes a corrective step.
fn max_lock_error(pose: &LocalPose, step_delay: f32) -> f32 {
    /// While a clip stands still.
    const STANDING: f32 = 0.13;
    /// While a clip is stepping, and so will soon move the foot anyway.
    const CLIP_STEPPING: f32 = 0.3;
    /// While the body model moves the legs.
    const MODELLED: f32 = 0.16;
    /// With a `step_delay` of 1.
    const DELAYED: f32 = 0.4;

    STANDING
        .lerp(CLIP_STEPPING, smoothstep(0.2, 0.6, pose[PoseChannel::Stepping]))
        .lerp(MODELLED, pose[PoseChannel::LegsModelled])
        .lerp(DELAYED, step_delay)
}

/// Starts a corrective step for each locked foot whose error is too large. The foot with the larger error goes first.
fn start_corrective_steps(feet: &mut [Foot; 2], lock_errors: [f32; 2], max_error: f32) {
    /// A foot may start once the other foot is this far through its step.
    const NEARLY_LANDED: f32 = 0.8;
    /// A foot whose error is this many times the limit steps without waiting for the other to land.
    const URGENT_FACTOR: f32 = 1.6;

    let order = if lock_errors[1] > lock_errors[0] { [Side::Right, Side::Left] } else { Side::BOTH };
    for side in order {
        let other = &feet[side.other() as usize];
        let other_is_down = other.step_progress.is_none_or(|progress| progress > NEARLY_LANDED) && other.is_locked();
        let threshold = if other_is_down { max_error } else { max_error * URGENT_FACTOR };
        let foot = &mut feet[side as usize];
        if lock_errors[side as usize] > threshold && foot.step_progress.is_none() && foot.is_locked() {
            foot.step_progress = Some(0.0);
        }
    }
}

/// How free one foot is to move, from 0 (planted) to 1. `shortfall` is how far, in metres, the foot was lifted in the
/// last frame because the leg was too short.
fn swing_weight(pose: &LocalPose, side: Side, shortfall: f32) -> f32 {
    // Blending a walk with a standing clip dilutes the swing channel. Dividing by the share of the pose that steps
    // undoes the dilution, and the result fades out as that share falls from 0.4 to 0.1.
    let stepping = pose[PoseChannel::Stepping];
    let animated_swing = pose[PoseChannel::LeftSwing.on(side)] / stepping.max(1e-3) * smoothstep(0.1, 0.4, stepping);
    // The foot is also free when it has been pulled 0.5 to 4 cm off the ground, or when the graph turns its IK off.
    let airborne = smoothstep(0.005, 0.04, shortfall);
    let released = airborne.max(1.0 - pose[PoseChannel::LeftFootIk.on(side)]);
    smoothstep(0.1, 0.6, animated_swing).max(released)
}

/// The plane that keeps the foot on `side` from crossing the `other` foot.
fn barrier(body: &AnimatedBody, side: Side, other: &Foot) -> Barrier {
    /// The least sideways gap between the feet, in leg lengths, and how much smaller it is for the body model.
    const GAP: f32 = 0.1;
    const MODELLED_GAP_REDUCTION: f32 = 0.045;

    let outwards = outwards(body, side);
    let gap = GAP - MODELLED_GAP_REDUCTION * body.pose[PoseChannel::LegsModelled];
    Barrier { point: other.pose.position + outwards * gap * body.skeleton.leg_length(), outwards }
}

/// The unit vector from the body's midline towards `side`, in world space.
fn outwards(body: &AnimatedBody, side: Side) -> Vec3 {
    body.root.rotation * Vec3::X * side.sign()
}
