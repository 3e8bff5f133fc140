//! Reads from the graph's pose where the feet should be and when they are planted, and tells the graph how its clips
//! must crouch and stride to suit the wearer.

use glam::{FloatExt, Vec3};

use super::parameters::PROCEDURAL;
use crate::animation::PoseChannel;
use crate::body::ik::{Footwork, LegGoal};
use crate::body::{AnimatedBody, Balance};
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, SpringDamper, damp_factor, facing, horizontal, smoothstep, yaw_of};

/// What is known of a body's legs apart from its pose.
#[derive(Clone, Copy, Debug)]
pub struct FootworkHints {
    /// The factor, up to 1, that shortens the clips' strides.
    pub stride_scale: f32,
    /// The confidence, from 0 to 1, that the body is not stepping.
    pub feet_at_rest: f32,
    /// 1 while the feet can be stood on the ground, and 0 while they only trail from a body that is on the floor.
    pub plant_weight: f32,
}

impl FootworkHints {
    /// For a body that only plays its animation.
    pub const NONE: Self = Self { stride_scale: 1.0, feet_at_rest: 0.0, plant_weight: 1.0 };
}

/// The footwork of `body`'s animation, with no trackers. `posed` is the pose that IK will start from.
pub fn footwork(body: &AnimatedBody, posed: &WorldPose, hints: FootworkHints) -> Footwork {
    let modelled = body.pose[PoseChannel::LegsModelled];
    let max_lock_error = PROCEDURAL
        .standing_lock_error
        .lerp(PROCEDURAL.stepping_lock_error, PROCEDURAL.clip_stepping.at(body.pose[PoseChannel::Stepping]))
        .lerp(PROCEDURAL.modelled_lock_error, modelled)
        .lerp(PROCEDURAL.resting_lock_error, hints.feet_at_rest);
    Footwork {
        legs: Side::BOTH.map(|side| leg_goal(body, side, hints)),
        pelvis_yaw: yaw_of(facing(posed.rotations[Bone::Hips])),
        lock: body.lock_feet,
        max_lock_error,
        settling_lock_error: max_lock_error.lerp(PROCEDURAL.settling_lock_error, modelled),
        min_gap: PROCEDURAL.clip_feet_gap.lerp(PROCEDURAL.modelled_feet_gap, modelled),
    }
}

fn leg_goal(body: &AnimatedBody, side: Side, hints: FootworkHints) -> LegGoal {
    let AnimatedBody { skeleton, pose, animated, root, .. } = *body;
    let foot = Bone::LeftFoot.on(side);

    // Strides are scaled about the foot's standing position.
    let ankle = animated.get(foot);
    let stride = horizontal(ankle.position - root * skeleton.rest[foot]);
    let shortening = (1.0 - hints.stride_scale) * (1.0 - pose[PoseChannel::LegsModelled]);

    // Blending a walk with a standing clip dilutes the swing channel. Dividing by the share of the pose that steps
    // undoes the dilution.
    let stepping = pose[PoseChannel::Stepping];
    let swing = pose[PoseChannel::LeftSwing.on(side)] / stepping.max(1e-3) * PROCEDURAL.takes_steps.at(stepping);
    LegGoal {
        ankle: Rigid::new(ankle.position - stride * shortening, ankle.rotation),
        is_tracked: false,
        tracked_knee: None,
        knee_axis: animated.rotations[Bone::LeftUpperLeg.on(side)] * Vec3::X,
        swing_weight: PROCEDURAL.swinging.at(swing),
        plant_weight: pose[PoseChannel::LeftFootIk.on(side)] * hints.plant_weight,
    }
}

/// What the solved body tells the next frame's stance and graph.
#[derive(Clone, Copy, Debug)]
pub struct ClipFeedback {
    pub balance: Balance,
    /// 0 when standing, and 1 with the hips as low as in the crouching clips.
    pub crouch: SpringDamper<f32>,
    /// The factor, up to 1, that shortens the clips' strides. The graph makes up for it with a faster cadence.
    pub stride_scale: f32,
}

impl ClipFeedback {
    pub fn new(skeleton: &ScaledSkeleton) -> Self {
        let balance = Balance { head: skeleton.rest[Bone::Head], ..Balance::default() };
        Self { balance, crouch: SpringDamper::at(0.0), stride_scale: 1.0 }
    }

    /// Compares the `solved` pose with the animation of `body`.
    pub fn update(&mut self, body: &AnimatedBody, solved: &WorldPose, dt: f32) {
        let AnimatedBody { skeleton, pose, animated, root, .. } = *body;
        let leg_length = skeleton.leg_length();
        let modelled = pose[PoseChannel::LegsModelled];
        let root_from_world = root.inverse();
        let hips = root_from_world * solved.positions[Bone::Hips];
        let hips_shift = hips - root_from_world * animated.positions[Bone::Hips];

        // A clip stands at the root with its head in balance. The body model's pose is wherever the headset is, even in
        // a lean, so it is compared with the T-pose instead.
        let animated_head = root_from_world * animated.positions[Bone::Head];
        self.balance = Balance {
            head: animated_head.lerp(skeleton.rest[Bone::Head], pose[PoseChannel::TrunkModelled]),
            hips_shift: hips_shift.lerp(hips, modelled),
            ankles: root_from_world * solved.positions[Bone::LeftFoot].midpoint(solved.positions[Bone::RightFoot]),
        };

        // A real walker dips to take a long step. Someone who walks by thumbstick does not, so their legs could not
        // reach the clips' footprints.
        let rise = smoothstep(0.0, PROCEDURAL.full_rise, hips_shift.y / leg_length);
        let stride_scale =
            1.0 - PROCEDURAL.max_stride_shortening * rise * pose[PoseChannel::Stepping] * (1.0 - modelled);
        self.stride_scale += (stride_scale - self.stride_scale) * damp_factor(PROCEDURAL.stride_half_life, dt);

        let hips_drop = (skeleton.rest[Bone::Hips].y - hips.y) / leg_length;
        let crouch = ((hips_drop - PROCEDURAL.crouch_start) / PROCEDURAL.crouch_range).clamp(0.0, 1.0);
        self.crouch.update(crouch, PROCEDURAL.crouch_half_life, dt);
    }
}
