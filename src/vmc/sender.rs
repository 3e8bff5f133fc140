//! Sends the wearer's bones and expressions as VMC messages, once a frame.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::LazyLock;

use anyhow::{Context, Result};

use super::bind_nonblocking;
use super::bundle_writer::BundleWriter;
use super::conventions::{EXPRESSIONS, flip_handedness, unity_bone_name};
use crate::humanoid::{Bone, PerBone};
use crate::math::Rigid;
use crate::settings::StreamAddress;
use crate::simulation::Simulation;
use crate::tracking::TURN_AROUND;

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
    failing: bool,
}

impl VmcSender {
    /// Resolves `address`, and opens a socket that can reach it.
    pub fn open(address: &StreamAddress) -> Result<Self> {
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
        Ok(Self { socket, destination, writer: BundleWriter::default(), failing: false })
    }

    /// Sends the wearer's current pose and expressions, with `seconds` as their time.
    pub fn send_frame(&mut self, simulation: &Simulation, seconds: f32) {
        write_frame(&mut self.writer, simulation, seconds);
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
fn write_frame(writer: &mut BundleWriter, simulation: &Simulation, seconds: f32) {
    writer.begin_frame();
    writer.write("/VMC/Ext/OK", None, [AVATAR_LOADED, CALIBRATION_FINISHED, NORMAL_CALIBRATION_MODE]);
    writer.write("/VMC/Ext/T", None, [seconds]);
    write_skeleton(writer, simulation);
    for names in EXPRESSIONS {
        writer.write("/VMC/Ext/Blend/Val", Some(names.vrm0), [simulation.expression(names.vrm1)]);
    }
    writer.write("/VMC/Ext/Blend/Apply", None, NO_NUMBERS);
}

/// Writes the world pose of the protocol's root (the transform that holds the whole avatar), and then each bone that
/// the avatar has, relative to its parent.
fn write_skeleton(writer: &mut BundleWriter, simulation: &Simulation) {
    // The root is the origin of tracking space, so it carries all the movement that comes from the sticks. A receiver
    // that ignores the root sees only the wearer's real movement, and keeps the avatar in its camera's view.
    let world_from_root = simulation.tracking_origin();
    write_pose(writer, "/VMC/Ext/Root/Pos", "root", world_from_root);

    // The simulation's bones face +Z at rest. The protocol's bones face ahead, which is -Z before the conversion to
    // Unity's space, so each bone gets a half turn.
    let world_pose = |bone: Bone| Some(simulation.bone(bone)? * TURN_AROUND);
    for bone in Bone::all() {
        let Some(world_from_bone) = world_pose(bone) else { continue };
        // The parent is the nearest ancestor that the avatar has, or the root if there is none.
        let mut ancestors = std::iter::successors(bone.parent(), |ancestor| ancestor.parent());
        let world_from_parent = ancestors.find_map(world_pose).unwrap_or(world_from_root);
        let parent_from_bone = world_from_parent.inverse() * world_from_bone;
        write_pose(writer, "/VMC/Ext/Bone/Pos", &UNITY_BONE_NAMES[bone], parent_from_bone);
    }
}

/// Writes a message with a name, a position and a quaternion, in Unity's space.
fn write_pose(writer: &mut BundleWriter, address: &str, name: &str, pose: Rigid) {
    let Rigid { position, rotation } = flip_handedness(pose);
    let numbers = [position.x, position.y, position.z, rotation.x, rotation.y, rotation.z, rotation.w];
    writer.write(address, Some(name), numbers);
}
