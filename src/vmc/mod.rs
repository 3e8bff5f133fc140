//! Exchanges motion with other programs over the Virtual Motion Capture (VMC) protocol, which is described at
//! protocol.vmc.info. Its messages are Open Sound Control (OSC) over UDP.
//!
//! In: packets with body trackers and face weights, which are added to each `TrackingFrame` before it is simulated.
//! Out: packets with the wearer's bones and expressions, which are read from the `Simulation` after each step.

mod bundle_writer;
mod conventions;
mod received_face;
mod received_gaze;
mod received_trackers;
mod receiver;
mod sender;

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use anyhow::{Context, Result};

pub use receiver::VmcReceiver;

use crate::io::Pending;
use crate::settings::{StreamAddress, StreamSettings};
use crate::simulation::Simulation;
use crate::tracking::{TrackerSource, TrackingFrame};
use sender::VmcSender;

/// The most packets that are read in one frame, so that a flood cannot hold the frame up. A program that sends each
/// message as its own packet sends about 130 a frame.
const MAX_PACKETS_PER_FRAME: usize = 1000;
/// No UDP packet is larger than this.
const MAX_PACKET_BYTES: usize = 1 << 16;

/// Both directions of the protocol. The default value has no socket, and does nothing.
#[derive(Default)]
pub struct VmcStream {
    /// The sockets while they are being opened. Looking a host up can take seconds.
    opening_sender: Option<Pending<Option<VmcSender>>>,
    opening_listener: Option<Pending<Option<VmcListener>>>,
    sender: Option<VmcSender>,
    listener: Option<VmcListener>,
    receiver: VmcReceiver,
}

/// What the panel shows of a stream.
#[derive(Clone, Copy, Default)]
pub struct VmcStatus<'a> {
    pub is_sending: bool,
    pub is_listening: bool,
    /// Whether a packet has arrived lately.
    pub is_receiving: bool,
    /// The expressions that have been received and are not understood.
    pub ignored_names: &'a [String],
}

impl VmcStream {
    /// Starts to open the sockets that `settings` asks for. If one fails, the error is logged and the other still works.
    pub fn open(settings: &StreamSettings) -> Self {
        let log_error = |error: &anyhow::Error| tracing::error!("{error:#}");
        let mut stream = Self::default();
        if let Some(address) = settings.vmc.clone() {
            let normalised = settings.vmc_normalised;
            let open = move || VmcSender::open(&address, normalised).inspect_err(log_error).ok();
            stream.opening_sender = Some(Pending::spawn(open));
        }
        if let Some(address) = settings.vmc_listen.clone() {
            stream.opening_listener =
                Some(Pending::spawn(move || VmcListener::open(&address).inspect_err(log_error).ok()));
        }
        stream
    }

    /// Takes up each socket that has been opened, after waiting up to `limit` for it.
    pub fn finish_opening(&mut self, limit: Duration) {
        if let Some(sender) = self.opening_sender.as_ref().and_then(|opening| opening.wait(limit)) {
            self.sender = sender;
            self.opening_sender = None;
        }
        if let Some(listener) = self.opening_listener.as_ref().and_then(|opening| opening.wait(limit)) {
            self.listener = listener;
            self.opening_listener = None;
        }
    }

    pub fn status(&self) -> VmcStatus<'_> {
        VmcStatus {
            is_sending: self.sender.as_ref().is_some_and(|sender| !sender.failing),
            is_listening: self.listener.is_some(),
            is_receiving: self.receiver.is_receiving(),
            ignored_names: self.receiver.ignored_names(),
        }
    }

    /// Reads the packets that have arrived, and adds the latest trackers and face weights to `frame`, without waiting.
    pub fn receive(&mut self, frame: &mut TrackingFrame) {
        self.finish_opening(Duration::ZERO);
        let Some(listener) = &mut self.listener else { return };
        for _ in 0..MAX_PACKETS_PER_FRAME {
            let Some(packet) = listener.next_packet() else { break };
            self.receiver.receive_packet(packet, frame.time);
        }
        self.receiver.apply(frame);
    }

    /// The body trackers that have been received.
    pub fn trackers(&mut self) -> &mut impl TrackerSource {
        &mut self.receiver.trackers
    }

    /// Sends the wearer's current pose and expressions, with `seconds` as their time. This never blocks.
    pub fn send(&mut self, simulation: &Simulation, seconds: f64) {
        if let Some(sender) = &mut self.sender {
            sender.send_frame(simulation, seconds as f32);
        }
    }
}

/// The socket on which packets arrive.
struct VmcListener {
    socket: UdpSocket,
    /// Holds the packet that was last read.
    buffer: Vec<u8>,
}

impl VmcListener {
    fn open(address: &StreamAddress) -> Result<Self> {
        let socket = address.resolve().and_then(bind_nonblocking).with_context(|| {
            format!("cannot listen for VMC on {address}; choose another port, or close the program that has it")
        })?;
        Ok(Self { socket, buffer: vec![0; MAX_PACKET_BYTES] })
    }

    /// Reads one packet. Returns `None` if there is none waiting, or the socket reports an error.
    fn next_packet(&mut self) -> Option<&[u8]> {
        let length = self.socket.recv(&mut self.buffer).ok()?;
        Some(&self.buffer[..length])
    }
}

fn bind_nonblocking(address: SocketAddr) -> std::io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}
