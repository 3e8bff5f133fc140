//! Runs one OpenXR session: handles its events, paces its frames, reads its devices and submits its images.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use ash::vk::Handle;
use glam::UVec2;
use openxr as xr;

use super::devices::Devices;
use super::display_clock::DisplayClock;
use super::error::{HeadsetLost, explain};
use super::projection_layer::{EyeImageSettings, ProjectionLayer, StereoTarget};
use super::session_state::{SessionCall, SessionEvent, SessionState, SessionStatus};
use super::space::TrackingSpace;
use super::{Runtime, STEREO, VulkanSession};
use crate::gpu::{Gpu, ImageShape};
use crate::math::Rigid;
use crate::tracking::{RawTracker, TrackerOffsets, TrackerSource, TrackingFrame};

/// The longest that the program waits for the runtime to end the session on exit.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
const EXIT_POLL_INTERVAL: Duration = Duration::from_millis(5);

/// An OpenXR session, with everything that is created from it.
///
/// The runtime may use the Vulkan queue during these methods, so they must be called on the thread that submits frames.
pub struct Headset {
    pub(super) layer: ProjectionLayer,
    pub(super) devices: Devices,
    tracking: TrackingSpace,
    frame_waiter: xr::FrameWaiter,
    session: VulkanSession,
    pub(super) state: SessionState,
    clock: DisplayClock,
}

/// A frame that [`Headset::wait_frame`] has waited for, and that must now be passed to [`Headset::render_frame`].
#[must_use]
pub struct PendingFrame {
    timing: xr::FrameState,
}

impl PendingFrame {
    /// The seconds between displayed frames, as the runtime now paces them.
    pub fn period(&self) -> f32 {
        self.timing.predicted_display_period.as_nanos() as f32 / 1e9
    }
}

impl Headset {
    /// Creates a session. `gpu` must have been created through `runtime`.
    pub fn new(runtime: &Runtime, gpu: &Arc<Gpu>, settings: EyeImageSettings) -> Result<Self> {
        Self::create(runtime, gpu, settings).map_err(explain)
    }

    fn create(runtime: &Runtime, gpu: &Arc<Gpu>, settings: EyeImageSettings) -> Result<Self> {
        let (instance, device) = gpu.raw_handles();
        let info = xr::vulkan::SessionCreateInfo {
            instance: instance.as_raw() as _,
            physical_device: gpu.adapter.physical.as_raw() as _,
            device: device.as_raw() as _,
            queue_family_index: gpu.adapter.queue_family,
            queue_index: 0,
        };
        // SAFETY: the runtime created these handles, and the session keeps them alive by holding a clone of `gpu`.
        let (session, frame_waiter, frame_stream) =
            unsafe { runtime.instance.create_session_with_guard(runtime.system, &info, Box::new(gpu.clone())) }?;
        let tracking = TrackingSpace::new(&session)?;
        let supports_depth = runtime.extensions.khr_composition_layer_depth;
        Ok(Self {
            layer: ProjectionLayer::new(&session, frame_stream, gpu, settings, supports_depth)?,
            devices: Devices::new(runtime, &session)?,
            tracking,
            frame_waiter,
            session,
            state: SessionState::default(),
            clock: DisplayClock::default(),
        })
    }

    /// The size, format and layer count of the colour image that [`Self::render_frame`] draws to.
    pub fn color_shape(&self) -> ImageShape {
        self.layer.color_shape()
    }

    /// Handles every event that the runtime has queued, and returns the session's status. A lost session is the error
    /// [`HeadsetLost`], here and in the other methods.
    pub fn poll_events(&mut self) -> Result<SessionStatus> {
        self.handle_queued_events().map_err(explain)?;
        if self.state.status == SessionStatus::Lost {
            bail!(HeadsetLost);
        }
        Ok(self.state.status)
    }

