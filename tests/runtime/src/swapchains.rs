//! Swapchains of real Vulkan images, which have exactly the usage that the program asks for.

use std::fs::File;

use ash::vk::{self, Handle as _, ImageLayout};
use openxr_sys::{self as xr, Handle, Result as Code, SwapchainUsageFlags as Usage};

use crate::JournalEntry;
use crate::ffi::{enumerate, list};
use crate::runtime::{Outcome, Runtime};
use crate::vulkan::Vulkan;

const IMAGE_COUNT: usize = 3;
/// The first is not sRGB, so a program must choose.
const FORMATS: [vk::Format; 3] = [vk::Format::R8G8B8A8_UNORM, vk::Format::R8G8B8A8_SRGB, vk::Format::D32_SFLOAT];
const USAGES: [(Usage, vk::ImageUsageFlags); 5] = [
    (Usage::COLOR_ATTACHMENT, vk::ImageUsageFlags::COLOR_ATTACHMENT),
    (Usage::DEPTH_STENCIL_ATTACHMENT, vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT),
    (Usage::SAMPLED, vk::ImageUsageFlags::SAMPLED),
    (Usage::TRANSFER_SRC, vk::ImageUsageFlags::TRANSFER_SRC),
    (Usage::TRANSFER_DST, vk::ImageUsageFlags::TRANSFER_DST),
];

pub struct Swapchain {
    pub size: vk::Extent2D,
    is_depth: bool,
    images: Vec<(vk::Image, vk::DeviceMemory)>,
    /// How many images have been acquired in all.
    acquired_count: usize,
    progress: ImageProgress,
    /// The image that was last released.
    pub released: Option<vk::Image>,
}

/// How far the program has got with the image that it last acquired.
#[derive(Clone, Copy, PartialEq)]
enum ImageProgress {
    Acquired,
    Waited,
    Released,
}

