//! Both legs: their state, foot trackers, and the IK that puts each foot where it was planted.
//!
//! Each frame calls [`Legs::track`] (for the wearer only), then [`Legs::plant`] in `planting.rs`, then [`Legs::solve`].

use glam::{Quat, Vec3};

use super::AnimatedBody;
use super::feet_settings::{FeetSettings, FootSettings};
use super::foot::Foot;
use super::foot_pose::FootPose;
use super::inertializer::RigidInertializer;
use super::leg::{GroundPlane, LegIk};
use crate::animation::PoseChannel;
use crate::humanoid::{Bone, Side, WorldPose};
use crate::math::{GroundHeightRange, Rigid, SpringDamper, rotation_between, smoothstep, wrap_angle};

/// The half-life of the blend when a foot tracker is found or lost.
const TRACKER_HALF_LIFE: f32 = 0.12;
/// Half-lives of the raising of a heel, and of the slide of a foot whose knee has met the floor.
const HEEL_HALF_LIFE: f32 = 0.025;
const KNEEL_HALF_LIFE: f32 = 0.08;

/// Foot locking and leg IK for one body.
#[derive(Clone, Copy, Debug)]
pub struct Legs {
    pub settings: [FootSettings; 2],
    /// The feet on the ground. While this is `None`, the next frame starts them where the animation has them.
    pub feet: Option<[Foot; 2]>,
    /// The factor, up to 1, that shortens the clips' strides. The graph makes up for it with a faster cadence.
    pub stride_scale: f32,
    pub(super) states: [LegState; 2],
    /// For debug drawing: the world heights that each foot's rays start at.
    pub ray_tops: [f32; 2],
    /// For debug drawing: the points that the knees aim at, in world space.
    pub pole_targets: [Vec3; 2],
}

/// What one leg keeps between frames, apart from its [`Foot`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LegState {
    /// Set by [`Legs::track`], so it stays `None` for every body but the wearer's.
    pub tracked: Option<TrackedFoot>,
    tracker_inertializer: RigidInertializer,
    /// How far the foot was lifted because the leg was too short to keep it on the ground, in metres.
    pub shortfall: f32,
    /// How far the heel is raised, in radians.
    heel_angle: SpringDamper<f32>,
    /// How far the foot has been slid to keep the knee out of the floor, in metres in the root's space.
    kneel_slide: SpringDamper<Vec3>,
    /// The last distance from the hip to the foot, in leg lengths.
    last_extension: Option<f32>,
    /// The part of the knee's soft IK zone that comes from movement, as a share of the leg's length.
    moving_softness: SpringDamper<f32>,
}

/// A foot's target after its tracker, if it has one, has been taken into account.
#[derive(Clone, Copy, Debug)]
pub(super) struct TrackedFoot {
    /// The foot bone in world space: the tracker's pose or else the animation's, with the jump between them hidden.
    pub target: Rigid,
    has_tracker: bool,
    /// Whether the tracker has been lost and `target` is still on its way back to the animation.
    blending_out: bool,
}

impl Legs {
    pub fn new(settings: FeetSettings) -> Self {
        Self {
            settings: [settings.left, settings.right],
            feet: None,
            stride_scale: 1.0,
            states: Default::default(),
            ray_tops: [0.0; 2],
            pole_targets: [Vec3::ZERO; 2],
        }
    }

    /// Moves the feet by `by`, in world space, so that a teleport or snap turn does not leave them behind.
    pub fn rebase(&mut self, by: Rigid) {
        if let Some(feet) = &mut self.feet {
            for foot in feet {
                foot.rebase(by);
            }
        }
    }

    /// The heights of the lowest and the highest ground under the feet. `None` if neither foot has ground.
    pub fn ground_height_range(&self) -> Option<GroundHeightRange> {
        Some(GroundHeightRange {
            lowest: self.lowest_ground_height()?,
            highest: self.ground_heights()?.reduce(f32::max)?,
        })
    }

    /// The world height of the lowest ground under the feet. `None` if neither foot has ground.
    pub fn lowest_ground_height(&self) -> Option<f32> {
        self.ground_heights()?.reduce(f32::min)
    }

    fn ground_heights(&self) -> Option<impl Iterator<Item = f32>> {
        let feet = self.feet.as_ref()?;
        Some(feet.iter().filter(|foot| foot.has_ground()).map(|foot| foot.ground_height))
    }

    /// Sets each foot's target to its tracker, which is the foot bone in world space, or else to the animation.
    pub fn track(&mut self, body: &AnimatedBody, trackers: [Option<Rigid>; 2], dt: f32) {
        for side in Side::BOTH {
            let state = &mut self.states[side as usize];
            let tracker = trackers[side as usize];
            let has_tracker = tracker.is_some();
            let goal = tracker.unwrap_or(body.animated.get(Bone::LeftFoot.on(side)));
            let target = state.tracker_inertializer.update(goal, has_tracker, body.root, TRACKER_HALF_LIFE, dt);
            let blending_out = !has_tracker && !state.tracker_inertializer.is_finished();
            state.tracked = Some(TrackedFoot { target, has_tracker, blending_out });
        }
    }

    /// Bends the legs so that the feet are where [`Self::plant`] put them. On entry, `world_pose` holds the animated
    /// legs attached to the solved hips.
    pub fn solve(&mut self, body: &AnimatedBody, world_pose: &mut WorldPose, dt: f32) {
        let Some(feet) = self.feet else { return };
        for side in Side::BOTH {
            self.solve_leg(body, world_pose, side, &feet[side as usize], dt);
        }
    }

