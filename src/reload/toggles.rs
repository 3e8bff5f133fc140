//! The morph targets and expressions that the wearer has switched on or off, remembered for each avatar.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::stored::FORMAT;
use crate::scene::Scene;

/// The content of `toggles.toml`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Toggles {
    version: u32,
    /// For each avatar's absolute path, the weight of each of its toggles by name.
    #[serde(default)]
    avatars: BTreeMap<String, BTreeMap<String, f32>>,
}

impl Default for Toggles {
    fn default() -> Self {
        Self { version: FORMAT, avatars: BTreeMap::new() }
    }
}

impl Toggles {
    /// Sets a toggle of the avatar that `scene` has.
    pub fn set(&mut self, scene: &Scene, name: String, weight: f32) {
        self.avatars.entry(key_of(scene.origin.avatar_path.as_deref())).or_default().insert(name, weight);
    }

    /// Adds the toggles of the avatar of `scene` to its settings, apart from any that are set there already.
    pub fn apply(&self, scene: &mut Scene) {
        for (name, weight) in self.avatars.get(&key_of(scene.origin.avatar_path.as_deref())).into_iter().flatten() {
            if scene.avatar.face_rig.resting_weight(name).is_some() && (0.0..=1.0).contains(weight) {
                scene.settings.morphs.entry(name.clone()).or_insert(*weight);
            }
        }
    }
}

fn key_of(avatar: Option<&Path>) -> String {
    let Some(path) = avatar else { return "built-in".into() };
    std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}
