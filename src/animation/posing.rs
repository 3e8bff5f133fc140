//! Between a humanoid's pose, which suits any figure, and the posture of one figure.

use std::sync::LazyLock;

use glam::{Quat, Vec3};
use strum::EnumCount;

use super::{Channel, LocalPose, hands};
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, horizontal, smoothstep};

static PARENTS: LazyLock<Vec<Option<usize>>> =
    LazyLock::new(|| Bone::all().map(|bone| bone.parent().map(|parent| parent as usize)).collect());

impl LocalPose {
    /// The T-pose with relaxed fingers, and with IK fully on.
    pub fn humanoid() -> Self {
        let mut pose = Self::new(Bone::COUNT, Channel::COUNT);
        hands::relax(&mut pose);
        Channel::IK.iter().for_each(|&(_, channel)| pose[channel] = 1.0);
        pose
    }

    /// Takes the `wanted` joints of `world_pose`, as seen from `root`. Shifts are kept in leg lengths.
    pub fn read(
        &mut self,
        skeleton: &ScaledSkeleton,
        world_pose: &WorldPose,
        root: Rigid,
        wanted: impl Fn(Bone) -> bool,
    ) {
        let leg = skeleton.leg_length();
        for bone in Bone::all().filter(|&bone| wanted(bone)) {
            let local = if bone == Bone::Hips { root.inverse() * world_pose.get(bone) } else { world_pose.local(bone) };
            self.set(bone as usize, Rigid::new((local.position - skeleton.offsets[bone]) / leg, local.rotation));
        }
        self[Channel::Clearance] = ((world_pose.lowest_sole(skeleton) - root.position.y) / leg).max(0.0);
    }

    /// Poses `skeleton` on the floor at `root`. Whatever its proportions, the lower sole is as high as the performer's,
    /// and a hand that bore their weight reaches the floor.
    pub fn stand(&self, skeleton: &ScaledSkeleton, root: Rigid, world_pose: &mut WorldPose) {
        let (leg, mut joints) = (skeleton.leg_length(), [Rigid::IDENTITY; Bone::COUNT]);
        let (offsets, limits) = (skeleton.offsets.values(), skeleton.limits.values());
        let place = |joint: usize, local: Rigid| {
            let shift = if skeleton.translation || joint == Bone::Hips as usize { leg } else { 0.0 };
            Rigid::new(offsets[joint] + local.position * shift, limits[joint].clamp(local.rotation))
        };
        self.compose(&PARENTS, root, place, &mut joints);
        Bone::all().zip(joints).for_each(|(bone, joint)| world_pose.set(bone, joint));

        let sole = root.position.y + self[Channel::Clearance] * leg;
        // The height of a foot that is far from the floor says nothing of where the body rests.
        let grounded = smoothstep(0.5, 0.2, self[Channel::Clearance]);
        world_pose.shift(Vec3::Y * (sole - world_pose.lowest_sole(skeleton)) * grounded);
        self.lean_on_hands(skeleton, root.position.y, world_pose);
    }

    /// Bends at the waist by what short arms lack.
    fn lean_on_hands(&self, skeleton: &ScaledSkeleton, floor: f32, world_pose: &mut WorldPose) {
        let weights = Side::BOTH.map(|side| self[Channel::LeftProp.on(side)]);
        if weights == [0.0; 2] {
            return;
        }
        let (waist, leg) = (world_pose.positions[Bone::Spine], skeleton.leg_length());
        let turn = |side: Side| {
            let wrist = world_pose.positions[Bone::LeftHand.on(side)];
            let (lever, gap) = (horizontal(wrist - waist), (wrist.y - floor - 0.06 * leg).max(0.0));
            Vec3::Y.cross(lever) * gap / lever.length_squared().max(0.1 * leg * leg) * weights[side as usize].powi(2)
        };
        let turn = Side::BOTH.into_iter().map(turn).sum::<Vec3>() / (weights[0] + weights[1]).max(1.0);
        world_pose.bend(Bone::Spine, Quat::from_scaled_axis(turn.clamp_length_max(0.45)));
    }
}
