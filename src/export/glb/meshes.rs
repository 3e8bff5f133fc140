//! Writes meshes and their morph targets, with every value brought into the range that glTF allows.

use std::collections::BTreeMap;

use anyhow::Result;
use glam::{Affine3A, Vec2, Vec3, Vec4};
use gltf::json::accessor::{ComponentType, IndexComponentType, sparse};
use gltf::json::buffer::{Target, View};
use gltf::json::mesh::{Mode, Semantic};
use gltf::json::validation::Checked::{self, Valid};
use gltf::json::{self, Accessor, Index};

use super::is_skinned;
use super::texture_uses::uv_sets_needed;
use crate::export::gltf_writer::{GltfBuilder, accessor};
use crate::import::{Influences, Model, MorphTarget, Part, Primitive, Shading, VertexDelta};

/// What a buffer view of vertex attributes is marked as.
const VERTICES: Option<Target> = Some(Target::ArrayBuffer);
/// Each pair of `JOINTS_n` and `WEIGHTS_n` attributes holds this many of a vertex's influences.
const INFLUENCES_PER_SET: usize = 4;

/// A primitive's accessor for each of its vertex attributes.
type VertexAttributes = BTreeMap<Checked<Semantic>, Index<Accessor>>;

/// Adds a mesh of `primitives`, which belong to `part`. For a skinned mesh, `new_joint_numbers` maps the joints of the
/// model's skin to those of the written one.
pub fn write(
    file: &mut GltfBuilder,
    model: &Model,
    part: &Part,
    primitives: &[&Primitive],
    new_joint_numbers: Option<&[u16]>,
) -> Result<Index<json::Mesh>> {
    let target_names = &model.meshes[part.mesh].target_names;
    let has_morphs = !target_names.is_empty();
    let mut written = Vec::new();
    for primitive in primitives {
        let mut attributes = write_surface_attributes(file, model, primitive)?;
        if let Some(new_joint_numbers) = new_joint_numbers {
            write_skin_attributes(file, primitive, new_joint_numbers, &mut attributes)?;
        }
        // Every primitive of a mesh must have the same number of targets, so one that it lacks is written empty.
        let mut targets = Vec::new();
        for target in 0..target_names.len() {
            targets.push(write_morph_target(file, primitive.targets.get(target), primitive.positions.len())?);
        }
        // Each submesh becomes a glTF primitive, and they all refer to the same vertices.
        for submesh in &primitive.submeshes {
            let indices = file.add_view_of(Some(Target::ElementArrayBuffer), submesh.indices.iter().copied())?;
            let indices = file.root.push(accessor(Some(indices), ComponentType::U32, 1, submesh.indices.len()));
            let mut attributes = attributes.clone();
            // MToon ignores vertex colours, but the plain material that it is written as would not.
            if matches!(model.materials[submesh.material].shading, Shading::Toon(_)) {
                attributes.remove(&Valid(Semantic::Colors(0)));
            }
            written.push(json::mesh::Primitive {
                attributes,
                indices: Some(indices),
                material: Some(Index::new(submesh.material as u32)),
                mode: Valid(Mode::Triangles),
                targets: has_morphs.then(|| targets.clone()),
                extensions: None,
                extras: Default::default(),
            });
        }
    }
    let mesh = file.root.push(json::Mesh {
        name: Some(model.skeleton.nodes()[part.node].name.clone()),
        primitives: written,
        weights: has_morphs.then(|| part.weights.clone()),
        extensions: None,
        extras: Default::default(),
    });
    if has_morphs {
        file.insert_json(format!("/meshes/{mesh}/extras/targetNames"), target_names)?;
    }
    Ok(mesh)
}

