//! Avatar files, each loaded and prepared once however many characters use it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Weak};

use anyhow::{Context, Result, ensure};

use crate::face::Features;
use crate::humanoid::{Description, Humanoid, NodeMap};
use crate::import::Model;
use crate::io::FileStamp;
use crate::physics::LimbRadii;

pub const BUILT_IN_AVATAR: &[u8] = include_bytes!("../../assets/android.glb");
static BUILT_IN: LazyLock<Arc<Model>> =
    LazyLock::new(|| Arc::new(Model::parse(BUILT_IN_AVATAR, None).expect("the embedded avatar is valid")));

/// A model, and all that is worked out from it before any size is chosen.
#[derive(Debug)]
pub struct Avatar {
    pub model: Arc<Model>,
    pub humanoid: Humanoid,
    pub node_map: NodeMap,
    pub limb_radii: LimbRadii,
    pub features: Features,
}

/// It keeps nothing alive: a file is found again only while some scene still uses it.
#[derive(Default)]
pub struct Files {
    models: HashMap<(PathBuf, FileStamp), Weak<Model>>,
    avatars: Vec<(Description, Weak<Avatar>)>,
    pub warnings: Vec<String>,
}

impl Files {
    pub fn model(&mut self, path: &Path) -> Result<Arc<Model>> {
        let key = (path.canonicalize().unwrap_or_else(|_| path.to_owned()), FileStamp::of(path));
        if let Some(model) = self.models.get(&key).and_then(Weak::upgrade) {
            return Ok(model);
        }
        let model = Arc::new(Model::load(path)?);
        self.warnings.extend(model.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        self.models.insert(key, Arc::downgrade(&model));
        Ok(model)
    }

    /// Without a path, the built-in avatar.
    pub fn avatar(&mut self, path: Option<&Path>, description: &Description) -> Result<Arc<Avatar>> {
        let model = path.map_or_else(|| Ok(Arc::clone(&BUILT_IN)), |path| self.model(path))?;
        self.avatars.retain(|(_, avatar)| avatar.strong_count() > 0);
        let mut alike =
            self.avatars.iter().filter(|(known, _)| known == description).filter_map(|(_, avatar)| avatar.upgrade());
        if let Some(avatar) = alike.find(|avatar| Arc::ptr_eq(&avatar.model, &model)) {
            return Ok(avatar);
        }
        let name = path.map_or("the built-in avatar".into(), Path::to_string_lossy);
        let avatar =
            Arc::new(Avatar::new(model, description).with_context(|| format!("cannot use {name} as an avatar"))?);
        self.avatars.push((description.clone(), Arc::downgrade(&avatar)));
        Ok(avatar)
    }
}

impl Avatar {
    pub fn new(model: Arc<Model>, description: &Description) -> Result<Self> {
        ensure!(!model.captured, "it is motion with no body to show; play it as a character's `clip`");
        let humanoid = Humanoid::from_model(&model, description)?;
        Ok(Self {
            node_map: NodeMap::new(&model, &humanoid),
            limb_radii: LimbRadii::new(&model, &humanoid),
            features: Features::new(&model, &humanoid),
            humanoid,
            model,
        })
    }
}
