//! Shows pictures in the desktop window. The headset's swapchains belong to OpenXR, and are in `xr`.
//!
//! Each frame calls [`Swapchain::acquire`], then [`Swapchain::fill`] while recording, and [`Swapchain::present`] after
//! submitting.

use std::ffi::CStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use glam::UVec2;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;

use super::frames::{FRAMES_IN_FLIGHT, WindowSemaphores};
use super::owned::Owned;
use super::{CommandRecorder, FrameQueue, Gpu, GpuImage, ImageShape, ImageUsage};

const CANNOT_PRESENT: &str = "this GPU cannot draw to the window";
/// The longest that a frame waits for a swapchain image.
const ACQUIRE_TIMEOUT: Duration = Duration::from_millis(100);

/// A window's system handles. They are taken on the thread that owns the window, and used on the thread that draws.
#[derive(Clone)]
pub struct WindowHandle {
    /// Keeps the window, and so the handles, alive.
    _window: Arc<Window>,
    raw_display: RawDisplayHandle,
    raw_window: RawWindowHandle,
}

// SAFETY: the handles live as long as the window, and go only to Vulkan, which accepts them on any thread.
unsafe impl Send for WindowHandle {}

impl WindowHandle {
    pub fn new(window: Arc<Window>) -> Result<Self> {
        let raw_display = window.display_handle()?.as_raw();
        let raw_window = window.window_handle()?.as_raw();
        Ok(Self { _window: window, raw_display, raw_window })
    }

    /// Returns the instance extensions that are needed to create a surface for this window.
    pub(super) fn required_extensions(&self) -> Vec<&'static CStr> {
        let names = ash_window::enumerate_required_extensions(self.raw_display).unwrap_or_default();
        // SAFETY: the pointers refer to ash's constant strings.
        names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect()
    }
}

/// The window's surface and swapchain. The swapchain is recreated whenever the window's size changes.
pub struct Swapchain {
    gpu: Arc<Gpu>,
    /// The functions of `VK_KHR_surface`.
    surface_ext: khr::surface::Instance,
    surface: vk::SurfaceKHR,
    surface_format: vk::SurfaceFormatKHR,
    /// This is `None` until the first call to `acquire` with a window that has some area.
    chain: Option<ImageChain>,
    /// The window size that `chain` was created for, or `None` if Vulkan has reported `chain` as out of date.
    created_for_size: Option<UVec2>,
    /// A ring of semaphores for acquiring images, with the next to use at the front. The ring is one longer than the
    /// number of frames in flight, so the frame that last waited for the front semaphore has always finished.
    acquire_semaphores: Vec<Owned<vk::Semaphore>>,
    /// The index of the image that has been acquired and not yet presented.
    acquired_image: Option<u32>,
    _window: WindowHandle,
}

/// A `VkSwapchainKHR` and its images. The images come first, so that their views are destroyed before the swapchain.
struct ImageChain {
    images: Vec<WindowImage>,
    swapchain: Owned<vk::SwapchainKHR>,
}

struct WindowImage {
    image: GpuImage,
    /// The frame that draws the image signals this semaphore, and presentation waits for it.
    drawn: Owned<vk::Semaphore>,
}

impl Swapchain {
    /// Creates the window's surface and chooses an sRGB format for it.
    pub fn new(gpu: &Arc<Gpu>, window: &WindowHandle) -> Result<Self> {
        ensure!(gpu.can_present, CANNOT_PRESENT);
        let entry = &gpu.instance.entry;
        let instance = &gpu.instance.raw;
        let acquire_semaphores = (0..=FRAMES_IN_FLIGHT).map(|_| create_semaphore(gpu)).collect::<Result<_>>()?;
        // SAFETY: the instance has the window's extensions, and the window is kept for as long as the surface.
        let surface =
            unsafe { ash_window::create_surface(entry, instance, window.raw_display, window.raw_window, None) };
        // The swapchain is built before its format is known, so that its drop destroys the surface on an error.
        let mut swapchain = Self {
            gpu: gpu.clone(),
            surface_ext: khr::surface::Instance::new(entry, instance),
            surface: surface.context(CANNOT_PRESENT)?,
            surface_format: Default::default(),
            chain: None,
            created_for_size: None,
            acquire_semaphores,
            acquired_image: None,
            _window: window.clone(),
        };
        swapchain.surface_format = swapchain.choose_format()?;
        Ok(swapchain)
    }

