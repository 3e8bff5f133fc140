//! Builds models for a scene's boxes, spheres and cylinders, and for the floor.
//!
//! Every surface is made of *patches*. A patch is a grid of quads over the unit square, which a function maps onto the
//! surface. Seen from outside the surface, the square's `uv.x` runs right and its `uv.y` runs up.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Affine2, Quat, UVec2, Vec2, Vec3};

use super::patterns::SurfacePattern;
use super::text::{BasicShape, PartText};
use crate::import::{
    Material, Mesh, Model, Node, Part, Primitive, Sampler, Skeleton, Slot, Submesh, Texture, Transform,
};
use crate::math::{Rigid, linear_from_srgb, rotation_from_degrees};
use crate::physics::CollisionShape;
use crate::render_scene::{FLOOR_DEPTH_METRES, FLOOR_HALF_WIDTH_METRES};

/// About how far the flat sides of a sphere or a cylinder lie inside the true surface, unless that would take more than
/// `MAX_SEGMENTS`. Finer triangles would be wasteful, since a GPU shades a whole block of pixels for each.
const ROUNDNESS_METRES: f32 = 0.001;
const MIN_SEGMENTS: u32 = 12;
const MAX_SEGMENTS: u32 = 32;
/// The number of quads across the floor's mesh.
const FLOOR_QUADS: u32 = 6;

/// A point on a surface, with the unit normal that points out of the surface there.
struct SurfacePoint {
    position: Vec3,
    normal: Vec3,
}

impl PartText {
    pub fn object_from_part(&self) -> Rigid {
        Rigid::new(self.position, rotation_from_degrees(self.rotation_degrees))
    }

    /// The part's collision shape, in the part's own space.
    pub fn collision_shape(&self) -> CollisionShape {
        match self.shape {
            BasicShape::Box => CollisionShape::cuboid(self.size),
            BasicShape::Sphere => CollisionShape::ball(self.size.x),
            BasicShape::Cylinder => CollisionShape::cylinder(self.size.x, self.size.y),
        }
    }
}

/// Builds one mesh of all the `parts`, with their colours in its vertices.
///
/// `default_color`, in sRGB, is for the parts that have no colour of their own.
pub fn model(parts: &[PartText], default_color: Vec3, material: Material, pattern: Option<SurfacePattern>) -> Model {
    let mut primitive = empty_primitive();
    for part in parts {
        add_part(&mut primitive, part, default_color);
    }
    model_of_primitive(primitive, material, pattern)
}

/// Appends a part's shape to `primitive`, and then moves the new vertices into the object's space and colours them.
fn add_part(primitive: &mut Primitive, part: &PartText, default_color: Vec3) {
    let first_vertex = primitive.positions.len();
    let half_size = part.size / 2.0;
    match part.shape {
        BasicShape::Box => add_box(primitive, half_size),
        BasicShape::Sphere => add_sphere(primitive, half_size.x),
        BasicShape::Cylinder => add_cylinder(primitive, half_size.x, half_size.y),
    }
    let object_from_part = part.object_from_part();
    for position in &mut primitive.positions[first_vertex..] {
        *position = object_from_part * *position;
    }
    for normal in &mut primitive.normals[first_vertex..] {
        *normal = object_from_part.rotation * *normal;
    }
    let color = linear_from_srgb(part.color.unwrap_or(default_color));
    primitive.colors.resize(primitive.positions.len(), color.extend(1.0));
}

/// Each face of the box is the +Z face of a cube from -1 to 1, rotated into place and then scaled.
fn add_box(primitive: &mut Primitive, half_size: Vec3) {
    let sides = [0.0, 1.0, 2.0, 3.0].map(|quarter_turns| Quat::from_rotation_y(quarter_turns * FRAC_PI_2));
    let top_and_bottom = [-FRAC_PI_2, FRAC_PI_2].map(Quat::from_rotation_x);
    for rotation in sides.into_iter().chain(top_and_bottom) {
        add_patch(primitive, UVec2::ONE, |uv| {
            let corner = (uv * 2.0 - 1.0).extend(1.0);
            // Rounding removes the rotation's floating-point error, so that the faces meet exactly.
            SurfacePoint { position: (rotation * corner).round() * half_size, normal: (rotation * Vec3::Z).round() }
        });
    }
}

/// The number of quads round a circle of `radius`. It is a multiple of four, so the shape keeps its full size on each
/// axis.
fn segments(radius: f32) -> u32 {
    // The gap between a circle and each side of a polygon of n sides in it is about radius * (π / n)² / 2.
    let count = PI * (radius / (2.0 * ROUNDNESS_METRES)).sqrt();
    (count as u32).clamp(MIN_SEGMENTS, MAX_SEGMENTS).next_multiple_of(4)
}

/// A UV sphere, on which `uv.x` is the longitude and `uv.y` runs from the bottom pole to the top one.
fn add_sphere(primitive: &mut Primitive, radius: f32) {
    add_patch(primitive, UVec2::new(segments(radius), segments(radius) / 2), |uv| {
        let normal = direction(uv.x, (uv.y - 0.5) * PI);
        SurfacePoint { position: normal * radius, normal }
    });
}

