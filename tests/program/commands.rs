//! Tests of the subcommands `solve`, `inspect`, `check` and `init`, and of their messages for bad input.

use std::fs;

use crate::support::{inhabit, refuses, root, succeeds};

#[test]
fn init_writes_a_scene_that_checks_and_never_overwrites() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(inhabit(folder.path()).arg("init"));
    assert!(succeeds(inhabit(folder.path()).args(["check", "scene.toml"])).contains("mirrors: 1"));
    assert!(refuses(inhabit(folder.path()).arg("init")).contains("already exists"));

    // The settings that are commented out must be valid too, apart from the one that names an avatar's file.
    let text = fs::read_to_string(folder.path().join("scene.toml")).unwrap();
    let is_setting = |line: &&str| line.contains(" = ") && !line.contains("me.glb");
    let uncommented: Vec<&str> =
        text.lines().map(|line| line.strip_prefix("# ").filter(is_setting).unwrap_or(line)).collect();
    fs::write(folder.path().join("live.toml"), uncommented.join("\n")).unwrap();
    succeeds(inhabit(folder.path()).args(["check", "live.toml"]));
}

#[test]
fn solve_gives_a_row_for_each_row_repeats_exactly_and_never_looks_ahead() {
    let folder = tempfile::tempdir().unwrap();
    let take = fs::read_to_string(root().join("assets/demo.csv")).unwrap();
    let solve_first_rows = |rows: usize, threads: &str| {
        let header_and_rows: Vec<&str> = take.lines().take(rows + 1).collect();
        fs::write(folder.path().join("take.csv"), header_and_rows.join("\n")).unwrap();
        succeeds(
            inhabit(folder.path()).env("RAYON_NUM_THREADS", threads).args(["solve", "take.csv", "--out", "body.csv"]),
        );
        fs::read_to_string(folder.path().join("body.csv")).unwrap()
    };
    let short = solve_first_rows(200, "1");
    let long = solve_first_rows(900, "3");
    assert_eq!(long.lines().count(), 901);
    // Neither the later rows nor the number of threads may change the first 200 rows.
    assert!(long.starts_with("time,hips_x,hips_y,hips_z,hips_qx,") && long.starts_with(&short));
}

#[test]
fn inspect_names_the_bones_and_the_eye_height() {
    let report = succeeds(inhabit(root()).args(["inspect", "assets/android.glb", "--json"]));
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["bones"]["leftLowerArm"], "LeftForeArm");
    assert!((report["eye_height"].as_f64().unwrap() - 1.62).abs() < 1e-3);
    assert_eq!(report["warnings"], serde_json::json!([]));
}

#[test]
fn inspect_shows_a_licence_where_there_is_one() {
    let inspect = |path: &str, options: &[&str]| succeeds(inhabit(root()).args(["inspect", path]).args(options));
    let licence =
        |path| serde_json::from_str::<serde_json::Value>(&inspect(path, &["--json"])).unwrap()["licence"].take();
    let terms = licence("tests/fixtures/avatars/small.vrm");
    assert!(terms["authors"][0] == "test" && terms["allows_redistribution"] == false, "{terms}");
    assert!(inspect("tests/fixtures/avatars/small.vrm", &[]).contains("forbidden"));
    assert!(licence("assets/android.glb").is_null());
}

#[test]
fn each_kind_of_bad_input_has_its_own_message() {
    let folder = tempfile::tempdir().unwrap();
    let avatar = fs::read(root().join("assets/android.glb")).unwrap();
    for (name, bytes, command, expected) in [
        ("cut.glb", &avatar[..avatar.len() / 2], "inspect", "cut.glb"),
        ("page.glb", b"<!DOCTYPE html>", "inspect", "web page"),
        ("key.toml", b"[avatar]\nfitt = 'none'", "check", "did you mean `fit`?"),
        ("range.toml", b"\n[tracking]\nfloor_offset = nan", "check", "range.toml:3"),
        ("path.toml", b"[avatar]\npath = 'gone.glb'", "check", "cannot read gone.glb"),
        ("slash.toml", br#"avatar.path = "C:\Users\me.glb""#, "check", "single quotes"),
        ("bone.toml", b"[avatar.bones]\nhead = 'Haed'", "check", "likely candidates: Head"),
        ("input.toml", b"[input]\nteleport = ['left_triger']", "check", "did you mean `left_trigger`?"),
        ("clip.toml", b"[[characters]]\nclip = 'wlk'", "check", "did you mean `walk`?"),
    ] {
        fs::write(folder.path().join(name), bytes).unwrap();
        let message = refuses(inhabit(folder.path()).args([command, name]));
        assert!(message.contains(expected), "{name}: {message}");
    }
    assert!(refuses(inhabit(folder.path()).args(["solve", "gone.csv", "--out", "body.csv"])).contains("gone.csv"));
    assert!(!folder.path().join("body.csv").exists());
    // A mistake in the command line itself exits with 2, and any other with 1.
    assert_eq!(inhabit(folder.path()).arg("--no-such-flag").output().unwrap().status.code(), Some(2));
}
