//! Packs an imported mesh into GPU buffers: vertices, indices, morph targets and skin weights.
//!
//! All the primitives of a mesh share one set of buffers, so one compute dispatch deforms the whole mesh.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, Format};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::culling::Aabb;
use crate::gpu::{Buffer, Upload, VertexAttribute, VertexStream};
use crate::import::{Influences, Mesh, Primitive, VertexDelta};

/// The attributes of a vertex that morphing and skinning change. The layout matches `Vertex` in `vertex.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct DeformableVertex {
    position: Vec3,
    /// The fraction of the vertex's skin weight that is on the wearer's head. It is 0 until skinning fills it in.
    head_weight: f32,
    /// A unit vector in signed normalised form. The fourth component is unused.
    normal: [i16; 4],
    /// A unit vector in signed normalised form, then the sign of the bitangent. All are 0 if the file has no tangent.
    tangent: [i16; 4],
}

/// The attributes of a vertex that no pose changes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StaticVertex {
    /// The first and second sets of texture coordinates.
    uvs: [[f32; 2]; 2],
    /// Linear RGBA in unsigned normalised form.
    color: [u16; 4],
}

/// How one morph target, at a weight of 1, changes one vertex. The layout matches `MorphDelta` in `morph.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MorphDelta {
    position: Vec3,
    target_index: u32,
    normal: Vec3,
    _padding: u32,
}

/// What differs between the instances of one draw.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceAttributes {
    /// The rows of the matrix from the vertices to the world. A skinned mesh is in world space already.
    pub rows: [Vec4; 3],
    pub tint: Vec3,
    /// Where the instance's vertices start in the buffer of [`DeformableVertex`], which the shader reads for itself.
    pub first_vertex: u32,
    /// What is added to each vertex's two sets of texture coordinates.
    pub uv_shift: Vec4,
}

/// The two vertex buffers that a mesh is drawn from. Their attributes match `Attributes` in `surface.wgsl`.
pub const VERTEX_STREAMS: [VertexStream; 2] = [
    VertexStream {
        stride: size_of::<StaticVertex>(),
        rate: vk::VertexInputRate::VERTEX,
        attributes: &[
            VertexAttribute { format: Format::R32G32B32A32_SFLOAT, offset: offset_of!(StaticVertex, uvs) },
            VertexAttribute { format: Format::R16G16B16A16_UNORM, offset: offset_of!(StaticVertex, color) },
        ],
    },
    VertexStream {
        stride: size_of::<InstanceAttributes>(),
        rate: vk::VertexInputRate::INSTANCE,
        attributes: &[
            VertexAttribute { format: Format::R32G32B32A32_SFLOAT, offset: 0 },
            VertexAttribute { format: Format::R32G32B32A32_SFLOAT, offset: size_of::<Vec4>() },
            VertexAttribute { format: Format::R32G32B32A32_SFLOAT, offset: 2 * size_of::<Vec4>() },
            VertexAttribute { format: Format::R32G32B32_SFLOAT, offset: offset_of!(InstanceAttributes, tint) },
            VertexAttribute { format: Format::R32_UINT, offset: offset_of!(InstanceAttributes, first_vertex) },
            VertexAttribute { format: Format::R32G32B32A32_SFLOAT, offset: offset_of!(InstanceAttributes, uv_shift) },
        ],
    },
];

/// A mesh on the GPU, which every instance of its model shares.
pub struct GpuMesh {
    pub vertex_count: usize,
    /// A [`DeformableVertex`] for each vertex, before any morphing or skinning.
    pub rest_vertices: Arc<Buffer>,
    /// A [`StaticVertex`] for each vertex.
    pub static_vertices: Arc<Buffer>,
    /// The 32-bit indices of all the primitives' triangles.
    pub indices: Arc<Buffer>,
    pub submeshes: Vec<GpuSubmesh>,
    /// The bounds of the rest vertices, in the mesh's space.
    pub bounds: Aabb,
    /// This is `None` if no morph target moves any vertex.
    pub morphs: Option<GpuMorphs>,
    /// This is `None` if no primitive has skin weights.
    pub skin_weights: Option<GpuSkinWeights>,
}

