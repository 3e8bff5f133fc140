//! Loading each of a scene's files once, however often it is named, and within one memory budget for the whole scene.
//!
//! To charge for something is to take its bytes from that budget, which fails if too few are left. A placement is one
//! use of a model, as an object or an avatar.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Weak};

use anyhow::{Context, Result};

use super::{Avatar, BUILT_IN_AVATAR, SceneAssets};
use crate::animation::{Clip, ClipText};
use crate::humanoid::Description;
use crate::import::Model;
use crate::io::limits::SceneBudget;
use crate::io::{FileStamp, Fingerprint, StampedFile};
use crate::physics::{CollisionShape, mesh_collision_shape};
use crate::voice::Recording;

/// Roughly the memory of a collider for each triangle, with its vertices and its bounding volume hierarchy.
const COLLIDER_BYTES_PER_TRIANGLE: usize = 112;
/// Roughly the memory of a placement for each node, part or material: its transforms, and its state in the renderer.
const PLACEMENT_BYTES_PER_NODE: usize = 112;

static BUILT_IN: LazyLock<Arc<Model>> =
    LazyLock::new(|| Arc::new(Model::parse(BUILT_IN_AVATAR, None).expect("the embedded avatar is valid")));

/// One saved state of one file.
#[derive(Clone, PartialEq, Eq, Hash)]
struct FileVersion {
    real_path: PathBuf,
    stamp: FileStamp,
}

impl FileVersion {
    fn of(path: &Path) -> Self {
        Self { real_path: path.canonicalize().unwrap_or_else(|_| path.to_owned()), stamp: FileStamp::of(path) }
    }
}

/// Files that earlier loads have read. It keeps nothing alive: a file is found only while some scene still uses it.
#[derive(Clone, Default)]
pub struct AssetCache {
    models: HashMap<FileVersion, Weak<Model>>,
    recordings: HashMap<FileVersion, Weak<Recording>>,
    avatars: Vec<CachedAvatar>,
    /// Warnings that wait until the scene has loaded, since a failed load may be tried again in another way.
    warnings: BTreeSet<String>,
}

#[derive(Clone)]
struct CachedAvatar {
    description: Description,
    avatar: Weak<Avatar>,
}

impl AssetCache {
    pub fn warn(&mut self, warning: String) {
        self.warnings.insert(warning);
    }

    pub fn log_warnings(&mut self) {
        for warning in std::mem::take(&mut self.warnings) {
            tracing::warn!("{warning}");
        }
    }

    pub(super) fn recording(&mut self, path: &Path) -> Result<Arc<Recording>> {
        let version = FileVersion::of(path);
        if let Some(recording) = self.recordings.get(&version).and_then(Weak::upgrade) {
            return Ok(recording);
        }
        let recording = Arc::new(Recording::load(path)?);
        self.recordings.insert(version, Arc::downgrade(&recording));
        Ok(recording)
    }

    fn model(&mut self, path: &Path, version: &FileVersion, budget: &SceneBudget) -> Result<Arc<Model>> {
        if let Some(model) = self.models.get(version).and_then(Weak::upgrade)
            && model.side_files.iter().all(StampedFile::is_unchanged)
        {
            return Ok(model);
        }
        let model = Arc::new(Model::load_within(path, budget)?);
        self.warnings.extend(model.warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        self.models.insert(version.clone(), Arc::downgrade(&model));
        Ok(model)
    }

    fn avatar(&mut self, model: Arc<Model>, description: &Description) -> Result<Arc<Avatar>> {
        self.avatars.retain(|cached| cached.avatar.strong_count() > 0);
        let described_alike = self.avatars.iter().filter(|cached| cached.description == *description);
        let mut alive = described_alike.filter_map(|cached| cached.avatar.upgrade());
        if let Some(avatar) = alive.find(|avatar| Arc::ptr_eq(&avatar.model, &model)) {
            return Ok(avatar);
        }
        let avatar = Arc::new(Avatar::new(model, description)?);
        self.avatars.push(CachedAvatar { description: description.clone(), avatar: Arc::downgrade(&avatar) });
        Ok(avatar)
    }
}

/// Which collider of a model is meant. A collider cannot be scaled, so each scale has its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ColliderKey {
    model: *const Model,
    scale_bits: u32,
    convex: bool,
}

impl ColliderKey {
    fn new(model: &Arc<Model>, scale: f32, convex: bool) -> Self {
        Self { model: Arc::as_ptr(model), scale_bits: scale.to_bits(), convex }
    }
}

struct LoadedClip {
    file: FileVersion,
    text: ClipText,
    clip: Arc<Clip>,
}

