//! Follows the life cycle of an OpenXR session, and decides when the session must be begun or ended.
//!
//! This state machine makes no OpenXR calls itself, so it can be tested with scripted events.

use openxr::SessionState as RuntimeState;

/// An event from the runtime that concerns the session's life cycle.
#[derive(Clone, Copy, Debug)]
pub enum SessionEvent {
    StateChanged(RuntimeState),
    /// The runtime is about to stop.
    InstanceLost,
    /// The headset's sensor has found, or has lost, a head.
    PresenceChanged(bool),
    /// The origin of tracking space will move at the given time on the runtime's clock, as when the wearer recentres.
    Recentre {
        nanoseconds: i64,
    },
}

/// The call that the runtime expects in answer to an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SessionCall {
    /// `xrBeginSession`.
    Begin,
    /// `xrEndSession`.
    End,
}

/// OpenXR's session states, reduced to the cases that the frame loop tells apart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum SessionStatus {
    /// The session has not begun, or has been stopped because the headset was taken off. There are no frames.
    #[default]
    Idle,
    /// The runtime expects frames.
    Running,
    /// The wearer or the runtime has closed the program. This status is final.
    Quit,
    /// The runtime has stopped, or has lost the headset. This status is final.
    Lost,
}

/// What the runtime's events have said about the session so far.
#[derive(Debug, Default)]
pub struct SessionState {
    pub status: SessionStatus,
    /// Whether the program receives the controllers' input. While the runtime's own menu has focus, frames still go on.
    pub focused: bool,
    /// Whether the runtime says that it shows the program's frames.
    visible: bool,
    /// What the headset's sensor last said, if it has said anything.
    is_present: Option<bool>,
    /// The time of the first of a run of frames that were visible and yet not wanted, in seconds.
    unwanted_since: Option<f64>,
    /// The time of each move of tracking space's origin that has been announced but has not yet taken effect, in
    /// nanoseconds on the runtime's clock.
    pending_recentres: Vec<i64>,
}

impl SessionState {
    /// Applies an event, and returns the call that the caller must make in answer, if there is one.
    pub fn handle(&mut self, event: SessionEvent) -> Option<SessionCall> {
        if matches!(self.status, SessionStatus::Quit | SessionStatus::Lost) {
            return None;
        }
        match event {
            SessionEvent::StateChanged(state) => self.enter(state),
            SessionEvent::InstanceLost => self.enter(RuntimeState::LOSS_PENDING),
            SessionEvent::PresenceChanged(is_present) => {
                self.is_present = Some(is_present);
                None
            }
            SessionEvent::Recentre { nanoseconds } => {
                self.pending_recentres.push(nanoseconds);
                None
            }
        }
    }

    /// Records that the runtime has entered `state`, and returns the call that is needed in answer, if there is one.
    fn enter(&mut self, state: RuntimeState) -> Option<SessionCall> {
        self.focused = state == RuntimeState::FOCUSED;
        self.visible = self.focused || state == RuntimeState::VISIBLE;
        match state {
            RuntimeState::READY if self.status == SessionStatus::Idle => {
                self.status = SessionStatus::Running;
                Some(SessionCall::Begin)
            }
            RuntimeState::STOPPING if self.status == SessionStatus::Running => {
                self.status = SessionStatus::Idle;
                Some(SessionCall::End)
            }
            RuntimeState::EXITING => {
                self.status = SessionStatus::Quit;
                None
            }
            RuntimeState::LOSS_PENDING => {
                self.status = SessionStatus::Lost;
                None
            }
            _ => None,
        }
    }

    /// Whether the headset is on a head. Without a sensor, focus is the sign: some runtimes only take that away when the
    /// headset comes off.
    pub fn is_worn(&self) -> bool {
        self.is_present.map_or(self.focused, |is_present| is_present && self.visible)
    }

    /// Notes whether the runtime wants a picture for the frame at `seconds`. Virtual Desktop reports a headset that has
    /// disconnected only by never wanting one again, so a long run of such frames is a loss.
    pub fn note_frame(&mut self, seconds: f64, should_render: bool) {
        const MAX_UNWANTED_SECONDS: f64 = 10.0;

        let is_unexplained = !should_render && self.visible && self.is_present != Some(false);
        self.unwanted_since = is_unexplained.then(|| self.unwanted_since.unwrap_or(seconds));
        if self.unwanted_since.is_some_and(|since| seconds - since > MAX_UNWANTED_SECONDS) {
            self.status = SessionStatus::Lost;
        }
    }

