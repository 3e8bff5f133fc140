//! The OpenXR runtime and its headset, and the Vulkan device that it makes for us.

use std::mem::transmute;

use anyhow::{Context, Result, anyhow, ensure};
use ash::vk::{self, Handle};
use glam::UVec2;
use openxr::sys::platform::VkGetInstanceProcAddr;
use openxr::{self as xr, ExtensionSet};

use super::STEREO;
use super::xdev::{self, XdevList};
use crate::gpu::{NO_VULKAN, Provider};

const NO_RUNTIME: &str = "no OpenXR runtime answers; start SteamVR, Meta Quest Link, WiVRn or Monado, and make it the \
                          active runtime";
const NO_HEADSET: &str = "the OpenXR runtime has no headset; connect it, switch it on and try again";

pub struct Runtime {
    pub(super) instance: xr::Instance,
    pub(super) system: xr::SystemId,
    pub(super) extensions: ExtensionSet,
}

impl Runtime {
    /// The error says which of loader, runtime and headset is missing.
    pub fn find() -> Result<Self> {
        let entry = super::loader::load()?;
        let extensions = wanted(&entry.enumerate_extensions().map_err(|error| explain(NO_RUNTIME, error))?);
        ensure!(extensions.khr_vulkan_enable2, "the OpenXR runtime lacks XR_KHR_vulkan_enable2; update it");
        // Some runtimes refuse 1.1.
        let application = xr::ApplicationInfo {
            application_name: "inhabit",
            api_version: xr::Version::new(1, 0, 0),
            ..Default::default()
        };
        let instance =
            entry.create_instance(&application, &extensions, &[], &()).map_err(|error| explain(NO_RUNTIME, error))?;
        let system =
            instance.system(xr::FormFactor::HEAD_MOUNTED_DISPLAY).map_err(|error| explain(NO_HEADSET, error))?;
        // A session cannot be made until this has been asked. The greatest version in the answer is only advice.
        instance.graphics_requirements::<xr::Vulkan>(system).map_err(|error| explain(NO_HEADSET, error))?;
        Ok(Self { instance, system, extensions })
    }

    /// The headset, the runtime and its version.
    pub fn describe(&self) -> Result<String> {
        let (runtime, headset) = (self.instance.properties()?, self.instance.system_properties(self.system)?);
        Ok(format!("{} on {} {}", headset.system_name, runtime.runtime_name, runtime.runtime_version))
    }

    /// What each optional extension gives, and whether the runtime has it.
    pub fn abilities(&self) -> [(&'static str, bool); 7] {
        let has = &self.extensions;
        [
            ("depth layer", has.khr_composition_layer_depth),
            ("visibility mask", has.khr_visibility_mask),
            ("local floor", has.ext_local_floor),
            ("palm pose", has.ext_palm_pose),
            ("hand tracking", has.ext_hand_tracking),
            ("eye gaze", has.ext_eye_gaze_interaction),
            ("body trackers", has.htcx_vive_tracker_interaction || XdevList::is_offered(has)),
        ]
    }

    /// The recommended pixels for one eye, times `scale`, as far as the runtime allows.
    pub fn eye_size(&self, scale: f32) -> Result<UVec2> {
        let views = self.instance.enumerate_view_configuration_views(self.system, STEREO)?;
        let sizes = views.iter().map(|view| {
            let recommended = UVec2::new(view.recommended_image_rect_width, view.recommended_image_rect_height);
            let most = UVec2::new(view.max_image_rect_width, view.max_image_rect_height);
            (recommended.as_vec2() * scale).round().as_uvec2().min(most).max(UVec2::ONE)
        });
        sizes.reduce(UVec2::max).context("the headset has no stereo view")
    }
}

fn explain(message: &str, error: xr::sys::Result) -> anyhow::Error {
    anyhow!("{message} ({error:?})")
}

fn wanted(offered: &ExtensionSet) -> ExtensionSet {
    let mut wanted = ExtensionSet::default();
    macro_rules! take {
        ($($extension:ident),*) => { $(wanted.$extension = offered.$extension;)* };
    }
    take!(khr_vulkan_enable2, khr_composition_layer_depth, khr_visibility_mask, ext_local_floor, ext_palm_pose);
    take!(ext_hand_tracking, ext_eye_gaze_interaction, ext_hp_mixed_reality_controller, bd_controller_interaction);
    take!(htcx_vive_tracker_interaction);
    wanted.other.extend(XdevList::is_offered(offered).then(|| xdev::NAME.to_vec()));
    wanted.ext_hand_tracking_data_source = offered.ext_hand_tracking && offered.ext_hand_tracking_data_source;
    wanted
}

fn address_finder(entry: &ash::Entry) -> VkGetInstanceProcAddr {
    // SAFETY: the two crates declare the same C function with types of their own.
    unsafe {
        transmute::<vk::PFN_vkGetInstanceProcAddr, VkGetInstanceProcAddr>(entry.static_fn().get_instance_proc_addr)
    }
}

impl Provider for Runtime {
    fn create_instance(&self, entry: &ash::Entry, info: &vk::InstanceCreateInfo) -> Result<ash::Instance> {
        // SAFETY: the lifetime on `info` keeps all that it points to alive, and the handle is the runtime's answer.
        unsafe {
            let made =
                self.instance.create_vulkan_instance(self.system, address_finder(entry), (&raw const *info).cast());
            let raw = made.context(NO_VULKAN)?.map_err(vk::Result::from_raw).context(NO_VULKAN)?;
            Ok(ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(raw as _)))
        }
    }

    fn choose(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
        // SAFETY: the runtime made `instance`.
        let raw = unsafe { self.instance.vulkan_graphics_device(self.system, instance.handle().as_raw() as _) };
        Ok(vk::PhysicalDevice::from_raw(raw.context("Vulkan does not offer the GPU that drives the headset")? as _))
    }

    fn create_device(
        &self,
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo,
    ) -> Result<ash::Device> {
        let (physical, info) = (physical.as_raw() as _, (&raw const *info).cast());
        // SAFETY: as for the instance, and `physical` is the runtime's own choice.
        unsafe {
            let raw = self.instance.create_vulkan_device(self.system, address_finder(entry), physical, info)?;
            Ok(ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(raw.map_err(vk::Result::from_raw)? as _)))
        }
    }
}
