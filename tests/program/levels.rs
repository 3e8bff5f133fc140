//! Tests of a user's own level: its lights, its floor, its seats, and what falls off it.

use std::process::Command;

use image::RgbImage;
use image::imageops::{FilterType, resize};
use inhabit::Bone;

use crate::graphics::{Sandbox, pixels_where};
use crate::motion::*;
use crate::support::{installed, root, succeeds, warnings};

/// Renders `scene` through its camera `corner`. Fails if there is any warning.
#[track_caller]
fn render_corner(sandbox: &Sandbox, scene: &str) -> RgbImage {
    sandbox.write("scene.toml", scene);
    let arguments = "render --scene scene.toml --camera corner --size 160x120 --out ours.png";
    assert_eq!(warnings(sandbox.inhabit().args(arguments.split(' '))), "");
    sandbox.picture("ours.png")
}

/// A channel of Blender's picture, less the 0.04 of linear light that our tone mapping takes from every colour.
fn with_dark_offset(channel: u8) -> f32 {
    ((f32::from(channel) / 255.0).powf(2.2) - 0.04).max(0.0).powf(1.0 / 2.2) * 255.0
}

#[test]
fn a_room_from_blender_looks_like_blenders_own_picture() {
    let Some(sandbox) = Sandbox::new().filter(|_| installed(&["blender"])) else { return };
    let mut blender = Command::new("blender");
    blender.args(["--background", "--factory-startup", "--python-exit-code", "1", "--python"]);
    blender.arg(root().join("tests/blender/make_room.py")).arg("--");
    // Blender looks for its Python on the path, and must find the system's.
    succeeds(blender.args(["room.glb", "blender.png"].map(|name| sandbox.path(name))).env("PATH", "/usr/bin:/bin"));
    // The wearer stands behind the camera.
    let scene = "light.sun = [0, 0, 0]
        spawn.position = [2.4, 0, 3]
        objects = [{ path = 'room.glb' }]
        cameras = [{ name = 'corner', position = [1.2, 1.5, 2.6], look_at = [-0.5, 1.1, -2], fov_degrees = 55 }]";
    let pictures = [render_corner(&sandbox, scene), sandbox.picture("blender.png")];

    // Shrinking the pictures averages out the noise in Blender's.
    let [ours, blenders] = pictures.map(|picture| resize(&picture, 20, 15, FilterType::Triangle).into_raw());
    let errors: Vec<f32> = ours
        .iter()
        .zip(blenders)
        .map(|(ours, blenders)| (f32::from(*ours) - with_dark_offset(blenders)).abs())
        .collect();
    let mean = errors.iter().sum::<f32>() / errors.len() as f32;
    let worst = max_of(errors);
    assert!(mean < 12.0 && worst < 45.0, "a channel differs by {mean} on average, and by up to {worst}");
}

#[test]
fn a_light_that_contradicts_itself_is_refused() {
    for (keys, words) in [
        ("kind = 'spot', baked = true", "only a point light can be `baked`"),
        ("baked = true, shadow = false", "takes no `shadow`"),
        ("kind = 'spot', cone_degrees = 175", "at most 170"),
        ("kind = 'spot', look_at = [0, 2, 0]", "must differ from `position`"),
        ("kind = 'point', softness = 0.2", "need `kind = \"spot\"`"),
    ] {
        let message = try_scene(&format!("lights = [{{ position = [0, 2, 0], {keys} }}]")).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}

/// A scene with a wide red slab whose top is at `top`, and a camera that sees nothing but the ground.
fn red_level(top: f32, settings: &str) -> String {
    format!(
        "{settings}
        objects = [{{ shape = 'box', size = [80, 0.2, 80], position = [0, {}, 0], color = [1, 0, 0] }}]
        cameras = [{{ name = 'corner', position = [0, 1.5, -1], look_at = [0, 0, -6], fov_degrees = 25 }}]",
        top - 0.1
    )
}

#[test]
fn a_levels_floor_covers_the_built_in_one_which_can_be_switched_off() {
    let Some(sandbox) = Sandbox::new() else { return };
    let red_pixels = |scene: String| {
        pixels_where(&render_corner(&sandbox, &scene), |[red, green, blue]| red > green.max(blue) + 60).len()
    };
    assert_eq!(red_pixels(red_level(0.0, "")), 160 * 120);
    assert_eq!(red_pixels(red_level(-0.1, "")), 0);
    assert_eq!(red_pixels(red_level(-0.1, "floor.enabled = false")), 160 * 120);
}

#[test]
fn with_no_floor_the_wearer_stands_on_a_level_that_is_below_it() {
    let ankle_height = |scene_text: &str| {
        solve_at(30.0, &scene(scene_text), 3.0, stand_still).pop().unwrap().position(Bone::LeftFoot).y
    };
    let drop = ankle_height("") - ankle_height(&red_level(-1.0, "floor.enabled = false"));
    assert!((drop - 1.0).abs() < 0.01, "{drop}");
}

#[test]
fn a_prop_that_falls_out_of_the_world_comes_back() {
    let scene = scene(
        "floor.enabled = false
        objects = [
            { shape = 'box', size = [1, 0.2, 1], position = [0, -0.1, 0] },
            { name = 'ball', shape = 'sphere', position = [3, 1, 0], dynamic = true },
        ]",
    );
    let heights =
        observe(30.0, &scene, 4.0, stand_still, |_, simulation| simulation.object("ball").unwrap().position.y);
    let fallen = heights.iter().position(|&height| height < -20.0).unwrap();
    assert!(max_of(heights[fallen..].iter().copied()) > 0.95);
}

#[test]
fn hips_rest_on_a_seat_that_they_would_sink_into() {
    const SEAT_HEIGHT: f32 = 0.55;

    let seat =
        format!("objects = [{{ shape = 'box', size = [1, 0.1, 0.7], position = [0, {}, 0.65] }}]", SEAT_HEIGHT - 0.05);
    for source in BODY_SOURCES {
        let [in_the_air, on_the_seat] =
            ["", &seat].map(|objects| solve(&unscaled_scene(source, objects), 5.0, sit_down).pop().unwrap());
        let [sunk, resting] = [&in_the_air, &on_the_seat].map(|body| body.position(Bone::LeftUpperLeg).y - SEAT_HEIGHT);
        // The hip's joint is about 8 cm above whatever the thigh lies on.
        assert!(sunk < 0.03 && (0.06..0.11).contains(&resting), "{source}: {sunk}, {resting}");
        if source == "clips" {
            // The clip sits upright, so the spine must slump, or the hips would swing far along the seat.
            let shift = on_the_seat.position(Bone::Hips).z - in_the_air.position(Bone::Hips).z;
            assert_within("the hips' shift", shift.abs(), ..0.03);
        }
        assert!(on_the_seat.position(Bone::Head).distance(in_the_air.position(Bone::Head)) < 0.01, "{source}");
    }
}
