//! The shapes that keep hair out of the body.

use glam::{Affine3A, Vec3};

use crate::import::ColliderShape;

/// `shape` in the world, on a node of an avatar that is `scale` times as large as in its file.
pub fn place(shape: ColliderShape, world_from_node: &Affine3A, scale: f32) -> ColliderShape {
    match shape {
        ColliderShape::Capsule { ends, radius, inside } => ColliderShape::Capsule {
            ends: ends.map(|end| world_from_node.transform_point3(end)),
            radius: radius * scale,
            inside,
        },
        ColliderShape::Plane { point, normal } => ColliderShape::Plane {
            point: world_from_node.transform_point3(point),
            normal: world_from_node.transform_vector3(normal).normalize_or_zero(),
        },
    }
}

/// If a ball is on the wrong side of `shape`: the unit direction that frees it, and how far it must go.
pub fn overlap(shape: &ColliderShape, centre: Vec3, ball_radius: f32) -> Option<(Vec3, f32)> {
    let (direction, clearance) = match *shape {
        ColliderShape::Capsule { ends: [from, to], radius, inside } => {
            let axis = to - from;
            let along = ((centre - from).dot(axis) / axis.length_squared().max(1e-12)).clamp(0.0, 1.0);
            let (outwards, distance) = (centre - from - axis * along).normalize_and_length();
            if inside { (-outwards, radius - distance) } else { (outwards, distance - radius) }
        }
        ColliderShape::Plane { point, normal } => (normal, (centre - point).dot(normal)),
    };
    (clearance < ball_radius).then_some((direction, ball_radius - clearance))
}
