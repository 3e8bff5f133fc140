//! Records the instanced draw of one submesh.

use crate::import::Shading;
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Mat2, Mat4, Vec2, Vec2Swizzles, Vec4};

use super::bindings;
use super::culling::Aabb;
use super::instance_cache::CachedInstance;
use super::material::{GpuMaterial, TEXTURE_UNITS};
use super::mesh::{GpuMesh, GpuSubmesh, InstanceAttributes};
use super::model::GpuModel;
use super::posed_part::PosedPart;
use crate::gpu::{RenderPass, Resource};
use crate::render_scene::Instance;

/// The push constants of one draw. The layout matches `Draw` in `material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DrawConstants {
    /// The two columns of the instances' transform of texture coordinates.
    uv_axes: Vec4,
    /// The translation of the same transform.
    uv_offset: Vec2,
    lamp_bits: u32,
    is_body: u32,
}

/// An instance's transform of one material's texture coordinates, split by where it is applied.
pub struct UvPlacement {
    /// This is added to the vertices' coordinates, so instances that differ only in it still share a draw. Sliding eyes
    /// are like that.
    shift: Vec2,
    /// This follows each texture's own transform, and is the same for a whole draw.
    pub per_draw: Affine2,
}

impl UvPlacement {
    pub fn new(instance: &Instance, material_index: usize) -> Self {
        let transform = instance.uv_transforms[material_index];
        let material = &instance.model.materials[material_index];
        let is_shift = |transform: Affine2| transform.matrix2 == Mat2::IDENTITY;
        let spins = matches!(&material.shading, Shading::Toon(toon) if toon.uv_spin != 0.0);
        // A shift can go first only if all that it would follow are shifts too.
        if is_shift(transform)
            && !spins
            && material.textures.iter().flatten().all(|texture| is_shift(texture.transform))
        {
            Self { shift: transform.translation, per_draw: Affine2::IDENTITY }
        } else {
            Self { shift: Vec2::ZERO, per_draw: transform }
        }
    }
}

/// One submesh of one instance, as three indices: of an instance in the scene, of a part in that instance's model, and
/// of a submesh in that part's mesh.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct DrawItem {
    pub instance: usize,
    pub part: usize,
    pub submesh: usize,
}

/// Items that differ only in their pose and tint, and so are drawn together. There is at least one.
pub struct Batch<'a> {
    items: &'a [DrawItem],
    instances: &'a [Instance],
    cached: &'a [CachedInstance],
    model: &'a GpuModel,
    mesh: &'a GpuMesh,
    submesh: &'a GpuSubmesh,
}

impl<'a> Batch<'a> {
    pub fn new(items: &'a [DrawItem], instances: &'a [Instance], cached: &'a [CachedInstance]) -> Self {
        let first = items[0];
        let CachedInstance { model, parts } = &cached[first.instance];
        let mesh = &model.meshes[parts[first.part].mesh];
        Self { items, instances, cached, model, mesh, submesh: &mesh.submeshes[first.submesh] }
    }

    fn part(&self, item: DrawItem) -> &'a PosedPart {
        &self.cached[item.instance].parts[item.part]
    }

    pub fn material(&self) -> &'a GpuMaterial {
        &self.model.materials[self.submesh.material]
    }

    /// Whether the items have a negative scale, which reverses the winding of their triangles.
    pub fn is_mirrored(&self) -> bool {
        self.part(self.items[0]).mirrored
    }

    /// The bounds of all the items, in world space.
    pub fn bounds(&self) -> Aabb {
        self.items.iter().map(|&item| self.part(item).bounds).fold(Aabb::EMPTY, Aabb::union)
    }

    /// Binds the vertices, and the attributes of each instance.
    pub fn bind_geometry(&self, pass: &mut RenderPass) -> Result<()> {
        let attributes = pass.write(self.items.iter().map(|&item| {
            let part = self.part(item);
            let matrix = Mat4::from(part.world_from_vertices);
            InstanceAttributes {
                rows: [0, 1, 2].map(|row| matrix.row(row)),
                tint: self.instances[item.instance].tint,
                first_vertex: part.deformed_vertices().map_or(0, |run| run.first as u32),
                uv_shift: UvPlacement::new(&self.instances[item.instance], self.submesh.material).shift.xyxy(),
            }
        }))?;
        let vertices = self.part(self.items[0]).deformed_vertices().map_or(&self.mesh.rest_vertices, |run| &run.buffer);
        pass.bind(bindings::VERTICES, &[Resource::Buffer(vertices.whole())]);
        pass.bind_vertex_buffers([self.mesh.static_vertices.whole(), attributes]);
        Ok(())
    }

    /// Binds the material with its first `texture_count` textures. `lamp_bits` says which lamps reach the items.
    pub fn bind_material(&self, pass: &mut RenderPass, texture_count: usize, lamp_bits: u32) -> Result<()> {
        let instance = &self.instances[self.items[0].instance];
        let index = self.submesh.material;
        let mut color_changes = instance.color_changes.iter().filter(|bind| bind.material == index).peekable();
        let uniform = if color_changes.peek().is_some() {
            let mut changed = self.material().uniform;
            for bind in color_changes {
                changed.change_color(bind);
            }
            pass.write(std::iter::once(changed))?
        } else {
            self.model.material_uniform(index)
        };

        // The material's uniform comes first, followed by an image and a sampler for each texture.
        let mut resources = [Resource::Buffer(uniform); 1 + 2 * TEXTURE_UNITS];
        for (unit, texture) in self.material().textures[..texture_count].iter().enumerate() {
            resources[1 + 2 * unit] = Resource::Image(&texture.image);
            resources[2 + 2 * unit] = Resource::Sampler(&texture.sampler);
        }
        pass.bind(bindings::MATERIAL, &resources[..1 + 2 * texture_count]);

        let uv_transform = UvPlacement::new(instance, index).per_draw;
        pass.push_constants(&DrawConstants {
            uv_axes: uv_transform.matrix2.to_cols_array().into(),
            uv_offset: uv_transform.translation,
            lamp_bits,
            is_body: instance.is_body.into(),
        });
        Ok(())
    }

    /// Draws every item. The batch must be bound, and the pass's state set.
    pub fn draw(&self, pass: &mut RenderPass) {
        pass.draw_indexed(self.mesh.indices.whole(), self.submesh.index_range.clone(), self.items.len());
    }
}
