//! Sorts OpenXR's errors: the headset has gone, something optional has failed, or the program cannot go on.

use std::cell::RefCell;

use openxr::sys::Result as ErrorCode;

/// The error for a session that cannot go on, though a new one may be possible later.
#[derive(Debug, thiserror::Error)]
#[error("the OpenXR runtime has stopped or lost the headset")]
pub struct HeadsetLost;

/// Turns an OpenXR error code into an error for the user, and passes any other error through.
///
/// Any OpenXR call can be the first to report that the runtime or the headset has been lost.
pub fn explain(error: impl Into<anyhow::Error>) -> anyhow::Error {
    let error: anyhow::Error = error.into();
    match error.downcast_ref::<ErrorCode>().copied() {
        Some(code) if is_loss(code) || code == ErrorCode::ERROR_RUNTIME_FAILURE => error.context(HeadsetLost),
        Some(_) => error.context("the OpenXR runtime refused a call"),
        None => error,
    }
}

fn is_loss(code: ErrorCode) -> bool {
    matches!(code, ErrorCode::ERROR_INSTANCE_LOST | ErrorCode::ERROR_SESSION_LOST)
}

/// Lets a session go on when a call for something optional fails.
#[derive(Default)]
pub struct OptionalCalls {
    /// The features that have been warned about.
    failed: RefCell<Vec<&'static str>>,
}

impl OptionalCalls {
    /// Returns what a call for `feature` gave. The first failure of each feature is a warning. A loss is not, because
    /// the next call that is required reports it.
    pub fn check<T>(&self, feature: &'static str, result: openxr::Result<T>) -> Option<T> {
        let mut failed = self.failed.borrow_mut();
        if let Err(code) = result
            && !is_loss(code)
            && !failed.contains(&feature)
        {
            failed.push(feature);
            tracing::warn!("going on without {feature}, which the runtime refuses ({code:?})");
        }
        result.ok()
    }
}
