//! The FBX importer, built on the ufbx library. A binary or text file's bytes go in, and a [`Model`] comes out, in metres
//! and with glTF's axes.

mod materials;
mod meshes;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{DQuat, DVec3, Quat, Vec3};

use super::folder::ModelFolder;
use super::{Animation, Channel, Interpolation, Model, Node, Property, Skeleton, Transform};
use crate::io::limits::{self, Budget};

/// Reads an FBX file. `folder` holds the textures that it names, and `budget` limits its decoded meshes and motion.
pub fn parse(bytes: &[u8], folder: Option<&Path>, budget: Budget) -> Result<Model> {
    let options = ufbx::LoadOpts {
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        // These two turn what only FBX has into plain nodes and vertices.
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        generate_missing_normals: true,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        node_depth_limit: limits::DEPTH.max as u32,
        temp_allocator: limited_allocator(),
        result_allocator: limited_allocator(),
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(explain)?;
    let folder = ModelFolder::new(folder, bytes)?;
    let spent_before = budget.spent();

    let mut model = Model { skeleton: read_skeleton(&scene)?, ..Model::default() };
    materials::read(&scene, &folder, &mut model)?;
    for node in scene.nodes.iter().filter(|node| is_shown(node)) {
        meshes::add_part(node, &mut model, &budget).with_context(|| format!("mesh \"{}\"", &*node.element.name))?;
    }
    model.animations = read_animations(&scene, &budget)?;
    model.fingerprint = folder.fingerprint.get();
    model.side_files = folder.named_files.take();
    model.data_bytes = budget.spent() - spent_before;
    Ok(model)
}

/// Whether `node` is visible. Of the levels of detail in a group, only the first and finest is.
fn is_shown(node: &ufbx::Node) -> bool {
    let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
    node.visible && group.is_none_or(|group| group.children[0].element.typed_id == node.element.typed_id)
}

fn read_animations(scene: &ufbx::Scene, budget: &Budget) -> Result<Vec<Animation>> {
    let mut animations = Vec::new();
    // An "animation stack" is FBX's word for a clip.
    for stack in &scene.anim_stacks {
        let name = stack.element.name.to_string();
        let channels = bake_channels(scene, &stack.anim)?;
        for Channel { times, values, .. } in &channels {
            budget.spend((times.len() + values.len()) * size_of::<f32>())?;
            let is_valid = times.is_sorted() && times.iter().chain(values).all(|number| number.is_finite());
            ensure!(is_valid, "the keys of animation \"{name}\" are damaged; export it again");
        }
        // Mixamo adds an empty clip called "Take 001" beside the real one, so empty clips are left out.
        if !channels.is_empty() {
            animations.push(Animation { name, channels });
        }
    }
    Ok(animations)
}

fn read_skeleton(scene: &ufbx::Scene) -> Result<Skeleton> {
    let mut nodes = Vec::new();
    for node in &scene.nodes {
        let local = &node.local_transform;
        let rest = Transform {
            translation: to_vec3(local.translation),
            rotation: to_quat(local.rotation),
            scale: to_vec3(local.scale),
        };
        // A node's `typed_id` is its index in `scene.nodes`.
        let parent = node.parent.as_ref().map(|parent| parent.element.typed_id as usize);
        nodes.push(Node::new(&*node.element.name, parent, rest));
    }
    Skeleton::new(nodes)
}

/// Has ufbx bake a clip's curves, pivots and layers into keys that can be interpolated linearly.
fn bake_channels(scene: &ufbx::Scene, clip: &ufbx::Anim) -> Result<Vec<Channel>> {
    let options = ufbx::BakeOpts {
        temp_allocator: limited_allocator(),
        result_allocator: limited_allocator(),
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, clip, options).map_err(explain)?;
    let vector_key = |key: &ufbx::BakedVec3| (key.time, to_vec3(key.value).to_array());
    let rotation_key = |key: &ufbx::BakedQuat| (key.time, to_quat(key.value).to_array());
    let mut channels = Vec::new();
    for node in &baked.nodes {
        let index = node.typed_id as usize;
        channels.push(linear_channel(index, Property::Translation, node.translation_keys.iter().map(vector_key)));
        channels.push(linear_channel(index, Property::Rotation, node.rotation_keys.iter().map(rotation_key)));
        channels.push(linear_channel(index, Property::Scale, node.scale_keys.iter().map(vector_key)));
    }
    channels.retain(|channel| !channel.times.is_empty());
    Ok(channels)
}

/// A channel made of `keys`, each of which is a time in seconds and a value.
fn linear_channel<const N: usize>(
    node: usize,
    property: Property,
    keys: impl Iterator<Item = (f64, [f32; N])>,
) -> Channel {
    let (times, values): (Vec<_>, Vec<_>) = keys.map(|(time, value)| (time as f32, value)).unzip();
    Channel { node, property, interpolation: Interpolation::Linear, times, values: values.into_flattened() }
}

/// ufbx works in one pool of memory and keeps its result in another, so each pool gets half of the limit.
fn limited_allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: limits::DECODED.max / 2, ..Default::default() }
}

fn to_vec3(v: ufbx::Vec3) -> Vec3 {
    DVec3::new(v.x, v.y, v.z).as_vec3()
}

fn to_quat(q: ufbx::Quat) -> Quat {
    DQuat::from_xyzw(q.x, q.y, q.z, q.w).as_quat()
}

/// Turns one of ufbx's errors into a message for the user.
fn explain(error: ufbx::Error) -> anyhow::Error {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => limits::DECODED.exceeded(),
        ufbx::ErrorType::NodeDepthLimit => limits::DEPTH.exceeded(),
        _ => anyhow!("the FBX file is damaged ({}); download or export it again", &*error.description),
    }
}
