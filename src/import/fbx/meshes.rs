//! Reading an FBX file's meshes, with their skins and blend shapes.
//!
//! FBX gives positions, skin weights and blend shapes for each *control point*, but normals and texture coordinates for
//! each *corner* of a polygon. A vertex is made for each different corner of a control point.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use glam::{Affine3A, DAffine3, DVec2, DVec4, Vec2, Vec3, Vec4};

use super::to_vec3;
use crate::import::{Influences, Mesh, Model, MorphTarget, Part, Primitive, Skin, Submesh, VertexDelta};
use crate::io::limits::{self, Budget};

/// Roughly the memory that one vertex takes with all its attributes, at rest and posed.
const VERTEX_BYTES: usize = 128;

/// Adds the mesh of `node`, if it has one, to `model`, whose materials must have been read.
pub fn add_part(node: &ufbx::Node, model: &mut Model, budget: &Budget) -> Result<()> {
    let Some(mesh) = node.mesh.as_ref().filter(|mesh| mesh.num_triangles > 0) else { return Ok(()) };
    budget.spend(3 * mesh.num_triangles * size_of::<u32>())?;
    let mut builder = PrimitiveBuilder::new(mesh, budget);
    // The model's last material is the default one.
    let default_material = model.materials.len() - 1;
    for (index, polygons) in mesh.material_parts.iter().enumerate().filter(|(_, polygons)| polygons.num_triangles > 0) {
        let material =
            node.materials.get(index).map_or(default_material, |material| material.element.typed_id as usize);
        builder.add_submesh(polygons, material)?;
    }

    let mut part = Part::new(node.element.typed_id as usize, model.meshes.len());
    if let Some(deformer) = mesh.skin_deformers.first().filter(|deformer| !deformer.clusters.is_empty()) {
        part.skin = Some(model.skins.len());
        model.skins.push(read_skin(deformer, part.node, budget)?);
        builder.add_influences(deformer)?;
    }
    let mut target_names = Vec::new();
    for channel in mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
        // A channel may pass through in-between shapes, of which only the last is kept.
        if let Some(shape) = &channel.target_shape {
            limits::NAME.check(channel.element.name.len())?;
            builder.add_target(shape)?;
            target_names.push(channel.element.name.to_string());
            part.weights.push(channel.weight as f32);
        }
    }
    model.meshes.push(Mesh { primitives: vec![builder.primitive], target_names });
    model.parts.push(part);
    Ok(())
}

/// Reads a skin. A cluster, which is FBX's word for a joint, follows `mesh_node` if it has no bone.
fn read_skin(deformer: &ufbx::SkinDeformer, mesh_node: usize, budget: &Budget) -> Result<Skin> {
    limits::JOINTS.check(deformer.clusters.len())?;
    budget.spend(2 * deformer.clusters.len() * size_of::<Affine3A>())?;
    let mut skin = Skin::default();
    for cluster in &deformer.clusters {
        let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = cluster.geometry_to_bone;
        let joint_from_mesh = DAffine3::from_cols_array(&[m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23]);
        skin.joints.push(cluster.bone_node.as_ref().map_or(mesh_node, |bone| bone.element.typed_id as usize));
        skin.joint_from_mesh.push(joint_from_mesh.as_affine3a());
    }
    Ok(skin)
}

struct PrimitiveBuilder<'a> {
    mesh: &'a ufbx::Mesh,
    budget: &'a Budget,
    primitive: Primitive,
    /// The vertex for each control point and the bits of its corner's normal, texture coordinates and colour.
    known_corners: HashMap<(u32, [u32; 9]), u32>,
    /// The control point of each vertex.
    control_points: Vec<u32>,
    /// The vertices of each control point.
    vertices: HashMap<u32, Vec<u32>>,
}

impl<'a> PrimitiveBuilder<'a> {
    fn new(mesh: &'a ufbx::Mesh, budget: &'a Budget) -> Self {
        Self {
            mesh,
            budget,
            primitive: Primitive::default(),
            known_corners: HashMap::new(),
            control_points: Vec::new(),
            vertices: HashMap::new(),
        }
    }

