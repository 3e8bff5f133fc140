//! Normalises raw motion capture.
//!
//! A capture may start anywhere in its studio, face any way and have any axis up. Its file does not say where the floor
//! is, or which rotation of a foot is flat. All of these are estimated from the motion itself.

use glam::{Quat, Vec3};

use crate::humanoid::reference::nearest_axis;
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, horizontal, rotation_between};

/// A shin counts as upright if the cosine of its tilt is above this, which is a tilt of about 25°.
const UPRIGHT_SHIN_COSINE: f32 = 0.9;

/// Changes `frames` so that the performer starts over the origin, stands on y = 0 with flat feet, and faces +Z on
/// average. There must be at least one frame.
pub fn normalise(frames: &mut [WorldPose], skeleton: &ScaledSkeleton) {
    let turn = standard_orientation(frames);
    for frame in frames.iter_mut() {
        frame.transform(Rigid::new(Vec3::ZERO, turn));
    }
    for side in Side::BOTH {
        flatten_foot(frames, side);
    }

    // The floor is the 20th percentile of the lower sole's height, which neither jumps nor glitches can shift.
    let mut sole_heights: Vec<f32> = frames.iter().map(|frame| frame.lowest_sole(skeleton)).collect();
    sole_heights.sort_by(f32::total_cmp);
    let floor = sole_heights[sole_heights.len() / 5];
    let origin = frames[0].positions[Bone::Hips].with_y(floor);
    for frame in frames {
        frame.transform(Rigid::new(-origin, Quat::IDENTITY));
    }
}

/// The rotation that brings the capture's up axis to +Y, and the mean heading of the hips to +Z.
fn standard_orientation(frames: &[WorldPose]) -> Quat {
    let summed_hips_axis = |axis: Vec3| frames.iter().map(|frame| frame.rotations[Bone::Hips] * axis).sum::<Vec3>();
    let hips_upright = rotation_between(nearest_axis(summed_hips_axis(Vec3::Y)), Vec3::Y);

    // If the hips' up is not +Y, either the file has another axis up or the performer lies down throughout. The other
    // axis is taken as up only if the lower foot's height varies less along that axis than along Y.
    let candidate_up = hips_upright.conjugate() * Vec3::Y;
    let candidate_is_up = lower_foot_range(frames, candidate_up) < lower_foot_range(frames, Vec3::Y);
    let upright = if candidate_is_up { hips_upright } else { Quat::IDENTITY };

    let heading = horizontal(upright * summed_hips_axis(Vec3::Z));
    rotation_between(heading, Vec3::Z) * upright
}

/// How much the height of the lower foot varies over the capture, in metres, if the unit vector `up` is up.
fn lower_foot_range(frames: &[WorldPose], up: Vec3) -> f32 {
    let lower_foot =
        |frame: &WorldPose| frame.positions[Bone::LeftFoot].dot(up).min(frame.positions[Bone::RightFoot].dot(up));
    let highest = frames.iter().map(lower_foot).fold(f32::MIN, f32::max);
    let lowest = frames.iter().map(lower_foot).fold(f32::MAX, f32::min);
    highest - lowest
}

/// Removes a constant tilt from one foot, so that the foot is flat, on average, while it is planted.
///
/// Of the frames in which the shin is upright, the 33% in which the ankle is lowest count as planted. If there are
/// no such frames, the foot is left alone.
fn flatten_foot(frames: &mut [WorldPose], side: Side) {
    let [_, shin, foot] = Limb::Leg(side).bones();
    let mut standing: Vec<&WorldPose> =
        frames.iter().filter(|frame| (frame.rotations[shin] * Vec3::Y).y > UPRIGHT_SHIN_COSINE).collect();
    standing.sort_by(|a, b| a.positions[foot].y.total_cmp(&b.positions[foot].y));
    let planted = &standing[..standing.len() / 3];
    let up_in_foot_space = planted.iter().map(|frame| frame.rotations[foot].conjugate() * Vec3::Y).sum();
    let correction = rotation_between(Vec3::Y, up_in_foot_space);
    for frame in frames {
        frame.rotations[foot] *= correction;
        frame.rotations[Bone::LeftToes.on(side)] *= correction;
    }
}
