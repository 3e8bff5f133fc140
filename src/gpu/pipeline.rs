//! Creates pipeline layouts and pipelines from compiled shaders.
//!
//! Culling, winding and depth writes are dynamic state, so a few pipelines serve every material.

use std::ffi::CString;
use std::io::Cursor;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::Gpu;
use super::owned::Owned;

/// The size of every layout's push constants, which is the size that every Vulkan device supports.
const PUSH_CONSTANT_BYTES: u32 = 128;

/// One entry point of the WGSL in `shaders/`, as `build.rs` compiled it.
#[derive(Clone, Copy)]
pub struct Shader {
    /// The name of the entry point's function.
    pub name: &'static str,
    pub spirv: &'static [u8],
}

/// Embeds the compiled entry point with the given name, as a [`Shader`].
macro_rules! shader {
    ($name:literal) => {
        $crate::gpu::Shader { name: $name, spirv: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")) }
    };
}
pub(crate) use shader;

/// A shader that has been loaded for one stage of a pipeline. It is needed only while the pipeline is created.
struct ShaderStage {
    module: Owned<vk::ShaderModule>,
    entry_point: CString,
    stage: vk::ShaderStageFlags,
}

impl ShaderStage {
    fn new(gpu: &Arc<Gpu>, shader: Shader, stage: vk::ShaderStageFlags) -> Result<Self> {
        let words = ash::util::read_spv(&mut Cursor::new(shader.spirv))?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: `build.rs` validated the code.
        let module = Owned::new(gpu, shader.name, unsafe { gpu.device.create_shader_module(&info, None) })?;
        Ok(Self { module, entry_point: CString::new(shader.name)?, stage })
    }

    fn info(&self) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default().stage(self.stage).module(self.module.raw).name(&self.entry_point)
    }
}

/// The bindings and push constants that a family of pipelines shares.
///
/// The bindings form one set of push descriptors, so there are no descriptor sets or pools to manage.
pub struct PipelineLayout {
    pub(super) handle: Owned<vk::PipelineLayout>,
    /// The type of each binding, indexed by binding number.
    pub(super) bindings: Vec<vk::DescriptorType>,
    /// The shader stages that can read the bindings and the push constants.
    pub(super) stages: vk::ShaderStageFlags,
    pub(super) bind_point: vk::PipelineBindPoint,
    _set_layout: Owned<vk::DescriptorSetLayout>,
}

impl PipelineLayout {
    /// `bindings` gives the types of bindings 0, 1, 2 and so on.
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        bind_point: vk::PipelineBindPoint,
        bindings: &[vk::DescriptorType],
    ) -> Result<Self> {
        let stages = match bind_point {
            vk::PipelineBindPoint::COMPUTE => vk::ShaderStageFlags::COMPUTE,
            _ => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
        };
        let template = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
        let mut set_bindings = Vec::new();
        for (number, &descriptor_type) in bindings.iter().enumerate() {
            set_bindings.push(template.binding(number as u32).descriptor_type(descriptor_type));
        }
        let set_info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)
            .bindings(&set_bindings);
        // SAFETY: the lifetime on `set_info` keeps everything that it points to alive.
        let set_layout = Owned::new(gpu, name, unsafe { gpu.device.create_descriptor_set_layout(&set_info, None) })?;

        let set_layouts = [set_layout.raw];
        let push_constants = [vk::PushConstantRange::default().stage_flags(stages).size(PUSH_CONSTANT_BYTES)];
        let info =
            vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&push_constants);
        // SAFETY: the lifetime on `info` keeps everything that it points to alive.
        let handle = Owned::new(gpu, name, unsafe { gpu.device.create_pipeline_layout(&info, None) })?;
        Ok(Self { handle, bindings: bindings.to_vec(), stages, bind_point, _set_layout: set_layout })
    }
}

/// The layout of one vertex buffer. Shader locations count up from 0 through the attributes of each stream in turn.
pub struct VertexStream {
    /// The size of one element, in bytes.
    pub stride: usize,
    /// Whether there is an element for each vertex or for each instance.
    pub rate: vk::VertexInputRate,
    pub attributes: &'static [VertexAttribute],
}

pub struct VertexAttribute {
    pub format: vk::Format,
    /// The attribute's position within an element of its stream, in bytes.
    pub offset: usize,
}

/// Describes the attachments that a pipeline draws into.
#[derive(Clone, Copy)]
pub struct AttachmentFormats {
    /// `None` means that the pipeline draws a shadow map. Depth is then clamped rather than clipped, so that objects
    /// in front of the near plane still cast shadows.
    pub color: Option<vk::Format>,
    /// `UNDEFINED` means that there is no depth attachment.
    pub depth: vk::Format,
    /// The number of samples per pixel.
    pub samples: u32,
    /// The number of views. More than one turns on multiview.
    pub layers: u32,
}