entry_points! {
    fn xrEnumerateSwapchainFormats(_runtime, _session: xr::Session, capacity: u32, count: *mut u32, out: *mut i64) {
        list(&FORMATS.map(|format| format.as_raw().into()), capacity, count, out)
    }

    fn xrCreateSwapchain(runtime, _session: xr::Session, info: &xr::SwapchainCreateInfo, out: &mut xr::Swapchain) {
        let is_offered = FORMATS.contains(&vk::Format::from_raw(info.format as i32));
        runtime.require(is_offered, Code::ERROR_SWAPCHAIN_FORMAT_UNSUPPORTED, "asks for a format that is not offered")?;
        let is_depth = info.usage_flags.contains(Usage::DEPTH_STENCIL_ATTACHMENT);
        if is_depth {
            runtime.fail_if_scripted("depth swapchain")?;
        }
        let swapchain = Swapchain {
            size: vk::Extent2D { width: info.width, height: info.height },
            is_depth,
            images: (0..IMAGE_COUNT).map(|_| create_image(runtime.vulkan(), info)).collect(),
            acquired_count: 0,
            progress: ImageProgress::Released,
            released: None,
        };
        *out = xr::Swapchain::from_raw(runtime.new_handle());
        runtime.session().swapchains.insert(out.into_raw(), swapchain);
        runtime.note(JournalEntry::Swapchain { is_depth, is_sampled: info.usage_flags.contains(Usage::SAMPLED) });
        Ok(())
    }

    fn xrDestroySwapchain(runtime, handle: xr::Swapchain) {
        let swapchain = runtime.session().swapchains.remove(&handle.into_raw()).ok_or(Code::ERROR_HANDLE_INVALID)?;
        // The program must have waited for the GPU. If it has not, Vulkan's validation layer says so.
        for (image, memory) in swapchain.images {
            runtime.vulkan().device().destroy_image(image, None);
            runtime.vulkan().device().free_memory(memory, None);
        }
        Ok(())
    }

    fn xrEnumerateSwapchainImages(runtime, handle: xr::Swapchain, capacity: u32, count: *mut u32, out: *mut xr::SwapchainImageVulkanKHR) {
        enumerate(&runtime.swapchain(handle).images, capacity, count, out, |out, (image, _)| out.image = image.as_raw())
    }

    fn xrAcquireSwapchainImage(runtime, handle: xr::Swapchain, _info: *const xr::SwapchainImageAcquireInfo, index: &mut u32) {
        if runtime.swapchain(handle).is_depth {
            runtime.fail_if_scripted("depth image")?;
        }
        runtime.advance_image(handle, ImageProgress::Released, ImageProgress::Acquired)?;
        let swapchain = runtime.swapchain(handle);
        let is_first_use = swapchain.acquired_count < IMAGE_COUNT;
        *index = (swapchain.acquired_count % IMAGE_COUNT) as u32;
        swapchain.acquired_count += 1;
        if is_first_use {
            let (image, _) = swapchain.images[*index as usize];
            let (aspect, layout) = if swapchain.is_depth {
                (vk::ImageAspectFlags::DEPTH, ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
            } else {
                (vk::ImageAspectFlags::COLOR, ImageLayout::COLOR_ATTACHMENT_OPTIMAL)
            };
            let vulkan = runtime.vulkan();
            vulkan.run(|commands| vulkan.transition(commands, image, aspect, [ImageLayout::UNDEFINED, layout]));
        }
        Ok(())
    }

    fn xrWaitSwapchainImage(runtime, handle: xr::Swapchain, _info: &xr::SwapchainImageWaitInfo) {
        runtime.advance_image(handle, ImageProgress::Acquired, ImageProgress::Waited)
    }

    fn xrReleaseSwapchainImage(runtime, handle: xr::Swapchain, _info: *const xr::SwapchainImageReleaseInfo) {
        runtime.advance_image(handle, ImageProgress::Waited, ImageProgress::Released)?;
        let swapchain = runtime.swapchain(handle);
        swapchain.released = Some(swapchain.images[(swapchain.acquired_count - 1) % IMAGE_COUNT].0);
        Ok(())
    }
}

unsafe fn create_image(vulkan: &Vulkan, info: &xr::SwapchainCreateInfo) -> (vk::Image, vk::DeviceMemory) {
    let asked = USAGES.iter().filter(|(usage, _)| info.usage_flags.contains(*usage));
    let image_info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(vk::Format::from_raw(info.format as i32))
        .extent(vk::Extent3D { width: info.width, height: info.height, depth: 1 })
        .mip_levels(info.mip_count)
        .array_layers(info.array_size)
        .samples(vk::SampleCountFlags::from_raw(info.sample_count))
        .usage(asked.fold(vk::ImageUsageFlags::empty(), |all, &(_, usage)| all | usage));
    let device = vulkan.device();
    let image = device.create_image(&image_info, None).unwrap();
    let memory = vulkan.allocate(device.get_image_memory_requirements(image), vk::MemoryPropertyFlags::DEVICE_LOCAL);
    device.bind_image_memory(image, memory, 0).unwrap();
    (image, memory)
}

impl Runtime {
    fn vulkan(&self) -> &Vulkan {
        self.instance.vulkan.as_ref().expect("Vulkan has not been started")
    }

    fn swapchain(&mut self, handle: xr::Swapchain) -> &mut Swapchain {
        self.session().swapchains.get_mut(&handle.into_raw()).expect("there is no such swapchain")
    }

    fn advance_image(&mut self, handle: xr::Swapchain, from: ImageProgress, to: ImageProgress) -> Outcome {
        let was = std::mem::replace(&mut self.swapchain(handle).progress, to);
        self.require(was == from, Code::ERROR_CALL_ORDER_INVALID, "is out of the order acquire, wait, release")
    }

    /// Saves `part` of both layers of the last image that its swapchain released, side by side, as the PNG `name`.
    pub unsafe fn save_picture(&mut self, part: &xr::SwapchainSubImage, name: &str) {
        const BYTES_PER_PIXEL: u32 = 4;

        let image = self.swapchain(part.swapchain).released.unwrap();
        let [width, height] = [part.image_rect.extent.width as u32, part.image_rect.extent.height as u32];
        let size = u64::from(2 * width * height * BYTES_PER_PIXEL);
        let vulkan = self.vulkan();
        let device = vulkan.device();
        let buffer_info = vk::BufferCreateInfo::default().size(size).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = device.create_buffer(&buffer_info, None).unwrap();
        let readable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = vulkan.allocate(device.get_buffer_memory_requirements(buffer), readable);
        device.bind_buffer_memory(buffer, memory, 0).unwrap();

        // The eyes go one above the other in the buffer, and each row of the picture is then put together from two.
        let color = vk::ImageAspectFlags::COLOR;
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(color).layer_count(2);
        let region = vk::BufferImageCopy::default().image_subresource(layers).image_extent(vk::Extent3D {
            width,
            height,
            depth: 1,
        });
        let [attachment, source] = [ImageLayout::COLOR_ATTACHMENT_OPTIMAL, ImageLayout::TRANSFER_SRC_OPTIMAL];
        vulkan.run(|commands| {
            vulkan.transition(commands, image, color, [attachment, source]);
            device.cmd_copy_image_to_buffer(commands, image, source, buffer, &[region]);
            vulkan.transition(commands, image, color, [source, attachment]);
        });
        let mapped = device.map_memory(memory, 0, size, vk::MemoryMapFlags::empty()).unwrap();
        let (left, right) = std::slice::from_raw_parts(mapped.cast::<u8>(), size as usize).split_at(size as usize / 2);
        let row_bytes = (width * BYTES_PER_PIXEL) as usize;
        let pixels: Vec<u8> = left
            .chunks(row_bytes)
            .zip(right.chunks(row_bytes))
            .flat_map(|(left, right)| [left, right].concat())
            .collect();
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);

        let mut encoder = png::Encoder::new(File::create(self.folder.join(name)).unwrap(), 2 * width, height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    }
}
