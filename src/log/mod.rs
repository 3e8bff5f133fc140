//! Where messages go. `tracing` events and panics go in, and lines on standard error come out.
//!
//! A live run, which has a window or a headset, also writes them to a log file, and keeps the latest events in
//! [`notice`] for the UI to show. A command's ordinary output goes through [`say`] instead.

pub mod notice;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use tracing_subscriber::filter::{LevelFilter, filter_fn};
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use crate::io::Worker;
use notice::NoticeLayer;

/// The `tracing` target of the lines that go only to the log file.
const DETAIL_TARGET: &str = "detail";

/// The program's log. A failure to write to it is ignored, as there is nowhere left to report that.
pub struct Log {
    /// The log file, if this is a live run and the file could be created.
    file: Option<File>,
    /// In a live run, the thread that writes the lines, so that neither a slow disk nor a paused terminal stops a frame.
    writer: Option<Arc<Worker>>,
}

/// Writes to a file, or else to standard error. With a `worker`, the writing is left to that.
#[derive(Clone)]
struct LogOutput {
    file: Option<Arc<File>>,
    worker: Option<Arc<Worker>>,
}

impl Write for LogOutput {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let file = self.file.clone();
        let line = bytes.to_vec();
        let write = move || match file {
            Some(file) => (&*file).write_all(&line),
            None => std::io::stderr().write_all(&line),
        };
        match &self.worker {
            Some(worker) => drop(worker.run(write)),
            None => drop(write()),
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl Log {
    /// Sets up logging for the whole process. `live` adds the log file and the notices.
    pub fn start(live: bool) -> Self {
        let file = if live { create_file() } else { None };
        let another_handle = || file.as_ref().and_then(|file| file.try_clone().ok());
        let writer = live.then(Arc::<Worker>::default);
        let output_to = |file: Option<File>| {
            let output = LogOutput { file: file.map(Arc::new), worker: writer.clone() };
            move || output.clone()
        };
        let is_for_user = filter_fn(|event| event.target() != DETAIL_TARGET);
        let _ = tracing_subscriber::registry()
            .with(LevelFilter::INFO)
            .with(fmt::layer().with_writer(output_to(None)).without_time().with_target(false).with_filter(is_for_user))
            .with(another_handle().map(|file| fmt::layer().with_writer(output_to(Some(file))).with_target(false)))
            .with(live.then_some(NoticeLayer))
            .try_init();
        if let Some(file) = another_handle() {
            copy_panics_to(file);
        }
        Self { file, writer }
    }

    fn finish_writing(&self) {
        if let Some(writer) = &self.writer {
            writer.finish();
        }
    }

    /// Reports the error that ends the program.
    pub fn fail(&self, error: &anyhow::Error) {
        self.finish_writing();
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        if let Some(mut file) = self.file.as_ref() {
            let _ = writeln!(file, "error: {error:#}");
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.finish_writing();
    }
}

/// Prints a line to standard output. Unlike `println!`, it does not panic when the reader of a pipe has gone.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// Writes a line to the log file alone, for whoever looks into a fault.
pub fn detail(line: impl std::fmt::Display) {
    tracing::info!(target: DETAIL_TARGET, "{line}");
}

/// Where the log file goes, or `None` if the system has no folder for it.
pub fn path() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("inhabit").join("inhabit.log"))
}

/// Starts a new log file. The previous run's file is kept under another name, because someone who looks for a fault has
/// often restarted the program since.
fn create_file() -> Option<File> {
    let path = path()?;
    std::fs::create_dir_all(path.parent()?).ok()?;
    let _ = std::fs::rename(&path, path.with_extension("previous.log"));
    let mut file = File::options().append(true).create(true).open(path).ok()?;
    writeln!(file, "inhabit {}", env!("CARGO_PKG_VERSION")).ok()?;
    Some(file)
}

/// Makes each panic write its message to `file`, before it is reported in the usual way.
fn copy_panics_to(file: File) {
    let previous_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let _ = writeln!(&file, "{panic}");
        previous_hook(panic);
    }));
}
