//! Converts between a [`LocalPose`], which fits any humanoid, and the [`WorldPose`] of one particular skeleton.
//!
//! Both directions take a `root`: the character's position and heading on the floor, in world space.

use std::sync::LazyLock;

use glam::{Quat, Vec3};
use strum::EnumCount;

use super::{LocalPose, PoseChannel, hands};
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, horizontal, smoothstep};

/// The correction of the body's height fades out between these two foot clearances, in leg lengths. The height of a
/// foot that is far from the floor says nothing about where the body rests.
const GROUNDED_CLEARANCE: f32 = 0.2;
const AIRBORNE_CLEARANCE: f32 = 0.5;
/// The height of the wrist of a hand that lies on the floor, in leg lengths.
const RESTING_WRIST_HEIGHT: f32 = 0.06;
/// A lower bound on the squared horizontal distance from the waist to a supporting hand, in squared leg lengths.
/// Without the bound, a hand directly below the waist would need an infinite lean.
const MIN_LEVER_SQUARED: f32 = 0.1;
/// The most that the spine leans to bring a hand to the floor, in radians.
const MAX_LEAN: f32 = 0.45;

/// The index of each humanoid bone's parent.
static PARENTS: LazyLock<Vec<Option<usize>>> =
    LazyLock::new(|| Bone::all().map(|bone| bone.parent().map(|parent| parent as usize)).collect());

impl LocalPose {
    /// A humanoid's T-pose with relaxed fingers. It has every channel: the IK weights are 1, and the others 0.
    pub fn humanoid() -> Self {
        let mut pose = Self::new(Bone::COUNT, PoseChannel::COUNT);
        hands::relax(&mut pose);
        for (_, channel) in PoseChannel::IK {
            pose[channel] = 1.0;
        }
        pose
    }

    /// Sets the bones for which `include` is true, and the foot clearance channel, from `world_pose`. The hips are
    /// stored relative to `root`, and every other bone relative to its parent.
    pub fn read_world_pose(
        &mut self,
        skeleton: &ScaledSkeleton,
        world_pose: &WorldPose,
        root: Rigid,
        include: impl Fn(Bone) -> bool,
    ) {
        let leg_length = skeleton.leg_length();
        for bone in Bone::all().filter(|&bone| include(bone)) {
            let local = if bone == Bone::Hips { root.inverse() * world_pose.get(bone) } else { world_pose.local(bone) };
            let translation = (local.position - skeleton.offsets[bone]) / leg_length;
            self.set(bone as usize, Rigid::new(translation, local.rotation));
        }
        let clearance = (world_pose.lowest_sole(skeleton) - root.position.y) / leg_length;
        self[PoseChannel::FootClearance] = clearance.max(0.0);
    }

    /// Poses `skeleton` at `root` by forward kinematics, within its joint limits, and writes the result to
    /// `world_pose`.
    ///
    /// The skeleton's proportions may differ from those of the animation's performer, so two contacts are then
    /// restored: the lower sole is put at its animated height, and a hand that supports the body is brought towards the
    /// floor.
    pub fn write_world_pose(&self, skeleton: &ScaledSkeleton, root: Rigid, world_pose: &mut WorldPose) {
        let leg_length = skeleton.leg_length();
        let rest_offsets = skeleton.offsets.values();
        let limits = skeleton.limits.values();
        let fit_to_skeleton = |joint: usize, animated: Rigid| {
            let may_translate = skeleton.clips_translate_bones || joint == Bone::Hips as usize;
            let translation_scale = if may_translate { leg_length } else { 0.0 };
            let position = rest_offsets[joint] + animated.position * translation_scale;
            Rigid::new(position, limits[joint].clamp(animated.rotation))
        };
        let mut joints = [Rigid::IDENTITY; Bone::COUNT];
        self.local_to_world(&PARENTS, root, fit_to_skeleton, &mut joints);
        for (bone, joint) in Bone::all().zip(joints) {
            world_pose.set(bone, joint);
        }

        let clearance = self[PoseChannel::FootClearance];
        let target_sole_height = root.position.y + clearance * leg_length;
        let height_error = target_sole_height - world_pose.lowest_sole(skeleton);
        let correction_weight = smoothstep(AIRBORNE_CLEARANCE, GROUNDED_CLEARANCE, clearance);
        world_pose.translate(Vec3::Y * height_error * correction_weight);
        self.lean_on_hands(skeleton, root.position.y, world_pose);
    }

    /// Leans the spine towards any supporting hand that hovers above the floor, as happens when the arms are short.
    fn lean_on_hands(&self, skeleton: &ScaledSkeleton, floor_height: f32, world_pose: &mut WorldPose) {
        let support = Side::BOTH.map(|side| self[PoseChannel::LeftHandSupport.on(side)]);
        if support == [0.0; 2] {
            return;
        }
        let waist = world_pose.positions[Bone::Spine];
        let leg_length = skeleton.leg_length();
        // This gives the lean that one hand needs, as axis times angle. An angle of about gap / lever closes the gap.
        // The support is squared because it both scales the lean and weights the average below.
        let lean_for = |side: Side| {
            let wrist = world_pose.positions[Bone::LeftHand.on(side)];
            let gap = (wrist.y - floor_height - RESTING_WRIST_HEIGHT * leg_length).max(0.0);
            let lever = horizontal(wrist - waist);
            let lever_squared = lever.length_squared().max(MIN_LEVER_SQUARED * leg_length * leg_length);
            Vec3::Y.cross(lever) * gap / lever_squared * support[side as usize].powi(2)
        };
        // When both hands support the body, their leans are averaged.
        let [left_support, right_support] = support;
        let lean = Side::BOTH.into_iter().map(lean_for).sum::<Vec3>() / (left_support + right_support).max(1.0);
        world_pose.rotate_subtree(Bone::Spine, Quat::from_scaled_axis(lean.clamp_length_max(MAX_LEAN)));
    }
}
