//! The built-in clip `breathe`: one breath, for an additive layer.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::{Clip, LocalPose, PoseChannel};
use crate::humanoid::Bone;
use crate::math::Rigid;

const SECONDS: f32 = 4.0;
const KEY_COUNT: u8 = 24;

/// The turn of each bone with the lungs full, as a rotation vector in degrees. The chest opens backwards and the
/// shoulders rise. The back, the neck and the arms turn the other way, so that the head, the hips and the hands
/// hardly move.
const INHALED: [(Bone, Vec3); 8] = [
    (Bone::Chest, Vec3::new(0.65, 0.0, 0.0)),
    (Bone::UpperChest, Vec3::new(-1.49, 0.0, 0.0)),
    (Bone::Neck, Vec3::new(1.4, 0.0, 0.0)),
    (Bone::Head, Vec3::new(-0.55, 0.0, 0.0)),
    (Bone::LeftShoulder, Vec3::new(0.0, 0.0, 0.65)),
    (Bone::RightShoulder, Vec3::new(0.0, 0.0, -0.65)),
    (Bone::LeftUpperArm, Vec3::new(0.85, 0.0, -0.65)),
    (Bone::RightUpperArm, Vec3::new(0.85, 0.0, 0.65)),
];

/// A loop that starts with the lungs empty, in the T-pose.
pub fn clip() -> Clip {
    let key = |index: u8| {
        let fullness = (1.0 - (TAU * f32::from(index) / f32::from(KEY_COUNT)).cos()) / 2.0;
        let mut pose = LocalPose::new(Bone::COUNT, PoseChannel::MOTION_COUNT);
        for (bone, degrees) in INHALED {
            pose.set(bone as usize, Rigid::new(Vec3::ZERO, Quat::from_scaled_axis(degrees * fullness.to_radians())));
        }
        pose
    };
    Clip::from_keys((0..=KEY_COUNT).map(key).collect(), SECONDS, true)
}
