//! The state for drawing the scene once: from a shot's eyes, from their reflections in a mirror, or from a light.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3A, Vec4};

use super::culling::{Aabb, Frustum};
use super::{Fov, View, Viewer};
use crate::gpu::Rect;
use crate::render_scene::{FLOOR_HALF_WIDTH_METRES, Instance, RenderScene};

/// The wearer's own view clips a surface wherever more than this fraction of its skin weight is on the head. The value
/// is low enough to hide the top of the neck with the head, and high enough to leave the collar.
const WEARER_MAX_HEAD_WEIGHT: f32 = 0.25;
/// No vertex has a head weight above 1, so this limit hides nothing.
const UNLIMITED_HEAD_WEIGHT: f32 = 2.0;
/// Every point is on the positive side of this plane, so the plane clips nothing.
const NO_CLIP_PLANE: Vec4 = Vec4::W;

/// One eye's camera. The layout matches `Eye` in `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct EyeUniform {
    pub clip_from_world: Mat4,
    pub world_from_eye: Mat4,
    /// The [`Fov`], in the order left, up, right, down.
    pub tangents: Vec4,
}

impl EyeUniform {
    fn new(view: View) -> Self {
        let Fov { left, up, right, down } = view.fov;
        Self {
            clip_from_world: view.clip_from_world(),
            world_from_eye: view.world_from_eye.affine().into(),
            tangents: Vec4::new(left, up, right, down),
        }
    }
}

/// What the shaders need to know about a view. The layout matches `View` in `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ViewUniform {
    /// The left and right eyes. For a single camera, both are the same.
    pub eyes: [EyeUniform; 2],
    /// A plane in world space. Only points where `plane.dot(point.extend(1.0))` is positive are drawn.
    pub clip_plane: Vec4,
    /// The centre of the floor's mesh, and in w its half width, which is 0 if there is no floor.
    pub floor: Vec4,
    /// Surfaces are clipped where more than this fraction of their skin weight is on the wearer's head.
    pub max_head_weight: f32,
    /// The height of the picture.
    pub height_pixels: f32,
    /// The strength of the comfort vignette, from 0 to 1.
    pub vignette: f32,
    /// The scene's time, by which textures scroll.
    pub seconds: f32,
}

/// A point of view, with what the shaders need to draw from there and what the CPU needs to cull.
#[derive(Clone, Copy)]
pub struct ViewContext {
    pub uniform: ViewUniform,
    /// Each eye's culling volume. An entry is `None` if that eye sees nothing, as when it cannot see a mirror.
    pub frusta: [Option<Frustum>; 2],
    /// The part of the picture to draw in.
    pub scissor: Rect,
    /// Whether the view is a reflection, which reverses the winding of triangles.
    pub mirrored: bool,
    /// The colour that replaces the scenery, if the view is for [`Viewer::Cutout`].
    pub cutout_background: Option<Vec4>,
    /// Whether the view is a light's, and so sees only what casts shadows.
    is_from_light: bool,
}

impl ViewContext {
    /// Returns a context that draws everything, the wearer's head included, over the whole of a picture of `size`.
    pub fn new(eyes: [EyeUniform; 2], size: UVec2) -> Self {
        let uniform = ViewUniform {
            eyes,
            clip_plane: NO_CLIP_PLANE,
            floor: Vec4::ZERO,
            max_head_weight: UNLIMITED_HEAD_WEIGHT,
            height_pixels: size.y as f32,
            vignette: 0.0,
            seconds: 0.0,
        };
        let frusta = eyes.map(|eye| Some(Frustum::new(eye.clip_from_world, Vec2::NEG_ONE, Vec2::ONE)));
        Self {
            uniform,
            frusta,
            scissor: Rect::whole(size),
            mirrored: false,
            cutout_background: None,
            is_from_light: false,
        }
    }

    /// Returns the view from a light at `position`, which fills a shadow map of `size`.
    pub fn from_light(clip_from_world: Mat4, position: Vec3A, size: UVec2) -> Self {
        let eye = EyeUniform {
            clip_from_world,
            world_from_eye: Mat4::from_translation(position.into()),
            tangents: Vec4::ZERO,
        };
        Self { is_from_light: true, ..Self::new([eye; 2], size) }
    }

    /// Returns the context for a shot of `scene`. `views` holds one camera or two eyes.
    pub fn from_views(views: &[View], viewer: Viewer, size: UVec2, scene: &RenderScene) -> Self {
        let eyes = [views[0], views[views.len() - 1]].map(EyeUniform::new);
        let mut context = Self::new(eyes, size);
        context.uniform.seconds = scene.seconds;
        context.uniform.floor = scene.floor_centre.map_or(Vec4::ZERO, |centre| centre.extend(FLOOR_HALF_WIDTH_METRES));
        match viewer {
            Viewer::Wearer => {
                context.uniform.max_head_weight = WEARER_MAX_HEAD_WEIGHT;
                context.uniform.vignette = scene.vignette.clamp(0.0, 1.0);
            }
            Viewer::Onlooker => {}
            Viewer::Cutout(background) => context.cutout_background = Some(background),
        }
        context
    }

    pub fn hides_head(&self) -> bool {
        self.uniform.max_head_weight < 1.0
    }

    /// Whether the view leaves out the scenery, the sky and the mirrors.
    pub fn is_cutout(&self) -> bool {
        self.cutout_background.is_some()
    }

    /// Whether `instance` is of a kind that the view draws.
    pub fn shows(&self, instance: &Instance) -> bool {
        if self.is_from_light { instance.casts_shadow } else { instance.foreground || !self.is_cutout() }
    }

    /// Whether either eye might see something inside `bounds`, which are in world space.
    pub fn sees(&self, bounds: Aabb) -> bool {
        bounds.reaches_positive_side(self.uniform.clip_plane)
            && self.frusta.iter().flatten().any(|frustum| frustum.intersects(bounds))
    }

    /// Returns the point midway between the eyes, in world space.
    pub fn position(&self) -> Vec3A {
        let [left, right] = self.uniform.eyes.map(|eye| Vec3A::from_vec4(eye.world_from_eye.w_axis));
        left.midpoint(right)
    }
}
