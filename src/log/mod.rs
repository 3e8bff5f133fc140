//! Where messages go: to standard error, and in a live run also to the window, the headset and a file.

pub mod notice;

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use tracing_subscriber::filter::LevelFilter;
use tracing_subscriber::fmt;
use tracing_subscriber::prelude::*;

use notice::Noticeboard;

pub struct Log(Option<File>);

impl Log {
    pub fn start(live: bool) -> Self {
        let file = live.then(create).flatten();
        let to_file = file.as_ref().and_then(|file| file.try_clone().ok());
        let _ = tracing_subscriber::registry()
            .with(LevelFilter::INFO)
            .with(fmt::layer().with_writer(std::io::stderr).without_time().with_target(false))
            .with(to_file.map(|file| fmt::layer().with_writer(file).with_target(false)))
            .with(live.then_some(Noticeboard))
            .try_init();
        if let Some(file) = file.as_ref().and_then(|file| file.try_clone().ok()) {
            let usual = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                let _ = writeln!(&file, "{panic}");
                usual(panic);
            }));
        }
        Self(file)
    }

    /// The error that ends the program.
    pub fn fail(&self, error: &anyhow::Error) {
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        let _ = self.0.as_ref().map(|mut file| writeln!(file, "error: {error:#}"));
    }
}

/// Prints a line. Unlike `println!`, it does not panic when the reader of a pipe has gone.
pub fn say(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

pub fn path() -> Option<PathBuf> {
    Some(dirs::state_dir().or_else(dirs::data_local_dir)?.join("inhabit").join("inhabit.log"))
}

/// The run before is kept, as whoever looks for a fault has often started the program again since.
fn create() -> Option<File> {
    let path = path()?;
    std::fs::create_dir_all(path.parent()?).ok()?;
    let _ = std::fs::rename(&path, path.with_extension("previous.log"));
    let mut file = File::options().append(true).create(true).open(path).ok()?;
    writeln!(file, "inhabit {}", env!("CARGO_PKG_VERSION")).ok()?;
    Some(file)
}
