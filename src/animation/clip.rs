//! A humanoid animation, ready to play on any figure.

use glam::Vec3;

use super::gait::Gait;
use super::{Channel, LocalPose, hands};
use crate::humanoid::{Bone, Performance, Side};
use crate::math::{Rigid, smoothstep};

/// Speeds in a graph are those of a body whose legs are this long, in metres.
pub const REFERENCE_LEG: f32 = 0.85;

#[derive(Debug)]
pub struct Clip {
    /// At least two, evenly spaced, with the clip's travel taken out.
    keys: Vec<LocalPose>,
    pub duration: f32,
    pub looping: bool,
    /// The travel that was taken out, at the reference size.
    pub velocity: Vec3,
    /// If the clip is a gait: how many strides it holds, and the time at which the left foot strikes.
    strides: Option<(f32, f32)>,
}

impl Clip {
    /// Only a loop has its travel taken out; a clip that plays once moves away from where it starts.
    pub fn new(performance: &Performance, looping: bool) -> Self {
        let Performance { skeleton, frames, duration } = performance;
        let gait = Gait::study(performance, looping);
        let key = |(index, frame)| {
            let mut key = LocalPose::new(Bone::COUNT, Channel::OF_MOTIONS);
            hands::relax(&mut key);
            let root = gait.travel * index as f32 / (frames.len() - 1) as f32;
            key.read(skeleton, frame, Rigid::upright(root, 0.0), |bone| {
                skeleton.present[bone] || bone.phalanx().is_none()
            });
            for side in Side::BOTH {
                let wrist = frame.positions[Bone::LeftHand.on(side)].y / skeleton.leg_length();
                key[Channel::LeftProp.on(side)] = smoothstep(0.2, 0.07, wrist);
                key[Channel::LeftSwing.on(side)] = gait.swing[side as usize][index];
            }
            key[Channel::Stepping] = gait.steps.into();
            key
        };
        let velocity = gait.velocity * REFERENCE_LEG / skeleton.leg_length();
        Self {
            velocity,
            strides: gait.strides,
            ..Self::from_keys(frames.iter().enumerate().map(key).collect(), *duration, looping)
        }
    }

    /// `keys` are at least two, and evenly spaced over `duration`.
    pub fn from_keys(mut keys: Vec<LocalPose>, duration: f32, looping: bool) -> Self {
        for index in 1..keys.len() {
            let (before, after) = keys.split_at_mut(index);
            after[0].follow_on(&before[index - 1]);
        }
        Self { keys, duration, looping, velocity: Vec3::ZERO, strides: None }
    }

    /// The memory that the keys take.
    pub fn memory_bytes(&self) -> usize {
        self.keys.iter().map(LocalPose::memory_bytes).sum()
    }

    pub(super) fn hand(curls: hands::Curls) -> Self {
        let mut key = LocalPose::new(Bone::COUNT, Channel::OF_MOTIONS);
        hands::shape(&mut key, curls);
        Self::from_keys(vec![key; 2], 1.0, true)
    }

    /// The keys either side of `time` and how far it is between them, with `weight`, as [`LocalPose::sum`] takes them.
    #[inline]
    pub fn sample(&self, time: f64, weight: f32) -> ([&LocalPose; 2], f32, f32) {
        let progress = time / f64::from(self.duration);
        let progress = if self.looping { progress - progress.floor() } else { progress.clamp(0.0, 1.0) };
        let place = progress as f32 * (self.keys.len() - 1) as f32;
        let index = (place as usize).min(self.keys.len() - 2);
        ([&self.keys[index], &self.keys[index + 1]], place - index as f32, weight)
    }

    /// The seconds from one strike of the left foot to the next, if this is a gait.
    pub(super) fn stride_time(&self) -> Option<f32> {
        self.strides.map(|(count, _)| self.duration / count)
    }

    /// If this is a gait, the time at which it is `phase` strides past a strike of the left foot.
    pub(super) fn time_at_phase(&self, phase: f64) -> Option<f64> {
        self.strides.map(|(count, strike)| f64::from(strike) + phase * f64::from(self.duration / count))
    }
}
