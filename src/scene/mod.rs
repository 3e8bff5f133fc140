//! A TOML file into checked settings, with every file that it names loaded.

mod avatar;
mod cast;
mod drops;
mod gaze;
mod object;
mod schema;
mod shapes;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::Vec3;
use strum::VariantArray;

pub use avatar::{Avatar, BUILT_IN_AVATAR, Files};
pub use cast::{Act, Role};
pub use object::Object;
pub use schema::{SCHEMA_NAME, schema};
pub use text::{Background, BodySettings, BodySource, Overlays, SceneText, Start, ViewSettings, WindowView};

use crate::animation::{Graph, GraphText};
use crate::body::FeetSettings;
use crate::face::GazeSettings;
use crate::humanoid::{Description, Proportions};
use crate::import::{EncodedImage, Model};
use crate::io::limits;
use crate::locomotion::LocomotionSettings;
use crate::math::{Rigid, rotation_from_degrees};
use crate::render_scene::{Light, Mirror};
use crate::settings::Document;
use crate::settings::StreamSettings;
use crate::tracking::{Action, CalibrationSettings, FitMode, InputSettings, Source, TrackingSettings};
use crate::voice::{Recording, VoiceSettings, VoiceSource};
use gaze::Subjects;
use text::{LightText, VoiceText};

/// The scene that is used when none is given.
pub const STUDIO: &str = include_str!("../../config/studio.toml");
const MAX_CHARACTERS: usize = limits::CHARACTERS.most;

/// The usual sources of the default graph's parameters.
const USUAL_BINDINGS: [(&str, &[&str]); 6] = [
    ("wave", &["key_g"]),
    ("happy", &["key_1"]),
    ("angry", &["key_2"]),
    ("sad", &["key_3"]),
    ("relaxed", &["key_4"]),
    ("surprised", &["key_5"]),
];

/// A world, an avatar to wear in it, and every setting. Clones share the loaded files.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) avatar: Arc<Avatar>,
    pub(crate) description: Description,
    /// The worn file; `None` for the built-in avatar.
    pub(crate) avatar_path: Option<PathBuf>,
    pub(crate) proportions: Proportions,
    pub(crate) fit: FitMode,
    pub(crate) calibration: CalibrationSettings,
    pub(crate) tracking: TrackingSettings,
    pub(crate) input: InputSettings,
    pub(crate) locomotion: LocomotionSettings,
    pub(crate) body: BodySettings,
    pub(crate) feet: FeetSettings,
    pub(crate) gaze: GazeSettings,
    pub(crate) subjects: Subjects,
    pub(crate) voice: VoiceSettings,
    pub(crate) graph: Arc<Graph>,
    pub(crate) view: ViewSettings,
    pub(crate) debug: Overlays,
    pub(crate) stream: StreamSettings,
    pub(crate) spawn: Rigid,
    pub(crate) light: Light,
    pub(crate) floor: Arc<Model>,
    pub(crate) mirrors: Vec<Mirror>,
    pub(crate) objects: Vec<Object>,
    pub(crate) roles: Vec<Role>,
    pub(crate) ragdoll: drops::RagdollSettings,
    pub(crate) drops: Option<drops::Drops>,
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
        let mut files = Files::default();
        self.avatar = files.avatar(Some(path), &self.description)?;
        self.avatar_path = Some(path.to_owned());
        files.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(())
    }

    /// Changes the lengths of the worn avatar's bones.
    pub fn set_proportions(&mut self, proportions: Proportions) {
        self.proportions = proportions;
    }

    /// The studio if there is no `scene`. With `avatar`, the one that the scene names is never opened.
    pub(crate) fn open(scene: Option<&Path>, avatar: Option<&Path>) -> Result<Self> {
        Self::from_document(&document(scene)?, avatar)
    }

    pub(crate) fn from_document(document: &Document, avatar: Option<&Path>) -> Result<Self> {
        Self::build(document, avatar, &mut Files::default())
    }

    pub(crate) fn build(document: &Document, avatar: Option<&Path>, files: &mut Files) -> Result<Self> {
        let text: SceneText = document.parse()?;
        check_size(document, &text)?;
        let graph = graph(document, &text.graph)?;
        let avatar_path =
            avatar.map(Path::to_owned).or_else(|| Some(document.resolve(text.avatar.path.as_ref()?.as_ref())));
        let description = text.avatar.rig.describe(&text.avatar.bones);
        let avatar = match &text.avatar.path {
            Some(path) if avatar.is_none() => document.open(path, |path| files.avatar(Some(path), &description))?,
            _ => files.avatar(avatar, &description)?,
        };
        let objects = text.objects.iter().map(|entry| Object::new(entry, document, files)).collect::<Result<_>>()?;
        let subjects = Subjects::new(&text);
        let mut casting = cast::Casting { document, graph: &graph, subjects: &subjects, files, clips: Vec::new() };
        let roles = roles(&text, &mut casting)?;
        let drops = text.drops.as_ref().map(|drops| drops.check(&mut casting)).transpose()?;
        if text.calibration.seated && text.avatar.fit == FitMode::None {
            tracing::warn!("`seated` does nothing while `fit` is \"none\"");
        }
        files.warnings.drain(..).for_each(|warning| tracing::warn!("{warning}"));
        let mirror = |text: &text::MirrorText| Mirror {
            place: Rigid::new(text.position, rotation_from_degrees(text.rotation_degrees)),
            size: text.size,
        };
        Ok(Self {
            input: input(document, text.input, &graph)?,
            gaze: text.gaze.check(document, &subjects, &avatar.features)?,
            voice: voice(document, &text.voice)?,
            light: light(document, &text.light)?,
            floor: Arc::new(shapes::floor(text.floor.color.unwrap_or(Vec3::new(0.62, 0.61, 0.59)))),
            spawn: Rigid::upright(text.spawn.position, text.spawn.yaw_degrees.to_radians()),
            mirrors: text.mirrors.iter().map(mirror).collect(),
            graph: Arc::new(graph),
            proportions: text.avatar.proportions,
            fit: text.avatar.fit,
            calibration: text.calibration,
            tracking: text.tracking,
            locomotion: text.locomotion,
            body: text.body,
            feet: text.feet,
            view: text.view,
            debug: text.debug,
            stream: text.stream,
            avatar_path,
            avatar,
            description,
            subjects,
            objects,
            roles,
            drops,
            ragdoll: text.ragdoll,
        })
    }
}

