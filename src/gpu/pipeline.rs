//! Shaders and pipelines. Culling and depth are dynamic state, so a few pipelines serve every material.

use std::ffi::CString;
use std::io::Cursor;
use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::Gpu;
use super::owned::Owned;

/// The least that any GPU offers.
const CONSTANT_BYTES: u32 = 128;

/// An entry point of `shaders/`, as `build.rs` compiled it.
#[derive(Clone, Copy)]
pub struct Shader {
    pub name: &'static str,
    pub spirv: &'static [u8],
}

macro_rules! shader {
    ($name:literal) => {
        $crate::gpu::Shader { name: $name, spirv: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")) }
    };
}
pub(crate) use shader;

struct Stage {
    module: Owned<vk::ShaderModule>,
    entry: CString,
    kind: vk::ShaderStageFlags,
}

impl Stage {
    fn new(gpu: &Arc<Gpu>, shader: Shader, kind: vk::ShaderStageFlags) -> Result<Self> {
        let words = ash::util::read_spv(&mut Cursor::new(shader.spirv))?;
        // SAFETY: the code was validated when it was built.
        let module =
            unsafe { gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None) };
        Ok(Self { module: Owned::new(gpu, shader.name, module)?, entry: CString::new(shader.name)?, kind })
    }

    fn info(&self) -> vk::PipelineShaderStageCreateInfo<'_> {
        vk::PipelineShaderStageCreateInfo::default().stage(self.kind).module(self.module.raw).name(&self.entry)
    }
}

/// The bindings of a family of pipelines. They are pushed with the commands, so there are no sets to keep.
pub struct Layout {
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) bindings: Vec<vk::DescriptorType>,
    pub(super) stages: vk::ShaderStageFlags,
    pub(super) point: vk::PipelineBindPoint,
    _set: Owned<vk::DescriptorSetLayout>,
}

impl Layout {
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        point: vk::PipelineBindPoint,
        bindings: &[vk::DescriptorType],
    ) -> Result<Self> {
        let stages = match point {
            vk::PipelineBindPoint::COMPUTE => vk::ShaderStageFlags::COMPUTE,
            _ => vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT,
        };
        let one = vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(stages);
        let numbered: Vec<_> = (0..).zip(bindings).map(|(at, &kind)| one.binding(at).descriptor_type(kind)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)
            .bindings(&numbered);
        // SAFETY: the lifetime on `info` keeps all that it points to alive.
        let set = Owned::new(gpu, name, unsafe { gpu.device.create_descriptor_set_layout(&info, None) })?;
        let (sets, constants) =
            ([set.raw], [vk::PushConstantRange::default().stage_flags(stages).size(CONSTANT_BYTES)]);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&constants);
        // SAFETY: likewise.
        let layout = Owned::new(gpu, name, unsafe { gpu.device.create_pipeline_layout(&info, None) })?;
        Ok(Self { layout, bindings: bindings.to_vec(), stages, point, _set: set })
    }
}

/// One vertex buffer. Its attributes, each a format and an offset, take the next free locations.
pub struct Stream {
    pub stride: usize,
    pub rate: vk::VertexInputRate,
    pub attributes: &'static [(vk::Format, usize)],
}

/// What a pipeline draws into.
#[derive(Clone, Copy)]
pub struct Attachments {
    /// Without colour it is a shadow map, where depth is clamped so that casters behind the near plane still count.
    pub color: Option<vk::Format>,
    pub depth: vk::Format,
    pub samples: u32,
    pub layers: u32,
}

/// What a fragment's alpha does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    Opaque,
    /// It covers that share of the samples.
    Masked,
    Blended,
}

pub struct Graphics<'a> {
    pub vertex: Shader,
    /// Without one, only depth is written.
    pub fragment: Option<Shader>,
    pub streams: &'a [Stream],
    pub coverage: Coverage,
}

pub struct Pipeline(pub(super) Owned<vk::Pipeline>);

impl Pipeline {
    pub fn compute(gpu: &Arc<Gpu>, layout: &Layout, shader: Shader) -> Result<Self> {
        let stage = Stage::new(gpu, shader, vk::ShaderStageFlags::COMPUTE)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage.info()).layout(layout.layout.raw);
        // SAFETY: the lifetime on `info` keeps all that it points to alive, and the cache locks itself.
        let created = unsafe { gpu.device.create_compute_pipelines(gpu.pipeline_cache, &[info], None) };
        Owned::new(gpu, shader.name, created.map(|all| all[0]).map_err(|failure| failure.1)).map(Self)
    }

    pub fn graphics(gpu: &Arc<Gpu>, layout: &Layout, target: Attachments, what: &Graphics) -> Result<Self> {
        let mut stages = vec![Stage::new(gpu, what.vertex, vk::ShaderStageFlags::VERTEX)?];
        stages.extend(what.fragment.map(|shader| Stage::new(gpu, shader, vk::ShaderStageFlags::FRAGMENT)).transpose()?);
        let stages: Vec<_> = stages.iter().map(Stage::info).collect();
        let (buffers, attributes) = describe(what.streams);
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffers)
            .vertex_attribute_descriptions(&attributes);
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .line_width(1.0)
            .depth_clamp_enable(target.color.is_none());
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(target.samples))
            .alpha_to_coverage_enable(what.coverage == Coverage::Masked)
            .alpha_to_one_enable(what.coverage == Coverage::Masked && gpu.adapter.alpha_to_one);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true);
        let blending = target.color.map(|_| blending(what));
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(blending.as_slice());
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::CULL_MODE,
            vk::DynamicState::FRONT_FACE,
            vk::DynamicState::DEPTH_COMPARE_OP,
            vk::DynamicState::DEPTH_WRITE_ENABLE,
        ]);
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .view_mask(view_mask(target.layers))
            .color_attachment_formats(target.color.as_slice())
            .depth_attachment_format(target.depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.layout.raw)
            .push_next(&mut rendering);
        // SAFETY: the lifetime on `info` keeps all that it points to alive, and the cache locks itself.
        let created = unsafe { gpu.device.create_graphics_pipelines(gpu.pipeline_cache, &[info], None) };
        let name = what.fragment.unwrap_or(what.vertex).name;
        Owned::new(gpu, name, created.map(|all| all[0]).map_err(|failure| failure.1)).map(Self)
    }
}

fn describe(streams: &[Stream]) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let (mut buffers, mut attributes) = (Vec::new(), Vec::new());
    for (binding, stream) in (0..).zip(streams) {
        buffers.push(vk::VertexInputBindingDescription {
            binding,
            stride: stream.stride as u32,
            input_rate: stream.rate,
        });
        for &(format, offset) in stream.attributes {
            let location = attributes.len() as u32;
            attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset: offset as u32 });
        }
    }
    (buffers, attributes)
}

/// Shaders write straight alpha, and a picture holds it premultiplied.
fn blending(what: &Graphics) -> vk::PipelineColorBlendAttachmentState {
    vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(if what.fragment.is_some() { vk::ColorComponentFlags::RGBA } else { Default::default() })
        .blend_enable(what.coverage == Coverage::Blended)
        .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
}

/// Zero turns multiview off.
pub(super) fn view_mask(layers: u32) -> u32 {
    if layers > 1 { (1 << layers) - 1 } else { 0 }
}
