//! Tests of the bust camera and of a scene's `[[cameras]]`, in `render`.

use image::RgbImage;
use inhabit::glam::{Quat, Vec2, Vec3};

use crate::graphics::{Sandbox, centroid, pixels_where, pose_cells, pose_columns, tile};
use crate::motion::ease;
use crate::support::{refuses, succeeds};

const SIZE: f32 = 120.0;
const SCENE: &str = "
objects = [{ shape = 'sphere', size = [0.3, 0.3, 0.3], position = [0, 2, 1], color = [1, 0, 0] }]
cameras = [
    { name = 'stage', position = [0, 1, -4], look_at = [0, 1, 0] },
    { name = 'pan', position = [0, 1, -4], look_at = 'wearer' },
    { name = 'chase', position = [0, 1, -4], follow = true },
]
";

/// Writes the scene, and a take in which the wearer moves a metre along +X and turns left, between 0.5 s and 2 s.
fn write_scene_and_take(sandbox: &Sandbox) {
    sandbox.write("scene.toml", SCENE);
    let mut take = format!("time,{}\n", pose_columns("head"));
    for frame in 0..=150 {
        let time = frame as f32 / 30.0;
        let progress = ease(0.5, 2.0, time);
        take +=
            &format!("{time},{}\n", pose_cells(Vec3::new(progress, 1.6, 0.0), Quat::from_rotation_y(1.5 * progress)));
    }
    sandbox.write("take.csv", take);
}

/// The pictures before the wearer moves, and after the camera has settled.
fn before_and_after(sandbox: &Sandbox, options: &str) -> [RgbImage; 2] {
    let arguments =
        format!("render --scene scene.toml --take take.csv --at 0.4,5 --size {SIZE}x{SIZE} --out out.png {options}");
    succeeds(sandbox.inhabit().args(arguments.split(' ')));
    [0, 1].map(|index| tile(&sandbox.picture("out.png"), index, 2))
}

/// The pixels of the avatar, in a picture that was rendered with `--transparent`.
fn avatar_pixels(picture: &RgbImage) -> Vec<Vec2> {
    pixels_where(picture, |colour| colour != [0; 3])
}

/// How far right of the picture's middle a point appears, for a camera with the default field of view that faces +Z.
fn pixels_right_of_middle(from_camera: Vec3) -> f32 {
    -from_camera.x / from_camera.z * SIZE / 2.0 / 22.5_f32.to_radians().tan()
}

#[test]
fn a_scenes_cameras_stand_pan_or_travel_and_never_swing_with_the_body() {
    let Some(sandbox) = Sandbox::new() else { return };
    write_scene_and_take(&sandbox);
    let ball_from_stage = Vec3::new(0.0, 1.0, 5.0);
    let pan = Quat::from_rotation_y(-0.25_f32.atan());
    // Each row has where the wearer and the ball end up, from the camera.
    for (camera, wearer, ball) in [
        ("stage", Vec3::new(1.0, 0.0, 4.0), ball_from_stage),
        ("pan", Vec3::Z, pan * ball_from_stage),
        ("chase", Vec3::Z, ball_from_stage - Vec3::X),
    ] {
        let [_, cutout] = before_and_after(&sandbox, &format!("--camera {camera} --transparent"));
        let [_, picture] = before_and_after(&sandbox, &format!("--camera {camera}"));
        let red = pixels_where(&picture, |[red, green, blue]| red > 3 * green.max(blue));
        for (pixels, expected) in [(avatar_pixels(&cutout), wearer), (red, ball)] {
            let miss = centroid(&pixels).x - SIZE / 2.0 - pixels_right_of_middle(expected);
            assert!(miss.abs() < 5.0, "{camera} misses {expected} by {miss} pixels");
        }
    }
}

#[test]
fn the_bust_camera_keeps_the_head_and_shoulders_in_the_picture() {
    let Some(sandbox) = Sandbox::new() else { return };
    write_scene_and_take(&sandbox);
    for picture in before_and_after(&sandbox, "--camera bust --transparent") {
        let pixels = avatar_pixels(&picture);
        let [top, bottom] = [pixels[0].y, pixels[pixels.len() - 1].y];
        assert!((2.0..0.2 * SIZE).contains(&top) && bottom > SIZE - 2.0, "{top}, {bottom}");
        assert!((centroid(&pixels).x - SIZE / 2.0).abs() < 5.0 && pixels.len() as f32 > 0.25 * SIZE * SIZE);
    }
}

#[test]
fn an_unknown_camera_is_refused_with_the_nearest_name() {
    let Some(sandbox) = Sandbox::new() else { return };
    write_scene_and_take(&sandbox);
    let message = refuses(sandbox.inhabit().args("render --scene scene.toml --camera stag --out out.png".split(' ')));
    assert!(message.contains("stage"), "{message}");
}
