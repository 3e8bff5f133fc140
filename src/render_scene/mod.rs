//! A description of everything that is visible in one frame, as plain data with no GPU types.
//!
//! The simulation writes a [`RenderScene`] at each step: posed models, mirrors, light and lines. `render` reads the
//! scene, and draws it from any number of views. So neither `simulation` nor `render` needs to import the other.

use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec2, Vec3};

use crate::import::{EncodedImage, Model};
use crate::math::Rigid;

/// Everything to draw in one frame. Positions are in world space and in metres, and colours are linear.
#[derive(Debug, Default)]
pub struct RenderScene {
    /// Instances of the same `Arc<Model>` share one copy of its meshes and textures on the GPU.
    pub instances: Vec<Instance>,
    pub mirrors: Vec<Mirror>,
    pub light: Light,
    /// Lines that nearer objects hide, such as the teleport arc.
    pub guides: Vec<Line>,
    /// Lines that are drawn on top of everything, such as the debug skeleton.
    pub overlays: Vec<Line>,
    /// The strength of the comfort vignette, which darkens the edges of the wearer's view: 0 is off and 1 is full.
    pub vignette: f32,
    /// The centre of the area in which shadows are drawn. The simulation keeps this point at the wearer's feet.
    pub shadow_focus: Vec3,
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
    /// A colour that multiplies the base colour of every material.
    pub tint: Vec3,
    pub casts_shadow: bool,
    /// Whether the instance stays in a cutout, which is a picture with the scenery removed. This is true of avatars and
    /// of the objects that they hold.
    pub foreground: bool,
    /// For each node, whether the node belongs to the wearer's head. Geometry that such nodes move is hidden from the
    /// wearer's own eyes. The list is empty unless the wearer is wearing this model.
    pub head_nodes: Vec<bool>,
}

impl Instance {
    /// Creates an instance of `model` in its rest pose, at the origin.
    pub fn new(model: Arc<Model>) -> Self {
        Self {
            nodes: model.skeleton.world_matrices(&model.skeleton.rest()),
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

/// A flat, rectangular mirror. In its own space the glass is centred in the XY plane, and reflects on the +Z side.
#[derive(Clone, Copy, Debug)]
pub struct Mirror {
    pub world_from_mirror: Rigid,
    /// The width and height of the glass, in metres.
    pub size: Vec2,
}

/// The scene's lighting: one directional light, the sun, and ambient light from an environment map.
#[derive(Clone, Debug)]
pub struct Light {
    /// The direction from the scene to the sun, as a unit vector.
    pub towards_sun: Vec3,
    /// The sun's colour and strength. At 1, a white matt surface that faces the sun shows as 1 before tone mapping.
    pub sun: Vec3,
    /// An equirectangular panorama with -Z at its centre, which is both the background and the source of ambient
    /// light. Without a panorama, the renderer generates a sky.
    pub environment: Option<Arc<EncodedImage>>,
    /// A factor on the brightness of the environment.
    pub ambient: f32,
    /// A factor on all light, applied before tone mapping.
    pub exposure: f32,
}

impl Default for Light {
    fn default() -> Self {
        let towards_sun = Vec3::new(0.4, 0.8, -0.45).normalize();
        Self { towards_sun, sun: Vec3::splat(0.7), environment: None, ambient: 1.0, exposure: 1.0 }
    }
}

/// An unlit line segment.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub from: Vec3,
    pub to: Vec3,
    pub color: Vec3,
}
