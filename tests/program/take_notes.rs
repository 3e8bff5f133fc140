//! A take keeps the body that it was recorded with, whatever becomes of its scene and its avatar.

use inhabit::glam::Quat;

use crate::folder::Folder;
use crate::graphics::{Row, Sandbox};
use crate::screen::{VirtualScreen, wait_for};
use crate::support::{fixture, refuses, root, succeeds, warnings};

const SIZE: (u32, u32) = (160, 120);

fn rotation(row: &Row, name: &str) -> Quat {
    Quat::from_array(["x", "y", "z", "w"].map(|part| row.number(&format!("{name}_q{part}"))))
}

/// Solves `live.csv` into `body.csv` with these further arguments. Returns the body and the warnings.
fn solve(sandbox: &Sandbox, arguments: &[&str]) -> (String, String) {
    let printed = warnings(sandbox.inhabit().args(["solve", "live.csv", "--out", "body.csv"]).args(arguments));
    (sandbox.read("body.csv"), printed)
}

/// Records `live.csv` in `scene.toml`, which has each of `texts` in turn for a few frames.
fn record(screen: &VirtualScreen, texts: &[&str]) {
    let sandbox = &screen.sandbox;
    sandbox.write("scene.toml", texts[0]);
    let program = screen.open_and_record(&["--desktop", "--scene", "scene.toml"]);
    for (saves, text) in texts.iter().enumerate().skip(1) {
        sandbox.write("scene.toml", text);
        wait_for("the change", || (sandbox.read("live.csv").matches("# scene hash").count() > saves).then_some(()));
        for _ in 0..3 {
            screen.wait_for_row("a frame after the change", |_| true);
        }
    }
    screen.xdotool("key Escape");
    screen.wait_for_exit(program);
}

/// How many rows of `live.csv` come before the last line that starts with `note`.
fn rows_before(sandbox: &Sandbox, note: &str) -> usize {
    let take = sandbox.read("live.csv");
    take[..take.rfind(note).unwrap()].lines().filter(|line| !line.starts_with('#')).count() - 1
}

#[test]
fn a_change_applies_at_its_own_row_and_later_edits_change_nothing() {
    let Some(screen) = VirtualScreen::new(SIZE) else { return };
    let sandbox = &screen.sandbox;
    std::fs::copy(root().join("assets/android.glb"), sandbox.path("me.glb")).unwrap();
    let scene = |pitch: u32| format!("avatar.path = 'me.glb'\ntracking.wrist_pitch_degrees = {pitch}\n");
    record(&screen, &[&scene(10), &scene(70)]);
    assert!(!sandbox.read("live.csv").contains(sandbox.path("").to_str().unwrap()), "no path is absolute");

    let (recorded, printed) = solve(sandbox, &[]);
    assert!(!printed.contains("differs"), "{printed}");
    let hand_in_grip: Vec<Quat> = (sandbox.rows("live.csv").iter().zip(sandbox.rows("body.csv")))
        .map(|(taken, solved)| rotation(taken, "right").inverse() * rotation(&solved, "rightHand"))
        .collect();
    let changed_at = rows_before(sandbox, "# set: tracking.wrist_pitch_degrees = 70");
    for (row, hand) in hand_in_grip.iter().enumerate() {
        let expected = if row < changed_at { 0.0 } else { 60.0 };
        assert!((hand.angle_between(hand_in_grip[0]).to_degrees() - expected).abs() < 0.5, "row {row} of {changed_at}");
    }
    assert_eq!(solve(sandbox, &["--scene", "scene.toml"]).0, recorded);

    // Neither a changed key, a new key, a new graph nor the loss of the avatar's key reaches the take.
    let graph = "[[graph.layers]]\nname = 'waving'\nstates.only = { motion = 'wave' }";
    sandbox.write("scene.toml", format!("tracking = {{ wrist_pitch_degrees = 99, wrist_yaw_degrees = 40 }}\n{graph}"));
    let (body, printed) = solve(sandbox, &[]);
    assert!(body == recorded && printed.contains("scene.toml differs"), "{printed}");
    assert_ne!(solve(sandbox, &["--scene", "scene.toml"]).0, recorded, "a scene that is asked for applies");

    // Another scene changes only what it sets.
    sandbox.write("room.toml", "floor.color = [1, 0, 0]");
    let (body, printed) = solve(sandbox, &["--scene", "room.toml"]);
    assert!(body == recorded && printed.contains("me.glb"), "{printed}");

    std::fs::copy(fixture("avatars/small.vrm"), sandbox.path("me.glb")).unwrap();
    assert!(solve(sandbox, &[]).1.contains("me.glb differs"));
    std::fs::remove_file(sandbox.path("me.glb")).unwrap();
    assert!(refuses(sandbox.inhabit().args(["solve", "live.csv", "--out", "gone.glb"])).contains("--avatar"));
}

