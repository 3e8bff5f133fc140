//! Trackers and face weights, out of the packets that other programs send.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use glam::{Quat, Vec3};
use rosc::{OscMessage, OscPacket, OscType};
use strum::EnumCount;

use super::names::{self, EXPRESSIONS};
use crate::math::Rigid;
use crate::tracking::{RawTracker, Tracker, TrackerOffsets, TrackingFrame};

/// What is not sent again within this many seconds is taken to be gone.
const TRACKER_PATIENCE: f64 = 0.5;
const FACE_PATIENCE: f64 = 2.0;
const MOST_TRACKERS: usize = 64;
/// Decoding recurses into bundles, so a packet of nothing else could use up the stack.
const MOST_BUNDLES: usize = 200;
/// How far the eyes turn at full weight, in radians.
const FULL_LOOK: f32 = 0.52;

type Weights = [Option<f32>; EXPRESSIONS.len()];

#[derive(Default)]
pub struct Heard {
    trackers: Vec<RawTracker>,
    /// For each of `trackers`: the joint that its name tells, and when it last came.
    details: Vec<(Option<Tracker>, f64)>,
    straps: TrackerOffsets,
    /// Weights wait here for the message that applies them.
    pending: Weights,
    face: Option<(Weights, f64)>,
}

impl Heard {
    /// As the protocol asks, whatever is unknown or malformed is ignored.
    pub fn hear(&mut self, packet: &[u8], seconds: f64) {
        if packet.windows(7).filter(|word| word == b"#bundle").count() <= MOST_BUNDLES
            && let Ok((_, packet)) = rosc::decoder::decode_udp(packet)
        {
            self.unpack(&packet, seconds);
        }
    }

    fn unpack(&mut self, packet: &OscPacket, seconds: f64) {
        match packet {
            OscPacket::Bundle(bundle) => bundle.content.iter().for_each(|packet| self.unpack(packet, seconds)),
            OscPacket::Message(OscMessage { addr, args }) => match (addr.as_str(), args.as_slice()) {
                ("/VMC/Ext/Tra/Pos", [OscType::String(serial), rest @ ..]) => self.place(serial, rest, seconds),
                ("/VMC/Ext/Blend/Val", [OscType::String(name), rest @ ..]) => self.weigh(name, rest),
                ("/VMC/Ext/Blend/Apply", _) => self.face = Some((self.pending, seconds)),
                _ => {}
            },
        }
    }

    fn place(&mut self, serial: &str, arguments: &[OscType], seconds: f64) {
        let Some(numbers) = floats::<7>(arguments) else { return };
        let rotation = Quat::from_slice(&numbers[3..]);
        if (rotation.length() - 1.0).abs() > 0.1 {
            return;
        }
        let place = names::reflected(Rigid::new(Vec3::from_slice(&numbers), rotation.normalize()));
        let id = BuildHasherDefault::<DefaultHasher>::default().hash_one(serial);
        if let Some(known) = self.trackers.iter().position(|tracker| tracker.0 == id) {
            (self.trackers[known].1, self.details[known].1) = (place, seconds);
        } else if self.trackers.len() < MOST_TRACKERS {
            self.trackers.push((id, place));
            self.details.push((names::role(serial), seconds));
        }
    }

    fn weigh(&mut self, name: &str, arguments: &[OscType]) {
        let is_named = |(new, old): &(&str, &str)| name.eq_ignore_ascii_case(new) || name.eq_ignore_ascii_case(old);
        if let Some((index, [weight])) = EXPRESSIONS.iter().position(is_named).zip(floats(arguments)) {
            self.pending[index] = Some(weight.clamp(0.0, 1.0));
        }
    }

    /// Fills in what the headset has not measured itself.
    pub fn apply(&mut self, frame: &mut TrackingFrame) {
        while let Some(gone) = self.details.iter().position(|(_, at)| frame.time - at > TRACKER_PATIENCE) {
            self.trackers.swap_remove(gone);
            self.details.swap_remove(gone);
        }
        let mut joints = self.straps.joints(&self.trackers);
        if self.straps.worn().next().is_none() {
            for (&(_, place), (role, _)) in self.trackers.iter().zip(&self.details) {
                role.iter().for_each(|&role| joints[role as usize] = Some(place));
            }
        }
        frame.trackers.iter_mut().zip(joints).for_each(|(own, heard)| *own = own.or(heard));

        if self.face.take_if(|(_, at)| frame.time - *at > FACE_PATIENCE).is_some() {
            self.pending = Weights::default();
        }
        self.face.iter().for_each(|(weights, _)| show(weights, frame));
    }

