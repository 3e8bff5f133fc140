//! The primitives that a vantage sees, and the order in which to draw them.

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Mat4, Vec2, Vec4};
use strum::EnumCount;

use super::instance_cache::Member;
use super::layout;
use super::material::GpuMaterial;
use super::mesh::GpuMesh;
use super::model::GpuModel;
use super::part::PosedPart;
use super::view_context::ViewContext;
use crate::gpu::{Coverage, Pass, Resource};
use crate::import::Slot;
use crate::render_scene::Instance;

/// `Draw` of `material.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct DrawConstants {
    world_from_mesh: Mat4,
    tint: Vec4,
    uv_axes: Vec4,
    uv_offset: Vec2,
    _padding: Vec2,
}

/// Indices of an instance, a part of it and a primitive of that.
type Address = [usize; 3];

/// One primitive of one instance.
pub struct Surface<'a> {
    pub instance: &'a Instance,
    pub part: &'a PosedPart,
    model: &'a GpuModel,
    mesh: &'a GpuMesh,
    address: Address,
}

impl<'a> Surface<'a> {
    fn at(address: Address, instances: &'a [Instance], members: &'a [Member]) -> Self {
        let (instance, Member { model, parts }) = (&instances[address[0]], &members[address[0]]);
        let part = &parts[address[1]];
        Self { instance, part, model, mesh: &model.meshes[part.mesh], address }
    }

    fn material_index(&self) -> usize {
        self.mesh.primitives[self.address[2]].1
    }

    pub fn material(&self) -> &'a GpuMaterial {
        &self.model.materials[self.material_index()]
    }

    pub fn triangles(&self) -> usize {
        self.mesh.primitives[self.address[2]].0.len() / 3
    }

    pub fn bind(&self, pass: &mut Pass) {
        let mut resources = [Resource::Buffer(self.model.uniform(self.material_index())); 1 + 2 * Slot::COUNT];
        for (pair, (image, sampler)) in resources[1..].as_chunks_mut().0.iter_mut().zip(&self.material().textures) {
            *pair = [Resource::Image(image), Resource::Sampler(sampler)];
        }
        pass.bind(layout::MATERIAL, &resources);
        let uv = self.instance.uv_transforms.get(self.material_index()).unwrap_or(&Affine2::IDENTITY);
        pass.constants(&DrawConstants {
            world_from_mesh: self.part.world_from_vertices.into(),
            tint: self.instance.tint.extend(1.0),
            uv_axes: uv.matrix2.to_cols_array().into(),
            uv_offset: uv.translation,
            _padding: Vec2::ZERO,
        });
        pass.vertices([self.part.vertices(self.mesh), self.mesh.paint.all()]);
    }

    pub fn draw(&self, pass: &mut Pass) {
        pass.draw_indexed(self.mesh.indices.all(), self.mesh.primitives[self.address[2]].0.clone());
    }
}

pub fn seen_from<'a>(
    vantage: &ViewContext,
    instances: &'a [Instance],
    members: &'a [Member],
) -> impl Iterator<Item = Surface<'a>> {
    let in_picture = move |&(instance, _): &(usize, _)| vantage.background.is_none() || instances[instance].foreground;
    members.iter().enumerate().filter(in_picture).flat_map(move |(instance, member)| {
        let shown = move |part: &PosedPart| vantage.sees(part.bounds) && !(part.on_head && vantage.hides_head());
        member.parts.iter().enumerate().filter(move |(_, part)| shown(part)).flat_map(move |(index, part)| {
            let primitives = 0..member.model.meshes[part.mesh].primitives.len();
            primitives.map(move |primitive| Surface::at([instance, index, primitive], instances, members))
        })
    })
}

/// Room to sort in, kept so that a frame allocates nothing.
#[derive(Default)]
pub struct DrawOrder(Vec<(Coverage, i32, f32, Address)>);

impl DrawOrder {
    /// Solid surfaces come first, the small before the large that they are likely to hide. Blended ones follow by
    /// queue, and then from far to near.
    pub fn sort<'a>(
        &mut self,
        vantage: &ViewContext,
        instances: &'a [Instance],
        members: &'a [Member],
    ) -> impl Iterator<Item = Surface<'a>> {
        self.0.clear();
        self.0.extend(seen_from(vantage, instances, members).map(|surface| {
            let (material, bounds) = (surface.material(), surface.part.bounds);
            let rank = match material.coverage {
                Coverage::Blended => -bounds.centre().distance(vantage.position()),
                Coverage::Opaque | Coverage::Masked => bounds.half_size().length(),
            };
            (material.coverage, material.queue, rank, surface.address)
        }));
        self.0.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(a.2.total_cmp(&b.2)).then(a.3.cmp(&b.3)));
        self.0.iter().map(|entry| Surface::at(entry.3, instances, members))
    }
}
