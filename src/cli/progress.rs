//! Shows how far `solve` or `render` has got, on standard error, and stops the job on Ctrl-C.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The progress bar appears only after this long, so that a quick job shows nothing.
const BAR_DELAY: Duration = Duration::from_millis(500);
/// If standard error is not a terminal, a line is printed at this interval in place of the bar.
const LINE_INTERVAL: Duration = Duration::from_secs(10);
/// The number of positions that the bar has from empty to full.
const BAR_STEPS: u64 = 10_000;

/// The progress of a job that works through a take, measured in seconds of that take.
pub struct Progress {
    /// The name of the job's current stage, such as "solving".
    stage: &'static str,
    /// The time in the take at which the stage is complete.
    total_seconds: f64,
    is_terminal: bool,
    /// The bar while it is on screen. Dropping the bar erases it.
    bar: Option<ProgressBar>,
    /// Nothing is shown before this time.
    quiet_until: Instant,
    /// Ctrl-C sets this flag.
    interrupted: Arc<AtomicBool>,
}

impl Progress {
    /// Starts the job's first stage.
    ///
    /// From now on, Ctrl-C does not end the process, but makes [`Self::update`] fail. The job then removes its
    /// half-written files, as it does after any error.
    pub fn start(stage: &'static str, total_seconds: f64) -> Self {
        let is_terminal = std::io::stderr().is_terminal();
        let delay = if is_terminal { BAR_DELAY } else { LINE_INTERVAL };
        Self {
            stage,
            total_seconds,
            is_terminal,
            bar: None,
            quiet_until: Instant::now() + delay,
            interrupted: crate::app::stop_on_interrupt(),
        }
    }

    /// Moves on to another stage of the job, whose progress starts from zero.
    pub fn next_stage(&mut self, stage: &'static str, total_seconds: f64) {
        self.stage = stage;
        self.total_seconds = total_seconds;
        self.clear_bar();
    }

    /// Reports that the stage has reached `seconds` into the take. Fails if Ctrl-C has been pressed.
    pub fn update(&mut self, seconds: f64) -> Result<()> {
        self.check_interrupt()?;
        let now = Instant::now();
        if now < self.quiet_until {
            return Ok(());
        }
        let fraction = (seconds / self.total_seconds).min(1.0);
        if self.is_terminal {
            let bar = self.bar.get_or_insert_with(|| create_bar(self.stage));
            bar.set_position((fraction * BAR_STEPS as f64) as u64);
        } else {
            self.quiet_until = now + LINE_INTERVAL;
            let percent = fraction * 100.0;
            let _ = writeln!(std::io::stderr(), "{}: {percent:.0}% of {:.1} s", self.stage, self.total_seconds);
        }
        Ok(())
    }

    /// Erases the bar, so that a warning can be printed on a clean line.
    pub fn clear_bar(&mut self) {
        self.bar = None;
    }

    /// Fails if Ctrl-C has been pressed.
    pub fn check_interrupt(&self) -> Result<()> {
        ensure!(!self.interrupted.load(Ordering::Relaxed), "interrupted; no half-written file is left");
        Ok(())
    }
}

fn create_bar(stage: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%, {eta} left");
    let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(BAR_STEPS).with_style(style).with_message(stage).with_finish(ProgressFinish::AndClear)
}
