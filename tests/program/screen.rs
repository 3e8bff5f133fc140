//! The harness for tests of the window: a virtual X screen (Xvfb), with mouse and keys simulated by xdotool.
//!
//! Drawing on the CPU is slow and uneven, so each step waits until its effect shows, and never for a fixed time.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;
use inhabit::glam::UVec2;

use crate::graphics::{Row, Sandbox, assert_no_validation_errors, enable_vulkan_validation};
use crate::support::{skip, succeeds};

/// A process that is killed when this guard is dropped, so that it cannot outlive its test.
pub struct ChildGuard {
    pub child: Child,
}

impl ChildGuard {
    pub fn spawn(command: &mut Command) -> Self {
        Self { child: command.spawn().unwrap() }
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Calls `poll` until it returns a value, and fails after 90 seconds. `what` names the awaited thing in that failure.
#[track_caller]
pub fn wait_for<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A virtual X screen of one test's own, and the sandbox that the program runs in.
pub struct VirtualScreen {
    /// The value of `DISPLAY` that selects this screen, such as `:1`.
    display: String,
    server: ChildGuard,
    pub sandbox: Sandbox,
    /// The size, in pixels, that the program's window is given.
    window_size: UVec2,
}

impl VirtualScreen {
    /// Starts the screen. Without Vulkan, Xvfb or xdotool, skips the test and returns `None`.
    pub fn new((window_width, window_height): (u32, u32)) -> Option<Self> {
        let sandbox = Sandbox::new()?;
        // `-displayfd 1` prints the number of the free display that the server takes. `-fbdir` keeps the screen's
        // pixels in a file in the sandbox, from which screenshots are read.
        let mut xvfb = Command::new("Xvfb");
        xvfb.args("-displayfd 1 -nolisten tcp -noreset -screen 0 800x600x24 -fbdir".split(' ')).arg(sandbox.path(""));
        xvfb.stdout(Stdio::piped()).stderr(Stdio::null());
        let xdotool_version = Command::new("xdotool").arg("version").output();
        let Ok(child) = xdotool_version.and_then(|_| xvfb.spawn()) else {
            skip("Xvfb or xdotool is not installed");
            return None;
        };
        let mut server = ChildGuard { child };
        let number = BufReader::new(server.child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let window_size = UVec2::new(window_width, window_height);
        Some(Self { display: format!(":{number}"), server, sandbox, window_size })
    }

    /// A command that runs the program in the sandbox, with its window on this screen.
    pub fn inhabit(&self) -> Command {
        let mut program = self.sandbox.inhabit();
        program.env("DISPLAY", &self.display);
        program
    }

    /// The environment that sends a program's window to this screen.
    pub fn display(&self) -> [(&str, &str); 1] {
        [("DISPLAY", &self.display)]
    }

    /// Sends the X server a signal: `STOP` freezes it, and `CONT` lets it go on.
    pub fn signal_server(&self, signal: &str) {
        succeeds(Command::new("sh").args(["-c", &format!("kill -{signal} {}", self.server.child.id())]));
    }

    /// Runs xdotool on this screen with the words of `script` as arguments, and returns what it printed.
    pub fn xdotool(&self, script: &str) -> String {
        succeeds(Command::new("xdotool").args(script.split(' ')).env("DISPLAY", &self.display))
    }

    /// Starts the program under Vulkan's validation, with the sandbox as its home folder. Its window is then resized,
    /// moved to the top left corner and given the focus.
    pub fn open(&self, arguments: &[&str]) -> ChildGuard {
        let log = File::create(self.sandbox.path("log")).unwrap();
        let mut command = self.inhabit();
        enable_vulkan_validation(&mut command).args(arguments).env("HOME", self.sandbox.path(""));
        let program = ChildGuard::spawn(command.stdout(log.try_clone().unwrap()).stderr(log));
        wait_for("the window", || self.printed().find("Desktop mode"));
        let UVec2 { x: width, y: height } = self.window_size;
        self.xdotool(&format!("search --name ^inhabit windowsize {width} {height} windowmove 0 0 windowfocus"));
        program
    }

    /// Like [`Self::open`], but the program also records the take `live.csv`. Returns once a frame has been recorded
    /// in the resized window.
    pub fn open_and_record(&self, arguments: &[&str]) -> ChildGuard {
        let program = self.open(&[arguments, &["--record", "live.csv"]].concat());
        self.xdotool("mousemove 120 90");
        // The first of these two frames may have begun before the window was resized and the mouse moved.
        for _ in 0..2 {
            self.wait_for_row("a frame in the small window", |_| true);
        }
        program
    }

    /// All that the program has printed since it was opened.
    pub fn printed(&self) -> String {
        self.sandbox.read("log")
    }

    /// Opens the panel, and waits until its grey background reaches from its top left to its bottom right corner.
    pub fn open_panel(&self) {
        const PANEL_GREY: [u8; 3] = [27; 3];

        self.xdotool("key Tab");
        let corners = [(2, 2), (380, self.window_size.y - 2)];
        self.wait_for_picture("the panel", |picture| {
            corners.iter().all(|&(x, y)| picture.get_pixel(x, y).0 == PANEL_GREY)
        });
    }

    /// Clicks the left button at a pixel of the window.
    pub fn click(&self, [x, y]: [u32; 2]) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    /// Waits until `live.csv` gains a row that passes `test`, and returns that row.
    #[track_caller]
    pub fn wait_for_row(&self, what: &str, test: impl Fn(&Row) -> bool) -> Row {
        let earlier_rows = self.sandbox.rows("live.csv").len();
        wait_for(what, || self.sandbox.rows("live.csv").into_iter().skip(earlier_rows).find(&test))
    }

    /// Presses `inputs`, runs the xdotool script `meanwhile`, and lets go once a recorded row passes `test`. An input
    /// is the name of a key, or the number of a mouse button: 1 is the left button and 3 the right.
    #[track_caller]
    pub fn hold_until(&self, inputs: &[&str], meanwhile: &str, test: impl Fn(&Row) -> bool) -> Row {
        let move_all = |direction: &str| {
            for input in inputs {
                let device = if input.parse::<u8>().is_ok() { "mouse" } else { "key" };
                self.xdotool(&format!("{device}{direction} {input}"));
            }
        };
        move_all("down");
        // `sleep 0` gives xdotool a command even if `meanwhile` is empty.
        self.xdotool(format!("sleep 0 {meanwhile}").trim_end());
        let row = self.wait_for_row(&format!("the effect of {inputs:?} {meanwhile}"), test);
        move_all("up");
        row
    }

    /// The window's pixels, read from the file in X Window Dump (XWD) format in which Xvfb keeps its screen.
    pub fn screenshot(&self) -> RgbImage {
        // The file has a header of big-endian 32-bit fields, then a colour map, and then four bytes for each pixel.
        const HEADER_SIZE_FIELD: usize = 0;
        const BYTES_PER_LINE_FIELD: usize = 12;
        const COLOR_COUNT_FIELD: usize = 19;
        const BYTES_PER_COLOR: u32 = 12;

        let xwd = std::fs::read(self.sandbox.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(xwd.as_chunks().0[index]);
        let first_pixel = field(HEADER_SIZE_FIELD) + BYTES_PER_COLOR * field(COLOR_COUNT_FIELD);
        let bytes_per_line = field(BYTES_PER_LINE_FIELD);
        RgbImage::from_fn(self.window_size.x, self.window_size.y, |x, y| {
            let start = (first_pixel + y * bytes_per_line + 4 * x) as usize;
            let [blue, green, red] = [0, 1, 2].map(|byte| xwd[start + byte]);
            [red, green, blue].into()
        })
    }

    /// Waits until a screenshot passes `test`, and returns that screenshot.
    #[track_caller]
    pub fn wait_for_picture(&self, what: &str, test: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_for(what, || Some(self.screenshot()).filter(&test))
    }

    /// Waits for the program to exit, asserts that it succeeded with no validation errors, and returns all that it
    /// printed.
    #[track_caller]
    pub fn wait_for_exit(&self, mut program: ChildGuard) -> String {
        let status = wait_for("the program to end", || program.child.try_wait().unwrap());
        let printed = self.printed();
        assert!(status.success(), "{status}: {printed}");
        assert_no_validation_errors(&printed);
        printed
    }
}
