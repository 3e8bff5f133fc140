//! Converts the poses of the headset and the controllers into those of the avatar's eyes and wrists.
//!
//! A hand bone has the axes of the standard T-pose: the back of the hand faces +Y, the thumb is towards +Z, and the
//! fingers point along -X on the right hand and +X on the left.
//!
//! In OpenXR's grip space, -Z runs through the fist from the little finger to the thumb, +X leaves the back of the
//! right hand, and +Y points roughly at the wrist.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;

use glam::{EulerRot, Mat3, Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Controller, HAND_JOINTS, Hand, Tracker};
use crate::math::{Rigid, align};
use crate::settings::{Degrees, Offset};

/// A half turn about Y. It converts between the axes of a device, which looks along -Z, and a bone, which faces +Z.
pub const TURN_AROUND: Rigid = Rigid::new(Vec3::ZERO, Quat::from_xyzw(0.0, 1.0, 0.0, 0.0));
/// The right wrist's position in the space of OpenXR's palm pose, whose origin is the centre of the palm's surface.
const WRIST_IN_PALM: Vec3 = Vec3::new(0.015, 0.0, 0.06);
/// The wrist's index among a bare hand's joints.
const WRIST_JOINT: usize = 1;

/// The `[tracking]` table: where the wearer's joints are in relation to their devices. The wrist keys describe the
/// right hand, and are mirrored for the left. Their defaults depend on the controller.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrackingSettings {
    /// The wrist's position in the space of the controller's grip pose, in metres.
    #[serde(with = "Offset::<Option<Vec3>>")]
    pub wrist_offset: Option<Vec3>,
    /// How far straight fingers tilt from the grip's -Y towards its -Z.
    #[serde(with = "Degrees::<Option<f32>>")]
    pub wrist_pitch_degrees: Option<f32>,
    /// How far the hand bends towards its back, about the line of the thumb.
    #[serde(with = "Degrees::<Option<f32>>")]
    pub wrist_yaw_degrees: Option<f32>,
    /// The hand's turn about the line of the fingers, which brings the thumb towards where the palm faced.
    #[serde(with = "Degrees::<Option<f32>>")]
    pub wrist_roll_degrees: Option<f32>,
    /// The offset from the avatar's eyes to the wearer's viewpoint, in the headset's space and in metres.
    #[serde(with = "Offset::<Vec3>")]
    pub viewpoint_offset: Vec3,
    /// The metres that are added to every tracked height, to correct a floor that the runtime has wrong.
    #[serde(with = "Offset::<f32>")]
    pub floor_offset: f32,
    /// Switches body trackers off by joint. A tracker is used unless its joint is `false` here.
    pub trackers: BTreeMap<Tracker, bool>,
    /// Whether to use face tracking, from the headset or over VMC. While this is off, takes do not record the face.
    pub face: bool,
}

impl Default for TrackingSettings {
    fn default() -> Self {
        Self {
            wrist_offset: None,
            wrist_pitch_degrees: None,
            wrist_yaw_degrees: None,
            wrist_roll_degrees: None,
            viewpoint_offset: Vec3::ZERO,
            floor_offset: 0.0,
            trackers: BTreeMap::new(),
            face: true,
        }
    }
}

/// Where a wrist is in the space of its controller's grip pose, and how it is turned.
///
/// The angles are intrinsic Euler angles in radians: pitch about X, then yaw about Z (the thumb), then roll about Y (the
/// fingers). When all are zero, the fingers point along the grip's -Y and the thumb along its -Z.
#[derive(Clone, Copy, Debug)]
pub struct WristOffset {
    pub position: Vec3,
    pub pitch: f32,
    pub yaw: f32,
    pub roll: f32,
}

impl TrackingSettings {
    /// Converts the headset's pose to that of the point between the avatar's eyes, facing +Z like the head bone.
    pub fn eyes_pose(&self, headset: Rigid) -> Rigid {
        headset * Rigid::new(-self.viewpoint_offset, TURN_AROUND.rotation)
    }

    /// The pose of the hand bone in tracking space, or `None` if `hand` is not tracked. A controller is tracked better
    /// than the joints that are inferred from it, so joints give only a bare hand's wrist. `side` is 0 for the left
    /// hand, and 1 for the right.
    pub fn wrist_pose(&self, hand: &Hand, side: usize) -> Option<Rigid> {
        let sign = mirror_sign(side);
        if let Some(joints) = hand.joints.as_ref().filter(|_| hand.is_bare()) {
            return Some(wrist_of_joints(joints, side));
        }
        let grip = hand.grip?;
        let offset = self.wrist_offset_for(hand, side);
        let tilt = Quat::from_euler(EulerRot::XZY, offset.pitch, offset.yaw, offset.roll);
        // This turns the bone so that its fingers point along the grip's -Y, and its thumb along the grip's -Z.
        let untilted = Quat::from_mat3(&Mat3::from_cols(Vec3::Y * sign, Vec3::X * sign, Vec3::NEG_Z));
        Some(grip * Rigid::new(offset.position, tilt * untilted))
    }

