//! The part of a scene that is slow to load: its world, its characters and its animation graph.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;

use super::cache::AssetLoader;
use super::characters::CharacterReader;
use super::drops::DropSettings;
use super::gaze::GazeTargetNames;
use super::patterns::SurfacePattern;
use super::text::MirrorText;
use super::{AssetCache, CharacterSettings, SceneObject, SceneText, lights, shapes};
use crate::animation::{ClipText, Graph, GraphText};
use crate::import::Model;
use crate::io::{Fingerprint, limits};
use crate::math::{Rigid, linear_from_srgb, rotation_from_degrees};
use crate::render_scene::{Lamp, Light, Mirror};
use crate::settings::Document;
use crate::tracking::InputSource;

/// The tables of a scene that its assets are made from. A change to one of them restarts the simulation.
pub const WORLD_TABLES: [&str; 8] = ["graph", "drops", "light", "lights", "floor", "mirrors", "objects", "characters"];
const DEFAULT_FLOOR_COLOR: Vec3 = Vec3::new(0.62, 0.61, 0.59);

/// Everything that [`WORLD_TABLES`] describe, loaded.
#[derive(Clone, Debug)]
pub struct SceneAssets {
    pub graph: Arc<Graph>,
    /// The names of what can be looked at.
    pub gaze_target_names: GazeTargetNames,
    pub light: Light,
    /// One for each of `[[lights]]`. An object's file may have more.
    pub lamps: Vec<Lamp>,
    pub has_floor: bool,
    /// The floor's model, which has nothing to draw if there is no floor.
    pub floor: Arc<Model>,
    pub mirrors: Vec<Mirror>,
    pub objects: Vec<SceneObject>,
    /// One for each of `[[characters]]`.
    pub characters: Vec<CharacterSettings>,
    /// The characters that fall from the sky, if the scene has any.
    pub drops: Option<DropSettings>,
    /// The files that were read, so that they can be watched.
    pub files: Vec<PathBuf>,
    /// The hash of the files that can affect a solved body: the models, the clips and the graph.
    pub fingerprint: Fingerprint,
    /// The bytes spent of the scene's budget for textures.
    pub(super) texture_bytes: usize,
    /// The bytes spent of the scene's budget for meshes, motion and colliders.
    pub(super) data_bytes: usize,
}

impl SceneAssets {
    pub(super) fn load(document: &Document, text: &SceneText, cache: &mut AssetCache) -> Result<Self> {
        check_counts(document, text)?;
        let mut loader = AssetLoader::new(cache);
        let graph = Arc::new(load_graph(document, &text.graph, &mut loader)?);
        // Every object is charged to the budget before any collider is built, so that a refusal is quick.
        for entry in &text.objects {
            SceneObject::reserve(entry.as_ref(), document, &mut loader)?;
        }
        let objects = text.objects.iter().map(|entry| SceneObject::new(entry, document, &mut loader));
        let objects = objects.collect::<Result<Vec<_>>>()?;
        let gaze_target_names = GazeTargetNames::new(text);
        let mut character_reader =
            CharacterReader { document, graph: &graph, gaze_target_names: &gaze_target_names, loader: &mut loader };
        let characters = read_characters(text, &mut character_reader)?;
        let drops = text.drops.as_ref().map(|drops| drops.check(&mut character_reader)).transpose()?;
        let has_floor = text.floor.enabled.unwrap_or(true);
        let floor_color = text.floor.color.unwrap_or(DEFAULT_FLOOR_COLOR);
        let mut floor = shapes::floor(floor_color, text.floor.pattern.unwrap_or(SurfacePattern::Grid));
        if !has_floor {
            floor.parts.clear();
        }
        let lamps = text.lights.iter().map(|entry| lights::read_lamp(document, entry)).collect::<Result<Vec<_>>>()?;
        let mut light = lights::load_light(document, &text.light, &objects, &loader)?;
        light.scenery = lights::scenery(&objects, &lamps, has_floor.then(|| linear_from_srgb(floor_color)));
        Ok(Self {
            graph,
            gaze_target_names,
            light,
            lamps,
            has_floor,
            floor: Arc::new(floor),
            mirrors: text.mirrors.iter().map(|entry| mirror(entry.as_ref())).collect(),
            objects,
            characters,
            drops,
            files: [document.named_files(), loader.side_files].concat(),
            fingerprint: loader.fingerprint,
            texture_bytes: loader.budget.textures.spent(),
            data_bytes: loader.budget.data.spent(),
        })
    }

    /// Every model of the world. A model is repeated for each object or character that uses it.
    pub fn models(&self) -> impl Iterator<Item = &Arc<Model>> {
        let characters = self.characters.iter().chain(self.drops.iter().flat_map(|drops| &drops.characters));
        let objects = self.objects.iter().map(|object| &object.model);
        [&self.floor].into_iter().chain(objects).chain(characters.map(|character| &character.avatar.model))
    }
}

/// Fails at the first character, mirror or object that exceeds the scene's limit on their number.
fn check_counts(document: &Document, text: &SceneText) -> Result<()> {
    if let Some(extra) = text.characters.get(limits::CHARACTERS.max) {
        return Err(document.mistake(extra.span(), limits::CHARACTERS.exceeded().to_string()));
    }
    if let Some(extra) = text.mirrors.get(limits::MIRRORS.max) {
        return Err(document.mistake(extra.span(), limits::MIRRORS.exceeded().to_string()));
    }
    let shapes = limits::SHAPES.budget();
    for object in &text.objects {
        let spent = shapes.spend(object.as_ref().parts.len().max(1));
        spent.map_err(|error| document.mistake(object.span(), error.to_string()))?;
    }
    Ok(())
}

/// Loads the graph's file, or else the default graph, and extends it by the scene's own `[graph]` table.
fn load_graph(document: &Document, extension: &GraphText, loader: &mut AssetLoader) -> Result<Graph> {
    let base = match &extension.path {
        Some(path) => {
            let base = document.include(path)?;
            loader.fingerprint = loader.fingerprint.and(Fingerprint::of_table(&base.parse()?));
            base
        }
        None => Graph::default_document(),
    };
    let text: GraphText = base.parse()?;
    if let Some(path) = &text.path {
        return Err(base.mistake(path.span(), "only a scene names a graph's file"));
    }
    let mut load_clip =
        |document: &Document, clip: &ClipText| document.open(&clip.path, |path| loader.clip(path, clip));
    Graph::new(&[(&base, &text), (document, extension)], InputSource::on_hands().map(InputSource::name), &mut load_clip)
}

fn read_characters(text: &SceneText, reader: &mut CharacterReader) -> Result<Vec<CharacterSettings>> {
    let mut names = HashSet::new();
    let mut characters = Vec::new();
    for (number, entry) in (1_u64..).zip(&text.characters) {
        if let Some(name) = &entry.as_ref().name
            && !names.insert(name)
        {
            return Err(reader.document.mistake(name.span(), "another character has this name"));
        }
        let mut character = reader.read(entry)?;
        // Each character gets a seed of its own, so that identical characters do not blink together.
        character.gaze.seed ^= number << 32;
        characters.push(character);
    }
    Ok(characters)
}

fn mirror(text: &MirrorText) -> Mirror {
    Mirror {
        world_from_mirror: Rigid::new(text.position, rotation_from_degrees(text.rotation_degrees)),
        size: text.size,
    }
}
