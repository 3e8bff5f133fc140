//! Collision shapes, and their outlines for the debug view.

use glam::Vec3;
use rapier3d::parry::shape::{Shape, TypedShape};
use rapier3d::prelude::{SharedShape, TriMeshFlags};

use super::{Physics, pose, rigid};
use crate::import::Model;
use crate::math::Rigid;

/// A shape about its own origin. Clones share their data.
#[derive(Clone, Debug)]
pub struct Solid(pub(super) SharedShape);

impl Solid {
    pub fn cuboid(size: Vec3) -> Self {
        Self(SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0))
    }

    pub fn ball(diameter: f32) -> Self {
        Self(SharedShape::ball(diameter / 2.0))
    }

    /// Upright.
    pub fn cylinder(diameter: f32, height: f32) -> Self {
        Self(SharedShape::cylinder(height / 2.0, diameter / 2.0))
    }

    /// `parts` are at least one, and are cuboids, balls or cylinders.
    pub fn compound(parts: impl Iterator<Item = (Self, Rigid)>) -> Self {
        Self(SharedShape::compound(parts.map(|(solid, place)| (pose(place), solid.0)).collect()))
    }
}

/// A model's triangles at rest, or their convex hull, which a moving body needs. `None` if it has no extent.
pub fn mesh_solid(model: &Model, scale: f32, convex: bool) -> Option<Solid> {
    let mut vertices = Vec::new();
    model.visit_vertices(&model.skeleton.compose(&model.skeleton.rest()), |vertex, _| vertices.push(vertex * scale));
    if convex {
        return (vertices.len() > 3).then(|| SharedShape::convex_hull(&vertices)).flatten().map(Solid);
    }
    let (mut triangles, mut first) = (Vec::new(), 0);
    for primitive in model.parts.iter().flat_map(|part| &model.meshes[part.mesh].primitives) {
        triangles.extend(primitive.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| index + first)));
        first += primitive.positions.len() as u32;
    }
    SharedShape::trimesh_with_flags(vertices, triangles, TriMeshFlags::DELETE_DEGENERATE_TRIANGLES).ok().map(Solid)
}

impl Physics {
    /// Calls `draw` with the ends of each edge of each collider.
    pub fn outline(&self, draw: &mut dyn FnMut(Vec3, Vec3)) {
        for (_, collider) in self.world.all_colliders() {
            outline(collider.shape(), rigid(collider.position()), draw);
        }
    }
}

fn outline(shape: &dyn Shape, place: Rigid, draw: &mut dyn FnMut(Vec3, Vec3)) {
    const SEGMENTS: u32 = 12;
    let (points, edges) = match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Ball(ball) => ball.to_outline(SEGMENTS),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(SEGMENTS),
        TypedShape::Capsule(capsule) => capsule.to_outline(SEGMENTS),
        TypedShape::ConvexPolyhedron(hull) => {
            (hull.points().to_vec(), hull.edges().iter().map(|edge| edge.vertices).collect())
        }
        TypedShape::TriMesh(mesh) => {
            (mesh.vertices().to_vec(), mesh.indices().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect())
        }
        TypedShape::Compound(compound) => {
            return compound.shapes().iter().for_each(|(within, part)| outline(&**part, place * rigid(within), draw));
        }
        _ => return,
    };
    edges.into_iter().for_each(|[from, to]| draw(place * points[from as usize], place * points[to as usize]));
}
