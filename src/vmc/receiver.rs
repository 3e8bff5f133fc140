//! Decodes the VMC packets that other programs send, and passes on the body trackers and face weights in them.

use glam::{Quat, Vec3};
use rosc::{OscMessage, OscPacket, OscType};

use super::conventions::flip_handedness;
use super::received_face::ReceivedFace;
use super::received_gaze::ReceivedGaze;
use super::received_trackers::ReceivedTrackers;
use crate::humanoid::Side;
use crate::math::Rigid;
use crate::tracking::TrackingFrame;

/// The bytes with which every OSC bundle starts.
const BUNDLE_TAG: &[u8] = b"#bundle";
/// A packet with more bundles than this is ignored. Bundles can nest and decoding them is recursive, so such a packet
/// could overflow the stack.
const MAX_BUNDLES: usize = 200;
/// A quaternion whose length differs from 1 by more than this is not accepted as a rotation.
const QUATERNION_LENGTH_TOLERANCE: f32 = 0.1;
/// A sender from which nothing has arrived for this many seconds has stopped.
const SILENCE_SECONDS: f64 = 2.0;

/// What has been received so far. This type has no socket, and is handed each packet as bytes.
#[derive(Default)]
pub struct VmcReceiver {
    pub trackers: ReceivedTrackers,
    face: ReceivedFace,
    gaze: ReceivedGaze,
    /// When the last packet arrived, unless the sender has stopped.
    heard_at: Option<f64>,
}

impl VmcReceiver {
    /// Takes in one UDP packet that arrived at `now`, in seconds on the clock of `TrackingFrame::time`.
    ///
    /// As the protocol asks, anything that is unknown or malformed is ignored.
    pub fn receive_packet(&mut self, bytes: &[u8], now: f64) {
        let bundle_count = bytes.windows(BUNDLE_TAG.len()).filter(|&window| window == BUNDLE_TAG).count();
        if bundle_count > MAX_BUNDLES {
            return;
        }
        if let Ok((_remainder, packet)) = rosc::decoder::decode_udp(bytes) {
            self.heard_at = Some(now);
            self.handle_packet(&packet, now);
        }
    }

    pub fn is_receiving(&self) -> bool {
        self.heard_at.is_some()
    }

    pub fn ignored_names(&self) -> &[String] {
        &self.face.ignored_names
    }

    /// Handles a message, or every message within a bundle.
    fn handle_packet(&mut self, packet: &OscPacket, now: f64) {
        match packet {
            OscPacket::Message(message) => self.handle_message(message, now),
            OscPacket::Bundle(bundle) => {
                for inner in &bundle.content {
                    self.handle_packet(inner, now);
                }
            }
        }
    }

    fn handle_message(&mut self, message: &OscMessage, now: f64) {
        match (message.addr.as_str(), message.args.as_slice()) {
            ("/VMC/Ext/Tra/Pos", [OscType::String(serial), numbers @ ..]) => {
                if let Some(pose) = read_pose(numbers) {
                    self.trackers.update(serial, pose, now);
                }
            }
            ("/VMC/Ext/Blend/Val", [OscType::String(name), numbers @ ..]) => {
                if let Some([weight]) = read_floats(numbers) {
                    self.face.set_weight(name, weight);
                }
            }
            ("/VMC/Ext/Blend/Apply", _) => self.face.commit(now),
            ("/VMC/Ext/Bone/Pos", [OscType::String(bone), numbers @ ..]) if bone == "LeftEye" || bone == "RightEye" => {
                if let Some(pose) = read_pose(numbers) {
                    self.gaze.set_eye(if bone == "LeftEye" { Side::Left } else { Side::Right }, pose.rotation);
                }
            }
            ("/VMC/Ext/Set/Eye", [OscType::Int(enabled), numbers @ ..]) => {
                // The point is relative to the head.
                let point = read_floats(numbers).filter(|_| *enabled != 0).map(Vec3::from_array);
                let pose = point.map(|point| flip_handedness(Rigid::new(point, Quat::IDENTITY)));
                self.gaze.towards_point = pose.and_then(|pose| pose.position.try_normalize());
            }
            _ => {}
        }
    }

    /// Adds the received trackers and face to `frame`. Whatever the headset has measured is kept.
    pub fn apply(&mut self, frame: &mut TrackingFrame) {
        self.trackers.apply(frame);
        if self.heard_at.take_if(|time| frame.time - *time > SILENCE_SECONDS).is_some() {
            self.gaze = ReceivedGaze::default();
        }
        frame.gaze = frame.gaze.or(self.gaze.direction());
        self.face.apply(frame);
    }
}

/// Reads a position and a quaternion in Unity's space, and converts them to a pose in tracking space.
fn read_pose(arguments: &[OscType]) -> Option<Rigid> {
    let [x, y, z, quaternion @ ..] = read_floats::<7>(arguments)?;
    let rotation = Quat::from_array(quaternion);
    if (rotation.length() - 1.0).abs() > QUATERNION_LENGTH_TOLERANCE {
        return None;
    }
    Some(flip_handedness(Rigid::new(Vec3::new(x, y, z), rotation.normalize())))
}

