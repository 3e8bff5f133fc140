//! The window, on a virtual X screen, worked by xdotool. Each step waits for its effect, and never for a time.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;

use crate::graphics::{Bench, Row, assert_valid, validate};
use crate::support::{skip, succeeds};

/// Ends the process when the test does.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Desk {
    display: String,
    _server: Running,
    pub bench: Bench,
    size: (u32, u32),
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(it) = found() {
            return it;
        }
        assert!(start.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

impl Desk {
    pub fn new(size: (u32, u32)) -> Option<Self> {
        let bench = Bench::new()?;
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 800x600x24 -fbdir".split(' ')).arg(bench.path(""));
        let started = (Command::new("xdotool").arg("version").output())
            .and_then(|_| server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn());
        let mut server = Running(started.inspect_err(|_| skip("Xvfb or xdotool is not installed")).ok()?);
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Some(Self { display: format!(":{number}"), _server: server, bench, size })
    }

    pub fn inhabit(&self) -> Command {
        let mut program = self.bench.inhabit();
        program.env("DISPLAY", &self.display);
        program
    }

    /// The environment that sends a program's window to this desk.
    pub fn display(&self) -> [(&str, &str); 1] {
        [("DISPLAY", &self.display)]
    }

    pub fn xdotool(&self, script: &str) -> String {
        succeeds(Command::new("xdotool").args(script.split(' ')).env("DISPLAY", &self.display))
    }

    /// Starts the program in a window of the desk's size, which has the focus. Its home is the bench.
    pub fn open(&self, arguments: &[&str]) -> Running {
        let (mut program, log) = (self.inhabit(), File::create(self.bench.path("log")).unwrap());
        validate(&mut program).args(arguments).env("HOME", self.bench.path(""));
        let program = Running(program.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
        wait_for("the window", || self.said().find("Desktop mode"));
        self.xdotool(&format!(
            "search --name ^inhabit windowsize {} {} windowmove 0 0 windowfocus",
            self.size.0, self.size.1
        ));
        program
    }

    /// Likewise, recording.
    pub fn start(&self, arguments: &[&str]) -> Running {
        let program = self.open(&[arguments, &["--record", "live.csv"]].concat());
        self.xdotool("mousemove 120 90");
        // The first of these frames may have begun before that.
        (0..2).for_each(|_| drop(self.row("a frame in the small window", |_| true)));
        program
    }

    pub fn said(&self) -> String {
        self.bench.read("log")
    }

    /// Opens the panel, and waits to see it.
    pub fn open_panel(&self) {
        self.xdotool("key Tab");
        self.see("the panel", |picture| {
            [(2, 2), (380, self.size.1 - 2)].iter().all(|&(x, y)| picture.get_pixel(x, y).0 == [27; 3])
        });
    }

    pub fn click(&self, [x, y]: [u32; 2]) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    /// Waits for a frame, later than any so far, that passes `test`.
    #[track_caller]
    pub fn row(&self, what: &str, test: impl Fn(&Row) -> bool) -> Row {
        let earlier = self.bench.rows("live.csv").len();
        wait_for(what, || self.bench.rows("live.csv").into_iter().skip(earlier).find(&test))
    }

    /// Holds the keys, or mouse buttons by number, while doing `also`, until a frame passes `test`.
    #[track_caller]
    pub fn hold(&self, switches: &[&str], also: &str, test: impl Fn(&Row) -> bool) -> Row {
        let all = |way: &str| {
            let each =
                |switch: &&str| format!("{}{way} {switch}", if switch.parse::<u8>().is_ok() { "mouse" } else { "key" });
            switches.iter().map(each).for_each(|action| drop(self.xdotool(&action)));
        };
        all("down");
        self.xdotool(format!("sleep 0 {also}").trim_end());
        let row = self.row(&format!("the effect of {switches:?} {also}"), test);
        all("up");
        row
    }

    /// The window, from the XWD file in which Xvfb keeps its screen.
    pub fn look(&self) -> RgbImage {
        let xwd = std::fs::read(self.bench.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(xwd.as_chunks().0[index]);
        let (first_pixel, stride) = (field(0) + 12 * field(19), field(12));
        RgbImage::from_fn(self.size.0, self.size.1, |x, y| {
            [2, 1, 0].map(|byte| xwd[(first_pixel + y * stride + 4 * x + byte) as usize]).into()
        })
    }

    #[track_caller]
    pub fn see(&self, what: &str, test: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_for(what, || Some(self.look()).filter(&test))
    }

    /// Waits for the program to end well, and gives all that it printed.
    #[track_caller]
    pub fn ends(&self, mut program: Running) -> String {
        let status = wait_for("the program to end", || program.0.try_wait().unwrap());
        let said = self.said();
        assert!(status.success(), "{status}: {said}");
        assert_valid(&said);
        said
    }
}
