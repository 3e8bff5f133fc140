//! Showing pictures in a window.

use std::ffi::CStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ash::{khr, vk};
use glam::UVec2;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;

use super::frames::IN_FLIGHT;
use super::owned::Owned;
use super::{Commands, Frames, Gpu, Image, ImageShape, Rect, Usage};

const CANNOT_SHOW: &str = "this GPU cannot draw to the window";

/// A window's system handles, taken on the thread that owns it for use on the one that draws.
#[derive(Clone)]
pub struct WindowHandle {
    _window: Arc<Window>,
    raw: (RawDisplayHandle, RawWindowHandle),
}

// SAFETY: the handles live as long as the window, and go only to Vulkan, which takes them on any thread.
unsafe impl Send for WindowHandle {}

impl WindowHandle {
    pub fn new(window: Arc<Window>) -> Result<Self> {
        Ok(Self { raw: (window.display_handle()?.as_raw(), window.window_handle()?.as_raw()), _window: window })
    }

    pub(super) fn extensions(&self) -> Vec<&'static CStr> {
        let names = ash_window::enumerate_required_extensions(self.raw.0).unwrap_or_default();
        // SAFETY: these point to ash's constant strings.
        names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect()
    }
}

/// What sets the frame rate.
#[derive(Clone, Copy, PartialEq)]
pub enum Pacing {
    Window,
    /// The window takes a frame when it can, and is never waited for.
    Headset,
}

pub struct Swapchain {
    gpu: Arc<Gpu>,
    surfaces: khr::surface::Instance,
    surface: vk::SurfaceKHR,
    pacing: Pacing,
    format: vk::SurfaceFormatKHR,
    chain: Option<Chain>,
    /// The window's size when the chain was made; `None` once it is out of date.
    made_for: Option<UVec2>,
    /// Taken in turn, so each is free again: the frame that waited on it has finished.
    acquired: Vec<Owned<vk::Semaphore>>,
    /// The image that the frame being recorded draws to.
    current: Option<u32>,
    _window: WindowHandle,
}

struct Chain {
    /// Each with the semaphore that says that it is drawn.
    images: Vec<(Image, Owned<vk::Semaphore>)>,
    swapchain: Owned<vk::SwapchainKHR>,
}

impl Swapchain {
    pub fn new(gpu: &Arc<Gpu>, window: &WindowHandle, pacing: Pacing) -> Result<Self> {
        ensure!(gpu.presents, CANNOT_SHOW);
        let (entry, instance, adapter) = (&gpu.instance.entry, &gpu.instance.raw, &gpu.adapter);
        let acquired = (0..=IN_FLIGHT).map(|_| semaphore(gpu)).collect::<Result<_>>()?;
        // SAFETY: the instance has the window's extensions, and the window is kept for as long as the surface.
        let surface = unsafe { ash_window::create_surface(entry, instance, window.raw.0, window.raw.1, None) };
        let mut this = Self {
            gpu: gpu.clone(),
            surfaces: khr::surface::Instance::new(entry, instance),
            surface: surface.context(CANNOT_SHOW)?,
            pacing,
            format: Default::default(),
            chain: None,
            made_for: None,
            acquired,
            current: None,
            _window: window.clone(),
        };
        // SAFETY: a query on live objects.
        let supported = unsafe {
            this.surfaces.get_physical_device_surface_support(adapter.physical, adapter.queue_family, this.surface)
        };
        ensure!(supported == Ok(true), CANNOT_SHOW);
        // SAFETY: likewise.
        let formats = unsafe { this.surfaces.get_physical_device_surface_formats(adapter.physical, this.surface) };
        let srgb = [vk::Format::B8G8R8A8_SRGB, vk::Format::R8G8B8A8_SRGB];
        let format = formats.context(CANNOT_SHOW)?.into_iter().find(|offer| srgb.contains(&offer.format));
        this.format = format.context("it offers no sRGB format").context(CANNOT_SHOW)?;
        Ok(this)
    }

    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// Whether the window can take a picture now. If so, the next frame must [`Self::fill`] it.
    pub fn acquire(&mut self, window_size: UVec2) -> Result<bool> {
        if self.made_for != Some(window_size) && !self.remake(window_size).context(CANNOT_SHOW)? {
            return Ok(false);
        }
        let Some(chain) = &self.chain else { return Ok(false) };
        let patience = if self.pacing == Pacing::Window { Duration::from_millis(100) } else { Duration::ZERO };
        let (patience, signal) = (patience.as_nanos() as u64, self.acquired[0].raw);
        // SAFETY: the semaphore is free, as its field explains.
        match unsafe {
            self.gpu.swapchains.acquire_next_image(chain.swapchain.raw, patience, signal, vk::Fence::null())
        } {
            Ok((index, _)) => self.current = Some(index),
            Err(vk::Result::NOT_READY | vk::Result::TIMEOUT) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            Err(error) => return Err(error).context(CANNOT_SHOW),
        }
        Ok(self.current.is_some())
    }

