//! Starts Vulkan, and holds the instance, the device and the memory allocator that every other object shares.

use std::ffi::CString;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::{Adapter, has_extension};
use super::owned::DeletionQueue;
use super::pipeline_cache;
use super::provider::{NO_VULKAN, VulkanProvider};
use super::swapchain::WindowHandle;

/// The allocator takes the GPU's own memory from the driver in blocks of this size.
const DEVICE_BLOCK_BYTES: u64 = 64 << 20;
/// The allocator takes memory that the CPU can map in blocks of this size.
const HOST_BLOCK_BYTES: u64 = 32 << 20;

/// A Vulkan device with one queue. Every object made from the device holds an `Arc<Gpu>`, which keeps it alive.
pub struct Gpu {
    pub adapter: Adapter,
    /// The functions of `VK_KHR_push_descriptor`.
    pub(super) push_descriptor_ext: khr::push_descriptor::Device,
    /// The functions of `VK_KHR_swapchain`, which may be called only if `can_present` is true.
    pub(super) swapchain_ext: khr::swapchain::Device,
    /// Whether the extensions that a window needs are enabled.
    pub(super) can_present: bool,
    pub(super) pipeline_cache: vk::PipelineCache,
    /// The functions of `VK_EXT_debug_utils`, where that extension exists.
    debug_utils_ext: Option<ext::debug_utils::Device>,
    deletion_queue: Mutex<DeletionQueue>,
    // Fields are dropped in order, and Vulkan requires this order: the allocator, the device, then the instance.
    allocator: Mutex<Allocator>,
    pub(super) device: VulkanDevice,
    pub(super) instance: VulkanInstance,
}

/// How much a [`Gpu`] holds, including what waits in its deletion queue. Tests compare counts to find leaks.
#[cfg(test)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResourceCounts {
    /// The deletion queue's count of live handles and allocations together.
    pub owned: usize,
    /// The allocator's own count of allocations.
    pub allocations: usize,
}

impl Gpu {
    /// Starts Vulkan on the GPU that `provider` chooses, with the extensions for presenting to `window` if available.
    pub fn new(provider: &dyn VulkanProvider, window: Option<&WindowHandle>) -> Result<Arc<Self>> {
        let instance = VulkanInstance::new(provider, window)?;
        let adapter = Adapter::examine(&instance.raw, provider.choose(&instance.raw)?)?;
        let can_present = instance.has_surface_extensions && adapter.has_swapchains;
        let device = VulkanDevice::new(provider, &instance, &adapter, can_present)
            .with_context(|| format!("cannot start Vulkan on {}", adapter.name()))?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(DEVICE_BLOCK_BYTES, HOST_BLOCK_BYTES),
        })?;
        Ok(Arc::new(Self {
            push_descriptor_ext: khr::push_descriptor::Device::new(&instance.raw, &device),
            swapchain_ext: khr::swapchain::Device::new(&instance.raw, &device),
            can_present,
            pipeline_cache: pipeline_cache::open(&device, &adapter)?,
            debug_utils_ext: instance.has_debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &device)),
            deletion_queue: Mutex::default(),
            allocator: Mutex::new(allocator),
            adapter,
            device,
            instance,
        }))
    }

    /// Returns the handles that an OpenXR session is created from. The session shares queue 0 of the adapter's family.
    pub fn raw_handles(&self) -> (vk::Instance, vk::Device) {
        (self.instance.raw.handle(), self.device.handle())
    }

    /// The driver's name and version, in its own words.
    pub fn describe_driver(&self) -> String {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: this is a query on a live instance.
        unsafe { self.instance.raw.get_physical_device_properties2(self.adapter.physical, &mut properties) };
        [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()]
            .map(|text| text.unwrap_or_default().to_string_lossy())
            .join(" ")
    }

    /// Waits until the GPU is idle, and then destroys everything in the deletion queue.
    ///
    /// A swapchain's owner calls this before destroying the swapchain, so that no view outlives its image.
    ///
    /// # Safety
    /// No other thread may be using the Vulkan queue, and no frame may be being recorded.
    pub unsafe fn flush_deletions(&self) {
        // SAFETY: the caller has the queue to itself. If the wait fails, the device is lost and is running nothing.
        unsafe {
            let _ = self.device.device_wait_idle();
            self.deletion_queue().destroy_up_to(u64::MAX, self);
        }
    }

    /// The bytes of all the buffers and images that are alive.
    pub fn allocated_bytes(&self) -> u64 {
        self.allocator().generate_report().total_allocated_bytes
    }

    #[cfg(test)]
    pub fn resource_counts(&self) -> ResourceCounts {
        ResourceCounts {
            owned: self.deletion_queue().live_count,
            allocations: self.allocator().generate_report().allocations.len(),
        }
    }

    /// Labels a new object for validation messages and graphics debuggers.
    pub(super) fn set_debug_name(&self, object: impl vk::Handle, name: &str) {
        let Some(debug_utils) = &self.debug_utils_ext else { return };
        let Ok(name) = CString::new(format!("inhabit: {name}")) else { return };
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&name);
        // SAFETY: the object is new, so no other thread has it. A failure only leaves the object unnamed.
        let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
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
        // SAFETY: every object has been dropped, including the `FrameQueue`, whose drop waits for the GPU to finish.
        unsafe {
            self.deletion_queue().destroy_up_to(u64::MAX, self);
            pipeline_cache::close(&self.device, &self.adapter, self.pipeline_cache);
        }
    }
}

