//! Turns each of a scene's `[[objects]]` into a model and a collision shape, from a glTF file or from basic shapes.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{Affine3A, Vec3};
use toml::Spanned;

use super::cache::AssetLoader;
use super::shapes;
use super::text::{BasicShape, ObjectText, PartText};
use crate::import::{Animation, Material, Model, Shading};
use crate::math::{Rigid, linear_from_srgb, rotation_from_degrees};
use crate::physics::CollisionShape;
use crate::render_scene::Instance;
use crate::settings::Document;

/// The colour of shapes that are given none, in sRGB.
const DEFAULT_COLOR: Vec3 = Vec3::splat(0.75);
const DEFAULT_ROUGHNESS: f32 = 0.7;

/// A piece of scenery or a prop, loaded and ready for the simulation to place.
#[derive(Clone, Debug)]
pub struct SceneObject {
    pub name: Option<String>,
    pub model: Arc<Model>,
    /// Where the object starts in the world.
    pub place: Rigid,
    /// The scale at which `model` is drawn. The collision shape is already scaled.
    pub scale: f32,
    /// Multiplies the model's colours, in linear RGB.
    pub tint: Vec3,
    pub casts_shadow: bool,
    /// The indices of the model's animations that play.
    pub animations: Vec<usize>,
    /// This is `None` for an object that nothing collides with.
    pub collision_shape: Option<CollisionShape>,
    /// Whether physics moves the object, which makes it a prop.
    pub dynamic: bool,
    /// A prop's mass in kilograms. If it is `None`, the mass comes from the prop's volume.
    pub mass: Option<f32>,
}

/// The fields of a [`SceneObject`] that are made differently for a file and for basic shapes.
struct ObjectGeometry {
    model: Arc<Model>,
    scale: f32,
    tint: Vec3,
    collision_shape: Option<CollisionShape>,
}

impl SceneObject {
    /// Loads the object's file, if it has one, and charges the scene's memory budget for the object and its collider.
    ///
    /// This is called for every object before [`Self::new`] is called for any, so that a scene that is too large is
    /// refused before the slow work of building colliders.
    pub fn reserve(text: &ObjectText, document: &Document, loader: &mut AssetLoader) -> Result<()> {
        let Some(path) = &text.path else { return Ok(()) };
        document.open(path, |path| {
            let model = loader.model(path)?;
            let cannot_place = || format!("cannot place {} once more", path.display());
            loader.charge_placement(&model).with_context(cannot_place)?;
            if text.collides() {
                loader.reserve_collider(&model, text.scale_or_default(), text.dynamic).with_context(cannot_place)?;
            }
            Ok(())
        })
    }

    /// Checks one object's table, fills in its defaults, and makes its model and collision shape.
    pub fn new(entry: &Spanned<ObjectText>, document: &Document, loader: &mut AssetLoader) -> Result<Self> {
        let text = entry.as_ref();
        let mistake = |message: &str| document.mistake(entry.span(), message);
        let sources = [text.is_single_shape(), !text.parts.is_empty(), text.path.is_some()];
        if sources.into_iter().filter(|&is_given| is_given).count() != 1 {
            return Err(mistake("an object needs exactly one of `shape`, `parts` and `path`"));
        }
        let geometry = if let Some(path) = &text.path {
            geometry_from_file(text, path, document, loader)?
        } else {
            let parts = scaled_parts(text);
            if !parts.iter().all(has_valid_size) {
                return Err(mistake("a sphere's size must be the same on every axis, and a cylinder's on X and Z"));
            }
            geometry_from_shapes(text, &parts)
        };
        if text.dynamic && geometry.collision_shape.is_none() {
            return Err(mistake("a dynamic object must collide, and have a volume to do it with"));
        }
        Ok(Self {
            name: text.name.clone(),
            animations: choose_animations(text, &geometry.model, document)?,
            model: geometry.model,
            place: Rigid::new(text.position, rotation_from_degrees(text.rotation_degrees)),
            scale: geometry.scale,
            tint: geometry.tint,
            casts_shadow: text.shadow.unwrap_or(true),
            collision_shape: geometry.collision_shape,
            dynamic: text.dynamic,
            mass: text.mass,
        })
    }

    /// Whether the object never moves.
    pub fn is_fixed(&self) -> bool {
        !self.dynamic && self.animations.is_empty()
    }

    /// An instance of the object where it starts, in its model's rest pose.
    pub fn instance(&self) -> Instance {
        let mut instance =
            Instance { tint: self.tint, casts_shadow: self.casts_shadow, ..Instance::new(Arc::clone(&self.model)) };
        let world_from_model = self.place.affine() * Affine3A::from_scale(Vec3::splat(self.scale));
        for node in &mut instance.nodes {
            *node = world_from_model * *node;
        }
        instance
    }
}

