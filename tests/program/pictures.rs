//! Tests of the pictures that `inhabit render` makes, and of the program's messages when it cannot draw.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::process::Command;

use image::RgbImage;
use inhabit::glam::{Quat, Vec2, Vec3};

use crate::graphics::{Sandbox, centroid, difference, path_str, pixels_where, pose_cells, pose_columns, tile};
use crate::support::{refuses, shared, succeeds};

/// The position of the headset in these tests' takes.
const HEADSET_POSITION: Vec3 = Vec3::new(0.0, 1.6, 0.0);

/// Writes `scene.toml`, and a `take.csv` of one row in which the head has the rotation `head`.
fn write_scene_and_take(sandbox: &Sandbox, scene: &str, head: Quat) {
    sandbox.write("scene.toml", scene);
    sandbox.write("take.csv", format!("time,{}\n0,{}\n", pose_columns("head"), pose_cells(HEADSET_POSITION, head)));
}

/// Has `program` render `scene.toml` and `take.csv` with these further options, and returns the picture.
fn render_with(sandbox: &Sandbox, mut program: Command, options: &str) -> RgbImage {
    succeeds(
        program.args("render --scene scene.toml --take take.csv --out out.png".split(' ')).args(options.split(' ')),
    );
    sandbox.picture("out.png")
}

fn render(sandbox: &Sandbox, options: &str) -> RgbImage {
    render_with(sandbox, sandbox.inhabit(), options)
}

/// Renders a stereo pair of a mirror with a green ball behind the wearer. Asserts that each eye sees the ball's
/// reflection within a pixel of where a pinhole camera would.
fn assert_mirror_is_right_for_each_eye(sandbox: &Sandbox, program: Command) {
    /// Half the width and height of one eye's picture, in pixels.
    const HALF_SIZE: f32 = 100.0;
    const HALF_FOV_DEGREES: f32 = 42.5;

    let scene = "[[mirrors]]\nsize = [2, 2]\nposition = [0, 1.6, -0.4]\n\
                 [[objects]]\nshape = 'sphere'\nsize = [0.1, 0.1, 0.1]\n\
                 position = [0.45, 1.9, 0.2]\ncolor = [0, 1, 0]\n";
    write_scene_and_take(sandbox, scene, Quat::IDENTITY);
    let picture = render_with(sandbox, program, "--camera stereo --size 400x200");
    // The reflection is as far behind the mirror as the ball is in front of it.
    let reflection = Vec3::new(0.45, 1.9, -1.0);
    for (eye, eye_x) in [(0, -0.032), (1, 0.032)] {
        let green = pixels_where(&tile(&picture, eye, 2), |[red, green, blue]| green > red.max(blue) + 50);
        let found = centroid(&green);
        let from_eye = reflection - HEADSET_POSITION - Vec3::X * eye_x;
        let tangents = Vec2::new(from_eye.x, -from_eye.y) / -from_eye.z;
        let expected = HALF_SIZE + tangents * HALF_SIZE / HALF_FOV_DEGREES.to_radians().tan();
        assert!(found.distance(expected) < 1.0, "eye {eye} sees the ball at {found}, not {expected}");
    }
}

#[test]
fn the_mirror_is_right_for_each_eye() {
    let Some(sandbox) = Sandbox::new() else { return };
    assert_mirror_is_right_for_each_eye(&sandbox, sandbox.inhabit());
}

/// The host's driver may be one that draws the eyes one after the other. The virtual headset's draws both at once.
#[test]
fn the_mirror_is_right_for_each_eye_in_one_multiview_pass() {
    let Some(sandbox) = Sandbox::new() else { return };
    let Some(program) = sandbox.in_headset("") else { return };
    assert_mirror_is_right_for_each_eye(&sandbox, program);
}

#[test]
fn the_head_is_hidden_from_the_eyes_yet_shows_in_mirror_and_shadow() {
    let Some(sandbox) = Sandbox::new() else { return };
    let view = "--camera eyes --size 128x128";
    let dark = |picture: &RgbImage| pixels_where(picture, |color| color.iter().all(|&channel| channel < 90));
    let in_middle = |pixels: Vec<Vec2>| pixels.iter().filter(|pixel| pixel.distance(Vec2::splat(64.0)) < 3.0).count();

    // Looking up, the wearer sees only sky, and nothing of the inside of their head.
    write_scene_and_take(&sandbox, "", Quat::from_rotation_x(0.8));
    let not_sky = pixels_where(&render(&sandbox, view), |[red, _, blue]| blue < red || blue < 180);
    assert_eq!(not_sky, []);

    // The built-in avatar's face is a dark screen.
    write_scene_and_take(&sandbox, "[[mirrors]]\nsize = [1, 1]\nposition = [0, 1.6, -0.3]\n", Quat::IDENTITY);
    assert!(dark(&render(&sandbox, view)).len() > 150);

    // With the sun straight behind the line of sight, the head's shadow is in the middle of the picture.
    write_scene_and_take(
        &sandbox,
        "[light]\ntowards_sun = [0, 1, 1]\nambient = 0.05\n",
        Quat::from_rotation_x(-FRAC_PI_4),
    );
    let floor = render(&sandbox, view);
    assert!(in_middle(dark(&floor)) > 24);
    let [red_beside_shadow, _, _] = floor.get_pixel(100, 64).0;
    assert!(red_beside_shadow > 90);
}