    pub fn assign_trackers(&mut self, joints: &[Rigid; Tracker::COUNT]) -> TrackerOffsets {
        self.straps = TrackerOffsets::assign(&self.trackers, joints);
        self.straps
    }
}

fn show(weights: &Weights, frame: &mut TrackingFrame) {
    let [aa, ih, ou, ee, oh, happy, angry, sad, relaxed, surprised, left_lid, right_lid, lids, looks @ ..] = *weights;
    for (shown, heard) in frame.vowels.iter_mut().zip([aa, ih, ou, ee, oh]) {
        *shown = heard.unwrap_or(*shown);
    }
    let shut = |lid: Option<f32>| lid.into_iter().chain(lids).reduce(f32::max);
    frame.expressions = [happy, angry, sad, relaxed, surprised, shut(left_lid), shut(right_lid)];
    // Senders list every preset, so looks that are all zero may only mean that the eyes are not tracked.
    let [left, right, up, down] = looks.map(|weight| weight.unwrap_or(0.0) * FULL_LOOK);
    if left + right + up + down > 0.0 {
        let turn = Quat::from_rotation_y(left - right) * Quat::from_rotation_x(up - down);
        frame.gaze = frame.gaze.or(Some(turn * Vec3::NEG_Z));
    }
}

/// The first `N` arguments, if they are all finite floats.
fn floats<const N: usize>(arguments: &[OscType]) -> Option<[f32; N]> {
    let mut numbers = [0.0; N];
    for (number, argument) in numbers.iter_mut().zip(arguments.get(..N)?) {
        let OscType::Float(value) = *argument else { return None };
        *number = Some(value).filter(|value| value.is_finite())?;
    }
    Some(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn packet(address: &str, name: &str, numbers: &[f32]) -> Vec<u8> {
        let args = [name.into()].into_iter().chain(numbers.iter().map(|&number| number.into())).collect();
        rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: format!("/VMC/Ext/{address}"), args })).unwrap()
    }

    fn frame(heard: &mut Heard, time: f64) -> TrackingFrame {
        let mut frame = TrackingFrame { time, ..TrackingFrame::default() };
        heard.apply(&mut frame);
        frame
    }

    #[test]
    fn weights_wait_to_be_applied_and_lapse_when_the_sender_stops() {
        let mut heard = Heard::default();
        for (name, weight) in [("Joy", 0.5), ("a", 7.0), ("Blink_R", 0.75), ("blink", 0.25), ("Fun", f32::NAN)] {
            heard.hear(&packet("Blend/Val", name, &[weight]), 0.0);
        }
        assert_eq!(frame(&mut heard, 0.0).expressions, [None; 7]);
        heard.hear(&packet("Blend/Apply", "", &[]), 0.0);
        let shown = frame(&mut heard, 0.1);
        assert_eq!(shown.expressions, [Some(0.5), None, None, None, None, Some(0.25), Some(0.75)]);
        assert_eq!((shown.vowels[0], shown.gaze), (1.0, None));
        assert_eq!(frame(&mut heard, 3.0).expressions, [None; 7]);
    }

    #[test]
    fn a_tracker_with_only_a_serial_number_finds_its_joint_by_calibration() {
        let (mut heard, hips) = (Heard::default(), Tracker::Hips as usize);
        heard.hear(&packet("Tra/Pos", "LHR-1", &[0.0, 1.0, 0.1, 0.0, 0.0, 0.0, 1.0]), 0.0);
        assert_eq!(frame(&mut heard, 0.0).trackers[hips], None);
        heard.assign_trackers(&std::array::from_fn(|role| Rigid::upright(Vec3::Y * f32::from(role == hips), 0.0)));
        heard.hear(&packet("Tra/Pos", "LHR-1", &[0.0, 1.0, 0.6, 0.0, 0.0, 0.0, 1.0]), 0.1);
        let joint = frame(&mut heard, 0.1).trackers[hips].unwrap();
        assert!(joint.position.abs_diff_eq(Vec3::new(0.0, 1.0, -0.5), 1e-5));
        assert_eq!(frame(&mut heard, 1.0).trackers[hips], None);
    }

    #[test]
    fn a_packet_of_bundles_within_bundles_is_ignored() {
        let mut bytes = packet("Tra/Pos", "waist", &[0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
        let mut heard = Heard::default();
        for depth in 1..=3000 {
            bytes = [b"#bundle\0\0\0\0\0\0\0\0\x01", &(bytes.len() as u32).to_be_bytes()[..], &bytes].concat();
            if [3, MOST_BUNDLES, 3000].contains(&depth) {
                heard.hear(&bytes, depth as f64);
                assert_eq!(frame(&mut heard, depth as f64).trackers[0].is_some(), depth < 3000);
            }
        }
    }
}
