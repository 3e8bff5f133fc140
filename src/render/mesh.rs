//! A mesh on the GPU, with all its primitives in one set of buffers.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use ash::vk::{self, Format};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};

use super::bounds::Bounds;
use crate::gpu::{Buffer, Stream, Upload};
use crate::import::{Mesh, Primitive};

/// `Vertex` of `vertex.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    position: Vec3,
    head_share: f32,
    normal: [i16; 4],
    tangent: [i16; 4],
}

/// The part of a vertex that no pose changes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Paint {
    uvs: [[f32; 2]; 2],
    color: [u16; 4],
}

/// `Delta` of `morph.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Delta {
    position: Vec3,
    morph: u32,
    normal: Vec3,
    _padding: u32,
}

/// `Attributes` of `surface.wgsl`.
pub const STREAMS: [Stream; 2] = [
    Stream {
        stride: size_of::<Vertex>(),
        rate: vk::VertexInputRate::VERTEX,
        attributes: &[
            (Format::R32G32B32A32_SFLOAT, 0),
            (Format::R16G16B16A16_SNORM, 16),
            (Format::R16G16B16A16_SNORM, 24),
        ],
    },
    Stream {
        stride: size_of::<Paint>(),
        rate: vk::VertexInputRate::VERTEX,
        attributes: &[(Format::R32G32B32A32_SFLOAT, 0), (Format::R16G16B16A16_UNORM, 16)],
    },
];

pub struct GpuMesh {
    pub vertex_count: usize,
    pub rest: Arc<Buffer>,
    pub paint: Arc<Buffer>,
    pub indices: Arc<Buffer>,
    /// Each primitive's indices and material.
    pub primitives: Vec<(Range<u32>, usize)>,
    pub bounds: Bounds,
    pub morphs: Option<Morphs>,
    pub weights: Option<Weights>,
}

pub struct Morphs {
    pub first_delta: Arc<Buffer>,
    pub deltas: Arc<Buffer>,
    /// The farthest that each target moves a vertex.
    pub reaches: Vec<f32>,
}

/// Joints are counted from 1 here. Joint 0 is the mesh's own node, which carries any primitive that has no weights.
pub struct Weights {
    pub influences: Arc<Buffer>,
    /// Each joint that moves anything, and the box round what it moves.
    pub joint_bounds: Vec<(usize, Bounds)>,
}

impl GpuMesh {
    pub fn new(upload: &mut Upload, mesh: &Mesh) -> Result<Self> {
        let (mut indices, mut primitives, mut vertex_count) = (Vec::new(), Vec::new(), 0);
        for primitive in &mesh.primitives {
            let first = indices.len() as u32;
            indices.extend(primitive.indices.iter().map(|index| index + vertex_count as u32));
            primitives.push((first..indices.len() as u32, primitive.material));
            vertex_count += primitive.positions.len();
        }
        let points = vertices(mesh).map(|(primitive, at)| Bounds::point(primitive.positions[at].into()));
        Ok(Self {
            vertex_count,
            rest: upload.buffer("a mesh's vertices", &vertices(mesh).map(vertex).collect::<Vec<_>>())?,
            paint: upload.buffer("a mesh's texture coordinates", &vertices(mesh).map(paint).collect::<Vec<_>>())?,
            indices: upload.buffer("a mesh's indices", &indices)?,
            primitives,
            bounds: points.fold(Bounds::EMPTY, Bounds::union),
            morphs: Morphs::new(upload, mesh, vertex_count)?,
            weights: Weights::new(upload, mesh)?,
        })
    }
}

fn vertices(mesh: &Mesh) -> impl Iterator<Item = (&Primitive, usize)> {
    mesh.primitives.iter().flat_map(|primitive| (0..primitive.positions.len()).map(move |at| (primitive, at)))
}

