//! Getting the JSON out of a `.gltf` or `.glb` file, and checking that it is glTF which this importer can read.

use std::borrow::Cow;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::{LenientJson, cost};
use crate::io::files;

/// Where a GLB file's header states the length of the whole file, as a little-endian `u32`.
const GLB_LENGTH_OFFSET: usize = 8;
/// The size of a GLB file's header together with the header of its first chunk.
const GLB_HEADERS_BYTES: usize = 20;

const SUPPORTED_EXTENSIONS: &[&str] = &[
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "VRM",
    "VRMC_materials_mtoon",
    "VRMC_node_constraint",
    "VRMC_springBone",
    "VRMC_springBone_extended_collider",
    "VRMC_vrm",
    "VRMC_vrm_animation",
];

/// The two parts of a glTF file.
pub struct GltfContainer<'a> {
    pub json: Value,
    /// The data of the first buffer, which only a `.glb` file holds.
    pub binary_chunk: Option<Cow<'a, [u8]>>,
}

/// Splits a file into its parts, and adds a warning for each extension that will be ignored.
pub fn open<'a>(bytes: &'a [u8], warnings: &mut Vec<String>) -> Result<GltfContainer<'a>> {
    let mut container = if bytes.starts_with(b"glTF") {
        let glb = split_glb(bytes)?;
        GltfContainer { json: parse_json(&glb.json)?, binary_chunk: glb.bin }
    } else {
        GltfContainer { json: parse_json(bytes)?, binary_chunk: None }
    };
    cost::check_list_lengths(&container.json)?;
    check_extensions(&container.json, warnings)?;
    fit_to_gltf_crate(&mut container.json);
    Ok(container)
}

/// Splits a GLB file into its chunks. Any bytes beyond the length that its header states are ignored.
fn split_glb(bytes: &[u8]) -> Result<gltf::Glb<'_>> {
    let length_field = bytes.get(GLB_LENGTH_OFFSET..).and_then(<[u8]>::first_chunk);
    let stated_length = length_field.map_or(0, |field| u32::from_le_bytes(*field) as usize);
    if stated_length < GLB_HEADERS_BYTES || stated_length > bytes.len() {
        bail!("the file is cut short at {} bytes; download or export it again", bytes.len());
    }
    gltf::Glb::from_slice(&bytes[..stated_length])
        .map_err(|error| anyhow!("the file is damaged ({error}); export it again"))
}

fn parse_json(bytes: &[u8]) -> Result<Value> {
    let text = files::decode_text(bytes);
    cost::check_json_size(&text)?;
    // Some exporters pad the JSON chunk with zeros where the format asks for spaces.
    let json: Value =
        serde_json::from_str(text.trim_end_matches('\0')).context("its JSON is damaged; export it again")?;
    ensure!(json["asset"]["version"].text().starts_with('2'), "this is not glTF 2.0; export it again as glTF 2.0");
    Ok(json)
}

/// Refuses a file that requires an unsupported extension, and warns of any that it merely uses.
fn check_extensions(json: &Value, warnings: &mut Vec<String>) -> Result<()> {
    let unsupported_in = |key: &str| -> Vec<&str> {
        json[key].list().iter().map(LenientJson::text).filter(|name| !SUPPORTED_EXTENSIONS.contains(name)).collect()
    };
    let required = unsupported_in("extensionsRequired");
    ensure!(required.is_empty(), "it requires {}, which inhabit lacks; export it without that", required.join(" and "));
    for name in unsupported_in("extensionsUsed") {
        warnings.push(format!("the extension {name} is not supported and is ignored"));
    }
    Ok(())
}

/// Edits away two things that are valid glTF but that the gltf crate's types refuse. A scene with no list of nodes gets
/// an empty one, and an animation channel that targets no node is removed.
fn fit_to_gltf_crate(json: &mut Value) {
    for scene in list_mut(json, "scenes") {
        if let Some(scene) = scene.as_object_mut() {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
    }
    for animation in list_mut(json, "animations") {
        if let Some(Value::Array(channels)) = animation.get_mut("channels") {
            channels.retain(|channel| channel["target"]["node"].is_u64());
        }
    }
}

/// The items of the list at `json[key]`, or none if there is no such list.
fn list_mut<'a>(json: &'a mut Value, key: &str) -> &'a mut [Value] {
    match json.get_mut(key) {
        Some(Value::Array(items)) => items,
        _ => &mut [],
    }
}
