//! A tracked hand's fingers: from a controller's buttons, through the graph, or from tracked joints.

#[cfg(test)]
mod tests;

use glam::{Quat, Vec3};

use super::wrist::Handover;
use crate::animation::{Animator, BuiltinParameter};
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, SpringDamper, rotation_between};
use crate::tracking::{HAND_JOINTS, Hand, finger_joints};

const BUTTON_HALF_LIFE: f32 = 0.045;
/// For a change between a controller and a bare hand.
const CHANGE_HALF_LIFE: f32 = 0.08;
/// After a longer gap in tracking, in seconds, it is the arm that hides the change.
const LONGEST_GAP: f32 = 0.15;

#[derive(Clone, Debug, Default)]
pub struct Fingers {
    /// How far the last three fingers, the index and the thumb are closed.
    curls: Option<SpringDamper<Vec3>>,
    /// Each bone's rotation in its parent, as last tracked, and how much of that shows.
    tracked: [[Quat; 3]; 5],
    tracked_weight: SpringDamper<f32>,
    handover: Handover,
    lost_seconds: f32,
}

impl Fingers {
    /// Reads `hand`, whose hand bone is at `wrist`, and tells the graph. A controller and a camera never agree on where
    /// a wrist is, so for a moment after a change between them this also moves `hand`, to hide the difference.
    pub fn sense(&mut self, side: Side, hand: &mut Hand, wrist: Option<Rigid>, animator: &mut Animator, dt: f32) {
        // A controller that has gone reads as released, and its last shape must fade out instead.
        let goal = self.curls.filter(|_| hand.grip.is_none()).map_or_else(|| button_curls(hand), |curls| curls.value);
        let curls = self.curls.get_or_insert(SpringDamper::at(goal)).follow(goal, BUTTON_HALF_LIFE, dt);
        for (left, curl) in [BuiltinParameter::LeftGrip, BuiltinParameter::LeftIndex, BuiltinParameter::LeftThumb]
            .into_iter()
            .zip(curls.to_array())
        {
            animator.set(left.on(side), curl);
        }
        animator.set(BuiltinParameter::LeftController.on(side), hand.grip.is_some());
        self.tracked_weight.follow(f32::from(hand.joints.is_some()), CHANGE_HALF_LIFE, dt);

        self.lost_seconds += dt;
        let Some(wrist) = wrist else { return };
        if std::mem::take(&mut self.lost_seconds) > LONGEST_GAP + dt {
            self.handover = Handover::default();
        }
        if let Some(joints) = &hand.joints {
            self.tracked = std::array::from_fn(|finger| bend(side, finger, joints, wrist.rotation));
        }
        let shown = self.handover.follow(wrist, hand.joints.is_some(), Rigid::IDENTITY, CHANGE_HALF_LIFE, dt);
        let correction = shown * wrist.inverse();
        hand.grip.iter_mut().chain(hand.joints.iter_mut().flatten()).for_each(|pose| *pose = correction * *pose);
    }

    /// Lays the tracked joints over the graph's fingers, by `weight`.
    pub fn pose(&self, side: Side, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, weight: f32) {
        let weight = weight * self.tracked_weight.value;
        if weight > 1e-3 {
            for (finger, &rotations) in self.tracked.iter().enumerate() {
                blend_finger(skeleton, world_pose, Bone::finger(side, finger), rotations, weight);
            }
        }
    }
}

/// Turns the bones of one finger towards `rotations`, each in its parent and within its limits.
pub(super) fn blend_finger(
    skeleton: &ScaledSkeleton,
    world_pose: &mut WorldPose,
    bones: [Bone; 3],
    rotations: [Quat; 3],
    weight: f32,
) {
    let locals = bones.map(|bone| world_pose.local(bone));
    for ((bone, local), rotation) in bones.into_iter().zip(locals).zip(rotations) {
        world_pose.attach(
            bone,
            Rigid::new(local.position, local.rotation.slerp(skeleton.limits[bone].clamp(rotation), weight)),
        );
    }
}

/// Where a finger points in the T-pose.
pub(super) fn straight(side: Side, finger: usize) -> Vec3 {
    side.mirror(if finger == 0 { Vec3::new(1.0, 0.0, 1.0).normalize() } else { Vec3::X })
}

fn button_curls(hand: &Hand) -> Vec3 {
    // Without sensors, the index is taken to be off its trigger and the thumb to be down.
    let [on_trigger, thumb_down] = hand.touches.unwrap_or([false, true]);
    let resting = if on_trigger { 0.85 * hand.squeeze } else { 0.0 };
    let pressing = hand.primary || hand.secondary || hand.stick_click;
    Vec3::new(hand.squeeze, hand.trigger.max(resting), (thumb_down || pressing).into())
}

/// Only the joints' positions are used, because runtimes differ on how a thumb is rolled.
fn bend(side: Side, finger: usize, joints: &[Rigid; HAND_JOINTS], mut parent: Quat) -> [Quat; 3] {
    let points = finger_joints(joints, finger);
    [0, 1, 2].map(|phalanx| {
        let local =
            rotation_between(straight(side, finger), parent.conjugate() * (points[phalanx + 1] - points[phalanx]));
        parent *= local;
        local
    })
}
