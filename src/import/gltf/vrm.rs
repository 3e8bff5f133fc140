//! Reading the humanoid bone map, the mesh annotations and the node constraints of VRM 0.x, VRM 1.0 and VRM animations.

use std::collections::HashMap;

use anyhow::Result;
use glam::Vec3;
use serde_json::Value;

use super::{GltfFile, LenientJson, checked_item};
use crate::import::{Constraint, ConstraintKind, FirstPerson, Part, Vrm};
use crate::io::limits;

/// Reads the bone map and the viewpoint, or returns `None` if the file is not a VRM. `expressions` and `look_at` are
/// left empty, for the caller to fill in.
pub fn read_humanoid(file: &GltfFile) -> Result<Option<Vrm>> {
    let extensions = &file.json["extensions"];
    let mut vrm = Vrm::default();
    let mut add_bone = |name: String, bone: &Value| -> Result<()> {
        if let Some(node) = bone["node"].as_usize() {
            checked_item(&file.root.nodes, node, "node")?;
            vrm.bones.insert(name, node);
        }
        Ok(())
    };
    let eye_offset = if let Some(vrm_1) = extensions.get("VRMC_vrm").or(extensions.get("VRMC_vrm_animation")) {
        if let Some(bones) = vrm_1["humanoid"]["humanBones"].as_object() {
            for (name, bone) in bones {
                add_bone(name.clone(), bone)?;
            }
        }
        Vec3::from(vrm_1["lookAt"]["offsetFromHeadBone"].numbers_or([0.0; 3]))
    } else if let Some(vrm_0) = extensions.get("VRM") {
        for bone in vrm_0["humanoid"]["humanBones"].list() {
            add_bone(vrm_1_bone_name(bone["bone"].text()), bone)?;
        }
        // VRM 0.x keeps this vector in Unity's left-handed space.
        let offset = vrm_0["firstPerson"]["firstPersonBoneOffset"].xyz();
        // The offset may be from another node than the head, and is then of no use.
        let from_node = vrm_0["firstPerson"]["firstPersonBone"].as_usize();
        let is_from_head = from_node.is_none() || from_node == vrm.bones.get("head").copied();
        if is_from_head { offset.with_z(-offset.z) } else { Vec3::ZERO }
    } else {
        return Ok(None);
    };
    vrm.eye_offset = (eye_offset != Vec3::ZERO).then_some(eye_offset);

    let animation = &extensions["VRMC_vrm_animation"];
    let node_of = |json: &Value| json["node"].as_usize().filter(|&node| node < file.root.nodes.len());
    vrm.gaze_node = node_of(&animation["lookAt"]);
    for (name, json) in
        ["custom", "preset"].into_iter().filter_map(|key| animation["expressions"][key].as_object()).flatten()
    {
        vrm.expression_nodes.extend(node_of(json).map(|node| (name.clone(), node)));
    }
    Ok(Some(vrm))
}

/// Applies the `firstPerson` annotations in a file's `json` to its parts. VRM 1.0 names a node, and VRM 0.x a mesh.
pub fn annotate_parts(json: &Value, parts: &mut [Part]) {
    let annotations = |extension: &str, index_key: &str, kind_key: &str| -> HashMap<usize, FirstPerson> {
        let list = json["extensions"][extension]["firstPerson"]["meshAnnotations"].list();
        let read = |annotation: &Value| {
            let kind = match annotation[kind_key].text().to_lowercase().as_str() {
                "both" => FirstPerson::Both,
                "thirdpersononly" => FirstPerson::OnlyOthers,
                "firstpersononly" => FirstPerson::OnlyWearer,
                _ => FirstPerson::Auto,
            };
            Some((annotation[index_key].as_usize()?, kind))
        };
        list.iter().filter_map(read).collect()
    };
    let by_node = annotations("VRMC_vrm", "node", "type");
    let by_mesh = annotations("VRM", "mesh", "firstPersonFlag");
    for part in parts {
        part.first_person = by_node.get(&part.node).or(by_mesh.get(&part.mesh)).copied().unwrap_or_default();
    }
}

/// VRM 1.0's name for a bone of VRM 0.x. Only the first two bones of each thumb were renamed.
fn vrm_1_bone_name(vrm_0_name: &str) -> String {
    vrm_0_name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
}

/// Reads the `VRMC_node_constraint` extension of every node.
pub fn read_constraints(file: &GltfFile) -> Result<Vec<Constraint>> {
    let mut constraints = Vec::new();
    for (node, node_json) in file.json["nodes"].list().iter().enumerate() {
        let constraint = &node_json["extensions"]["VRMC_node_constraint"]["constraint"];
        for (key, kind) in [
            ("roll", ConstraintKind::Roll(named_axis(constraint["roll"]["rollAxis"].text()))),
            ("aim", ConstraintKind::Aim(named_axis(constraint["aim"]["aimAxis"].text()))),
            ("rotation", ConstraintKind::Rotation),
        ] {
            if let Some(source) = constraint[key]["source"].as_usize() {
                checked_item(&file.root.nodes, source, "node")?;
                let weight = constraint[key]["weight"].number_or(1.0).clamp(0.0, 1.0);
                constraints.push(Constraint { node, source, kind, weight });
            }
        }
    }
    limits::CONSTRAINTS.check(constraints.len())?;
    Ok(constraints)
}

/// The unit vector for a name such as "Y", "PositiveX" or "NegativeZ". An unknown axis is taken to be X.
fn named_axis(name: &str) -> Vec3 {
    let axis = match name.chars().last() {
        Some('Y') => Vec3::Y,
        Some('Z') => Vec3::Z,
        _ => Vec3::X,
    };
    if name.starts_with("Negative") { -axis } else { axis }
}
