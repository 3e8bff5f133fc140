//! The latest log messages, which the window and the headset show to someone who sees no terminal.

use std::fmt::{Debug, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

const MAX_NOTICES: usize = 4;
/// How long an error stays on show.
const ERROR_LIFETIME: Duration = Duration::from_secs(20);
/// How long any other notice stays on show.
const USUAL_LIFETIME: Duration = Duration::from_secs(6);

/// The notices that have not expired, oldest first.
static NOTICES: Mutex<Vec<Notice>> = Mutex::new(Vec::new());

/// One logged message.
pub struct Notice {
    pub level: Level,
    pub text: String,
    /// When [`recent`] first handed the notice out. Its lifetime counts from then, so that it cannot expire unseen
    /// while the program is still starting.
    first_shown: Option<Instant>,
}

/// A `tracing` layer that makes a notice of each message from this crate. It ignores those of libraries.
pub struct NoticeLayer;

impl<S: Subscriber> Layer<S> for NoticeLayer {
    fn on_event(&self, event: &Event, _: Context<S>) {
        if !event.metadata().target().starts_with(env!("CARGO_CRATE_NAME")) {
            return;
        }
        let mut text = String::new();
        event.record(&mut |_: &Field, value: &dyn Debug| write!(text, "{value:?}").unwrap_or_default());
        let mut notices = lock_notices();
        // A repeated message replaces its earlier copy.
        notices.retain(|notice| notice.text != text);
        if notices.len() == MAX_NOTICES {
            // The oldest notice that is not an error is dropped. If all are errors, the oldest error is dropped.
            let oldest_non_error = notices.iter().position(|notice| notice.level != Level::ERROR);
            notices.remove(oldest_non_error.unwrap_or(0));
        }
        notices.push(Notice { level: *event.metadata().level(), text, first_shown: None });
    }
}

/// Drops the expired notices and calls `read` with the rest. `read` must not log, because the list is locked meanwhile.
pub fn recent<T>(read: impl FnOnce(&[Notice]) -> T) -> T {
    let mut notices = lock_notices();
    notices.retain_mut(|notice| {
        let lifetime = if notice.level == Level::ERROR { ERROR_LIFETIME } else { USUAL_LIFETIME };
        notice.first_shown.get_or_insert_with(Instant::now).elapsed() < lifetime
    });
    read(&notices)
}

fn lock_notices() -> MutexGuard<'static, Vec<Notice>> {
    NOTICES.lock().unwrap_or_else(PoisonError::into_inner)
}
