//! Turns Ctrl-C into a request to stop, so that a live run or a long job can clean up first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The exit code that a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED_EXIT_CODE: i32 = 130;

/// Installs the process's Ctrl-C handler, and returns a flag that the first Ctrl-C sets. The caller polls the flag.
///
/// A second Ctrl-C ends the process at once, in case the OpenXR runtime or the graphics driver has hung.
pub fn stop_on_interrupt() -> Arc<AtomicBool> {
    let stop = Arc::new(AtomicBool::new(false));
    let stop_in_handler = Arc::clone(&stop);
    let mut was_interrupted = false;
    let installed = ctrlc::set_handler(move || {
        if was_interrupted {
            std::process::exit(INTERRUPTED_EXIT_CODE);
        }
        was_interrupted = true;
        stop_in_handler.store(true, Ordering::Relaxed);
    });
    if let Err(error) = installed {
        tracing::warn!("Ctrl-C will end the program abruptly: {error}");
    }
    stop
}
