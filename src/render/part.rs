//! One mesh of one instance: its pose, its bounds, and the vertices that follow from that pose.

use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Mat3, Mat4};

use super::bounds::Bounds;
use super::mesh::{GpuMesh, Vertex};
use super::model::GpuModel;
use crate::gpu::{Buffer, Gpu, Span};
use crate::render_scene::Instance;

/// Vertices that a compute shader derives from `inputs`.
pub struct Derived<T> {
    pub inputs: Vec<T>,
    pub vertices: Buffer,
    /// Whether the inputs have changed since the vertices were written.
    pub stale: bool,
}

impl<T: Copy + Default + PartialEq> Derived<T> {
    fn new(gpu: &Arc<Gpu>, name: &str, inputs: usize, mesh: &GpuMesh) -> Result<Self> {
        let vertices = Buffer::new(gpu, name, mesh.vertex_count * size_of::<Vertex>())?;
        Ok(Self { inputs: vec![T::default(); inputs], vertices, stale: true })
    }

    fn set(&mut self, inputs: impl Iterator<Item = T>) {
        for (old, new) in self.inputs.iter_mut().zip(inputs) {
            self.stale |= std::mem::replace(old, new) != new;
        }
    }
}

pub struct PosedPart {
    pub mesh: usize,
    /// From the morph weights, in the mesh's space.
    pub morphed: Option<Derived<f32>>,
    /// From the joints as `skin.wgsl` wants them, in the world.
    pub skinned: Option<Derived<Mat4>>,
    pub world_from_vertices: Affine3A,
    pub bounds: Bounds,
    /// Whether the pose turns the triangles inside out.
    pub mirrored: bool,
    /// Whether all of it moves with the wearer's head.
    pub on_head: bool,
    outline_reach_metres: f32,
}

impl PosedPart {
    pub fn new(gpu: &Arc<Gpu>, model: &GpuModel, index: usize) -> Result<Self> {
        let part = &model.source.parts[index];
        let mesh = &model.meshes[part.mesh];
        let morphs = mesh.morphs.as_ref().map(|morphs| morphs.reaches.len());
        let joints = part.skin.filter(|_| mesh.weights.is_some()).map(|skin| model.source.skins[skin].joints.len() + 1);
        let outlines = mesh.primitives.iter().map(|(_, material)| model.materials[*material].outline_reach_metres);
        Ok(Self {
            mesh: part.mesh,
            morphed: morphs.map(|count| Derived::new(gpu, "morphed vertices", count, mesh)).transpose()?,
            skinned: joints.map(|count| Derived::new(gpu, "skinned vertices", count, mesh)).transpose()?,
            world_from_vertices: Affine3A::IDENTITY,
            bounds: Bounds::EMPTY,
            mirrored: false,
            on_head: false,
            outline_reach_metres: outlines.fold(0.0, f32::max),
        })
    }

    /// Takes the pose of part `index` of `instance`.
    pub fn pose(&mut self, mesh: &GpuMesh, instance: &Instance, index: usize) {
        let part = &instance.model.parts[index];
        let on_head = |node: usize| instance.head_nodes.get(node) == Some(&true);

        let mut morph_reach = 0.0;
        if let Some((morphed, morphs)) = self.morphed.as_mut().zip(mesh.morphs.as_ref()) {
            morphed.set(instance.morphs[index].iter().map(|&weight| if weight.is_finite() { weight } else { 0.0 }));
            morph_reach = morphed.inputs.iter().zip(&morphs.reaches).map(|(weight, reach)| weight.abs() * reach).sum();
        }

        if let (Some(skinned), Some(weights), Some(skin)) = (&mut self.skinned, &mesh.weights, part.skin) {
            let skin = &instance.model.skins[skin];
            let joints = skin.joints.iter().copied().zip(skin.matrices(&instance.nodes));
            skinned.set([(part.node, instance.nodes[part.node])].into_iter().chain(joints).map(|(node, matrix)| {
                let matrix = Mat4::from(matrix);
                Mat4::from_cols(matrix.x_axis.with_w(on_head(node).into()), matrix.y_axis, matrix.z_axis, matrix.w_axis)
            }));
            skinned.stale |= self.morphed.as_ref().is_some_and(|morphed| morphed.stale);

            // A skinned vertex is a blend of where each of its joints would put it, so it lies within their boxes.
            let used = weights.joint_bounds.iter().map(|&(joint, bounds)| (skinned.inputs[joint], bounds));
            self.bounds = (used.clone())
                .map(|(matrix, bounds)| bounds.grown(morph_reach).transformed(&Affine3A::from_mat4(matrix)))
                .fold(Bounds::EMPTY, Bounds::union);
            // The last row holds the head's mark, and must stay out of the determinant.
            self.mirrored = used.clone().next().is_some_and(|(matrix, _)| Mat3::from_mat4(matrix).determinant() < 0.0);
            self.on_head = used.clone().all(|(matrix, _)| matrix.x_axis.w > 0.0);
        } else {
            self.world_from_vertices = instance.nodes[part.node];
            self.bounds = mesh.bounds.grown(morph_reach).transformed(&self.world_from_vertices);
            self.mirrored = self.world_from_vertices.matrix3.determinant() < 0.0;
            self.on_head = on_head(part.node);
        }
        self.bounds = self.bounds.grown(self.outline_reach_metres);
    }

    pub fn is_stale(&self) -> bool {
        self.morphed.as_ref().is_some_and(|it| it.stale) || self.skinned.as_ref().is_some_and(|it| it.stale)
    }

    /// Before skinning.
    pub fn unposed(&self, mesh: &GpuMesh) -> Span {
        self.morphed.as_ref().map_or(mesh.rest.all(), |morphed| morphed.vertices.all())
    }

    pub fn vertices(&self, mesh: &GpuMesh) -> Span {
        self.skinned.as_ref().map_or(self.unposed(mesh), |skinned| skinned.vertices.all())
    }
}
