//! The window. It lives on the main thread and the frame loop on another, so that dragging it stalls nothing.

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

const TITLE: &str = "inhabit";

enum Request {
    Status(String),
    Exit,
}

/// The frame loop's end of the window. Dropping it closes the window, even in a panic.
pub struct Window {
    pub handle: WindowHandle,
    pub native: Arc<winit::window::Window>,
    pub first_size: UVec2,
    pub events: Receiver<WindowEvent>,
    requests: EventLoopProxy<Request>,
}

impl Window {
    /// Shown in the title.
    pub fn set_status(&self, status: String) {
        let _ = self.requests.send_event(Request::Status(status));
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.requests.send_event(Request::Exit);
    }
}

/// Somewhere to open a window.
pub struct Display(EventLoop<Request>);

impl Display {
    /// Only on the main thread, and only once.
    pub fn connect() -> Result<Self> {
        let events = quietly(|| EventLoop::with_user_event().build()).map_err(|error| {
            tracing::debug!("{error}");
            anyhow!("there is no display to open a window on; set DISPLAY or WAYLAND_DISPLAY, or use `inhabit render`")
        })?;
        Ok(Self(events))
    }

    /// Opens a window, and serves it until `frame_loop` has ended on a thread of its own.
    pub fn run(self, frame_loop: impl FnOnce(Window) -> Result<()> + Send + 'static) -> Result<()> {
        let mut host = Host { frame_loop: Some(frame_loop), requests: self.0.create_proxy(), open: None };
        let served = quietly(|| self.0.run_app(&mut host)).context("the window has lost its display");
        let Open { events, thread, .. } = host.open.context("the window never opened")??;
        // The frame loop takes this as a request to stop, if it has not.
        drop(events);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(served)
    }
}

/// Winit logs remarks about the display that the user can do nothing about. This silences only the calling thread.
fn quietly<T>(call: impl FnOnce() -> T) -> T {
    tracing::subscriber::with_default(tracing::subscriber::NoSubscriber::new(), call)
}

struct Host<F> {
    frame_loop: Option<F>,
    requests: EventLoopProxy<Request>,
    open: Option<Result<Open>>,
}

struct Open {
    window: Arc<winit::window::Window>,
    events: Sender<WindowEvent>,
    thread: JoinHandle<Result<()>>,
}

impl<F: FnOnce(Window) -> Result<()> + Send + 'static> Host<F> {
    fn start(&self, event_loop: &ActiveEventLoop, frame_loop: F) -> Result<Open> {
        let attributes = winit::window::Window::default_attributes().with_title(TITLE);
        let window = event_loop.create_window(attributes.with_inner_size(LogicalSize::new(1280, 720)));
        let window = Arc::new(window.context("cannot open a window")?);
        let (sender, events) = channel();
        let first_size = UVec2::new(window.inner_size().width, window.inner_size().height);
        let link = Window {
            handle: WindowHandle::new(window.clone())?,
            native: window.clone(),
            first_size,
            events,
            requests: self.requests.clone(),
        };
        let thread =
            std::thread::Builder::new().name("frames".into()).stack_size(8 << 20).spawn(|| frame_loop(link))?;
        Ok(Open { window, events: sender, thread })
    }
}

impl<F: FnOnce(Window) -> Result<()> + Send + 'static> ApplicationHandler<Request> for Host<F> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(frame_loop) = self.frame_loop.take()
            && self.open.insert(self.start(event_loop, frame_loop)).is_err()
        {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Ok(open)) = &self.open {
            let _ = open.events.send(event);
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, request: Request) {
        match (request, &self.open) {
            (Request::Status(status), Some(Ok(open))) => open.window.set_title(&format!("{TITLE}: {status}")),
            (Request::Status(_), _) => {}
            (Request::Exit, _) => event_loop.exit(),
        }
    }
}
