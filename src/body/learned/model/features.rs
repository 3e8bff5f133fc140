//! The network's input. `tools/body/features.py` computes the same for training, and the two must stay in step.

use glam::{Quat, Vec3};

use super::TICK_SECONDS;
use super::sample::{DEVICE_COUNT, HEAD, LEFT_WRIST, RIGHT_WRIST, Sample, TRAIL_COUNT};
use super::wearer_shape::{Reach, STANDARD_HEAD_HEIGHT};
use crate::math::{Rigid, horizontal};

/// Only this many devices, from the start of their order, have their rotations read: all but the elbows and the knees.
const ORIENTED_COUNT: usize = 7;

// These factors bring each kind of feature to the order of 1. The first three are per metre, and the last is per radian
// a second.
const POSITION_SCALE: f32 = 2.5;
const HEIGHT_SCALE: f32 = 4.0;
const TRAIL_SCALE: f32 = 4.0;
const TURN_RATE_SCALE: f32 = 0.5;
/// The feature for each unit by which the wearer's reach is not typical, and the largest that the network has seen.
const REACH_SCALE: f32 = 12.0;
const MAX_REACH_FEATURE: f32 = 1.6;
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
    /// The head's horizontal offset from [`Sample::anchor`].
    from_anchor: Vec3,
    /// Each wrist's offset from the head again, in the head's own axes.
    wrists_in_head: [Vec3; 2],
    /// 1 for a device that is tracked, and otherwise 0.
    pub present: [f32; DEVICE_COUNT],
    heading_turn_rate: f32,
    anchor_is_known: f32,
    /// How much the span and the drop of the wrists exceed those of a typical wearer.
    reach: [f32; 2],
}

impl FeatureVector {
    /// The length of the flat array.
    pub const LEN: usize = size_of::<Self>() / size_of::<f32>();

    /// The features of `now`. Rates of change are measured from `before`, which is one tick earlier.
    pub fn new(now: &Sample, before: &Sample) -> Self {
        let resize = now.wearer.resize();
        let tick_rate = 1.0 / TICK_SECONDS as f32;
        let to_heading = Quat::from_rotation_y(-now.heading());
        let z_axis = |device: Rigid| to_heading * (device.rotation * Vec3::Z);
        let head = now.head.position;

        let mut features = Self {
            head_turn_rate: TURN_RATE_SCALE * tick_rate * (z_axis(now.head) - z_axis(before.head)),
            trails: now.trails.map(|trail| limited(TRAIL_SCALE * resize * (to_heading * (head - trail)))),
            from_anchor: limited(POSITION_SCALE * resize * (to_heading * horizontal(head - now.anchor))),
            anchor_is_known: now.anchor_is_known,
            // The sine is the angle itself for a small turn, and ignores the wrap at a half turn.
            heading_turn_rate: TURN_RATE_SCALE * tick_rate * (now.heading() - before.heading()).sin(),
            reach: reach_features(now.wearer.reach),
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
        let head_from_heading = (to_heading * now.head.rotation).conjugate();
        features.wrists_in_head = [LEFT_WRIST, RIGHT_WRIST].map(|wrist| head_from_heading * features.positions[wrist]);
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

/// Limits the length of `offset` smoothly to 2.
fn limited(offset: Vec3) -> Vec3 {
    offset / (1.0 + 0.25 * offset.length_squared()).sqrt()
}

fn reach_features(reach: Reach) -> [f32; 2] {
    let excess = [reach.span - Reach::TYPICAL.span, reach.drop - Reach::TYPICAL.drop];
    excess.map(|excess| (REACH_SCALE * excess).clamp(-MAX_REACH_FEATURE, MAX_REACH_FEATURE))
}
