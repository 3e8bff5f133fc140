//! Which GPU to use, and what it must be able to do.

use std::ffi::CStr;

use anyhow::{Context, Result, anyhow, ensure};
use ash::{khr, vk};

pub const NO_VULKAN: &str =
    "Vulkan is not available; install a graphics driver (on Debian or Ubuntu: libvulkan1 and mesa-vulkan-drivers)";

/// Who creates the instance and the device. An OpenXR runtime insists on doing so itself.
pub trait Provider {
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance>;

    fn choose(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice>;

    fn create_device(
        &self,
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<ash::Device>;
}

/// Plain Vulkan, on the fastest GPU that will do.
pub struct Native;

impl Provider for Native {
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance> {
        // SAFETY: the lifetime on `info` keeps all that it points to alive.
        unsafe { entry.create_instance(info, None) }.context(NO_VULKAN)
    }

    fn choose(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
        // SAFETY: a query on a live instance.
        let all = unsafe { instance.enumerate_physical_devices() }.context(NO_VULKAN)?;
        let rank = |physical: &vk::PhysicalDevice| match Adapter::examine(instance, *physical) {
            Ok(adapter) if adapter.properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            Ok(adapter) if !adapter.is_software() => 1,
            Ok(_) => 2,
            Err(_) => 3,
        };
        all.into_iter().min_by_key(rank).context(NO_VULKAN)
    }

    fn create_device(
        &self,
        _: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<ash::Device> {
        // SAFETY: `physical` came from `instance`, and the lifetime on `info` keeps all that it points to alive.
        Ok(unsafe { instance.create_device(physical, info, None) }?)
    }
}

/// A GPU that is known to have all that we need.
pub struct Adapter {
    pub physical: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub queue_family: u32,
    pub timestamps: bool,
    pub anisotropy: bool,
    /// Without it, the edge of a masked surface is a little too clear in a cutout.
    pub alpha_to_one: bool,
    pub swapchains: bool,
}

impl Adapter {
    pub(super) fn examine(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: queries on a live instance, which `physical` came from.
        let (properties, features, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_features(physical),
                instance.get_physical_device_queue_family_properties(physical),
                instance.enumerate_device_extension_properties(physical)?,
            )
        };
        let lacks = |what: &str| anyhow!("{} lacks {what}; update its graphics driver", name_of(&properties));
        ensure!(properties.api_version >= vk::API_VERSION_1_3, lacks("Vulkan 1.3"));
        ensure!(offers(&extensions, khr::push_descriptor::NAME), lacks("VK_KHR_push_descriptor"));
        ensure!(features.shader_clip_distance == vk::TRUE, lacks("clip distances"));
        ensure!(features.depth_clamp == vk::TRUE, lacks("depth clamping"));
        let wanted = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let (queue_family, family) = (0..)
            .zip(families)
            .find(|(_, family)| family.queue_flags.contains(wanted))
            .ok_or_else(|| lacks("a graphics queue"))?;
        Ok(Self {
            physical,
            properties,
            queue_family,
            timestamps: family.timestamp_valid_bits > 0,
            // On a CPU it would cost more than all the rest of the frame.
            anisotropy: features.sampler_anisotropy == vk::TRUE
                && properties.device_type != vk::PhysicalDeviceType::CPU,
            alpha_to_one: features.alpha_to_one == vk::TRUE,
            swapchains: offers(&extensions, khr::swapchain::NAME),
        })
    }

    pub fn name(&self) -> String {
        name_of(&self.properties)
    }

    pub fn is_software(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// The lavapipe of Mesa 22 leaves clipped triangles out of the second view. That of Mesa 25, the first to offer
    /// Vulkan 1.4, is known not to.
    pub fn multiview_is_sound(&self) -> bool {
        !self.is_software() || self.properties.api_version >= vk::make_api_version(0, 1, 4, 0)
    }

    /// The most pixels along either side of an image.
    pub fn largest_image(&self) -> u32 {
        let limits = &self.properties.limits;
        limits.max_image_dimension2_d.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height)
    }
}

fn name_of(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or(c"this GPU").to_string_lossy().into_owned()
}

pub fn offers(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str().is_ok_and(|offered| offered == name))
}
