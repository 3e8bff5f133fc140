//! An animation clip, baked into evenly spaced keys that play on a humanoid of any size.

use glam::Vec3;

use super::face_track::{FaceTarget, FaceTrack};
use super::gait::{GaitAnalysis, StrideTiming};
use super::pose::WeightedSample;
use super::{LocalPose, PoseChannel, hands};
use crate::humanoid::{Bone, RetargetedAnimation, Side};
use crate::math::{Rigid, smoothstep};

/// Every velocity in a graph or clip is given for legs of this many metres, so that one graph suits every avatar.
pub const REFERENCE_LEG_LENGTH: f32 = 0.85;

/// A hand fully supports the body when its wrist is this close to the floor, in leg lengths.
const SUPPORTING_WRIST_HEIGHT: f32 = 0.07;
/// A hand gives no support when its wrist is this far above the floor, in leg lengths.
const FREE_WRIST_HEIGHT: f32 = 0.2;

/// A baked animation.
#[derive(Debug)]
pub struct Clip {
    /// At least two poses, evenly spaced from time 0 to `duration`. The keys of a loop have no root motion.
    keys: Vec<LocalPose>,
    /// In seconds.
    pub duration: f32,
    pub looping: bool,
    /// The root motion of a loop, as a constant velocity in the character's space (+X left, +Z forwards). It is in
    /// metres a second for legs of [`REFERENCE_LEG_LENGTH`], and is zero for a clip that plays once.
    pub velocity: Vec3,
    /// Present if the clip is a gait: a loop that walks or runs.
    strides: Option<StrideTiming>,
    pub(super) face: Option<FaceTrack>,
}

impl Clip {
    /// Bakes a retargeted animation. A loop has its root motion extracted into `velocity`, so that it plays in place. A
    /// clip that plays once keeps its root motion in the hips, and so moves away from where it starts.
    pub fn new(animation: &RetargetedAnimation, looping: bool) -> Self {
        let gait = GaitAnalysis::new(animation, looping);
        let keys = (0..animation.frames.len()).map(|index| bake_key(animation, &gait, index)).collect();
        Self {
            velocity: gait.velocity * REFERENCE_LEG_LENGTH / animation.skeleton.leg_length(),
            strides: gait.strides,
            ..Self::from_keys(keys, animation.duration, looping)
        }
    }

    /// A clip without root motion. There must be at least two `keys`, evenly spaced over `duration` seconds.
    pub fn from_keys(mut keys: Vec<LocalPose>, duration: f32, looping: bool) -> Self {
        for index in 1..keys.len() {
            let (earlier, later) = keys.split_at_mut(index);
            later[0].match_hemispheres(&earlier[index - 1]);
        }
        Self { keys, duration, looping, velocity: Vec3::ZERO, strides: None, face: None }
    }

    /// A still clip that holds both hands in one shape.
    pub(super) fn from_hand_shape(curls: hands::FingerCurls) -> Self {
        let mut key = LocalPose::new(Bone::COUNT, PoseChannel::MOTION_COUNT);
        hands::set_shape(&mut key, curls);
        Self::from_keys(vec![key; 2], 1.0, true)
    }

    /// The memory that the keys take.
    pub fn memory_bytes(&self) -> usize {
        self.keys.iter().map(LocalPose::memory_bytes).sum::<usize>()
            + self.face.as_ref().map_or(0, FaceTrack::memory_bytes)
    }

    /// Finds the keys on either side of `time`, in seconds, for [`LocalPose::set_weighted_sum`] to blend in with
    /// `weight`. Outside its duration a loop wraps round, and any other clip holds its first or last key.
    #[inline]
    pub fn sample(&self, time: f64, weight: f32) -> WeightedSample<'_> {
        let (index, fraction) = self.key_before(time);
        WeightedSample { from: &self.keys[index], to: &self.keys[index + 1], fraction, weight }
    }

    /// Calls `visit` with the clip's expressions and gaze at `time`, if it has any.
    pub(super) fn sample_face(&self, time: f64, visit: impl FnMut(FaceTarget)) {
        if let Some(face) = &self.face {
            let (index, fraction) = self.key_before(time);
            face.sample(index, fraction, visit);
        }
    }

    /// The index of the key before `time`, and how far `time` is towards the next key, from 0 to 1.
    #[inline]
    fn key_before(&self, time: f64) -> (usize, f32) {
        let progress = time / f64::from(self.duration);
        let progress = if self.looping { progress - progress.floor() } else { progress.clamp(0.0, 1.0) };
        let fractional_index = progress as f32 * (self.keys.len() - 1) as f32;
        let index = (fractional_index as usize).min(self.keys.len() - 2);
        (index, fractional_index - index as f32)
    }

    /// If the clip is a gait, the seconds from one strike of the left foot to the next.
    pub(super) fn stride_duration(&self) -> Option<f32> {
        self.strides.map(|strides| self.duration / strides.count)
    }

    /// If the clip is a gait, the time in seconds at which it is `phase` strides past the first strike of its left
    /// foot.
    pub(super) fn time_at_phase(&self, phase: f64) -> Option<f64> {
        let first_strike = self.strides?.first_strike;
        Some(f64::from(first_strike) + phase * f64::from(self.stride_duration()?))
    }
}

/// Converts the frame at `index` into a key: removes the root motion, and fills in the contact channels.
fn bake_key(animation: &RetargetedAnimation, gait: &GaitAnalysis, index: usize) -> LocalPose {
    let RetargetedAnimation { skeleton, frames, .. } = animation;
    let frame = &frames[index];
    // The root is taken to travel at a constant velocity, so any surge or sway stays in the hips.
    let root_position = gait.root_motion * index as f32 / (frames.len() - 1) as f32;

    let mut key = LocalPose::new(Bone::COUNT, PoseChannel::MOTION_COUNT);
    // A finger bone that the animation's rig lacks stays relaxed. Any other missing bone is read from its stand-in.
    hands::relax(&mut key);
    let is_animated = |bone: Bone| skeleton.present[bone] || bone.phalanx().is_none();
    key.read_world_pose(skeleton, frame, Rigid::upright(root_position, 0.0), is_animated);

    for side in Side::BOTH {
        let wrist_height = frame.positions[Bone::LeftHand.on(side)].y / skeleton.leg_length();
        key[PoseChannel::LeftHandSupport.on(side)] =
            smoothstep(FREE_WRIST_HEIGHT, SUPPORTING_WRIST_HEIGHT, wrist_height);
        key[PoseChannel::LeftSwing.on(side)] = gait.swing[side as usize][index];
    }
    key[PoseChannel::Stepping] = f32::from(gait.takes_steps);
    key
}
