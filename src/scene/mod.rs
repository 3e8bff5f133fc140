//! Scenes. A TOML file goes in, and a [`Scene`] comes out: checked settings, and every file that they name, loaded.
//!
//! `text` has the types that the TOML is read into. They become [`SceneSettings`], which are cheap to make, and
//! [`SceneAssets`], which are slow to load and so are kept while only settings change.

mod assets;
mod avatar;
mod cache;
mod characters;
mod drops;
mod gaze;
mod keys;
mod lights;
mod object;
mod patterns;
mod schema;
mod settings;
mod shapes;
mod text;
mod timeline;
mod view;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

pub use assets::{SceneAssets, WORLD_TABLES};
pub use avatar::{Avatar, BUILT_IN_AVATAR};
pub use cache::AssetCache;
pub use characters::{CharacterClip, CharacterSettings};
pub use keys::{SettingsByKey, flatten, is_carried_by_takes, morph_key, split_key};
pub use object::SceneObject;
pub use patterns::FLOOR_PERIOD_METRES;
pub use schema::{SCHEMA_NAME, is_our_schema, schema};
pub use settings::{SceneSettings, spawn_point};
pub use text::{Background, BodySource, DebugOverlays, PanelPlace, SceneText, StartState};
pub use timeline::{Restart, SceneChange, SceneTimeline};
pub use view::{SceneCamera, ViewSettings, WindowView};

use crate::humanoid::Proportions;
use crate::io::Fingerprint;
use crate::settings::Document;
use cache::AssetLoader;

/// The scene that is used when none is given.
pub const STUDIO: &str = include_str!("../../config/studio.toml");

/// A world, an avatar to wear in it, and every setting. Clones share the loaded files.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) settings: SceneSettings,
    /// The avatar that the wearer wears.
    pub(crate) avatar: Arc<Avatar>,
    /// The world round the wearer.
    pub(crate) assets: Arc<SceneAssets>,
    pub(crate) origin: SceneOrigin,
}

/// What a scene was made from, so that a take can record it.
#[derive(Clone, Debug, Default)]
pub struct SceneOrigin {
    /// The scene's file, or `None` for the built-in studio.
    pub path: Option<PathBuf>,
    /// The hash of the scene's file as it is saved, and of the models, clips and graph that it names.
    pub fingerprint: Fingerprint,
    /// The worn file, or `None` for the built-in avatar.
    pub avatar_path: Option<PathBuf>,
    /// The settings that are written in the scene's text, by dotted key, including unsaved ones from the sliders.
    stated: Arc<SettingsByKey>,
}

impl Scene {
    /// The built-in room, with the built-in avatar.
    pub fn studio() -> Self {
        Self::open(None, None).expect("the embedded scene is valid")
    }

    /// Reads a scene file, and the files that it names.
    ///
    /// # Errors
    /// If a file cannot be read or has a mistake. The message shows the line.
    pub fn load(path: &Path) -> Result<Self> {
        Self::open(Some(path), None)
    }

    /// Wears the avatar in another file. On an error the scene is as it was.
    ///
    /// # Errors
    /// If the file cannot be read or is not a humanoid.
    pub fn wear(&mut self, path: &Path) -> Result<()> {
        let mut cache = AssetCache::default();
        let mut loader = AssetLoader::after(&self.assets, &mut cache)?;
        self.avatar = loader.avatar(Some(path), &self.settings.description)?;
        self.origin.avatar_path = Some(path.to_owned());
        cache.log_warnings();
        Ok(())
    }

    /// Changes the lengths of the worn avatar's bones.
    pub fn set_proportions(&mut self, proportions: Proportions) {
        self.settings.proportions = proportions;
    }

    /// Loads the file `scene`, or else the studio. If `avatar` is given, the scene's own avatar is never opened.
    pub(crate) fn open(scene: Option<&Path>, avatar: Option<&Path>) -> Result<Self> {
        Self::from_document(&document(scene)?, avatar)
    }

    pub(crate) fn from_document(document: &Document, avatar: Option<&Path>) -> Result<Self> {
        let mut cache = AssetCache::default();
        let scene = Self::build(document, avatar, None, &mut cache)?;
        cache.log_warnings();
        Ok(scene)
    }

    /// Makes the scene that `document` describes. If `avatar_path` is given, it replaces the document's avatar. If
    /// `assets` are given, the document's world is not loaded. The caller fills in the origin's path and fingerprint,
    /// if it needs them.
    pub(crate) fn build(
        document: &Document,
        avatar_path: Option<&Path>,
        assets: Option<Arc<SceneAssets>>,
        cache: &mut AssetCache,
    ) -> Result<Self> {
        let text: SceneText = document.parse()?;
        let assets = match assets {
            Some(assets) => assets,
            None => Arc::new(SceneAssets::load(document, &text, cache)?),
        };
        let mut loader = AssetLoader::after(&assets, cache)?;
        let description = text.avatar.rig.to_description(&text.avatar.bones);
        let mut origin = SceneOrigin {
            avatar_path: avatar_path.map(Path::to_owned),
            stated: Arc::new(flatten(&document.parse()?)),
            ..SceneOrigin::default()
        };
        let avatar = match &text.avatar.path {
            Some(own_path) if avatar_path.is_none() => document.open(own_path, |path| {
                origin.avatar_path = Some(path.to_owned());
                loader.avatar(Some(path), &description)
            })?,
            _ => loader.avatar(avatar_path, &description)?,
        };
        let is_own_avatar = avatar_path.is_none();
        let settings = SceneSettings::check(document, text, &avatar, is_own_avatar, &assets, cache)?;
        Ok(Self { settings, avatar, assets, origin })
    }
}

/// The text of the file `scene`, or else of the studio.
pub fn document(scene: Option<&Path>) -> Result<Document> {
    match scene {
        Some(path) => Document::read(path),
        None => Ok(Document::new("studio.toml", STUDIO)),
    }
}
