//! Full-body IK for the wearer: runs the trunk, arm and leg solvers in order.

use glam::Vec3;

use super::arm::{Arm, ArmGoal};
use super::inertializer::RigidInertializer;
use super::trunk::{Trunk, TrunkGoal, WristReach};
use super::{AnimatedBody, Balance, FeetSettings, Legs, Support};
use crate::animation::PoseChannel;
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, SpringDamper, damp_factor, smoothstep};

/// Half-lives of the blend when a controller is found or lost. A hand hurries to a controller that is found, and drifts
/// back to the animation when the controller is lost.
const HAND_FOUND_HALF_LIFE: f32 = 0.09;
const HAND_LOST_HALF_LIFE: f32 = 0.22;

/// The IK targets of one frame, in world space: the tracked poses, and the estimates of [`Stance`](super::Stance).
pub struct BodyTargets {
    /// The head joint.
    pub head: Rigid,
    /// The hand bones. `None`, here and for the hips and feet, means not tracked.
    pub wrists: [Option<Rigid>; 2],
    pub hips: Option<Rigid>,
    pub feet: [Option<Rigid>; 2],
    /// The chest's yaw minus the feet's yaw, in radians.
    pub chest_twist: f32,
    /// How far the head is below standing height, in metres.
    pub head_drop: f32,
    /// The horizontal offset from the hips to the head that bending over accounts for, in metres.
    pub stoop: Vec3,
    /// The confidence, from 0 to 1, that the wearer is leaning without stepping.
    pub leaning: f32,
    pub support: Support,
}

/// The IK state of one tracked body.
#[derive(Clone, Debug)]
pub struct BodySolver {
    trunk: Trunk,
    pub arms: [Arm; 2],
    pub legs: Legs,
    /// These hide the jump of a wrist when its controller is found or lost.
    wrist_inertializers: [RigidInertializer; 2],
    /// Eases to 1 while the hand is tracked and to 0 while it is not. `None` before the first frame.
    hand_tracked_weights: [Option<f32>; 2],
    /// The targets that the arms were last solved for, in world space.
    pub wrists: [Rigid; 2],
    /// Feedback for the next frame's stance.
    pub balance: Balance,
    /// Feedback for the next frame's graph: 0 when standing, and 1 with the hips as low as in the crouching clips.
    pub crouch: SpringDamper<f32>,
}

impl BodySolver {
    pub fn new(skeleton: &ScaledSkeleton, feet: FeetSettings) -> Self {
        Self {
            trunk: Trunk::default(),
            arms: Default::default(),
            legs: Legs::new(feet),
            wrist_inertializers: Default::default(),
            hand_tracked_weights: [None; 2],
            wrists: [Rigid::IDENTITY; 2],
            balance: Balance { head: skeleton.rest[Bone::Head], hips_shift: Vec3::ZERO },
            crouch: SpringDamper::at(0.0),
        }
    }

    /// Fits the animation to `targets`, and writes every bone of `world_pose`.
    pub fn solve(&mut self, body: &AnimatedBody, targets: &BodyTargets, world_pose: &mut WorldPose, dt: f32) {
        self.solve_trunk(body, targets, world_pose, dt);
        for side in Side::BOTH {
            self.solve_arm(body, world_pose, side, targets.wrists[side as usize], dt);
        }
        self.legs.track(body, targets.feet, dt);
        // The confidence in a lean is the step delay, so a wearer who leans keeps their feet planted for longer.
        self.legs.plant(body, targets.leaning, dt);
        self.legs.solve(body, world_pose, dt);

        self.balance = self.measure_balance(body, world_pose);
        self.update_stride_scale(body, dt);
        self.update_crouch(body, world_pose, dt);
    }

    /// Moves the solver's state by `by`, in world space, so that a teleport or snap turn is not taken for movement.
    pub fn rebase(&mut self, by: Rigid) {
        self.legs.rebase(by);
        self.wrists = self.wrists.map(|wrist| by * wrist);
    }

    /// Solves the bones from the hips to the head, and attaches all other bones to them as animated.
    fn solve_trunk(&mut self, body: &AnimatedBody, targets: &BodyTargets, world_pose: &mut WorldPose, dt: f32) {
        let head_ik = body.pose[PoseChannel::HeadIk];
        let goal = TrunkGoal {
            head: body.animated.get(Bone::Head).lerp(targets.head, head_ik),
            wrists: Side::BOTH.map(|side| self.wrist_reach(body, targets, side)),
            hips: targets.hips,
            root: body.root,
            chest_twist: targets.chest_twist,
            head_drop: targets.head_drop,
            stoop: targets.stoop,
            support: targets.support,
            procedural_weight: (1.0 - body.pose[PoseChannel::TrunkModelled]) * head_ik,
        };
        self.trunk.solve(body.skeleton, body.animated, &goal, world_pose, dt);
        // In `Bone`'s order the trunk comes first, and ends with the head.
        for bone in Bone::all().filter(|&bone| bone > Bone::Head) {
            world_pose.set_local(bone, body.animated.local(bone));
        }
    }

