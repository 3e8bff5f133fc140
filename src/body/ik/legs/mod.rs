//! Both legs: foot locking, and the IK that puts each foot where it was planted or is tracked.
//!
//! Each frame calls [`Legs::plant`] in `planting.rs`, then places the pelvis, and then calls [`Legs::solve`].

mod feet_settings;
mod foot;
mod foot_pose;
mod foothold;
mod leg;
mod parameters;
mod planting;

use glam::{Quat, Vec3};

pub use feet_settings::FeetSettings;
pub use parameters::LEGS;

use super::two_bone::reach_of;
use super::{IkBody, LimbSource, PlantedAnkle};
use crate::humanoid::{Limb, Side, WorldPose};
use crate::math::{GroundHeightRange, Inertializer, Rigid, SpringDamper, rotation_between, smoothstep, wrap_angle};
use feet_settings::FootSettings;
use foot::Foot;
use foot_pose::FootPose;
use leg::{GroundPlane, LegIk};

/// How far in front of the knee the drawn pole target is, in metres.
const POLE_TARGET_DISTANCE: f32 = 0.3;
const KNEEL_ITERATIONS: usize = 3;

/// What the feet are asked to do in one frame.
#[derive(Clone, Copy, Debug)]
pub struct Footwork {
    pub legs: [LegGoal; 2],
    /// The way that the posed pelvis faces, in radians about the world's Y.
    pub pelvis_yaw: f32,
    /// Whether planted feet are held still. If not, they follow their goals over the ground.
    pub lock: bool,
    /// How far from its goal a locked foot may be left before it takes a step, in leg lengths.
    pub max_lock_error: f32,
    /// The limit on that distance just after a step, when one more step can bring the body to rest in balance.
    pub settling_lock_error: f32,
    /// The least sideways gap between the feet, in leg lengths.
    pub min_gap: f32,
}

/// What one leg is asked to do, in world space.
#[derive(Clone, Copy, Debug)]
pub struct LegGoal {
    /// The foot bone's goal, as if the ground were level at the root's height.
    pub ankle: Rigid,
    /// Whether `ankle` comes from a tracker. Such a foot is never locked.
    pub is_tracked: bool,
    pub tracked_knee: Option<Vec3>,
    /// The axis that the knee bends about while the foot is at `ankle`.
    pub knee_axis: Vec3,
    /// How free the foot is to move, from 0 (planted) to 1 (swinging).
    pub swing_weight: f32,
    /// At 1 the foot is stood on the ground. At 0 it goes with its tracker, or else with the pelvis, and is only kept out
    /// of the ground.
    pub plant_weight: f32,
}

impl LegGoal {
    /// Replaces the ankle with a `tracked` one. The knee turns most of the way with the foot.
    pub fn follow_tracker(&mut self, tracked: Rigid) {
        let foot_axis_change = (tracked.rotation * Vec3::X - self.ankle.rotation * Vec3::X) * LEGS.knee_yaw_share;
        self.knee_axis = (self.knee_axis + foot_axis_change).normalize_or(self.knee_axis);
        self.ankle = tracked;
        self.is_tracked = true;
    }
}

/// Foot locking and leg IK for one body.
#[derive(Clone, Copy, Debug)]
pub struct Legs {
    pub settings: [FootSettings; 2],
    /// The feet on the ground. While this is `None`, the next frame starts them at their goals.
    pub feet: Option<[Foot; 2]>,
    states: [LegState; 2],
    /// How long both feet have been locked.
    seconds_since_step: f32,
    /// For debug drawing: the world heights that each foot's rays start at.
    pub ray_tops: [f32; 2],
    /// For debug drawing: the points that the knees aim at, in world space.
    pub pole_targets: [Vec3; 2],
}

/// What one leg keeps between frames, apart from its [`Foot`].
#[derive(Clone, Copy, Debug, Default)]
struct LegState {
    was_tracked: bool,
    /// These hide the jump of the ankle and of the knee, in the root's space, when a tracker is lost or found.
    ankle_inertializer: Inertializer,
    knee_inertializer: Inertializer,
    /// How far the heel is raised, in radians.
    heel_angle: SpringDamper<f32>,
    /// How far the foot has been slid to keep the knee out of the floor, in metres in the root's space.
    kneel_slide: SpringDamper<Vec3>,
    /// The last distance from the hip to the foot, in leg lengths.
    last_extension: Option<f32>,
    /// The part of the knee's soft IK zone that comes from movement, as a share of the leg's length.
    moving_softness: SpringDamper<f32>,
}

