//! What there is to see in one frame: plain data that the simulation writes and any number of views draw.

use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec2, Vec3};

use crate::import::{EncodedImage, Model};
use crate::math::Rigid;

/// Everything is in world space, and colours are linear.
#[derive(Debug, Default)]
pub struct RenderScene {
    /// Instances of one `Arc<Model>` share one copy of its meshes and textures.
    pub instances: Vec<Instance>,
    pub mirrors: Vec<Mirror>,
    pub light: Light,
    /// Hidden by what stands in front of them, like the teleport arc.
    pub guides: Vec<Line>,
    /// Drawn over everything, like the skeleton.
    pub overlays: Vec<Line>,
    /// How far the comfort vignette closes in on the wearer's eyes, from 0 to 1.
    pub vignette: f32,
    /// Where shadows matter most: the wearer's feet.
    pub focus: Vec3,
}

/// A model in one pose.
#[derive(Debug)]
pub struct Instance {
    pub model: Arc<Model>,
    /// The world matrix of each of the model's nodes.
    pub nodes: Vec<Affine3A>,
    /// For each of the model's parts, the weight of each morph target.
    pub morphs: Vec<Vec<f32>>,
    /// For each of the model's materials, a transform applied to its texture coordinates after the material's own.
    pub uv_transforms: Vec<Affine2>,
    /// Multiplies every base colour.
    pub tint: Vec3,
    pub casts_shadow: bool,
    /// Whether a cutout shows it, as it does people and what they hold.
    pub foreground: bool,

    /// For each node, whether what it moves is hidden from the wearer's own eyes. Empty unless the model is worn.
    pub head_nodes: Vec<bool>,
}

impl Instance {
    /// The model in its rest pose, at the origin.
    pub fn new(model: Arc<Model>) -> Self {
        Self {
            nodes: model.skeleton.compose(&model.skeleton.rest()),
            morphs: model.parts.iter().map(|part| part.weights.clone()).collect(),
            uv_transforms: vec![Affine2::IDENTITY; model.materials.len()],
            tint: Vec3::ONE,
            casts_shadow: true,
            foreground: false,
            head_nodes: Vec::new(),
            model,
        }
    }
}

/// A rectangle in the XY plane of `place`, which reflects on its +Z side.
#[derive(Clone, Copy, Debug)]
pub struct Mirror {
    pub place: Rigid,
    pub size: Vec2,
}

#[derive(Clone, Debug)]
pub struct Light {
    /// A unit vector.
    pub towards_sun: Vec3,
    /// At 1, a white matt surface that faces the sun shows as 1 before tone mapping.
    pub sun: Vec3,
    /// An equirectangular picture of the surroundings, with -Z at its centre. Without one, a sky is generated.
    pub environment: Option<Arc<EncodedImage>>,
    /// Multiplies the light from the surroundings.
    pub ambient: f32,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
}

impl Default for Light {
    fn default() -> Self {
        let towards_sun = Vec3::new(0.4, 0.8, -0.45).normalize();
        Self { towards_sun, sun: Vec3::splat(0.7), environment: None, ambient: 1.0, exposure: 1.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub from: Vec3,
    pub to: Vec3,
    pub color: Vec3,
}
