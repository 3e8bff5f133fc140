//! Where clips come from: the built-in set that the executable embeds, and animations in the user's files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, anyhow};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::face_track::FaceTrack;
use super::{Clip, breathing, hands};
use crate::humanoid::{Bone, Description, RetargetedAnimation};
use crate::import::{Animation, Model};
use crate::settings;

/// Clips by name.
pub type ClipLibrary = BTreeMap<String, Arc<Clip>>;

/// The built-in clips that play once. The others loop.
const PLAYED_ONCE: [&str; 3] = ["wave", "get_up_front", "get_up_back"];

/// The clips that every graph can use: those in `assets/clips.glb`, the hand shapes, and a breath.
pub static BUILT_IN: LazyLock<ClipLibrary> = LazyLock::new(|| {
    let model = Model::parse(include_bytes!("../../assets/clips.glb"), None).expect("the embedded clips are valid");
    let mut library = ClipLibrary::new();
    for animation in &model.animations {
        let retargeted = RetargetedAnimation::new(&model, animation, &Description::default())
            .expect("the embedded rig is a humanoid");
        let looping = !PLAYED_ONCE.contains(&animation.name.as_str());
        library.insert(animation.name.clone(), Arc::new(Clip::new(&retargeted, looping)));
    }
    for (name, curls) in hands::SHAPES {
        library.insert(name.to_owned(), Arc::new(Clip::from_hand_shape(curls)));
    }
    library.insert("breathe".to_owned(), Arc::new(breathing::clip()));
    library
});

/// An animation clip to load from a file.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClipText {
    /// A glTF, VRMA, BVH or FBX file, on any humanoid rig.
    #[schemars(with = "String")]
    pub path: Spanned<String>,
    /// The name of the animation in the file. The default is the file's first animation.
    pub animation: Option<String>,
    /// Whether the clip repeats, which is the default. A loop has its root motion taken out, and a clip that plays once
    /// holds its last frame.
    #[serde(rename = "loop")]
    pub looping: Option<bool>,
    /// The file's node for each humanoid bone that is not found correctly by itself, as in `[avatar.bones]`.
    #[serde(default)]
    pub bones: BTreeMap<Bone, String>,
}

impl ClipText {
    /// Retargets and bakes this clip from `model`, the file that it names. `path` is only for error messages.
    pub fn bake(&self, model: &Model, path: &Path) -> Result<Arc<Clip>> {
        let description = Description { bones: self.bones.clone(), ..Description::default() };
        let cannot_play = || format!("cannot play {}", path.display());
        let animation = self.find_animation(model).with_context(cannot_play)?;
        let retargeted = RetargetedAnimation::new(model, animation, &description).with_context(cannot_play)?;
        let mut clip = Clip::new(&retargeted, self.looping.unwrap_or(true));
        clip.face = FaceTrack::new(model, animation, &retargeted);
        Ok(Arc::new(clip))
    }

    fn find_animation<'a>(&self, model: &'a Model) -> Result<&'a Animation> {
        let Some(name) = &self.animation else {
            return model.animations.first().context("the file has no animation");
        };
        model.animations.iter().find(|animation| animation.name == *name).ok_or_else(|| {
            let known = model.animations.iter().map(|animation| animation.name.as_str());
            anyhow!(settings::unknown("animation", name, known))
        })
    }
}
