//! Reading a glTF file's meshes. Every primitive comes out as a list of triangles with normals.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use glam::{Vec3, Vec4};
use serde_json::Value;

use super::accessors::AccessorData;
use super::draco::{self, DracoPrimitive};
use super::{GltfFile, LenientJson};
use crate::import::{Influences, Mesh, MorphTarget, Primitive, Submesh, VertexDelta};

// glTF's codes for a primitive's `mode`. The lower codes are for points and lines.
pub const TRIANGLE_LIST: usize = 4;
const TRIANGLE_STRIP: usize = 5;
const TRIANGLE_FAN: usize = 6;

/// Reads every mesh, keeping the file's indices. A primitive with no triangles is left out.
pub fn read(file: &GltfFile, warnings: &mut Vec<String>) -> Result<Vec<Mesh>> {
    let mut meshes = Vec::new();
    for (index, mesh) in file.json["meshes"].list().iter().enumerate() {
        let label = match mesh["name"].as_str() {
            Some(name) => format!("mesh \"{name}\""),
            None => format!("mesh {index}"),
        };
        let mut primitives = Vec::new();
        if !mesh["primitives"].list().iter().all(has_triangles) {
            warnings.push(format!("{label} has points or lines, which are not drawn"));
        }
        for group in grouped_by_vertices(mesh) {
            let primitive = read_primitive(file, &group).with_context(|| label.clone())?;
            if !primitive.submeshes.is_empty() {
                primitives.push(primitive);
            }
        }
        let target_count = primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        let target_names = (0..target_count).map(|target| target_name(mesh, target).to_owned()).collect();
        meshes.push(Mesh { primitives, target_names });
    }
    Ok(meshes)
}

fn mode_of(primitive: &Value) -> usize {
    primitive["mode"].as_usize().unwrap_or(TRIANGLE_LIST)
}

fn has_triangles(primitive: &Value) -> bool {
    (TRIANGLE_LIST..=TRIANGLE_FAN).contains(&mode_of(primitive))
}

/// The glTF primitives of `mesh` that have triangles, in groups that have the same vertices. Exporters often give every
/// primitive all of the mesh's vertices, and each group is read as one [`Primitive`].
pub fn grouped_by_vertices(mesh: &Value) -> Vec<Vec<&Value>> {
    let mut groups: Vec<Vec<&Value>> = Vec::new();
    let mut group_indices = HashMap::new();
    for primitive in mesh["primitives"].list().iter().filter(|primitive| has_triangles(primitive)) {
        let vertices = [&primitive["attributes"], &primitive["targets"]];
        // Draco's data holds the triangles too, so a compressed primitive is in a group of its own.
        let own_number = draco::is_used_by(primitive).then_some(groups.len());
        let index = *group_indices.entry((vertices, own_number)).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(primitive);
    }
    groups
}

/// The name of one of a mesh's morph targets, or an empty string.
fn target_name(mesh: &Value, target: usize) -> &str {
    let on_mesh = mesh["extras"]["targetNames"].list().get(target);
    // Older VRM exporters keep the names on the first primitive.
    let on_first_primitive = mesh["primitives"][0]["extras"]["targetNames"].list().get(target);
    on_mesh.or(on_first_primitive).map_or("", LenientJson::text)
}

/// Reads the vertices that `group` shares, and a submesh for each of its members.
fn read_primitive(file: &GltfFile, group: &[&Value]) -> Result<Primitive> {
    let json = group[0];
    let reader = PrimitiveReader { file, json, draco: DracoPrimitive::decode(file, json)? };
    let positions: Vec<Vec3> = reader.attribute("POSITION")?.map(|data| data.to_vectors(0.0)).unwrap_or_default();
    let vertex_count = positions.len();
    // `materials::read` puts the default material after the file's own.
    let default_material = file.root.materials.len();
    let mut submeshes = Vec::new();
    for member in group {
        let material = member["material"].as_usize().unwrap_or(default_material).min(default_material);
        submeshes.push(Submesh { indices: reader.triangle_list(member, vertex_count)?, material });
    }
    submeshes.retain(|submesh| !submesh.indices.is_empty());
    let mut primitive = Primitive {
        positions,
        normals: reader.per_vertex("NORMAL", vertex_count)?,
        tangents: reader.per_vertex("TANGENT", vertex_count)?,
        uvs: [reader.per_vertex("TEXCOORD_0", vertex_count)?, reader.per_vertex("TEXCOORD_1", vertex_count)?],
        colors: reader.per_vertex("COLOR_0", vertex_count)?,
        influences: reader.influences(vertex_count)?,
        targets: reader.morph_targets(vertex_count)?,
        submeshes,
    };
    if primitive.normals.is_empty() {
        primitive.shade_flat();
    }
    Ok(primitive)
}

/// Reads the data of one primitive, from its Draco data if it has that, and otherwise from its accessors.
struct PrimitiveReader<'a> {
    file: &'a GltfFile<'a>,
    /// The primitive's JSON object.
    json: &'a Value,
    draco: Option<DracoPrimitive<'a>>,
}

