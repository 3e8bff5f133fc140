//! The core of any animation runtime: sample, blend, and compose.

use std::hint::black_box;

use glam::{Affine3A, Quat, Vec3};

use crate::animation::{Clip, LocalPose};
use crate::math::Rigid;

const JOINTS: usize = 67;
const SECONDS: usize = 2;
const KEYS_A_SECOND: usize = 30;

/// Four clips in which every joint turns, on a skeleton as large as Ready Player Me's.
pub struct Blending {
    clips: [Clip; 4],
    parents: Vec<Option<usize>>,
    offsets: Vec<Vec3>,
    time: f64,
    pose: LocalPose,
    joints: Vec<Rigid>,
    matrices: Vec<Affine3A>,
}

impl Default for Blending {
    fn default() -> Self {
        let key = |clip: usize, key: usize| {
            let mut pose = LocalPose::new(JOINTS, 0);
            for joint in 0..JOINTS {
                let angle = |rate: usize| (key as f32 * 0.1 * rate as f32 + (joint + 7 * clip) as f32).sin() * 0.4;
                pose.set(joint, Rigid::new(Vec3::ZERO, Quat::from_scaled_axis(Vec3::from([1, 2, 3].map(angle)))));
            }
            pose
        };
        let clip = |clip: usize| {
            Clip::from_keys((0..=SECONDS * KEYS_A_SECOND).map(|index| key(clip, index)).collect(), SECONDS as f32, true)
        };
        // Chains of four, like limbs and fingers.
        let parent =
            |joint: usize| joint.checked_sub(1).map(|before| if before % 4 == 0 { before / 3 } else { before });
        Self {
            clips: std::array::from_fn(clip),
            parents: (0..JOINTS).map(parent).collect(),
            offsets: vec![Vec3::Y * 0.1; JOINTS],
            time: 0.0,
            pose: LocalPose::new(JOINTS, 0),
            joints: vec![Rigid::IDENTITY; JOINTS],
            matrices: vec![Affine3A::IDENTITY; JOINTS],
        }
    }
}

impl Blending {
    pub fn frame(&mut self) {
        self.time += 1.0 / super::RATE;
        self.pose.sum(self.clips.iter().zip([0.4, 0.3, 0.2, 0.1]).map(|(clip, weight)| clip.sample(self.time, weight)));
        let place = |joint: usize, local: Rigid| Rigid::new(self.offsets[joint] + local.position, local.rotation);
        self.pose.compose(&self.parents, Rigid::IDENTITY, place, &mut self.joints);
        self.matrices.iter_mut().zip(&self.joints).for_each(|(matrix, joint)| *matrix = joint.affine());
        black_box(&self.matrices);
    }
}
