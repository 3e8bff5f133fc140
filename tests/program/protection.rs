//! Which files an output replaces, and which it leaves alone.

use crate::folder::Folder;
use crate::graphics::Sandbox;
use crate::support::{fixture, installed, names_in, refuses, root, succeeds};

/// A folder with a short take in `take.csv`.
fn folder_with_take() -> Folder {
    let folder = Folder::new();
    let take = std::fs::read_to_string(fixture("takes/clean.csv")).unwrap();
    folder.write("take.csv", take.lines().take(6).collect::<Vec<_>>().join("\n"));
    folder
}

#[test]
fn solve_replaces_its_own_outputs_and_nothing_else_without_force() {
    let folder = folder_with_take();
    let read = |path| std::fs::read(path).unwrap();
    for (name, theirs) in [
        ("take-002.csv", read(fixture("released/take.csv"))),
        ("budget.csv", b"month,rent\n1,500\n".to_vec()),
        ("me.glb", read(root().join("assets/android.glb"))),
        ("clip.vrma", read(root().join("assets/clips.glb"))),
        ("walk.bvh", b"HIERARCHY\nROOT Hips\n{\n".to_vec()),
    ] {
        folder.write(name, &theirs);
        let solve = || folder.run(&["solve", "take.csv", "--out", name]);
        let message = refuses(&mut solve());
        assert!(message.contains(name) && message.contains("--force"), "{message}");
        assert_eq!(folder.bytes(name), theirs);

        succeeds(solve().arg("--force"));
        let ours = folder.bytes(name);
        assert_ne!(ours, theirs);
        succeeds(solve().args(["--to", "0.05"]));
        assert_ne!(folder.bytes(name), ours, "an earlier output is replaced");
    }
}

#[test]
fn not_even_force_replaces_a_file_that_is_being_read() {
    let folder = folder_with_take();
    let take = folder.bytes("take.csv");
    assert!(refuses(&mut folder.run(&["solve", "take.csv", "--out", "./take.csv", "--force"])).contains("being read"));
    assert_eq!(folder.bytes("take.csv"), take);
}

#[test]
fn render_leaves_other_programs_pictures_and_videos_alone() {
    let Some(sandbox) = Sandbox::new().filter(|_| installed(&["ffmpeg"])) else { return };
    let photo = || image::RgbaImage::new(3, 3).save(sandbox.path("frame-1.png")).unwrap();
    let mut ffmpeg = std::process::Command::new("ffmpeg");
    succeeds(ffmpeg.args(["-f", "lavfi", "-i", "color=size=16x16:duration=0.1"]).arg(sandbox.path("holiday.mp4")));
    for (out, span) in [("frame-1.png", ""), ("frame-%d.png", "--to 0.02"), ("holiday.mp4", "--to 0.02")] {
        photo();
        let render = || {
            let mut command = sandbox.inhabit();
            command.args(["render", "--size", "16x16", "--out", out]).args(span.split_whitespace());
            command
        };
        assert!(refuses(&mut render()).contains("--force"));
        assert_eq!(sandbox.picture("frame-1.png").width(), 3);
        succeeds(render().arg("--force"));
        succeeds(&mut render());
    }
}

#[test]
fn init_replaces_its_own_schema_and_no_other_without_force() {
    let folder = Folder::new();
    folder.write("inhabit.schema.json", r#"{ "title": "Mine" }"#);
    assert!(refuses(&mut folder.run(&["init"])).contains("inhabit.schema.json"));
    assert_eq!(names_in(&folder.path("")), ["inhabit.schema.json"]);
    succeeds(&mut folder.run(&["init", "--force"]));
    succeeds(&mut folder.run(&["init", "second.toml"]));

    folder.write("scene.toml", "# Edited");
    assert!(refuses(&mut folder.run(&["init"])).contains("--force"));
    succeeds(&mut folder.run(&["init", "--force"]));
    assert!(folder.text("scene.toml").contains("[[mirrors]]"));
}

#[cfg(unix)]
#[test]
fn replacing_keeps_permissions_and_follows_symbolic_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder_with_take();
    std::fs::create_dir(folder.path("store")).unwrap();
    symlink("store/real.csv", folder.path("link.csv")).unwrap();
    let solve = || folder.run(&["solve", "take.csv", "--out", "link.csv"]);
    let set_mode = |mode| std::fs::set_permissions(folder.path("store/real.csv"), PermissionsExt::from_mode(mode));
    let mode = || folder.path("store/real.csv").metadata().unwrap().permissions().mode() & 0o777;

    succeeds(&mut solve());
    set_mode(0o640).unwrap();
    succeeds(solve().args(["--to", "0"]));
    assert_eq!((mode(), folder.text("store/real.csv").lines().count()), (0o640, 2));

    set_mode(0o444).unwrap();
    assert!(refuses(&mut solve()).contains("read-only"));
    succeeds(solve().arg("--force"));
    assert_eq!((mode(), folder.text("store/real.csv").lines().count()), (0o444, 6));
    assert!(folder.path("link.csv").is_symlink());
    assert_eq!(names_in(&folder.path("store")), ["real.csv"]);
}
