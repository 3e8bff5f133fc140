//! Tracks the pose of one part of one instance: its morph weights, its joint matrices and its bounds.
//!
//! A part is a mesh attached to one of a model's nodes. This file works on the CPU, and `deform` then computes the
//! vertices on the GPU.

use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Mat3, Mat4};

use super::culling::Aabb;
use super::mesh::{DeformableVertex, GpuMesh};
use super::model::GpuModel;
use crate::gpu::{Buffer, BufferSlice, Gpu};
use crate::render_scene::Instance;

/// The output of either morphing or skinning, and the values that a compute shader derives that output from.
pub struct DeformedVertices<T> {
    pub inputs: Vec<T>,
    /// A [`DeformableVertex`] for each vertex of the mesh.
    pub vertices: Buffer,
    /// Whether the vertices need to be computed again.
    pub stale: bool,
}

impl<T: Copy + Default + PartialEq> DeformedVertices<T> {
    fn new(gpu: &Arc<Gpu>, name: &str, input_count: usize, mesh: &GpuMesh) -> Result<Self> {
        let vertices = Buffer::new(gpu, name, mesh.vertex_count * size_of::<DeformableVertex>())?;
        Ok(Self { inputs: vec![T::default(); input_count], vertices, stale: true })
    }

    /// Stores new inputs, and marks the vertices as stale if any input has changed.
    fn set_inputs(&mut self, inputs: impl Iterator<Item = T>) {
        for (stored, new) in self.inputs.iter_mut().zip(inputs) {
            if *stored != new {
                self.stale = true;
            }
            *stored = new;
        }
    }
}

/// One part of one instance, in its current pose.
pub struct PosedPart {
    /// An index into the model's meshes.
    pub mesh: usize,
    /// The morphed vertices, in the mesh's space, if the mesh has morph targets. The inputs are the targets' weights.
    pub morphed: Option<DeformedVertices<f32>>,
    /// The skinned vertices, in world space, if the part has a skin. The inputs are the matrix palette: an entry for
    /// the part's own node, and then one for each joint of the skin. See [`palette_entry`].
    pub skinned: Option<DeformedVertices<Mat4>>,
    /// The matrix that the vertex shader applies: the identity if the part is skinned, and otherwise its node's matrix.
    pub world_from_vertices: Affine3A,
    /// Conservative bounds of the posed part and its outline, in world space.
    pub bounds: Aabb,
    /// Whether the pose has a negative scale, which reverses the winding of the triangles.
    pub mirrored: bool,
    /// Whether only nodes of the wearer's head move the part, so that the wearer's own view can skip it.
    pub wholly_on_head: bool,
    /// The width of the widest outline among the mesh's materials.
    max_outline_metres: f32,
}

impl PosedPart {
    /// Creates the buffers for part `part_index` of `model`. The part has no pose until [`Self::update_pose`] is
    /// called.
    pub fn new(gpu: &Arc<Gpu>, model: &GpuModel, part_index: usize) -> Result<Self> {
        let part = &model.source.parts[part_index];
        let mesh = &model.meshes[part.mesh];
        let mut morphed = None;
        if let Some(morphs) = &mesh.morphs {
            let target_count = morphs.max_displacements.len();
            morphed = Some(DeformedVertices::new(gpu, "morphed vertices", target_count, mesh)?);
        }
        let mut skinned = None;
        if let Some(skin) = part.skin
            && mesh.skin_weights.is_some()
        {
            let palette_size = 1 + model.source.skins[skin].joints.len();
            skinned = Some(DeformedVertices::new(gpu, "skinned vertices", palette_size, mesh)?);
        }
        let outlines = mesh.primitives.iter().map(|primitive| model.materials[primitive.material].max_outline_metres);
        Ok(Self {
            mesh: part.mesh,
            morphed,
            skinned,
            world_from_vertices: Affine3A::IDENTITY,
            bounds: Aabb::EMPTY,
            mirrored: false,
            wholly_on_head: false,
            max_outline_metres: outlines.fold(0.0, f32::max),
        })
    }