#[test]
fn a_new_avatar_and_a_new_world_come_in_at_their_own_rows() {
    let Some(screen) = VirtualScreen::new(SIZE) else { return };
    let sandbox = &screen.sandbox;
    std::fs::copy(fixture("avatars/small.vrm"), sandbox.path("me.vrm")).unwrap();
    let dressed = "avatar = { path = 'me.vrm', fit = 'none' }\n";
    record(&screen, &["avatar.fit = 'none'", dressed, &format!("{dressed}spawn.position = [7, 0, 0]")]);
    solve(sandbox, &[]);
    let body = sandbox.rows("body.csv");
    let shin = |row: usize| body[row].position("leftLowerLeg").distance(body[row].position("leftFoot"));
    let dressed_at = rows_before(sandbox, "# avatar: me.vrm");
    assert!((shin(dressed_at - 1) - shin(0)).abs() < 0.02 && shin(0) - shin(dressed_at) > 0.05);
    let moved_at = rows_before(sandbox, "# start: 7 ");
    assert!(body[moved_at - 1].position("head").x.abs() < 0.5 && (body[moved_at].position("head").x - 7.0).abs() < 0.5);

    sandbox.write("room.toml", "floor.color = [1, 0, 0]");
    assert_eq!(solve(sandbox, &["--scene", "room.toml"]).0, solve(sandbox, &[]).0, "another scene keeps the move");

    let printed = warnings(sandbox.inhabit().args(["solve", "live.csv", "--out", "one.glb"]));
    assert!(printed.contains("one skeleton"), "{printed}");
    succeeds(
        sandbox.inhabit().args(["--desktop", "--replay", "live.csv", "--record", "again.csv"]).envs(screen.display()),
    );
    succeeds(sandbox.inhabit().args(["solve", "again.csv", "--out", "again-body.csv"]));
    assert_eq!(sandbox.read("again-body.csv"), sandbox.read("body.csv"), "a replay makes the same changes");
}

#[test]
fn a_setting_that_names_what_another_scene_lacks_is_left_out_with_a_warning() {
    let folder = Folder::new();
    let rows = std::fs::read_to_string(fixture("takes/clean.csv")).unwrap();
    let pitch = "# inhabit take 2\n# set: tracking.wrist_pitch_degrees = 70\n";
    folder.write("plain.csv", format!("{pitch}{rows}"));
    folder.write("take.csv", format!("{pitch}# set: gaze.target = lamp\n{rows}"));
    folder.write("room.toml", "");
    let printed = warnings(&mut folder.run(&["solve", "take.csv", "--scene", "room.toml", "--out", "in-room.csv"]));
    assert!(printed.contains("`gaze.target`"), "{printed}");
    assert_eq!(folder.text("in-room.csv"), folder.solve(&["plain.csv", "--scene", "room.toml"]));
}

#[test]
fn a_format_1_take_whose_scene_is_gone_is_refused_until_another_is_named() {
    let folder = Folder::new();
    let rows = std::fs::read_to_string(fixture("takes/clean.csv")).unwrap();
    folder.write("take.csv", format!("# inhabit take 1\n# avatar: built-in\n# scene: /gone/room.toml\n{rows}"));
    let message = refuses(&mut folder.run(&["solve", "take.csv", "--out", "body.csv"]));
    assert!(message.contains("room.toml") && message.contains("--scene"), "{message}");
    folder.write("other.toml", "");
    folder.solve(&["take.csv", "--scene", "other.toml"]);
}

