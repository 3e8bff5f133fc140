//! One drawing of the scene: from one or two eyes, from their reflections, or from the sun.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2, Vec2, Vec3A, Vec4};

use super::bounds::{Bounds, Frustum};
use super::{Fov, View, Viewer};
use crate::gpu::Rect;

/// Low enough to take the neck's upper rings with the head, and high enough to leave the collar.
const HEAD_SHARE_SHOWN: f32 = 0.25;

/// `Eye` of `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Eye {
    pub clip_from_world: Mat4,
    pub world_from_eye: Mat4,
    pub tangents: Vec4,
}

/// `View` of `view.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ViewUniform {
    pub eyes: [Eye; 2],
    pub clip_plane: Vec4,
    pub head_limit: f32,
    pub height_pixels: f32,
    pub vignette: f32,
    pub _padding: f32,
}

#[derive(Clone, Copy)]
pub struct ViewContext {
    /// A single view fills both of its eyes.
    pub uniform: ViewUniform,
    /// Of each eye that sees anything.
    pub frusta: [Option<Frustum>; 2],
    pub area: Rect,
    pub mirrored: bool,
    /// What stands in place of the scenery, in a cutout.
    pub background: Option<Vec4>,
}

impl ViewContext {
    /// Sees everything, head included, over the whole of a picture.
    pub fn new(eyes: [Eye; 2], size: UVec2) -> Self {
        let uniform = ViewUniform {
            eyes,
            clip_plane: Vec4::W,
            head_limit: 2.0,
            height_pixels: size.y as f32,
            ..Zeroable::zeroed()
        };
        let frusta = eyes.map(|eye| Some(Frustum::new(eye.clip_from_world, Vec2::NEG_ONE, Vec2::ONE)));
        Self { uniform, frusta, area: Rect::whole(size), mirrored: false, background: None }
    }

    /// `views` holds one view or two.
    pub fn of(views: &[View], viewer: Viewer, size: UVec2, vignette: f32) -> Self {
        let eye = |view: View| {
            let Fov { left, up, right, down } = view.fov;
            Eye {
                clip_from_world: view.clip_from_world(),
                world_from_eye: view.world_from_eye.affine().into(),
                tangents: Vec4::new(left, up, right, down),
            }
        };
        let mut vantage = Self::new([views[0], views[views.len() - 1]].map(eye), size);
        match viewer {
            Viewer::Wearer => {
                (vantage.uniform.head_limit, vantage.uniform.vignette) = (HEAD_SHARE_SHOWN, vignette.clamp(0.0, 1.0))
            }
            Viewer::Onlooker => {}
            Viewer::Cutout(background) => vantage.background = Some(background),
        }
        vantage
    }

    pub fn hides_head(&self) -> bool {
        self.uniform.head_limit < 1.0
    }

    pub fn sees(&self, bounds: Bounds) -> bool {
        bounds.reaches(self.uniform.clip_plane) && self.frusta.iter().flatten().any(|frustum| frustum.touches(bounds))
    }

    /// Midway between the eyes.
    pub fn position(&self) -> Vec3A {
        let [left, right] = self.uniform.eyes.map(|eye| Vec3A::from_vec4(eye.world_from_eye.w_axis));
        left.midpoint(right)
    }
}
