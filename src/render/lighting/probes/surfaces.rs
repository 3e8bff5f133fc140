//! The fixed scenery as one mesh that rays can be cast against, with a colour for each triangle.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Vec3;
use rapier3d::parry::query::{Ray, RayCast};
use rapier3d::parry::shape::TriMesh;

use crate::import::{AlphaMode, EncodedImage, Material, Model, Shading, Slot};
use crate::math::linear_from_srgb;
use crate::render::culling::Aabb;
use crate::render_scene::{FLOOR_DEPTH_METRES, Instance, Scenery};

/// A triangle is level ground if the Y of its unit normal is above this.
const GROUND_NORMAL_Y: f32 = 0.99;
/// No surface reflects more than this, so that light dies away as it bounces.
const MAX_ALBEDO: f32 = 0.85;

/// How one triangle treats light. Its textures count by their mean colour.
#[derive(Clone, Copy)]
pub struct Surface {
    /// The unit normal of the front.
    pub normal: Vec3,
    pub albedo: Vec3,
    pub emission: Vec3,
    pub double_sided: bool,
}

pub struct SceneSurfaces {
    mesh: TriMesh,
    /// One for each triangle of `mesh`.
    surfaces: Vec<Surface>,
    /// The endless floor at y = 0.
    floor: Option<Surface>,
    /// The bounds of all but level ground, which may stretch far and blocks no light.
    pub bounds: Aabb,
}

/// The triangles of the scenery while they are being collected.
#[derive(Default)]
struct SurfaceCollector {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    surfaces: Vec<Surface>,
    /// The mean colour of each image that has been needed, by its model and its index there.
    mean_colors: HashMap<(*const Model, usize), Vec3>,
}

impl SceneSurfaces {
    /// Returns `None` if nothing in `scenery` could block any light.
    pub fn new(scenery: &Scenery) -> Option<Self> {
        let mut collector = SurfaceCollector::default();
        for instance in &scenery.instances {
            collector.add(instance);
        }
        let SurfaceCollector { vertices, triangles, surfaces, .. } = collector;
        // The endless floor hides what is under it, such as the sides of a wide slab, and a probe there would see only sky.
        let lowest = Vec3::MIN.with_y(if scenery.floor_color.is_some() { 0.0 } else { f32::MIN });
        let mut corners = Vec::new();
        for (triangle, surface) in triangles.iter().zip(&surfaces) {
            let points = triangle.map(|corner| vertices[corner as usize]);
            if surface.normal.y < GROUND_NORMAL_Y && points.iter().any(|point| point.y > lowest.y + FLOOR_DEPTH_METRES)
            {
                corners.extend(points.map(|point| point.max(lowest)));
            }
        }
        let bounds = corners.into_iter().map(|corner| Aabb::point(corner.into())).reduce(Aabb::union)?;
        let floor = scenery.floor_color.map(|albedo| Surface {
            normal: Vec3::Y,
            albedo,
            emission: Vec3::ZERO,
            double_sided: false,
        });
        Some(Self { mesh: TriMesh::new(vertices, triangles).ok()?, surfaces, floor, bounds })
    }

    /// The first surface within `reach` of `origin` along the unit vector `direction`, with its distance.
    pub fn cast(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<(f32, &Surface)> {
        let to_floor = (origin.y + FLOOR_DEPTH_METRES) / -direction.y;
        let floor = self.floor.as_ref().filter(|_| direction.y < 0.0 && (0.0..reach).contains(&to_floor));
        let reach = if floor.is_some() { to_floor } else { reach };
        match self.mesh.cast_local_ray_and_get_normal(&Ray::new(origin, direction), reach, false) {
            Some(hit) => Some((hit.time_of_impact, &self.surfaces[hit.subshape as usize])),
            None => floor.map(|floor| (to_floor, floor)),
        }
    }
}

impl SurfaceCollector {
    /// Adds the opaque triangles of `instance`. Light is taken to pass through glass and leaves.
    fn add(&mut self, instance: &Instance) {
        let model = &instance.model;
        let mut first_vertex = self.vertices.len() as u32;
        model.visit_vertices(&instance.nodes, |vertex, _| self.vertices.push(vertex));
        for part in &model.parts {
            let winding = instance.nodes[part.node].matrix3.determinant().signum();
            for primitive in &model.meshes[part.mesh].primitives {
                for submesh in &primitive.submeshes {
                    let material = &model.materials[submesh.material];
                    if material.alpha != AlphaMode::Opaque {
                        continue;
                    }
                    let base = material.base_color.truncate()
                        * instance.tint
                        * self.mean_color(model, material, Slot::BaseColor);
                    let emissive = material.emissive * self.mean_color(model, material, Slot::Emissive);
                    for corners in submesh.indices.as_chunks::<3>().0 {
                        let triangle = corners.map(|corner| corner + first_vertex);
                        let [a, b, c] = triangle.map(|corner| self.vertices[corner as usize]);
                        let Some(normal) = ((b - a).cross(c - a) * winding).try_normalize() else { continue };
                        let color = base
                            * primitive.colors.get(corners[0] as usize).map_or(Vec3::ONE, |color| color.truncate());
                        let (albedo, emission) = match material.shading {
                            Shading::Unlit => (Vec3::ZERO, color),
                            _ => (color.clamp(Vec3::ZERO, Vec3::splat(MAX_ALBEDO)), emissive),
                        };
                        self.triangles.push(triangle);
                        self.surfaces.push(Surface { normal, albedo, emission, double_sided: material.double_sided });
                    }
                }
                first_vertex += primitive.positions.len() as u32;
            }
        }
    }

    /// The mean colour of the texture in `slot`, or white if there is none.
    fn mean_color(&mut self, model: &Arc<Model>, material: &Material, slot: Slot) -> Vec3 {
        let Some(texture) = material.textures[slot as usize] else { return Vec3::ONE };
        *self
            .mean_colors
            .entry((Arc::as_ptr(model), texture.image))
            .or_insert_with(|| mean_color(&model.images[texture.image]))
    }
}

/// The mean linear colour of `image`, judged from some of its texels. A damaged image counts as white, as it is drawn.
fn mean_color(image: &EncodedImage) -> Vec3 {
    /// This is a prime, so that the texels that are read do not line up.
    const STEP: usize = 61;

    let Ok(decoded) = image.decode() else { return Vec3::ONE };
    let pixels = decoded.into_rgb8();
    let colors =
        pixels.pixels().step_by(STEP).map(|texel| linear_from_srgb(Vec3::from(texel.0.map(f32::from)) / 255.0));
    let count = colors.len().max(1) as f32;
    colors.sum::<Vec3>() / count
}
