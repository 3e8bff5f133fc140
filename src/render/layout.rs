//! The bindings that every drawing shader shares.

use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, DescriptorType as Kind};
use strum::EnumCount;

use super::view_context::ViewContext;
use crate::gpu::{Gpu, Layout, Pass, Resource};
use crate::import::Slot;

/// The first binding of `view.wgsl`, of `light.wgsl` and of `material.wgsl`.
pub const VIEW: usize = 0;
pub const LIGHT: usize = 1;
pub const MATERIAL: usize = 7;

pub fn new(gpu: &Arc<Gpu>) -> Result<Layout> {
    let (uniform, image, sampler) = (Kind::UNIFORM_BUFFER, Kind::SAMPLED_IMAGE, Kind::SAMPLER);
    let light = [uniform, image, sampler, image, image, sampler];
    let bindings = [&[uniform][..], &light, &[uniform], &[image, sampler].repeat(Slot::COUNT)].concat();
    Layout::new(gpu, "drawing", vk::PipelineBindPoint::GRAPHICS, &bindings)
}

pub fn look_from(pass: &mut Pass, vantage: &ViewContext) -> Result<()> {
    let uniform = pass.write([vantage.uniform].into_iter())?;
    pass.bind(VIEW, &[Resource::Buffer(uniform)]);
    pass.scissor(vantage.area);
    Ok(())
}