    /// Forgets the recentres that have taken effect by the given display time, and returns whether there were any.
    ///
    /// The result is therefore true only for the first frame after tracking space has moved.
    pub fn take_due_recentres(&mut self, display_nanoseconds: i64) -> bool {
        let count_before = self.pending_recentres.len();
        self.pending_recentres.retain(|&time| time > display_nanoseconds);
        self.pending_recentres.len() < count_before
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The states that a runtime goes through when the headset is put on.
    const PUT_ON: [RuntimeState; 5] = [
        RuntimeState::IDLE,
        RuntimeState::READY,
        RuntimeState::SYNCHRONIZED,
        RuntimeState::VISIBLE,
        RuntimeState::FOCUSED,
    ];
    /// The states that a runtime goes through when the headset is taken off.
    const TAKE_OFF: [RuntimeState; 4] =
        [RuntimeState::VISIBLE, RuntimeState::SYNCHRONIZED, RuntimeState::STOPPING, RuntimeState::IDLE];

    /// Takes `session` through each of `states`, and returns the calls that it asks for.
    fn go_through(session: &mut SessionState, states: &[RuntimeState]) -> Vec<SessionCall> {
        states.iter().filter_map(|&state| session.handle(SessionEvent::StateChanged(state))).collect()
    }

    fn focused_session() -> SessionState {
        let mut session = SessionState::default();
        go_through(&mut session, &PUT_ON);
        session
    }

    #[test]
    fn the_headset_can_be_put_on_and_taken_off_repeatedly() {
        let mut session = SessionState::default();
        for _ in 0..3 {
            assert_eq!(go_through(&mut session, &PUT_ON), [SessionCall::Begin]);
            assert_eq!(session.status, SessionStatus::Running);
            assert!(session.focused);
            assert_eq!(go_through(&mut session, &TAKE_OFF), [SessionCall::End]);
            assert_eq!(session.status, SessionStatus::Idle);
            assert!(!session.focused);
        }
    }

    #[test]
    fn frames_go_on_without_focus() {
        let mut session = focused_session();
        assert_eq!(go_through(&mut session, &[RuntimeState::VISIBLE]), []);
        assert_eq!(session.status, SessionStatus::Running);
        assert!(!session.focused);
        assert_eq!(go_through(&mut session, &[RuntimeState::FOCUSED]), []);
        assert!(session.focused);
    }

    #[test]
    fn quitting_from_the_runtime_ends_the_session_first() {
        let mut session = focused_session();
        let states = [&TAKE_OFF[..], &[RuntimeState::EXITING]].concat();
        assert_eq!(go_through(&mut session, &states), [SessionCall::End]);
        assert_eq!(session.status, SessionStatus::Quit);
    }

    #[test]
    fn a_loss_is_final_whenever_it_comes() {
        let later_states = [RuntimeState::STOPPING, RuntimeState::READY, RuntimeState::EXITING];
        for loss in [SessionEvent::InstanceLost, SessionEvent::StateChanged(RuntimeState::LOSS_PENDING)] {
            for mut session in [SessionState::default(), focused_session()] {
                assert_eq!(session.handle(loss), None);
                assert_eq!(go_through(&mut session, &later_states), []);
                assert_eq!(session.status, SessionStatus::Lost);
                assert!(!session.focused);
            }
        }
    }

    #[test]
    fn a_repeated_state_makes_no_second_call() {
        let states = [
            RuntimeState::STOPPING,
            RuntimeState::READY,
            RuntimeState::READY,
            RuntimeState::STOPPING,
            RuntimeState::STOPPING,
        ];
        assert_eq!(go_through(&mut SessionState::default(), &states), [SessionCall::Begin, SessionCall::End]);
    }

    #[test]
    fn each_recentre_applies_once_at_its_own_time() {
        let mut session = focused_session();
        for nanoseconds in [25, 21, 45] {
            session.handle(SessionEvent::Recentre { nanoseconds });
        }
        let recentred = [20, 30, 40, 45, 60].map(|display_time| session.take_due_recentres(display_time));
        assert_eq!(recentred, [false, true, false, true, false]);
    }
}
