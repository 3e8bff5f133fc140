//! Takes that are wrong as a whole. Each gives the clean result, or a message that names the cause.

use inhabit::glam::{Quat, Vec3};
use inhabit::{Rigid, TakeReader};

use crate::folder::Folder;
use crate::graphics::{path_str, pose_cells, pose_columns};
use crate::support::{fixture, refuses, succeeds, warnings};

/// The clean take with `convert` applied to every pose.
fn converted(convert: impl Fn(Rigid) -> Rigid) -> String {
    let mut text = format!("time,{}\n", ["head", "left", "right"].map(pose_columns).join(","));
    for frame in TakeReader::open(&fixture("takes/clean.csv")).unwrap().map(Result::unwrap) {
        let poses = [frame.head, frame.hands[0].grip, frame.hands[1].grip].map(|pose| convert(pose.unwrap()));
        text += &format!("{},{}\n", frame.time, poses.map(|pose| pose_cells(pose.position, pose.rotation)).join(","));
    }
    text
}

/// The clean take with a hip tracker, whose seven cells in every row are `cells`.
fn with_hips(cells: &str) -> String {
    let clean = converted(|pose| pose);
    let (header, rows) = clean.split_once('\n').unwrap();
    format!("{header},{}\n{}", pose_columns("hips"), rows.replace('\n', &format!(",{cells}\n")))
}

