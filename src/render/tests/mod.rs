//! Small made-up scenes, drawn on whatever Vulkan device there is and checked against arithmetic.

mod materials;
mod poses;
mod views;

use std::sync::Arc;

use glam::{Affine3A, IVec3, UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::{Fov, Offscreen, View, Viewer};
use crate::import::{Material, Mesh, Model, Node, Part, Primitive, Shading, Skeleton, Skin};
use crate::render_scene::{Instance, RenderScene};

const SIZE: UVec2 = UVec2::splat(96);
const RED: Vec3 = Vec3::X;
const GREEN: Vec3 = Vec3::Y;
const BLUE: Vec3 = Vec3::Z;

fn offscreen() -> Option<Offscreen> {
    crate::gpu::unless_skipped(Offscreen::new())
}

/// Sees the plane z = 0 from -1 to 1 each way.
fn front() -> View {
    View::looking_at(Vec3::Z, Vec3::ZERO, Fov::centred(90.0, SIZE))
}

fn from_front(offscreen: &mut Offscreen, content: &RenderScene) -> RgbaImage {
    offscreen.picture(content, &[front()], Viewer::Onlooker, SIZE).unwrap()
}

fn unlit(color: Vec3) -> Material {
    Material { shading: Shading::Unlit, base_color: color.extend(1.0), ..Material::default() }
}

/// Faces +Z.
fn square(centre: Vec3, side: f32) -> Primitive {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(Vec2::from);
    Primitive {
        positions: corners.map(|corner| centre + (corner * side).extend(0.0)).into(),
        normals: vec![Vec3::Z; 4],
        indices: vec![0, 1, 2, 0, 2, 3],
        ..Primitive::default()
    }
}

/// One mesh at node 0, with a material for each primitive, skinned to that many unconnected `joints`.
fn instance(surfaces: Vec<(Primitive, Material)>, joints: usize) -> Instance {
    let (mut primitives, materials): (Vec<_>, Vec<_>) = surfaces.into_iter().unzip();
    primitives.iter_mut().enumerate().for_each(|(index, primitive)| primitive.material = index);
    let targets = primitives[0].targets.len();
    Instance::new(Arc::new(Model {
        skeleton: Skeleton::new(vec![Node::new("", None, Default::default()); joints.max(1)]).unwrap(),
        meshes: vec![Mesh { primitives, target_names: vec![String::new(); targets] }],
        parts: vec![Part { node: 0, mesh: 0, skin: (joints > 0).then_some(0), weights: vec![0.0; targets] }],
        skins: vec![Skin { joints: (0..joints).collect(), joint_from_mesh: vec![Affine3A::IDENTITY; joints] }],
        materials,
        // A red texel, then a green one.
        images: vec![crate::import::EncodedImage::from_pixels(
            "red and green",
            &RgbaImage::from_raw(2, 1, vec![255, 0, 0, 255, 0, 255, 0, 255]).unwrap(),
        )],
        ..Model::default()
    }))
}

fn showing(instances: impl IntoIterator<Item = Instance>) -> RenderScene {
    RenderScene { instances: instances.into_iter().collect(), ..RenderScene::default() }
}

/// Where `view` shows a point, in pixels.
fn pixel_of(view: &View, point: Vec3) -> Vec2 {
    let seen = view.world_from_eye.inverse() * point;
    let Fov { left, up, right, down } = view.fov;
    (seen.truncate() / -seen.z - Vec2::new(left, up)) / Vec2::new(right - left, down - up) * SIZE.as_vec2()
}

fn color_at(picture: &RgbaImage, pixel: Vec2) -> IVec3 {
    IVec3::from_slice(&picture.get_pixel(pixel.x as u32, pixel.y as u32).0.map(i32::from))
}

/// The middle of the pixels of this pure colour in one view of a picture.
fn find(picture: &RgbaImage, view: u32, color: Vec3) -> Option<Vec2> {
    let pixels = (0..SIZE.x * SIZE.y).map(|at| UVec2::new(at % SIZE.x, at / SIZE.x).as_vec2() + 0.5);
    let shift = Vec2::X * (view * SIZE.x) as f32;
    let found: Vec<_> =
        pixels.filter(|&at| color_at(picture, at + shift).as_vec3().abs_diff_eq(color * 255.0, 8.0)).collect();
    (!found.is_empty()).then(|| found.iter().sum::<Vec2>() / found.len() as f32)
}

#[track_caller]
fn assert_near(found: Option<Vec2>, expected: Vec2) {
    assert!(found.is_some_and(|found| found.distance(expected) < 1.0), "found at {found:?}, expected at {expected}");
}
