//! The humanoid map and node constraints of VRM 0.x, VRM 1.0 and VRMA.

use anyhow::Result;
use glam::Vec3;

use super::{Document, Lenient, item};
use crate::import::{Constraint, ConstraintKind, Vrm};
use crate::io::limits;

pub fn humanoid(document: &Document) -> Result<Option<Vrm>> {
    let extensions = &document.raw["extensions"];
    let current = ["VRMC_vrm", "VRMC_vrm_animation"].into_iter().find_map(|name| extensions.get(name));
    let (bones, eye_offset): (Vec<_>, _) = match (current, extensions.get("VRM")) {
        (Some(raw), _) => {
            let bones = raw["humanoid"]["humanBones"].as_object().into_iter().flatten();
            let offset = raw["lookAt"]["offsetFromHeadBone"].numbers([0.0; 3]);
            (bones.map(|(name, bone)| (name.clone(), bone["node"].index())).collect(), Vec3::from(offset))
        }
        (None, Some(raw)) => {
            // 1.0 renamed the thumb's bones, and 0.x keeps this one vector in Unity's left-handed space.
            let rename = |name: &str| {
                name.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
            };
            let bones = raw["humanoid"]["humanBones"].list().iter();
            let [x, y, z] = ["x", "y", "z"].map(|axis| raw["firstPerson"]["firstPersonBoneOffset"][axis].number(0.0));
            (bones.map(|bone| (rename(bone["bone"].text()), bone["node"].index())).collect(), Vec3::new(x, y, -z))
        }
        (None, None) => return Ok(None),
    };
    let mut vrm = Vrm { eye_offset: (eye_offset != Vec3::ZERO).then_some(eye_offset), ..Vrm::default() };
    for (name, node) in bones {
        if let Some(node) = node {
            item(&document.root.nodes, node, "node")?;
            vrm.bones.insert(name, node);
        }
    }
    Ok(Some(vrm))
}

pub fn constraints(document: &Document) -> Result<Vec<Constraint>> {
    let axis = |name: &str| {
        let axis = Vec3::AXES[["X", "Y", "Z"].iter().position(|letter| name.ends_with(letter)).unwrap_or(0)];
        if name.starts_with("Negative") { -axis } else { axis }
    };
    let mut constraints = Vec::new();
    for (node, raw) in document.raw["nodes"].list().iter().enumerate() {
        let raw = &raw["extensions"]["VRMC_node_constraint"]["constraint"];
        for (key, kind) in [
            ("roll", ConstraintKind::Roll(axis(raw["roll"]["rollAxis"].text()))),
            ("aim", ConstraintKind::Aim(axis(raw["aim"]["aimAxis"].text()))),
            ("rotation", ConstraintKind::Rotation),
        ] {
            if let Some(source) = raw[key]["source"].index() {
                item(&document.root.nodes, source, "node")?;
                constraints.push(Constraint {
                    node,
                    source,
                    kind,
                    weight: raw[key]["weight"].number(1.0).clamp(0.0, 1.0),
                });
            }
        }
    }
    limits::CONSTRAINTS.check(constraints.len())?;
    Ok(constraints)
}
