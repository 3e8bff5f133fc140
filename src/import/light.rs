//! The lights that a file places, as `KHR_lights_punctual` describes them.

use glam::Vec3;

/// A light at one of a model's nodes. It shines along the node's -Z.
#[derive(Clone, Copy, Debug)]
pub struct PunctualLight {
    pub node: usize,
    pub kind: LightKind,
    /// The linear colour that a white matt surface shows when it faces the light from one metre away.
    pub color: Vec3,
    /// The distance in metres at which the light has faded to nothing, if the file gives one.
    pub range: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Directional,
    Point,
    /// The light fades out between the two angles, in radians from its direction.
    Spot {
        inner_angle: f32,
        outer_angle: f32,
    },
}
