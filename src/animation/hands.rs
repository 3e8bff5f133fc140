//! Procedural hand shapes, each made from one curl value per finger.
//!
//! Fingers are numbered from the thumb (0) to the little finger (4). The three bones of a finger, its phalanges, are
//! numbered from the palm (0) to the tip (2).

use glam::{Quat, Vec3};

use super::LocalPose;
use crate::humanoid::{Bone, Side};
use crate::math::Rigid;

/// How far each finger curls: 0 is straight and 1 is a fist. The thumb also goes down to -1, which is a thumbs-up.
pub type FingerCurls = [f32; 5];

const THUMB: usize = 0;
const RELAXED: FingerCurls = [0.25, 0.16, 0.22, 0.27, 0.3];

/// The built-in hand shapes, by the clip names that a graph uses for them.
pub const SHAPES: [(&str, FingerCurls); 6] = [
    ("hand_open", [0.0; 5]),
    ("hand_relaxed", RELAXED),
    ("hand_fist", [1.0; 5]),
    ("hand_point", [1.0, 0.0, 1.0, 1.0, 1.0]),
    ("hand_pinch", [0.68, 0.55, 0.25, 0.22, 0.2]),
    ("hand_thumbs_up", [-1.0, 1.0, 1.0, 1.0, 1.0]),
];

/// The rotation of each phalanx of the left thumb in a thumbs-up, as axis times angle in radians.
const RAISED_THUMB: [Vec3; 3] = [Vec3::new(0.0, -0.25, 0.0), Vec3::new(0.0, -0.25, 0.0), Vec3::new(0.0, -0.3, 0.0)];
/// The rotation of each phalanx of the left thumb in a fist, as axis times angle in radians. The thumb swings under the
/// palm, then folds across the fingers.
const FIST_THUMB: [Vec3; 3] =
    [Vec3::new(0.47, 0.15, -0.45), Vec3::new(0.23, 0.62, -0.23), Vec3::new(0.31, 0.85, -0.31)];
/// The bend of each phalanx of the other four fingers in a fist, in radians.
const FIST_FINGER_ANGLES: [f32; 3] = [1.4, 1.65, 1.05];

/// Gives both hands of `pose` the relaxed shape.
pub fn relax(pose: &mut LocalPose) {
    set_shape(pose, RELAXED);
}

/// Gives both hands of `pose` the same shape.
pub fn set_shape(pose: &mut LocalPose, curls: FingerCurls) {
    for side in Side::BOTH {
        for (finger, curl) in curls.into_iter().enumerate() {
            for (phalanx, bone) in Bone::finger(side, finger).into_iter().enumerate() {
                pose.set(bone as usize, Rigid::new(Vec3::ZERO, curl_rotation(side, finger, phalanx, curl)));
            }
        }
    }
}

/// The rotation of one phalanx in its parent's space when its finger has this `curl`, as in [`FingerCurls`].
pub fn curl_rotation(side: Side, finger: usize, phalanx: usize, curl: f32) -> Quat {
    // Only the thumb's curl is ever negative.
    let left_rotation = if curl < 0.0 {
        RAISED_THUMB[phalanx] * -curl
    } else if finger == THUMB {
        FIST_THUMB[phalanx] * curl
    } else {
        Vec3::NEG_Z * FIST_FINGER_ANGLES[phalanx] * curl
    };
    // Mirroring to the right hand keeps the rotation about X, and reverses those about Y and Z.
    Quat::from_scaled_axis((left_rotation * side.sign()).with_x(left_rotation.x))
}
