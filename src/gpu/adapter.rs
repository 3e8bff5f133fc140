//! Checks that a GPU has the features that we need, and records which optional features it has.

use std::ffi::CStr;

use anyhow::{Result, anyhow, ensure};
use ash::{khr, vk};

/// A physical device that is known to have every required feature.
pub struct Adapter {
    pub physical: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    /// The index of the first queue family that does both graphics and compute.
    pub queue_family: u32,
    /// Whether that queue family supports timestamp queries.
    pub has_timestamps: bool,
    /// Whether samplers use anisotropic filtering.
    pub use_anisotropy: bool,
    /// Whether alpha-to-coverage can write an alpha of 1. If not, the edges of masked surfaces come out slightly too
    /// transparent in a picture with a transparent background.
    pub has_alpha_to_one: bool,
    /// Whether the GPU can count exactly the samples that pass the depth test, and keeps pipeline statistics.
    pub counts_fragments: bool,
    /// Whether the device has `VK_KHR_swapchain`, which a window needs.
    pub has_swapchains: bool,
}

impl Adapter {
    /// Queries `physical`, and fails with the name of the first required feature that it lacks.
    pub(super) fn examine(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: this and the next three calls are queries on a live instance, which `physical` came from.
        let properties = unsafe { instance.get_physical_device_properties(physical) };
        let features = unsafe { instance.get_physical_device_features(physical) };
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) }?;

        let lacks = |what: &str| anyhow!("{} lacks {what}; update its graphics driver", device_name(&properties));
        ensure!(properties.api_version >= vk::API_VERSION_1_3, lacks("Vulkan 1.3"));
        ensure!(has_extension(&extensions, khr::push_descriptor::NAME), lacks("VK_KHR_push_descriptor"));
        ensure!(features.shader_clip_distance == vk::TRUE, lacks("clip distances"));
        ensure!(features.depth_clamp == vk::TRUE, lacks("depth clamping"));
        let queue_flags = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family = families
            .iter()
            .position(|family| family.queue_flags.contains(queue_flags))
            .ok_or_else(|| lacks("a graphics queue"))?;

        let is_software = properties.device_type == vk::PhysicalDeviceType::CPU;
        Ok(Self {
            physical,
            properties,
            queue_family: queue_family as u32,
            has_timestamps: families[queue_family].timestamp_valid_bits > 0,
            // On a software rasteriser, anisotropic filtering would cost more than all the rest of the frame.
            use_anisotropy: features.sampler_anisotropy == vk::TRUE && !is_software,
            has_alpha_to_one: features.alpha_to_one == vk::TRUE,
            counts_fragments: features.occlusion_query_precise == vk::TRUE
                && features.pipeline_statistics_query == vk::TRUE,
            has_swapchains: has_extension(&extensions, khr::swapchain::NAME),
        })
    }

    pub fn name(&self) -> String {
        device_name(&self.properties)
    }

    /// Whether the device is a software rasteriser, such as Mesa's lavapipe.
    pub fn is_software(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// Whether multiview, which draws both eyes in one pass, gives correct pictures.
    ///
    /// The lavapipe of Mesa 22 leaves clipped triangles out of the second view. The lavapipe of Mesa 25 is known to be
    /// correct, and can be recognised as the first to offer Vulkan 1.4.
    pub fn multiview_is_reliable(&self) -> bool {
        !self.is_software() || self.properties.api_version >= vk::make_api_version(0, 1, 4, 0)
    }

    /// Returns the greatest number of samples for each pixel that the GPU supports, up to `wanted`.
    pub fn supported_samples(&self, wanted: u32) -> u32 {
        let limits = &self.properties.limits;
        let supported = limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts;
        // Each flag's value is its number of samples.
        (1..=wanted).rev().find(|count| count.is_power_of_two() && supported.as_raw() & count != 0).unwrap_or(1)
    }

    /// Returns the greatest width or height of an image, in pixels.
    pub fn max_image_side(&self) -> u32 {
        let limits = &self.properties.limits;
        limits.max_image_dimension2_d.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height)
    }
}

fn device_name(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or(c"this GPU").to_string_lossy().into_owned()
}

/// Whether the extension called `name` is among those that an instance or a device lists as `available`.
pub fn has_extension(available: &[vk::ExtensionProperties], name: &CStr) -> bool {
    available.iter().any(|extension| extension.extension_name_as_c_str().is_ok_and(|listed| listed == name))
}
