//! Collision shapes, and their wireframes for the debug view.

use glam::Vec3;
use rapier3d::parry::shape::{Shape, TypedShape};
use rapier3d::prelude::{ColliderBuilder, SharedShape, TriMeshFlags};

use super::{Physics, from_rapier, to_rapier};
use crate::import::Model;
use crate::math::Rigid;

/// A collision shape in its own space, in metres. Primitives are centred on the origin. Clones share their data.
#[derive(Clone, Debug)]
pub struct CollisionShape {
    shared: SharedShape,
}

impl CollisionShape {
    /// A box whose full width, height and depth are `size`.
    pub fn cuboid(size: Vec3) -> Self {
        Self { shared: SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0) }
    }

    pub fn ball(diameter: f32) -> Self {
        Self { shared: SharedShape::ball(diameter / 2.0) }
    }

    /// A cylinder whose axis is Y.
    pub fn cylinder(diameter: f32, height: f32) -> Self {
        Self { shared: SharedShape::cylinder(height / 2.0, diameter / 2.0) }
    }

    /// The union of `parts`, each at its transform. There must be at least one, and each must be a primitive.
    pub fn compound(parts: impl Iterator<Item = (Self, Rigid)>) -> Self {
        let parts = parts.map(|(shape, transform)| (to_rapier(transform), shape.shared)).collect();
        Self { shared: SharedShape::compound(parts) }
    }

    /// Starts to build a collider of this shape.
    pub(super) fn collider(&self) -> ColliderBuilder {
        ColliderBuilder::new(self.shared.clone())
    }
}

/// The shape of a model in its rest pose, multiplied by `scale`, or `None` if its vertices make no shape.
///
/// With `convex` the shape is the model's convex hull, which a moving body needs. Otherwise it is the triangle mesh.
pub fn mesh_collision_shape(model: &Model, scale: f32, convex: bool) -> Option<CollisionShape> {
    let mut vertices = Vec::new();
    let rest_matrices = model.skeleton.world_matrices(&model.skeleton.rest());
    model.visit_vertices(&rest_matrices, |vertex, _| vertices.push(vertex * scale));
    let shared = if !convex {
        SharedShape::trimesh_with_flags(vertices, triangles(model), TriMeshFlags::DELETE_DEGENERATE_TRIANGLES).ok()?
    } else if vertices.len() > 3 {
        SharedShape::convex_hull(&vertices)?
    } else {
        return None;
    };
    Some(CollisionShape { shared })
}

/// Every triangle of `model`, as indices into its vertices in the order of `Model::visit_vertices`.
fn triangles(model: &Model) -> Vec<[u32; 3]> {
    let mut triangles = Vec::new();
    let mut first_vertex = 0;
    for primitive in model.parts.iter().flat_map(|part| &model.meshes[part.mesh].primitives) {
        triangles.extend(primitive.triangles().map(|corners| corners.map(|index| index + first_vertex)));
        first_vertex += primitive.positions.len() as u32;
    }
    triangles
}

impl Physics {
    /// Calls `draw_line` with the two ends, in world space, of each line in the wireframe of every collider.
    pub fn outline(&self, draw_line: &mut dyn FnMut(Vec3, Vec3)) {
        for (_, collider) in self.world.all_colliders() {
            outline_shape(collider.shape(), from_rapier(collider.position()), draw_line);
        }
    }
}

/// Draws the wireframe of one shape at `transform`. The unbounded floor has none.
fn outline_shape(shape: &dyn Shape, transform: Rigid, draw_line: &mut dyn FnMut(Vec3, Vec3)) {
    const SEGMENTS_PER_CIRCLE: u32 = 12;
    let (points, edges) = match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Ball(ball) => ball.to_outline(SEGMENTS_PER_CIRCLE),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(SEGMENTS_PER_CIRCLE),
        TypedShape::Capsule(capsule) => capsule.to_outline(SEGMENTS_PER_CIRCLE),
        TypedShape::ConvexPolyhedron(hull) => {
            let edges = hull.edges().iter().map(|edge| edge.vertices).collect();
            (hull.points().to_vec(), edges)
        }
        TypedShape::TriMesh(mesh) => {
            let edges = mesh.indices().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
            (mesh.vertices().to_vec(), edges)
        }
        TypedShape::Compound(compound) => {
            for (part_pose, part) in compound.shapes() {
                outline_shape(&**part, transform * from_rapier(part_pose), draw_line);
            }
            return;
        }
        _ => return,
    };
    for [from, to] in edges {
        draw_line(transform * points[from as usize], transform * points[to as usize]);
    }
}
