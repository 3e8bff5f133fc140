//! The session's life cycle, as a state machine that makes no calls.

use openxr::SessionState as RuntimeState;

#[derive(Clone, Copy, Debug)]
pub enum Event {
    State(RuntimeState),
    InstanceLost,
    /// Tracking space will move at this time, in nanoseconds.
    Recentre(i64),
}

/// What the runtime expects in answer to an event.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Begin,
    End,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Status {
    /// Not started yet, or the headset is off. There are no frames.
    #[default]
    Idle,
    Running,
    /// The wearer or the runtime has closed the program.
    Quit,
    Lost,
}

#[derive(Debug, Default)]
pub struct SessionState {
    pub status: Status,
    /// Without focus the frames go on, but the controllers belong to the runtime.
    pub focused: bool,
    recentres: Vec<i64>,
}

impl SessionState {
    pub fn on(&mut self, event: Event) -> Option<Call> {
        let state = match event {
            _ if matches!(self.status, Status::Quit | Status::Lost) => return None,
            Event::State(state) => state,
            Event::InstanceLost => RuntimeState::LOSS_PENDING,
            Event::Recentre(time) => {
                self.recentres.push(time);
                return None;
            }
        };
        self.focused = state == RuntimeState::FOCUSED;
        let call;
        (self.status, call) = match (self.status, state) {
            (Status::Idle, RuntimeState::READY) => (Status::Running, Some(Call::Begin)),
            (Status::Running, RuntimeState::STOPPING) => (Status::Idle, Some(Call::End)),
            (_, RuntimeState::EXITING) => (Status::Quit, None),
            (_, RuntimeState::LOSS_PENDING) => (Status::Lost, None),
            (status, _) => (status, None),
        };
        call
    }

    /// Whether poses for this display time are the first in a tracking space that has moved.
    pub fn recentres_by(&mut self, nanoseconds: i64) -> bool {
        let pending = self.recentres.len();
        self.recentres.retain(|&time| time > nanoseconds);
        self.recentres.len() < pending
    }
}

#[cfg(test)]
mod tests {
    use RuntimeState as State;

    use super::*;

    const PUT_ON: [State; 5] = [State::IDLE, State::READY, State::SYNCHRONIZED, State::VISIBLE, State::FOCUSED];
    const TAKE_OFF: [State; 4] = [State::VISIBLE, State::SYNCHRONIZED, State::STOPPING, State::IDLE];

    fn play(life: &mut SessionState, states: &[State]) -> Vec<Call> {
        states.iter().filter_map(|&state| life.on(Event::State(state))).collect()
    }

    fn worn() -> SessionState {
        let mut life = SessionState::default();
        play(&mut life, &PUT_ON);
        life
    }

    #[test]
    fn the_headset_can_come_off_and_go_on_again_and_again() {
        let mut life = SessionState::default();
        for _ in 0..3 {
            assert_eq!(play(&mut life, &PUT_ON), [Call::Begin]);
            assert_eq!((life.status, life.focused), (Status::Running, true));
            assert_eq!(play(&mut life, &TAKE_OFF), [Call::End]);
            assert_eq!((life.status, life.focused), (Status::Idle, false));
        }
    }

    #[test]
    fn frames_go_on_without_focus() {
        let mut life = worn();
        assert_eq!(play(&mut life, &[State::VISIBLE]), []);
        assert_eq!((life.status, life.focused), (Status::Running, false));
        assert_eq!(play(&mut life, &[State::FOCUSED]), []);
        assert!(life.focused);
    }

    #[test]
    fn quitting_from_the_runtime_ends_the_session_first() {
        let mut life = worn();
        assert_eq!(play(&mut life, &[&TAKE_OFF[..], &[State::EXITING]].concat()), [Call::End]);
        assert_eq!(life.status, Status::Quit);
    }

    #[test]
    fn a_loss_is_final_whenever_it_comes() {
        for loss in [Event::InstanceLost, Event::State(State::LOSS_PENDING)] {
            for mut life in [SessionState::default(), worn()] {
                assert_eq!(life.on(loss), None);
                assert_eq!(play(&mut life, &[State::STOPPING, State::READY, State::EXITING]), []);
                assert_eq!((life.status, life.focused), (Status::Lost, false));
            }
        }
    }

    #[test]
    fn a_repeated_state_makes_no_second_call() {
        let states = [State::STOPPING, State::READY, State::READY, State::STOPPING, State::STOPPING];
        assert_eq!(play(&mut SessionState::default(), &states), [Call::Begin, Call::End]);
    }

    #[test]
    fn each_recentre_applies_once_at_its_own_time() {
        let mut life = worn();
        for time in [25, 21, 45] {
            life.on(Event::Recentre(time));
        }
        assert_eq!([20, 30, 40, 45, 60].map(|time| life.recentres_by(time)), [false, true, false, true, false]);
    }
}
