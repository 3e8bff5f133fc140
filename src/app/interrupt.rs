//! Ctrl-C in a live run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What a shell reports for a program ended by Ctrl-C.
const INTERRUPTED: i32 = 130;

/// The first Ctrl-C ends the run in good order. A second ends it at once, in case a runtime or driver has hung.
pub fn stop_on_interrupt() -> Arc<AtomicBool> {
    let stop = Arc::new(AtomicBool::new(false));
    let (asked, mut again) = (stop.clone(), false);
    let handled = ctrlc::set_handler(move || {
        if std::mem::replace(&mut again, true) {
            std::process::exit(INTERRUPTED);
        }
        asked.store(true, Ordering::Relaxed);
    });
    if let Err(error) = handled {
        tracing::warn!("Ctrl-C will end the program abruptly: {error}");
    }
    stop
}