    fn handle_queued_events(&mut self) -> xr::Result<()> {
        let mut buffer = xr::EventDataBuffer::new();
        while let Some(event) = self.session.instance().poll_event(&mut buffer)? {
            match event {
                xr::Event::SessionStateChanged(change) => {
                    self.update_state(SessionEvent::StateChanged(change.state()))?
                }
                xr::Event::InstanceLossPending(_) => self.update_state(SessionEvent::InstanceLost)?,
                xr::Event::ReferenceSpaceChangePending(change)
                    if change.reference_space_type() == self.tracking.reference_type =>
                {
                    self.update_state(SessionEvent::Recentre { nanoseconds: change.change_time().as_nanos() })?;
                }
                xr::Event::UserPresenceChangedEXT(change) => {
                    self.update_state(SessionEvent::PresenceChanged(change.is_user_present()))?
                }
                xr::Event::InteractionProfileChanged(_) => self.devices.identify_controllers(),
                xr::Event::VisibilityMaskChangedKHR(_) => self.layer.fetch_visibility_mask(),
                _ => {}
            }
        }
        Ok(())
    }

    /// Passes an event to the state machine, and begins or ends the session if the state machine says to.
    fn update_state(&mut self, event: SessionEvent) -> xr::Result<()> {
        match self.state.handle(event) {
            Some(SessionCall::Begin) => {
                self.session.begin(STEREO)?;
                self.layer.fetch_visibility_mask();
            }
            Some(SessionCall::End) => {
                self.session.end()?;
            }
            None => {}
        }
        Ok(())
    }

    /// Blocks until the runtime wants the next frame, and reads the devices as predicted for that frame's display time.
    pub fn wait_frame(&mut self) -> Result<(PendingFrame, TrackingFrame)> {
        let mut timing = self.frame_waiter.wait().map_err(explain)?;
        let (display_time, seconds) =
            self.clock.advance(timing.predicted_display_time, timing.predicted_display_period);
        timing.predicted_display_time = display_time;
        self.state.note_frame(seconds, timing.should_render);
        let mut frame = self.devices.read(&self.tracking.space, display_time, self.state.focused).map_err(explain)?;
        frame.time = seconds;
        frame.worn = Some(self.state.is_worn());
        frame.recentre = self.state.take_due_recentres(display_time.as_nanos());
        Ok((PendingFrame { timing }, frame))
    }

    /// Switches the headset's face trackers on or off. They start off.
    pub fn set_face_tracking(&mut self, is_wanted: bool) {
        self.devices.set_face_tracking(is_wanted);
    }

    /// The aim poses of the left and right controllers, in tracking space. Each points along its -Z.
    pub fn aim_poses(&self) -> [Option<Rigid>; 2] {
        self.devices.aim_poses(&self.tracking.space)
    }

    /// Vibrates the left and right controllers for this frame, if the session has focus. Strengths are from 0 to 1.
    pub fn vibrate(&self, strengths: [f32; 2]) {
        if self.state.focused {
            self.devices.vibrate(strengths);
        }
    }

    /// Ends `frame` with no picture.
    pub(super) fn skip_frame(&mut self, mut frame: PendingFrame) -> Result<()> {
        frame.timing.should_render = false;
        self.render_frame(frame, UVec2::ONE, |_| Ok(()))
    }

    /// Calls `draw` to render `frame`, and submits the result to the runtime.
    ///
    /// `draw` must fill the top left `drawn_size` pixels of each eye's image, and submit its GPU work before it
    /// returns. It is not called if the runtime wants no image, or cannot locate the eyes.
    pub fn render_frame(
        &mut self,
        frame: PendingFrame,
        drawn_size: UVec2,
        draw: impl FnOnce(StereoTarget) -> Result<()>,
    ) -> Result<()> {
        self.layer.render_frame(frame.timing, &self.tracking.space, drawn_size, draw).map_err(explain)
    }

    /// Asks the runtime to end the session and waits until it has, so that the runtime does not report a crash.
    pub fn shut_down(mut self) {
        let deadline = Instant::now() + EXIT_TIMEOUT;
        if self.state.status == SessionStatus::Running && self.session.request_exit().is_ok() {
            while self.poll_events().is_ok_and(|status| status != SessionStatus::Quit) && Instant::now() < deadline {
                std::thread::sleep(EXIT_POLL_INTERVAL);
            }
        }
    }
}

impl TrackerSource for Headset {
    fn trackers(&mut self) -> (&[RawTracker], &mut TrackerOffsets) {
        self.devices.trackers()
    }

    fn find_new_trackers(&mut self) {
        self.devices.find_new_trackers(&self.tracking.space);
    }
}
