//! Tests of the menu in the headset, under Monado. A scripted take points the right controller at it and clicks.

use inhabit::glam::{Quat, Vec2, Vec3};

use crate::graphics::{Sandbox, centroid, pixels_where, pose_cells, tile};
use crate::headset::{HEADSET_POSITION, head_and_grip_columns, run_validated};
use crate::support::root;

const LEFT_HAND: Vec3 = Vec3::new(-0.25, 0.9, 0.0);
const RIGHT_HAND: Vec3 = Vec3::new(0.2, 1.2, -0.3);
/// How long each row of the take lasts. This is long enough for several frames on a busy CPU.
const ROW_SECONDS: f32 = 0.8;

// Places on the menu, in its points. The menu is 640 by 480 points, counted from its top left corner.
const MAIN_TAB: Vec2 = Vec2::new(63.0, 34.0);
pub const AVATARS_TAB: Vec2 = Vec2::new(166.0, 34.0);
const WRISTS_TAB: Vec2 = Vec2::new(269.0, 34.0);
const VIEW_TAB: Vec2 = Vec2::new(371.0, 34.0);
const COMFORT_TAB: Vec2 = Vec2::new(474.0, 34.0);
const CALIBRATE: Vec2 = Vec2::new(89.0, 101.0);
pub const RECORD: Vec2 = Vec2::new(243.0, 101.0);
const QUIT: Vec2 = Vec2::new(551.0, 101.0);
const SEATED: Vec2 = Vec2::new(30.0, 186.0);
const FIRST_FILE: Vec2 = Vec2::new(160.0, 168.0);
/// The button that raises the first number on a page.
const FIRST_PLUS: Vec2 = Vec2::new(262.0, 92.0);
const SMOOTH_TURN: Vec2 = Vec2::new(320.0, 92.0);

/// Where a point of the menu is for a wearer who faces -Z. This repeats the placement in `src/ui/menu.rs`: the menu's centre is
/// 1 m ahead of the eyes and 0.36 m below them, and it is tilted to face them.
pub fn tracking_position(point: Vec2) -> Vec3 {
    const METRES_PER_POINT: f32 = 0.00125;

    let from_centre = (point - Vec2::new(320.0, 240.0)) * Vec2::new(METRES_PER_POINT, -METRES_PER_POINT);
    let tilt = Quat::from_rotation_x(-0.36_f32.atan());
    HEADSET_POSITION + Vec3::new(0.0, -0.36, -1.0) + tilt * from_centre.extend(0.0)
}

/// The button that is held in a row of the take.
#[derive(PartialEq)]
enum Held {
    Nothing,
    Trigger,
    MenuButton,
}

/// Builds a take, one gesture at a time.
#[derive(Default)]
struct TakeBuilder {
    rows: Vec<String>,
    /// The time of the next row, in seconds.
    time: f32,
}

impl TakeBuilder {
    /// Adds a row in which the right controller aims at `point` on the menu.
    fn add_row(&mut self, point: Vec2, held: Held) {
        // The wearer has their back to the studio's mirror, from which the menu would turn aside.
        let turn = Quat::from_rotation_y(std::f32::consts::PI);
        let head_and_left_hand =
            [HEADSET_POSITION, LEFT_HAND].map(|position| pose_cells(turn * position, turn)).join(",");
        let aim = (tracking_position(point) - RIGHT_HAND).normalize();
        let right_hand = pose_cells(turn * RIGHT_HAND, turn * Quat::from_rotation_arc(Vec3::NEG_Z, aim));
        let trigger = u8::from(held == Held::Trigger);
        let menu_button = u8::from(held == Held::MenuButton);
        self.rows.push(format!("{},{head_and_left_hand},{right_hand},{trigger},{menu_button}\n", self.time));
        self.time += ROW_SECONDS;
    }

    fn wait(&mut self, seconds: f32) {
        self.add_row(Vec2::ZERO, Held::Nothing);
        self.time += seconds;
    }

    fn open_menu(&mut self) {
        self.add_row(Vec2::ZERO, Held::MenuButton);
        self.add_row(Vec2::ZERO, Held::Nothing);
    }

    /// Clicks each of `points` in turn.
    fn click(&mut self, points: &[Vec2]) {
        for &point in points {
            self.add_row(point, Held::Trigger);
            self.add_row(point, Held::Nothing);
        }
    }

    fn to_csv(&self) -> String {
        format!("time,{},right_trigger,left_secondary\n{}", head_and_grip_columns(), self.rows.concat())
    }
}

#[test]
fn everything_is_done_by_pointing_and_remembered() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut program) = sandbox.in_headset("--take take.csv --scale 8") else { return };
    std::fs::copy(root().join("assets/android.glb"), sandbox.path("me.glb")).unwrap();
    let mut take = TakeBuilder::default();
    take.wait(8.0);
    take.open_menu();
    take.click(&[AVATARS_TAB, FIRST_FILE]);
    take.click(&[WRISTS_TAB, FIRST_PLUS]);
    take.click(&[VIEW_TAB, FIRST_PLUS]);
    take.click(&[COMFORT_TAB, SMOOTH_TURN]);
    // Starting to record closes the menu, and so does calibrating.
    take.click(&[MAIN_TAB, SEATED, RECORD]);
    take.open_menu();
    take.click(&[CALIBRATE]);
    take.wait(3.0);
    take.open_menu();
    take.click(&[RECORD, QUIT]);
    sandbox.write("take.csv", take.to_csv());

    // The menu records into the user's documents folder, which this file puts in the sandbox.
    std::fs::create_dir(sandbox.path("config")).unwrap();
    sandbox.write("config/user-dirs.dirs", format!("XDG_DOCUMENTS_DIR=\"{}\"\n", sandbox.path("papers").display()));
    let printed = run_validated(program.args(["--vr", "--seconds", "100"]), 0);
    let settings = sandbox.read("config/inhabit/settings.toml");
    for line in [
        "me.glb\"",
        "\"tracking.wrist_pitch_degrees\" = 31.0",
        "\"tracking.viewpoint_offset\" = [0.005, 0.0, 0.0]",
        "\"locomotion.turn\" = \"smooth\"",
        "\"calibration.seated\" = true",
    ] {
        assert!(settings.contains(line), "{line} is not in {settings}\n{printed}");
    }
    let rows = sandbox.rows("papers/inhabit takes/take-001.csv");
    assert_eq!(rows.iter().filter(|row| row.number("calibrate") == 1.0).count(), 1, "{printed}");
    // The clicks must have ended the recording, long before `--seconds` would have.
    assert!(rows.last().unwrap().number("time") < take.time, "{printed}");
}

#[test]
fn an_error_is_shown_to_both_eyes_and_the_run_goes_on() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut program) = sandbox.in_headset("--scale 25 --shot 10:eyes.png") else { return };
    std::fs::create_dir_all(sandbox.path("config/inhabit")).unwrap();
    sandbox.write("config/inhabit/settings.toml", "version = 1\navatar = 'gone.glb'");
    run_validated(program.args(["--vr", "--seconds", "12"]), 0);
    // An error is shown on a red card. As the card is near, the left eye sees it further to the right.
    let [seen_by_left, seen_by_right] = [0, 1].map(|eye| {
        let picture = tile(&sandbox.picture("eyes.png"), eye, 2);
        let red = pixels_where(&picture, |[red, green, blue]| red > 120 && green.max(blue) < 35);
        assert!(red.len() > 50, "eye {eye} sees no error");
        centroid(&red)
    });
    assert!(seen_by_left.x > seen_by_right.x + 2.0, "the card has no depth: {seen_by_left} and {seen_by_right}");
}
