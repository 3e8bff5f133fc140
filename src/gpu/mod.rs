//! Vulkan objects that are named and free themselves.
//!
//! Anything here may be dropped at any time: it is destroyed once the frames that might use it have finished. That
//! settles lifetimes and threading. Layouts and bindings are the caller's to get right, and the tests check them
//! under the validation layers.

mod adapter;
mod buffer;
mod cache;
mod commands;
mod device;
mod frames;
mod image;
mod owned;
mod pass;
mod pipeline;
mod swapchain;
mod timer;
mod upload;

pub use adapter::{NO_VULKAN, Native, Provider};
pub use buffer::{Buffer, Span};
pub use commands::{Commands, Resource};
pub use device::Gpu;
pub use frames::Frames;
pub use image::{Image, ImageShape, Sampler, Usage};
pub use pass::{Attachment, Depth, Pass, Rect};
pub(crate) use pipeline::shader;
pub use pipeline::{Attachments, Coverage, Graphics, Layout, Pipeline, Shader, Stream};
pub use swapchain::{Pacing, Swapchain, WindowHandle};
pub use timer::Timings;
pub use upload::Upload;

/// For tests that need Vulkan. Without it they say that they are skipped, or fail in CI.
#[cfg(test)]
pub fn unless_skipped<T>(started: anyhow::Result<T>) -> Option<T> {
    use std::io::Write;
    let skip = |error: &anyhow::Error| {
        assert!(std::env::var_os("CI").is_none_or(|ci| ci.is_empty() || ci == "false"), "cannot skip in CI: {error:#}");
        // The test harness would swallow `eprintln!`.
        writeln!(std::io::stderr(), "SKIPPED {}: {error:#}", std::thread::current().name().unwrap_or_default())
            .unwrap();
    };
    started.inspect_err(skip).ok()
}
