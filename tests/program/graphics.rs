//! The harness for tests that draw: a sandbox to run the program in, takes as CSV, and measurements of pictures.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use image::RgbImage;
use inhabit::glam::{Quat, Vec2, Vec3};
use tempfile::TempDir;

use crate::support::{inhabit, own_folders, root, skip};

/// A scratch folder in which to run the program with Vulkan. Only one sandbox exists at a time, since drawing on the
/// CPU takes every core.
pub struct Sandbox {
    folder: TempDir,
    /// Makes other tests wait for their sandbox until this one is dropped.
    _lock: MutexGuard<'static, ()>,
}

impl Sandbox {
    /// Waits until no other sandbox exists. Without Vulkan, skips the test and returns `None`.
    pub fn new() -> Option<Self> {
        static LOCK: Mutex<()> = Mutex::new(());
        static VULKAN_ERROR: OnceLock<Option<String>> = OnceLock::new();

        let folder = TempDir::new().unwrap();
        // A test that fails poisons the lock, which must not fail the tests after it.
        let sandbox = Self { folder, _lock: LOCK.lock().unwrap_or_else(PoisonError::into_inner) };
        if let Some(error) = VULKAN_ERROR.get_or_init(|| sandbox.vulkan_error()) {
            skip(error);
            return None;
        }
        Some(sandbox)
    }

    /// Renders one pixel, and returns what the program printed if it found no usable Vulkan driver.
    fn vulkan_error(&self) -> Option<String> {
        let output = self.inhabit().args(["render", "--size", "1x1", "--out", "dot.png"]).output().unwrap();
        let printed = transcript(&output);
        let has_no_driver =
            printed.contains("Vulkan is not available") || printed.contains("update its graphics driver");
        has_no_driver.then_some(printed)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// The text of a file, or an empty string if the file does not exist yet.
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn picture(&self, name: &str) -> RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// A command that runs the program here, cut off from the user's own display and OpenXR runtime.
    pub fn inhabit(&self) -> Command {
        let mut command = inhabit(self.folder.path());
        command.env("XR_RUNTIME_JSON", self.path("no-runtime.json"));
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
            command.env_remove(name);
        }
        command
    }

    /// A command that runs the program here in a virtual headset, on the OpenXR runtime Monado. `options` are for
    /// `tools/virtual_headset.py`, and any arguments that the caller adds are for the program. If the virtual headset
    /// is not available, skips the test and returns `None`.
    pub fn in_headset(&self, options: &str) -> Option<Command> {
        let virtual_headset = || {
            let mut command = Command::new("python3");
            command.arg(root().join("tools/virtual_headset.py"));
            command
        };
        let why_unavailable = match virtual_headset().arg("--available").output() {
            Ok(output) if output.status.success() => None,
            Ok(output) => Some(transcript(&output)),
            Err(error) => Some(format!("python3: {error}")),
        };
        if let Some(reason) = why_unavailable {
            skip(&reason);
            return None;
        }
        let mut command = virtual_headset();
        command.args(options.split_whitespace()).args(["--timeout", "240", "--", env!("CARGO_BIN_EXE_inhabit")]);
        command.current_dir(self.folder.path()).envs(own_folders(self.folder.path()));
        Some(command)
    }

    /// The rows of a CSV file, such as a take. The program may still be writing the file, so a last line that has no
    /// newline is left out.
    pub fn rows(&self, name: &str) -> Vec<Row> {
        let text = self.read(name);
        let whole_lines = text.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
        let mut lines = whole_lines.filter(|line| !line.starts_with('#'));
        let header: Vec<_> = lines.next().unwrap_or_default().split(',').collect();
        let parse_row = |line: &str| {
            let filled = header.iter().zip(line.split(',')).filter(|(_, cell)| !cell.is_empty());
            Row { cells: filled.map(|(&column, cell)| (column.to_owned(), cell.to_owned())).collect() }
        };
        lines.map(parse_row).collect()
    }
}

/// One row of a take, or of the CSV that `solve` writes.
#[derive(Debug)]
pub struct Row {
    /// The cells that are not empty, by the name of their column.
    cells: HashMap<String, String>,
}

