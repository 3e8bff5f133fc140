//! The Vulkan instance and device.

use std::ffi::CString;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::{Adapter, NO_VULKAN, Provider, offers};
use super::owned::DeletionQueue;
use super::swapchain::WindowHandle;

/// One device and its one queue. Every object made from it keeps it alive.
pub struct Gpu {
    pub adapter: Adapter,
    pub(super) push_descriptors: khr::push_descriptor::Device,
    pub(super) swapchains: khr::swapchain::Device,
    /// Whether the extensions that a window needs are on.
    pub(super) presents: bool,
    pub(super) pipeline_cache: vk::PipelineCache,
    names: Option<ext::debug_utils::Device>,
    deletion_queue: Mutex<DeletionQueue>,
    // These three are dropped in this order.
    allocator: Mutex<Allocator>,
    pub(super) device: Device,
    pub(super) instance: Instance,
}

impl Gpu {
    pub fn new(provider: &dyn Provider, window: Option<&WindowHandle>) -> Result<Arc<Self>> {
        let instance = Instance::new(provider, window)?;
        let adapter = Adapter::examine(&instance.raw, provider.choose(&instance.raw)?)?;
        let presents = instance.surfaces && adapter.swapchains;
        let device = Device::new(provider, &instance, &adapter, presents)
            .with_context(|| format!("cannot start Vulkan on {}", adapter.name()))?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(64 << 20, 32 << 20),
        })?;
        Ok(Arc::new(Self {
            push_descriptors: khr::push_descriptor::Device::new(&instance.raw, &device),
            swapchains: khr::swapchain::Device::new(&instance.raw, &device),
            presents,
            pipeline_cache: super::cache::open(&device, &adapter)?,
            names: instance.names.then(|| ext::debug_utils::Device::new(&instance.raw, &device)),
            deletion_queue: Mutex::default(),
            allocator: Mutex::new(allocator),
            adapter,
            device,
            instance,
        }))
    }

    /// For an OpenXR session, which shares queue 0 of the adapter's family.
    pub fn raw_handles(&self) -> (vk::Instance, vk::Device) {
        (self.instance.raw.handle(), self.device.handle())
    }

    /// Waits for the GPU and destroys all that has been dropped. For letting go of images that others own.
    ///
    /// # Safety
    /// No other thread may be using the queue, and no frame may be being recorded.
    pub unsafe fn settle(&self) {
        // SAFETY: the caller's promise. If the wait fails the device is lost, and nothing is running on it.
        unsafe {
            let _ = self.device.device_wait_idle();
            self.deletion_queue().destroy_up_to(u64::MAX, self);
        }
    }

    /// How many objects and pieces of memory are held, the dropped but not yet destroyed included.
    #[cfg(test)]
    pub fn holdings(&self) -> (usize, usize) {
        (self.deletion_queue().alive, self.allocator().generate_report().allocations.len())
    }

    pub(super) fn name(&self, object: impl vk::Handle, name: &str) {
        if let (Some(names), Ok(name)) = (&self.names, CString::new(format!("inhabit: {name}"))) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
            // SAFETY: the object is new, so no other thread has it. A failure costs only the name.
            let _ = unsafe { names.set_debug_utils_object_name(&info) };
        }
    }

    pub(super) fn allocator(&self) -> MutexGuard<'_, Allocator> {
        self.allocator.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn deletion_queue(&self) -> MutexGuard<'_, DeletionQueue> {
        self.deletion_queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every object has been dropped, and `Frames` waited for the queue when it was.
        unsafe {
            self.deletion_queue().destroy_up_to(u64::MAX, self);
            super::cache::close(&self.device, &self.adapter, self.pipeline_cache);
        }
    }
}

pub(super) struct Instance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    names: bool,
    surfaces: bool,
}

impl Instance {
    fn new(provider: &dyn Provider, window: Option<&WindowHandle>) -> Result<Self> {
        // SAFETY: this trusts the system's Vulkan loader, which stays loaded for as long as `entry` lives.
        let entry = unsafe { ash::Entry::load() }.context(NO_VULKAN)?;
        // SAFETY: a query with no preconditions.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }.context(NO_VULKAN)?;
        let names = offers(&offered, ext::debug_utils::NAME);
        let for_window = window.map(WindowHandle::extensions).filter(|all| all.iter().all(|one| offers(&offered, one)));
        let extensions: Vec<_> = (for_window.iter().flatten().copied())
            .chain(names.then_some(ext::debug_utils::NAME))
            .map(|name| name.as_ptr())
            .collect();
        let application = vk::ApplicationInfo::default().application_name(c"inhabit").api_version(vk::API_VERSION_1_3);
        let info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
        Ok(Self { raw: provider.create_instance(&entry, &info)?, entry, names, surfaces: for_window.is_some() })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device and any surface have gone before.
        unsafe { self.raw.destroy_instance(None) };
    }
}

pub(super) struct Device(ash::Device);

impl Device {
    fn new(provider: &dyn Provider, instance: &Instance, adapter: &Adapter, presents: bool) -> Result<Self> {
        let mut extensions = vec![khr::push_descriptor::NAME.as_ptr()];
        extensions.extend(presents.then_some(khr::swapchain::NAME.as_ptr()));
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
        let features = vk::PhysicalDeviceFeatures::default()
            .shader_clip_distance(true)
            .depth_clamp(true)
            .alpha_to_one(adapter.alpha_to_one)
            .sampler_anisotropy(adapter.anisotropy);
        let mut from_1_1 = vk::PhysicalDeviceVulkan11Features::default().multiview(true);
        let mut from_1_3 = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut from_1_1)
            .push_next(&mut from_1_3);
        provider.create_device(&instance.entry, &instance.raw, adapter.physical, &info).map(Self)
    }
}

impl Deref for Device {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the objects and the allocator have gone before.
        unsafe { self.0.destroy_device(None) };
    }
}
