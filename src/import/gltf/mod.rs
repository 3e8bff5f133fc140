//! The importer for glTF 2.0 and the VRM formats built on it. A `.gltf`, `.glb`, `.vrm` or `.vrma` file's bytes go in,
//! and a [`Model`] comes out.
//!
//! [`parse`] first opens the file as a [`GltfFile`], and then has each module here read its own part of the model.
//!
//! The gltf crate supplies the JSON types. Its validation and readers refuse or misread files that people really have,
//! so indices are checked and accessors are read here instead.

mod accessors;
mod animations;
mod buffers;
mod container;
mod cost;
mod draco;
mod expressions;
mod images;
mod lenient;
mod licence;
mod lights;
mod look_at;
mod materials;
mod meshes;
mod mtoon;
mod nodes;
mod springs;
mod unity_materials;
mod vrm;

use std::path::Path;

use anyhow::{Context, Result};
use gltf::json::Root;
use serde_json::Value;

use super::Model;
use super::folder::ModelFolder;
use crate::io::limits::Budget;
use buffers::BufferViews;
use lenient::LenientJson;

/// An opened glTF file: its JSON and its binary data.
struct GltfFile<'a> {
    /// The JSON as the gltf crate's types, which cover only the core of the format.
    root: Root,
    /// The same JSON untyped, for reading extensions and whatever has a default.
    json: Value,
    views: BufferViews<'a>,
    folder: ModelFolder<'a>,
    /// The memory left for decoded meshes and motion. The sizes that the JSON declares have been spent already. Those
    /// that only the data reveals, in Draco meshes and morph targets, are spent as they are found.
    budget: Budget,
}

/// Reads a glTF file. `folder` holds the files that it names, and `budget` limits its decoded meshes and motion.
pub fn parse(bytes: &[u8], folder: Option<&Path>, budget: Budget) -> Result<Model> {
    let mut warnings = Vec::new();
    let container::GltfContainer { json, binary_chunk } = container::open(bytes, &mut warnings)?;
    // Serde's own message names Rust's types, so only the place of the fault is passed on.
    let root: Root = serde_path_to_error::deserialize(&json)
        .map_err(|error| anyhow::anyhow!("it is not valid glTF at `{}`; export it again", error.path()))?;
    let spent_before = budget.spent();
    cost::charge_declared(&root, &json, &budget)?;
    let folder = ModelFolder::new(folder, bytes)?;
    let views = BufferViews::load(&root, &json, binary_chunk.as_deref(), &folder)?;
    let file = GltfFile { root, json, views, folder, budget };
    cost::charge_morph_targets(&file)?;

    let skeleton = nodes::read_skeleton(&file)?;
    let mut materials = materials::read(&file);
    let images = images::read(&file, &mut materials, &mut warnings)?;
    let meshes = meshes::read(&file, &mut warnings)?;
    let skins = nodes::read_skins(&file)?;
    let mut parts = nodes::read_parts(&file, &skeleton, &meshes, &skins)?;
    vrm::annotate_parts(&file.json, &mut parts);
    let animations = animations::read(&file)?;
    let lights = lights::read(&file.json, &nodes::nodes_in_scene(&file.root, &skeleton)?)?;
    let mut vrm = vrm::read_humanoid(&file)?;
    let constraints = vrm::read_constraints(&file)?;
    if let Some(vrm) = &mut vrm {
        vrm.expressions = expressions::read(&file.json, &parts, &materials, &mut warnings)?;
        vrm.look_at = look_at::read(&file.json);
    }
    let springs = springs::read(&file.json, &skeleton, &mut warnings)?;
    Ok(Model {
        skeleton,
        meshes,
        parts,
        skins,
        materials,
        images,
        animations,
        lights,
        vrm,
        constraints,
        springs,
        is_motion_capture: false,
        licence: licence::read(&file.json),
        fingerprint: file.folder.fingerprint.get(),
        side_files: file.folder.named_files.take(),
        data_bytes: file.budget.spent() - spent_before,
        warnings,
    })
}

/// `list[index]`, for an index that came from the file. `kind` is what the error calls an item, such as "node".
fn checked_item<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    list.get(index).with_context(|| format!("it refers to {kind} {index}, which does not exist; export it again"))
}
