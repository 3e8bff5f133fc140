//! Tuning a live run: the panel, worked by mouse, and files that are saved meanwhile.

use image::RgbImage;

use crate::desk::{Desk, wait_for};
use crate::graphics::{difference, pixels_where};
use crate::support::{root, succeeds};

const SIZE: (u32, u32) = (720, 400);
const RECORD: [u32; 2] = [150, 23];
const SAVE: [u32; 2] = [242, 23];
const QUIT: [u32; 2] = [336, 23];
const PITCH_SLIDER_END: [u32; 2] = [294, 95];
const YAW_PLUS: [u32; 2] = [171, 119];
const AVATAR_HEADING: [u32; 2] = [45, 263];
const FIRST_FILES: [[u32; 2]; 2] = [[100, 330], [280, 330]];

fn shows_error(picture: &RgbImage) -> bool {
    pixels_where(picture, |color| color == [140, 20, 25]).len() > 1000
}

/// The part of the window that neither the panel nor its timeline covers.
fn scenery(picture: &RgbImage) -> RgbImage {
    image::imageops::crop_imm(picture, 392, 0, SIZE.0 - 392, SIZE.1 - 50).to_image()
}

#[test]
fn with_no_scene_the_avatar_and_a_wrist_are_remembered_and_go_with_a_take() {
    let Some(desk) = Desk::new(SIZE) else { return };
    let bench = &desk.bench;
    bench.write("a page.glb", "<!DOCTYPE html>");
    std::fs::copy(root().join("assets/android.glb"), bench.path("Zoë.glb")).unwrap();
    let remembers = |words: &str| wait_for(words, || bench.read("config/inhabit/settings.toml").find(words));

    let program = desk.open(&["--desktop"]);
    desk.open_panel();
    desk.click(PITCH_SLIDER_END);
    remembers("\"tracking.wrist_pitch_degrees\" = 90.0");
    desk.click(AVATAR_HEADING);
    desk.click(FIRST_FILES[0]);
    desk.see("the error", shows_error);
    desk.click(FIRST_FILES[1]);
    remembers("Zoë.glb");
    desk.click(QUIT);
    desk.ends(program);
    assert!(bench.read("state/inhabit/inhabit.log").contains("a page.glb"));

    let (program, take) = (desk.open(&["--desktop"]), "inhabit takes/take-001.csv");
    desk.open_panel();
    desk.click(RECORD);
    wait_for("a take", || bench.rows(take).get(2).map(drop));
    desk.click(RECORD);
    wait_for("its end", || desk.said().find("Recorded"));
    desk.click(QUIT);
    desk.ends(program);
    assert!(bench.read(take).contains("# avatar: ../Zoë.glb\n# avatar in home: Zoë.glb\n"));

    bench.write("usual.toml", "tracking.wrist_pitch_degrees = 30");
    bench.write("bent.toml", "tracking.wrist_pitch_degrees = 90");
    let [noted, usual, bent] = [&[][..], &["--scene", "usual.toml"], &["--scene", "bent.toml"]].map(|scene| {
        succeeds(bench.inhabit().args(["solve", take, "--out", "body.csv"]).args(scene));
        let hand = ["x", "y", "z", "w"].map(|part| bench.rows("body.csv")[1].number(&format!("rightHand_q{part}")));
        inhabit::glam::Quat::from_array(hand)
    });
    assert!(noted.angle_between(bent) < 0.01 && noted.angle_between(usual) > 0.9);
}

#[test]
fn a_saved_scene_reloads_a_broken_one_is_shown_and_save_keeps_the_comments() {
    let Some(desk) = Desk::new(SIZE) else { return };
    let text =
        |floor: &str| format!("# Mine\n[tracking]\nwrist_yaw_degrees = 4 # a guess\n\n[floor]\ncolor = {floor}\n");
    let floor_is = |channel: usize| {
        move |picture: &RgbImage| {
            let pixel = picture.get_pixel(SIZE.0 - 5, SIZE.1 - 5).0;
            pixel[channel].saturating_sub(pixel[2 - channel]) > 120
        }
    };
    desk.bench.write("scene.toml", text("[1, 0, 0]"));
    let program = desk.start(&["--desktop", "--scene", "scene.toml"]);
    desk.see("a red floor", floor_is(0));

    desk.bench.write("scene.toml", text("[0, 0, 7]"));
    assert!(floor_is(0)(&desk.see("the mistake", shows_error)));
    desk.row("a frame in spite of it", |_| true);
    assert!(desk.said().contains("scene.toml:6"));
    desk.bench.write("scene.toml~", text("[0, 0, 1]"));
    std::fs::rename(desk.bench.path("scene.toml~"), desk.bench.path("scene.toml")).unwrap();
    desk.see("a blue floor", |picture| floor_is(2)(picture) && !shows_error(picture));

    desk.open_panel();
    let disabled = desk.look();
    desk.click(YAW_PLUS);
    desk.see("Save to wake", |picture| {
        picture.get_pixel(SAVE[0] - 30, SAVE[1]) != disabled.get_pixel(SAVE[0] - 30, SAVE[1])
    });
    desk.click(SAVE);
    wait_for("the save", || desk.said().find("Saved"));
    assert_eq!(desk.bench.read("scene.toml"), text("[0, 0, 1]").replace("= 4 #", "= 5.0 #"));
    assert!(desk.bench.rows("live.csv").iter().all(|row| row.position("mouse").is_nan()), "a click grabbed");
    desk.click(QUIT);
    desk.ends(program);
    assert!(!desk.bench.path("config/inhabit/settings.toml").exists());
}

#[test]
fn the_timeline_scrubs_a_replay_both_ways_and_holds_it_at_its_end() {
    let Some(desk) = Desk::new(SIZE) else { return };
    // The wearer sinks to a crouch through the middle of the take. Against green, their height is easy to see.
    let row = |tenth: u16| {
        format!("{},0,{},0,0,0,0,1\n", f32::from(tenth) / 10.0, 1.6 - (f32::from(tenth) / 400.0 - 0.4).clamp(0.0, 0.7))
    };
    let rows: String = (0..600).map(row).collect();
    desk.bench.write("take.csv", format!("time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n{rows}"));
    desk.bench.write("scene.toml", "view = { window = 'spectator', background = 'green' }");
    let program = desk.open(&["--desktop", "--scene", "scene.toml", "--replay", "take.csv"]);
    let top = |picture: &RgbImage| {
        pixels_where(&scenery(picture), |color| color != [0, 255, 0]).first().map_or(f32::NAN, |pixel| pixel.y)
    };
    let green = |picture: &RgbImage| {
        pixels_where(picture, |color| color == [0, 255, 0]).len() as f32 / (SIZE.0 * SIZE.1) as f32
    };
    desk.see("the avatar alone on green", |picture| (0.85..0.99).contains(&green(picture)) && top(picture) > 20.0);

    desk.open_panel();
    let standing = top(&desk.look());
    let scrub = |x: u32, what: &str, test: &dyn Fn(f32) -> bool| {
        // The slider wakes once the take has been measured.
        wait_for(what, || {
            desk.click([x, SIZE.1 - 17]);
            std::thread::sleep(std::time::Duration::from_secs(2));
            Some(desk.look()).filter(|picture| test(top(picture)))
        })
    };
    let low = scrub(602, "the crouch", &|now| now > standing + 40.0);
    scrub(567, "the stand", &|now| now < standing + 15.0);
    let again = scrub(602, "the crouch again", &|now| now > standing + 40.0);
    assert!(difference(&scenery(&low), &scenery(&again)) < 0.02);
    desk.click(QUIT);
    desk.ends(program);
}
