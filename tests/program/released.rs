//! What users stored with the first release opens, whole. The files in `tests/fixtures/released` must never change.

use inhabit::glam::Quat;
use inhabit::{Scene, TakeReader};

use crate::folder::Folder;
use crate::graphics::{Sandbox, path_str, transcript};
use crate::support::{fixture, succeeds, warnings};

fn released(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("released/{name}"))).unwrap()
}

#[test]
fn a_take_has_every_row_and_column() {
    let path = fixture("released/take.csv");
    let rows = released("take.csv").lines().filter(|line| !line.starts_with('#')).count() - 1;
    let frames: Vec<_> = TakeReader::open(&path).unwrap().map(Result::unwrap).collect();
    assert!(frames.len() == rows && frames.iter().all(|frame| frame.head.is_some()));
    assert_eq!((frames[14].time, frames[14].hands[1].grip.unwrap().position.x), (10.738497506, 0.2094));

    // An unknown column would bring a warning.
    let folder = Folder::new();
    assert_eq!(warnings(&mut folder.run(&["solve", path_str(&path), "--out", "body.csv"])), "");
    assert_eq!(folder.text("body.csv").lines().count(), rows + 1);
}

#[test]
fn the_notes_of_a_take_apply_over_its_scene() {
    let folder = Folder::new();
    let avatar = folder.write("project/avatars/me.vrm", std::fs::read(fixture("avatars/small.vrm")).unwrap());
    let scene = |pitch: u32| {
        format!(
            "avatar.path = 'avatars/me.vrm'\ntracking = {{ wrist_yaw_degrees = 9, wrist_pitch_degrees = {pitch} }}\nspawn.yaw_degrees = 30"
        )
    };
    let own_scene = folder.write("project/room.toml", scene(5));
    folder.write("project/expected.toml", scene(42));
    folder.write("bare.csv", released("take.csv"));
    let expected = folder.solve(&["bare.csv", "--scene", "project/expected.toml"]);

    // The second take was recorded on another computer, and has come here with its whole project.
    for (avatar, scene) in
        [(path_str(&avatar), path_str(&own_scene)), ("C:\\project\\avatars\\me.vrm", "C:\\project\\room.toml")]
    {
        let notes = format!("# avatar: {avatar}\n# scene: {scene}\n# set: tracking.wrist_pitch_degrees = 42.0\n");
        folder
            .write("project/take.csv", released("take.csv").replace("# avatar: built-in\n# scene: built-in\n", &notes));
        assert_eq!(folder.solve(&["project/take.csv"]), expected);
        assert_eq!(folder.solve(&["project/take.csv", "--scene", "project/room.toml"]), expected);
    }
}

#[test]
fn another_scene_keeps_the_settings_and_the_spawn_point_of_a_takes_own() {
    let folder = Folder::new();
    folder.write("own.toml", "tracking.wrist_yaw_degrees = 9\nspawn = { position = [2, 0, 1], yaw_degrees = 30 }");
    folder.write("other.toml", "floor.color = [1, 0, 0]");
    folder.write("take.csv", released("take.csv").replace("# scene: built-in", "# scene: own.toml"));
    assert_eq!(folder.solve(&["take.csv", "--scene", "other.toml"]), folder.solve(&["take.csv"]));
}

#[test]
fn a_scene_and_a_graph_load_without_a_warning() {
    let folder = Folder::new();
    folder.write("graph.toml", released("graph.toml"));
    let scene = folder.write("scene.toml", released("scene.toml") + "\n[graph]\npath = 'graph.toml'\n");
    assert_eq!(warnings(&mut folder.run(&["check", "scene.toml"])), "");
    let objects = released("scene.toml").matches("[[objects]]").count();
    assert!(succeeds(&mut folder.run(&["check", "scene.toml"])).contains(&format!("objects: {objects}, mirrors: 1")));

    let mut simulation = inhabit::Simulation::new(&Scene::load(&scene).unwrap());
    simulation.step(&inhabit::TrackingFrame::standing(1.62));
    let foot = simulation.bone(inhabit::Bone::LeftFoot).unwrap();
    assert!(foot.position.y < 0.15 && foot.rotation.angle_between(Quat::from_rotation_y(std::f32::consts::PI)) < 0.5);
}

#[test]
fn a_scene_whose_colour_has_an_alpha_still_opens_and_says_what_it_ignores() {
    let folder = Folder::new();
    folder.write("scene.toml", "floor.color = [1, 0, 0, 1]");
    assert!(warnings(&mut folder.run(&["check", "scene.toml"])).contains("a list of 4 numbers and takes 3"));
}

#[test]
fn remembered_settings_and_the_calibration_reach_a_run_in_a_headset() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(mut program) = sandbox.in_headset("") else { return };
    std::fs::create_dir_all(sandbox.path("config/inhabit")).unwrap();
    for name in ["settings.toml", "calibration.toml"] {
        sandbox.write(&format!("config/inhabit/{name}"), released(name));
    }
    let output = program.args(["--vr", "--seconds", "0.1", "--record", "live.csv"]).output().unwrap();
    assert!(output.status.success(), "{}", transcript(&output));
    let take = sandbox.read("live.csv");
    for note in [
        r#"# calibration: {"version":1,"eye_height":1.6200055,"wrist_span":1.3108109}"#,
        "# set: locomotion.speed = 3.0",
        "# set: tracking.wrist_pitch_degrees = 42.0",
    ] {
        assert!(take.contains(note), "{note}");
    }
    assert_eq!(sandbox.read("config/inhabit/settings.toml"), released("settings.toml"));
}
