//! What a VRM says of its face, in 1.0's terms.

use glam::Affine2;

/// One thing that a face can do, at full strength.
#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub morphs: Vec<MorphBind>,
    pub textures: Vec<TextureBind>,
    /// Shown in full above a half, and otherwise not at all.
    pub binary: bool,
    /// What it does to the mouth, the blink and the look, in that order.
    pub overrides: [Override; 3],
}

impl Expression {
    pub fn is_empty(&self) -> bool {
        self.morphs.is_empty() && self.textures.is_empty()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct MorphBind {
    pub part: usize,
    pub target: usize,
    pub weight: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct TextureBind {
    pub material: usize,
    /// Applied after the material's own texture transform.
    pub transform: Affine2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Override {
    #[default]
    None,
    /// Stops it as soon as the expression shows at all.
    Block,
    /// Weakens it by the expression's weight.
    Blend,
}

#[derive(Clone, Copy, Debug)]
pub struct LookAt {
    /// Whether the eyes move by the look expressions, and not by their bones.
    pub by_expression: bool,
    /// Towards the nose.
    pub inner: RangeMap,
    pub outer: RangeMap,
    pub down: RangeMap,
    pub up: RangeMap,
}

/// A gaze of `input_degrees` or more gives `output`: degrees for a bone, and a weight for an expression.
#[derive(Clone, Copy, Debug)]
pub struct RangeMap {
    pub input_degrees: f32,
    pub output: f32,
}

impl RangeMap {
    /// Nothing for a negative angle.
    pub fn map(self, degrees: f32) -> f32 {
        (degrees / self.input_degrees.max(0.001)).clamp(0.0, 1.0) * self.output
    }
}
