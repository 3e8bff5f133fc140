//! glTF 2.0 and the VRM formats built on it.
//!
//! The gltf crate supplies the JSON types. Its validation and readers refuse or misread files that people really have,
//! so indices are checked and accessors read here.

mod accessors;
mod buffers;
mod cost;
mod expressions;
mod folder;
mod images;
mod licence;
mod materials;
mod meshes;
mod mtoon;
mod nodes;
mod springs;
mod values;
mod vrm;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use gltf::json;
use serde::Deserialize;
use serde_json::Value;

use super::Model;
use crate::io::limits::Budget;
use buffers::Views;
use folder::Folder;
use values::Lenient;

const SUPPORTED: &[&str] = &[
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "VRM",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

/// A parsed file and its binary data.
struct Document<'a> {
    root: json::Root,
    /// The same JSON untyped, for extensions.
    raw: Value,
    views: Views<'a>,
    folder: Folder<'a>,
    /// For what only the data can tell the size of.
    budget: Budget,
}

/// `budget` limits the decoded meshes and motion.
pub fn parse(bytes: &[u8], folder: Option<&Path>, budget: Budget) -> Result<Model> {
    let (text, binary) = unpack(bytes)?;
    cost::check_text(&text)?;
    let mut raw: Value =
        serde_json::from_str(text.trim_end_matches('\0')).context("its JSON is damaged; export it again")?;
    ensure!(raw["asset"]["version"].text().starts_with('2'), "this is not glTF 2.0; export it again as glTF 2.0");
    drop(text);
    cost::check_lists(&raw)?;
    let mut warnings = check_extensions(&raw)?;
    repair(&mut raw);
    let root = json::Root::deserialize(&raw).context("it is not valid glTF; export it again")?;
    let spent_before = budget.spent();
    cost::charge(&root, &raw, &budget)?;
    let folder = Folder::new(folder, bytes)?;
    let views = Views::load(&root, &raw, binary.as_deref(), &folder)?;
    let document = Document { root, raw, views, folder, budget };
    cost::charge_morphs(&document)?;

    let skeleton = nodes::skeleton(&document)?;
    let mut materials = materials::read(&document);
    let images = images::read(&document, &mut materials, &mut warnings)?;
    let meshes = meshes::read(&document, &mut warnings)?;
    let skins = nodes::skins(&document)?;
    let parts = nodes::parts(&document, &skeleton, &meshes, &skins)?;
    let animations = nodes::animations(&document)?;
    let (mut vrm, constraints) = (vrm::humanoid(&document)?, vrm::constraints(&document)?);
    if let Some(vrm) = &mut vrm {
        vrm.expressions = expressions::read(&document.raw, &parts, &materials, &mut warnings)?;
        vrm.look_at = expressions::look_at(&document.raw);
    }
    let springs = springs::read(&document.raw, &skeleton, &mut warnings)?;
    Ok(Model {
        skeleton,
        meshes,
        parts,
        skins,
        materials,
        images,
        animations,
        vrm,
        constraints,
        springs,
        captured: false,
        licence: licence::read(&document.raw),
        fingerprint: document.folder.fingerprint.get(),
        data_bytes: document.budget.spent() - spent_before,
        warnings,
    })
}

/// The JSON text and the binary chunk.
fn unpack(bytes: &[u8]) -> Result<(String, Option<std::borrow::Cow<'_, [u8]>>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((crate::io::files::decode_text(bytes), None));
    }
    let declared = bytes.get(8..).and_then(<[u8]>::first_chunk).map(|size| u32::from_le_bytes(*size) as usize);
    let Some(whole) = declared.filter(|&size| size >= 20).and_then(|size| bytes.get(..size)) else {
        bail!("the file is cut short at {} bytes; download or export it again", bytes.len());
    };
    let glb =
        gltf::Glb::from_slice(whole).map_err(|error| anyhow!("the file is damaged ({error}); export it again"))?;
    Ok((crate::io::files::decode_text(&glb.json), glb.bin))
}

fn check_extensions(raw: &Value) -> Result<Vec<String>> {
    let lacking = |list: &str| -> Vec<&str> {
        raw[list].list().iter().map(Lenient::text).filter(|name| !SUPPORTED.contains(name)).collect()
    };
    let required = lacking("extensionsRequired");
    ensure!(required.is_empty(), "it requires {}, which inhabit lacks; export it without that", required.join(" and "));
    Ok(lacking("extensionsUsed")
        .iter()
        .map(|name| format!("the extension {name} is not supported and is ignored"))
        .collect())
}

/// Removes or fills in what is legal but beyond the gltf crate's types.
fn repair(raw: &mut Value) {
    fn entries<'a>(value: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
        value.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
    }
    for scene in entries(raw, "scenes").filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for channels in entries(raw, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        channels.retain(|channel| channel["target"]["node"].is_u64());
    }
}

/// `list[index]`, or an error that says what is missing.
fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    list.get(index).with_context(|| format!("it refers to {what} {index}, which does not exist; export it again"))
}
