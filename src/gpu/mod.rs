//! A thin layer over Vulkan: the device, buffers, images, pipelines, command recording and the window's swapchain.
//!
//! Data to upload and draw calls go in, and finished images come out, in a window, in a headset's swapchain or as
//! bytes. Nothing here knows about avatars or scenes; `render` builds on this layer.
//!
//! Any object here may be dropped at any time and on any thread. Its Vulkan handle goes into a deletion queue, and is
//! destroyed once the frames that might use it have finished. Image layouts and shader bindings are not tracked: the
//! caller must get them right, and the tests check them under Vulkan's validation layers.

mod adapter;
mod buffer;
mod commands;
mod device;
mod fragment_counter;
mod frames;
mod image;
mod owned;
mod pass;
mod pipeline;
mod pipeline_cache;
mod provider;
mod readback;
mod rect;
mod sampler;
mod swapchain;
mod timer;
mod upload;

pub use buffer::{Buffer, BufferSlice};
pub use commands::{CommandRecorder, Resource};
pub use device::Gpu;
pub use fragment_counter::FragmentQuery;
pub use frames::{FRAMES_IN_FLIGHT, FrameQueue};
pub use image::{GpuImage, ImageShape, ImageUsage};
pub use pass::{Attachment, DepthMode, RenderPass};
pub(crate) use pipeline::shader;
pub use pipeline::{
    AttachmentFormats, BlendMode, GraphicsPipelineDesc, Pipeline, PipelineLayout, Shader, VertexAttribute, VertexStream,
};
pub use provider::{NO_VULKAN, NativeVulkan, VulkanProvider};
pub use readback::Readback;
pub use rect::Rect;
pub use sampler::GpuSampler;
pub use swapchain::{Swapchain, WindowHandle};
pub use timer::Timings;
pub use upload::Upload;

/// Unwraps something that a test needs from the machine, such as a Vulkan device.
///
/// If `started` is an error, this reports the test as skipped and returns `None`. In CI it panics instead.
#[cfg(test)]
pub fn unless_skipped<T>(started: anyhow::Result<T>) -> Option<T> {
    use std::io::Write;
    match started {
        Ok(value) => Some(value),
        Err(error) => {
            let outside_ci = std::env::var_os("CI").is_none_or(|ci| ci.is_empty() || ci == "false");
            assert!(outside_ci, "cannot skip in CI: {error:#}");
            // The test harness names each thread after its test, and would swallow `eprintln!`.
            let thread = std::thread::current();
            writeln!(std::io::stderr(), "SKIPPED {}: {error:#}", thread.name().unwrap_or_default()).unwrap();
            None
        }
    }
}
