//! VRM spring bones, which make hair and cloth swing, in VRM 1.0's terms. `physics/springs` simulates them.

use glam::Vec3;

/// All of a model's spring bones, and the shapes that they collide with.
#[derive(Debug, Default)]
pub struct Springs {
    /// The swinging joints. No node has more than one.
    pub joints: Vec<SpringJoint>,
    pub colliders: Vec<Collider>,
}

/// A node that rotates to point at a simulated particle, which is called its tail.
#[derive(Clone, Debug)]
pub struct SpringJoint {
    pub node: usize,
    /// The tail's rest position, in the node's space.
    pub tail: Vec3,
    /// The radius of the tail's collision sphere, in metres before the model is scaled.
    pub radius: f32,
    /// The pull towards the rest direction, as the speed that it adds in a sixtieth of a second.
    pub stiffness: f32,
    /// The pull of gravity, in world space and in the unit of `stiffness`.
    pub gravity: Vec3,
    /// The share of its speed that the tail loses in a sixtieth of a second, from 0 to 1.
    pub drag: f32,
    /// The node in whose space inertia is worked out, so that moving that node causes no swing. `None` means the world.
    pub centre: Option<usize>,
    /// The colliders that the tail can hit, as indices into [`Springs::colliders`].
    pub colliders: Vec<usize>,
}

/// A shape that moves with a node and blocks the tails of spring joints.
#[derive(Clone, Copy, Debug)]
pub struct Collider {
    pub node: usize,
    pub shape: ColliderShape,
}

/// A collider's shape, in its node's space.
#[derive(Clone, Copy, Debug)]
pub enum ColliderShape {
    /// A capsule, which is a sphere if its ends are equal. It keeps tails out, or with `inside` keeps them in.
    Capsule { ends: [Vec3; 2], radius: f32, inside: bool },
    /// An endless plane through `point`, which keeps tails on the side that `normal` points to.
    Plane { point: Vec3, normal: Vec3 },
}