    /// The point that the chest should help a hand to reach. After a controller is lost, the point is the last solved
    /// wrist, until the hand's tracked weight has faded.
    fn wrist_reach(&self, body: &AnimatedBody, targets: &BodyTargets, side: Side) -> Option<WristReach> {
        let index = side as usize;
        let weight = self.hand_tracked_weights[index].unwrap_or(1.0) * body.pose[PoseChannel::LeftHandIk.on(side)];
        match targets.wrists[index] {
            Some(wrist) => Some(WristReach { position: wrist.position, weight }),
            None if weight > 0.01 => Some(WristReach { position: self.wrists[index].position, weight }),
            None => None,
        }
    }

    /// Solves one arm for the `tracked` wrist, or for the animated wrist if there is none.
    fn solve_arm(
        &mut self,
        body: &AnimatedBody,
        world_pose: &mut WorldPose,
        side: Side,
        tracked: Option<Rigid>,
        dt: f32,
    ) {
        let index = side as usize;
        let hand_ik = body.pose[PoseChannel::LeftHandIk.on(side)];
        let animated_wrist = world_pose.get(Bone::LeftHand.on(side));
        let wrist = tracked.map_or(animated_wrist, |tracked| animated_wrist.lerp(tracked, hand_ik));
        let half_life = if tracked.is_some() { HAND_FOUND_HALF_LIFE } else { HAND_LOST_HALF_LIFE };
        // The blend's offset is kept relative to the chest, so that it travels with the body.
        let chest = Rigid::new(world_pose.positions[Bone::UpperChest], body.root.rotation);
        self.wrists[index] = self.wrist_inertializers[index].update(wrist, tracked.is_some(), chest, half_life, dt);

        let goal_weight = if tracked.is_some() { 1.0 } else { 0.0 };
        let tracked_weight = match self.hand_tracked_weights[index] {
            Some(last) => last + (goal_weight - last) * damp_factor(half_life, dt),
            None => goal_weight,
        };
        self.hand_tracked_weights[index] = Some(tracked_weight);

        // A clip's elbow says nothing about an arm that follows a controller, but the body model's elbow does.
        let from_clips = 1.0 - body.pose[PoseChannel::LeftArmModelled.on(side)];
        let goal = ArmGoal {
            side,
            wrist: self.wrists[index],
            input_pose_weight: 1.0 - tracked_weight * hand_ik * from_clips,
            floor_height: body.root.position.y,
        };
        self.arms[index].solve(body.skeleton, world_pose, &goal, dt);
        for finger_bone in Bone::all().filter(|bone| bone.side() == Some(side) && bone.phalanx().is_some()) {
            world_pose.set_local(finger_bone, body.animated.local(finger_bone));
        }
    }

    /// Measures, in the root's space, where the head is in balance and how far IK moved the hips.
    fn measure_balance(&self, body: &AnimatedBody, world_pose: &WorldPose) -> Balance {
        /// How far ahead of its standing position the head is in a full crouch, in leg lengths.
        const CROUCHED_HEAD_AHEAD: f32 = 0.12;

        let AnimatedBody { skeleton, pose, animated, root, .. } = *body;
        let root_from_world = root.inverse();
        let hips_shift = root_from_world.rotation * (world_pose.positions[Bone::Hips] - animated.positions[Bone::Hips]);
        // A clip's head is in balance. The body model's head is wherever the headset is, even in a lean, so the
        // T-pose's head is used in its place, moved forward for a crouch.
        let animated_head = root_from_world * animated.positions[Bone::Head];
        let standard_head =
            skeleton.rest[Bone::Head] + Vec3::Z * CROUCHED_HEAD_AHEAD * skeleton.leg_length() * self.crouch.value;
        Balance { head: animated_head.lerp(standard_head, pose[PoseChannel::TrunkModelled]), hips_shift }
    }

    /// Shortens the clips' strides while the hips are held higher than the clips have them. A real walker dips to take
    /// a long step. Someone who walks by thumbstick does not, so their legs could not reach the clips' footprints.
    fn update_stride_scale(&mut self, body: &AnimatedBody, dt: f32) {
        /// The largest share that is taken off a stride.
        const MAX_SHORTENING: f32 = 0.27;
        /// The rise of the hips, in leg lengths, at which strides are shortest.
        const FULL_RISE: f32 = 0.04;
        const HALF_LIFE: f32 = 0.2;

        let hips_rise = self.balance.hips_shift.y / body.skeleton.leg_length();
        let from_clips = 1.0 - body.pose[PoseChannel::LegsModelled];
        let too_tall = smoothstep(0.0, FULL_RISE, hips_rise) * body.pose[PoseChannel::Stepping] * from_clips;
        let goal = 1.0 - MAX_SHORTENING * too_tall;
        self.legs.stride_scale += (goal - self.legs.stride_scale) * damp_factor(HALF_LIFE, dt);
    }

    fn update_crouch(&mut self, body: &AnimatedBody, world_pose: &WorldPose, dt: f32) {
        /// The drop of the hips at which a crouch starts, and the further drop to a full crouch, in leg lengths.
        const START: f32 = 0.06;
        const RANGE: f32 = 0.36;
        const HALF_LIFE: f32 = 0.06;

        let standing_height = body.skeleton.rest[Bone::Hips].y + body.root.position.y;
        let hips_drop = (standing_height - world_pose.positions[Bone::Hips].y) / body.skeleton.leg_length();
        self.crouch.update(((hips_drop - START) / RANGE).clamp(0.0, 1.0), HALF_LIFE, dt);
    }
}
