//! Runs `inhabit render` for picture sequences, video and transparent backgrounds.

use std::process::Command;

use image::RgbaImage;
use serde_json::{Value, json};

use crate::export::edited_android;
use crate::graphics::{Sandbox, difference, transcript};
use crate::support::{installed, names_in, refuses, root, succeeds};

/// The command that renders the demo take. `options` are separated by spaces.
fn render(sandbox: &Sandbox, options: &str) -> Command {
    let mut command = sandbox.inhabit();
    command.args(["render", "--take"]).arg(root().join("assets/demo.csv")).args(options.split(' '));
    command
}

/// Reads a picture with its alpha channel.
fn with_alpha(sandbox: &Sandbox, name: &str) -> RgbaImage {
    image::open(sandbox.path(name)).unwrap().into_rgba8()
}

/// Runs `ffmpeg` or `ffprobe` in the test's folder, and returns its standard output.
fn ffmpeg(sandbox: &Sandbox, program: &str, options: &str) -> String {
    succeeds(Command::new(program).current_dir(sandbox.path("")).args(["-v", "error"]).args(options.split(' ')))
}

#[test]
fn a_sequence_has_the_pictures_of_its_moments() {
    let Some(sandbox) = Sandbox::new() else { return };
    succeeds(&mut render(&sandbox, "--size 64x96 --from 3 --to 4 --fps 2 --out frames/a-###.png"));
    assert_eq!(names_in(&sandbox.path("frames")), ["a-000.png", "a-001.png", "a-002.png"]);
    succeeds(&mut render(&sandbox, "--size 64x96 --at 4 --out still.png"));
    assert!(sandbox.picture("frames/a-002.png") == sandbox.picture("still.png"));
    assert!(sandbox.picture("frames/a-000.png") != sandbox.picture("still.png"));

    let again = render(&sandbox, "--size 8x8 --to 0 --out frames/a-%03d.png").output().unwrap();
    assert!(again.status.success() && transcript(&again).contains("a-001.png and any after it are left"));
}

#[test]
fn a_percent_or_hash_in_an_ordinary_name_gives_one_picture() {
    let Some(sandbox) = Sandbox::new() else { return };
    for name in ["50%done.png", "C# demo.png", "100%d.png"] {
        succeeds(render(&sandbox, "--size 8x8 --out").arg(name));
        assert!(sandbox.path(name).is_file(), "{name}");
    }
}

#[test]
fn a_video_has_every_frame_and_its_part_of_the_voice() {
    let Some(sandbox) = Sandbox::new().filter(|_| installed(&["ffmpeg", "ffprobe"])) else { return };
    // The voice is silent until 3.5 s, and then has a tone that ends before the picture does.
    ffmpeg(&sandbox, "ffmpeg", "-f lavfi -i sine=duration=0.25 -af adelay=3500 voice.wav");
    // H.264 rounds the size up to even numbers, and VP9 does not.
    for (name, width, height) in [("a.mp4", 64, 96), ("a.mov", 64, 96), ("a.mkv", 64, 96), ("a.webm", 63, 95)] {
        succeeds(render(&sandbox, "--size 63x95 --from 3 --to 3.8 --fps 5 --voice voice.wav --out").arg(name));
        succeeds(&mut render(&sandbox, &format!("--size {width}x{height} --at 3 --out still.png")));
        let report = ffmpeg(&sandbox, "ffprobe", &format!("-count_frames -show_streams -of json {name}"));
        let picture = &serde_json::from_str::<Value>(&report).unwrap()["streams"][0];
        assert!(
            picture["nb_read_frames"] == "5" && picture["width"] == width && picture["height"] == height,
            "{report}"
        );

        ffmpeg(&sandbox, "ffmpeg", &format!("-y -i {name} -frames:v 1 first.png -ar 8000 -f s8 sound.raw"));
        assert!(difference(&sandbox.picture("first.png"), &sandbox.picture("still.png")) < 0.06, "{name}");
        // At 8000 samples a second, the sound should last one second and the tone start halfway through.
        let sound = std::fs::read(sandbox.path("sound.raw")).unwrap();
        let onset = sound.iter().position(|sample| sample.cast_signed().unsigned_abs() > 8).unwrap();
        assert!(onset.abs_diff(4000) < 200 && sound.len().abs_diff(8000) < 400, "{name}: {onset} of {}", sound.len());
    }
}

#[test]
fn what_cannot_be_filmed_is_refused_and_leaves_nothing() {
    let Some(sandbox) = Sandbox::new() else { return };
    let before = names_in(&sandbox.path(""));
    for (options, expected) in [
        ("--transparent --out a.mp4", ".webm, .mov or .mkv"),
        ("--transparent --camera eyes --out a.png", "another --camera"),
        ("--out a.avi", ".png, .mp4"),
        ("--to 1 --out a.png", "frames/####.png"),
        ("--at 1 --out a.mp4", "--from and --to"),
        ("--from 99 --out frames/#.png", "give a --from before that"),
    ] {
        let message = refuses(&mut render(&sandbox, options));
        assert!(message.contains(expected), "{options}: {message}");
    }
    assert!(refuses(sandbox.inhabit().args(["render", "--out", "a.mp4"])).contains("give --take or --to"));
    assert!(refuses(render(&sandbox, "--out a.mp4").env("PATH", "")).contains("needs ffmpeg"));
    assert_eq!(names_in(&sandbox.path("")), before);
}

