//! Clips by name: the built-in ones, and those in users' files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::{Clip, hands};
use crate::humanoid::{Bone, Description, Performance};
use crate::import::Model;
use crate::settings;

pub type Library = BTreeMap<String, Arc<Clip>>;

/// The built-in clips that play once. The others loop.
const PLAYED_ONCE: [&str; 3] = ["wave", "get_up_front", "get_up_back"];

pub static BUILT_IN: LazyLock<Library> = LazyLock::new(|| {
    let model = Model::parse(include_bytes!("../../assets/clips.glb"), None).expect("the embedded clips are valid");
    let clips = model.animations.iter().map(|animation| {
        let performance =
            Performance::new(&model, animation, &Description::default()).expect("their rig is a humanoid");
        (animation.name.clone(), Clip::new(&performance, !PLAYED_ONCE.contains(&animation.name.as_str())))
    });
    let shapes = hands::SHAPES.map(|(name, curls)| (name.to_owned(), Clip::hand(curls)));
    clips.chain(shapes).map(|(name, clip)| (name, Arc::new(clip))).collect()
});

/// A clip in a file, as a graph or scene describes it.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClipText {
    #[schemars(with = "String")]
    pub path: Spanned<String>,
    /// Which of the file's animations; the first if absent.
    pub animation: Option<String>,
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    /// Overrides for finding the bones of the file's rig.
    #[serde(default)]
    pub bones: BTreeMap<Bone, String>,
}

impl ClipText {
    /// This clip, out of the file at `path` that has been loaded as `model`.
    pub fn pick(&self, model: &Model, path: &Path) -> Result<Arc<Clip>> {
        let names = || model.animations.iter().map(|animation| animation.name.as_str());
        let animation = match &self.animation {
            Some(name) => model
                .animations
                .iter()
                .find(|animation| animation.name == *name)
                .ok_or_else(|| anyhow!(settings::unknown("animation", name, names()))),
            None => model.animations.first().context("the file has no animation"),
        };
        let description = Description { bones: self.bones.clone(), ..Description::default() };
        let performance = animation.and_then(|animation| Performance::new(model, animation, &description));
        let performance = performance.with_context(|| format!("cannot play {}", path.display()))?;
        Ok(Arc::new(Clip::new(&performance, self.looping.unwrap_or(true))))
    }
}