    fn add_submesh(&mut self, polygons: &ufbx::MeshPart, material: usize) -> Result<()> {
        let mut indices = Vec::new();
        let mut corners = vec![0; 3 * self.mesh.max_face_triangles];
        for &polygon in polygons.face_indices.iter() {
            let triangle_count = self.mesh.triangulate_face(&mut corners, self.mesh.faces[polygon as usize]) as usize;
            for &corner in &corners[..3 * triangle_count] {
                indices.push(self.vertex_at(corner as usize)?);
            }
        }
        self.primitive.submeshes.push(Submesh { indices, material });
        Ok(())
    }

    /// The index of the vertex for a polygon's `corner`, which is added if no earlier corner was the same.
    fn vertex_at(&mut self, corner: usize) -> Result<u32> {
        let mesh = self.mesh;
        let control_point = mesh.vertex_indices[corner];
        let normal = finite_vec3(mesh.vertex_normal[corner]);
        // V runs upwards in FBX and downwards in glTF.
        let uv = mesh.vertex_uv.exists.then(|| mesh.vertex_uv[corner]).map(|uv| DVec2::new(uv.x, 1.0 - uv.y).as_vec2());
        let uv = uv.map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO });
        let color = mesh.vertex_color.exists.then(|| mesh.vertex_color[corner]);
        let color =
            color.map(|color| DVec4::new(color.x, color.y, color.z, color.w).as_vec4().max(Vec4::ZERO).min(Vec4::ONE));

        let mut attributes = [0.0; 9];
        normal.write_to_slice(&mut attributes);
        uv.unwrap_or_default().write_to_slice(&mut attributes[3..]);
        color.unwrap_or_default().write_to_slice(&mut attributes[5..]);
        let new_vertex = self.control_points.len() as u32;
        let vertex = *self.known_corners.entry((control_point, attributes.map(f32::to_bits))).or_insert(new_vertex);
        if vertex == new_vertex {
            self.budget.spend(VERTEX_BYTES)?;
            self.control_points.push(control_point);
            self.vertices.entry(control_point).or_default().push(vertex);
            self.primitive.positions.push(finite_vec3(mesh.vertex_position[corner]));
            self.primitive.normals.push(normal);
            self.primitive.uvs[0].extend(uv);
            self.primitive
                .colors
                .extend(color.map(|color| crate::math::linear_from_srgb(color.truncate()).extend(color.w)));
        }
        Ok(vertex)
    }

    fn add_influences(&mut self, deformer: &ufbx::SkinDeformer) -> Result<()> {
        let mut pairs = Vec::new();
        for &control_point in &self.control_points {
            ensure!((control_point as usize) < deformer.vertices.len(), "its skin is damaged; export it again");
            let weighted = &deformer.vertices[control_point as usize];
            // The weights come heaviest first.
            let weights = deformer
                .weights
                .iter()
                .skip(weighted.weight_begin as usize)
                .take((weighted.num_weights as usize).min(Influences::MAX));
            pairs.clear();
            pairs.extend(weights.map(|weight| (weight.cluster_index as u16, (weight.weight as f32).clamp(0.0, 1.0))));
            self.primitive.influences.push(Influences::new(&mut pairs));
        }
        Ok(())
    }

    fn add_target(&mut self, shape: &ufbx::BlendShape) -> Result<()> {
        let mut deltas = Vec::new();
        for (index, (control_point, &offset)) in
            shape.offset_vertices.iter().zip(shape.position_offsets.iter()).enumerate()
        {
            let vertices = self.vertices.get(control_point).map_or(&[][..], Vec::as_slice);
            self.budget.spend(vertices.len().max(1) * size_of::<VertexDelta>())?;
            let position = finite_vec3(offset);
            let normal = shape.normal_offsets.get(index).map_or(Vec3::ZERO, |&offset| finite_vec3(offset));
            deltas.extend(vertices.iter().map(|&vertex| VertexDelta { vertex, position, normal }));
        }
        deltas.retain(|delta| delta.position != Vec3::ZERO || delta.normal != Vec3::ZERO);
        deltas.sort_by_key(|delta| delta.vertex);
        deltas.dedup_by_key(|delta| delta.vertex);
        self.primitive.targets.push(MorphTarget { deltas });
        Ok(())
    }
}

/// Converts a vector. One that is not finite becomes zero, as in glTF.
fn finite_vec3(vector: ufbx::Vec3) -> Vec3 {
    Some(to_vec3(vector)).filter(|vector| vector.is_finite()).unwrap_or_default()
}
