//! Takes the animation graph's pose to the wearer's solved body: first the rules for clips, and then IK.

use glam::Vec3;
use strum::EnumCount;

use super::ik::{ArmGoal, Footwork, FullBodyIk, IkGoals};
use super::procedural::{ClipFeedback, FootworkHints, ProceduralArm, ProceduralTrunk, TrunkPosture, footwork};
use super::{AnimatedBody, FeetSettings, Support};
use crate::animation::PoseChannel;
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, SpringDamper};
use crate::tracking::Tracker;

/// The half-life with which the feet are let go when the wearer gets down on the floor, and are planted again.
const PLANT_HALF_LIFE: f32 = 0.15;

/// What the wearer's body must fit in one frame, in world space. `None` means not tracked.
pub struct BodyTargets {
    /// The head joint.
    pub head: Rigid,
    /// The hand bones.
    pub wrists: [Option<Rigid>; 2],
    /// The joint that each tracker is worn at, indexed by [`Tracker`].
    pub trackers: [Option<Rigid>; Tracker::COUNT],
    /// The chest's yaw minus the feet's yaw, in radians.
    pub chest_twist: f32,
    /// How far the head is below standing height, in metres.
    pub head_drop: f32,
    /// The horizontal offset from the hips to the head that bending over accounts for, in metres.
    pub stoop: Vec3,
    /// The confidence, from 0 to 1, that the wearer is not stepping.
    pub feet_at_rest: f32,
    pub support: Support,
}

impl BodyTargets {
    /// The joint of the tracker that is `left` on the left side, or its twin on the right.
    fn tracker_on(&self, left: Tracker, side: Side) -> Option<Rigid> {
        self.trackers[left as usize + side as usize]
    }
}

/// The state of every stage after the graph, for one tracked body.
#[derive(Clone, Debug)]
pub struct BodySolver {
    trunk: ProceduralTrunk,
    arms: [ProceduralArm; 2],
    /// Eases to 0 while the wearer's feet only trail on the floor, and otherwise to 1.
    plant_weight: SpringDamper<f32>,
    pub ik: FullBodyIk,
    pub feedback: ClipFeedback,
}

impl BodySolver {
    pub fn new(skeleton: &ScaledSkeleton, feet: FeetSettings) -> Self {
        Self {
            trunk: ProceduralTrunk::default(),
            arms: Default::default(),
            plant_weight: SpringDamper::at(1.0),
            ik: FullBodyIk::new(feet),
            feedback: ClipFeedback::new(skeleton),
        }
    }

    /// Fits the animation to `targets`, and writes every bone of `world_pose`.
    pub fn solve(&mut self, body: &AnimatedBody, targets: &BodyTargets, world_pose: &mut WorldPose, dt: f32) {
        let posture = TrunkPosture {
            head: body.animated.get(Bone::Head).lerp(targets.head, body.pose[PoseChannel::HeadIk]),
            root: body.root,
            chest_twist: targets.chest_twist,
            head_drop: targets.head_drop,
            stoop: targets.stoop,
            support: targets.support,
        };
        self.trunk.pose(body, &posture, world_pose, dt);

        let goals = IkGoals {
            hips: targets.trackers[Tracker::Hips as usize],
            chest: targets.trackers[Tracker::Chest as usize],
            arms: Side::BOTH.map(|side| self.pose_arm(body, targets, side, world_pose)),
            footwork: self.footwork(body, targets, world_pose, dt),
        };
        self.ik.solve(body.for_ik(), &goals, world_pose, dt);
        self.feedback.update(body, world_pose, dt);
    }

    /// Lets the rules pose one arm as far as clips have it, and returns the arm's goal. The graph's IK weight decides how
    /// far that goal is the tracked wrist, and how far the animated one.
    fn pose_arm(
        &mut self,
        body: &AnimatedBody,
        targets: &BodyTargets,
        side: Side,
        world_pose: &mut WorldPose,
    ) -> ArmGoal {
        let ik_weight = body.pose[PoseChannel::LeftHandIk.on(side)];
        let animated_wrist = world_pose.get(Bone::LeftHand.on(side));
        let wrist = targets.wrists[side as usize].map(|tracked| animated_wrist.lerp(tracked, ik_weight));

        let from_clips = 1.0 - body.pose[PoseChannel::LeftArmModelled.on(side)];
        let rules_weight = if wrist.is_some() { ik_weight * from_clips } else { 0.0 };
        self.arms[side as usize].pose(body.skeleton, world_pose, side, wrist.unwrap_or(animated_wrist), rules_weight);

        let elbow = targets.tracker_on(Tracker::LeftElbow, side).filter(|_| ik_weight > 0.5);
        ArmGoal { wrist, elbow: elbow.map(|elbow| elbow.position) }
    }

    /// The animation's footwork, with trackers in place of whatever they measure, unless the graph turns a leg's IK off.
    fn footwork(&mut self, body: &AnimatedBody, targets: &BodyTargets, posed: &WorldPose, dt: f32) -> Footwork {
        // On the floor, no foot is planted if either is tracked. Otherwise a sitter keeps their feet where they put
        // them. The clips for kneeling are made with planted feet too, but the body model's pose is right as it is.
        let has_tracked_foot = Side::BOTH.iter().any(|&side| targets.tracker_on(Tracker::LeftFoot, side).is_some());
        let plant_weight = match targets.support {
            Support::Standing | Support::SittingOnChair => 1.0,
            Support::SittingOnFloor if !has_tracked_foot => 1.0,
            Support::Kneeling if !has_tracked_foot => 1.0 - body.pose[PoseChannel::LegsModelled],
            _ => 0.0,
        };
        let hints = FootworkHints {
            stride_scale: self.feedback.stride_scale,
            feet_at_rest: targets.feet_at_rest,
            plant_weight: self.plant_weight.update(plant_weight, PLANT_HALF_LIFE, dt).clamp(0.0, 1.0),
        };
        let mut footwork = footwork(body, posed, hints);
        for side in Side::BOTH.into_iter().filter(|&side| body.pose[PoseChannel::LeftFootIk.on(side)] > 0.5) {
            let leg = &mut footwork.legs[side as usize];
            leg.tracked_knee = targets.tracker_on(Tracker::LeftKnee, side).map(|knee| knee.position);
            if let Some(ankle) = targets.tracker_on(Tracker::LeftFoot, side) {
                leg.follow_tracker(ankle);
            }
        }
        footwork
    }
}
