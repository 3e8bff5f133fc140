//! What the tests of pictures, window and headset share.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use image::RgbImage;
use inhabit::glam::{Quat, Vec2, Vec3};
use tempfile::TempDir;

use crate::support::{inhabit, own_folders, root, skip};

/// A folder to run the program in. Only one exists at a time, since drawing on the CPU takes every core.
pub struct Bench {
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Bench {
    /// `None`, and the test is skipped, without Vulkan.
    pub fn new() -> Option<Self> {
        static TURN: Mutex<()> = Mutex::new(());
        static FAULT: OnceLock<Option<String>> = OnceLock::new();
        let bench =
            Self { folder: TempDir::new().unwrap(), _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner) };
        let fault = FAULT.get_or_init(|| {
            let said =
                transcript(&bench.inhabit().args(["render", "--size", "1x1", "--out", "dot.png"]).output().unwrap());
            (said.contains("Vulkan is not available") || said.contains("update its graphics driver")).then_some(said)
        });
        fault.as_deref().inspect(|reason| skip(reason)).is_none().then_some(bench)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// Nothing, if the file is not there yet.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// The program, cut off from the user's own display and OpenXR runtime.
    pub fn inhabit(&self) -> Command {
        let mut command = inhabit(self.folder.path());
        command.env("XR_RUNTIME_JSON", self.path("no-runtime.json"));
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
            command.env_remove(name);
        }
        command
    }

    /// The program under Monado, with these options for the harness. `None`, and the test is skipped, without it.
    pub fn in_headset(&self, options: &str) -> Option<Command> {
        let harness = || {
            let mut command = Command::new("python3");
            command.arg(root().join("tools/virtual_headset.py"));
            command
        };
        let fault = match harness().arg("--available").output() {
            Ok(output) => (!output.status.success()).then(|| transcript(&output)),
            Err(error) => Some(format!("python3: {error}")),
        };
        let mut command = harness();
        command.args(options.split_whitespace()).args(["--timeout", "240", "--", env!("CARGO_BIN_EXE_inhabit")]);
        command.current_dir(self.folder.path()).envs(own_folders(self.folder.path()));
        fault.inspect(|reason| skip(reason)).is_none().then_some(command)
    }

    /// The whole rows of a recording so far, each without its empty cells.
    pub fn rows(&self, name: &str) -> Vec<Row> {
        let text = self.read(name);
        let mut lines =
            text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')).filter(|line| !line.starts_with('#'));
        let header: Vec<_> = lines.next().unwrap_or_default().split(',').collect();
        let row = |line: &str| {
            let cells = header.iter().zip(line.split(',')).filter(|(_, cell)| !cell.is_empty());
            Row(cells.map(|(&name, cell)| (name.to_owned(), cell.to_owned())).collect())
        };
        lines.map(row).collect()
    }
}

#[derive(Debug)]
pub struct Row(HashMap<String, String>);

impl Row {
    pub fn text(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }

    /// Not a number if the cell is empty.
    pub fn number(&self, column: &str) -> f32 {
        self.text(column).parse().unwrap_or(f32::NAN)
    }

    pub fn position(&self, device: &str) -> Vec3 {
        ["x", "y", "z"].map(|axis| self.number(&format!("{device}_{axis}"))).into()
    }
}

/// The columns of a pose, and its cells.
pub fn pose_columns(device: &str) -> String {
    ["x", "y", "z", "qx", "qy", "qz", "qw"].map(|part| format!("{device}_{part}")).join(",")
}

pub fn pose_cells(position: Vec3, rotation: Quat) -> String {
    let numbers = position.to_array().into_iter().chain(rotation.to_array());
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}

/// Standard output, then standard error.
pub fn transcript(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// Turns on Vulkan's validation, synchronisation included, in the ways of old layers and new.
pub fn validate(command: &mut Command) -> &mut Command {
    command.envs([
        ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
        ("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true"),
        ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
        ("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn,info"),
    ])
}

#[track_caller]
pub fn assert_valid(transcript: &str) {
    let findings = ["VALID_ERROR", "VALID_WARNING", "Validation Error", "SYNC-HAZARD"];
    assert!(!findings.iter().any(|finding| transcript.contains(finding)), "{transcript}");
}

/// The middles of the pixels that pass a test of their red, green and blue.
pub fn pixels_where(picture: &RgbImage, test: impl Fn([i32; 3]) -> bool) -> Vec<Vec2> {
    let passing = picture.enumerate_pixels().filter(|(_, _, pixel)| test(pixel.0.map(i32::from)));
    passing.map(|(x, y, _)| Vec2::new(x as f32, y as f32) + 0.5).collect()
}

/// One of `count` equal parts, from the left.
pub fn panel(picture: &RgbImage, index: u32, count: u32) -> RgbImage {
    let width = picture.width() / count;
    image::imageops::crop_imm(picture, index * width, 0, width, picture.height()).to_image()
}

/// The share of pixels that plainly differ.
pub fn difference(a: &RgbImage, b: &RgbImage) -> f32 {
    assert_eq!(a.dimensions(), b.dimensions());
    let differ = a.pixels().zip(b.pixels()).filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 24));
    differ.count() as f32 / (a.width() * a.height()) as f32
}

pub fn text_of(path: &Path) -> &str {
    path.to_str().unwrap()
}
