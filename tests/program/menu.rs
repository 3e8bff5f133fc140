//! The menu in the headset, worked by pointing, under Monado.

use inhabit::glam::{Quat, Vec2, Vec3};

use crate::graphics::{Bench, panel, pixels_where, pose_cells};
use crate::headset::{EYES, pose_header, run_validated};
use crate::support::root;

const HAND: Vec3 = Vec3::new(0.2, 1.2, -0.3);
/// Long enough for several frames on a busy CPU.
const BEAT_SECONDS: f32 = 0.8;

/// In the menu's points.
const TABS: [[f32; 2]; 5] = [[74.0, 34.0], [197.0, 34.0], [320.0, 34.0], [443.0, 34.0], [566.0, 34.0]];
const BUTTONS: [[f32; 2]; 4] = [[89.0, 101.0], [243.0, 101.0], [397.0, 101.0], [551.0, 101.0]];
const SEATED: [f32; 2] = [30.0, 186.0];
const FIRST_FILE: [f32; 2] = [160.0, 168.0];
const FIRST_PLUS: [f32; 2] = [262.0, 92.0];
const SMOOTH: [f32; 2] = [320.0, 92.0];

/// A take, written a gesture at a time.
struct Script(Vec<String>, f32);

impl Script {
    fn beat(&mut self, point: [f32; 2], trigger: u8, menu: u8) -> &mut Self {
        let from_middle = (Vec2::from(point) - Vec2::new(320.0, 240.0)) * Vec2::new(0.00125, -0.00125);
        let target =
            EYES + Vec3::new(0.0, -0.36, -1.0) + Quat::from_rotation_x(-0.36_f32.atan()) * from_middle.extend(0.0);
        let aim = pose_cells(HAND, Quat::from_rotation_arc(Vec3::NEG_Z, (target - HAND).normalize()));
        let still = [EYES, Vec3::new(-0.25, 0.9, 0.0)].map(|position| pose_cells(position, Quat::IDENTITY)).join(",");
        self.0.push(format!("{},{still},{aim},{trigger},{menu}\n", self.1));
        self.1 += BEAT_SECONDS;
        self
    }

    fn wait(&mut self, seconds: f32) -> &mut Self {
        self.beat([0.0; 2], 0, 0).1 += seconds;
        self
    }

    fn open(&mut self) -> &mut Self {
        self.beat([0.0; 2], 0, 1).beat([0.0; 2], 0, 0)
    }

    fn click(&mut self, points: &[[f32; 2]]) -> &mut Self {
        points.iter().fold(self, |script, &point| script.beat(point, 1, 0).beat(point, 0, 0))
    }

    fn take(&self) -> String {
        format!("time,{},right_trigger,left_secondary\n{}", pose_header(), self.0.concat())
    }
}

#[test]
fn everything_is_done_by_pointing_and_remembered() {
    let Some(bench) = Bench::new() else { return };
    let Some(mut program) = bench.in_headset("--take take.csv --scale 8") else { return };
    std::fs::copy(root().join("assets/android.glb"), bench.path("me.glb")).unwrap();
    let [calibrate, record, _, quit] = BUTTONS;
    let mut script = Script(Vec::new(), 0.0);
    script.wait(8.0).open().click(&[TABS[1], FIRST_FILE, TABS[2], FIRST_PLUS, TABS[3], FIRST_PLUS, TABS[4], SMOOTH]);
    script.click(&[TABS[0], SEATED, record]).open().click(&[calibrate]).wait(3.0).open().click(&[record, quit]);
    bench.write("take.csv", script.take());

    std::fs::create_dir(bench.path("config")).unwrap();
    bench.write("config/user-dirs.dirs", format!("XDG_DOCUMENTS_DIR=\"{}\"\n", bench.path("papers").display()));
    let said = run_validated(program.args(["--vr", "--seconds", "100"]), 0);
    let settings = bench.read("config/inhabit/settings.toml");
    for line in [
        "me.glb\"",
        "\"tracking.wrist_pitch_degrees\" = 31.0",
        "\"tracking.viewpoint_offset\" = [0.005, 0.0, 0.0]",
        "\"locomotion.turn\" = \"smooth\"",
        "\"calibration.seated\" = true",
    ] {
        assert!(settings.contains(line), "{line} is not in {settings}\n{said}");
    }
    let rows = bench.rows("papers/inhabit takes/take-001.csv");
    assert_eq!(rows.iter().filter(|row| row.number("calibrate") == 1.0).count(), 1, "{said}");
    assert!(rows.last().unwrap().number("time") < script.1, "{said}");
}

#[test]
fn an_error_is_shown_to_both_eyes_and_the_run_goes_on() {
    let Some(bench) = Bench::new() else { return };
    let Some(mut program) = bench.in_headset("--scale 25 --shot 10:eyes.png") else { return };
    std::fs::create_dir_all(bench.path("config/inhabit")).unwrap();
    bench.write("config/inhabit/settings.toml", "version = 1\navatar = 'gone.glb'");
    run_validated(program.args(["--vr", "--seconds", "12"]), 0);
    let cards = [0, 1].map(|eye| {
        let red = pixels_where(&panel(&bench.picture("eyes.png"), eye, 2), |[red, green, blue]| {
            red > 120 && green.max(blue) < 35
        });
        assert!(red.len() > 50, "eye {eye} sees no error");
        red.iter().sum::<Vec2>() / red.len() as f32
    });
    assert!(cards[0].x > cards[1].x + 2.0, "it has no depth: {cards:?}");
}
