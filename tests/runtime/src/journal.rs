//! What the runtime saw the program do.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum JournalEntry {
    /// The step with this index has begun.
    Step(usize),
    /// The program has broken the specification.
    Violation(String),
    SessionCreated,
    SessionDestroyed,
    /// The bindings for an interaction profile were accepted.
    Bindings {
        profile: String,
        paths: Vec<String>,
    },
    Swapchain {
        is_depth: bool,
        is_sampled: bool,
    },
    /// A frame has ended. `width` is that of each eye's picture, or 0 if there was no layer.
    Frame {
        step: usize,
        width: u32,
        has_depth: bool,
    },
    Vibration {
        step: usize,
        side: usize,
    },
}
