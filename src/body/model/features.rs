//! The network's input. `tools/body/features.py` computes the same for training, and the two must stay in step.

use glam::{Quat, Vec3};

use super::TICK_SECONDS;
use super::sample::{DEVICE_COUNT, HEAD, LEFT_WRIST, RIGHT_WRIST, Sample, TRAIL_COUNT};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side};
use crate::math::Rigid;

/// Every body is resized so that its head joint stands this high, in metres.
const STANDARD_HEAD_HEIGHT: f32 = 1.6;
/// Only this many devices, from the start of their order, have their rotations read: all but the elbows and the knees.
const ORIENTED_COUNT: usize = 7;
const PROPORTION_COUNT: usize = 8;

// These factors bring each kind of feature to the order of 1. The first three are per metre, and the last is per radian
// a second.
const POSITION_SCALE: f32 = 2.5;
const HEIGHT_SCALE: f32 = 4.0;
const TRAIL_SCALE: f32 = 4.0;
const TURN_RATE_SCALE: f32 = 0.5;
/// Every feature is clamped to this magnitude.
const MAX_FEATURE: f32 = 8.0;

/// The network's input for one instant, which it reads as a flat array in the order of these fields.
///
/// Vectors are relative to [`Sample::heading`], a smoothed yaw of the head, and are measured on the resized body.
/// Devices are in the order head, wrists, trackers, and a device that is not tracked gives zeros.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct FeatureVector {
    /// Each device's offset from the head. The head's own entry holds, in y, its height above standing height.
    pub positions: [Vec3; DEVICE_COUNT],
    /// In metres a second, over the last tick.
    pub velocities: [Vec3; DEVICE_COUNT],
    /// Each device's rotation, as the directions of its X and Z axes.
    pub x_axes: [Vec3; ORIENTED_COUNT],
    pub z_axes: [Vec3; ORIENTED_COUNT],
    /// How fast the head's Z axis changes.
    head_turn_rate: Vec3,
    /// The head's offset from each of its trails, which are low-pass filtered copies of its position. The offsets say
    /// where the head has lately come from.
    trails: [Vec3; TRAIL_COUNT],
    /// 1 for a device that is tracked, and otherwise 0.
    pub present: [f32; DEVICE_COUNT],
    heading_turn_rate: f32,
    proportions: [f32; PROPORTION_COUNT],
}

impl FeatureVector {
    /// The length of the flat array.
    pub const LEN: usize = size_of::<Self>() / size_of::<f32>();

    /// The features of `now`. Rates of change are measured from `before`, which is one tick earlier.
    pub fn new(skeleton: &ScaledSkeleton, now: &Sample, before: &Sample) -> Self {
        let resize = STANDARD_HEAD_HEIGHT / skeleton.rest[Bone::Head].y.max(1e-3);
        let tick_rate = 1.0 / TICK_SECONDS as f32;
        let to_heading = Quat::from_rotation_y(-now.heading());
        let z_axis = |device: Rigid| to_heading * (device.rotation * Vec3::Z);
        let head = now.head.position;

        let mut features = Self {
            head_turn_rate: TURN_RATE_SCALE * tick_rate * (z_axis(now.head) - z_axis(before.head)),
            trails: now.trails.map(|trail| {
                let offset = TRAIL_SCALE * resize * (to_heading * (head - trail));
                // This limits the length smoothly to 2.
                offset / (1.0 + 0.25 * offset.length_squared()).sqrt()
            }),
            // The sine is the angle itself for a small turn, and ignores the wrap at a half turn.
            heading_turn_rate: TURN_RATE_SCALE * tick_rate * (now.heading() - before.heading()).sin(),
            proportions: proportions(skeleton, resize),
            ..bytemuck::Zeroable::zeroed()
        };
        for device in 0..DEVICE_COUNT {
            let Some(current) = now.device(device) else { continue };
            let earlier = before.device(device).unwrap_or(current);
            features.present[device] = 1.0;
            features.positions[device] = POSITION_SCALE * resize * (to_heading * (current.position - head));
            features.velocities[device] = tick_rate * resize * (to_heading * (current.position - earlier.position));
            if device < ORIENTED_COUNT {
                // A wrist's rotation is the noisiest input, so it is averaged over a tick.
                let averaged_with = if matches!(device, LEFT_WRIST | RIGHT_WRIST) { earlier } else { current };
                let direction =
                    |axis: Vec3| to_heading * (current.rotation * axis).midpoint(averaged_with.rotation * axis);
                features.x_axes[device] = direction(Vec3::X);
                features.z_axes[device] = direction(Vec3::Z);
            }
        }
        features.positions[HEAD].y = HEIGHT_SCALE * (resize * head.y - STANDARD_HEAD_HEIGHT);
        for value in features.values_mut() {
            *value = value.clamp(-MAX_FEATURE, MAX_FEATURE);
        }
        features
    }

    /// Whether every feature is close to that of `other`: within about 3 cm, 5° and 8 cm/s.
    pub fn is_near(&self, other: &Self) -> bool {
        const TOLERANCE: f32 = 0.08;

        self.values().iter().zip(other.values()).all(|(own, other)| (own - other).abs() < TOLERANCE)
    }

    /// The features as a flat array.
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }

    fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(std::slice::from_mut(self))
    }
}

/// How the skeleton's proportions differ from the usual ones, once it has been multiplied by `resize`.
fn proportions(skeleton: &ScaledSkeleton, resize: f32) -> [f32; PROPORTION_COUNT] {
    /// The feature for each metre of difference.
    const SCALE: f32 = 8.0;
    /// The network was trained on no larger features than this.
    const TRAINED_RANGE: f32 = 1.2;

    // Each measure is given with its usual value, both in metres.
    let feature = |metres: f32, usual: f32| (SCALE * (resize * metres - usual)).clamp(-TRAINED_RANGE, TRAINED_RANGE);
    let mean_of_sides = |measure: &dyn Fn(Side) -> f32| measure(Side::Left).midpoint(measure(Side::Right));
    let to_head = |bone: Bone| skeleton.rest[Bone::Head] - skeleton.rest[bone];

    let thigh_length = mean_of_sides(&|side| skeleton.offsets[Bone::LeftLowerLeg.on(side)].length());
    let arm_length = mean_of_sides(&|side| skeleton.limb_length(Limb::Arm(side)));
    let shoulder_width = skeleton.rest[Bone::LeftUpperArm].x - skeleton.rest[Bone::RightUpperArm].x;
    let shoulders_below_head = mean_of_sides(&|side| to_head(Bone::LeftUpperArm.on(side)).y);
    let neck_below_head = to_head(Bone::Neck).y;
    let ankles_behind_head = mean_of_sides(&|side| to_head(Bone::LeftFoot.on(side)).z);
    let hips_behind_head = to_head(Bone::Hips).z;
    [
        feature(skeleton.leg_length(), 0.85),
        feature(thigh_length, 0.41),
        feature(arm_length, 0.57),
        feature(shoulder_width, 0.36),
        feature(shoulders_below_head, 0.12),
        feature(neck_below_head, 0.18),
        feature(ankles_behind_head, 0.0),
        feature(hips_behind_head, 0.0),
    ]
}