    /// The offset from the grip of `hand` to its wrist. Each part comes from these settings if they give it, else from
    /// the runtime's palm pose if it is usable, and else from the kind of controller. `side` is 0 for the left hand,
    /// and 1 for the right.
    pub fn wrist_offset_for(&self, hand: &Hand, side: usize) -> WristOffset {
        let sign = mirror_sign(side);
        let mirrored = |position: Vec3| position.with_x(position.x * sign);
        let default = match hand.palm.filter(|&palm| is_usable_palm(palm)) {
            // The fingers point along the palm pose's -Z, which is a quarter turn of pitch from -Y.
            Some(palm) => palm * Rigid::new(mirrored(WRIST_IN_PALM), Quat::from_rotation_x(FRAC_PI_2)),
            None => {
                let right_wrist = typical_right_wrist(hand.controller);
                Rigid::new(mirrored(right_wrist.position), right_wrist.rotation)
            }
        };
        let (default_pitch, default_yaw, default_roll) = default.rotation.to_euler(EulerRot::XZY);
        // A mirror across X leaves pitch as it is, and reverses the other two angles.
        WristOffset {
            position: self.wrist_offset.map_or(default.position, mirrored),
            pitch: self.wrist_pitch_degrees.map_or(default_pitch, f32::to_radians),
            yaw: self.wrist_yaw_degrees.map_or(default_yaw, |degrees| sign * degrees.to_radians()),
            roll: self.wrist_roll_degrees.map_or(default_roll, |degrees| sign * degrees.to_radians()),
        }
    }
}

/// The pose of the hand bone that `joints` give, in their space. `side` is 0 for the left hand, and 1 for the right.
pub fn wrist_of_joints(joints: &[Rigid; HAND_JOINTS], side: usize) -> Rigid {
    // OpenXR's wrist joint has its -Z along the fingers, and its +Y out of the back of the hand.
    let fingers_in_bone = Vec3::NEG_X * mirror_sign(side);
    let joint_from_bone = align([fingers_in_bone, Vec3::Y], [Vec3::NEG_Z, Vec3::Y]);
    joints[WRIST_JOINT] * Rigid::new(Vec3::ZERO, joint_from_bone)
}

/// Whether a palm pose, in the grip's space, is turned as OpenXR's conformance suite requires. A runtime that has no
/// palm pose for a controller may report the grip pose in its place.
pub fn is_usable_palm(palm: Rigid) -> bool {
    const MAX_DEGREES_FROM_GRIP: f32 = 85.0;

    (palm.rotation * Vec3::Y).angle_between(Vec3::NEG_Z) < MAX_DEGREES_FROM_GRIP.to_radians()
}

/// The factor that mirrors the right hand's values for the left hand (`side` 0), and leaves them for the right.
fn mirror_sign(side: usize) -> f32 {
    if side == 0 { -1.0 } else { 1.0 }
}

/// The position and pitch of the right wrist in the grip's space. The grip pose is the centre of the fist on every
/// controller, so the values differ only by an estimate for the thickness and slant of each handle.
fn typical_right_wrist(controller: Controller) -> Rigid {
    let wrist =
        |position: Vec3, pitch_degrees: f32| Rigid::new(position, Quat::from_rotation_x(pitch_degrees.to_radians()));
    match controller {
        Controller::Unknown | Controller::Simple | Controller::BareHand | Controller::Index => {
            wrist(Vec3::new(0.025, 0.06, 0.035), 30.0)
        }
        Controller::Touch | Controller::Pico | Controller::ViveCosmos | Controller::ViveFocus => {
            wrist(Vec3::new(0.024, 0.056, 0.04), 35.0)
        }
        Controller::MixedReality => wrist(Vec3::new(0.025, 0.054, 0.044), 38.0),
        Controller::Vive => wrist(Vec3::new(0.028, 0.054, 0.046), 40.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fingers_and_palm_lie_as_documented_on_both_hands() {
        let hand = Hand { grip: Some(Rigid::IDENTITY), ..Hand::default() };
        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            let wrist = TrackingSettings::default().wrist_pose(&hand, side).unwrap();
            assert!(wrist.position.abs_diff_eq(Vec3::new(0.025 * sign, 0.06, 0.035), 1e-6));
            // The fingers are pitched by 30 degrees from -Y towards -Z, and the palm faces the other hand.
            let fingers = wrist.rotation * Vec3::NEG_X * sign;
            let palm_normal = wrist.rotation * Vec3::NEG_Y;
            assert!(fingers.abs_diff_eq(Vec3::new(0.0, -0.866, -0.5), 1e-3));
            assert!(palm_normal.abs_diff_eq(Vec3::NEG_X * sign, 1e-6));
        }
    }

    #[test]
    fn the_palm_pose_replaces_the_default_and_the_scene_replaces_both() {
        let right_fingers = |wrist: Rigid| wrist.rotation * Vec3::NEG_X;
        let palm = Rigid::new(Vec3::ZERO, Quat::from_rotation_x(-0.5));
        let hand = Hand { grip: Some(Rigid::IDENTITY), palm: Some(palm), ..Hand::default() };
        let wrist = TrackingSettings::default().wrist_pose(&hand, 1).unwrap();
        assert!(right_fingers(wrist).abs_diff_eq(palm.rotation * Vec3::NEG_Z, 1e-5));
        assert!(wrist.position.abs_diff_eq(palm * WRIST_IN_PALM, 1e-6));

        let settings =
            TrackingSettings { wrist_offset: Some(Vec3::Y), wrist_pitch_degrees: Some(0.0), ..Default::default() };
        let wrist = settings.wrist_pose(&hand, 1).unwrap();
        assert_eq!(wrist.position, Vec3::Y);
        assert!(right_fingers(wrist).abs_diff_eq(Vec3::NEG_Y, 1e-5));
    }
}
