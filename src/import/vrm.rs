//! What the VRM avatar format adds to glTF: a bone map, a viewpoint, expressions and node constraints.

use std::collections::BTreeMap;

use glam::Vec3;

use super::{Expression, LookAt};

/// The avatar data of VRM 0.x, VRM 1.0 or a VRM animation (VRMA), all in VRM 1.0's terms.
#[derive(Debug, Default)]
pub struct Vrm {
    /// The node of each humanoid bone, by the bone's VRM 1.0 name.
    pub bones: BTreeMap<String, usize>,
    /// The viewpoint in the head node's space, if the file gives one.
    pub eye_offset: Option<Vec3>,
    /// The expressions that change anything, by name. A preset has its VRM 1.0 name, such as `blinkLeft`.
    pub expressions: BTreeMap<String, Expression>,
    pub look_at: Option<LookAt>,
    /// In a VRM animation, the node whose X is the weight of each expression, by the expression's name.
    pub expression_nodes: BTreeMap<String, usize>,
    /// In a VRM animation, the node whose local rotation turns +Z to the gaze.
    pub gaze_node: Option<usize>,
}

/// A VRM node constraint, by which the rotation of `node` is driven by the node `source`.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    pub node: usize,
    pub source: usize,
    pub kind: ConstraintKind,
    /// How much of the constraint applies, from 0 to 1.
    pub weight: f32,
}

/// How a constrained node follows its source. Each axis is a unit vector in the constrained node's space.
#[derive(Clone, Copy, Debug)]
pub enum ConstraintKind {
    /// Copies only the source's twist about this axis, as a twist bone does.
    Roll(Vec3),
    /// Points this axis at the source.
    Aim(Vec3),
    /// Copies the source's rotation away from its rest pose.
    Rotation,
}
