//! An OpenXR swapchain, with its images wrapped so that the renderer can draw to them.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, Handle};
use glam::UVec2;
use openxr as xr;

use super::VulkanSession;
use crate::gpu::{Gpu, GpuImage, ImageShape};

/// A set of images that the runtime owns and lends out one at a time. Each image has an array layer for each eye.
pub struct StereoSwapchain {
    /// The wrappers of the runtime's images, in the order of the swapchain's indices.
    images: Vec<GpuImage>,
    swapchain: xr::Swapchain<xr::Vulkan>,
    /// The index of the image that was last acquired.
    acquired: usize,
    shape: ImageShape,
    gpu: Arc<Gpu>,
}

impl StereoSwapchain {
    /// Creates a swapchain whose images have the given `shape`. `name` labels the images for debugging.
    pub fn new(
        session: &VulkanSession,
        gpu: &Arc<Gpu>,
        name: &str,
        shape: ImageShape,
        usage_flags: xr::SwapchainUsageFlags,
    ) -> Result<Self> {
        let swapchain = session.create_swapchain(&xr::SwapchainCreateInfo {
            create_flags: xr::SwapchainCreateFlags::EMPTY,
            usage_flags,
            format: shape.format.as_raw() as u32,
            sample_count: 1,
            width: shape.size.x,
            height: shape.size.y,
            face_count: 1,
            array_size: shape.layers,
            mip_count: 1,
        })?;
        // SAFETY: the images have this shape, and dropping the swapchain waits for every frame that used them.
        let wrap = |handle| unsafe { GpuImage::borrow(gpu, name, shape, vk::Image::from_raw(handle)) };
        let images = swapchain.enumerate_images()?.into_iter().map(wrap).collect::<Result<_>>()?;
        Ok(Self { images, swapchain, acquired: 0, shape, gpu: gpu.clone() })
    }

    /// The size, format and layer count of each image.
    pub fn shape(&self) -> ImageShape {
        self.shape
    }

    /// Takes the next image, and waits until the compositor has finished reading it.
    pub fn acquire(&mut self) -> xr::Result<()> {
        self.acquired = self.swapchain.acquire_image()? as usize;
        if self.acquired >= self.images.len() {
            return Err(xr::sys::Result::ERROR_INDEX_OUT_OF_RANGE);
        }
        // The `openxr` crate reports a timeout as success, so only a wait with no time limit is safe.
        self.swapchain.wait_image(xr::Duration::INFINITE)
    }

    /// The image to draw to, after [`Self::acquire`] has succeeded.
    pub fn acquired_image(&self) -> &GpuImage {
        &self.images[self.acquired]
    }

    /// Hands the acquired image back to the runtime. The work that draws it must already have been submitted.
    pub fn release(&mut self) -> xr::Result<()> {
        self.swapchain.release_image()
    }

    /// Refers to the top left `size` pixels of one eye's layer, in the image that was last released.
    pub fn sub_image(&self, eye: usize, size: UVec2) -> xr::SwapchainSubImage<'_, xr::Vulkan> {
        let extent = xr::Extent2Di { width: size.x as i32, height: size.y as i32 };
        let rect = xr::Rect2Di { offset: Default::default(), extent };
        xr::SwapchainSubImage::new().swapchain(&self.swapchain).image_array_index(eye as u32).image_rect(rect)
    }
}

impl Drop for StereoSwapchain {
    /// Waits for the GPU and destroys the wrappers' image views, before the runtime destroys the images themselves.
    fn drop(&mut self) {
        self.images.clear();
        // SAFETY: no other thread uses the queue, as the `Headset` that owns this swapchain lives on the queue's
        // thread. No frame is being recorded, as the swapchains are borrowed while one is.
        unsafe { self.gpu.flush_deletions() };
    }
}
