//! Asks for a headset again and again until there is one.
//!
//! The asking has a thread of its own. A runtime can take seconds to answer, and on Windows it may set up COM in a way
//! that the window's thread cannot live with.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result};

use super::runtime::{Runtime, RuntimeConnection};

const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// A search that goes on until it finds a headset, or is dropped.
pub struct HeadsetSearch {
    /// The outcome of the first attempt, and then that of the attempt which succeeds.
    outcomes: Receiver<Result<Runtime>>,
    /// Nothing is sent. Dropping this tells the thread to stop.
    keep_going: Option<Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl HeadsetSearch {
    /// Starts with an attempt at once.
    pub fn start() -> Result<Self> {
        Self::start_after(Duration::ZERO)
    }

    /// Starts after a pause, in which a runtime that has just lost its headset can finish stopping.
    pub fn restart() -> Result<Self> {
        Self::start_after(RETRY_INTERVAL)
    }

    fn start_after(mut pause: Duration) -> Result<Self> {
        let (outcome_sender, outcomes) = channel();
        let (keep_going, stop_signal) = channel();
        let thread = std::thread::Builder::new().name("headset search".into()).spawn(move || {
            let mut connection = None;
            let mut is_first_attempt = true;
            while stop_signal.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                let outcome = attempt(&mut connection);
                let is_found = outcome.is_ok();
                if is_found || is_first_attempt {
                    let _ = outcome_sender.send(outcome);
                }
                if is_found {
                    return;
                }
                is_first_attempt = false;
                pause = RETRY_INTERVAL;
            }
        })?;
        Ok(Self { outcomes, keep_going: Some(keep_going), thread: Some(thread) })
    }

    /// Waits for the first attempt. An error says whether the loader, the runtime or the headset is missing.
    pub fn first_outcome(&self) -> Result<Runtime> {
        self.outcomes.recv().context("the search for a headset has stopped")?
    }

    /// Returns the runtime if a headset has appeared. This never waits.
    pub fn poll(&self) -> Option<Runtime> {
        self.outcomes.try_iter().find_map(Result::ok)
    }
}

impl Drop for HeadsetSearch {
    /// Waits for the thread, because a runtime's library must not be in use while the process exits.
    fn drop(&mut self) {
        self.keep_going = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

/// Asks once. The connection is kept for as long as only the headset is missing, since connecting may start the runtime.
fn attempt(kept: &mut Option<RuntimeConnection>) -> Result<Runtime> {
    let connection = kept.take().map_or_else(RuntimeConnection::open, Ok)?;
    let outcome = connection.find_headset();
    let is_unavailable =
        |error: &anyhow::Error| error.downcast_ref() == Some(&openxr::sys::Result::ERROR_FORM_FACTOR_UNAVAILABLE);
    *kept = outcome.as_ref().is_err_and(is_unavailable).then_some(connection);
    outcome
}