/// The greatest difference between two cells of two solved bodies with as many rows.
fn greatest_difference(a: &str, b: &str) -> f32 {
    assert_eq!(a.lines().count(), b.lines().count());
    let numbers = |csv: &str| csv.split([',', '\n']).filter_map(|cell| cell.parse().ok()).collect::<Vec<f32>>();
    numbers(a).iter().zip(numbers(b)).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn a_take_that_cannot_be_right_is_refused_by_every_command_with_its_cause() {
    let folder = Folder::new();
    for (name, causes) in [
        ("milliseconds", &["milliseconds"][..]),
        ("centimetres", &["centimetres"]),
        ("w-first", &["w, x, y, z"]),
        ("head-at-zero", &["`floor_offset`"]),
        ("head-never-tracked", &["head is never tracked"]),
        ("avatar-gone", &["gone.glb", "--avatar"]),
    ] {
        let path = fixture(&format!("takes/{name}.csv"));
        let take = path_str(&path);
        for command in
            [&["solve", take, "--out", "o.bvh"][..], &["render", "--take", take, "--out", "o.png"], &["--replay", take]]
        {
            let message = refuses(&mut folder.run(command)).replace(take, "");
            assert!(causes.iter().all(|cause| message.contains(cause)), "{command:?}: {message}");
        }
    }
    assert!(!folder.path("o.bvh").exists() && !folder.path("o.png").exists());
}

#[test]
fn other_units_and_axes_are_named() {
    let folder = Folder::new();
    let scaled = |factor: f32| converted(|pose| Rigid::new(pose.position * factor, pose.rotation));
    let turned = |turn: Quat| converted(|pose| Rigid::new(turn * pose.position, turn * pose.rotation * turn.inverse()));
    let z_up = Quat::from_rotation_x(90_f32.to_radians());
    for (take, cause) in [
        (scaled(1000.0), "millimetres"),
        (scaled(39.37), "inches"),
        (with_hips("0,95,0,0,0,0,1"), "give every position in metres"),
        (scaled(0.0), "head is never tracked"),
        (scaled(3.281), "feet"),
        (turned(z_up), "Z seems to be up"),
        (converted(|pose| Rigid::new(Vec3::ZERO, z_up) * pose), "Z seems to be up"),
        (turned(Quat::from_rotation_z(90_f32.to_radians())), "-X seems to be up"),
        (turned(z_up * z_up), "-Y seems to be up"),
        (converted(|pose| Rigid::new(pose.position + Vec3::Y * 50.0, pose.rotation)), "floor is not at y = 0"),
    ] {
        folder.write("take.csv", take);
        let message = refuses(&mut folder.run(&["solve", "take.csv", "--out", "body.csv"]));
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn unusual_wearers_are_not_taken_for_mistakes() {
    let folder = Folder::new();
    let lying = Rigid::new(Vec3::new(0.0, 0.15, -1.0), Quat::from_rotation_x(90_f32.to_radians()));
    let prone = Rigid::new(Vec3::new(0.0, 0.05, 1.0), Quat::from_rotation_x(-90_f32.to_radians()));
    let handstand = Rigid::new(Vec3::Y * 2.1, Quat::from_rotation_x(180_f32.to_radians()));
    let far_from_origin = Rigid::new(Vec3::new(1.5, 0.0, 1.7), Quat::from_rotation_y(2.0));
    let on_the_floor = Rigid::new(Vec3::Y * -0.85, Quat::IDENTITY);
    for moved in [lying, prone, handstand, far_from_origin, on_the_floor] {
        folder.write("take.csv", converted(|pose| moved * pose));
        assert_eq!(warnings(&mut folder.run(&["solve", "take.csv", "--out", "body.csv"])), "", "{moved:?}");
    }
}

#[test]
fn what_is_doubtful_but_possible_brings_a_warning() {
    let folder = Folder::new();
    let clean = std::fs::read_to_string(fixture("takes/clean.csv")).unwrap();
    let (header, rows) = clean.split_once('\n').unwrap();
    let flip = Rigid::new(Vec3::ZERO, Quat::from_rotation_z(180_f32.to_radians()));
    let without_last_cell: String = rows.lines().map(|row| format!("{},\n", row.rsplit_once(',').unwrap().0)).collect();
    for (take, cause) in [
        (format!("{clean}14,0,1.6,0,0,0,0,1\n"), "kept as a pause"),
        (format!("{header}\n-0.01,0,1.6,0,0,0,0,1\n{rows}"), "line 2 has 8 cells"),
        (format!("{header}\n-0.01,0,162,0,0,0,0,1{}\n{rows}", ",".repeat(14)), "leaps by over 15 m on line 3"),
        (with_hips("0,1,0,0,0,0,0"), "`hips` is never tracked"),
        (format!("{clean}{rows}"), "steps back"),
        (converted(|pose| if pose.position.y > 1.6 { pose * flip } else { pose }), "head is upside down"),
        (format!("{header}\n{without_last_cell}"), "`right_qw` is empty"),
        (converted(|pose| Rigid::new(pose.position + Vec3::Y * 1.3, pose.rotation)), "floor is not at y = 0"),
    ] {
        folder.write("take.csv", take);
        let printed = warnings(&mut folder.run(&["solve", "take.csv", "--to", "0", "--out", "body.csv"]));
        assert!(printed.contains(cause), "{cause}: {printed}");
    }
}

#[test]
fn hands_that_never_have_a_rotation_bring_a_warning() {
    let folder = Folder::new();
    let is_hand = |pose: Rigid| pose.position.x.abs() > 0.1;
    folder.write(
        "take.csv",
        converted(|pose| Rigid::new(pose.position, pose.rotation * if is_hand(pose) { 0.0 } else { 1.0 })),
    );
    assert!(
        warnings(&mut folder.run(&["solve", "take.csv", "--out", "body.csv"])).contains("left hand is never tracked")
    );
}

#[test]
fn the_ways_out_give_the_clean_body() {
    let folder = Folder::new();
    let path = |name: &str| fixture(&format!("takes/{name}.csv")).display().to_string();
    folder.write("bare.toml", "");
    let clean = folder.solve(&[&path("clean"), "--scene", "bare.toml"]);
    folder.write("raised.toml", "tracking.floor_offset = 1.62");
    assert!(greatest_difference(&folder.solve(&[&path("head-at-zero"), "--scene", "raised.toml"]), &clean) < 0.01);
    let avatar = crate::support::root().join("assets/android.glb");
    assert_eq!(folder.solve(&[&path("avatar-gone"), "--avatar", path_str(&avatar), "--scene", "bare.toml"]), clean);

    folder.write("stage.toml", "characters = [{ name = 'dancer' }]");
    folder.solve(&[&path("head-never-tracked"), "--scene", "stage.toml", "--character", "dancer"]);
}

#[test]
fn a_stray_or_missing_time_gives_the_clean_body_and_a_warning_with_its_line() {
    let folder = Folder::new();
    let clean_path = fixture("takes/clean.csv");
    let clean = folder.solve(&[path_str(&clean_path)]);
    succeeds(&mut folder.run(&["solve", path_str(&clean_path), "--out", "clean.bvh"]));
    let read = |name: &str| std::fs::read_to_string(fixture(&format!("takes/{name}.csv"))).unwrap();
    let far_behind = read("one-time-far-ahead").replace("\n1000,", "\n-1000,");
    let [empty, nan] = ["\n,", "\nNaN,"].map(|cell| read("one-time-far-ahead").replace("\n1000,", cell));
    for take in [read("one-time-far-ahead"), read("time-not-available"), far_behind, empty, nan] {
        folder.write("take.csv", take);
        assert!(greatest_difference(&folder.solve(&["take.csv"]), &clean) < 1e-3);
        let printed = warnings(&mut folder.run(&["solve", "take.csv", "--out", "o.bvh"]));
        assert_eq!(printed.matches("line 71").count(), 1, "{printed}");
        assert_eq!(folder.text("o.bvh").lines().count(), folder.text("clean.bvh").lines().count());
    }
}

#[test]
fn a_name_in_windows_1252_is_blamed_on_its_encoding() {
    let folder = Folder::new();
    std::fs::copy(crate::support::root().join("assets/android.glb"), folder.path("Zoë.glb")).unwrap();
    let rows = std::fs::read(fixture("takes/clean.csv")).unwrap();
    folder.write("take.csv", [b"# inhabit take 1\n# avatar: Zo\xeb.glb\n", &rows[..]].concat());
    folder.write("scene.toml", b"avatar.path = 'Zo\xeb.glb'");
    assert!(refuses(&mut folder.run(&["solve", "take.csv", "--out", "body.csv"])).contains("UTF-8"));
    assert!(refuses(&mut folder.run(&["check", "scene.toml"])).contains("UTF-8"));
    folder.write("set.csv", [b"# inhabit take 2\n# set: gaze.target = Zo\xeb\n", &rows[..]].concat());
    assert!(refuses(&mut folder.run(&["solve", "set.csv", "--out", "body.csv"])).contains("UTF-8"));

    // In a comment, or in a name that is not used, such a byte changes nothing.
    folder.write("scene.toml", b"# Gr\xf6\xdfe\n");
    folder.solve(&["take.csv", "--scene", "scene.toml", "--avatar", "Zoë.glb"]);
}
