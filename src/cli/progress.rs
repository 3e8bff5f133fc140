//! How far a long job has got, and whether it is to go on.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A job that is over sooner shows nothing.
const BAR_AFTER: Duration = Duration::from_millis(500);
/// Where standard error is a log and not a terminal.
const LINE_EVERY: Duration = Duration::from_secs(10);
const STEPS: u64 = 10_000;

pub struct Progress {
    doing: &'static str,
    /// Seconds of the take.
    total: f64,
    terminal: bool,
    bar: Option<ProgressBar>,
    quiet_until: Instant,
    interrupted: Arc<AtomicBool>,
}

impl Progress {
    /// From now on Ctrl-C becomes an error, so that whatever is half written is cleared away as for any other.
    pub fn start(doing: &'static str, total: f64) -> Self {
        let terminal = std::io::stderr().is_terminal();
        let quiet_until = Instant::now() + if terminal { BAR_AFTER } else { LINE_EVERY };
        Self { doing, total, terminal, bar: None, quiet_until, interrupted: crate::app::stop_on_interrupt() }
    }

    /// Moves on to another part of the job, which covers `total` seconds of the take.
    pub fn begin(&mut self, doing: &'static str, total: f64) {
        self.doing = doing;
        self.total = total;
        self.clear();
    }

    pub fn reach(&mut self, seconds: f64) -> Result<()> {
        self.check()?;
        let (share, now) = ((seconds / self.total).min(1.0), Instant::now());
        if now < self.quiet_until {
            return Ok(());
        }
        if self.terminal {
            self.bar.get_or_insert_with(|| bar(self.doing)).set_position((share * STEPS as f64) as u64);
        } else {
            self.quiet_until = now + LINE_EVERY;
            let _ = writeln!(std::io::stderr(), "{}: {:.0}% of {:.1} s", self.doing, share * 100.0, self.total);
        }
        Ok(())
    }

    /// Clears the bar, so that a warning has the line to itself.
    pub fn clear(&mut self) {
        self.bar = None;
    }

    pub fn check(&self) -> Result<()> {
        ensure!(!self.interrupted.load(Ordering::Relaxed), "interrupted; no half-written file is left");
        Ok(())
    }
}

fn bar(doing: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(STEPS).with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear)
}
