//! The bindings that the shadow passes and the forward pass share. They must match the `@binding` numbers in `shaders/`.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, DescriptorType};

use super::material::TEXTURE_UNITS;
use super::view_context::ViewContext;
use crate::gpu::{Gpu, PipelineLayout, RenderPass, Resource};

/// The binding in `view.wgsl`.
pub const VIEW: usize = 0;
/// The first binding in `light.wgsl`.
pub const LIGHT: usize = 1;
/// The binding in `surface.wgsl`.
pub const VERTICES: usize = 9;
/// The first binding in `material.wgsl`.
pub const MATERIAL: usize = 10;

/// Vulkan guarantees 32 push descriptors, and this layout has 31.
pub fn create_layout(gpu: &Arc<Gpu>) -> Result<PipelineLayout> {
    let mut bindings = vec![
        DescriptorType::UNIFORM_BUFFER, // view
        DescriptorType::UNIFORM_BUFFER, // light
        DescriptorType::SAMPLED_IMAGE,  // sun_shadow_map
        DescriptorType::SAMPLED_IMAGE,  // lamp_shadow_atlas
        DescriptorType::SAMPLER,        // shadow_sampler
        DescriptorType::SAMPLED_IMAGE,  // sky
        DescriptorType::SAMPLED_IMAGE,  // prefiltered_sky
        DescriptorType::SAMPLED_IMAGE,  // probes
        DescriptorType::SAMPLER,        // clamped_sampler
        DescriptorType::STORAGE_BUFFER, // vertices
        DescriptorType::UNIFORM_BUFFER, // material
    ];
    for _ in 0..TEXTURE_UNITS {
        bindings.extend([DescriptorType::SAMPLED_IMAGE, DescriptorType::SAMPLER]);
    }
    PipelineLayout::new(gpu, "drawing", vk::PipelineBindPoint::GRAPHICS, &bindings)
}

/// Makes the following draws use `view`, by binding its uniform and setting its scissor.
pub fn bind_view(pass: &mut RenderPass, view: &ViewContext) -> Result<()> {
    let uniform = pass.write(std::iter::once(view.uniform))?;
    pass.bind(VIEW, &[Resource::Buffer(uniform)]);
    pass.set_scissor(view.scissor);
    Ok(())
}
