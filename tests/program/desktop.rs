//! The window, with mouse and keys in place of a headset.

use std::process::Command;
use std::time::Instant;

use image::RgbImage;
use inhabit::glam::Vec3;

use crate::desk::{Desk, wait_for};
use crate::graphics::{Row, difference, pixels_where};
use crate::support::{refuses, succeeds};

const SIZE: (u32, u32) = (240, 180);

#[test]
fn mouse_and_keys_drive_head_and_hands_through_the_recording() {
    let Some(desk) = Desk::new(SIZE) else { return };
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
    let Some(desk) = Desk::new(SIZE) else { return };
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
    desk.xdotool("key v");
    desk.see("the spectator's view", |picture| avatar(picture) && picture.get_pixel(0, 0) == picture.get_pixel(0, 179));
    wait_for("timings in the title", || desk.xdotool("search --name ^inhabit getwindowname").find("shadow"));

    succeeds(Command::new("sh").args(["-c", &format!("kill -INT {}", program.0.id())]));
    desk.ends(program);
}

#[test]
fn the_demo_stops_when_asked_and_its_recording_replays_row_for_row() {
    let Some(desk) = Desk::new(SIZE) else { return };
    let start = Instant::now();
    succeeds(desk.inhabit().args(["--demo", "--seconds", "3", "--record", "live.csv"]));
    let played = desk.bench.rows("live.csv").last().unwrap().number("time");
    assert!(start.elapsed().as_secs() >= 3 && played <= 3.1, "{played}");
    succeeds(desk.inhabit().args(["--replay", "live.csv", "--record", "again.csv"]));
    let [live, again] = ["live.csv", "again.csv"].map(|name| std::fs::read(desk.bench.path(name)).unwrap());
    assert!(live == again);
}
