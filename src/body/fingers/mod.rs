//! Poses the fingers of one tracked hand.
//!
//! In goes a `Hand` of the tracking frame. A controller's buttons come out as curl parameters for the animation graph,
//! which poses the fingers from them. Joints, which a camera tracks or a controller senses, come out as bone rotations
//! that are blended over the graph's fingers.
//!
//! Fingers are numbered from 0 for the thumb to 4. Each has three bones, or phalanges, numbered from the knuckle.

#[cfg(test)]
mod tests;

use glam::{Quat, Vec3};

use super::parameters;
use crate::animation::{Animator, BuiltinParameter};
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::{Inertializer, Rigid, SpringDamper, rotation_between};
use crate::tracking::{HAND_JOINTS, Hand, TouchSensors, finger_joints, wrist_of_joints};

parameters! {
    /// How the fingers follow buttons and close on objects.
    pub const FINGERS: FingerParameters {
        /// The half-life with which the curls follow the buttons.
        button_half_life: f32 = 0.045,
        /// The half-life of the blend between a controller and a bare hand.
        source_half_life: f32 = 0.08,
        /// After a longer gap in tracking, the arm's IK hides the jump of the wrist, so the blend starts afresh.
        max_gap_seconds: f32 = 0.15,
        /// An index finger that only rests on the trigger curls by this share of the squeeze.
        resting_index_share: f32 = 0.85,
        /// A finger closes on an object in steps of this much curl, so that it cannot pass through a thin handle.
        curl_step: f32 = 1.0 / 12.0,
        /// A finger's radius, as a share of the length of its first two bones.
        radius: f32 = 0.12,
        /// The length of its last bone, as such a share.
        tip_length: f32 = 0.36,
    }
}

/// The state of one hand's fingers.
#[derive(Clone, Debug, Default)]
pub struct Fingers {
    /// The smoothed result of [`button_curls`]. `None` before the first frame.
    curls: Option<SpringDamper<Vec3>>,
    /// For each finger, each bone's rotation in its parent's space, as the tracked joints last had it.
    tracked_rotations: [[Quat; 3]; 5],
    /// Eases to 1 while the hand's joints are tracked, and to 0 otherwise.
    tracked_weight: SpringDamper<f32>,
    /// Hides the jump of the wrist between a controller and a bare hand.
    wrist_inertializer: Inertializer,
    /// The time since the wrist was last tracked.
    lost_seconds: f32,
}

impl Fingers {
    /// Reads `hand` and sets the graph's finger parameters. `wrist` is the hand bone in tracking space, if known.
    ///
    /// A controller and a camera never agree on where a wrist is. For a moment after a change between the two, this
    /// also moves the poses in `hand`, to hide the difference from later stages.
    pub fn update(&mut self, side: Side, hand: &mut Hand, wrist: Option<Rigid>, animator: &mut Animator, dt: f32) {
        self.update_curls(side, hand, animator, dt);
        let has_joints = hand.joints.is_some();
        self.tracked_weight.update(if has_joints { 1.0 } else { 0.0 }, FINGERS.source_half_life, dt);

        self.lost_seconds += dt;
        let Some(wrist) = wrist else { return };
        // `lost_seconds` includes this frame's `dt`, which is not part of the gap.
        if self.lost_seconds > FINGERS.max_gap_seconds + dt {
            self.wrist_inertializer = Inertializer::default();
        }
        self.lost_seconds = 0.0;

        if let Some(joints) = &hand.joints {
            self.tracked_rotations = std::array::from_fn(|finger| {
                finger_rotations(side, finger, joints, wrist_of_joints(joints, side as usize).rotation)
            });
        }
        // The inertializer starts a blend whenever a controller is picked up or put down.
        let blended_wrist = self.wrist_inertializer.update(wrist, hand.is_bare().into(), FINGERS.source_half_life, dt);
        move_hand(hand, blended_wrist * wrist.inverse());
    }

