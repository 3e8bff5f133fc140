//! The workload at the core of any animation runtime: sample some clips, blend them, and compute the joints' world
//! matrices. It has no graph, IK or physics.

use std::hint::black_box;

use glam::{Affine3A, Quat, Vec3};

use super::FRAME_RATE;
use crate::animation::{Clip, LocalPose};
use crate::math::Rigid;

/// As many joints as a Ready Player Me avatar has.
const JOINT_COUNT: usize = 67;
/// The poses have no float channels, only joints.
const CHANNEL_COUNT: usize = 0;
const CLIP_SECONDS: usize = 2;
const KEYS_PER_SECOND: usize = 30;
const CLIP_WEIGHTS: [f32; 4] = [0.4, 0.3, 0.2, 0.1];

/// A made-up skeleton, and four made-up clips in which all its joints turn.
pub struct BlendingWorkload {
    clips: [Clip; CLIP_WEIGHTS.len()],
    /// The index of each joint's parent, or `None` for the root.
    parents: Vec<Option<usize>>,
    /// Each joint's rest position in its parent's space.
    rest_offsets: Vec<Vec3>,
    /// The time at which the clips are sampled, in seconds.
    time: f64,
    local_pose: LocalPose,
    world_joints: Vec<Rigid>,
    world_matrices: Vec<Affine3A>,
}

impl Default for BlendingWorkload {
    fn default() -> Self {
        Self {
            clips: std::array::from_fn(make_clip),
            parents: (0..JOINT_COUNT).map(parent_of).collect(),
            rest_offsets: vec![Vec3::Y * 0.1; JOINT_COUNT],
            time: 0.0,
            local_pose: LocalPose::new(JOINT_COUNT, CHANNEL_COUNT),
            world_joints: vec![Rigid::IDENTITY; JOINT_COUNT],
            world_matrices: vec![Affine3A::IDENTITY; JOINT_COUNT],
        }
    }
}

impl BlendingWorkload {
    /// Advances by one frame, blends the clips, and computes each joint's world matrix.
    pub fn frame(&mut self) {
        self.time += 1.0 / FRAME_RATE;
        let samples = self.clips.iter().zip(CLIP_WEIGHTS).map(|(clip, weight)| clip.sample(self.time, weight));
        self.local_pose.set_weighted_sum(samples);

        let add_rest_offset =
            |joint: usize, local: Rigid| Rigid::new(self.rest_offsets[joint] + local.position, local.rotation);
        self.local_pose.local_to_world(&self.parents, Rigid::IDENTITY, add_rest_offset, &mut self.world_joints);
        for (matrix, joint) in self.world_matrices.iter_mut().zip(&self.world_joints) {
            *matrix = joint.affine();
        }
        black_box(&self.world_matrices);
    }
}

/// Joins the joints into chains of four, like limbs and fingers. Joint 0 is the root.
fn parent_of(joint: usize) -> Option<usize> {
    let previous = joint.checked_sub(1)?;
    let starts_chain = previous.is_multiple_of(4);
    // A chain branches from an arbitrary earlier joint.
    Some(if starts_chain { previous / 3 } else { previous })
}

fn make_clip(clip_index: usize) -> Clip {
    let keys = (0..=CLIP_SECONDS * KEYS_PER_SECOND).map(|key_index| make_key(clip_index, key_index));
    let looping = true;
    Clip::from_keys(keys.collect(), CLIP_SECONDS as f32, looping)
}

/// One keyframe of a clip. Each joint swings about each axis on a sine wave. The numbers are arbitrary, and only serve
/// to make every axis, joint and clip differ.
fn make_key(clip_index: usize, key_index: usize) -> LocalPose {
    let mut pose = LocalPose::new(JOINT_COUNT, CHANNEL_COUNT);
    for joint in 0..JOINT_COUNT {
        let phase = (joint + 7 * clip_index) as f32;
        let angle = |frequency: f32| (key_index as f32 * 0.1 * frequency + phase).sin() * 0.4;
        let rotation = Quat::from_scaled_axis(Vec3::new(angle(1.0), angle(2.0), angle(3.0)));
        pose.set(joint, Rigid::new(Vec3::ZERO, rotation));
    }
    pose
}