/// Adds the positions, normals and whichever of tangents, texture coordinates and colours the primitive needs.
fn write_surface_attributes(file: &mut GltfBuilder, model: &Model, primitive: &Primitive) -> Result<VertexAttributes> {
    let Primitive { positions, normals, tangents, uvs, colors, submeshes, .. } = primitive;
    let mut attributes = VertexAttributes::new();

    let position_accessor = file.add_floats(VERTICES, positions.iter().map(Vec3::to_array))?;
    set_bounding_box(file, position_accessor, positions.iter().copied());
    attributes.insert(Valid(Semantic::Positions), position_accessor);

    let unit_normals = normals.iter().map(|normal| normal.normalize_or(Vec3::Y).to_array());
    attributes.insert(Valid(Semantic::Normals), file.add_floats(VERTICES, unit_normals)?);

    if !tangents.is_empty() {
        let unit = |tangent: &Vec4| tangent.truncate().normalize_or(Vec3::X).extend(tangent.w.signum()).to_array();
        attributes.insert(Valid(Semantic::Tangents), file.add_floats(VERTICES, tangents.iter().map(unit))?);
    }

    // glTF allows no gap in the sets, and wants every set that a material reads. Missing ones are filled with zeros.
    let own_sets = uvs.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1);
    let set_count =
        submeshes.iter().map(|submesh| uv_sets_needed(&model.materials[submesh.material])).fold(own_sets, usize::max);
    for (index, set) in uvs.iter().enumerate().take(set_count) {
        let coordinates = (0..positions.len()).map(|vertex| set.get(vertex).unwrap_or(&Vec2::ZERO).to_array());
        attributes.insert(Valid(Semantic::TexCoords(index as u32)), file.add_floats(VERTICES, coordinates)?);
    }

    if !colors.is_empty() {
        let clamped = colors.iter().map(|color| color.clamp(Vec4::ZERO, Vec4::ONE).to_array());
        attributes.insert(Valid(Semantic::Colors(0)), file.add_floats(VERTICES, clamped)?);
    }
    Ok(attributes)
}

/// Adds the joints and weights to `attributes`. A second set is written only if some vertex needs more than one.
fn write_skin_attributes(
    file: &mut GltfBuilder,
    primitive: &Primitive,
    new_joint_numbers: &[u16],
    attributes: &mut VertexAttributes,
) -> Result<()> {
    let vertices: Vec<Influences> =
        primitive.influences.iter().map(|influences| renumber_joints(influences, new_joint_numbers)).collect();
    let needs_second_set = vertices.iter().any(|vertex| vertex.weights[INFLUENCES_PER_SET] > 0.0);
    let set_count = if needs_second_set { 2 } else { 1 };
    for set in 0..set_count {
        let joints = file.add_view_of(VERTICES, vertices.iter().map(|vertex| one_set(&vertex.joints, set)))?;
        let joints = file.root.push(accessor(Some(joints), ComponentType::U16, INFLUENCES_PER_SET, vertices.len()));
        attributes.insert(Valid(Semantic::Joints(set as u32)), joints);
        let weights = file.add_floats(VERTICES, vertices.iter().map(|vertex| one_set(&vertex.weights, set)))?;
        attributes.insert(Valid(Semantic::Weights(set as u32)), weights);
    }
    Ok(())
}

/// The joints or weights of one vertex that go in the attribute set with the number `set`.
fn one_set<T: Copy>(all: &[T], set: usize) -> [T; INFLUENCES_PER_SET] {
    std::array::from_fn(|index| all[set * INFLUENCES_PER_SET + index])
}

/// Renumbers one vertex's joints. Joints that become the same are merged, because glTF lets a vertex name each once.
fn renumber_joints(influences: &Influences, new_joint_numbers: &[u16]) -> Influences {
    let mut merged = Influences::default();
    let mut count = 0;
    for (joint, weight) in influences.iter() {
        let joint = new_joint_numbers[joint];
        let index = merged.joints[..count].iter().position(|&listed| listed == joint).unwrap_or(count);
        if index == count {
            merged.joints[index] = joint;
            count += 1;
        }
        merged.weights[index] += weight;
    }
    // The first weight absorbs the rounding error, so that the sum is as near to 1 as floats allow.
    merged.weights[0] = 1.0 - merged.weights[1..].iter().sum::<f32>();
    merged
}

