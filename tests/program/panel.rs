//! Tests of tuning a live run: the window's panel, worked by mouse, and scene files that are saved during the run.

use image::RgbImage;

use crate::graphics::{difference, pixels_where};
use crate::screen::{VirtualScreen, wait_for};
use crate::support::{root, succeeds};

const WIDTH: u32 = 720;
const HEIGHT: u32 = 400;

// Where the panel's controls are, in pixels from the window's top left corner.
const RECORD: [u32; 2] = [150, 23];
const SAVE: [u32; 2] = [242, 23];
const QUIT: [u32; 2] = [336, 23];
const PITCH_SLIDER_END: [u32; 2] = [294, 95];
const YAW_PLUS: [u32; 2] = [171, 119];
const AVATAR_HEADING: [u32; 2] = [45, 263];
const FIRST_FILE: [u32; 2] = [100, 330];
const SECOND_FILE: [u32; 2] = [280, 330];

/// Whether the window shows the red box of an error.
fn shows_error(picture: &RgbImage) -> bool {
    pixels_where(picture, |color| color == [140, 20, 25]).len() > 1000
}

/// The part of the window that neither the panel nor its timeline covers.
fn scenery(picture: &RgbImage) -> RgbImage {
    image::imageops::crop_imm(picture, 392, 0, WIDTH - 392, HEIGHT - 50).to_image()
}

#[test]
fn with_no_scene_the_avatar_and_a_wrist_are_remembered_and_go_with_a_take() {
    let Some(screen) = VirtualScreen::new((WIDTH, HEIGHT)) else { return };
    let sandbox = &screen.sandbox;
    sandbox.write("a page.glb", "<!DOCTYPE html>");
    std::fs::copy(root().join("assets/android.glb"), sandbox.path("Zoë.glb")).unwrap();
    let wait_for_setting = |words: &str| wait_for(words, || sandbox.read("config/inhabit/settings.toml").find(words));

    // The first run sets the wrists' pitch, and picks first the broken avatar and then the good one.
    let program = screen.open(&["--desktop"]);
    screen.open_panel();
    screen.click(PITCH_SLIDER_END);
    wait_for_setting("\"tracking.wrist_pitch_degrees\" = 90.0");
    screen.click(AVATAR_HEADING);
    // The folder is listed in the background, so the first clicks may find no file.
    wait_for("the error", || {
        screen.click(FIRST_FILE);
        std::thread::sleep(std::time::Duration::from_secs(2));
        Some(screen.screenshot()).filter(shows_error)
    });
    screen.click(SECOND_FILE);
    wait_for_setting("Zoë.glb");
    screen.click(QUIT);
    screen.wait_for_exit(program);
    assert!(sandbox.read("state/inhabit/inhabit.log").contains("a page.glb"));

    // The second run records a take, whose notes must name the remembered avatar.
    let take = "inhabit takes/take-001.csv";
    let program = screen.open(&["--desktop"]);
    screen.open_panel();
    screen.click(RECORD);
    wait_for("a take", || (sandbox.rows(take).len() > 2).then_some(()));
    screen.click(RECORD);
    wait_for("the take's end", || screen.printed().find("Recorded"));
    screen.click(QUIT);
    screen.wait_for_exit(program);
    assert!(sandbox.read(take).contains("# avatar: ../Zoë.glb\n# avatar in home: Zoë.glb\n"));

    // Solved with no scene, the take must have the remembered pitch of 90°, and not the default of 30°.
    sandbox.write("usual.toml", "tracking.wrist_pitch_degrees = 30");
    sandbox.write("bent.toml", "tracking.wrist_pitch_degrees = 90");
    let hand_rotation = |options: &[&str]| {
        succeeds(sandbox.inhabit().args(["solve", take, "--out", "body.csv"]).args(options));
        let parts = ["x", "y", "z", "w"].map(|part| sandbox.rows("body.csv")[1].number(&format!("rightHand_q{part}")));
        inhabit::glam::Quat::from_array(parts)
    };
    let noted = hand_rotation(&[]);
    let usual = hand_rotation(&["--scene", "usual.toml"]);
    let bent = hand_rotation(&["--scene", "bent.toml"]);
    assert!(noted.angle_between(bent) < 0.01 && noted.angle_between(usual) > 0.9);
}