    fn solve_leg(&mut self, body: &AnimatedBody, world_pose: &mut WorldPose, side: Side, foot: &Foot, dt: f32) {
        let settings = self.settings[side as usize];
        let state = &mut self.states[side as usize];
        // `ground_weight` scales every correction for the ground. `ik_weight` blends from the animated foot to the
        // planted foot.
        let ground_weight = settings.position_weight * smoothstep(0.0, 1.0, foot.ground_weight);
        let ik_weight = ground_weight * body.pose[PoseChannel::LeftFootIk.on(side)];

        let hip = world_pose.positions[Bone::LeftUpperLeg.on(side)];
        let sole_position = foot.pose.position.with_y(foot.ground_height + foot.pose.lift);
        let extension = hip.distance(sole_position) / body.skeleton.leg_length();
        let leg = LegIk {
            skeleton: body.skeleton,
            side,
            hip,
            knee_axis: knee_axis(body, world_pose, side, foot, ik_weight),
            ground: ground_plane(foot, settings),
            softness: state.update_softness(extension, dt),
        };

        // Raise the heel as needed, and lift the whole foot if the leg is still too short. The ankle's range is
        // enforced only on clips with locked feet: the body model, and clips that play unlocked, raise their own heels.
        let ankle_limit_weight = if body.lock_feet { 1.0 - body.pose[PoseChannel::LegsModelled] } else { 0.0 };
        let heel_angle = state.heel_angle.update(leg.heel_angle(foot.pose, ankle_limit_weight), HEEL_HALF_LIFE, dt);
        let mut planted = leg.ankle(foot.pose, heel_angle);
        state.shortfall = leg.shortfall(planted.position);
        planted.position.y += state.shortfall;
        if !state.follows_tracker() {
            // If a tracker appears, its blend must start from the planted foot and not from the animated one.
            state.tracker_inertializer.set_last_output(leg.ankle(foot.pose, 0.0), body.root);
        }

        // Even a foot that the graph leaves to the animation is kept out of the ground.
        let mut ankle = world_pose.get(Bone::LeftFoot.on(side)).lerp(planted, ik_weight);
        ankle.position.y += leg.penetration(ankle) * ground_weight * (1.0 - ik_weight);

        // Slide the foot if the knee would be in the floor. The slide is smoothed in the root's space.
        let floor_height = foot.ground_height.min(body.root.position.y);
        let slide = body.root.rotation.conjugate() * leg.kneel_slide(ankle.position, floor_height);
        ankle.position += body.root.rotation * state.kneel_slide.update(slide * ground_weight, KNEEL_HALF_LIFE, dt);

        let toes = body.animated.local(Bone::LeftToes.on(side)).rotation;
        let bend_toes = ground_weight > 0.5;
        self.pole_targets[side as usize] = leg.solve(world_pose, ankle, toes, bend_toes);
    }
}

impl LegState {
    /// Whether a tracker, or the blend back from one, places the foot. Such a foot is never locked.
    pub fn follows_tracker(&self) -> bool {
        self.tracked.is_some_and(|tracked| tracked.has_tracker || tracked.blending_out)
    }

    /// Returns the width of the knee's soft IK zone, as a share of the leg's length. A standing leg needs a narrow zone
    /// to look straight, and a moving leg needs a wide one so that the knee does not snap. `extension` is the distance
    /// from the hip to the foot, in leg lengths.
    fn update_softness(&mut self, extension: f32, dt: f32) -> f32 {
        const STANDING_SOFTNESS: f32 = 0.005;
        const MOVING_SOFTNESS: f32 = 0.045;
        const SOFTEN_HALF_LIFE: f32 = 0.04;
        const STIFFEN_HALF_LIFE: f32 = 0.25;

        // The leg counts as moving when its extension changes by 0.1 to 0.9 leg lengths a second.
        let speed = self.last_extension.map_or(0.0, |last| (extension - last).abs() / dt.max(1e-3));
        self.last_extension = Some(extension);
        let goal = MOVING_SOFTNESS * smoothstep(0.1, 0.9, speed);
        let half_life = if goal > self.moving_softness.value { SOFTEN_HALF_LIFE } else { STIFFEN_HALF_LIFE };
        STANDING_SOFTNESS + self.moving_softness.update(goal, half_life, dt).max(0.0)
    }
}

/// The axis that the knee bends about, in world space. When a locked foot faces another way than the animated foot, the
/// knee turns most of the way with it, and so stays over the toes.
fn knee_axis(body: &AnimatedBody, world_pose: &WorldPose, side: Side, foot: &Foot, ik_weight: f32) -> Vec3 {
    /// The share of the foot's yaw away from the animation that the knee takes.
    const KNEE_YAW_SHARE: f32 = 0.7;

    let thigh = Bone::LeftUpperLeg.on(side);
    let animated_ankle = body.animated.get(Bone::LeftFoot.on(side));
    let animated_yaw = FootPose::from_ankle(animated_ankle, &body.skeleton.soles[side as usize], 0.0).yaw;
    let turn = Quat::from_rotation_y(KNEE_YAW_SHARE * wrap_angle(foot.pose.yaw - animated_yaw));
    let planted_axis = turn * body.animated.rotations[thigh] * Vec3::X;
    (world_pose.rotations[thigh] * Vec3::X).lerp(planted_axis, ik_weight)
}

/// The plane that the sole rests on, after the foot's settings have raised it and limited its tilt.
fn ground_plane(foot: &Foot, settings: FootSettings) -> GroundPlane {
    let tilt = Quat::IDENTITY.slerp(rotation_between(Vec3::Y, foot.ground_normal), settings.rotation_weight);
    GroundPlane { point: foot.pose.position.with_y(foot.ground_height + settings.sole_offset), normal: tilt * Vec3::Y }
}
