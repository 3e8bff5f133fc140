//! Sends the wearer's bones and expressions as VMC messages, once a frame.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use glam::{Quat, Vec3};
use strum::VariantArray;

use super::bind_nonblocking;
use super::bundle_writer::BundleWriter;
use super::conventions::{EXPRESSIONS, SHAPE_NAMES, flip_handedness, unity_bone_name};
use crate::humanoid::{Bone, PerBone};
use crate::math::Rigid;
use crate::settings::StreamAddress;
use crate::simulation::{Simulation, Subject};
use crate::tracking::{FaceShape, TURN_AROUND};

// The three arguments of the status message, `/VMC/Ext/OK`.
const AVATAR_LOADED: i32 = 1;
const CALIBRATION_FINISHED: i32 = 3;
const NORMAL_CALIBRATION_MODE: i32 = 0;

const NO_NUMBERS: [i32; 0] = [];

/// The bones' names are built once, so that a frame does not allocate.
static UNITY_BONE_NAMES: LazyLock<PerBone<String>> = LazyLock::new(|| PerBone::from_fn(unity_bone_name));

/// Sends to one address.
pub struct VmcSender {
    socket: UdpSocket,
    destination: SocketAddr,
    writer: BundleWriter,
    /// Whether the last frame could not be sent. Only the first failure of a series is logged.
    pub failing: bool,
    /// Whether even a VRM's bones are sent normalised.
    normalised: bool,
}

impl VmcSender {
    /// Resolves `address`, and opens a socket that can reach it.
    pub fn open(address: &StreamAddress, normalised: bool) -> Result<Self> {
        let failure_message = || format!("cannot send VMC to {address}; check `vmc` under [stream]");
        let destination = address.resolve().with_context(failure_message)?;
        // If the destination is this computer, the socket is bound to loopback so that it is not open to the network.
        let local_ip: IpAddr = match destination.ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(ip) if ip.is_loopback() => ip.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let any_port = 0;
        let socket = bind_nonblocking(SocketAddr::new(local_ip, any_port)).with_context(failure_message)?;
        Ok(Self { socket, destination, writer: BundleWriter::default(), failing: false, normalised })
    }

    /// Sends the wearer's current pose and expressions, with `seconds` as their time.
    pub fn send_frame(&mut self, simulation: &Simulation, seconds: f32) {
        write_frame(&mut self.writer, simulation, self.normalised, seconds);
        let result = self.writer.encode_packets(|packet| self.socket.send_to(packet, self.destination).map(drop));
        match result {
            // `WouldBlock` means that the socket's buffer is full, which costs only the rest of this frame.
            Err(error) if error.kind() != ErrorKind::WouldBlock => {
                if !self.failing {
                    tracing::warn!("cannot send VMC to {}: {error}", self.destination);
                }
                self.failing = true;
            }
            _ => self.failing = false,
        }
    }
}

/// Writes all the messages of one frame.
fn write_frame(writer: &mut BundleWriter, simulation: &Simulation, normalised: bool, seconds: f32) {
    writer.begin_frame();
    writer.write("/VMC/Ext/OK", None, [AVATAR_LOADED, CALIBRATION_FINISHED, NORMAL_CALIBRATION_MODE]);
    writer.write("/VMC/Ext/T", None, [seconds]);
    let wearer = simulation.subject(None);
    // The root is the origin of tracking space, so it carries all the movement that comes from the sticks. A receiver
    // that ignores the root sees only the wearer's real movement, and keeps the avatar in its camera's view.
    let world_from_root = simulation.tracking_origin();
    write_root(writer, world_from_root, wearer.skeleton.scale);
    let is_raw = wearer.avatar.model.vrm.is_some() && !normalised;
    for bone in Bone::all() {
        let pose = if is_raw {
            raw_bone(wearer, world_from_root, bone)
        } else {
            normalised_bone(wearer, world_from_root, bone)
        };
        if let Some(pose) = pose {
            write_pose(writer, "/VMC/Ext/Bone/Pos", &UNITY_BONE_NAMES[bone], pose);
        }
    }
    for (name, weight) in wearer.face.expressions() {
        if let Some(names) = EXPRESSIONS.iter().find(|names| names.vrm1 == name) {
            writer.write("/VMC/Ext/Blend/Val", Some(names.vrm0), [weight]);
        }
    }
    for (&shape, name) in FaceShape::VARIANTS.iter().zip(&*SHAPE_NAMES) {
        writer.write("/VMC/Ext/Blend/Val", Some(name), [wearer.face.tracked_weight(shape)]);
    }
    writer.write("/VMC/Ext/Blend/Apply", None, NO_NUMBERS);
}

/// Writes the transform that holds the whole avatar, which is worn at `avatar_scale` times its own size.
///
/// VirtualMotionCapture scales the room and not the avatar, so the protocol's lengths are at the avatar's own size, and
/// its scale is the room's. An offset follows the scale, and is zero here.
fn write_root(writer: &mut BundleWriter, world_from_root: Rigid, avatar_scale: f32) {
    let Rigid { position, rotation } = flip_handedness(world_from_root);
    let [x, y, z] = (position / avatar_scale).to_array();
    let [qx, qy, qz, qw] = rotation.to_array();
    let scale = avatar_scale.recip();
    writer.write("/VMC/Ext/Root/Pos", Some("root"), [x, y, z, qx, qy, qz, qw, scale, scale, scale, 0.0, 0.0, 0.0]);
}

/// The transform of the file's own node for `bone` in its parent, in axes in which the avatar faces -Z.
///
/// The protocol calls such a bone *raw*. A receiver that has loaded the same file assigns it straight to that node.
fn raw_bone(wearer: Subject, world_from_root: Rigid, bone: Bone) -> Option<Rigid> {
    let humanoid = &wearer.avatar.humanoid;
    let root = world_from_root * TURN_AROUND;
    let local = humanoid.local_in_file(&wearer.avatar.model, wearer.skeleton, wearer.world_pose, root, bone)?;
    let turn = TURN_AROUND * Rigid::new(Vec3::ZERO, humanoid.turn_from_file());
    Some(turn * local * turn.inverse())
}

/// The transform of `bone` in the nearest ancestor that the avatar has, in a skeleton that faces -Z and whose rotations
/// are all the identity in a T-pose.
fn normalised_bone(wearer: Subject, world_from_root: Rigid, bone: Bone) -> Option<Rigid> {
    let humanoid = &wearer.avatar.humanoid;
    let joint = humanoid.joint(bone)?;
    let posed = |bone: Bone| humanoid.posed_bone(wearer.skeleton, wearer.world_pose, bone) * TURN_AROUND;
    let mut ancestors = std::iter::successors(bone.parent(), |ancestor| ancestor.parent());
    let Some((parent, parent_joint)) = ancestors.find_map(|parent| Some((parent, humanoid.joint(parent)?))) else {
        let in_root = world_from_root.inverse() * posed(bone);
        return Some(Rigid::new(in_root.position / wearer.skeleton.scale, in_root.rotation));
    };
    let rotation: Quat = posed(parent).rotation.conjugate() * posed(bone).rotation;
    Some(Rigid::new(TURN_AROUND * (joint - parent_joint), rotation))
}

/// Writes a message with a name, a position and a quaternion, in Unity's space.
fn write_pose(writer: &mut BundleWriter, address: &str, name: &str, pose: Rigid) {
    let Rigid { position, rotation } = flip_handedness(pose);
    let numbers = [position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w];
    writer.write(address, Some(name), numbers);
}