#[test]
fn looking_down_shows_the_toes_and_never_the_inside_of_the_chest() {
    let Some((sandbox, samples)) = Sandbox::new().zip(shared("")) else { return };
    sandbox.write("scene.toml", "floor.color = [0, 1, 0]");
    std::fs::copy(samples.join("cases/body/look-down.csv"), sandbox.path("take.csv")).unwrap();
    let end = sandbox.rows("take.csv").pop().unwrap().number("time");
    let view_of = |avatar: &str| {
        std::fs::copy(samples.join("avatars").join(avatar), sandbox.path("me.glb")).unwrap();
        render(&sandbox, &format!("me.glb --camera eyes --size 120x120 --at {end}"))
    };
    // This avatar's shoes are white, and its trousers and top are darker.
    let shoes =
        pixels_where(&view_of("rpm_default_download_2morphs.glb"), |colour| colour.iter().all(|&part| part > 175));
    assert!(shoes.iter().filter(|pixel| pixel.y < 82.0).count() > 20, "{shoes:?}");
    // From inside the soldier's broad chest, the floor would show through it.
    let floor = pixels_where(&view_of("mixamo_soldier_scale001.glb"), |[red, green, _]| green > red + 40);
    assert_eq!(floor.iter().filter(|pixel| pixel.y > 95.0 && (40.0..80.0).contains(&pixel.x)).count(), 0);
}

#[test]
fn cameras_follow_the_bodys_heading() {
    let Some(sandbox) = Sandbox::new() else { return };
    let render_facing = |camera: &str, yaw| {
        // The sun is overhead, so that the light is the same at any yaw. The eyes have a target, or they would glance
        // about.
        let overhead_sun = "[light]\ntowards_sun = [0, 1, 0]";
        let head = Quat::from_rotation_y(yaw);
        let gaze_target = HEADSET_POSITION + head * Vec3::NEG_Z * 3.0;
        write_scene_and_take(&sandbox, &format!("{overhead_sun}\n[gaze]\ntarget = {gaze_target}\n"), head);
        render(&sandbox, &format!("--camera {camera} --size 96x128"))
    };
    let cameras = ["front", "side", "back", "face"];
    let unturned = cameras.map(|camera| render_facing(camera, 0.0));
    for (index, camera) in cameras.into_iter().enumerate() {
        // Turning the wearer changes no camera's picture, and no two cameras give the same picture.
        assert!(difference(&render_facing(camera, FRAC_PI_2), &unturned[index]) < 0.005, "{camera}");
        assert!(unturned[..index].iter().all(|other| difference(other, &unturned[index]) > 0.02), "{camera}");
    }
}

#[test]
fn several_times_make_a_strip_in_the_order_given() {
    let Some(sandbox) = Sandbox::new() else { return };
    sandbox.write("scene.toml", "");
    // The head sinks by half a metre in one second.
    let crouching = |row: u8| {
        let time = f32::from(row) / 20.0;
        let head = HEADSET_POSITION - Vec3::Y * f32::from(row) / 40.0;
        format!("{time},{}\n", pose_cells(head, Quat::IDENTITY))
    };
    sandbox
        .write("take.csv", format!("time,{}\n{}", pose_columns("head"), (0..=20).map(crouching).collect::<String>()));
    let strip = render(&sandbox, "--size 64x96 --at 1,0");
    assert_eq!(strip.dimensions(), (128, 96));
    assert!(tile(&strip, 0, 2) == render(&sandbox, "--size 64x96 --at 1"));
    assert!(tile(&strip, 1, 2) == render(&sandbox, "--size 64x96"));
    assert!(difference(&tile(&strip, 0, 2), &tile(&strip, 1, 2)) > 0.03);
    assert_eq!(render(&sandbox, "--camera stereo --size 33x9 --at 0,0").dimensions(), (66, 9));
}

