//! GPU images, and the usages that barriers move them between.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk::{self, AccessFlags2 as Access, PipelineStageFlags2 as Stage};
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::Gpu;
use super::owned::{Owned, OwnedMemory};

/// The format and dimensions of a 2D image, a 2D array, a cube map or a volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageShape {
    pub format: vk::Format,
    /// The width and height of the largest mip level, in texels.
    pub size: UVec2,
    /// The number of slices. An image with more than one is a volume, and has one layer and one mip level.
    pub depth: u32,
    /// The number of array layers: 1 for a plain image, 2 for a pair of eyes, or [`Self::CUBE_LAYERS`].
    pub layers: u32,
    /// The number of mip levels.
    pub levels: u32,
    /// The number of samples per texel.
    pub samples: u32,
}

impl ImageShape {
    /// An image with this many layers is a cube map.
    pub const CUBE_LAYERS: u32 = 6;

    /// Returns the shape of a plain 2D image, with one layer, one mip level and one sample.
    pub fn flat(format: vk::Format, size: UVec2) -> Self {
        Self { format, size, depth: 1, layers: 1, levels: 1, samples: 1 }
    }

    /// Returns the width and height of a mip level.
    pub fn size_at(&self, level: u32) -> UVec2 {
        (self.size >> level).max(UVec2::ONE)
    }

    pub(super) fn extent_at(&self, level: u32) -> vk::Extent3D {
        let size = self.size_at(level);
        vk::Extent3D { width: size.x, height: size.y, depth: self.depth }
    }

    /// Selects every layer of every mip level.
    pub(super) fn whole_range(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect())
            .level_count(self.levels)
            .layer_count(self.layers)
    }

    /// Selects every layer of one mip level.
    pub(super) fn layers_at(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.aspect()).mip_level(level).layer_count(self.layers)
    }

    fn aspect(&self) -> vk::ImageAspectFlags {
        match self.format {
            vk::Format::D16_UNORM | vk::Format::D32_SFLOAT => vk::ImageAspectFlags::DEPTH,
            _ => vk::ImageAspectFlags::COLOR,
        }
    }
}

/// An image on the GPU, with a view of all its layers and mip levels.
pub struct GpuImage {
    pub shape: ImageShape,
    pub(super) raw: vk::Image,
    pub(super) view: Owned<vk::ImageView>,
    /// This is `None` if a swapchain owns the image.
    _storage: Option<ImageStorage>,
}

/// Keeps an image of our own, and its memory, alive.
struct ImageStorage {
    _image: Owned<vk::Image>,
    _memory: OwnedMemory,
}

impl GpuImage {
    /// Creates an image in the GPU's own memory, with undefined contents.
    pub fn new(gpu: &Arc<Gpu>, name: &str, shape: ImageShape, usage: vk::ImageUsageFlags) -> Result<Self> {
        let UVec2 { x: width, y: height } = shape.size;
        let limit = gpu.adapter.max_image_side();
        ensure!(
            width.min(height) > 0 && width.max(height) <= limit,
            "{name} cannot be {width}x{height}; this GPU allows 1 to {limit} pixels a side"
        );
        let flags = match shape.layers {
            ImageShape::CUBE_LAYERS => vk::ImageCreateFlags::CUBE_COMPATIBLE,
            _ => vk::ImageCreateFlags::empty(),
        };
        let info = vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(if shape.depth > 1 { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(shape.format)
            .extent(shape.extent_at(0))
            .mip_levels(shape.levels)
            .array_layers(shape.layers)
            .samples(vk::SampleCountFlags::from_raw(shape.samples))
            .usage(usage);
        // SAFETY: the image is new, is bound once to memory that meets its requirements, and lives as long as its view.
        unsafe {
            let image = Owned::new(gpu, name, gpu.device.create_image(&info, None))?;
            let requirements = gpu.device.get_image_memory_requirements(image.raw);
            let memory = OwnedMemory::new(gpu, name, requirements, MemoryLocation::GpuOnly, false)?;
            gpu.device.bind_image_memory(image.raw, memory.allocation.memory(), memory.allocation.offset())?;
            let with_view = Self::borrow(gpu, name, shape, image.raw)?;
            Ok(Self { _storage: Some(ImageStorage { _image: image, _memory: memory }), ..with_view })
        }
    }

    /// Wraps an image that something else owns, such as a swapchain, and creates a view of it.
    ///
    /// # Safety
    /// `raw` must be an image of this shape on `gpu`, and must outlive every frame that uses the result.
    pub unsafe fn borrow(gpu: &Arc<Gpu>, name: &str, shape: ImageShape, raw: vk::Image) -> Result<Self> {
        let view_type = match shape.layers {
            1 if shape.depth > 1 => vk::ImageViewType::TYPE_3D,
            1 => vk::ImageViewType::TYPE_2D,
            ImageShape::CUBE_LAYERS => vk::ImageViewType::CUBE,
            _ => vk::ImageViewType::TYPE_2D_ARRAY,
        };
        let info = vk::ImageViewCreateInfo::default()
            .image(raw)
            .view_type(view_type)
            .format(shape.format)
            .subresource_range(shape.whole_range());
        // SAFETY: the caller guarantees that `raw` is a live image of this shape.
        let view = Owned::new(gpu, name, unsafe { gpu.device.create_image_view(&info, None) })?;
        Ok(Self { shape, raw, view, _storage: None })
    }
}

/// What an image is being used for. The usage decides the image's layout, and what a barrier must wait for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImageUsage {
    /// The image is a colour attachment, or a colour attachment resolves into it.
    Color,
    /// The image is a depth attachment, or a depth attachment resolves into it.
    Depth,
    /// Shaders sample the image.
    Sampled,
    CopySource,
    CopyTarget,
    /// The window's swapchain has the image.
    Present,
}

impl ImageUsage {
    pub(super) fn layout(self) -> vk::ImageLayout {
        match self {
            Self::Color => vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
            Self::Depth => vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            Self::Sampled => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            Self::CopySource => vk::ImageLayout::TRANSFER_SRC_OPTIMAL,
            Self::CopyTarget => vk::ImageLayout::TRANSFER_DST_OPTIMAL,
            Self::Present => vk::ImageLayout::PRESENT_SRC_KHR,
        }
    }

    /// Returns the pipeline stages that touch an image with this usage.
    pub(super) fn stages(self) -> Stage {
        match self {
            Self::Color => Stage::COLOR_ATTACHMENT_OUTPUT,
            // Vulkan counts a depth resolve as a colour write.
            Self::Depth => Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS | Self::Color.stages(),
            Self::Sampled => Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER,
            Self::CopySource | Self::CopyTarget => Stage::ALL_TRANSFER,
            // The swapchain's semaphores are waited for and signalled at the transfer stage.
            Self::Present => Stage::ALL_TRANSFER,
        }
    }

    /// Returns the ways in which the pipeline reads and writes an image with this usage.
    pub(super) fn access(self) -> Access {
        match self {
            Self::Color => Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
            // Vulkan counts a depth resolve as a colour write.
            Self::Depth => {
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE | Self::Color.access()
            }
            Self::Sampled => Access::SHADER_READ,
            Self::CopySource => Access::TRANSFER_READ,
            Self::CopyTarget => Access::TRANSFER_WRITE,
            Self::Present => Access::NONE,
        }
    }
}
