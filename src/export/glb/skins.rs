//! Skins, bound to the armature's joints.

use std::collections::hash_map::{Entry, HashMap};

use anyhow::Result;
use glam::Mat4;
use serde_json::json;

use super::armature::{Armature, Rest};
use super::node_of;
use crate::export::container::Container;
use crate::import::Model;

pub struct Skin {
    /// In the file.
    pub index: usize,
    /// Where each of the model's joints is in it. glTF lets no node be there twice, though some avatars have that.
    pub slots: Vec<u16>,
}

/// Those that have been written, by their index in the model.
#[derive(Default)]
pub struct Skins(HashMap<usize, Skin>);

impl Skins {
    /// Writes the skin when it is first asked for.
    pub fn get(
        &mut self,
        file: &mut Container,
        model: &Model,
        skin: usize,
        armature: &Armature,
        rest: &Rest,
    ) -> Result<&Skin> {
        let unwritten = match self.0.entry(skin) {
            Entry::Occupied(written) => return Ok(written.into_mut()),
            Entry::Vacant(unwritten) => unwritten,
        };
        let (skin, mut nodes, mut binds, mut slots) = (&model.skins[skin], Vec::new(), Vec::new(), Vec::new());
        for (&node, &node_from_mesh) in skin.joints.iter().zip(&skin.joint_from_mesh) {
            let joint = armature.joint_of(node).unwrap_or_default();
            let slot = nodes.iter().position(|&known| known == node_of(joint)).unwrap_or_else(|| {
                nodes.push(node_of(joint));
                binds.push(Mat4::from(rest.joint_from_node[joint] * node_from_mesh).to_cols_array());
                nodes.len() - 1
            });
            slots.push(slot as u16);
        }
        let binds = file.floats(binds.into_iter())?;
        let index = file.add("skins", json!({ "joints": nodes, "inverseBindMatrices": binds }));
        Ok(unwritten.insert(Skin { index, slots }))
    }
}