    /// Reads the current pose of part `part_index` from `instance`. `mesh` is the part's mesh.
    pub fn update_pose(&mut self, mesh: &GpuMesh, instance: &Instance, part_index: usize) {
        let part = &instance.model.parts[part_index];
        let is_head_node = |node: usize| instance.head_nodes.get(node) == Some(&true);
        let morph_margin = self.update_morph_weights(mesh, &instance.morphs, part_index);

        if let Some(skinned) = &mut self.skinned
            && let Some(skin_weights) = &mesh.skin_weights
            && let Some(skin) = part.skin
        {
            let skin = &instance.model.skins[skin];
            let own_entry = palette_entry(instance.nodes[part.node], is_head_node(part.node));
            let joints = skin.joints.iter().zip(skin.matrices(&instance.nodes));
            let joint_entries = joints.map(|(&node, matrix)| palette_entry(matrix, is_head_node(node)));
            skinned.set_inputs(std::iter::once(own_entry).chain(joint_entries));
            // Skinning reads the morphed vertices, so it must run again whenever morphing does.
            skinned.stale |= self.morphed.as_ref().is_some_and(|morphed| morphed.stale);

            // A skinned vertex is a blend of the positions that its joints would give it, so it lies within the box
            // that encloses the posed bounds of every joint.
            let palette = &skinned.inputs;
            self.bounds = Aabb::EMPTY;
            self.wholly_on_head = true;
            for joint in &skin_weights.joint_bounds {
                let entry = palette[joint.palette_index];
                let posed_bounds = joint.bounds.grown(morph_margin).transformed(&Affine3A::from_mat4(entry));
                self.bounds = self.bounds.union(posed_bounds);
                // This element is the head flag that `palette_entry` sets.
                self.wholly_on_head &= entry.x_axis.w > 0.0;
            }
            // The whole part takes its winding from the first joint that moves any vertex. The determinant is that of
            // the 3x3 matrix, so the head flag does not affect it.
            let first_entry = skin_weights.joint_bounds.first().map(|joint| palette[joint.palette_index]);
            self.mirrored = first_entry.is_some_and(|entry| Mat3::from_mat4(entry).determinant() < 0.0);
        } else {
            self.world_from_vertices = instance.nodes[part.node];
            self.bounds = mesh.bounds.grown(morph_margin).transformed(&self.world_from_vertices);
            self.mirrored = self.world_from_vertices.matrix3.determinant() < 0.0;
            self.wholly_on_head = is_head_node(part.node);
        }
        self.bounds = self.bounds.grown(self.max_outline_metres);
    }

    /// Stores the part's morph weights, and returns the furthest that they can move a vertex, in the mesh's space.
    fn update_morph_weights(&mut self, mesh: &GpuMesh, weights_by_part: &[Vec<f32>], part_index: usize) -> f32 {
        let Some(morphed) = &mut self.morphed else { return 0.0 };
        let Some(morphs) = &mesh.morphs else { return 0.0 };
        let finite_or_zero = |&weight: &f32| if weight.is_finite() { weight } else { 0.0 };
        morphed.set_inputs(weights_by_part[part_index].iter().map(finite_or_zero));
        morphed.inputs.iter().zip(&morphs.max_displacements).map(|(weight, distance)| weight.abs() * distance).sum()
    }

    /// Whether the part must be morphed or skinned again before it is drawn.
    pub fn is_stale(&self) -> bool {
        self.morphed.as_ref().is_some_and(|morphed| morphed.stale)
            || self.skinned.as_ref().is_some_and(|skinned| skinned.stale)
    }

    /// Returns the vertices after any morphing and before skinning.
    pub fn unskinned_vertices(&self, mesh: &GpuMesh) -> BufferSlice {
        match &self.morphed {
            Some(morphed) => morphed.vertices.whole(),
            None => mesh.rest_vertices.whole(),
        }
    }

    /// Returns the vertices to draw, after any morphing and skinning.
    pub fn final_vertices(&self, mesh: &GpuMesh) -> BufferSlice {
        match &self.skinned {
            Some(skinned) => skinned.vertices.whole(),
            None => self.unskinned_vertices(mesh),
        }
    }
}

/// Returns a skinning matrix as `skin.wgsl` reads it.
///
/// An affine matrix has no use for the w of its first column, so that element holds a flag: 1 if the node belongs to
/// the wearer's head. Blending a vertex's matrices then also gives the fraction of its weight that is on the head.
fn palette_entry(world_from_mesh: Affine3A, is_head_node: bool) -> Mat4 {
    let mut entry = Mat4::from(world_from_mesh);
    entry.x_axis.w = if is_head_node { 1.0 } else { 0.0 };
    entry
}
