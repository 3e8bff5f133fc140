//! Tests of what is left of a recording when the run ends badly.

use std::process::Command;

use crate::screen::{VirtualScreen, wait_for};
use crate::support::{refuses, succeeds};

const WINDOW_SIZE: (u32, u32) = (160, 120);

/// Asserts that `live.csv` has some rows, and that `solve` gives a body for every whole one. A last row that lacks only
/// its newline is not counted as recorded, but may be solved.
#[track_caller]
fn assert_replays(screen: &VirtualScreen) {
    succeeds(screen.inhabit().args(["solve", "live.csv", "--out", "body.csv"]));
    let [recorded, solved] = ["live.csv", "body.csv"].map(|name| screen.sandbox.rows(name).len());
    assert!(recorded > 2 && (recorded..=recorded + 1).contains(&solved), "{recorded} rows gave {solved}");
}

#[test]
fn a_full_disk_ends_the_run_and_keeps_the_frames() {
    let Some(screen) = VirtualScreen::new(WINDOW_SIZE) else { return };
    // A limit on the size of files makes a write fail as a full disk does, provided that the signal SIGXFSZ is ignored.
    // A shell arranges both, and then runs the program in the environment that it would have had.
    let program = screen.inhabit();
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 200; exec \"$0\" --desktop --demo --record live.csv"]);
    shell.arg(program.get_program()).current_dir(screen.sandbox.path(""));
    for (name, value) in program.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let message = refuses(&mut shell);
    assert!(message.contains("live.csv; the frames so far are kept"), "{message}");
    assert_replays(&screen);
}

#[test]
fn a_hidden_window_goes_on_recording_and_a_destroyed_one_keeps_the_frames() {
    let Some(screen) = VirtualScreen::new(WINDOW_SIZE) else { return };
    screen.sandbox.write("scene.toml", "");
    let mut program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);
    let window = screen.xdotool("search --name ^inhabit");
    screen.xdotool(&format!("windowunmap --sync {}", window.trim()));
    for _ in 0..4 {
        screen.wait_for_row("a frame while hidden", |_| true);
    }
    screen.xdotool(&format!("windowclose {}", window.trim()));
    let status = wait_for("the program to end", || program.child.try_wait().unwrap());
    assert!(matches!(status.code(), Some(0 | 1)), "{status}: {}", screen.printed());
    assert_replays(&screen);
}

#[test]
fn sound_that_cannot_be_recorded_is_an_error_and_leaves_no_take() {
    let Some(screen) = VirtualScreen::new(WINDOW_SIZE) else { return };
    let mut program = screen.inhabit();
    program.env("PULSE_SERVER", format!("unix:{}", screen.sandbox.path("no-server").display()));
    let message = refuses(program.args(["--desktop", "--record", "live.csv", "--record-audio"]));
    assert!(message.contains("cannot record sound") && !screen.sandbox.path("live.csv").exists(), "{message}");
}
