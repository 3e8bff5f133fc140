//! What a glTF file would cost in memory, worked out before the memory is taken.
//!
//! An accessor's count needs no data behind it, and any number of things may share one accessor, so a small file can
//! ask for any amount of memory. Every use of an accessor is therefore charged to a [`Budget`], which fails once it is
//! overspent. The sizes are estimates.

use std::collections::HashMap;

use anyhow::Result;
use gltf::json::Root;
use gltf::json::validation::Checked;
use serde_json::Value;

use super::meshes::{TRIANGLE_LIST, grouped_by_vertices};
use super::{GltfFile, LenientJson};
use crate::io::limits::{self, Budget};

/// The size of one attribute of one vertex, which is held as up to four floats.
const ATTRIBUTE_BYTES: usize = 16;
const MATRIX_BYTES: usize = 64;
const INDEX_BYTES: usize = size_of::<u32>();
/// The size of one vertex that a morph target moves: its index, and the changes in its position and normal.
const MORPH_DELTA_BYTES: usize = size_of::<crate::import::VertexDelta>();

/// Refuses JSON with too many values. Call it before parsing, as a parsed value takes many times the room of its text.
pub fn check_json_size(text: &str) -> Result<()> {
    // Every value but the outermost follows one of these characters, so counting them gives an upper bound.
    limits::JSON_VALUES.check(text.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count())
}

/// Refuses a file with too many nodes, meshes, materials, images or skins, or with too long a name for one.
pub fn check_list_lengths(json: &Value) -> Result<()> {
    for key in ["nodes", "meshes", "materials", "images", "skins"] {
        let list = json[key].list();
        limits::ITEMS.check(list.len())?;
        for item in list {
            limits::NAME.check(item["name"].text().len())?;
        }
    }
    Ok(())
}

/// The size of one primitive.
#[derive(Clone, Copy)]
pub struct PrimitiveSize {
    pub vertices: usize,
    /// The number of triangle corners, which is three for each triangle.
    pub corners: usize,
}

impl PrimitiveSize {
    /// The size that the accessors of `primitive` declare.
    pub fn declared(root: &Root, primitive: &Value) -> Self {
        let vertices = element_count(root, primitive["attributes"]["POSITION"].as_usize());
        let indices = primitive["indices"].as_usize().map_or(vertices, |accessor| element_count(root, Some(accessor)));
        let is_list = primitive["mode"].as_usize().is_none_or(|mode| mode == TRIANGLE_LIST);
        // In a strip or a fan, nearly every index adds a whole triangle.
        Self { vertices, corners: if is_list { indices } else { 3 * indices } }
    }

    /// The memory that `primitive` takes at this size. [`charge_morph_targets`] counts its morph targets separately.
    pub fn bytes(self, primitive: &Value) -> usize {
        let attributes = primitive["attributes"].as_object().map_or(0, |attributes| attributes.len());
        let mut corner_bytes = INDEX_BYTES;
        if !primitive["attributes"]["NORMAL"].is_u64() {
            // Flat shading makes each corner a vertex of its own, with a normal added, and any morph target may move
            // that vertex.
            corner_bytes += (attributes + 1) * ATTRIBUTE_BYTES + primitive["targets"].list().len() * MORPH_DELTA_BYTES;
        }
        (self.vertices * attributes * ATTRIBUTE_BYTES).saturating_add(self.corners.saturating_mul(corner_bytes))
    }
}

/// Charges `budget` for everything whose size the JSON declares.
pub fn charge_declared(root: &Root, json: &Value, budget: &Budget) -> Result<()> {
    for view in json["bufferViews"].list() {
        let meshopt = &view["extensions"]["EXT_meshopt_compression"];
        let count = meshopt["count"].as_usize().unwrap_or(0);
        let stride = meshopt["byteStride"].as_usize().unwrap_or(0);
        budget.spend(count.saturating_mul(stride))?;
    }
    for skin in &root.skins {
        limits::JOINTS.check(skin.joints.len())?;
        let matrices = element_count(root, skin.inverse_bind_matrices.map(|accessor| accessor.value()));
        budget.spend((skin.joints.len() + matrices) * MATRIX_BYTES)?;
    }
    for animation in &root.animations {
        for sampler in animation.channels.iter().filter_map(|channel| animation.samplers.get(channel.sampler.value())) {
            for accessor in [sampler.input, sampler.output] {
                budget.spend(component_count(root, Some(accessor.value())) * size_of::<f32>())?;
            }
        }
    }
    let bytes_per_part = charge_meshes(root, json, budget)?;
    for node in &root.nodes {
        if let Some(part_bytes) = node.mesh.and_then(|mesh| bytes_per_part.get(mesh.value())) {
            let skin = node.skin.and_then(|skin| root.skins.get(skin.value()));
            let joints = skin.map_or(0, |skin| skin.joints.len());
            budget.spend(part_bytes + joints * MATRIX_BYTES)?;
        }
    }
    Ok(())
}

