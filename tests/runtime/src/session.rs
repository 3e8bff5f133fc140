//! The life cycle of a session, and the events that tell the program of it.

use std::collections::HashMap;

use openxr_sys::{self as xr, Handle, Result as Code, SessionState as State};

use crate::ffi::find_in_chain;
use crate::frames::FrameLoop;
use crate::instance::Event;
use crate::runtime::Runtime;
use crate::spaces::Space;
use crate::swapchains::Swapchain;
use crate::{Connection, JournalEntry, Until, Wearing};

pub struct Session {
    pub handle: xr::Session,
    pub state: State,
    /// Whether the session has been begun and not ended.
    pub is_running: bool,
    is_exit_requested: bool,
    pub frames: FrameLoop,
    pub spaces: HashMap<u64, Space>,
    pub swapchains: HashMap<u64, Swapchain>,
    /// What each hand, body or face tracker was created for: a side, a count of joints or a kind.
    pub trackers: HashMap<u64, usize>,
    /// What the program was last told of the wearer's presence, and of which hands are bare.
    told_presence: Option<bool>,
    told_bare_hands: Option<[bool; 2]>,
    /// The step whose recentre has been announced.
    told_recentre: Option<usize>,
}

entry_points! {
    fn xrCreateSession(runtime, _instance: xr::Instance, info: &xr::SessionCreateInfo, out: &mut xr::Session) {
        let has_asked = runtime.instance.has_asked_requirements;
        runtime.require(has_asked, Code::ERROR_GRAPHICS_REQUIREMENTS_CALL_MISSING, "comes before the requirements")?;
        runtime.require(runtime.instance.session.is_none(), Code::ERROR_LIMIT_REACHED, "makes a second session")?;
        let binding = find_in_chain::<xr::GraphicsBindingVulkanKHR>(info.next, xr::GraphicsBindingVulkanKHR::TYPE);
        let is_ours = binding.zip(runtime.instance.vulkan.as_mut()).is_some_and(|(binding, vulkan)| vulkan.bind(binding));
        runtime.require(is_ours, Code::ERROR_GRAPHICS_DEVICE_INVALID, "has a device that the runtime did not create")?;

        *out = xr::Session::from_raw(runtime.new_handle());
        runtime.instance.session = Some(Session {
            handle: *out,
            state: State::UNKNOWN,
            is_running: false,
            is_exit_requested: false,
            frames: FrameLoop::default(),
            spaces: HashMap::new(),
            swapchains: HashMap::new(),
            trackers: HashMap::new(),
            told_presence: None,
            told_bare_hands: None,
            told_recentre: None,
        });
        runtime.note(JournalEntry::SessionCreated);
        Ok(())
    }

    fn xrDestroySession(runtime, _session: xr::Session) {
        let has_swapchains = !runtime.session().swapchains.is_empty();
        runtime.instance.session = None;
        runtime.instance.events.clear();
        runtime.note(JournalEntry::SessionDestroyed);
        if matches!(runtime.step().until, Until::SessionDestroyed) {
            runtime.next_step();
        }
        runtime.require(!has_swapchains, Code::ERROR_VALIDATION_FAILURE, "leaves swapchains whose images are in use")
    }

    fn xrBeginSession(runtime, _session: xr::Session, _info: &xr::SessionBeginInfo) {
        let session = runtime.session();
        let is_ready = session.state == State::READY && !session.is_running;
        runtime.require(is_ready, Code::ERROR_SESSION_NOT_READY, "is called outside the state READY")?;
        runtime.session().is_running = true;
        runtime.session().frames.restart();
        Ok(())
    }

    fn xrEndSession(runtime, _session: xr::Session) {
        let session = runtime.session();
        let is_stopping = session.state == State::STOPPING && session.is_running;
        runtime.require(is_stopping, Code::ERROR_SESSION_NOT_STOPPING, "is called outside the state STOPPING")?;
        runtime.session().is_running = false;
        runtime.session().told_presence = None;
        Ok(())
    }

    fn xrRequestExitSession(runtime, _session: xr::Session) {
        runtime.require_running()?;
        runtime.session().is_exit_requested = true;
        Ok(())
    }
}

impl Session {
    pub fn display_time(&self) -> xr::Time {
        xr::Time::from_nanos(self.frames.nanoseconds)
    }

    /// The state that follows this one on the way to `goal`. It is this one while the program must act first.
    fn state_towards(&self, goal: State) -> State {
        let is_leaving = matches!(goal, State::IDLE | State::EXITING);
        match self.state {
            State::LOSS_PENDING | State::EXITING => self.state,
            _ if goal == State::LOSS_PENDING => goal,
            State::UNKNOWN => State::IDLE,
            State::IDLE if is_leaving => goal,
            State::IDLE => State::READY,
            State::READY if self.is_running && (self.frames.has_ended_frame || is_leaving) => State::SYNCHRONIZED,
            State::SYNCHRONIZED if is_leaving => State::STOPPING,
            State::SYNCHRONIZED if goal != State::SYNCHRONIZED => State::VISIBLE,
            State::VISIBLE if goal == State::FOCUSED => State::FOCUSED,
            State::VISIBLE if goal != State::VISIBLE => State::SYNCHRONIZED,
            State::FOCUSED if goal != State::FOCUSED => State::VISIBLE,
            State::STOPPING if !self.is_running => State::IDLE,
            _ => self.state,
        }
    }
}

impl Runtime {
    pub fn require_running(&mut self) -> crate::runtime::Outcome {
        let is_running = self.session().is_running;
        self.require(is_running, Code::ERROR_SESSION_NOT_RUNNING, "is called while the session is not running")
    }

    pub fn is_focused(&self) -> bool {
        self.instance.session.as_ref().is_some_and(|session| session.state == State::FOCUSED)
    }

    /// Queues an event for each way in which the script has moved on from what the program has been told.
    pub fn queue_events(&mut self) {
        let step = &self.script.steps[self.step_index];
        let world = &step.world;
        let has_presence = self.has_extension("XR_EXT_user_presence");
        let Some(session) = &mut self.instance.session else { return };
        let events = &mut self.instance.events;

        let goal = match world.wearing {
            _ if world.connection == Connection::NoHeadset => State::LOSS_PENDING,
            _ if self.is_finished || session.is_exit_requested => State::EXITING,
            Wearing::Off => self.behaviour.state_when_off,
            Wearing::InDashboard => State::VISIBLE,
            Wearing::On => State::FOCUSED,
        };
        // The state moves on only as fast as the program reads of it.
        let next_state = session.state_towards(goal);
        if events.is_empty() && next_state != session.state {
            session.state = next_state;
            events.push_back(Event::State(next_state));
        }

        let is_present = world.wearing != Wearing::Off;
        if has_presence && session.is_running && session.told_presence.replace(is_present) != Some(is_present) {
            events.push_back(Event::Presence(is_present));
        }
        let bare_hands = world.hands.each_ref().map(|hand| hand.is_bare);
        if session.state == State::FOCUSED && session.told_bare_hands.replace(bare_hands) != Some(bare_hands) {
            events.push_back(Event::ProfileChanged);
        }
        if let Until::Ticks(ticks) = step.until
            && session.told_recentre.replace(self.step_index) != Some(self.step_index)
        {
            let period = 1_000_000_000 / i64::from(world.frames_per_second);
            let after_last_frame =
                session.frames.nanoseconds + i64::from(ticks.saturating_sub(self.step_ticks)) * period + 1;
            events.extend((0..world.recentre_events).map(|_| Event::Recentre(xr::Time::from_nanos(after_last_frame))));
        }
    }
}
