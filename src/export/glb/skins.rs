//! Writes the model's skins, bound to the armature's joints in place of the model's nodes.

use std::collections::HashMap;

use anyhow::Result;
use glam::Mat4;
use gltf::json::{self, Index};

use super::armature::Armature;
use crate::export::gltf_writer::GltfBuilder;
use crate::import::{Model, Skin};

/// A skin that is in the file.
pub struct WrittenSkin {
    pub index: Index<json::Skin>,
    /// For each joint of the model's skin, its number in the written skin. The numbers differ when an avatar lists one
    /// node twice, which glTF does not allow.
    pub new_joint_numbers: Vec<u16>,
}

/// Writes each skin once, however many parts use it.
pub struct SkinWriter<'a> {
    model: &'a Model,
    armature: &'a Armature,
    /// The file's node for each of the armature's joints.
    joint_nodes: &'a [Index<json::Node>],
    /// The skins so far, by their index in the model.
    written: HashMap<usize, WrittenSkin>,
}

impl<'a> SkinWriter<'a> {
    pub fn new(model: &'a Model, armature: &'a Armature, joint_nodes: &'a [Index<json::Node>]) -> Self {
        Self { model, armature, joint_nodes, written: HashMap::new() }
    }

    /// Adds the model's skin with the index `skin` to the file, unless it is there already.
    pub fn write_once(&mut self, file: &mut GltfBuilder, skin: usize) -> Result<&WrittenSkin> {
        if !self.written.contains_key(&skin) {
            let written = self.write(file, &self.model.skins[skin])?;
            self.written.insert(skin, written);
        }
        Ok(&self.written[&skin])
    }

    fn write(&self, file: &mut GltfBuilder, skin: &Skin) -> Result<WrittenSkin> {
        let mut joints = Vec::new();
        let mut inverse_binds = Vec::new();
        let mut new_joint_numbers = Vec::new();
        for (&model_node, &node_from_mesh) in skin.joints.iter().zip(&skin.joint_from_mesh) {
            let joint = self.armature.joint_of_node[model_node].expect("the armature has every node of a used skin");
            let node = self.joint_nodes[joint];
            let number = joints.iter().position(|&listed| listed == node).unwrap_or(joints.len());
            if number == joints.len() {
                joints.push(node);
                let joint_from_mesh = self.armature.joints[joint].joint_from_node * node_from_mesh;
                inverse_binds.push(Mat4::from(joint_from_mesh).to_cols_array());
            }
            new_joint_numbers.push(number as u16);
        }
        let inverse_bind_matrices = Some(file.add_floats(None, inverse_binds.into_iter())?);
        let index = file.root.push(json::Skin {
            joints,
            inverse_bind_matrices,
            skeleton: None,
            name: None,
            extensions: None,
            extras: Default::default(),
        });
        Ok(WrittenSkin { index, new_joint_numbers })
    }
}
