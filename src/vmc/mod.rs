//! The VMC protocol (protocol.vmc.info): the body and face out, and trackers and face weights in, as OSC over UDP.

mod names;
mod performance;
mod receiver;

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use anyhow::{Context, Result};
use strum::EnumCount;

pub use receiver::Heard;

use crate::math::Rigid;
use crate::settings::{Address, StreamSettings};
use crate::simulation::Simulation;
use crate::tracking::{Tracker, TrackerOffsets, TrackingFrame};
use performance::Performance;

/// A flood must not hold up the frame. A sender that does not bundle needs about 130.
const MOST_PACKETS_A_FRAME: usize = 1000;

/// By default it has no socket, and does nothing.
#[derive(Default)]
pub struct Stream {
    outlet: Option<(UdpSocket, SocketAddr, Performance)>,
    inlet: Option<(UdpSocket, Vec<u8>)>,
    heard: Heard,
    failing: bool,
}

impl Stream {
    /// A half that cannot be opened is reported, and the other goes on.
    pub fn open(settings: &StreamSettings) -> Self {
        let report = |error: &anyhow::Error| tracing::error!("{error:#}");
        Self {
            outlet: settings.vmc.as_ref().and_then(|address| outlet(address).inspect_err(report).ok()),
            inlet: settings.vmc_listen.as_ref().and_then(|address| inlet(address).inspect_err(report).ok()),
            ..Self::default()
        }
    }

    /// Adds what has come to `frame`. It never waits.
    pub fn receive(&mut self, frame: &mut TrackingFrame) {
        let Some((socket, packet)) = &mut self.inlet else { return };
        for _ in 0..MOST_PACKETS_A_FRAME {
            let Ok(length) = socket.recv(packet) else { break };
            self.heard.hear(&packet[..length], frame.time);
        }
        self.heard.apply(frame);
    }

    /// Finds which of the received trackers is on which of `joints`.
    pub fn assign_trackers(&mut self, joints: &[Rigid; Tracker::COUNT]) -> TrackerOffsets {
        self.heard.assign_trackers(joints)
    }

    pub fn send(&mut self, simulation: &Simulation, seconds: f64) {
        let Some((socket, address, performance)) = &mut self.outlet else { return };
        let sent = performance.tell(simulation, seconds as f32, |packet| socket.send_to(packet, *address).map(drop));
        let fault = sent.err().filter(|error| error.kind() != ErrorKind::WouldBlock);
        if !std::mem::replace(&mut self.failing, fault.is_some())
            && let Some(error) = fault
        {
            tracing::warn!("cannot send VMC to {address}: {error}");
        }
    }
}

fn outlet(address: &Address) -> Result<(UdpSocket, SocketAddr, Performance)> {
    let failed = || format!("cannot send VMC to {address}; check `vmc` under [stream]");
    let target = address.resolve().with_context(failed)?;
    let own: IpAddr = match target.ip() {
        IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(ip) if ip.is_loopback() => ip.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    Ok((bind((own, 0).into()).with_context(failed)?, target, Performance::default()))
}

fn inlet(address: &Address) -> Result<(UdpSocket, Vec<u8>)> {
    let failed =
        || format!("cannot listen for VMC on {address}; choose another port, or close the program that has it");
    Ok((address.resolve().and_then(bind).with_context(failed)?, vec![0; 1 << 16]))
}

fn bind(address: SocketAddr) -> std::io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}
