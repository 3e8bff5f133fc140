//! Samplers for textures and for the shadow map.

use std::sync::Arc;

use anyhow::Result;
use ash::vk;

use super::Gpu;
use super::owned::Owned;

const MAX_ANISOTROPY: f32 = 8.0;

pub struct GpuSampler {
    pub(super) handle: Owned<vk::Sampler>,
}

impl GpuSampler {
    /// Creates a texture sampler. Minification is trilinear, and also anisotropic if `mag_filter` is linear and the
    /// GPU is suited to anisotropic filtering.
    pub fn new(
        gpu: &Arc<Gpu>,
        mag_filter: vk::Filter,
        wrap_u: vk::SamplerAddressMode,
        wrap_v: vk::SamplerAddressMode,
    ) -> Result<Self> {
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(mag_filter)
            .min_filter(vk::Filter::LINEAR)
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE)
            .address_mode_u(wrap_u)
            .address_mode_v(wrap_v)
            .address_mode_w(vk::SamplerAddressMode::CLAMP_TO_EDGE)
            .anisotropy_enable(gpu.adapter.use_anisotropy && mag_filter == vk::Filter::LINEAR)
            .max_anisotropy(MAX_ANISOTROPY);
        Self::create(gpu, "a texture sampler", &info)
    }

    /// Creates a texture sampler that filters linearly and clamps to the texture's edges.
    pub fn linear_clamped(gpu: &Arc<Gpu>) -> Result<Self> {
        let clamp = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        Self::new(gpu, vk::Filter::LINEAR, clamp, clamp)
    }

    /// Creates a comparison sampler for percentage-closer filtering of a shadow map with reversed depth.
    ///
    /// A lookup compares a depth with four texels and blends the results: 1 where the depth is at least as near as the
    /// texel, and 0 where it is further.
    pub fn shadow_comparison(gpu: &Arc<Gpu>) -> Result<Self> {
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
        // SAFETY: `info` asks only for features that are enabled.
        let handle = Owned::new(gpu, name, unsafe { gpu.device.create_sampler(info, None) })?;
        Ok(Self { handle })
    }
}
