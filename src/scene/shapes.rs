//! Meshes for the shapes that a scene can name, and for the floor.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine2, Quat, Vec2, Vec3};

use super::text::{PartText, Shape};
use crate::import::{
    EncodedImage, Image, Material, Mesh, Model, Node, Part, Primitive, Sampler, Skeleton, Slot, Texture, Transform,
};
use crate::math::{Rigid, linear_from_srgb, rotation_from_degrees};
use crate::physics::Solid;

const SEGMENTS: u32 = 32;
/// The floor's mesh reaches this far, in metres, and is moved along with the wearer by whole tiles.
const FLOOR_REACH: f32 = 500.0;

impl PartText {
    fn place(&self) -> Rigid {
        Rigid::new(self.position, rotation_from_degrees(self.rotation_degrees))
    }

    pub fn solid(&self) -> (Solid, Rigid) {
        let solid = match self.shape {
            Shape::Box => Solid::cuboid(self.size),
            Shape::Sphere => Solid::ball(self.size.x),
            Shape::Cylinder => Solid::cylinder(self.size.x, self.size.y),
        };
        (solid, self.place())
    }

    fn add_to(&self, primitive: &mut Primitive, color: Vec3) {
        let (half, place) = (self.size / 2.0, self.place());
        let mut patch = |columns: u32, rows: u32, vertex: &dyn Fn(Vec2) -> (Vec3, Vec3)| {
            add_patch(primitive, columns, rows, &|at| {
                let (position, normal) = vertex(at);
                (place * position, place.rotation * normal)
            });
        };
        let round = |turn: f32, pitch: f32| Quat::from_rotation_y(turn * TAU) * Quat::from_rotation_x(-pitch) * Vec3::Z;
        match self.shape {
            Shape::Box => {
                let turns = [0.0, 1.0, 2.0, 3.0].map(|quarter| Quat::from_rotation_y(quarter * FRAC_PI_2));
                for turn in turns.into_iter().chain([-FRAC_PI_2, FRAC_PI_2].map(Quat::from_rotation_x)) {
                    patch(1, 1, &|at| ((turn * (at * 2.0 - 1.0).extend(1.0)).round() * half, (turn * Vec3::Z).round()));
                }
            }
            Shape::Sphere => patch(SEGMENTS, SEGMENTS / 2, &|at| {
                let normal = round(at.x, (at.y - 0.5) * PI);
                (normal * half.x, normal)
            }),
            Shape::Cylinder => {
                let at_height = |turn: f32, out: f32, up: f32| round(turn, 0.0) * half.x * out + Vec3::Y * half.y * up;
                patch(SEGMENTS, 1, &|at| (at_height(at.x, 1.0, at.y * 2.0 - 1.0), round(at.x, 0.0)));
                patch(SEGMENTS, 1, &|at| (at_height(at.x, 1.0 - at.y, 1.0), Vec3::Y));
                patch(SEGMENTS, 1, &|at| (at_height(at.x, at.y, -1.0), Vec3::NEG_Y));
            }
        }
        primitive.colors.resize(primitive.positions.len(), linear_from_srgb(self.color.unwrap_or(color)).extend(1.0));
    }
}

/// `vertex` gives a position and normal for each point of the unit square, which runs right and up as seen from outside.
fn add_patch(primitive: &mut Primitive, columns: u32, rows: u32, vertex: &dyn Fn(Vec2) -> (Vec3, Vec3)) {
    for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))) {
        let (position, normal) = vertex(Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32));
        if row < rows && column < columns {
            let (here, above) = (primitive.positions.len() as u32, primitive.positions.len() as u32 + columns + 1);
            primitive.indices.extend([here, here + 1, above + 1, here, above + 1, above]);
        }
        primitive.positions.push(position);
        primitive.normals.push(normal);
    }
}

/// `color` is for the parts that have none of their own.
pub fn model(parts: &[PartText], color: Vec3, material: Material) -> Model {
    let mut primitive = Primitive::default();
    parts.iter().for_each(|part| part.add_to(&mut primitive, color));
    single(primitive, material)
}

/// Tiles a metre square, whose lines give the eye something to judge motion by.
pub fn floor(color: Vec3) -> Model {
    const TILE: u32 = 256;
    let mut primitive = Primitive::default();
    // Patches grow with distance, so that the near ones are small enough to interpolate precisely.
    let spread = |share: f32| (share * 2.0 - 1.0).powi(5) * FLOOR_REACH;
    add_patch(&mut primitive, 6, 6, &|at| (Vec3::new(spread(at.x), 0.0, -spread(at.y)), Vec3::Y));
    primitive.uvs[0] = primitive.positions.iter().map(|position| Vec2::new(position.x, position.z)).collect();
    let shade = |x: u32, y: u32| if [x, y].iter().any(|at| (at + 1) % TILE < 2) { 215 } else { 255 };
    let image = Image::from_fn(TILE, TILE, |x, y| image::Rgba([shade(x, y), shade(x, y), shade(x, y), 255]));
    let mut material = Material { base_color: linear_from_srgb(color).extend(1.0), ..Material::default() };
    material.textures[Slot::BaseColor as usize] =
        Some(Texture { image: 0, sampler: Sampler::default(), second_uvs: false, transform: Affine2::IDENTITY });
    Model { images: vec![EncodedImage::from_pixels("the floor", &image)], ..single(primitive, material) }
}

fn single(primitive: Primitive, material: Material) -> Model {
    Model {
        skeleton: Skeleton::new(vec![Node::new("shape", None, Transform::default())]).unwrap_or_default(),
        meshes: vec![Mesh { primitives: vec![primitive], target_names: Vec::new() }],
        parts: vec![Part { node: 0, mesh: 0, skin: None, weights: Vec::new() }],
        materials: vec![material],
        ..Model::default()
    }
}
