//! Keeps the gaze that has been received over VMC, either as a point to look at or as the rotations of the eye bones.

use glam::{Quat, Vec3};

use crate::humanoid::Side;

/// An eye bone that has turned by less than this many radians has not moved.
const MIN_TURN: f32 = 1e-3;

/// Directions are in the headset's space, where ahead is -Z.
#[derive(Default)]
pub struct ReceivedGaze {
    /// The direction of the point that `/VMC/Ext/Set/Eye` has switched on.
    pub towards_point: Option<Vec3>,
    /// Where each eye bone points. A sender lists the eyes even when it does not track them, so an eye is `None` until
    /// it has moved.
    eyes: [Option<Vec3>; 2],
}

impl ReceivedGaze {
    /// `rotation` is the eye bone's, relative to the head.
    pub fn set_eye(&mut self, side: Side, rotation: Quat) {
        let eye = &mut self.eyes[side as usize];
        if eye.is_some() || rotation.xyz().length() > MIN_TURN / 2.0 {
            *eye = Some(rotation * Vec3::NEG_Z);
        }
    }

    /// The gaze as a unit vector, if one has been received.
    pub fn direction(&self) -> Option<Vec3> {
        self.towards_point.or_else(|| self.eyes.iter().flatten().sum::<Vec3>().try_normalize())
    }
}
