//! The skeleton and animations of an FBX file, through ufbx. Its meshes are left out.

use anyhow::{Result, anyhow, ensure};
use glam::{DQuat, DVec3};

use super::{Animation, Channel, Interpolation, Model, Node, Property, Skeleton, Transform};
use crate::io::limits;

pub fn parse(bytes: &[u8]) -> Result<Model> {
    let options = ufbx::LoadOpts {
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        ignore_geometry: true,
        ignore_embedded: true,
        node_depth_limit: limits::DEPTH.most as u32,
        temp_allocator: allocator(),
        result_allocator: allocator(),
        ..Default::default()
    };
    let scene = ufbx::load_memory(bytes, options).map_err(damaged)?;
    let nodes = scene.nodes.iter().map(|node| {
        let local = &node.local_transform;
        let rest = Transform {
            translation: vector(local.translation),
            rotation: quaternion(local.rotation),
            scale: vector(local.scale),
        };
        Node::new(&*node.element.name, node.parent.as_ref().map(|parent| parent.element.typed_id as usize), rest)
    });
    let skeleton = Skeleton::new(nodes.collect())?;

    let (mut animations, budget) = (Vec::new(), limits::DECODED.budget());
    for stack in &scene.anim_stacks {
        let options =
            ufbx::BakeOpts { temp_allocator: allocator(), result_allocator: allocator(), ..Default::default() };
        let baked = ufbx::bake_anim(&scene, &stack.anim, options).map_err(damaged)?;
        let mut channels = Vec::new();
        for node in &baked.nodes {
            let index = node.typed_id as usize;
            let vectors = |key: &ufbx::BakedVec3| (key.time, vector(key.value).to_array());
            let rotations = |key: &ufbx::BakedQuat| (key.time, quaternion(key.value).to_array());
            channels.push(channel(index, Property::Translation, node.translation_keys.iter().map(vectors)));
            channels.push(channel(index, Property::Rotation, node.rotation_keys.iter().map(rotations)));
            channels.push(channel(index, Property::Scale, node.scale_keys.iter().map(vectors)));
        }
        channels.retain(|channel| !channel.times.is_empty());
        for Channel { times, values, .. } in &channels {
            budget.spend(size_of_val(&times[..]) + size_of_val(&values[..]))?;
            let sound = times.is_sorted() && times.iter().chain(values).all(|number| number.is_finite());
            ensure!(sound, "the keys of animation \"{}\" are damaged; export it again", &*stack.element.name);
        }
        // Mixamo adds an empty "Take 001" beside the real one.
        if !channels.is_empty() {
            animations.push(Animation { name: stack.element.name.to_string(), channels });
        }
    }
    Ok(Model { skeleton, animations, ..Model::default() })
}

/// ufbx works in one pool and keeps its result in another, so each has half.
fn allocator() -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: limits::DECODED.most / 2, ..Default::default() }
}

fn channel<const N: usize>(node: usize, property: Property, keys: impl Iterator<Item = (f64, [f32; N])>) -> Channel {
    let (times, values): (Vec<_>, Vec<_>) = keys.map(|(time, value)| (time as f32, value)).unzip();
    Channel { node, property, interpolation: Interpolation::Linear, times, values: values.into_flattened() }
}

fn vector(v: ufbx::Vec3) -> glam::Vec3 {
    DVec3::new(v.x, v.y, v.z).as_vec3()
}

fn quaternion(q: ufbx::Quat) -> glam::Quat {
    DQuat::from_xyzw(q.x, q.y, q.z, q.w).as_quat()
}

fn damaged(error: ufbx::Error) -> anyhow::Error {
    match error.type_ {
        ufbx::ErrorType::MemoryLimit => limits::DECODED.exceeded(),
        ufbx::ErrorType::NodeDepthLimit => limits::DEPTH.exceeded(),
        _ => anyhow!("the FBX file is damaged ({}); download or export it again", &*error.description),
    }
}
