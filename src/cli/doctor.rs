//! `inhabit doctor`

use anyhow::{Result, ensure};
use glam::UVec2;

use crate::app::OfflineRenderer;
use crate::camera::Camera;
use crate::desktop::Display;
use crate::gpu::{Gpu, Native};
use crate::log::say;
use crate::reload::Setup;
use crate::xr::Runtime;

#[derive(clap::Args)]
#[group(id = "doctor")]
pub struct Arguments {}

/// Fails unless the headset would work, after reporting on everything.
pub fn run(_: Arguments) -> Result<()> {
    crate::xr::quieten_loader();
    let vulkan = report("Vulkan", vulkan());
    let display = report("Window", Display::connect().map(|_| "there is a display".into()));
    let headset = report("Headset", headset());
    report("Voice", crate::voice::describe_microphone().map(|name| format!("--microphone would listen to {name}")));
    crate::log::path().into_iter().for_each(|log| say(format_args!("{:<18}{}", "Log", log.display())));
    let instead = match (vulkan, display) {
        (true, true) => "`inhabit` will open the desktop mode",
        (true, false) => "`inhabit` will write a picture",
        (false, _) => "only `solve`, `inspect`, `check` and `init` will work",
    };
    ensure!(headset, "this computer is not ready for VR; until it is, {instead}");
    say("Ready for VR.");
    Ok(())
}

fn report(subject: &str, finding: Result<String>) -> bool {
    match &finding {
        Ok(found) => say(format_args!("{subject:<9}ok       {found}")),
        Err(error) => say(format_args!("{subject:<9}missing  {error:#}")),
    }
    finding.is_ok()
}

/// Draws a small picture, since a driver can start and still fail at that.
fn vulkan() -> Result<String> {
    let found = describe(&*Gpu::new(&Native, None)?);
    OfflineRenderer::new(Setup::default().load()?.timeline, None, Camera::Stereo, UVec2::new(64, 32), false)?
        .picture()?;
    Ok(found)
}

fn describe(gpu: &Gpu) -> String {
    let speed =
        if gpu.adapter.is_software() { ", which draws on the CPU and is too slow for a real headset" } else { "" };
    format!("{}{speed}", gpu.adapter.name())
}

fn headset() -> Result<String> {
    let runtime = Runtime::find()?;
    let (size, gpu) = (runtime.eye_size(1.0)?, describe(&*Gpu::new(&runtime, None)?));
    let mut found = format!("{}, at {}x{} an eye\n{:18}drawn by {gpu}", runtime.describe()?, size.x, size.y, "");
    for (ability, offered) in runtime.abilities() {
        found += &format!("\n{:18}{ability}: {}", "", if offered { "offered" } else { "not offered" });
    }
    Ok(found)
}