/// The triangles of a mesh that share a material.
pub struct GpuSubmesh {
    /// The submesh's entries in the mesh's index buffer.
    pub index_range: Range<u32>,
    /// An index into the model's materials.
    pub material: usize,
}

/// A mesh's morph targets, stored sparsely: each vertex lists only the targets that move it.
pub struct GpuMorphs {
    /// A `u32` for each vertex, and one more. Vertex `i` owns `deltas[first_delta[i]..first_delta[i + 1]]`.
    pub first_delta: Arc<Buffer>,
    /// Every [`MorphDelta`], grouped by vertex.
    pub deltas: Arc<Buffer>,
    /// For each target, the furthest that it moves any vertex at a weight of 1, in the mesh's space.
    pub max_displacements: Vec<f32>,
}

/// A mesh's skin weights.
///
/// The weights refer to a matrix palette. Entry 0 of the palette is the mesh's own node, which carries any primitive
/// that has no weights. The skin's joint `j` is entry `j + 1`.
pub struct GpuSkinWeights {
    /// [`Influences::MAX`] values for each vertex, as [`pack_influence`] makes them. Unused values are 0.
    pub influences: Arc<Buffer>,
    /// An item for each entry of the palette that moves any vertex.
    pub joint_bounds: Vec<JointBounds>,
}

/// The bounds of the vertices that one joint moves, at rest and in the mesh's space.
pub struct JointBounds {
    pub palette_index: usize,
    pub bounds: Aabb,
}

impl GpuMesh {
    /// Creates the mesh's buffers, and stages their contents in `upload`.
    pub fn new(upload: &mut Upload, mesh: &Mesh) -> Result<Self> {
        let mut rest_vertices = Vec::new();
        let mut static_vertices = Vec::new();
        let mut indices = Vec::new();
        let mut submeshes = Vec::new();
        let mut bounds = Aabb::EMPTY;
        for primitive in &mesh.primitives {
            let first_vertex = rest_vertices.len() as u32;
            for submesh in &primitive.submeshes {
                let first_index = indices.len() as u32;
                indices.extend(submesh.indices.iter().map(|index| index + first_vertex));
                submeshes
                    .push(GpuSubmesh { index_range: first_index..indices.len() as u32, material: submesh.material });
            }
            for (vertex, &position) in primitive.positions.iter().enumerate() {
                rest_vertices.push(DeformableVertex::new(primitive, vertex));
                static_vertices.push(StaticVertex::new(primitive, vertex));
                bounds = bounds.union(Aabb::point(position.into()));
            }
        }
        let vertex_count = rest_vertices.len();
        Ok(Self {
            vertex_count,
            rest_vertices: upload.buffer("a mesh's vertices", &rest_vertices)?,
            static_vertices: upload.buffer("a mesh's texture coordinates", &static_vertices)?,
            indices: upload.buffer("a mesh's indices", &indices)?,
            submeshes,
            bounds,
            morphs: GpuMorphs::new(upload, mesh, vertex_count)?,
            skin_weights: GpuSkinWeights::new(upload, mesh)?,
        })
    }
}

impl DeformableVertex {
    fn new(primitive: &Primitive, vertex: usize) -> Self {
        let to_snorm = |direction: Vec4| (direction * f32::from(i16::MAX)).round().as_i16vec4().to_array();
        let normal = primitive.normals[vertex].normalize_or(Vec3::Y).extend(0.0);
        let mut tangent = Vec4::ZERO;
        if let Some(given) = primitive.tangents.get(vertex)
            && let Some(unit) = given.truncate().try_normalize()
        {
            tangent = unit.extend(given.w.signum());
        }
        Self {
            position: primitive.positions[vertex],
            head_weight: 0.0,
            normal: to_snorm(normal),
            tangent: to_snorm(tangent),
        }
    }
}

impl StaticVertex {
    /// Missing texture coordinates become zero, and a missing colour becomes white.
    fn new(primitive: &Primitive, vertex: usize) -> Self {
        let color = primitive.colors.get(vertex).copied().unwrap_or(Vec4::ONE);
        Self {
            uvs: primitive.uvs.each_ref().map(|set| set.get(vertex).copied().unwrap_or_default().to_array()),
            color: (color * f32::from(u16::MAX)).round().as_u16vec4().to_array(),
        }
    }
}

