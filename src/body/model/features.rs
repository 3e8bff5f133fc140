//! What the network reads. `tools/body/features.py` computes the same for training.

use std::iter::once;

use glam::{Quat, Vec3};

use super::TICK;
use super::history::{DEVICES, Moment};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side};
use crate::math::Rigid;

/// Every body is resized to this height of the head joint, in metres.
const HEAD_HEIGHT: f32 = 1.6;
/// The devices whose rotations are read: all but elbows and knees.
const ORIENTED: usize = 7;
const WRISTS: [usize; 2] = [1, 2];
const LIMIT: f32 = 8.0;
const USUAL_MEASURES: [f32; 8] = [0.85, 0.41, 0.57, 0.36, 0.12, 0.18, 0.0, 0.0];

/// All relative to the heading, and scaled to be of the order of 1. A device that is not tracked gives zeros.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Features {
    /// From the head; the head's own is its height.
    pub places: [Vec3; DEVICES],
    pub velocities: [Vec3; DEVICES],
    pub lefts: [Vec3; ORIENTED],
    pub forwards: [Vec3; ORIENTED],
    head_turning: Vec3,
    trails: [Vec3; 2],
    pub present: [f32; DEVICES],
    heading_turning: f32,
    measures: [f32; USUAL_MEASURES.len()],
}

impl Features {
    pub const COUNT: usize = size_of::<Self>() / size_of::<f32>();

    /// `before` is one tick earlier than `now`.
    pub fn new(skeleton: &ScaledSkeleton, now: &Moment, before: &Moment) -> Self {
        let scale = HEAD_HEIGHT / skeleton.rest[Bone::Head].y.max(1e-3);
        let per_second = 1.0 / TICK as f32;
        let unturn = Quat::from_rotation_y(-now.heading());
        let forward = |place: Rigid| unturn * (place.rotation * Vec3::Z);
        let head = now.head.position;

        let mut features = Self {
            head_turning: 0.5 * per_second * (forward(now.head) - forward(before.head)),
            trails: now.trails.map(|trail| {
                let trail = 4.0 * scale * (unturn * (head - trail));
                trail / (1.0 + 0.25 * trail.length_squared()).sqrt()
            }),
            heading_turning: 0.5 * per_second * (now.heading() - before.heading()).sin(),
            measures: measures(skeleton, scale),
            ..bytemuck::Zeroable::zeroed()
        };
        let devices = |moment: &Moment| once(Some(moment.head)).chain(moment.others);
        for (device, (place, earlier)) in devices(now).zip(devices(before)).enumerate() {
            let Some(place) = place else { continue };
            features.present[device] = 1.0;
            features.places[device] = 2.5 * scale * (unturn * (place.position - head));
            let earlier = earlier.unwrap_or(place);
            features.velocities[device] = per_second * scale * (unturn * (place.position - earlier.position));
            if device < ORIENTED {
                // A wrist's rotation is the noisiest input, so it is averaged over a tick.
                let other = if WRISTS.contains(&device) { earlier } else { place };
                [features.lefts[device], features.forwards[device]] =
                    [Vec3::X, Vec3::Z].map(|axis| unturn * (place.rotation * axis).midpoint(other.rotation * axis));
            }
        }
        features.places[0].y = 4.0 * (scale * head.y - HEAD_HEIGHT);
        for value in bytemuck::cast_slice_mut::<_, f32>(std::slice::from_mut(&mut features)) {
            *value = value.clamp(-LIMIT, LIMIT);
        }
        features
    }

    /// Within about 3 cm, 5° and 8 cm/s.
    pub fn is_near(&self, other: &Self) -> bool {
        self.values().iter().zip(other.values()).all(|(own, other)| (own - other).abs() < 0.08)
    }

    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(std::slice::from_ref(self))
    }
}

/// The figure's proportions, held to the range that the network was trained on.
fn measures(skeleton: &ScaledSkeleton, scale: f32) -> [f32; 8] {
    let mean = |of: &dyn Fn(Side) -> f32| of(Side::Left).midpoint(of(Side::Right));
    let below_head = |bone: Bone| skeleton.rest[Bone::Head] - skeleton.rest[bone];
    let metres = [
        skeleton.leg_length(),
        mean(&|side| skeleton.lengths(Limb::Leg(side))[0]),
        mean(&|side| skeleton.length(Limb::Arm(side))),
        skeleton.rest[Bone::LeftUpperArm].x - skeleton.rest[Bone::RightUpperArm].x,
        mean(&|side| below_head(Bone::LeftUpperArm.on(side)).y),
        below_head(Bone::Neck).y,
        mean(&|side| below_head(Bone::LeftFoot.on(side)).z),
        below_head(Bone::Hips).z,
    ];
    std::array::from_fn(|i| (8.0 * (scale * metres[i] - USUAL_MEASURES[i])).clamp(-1.2, 1.2))
}
