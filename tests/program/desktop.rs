//! The window, on a virtual X screen, worked by xdotool. Each step waits for its effect, and never for a time.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use image::RgbImage;
use inhabit::glam::Vec3;

use crate::graphics::{Bench, Row, assert_valid, difference, pixels_where, validate};
use crate::support::{refuses, skip, succeeds};

const SIZE: (u32, u32) = (240, 180);

/// Ends the process when the test does.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desk {
    display: String,
    _server: Running,
    bench: Bench,
}

#[track_caller]
fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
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
    fn new() -> Option<Self> {
        let bench = Bench::new()?;
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 640x480x24 -fbdir".split(' ')).arg(bench.path(""));
        let started = (Command::new("xdotool").arg("version").output())
            .and_then(|_| server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn());
        let mut server = Running(started.inspect_err(|_| skip("Xvfb or xdotool is not installed")).ok()?);
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Some(Self { display: format!(":{number}"), _server: server, bench })
    }

    fn inhabit(&self) -> Command {
        let mut program = self.bench.inhabit();
        program.env("DISPLAY", &self.display);
        program
    }

    fn xdotool(&self, script: &str) -> String {
        succeeds(Command::new("xdotool").args(script.split(' ')).env("DISPLAY", &self.display))
    }

    /// Starts the program, recording, in a small window that has the focus.
    fn start(&self, arguments: &[&str]) -> Running {
        let (mut program, log) = (self.inhabit(), File::create(self.bench.path("log")).unwrap());
        validate(&mut program).args(arguments).args(["--record", "live.csv"]);
        let program = Running(program.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
        self.row("a first frame", |_| true);
        self.xdotool(&format!("search --name ^inhabit windowsize {} {} windowmove 0 0 windowfocus", SIZE.0, SIZE.1));
        self.xdotool("mousemove 120 90");
        // The first of these frames may have begun before that.
        (0..2).for_each(|_| drop(self.row("a frame in the small window", |_| true)));
        program
    }

    /// Waits for a frame, later than any so far, that passes `test`.
    #[track_caller]
    fn row(&self, what: &str, test: impl Fn(&Row) -> bool) -> Row {
        let earlier = self.bench.rows("live.csv").len();
        wait_for(what, || self.bench.rows("live.csv").into_iter().skip(earlier).find(&test))
    }

    /// Holds the keys, or mouse buttons by number, while doing `also`, until a frame passes `test`.
    #[track_caller]
    fn hold(&self, switches: &[&str], also: &str, test: impl Fn(&Row) -> bool) -> Row {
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
    fn look(&self) -> RgbImage {
        let xwd = std::fs::read(self.bench.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(xwd.as_chunks().0[index]);
        let (first_pixel, stride) = (field(0) + 12 * field(19), field(12));
        RgbImage::from_fn(SIZE.0, SIZE.1, |x, y| {
            [2, 1, 0].map(|byte| xwd[(first_pixel + y * stride + 4 * x + byte) as usize]).into()
        })
    }

    #[track_caller]
    fn see(&self, what: &str, test: impl Fn(&RgbImage) -> bool) -> RgbImage {
        wait_for(what, || Some(self.look()).filter(&test))
    }

    /// Waits for the program to end well, and gives all that it printed.
    #[track_caller]
    fn ends(&self, mut program: Running) -> String {
        let status = wait_for("the program to end", || program.0.try_wait().unwrap());
        let said = std::fs::read_to_string(self.bench.path("log")).unwrap();
        assert!(status.success(), "{status}: {said}");
        assert_valid(&said);
        said
    }
}

#[test]
fn mouse_and_keys_drive_head_and_hands_through_the_recording() {
    let Some(desk) = Desk::new() else { return };
    desk.bench.write("scene.toml", "");
    let program = desk.start(&["--scene", "scene.toml"]);
    let start = desk.row("a frame", |_| true);
    let moved = |row: &Row, device: &str| row.position(device) - start.position(device);

    desk.hold(&["x"], "mousemove 120 60", |row| moved(row, "right").y > 0.25 && moved(row, "left").length() < 1e-3);
    desk.hold(&["z", "1"], "", |row| row.number("left_trigger") == 1.0 && row.position("mouse").is_nan());
    desk.hold(&["x", "3"], "", |row| row.number("right_squeeze") == 1.0);
    desk.hold(&["1"], "", |row| row.position("mouse").distance(Vec3::Y) < 4.0);
    desk.hold(&["w"], "", |row| row.text("keys") == "w");
    desk.hold(&["f"], "", |row| moved(row, "head").y < -0.3);
    desk.hold(&["Up"], "", |row| moved(row, "head").z < -0.3 && moved(row, "left").z < -0.3);
    desk.hold(&["h"], "mousemove 160 60", |row| row.number("head_qy") < -0.2);
    desk.xdotool("key Escape");

    let said = desk.ends(program);
    let listed = ["not using a headset", "move forward", "F1 F2 F3 F4", "crouch"];
    assert!(listed.iter().all(|words| said.contains(words)), "{said}");
    let message = refuses(desk.inhabit().args(["--desktop", "--record", "live.csv"]));
    assert!(message.contains("live.csv already exists"), "{message}");
}

#[test]
fn the_window_shows_the_avatar_each_overlay_and_both_views() {
    let Some(desk) = Desk::new() else { return };
    desk.bench.write("scene.toml", "[[objects]]\nshape = 'box'\nsize = [0.5, 0.5, 0.5]\nposition = [-1, 0.25, -1]\n");
    let program = desk.start(&["--desktop", "--scene", "scene.toml"]);
    // The built-in avatar has orange trim, and is in the middle once the picture has the window's new size.
    let avatar = |picture: &RgbImage| {
        let orange = pixels_where(picture, |[red, green, blue]| red > green + 60 && green > blue + 20);
        orange.iter().filter(|pixel| (pixel.x - 120.0).abs() < 40.0).count() > 20
    };
    desk.see("the avatar", avatar);

    // Only overlays have colours this strong.
    let vivid = |picture: &RgbImage| pixels_where(picture, |[red, green, blue]| red.max(green).max(blue) > 245).len();
    for key in ["F1", "F2", "F3", "F4"] {
        let plain = vivid(&desk.look());
        desk.xdotool(&format!("key {key}"));
        desk.see(&format!("{key}'s overlay"), |picture| vivid(picture) > plain + 4);
        desk.xdotool(&format!("key {key}"));
        desk.see(&format!("{key}'s overlay to go"), |picture| vivid(picture) <= plain + 2);
    }

    let behind = desk.look();
    desk.xdotool("mousedown 3 mousemove 220 130");
    desk.see("the camera to orbit", |picture| avatar(picture) && difference(picture, &behind) > 0.2);
    desk.xdotool("mouseup 3 key v");
    desk.see("the eye's view", |picture| !avatar(picture));
    wait_for("timings in the title", || desk.xdotool("search --name ^inhabit getwindowname").find("shadow"));

    succeeds(Command::new("sh").args(["-c", &format!("kill -INT {}", program.0.id())]));
    desk.ends(program);
}

#[test]
fn the_demo_stops_when_asked_and_its_recording_replays_row_for_row() {
    let Some(desk) = Desk::new() else { return };
    let start = Instant::now();
    succeeds(desk.inhabit().args(["--demo", "--seconds", "3", "--record", "live.csv"]));
    let played = desk.bench.rows("live.csv").last().unwrap().number("time");
    assert!(start.elapsed().as_secs() >= 3 && played <= 3.1, "{played}");
    succeeds(desk.inhabit().args(["--replay", "live.csv", "--record", "again.csv"]));
    let [live, again] = ["live.csv", "again.csv"].map(|name| std::fs::read(desk.bench.path(name)).unwrap());
    assert!(live == again);
}
