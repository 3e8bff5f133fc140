//! The things in a scene that are not people.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::Vec3;
use toml::Spanned;

use super::cache::AssetLoader;
use super::shapes;
use super::text::{ObjectText, PartText, Shape};
use crate::import::{Animation, Material, Model, Shading};
use crate::math::{Rigid, linear_from_srgb, rotation_from_degrees};
use crate::physics::Solid;
use crate::settings::Document;

const USUAL_COLOR: Vec3 = Vec3::splat(0.75);

#[derive(Clone, Debug)]
pub struct Object {
    pub name: Option<String>,
    pub model: Arc<Model>,
    pub place: Rigid,
    pub scale: f32,
    pub tint: Vec3,
    pub casts_shadow: bool,
    /// Those of the model's animations that play.
    pub animations: Vec<usize>,
    pub solid: Option<Solid>,
    pub dynamic: bool,
    /// In kilograms; from its volume if absent.
    pub mass: Option<f32>,
}

impl Object {
    /// Loads the object's model, if it has one, and charges the scene's budget for placing it and for its collider.
    pub fn reserve(text: &ObjectText, document: &Document, loader: &mut AssetLoader) -> Result<()> {
        let Some(path) = &text.path else { return Ok(()) };
        document.open(path, |path| {
            let model = loader.model(path)?;
            let failed = || format!("cannot place {} once more", path.display());
            loader.charge_placement(&model).with_context(failed)?;
            if text.collide.unwrap_or(true) {
                loader.reserve_collider(&model, text.scale.unwrap_or(1.0), text.dynamic).with_context(failed)?;
            }
            Ok(())
        })
    }

    pub fn new(entry: &Spanned<ObjectText>, document: &Document, loader: &mut AssetLoader) -> Result<Self> {
        let (text, mistake) = (entry.as_ref(), |message: &str| document.mistake(entry.span(), message));
        let (scale, collides) = (text.scale.unwrap_or(1.0), text.collide.unwrap_or(true));
        let is_shape = text.shape.is_some() || text.size.is_some();
        if [is_shape, !text.parts.is_empty(), text.path.is_some()].into_iter().filter(|&given| given).count() != 1 {
            return Err(mistake("an object needs exactly one of `shape`, `parts` and `path`"));
        }
        let (model, solid, tint) = if let Some(path) = &text.path {
            let model = document.open(path, |path| loader.model(path))?;
            if text.roughness.is_some() || text.metallic != 0.0 || text.glow != 0.0 {
                let name = path.as_ref();
                loader.warn(format!("{name} has its own materials, so `roughness`, `metallic` and `glow` do nothing"));
            }
            let solid = collides.then(|| loader.collider(&model, scale, text.dynamic)).flatten();
            (model, solid, text.color.map_or(Vec3::ONE, linear_from_srgb))
        } else {
            let parts = parts(text, scale);
            if parts.iter().any(|part| {
                part.shape != Shape::Box && part.size.x != part.size.z
                    || part.shape == Shape::Sphere && part.size.x != part.size.y
            }) {
                return Err(mistake("a sphere's size must be the same on every axis, and a cylinder's on X and Z"));
            }
            let color = text.color.unwrap_or(USUAL_COLOR);
            let shading =
                Shading::MetallicRoughness { metallic: text.metallic, roughness: text.roughness.unwrap_or(0.7) };
            let material = Material { shading, emissive: linear_from_srgb(color) * text.glow, ..Material::default() };
            let solid = if is_shape { parts[0].solid().0 } else { Solid::compound(parts.iter().map(PartText::solid)) };
            (Arc::new(shapes::model(&parts, color, material)), collides.then_some(solid), Vec3::ONE)
        };
        if text.dynamic && solid.is_none() {
            return Err(mistake("a dynamic object must collide, and have a volume to do it with"));
        }
        let names = model.animations.iter().map(|animation| animation.name.as_str());
        let animations = match &text.animation {
            Some(name) if name.as_ref() == "none" => Vec::new(),
            Some(name) => vec![document.find("animation", name, names)?],
            None => together(&model.animations),
        };
        Ok(Self {
            name: text.name.clone(),
            place: Rigid::new(text.position, rotation_from_degrees(text.rotation_degrees)),
            scale: if text.path.is_some() { scale } else { 1.0 },
            casts_shadow: text.shadow.unwrap_or(true),
            dynamic: text.dynamic,
            mass: text.mass,
            model,
            tint,
            animations,
            solid,
        })
    }
}

fn parts(text: &ObjectText, scale: f32) -> Vec<PartText> {
    let (shape, size) = (text.shape.unwrap_or_default(), text.size.unwrap_or(Vec3::ONE));
    let whole = [PartText { shape, size, position: Vec3::ZERO, rotation_degrees: Vec3::ZERO, color: None }];
    let parts = if text.parts.is_empty() { &whole[..] } else { &text.parts };
    parts.iter().map(|part| PartText { size: part.size * scale, position: part.position * scale, ..*part }).collect()
}

/// The first animation, and each later one that moves nothing that an earlier one does.
fn together(animations: &[Animation]) -> Vec<usize> {
    let mut moved = std::collections::HashSet::new();
    let is_apart = |&index: &usize| {
        let nodes = || animations[index].channels.iter().map(|channel| channel.node);
        let apart = !nodes().any(|node| moved.contains(&node));
        moved.extend(nodes());
        apart
    };
    (0..animations.len()).filter(is_apart).collect()
}
