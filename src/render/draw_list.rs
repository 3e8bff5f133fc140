//! Finds the submeshes that a view can see, gathers those that are alike into instanced batches, and sorts the batches
//! into drawing order.

use std::cmp::Ordering;
use std::ops::Range;

use glam::Affine2;

use super::batch::{Batch, DrawItem, UvPlacement};
use super::instance_cache::CachedInstance;
use super::view_context::ViewContext;
use crate::gpu::{BlendMode, BufferSlice};
use crate::render_scene::Instance;

/// What the items of one batch have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BatchKey {
    /// The buffer of vertices, which belongs to one mesh of one model.
    vertices: BufferSlice,
    submesh: usize,
    mirrored: bool,
    is_body: bool,
    /// The item's instance, if an expression has changed its material so that it can share a draw with no other.
    own_material_of: Option<usize>,
}

/// Decides where an item comes in the drawing order. The fields are compared in turn, and the lowest is drawn first.
#[derive(Clone, Copy)]
struct DrawOrder {
    blend_mode: BlendMode,
    render_queue: i32,
    /// For a blended item this is minus its distance, so that blending goes from far to near. For an opaque or masked
    /// item this is the distance to its far side, so that near things come before the floors and walls that they hide.
    rank: f32,
    /// The item's place in the scene, which settles a tie in the same way in every frame.
    item: DrawItem,
}

impl DrawOrder {
    fn compare(&self, other: &Self) -> Ordering {
        self.blend_mode
            .cmp(&other.blend_mode)
            .then(self.render_queue.cmp(&other.render_queue))
            .then(self.rank.total_cmp(&other.rank))
            .then(self.item.cmp(&other.item))
    }
}

struct ListedItem {
    key: BatchKey,
    order: DrawOrder,
}

impl ListedItem {
    fn new(item: DrawItem, view: &ViewContext, instance: &Instance, cached: &CachedInstance) -> Self {
        let part = &cached.parts[item.part];
        let mesh = &cached.model.meshes[part.mesh];
        let material_index = mesh.submeshes[item.submesh].material;
        let material = &cached.model.materials[material_index];
        let has_own_material = UvPlacement::new(instance, material_index).per_draw != Affine2::IDENTITY
            || instance.color_changes.iter().any(|bind| bind.material == material_index);
        let key = BatchKey {
            vertices: part.deformed_vertices().map_or(&mesh.rest_vertices, |run| &run.buffer).whole(),
            submesh: item.submesh,
            mirrored: part.mirrored,
            is_body: instance.is_body,
            own_material_of: has_own_material.then_some(item.instance),
        };
        let distance = part.bounds.centre().distance(view.position());
        let rank = match material.blend_mode {
            BlendMode::Blended => -distance,
            BlendMode::Opaque | BlendMode::Masked => distance + part.bounds.half_size().length(),
        };
        Self {
            key,
            order: DrawOrder { blend_mode: material.blend_mode, render_queue: material.render_queue, rank, item },
        }
    }

    /// Puts solid items with the same key together. Blended ones must stay in their order, and so come last.
    fn compare(&self, other: &Self) -> Ordering {
        let group =
            |item: &Self| (item.order.blend_mode, (item.order.blend_mode != BlendMode::Blended).then_some(item.key));
        group(self).cmp(&group(other)).then_with(|| self.order.compare(&other.order))
    }
}

/// Space for sorting a view's items, which is reused so that a frame allocates nothing.
#[derive(Default)]
pub struct DrawList {
    listed: Vec<ListedItem>,
    items: Vec<DrawItem>,
    /// The entries of `items` that make each batch.
    batches: Vec<Range<usize>>,
}

impl DrawList {
    /// Returns the batches that `view` can see, in drawing order: opaque, then masked, then blended.
    ///
    /// `cached` holds the renderer's state for each of `instances`, at the same index.
    pub fn sorted<'a>(
        &'a mut self,
        view: &ViewContext,
        instances: &'a [Instance],
        cached: &'a [CachedInstance],
    ) -> impl Iterator<Item = Batch<'a>> + use<'a> {
        self.list_visible(view, instances, cached);
        let Self { listed, items, batches } = self;
        listed.sort_unstable_by(ListedItem::compare);
        items.clear();
        batches.clear();
        for run in listed.chunk_by(|a, b| a.key == b.key) {
            batches.push(items.len()..items.len() + run.len());
            items.extend(run.iter().map(|listed| listed.order.item));
        }
        batches.sort_unstable_by(|a, b| listed[a.start].order.compare(&listed[b.start].order));
        let items = &*items;
        batches.iter().map(move |range| Batch::new(&items[range.clone()], instances, cached))
    }

    fn list_visible(&mut self, view: &ViewContext, instances: &[Instance], cached: &[CachedInstance]) {
        self.listed.clear();
        for (index, (instance, cached)) in
            instances.iter().zip(cached).enumerate().filter(|(_, (instance, _))| view.shows(instance))
        {
            let is_seen_by_its_wearer = view.hides_head() && !instance.head_nodes.is_empty();
            for (part_index, part) in cached.parts.iter().enumerate() {
                if part.is_shown(is_seen_by_its_wearer) && view.sees(part.bounds) {
                    for submesh in 0..cached.model.meshes[part.mesh].submeshes.len() {
                        let item = DrawItem { instance: index, part: part_index, submesh };
                        self.listed.push(ListedItem::new(item, view, instance, cached));
                    }
                }
            }
        }
    }
}