/// Owns the `VkInstance`, and keeps the Vulkan loader in memory.
pub(super) struct VulkanInstance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    has_debug_utils: bool,
    /// Whether the extensions for creating the window's surface are enabled.
    has_surface_extensions: bool,
}

impl VulkanInstance {
    fn new(provider: &dyn VulkanProvider, window: Option<&WindowHandle>) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and stays loaded for as long as `entry` lives.
        let entry = unsafe { ash::Entry::load() }.context(NO_VULKAN)?;
        // SAFETY: this query has no preconditions.
        let available = unsafe { entry.enumerate_instance_extension_properties(None) }.context(NO_VULKAN)?;

        let mut extensions = Vec::new();
        let mut has_surface_extensions = false;
        if let Some(window) = window {
            let required = window.required_extensions();
            has_surface_extensions = required.iter().all(|name| has_extension(&available, name));
            if has_surface_extensions {
                extensions.extend(required.iter().map(|name| name.as_ptr()));
            }
        }
        let has_debug_utils = has_extension(&available, ext::debug_utils::NAME);
        if has_debug_utils {
            extensions.push(ext::debug_utils::NAME.as_ptr());
        }

        let application = vk::ApplicationInfo::default().application_name(c"inhabit").api_version(vk::API_VERSION_1_3);
        let info =
            vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&extensions);
        let raw = provider.create_instance(&entry, &info)?;
        Ok(Self { raw, entry, has_debug_utils, has_surface_extensions })
    }
}

impl Drop for VulkanInstance {
    fn drop(&mut self) {
        // SAFETY: the device and any surface have already been destroyed.
        unsafe { self.raw.destroy_instance(None) };
    }
}

/// Owns the `VkDevice`, and dereferences to its functions.
pub(super) struct VulkanDevice {
    raw: ash::Device,
}

impl VulkanDevice {
    fn new(
        provider: &dyn VulkanProvider,
        instance: &VulkanInstance,
        adapter: &Adapter,
        can_present: bool,
    ) -> Result<Self> {
        let mut extensions = vec![khr::push_descriptor::NAME.as_ptr()];
        if can_present {
            extensions.push(khr::swapchain::NAME.as_ptr());
        }
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
        let features = vk::PhysicalDeviceFeatures::default()
            .shader_clip_distance(true)
            .depth_clamp(true)
            .occlusion_query_precise(adapter.counts_fragments)
            .pipeline_statistics_query(adapter.counts_fragments)
            .alpha_to_one(adapter.has_alpha_to_one)
            .sampler_anisotropy(adapter.use_anisotropy);
        let mut features_1_1 = vk::PhysicalDeviceVulkan11Features::default().multiview(true);
        let mut features_1_3 =
            vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true).synchronization2(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut features_1_1)
            .push_next(&mut features_1_3);
        Ok(Self { raw: provider.create_device(&instance.entry, &instance.raw, adapter.physical, &info)? })
    }
}

impl Deref for VulkanDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.raw
    }
}

impl Drop for VulkanDevice {
    fn drop(&mut self) {
        // SAFETY: the device's objects and the allocator have already been destroyed.
        unsafe { self.raw.destroy_device(None) };
    }
}
