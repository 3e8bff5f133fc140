//! Tests of desktop mode: the window, with mouse and keys in place of a headset.

use std::process::Command;
use std::time::Instant;

use image::RgbImage;
use inhabit::glam::Vec3;

use crate::graphics::{Row, difference, pixels_where};
use crate::screen::VirtualScreen;
use crate::support::{refuses, succeeds};

const WINDOW_SIZE: (u32, u32) = (240, 180);

#[test]
fn mouse_and_keys_drive_head_and_hands_through_the_recording() {
    let Some(screen) = VirtualScreen::new(WINDOW_SIZE) else { return };
    screen.sandbox.write("scene.toml", "");
    let program = screen.open_and_record(&["--scene", "scene.toml"]);
    let start = screen.wait_for_row("a frame", |_| true);
    let moved = |row: &Row, device: &str| row.position(device) - start.position(device);

    // Holding Z or X gives the mouse the left or the right hand. The buttons are then its trigger and its squeeze.
    screen.hold_until(&["x"], "mousemove 120 60", |row| {
        moved(row, "right").y > 0.25 && moved(row, "left").length() < 1e-3
    });
    screen.hold_until(&["z", "1"], "", |row| row.number("left_trigger") == 1.0 && row.position("mouse").is_nan());
    screen.hold_until(&["x", "3"], "", |row| row.number("right_squeeze") == 1.0);
    // On its own, the left button grabs props, and the take records the pose of the mouse's ray.
    screen.hold_until(&["1"], "", |row| row.position("mouse").distance(Vec3::Y) < 4.0);
    screen.hold_until(&["w"], "", |row| row.text("keys") == "w");
    // F crouches, the arrows walk in the room, and holding H gives the mouse the head.
    screen.hold_until(&["f"], "", |row| moved(row, "head").y < -0.3);
    screen.hold_until(&["Up"], "", |row| moved(row, "head").z < -0.3 && moved(row, "left").z < -0.3);
    screen.hold_until(&["h"], "mousemove 160 60", |row| row.number("head_qy") < -0.2);
    screen.xdotool("key Escape");

    let printed = screen.wait_for_exit(program);
    let help_phrases = ["not using a headset", "move forward", "F1 F2 F3 F4", "crouch"];
    assert!(help_phrases.iter().all(|words| printed.contains(words)), "{printed}");
    let message = refuses(screen.inhabit().args(["--desktop", "--record", "live.csv"]));
    assert!(message.contains("live.csv already exists"), "{message}");
}

#[test]
fn the_window_shows_the_avatar_each_overlay_and_both_views() {
    let Some(screen) = VirtualScreen::new(WINDOW_SIZE) else { return };
    screen
        .sandbox
        .write("scene.toml", "[[objects]]\nshape = 'box'\nsize = [0.5, 0.5, 0.5]\nposition = [-1, 0.25, -1]\n");
    let program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);
    // The built-in avatar has orange trim, and is in the middle once the picture has the window's new size.
    let shows_avatar = |picture: &RgbImage| {
        let orange = pixels_where(picture, |[red, green, blue]| red > green + 60 && green > blue + 20);
        orange.iter().filter(|pixel| (pixel.x - 120.0).abs() < 40.0).count() > 20
    };
    screen.wait_for_picture("the avatar", shows_avatar);

    // Each of these keys toggles a debug overlay, and only the overlays have such bright colours.
    let bright_pixels =
        |picture: &RgbImage| pixels_where(picture, |[red, green, blue]| red.max(green).max(blue) > 245).len();
    for key in ["F1", "F2", "F3", "F4"] {
        let without_overlay = bright_pixels(&screen.screenshot());
        screen.xdotool(&format!("key {key}"));
        screen.wait_for_picture(&format!("{key}'s overlay"), |picture| bright_pixels(picture) > without_overlay + 4);
        screen.xdotool(&format!("key {key}"));
        screen.wait_for_picture(&format!("{key}'s overlay to go"), |picture| {
            bright_pixels(picture) <= without_overlay + 2
        });
    }

    // Dragging with the right button orbits the camera, and V goes to the next camera.
    let from_behind = screen.screenshot();
    screen.xdotool("mousedown 3 mousemove 220 130");
    screen.wait_for_picture("the camera to orbit", |picture| {
        shows_avatar(picture) && difference(picture, &from_behind) > 0.2
    });
    screen.xdotool("mouseup 3 key v");
    screen.wait_for_picture("the eye's view", |picture| !shows_avatar(picture));
    screen.xdotool("key v");
    let has_plain_background = |picture: &RgbImage| picture.get_pixel(0, 0) == picture.get_pixel(0, 179);
    screen.wait_for_picture("the spectator's view", |picture| shows_avatar(picture) && has_plain_background(picture));
    // A capture program finds the window by its title, so that never changes.
    assert_eq!(screen.xdotool("search --name ^inhabit getwindowname").trim(), "inhabit");

    // Ctrl+C must end the program cleanly.
    succeeds(Command::new("sh").args(["-c", &format!("kill -INT {}", program.child.id())]));
    screen.wait_for_exit(program);
}

#[test]
fn the_demo_stops_when_asked_and_its_recording_replays_row_for_row() {
    let Some(screen) = VirtualScreen::new(WINDOW_SIZE) else { return };
    let start = Instant::now();
    succeeds(screen.inhabit().args(["--demo", "--seconds", "3", "--record", "live.csv"]));
    let last_time = screen.sandbox.rows("live.csv").last().unwrap().number("time");
    assert!(start.elapsed().as_secs() >= 3 && last_time <= 3.1, "{last_time}");
    succeeds(screen.inhabit().args(["--replay", "live.csv", "--record", "again.csv"]));
    let [live, again] = ["live.csv", "again.csv"].map(|name| std::fs::read(screen.sandbox.path(name)).unwrap());
    assert!(live == again);
}
