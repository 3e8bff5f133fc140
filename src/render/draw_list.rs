//! Finds the primitives that a view can see, sorts them into drawing order, and records the draw of each.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Mat4, Vec2, Vec4};
use strum::EnumCount;

use super::bindings;
use super::instance_cache::CachedInstance;
use super::material::GpuMaterial;
use super::mesh::{GpuMesh, GpuPrimitive};
use super::model::GpuModel;
use super::posed_part::PosedPart;
use super::view_context::ViewContext;
use crate::gpu::{BlendMode, RenderPass, Resource};
use crate::import::Slot;
use crate::render_scene::Instance;

/// The push constants of one draw. The layout matches `Draw` in `material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DrawConstants {
    world_from_vertices: Mat4,
    tint: Vec4,
    /// The two columns of the instance's transform of texture coordinates.
    uv_axes: Vec4,
    /// The translation of the same transform.
    uv_offset: Vec2,
    _padding: Vec2,
}

/// Identifies a [`DrawItem`] without borrowing the scene, by three indices: of an instance in the scene, of a part in
/// that instance's model, and of a primitive in that part's mesh.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct DrawItemId {
    instance: usize,
    part: usize,
    primitive: usize,
}

/// One primitive of one instance, with everything that is needed to draw it.
pub struct DrawItem<'a> {
    pub instance: &'a Instance,
    pub part: &'a PosedPart,
    model: &'a GpuModel,
    mesh: &'a GpuMesh,
    primitive: &'a GpuPrimitive,
    id: DrawItemId,
}

impl<'a> DrawItem<'a> {
    fn look_up(id: DrawItemId, instances: &'a [Instance], cached: &'a [CachedInstance]) -> Self {
        let CachedInstance { model, parts } = &cached[id.instance];
        let part = &parts[id.part];
        let mesh = &model.meshes[part.mesh];
        Self { instance: &instances[id.instance], part, model, mesh, primitive: &mesh.primitives[id.primitive], id }
    }

    pub fn material(&self) -> &'a GpuMaterial {
        &self.model.materials[self.primitive.material]
    }

    pub fn triangle_count(&self) -> usize {
        self.primitive.index_range.len() / 3
    }

    /// Binds the item's material, push constants and vertex buffers.
    pub fn bind(&self, pass: &mut RenderPass) {
        // The material's uniform comes first, followed by an image and a sampler for each texture slot.
        let uniform = Resource::Buffer(self.model.material_uniform(self.primitive.material));
        let mut resources = [uniform; 1 + 2 * Slot::COUNT];
        for (slot, texture) in self.material().textures.iter().enumerate() {
            resources[1 + 2 * slot] = Resource::Image(&texture.image);
            resources[2 + 2 * slot] = Resource::Sampler(&texture.sampler);
        }
        pass.bind(bindings::MATERIAL, &resources);

        let uv_transform = self.instance.uv_transforms.get(self.primitive.material).unwrap_or(&Affine2::IDENTITY);
        pass.push_constants(&DrawConstants {
            world_from_vertices: self.part.world_from_vertices.into(),
            tint: self.instance.tint.extend(1.0),
            uv_axes: uv_transform.matrix2.to_cols_array().into(),
            uv_offset: uv_transform.translation,
            _padding: Vec2::ZERO,
        });
        pass.bind_vertex_buffers([self.part.final_vertices(self.mesh), self.mesh.static_vertices.whole()]);
    }

    /// Draws the item's triangles. The item must be bound, and the pass's state set.
    pub fn draw(&self, pass: &mut RenderPass) {
        pass.draw_indexed(self.mesh.indices.whole(), self.primitive.index_range.clone());
    }
}

/// Returns the items that survive culling against `view`, in the scene's order.
///
/// `cached` holds the renderer's state for each of `instances`, at the same index.
pub fn visible_items<'a>(
    view: &ViewContext,
    instances: &'a [Instance],
    cached: &'a [CachedInstance],
) -> impl Iterator<Item = DrawItem<'a>> {
    let shows_instance = move |instance: &Instance| !view.is_cutout() || instance.foreground;
    let shows_part = move |part: &PosedPart| view.sees(part.bounds) && !(part.wholly_on_head && view.hides_head());
    let items_of_part = move |instance: usize, part: usize| {
        let CachedInstance { model, parts } = &cached[instance];
        let primitive_count = model.meshes[parts[part].mesh].primitives.len();
        (0..primitive_count)
            .map(move |primitive| DrawItem::look_up(DrawItemId { instance, part, primitive }, instances, cached))
    };
    let items_of_instance = move |instance: usize| {
        let parts = &cached[instance].parts;
        (0..parts.len())
            .filter(move |&part| shows_part(&parts[part]))
            .flat_map(move |part| items_of_part(instance, part))
    };
    (0..cached.len()).filter(move |&instance| shows_instance(&instances[instance])).flat_map(items_of_instance)
}

/// Decides where an item comes in the drawing order. The fields are compared in turn, and the lowest is drawn first.
struct DrawSortKey {
    blend_mode: BlendMode,
    render_queue: i32,
    /// For a blended item this is minus its distance, so that blending goes from far to near. For an opaque or masked
    /// item this is its size, so that small things come before the floors and walls that they are likely to hide.
    rank: f32,
    id: DrawItemId,
}

impl DrawSortKey {
    fn new(item: &DrawItem, view: &ViewContext) -> Self {
        let material = item.material();
        let bounds = item.part.bounds;
        let rank = match material.blend_mode {
            BlendMode::Blended => -bounds.centre().distance(view.position()),
            BlendMode::Opaque | BlendMode::Masked => bounds.half_size().length(),
        };
        Self { blend_mode: material.blend_mode, render_queue: material.render_queue, rank, id: item.id }
    }

    fn compare(&self, other: &Self) -> Ordering {
        self.blend_mode
            .cmp(&other.blend_mode)
            .then(self.render_queue.cmp(&other.render_queue))
            .then(self.rank.total_cmp(&other.rank))
            .then(self.id.cmp(&other.id))
    }
}

/// Space for sorting a view's items, which is reused so that a frame allocates nothing.
#[derive(Default)]
pub struct DrawList {
    keys: Vec<DrawSortKey>,
}

impl DrawList {
    /// Returns the items that `view` can see, in drawing order: opaque, then masked, then blended.
    pub fn sorted<'a>(
        &mut self,
        view: &ViewContext,
        instances: &'a [Instance],
        cached: &'a [CachedInstance],
    ) -> impl Iterator<Item = DrawItem<'a>> {
        self.keys.clear();
        self.keys.extend(visible_items(view, instances, cached).map(|item| DrawSortKey::new(&item, view)));
        self.keys.sort_unstable_by(DrawSortKey::compare);
        self.keys.iter().map(|key| DrawItem::look_up(key.id, instances, cached))
    }
}
