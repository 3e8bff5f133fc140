//! A VRM's swinging hair and cloth, in 1.0's terms.

use glam::Vec3;

#[derive(Debug, Default)]
pub struct Springs {
    /// At most one for each node.
    pub joints: Vec<SpringJoint>,
    pub colliders: Vec<Collider>,
}

/// A node that turns to follow a weight at its tail.
#[derive(Clone, Debug)]
pub struct SpringJoint {
    pub node: usize,
    /// In the node's space.
    pub tail: Vec3,
    /// Of the tail, in the file's metres.
    pub radius: f32,
    /// The pull towards the rest direction, as the speed that it adds in a sixtieth of a second.
    pub stiffness: f32,
    /// In the world, and in the unit of `stiffness`.
    pub gravity: Vec3,
    /// The share of its speed that the tail loses in a sixtieth of a second.
    pub drag: f32,
    /// A node whose movement the joint does not feel.
    pub centre: Option<usize>,
    pub colliders: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Collider {
    pub node: usize,
    pub shape: ColliderShape,
}

/// Points and directions are in the collider's node.
#[derive(Clone, Copy, Debug)]
pub enum ColliderShape {
    /// A sphere if the ends are equal. It keeps tails out, or with `inside` keeps them in.
    Capsule {
        ends: [Vec3; 2],
        radius: f32,
        inside: bool,
    },
    Plane {
        point: Vec3,
        normal: Vec3,
    },
}
