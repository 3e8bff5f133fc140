//! Opens the window and runs its event loop.
//!
//! The event loop has the main thread and the frame loop has another, so dragging the window never stalls a frame.
//! Window events go to the frame loop through a channel, and an [`ExitRequest`] comes back through winit's proxy.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow};
use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::gpu::WindowHandle;

/// The title never changes, so that a capture program can find the window by it.
const TITLE: &str = "inhabit";
const INITIAL_SIZE: LogicalSize<u32> = LogicalSize::new(1280, 720);
/// The frame loop gets as much stack as a main thread usually has, in place of Rust's default of 2 MiB.
const FRAME_THREAD_STACK_BYTES: usize = 8 << 20;

/// The frame loop's one message to the event loop, which ends it.
struct ExitRequest;

/// The frame loop's access to the window. Dropping this ends the event loop, even if the frame loop panics.
pub struct Window {
    /// What Vulkan needs to create a surface for the window.
    pub handle: WindowHandle,
    pub native: Arc<winit::window::Window>,
    /// The window's size in pixels when it opened. Later sizes arrive in `events`.
    pub initial_size: UVec2,
    /// Every event of the window, forwarded by the main thread.
    pub events: Receiver<WindowEvent>,
    requests: EventLoopProxy<ExitRequest>,
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.requests.send_event(ExitRequest);
    }
}

/// A connection to the windowing system, on which a window can be opened.
pub struct Display {
    event_loop: EventLoop<ExitRequest>,
}

impl Display {
    /// Connects to the windowing system. Winit allows this only once, and only on the main thread.
    pub fn connect() -> Result<Self> {
        let event_loop = without_logging(|| EventLoop::with_user_event().build()).map_err(|error| {
            tracing::debug!("{error}");
            anyhow!("there is no display to open a window on; set DISPLAY or WAYLAND_DISPLAY, or use `inhabit render`")
        })?;
        Ok(Self { event_loop })
    }

    /// Opens a window, starts `frame_loop` on a new thread, and handles the window's events until the frame loop ends.
    ///
    /// If both loops fail, the frame loop's error is returned. A panic in the frame loop continues on this thread.
    pub fn run(self, frame_loop: impl FnOnce(Window) -> Result<()> + Send + 'static) -> Result<()> {
        let requests = self.event_loop.create_proxy();
        let mut handler = WindowEventHandler { frame_loop: Some(frame_loop), requests, opened: None };
        let event_loop_result =
            without_logging(|| self.event_loop.run_app(&mut handler)).context("the window has lost its display");

        let open_result = handler.opened.context("the window never opened")?;
        let OpenWindow { event_sender, frame_thread, .. } = open_result?;
        // If the frame loop is still running, closing its channel of events tells it to quit.
        drop(event_sender);
        let frame_loop_result = frame_thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        frame_loop_result.and(event_loop_result)
    }
}

/// Runs `call` with logging off on this thread, because winit logs warnings that the user can do nothing about.
fn without_logging<T>(call: impl FnOnce() -> T) -> T {
    tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), call)
}

/// Receives winit's callbacks on the main thread.
struct WindowEventHandler<F> {
    /// The frame loop, until it is started.
    frame_loop: Option<F>,
    requests: EventLoopProxy<ExitRequest>,
    /// The window, or the reason that it could not be opened. This is `None` until winit allows a window to be created.
    opened: Option<Result<OpenWindow>>,
}

/// The main thread's access to the window, and to the frame loop that draws to it.
struct OpenWindow {
    /// Keeps the window open for as long as its events are handled.
    _window: Arc<winit::window::Window>,
    event_sender: Sender<WindowEvent>,
    frame_thread: JoinHandle<Result<()>>,
}

impl<F: FnOnce(Window) -> Result<()> + Send + 'static> WindowEventHandler<F> {
    /// Creates the window, and starts the frame loop's thread.
    fn open(&self, event_loop: &ActiveEventLoop, frame_loop: F) -> Result<OpenWindow> {
        let attributes = winit::window::Window::default_attributes().with_title(TITLE).with_inner_size(INITIAL_SIZE);
        let native = Arc::new(event_loop.create_window(attributes).context("cannot open a window")?);
        let (event_sender, events) = channel();
        let size = native.inner_size();
        let window = Window {
            handle: WindowHandle::new(native.clone())?,
            native: native.clone(),
            initial_size: UVec2::new(size.width, size.height),
            events,
            requests: self.requests.clone(),
        };
        let builder = std::thread::Builder::new().name("frames".into()).stack_size(FRAME_THREAD_STACK_BYTES);
        let frame_thread = builder.spawn(|| frame_loop(window))?;
        Ok(OpenWindow { _window: native, event_sender, frame_thread })
    }
}

impl<F: FnOnce(Window) -> Result<()> + Send + 'static> ApplicationHandler<ExitRequest> for WindowEventHandler<F> {
    /// Opens the window on the first call. Winit calls this once windows can be created, and may call it again.
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(frame_loop) = self.frame_loop.take() else { return };
        let opened = self.open(event_loop, frame_loop);
        if opened.is_err() {
            event_loop.exit();
        }
        self.opened = Some(opened);
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Ok(opened)) = &self.opened {
            let _ = opened.event_sender.send(event);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, _: ExitRequest) {
        event_loop.exit();
    }
}