/// The studio's, if there is no `scene`.
pub fn document(scene: Option<&Path>) -> Result<Document> {
    scene.map_or_else(|| Ok(Document::new("studio.toml", STUDIO)), Document::read)
}

/// Blames the first character or object that is one too many.
fn check_size(document: &Document, text: &SceneText) -> Result<()> {
    if let Some(extra) = text.characters.get(MAX_CHARACTERS) {
        return Err(document.mistake(extra.span(), limits::CHARACTERS.exceeded().to_string()));
    }
    let shapes = limits::SHAPES.budget();
    text.objects.iter().try_for_each(|object| {
        let spent = shapes.spend(object.as_ref().parts.len().max(1));
        spent.map_err(|error| document.mistake(object.span(), error.to_string()))
    })
}

fn graph(document: &Document, extension: &GraphText) -> Result<Graph> {
    let base = extension.path.as_ref().map_or_else(|| Ok(Graph::default_document()), |path| document.include(path))?;
    let text: GraphText = base.parse()?;
    if let Some(path) = &text.path {
        return Err(base.mistake(path.span(), "only a scene names a graph's file"));
    }
    Graph::new(&[(&base, &text), (document, extension)], Source::controls().map(Source::name), &mut |document, clip| {
        document.open(&clip.path, |path| clip.pick(&Model::load(path)?, path))
    })
}

/// Checks the scene's bindings, and adds the usual ones that it leaves alone.
fn input(document: &Document, mut input: InputSettings, graph: &Graph) -> Result<InputSettings> {
    let actions: Vec<String> = Action::VARIANTS.iter().map(Action::to_string).collect();
    for name in input.0.keys() {
        document.find(
            "action or parameter",
            name,
            actions.iter().map(String::as_str).chain(graph.parameter_names()),
        )?;
    }
    input.suggest_actions();
    Source::controls().for_each(|source| input.suggest(&source.name(), vec![source]));
    for (name, sources) in
        USUAL_BINDINGS.into_iter().filter(|binding| graph.parameter_names().any(|name| name == binding.0))
    {
        input.suggest(name, sources.iter().filter_map(|&source| source.to_owned().try_into().ok()).collect());
    }
    Ok(input)
}

fn roles(text: &SceneText, casting: &mut cast::Casting) -> Result<Vec<Role>> {
    let document = casting.document;
    let mut names = std::collections::HashSet::new();
    if let Some(again) =
        text.characters.iter().filter_map(|entry| entry.as_ref().name.as_ref()).find(|&name| !names.insert(name))
    {
        return Err(document.mistake(again.span(), "another character has this name"));
    }

    let role = |(nth, entry)| {
        let mut role = casting.role(entry)?;
        // Twins must not blink together.
        role.gaze.seed ^= (nth as u64 + 1) << 32;
        Ok(role)
    };
    text.characters.iter().enumerate().map(role).collect()
}

fn voice(document: &Document, text: &VoiceText) -> Result<VoiceSettings> {
    let source = match (&text.path, text.microphone) {
        (Some(path), true) => return Err(document.mistake(path.span(), "choose either `path` or `microphone`")),
        (Some(path), false) => VoiceSource::Recording(Arc::new(document.open(path, Recording::load)?)),
        (None, true) => VoiceSource::Microphone,
        (None, false) => VoiceSource::None,
    };
    Ok(VoiceSettings {
        source,
        record: text.record,
        silence_db: text.silence_db.unwrap_or(VoiceSettings::USUAL_SILENCE_DB),
    })
}

fn light(document: &Document, text: &LightText) -> Result<Light> {
    let picture = |path: &Path| {
        let failed = || format!("cannot light the scene with {}", path.display());
        let image =
            EncodedImage::new(path.display().to_string(), &crate::io::files::read(path)?).with_context(failed)?;
        image.check_size().with_context(failed)?;
        Ok(Arc::new(image))
    };
    let usual = Light::default();
    Ok(Light {
        towards_sun: text.towards_sun.and_then(Vec3::try_normalize).unwrap_or(usual.towards_sun),
        sun: text.sun.unwrap_or(usual.sun),
        environment: text.environment.as_ref().map(|path| document.open(path, picture)).transpose()?,
        ambient: text.ambient.unwrap_or(usual.ambient),
        exposure: text.exposure.unwrap_or(usual.exposure),
    })
}
