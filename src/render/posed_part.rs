//! Tracks the pose of one part of one instance: its morph weights, its joint matrices and its bounds.
//!
//! A part is a mesh attached to one of a model's nodes. This file works on the CPU, and `deform` then computes the
//! vertices on the GPU.

use std::sync::Arc;

use anyhow::Result;
use glam::{Affine3A, Mat3, Mat4};

use super::culling::Aabb;
use super::mesh::GpuMesh;
use super::model::GpuModel;
use super::vertex_pool::VertexRun;
use crate::gpu::{BufferSlice, Gpu};
use crate::import::FirstPerson;
use crate::render_scene::Instance;

/// The output of either morphing or skinning, and the values that a compute shader derives that output from.
pub struct DeformedVertices<T> {
    pub inputs: Vec<T>,
    pub vertices: VertexRun,
    /// Whether the vertices need to be computed again.
    pub stale: bool,
}

impl<T: Copy + Default + PartialEq> DeformedVertices<T> {
    /// Creates the vertices of `mesh` for `instance_count` instances.
    fn for_instances(gpu: &Arc<Gpu>, input_count: usize, mesh: &GpuMesh, instance_count: usize) -> Result<Vec<Self>> {
        let runs = VertexRun::allocate(gpu, mesh.vertex_count, instance_count)?;
        Ok(runs
            .into_iter()
            .map(|vertices| Self { inputs: vec![T::default(); input_count], vertices, stale: true })
            .collect())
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
    wholly_on_head: bool,
    first_person: FirstPerson,
    /// The width of the widest outline among the mesh's materials.
    max_outline_metres: f32,
}

impl PosedPart {
    /// Creates part `part_index` of `model` for `count` instances. None has a pose until [`Self::update_pose`] is called.
    pub fn for_instances(gpu: &Arc<Gpu>, model: &GpuModel, part_index: usize, count: usize) -> Result<Vec<Self>> {
        let part = &model.source.parts[part_index];
        let mesh = &model.meshes[part.mesh];
        let mut morphed = Vec::new();
        if let Some(morphs) = &mesh.morphs {
            morphed = DeformedVertices::for_instances(gpu, morphs.max_displacements.len(), mesh, count)?;
        }
        let mut skinned = Vec::new();
        if let Some(skin) = part.skin
            && mesh.skin_weights.is_some()
        {
            let palette_size = 1 + model.source.skins[skin].joints.len();
            skinned = DeformedVertices::for_instances(gpu, palette_size, mesh, count)?;
        }
        let outlines = mesh.submeshes.iter().map(|submesh| model.materials[submesh.material].max_outline_metres);
        let max_outline_metres = outlines.fold(0.0, f32::max);
        let next_part = || Self {
            mesh: part.mesh,
            morphed: morphed.pop(),
            skinned: skinned.pop(),
            world_from_vertices: Affine3A::IDENTITY,
            bounds: Aabb::EMPTY,
            mirrored: false,
            wholly_on_head: false,
            first_person: part.first_person,
            max_outline_metres,
        };
        Ok(std::iter::repeat_with(next_part).take(count).collect())
    }

    /// Whether the part is drawn, in the eyes of the one who wears it or else in any other view.
    pub fn is_shown(&self, to_its_wearer: bool) -> bool {
        match self.first_person {
            FirstPerson::Auto => !(to_its_wearer && self.wholly_on_head),
            FirstPerson::Both => true,
            FirstPerson::OnlyOthers => !to_its_wearer,
            FirstPerson::OnlyWearer => to_its_wearer,
        }
    }

    /// Reads the current pose of part `part_index` from `instance`. `mesh` is the part's mesh.
    pub fn update_pose(&mut self, mesh: &GpuMesh, instance: &Instance, part_index: usize) {
        let part = &instance.model.parts[part_index];
        // A part that the file shows to its wearer is not clipped at the head.
        let is_head_node =
            |node: usize| part.first_person == FirstPerson::Auto && instance.head_nodes.get(node) == Some(&true);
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
            Some(morphed) => morphed.vertices.slice(),
            None => mesh.rest_vertices.whole(),
        }
    }

    /// Returns the vertices to draw, after any morphing and skinning, or `None` if those are the mesh's rest vertices.
    pub fn deformed_vertices(&self) -> Option<&VertexRun> {
        let skinned = self.skinned.as_ref().map(|skinned| &skinned.vertices);
        skinned.or(self.morphed.as_ref().map(|morphed| &morphed.vertices))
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