/// Adds a morph target as sparse accessors, which store only the vertices that move.
fn write_morph_target(
    file: &mut GltfBuilder,
    target: Option<&MorphTarget>,
    vertex_count: usize,
) -> Result<json::mesh::MorphTarget> {
    let moves: &[VertexDelta] = match target {
        Some(target) if !target.deltas.is_empty() => &target.deltas,
        // Some programs cannot read an accessor without data, so an empty target moves vertex 0 by nothing.
        _ => &[VertexDelta { vertex: 0, position: Vec3::ZERO, normal: Vec3::ZERO }],
    };
    let vertices = moves.iter().map(|delta| delta.vertex);
    let position_changes = moves.iter().map(|delta| delta.position);
    let normal_changes = moves.iter().map(|delta| delta.normal);

    let moved_vertices = file.add_view_of(None, vertices)?;
    let positions = add_sparse_vectors(file, moved_vertices, position_changes.clone(), vertex_count)?;
    let normals = add_sparse_vectors(file, moved_vertices, normal_changes, vertex_count)?;
    // The bounds must also cover the vertices that are not stored, whose change is zero.
    let unmoved = (moves.len() < vertex_count).then_some(Vec3::ZERO);
    set_bounding_box(file, positions, position_changes.chain(unmoved));
    Ok(json::mesh::MorphTarget { positions: Some(positions), normals: Some(normals), tangents: None })
}

/// Adds an accessor of `count` vectors that are all zero, except for `values` at the indices in the view `indices`.
fn add_sparse_vectors(
    file: &mut GltfBuilder,
    indices: Index<View>,
    values: impl ExactSizeIterator<Item = Vec3>,
    count: usize,
) -> Result<Index<Accessor>> {
    let sparse = sparse::Sparse {
        count: values.len().into(),
        indices: sparse::Indices {
            buffer_view: indices,
            byte_offset: Default::default(),
            component_type: Valid(IndexComponentType(ComponentType::U32)),
            extensions: None,
            extras: Default::default(),
        },
        values: sparse::Values {
            buffer_view: file.add_view_of(None, values)?,
            byte_offset: Default::default(),
            extensions: None,
            extras: Default::default(),
        },
        extensions: None,
        extras: Default::default(),
    };
    Ok(file.root.push(Accessor { sparse: Some(sparse), ..accessor(None, ComponentType::F32, 3, count) }))
}

fn set_bounding_box(file: &mut GltfBuilder, accessor: Index<Accessor>, points: impl Iterator<Item = Vec3>) {
    let mut min = Vec3::MAX;
    let mut max = Vec3::MIN;
    for point in points {
        min = min.min(point);
        max = max.max(point);
    }
    file.set_bounds(accessor, &min.to_array(), &max.to_array());
}

/// For each morph of `part`, the furthest that a weight of 1 moves a vertex, in metres. A mesh can be in any unit, so
/// the scale comes from `world`, which has each node's world matrix.
pub fn morph_travel(model: &Model, part: &Part, world: &[Affine3A]) -> Vec<f32> {
    let largest_scale = |matrix: Affine3A| {
        let axes = matrix.matrix3;
        axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length())
    };
    let furthest_move =
        |target: &MorphTarget| target.deltas.iter().map(|delta| delta.position.length()).fold(0.0, f32::max);
    let mut travel = vec![0.0_f32; part.weights.len()];
    for primitive in &model.meshes[part.mesh].primitives {
        let metres_per_unit = match part.skin {
            Some(skin) if is_skinned(part, primitive) => {
                model.skins[skin].matrices(world).map(largest_scale).fold(0.0, f32::max)
            }
            _ => largest_scale(world[part.node]),
        };
        for (travel, target) in travel.iter_mut().zip(&primitive.targets) {
            *travel = travel.max(furthest_move(target) * metres_per_unit);
        }
    }
    travel
}
