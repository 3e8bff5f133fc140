//! What a file would cost to load, worked out before it is loaded.
//!
//! Counts need no data behind them and any number of things may share one accessor, so a small file can ask for
//! any amount. Each use is charged.

use std::collections::HashMap;

use anyhow::Result;
use gltf::json::Root;
use gltf::json::validation::Checked;
use serde_json::Value;

use super::accessors::Table;
use super::meshes::TRIANGLES;
use super::{Document, Lenient};
use crate::io::limits::{self, Budget};

/// An attribute is held as up to four floats.
const ATTRIBUTE_BYTES: usize = 16;
const MATRIX_BYTES: usize = 64;
/// A vertex that a morph target moves.
const MOVE_BYTES: usize = size_of::<(u32, glam::Vec3, glam::Vec3)>();

/// Comes before parsing, as a parsed value takes many times the room of its text.
pub fn check_text(json: &str) -> Result<()> {
    limits::JSON_VALUES.check(json.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count())
}

pub fn check_lists(raw: &Value) -> Result<()> {
    for list in ["nodes", "meshes", "materials", "images", "skins"].map(|key| raw[key].list()) {
        limits::ITEMS.check(list.len())?;
        list.iter().try_for_each(|item| limits::NAME.check(item["name"].text().len()))?;
    }
    Ok(())
}

/// The size of one primitive.
#[derive(Clone, Copy)]
pub struct Size {
    pub vertices: usize,
    pub corners: usize,
}

impl Size {
    pub fn declared(root: &Root, primitive: &Value) -> Self {
        let vertices = rows(root, primitive["attributes"]["POSITION"].index());
        let listed = primitive["indices"].index().map_or(vertices, |indices| rows(root, Some(indices)));
        let is_list = primitive["mode"].index().is_none_or(|mode| mode == TRIANGLES);
        Self { vertices, corners: if is_list { listed } else { 3 * listed } }
    }

    /// Leaves out the vertices that morph targets move, which only their data can tell.
    pub fn bytes(self, primitive: &Value) -> usize {
        let attributes = primitive["attributes"].as_object().map_or(0, |attributes| attributes.len());
        // Without normals, each corner becomes a vertex of its own.
        let flat = (attributes + 1) * ATTRIBUTE_BYTES + primitive["targets"].list().len() * MOVE_BYTES;
        let corner = size_of::<u32>() + if primitive["attributes"]["NORMAL"].is_u64() { 0 } else { flat };
        self.vertices * attributes * ATTRIBUTE_BYTES + self.corners * corner
    }
}

/// Charges `budget` for all that the file declares.
pub fn charge(root: &Root, raw: &Value, budget: &Budget) -> Result<()> {
    for view in raw["bufferViews"].list() {
        let packed = &view["extensions"]["EXT_meshopt_compression"];
        let [count, stride] = ["count", "byteStride"].map(|key| packed[key].index().unwrap_or(0));
        budget.spend(count.saturating_mul(stride))?;
    }
    for skin in &root.skins {
        limits::JOINTS.check(skin.joints.len())?;
        let matrices = rows(root, skin.inverse_bind_matrices.map(|accessor| accessor.value()));
        budget.spend((skin.joints.len() + matrices) * MATRIX_BYTES)?;
    }
    for animation in &root.animations {
        let samplers = animation.channels.iter().filter_map(|channel| animation.samplers.get(channel.sampler.value()));
        let mut accessors = samplers.flat_map(|sampler| [sampler.input, sampler.output]);
        accessors.try_for_each(|accessor| budget.spend(numbers(root, Some(accessor.value())) * size_of::<f32>()))?;
    }
    let placing = charge_meshes(root, raw, budget)?;
    for node in &root.nodes {
        let joints = node.skin.and_then(|skin| root.skins.get(skin.value())).map_or(0, |skin| skin.joints.len());
        let mesh = node.mesh.and_then(|mesh| placing.get(mesh.value()));
        budget.spend(mesh.map_or(0, |bytes| bytes + joints * MATRIX_BYTES))?;
    }
    Ok(())
}

/// Returns what each mesh costs again at each node that shows it, where its vertices are posed.
fn charge_meshes(root: &Root, raw: &Value, budget: &Budget) -> Result<Vec<usize>> {
    let morphed = limits::MORPHED.budget();
    let mut placing = Vec::new();
    for mesh in raw["meshes"].list() {
        let mut bytes = mesh["weights"].list().len() * size_of::<f32>();
        for primitive in mesh["primitives"].list() {
            let (size, targets) = (Size::declared(root, primitive), primitive["targets"].list());
            budget.spend(size.bytes(primitive))?;
            for target in targets {
                let read = ["POSITION", "NORMAL"].map(|name| numbers(root, target[name].index()) / 3);
                morphed.spend(size.vertices.max(read[0]).max(read[1]))?;
            }
            bytes += MATRIX_BYTES + size.vertices * ATTRIBUTE_BYTES + (size.corners + targets.len()) * size_of::<u32>();
        }
        placing.push(bytes);
    }
    Ok(placing)
}

/// A morph target keeps only the vertices that it moves, and so its data has to be looked at.
pub fn charge_morphs(document: &Document) -> Result<()> {
    let mut counted = HashMap::new();
    let primitives = document.raw["meshes"].list().iter().flat_map(|mesh| mesh["primitives"].list());
    for target in primitives.flat_map(|primitive| primitive["targets"].list()) {
        let mut moved = 0;
        for accessor in ["POSITION", "NORMAL"].into_iter().filter_map(|name| target[name].index()) {
            let moves =
                |table: Table| table.values.chunks(table.width).filter(|row| row.iter().any(|&x| x != 0.0)).count();
            // One that cannot be read is reported with its mesh.
            moved = moved.max(*counted.entry(accessor).or_insert_with(|| document.floats(accessor).map_or(0, moves)));
        }
        document.budget.spend(moved * MOVE_BYTES)?;
    }
    Ok(())
}

/// Capped far above any limit, so that no sum or product here overflows.
fn rows(root: &Root, accessor: Option<usize>) -> usize {
    let Some(accessor) = accessor.and_then(|index| root.accessors.get(index)) else { return 0 };
    let changed = accessor.sparse.as_ref().map_or(0, |sparse| sparse.count.0);
    accessor.count.0.max(changed).min(u32::MAX.into()) as usize
}

pub fn numbers(root: &Root, accessor: Option<usize>) -> usize {
    match accessor.and_then(|index| root.accessors.get(index)).map(|accessor| accessor.type_) {
        Some(Checked::Valid(shape)) => rows(root, accessor) * shape.multiplicity(),
        _ => 0,
    }
}