impl GpuMorphs {
    /// Groups the deltas by vertex with a counting sort, so that one shader thread can gather all those of a vertex.
    fn new(upload: &mut Upload, mesh: &Mesh, vertex_count: usize) -> Result<Option<Self>> {
        // Count each vertex's deltas. A running total then turns each count into the end of that vertex's run.
        let mut first_delta = vec![0_u32; vertex_count + 1];
        visit_deltas(mesh, |vertex, _| first_delta[vertex] += 1);
        let mut delta_count = 0;
        for entry in &mut first_delta {
            delta_count += *entry;
            *entry = delta_count;
        }
        if delta_count == 0 {
            return Ok(None);
        }

        // Each run is filled backwards, so that its entry in `first_delta` ends up at the run's start.
        let mut deltas = vec![MorphDelta::zeroed(); delta_count as usize];
        let mut max_displacements = vec![0.0_f32; mesh.target_names.len()];
        visit_deltas(mesh, |vertex, delta| {
            first_delta[vertex] -= 1;
            deltas[first_delta[vertex] as usize] = delta;
            let furthest = &mut max_displacements[delta.target_index as usize];
            *furthest = furthest.max(delta.position.length());
        });
        Ok(Some(Self {
            first_delta: upload.buffer("a mesh's morph offsets", &first_delta)?,
            deltas: upload.buffer("a mesh's morph targets", &deltas)?,
            max_displacements,
        }))
    }
}

/// Calls `visit` with every morph delta of `mesh`, and the index within the whole mesh of the vertex that it moves.
fn visit_deltas(mesh: &Mesh, mut visit: impl FnMut(usize, MorphDelta)) {
    let mut first_vertex = 0;
    for primitive in &mesh.primitives {
        for (target_index, target) in (0..).zip(&primitive.targets) {
            for &VertexDelta { vertex, position, normal } in &target.deltas {
                visit(first_vertex + vertex as usize, MorphDelta { position, target_index, normal, _padding: 0 });
            }
        }
        first_vertex += primitive.positions.len();
    }
}

impl GpuSkinWeights {
    fn new(upload: &mut Upload, mesh: &Mesh) -> Result<Option<Self>> {
        if mesh.primitives.iter().all(|primitive| primitive.influences.is_empty()) {
            return Ok(None);
        }
        // This list is indexed like the palette, and grows as joints are met.
        let mut palette_bounds = Vec::new();
        let mut grow_bounds = |palette_index: usize, position: Vec3| {
            if palette_bounds.len() <= palette_index {
                palette_bounds.resize(palette_index + 1, Aabb::EMPTY);
            }
            palette_bounds[palette_index] = palette_bounds[palette_index].union(Aabb::point(position.into()));
        };

        let mut influences = Vec::new();
        for primitive in &mesh.primitives {
            for (vertex, &position) in primitive.positions.iter().enumerate() {
                let mut packed = [0_u32; Influences::MAX];
                if let Some(given) = primitive.influences.get(vertex) {
                    for (slot, (joint, weight)) in packed.iter_mut().zip(given.iter()) {
                        *slot = pack_influence(joint + 1, weight);
                        grow_bounds(joint + 1, position);
                    }
                } else {
                    // A vertex with no weights follows the mesh's own node.
                    packed[0] = pack_influence(0, 1.0);
                    grow_bounds(0, position);
                }
                influences.push(packed);
            }
        }

        let mut joint_bounds = Vec::new();
        for (palette_index, bounds) in palette_bounds.into_iter().enumerate() {
            if !bounds.is_empty() {
                joint_bounds.push(JointBounds { palette_index, bounds });
            }
        }
        Ok(Some(Self { influences: upload.buffer("a mesh's skin weights", &influences)?, joint_bounds }))
    }
}

/// Puts `palette_index` in the high 16 bits, and `weight`, which runs from 0 to 1, in the low 16 bits.
fn pack_influence(palette_index: usize, weight: f32) -> u32 {
    let weight = (weight * f32::from(u16::MAX)).round() as u16;
    ((palette_index as u32) << 16) | u32::from(weight)
}
