//! From a head and two hands to a whole body: trunk, two-bone IK and planted feet.

mod arm;
mod arm_swing;
mod clearance;
mod fingers;
mod foot;
mod foothold;
mod grasp;
mod heading;
mod leg;
mod legs;
mod model;
mod resting;
mod rising;
mod stance;
mod trunk;
mod two_bone;
mod wrist;

use glam::Vec3;

pub use clearance::keep_above;
pub use fingers::Fingers;
pub use grasp::close_fingers;
pub use legs::{FeetSettings, Legs, Walk};
pub use model::{BodyModel, Observation};
pub use resting::Support;
pub use rising::{Rising, is_face_up};
pub use stance::{Balance, Stance};
pub use wrist::Holding;

use crate::animation::Channel;
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, SpringDamper, damp_factor, smoothstep};

/// What is tracked, and what has been worked out from it, in the world.
pub struct Targets {
    /// The head joint.
    pub head: Rigid,
    pub wrists: [Option<Rigid>; 2],
    pub hips: Option<Rigid>,
    pub feet: [Option<Rigid>; 2],
    /// The chest's yaw from the feet's.
    pub twist: f32,
    /// Of the head, from standing.
    pub drop: f32,
    /// See [`Stance::stoop`].
    pub stoop: Vec3,
    /// How sure it is that the wearer only leans, from 0 to 1.
    pub leaning: f32,
    pub support: Support,
}

/// The solver for one tracked body.
#[derive(Clone, Debug)]
pub struct Body {
    trunk: trunk::Trunk,
    pub arms: [arm::Arm; 2],
    pub legs: Legs,
    handovers: [wrist::Handover; 2],
    /// How much each arm follows a controller.
    tracked: [Option<f32>; 2],
    /// Where each hand was sent.
    pub wrists: [Rigid; 2],
    pub balance: Balance,
    /// From 0 standing to 1 with the hips as low as in the crouching clips.
    pub crouch: SpringDamper<f32>,
}

impl Body {
    pub fn new(skeleton: &ScaledSkeleton, feet: FeetSettings) -> Self {
        Self {
            trunk: trunk::Trunk::default(),
            arms: Default::default(),
            legs: Legs::new(feet),
            handovers: Default::default(),
            tracked: [None; 2],
            wrists: [Rigid::IDENTITY; 2],
            balance: Balance { head: skeleton.rest[Bone::Head], hips_shift: Vec3::ZERO },
            crouch: SpringDamper::at(0.0),
        }
    }

    pub fn solve(&mut self, walk: &Walk, targets: &Targets, world_pose: &mut WorldPose, dt: f32) {
        let Walk { skeleton, pose, animated, root, .. } = *walk;
        let hands = Side::BOTH.map(|side| pose[Channel::LeftHandIk.on(side)]);
        let reaching = |index: usize| {
            let from = self.wrists[index].position;
            let weight = self.tracked[index].unwrap_or(1.0) * hands[index];
            targets.wrists[index]
                .map(|wrist| wrist.position)
                .or((weight > 0.01).then_some(from))
                .map(|wrist| (wrist, weight))
        };
        let goal = trunk::Goal {
            head: animated.get(Bone::Head).lerp(targets.head, pose[Channel::HeadIk]),
            wrists: [0, 1].map(reaching),
            hips: targets.hips,
            root,
            twist: targets.twist,
            drop: targets.drop,
            stoop: targets.stoop,
            support: targets.support,
            guess: (1.0 - pose[Channel::TrunkModelled]) * pose[Channel::HeadIk],
        };
        self.trunk.solve(skeleton, animated, &goal, world_pose, dt);
        Bone::all().filter(|&bone| bone > Bone::Head).for_each(|bone| world_pose.attach(bone, animated.local(bone)));

        for side in Side::BOTH {
            self.solve_arm(walk, world_pose, side, targets.wrists[side as usize], dt);
        }
        self.legs.track(walk, targets.feet, dt);
        self.legs.plant(walk, targets.leaning, dt);
        self.legs.solve(walk, world_pose, dt);

        let from_world = root.inverse();
        let hips_shift = from_world.rotation * (world_pose.positions[Bone::Hips] - animated.positions[Bone::Hips]);
        // A walker dips to take a long step. Someone who walks by stick does not, so their steps must be shorter.
        let too_tall = smoothstep(0.0, 0.04, hips_shift.y / skeleton.leg_length())
            * pose[Channel::Stepping]
            * (1.0 - pose[Channel::LegsModelled]);
        self.legs.stride_scale += (1.0 - 0.27 * too_tall - self.legs.stride_scale) * damp_factor(0.2, dt);
        // The model's pose hangs from the head wherever that is, so it says nothing of where the head is in balance.
        let balanced = skeleton.rest[Bone::Head] + Vec3::Z * 0.12 * skeleton.leg_length() * self.crouch.value;
        let head = (from_world * animated.positions[Bone::Head]).lerp(balanced, pose[Channel::TrunkModelled]);
        self.balance = Balance { head, hips_shift };
        let sunk = (skeleton.rest[Bone::Hips].y + root.position.y - world_pose.positions[Bone::Hips].y)
            / skeleton.leg_length();
        self.crouch.follow(((sunk - 0.06) / 0.36).clamp(0.0, 1.0), 0.06, dt);
    }

    fn solve_arm(&mut self, walk: &Walk, world_pose: &mut WorldPose, side: Side, tracked: Option<Rigid>, dt: f32) {
        let (index, hand) = (side as usize, Bone::LeftHand.on(side));
        let weight = walk.pose[Channel::LeftHandIk.on(side)];
        let goal = tracked.map_or(world_pose.get(hand), |tracked| world_pose.get(hand).lerp(tracked, weight));
        // A hand drifts to the side when it is lost, and hurries back when it is found.
        let half_life = if tracked.is_some() { 0.09 } else { 0.22 };
        let frame = Rigid::new(world_pose.positions[Bone::UpperChest], walk.root.rotation);
        self.wrists[index] = self.handovers[index].follow(goal, tracked.is_some(), frame, half_life, dt);

        let now = f32::from(tracked.is_some());
        let following = self.tracked[index].map_or(now, |last| last + (now - last) * damp_factor(half_life, dt));
        self.tracked[index] = Some(following);
        let trust = 1.0 - following * weight * (1.0 - walk.pose[Channel::LeftArmModelled.on(side)]);
        let reach = arm::Reach { side, wrist: self.wrists[index], trust, floor: walk.root.position.y };
        self.arms[index].solve(walk.skeleton, world_pose, reach, dt);
        for bone in Bone::all().filter(|bone| bone.side() == Some(side) && bone.phalanx().is_some()) {
            world_pose.attach(bone, walk.animated.local(bone));
        }
    }

    /// Takes `by` as a change of the world, and not as a movement.
    pub fn rebase(&mut self, by: Rigid) {
        self.legs.rebase(by);
        self.wrists = self.wrists.map(|wrist| by * wrist);
    }
}