impl ObjectText {
    fn is_single_shape(&self) -> bool {
        self.shape.is_some() || self.size.is_some()
    }

    fn collides(&self) -> bool {
        self.collide.unwrap_or(true)
    }

    fn scale_or_default(&self) -> f32 {
        self.scale.unwrap_or(1.0)
    }
}

/// Uses the file's model unchanged, since other objects may share it. The scale and colour are applied when drawing.
fn geometry_from_file(
    text: &ObjectText,
    path: &Spanned<String>,
    document: &Document,
    loader: &mut AssetLoader,
) -> Result<ObjectGeometry> {
    let model = document.open(path, |path| loader.model(path))?;
    if text.roughness.is_some() || text.metallic != 0.0 || text.glow != 0.0 || text.pattern.is_some() {
        let name = path.as_ref();
        loader
            .warn(format!("{name} has its own materials, so `roughness`, `metallic`, `glow` and `pattern` do nothing"));
    }
    let scale = text.scale_or_default();
    // A prop collides as its convex hull, and fixed scenery as its triangles.
    let is_convex = text.dynamic;
    let collision_shape = if text.collides() { loader.collider(&model, scale, is_convex) } else { None };
    Ok(ObjectGeometry { model, scale, tint: text.color.map_or(Vec3::ONE, linear_from_srgb), collision_shape })
}

/// Builds a model of `parts`. The scale and colour are baked into its vertices.
fn geometry_from_shapes(text: &ObjectText, parts: &[PartText]) -> ObjectGeometry {
    let color = text.color.unwrap_or(DEFAULT_COLOR);
    let roughness = text.roughness.unwrap_or(DEFAULT_ROUGHNESS);
    let material = Material {
        shading: Shading::MetallicRoughness { metallic: text.metallic, roughness },
        emissive: linear_from_srgb(color) * text.glow,
        ..Material::default()
    };
    let collision_shape = if text.is_single_shape() {
        parts[0].collision_shape()
    } else {
        CollisionShape::compound(parts.iter().map(|part| (part.collision_shape(), part.object_from_part())))
    };
    ObjectGeometry {
        model: Arc::new(shapes::model(parts, color, material, text.pattern)),
        scale: 1.0,
        tint: Vec3::ONE,
        collision_shape: text.collides().then_some(collision_shape),
    }
}

/// Returns the object's parts with its `scale` applied. An object that is a single shape has one part, at its origin.
fn scaled_parts(text: &ObjectText) -> Vec<PartText> {
    let single_part = [PartText {
        shape: text.shape.unwrap_or_default(),
        size: text.size.unwrap_or(Vec3::ONE),
        position: Vec3::ZERO,
        rotation_degrees: Vec3::ZERO,
        color: None,
    }];
    let parts: &[PartText] = if text.parts.is_empty() { &single_part } else { &text.parts };
    let scale = text.scale_or_default();
    parts.iter().map(|part| PartText { size: part.size * scale, position: part.position * scale, ..*part }).collect()
}

/// Whether a sphere or a cylinder is truly round. Their collision shapes cannot be elliptical.
fn has_valid_size(part: &PartText) -> bool {
    let size = part.size;
    match part.shape {
        BasicShape::Box => true,
        BasicShape::Sphere => size.x == size.y && size.x == size.z,
        BasicShape::Cylinder => size.x == size.z,
    }
}

/// Returns the indices of the animations of `model` that the object plays.
fn choose_animations(text: &ObjectText, model: &Model, document: &Document) -> Result<Vec<usize>> {
    match &text.animation {
        Some(name) if name.as_ref() == "none" => Ok(Vec::new()),
        Some(name) => {
            let known_names = model.animations.iter().map(|animation| animation.name.as_str());
            Ok(vec![document.find("animation", name, known_names)?])
        }
        None => Ok(non_overlapping_animations(&model.animations)),
    }
}

/// Returns the indices of the first animation, and of each later one that shares no node with any earlier one.
fn non_overlapping_animations(animations: &[Animation]) -> Vec<usize> {
    let mut chosen = Vec::new();
    let mut earlier_nodes = HashSet::new();
    for (index, animation) in animations.iter().enumerate() {
        let overlaps = animation.channels.iter().any(|channel| earlier_nodes.contains(&channel.node));
        if !overlaps {
            chosen.push(index);
        }
        earlier_nodes.extend(animation.channels.iter().map(|channel| channel.node));
    }
    chosen
}
