//! The thread that watches files and reloads scenes, so that neither a save nor a slider holds up a frame.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::Result;

use super::reloader::{Prepare, ReloadOutcome, reload};
use super::watch::FileWatch;
use super::{LoadedSetup, Setup};

/// How often the files are polled. A save is noticed after one or two polls.
const POLL_INTERVAL: Duration = Duration::from_millis(120);
/// Importers recurse, so the thread gets a stack as large as the main thread's.
const STACK_BYTES: usize = 8 << 20;

/// A request to load `wanted` in place of `running`.
pub struct ReloadRequest {
    pub wanted: Setup,
    pub running: Arc<LoadedSetup>,
}

pub enum LoaderEvent<P> {
    /// A watched file has been saved. This is not sent again until a request has been answered.
    FileSaved,
    /// The answer to a request.
    Reloaded(Box<ReloadOutcome<P>>),
}

/// The frame loop's handle on the loading thread. `P` is what [`Prepare`] makes for each new scene.
pub struct LoaderThread<P> {
    /// This is `None` only during `drop`, where closing the channel tells the thread to stop.
    requests: Option<Sender<ReloadRequest>>,
    events: Receiver<LoaderEvent<P>>,
    thread: Option<JoinHandle<()>>,
}

impl<P: Send + 'static> LoaderThread<P> {
    pub fn start(watch: FileWatch, prepare: Box<Prepare<P>>) -> Result<Self> {
        let (requests, request_receiver) = channel();
        let (event_sender, events) = channel();
        let builder = std::thread::Builder::new().name("loader".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn(move || serve(watch, &*prepare, &request_receiver, &event_sender))?;
        Ok(Self { requests: Some(requests), events, thread: Some(thread) })
    }
}

impl<P> LoaderThread<P> {
    pub fn request(&self, request: ReloadRequest) {
        if let Some(requests) = &self.requests {
            // Sending fails only if the thread has panicked, and the panic has been logged.
            let _ = requests.send(request);
        }
    }

    /// The next event, if there is one. It never waits.
    pub fn poll(&self) -> Option<LoaderEvent<P>> {
        self.events.try_recv().ok()
    }
}

impl<P> Drop for LoaderThread<P> {
    /// Waits for the thread to stop. Its `prepare` may hold the GPU device, which must not outlive the OpenXR runtime
    /// that made it.
    fn drop(&mut self) {
        self.requests = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

/// The loading thread's loop. It answers requests, and polls the files while there are none.
fn serve<P>(
    mut watch: FileWatch,
    prepare: &Prepare<P>,
    requests: &Receiver<ReloadRequest>,
    events: &Sender<LoaderEvent<P>>,
) {
    let mut save_reported = false;
    loop {
        match requests.recv_timeout(POLL_INTERVAL) {
            Ok(ReloadRequest { wanted, running }) => {
                let outcome = reload(wanted, &running, &mut watch, prepare);
                save_reported = false;
                let _ = events.send(LoaderEvent::Reloaded(Box::new(outcome)));
            }
            Err(RecvTimeoutError::Timeout) => {
                if !save_reported && watch.poll() {
                    save_reported = true;
                    let _ = events.send(LoaderEvent::FileSaved);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