#[test]
fn a_saved_scene_reloads_a_broken_one_is_shown_and_save_keeps_the_comments() {
    let Some(screen) = VirtualScreen::new((WIDTH, HEIGHT)) else { return };
    let scene_with_floor =
        |color: &str| format!("# Mine\n[tracking]\nwrist_yaw_degrees = 4 # a guess\n\n[floor]\ncolor = {color}\n");
    // The floor fills the window's bottom right corner.
    let floor_red_minus_blue = |picture: &RgbImage| {
        let [red, _, blue] = picture.get_pixel(WIDTH - 5, HEIGHT - 5).0.map(i32::from);
        red - blue
    };
    let floor_is_red = |picture: &RgbImage| floor_red_minus_blue(picture) > 120;
    let floor_is_blue = |picture: &RgbImage| floor_red_minus_blue(picture) < -120;
    screen.sandbox.write("scene.toml", scene_with_floor("[1, 0, 0]"));
    let program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);
    screen.wait_for_picture("a red floor", floor_is_red);

    // A colour that is out of range is reported, and the run goes on with the old scene.
    screen.sandbox.write("scene.toml", scene_with_floor("[0, 0, 7]"));
    assert!(floor_is_red(&screen.wait_for_picture("the mistake", shows_error)));
    screen.wait_for_row("a frame in spite of the mistake", |_| true);
    assert!(screen.printed().contains("scene.toml:6"));
    // Many editors save by writing another file and renaming it.
    screen.sandbox.write("scene.toml~", scene_with_floor("[0, 0, 1]"));
    std::fs::rename(screen.sandbox.path("scene.toml~"), screen.sandbox.path("scene.toml")).unwrap();
    screen.wait_for_picture("a blue floor", |picture| floor_is_blue(picture) && !shows_error(picture));

    // The Save button changes colour once there is something to save.
    screen.open_panel();
    let save_color = |picture: &RgbImage| *picture.get_pixel(SAVE[0] - 30, SAVE[1]);
    let disabled_color = save_color(&screen.screenshot());
    screen.click(YAW_PLUS);
    screen.wait_for_picture("Save to be enabled", |picture| save_color(picture) != disabled_color);
    screen.click(SAVE);
    wait_for("the save", || screen.printed().find("Saved"));
    assert_eq!(screen.sandbox.read("scene.toml"), scene_with_floor("[0, 0, 1]").replace("= 4 #", "= 5.0 #"));
    let never_grabbed = screen.sandbox.rows("live.csv").iter().all(|row| row.position("mouse").is_nan());
    assert!(never_grabbed, "a click on the panel also reached the scene");
    screen.click(QUIT);
    screen.wait_for_exit(program);
    assert!(!screen.sandbox.path("config/inhabit/settings.toml").exists());
}

#[test]
fn the_timeline_scrubs_a_replay_both_ways_and_holds_it_at_its_end() {
    const GREEN: [i32; 3] = [0, 255, 0];
    // Places along the timeline, in pixels, at which the wearer is standing and crouching.
    const STANDING_X: u32 = 567;
    const CROUCHING_X: u32 = 602;

    let Some(screen) = VirtualScreen::new((WIDTH, HEIGHT)) else { return };
    // The wearer sinks to a crouch through the middle of the take. Against green, their height is easy to see.
    let row = |tenths: u16| {
        let time = f32::from(tenths) / 10.0;
        let eye_height = 1.6 - (f32::from(tenths) / 400.0 - 0.4).clamp(0.0, 0.7);
        format!("{time},0,{eye_height},0,0,0,0,1\n")
    };
    let rows: String = (0..600).map(row).collect();
    screen.sandbox.write("take.csv", format!("time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n{rows}"));
    screen.sandbox.write("scene.toml", "view = { window = 'spectator', background = 'green' }");
    let program = screen.open(&["--desktop", "--scene", "scene.toml", "--replay", "take.csv"]);
    // This is counted in pixels from the top of the window, so it grows as the wearer crouches.
    let top_of_head = |picture: &RgbImage| {
        pixels_where(&scenery(picture), |color| color != GREEN).first().map_or(f32::NAN, |pixel| pixel.y)
    };
    let green_share =
        |picture: &RgbImage| pixels_where(picture, |color| color == GREEN).len() as f32 / (WIDTH * HEIGHT) as f32;
    screen.wait_for_picture("the avatar alone on green", |picture| {
        (0.85..0.99).contains(&green_share(picture)) && top_of_head(picture) > 20.0
    });

    screen.open_panel();
    let standing_top = top_of_head(&screen.screenshot());
    let scrub_to = |x: u32, what: &str, test_top: &dyn Fn(f32) -> bool| {
        // The timeline ignores clicks until the program has measured the take's length, so the click is repeated.
        wait_for(what, || {
            screen.click([x, HEIGHT - 17]);
            std::thread::sleep(std::time::Duration::from_secs(2));
            Some(screen.screenshot()).filter(|picture| test_top(top_of_head(picture)))
        })
    };
    let crouched = scrub_to(CROUCHING_X, "the crouch", &|top| top > standing_top + 40.0);
    scrub_to(STANDING_X, "the stand", &|top| top < standing_top + 15.0);
    let crouched_again = scrub_to(CROUCHING_X, "the crouch again", &|top| top > standing_top + 40.0);
    assert!(difference(&scenery(&crouched), &scenery(&crouched_again)) < 0.02);
    screen.click(QUIT);
    screen.wait_for_exit(program);
}
