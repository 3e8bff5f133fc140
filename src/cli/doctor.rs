//! `inhabit doctor`: tries Vulkan, the display, the headset and the microphone, and reports what works.

use anyhow::{Result, ensure};
use glam::UVec2;

use crate::app::{OfflineRenderer, PictureSettings};
use crate::camera::Camera;
use crate::desktop::Display;
use crate::gpu::{Gpu, NativeVulkan};
use crate::log::say;
use crate::reload::Setup;
use crate::xr::Runtime;

/// The column at which each finding's details start, after the subject and "ok" or "missing".
const DETAILS_COLUMN: usize = 18;
const TEST_PICTURE_SIZE: UVec2 = UVec2::new(64, 32);

#[derive(clap::Args)]
pub struct DoctorArguments {}

/// Reports on every part, and then fails if the headset would not work.
pub fn run(_: DoctorArguments) -> Result<()> {
    crate::xr::quieten_loader();
    let has_vulkan = report("Vulkan", try_vulkan());
    let has_display = report("Window", Display::connect().map(|_| "there is a display".into()));
    let has_headset = report("Headset", try_headset());
    report("Voice", crate::voice::describe_microphone().map(|name| format!("--microphone would listen to {name}")));
    if let Some(log_path) = crate::log::path() {
        say(format_args!("{:<DETAILS_COLUMN$}{}", "Log", log_path.display()));
    }
    let fallback = if !has_vulkan {
        "only `solve`, `inspect`, `check` and `init` will work"
    } else if has_display {
        "`inhabit` will open the desktop mode"
    } else {
        "`inhabit` will write a picture"
    };
    ensure!(has_headset, "this computer is not ready for VR; until it is, {fallback}");
    say("Ready for VR.");
    Ok(())
}

/// Prints what was found about `subject`, or why it is missing. Returns whether it was found.
fn report(subject: &str, finding: Result<String>) -> bool {
    match &finding {
        Ok(details) => say(format_args!("{subject:<9}ok       {details}")),
        Err(error) => say(format_args!("{subject:<9}missing  {error:#}")),
    }
    finding.is_ok()
}

/// Describes the GPU, after drawing a small picture with it. A driver can start and still be unable to draw.
fn try_vulkan() -> Result<String> {
    let description = describe_gpu(&*Gpu::new(&NativeVulkan, None)?);
    let studio = Setup::default().load()?;
    let settings = PictureSettings { camera: Camera::Stereo, size: TEST_PICTURE_SIZE, transparent: false };
    OfflineRenderer::new(studio.timeline, None, settings)?.picture()?;
    Ok(description)
}

fn describe_gpu(gpu: &Gpu) -> String {
    let caveat =
        if gpu.adapter.is_software() { ", which draws on the CPU and is too slow for a real headset" } else { "" };
    format!("{}{caveat}", gpu.adapter.name())
}

/// Describes the headset, the GPU that its runtime chooses, and the runtime's optional features, each on its own line.
fn try_headset() -> Result<String> {
    let runtime = Runtime::find()?;
    let size = runtime.eye_size(1.0)?;
    let gpu_description = describe_gpu(&*Gpu::new(&runtime, None)?);
    let mut lines = vec![
        format!("{}, at {}x{} an eye", runtime.describe()?, size.x, size.y),
        format!("drawn by {gpu_description}"),
    ];
    for feature in runtime.optional_features() {
        let availability = if feature.is_offered { "offered" } else { "not offered" };
        lines.push(format!("{}: {availability}", feature.name));
    }
    let indented_line_break = format!("\n{}", " ".repeat(DETAILS_COLUMN));
    Ok(lines.join(&indented_line_break))
}
