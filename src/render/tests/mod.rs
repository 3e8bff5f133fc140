//! Draws small synthetic scenes on any available Vulkan device, and compares pixels with values worked out on the CPU.
//!
//! This file holds the helpers that the tests share.

mod light;
mod materials;
mod poses;
mod views;

use std::sync::Arc;

use glam::{Affine3A, IVec3, UVec2, Vec2, Vec3};
use image::{Rgba, RgbaImage};

use super::{Fov, OffscreenRenderer, View, Viewer};
use crate::import::{Material, Mesh, Model, Node, Part, Primitive, Shading, Skeleton, Skin, Submesh};
use crate::render_scene::{Instance, Light, RenderScene};

const SIZE: UVec2 = UVec2::splat(96);
const RED: Vec3 = Vec3::X;
const GREEN: Vec3 = Vec3::Y;
const BLUE: Vec3 = Vec3::Z;

/// Returns `None`, which skips the test, if the machine has no Vulkan.
fn offscreen() -> Option<OffscreenRenderer> {
    crate::gpu::unless_skipped(OffscreenRenderer::new(4))
}

/// Returns a camera at z = 1 that looks at the origin, and sees the plane z = 0 from -1 to 1 in both x and y.
fn front() -> View {
    View::looking_at(Vec3::Z, Vec3::ZERO, Fov::centred(90.0, SIZE))
}

fn draw_from_front(offscreen: &mut OffscreenRenderer, scene: &RenderScene) -> RgbaImage {
    offscreen.picture(scene, &[front()], Viewer::Onlooker, SIZE).unwrap()
}

fn unlit(color: Vec3) -> Material {
    Material { shading: Shading::Unlit, base_color: color.extend(1.0), ..Material::default() }
}

/// Returns a square that faces +Z.
fn square(centre: Vec3, side: f32) -> Primitive {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(Vec2::from);
    Primitive {
        positions: corners.map(|corner| centre + (corner * side).extend(0.0)).into(),
        normals: vec![Vec3::Z; 4],
        submeshes: vec![Submesh { indices: vec![0, 1, 2, 0, 2, 3], material: 0 }],
        ..Primitive::default()
    }
}

/// Builds a model with one mesh, at node 0, from primitives and their materials, and returns an instance of it.
///
/// Unless `joints` is 0, the mesh is skinned to that many unconnected nodes.
fn instance(surfaces: Vec<(Primitive, Material)>, joints: usize) -> Instance {
    let (mut primitives, materials): (Vec<_>, Vec<_>) = surfaces.into_iter().unzip();
    for (index, primitive) in primitives.iter_mut().enumerate() {
        primitive.submeshes[0].material = index;
    }
    let targets = primitives[0].targets.len();
    Instance::new(Arc::new(Model {
        skeleton: Skeleton::new(vec![Node::new("", None, Default::default()); joints.max(1)]).unwrap(),
        meshes: vec![Mesh { primitives, target_names: vec![String::new(); targets] }],
        parts: vec![Part { skin: (joints > 0).then_some(0), weights: vec![0.0; targets], ..Part::new(0, 0) }],
        skins: vec![Skin { joints: (0..joints).collect(), joint_from_mesh: vec![Affine3A::IDENTITY; joints] }],
        materials,
        // The model's only image is a red texel on the left and a green texel on the right.
        images: vec![crate::import::EncodedImage::from_pixels(
            "red and green",
            &RgbaImage::from_raw(2, 1, vec![255, 0, 0, 255, 0, 255, 0, 255]).unwrap(),
        )],
        ..Model::default()
    }))
}

fn scene_of(instances: impl IntoIterator<Item = Instance>) -> RenderScene {
    RenderScene { instances: instances.into_iter().collect(), ..RenderScene::default() }
}

/// Returns the pixel at which `view` shows a point of the world.
fn pixel_of(view: &View, point: Vec3) -> Vec2 {
    let in_eye = view.world_from_eye.inverse() * point;
    let Fov { left, up, right, down } = view.fov;
    let tangents = in_eye.truncate() / -in_eye.z;
    (tangents - Vec2::new(left, up)) / Vec2::new(right - left, down - up) * SIZE.as_vec2()
}

/// Returns a pixel's sRGB colour, with each channel from 0 to 255.
fn color_at(picture: &RgbaImage, pixel: Vec2) -> IVec3 {
    let Rgba([red, green, blue, _]) = *picture.get_pixel(pixel.x as u32, pixel.y as u32);
    IVec3::new(red.into(), green.into(), blue.into())
}

/// Returns the centroid of the pixels that have a pure `color`, or `None` if there are no such pixels.
///
/// `view` is 0 or 1, and selects one of the views that lie side by side in `picture`.
fn find_color(picture: &RgbaImage, view: u32, color: Vec3) -> Option<Vec2> {
    let view_origin = Vec2::X * (view * SIZE.x) as f32;
    let mut found = Vec::new();
    for y in 0..SIZE.y {
        for x in 0..SIZE.x {
            let centre = UVec2::new(x, y).as_vec2() + 0.5;
            if color_at(picture, view_origin + centre).as_vec3().abs_diff_eq(color * 255.0, 8.0) {
                found.push(centre);
            }
        }
    }
    (!found.is_empty()).then(|| found.iter().sum::<Vec2>() / found.len() as f32)
}

/// Asserts that something was found within one pixel of `expected`.
#[track_caller]
fn assert_near(found: Option<Vec2>, expected: Vec2) {
    assert!(found.is_some_and(|found| found.distance(expected) < 1.0), "found at {found:?}, expected at {expected}");
}