impl Legs {
    pub fn new(settings: FeetSettings) -> Self {
        Self {
            settings: [settings.left, settings.right],
            feet: None,
            states: Default::default(),
            seconds_since_step: f32::MAX,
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

    /// Where [`Self::plant`] has put each foot, and how firmly.
    pub(super) fn planted_ankles(&self, body: IkBody, footwork: &Footwork) -> [PlantedAnkle; 2] {
        [0, 1].map(|index| {
            let goal = &footwork.legs[index];
            let Some(feet) = &self.feet else { return PlantedAnkle { ankle: goal.ankle.position, weight: 0.0 } };
            let foot = &feet[index];
            let ground = ground_plane(foot, self.settings[index]);
            let planted = foot.pose.ankle(&body.skeleton.soles[index], ground.point.y, ground.normal);
            let weight = if goal.is_tracked { 1.0 } else { goal.plant_weight * foot.ground_weight };
            PlantedAnkle { ankle: goal.ankle.position.lerp(planted.position, goal.plant_weight), weight }
        })
    }

    /// Bends the legs so that the feet are where [`Self::plant`] put them. On entry, `world_pose` holds the posed legs
    /// attached to the solved hips.
    pub fn solve(&mut self, body: IkBody, footwork: &Footwork, world_pose: &mut WorldPose, dt: f32) {
        let Some(feet) = self.feet else { return };
        for side in Side::BOTH {
            self.solve_leg(body, footwork, world_pose, side, &feet[side as usize], dt);
        }
    }

    fn solve_leg(
        &mut self,
        body: IkBody,
        footwork: &Footwork,
        world_pose: &mut WorldPose,
        side: Side,
        foot: &Foot,
        dt: f32,
    ) {
        let goal = &footwork.legs[side as usize];
        let settings = self.settings[side as usize];
        let state = &mut self.states[side as usize];
        let [thigh, shin, foot_bone] = Limb::Leg(side).bones();
        let leg_length = body.skeleton.leg_length();
        // `ground_correction` scales every correction for the ground. `planted_blend` blends from the free foot to the
        // planted foot.
        let ground_correction = settings.position_weight * smoothstep(0.0, 1.0, foot.ground_weight);
        let planted_blend = ground_correction * goal.plant_weight;

        let hip = world_pose.positions[thigh];
        let sole_position = foot.pose.position.with_y(foot.ground_height + foot.pose.lift);
        let mut leg = LegIk {
            skeleton: body.skeleton,
            side,
            hip,
            knee_axis: (world_pose.rotations[thigh] * Vec3::X).lerp(planted_knee_axis(goal, foot), planted_blend),
            ground: ground_plane(foot, settings),
            posed_reach: reach_of(body.skeleton, world_pose, Limb::Leg(side)),
            keep_bend_stretch: if goal.is_tracked { LEGS.tracked_keep_bend_stretch } else { 1.0 },
            softness: state.update_softness(hip.distance(sole_position) / leg_length, dt),
        };

        let free = if goal.is_tracked { goal.ankle } else { world_pose.get(foot_bone) };
        let heel_angle = state.heel_angle.update(leg.heel_angle(foot.pose), LEGS.heel_half_life, dt);
        let mut ankle = free.lerp(leg.ankle(foot.pose, heel_angle), planted_blend);
        ankle.position += pull_of_knee_tracker(&leg, goal, ankle.position);
        ankle = state.hide_tracker_switch(body.root, goal, ankle, dt);
        ankle.position.y += leg.penetration(ankle) * ground_correction;
        leg.knee_axis = state.aim_knee(&leg, body.root, goal, ankle.position, dt);

        let floor_height = foot.ground_height.min(body.root.position.y);
        ankle.position =
            state.keep_knee_off_floor(&leg, body.root, ankle.position, floor_height, ground_correction, dt);

        let bend_toes = ground_correction > 0.5;
        leg.apply(world_pose, ankle, bend_toes);
        self.pole_targets[side as usize] = world_pose.get(shin) * (Vec3::Z * POLE_TARGET_DISTANCE);
    }
}

impl LegState {
    /// Returns `ankle`, slid along the floor until a kneeling knee is at `knee_height`. The slide is eased, but if that
    /// lags, the foot is pushed at once to keep the knee at `min_knee_height`. `weight` scales both.
    fn keep_knee_off_floor(
        &mut self,
        leg: &LegIk,
        root: Rigid,
        mut ankle: Vec3,
        floor_height: f32,
        weight: f32,
        dt: f32,
    ) -> Vec3 {
        let leg_length = leg.skeleton.leg_length();
        let slide = leg.kneel_slide(ankle, floor_height + LEGS.knee_height * leg_length) * weight;
        ankle += root.rotation * self.kneel_slide.update(root.rotation.conjugate() * slide, LEGS.kneel_half_life, dt);
        // A slide also swivels the knee, so one slide may not lift it clear of the floor.
        for _ in 0..KNEEL_ITERATIONS {
            ankle += leg.kneel_slide(ankle, floor_height + LEGS.min_knee_height * leg_length) * weight;
        }
        ankle
    }

    fn hide_tracker_switch(&mut self, root: Rigid, goal: &LegGoal, ankle: Rigid, dt: f32) -> Rigid {
        let source = LimbSource::new(goal.is_tracked, goal.tracked_knee.is_some());
        root * self.ankle_inertializer.update(root.inverse() * ankle, source as u32, LEGS.tracker_half_life, dt)
    }

    /// Returns the knee's axis that points the knee at its tracker, or the leg's own if there is no tracker.
    fn aim_knee(&mut self, leg: &LegIk, root: Rigid, goal: &LegGoal, ankle: Vec3, dt: f32) -> Vec3 {
        let solution = leg.two_bone(ankle);
        let free_pole = leg.pole(&solution);
        let knee = root.inverse() * goal.tracked_knee.unwrap_or(solution.middle(free_pole));
        let knee = self.knee_inertializer.update_position(
            knee,
            goal.tracked_knee.is_some().into(),
            LEGS.tracker_half_life,
            dt,
        );
        solution.pole_towards(root * knee, free_pole).cross(solution.direction)
    }

    /// Returns the width of the knee's soft IK zone, as a share of the leg's length. `extension` is the distance from the
    /// hip to the foot, in leg lengths.
    fn update_softness(&mut self, extension: f32, dt: f32) -> f32 {
        let speed = self.last_extension.map_or(0.0, |last| (extension - last).abs() / dt.max(1e-3));
        self.last_extension = Some(extension);
        let goal = LEGS.moving_softness * LEGS.moving.at(speed);
        let half_life = if goal > self.moving_softness.value { LEGS.soften_half_life } else { LEGS.stiffen_half_life };
        LEGS.standing_softness + self.moving_softness.update(goal, half_life, dt).max(0.0)
    }
}

/// The axis that the knee of a planted foot bends about, in world space. When a locked foot faces another way than its
/// goal, the knee turns most of the way with it, and so stays over the toes.
fn planted_knee_axis(goal: &LegGoal, foot: &Foot) -> Vec3 {
    let yaw_from_goal = wrap_angle(foot.pose.yaw - FootPose::yaw_of_ankle(goal.ankle));
    Quat::from_rotation_y(LEGS.knee_yaw_share * yaw_from_goal) * goal.knee_axis
}

/// How far an `ankle` that has no tracker must move to be a shin's length from a tracked knee, less some slack.
fn pull_of_knee_tracker(leg: &LegIk, goal: &LegGoal, ankle: Vec3) -> Vec3 {
    let Some(tracked_knee) = goal.tracked_knee.filter(|_| !goal.is_tracked) else { return Vec3::ZERO };
    let [thigh_length, shin_length] = leg.skeleton.segment_lengths(Limb::Leg(leg.side));
    let knee = leg.hip + (tracked_knee - leg.hip).normalize_or_zero() * thigh_length;
    let pull = knee + (ankle - knee).normalize_or_zero() * shin_length - ankle;
    pull - pull.clamp_length_max(LEGS.knee_tracker_slack * (thigh_length + shin_length))
}

/// The plane that the sole rests on, after the foot's settings have raised it and limited its tilt.
fn ground_plane(foot: &Foot, settings: FootSettings) -> GroundPlane {
    let tilt = Quat::IDENTITY.slerp(rotation_between(Vec3::Y, foot.ground_normal), settings.rotation_weight);
    GroundPlane { point: foot.pose.position.with_y(foot.ground_height + settings.sole_offset), normal: tilt * Vec3::Y }
}
