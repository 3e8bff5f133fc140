//! Keeps compiled pipelines between runs. A cache that cannot be read or written costs only time.

use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ash::vk;

use super::adapter::Adapter;

pub fn open(device: &ash::Device, adapter: &Adapter) -> Result<vk::PipelineCache> {
    let stored = path(adapter).and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    // Drivers check the header and trust the rest, so a damaged file must not reach them.
    let data = stored.split_first_chunk().filter(|(sum, data)| **sum == checksum(data)).map_or(&[][..], |all| all.1);
    // SAFETY: the data is empty, or as a driver wrote it.
    Ok(unsafe { device.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default().initial_data(data), None) }?)
}

/// # Safety
/// `cache` must come from [`open`] on this device, and never be used again.
pub unsafe fn close(device: &ash::Device, adapter: &Adapter, cache: vk::PipelineCache) {
    // SAFETY: the caller's promise.
    let data = unsafe {
        let data = device.get_pipeline_cache_data(cache);
        device.destroy_pipeline_cache(cache, None);
        data
    };
    if let Err(error) = data.map_err(Into::into).and_then(|data| store(adapter, &data)) {
        tracing::debug!("the pipeline cache is not kept: {error:#}");
    }
}

fn store(adapter: &Adapter, data: &[u8]) -> Result<()> {
    let path = path(adapter).context("there is no cache folder")?;
    std::fs::create_dir_all(crate::io::files::folder_of(&path))?;
    crate::io::write_whole(&path, |file| {
        file.write_all(&checksum(data))?;
        Ok(file.write_all(data)?)
    })
}

fn path(adapter: &Adapter) -> Option<PathBuf> {
    let vk::PhysicalDeviceProperties { vendor_id, device_id, .. } = adapter.properties;
    Some(dirs::cache_dir()?.join("inhabit").join(format!("pipelines-{vendor_id:04x}-{device_id:04x}.bin")))
}

fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish().to_le_bytes()
}