/// One `JOINTS_n` attribute and its `WEIGHTS_n`, which give each vertex four of its influences.
struct InfluenceSet {
    joints: Vec<Vec4>,
    weights: Vec<Vec4>,
}

impl PrimitiveReader<'_> {
    /// The attribute with the glTF name `name`, such as "NORMAL", if the primitive has it.
    fn attribute(&self, name: &str) -> Result<Option<AccessorData<f32>>> {
        let Some(accessor) = self.json["attributes"][name].as_usize() else { return Ok(None) };
        if let Some(draco) = &self.draco
            && let Some(data) = draco.attribute(self.file, name, accessor)?
        {
            return Ok(Some(data));
        }
        self.file.read_floats(accessor).map(Some)
    }

    /// An attribute as one vector for each vertex, or an empty list if the primitive lacks it.
    fn per_vertex<const N: usize, V: From<[f32; N]>>(&self, name: &str, vertex_count: usize) -> Result<Vec<V>> {
        let Some(data) = self.attribute(name)? else { return Ok(Vec::new()) };
        ensure!(data.values.len() == vertex_count * data.components, "{name} does not have one entry per vertex");
        // A missing component is 1, which makes an RGB colour opaque.
        Ok(data.to_vectors(1.0))
    }

    /// Three vertex indices for each triangle of the glTF primitive `json`, whether it has a list, a strip or a fan.
    fn triangle_list(&self, json: &Value, vertex_count: usize) -> Result<Vec<u32>> {
        let mode = mode_of(json);
        let mut indices = match (&self.draco, json["indices"].as_usize()) {
            (Some(draco), _) => draco.indices(),
            (None, Some(accessor)) => self.file.read_indices(accessor)?,
            (None, None) => (0..vertex_count as u32).collect(),
        };
        let all_exist = indices.iter().all(|&index| (index as usize) < vertex_count);
        ensure!(all_exist, "a triangle uses a vertex that does not exist");
        // Draco always decodes to a list, whatever the primitive's mode says.
        if mode == TRIANGLE_LIST || self.draco.is_some() {
            indices.truncate(indices.len() / 3 * 3);
            return Ok(indices);
        }
        let mut list = Vec::new();
        for (triangle, &[a, b, c]) in indices.array_windows().enumerate() {
            list.extend(match mode {
                TRIANGLE_STRIP if triangle % 2 == 0 => [a, b, c],
                // Every other triangle of a strip is reversed, so that all of them wind the same way.
                TRIANGLE_STRIP => [a, c, b],
                // Every triangle of a fan shares the first vertex.
                _ => [b, c, indices[0]],
            });
        }
        Ok(list)
    }

    /// The skin weights of each vertex, gathered from every set, or an empty list if the primitive has none.
    fn influences(&self, vertex_count: usize) -> Result<Vec<Influences>> {
        let mut sets = Vec::new();
        loop {
            let joints = self.per_vertex(&format!("JOINTS_{}", sets.len()), vertex_count)?;
            let weights = self.per_vertex(&format!("WEIGHTS_{}", sets.len()), vertex_count)?;
            if joints.is_empty() || weights.is_empty() {
                break;
            }
            sets.push(InfluenceSet { joints, weights });
        }
        if sets.is_empty() {
            return Ok(Vec::new());
        }
        let mut influences = Vec::with_capacity(vertex_count);
        let mut joints_and_weights = Vec::new();
        for vertex in 0..vertex_count {
            joints_and_weights.clear();
            for set in &sets {
                let joints = set.joints[vertex].as_u16vec4().to_array();
                joints_and_weights.extend(joints.into_iter().zip(set.weights[vertex].to_array()));
            }
            influences.push(Influences::new(&mut joints_and_weights));
        }
        Ok(influences)
    }

    /// Each morph target, reduced to the vertices that it moves.
    fn morph_targets(&self, vertex_count: usize) -> Result<Vec<MorphTarget>> {
        let mut targets = Vec::new();
        for target in self.json["targets"].list() {
            let position_deltas = self.deltas(&target["POSITION"])?;
            let normal_deltas = self.deltas(&target["NORMAL"])?;
            let mut moved = Vec::new();
            for vertex in 0..vertex_count {
                let position = position_deltas.get(vertex).copied().unwrap_or_default();
                let normal = normal_deltas.get(vertex).copied().unwrap_or_default();
                if position != Vec3::ZERO || normal != Vec3::ZERO {
                    moved.push(VertexDelta { vertex: vertex as u32, position, normal });
                }
            }
            targets.push(MorphTarget { deltas: moved });
        }
        Ok(targets)
    }

    /// The vectors in the accessor whose index is `accessor`, or an empty list if that JSON value is absent.
    fn deltas(&self, accessor: &Value) -> Result<Vec<Vec3>> {
        match accessor.as_usize() {
            Some(accessor) => Ok(self.file.read_floats(accessor)?.to_vectors(0.0)),
            None => Ok(Vec::new()),
        }
    }
}