    /// Checks that our queue can present to the surface, and returns the surface's first 8-bit sRGB format.
    fn choose_format(&self) -> Result<vk::SurfaceFormatKHR> {
        let adapter = &self.gpu.adapter;
        // SAFETY: this is a query on live objects.
        let supported = unsafe {
            self.surface_ext.get_physical_device_surface_support(adapter.physical, adapter.queue_family, self.surface)
        };
        ensure!(supported == Ok(true), CANNOT_PRESENT);
        // SAFETY: this is a query on live objects.
        let offered = unsafe { self.surface_ext.get_physical_device_surface_formats(adapter.physical, self.surface) };
        let srgb_formats = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB];
        let chosen = offered.context(CANNOT_PRESENT)?.into_iter().find(|offer| srgb_formats.contains(&offer.format));
        chosen.context("it offers no sRGB format").context(CANNOT_PRESENT)
    }

    pub fn format(&self) -> vk::Format {
        self.surface_format.format
    }

    /// Tries to acquire an image. If this returns true, the next frame must call [`Self::fill`].
    pub fn acquire(&mut self, window_size: UVec2) -> Result<bool> {
        if self.created_for_size != Some(window_size) {
            let has_area = self.recreate(window_size).context(CANNOT_PRESENT)?;
            if !has_area {
                return Ok(false);
            }
        }
        let Some(chain) = &self.chain else { return Ok(false) };
        let semaphore = self.acquire_semaphores[0].raw;
        // SAFETY: no frame is still waiting for the semaphore, as the comment on `acquire_semaphores` explains.
        let acquired = unsafe {
            self.gpu.swapchain_ext.acquire_next_image(
                chain.swapchain.raw,
                ACQUIRE_TIMEOUT.as_nanos() as u64,
                semaphore,
                vk::Fence::null(),
            )
        };
        match acquired {
            // A suboptimal swapchain still works, so it is kept until it is out of date or the window is resized.
            Ok((index, _suboptimal)) => self.acquired_image = Some(index),
            Err(vk::Result::NOT_READY | vk::Result::TIMEOUT) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.created_for_size = None,
            Err(error) => return Err(error).context(CANNOT_PRESENT),
        }
        Ok(self.acquired_image.is_some())
    }

    /// Calls `draw` with the acquired image. The image has the usage `CopyTarget`, and `draw` must leave it as `Color`.
    pub fn fill(
        &mut self,
        commands: &mut CommandRecorder,
        draw: impl FnOnce(&mut CommandRecorder, &GpuImage) -> Result<()>,
    ) -> Result<()> {
        let Some(index) = self.acquired_image else { return Ok(()) };
        let Some(chain) = &self.chain else { return Ok(()) };
        let WindowImage { image, drawn } = &chain.images[index as usize];
        commands.discard(image, ImageUsage::Present, ImageUsage::CopyTarget);
        draw(commands, image)?;
        commands.transition(image, ImageUsage::Color, ImageUsage::Present);
        commands.window_semaphores =
            Some(WindowSemaphores { image_acquired: self.acquire_semaphores[0].raw, image_drawn: drawn.raw });
        self.acquire_semaphores.rotate_left(1);
        Ok(())
    }

    /// Presents the image that the last frame filled. Does nothing if no image was acquired.
    pub fn present(&mut self, frames: &mut FrameQueue) -> Result<()> {
        let Some(index) = self.acquired_image.take() else { return Ok(()) };
        let Some(chain) = &self.chain else { return Ok(()) };
        let semaphores = [chain.images[index as usize].drawn.raw];
        let swapchains = [chain.swapchain.raw];
        let indices = [index];
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&semaphores).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: holding `frames` mutably gives sole access to the queue.
        match unsafe { self.gpu.swapchain_ext.queue_present(frames.queue, &info) } {
            Ok(_suboptimal) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.created_for_size = None,
            Err(error) => return Err(error).context(CANNOT_PRESENT),
        }
        Ok(())
    }

    /// Replaces `chain` with one that fits the window. Returns false, and changes nothing, if the window has no area.
    fn recreate(&mut self, window_size: UVec2) -> Result<bool> {
        let gpu = &self.gpu;
        let physical = gpu.adapter.physical;
        // SAFETY: this is a query on live objects.
        let limits = unsafe { self.surface_ext.get_physical_device_surface_capabilities(physical, self.surface) }?;
        let min_size = UVec2::new(limits.min_image_extent.width, limits.min_image_extent.height);
        let max_size = UVec2::new(limits.max_image_extent.width, limits.max_image_extent.height);
        let size = window_size.max(min_size).min(max_size);
        if size.min_element() == 0 {
            return Ok(false);
        }

        // Vulkan reports a maximum of 0 when there is no limit.
        let max_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let old_swapchain = self.chain.as_ref().map_or(vk::SwapchainKHR::null(), |chain| chain.swapchain.raw);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((limits.min_image_count + 1).min(max_images))
            .image_format(self.surface_format.format)
            .image_color_space(self.surface_format.color_space)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true)
            .old_swapchain(old_swapchain);
        let shape = ImageShape::flat(self.surface_format.format, size);
        // SAFETY: `info` is within the surface's limits, and the images are dropped with the swapchain that owns them.
        let chain = unsafe {
            let swapchain = Owned::new(gpu, "the window's swapchain", gpu.swapchain_ext.create_swapchain(&info, None))?;
            let mut images = Vec::new();
            for raw in gpu.swapchain_ext.get_swapchain_images(swapchain.raw)? {
                let image = GpuImage::borrow(gpu, "a window image", shape, raw)?;
                images.push(WindowImage { image, drawn: create_semaphore(gpu)? });
            }
            ImageChain { images, swapchain }
        };
        self.chain = Some(chain);
        self.created_for_size = Some(window_size);
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.chain = None;
        // SAFETY: only this thread uses the queue. Flushing the deletion queue destroys every swapchain of the surface,
        // which must happen before the surface itself is destroyed.
        unsafe {
            self.gpu.flush_deletions();
            self.surface_ext.destroy_surface(self.surface, None);
        }
    }
}

fn create_semaphore(gpu: &Arc<Gpu>) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the default info describes a plain binary semaphore.
    Owned::new(gpu, "a window semaphore", unsafe { gpu.device.create_semaphore(&Default::default(), None) })
}
