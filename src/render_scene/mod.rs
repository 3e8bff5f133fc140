//! A description of everything that is visible in one frame, as plain data with no GPU types.
//!
//! The simulation writes a [`RenderScene`] at each step: posed models, mirrors, light and lines. `render` reads the
//! scene, and draws it from any number of views. So neither `simulation` nor `render` needs to import the other.

mod light;

use std::sync::Arc;

use glam::{Affine2, Affine3A, Vec2, Vec3};

pub use light::{BodyOccluder, Lamp, Light, OccludingCapsule, Scenery};

use crate::import::{ColorBind, Model};
use crate::math::Rigid;

/// The built-in floor is drawn this far below y = 0, so that a level's own floor there covers it.
pub const FLOOR_DEPTH_METRES: f32 = 0.002;
/// The distance from the centre of the floor's mesh to its edges. The simulation moves the mesh along with the wearer,
/// by whole tiles, so that the floor seems endless.
pub const FLOOR_HALF_WIDTH_METRES: f32 = 500.0;

/// Everything to draw in one frame. Positions are in world space and in metres, and colours are linear.
#[derive(Clone, Debug, Default)]
pub struct RenderScene {
    /// Instances of the same `Arc<Model>` share one copy of its meshes and textures on the GPU.
    pub instances: Vec<Instance>,
    pub mirrors: Vec<Mirror>,
    pub light: Light,
    /// The point lights and spot lights, where they are in this frame.
    pub lamps: Vec<Lamp>,
    /// The rough shape of each body, for ambient occlusion.
    pub bodies: Vec<BodyOccluder>,
    /// The time since the simulation's first frame, by which textures scroll and shadows fade.
    pub seconds: f32,
    /// Lines that nearer objects hide, such as the teleport arc.
    pub guides: Vec<Line>,
    /// Lines that are drawn on top of everything, such as the debug skeleton.
    pub overlays: Vec<Line>,
    /// The strength of the comfort vignette, which darkens the edges of the wearer's view: 0 is off and 1 is full.
    pub vignette: f32,
    /// The centre of the area in which shadows are drawn. The simulation keeps this point at the wearer's feet.
    pub shadow_focus: Vec3,
    /// The centre of the floor's mesh, if the instances include one. No sky is drawn behind it.
    pub floor_centre: Option<Vec3>,
}

/// A model in one pose.
#[derive(Clone, Debug)]
pub struct Instance {
    pub model: Arc<Model>,
    /// The world matrix of each of the model's nodes.
    pub nodes: Vec<Affine3A>,
    /// For each of the model's parts, the weight of each morph target.
    pub morphs: Vec<Vec<f32>>,
    /// For each of the model's materials, a transform applied to its texture coordinates after the material's own.
    pub uv_transforms: Vec<Affine2>,
    /// What expressions now add to the colours of the materials.
    pub color_changes: Vec<ColorBind>,
    /// A colour that multiplies the base colour of every material.
    pub tint: Vec3,
    pub casts_shadow: bool,
    /// Whether the instance is an avatar. The capsules in [`RenderScene::bodies`] do not darken avatars.
    pub is_body: bool,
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
            color_changes: Vec::new(),
            tint: Vec3::ONE,
            casts_shadow: true,
            is_body: false,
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

/// An unlit line segment.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub from: Vec3,
    pub to: Vec3,
    pub color: Vec3,
}