impl Row {
    /// The cell in `column`, or an empty string if there is no such column.
    pub fn text(&self, column: &str) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The number in `column`, or NaN if the cell is empty.
    pub fn number(&self, column: &str) -> f32 {
        self.text(column).parse().unwrap_or(f32::NAN)
    }

    /// The position of a device or a bone, or NaN if the row has none.
    pub fn position(&self, device: &str) -> Vec3 {
        ["x", "y", "z"].map(|axis| self.number(&format!("{device}_{axis}"))).into()
    }
}

/// The names of a take's seven columns for the pose of `device`, joined by commas.
pub fn pose_columns(device: &str) -> String {
    ["x", "y", "z", "qx", "qy", "qz", "qw"].map(|part| format!("{device}_{part}")).join(",")
}

/// The cells that go under [`pose_columns`].
pub fn pose_cells(position: Vec3, rotation: Quat) -> String {
    let numbers = position.to_array().into_iter().chain(rotation.to_array());
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}

/// All that a process printed: its standard output, and then its standard error.
pub fn transcript(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

/// Turns on Vulkan's validation layer, with its checks of synchronisation. Old and new versions of the layer read
/// different variables, so both kinds are set.
pub fn enable_vulkan_validation(command: &mut Command) -> &mut Command {
    command.envs([
        ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
        ("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true"),
        ("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"),
        ("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn,info"),
    ])
}

/// Fails if Vulkan's or OpenXR's validation layer reported anything in `printed`.
#[track_caller]
pub fn assert_no_validation_errors(printed: &str) {
    let findings = ["VALID_ERROR", "VALID_WARNING", "Validation Error", "SYNC-HAZARD"];
    assert!(!findings.iter().any(|finding| printed.contains(finding)), "{printed}");
}

/// Turns on OpenXR's validation layer as well as Vulkan's.
pub fn enable_both_validation_layers(command: &mut Command) -> &mut Command {
    enable_vulkan_validation(command).envs([
        ("XR_ENABLE_API_LAYERS", "XR_APILAYER_LUNARG_core_validation"),
        ("XR_CORE_VALIDATION_EXPORT_TYPE", "text"),
    ])
}

/// Fails unless `printed` shows that both validation layers were on, and that they found nothing.
#[track_caller]
pub fn assert_both_validation_layers_were_silent(printed: &str) {
    let greetings = [
        "Current Enables: VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        "Core Validation Layer is initialized",
    ];
    assert!(greetings.iter().all(|greeting| printed.contains(greeting)), "{printed}");
    assert_no_validation_errors(printed);
}

/// The centres of the pixels whose red, green and blue, each from 0 to 255, pass `test`. The top row comes first.
pub fn pixels_where(picture: &RgbImage, test: impl Fn([i32; 3]) -> bool) -> Vec<Vec2> {
    let passing = picture.enumerate_pixels().filter(|(_, _, pixel)| test(pixel.0.map(i32::from)));
    passing.map(|(x, y, _)| Vec2::new(x as f32, y as f32) + 0.5).collect()
}

/// The mean position of some pixels.
pub fn centroid(pixels: &[Vec2]) -> Vec2 {
    pixels.iter().sum::<Vec2>() / pixels.len() as f32
}

/// One of `count` equal pictures that lie side by side in `strip`, such as one eye of a stereo pair. Tile 0 is on the
/// left.
pub fn tile(strip: &RgbImage, index: u32, count: u32) -> RgbImage {
    let width = strip.width() / count;
    image::imageops::crop_imm(strip, index * width, 0, width, strip.height()).to_image()
}

/// The share of pixels, from 0 to 1, that plainly differ between two pictures of the same size.
pub fn difference(a: &RgbImage, b: &RgbImage) -> f32 {
    /// A colour channel may differ by this much, out of 255, and still count as the same.
    const TOLERANCE: u8 = 24;

    assert_eq!(a.dimensions(), b.dimensions());
    let pixel_pairs = a.pixels().zip(b.pixels());
    let differing = pixel_pairs.filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > TOLERANCE));
    differing.count() as f32 / (a.width() * a.height()) as f32
}

/// A path as a string, to go in a list of arguments.
pub fn path_str(path: &Path) -> &str {
    path.to_str().unwrap()
}
