//! One OpenXR session.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use ash::vk::Handle;
use glam::UVec2;
use openxr as xr;
use strum::EnumCount;

use super::devices::Devices;
use super::eyes::{EyeSettings, Eyes, Target};
use super::session_state::{Call, Event, SessionState, Status};
use super::{Runtime, STEREO, Session, space};
use crate::gpu::{Gpu, ImageShape};
use crate::math::Rigid;
use crate::tracking::{Tracker, TrackerOffsets, TrackingFrame};

const LOST: &str = "the OpenXR runtime has stopped or lost the headset; start it again, and then this program";

/// The runtime may use the queue in any of these calls, so they belong on the thread that submits frames.
pub struct Headset {
    eyes: Eyes,
    devices: Devices,
    base: xr::Space,
    base_kind: xr::ReferenceSpaceType,
    waiter: xr::FrameWaiter,
    session: Session,
    life: SessionState,
    first_display: Option<xr::Time>,
}

/// A frame that has been waited for, and must now be shown.
#[must_use]
pub struct Moment(xr::FrameState);

impl Moment {
    /// The seconds between displayed frames, as the runtime now paces them.
    pub fn period(&self) -> f64 {
        self.0.predicted_display_period.as_nanos() as f64 / 1e9
    }
}

impl Headset {
    /// `gpu` must have been made by `runtime`.
    pub fn new(runtime: &Runtime, gpu: &Arc<Gpu>, settings: EyeSettings) -> Result<Self> {
        let (instance, device) = gpu.raw_handles();
        let info = xr::vulkan::SessionCreateInfo {
            instance: instance.as_raw() as _,
            physical_device: gpu.adapter.physical.as_raw() as _,
            device: device.as_raw() as _,
            queue_family_index: gpu.adapter.queue_family,
            queue_index: 0,
        };
        // SAFETY: the runtime made these handles, and the guard keeps them alive for as long as the session.
        let (session, waiter, stream) =
            unsafe { runtime.instance.create_session_with_guard(runtime.system, &info, Box::new(gpu.clone())) }?;
        let (base_kind, base) = space::tracking_space(&session)?;
        Ok(Self {
            eyes: Eyes::new(&session, stream, gpu, settings, runtime.extensions.khr_composition_layer_depth)?,
            devices: Devices::new(runtime, &session)?,
            base,
            base_kind,
            waiter,
            session,
            life: SessionState::default(),
            first_display: None,
        })
    }

    /// Of the colour image that [`Self::show`] offers.
    pub fn shape(&self) -> ImageShape {
        self.eyes.shape()
    }

    /// Answers every event that has come. A loss is an error.
    pub fn poll(&mut self) -> Result<Status> {
        self.drain().map_err(|error| explain(error.into()))?;
        if self.life.status == Status::Lost { Err(anyhow!(LOST)) } else { Ok(self.life.status) }
    }

    fn drain(&mut self) -> xr::Result<()> {
        let mut buffer = xr::EventDataBuffer::new();
        while let Some(event) = self.session.instance().poll_event(&mut buffer)? {
            match event {
                xr::Event::SessionStateChanged(change) => self.answer(Event::State(change.state()))?,
                xr::Event::InstanceLossPending(_) => self.answer(Event::InstanceLost)?,
                xr::Event::ReferenceSpaceChangePending(change) if change.reference_space_type() == self.base_kind => {
                    self.answer(Event::Recentre(change.change_time().as_nanos()))?;
                }
                xr::Event::InteractionProfileChanged(_) => self.devices.identify()?,
                xr::Event::VisibilityMaskChangedKHR(_) => self.eyes.fetch_hidden_area()?,
                _ => {}
            }
        }
        Ok(())
    }

    fn answer(&mut self, event: Event) -> xr::Result<()> {
        match self.life.on(event) {
            Some(Call::Begin) => self.session.begin(STEREO).and_then(|_| self.eyes.fetch_hidden_area()),
            Some(Call::End) => self.session.end().map(drop),
            None => Ok(()),
        }
    }

    /// Waits until it is time to make a frame, and reads the devices as they will be when it is displayed.
    pub fn wait(&mut self) -> Result<(Moment, TrackingFrame)> {
        let state = self.waiter.wait().map_err(|error| explain(error.into()))?;
        let display = state.predicted_display_time;
        let mut frame = self.devices.read(&self.base, display).map_err(|error| explain(error.into()))?;
        frame.time = (display - *self.first_display.get_or_insert(display)).as_nanos() as f64 / 1e9;
        frame.recentre = self.life.recentres_by(display.as_nanos());
        Ok((Moment(state), frame))
    }

    /// Where the left and right controllers point, along -Z in tracking space.
    pub fn aims(&self) -> [Option<Rigid>; 2] {
        self.devices.aims(&self.base)
    }

    /// Finds which body tracker is on which of `joints`, and how it is strapped on.
    pub fn assign_trackers(&mut self, joints: &[Rigid; Tracker::COUNT]) -> TrackerOffsets {
        self.devices.assign_trackers(&self.base, joints)
    }

    /// Vibrates the left and right controllers for this frame, each from 0 to 1.
    pub fn pulse(&self, strengths: [f32; 2]) -> Result<()> {
        if self.life.focused { self.devices.pulse(strengths).map_err(|error| explain(error.into())) } else { Ok(()) }
    }

    /// `draw` fills `size` of the images, and must submit its work before it returns. It is not called when the runtime wants no picture.
    pub fn show(&mut self, moment: Moment, size: UVec2, draw: impl FnOnce(Target) -> Result<()>) -> Result<()> {
        self.eyes.show(moment.0, &self.base, size, draw).map_err(explain)
    }

    /// Lets the runtime wind the session down, so that it does not take the exit for a crash.
    pub fn leave(mut self) {
        let deadline = Instant::now() + Duration::from_secs(1);
        if self.life.status == Status::Running && self.session.request_exit().is_ok() {
            while self.poll().is_ok_and(|status| status != Status::Quit) && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(5));
            }
        }
    }
}

/// A loss can come back from any call.
fn explain(error: anyhow::Error) -> anyhow::Error {
    use xr::sys::Result as Code;
    match error.downcast_ref() {
        Some(code @ (&Code::ERROR_INSTANCE_LOST | &Code::ERROR_SESSION_LOST | &Code::ERROR_RUNTIME_FAILURE)) => {
            anyhow!("{LOST} ({code:?})")
        }
        Some(_) => error.context("the OpenXR runtime refused a call"),
        None => error,
    }
}