    /// Blends the tracked joints over the graph's fingers in `world_pose`, by `weight` from 0 to 1.
    pub fn apply_tracked_joints(&self, side: Side, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, weight: f32) {
        let weight = weight * self.tracked_weight.value;
        if weight > 1e-3 {
            for (finger, &rotations) in self.tracked_rotations.iter().enumerate() {
                blend_finger(skeleton, world_pose, Bone::finger(side, finger), rotations, weight);
            }
        }
    }

    fn update_curls(&mut self, side: Side, hand: &Hand, animator: &mut Animator, dt: f32) {
        let has_controller = hand.grip.is_some();
        let goal = match self.curls {
            // A lost controller's buttons read as released. The curls are held instead, while the graph fades them out.
            Some(curls) if !has_controller => curls.value,
            _ => button_curls(hand),
        };
        let curls = self.curls.get_or_insert(SpringDamper::at(goal)).update(goal, FINGERS.button_half_life, dt);
        let [grip, index, thumb] = curls.to_array();
        animator.set(BuiltinParameter::LeftGrip.on(side), grip);
        animator.set(BuiltinParameter::LeftIndex.on(side), index);
        animator.set(BuiltinParameter::LeftThumb.on(side), thumb);
        animator.set(BuiltinParameter::LeftController.on(side), has_controller);
    }
}

/// Turns the `bones` of one finger towards `rotations` by `weight`. Each rotation is in the parent's space, and is
/// first held within the joint's limits.
pub(super) fn blend_finger(
    skeleton: &ScaledSkeleton,
    world_pose: &mut WorldPose,
    bones: [Bone; 3],
    rotations: [Quat; 3],
    weight: f32,
) {
    let locals = bones.map(|bone| world_pose.local(bone));
    for (phalanx, bone) in bones.into_iter().enumerate() {
        let local = locals[phalanx];
        let goal = skeleton.limits[bone].clamp(rotations[phalanx]);
        world_pose.set_local(bone, Rigid::new(local.position, local.rotation.slerp(goal, weight)));
    }
}

/// The unit vector that a finger points along in the T-pose. The thumb points 45° forward of the others.
pub(super) fn rest_direction(side: Side, finger: usize) -> Vec3 {
    side.mirror(if finger == 0 { Vec3::new(1.0, 0.0, 1.0).normalize() } else { Vec3::X })
}

/// The curls that a controller's buttons ask for, each from 0 (open) to 1 (closed). They are packed into a vector so
/// that one spring smooths them: x is the last three fingers, y the index finger and z the thumb.
fn button_curls(hand: &Hand) -> Vec3 {
    // Without touch sensors, the index finger is taken to be off the trigger and the thumb to be down.
    let touches = hand.touches.unwrap_or(TouchSensors { trigger: false, thumb: true });
    let resting_index = if touches.trigger { FINGERS.resting_index_share * hand.squeeze } else { 0.0 };
    let thumb_pressing = hand.primary || hand.secondary || hand.stick_click;
    let thumb = if touches.thumb || thumb_pressing { 1.0 } else { 0.0 };
    Vec3::new(hand.squeeze, hand.trigger.max(resting_index), thumb)
}

/// The rotation of each bone of a tracked finger, in its parent's space. Only the positions of `joints` are used,
/// because runtimes differ on how a thumb is rolled.
fn finger_rotations(side: Side, finger: usize, joints: &[Rigid; HAND_JOINTS], wrist_rotation: Quat) -> [Quat; 3] {
    let points = finger_joints(joints, finger);
    let mut parent = wrist_rotation;
    [0, 1, 2].map(|phalanx| {
        let direction = parent.conjugate() * (points[phalanx + 1] - points[phalanx]);
        let local = rotation_between(rest_direction(side, finger), direction);
        parent *= local;
        local
    })
}

/// Moves the controller's grip pose and the tracked joints of `hand` by `by`, in tracking space.
fn move_hand(hand: &mut Hand, by: Rigid) {
    if let Some(grip) = &mut hand.grip {
        *grip = by * *grip;
    }
    if let Some(joints) = &mut hand.joints {
        for joint in joints {
            *joint = by * *joint;
        }
    }
}
