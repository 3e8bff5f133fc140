//! Both legs: which foot steps when, and how much of the result is used.

use glam::{FloatExt, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::foot::{Foot, FootPose, Stride};
use super::foothold::Probe;
use super::leg::{Leg, Plane};
use super::wrist::Handover;
use crate::animation::{Channel, LocalPose};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::Ground;
use crate::math::{Rigid, SpringDamper, horizontal, rotation_between, smoothstep, wrap};
use crate::settings::{Extent, Offset, Share};

/// The strains, in leg lengths, at which a foot takes a step of its own: at rest, when clips do the stepping, and when
/// the body model does.
const RESTLESS: [f32; 3] = [0.13, 0.3, 0.16];

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FootSettings {
    #[serde(with = "Share::<f32>")]
    pub position_weight: f32,
    #[serde(with = "Share::<f32>")]
    pub rotation_weight: f32,
    /// How far above the foot its rays start, which is the highest step that it takes.
    #[serde(with = "Extent::<f32>")]
    pub ray_offset: f32,
    /// Raises the sole off the ground.
    #[serde(with = "Offset::<f32>")]
    pub sole_offset: f32,
}

impl Default for FootSettings {
    fn default() -> Self {
        Self { position_weight: 1.0, rotation_weight: 1.0, ray_offset: 0.35, sole_offset: 0.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FeetSettings {
    pub left: FootSettings,
    pub right: FootSettings,
}

/// The animation that the legs follow, and the world that they do it in.
pub struct Walk<'a> {
    pub skeleton: &'a ScaledSkeleton,
    pub pose: &'a LocalPose,
    /// `pose`, standing at `root`.
    pub animated: &'a WorldPose,
    pub root: Rigid,
    pub ground: &'a dyn Ground,
    /// Whether feet are locked, or trusted to stay still of themselves.
    pub lock: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Legs {
    pub settings: [FootSettings; 2],
    pub feet: Option<[Foot; 2]>,
    /// What the clips' strides are multiplied by. The graph must make up for it in cadence.
    pub stride_scale: f32,
    /// How far each foot was lifted by a leg too short to keep it down.
    airborne: [f32; 2],
    heels: [SpringDamper<f32>; 2],
    /// How far a knee on the floor has pushed its foot, in the root's space.
    slides: [SpringDamper<Vec3>; 2],
    /// Each hip's last distance from its ankle, and how soft its knee is.
    extensions: [Option<f32>; 2],
    softness: [SpringDamper<f32>; 2],
    handovers: [Handover; 2],
    /// Where a tracker, or the way back from one, has each foot; and whether either still does.
    tracked: [Option<(Rigid, bool)>; 2],
    /// The heights that each foot's rays start at, and the points that the knees aim at.
    pub ray_tops: [f32; 2],
    pub joint_targets: [Vec3; 2],
}

impl Legs {
    pub fn new(settings: FeetSettings) -> Self {
        let settings = [settings.left, settings.right];
        Self {
            settings,
            feet: None,
            stride_scale: 1.0,
            airborne: [0.0; 2],
            heels: Default::default(),
            slides: Default::default(),
            extensions: [None; 2],
            softness: Default::default(),
            handovers: Default::default(),
            tracked: [None; 2],
            ray_tops: [0.0; 2],
            joint_targets: [Vec3::ZERO; 2],
        }
    }

    pub fn rebase(&mut self, by: Rigid) {
        self.feet.iter_mut().flatten().for_each(|foot| foot.rebase(by));
    }

    /// The heights of the ground under the lower foot and the higher.
    pub fn underfoot(&self) -> Option<[f32; 2]> {
        let heights = self.feet.iter().flatten().filter(|foot| foot.weight > 0.5).map(|foot| foot.height);
        Some([self.lower_ground()?, heights.reduce(f32::max)?])
    }

    pub fn lower_ground(&self) -> Option<f32> {
        self.feet.iter().flatten().filter(|foot| foot.weight > 0.5).map(|foot| foot.height).reduce(f32::min)
    }

    /// Takes tracked feet in place of the animation's.
    pub fn track(&mut self, walk: &Walk, trackers: [Option<Rigid>; 2], dt: f32) {
        for (index, (side, tracker)) in Side::BOTH.into_iter().zip(trackers).enumerate() {
            let goal = tracker.unwrap_or(walk.animated.get(Bone::LeftFoot.on(side)));
            let place = self.handovers[index].follow(goal, tracker.is_some(), walk.root, 0.12, dt);
            self.tracked[index] = Some((place, tracker.is_some() || !self.handovers[index].is_done()));
        }
    }

    /// Moves the feet over the ground. With `patience`, from 0 to 1, they are slower to step of their own accord.
    pub fn plant(&mut self, walk: &Walk, patience: f32, dt: f32) {
        let (skeleton, floor, leg_length) = (walk.skeleton, walk.root.position.y, walk.skeleton.leg_length());
        let left = walk.root.rotation * Vec3::X;
        let animated = Side::BOTH.map(|side| {
            let ankle =
                self.tracked[side as usize].map_or(walk.animated.get(Bone::LeftFoot.on(side)), |tracked| tracked.0);
            let mut pose = FootPose::of(ankle, &skeleton.soles[side as usize], floor);
            if self.tracked[side as usize].is_none_or(|tracked| !tracked.1) {
                let under_hip = horizontal(walk.root * skeleton.rest[Bone::LeftFoot.on(side)]);
                pose.place = under_hip.lerp(pose.place, self.stride_scale.lerp(1.0, walk.pose[Channel::LegsModelled]));
            }
            pose.place += left * side.sign() * skeleton.feet_spacing / 2.0;
            pose
        });
        let probes = [0, 1].map(|index| {
            let under = self.feet.map_or(floor, |feet| feet[index].height.clamp(floor, floor + 0.6 * leg_length));
            self.ray_tops[index] = under + self.settings[index].ray_offset;
            Probe {
                ground: walk.ground,
                sole: skeleton.soles[index],
                top: self.ray_tops[index],
                bottom: floor - 0.75 * leg_length,
            }
        });
        let feet =
            self.feet.get_or_insert_with(|| [0, 1].map(|index| Foot::new(animated[index], floor, &probes[index])));

        let stepping = walk.pose[Channel::Stepping];
        let strains = [0, 1].map(|index| feet[index].strain(&animated[index], leg_length));
        let [at_rest, in_clips, in_model] = RESTLESS;
        let limit = at_rest
            .lerp(in_clips, smoothstep(0.2, 0.6, stepping))
            .lerp(in_model, walk.pose[Channel::LegsModelled])
            .lerp(0.4, patience);
        let worse = usize::from(strains[1] > strains[0]);
        for index in [worse, 1 - worse] {
            // A foot waits its turn, unless it is being left far behind.
            let (own, other) = (feet[index], feet[1 - index]);
            let its_turn = other.step.is_none_or(|step| step > 0.8) && other.freedom.value < 0.5;
            let due = strains[index] > limit * if its_turn { 1.0 } else { 1.6 };
            if due && own.step.is_none() && own.freedom.value < 0.5 {
                feet[index].step = Some(0.0);
            }
        }
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            let swing = walk.pose[Channel::LeftSwing.on(side)] / stepping.max(1e-3) * smoothstep(0.1, 0.4, stepping);
            let loose =
                smoothstep(0.005, 0.04, self.airborne[index]).max(1.0 - walk.pose[Channel::LeftFootIk.on(side)]);
            let lock = walk.lock && self.tracked[index].is_none_or(|tracked| !tracked.1);
            let (outwards, gap) = (left * side.sign(), 0.1 - 0.045 * walk.pose[Channel::LegsModelled]);
            let stride = Stride {
                animated: animated[index],
                swing: if lock { smoothstep(0.1, 0.6, swing).max(loose) } else { 1.0 },
                apart: lock.then_some((feet[1 - index].pose.place + outwards * gap * leg_length, outwards)),
                leg_length,
            };
            feet[index].update(&stride, &probes[index], floor, dt);
        }
    }

    /// `world_pose` has the animated legs on the solved hips. It leaves with the feet where they were planted.
    pub fn solve(&mut self, walk: &Walk, world_pose: &mut WorldPose, dt: f32) {
        let Some(feet) = self.feet else { return };
        for (index, side) in Side::BOTH.into_iter().enumerate() {
            let (foot, settings) = (&feet[index], self.settings[index]);
            let [thigh, _, ankle] = Limb::Leg(side).bones();
            let grounded = settings.position_weight * smoothstep(0.0, 1.0, foot.weight);
            let weight = grounded * walk.pose[Channel::LeftFootIk.on(side)];

            // The knee turns most of the way with a foot that has been left behind, and so stays over its toes.
            let animated = FootPose::of(walk.animated.get(ankle), &walk.skeleton.soles[index], 0.0);
            let turn = Quat::from_rotation_y(0.7 * wrap(foot.pose.yaw - animated.yaw));
            let hinge =
                (world_pose.rotations[thigh] * Vec3::X).lerp(turn * walk.animated.rotations[thigh] * Vec3::X, weight);
            let normal =
                Quat::IDENTITY.slerp(rotation_between(Vec3::Y, foot.normal), settings.rotation_weight) * Vec3::Y;
            let ground = Plane { point: foot.pose.place.with_y(foot.height + settings.sole_offset), normal };
            let hip = world_pose.positions[thigh];
            let softness = self.soften(
                index,
                hip.distance(foot.pose.place.with_y(foot.height + foot.pose.lift)) / walk.skeleton.leg_length(),
                dt,
            );
            let leg = Leg { skeleton: walk.skeleton, side, hip, hinge, ground, softness };

            let guessed = f32::from(walk.lock) * (1.0 - walk.pose[Channel::LegsModelled]);
            let mut planted = leg.ankle(foot.pose, self.heels[index].follow(leg.heel(foot.pose, guessed), 0.025, dt));
            self.airborne[index] = leg.shortfall(planted.position);
            planted.position.y += self.airborne[index];
            if self.tracked[index].is_some_and(|tracked| !tracked.1) {
                self.handovers[index].correct(leg.ankle(foot.pose, 0.0), walk.root);
            }
            let mut target = world_pose.get(ankle).lerp(planted, weight);
            target.position.y += leg.sunk(target) * grounded * (1.0 - weight);
            let toes = walk.animated.local(Bone::LeftToes.on(side)).rotation;
            let slide =
                walk.root.rotation.conjugate() * leg.kneel(target.position, foot.height.min(walk.root.position.y));
            target.position += walk.root.rotation * self.slides[index].follow(slide * grounded, 0.08, dt);
            self.joint_targets[index] = leg.solve(world_pose, target, toes, grounded > 0.5);
        }
    }

    /// A knee must be straight to stand on, and soft to move on. `extension` is the leg's, in leg lengths.
    fn soften(&mut self, index: usize, extension: f32, dt: f32) -> f32 {
        let speed =
            self.extensions[index].replace(extension).map_or(0.0, |last| (extension - last).abs() / dt.max(1e-3));
        let (goal, softness) = (0.045 * smoothstep(0.1, 0.9, speed), &mut self.softness[index]);
        0.005 + softness.follow(goal, if goal > softness.value { 0.04 } else { 0.25 }, dt).max(0.0)
    }
}
