//! From where the devices are to where the joints are.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;

use glam::{EulerRot, Mat3, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Controller, Hand, Tracker};
use crate::math::{Rigid, align};
use crate::settings::{Degrees, Offset};

/// Devices look along -Z, and bones along +Z.
pub const TURN_AROUND: Rigid = Rigid::new(Vec3::ZERO, Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));
/// The right wrist from the centre of the palm's surface, in the palm pose's space.
const WRIST_FROM_PALM: Vec3 = Vec3::new(0.015, 0.0, 0.06);
const WRIST_JOINT: usize = 1;

/// Wrist settings describe the right hand, and are mirrored for the left.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrackingSettings {
    #[serde(with = "Offset::<Option<Vec3>>")]
    pub wrist_offset: Option<Vec3>,
    #[serde(with = "Degrees::<Option<f32>>")]
    pub wrist_pitch_degrees: Option<f32>,
    #[serde(with = "Degrees::<Option<f32>>")]
    pub wrist_yaw_degrees: Option<f32>,
    #[serde(with = "Degrees::<Option<f32>>")]
    pub wrist_roll_degrees: Option<f32>,
    /// The viewpoint from the avatar's eyes, in the headset's space.
    #[serde(with = "Offset::<Vec3>")]
    pub viewpoint_offset: Vec3,
    /// Added to every tracked height.
    #[serde(with = "Offset::<f32>")]
    pub floor_offset: f32,
    /// Each is used unless it is `false` here.
    pub trackers: BTreeMap<Tracker, bool>,
}

impl TrackingSettings {
    /// The point between the avatar's eyes, turned as its head bone is.
    pub fn eyes(&self, head: Rigid) -> Rigid {
        head * Rigid::new(-self.viewpoint_offset, TURN_AROUND.rotation)
    }

    /// The hand bone of the left (0) or right (1) hand.
    pub fn wrist(&self, hand: &Hand, index: usize) -> Option<Rigid> {
        let right = if index == 0 { -1.0 } else { 1.0 };
        if let Some(joints) = &hand.joints {
            let joint_from_bone = align([Vec3::NEG_X * right, Vec3::Y], [Vec3::NEG_Z, Vec3::Y]);
            return Some(joints[WRIST_JOINT] * Rigid::new(Vec3::ZERO, joint_from_bone));
        }
        let (offset, [pitch, yaw, roll]) = self.hold(hand, right);
        let tilt = Quat::from_euler(EulerRot::XZY, pitch, yaw, roll);
        // Untilted, the fingers point along the grip's -Y and the thumb along its -Z.
        let grip_from_bone = Quat::from_mat3(&Mat3::from_cols(Vec3::Y * right, Vec3::X * right, Vec3::NEG_Z));
        Some(hand.grip? * Rigid::new(offset, tilt * grip_from_bone))
    }

    /// The wrist's place in the grip, and its pitch, yaw and roll in radians. `right` is -1 for the left hand.
    pub fn hold(&self, hand: &Hand, right: f32) -> (Vec3, [f32; 3]) {
        let mirrored = |offset: Vec3| offset.with_x(offset.x * right);
        let (offset, pitch) = usual_hold(hand.controller);
        let usual = hand.palm.map_or(Rigid::new(mirrored(offset), Quat::from_rotation_x(pitch.to_radians())), |palm| {
            palm * Rigid::new(mirrored(WRIST_FROM_PALM), Quat::from_rotation_x(FRAC_PI_2))
        });
        let (pitch, yaw, roll) = usual.rotation.to_euler(EulerRot::XZY);
        let angle = |set: Option<f32>, sign: f32, usual: f32| set.map_or(usual, |degrees| sign * degrees.to_radians());
        let angles = [
            angle(self.wrist_pitch_degrees, 1.0, pitch),
            angle(self.wrist_yaw_degrees, right, yaw),
            angle(self.wrist_roll_degrees, right, roll),
        ];
        (self.wrist_offset.map_or(usual.position, mirrored), angles)
    }
}

/// The right wrist in the grip's space, and the fingers' pitch in degrees. The grip pose is the centre of the fist on
/// every controller, so these differ only by an estimate for the thickness and rake of each handle.
fn usual_hold(controller: Controller) -> (Vec3, f32) {
    match controller {
        Controller::Unknown | Controller::Simple | Controller::Index => (Vec3::new(0.025, 0.06, 0.035), 30.0),
        Controller::Touch | Controller::Pico => (Vec3::new(0.024, 0.056, 0.04), 35.0),
        Controller::MixedReality => (Vec3::new(0.025, 0.054, 0.044), 38.0),
        Controller::Vive => (Vec3::new(0.028, 0.054, 0.046), 40.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingers_and_palm_lie_as_documented_on_both_hands() {
        let hand = Hand { grip: Some(Rigid::IDENTITY), ..Hand::default() };
        for (index, right) in [(0, -1.0), (1, 1.0)] {
            let wrist = TrackingSettings::default().wrist(&hand, index).unwrap();
            assert!(wrist.position.abs_diff_eq(Vec3::new(0.025 * right, 0.06, 0.035), 1e-6));
            assert!((wrist.rotation * Vec3::NEG_X * right).abs_diff_eq(Vec3::new(0.0, -0.866, -0.5), 1e-3));
            assert!((wrist.rotation * Vec3::NEG_Y).abs_diff_eq(Vec3::NEG_X * right, 1e-6));
        }
    }

    #[test]
    fn the_palm_pose_replaces_the_default_and_the_scene_replaces_both() {
        let palm = Rigid::new(Vec3::ZERO, Quat::from_rotation_x(-0.5));
        let hand = Hand { grip: Some(Rigid::IDENTITY), palm: Some(palm), ..Hand::default() };
        let wrist = TrackingSettings::default().wrist(&hand, 1).unwrap();
        assert!((wrist.rotation * Vec3::NEG_X).abs_diff_eq(palm.rotation * Vec3::NEG_Z, 1e-5));
        assert!(wrist.position.abs_diff_eq(palm * WRIST_FROM_PALM, 1e-6));
        let set =
            TrackingSettings { wrist_offset: Some(Vec3::Y), wrist_pitch_degrees: Some(0.0), ..Default::default() };
        let wrist = set.wrist(&hand, 1).unwrap();
        assert!(wrist.position == Vec3::Y && (wrist.rotation * Vec3::NEG_X).abs_diff_eq(Vec3::NEG_Y, 1e-5));
    }
}
