//! Images, the uses that they pass between, and samplers.

use std::sync::Arc;

use anyhow::{Result, ensure};
use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::Gpu;
use super::owned::{Memory, Owned};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageShape {
    pub format: vk::Format,
    pub size: UVec2,
    /// One, two for a pair of eyes, or six for a cube.
    pub layers: u32,
    pub levels: u32,
    pub samples: u32,
}

impl ImageShape {
    pub fn flat(format: vk::Format, size: UVec2) -> Self {
        Self { format, size, layers: 1, levels: 1, samples: 1 }
    }

    pub fn size_at(&self, level: u32) -> UVec2 {
        (self.size >> level).max(UVec2::ONE)
    }

    pub(super) fn extent_at(&self, level: u32) -> vk::Extent3D {
        vk::Extent3D { width: self.size_at(level).x, height: self.size_at(level).y, depth: 1 }
    }

    pub(super) fn range(&self) -> vk::ImageSubresourceRange {
        let depth = matches!(self.format, vk::Format::D16_UNORM | vk::Format::D32_SFLOAT);
        vk::ImageSubresourceRange::default()
            .aspect_mask(if depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR })
            .level_count(self.levels)
            .layer_count(self.layers)
    }

    pub(super) fn layers_at(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default()
            .aspect_mask(self.range().aspect_mask)
            .mip_level(level)
            .layer_count(self.layers)
    }
}

pub struct Image {
    pub shape: ImageShape,
    pub(super) raw: vk::Image,
    pub(super) view: Owned<vk::ImageView>,
    _storage: Option<(Owned<vk::Image>, Memory)>,
}

impl Image {
    pub fn new(gpu: &Arc<Gpu>, name: &str, shape: ImageShape, usage: vk::ImageUsageFlags) -> Result<Self> {
        let (UVec2 { x, y }, limit) = (shape.size, gpu.adapter.largest_image());
        ensure!(
            x.min(y) > 0 && x.max(y) <= limit,
            "{name} cannot be {x}x{y}; this GPU allows 1 to {limit} pixels a side"
        );
        let info = vk::ImageCreateInfo::default()
            .flags(if shape.layers == 6 { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { Default::default() })
            .image_type(vk::ImageType::TYPE_2D)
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
            let memory = Memory::new(gpu, name, requirements, MemoryLocation::GpuOnly, false)?;
            gpu.device.bind_image_memory(image.raw, memory.allocation.memory(), memory.allocation.offset())?;
            let borrowed = Self::borrow(gpu, name, shape, image.raw)?;
            Ok(Self { _storage: Some((image, memory)), ..borrowed })
        }
    }

    /// An image that a swapchain owns.
    ///
    /// # Safety
    /// `raw` must be an image of this shape on `gpu`, and outlive every frame that uses the result.
    pub unsafe fn borrow(gpu: &Arc<Gpu>, name: &str, shape: ImageShape, raw: vk::Image) -> Result<Self> {
        let kind = match shape.layers {
            1 => vk::ImageViewType::TYPE_2D,
            6 => vk::ImageViewType::CUBE,
            _ => vk::ImageViewType::TYPE_2D_ARRAY,
        };
        let info = vk::ImageViewCreateInfo::default()
            .image(raw)
            .view_type(kind)
            .format(shape.format)
            .subresource_range(shape.range());
        // SAFETY: the caller's promise.
        let view = Owned::new(gpu, name, unsafe { gpu.device.create_image_view(&info, None) })?;
        Ok(Self { shape, raw, view, _storage: None })
    }
}

/// What an image is being used for, which settles its layout and what a barrier must wait on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    Color,
    Depth,
    Sampled,
    CopySource,
    CopyTarget,
    Present,
}

impl Usage {
    pub(super) fn state(self) -> (vk::ImageLayout, vk::PipelineStageFlags2, vk::AccessFlags2) {
        use vk::{AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
        let color = Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE;
        match self {
            Self::Color => (Layout::COLOR_ATTACHMENT_OPTIMAL, Stage::COLOR_ATTACHMENT_OUTPUT, color),
            // A depth resolve counts as a colour write.
            Self::Depth => (
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS | Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE | color,
            ),
            Self::Sampled => {
                (Layout::SHADER_READ_ONLY_OPTIMAL, Stage::VERTEX_SHADER | Stage::FRAGMENT_SHADER, Access::SHADER_READ)
            }
            Self::CopySource => (Layout::TRANSFER_SRC_OPTIMAL, Stage::ALL_TRANSFER, Access::TRANSFER_READ),
            Self::CopyTarget => (Layout::TRANSFER_DST_OPTIMAL, Stage::ALL_TRANSFER, Access::TRANSFER_WRITE),
            Self::Present => (Layout::PRESENT_SRC_KHR, Stage::ALL_TRANSFER, Access::NONE),
        }
    }
}

pub struct Sampler(pub(super) Owned<vk::Sampler>);

impl Sampler {
    /// Trilinear when shrinking, and anisotropic too if `magnify` is linear.
    pub fn new(gpu: &Arc<Gpu>, magnify: vk::Filter, wrap: [vk::SamplerAddressMode; 2]) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(magnify)
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE)
            .address_mode_u(wrap[0])
            .address_mode_v(wrap[1])
            .anisotropy_enable(gpu.adapter.anisotropy && magnify == vk::Filter::LINEAR)
            .max_anisotropy(8.0);
        Self::create(gpu, "a texture sampler", &info)
    }

    /// Gives the share of four texels that a reversed depth is in front of.
    pub fn comparing(gpu: &Arc<Gpu>) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR)
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .compare_enable(true)
            .compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        Self::create(gpu, "a shadow sampler", &info)
    }

    fn create(gpu: &Arc<Gpu>, name: &str, info: &vk::SamplerCreateInfo) -> Result<Self> {
        // SAFETY: `info` asks only for features that are on.
        Owned::new(gpu, name, unsafe { gpu.device.create_sampler(info, None) }).map(Self)
    }
}
