//! Meshes and their morph targets, with every value brought into the range that glTF allows.

use anyhow::Result;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::materials;
use crate::export::container::{Container, FLOAT, UNSIGNED_INT, UNSIGNED_SHORT, append};
use crate::import::{Influences, Model, MorphTarget, Part, Primitive};

/// What a buffer view is for.
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// Adds a mesh of some of the part's primitives. If it is skinned, `slots` renumbers the joints.
pub fn write(
    file: &mut Container,
    model: &Model,
    part: &Part,
    primitives: &[&Primitive],
    slots: Option<&[u16]>,
) -> Result<usize> {
    let names = &model.meshes[part.mesh].target_names;
    let mut mesh = json!({ "name": model.skeleton.nodes()[part.node].name });
    for primitive in primitives {
        let indices = file.view_of(primitive.indices.iter().copied())?;
        file.json["bufferViews"][indices]["target"] = INDICES.into();
        let mut entry = json!({
            "attributes": attributes(file, model, primitive, slots)?,
            "indices": file.accessor(indices, UNSIGNED_INT, 1, primitive.indices.len()),
            "material": primitive.material,
        });
        // Every primitive of a mesh must have the same number of targets.
        for target in 0..names.len() {
            let moves = primitive.targets.get(target).map_or(&[][..], |MorphTarget(moves)| moves);
            append(&mut entry["targets"], morph_target(file, moves, primitive.positions.len())?);
        }
        append(&mut mesh["primitives"], entry);
    }
    if !names.is_empty() {
        mesh["weights"] = json!(part.weights);
        mesh["extras"] = json!({ "targetNames": names });
    }
    Ok(file.add("meshes", mesh))
}

fn attributes(file: &mut Container, model: &Model, primitive: &Primitive, slots: Option<&[u16]>) -> Result<Value> {
    let Primitive { positions, normals, tangents, uvs, colors, influences, material, .. } = primitive;
    let mut all = vec![
        ("POSITION".to_owned(), file.floats(positions.iter().map(Vec3::to_array))?),
        ("NORMAL".into(), file.floats(normals.iter().map(|normal| normal.normalize_or(Vec3::Y).to_array()))?),
    ];
    bound(file, all[0].1, positions.iter().copied());
    if !tangents.is_empty() {
        let unit = |tangent: &Vec4| tangent.truncate().normalize_or(Vec3::X).extend(tangent.w.signum()).to_array();
        all.push(("TANGENT".into(), file.floats(tangents.iter().map(unit))?));
    }
    let sets = uvs.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1);
    for (index, set) in uvs.iter().enumerate().take(sets.max(materials::uv_sets(&model.materials[*material]))) {
        let uv = |vertex: usize| set.get(vertex).unwrap_or(&Vec2::ZERO).to_array();
        all.push((format!("TEXCOORD_{index}"), file.floats((0..positions.len()).map(uv))?));
    }
    if !colors.is_empty() {
        let color = |color: &Vec4| color.clamp(Vec4::ZERO, Vec4::ONE).to_array();
        all.push(("COLOR_0".into(), file.floats(colors.iter().map(color))?));
    }
    if let Some(slots) = slots {
        let influences: Vec<Influences> = influences.iter().map(|own| renumbered(own, slots)).collect();
        for set in 0..if influences.iter().any(|own| own.weights[4] > 0.0) { 2 } else { 1 } {
            let joints = file.view_of(influences.iter().map(|own| own.joints.as_chunks::<4>().0[set]))?;
            all.push((format!("JOINTS_{set}"), file.accessor(joints, UNSIGNED_SHORT, 4, influences.len())));
            let weights = influences.iter().map(|own| own.weights.as_chunks::<4>().0[set]);
            all.push((format!("WEIGHTS_{set}"), file.floats(weights)?));
        }
    }
    for &(_, accessor) in &all {
        let view = file.json["accessors"][accessor]["bufferView"].as_u64().unwrap_or_default();
        file.json["bufferViews"][view as usize]["target"] = VERTICES.into();
    }
    Ok(all.into_iter().collect())
}

/// With each joint named once, and weights that sum to one as nearly as they can.
fn renumbered(influences: &Influences, slots: &[u16]) -> Influences {
    let (mut merged, mut count) = (Influences::default(), 0);
    for (joint, weight) in influences.iter() {
        let at = merged.joints[..count].iter().position(|&known| known == slots[joint]).unwrap_or(count);
        (merged.joints[at], count) = (slots[joint], count.max(at + 1));
        merged.weights[at] += weight;
    }
    merged.weights[0] = 1.0 - merged.weights[1..].iter().sum::<f32>();
    merged
}

/// Only the vertices that move are stored.
fn morph_target(file: &mut Container, moves: &[(u32, Vec3, Vec3)], vertices: usize) -> Result<Value> {
    // An accessor must have data to be read by every program, so a target that moves nothing moves one vertex nowhere.
    let moves = if moves.is_empty() { &[(0, Vec3::ZERO, Vec3::ZERO)] } else { moves };
    let indices = file.view_of(moves.iter().map(|entry| entry.0))?;
    let mut sparse = |changes: &mut dyn Iterator<Item = Vec3>| -> Result<usize> {
        let sparse = json!({
            "count": moves.len(),
            "indices": { "bufferView": indices, "componentType": UNSIGNED_INT },
            "values": { "bufferView": file.view_of(changes)? },
        });
        Ok(file
            .add("accessors", json!({ "componentType": FLOAT, "type": "VEC3", "count": vertices, "sparse": sparse })))
    };
    let positions = sparse(&mut moves.iter().map(|entry| entry.1))?;
    let normals = sparse(&mut moves.iter().map(|entry| entry.2))?;
    let unmoved = (moves.len() < vertices).then_some(Vec3::ZERO);
    bound(file, positions, moves.iter().map(|entry| entry.1).chain(unmoved));
    Ok(json!({ "POSITION": positions, "NORMAL": normals }))
}

fn bound(file: &mut Container, accessor: usize, points: impl Iterator<Item = Vec3>) {
    let (least, most) = points.fold((Vec3::MAX, Vec3::MIN), |(least, most), point| (least.min(point), most.max(point)));
    file.bound(accessor, &least.to_array(), &most.to_array());
}
