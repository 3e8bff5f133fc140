//! Chooses a GPU and creates the Vulkan instance and device, either directly or through an OpenXR runtime.

use anyhow::{Context, Result};
use ash::vk;

use super::adapter::Adapter;

/// The error message for a machine with no working Vulkan loader or driver.
pub const NO_VULKAN: &str =
    "Vulkan is not available; install a graphics driver (on Debian or Ubuntu: libvulkan1 and mesa-vulkan-drivers)";

/// The steps of starting Vulkan that an OpenXR runtime must perform itself when a headset is in use.
pub trait VulkanProvider {
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance>;

    /// Chooses the GPU to draw with.
    fn choose(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice>;

    fn create_device(
        &self,
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<ash::Device>;
}

/// Starts Vulkan directly, without OpenXR. Among the GPUs that have the required features, it prefers a discrete GPU,
/// then any other hardware, and then a software rasteriser.
pub struct NativeVulkan;

impl VulkanProvider for NativeVulkan {
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance> {
        // SAFETY: the lifetime on `info` keeps everything that `info` points to alive.
        unsafe { entry.create_instance(info, None) }.context(NO_VULKAN)
    }

    fn choose(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
        // SAFETY: this is a query on a live instance.
        let devices = unsafe { instance.enumerate_physical_devices() }.context(NO_VULKAN)?;
        // The lowest rank wins. An unsuitable GPU is still chosen if it is the only one, so that the error can name it.
        let rank = |physical: &vk::PhysicalDevice| match Adapter::examine(instance, *physical) {
            Ok(adapter) if adapter.properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU => 0,
            Ok(adapter) if !adapter.is_software() => 1,
            Ok(_) => 2,
            Err(_) => 3,
        };
        devices.into_iter().min_by_key(rank).context(NO_VULKAN)
    }

    fn create_device(
        &self,
        _: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<ash::Device> {
        // SAFETY: `physical` came from `instance`, and the lifetime on `info` keeps everything it points to alive.
        Ok(unsafe { instance.create_device(physical, info, None) }?)
    }
}
