//! The spheres, capsules and planes that keep spring bones, such as hair, out of the body.

use glam::{Affine3A, Vec3};

use crate::import::ColliderShape;

/// How a ball must move to get back to the allowed side of a collider.
pub struct Penetration {
    /// The unit vector along which the ball must move.
    pub normal: Vec3,
    /// How far the ball must move, in metres.
    pub depth: f32,
}

/// Takes `shape` from its node's space to world space. `scale` is the avatar's size over its size in its file.
pub fn to_world(shape: ColliderShape, world_from_node: &Affine3A, scale: f32) -> ColliderShape {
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

/// Tests the ball at `centre` against `shape`. Returns `None` if the ball is wholly on the allowed side, which is in
/// front of a plane, outside an ordinary capsule, or within a capsule marked `inside`.
pub fn penetration(shape: &ColliderShape, centre: Vec3, ball_radius: f32) -> Option<Penetration> {
    // The clearance is the distance from the surface to the ball's centre, and is positive on the allowed side.
    let (normal, clearance) = match *shape {
        ColliderShape::Capsule { ends: [from, to], radius, inside } => {
            // A sphere is a capsule whose axis has no length, so the divisor is kept above zero.
            let axis = to - from;
            let along = ((centre - from).dot(axis) / axis.length_squared().max(1e-12)).clamp(0.0, 1.0);
            let (outwards, distance) = (centre - from - axis * along).normalize_and_length();
            if inside { (-outwards, radius - distance) } else { (outwards, distance - radius) }
        }
        ColliderShape::Plane { point, normal } => (normal, (centre - point).dot(normal)),
    };
    (clearance < ball_radius).then_some(Penetration { normal, depth: ball_radius - clearance })
}