fn vertex((primitive, at): (&Primitive, usize)) -> Vertex {
    let pack = |direction: Vec4| (direction * f32::from(i16::MAX)).round().as_i16vec4().to_array();
    let tangent = |given: &Vec4| given.truncate().try_normalize().map(|unit| unit.extend(given.w.signum()));
    Vertex {
        position: primitive.positions[at],
        head_share: 0.0,
        normal: pack(primitive.normals[at].normalize_or(Vec3::Y).extend(0.0)),
        tangent: pack(primitive.tangents.get(at).and_then(tangent).unwrap_or_default()),
    }
}

fn paint((primitive, at): (&Primitive, usize)) -> Paint {
    let color = primitive.colors.get(at).copied().unwrap_or(Vec4::ONE);
    Paint {
        uvs: primitive.uvs.each_ref().map(|uvs| uvs.get(at).copied().unwrap_or_default().to_array()),
        color: (color * f32::from(u16::MAX)).round().as_u16vec4().to_array(),
    }
}

impl Morphs {
    /// Sorts the deltas by vertex, so that one shader thread can gather all of its own.
    fn new(upload: &mut Upload, mesh: &Mesh, vertex_count: usize) -> Result<Option<Self>> {
        let visit = |each: &mut dyn FnMut(usize, Delta)| {
            let mut first_vertex = 0;
            for primitive in &mesh.primitives {
                for (morph, target) in (0..).zip(&primitive.targets) {
                    for &(vertex, position, normal) in &target.0 {
                        each(first_vertex + vertex as usize, Delta { position, morph, normal, _padding: 0 });
                    }
                }
                first_vertex += primitive.positions.len();
            }
        };
        let mut first_delta = vec![0_u32; vertex_count + 1];
        visit(&mut |vertex, _| first_delta[vertex] += 1);
        let mut total = 0;
        for entry in &mut first_delta {
            total += *entry;
            *entry = total;
        }
        if total == 0 {
            return Ok(None);
        }
        // Each entry is now the end of its run. Filling the run backwards leaves it at the start.
        let mut deltas = vec![Delta::zeroed(); total as usize];
        let mut reaches = vec![0.0_f32; mesh.target_names.len()];
        visit(&mut |vertex, delta| {
            first_delta[vertex] -= 1;
            deltas[first_delta[vertex] as usize] = delta;
            let reach = &mut reaches[delta.morph as usize];
            *reach = reach.max(delta.position.length());
        });
        let first_delta = upload.buffer("a mesh's morph offsets", &first_delta)?;
        Ok(Some(Self { first_delta, deltas: upload.buffer("a mesh's morph targets", &deltas)?, reaches }))
    }
}

impl Weights {
    fn new(upload: &mut Upload, mesh: &Mesh) -> Result<Option<Self>> {
        if mesh.primitives.iter().all(|primitive| primitive.influences.is_empty()) {
            return Ok(None);
        }
        let (mut packed, mut bounds) = (Vec::new(), Vec::new());
        for (primitive, at) in vertices(mesh) {
            let given = primitive.influences.get(at);
            let pairs = given.iter().flat_map(|given| given.iter()).map(|(joint, weight)| (joint + 1, weight));
            let mut slots = [0_u32; 8];
            for (slot, (joint, weight)) in slots.iter_mut().zip(pairs.chain(given.is_none().then_some((0, 1.0)))) {
                *slot = (joint as u32) << 16 | u32::from((weight * f32::from(u16::MAX)).round() as u16);
                bounds.resize(bounds.len().max(joint + 1), Bounds::EMPTY);
                bounds[joint] = bounds[joint].union(Bounds::point(primitive.positions[at].into()));
            }
            packed.push(slots);
        }
        let joint_bounds = bounds.into_iter().enumerate().filter(|(_, bounds)| !bounds.is_empty()).collect();
        Ok(Some(Self { influences: upload.buffer("a mesh's skin weights", &packed)?, joint_bounds }))
    }
}
