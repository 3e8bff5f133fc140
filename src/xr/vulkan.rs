//! Creates the Vulkan instance and device through the OpenXR runtime (`XR_KHR_vulkan_enable2`).
//!
//! The runtime adds the Vulkan extensions that it needs, and picks the GPU that drives the headset. The `openxr` crate
//! passes Vulkan handles as untyped pointers, which is the reason for the casts here.

use std::mem::transmute;

use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use openxr::sys::platform::VkGetInstanceProcAddr;

use super::Runtime;
use crate::gpu::{NO_VULKAN, VulkanProvider};

impl VulkanProvider for Runtime {
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance> {
        let info = (&raw const *info).cast();
        // SAFETY: the caller's borrow keeps `info` and all that it points to alive, and the handle that is loaded has
        // just come from the runtime.
        unsafe {
            let xr_result = self.instance.create_vulkan_instance(self.system, get_instance_proc_addr(entry), info);
            let vulkan_result = xr_result.context(NO_VULKAN)?;
            let handle = vulkan_result.map_err(vk::Result::from_raw).context(NO_VULKAN)?;
            Ok(ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(handle as _)))
        }
    }

    fn choose(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
        // SAFETY: the runtime created `instance`.
        let xr_result = unsafe { self.instance.vulkan_graphics_device(self.system, instance.handle().as_raw() as _) };
        let handle = xr_result.context("Vulkan does not offer the GPU that drives the headset")?;
        Ok(vk::PhysicalDevice::from_raw(handle as _))
    }

    fn create_device(
        &self,
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<ash::Device> {
        let physical = physical.as_raw() as _;
        let info = (&raw const *info).cast();
        // SAFETY: the caller's borrow keeps `info` and all that it points to alive, the runtime itself chose
        // `physical`, and the handle that is loaded has just come from the runtime.
        unsafe {
            let vulkan_result =
                self.instance.create_vulkan_device(self.system, get_instance_proc_addr(entry), physical, info)?;
            let handle = vulkan_result.map_err(vk::Result::from_raw)?;
            Ok(ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(handle as _)))
        }
    }
}

/// The `vkGetInstanceProcAddr` of `entry`, through which the runtime looks up every other Vulkan function.
fn get_instance_proc_addr(entry: &ash::Entry) -> VkGetInstanceProcAddr {
    // SAFETY: `ash` and `openxr` declare the same C function, each with types of its own.
    unsafe {
        transmute::<vk::PFN_vkGetInstanceProcAddr, VkGetInstanceProcAddr>(entry.static_fn().get_instance_proc_addr)
    }
}
