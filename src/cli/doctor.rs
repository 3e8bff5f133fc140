//! `inhabit doctor`: tries Vulkan, the display, the headset and the microphone, and reports what works.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::UVec2;

use super::bug_report;
use super::protection::ForceOption;
use crate::app::{OfflineRenderer, PictureSettings, eye_image_settings};
use crate::audio::MicrophoneChoice;
use crate::camera::Camera;
use crate::desktop::Display;
use crate::gpu::{Gpu, NativeVulkan};
use crate::log::say;
use crate::reload::Setup;
use crate::scene::ViewSettings;
use crate::xr::{Headset, HeadsetSearch, Runtime};

/// The column at which each finding's details start, after the subject and "ok" or "missing".
const DETAILS_COLUMN: usize = 18;
const TEST_PICTURE_SIZE: UVec2 = UVec2::new(64, 32);

#[derive(clap::Args)]
pub struct DoctorArguments {
    /// Also write the findings and the last run's log to a file for a bug report, with no user names in it
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "inhabit-report.txt")]
    report: Option<PathBuf>,
    #[command(flatten)]
    force: ForceOption,
}

/// The lines that have been printed so far.
#[derive(Default)]
struct Findings {
    text: String,
}

/// Reports on every part, and then fails if the headset would not work.
pub fn run(arguments: DoctorArguments) -> Result<()> {
    crate::xr::quieten_loader();
    if let Some(path) = &arguments.report {
        // An earlier report may be replaced without `--force`.
        arguments.force.check_can_write(path, bug_report::is_report)?;
    }
    let mut findings = Findings::default();
    let has_vulkan = findings.add("Vulkan", try_vulkan());
    let has_display = findings.add("Window", Display::connect().map(|_| "there is a display".into()));
    let (runtime, headset) = match HeadsetSearch::start()?.first_outcome() {
        Ok(runtime) => {
            let headset = try_headset(&runtime);
            (Some(runtime), headset)
        }
        Err(error) => (None, Err(error)),
    };
    let has_headset = findings.add("Headset", headset);
    let microphone =
        MicrophoneChoice { name: None, headset_id: runtime.as_ref().and_then(Runtime::microphone_id) }.describe();
    findings.add("Voice", microphone.map(|name| format!("--microphone would listen to {name}")));
    if let Some(log_path) = crate::log::path() {
        say(format_args!("{:<DETAILS_COLUMN$}{}", "Log", log_path.display()));
    }
    if let Some(path) = &arguments.report {
        let extensions = runtime.and_then(|runtime| runtime.offered_extensions().ok()).unwrap_or_default();
        bug_report::write(path, &findings.text, &extensions)?;
        say(format_args!("{:<DETAILS_COLUMN$}{}", "Report", path.display()));
    }

    let fallback = if !has_vulkan {
        "only the commands that draw nothing, such as `solve` and `inspect`, will work"
    } else if has_display {
        "`inhabit` will open the desktop mode"
    } else {
        "`inhabit` will write a picture"
    };
    ensure!(has_vulkan && has_headset, "this computer is not ready for VR; until it is, {fallback}");
    say("Ready for VR.");
    Ok(())
}

impl Findings {
    /// Prints what was found about `subject`, or why it is missing. Returns whether it was found.
    fn add(&mut self, subject: &str, finding: Result<String>) -> bool {
        let line = match &finding {
            Ok(details) => format!("{subject:<9}ok       {details}"),
            Err(error) => format!("{subject:<9}missing  {error:#}"),
        };
        say(&line);
        self.text += &(line + "\n");
        finding.is_ok()
    }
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
    format!("{} with {}{caveat}", gpu.adapter.name(), gpu.describe_driver())
}

/// Describes the headset, the GPU that its runtime chooses, and what a short session finds, each on its own line.
fn try_headset(runtime: &Runtime) -> Result<String> {
    let images = eye_image_settings(runtime, ViewSettings::default())?;
    let gpu = Gpu::new(runtime, None)?;
    let mut lines = vec![
        format!("{}, at {}x{} an eye", runtime.describe()?, images.size.x, images.size.y),
        format!("drawn by {}", describe_gpu(&gpu)),
    ];
    let findings = Headset::new(runtime, &gpu, images)?.survey(runtime)?;
    lines.extend(findings.iter().map(|finding| format!("{}: {}", finding.subject, finding.details)));
    let indented_line_break = format!("\n{}", " ".repeat(DETAILS_COLUMN));
    Ok(lines.join(&indented_line_break))
}