/// An upright cylinder. On its side and on both caps, `uv.x` goes once round the axis.
fn add_cylinder(primitive: &mut Primitive, radius: f32, half_height: f32) {
    // `outwards` is 0 on the axis and 1 at the rim. `upwards` is -1 at the bottom and 1 at the top.
    let point_at = |turns: f32, outwards: f32, upwards: f32| {
        direction(turns, 0.0) * radius * outwards + Vec3::Y * half_height * upwards
    };
    let side =
        |uv: Vec2| SurfacePoint { position: point_at(uv.x, 1.0, uv.y * 2.0 - 1.0), normal: direction(uv.x, 0.0) };
    let top = |uv: Vec2| SurfacePoint { position: point_at(uv.x, 1.0 - uv.y, 1.0), normal: Vec3::Y };
    let bottom = |uv: Vec2| SurfacePoint { position: point_at(uv.x, uv.y, -1.0), normal: Vec3::NEG_Y };
    let ring = UVec2::new(segments(radius), 1);
    add_patch(primitive, ring, side);
    add_patch(primitive, ring, top);
    add_patch(primitive, ring, bottom);
}

/// The unit vector that is `turns` of a full circle about Y from +Z, and `elevation` radians above the horizontal.
fn direction(turns: f32, elevation: f32) -> Vec3 {
    Quat::from_rotation_y(turns * TAU) * Quat::from_rotation_x(-elevation) * Vec3::Z
}

/// Appends a grid of `quads.x` by `quads.y` quads to `primitive`. `surface` maps the unit square onto the surface.
fn add_patch(primitive: &mut Primitive, quads: UVec2, surface: impl Fn(Vec2) -> SurfacePoint) {
    let vertices_per_row = quads.x + 1;
    for row in 0..=quads.y {
        for column in 0..=quads.x {
            // Every vertex but those on the top and right edges is the bottom left corner of a quad.
            if row < quads.y && column < quads.x {
                let corner = primitive.positions.len() as u32;
                let above = corner + vertices_per_row;
                primitive.submeshes[0].indices.extend([corner, corner + 1, above + 1, corner, above + 1, above]);
            }
            let point = surface(Vec2::new(column as f32 / quads.x as f32, row as f32 / quads.y as f32));
            primitive.positions.push(point.position);
            primitive.normals.push(point.normal);
        }
    }
}

/// Builds the floor, in an sRGB `color`. Its pattern helps the wearer to judge their motion.
pub fn floor(color: Vec3, pattern: SurfacePattern) -> Model {
    let mut primitive = empty_primitive();
    // The fifth power makes the quads grow with distance from the centre. Those near the wearer are then small enough
    // for the GPU to interpolate their texture coordinates precisely.
    let to_metres = |fraction: f32| (fraction * 2.0 - 1.0).powi(5) * FLOOR_HALF_WIDTH_METRES;
    add_patch(&mut primitive, UVec2::splat(FLOOR_QUADS), |uv| SurfacePoint {
        position: Vec3::new(to_metres(uv.x), -FLOOR_DEPTH_METRES, -to_metres(uv.y)),
        normal: Vec3::Y,
    });
    let material = Material { base_color: linear_from_srgb(color).extend(1.0), ..Material::default() };
    model_of_primitive(primitive, material, Some(pattern))
}

/// Projects `position` along the axis that its `normal` is nearest to (box mapping). The result is in metres.
fn project(position: Vec3, normal: Vec3) -> Vec2 {
    match normal.abs().max_position() {
        0 => Vec2::new(position.z, position.y),
        1 => Vec2::new(position.x, position.z),
        _ => Vec2::new(position.x, position.y),
    }
}

fn empty_primitive() -> Primitive {
    Primitive { submeshes: vec![Submesh::default()], ..Primitive::default() }
}

/// Wraps `primitive` in a model that has one node, one mesh and one material.
fn model_of_primitive(mut primitive: Primitive, mut material: Material, pattern: Option<SurfacePattern>) -> Model {
    if let Some(pattern) = pattern {
        let vertices = primitive.positions.iter().zip(&primitive.normals);
        primitive.uvs[0] = vertices.map(|(&position, &normal)| project(position, normal) / pattern.metres()).collect();
        material.textures[Slot::BaseColor as usize] =
            Some(Texture { image: 0, sampler: Sampler::default(), second_uvs: false, transform: Affine2::IDENTITY });
    }
    Model {
        images: pattern.map(SurfacePattern::image).into_iter().collect(),
        skeleton: Skeleton::new(vec![Node::new("shape", None, Transform::default())]).unwrap_or_default(),
        meshes: vec![Mesh { primitives: vec![primitive], target_names: Vec::new() }],
        parts: vec![Part::new(0, 0)],
        materials: vec![material],
        ..Model::default()
    }
}