/// What a fragment's alpha does. Surfaces are drawn in the order of these variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BlendMode {
    /// The fragment replaces what is behind it.
    Opaque,
    /// Alpha-to-coverage: the alpha is the fraction of the pixel's samples that the fragment replaces.
    Masked,
    /// The fragment is alpha-blended over what is behind it.
    Blended,
}

/// The state that differs from one graphics pipeline to another. Every pipeline draws triangle lists.
pub struct GraphicsPipelineDesc<'a> {
    pub vertex: Shader,
    /// Without a fragment shader, the pipeline writes only depth.
    pub fragment: Option<Shader>,
    pub streams: &'a [VertexStream],
    pub blend_mode: BlendMode,
}

/// A compute or graphics pipeline.
pub struct Pipeline {
    pub(super) handle: Owned<vk::Pipeline>,
}

impl Pipeline {
    pub fn compute(gpu: &Arc<Gpu>, layout: &PipelineLayout, shader: Shader) -> Result<Self> {
        let stage = ShaderStage::new(gpu, shader, vk::ShaderStageFlags::COMPUTE)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.info()).layout(layout.handle.raw);
        // SAFETY: the lifetime on `info` keeps everything that it points to alive, and pipeline caches are thread-safe.
        let created = unsafe { gpu.device.create_compute_pipelines(gpu.pipeline_cache, &[info], None) };
        let created = created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        Ok(Self { handle: Owned::new(gpu, shader.name, created)? })
    }

    pub fn graphics(
        gpu: &Arc<Gpu>,
        layout: &PipelineLayout,
        formats: AttachmentFormats,
        desc: &GraphicsPipelineDesc,
    ) -> Result<Self> {
        let mut stages = vec![ShaderStage::new(gpu, desc.vertex, vk::ShaderStageFlags::VERTEX)?];
        if let Some(fragment) = desc.fragment {
            stages.push(ShaderStage::new(gpu, fragment, vk::ShaderStageFlags::FRAGMENT)?);
        }
        let stage_infos: Vec<_> = stages.iter().map(ShaderStage::info).collect();

        let vertex_bindings = vertex_bindings(desc.streams);
        let vertex_attributes = vertex_attributes(desc.streams);
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&vertex_bindings)
            .vertex_attribute_descriptions(&vertex_attributes);
        let input_assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .depth_clamp_enable(formats.color.is_none());
        let masked = desc.blend_mode == BlendMode::Masked;
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(formats.samples))
            .alpha_to_coverage_enable(masked)
            .alpha_to_one_enable(masked && gpu.adapter.has_alpha_to_one);
        // Depth is reversed, so nearer is greater.
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
        let blend_attachment = formats.color.map(|_| blend_state(desc));
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(blend_attachment.as_slice());
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::CULL_MODE,
            vk::DynamicState::FRONT_FACE,
            vk::DynamicState::DEPTH_WRITE_ENABLE,
        ]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .view_mask(view_mask(formats.layers))
            .color_attachment_formats(formats.color.as_slice())
            .depth_attachment_format(formats.depth);

        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stage_infos)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&input_assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.handle.raw)
            .push_next(&mut rendering);
        // SAFETY: the lifetime on `info` keeps everything that it points to alive, and pipeline caches are thread-safe.
        let created = unsafe { gpu.device.create_graphics_pipelines(gpu.pipeline_cache, &[info], None) };
        let created = created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error);
        let name = desc.fragment.unwrap_or(desc.vertex).name;
        Ok(Self { handle: Owned::new(gpu, name, created)? })
    }
}

fn vertex_bindings(streams: &[VertexStream]) -> Vec<vk::VertexInputBindingDescription> {
    let describe = |(binding, stream): (usize, &VertexStream)| vk::VertexInputBindingDescription {
        binding: binding as u32,
        stride: stream.stride as u32,
        input_rate: stream.rate,
    };
    streams.iter().enumerate().map(describe).collect()
}

fn vertex_attributes(streams: &[VertexStream]) -> Vec<vk::VertexInputAttributeDescription> {
    let mut descriptions = Vec::new();
    for (binding, stream) in streams.iter().enumerate() {
        for attribute in stream.attributes {
            descriptions.push(vk::VertexInputAttributeDescription {
                location: descriptions.len() as u32,
                binding: binding as u32,
                format: attribute.format,
                offset: attribute.offset as u32,
            });
        }
    }
    descriptions
}

/// Sets up "over" blending. Shaders output straight alpha, and the attachment accumulates premultiplied alpha.
fn blend_state(desc: &GraphicsPipelineDesc) -> vk::PipelineColorBlendAttachmentState {
    let write_mask =
        if desc.fragment.is_some() { vk::ColorComponentFlags::RGBA } else { vk::ColorComponentFlags::empty() };
    vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(write_mask)
        .blend_enable(desc.blend_mode == BlendMode::Blended)
        .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
}

/// Returns the multiview mask, which has a bit for each layer. For a single layer the mask is 0, meaning no multiview.
pub(super) fn view_mask(layers: u32) -> u32 {
    if layers > 1 { (1 << layers) - 1 } else { 0 }
}