/// One load of one scene. It charges the scene's budget once for each distinct model, clip and collider.
pub struct AssetLoader<'a> {
    cache: &'a mut AssetCache,
    pub budget: SceneBudget,
    /// The combined hash of the files loaded so far, in the order in which they were first named.
    pub fingerprint: Fingerprint,
    /// The buffers and images that those files name in turn.
    pub side_files: Vec<PathBuf>,
    models: HashMap<FileVersion, Arc<Model>>,
    clips: Vec<LoadedClip>,
    /// Each collider that has been charged for. The cell is filled when the collider is first needed.
    colliders: HashMap<ColliderKey, std::cell::OnceCell<Option<CollisionShape>>>,
}

impl<'a> AssetLoader<'a> {
    pub fn new(cache: &'a mut AssetCache) -> Self {
        Self {
            cache,
            budget: SceneBudget::default(),
            fingerprint: Fingerprint::default(),
            side_files: Vec::new(),
            models: HashMap::new(),
            clips: Vec::new(),
            colliders: HashMap::new(),
        }
    }

    /// A loader for the wearer's avatar. It starts with what is left of the budget after `assets` were loaded.
    pub fn after(assets: &SceneAssets, cache: &'a mut AssetCache) -> Result<Self> {
        let loader = Self::new(cache);
        loader.budget.textures.spend(assets.texture_bytes)?;
        loader.budget.data.spend(assets.data_bytes)?;
        Ok(loader)
    }

    pub fn warn(&mut self, warning: String) {
        self.cache.warn(warning);
    }

    pub fn model(&mut self, path: &Path) -> Result<Arc<Model>> {
        let version = FileVersion::of(path);
        if let Some(model) = self.models.get(&version) {
            return Ok(Arc::clone(model));
        }
        let model = self.cache.model(path, &version, &self.budget)?;
        model.charge(&self.budget).with_context(|| format!("cannot add {} to the scene", path.display()))?;
        self.record_files(&model);
        self.models.insert(version, Arc::clone(&model));
        Ok(model)
    }

    /// The avatar in the file at `path`, or else the built-in one.
    pub fn avatar(&mut self, path: Option<&Path>, description: &Description) -> Result<Arc<Avatar>> {
        let model = match path {
            Some(path) => self.model(path)?,
            None => Arc::clone(&BUILT_IN),
        };
        let name = path.map_or("the built-in avatar".into(), Path::to_string_lossy);
        self.charge_placement(&model).with_context(|| format!("cannot add {name} to the scene"))?;
        let avatar =
            self.cache.avatar(model, description).with_context(|| format!("cannot use {name} as an avatar"))?;
        if let Some(doubt) = &avatar.humanoid.doubt {
            self.warn(format!("{name}: {doubt}"));
        }
        Ok(avatar)
    }

    /// The clip that `text` picks out of the file at `path`, which is `text.path` resolved against the file that names
    /// it.
    pub fn clip(&mut self, path: &Path, text: &ClipText) -> Result<Arc<Clip>> {
        let file = FileVersion::of(path);
        if let Some(loaded) = self.clips.iter().find(|loaded| loaded.file == file && loaded.text == *text) {
            return Ok(Arc::clone(&loaded.clip));
        }
        // Only the clip is kept, so the file's meshes and textures are not charged for.
        let model = self.cache.model(path, &file, &self.budget)?;
        let clip = text.bake(&model, path)?;
        let charged = self.budget.data.spend(clip.memory_bytes());
        charged.with_context(|| format!("cannot add {} to the scene", path.display()))?;
        self.record_files(&model);
        self.clips.push(LoadedClip { file, text: text.clone(), clip: Arc::clone(&clip) });
        Ok(clip)
    }

    /// Adds the model's hash to `fingerprint`, and the files that it names to `side_files`.
    fn record_files(&mut self, model: &Model) {
        self.fingerprint = self.fingerprint.and(model.fingerprint);
        self.side_files.extend(model.side_files.iter().map(|file| file.path.clone()));
    }

    /// Charges for the state that one more placement of `model` needs of its own.
    pub fn charge_placement(&self, model: &Model) -> Result<()> {
        let count = model.skeleton.nodes().len() + model.parts.len() + model.materials.len();
        self.budget.data.spend(count * PLACEMENT_BYTES_PER_NODE)
    }

    /// Charges for a collider of `model`, unless an earlier placement has.
    pub fn reserve_collider(&mut self, model: &Arc<Model>, scale: f32, convex: bool) -> Result<()> {
        let key = ColliderKey::new(model, scale, convex);
        if !self.colliders.contains_key(&key) {
            // A convex hull has at most the model's triangles, and usually far fewer.
            self.budget.data.spend(model.triangle_count() * COLLIDER_BYTES_PER_TRIANGLE)?;
            self.colliders.insert(key, Default::default());
        }
        Ok(())
    }

    /// The collider that all placements of `model` at `scale` share. `None` if the model has no extent.
    pub fn collider(&mut self, model: &Arc<Model>, scale: f32, convex: bool) -> Option<CollisionShape> {
        let cell = self.colliders.entry(ColliderKey::new(model, scale, convex)).or_default();
        cell.get_or_init(|| mesh_collision_shape(model, scale, convex)).clone()
    }
}