#[test]
fn compressed_avatars_look_like_their_twin() {
    let Some((sandbox, avatars)) = Sandbox::new().zip(shared("avatars")) else { return };
    write_scene_and_take(&sandbox, "", Quat::IDENTITY);
    for camera in ["front", "face"] {
        let wearing = |file: &str| {
            let mut program = sandbox.inhabit();
            program.args(["render", path_str(&avatars.join(file)), "--scene", "scene.toml", "--out", "out.png"]);
            succeeds(program.args(["--camera", camera, "--size", "128x192"]));
            sandbox.picture("out.png")
        };
        // The first three files hold the same avatar. The fourth holds another, to show that the comparison can fail.
        let twin = wearing("rpm_default_download_2morphs.glb");
        assert!(difference(&wearing("rpm_draco_webp.glb"), &twin) < 0.005, "{camera}");
        assert!(difference(&wearing("rpm_meshopt.glb"), &twin) < 0.005, "{camera}");
        assert!(difference(&wearing("rpm_male_apose_visemes_only.glb"), &twin) > 0.05, "{camera}");
    }
}

#[test]
fn each_fault_has_its_own_message() {
    let Some(sandbox) = Sandbox::new() else { return };
    sandbox.write("cut.glb", b"glTF\x02\0\0\0\xff\xff\0\0");
    sandbox.write("typo.toml", "[light]\nambeint = 1\n");
    sandbox.write("empty.csv", format!("time,{}\n", pose_columns("head")));
    for (arguments, expected) in [
        ("absent.glb", "cannot read absent.glb"),
        ("cut.glb", "cannot load cut.glb"),
        ("--scene typo.toml", "ambeint"),
        ("--replay empty.csv", "empty.csv has no rows"),
        ("--vr", "OpenXR"),
        ("--desktop", "there is no display"),
        ("--record new.csv", "nothing to record"),
        ("render --out picture.jpg", "end its name in .png"),
        ("render --size 8x8 --out absent/picture.png", "cannot write absent/picture.png"),
        ("render --at 1e9 --out picture.png", "the latest time"),
    ] {
        let message = refuses(sandbox.inhabit().args(arguments.split(' ')));
        assert!(message.contains(expected), "{arguments}: {message}");
    }
    let no_driver = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, sandbox.path("no-driver.json")));
    let message = refuses(sandbox.inhabit().args(["render", "--out", "picture.png"]).envs(no_driver));
    assert!(message.contains("Vulkan is not available"), "{message}");
    assert!(!sandbox.path("picture.png").exists() && !sandbox.path("new.csv").exists());

    // A mistake in the command line itself exits with 2.
    for misuse in ["--vr --desktop", "--demo --replay a.csv", "--seconds nan", "render --size 0x9 --out a.png"] {
        assert_eq!(sandbox.inhabit().args(misuse.split(' ')).output().unwrap().status.code(), Some(2), "{misuse}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_headset_and_no_display_it_leaves_a_stereo_picture() {
    let Some(sandbox) = Sandbox::new() else { return };
    let printed = succeeds(sandbox.inhabit().env("XDG_CACHE_HOME", sandbox.path("cache")));
    assert!(printed.contains(path_str(&sandbox.path("cache/inhabit/stereo.png"))), "{printed}");
    let picture = sandbox.picture("cache/inhabit/stereo.png");
    let difference_between_eyes = difference(&tile(&picture, 0, 2), &tile(&picture, 1, 2));
    assert!((0.001..0.2).contains(&difference_between_eyes));

    let doctor = sandbox.inhabit().arg("doctor").output().unwrap();
    let report = crate::graphics::transcript(&doctor);
    assert_eq!(doctor.status.code(), Some(1));
    assert!(
        ["Vulkan   ok", "Window   missing", "Headset  missing"].iter().all(|line| report.contains(line)),
        "{report}"
    );
}

#[test]
fn the_face_looks_the_same_wherever_the_wearer_stands() {
    let Some(sandbox) = Sandbox::new() else { return };
    let face_at = |x: f32| {
        let spawn = Vec3::X * x;
        let gaze_target = HEADSET_POSITION + Vec3::new(x, 0.0, -3.0);
        write_scene_and_take(
            &sandbox,
            &format!("spawn.position = {spawn}\ngaze.target = {gaze_target}"),
            Quat::IDENTITY,
        );
        render(&sandbox, "--camera face --size 96x96")
    };
    let at_origin = face_at(0.0);
    assert!([-6.0, 6.0].into_iter().all(|x| difference(&face_at(x), &at_origin) < 0.005));
}