#[test]
fn a_wrong_note_is_blamed_on_the_take() {
    let folder = Folder::new();
    let rows = std::fs::read_to_string(fixture("takes/clean.csv")).unwrap();
    let solve = |note: &str| {
        folder.write("take.csv", format!("# inhabit take 2\n# set: {note}\n{rows}"));
        folder.run(&["solve", "take.csv", "--to", "0", "--out", "body.csv"])
    };
    let message = refuses(&mut solve("tracking.wrist_pitch_degrees = 2000"));
    assert!(
        message.contains("take.csv") && message.contains("wrist_pitch") && !message.contains("studio"),
        "{message}"
    );
    assert!(warnings(&mut solve("trackng.floor_offset = 1")).contains("`trackng.floor_offset`"));
}

#[test]
fn a_graph_that_plays_a_clip_file_is_still_the_takes() {
    let folder = Folder::new();
    std::fs::copy(root().join("assets/clips.glb"), folder.path("clips.glb")).unwrap();
    let clips = "graph.clips.hello = { path = 'clips.glb', animation = 'wave' }";
    let layers =
        "graph.layers = [{ name = 'greeting', mask = ['leftUpperLeg'], states = { on = { motion = 'hello' } } }]";
    let rows = std::fs::read_to_string(fixture("takes/clean.csv")).unwrap();
    folder.write("bare.csv", &rows);
    folder.write(
        "take.csv",
        format!("# inhabit take 2\n# scene: scene.toml\n# set: {}\n{rows}", layers.replace(',', "%2C")),
    );
    folder.write("scene.toml", format!("{clips}\n{layers}"));
    let recorded = folder.solve(&["bare.csv", "--scene", "scene.toml"]);
    folder.write("scene.toml", format!("{clips}\ngraph.layers = []"));
    assert_ne!(folder.solve(&["bare.csv", "--scene", "scene.toml"]), recorded);
    assert_eq!(folder.solve(&["take.csv"]), recorded);
}

/// The wearer starts bent over, so that a live avatar is small at first and then grows.
#[test]
fn an_export_has_the_size_that_the_whole_take_shows_and_a_csv_stays_causal() {
    let folder = Folder::new();
    let row = |tenth: u16| {
        let seconds = f32::from(tenth) / 10.0;
        format!("{seconds},{},{},0,0,0,0,1\n", 0.02 * (seconds * 3.0).sin(), 1.3 + (seconds - 4.0).clamp(0.0, 0.6))
    };
    let rows: String = (0..120).map(row).collect();
    folder.write("take.csv", format!("time,head_x,head_y,head_z,head_qx,head_qy,head_qz,head_qw\n{rows}"));

    let csv = folder.solve(&["take.csv"]);
    let header: Vec<&str> = csv.lines().next().unwrap().split(',').collect();
    let shin_in_csv = |line: &str| {
        let cells: Vec<f32> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let joint =
            |name: &str| inhabit::glam::Vec3::from_slice(&cells[header.iter().position(|it| *it == name).unwrap()..]);
        joint("leftLowerLeg_x").distance(joint("leftFoot_x"))
    };
    let last_shin = shin_in_csv(csv.lines().last().unwrap());
    // Until the wearer stands up, they are taken to have a typical eye height.
    let early_share = shin_in_csv(csv.lines().nth(30).unwrap()) / last_shin;
    assert!((early_share - 1.62 / 1.9).abs() < 0.03, "{early_share}");

    // Even a span that ends before the wearer stands up has their true size.
    succeeds(&mut folder.run(&["solve", "take.csv", "--to", "2", "--out", "early.bvh"]));
    let bvh = folder.text("early.bvh");
    let offset = bvh[bvh.find("JOINT leftFoot").unwrap()..].split("OFFSET").nth(1).unwrap().split_whitespace().take(3);
    let shin = offset.map(|part| part.parse::<f32>().unwrap().powi(2)).sum::<f32>().sqrt();
    assert!((shin / last_shin - 1.0).abs() < 0.03, "{shin} and {last_shin}");

    succeeds(&mut folder.run(&["solve", "take.csv", "--out", "whole.glb"]));
    let glb = folder.bytes("whole.glb");
    let json: serde_json::Value = serde_json::from_slice(&gltf::Glb::from_slice(&glb).unwrap().json).unwrap();
    let channels = json["animations"][0]["channels"].as_array().unwrap();
    assert!(!channels.is_empty() && channels.iter().all(|channel| channel["target"]["path"] != "scale"));
    let armature = json["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "Armature").unwrap();
    assert!((armature["scale"][1].as_f64().unwrap() - 1.9 / 1.62).abs() < 0.01, "{armature}");
}
