//! The node tree, and what hangs on it: skins, meshes and animations.

use anyhow::{Result, ensure};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::animation as json;
use gltf::json::validation::Checked::{Invalid, Valid};

use super::{Document, item};
use crate::import::{Animation, Channel, Interpolation, Mesh, Node, Part, Property, Skeleton, Skin, Transform};

pub fn skeleton(document: &Document) -> Result<Skeleton> {
    let source = &document.root.nodes;
    let named = |(index, node): (usize, &gltf::json::Node)| {
        Node::new(node.name.clone().unwrap_or_else(|| format!("node{index}")), None, transform(node))
    };
    let mut nodes: Vec<Node> = source.iter().enumerate().map(named).collect();
    for (index, node) in source.iter().enumerate() {
        for child in node.children.iter().flatten() {
            item(source, child.value(), "node")?;
            nodes[child.value()].parent = Some(index);
        }
    }
    Skeleton::new(nodes)
}

fn transform(node: &gltf::json::Node) -> Transform {
    let (scale, rotation, translation) = match node.matrix {
        Some(matrix) => Affine3A::from_mat4(Mat4::from_cols_array(&matrix)).to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    Transform { translation, rotation: Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W)), scale }
}

pub fn skins(document: &Document) -> Result<Vec<Skin>> {
    let mut skins = Vec::new();
    for skin in &document.root.skins {
        let joints: Vec<usize> = skin.joints.iter().map(gltf::json::Index::value).collect();
        joints.iter().try_for_each(|&node| item(&document.root.nodes, node, "node").map(drop))?;
        let mut joint_from_mesh = Vec::new();
        if let Some(accessor) = skin.inverse_bind_matrices {
            let matrices = document.floats(accessor.value())?.rows::<16, [f32; 16]>(0.0);
            joint_from_mesh.extend(matrices.iter().map(|matrix| Affine3A::from_mat4(Mat4::from_cols_array(matrix))));
        }
        joint_from_mesh.resize(joints.len(), Affine3A::IDENTITY);
        skins.push(Skin { joints, joint_from_mesh });
    }
    Ok(skins)
}

pub fn parts(document: &Document, skeleton: &Skeleton, meshes: &[Mesh], skins: &[Skin]) -> Result<Vec<Part>> {
    let root = &document.root;
    let scene = root.scenes.get(root.scene.map_or(0, |scene| scene.value())).filter(|scene| !scene.nodes.is_empty());
    let mut shown = vec![scene.is_none(); root.nodes.len()];
    for node in scene.iter().flat_map(|scene| &scene.nodes) {
        item(&root.nodes, node.value(), "node")?;
        shown[node.value()] = true;
    }
    let mut parts = Vec::new();
    for &node in skeleton.order() {
        shown[node] |= skeleton.nodes()[node].parent.is_some_and(|parent| shown[parent]);
        let source = &root.nodes[node];
        let Some(mesh) = source.mesh.filter(|_| shown[node]).map(|mesh| mesh.value()) else { continue };
        let mut weights =
            source.weights.clone().or(item(&root.meshes, mesh, "mesh")?.weights.clone()).unwrap_or_default();
        weights.resize(meshes[mesh].target_names.len(), 0.0);
        let skin = source.skin.map(|skin| skin.value());
        if let Some(skin) = skin {
            let joints = item(skins, skin, "skin")?.joints.len();
            let mut influences = meshes[mesh].primitives.iter().flat_map(|primitive| &primitive.influences);
            let in_range = influences.all(|influences| influences.iter().all(|(joint, _)| joint < joints));
            ensure!(in_range, "\"{}\" is weighted to a joint that its skin lacks", skeleton.nodes()[node].name);
        }
        parts.push(Part { node, mesh, skin, weights });
    }
    Ok(parts)
}

pub fn animations(document: &Document) -> Result<Vec<Animation>> {
    let mut animations = Vec::new();
    for (index, animation) in document.root.animations.iter().enumerate() {
        let name = animation.name.clone().unwrap_or_else(|| format!("animation{index}"));
        let mut channels = Vec::new();
        for channel in &animation.channels {
            let node = channel.target.node.value();
            item(&document.root.nodes, node, "node")?;
            let (property, width) = match channel.target.path {
                Valid(json::Property::Translation) => (Property::Translation, Some(3)),
                Valid(json::Property::Rotation) => (Property::Rotation, Some(4)),
                Valid(json::Property::Scale) => (Property::Scale, Some(3)),
                Valid(json::Property::MorphTargetWeights) => (Property::Weights, None),
                Invalid => continue,
            };
            let sampler = item(&animation.samplers, channel.sampler.value(), "animation sampler")?;
            let (interpolation, per_key) = match sampler.interpolation {
                Valid(json::Interpolation::Step) => (Interpolation::Step, 1),
                Valid(json::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
                Valid(json::Interpolation::Linear) | Invalid => (Interpolation::Linear, 1),
            };
            let times = document.floats(sampler.input.value())?.values;
            let values = document.floats(sampler.output.value())?.values;
            if times.is_empty() {
                continue;
            }
            let slots = times.len() * per_key;
            let whole = values.len() == slots * width.unwrap_or(values.len() / slots);
            ensure!(whole && times.is_sorted(), "the keys of animation \"{name}\" are damaged; export it again");
            channels.push(Channel { node, property, interpolation, times, values });
        }
        animations.push(Animation { name, channels });
    }
    Ok(animations)
}
