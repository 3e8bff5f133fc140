//! What the program has lately logged, for showing to someone who sees no terminal.

use std::fmt::{Debug, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

const MOST: usize = 4;
static RECENT: Mutex<Vec<Notice>> = Mutex::new(Vec::new());

pub struct Notice {
    pub level: Level,
    pub text: String,
    /// Counted from the first frame after it, so that none runs out unseen while the program starts.
    since: Option<Instant>,
}

/// Makes a notice of each of our own messages.
pub struct Noticeboard;

impl<S: Subscriber> Layer<S> for Noticeboard {
    fn on_event(&self, event: &Event, _: Context<S>) {
        if event.metadata().target().starts_with(env!("CARGO_CRATE_NAME")) {
            let mut text = String::new();
            event.record(&mut |_: &Field, value: &dyn Debug| write!(text, "{value:?}").unwrap_or_default());
            let mut notices = board();
            notices.retain(|notice| notice.text != text);
            if notices.len() == MOST {
                let least_grave = notices.iter().position(|notice| notice.level != Level::ERROR);
                notices.remove(least_grave.unwrap_or(0));
            }
            notices.push(Notice { level: *event.metadata().level(), text, since: None });
        }
    }
}

/// Hands over those that are still fresh. `read` must not log.
pub fn recent<T>(read: impl FnOnce(&[Notice]) -> T) -> T {
    let mut notices = board();
    notices.retain_mut(|notice| {
        let life = Duration::from_secs(if notice.level == Level::ERROR { 20 } else { 6 });
        notice.since.get_or_insert_with(Instant::now).elapsed() < life
    });
    read(&notices)
}

fn board() -> MutexGuard<'static, Vec<Notice>> {
    RECENT.lock().unwrap_or_else(PoisonError::into_inner)
}