/// Charges `budget` for each mesh once. Returns the further bytes that each mesh takes for every part (a node that
/// shows the mesh), since each part has posed vertices of its own.
fn charge_meshes(root: &Root, json: &Value, budget: &Budget) -> Result<Vec<usize>> {
    // This budget limits time and not memory: reading a morph target visits every vertex, however few it moves.
    let morph_work = limits::MORPH_DELTAS.budget();
    let mut bytes_per_part = Vec::new();
    for mesh in json["meshes"].list() {
        let mut part_bytes = mesh["weights"].list().len() * size_of::<f32>();
        for group in grouped_by_vertices(mesh) {
            let primitive = group[0];
            let corners = group.iter().map(|member| PrimitiveSize::declared(root, member).corners).sum();
            let size = PrimitiveSize { corners, ..PrimitiveSize::declared(root, primitive) };
            budget.spend(size.bytes(primitive))?;
            let targets = primitive["targets"].list();
            for target in targets {
                let position_deltas = component_count(root, target["POSITION"].as_usize()) / 3;
                let normal_deltas = component_count(root, target["NORMAL"].as_usize()) / 3;
                morph_work.spend(size.vertices.max(position_deltas).max(normal_deltas))?;
            }
            let geometry_bytes = size.vertices * ATTRIBUTE_BYTES + size.corners * INDEX_BYTES;
            let weight_bytes = targets.len() * size_of::<f32>();
            part_bytes += group.len() * MATRIX_BYTES + geometry_bytes + weight_bytes;
        }
        bytes_per_part.push(part_bytes);
    }
    Ok(bytes_per_part)
}

/// Charges the file's budget for its morph targets. A target keeps only the vertices that it moves, so its data has to
/// be read to learn its size.
pub fn charge_morph_targets(file: &GltfFile) -> Result<()> {
    // Targets may share accessors, so each accessor is read only once.
    let mut counts_by_accessor = HashMap::new();
    let primitives = file.json["meshes"].list().iter().flat_map(grouped_by_vertices).map(|group| group[0]);
    for target in primitives.flat_map(|primitive| primitive["targets"].list()) {
        let mut moved_vertices = 0;
        for accessor in ["POSITION", "NORMAL"].into_iter().filter_map(|name| target[name].as_usize()) {
            let count = counts_by_accessor.entry(accessor).or_insert_with(|| non_zero_elements(file, accessor));
            moved_vertices = moved_vertices.max(*count);
        }
        file.budget.spend(moved_vertices * MORPH_DELTA_BYTES)?;
    }
    Ok(())
}

/// How many of an accessor's elements are not zero. A damaged accessor has none, and is reported when its mesh is read.
fn non_zero_elements(file: &GltfFile, accessor: usize) -> usize {
    let Ok(data) = file.read_floats(accessor) else { return 0 };
    data.values.chunks(data.components).filter(|element| element.iter().any(|&value| value != 0.0)).count()
}

/// How many elements an accessor declares, or 0 if there is no such accessor.
fn element_count(root: &Root, accessor: Option<usize>) -> usize {
    let Some(accessor) = accessor.and_then(|index| root.accessors.get(index)) else { return 0 };
    let sparse_count = accessor.sparse.as_ref().map_or(0, |sparse| sparse.count.0);
    // The cap is far above any limit, and keeps the sums and products in this file from overflowing.
    accessor.count.0.max(sparse_count).min(u32::MAX.into()) as usize
}

/// How many numbers an accessor declares in all, or 0 if there is no such accessor or its type is unknown.
pub fn component_count(root: &Root, accessor: Option<usize>) -> usize {
    match accessor.and_then(|index| root.accessors.get(index)).map(|accessor| accessor.type_) {
        Some(Checked::Valid(element_type)) => element_count(root, accessor) * element_type.multiplicity(),
        _ => 0,
    }
}
