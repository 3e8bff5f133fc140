//! Avatar files, each loaded and prepared once however many characters use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, ensure};

use super::watch::Stamp;
use crate::face::Features;
use crate::humanoid::{Description, Humanoid, Rig};
use crate::import::Model;
use crate::physics::Girth;

pub const BUILT_IN_AVATAR: &[u8] = include_bytes!("../../assets/android.glb");
static BUILT_IN: LazyLock<Arc<Model>> =
    LazyLock::new(|| Arc::new(Model::parse(BUILT_IN_AVATAR, None).expect("the embedded avatar is valid")));

/// A model, and all that is worked out from it before any size is chosen.
#[derive(Debug)]
pub struct Avatar {
    pub model: Arc<Model>,
    pub humanoid: Humanoid,
    pub rig: Rig,
    pub girth: Girth,
    pub features: Features,
}

#[derive(Default)]
pub struct Files {
    models: HashMap<(PathBuf, Stamp), Arc<Model>>,
    avatars: Vec<(Description, Arc<Avatar>)>,
    pub warnings: Vec<String>,
}

impl Files {
    pub fn model(&mut self, path: &Path) -> Result<Arc<Model>> {
        let key = (path.canonicalize().unwrap_or_else(|_| path.to_owned()), Stamp::of(path));
        if let Some(model) = self.models.get(&key) {
            return Ok(Arc::clone(model));
        }
        let model = Arc::new(Model::load(path)?);
        self.warnings.extend(model.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        self.models.insert(key, Arc::clone(&model));
        Ok(model)
    }

    /// Lets go of what no scene uses any more.
    pub fn prune(&mut self) {
        self.avatars.retain(|(_, avatar)| Arc::strong_count(avatar) > 1);
        self.models.retain(|_, model| Arc::strong_count(model) > 1);
    }

    /// Without a path, the built-in avatar.
    pub fn avatar(&mut self, path: Option<&Path>, description: &Description) -> Result<Arc<Avatar>> {
        let model = path.map_or_else(|| Ok(Arc::clone(&BUILT_IN)), |path| self.model(path))?;
        let known =
            self.avatars.iter().find(|(known, avatar)| known == description && Arc::ptr_eq(&avatar.model, &model));
        if let Some((_, avatar)) = known {
            return Ok(Arc::clone(avatar));
        }
        let name = path.map_or("the built-in avatar".into(), Path::to_string_lossy);
        let avatar =
            Arc::new(Avatar::new(model, description).with_context(|| format!("cannot use {name} as an avatar"))?);
        self.avatars.push((description.clone(), Arc::clone(&avatar)));
        Ok(avatar)
    }
}

impl Avatar {
    pub fn new(model: Arc<Model>, description: &Description) -> Result<Self> {
        ensure!(!model.captured, "it is motion with no body to show; play it as a character's `clip`");
        let humanoid = Humanoid::from_model(&model, description)?;
        Ok(Self {
            rig: Rig::new(&model, &humanoid),
            girth: Girth::new(&model, &humanoid),
            features: Features::new(&model, &humanoid),
            humanoid,
            model,
        })
    }
}
