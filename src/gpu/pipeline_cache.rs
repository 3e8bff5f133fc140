//! Keeps compiled pipelines in a file between runs, so that the program starts faster.
//!
//! The file is a checksum followed by the driver's data. Failing to read or write the file is never an error.

use std::hash::{DefaultHasher, Hasher};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use ash::vk;

use super::adapter::Adapter;

/// Creates a pipeline cache from this GPU's file, or an empty cache if the file is missing or damaged.
pub fn open(device: &ash::Device, adapter: &Adapter) -> Result<vk::PipelineCache> {
    let file = path(adapter).and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    // Drivers check the data's header and trust the rest, so damaged data must not reach them.
    let data: &[u8] = match file.split_first_chunk() {
        Some((stored_checksum, data)) if *stored_checksum == checksum(data) => data,
        _ => &[],
    };
    let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
    // SAFETY: the data is either empty or exactly what a driver wrote.
    Ok(unsafe { device.create_pipeline_cache(&info, None) }?)
}

/// Destroys `cache` and saves its contents to this GPU's file.
///
/// # Safety
/// `cache` must come from [`open`] on this device, and must never be used again.
pub unsafe fn close(device: &ash::Device, adapter: &Adapter, cache: vk::PipelineCache) {
    // SAFETY: the caller guarantees that the cache is live, and that this is its last use.
    let data = unsafe {
        let data = device.get_pipeline_cache_data(cache);
        device.destroy_pipeline_cache(cache, None);
        data
    };
    let saved = data.map_err(anyhow::Error::from).and_then(|data| save(adapter, &data));
    if let Err(error) = saved {
        tracing::debug!("the pipeline cache is not kept: {error:#}");
    }
}

fn save(adapter: &Adapter, data: &[u8]) -> Result<()> {
    let path = path(adapter).context("there is no cache folder")?;
    std::fs::create_dir_all(crate::io::files::folder_of(&path))?;
    crate::io::write_whole(&path, |file| {
        file.write_all(&checksum(data))?;
        Ok(file.write_all(data)?)
    })
}

/// Returns the file for this model of GPU, or `None` if the user has no cache folder.
fn path(adapter: &Adapter) -> Option<PathBuf> {
    let vk::PhysicalDeviceProperties { vendor_id, device_id, .. } = adapter.properties;
    Some(dirs::cache_dir()?.join("inhabit").join(format!("pipelines-{vendor_id:04x}-{device_id:04x}.bin")))
}

fn checksum(data: &[u8]) -> [u8; 8] {
    let mut hasher = DefaultHasher::new();
    hasher.write(data);
    hasher.finish().to_le_bytes()
}
