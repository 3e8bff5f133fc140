//! `XR_KHR_vulkan_enable2`: creates the program's Vulkan instance and device, and runs commands on its queue.

use std::mem::transmute;

use ash::vk::{self, Handle};
use openxr_sys::{self as xr, Result as Code, platform};

pub struct Vulkan {
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    /// `None` until the program has created it.
    device: Option<ash::Device>,
    queue: vk::Queue,
    queue_family: u32,
}

entry_points! {
    fn xrGetVulkanGraphicsRequirements2KHR(
        runtime,
        _instance: xr::Instance,
        _system: xr::SystemId,
        out: &mut xr::GraphicsRequirementsVulkanKHR,
    ) {
        runtime.instance.has_asked_requirements = true;
        // Real runtimes state a maximum that is older than what they work with.
        out.min_api_version_supported = xr::Version::new(1, 0, 0);
        out.max_api_version_supported = xr::Version::new(1, 2, 0);
        Ok(())
    }

    fn xrCreateVulkanInstanceKHR(
        runtime,
        _instance: xr::Instance,
        info: &xr::VulkanInstanceCreateInfoKHR,
        out: &mut platform::VkInstance,
        result: &mut vk::Result,
    ) {
        let lookup = info.pfn_get_instance_proc_addr.ok_or(Code::ERROR_VALIDATION_FAILURE)?;
        let get_instance_proc_addr = transmute::<platform::VkGetInstanceProcAddr, vk::PFN_vkGetInstanceProcAddr>(lookup);
        let entry = ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr });
        let instance = entry.create_instance(&*info.vulkan_create_info.cast(), None).unwrap();
        *out = instance.handle().as_raw() as _;
        *result = vk::Result::SUCCESS;
        let physical = instance.enumerate_physical_devices().unwrap()[0];
        runtime.instance.vulkan = Some(Vulkan { instance, physical, device: None, queue: vk::Queue::null(), queue_family: 0 });
        Ok(())
    }

    fn xrGetVulkanGraphicsDevice2KHR(
        runtime,
        _instance: xr::Instance,
        _info: &xr::VulkanGraphicsDeviceGetInfoKHR,
        out: &mut platform::VkPhysicalDevice,
    ) {
        *out = runtime.instance.vulkan.as_ref().ok_or(Code::ERROR_VALIDATION_FAILURE)?.physical.as_raw() as _;
        Ok(())
    }

    fn xrCreateVulkanDeviceKHR(
        runtime,
        _instance: xr::Instance,
        info: &xr::VulkanDeviceCreateInfoKHR,
        out: &mut platform::VkDevice,
        result: &mut vk::Result,
    ) {
        let vulkan = runtime.instance.vulkan.as_mut().ok_or(Code::ERROR_VALIDATION_FAILURE)?;
        let device = vulkan.instance.create_device(vulkan.physical, &*info.vulkan_create_info.cast(), None).unwrap();
        *out = device.handle().as_raw() as _;
        *result = vk::Result::SUCCESS;
        vulkan.device = Some(device);
        Ok(())
    }
}

impl Vulkan {
    pub fn device(&self) -> &ash::Device {
        self.device.as_ref().expect("no device has been created")
    }

    /// Takes the queue that a session names. Returns false unless its device is the one that the runtime created.
    pub unsafe fn bind(&mut self, binding: &xr::GraphicsBindingVulkanKHR) -> bool {
        let Some(device) = self.device.as_ref().filter(|device| device.handle().as_raw() == binding.device as u64)
        else {
            return false;
        };
        self.queue = device.get_device_queue(binding.queue_family_index, binding.queue_index);
        self.queue_family = binding.queue_family_index;
        true
    }

    pub unsafe fn allocate(&self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> vk::DeviceMemory {
        let types = self.instance.get_physical_device_memory_properties(self.physical).memory_types;
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1 && types[index as usize].property_flags.contains(flags)
        };
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index((0..32).find(suits).unwrap());
        self.device().allocate_memory(&info, None).unwrap()
    }

    /// Runs the commands that `record` gives on the program's queue, and waits for them.
    pub unsafe fn run(&self, record: impl FnOnce(vk::CommandBuffer)) {
        let device = self.device();
        let pool_info = vk::CommandPoolCreateInfo::default().queue_family_index(self.queue_family);
        let pool = device.create_command_pool(&pool_info, None).unwrap();
        let buffer_info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let buffers = device.allocate_command_buffers(&buffer_info).unwrap();
        device.begin_command_buffer(buffers[0], &Default::default()).unwrap();
        record(buffers[0]);
        device.end_command_buffer(buffers[0]).unwrap();
        device
            .queue_submit(self.queue, &[vk::SubmitInfo::default().command_buffers(&buffers)], vk::Fence::null())
            .unwrap();
        device.queue_wait_idle(self.queue).unwrap();
        device.destroy_command_pool(pool, None);
    }

    /// Records a change of an image's layout, after all earlier work and before all later work.
    pub unsafe fn transition(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        aspect: vk::ImageAspectFlags,
        [from, to]: [vk::ImageLayout; 2],
    ) {
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect)
            .level_count(1)
            .layer_count(vk::REMAINING_ARRAY_LAYERS);
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image)
            .subresource_range(range)
            .old_layout(from)
            .new_layout(to)
            .src_access_mask(access)
            .dst_access_mask(access);
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        self.device().cmd_pipeline_barrier(commands, all, all, vk::DependencyFlags::empty(), &[], &[], &[barrier]);
    }
}
