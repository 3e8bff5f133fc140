//! A VRM's facial expressions and eye movement, in VRM 1.0's terms. `face/` animates them.

use glam::{Affine2, Vec4};

use super::MaterialColor;

/// One thing that a face can do, such as a smile or a blink, described at a weight of 1.
#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub morphs: Vec<MorphBind>,
    pub textures: Vec<TextureBind>,
    pub colors: Vec<ColorBind>,
    /// Whether the expression is all or nothing: shown in full at a weight above 0.5, and otherwise not at all.
    pub binary: bool,
    /// How this expression suppresses each group of automatic expressions: lip sync, blinking and gaze, in that order.
    pub overrides: [Override; 3],
}

impl Expression {
    /// Whether the expression changes nothing on the model.
    pub fn is_empty(&self) -> bool {
        self.morphs.is_empty() && self.textures.is_empty() && self.colors.is_empty()
    }
}

/// A morph target that an expression drives.
#[derive(Clone, Copy, Debug)]
pub struct MorphBind {
    /// An index into the model's parts.
    pub part: usize,
    /// An index into the morph targets of that part's mesh.
    pub target: usize,
    /// The target's weight when the expression is at full strength, from 0 to 1.
    pub weight: f32,
}

/// A shift or scale of a material's texture coordinates that an expression drives, as for eyes drawn on a texture.
#[derive(Clone, Copy, Debug)]
pub struct TextureBind {
    /// An index into the model's materials.
    pub material: usize,
    /// The transform at full strength, which is applied after the material's own texture transform.
    pub transform: Affine2,
}

/// A change in one of a material's colours that an expression drives, as for a blush.
#[derive(Clone, Copy, Debug)]
pub struct ColorBind {
    /// An index into the model's materials.
    pub material: usize,
    pub color: MaterialColor,
    /// What is added to the colour at full strength.
    pub change: Vec4,
}

/// How an expression suppresses a group of others. For example, a smile with closed eyes must stop the blinking.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Override {
    /// The group is unaffected.
    #[default]
    None,
    /// The group is switched off whenever the expression's weight is above zero.
    Block,
    /// The group is weakened in proportion to the expression's weight.
    Blend,
}

/// How far the eyes move for a given direction of gaze.
#[derive(Clone, Copy, Debug)]
pub struct LookAt {
    /// Whether the eyes are moved by expressions such as `lookLeft`. Otherwise their bones are rotated.
    pub by_expression: bool,
    /// The map for an eye that turns towards the nose.
    pub inner: RangeMap,
    /// The map for an eye that turns away from the nose.
    pub outer: RangeMap,
    pub down: RangeMap,
    pub up: RangeMap,
}

/// A clamped linear map from a gaze angle to an eye's movement.
#[derive(Clone, Copy, Debug)]
pub struct RangeMap {
    /// The gaze angle at which the eye reaches its limit.
    pub input_degrees: f32,
    /// The eye's movement at that limit: degrees for a bone, or a weight for an expression.
    pub output: f32,
}

impl RangeMap {
    /// The eye's movement for a gaze of `degrees` in this map's direction. It is zero for a negative angle.
    pub fn map(self, degrees: f32) -> f32 {
        // A file may give a limit of zero, which must not be divided by.
        (degrees / self.input_degrees.max(0.001)).clamp(0.0, 1.0) * self.output
    }
}