#[test]
#[cfg(unix)]
fn the_reason_that_ffmpeg_gives_is_passed_on() {
    use std::os::unix::fs::PermissionsExt;

    let Some(sandbox) = Sandbox::new() else { return };
    // This stand-in complains but exits with 0, as some versions of ffmpeg do.
    sandbox.write("ffmpeg", "#!/bin/sh\necho 'No space left on device' >&2\n");
    std::fs::set_permissions(sandbox.path("ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let before = names_in(&sandbox.path(""));
    let message = refuses(render(&sandbox, "--size 16x16 --to 0.1 --out a.mp4").env("PATH", sandbox.path("")));
    assert!(message.contains("cannot write a.mp4") && message.contains("No space left"), "{message}");
    assert_eq!(names_in(&sandbox.path("")), before);
}

#[test]
#[cfg(unix)]
fn an_interrupt_leaves_no_part_of_a_file() {
    let Some(sandbox) = Sandbox::new().filter(|_| installed(&["ffmpeg"])) else { return };
    let mut solve = sandbox.inhabit();
    solve.arg("solve").arg(root().join("assets/demo.csv")).args(["--fps", "1000", "--out", "a.bvh"]);
    for mut command in [render(&sandbox, "--out a.mp4"), solve] {
        let before = names_in(&sandbox.path(""));
        let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
        // The interrupt is sent once the scratch file has appeared.
        while names_in(&sandbox.path("")) == before && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        succeeds(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]));
        let output = child.wait_with_output().unwrap();
        assert!(output.status.code() == Some(1) && transcript(&output).contains("interrupted"), "{output:?}");
        assert_eq!(names_in(&sandbox.path("")), before);
    }
}

#[test]
fn a_transparent_picture_has_the_avatar_alone() {
    let Some(sandbox) = Sandbox::new() else { return };
    succeeds(&mut render(&sandbox, "--size 200x300 --transparent --out clear.png"));
    succeeds(&mut render(&sandbox, "--size 200x300 --out whole.png"));
    let clear = with_alpha(&sandbox, "clear.png");
    let whole = with_alpha(&sandbox, "whole.png");
    assert!(whole.pixels().all(|pixel| pixel[3] == 255));
    let pixels_with_alpha = |alphas: std::ops::RangeInclusive<u8>| {
        clear.enumerate_pixels().filter(move |(_, _, pixel)| alphas.contains(&pixel[3]))
    };
    assert!(pixels_with_alpha(1..=255).all(|(x, y, _)| (40..160).contains(&x) && (5..295).contains(&y)));
    assert!(pixels_with_alpha(255..=255).count() > 5000);
}

/// The built-in avatar, with every material unlit, of one colour, and with this glTF alpha `mode` and `alpha`.
fn plain_avatar(mode: &str, alpha: f32) -> Vec<u8> {
    edited_android(|json| {
        json["materials"].as_array_mut().unwrap().fill(json!({
            "alphaMode": mode,
            "pbrMetallicRoughness": { "baseColorFactor": [0.6, 0.3, 0.1, alpha] },
            "extensions": { "KHR_materials_unlit": {} },
        }));
        for mesh in json["meshes"].as_array_mut().unwrap() {
            for primitive in mesh["primitives"].as_array_mut().unwrap() {
                primitive["attributes"].as_object_mut().unwrap().remove("COLOR_0");
            }
        }
    })
}

#[test]
fn alpha_is_straight_at_edges_and_through_blended_surfaces() {
    let Some(sandbox) = Sandbox::new() else { return };
    /// The colour of [`plain_avatar`] in sRGB. Straight alpha leaves it the same in every pixel.
    const COLOR: [u8; 3] = [203, 149, 89];
    // A mask whose alpha is just under its cutoff covers half of a pixel's samples, as at the edge of a strand of hair.
    for (mode, alpha, commonest) in [("OPAQUE", 0.4, 255), ("BLEND", 0.4, 102), ("MASK", 0.4999, 128)] {
        sandbox.write("me.glb", plain_avatar(mode, alpha));
        succeeds(&mut render(&sandbox, "me.glb --size 120x180 --transparent --out clear.png"));
        let clear = with_alpha(&sandbox, "clear.png");
        // How many pixels have each alpha.
        let mut counts = [0; 256];
        for pixel in clear.pixels().filter(|pixel| pixel[3] > 0) {
            assert!((0..3).all(|channel| pixel[channel].abs_diff(COLOR[channel]) <= 4), "{mode}: {pixel:?}");
            counts[usize::from(pixel[3])] += 1;
        }
        let found = (0..256).max_by_key(|&alpha| counts[alpha]).unwrap();
        assert!(found.abs_diff(commonest) <= 1, "{mode}: most pixels have an alpha of {found}");
        assert!(counts[..found].iter().sum::<u32>() > 100, "{mode} has no soft edge");
    }
}

#[test]
fn a_transparent_video_keeps_its_alpha() {
    let Some(sandbox) = Sandbox::new().filter(|_| installed(&["ffmpeg"])) else { return };
    succeeds(&mut render(&sandbox, "--size 63x95 --transparent --out still.png"));
    // ffmpeg's own VP9 decoder leaves alpha out.
    for (name, decoder) in [("a.mov", "prores"), ("a.mkv", "ffv1"), ("a.webm", "libvpx-vp9")] {
        succeeds(render(&sandbox, "--size 63x95 --to 0.05 --transparent --out").arg(name));
        ffmpeg(&sandbox, "ffmpeg", &format!("-y -c:v {decoder} -i {name} -frames:v 1 first.png"));
        let [first, still] = ["first.png", "still.png"].map(|name| with_alpha(&sandbox, name));
        assert!(first.pixels().zip(still.pixels()).all(|(a, b)| a[3].abs_diff(b[3]) < 40), "{name}");
    }
}
