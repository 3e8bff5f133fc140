//! Runs slow work on other threads, so that a frame never waits for a file, a socket or a sound server.

use std::io::{Cursor, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel, sync_channel};
use std::thread::JoinHandle;
use std::time::Duration;

type Job = Box<dyn FnOnce() + Send>;

/// A result that another thread is working on. It can be taken once.
pub struct Pending<T> {
    result: Receiver<T>,
}

impl<T: Send + 'static> Pending<T> {
    /// Runs `work` on a thread of its own. Nothing ever waits for that thread, so `work` must not be one that saves.
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (job, pending) = Self::job(work);
        std::thread::spawn(job);
        pending
    }

    fn job(work: impl FnOnce() -> T + Send + 'static) -> (Job, Self) {
        let (sender, result) = channel();
        // Sending fails if the result is no longer wanted.
        (Box::new(move || drop(sender.send(work()))), Self { result })
    }
}

impl<T> Pending<T> {
    /// The result, if it is ready. This never waits.
    pub fn poll(&self) -> Option<T> {
        self.result.try_recv().ok()
    }

    /// The result, if it is ready within `limit`.
    pub fn wait(&self, limit: Duration) -> Option<T> {
        self.result.recv_timeout(limit).ok()
    }
}

/// A thread that runs jobs in the order given. Dropping it waits until all have finished.
pub struct Worker {
    /// These are `None` only during `drop`.
    jobs: Option<Sender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl Default for Worker {
    fn default() -> Self {
        let (jobs, queue) = channel::<Job>();
        let thread = std::thread::spawn(move || {
            for job in queue {
                job();
            }
        });
        Self { jobs: Some(jobs), thread: Some(thread) }
    }
}

impl Worker {
    pub fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Pending<T> {
        let (job, pending) = Pending::job(work);
        if let Some(jobs) = &self.jobs {
            // Sending fails only if an earlier job has panicked, and that has been reported.
            let _ = jobs.send(job);
        }
        pending
    }

    /// Waits for every job that has been given so far.
    pub fn finish(&self) {
        self.run(|| ()).wait(Duration::MAX);
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.jobs = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

const CHUNK_BYTES: u64 = 1 << 16;
const CHUNKS_AHEAD: usize = 64;

/// Reads a file on another thread, some megabytes ahead of what has been asked for.
pub struct ReadAhead {
    chunks: Receiver<std::io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    pub level: BufferLevel,
}

/// Tells how full the buffer of a [`ReadAhead`] is, after the reader itself has been passed on.
#[derive(Clone, Default)]
pub struct BufferLevel {
    /// The chunks that have been read and not yet taken. At the end of the file `CHUNKS_AHEAD` is added, so that the
    /// buffer never seems low again.
    chunks: Arc<AtomicUsize>,
}

impl BufferLevel {
    /// Whether the next two megabytes, or all that is left of the file, can be had without waiting for the disk.
    /// That is more than the longest row that a take may have.
    pub fn is_half_full(&self) -> bool {
        self.chunks.load(Ordering::Relaxed) >= CHUNKS_AHEAD / 2
    }
}

impl ReadAhead {
    pub fn new(mut source: impl Read + Send + 'static) -> Self {
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        let level = BufferLevel::default();
        let buffered_chunks = Arc::clone(&level.chunks);
        std::thread::spawn(move || {
            loop {
                let mut chunk = Vec::new();
                let read = (&mut source).take(CHUNK_BYTES).read_to_end(&mut chunk);
                let is_last = !matches!(read, Ok(1..));
                buffered_chunks.fetch_add(if is_last { CHUNKS_AHEAD } else { 1 }, Ordering::Relaxed);
                if sender.send(read.map(|_| chunk)).is_err() || is_last {
                    break;
                }
            }
        });
        Self { chunks, current: Cursor::default(), level }
    }
}

impl Read for ReadAhead {
    fn read(&mut self, out: &mut [u8]) -> std::io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64
            && let Ok(chunk) = self.chunks.recv()
        {
            self.level.chunks.fetch_sub(1, Ordering::Relaxed);
            self.current = Cursor::new(chunk?);
        }
        self.current.read(out)
    }
}