    /// Stretches `part` of a copy source's first layer over the acquired image, and lets `paint` draw on that.
    pub fn fill(
        &mut self,
        commands: &mut Commands,
        picture: &Image,
        part: Rect,
        paint: impl FnOnce(&mut Commands, &Image) -> Result<()>,
    ) -> Result<()> {
        let Some((chain, index)) = self.chain.as_ref().zip(self.current) else { return Ok(()) };
        let (image, drawn) = &chain.images[index as usize];
        commands.discard(image, Usage::Present, Usage::CopyTarget);
        commands.blit((picture, 0, part), (image, 0, Rect::whole(image.shape.size)));
        commands.transition(image, Usage::CopyTarget, Usage::Color);
        paint(commands, image)?;
        commands.transition(image, Usage::Color, Usage::Present);
        commands.handshake = Some([self.acquired[0].raw, drawn.raw]);
        self.acquired.rotate_left(1);
        Ok(())
    }

    /// Shows the image that the last frame filled, if it filled one.
    pub fn present(&mut self, frames: &mut Frames) -> Result<()> {
        let Some((chain, index)) = self.chain.as_ref().zip(self.current.take()) else { return Ok(()) };
        let (drawn, swapchains, indices) = ([chain.images[index as usize].1.raw], [chain.swapchain.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: `&mut Frames` is the right to the queue.
        match unsafe { self.gpu.swapchains.queue_present(frames.queue, &info) } {
            Ok(_) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            Err(error) => return Err(error).context(CANNOT_SHOW),
        }
        Ok(())
    }

    /// False while the window has no area.
    fn remake(&mut self, window_size: UVec2) -> Result<bool> {
        let (gpu, physical, format) = (&self.gpu, self.gpu.adapter.physical, self.format);
        // SAFETY: queries on live objects.
        let (limits, modes) = unsafe {
            (
                self.surfaces.get_physical_device_surface_capabilities(physical, self.surface)?,
                self.surfaces.get_physical_device_surface_present_modes(physical, self.surface)?,
            )
        };
        let [least, most] = [limits.min_image_extent, limits.max_image_extent].map(|e| UVec2::new(e.width, e.height));
        let size = window_size.max(least).min(most);
        if size.min_element() == 0 {
            return Ok(false);
        }

        // FIFO can block inside present.
        let mode = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE]
            .into_iter()
            .find(|mode| self.pacing == Pacing::Headset && modes.contains(mode));
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST | vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true)
            .old_swapchain(self.chain.as_ref().map_or_else(vk::SwapchainKHR::null, |chain| chain.swapchain.raw));
        let shape = ImageShape::flat(format.format, size);
        // SAFETY: `info` is within the surface's limits, and the images are dropped with the swapchain that owns them.
        self.chain = Some(unsafe {
            let swapchain = Owned::new(gpu, "the window's swapchain", gpu.swapchains.create_swapchain(&info, None))?;
            let images = (gpu.swapchains.get_swapchain_images(swapchain.raw)?.into_iter())
                .map(|raw| Ok((Image::borrow(gpu, "a window image", shape, raw)?, semaphore(gpu)?)))
                .collect::<Result<_>>()?;
            Chain { images, swapchain }
        });
        self.made_for = Some(window_size);
        Ok(true)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.chain = None;
        // SAFETY: this thread has the queue. Once that is idle the swapchains can go, and then their surface.
        unsafe {
            self.gpu.settle();
            self.surfaces.destroy_surface(self.surface, None);
        }
    }
}

fn semaphore(gpu: &Arc<Gpu>) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the default is a plain binary semaphore.
    Owned::new(gpu, "a window semaphore", unsafe { gpu.device.create_semaphore(&Default::default(), None) })
}
