//! Reading a glTF file's node hierarchy, its skins, and which meshes its nodes show.

use anyhow::{Result, ensure};
use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::json::Root;

use super::{GltfFile, checked_item};
use crate::import::{Mesh, Node, Part, Skeleton, Skin, Transform};

/// Reads every node, keeping the file's indices. A node without a name is named after its index.
pub fn read_skeleton(file: &GltfFile) -> Result<Skeleton> {
    let file_nodes = &file.root.nodes;
    let mut nodes = Vec::new();
    for (index, node) in file_nodes.iter().enumerate() {
        let name = node.name.clone().unwrap_or_else(|| format!("node{index}"));
        nodes.push(Node::new(name, None, local_transform(node)));
    }
    // glTF lists each node's children, whereas a `Node` names its parent.
    for (index, node) in file_nodes.iter().enumerate() {
        for child in node.children.as_deref().unwrap_or_default() {
            checked_item(file_nodes, child.value(), "node")?;
            nodes[child.value()].parent = Some(index);
        }
    }
    Skeleton::new(nodes)
}

/// A node's transform, which glTF gives either as a matrix or as three optional parts.
fn local_transform(node: &gltf::json::Node) -> Transform {
    let mut transform = match node.matrix {
        Some(columns) => {
            let (scale, rotation, translation) = to_affine(&columns).to_scale_rotation_translation();
            Transform { translation, rotation, scale }
        }
        None => Transform {
            translation: node.translation.map_or(Vec3::ZERO, Vec3::from),
            rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    };
    transform.rotation = Quat::from_vec4(Vec4::from(transform.rotation).normalize_or(Vec4::W));
    transform
}

fn to_affine(columns: &[f32; 16]) -> Affine3A {
    Affine3A::from_mat4(Mat4::from_cols_array(columns))
}

/// Reads every skin. A joint without an inverse bind matrix gets the identity.
pub fn read_skins(file: &GltfFile) -> Result<Vec<Skin>> {
    let mut skins = Vec::new();
    for skin in &file.root.skins {
        let joints: Vec<usize> = skin.joints.iter().map(gltf::json::Index::value).collect();
        for &node in &joints {
            checked_item(&file.root.nodes, node, "node")?;
        }
        let mut joint_from_mesh = Vec::new();
        if let Some(accessor) = skin.inverse_bind_matrices {
            let matrices: Vec<[f32; 16]> = file.read_floats(accessor.value())?.to_vectors(0.0);
            joint_from_mesh.extend(matrices.iter().map(to_affine));
        }
        joint_from_mesh.resize(joints.len(), Affine3A::IDENTITY);
        skins.push(Skin { joints, joint_from_mesh });
    }
    Ok(skins)
}

/// Makes a part for each node that has a mesh and is in the file's default scene.
pub fn read_parts(file: &GltfFile, skeleton: &Skeleton, meshes: &[Mesh], skins: &[Skin]) -> Result<Vec<Part>> {
    let root = &file.root;
    let in_scene = nodes_in_scene(root, skeleton)?;
    let mut parts = Vec::new();
    for &node in skeleton.order().iter().filter(|&&node| in_scene[node]) {
        let file_node = &root.nodes[node];
        let Some(mesh) = file_node.mesh.map(|mesh| mesh.value()) else { continue };
        let file_mesh = checked_item(&root.meshes, mesh, "mesh")?;
        // A node's morph weights take the place of its mesh's.
        let mut weights = file_node.weights.as_ref().or(file_mesh.weights.as_ref()).cloned().unwrap_or_default();
        weights.resize(meshes[mesh].target_names.len(), 0.0);
        let skin = file_node.skin.map(|skin| skin.value());
        if let Some(skin) = skin {
            let joint_count = checked_item(skins, skin, "skin")?.joints.len();
            let mut vertices = meshes[mesh].primitives.iter().flat_map(|primitive| &primitive.influences);
            let joints_exist = vertices.all(|influences| influences.iter().all(|(joint, _)| joint < joint_count));
            ensure!(joints_exist, "\"{}\" is weighted to a joint that its skin lacks", skeleton.nodes()[node].name);
        }
        parts.push(Part { skin, weights, ..Part::new(node, mesh) });
    }
    Ok(parts)
}

/// Whether each node is in the default scene. If that scene is missing or empty, every node counts as in it.
pub fn nodes_in_scene(root: &Root, skeleton: &Skeleton) -> Result<Vec<bool>> {
    let default_scene = root.scenes.get(root.scene.map_or(0, |scene| scene.value()));
    let Some(scene) = default_scene.filter(|scene| !scene.nodes.is_empty()) else {
        return Ok(vec![true; root.nodes.len()]);
    };
    let mut in_scene = vec![false; root.nodes.len()];
    for node in &scene.nodes {
        checked_item(&root.nodes, node.value(), "node")?;
        in_scene[node.value()] = true;
    }
    // A scene lists only its roots, and their descendants belong to it too.
    for &node in skeleton.order() {
        in_scene[node] |= skeleton.nodes()[node].parent.is_some_and(|parent| in_scene[parent]);
    }
    Ok(in_scene)
}