/// Reads the first `N` arguments. Returns `None` unless there are that many, and each is a finite float.
fn read_floats<const N: usize>(arguments: &[OscType]) -> Option<[f32; N]> {
    let mut numbers = [0.0; N];
    for (number, argument) in numbers.iter_mut().zip(arguments.get(..N)?) {
        match *argument {
            OscType::Float(value) if value.is_finite() => *number = value,
            _ => return None,
        }
    }
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tracking::{Tracker, TrackerSource};
    use strum::EnumCount;

    const HIPS: usize = Tracker::Hips as usize;

    /// Encodes a message to `/VMC/Ext/{address}`, whose arguments are `name` and then `numbers`.
    fn message(address: &str, name: &str, numbers: &[f32]) -> Vec<u8> {
        let mut args = vec![OscType::String(name.into())];
        args.extend(numbers.iter().copied().map(OscType::Float));
        rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: format!("/VMC/Ext/{address}"), args })).unwrap()
    }

    /// Encodes the message of an unrotated tracker, at a position in Unity's space.
    fn tracker_message(serial: &str, [x, y, z]: [f32; 3]) -> Vec<u8> {
        message("Tra/Pos", serial, &[x, y, z, 0.0, 0.0, 0.0, 1.0])
    }

    /// Encodes a bundle that holds only `packet`.
    fn wrap_in_bundle(packet: &[u8]) -> Vec<u8> {
        let time_tag = 1_u64.to_be_bytes();
        let length = (packet.len() as u32).to_be_bytes();
        [BUNDLE_TAG, b"\0", &time_tag, &length, packet].concat()
    }

    /// A frame at `time` that holds only what `receiver` adds to it.
    fn frame_at(receiver: &mut VmcReceiver, time: f64) -> TrackingFrame {
        let mut frame = TrackingFrame { time, ..TrackingFrame::default() };
        receiver.apply(&mut frame);
        frame
    }

    #[test]
    fn weights_wait_to_be_applied_and_lapse_when_the_sender_stops() {
        let mut receiver = VmcReceiver::default();
        for (name, weight) in [("Joy", 0.5), ("a", 7.0), ("Blink_R", 0.75), ("blink", 0.25), ("Fun", f32::NAN)] {
            receiver.receive_packet(&message("Blend/Val", name, &[weight]), 0.0);
        }
        assert_eq!(frame_at(&mut receiver, 0.0).expressions, [None; 7]);

        receiver.receive_packet(&message("Blend/Apply", "", &[]), 0.0);
        let frame = frame_at(&mut receiver, 0.1);
        assert_eq!(frame.expressions, [Some(0.5), None, None, None, None, Some(0.25), Some(0.75)]);
        assert_eq!(frame.vowels[0], 1.0);
        assert_eq!(frame.gaze, None);

        assert_eq!(frame_at(&mut receiver, 3.0).expressions, [None; 7]);
    }

    #[test]
    fn a_tracker_with_only_a_serial_number_finds_its_joint_by_calibration() {
        let mut receiver = VmcReceiver::default();
        receiver.receive_packet(&tracker_message("LHR-1", [0.0, 1.0, 0.1]), 0.0);
        assert_eq!(frame_at(&mut receiver, 0.0).trackers[HIPS], None);

        let mut joints = [Rigid::IDENTITY; Tracker::COUNT];
        joints[HIPS].position = Vec3::Y;
        receiver.trackers.assign_trackers(&joints);
        // The tracker moves half a metre ahead, which is +Z in Unity's space and -Z in tracking space.
        receiver.receive_packet(&tracker_message("LHR-1", [0.0, 1.0, 0.6]), 0.1);
        let hips = frame_at(&mut receiver, 0.1).trackers[HIPS].unwrap();
        assert!(hips.position.abs_diff_eq(Vec3::new(0.0, 1.0, -0.5), 1e-5));

        assert_eq!(frame_at(&mut receiver, 1.0).trackers[HIPS], None);
    }

    #[test]
    fn a_packet_of_too_many_nested_bundles_is_ignored() {
        const TOO_DEEP: usize = 3000;
        let mut packet = tracker_message("waist", [0.0, 1.0, 0.0]);
        let mut receiver = VmcReceiver::default();
        for depth in 1..=TOO_DEEP {
            packet = wrap_in_bundle(&packet);
            if [3, MAX_BUNDLES, TOO_DEEP].contains(&depth) {
                // The depth serves as the time, so that the tracker of the packet before has timed out.
                let time = depth as f64;
                receiver.receive_packet(&packet, time);
                assert_eq!(frame_at(&mut receiver, time).trackers[HIPS].is_some(), depth < TOO_DEEP);
            }
        }
    }
}
