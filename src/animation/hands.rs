//! Hand shapes, made from how far each finger curls.

use glam::{Quat, Vec3};

use super::LocalPose;
use crate::humanoid::{Bone, Side};
use crate::math::Rigid;

/// From the thumb to the little finger; 0 is straight and 1 is a fist. At -1 a thumb is raised.
pub type Curls = [f32; 5];

const RELAXED: Curls = [0.25, 0.16, 0.22, 0.27, 0.3];
pub const SHAPES: [(&str, Curls); 6] = [
    ("hand_open", [0.0; 5]),
    ("hand_relaxed", RELAXED),
    ("hand_fist", [1.0; 5]),
    ("hand_point", [1.0, 0.0, 1.0, 1.0, 1.0]),
    ("hand_pinch", [0.68, 0.55, 0.25, 0.22, 0.2]),
    ("hand_thumbs_up", [-1.0, 1.0, 1.0, 1.0, 1.0]),
];

/// How each joint of a raised left thumb is turned, as axis times angle.
const RAISED_THUMB: [Vec3; 3] = [Vec3::new(0.0, -0.25, 0.0), Vec3::new(0.0, -0.25, 0.0), Vec3::new(0.0, -0.3, 0.0)];

pub fn relax(pose: &mut LocalPose) {
    shape(pose, RELAXED);
}

/// Gives both hands the same shape.
pub fn shape(pose: &mut LocalPose, curls: Curls) {
    for side in Side::BOTH {
        for (finger, curl) in curls.into_iter().enumerate() {
            for (phalanx, bone) in Bone::finger(side, finger).into_iter().enumerate() {
                pose.set(bone as usize, Rigid::new(Vec3::ZERO, curled(side, finger, phalanx, curl)));
            }
        }
    }
}

/// One bone's rotation in its parent.
pub fn curled(side: Side, finger: usize, phalanx: usize, curl: f32) -> Quat {
    let turn = if curl < 0.0 { RAISED_THUMB[phalanx] * -curl } else { fist(finger, phalanx) * curl };
    // A mirror keeps turns about X and reverses the others.
    Quat::from_scaled_axis((turn * side.sign()).with_x(turn.x))
}

/// How a joint of the left hand is turned in a fist, as axis times angle.
fn fist(finger: usize, phalanx: usize) -> Vec3 {
    if finger == 0 {
        // The thumb swings under the palm, then folds across the fingers.
        [Vec3::new(0.47, 0.15, -0.45), Vec3::new(0.23, 0.62, -0.23), Vec3::new(0.31, 0.85, -0.31)][phalanx]
    } else {
        Vec3::NEG_Z * [1.4, 1.65, 1.05][phalanx]
    }
}
