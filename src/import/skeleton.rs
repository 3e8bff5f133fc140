//! A file's node hierarchy, and the forward kinematics that turns local transforms into world matrices.

use anyhow::{Result, ensure};
use glam::{Affine3A, Quat, Vec3};

use crate::io::limits;

/// A node's local transform, which is its place in its parent: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The node's origin, in its parent's space.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// The scale along each of the node's own axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Transform {
    /// The same transform as a matrix.
    pub(crate) fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// A bone or any other named place in a file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// The node's name, which need not be unique.
    pub name: String,
    /// The parent's index in the same list of nodes, or `None` for a root.
    pub parent: Option<usize>,
    /// The node's local transform in the rest pose.
    pub rest: Transform,
}

impl Node {
    /// A node that rests at `rest` in its parent.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest }
    }
}

/// A list of nodes that has been checked to form one or more trees.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    nodes: Vec<Node>,
    /// The children of each node.
    children: Vec<Vec<usize>>,
    /// Every node's index, in breadth-first order.
    order: Vec<usize>,
}

impl Skeleton {
    /// Checks `nodes` and builds the hierarchy. A child may come before its parent.
    ///
    /// # Errors
    /// If a parent does not exist, a node is its own ancestor, a transform is not finite, or the nodes are
    /// far more or deeper than any real rig's.
    pub fn new(nodes: Vec<Node>) -> Result<Self> {
        limits::ITEMS.check(nodes.len())?;
        let mut children = vec![Vec::new(); nodes.len()];
        let mut order = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            limits::NAME.check(node.name.len())?;
            ensure!(node.rest.affine().is_finite(), "node \"{}\" has a transform that is not finite", node.name);
            match node.parent {
                Some(parent) => {
                    ensure!(parent < nodes.len(), "the parent of node \"{}\" does not exist", node.name);
                    children[parent].push(index);
                }
                None => order.push(index),
            }
        }
        // `order` now holds the roots, and serves as the queue of a breadth-first walk. Nodes in a cycle have no root
        // above them, so the walk never reaches them and `order` comes out short.
        let mut visited = 0;
        while let Some(&node) = order.get(visited) {
            order.extend(&children[node]);
            visited += 1;
        }
        ensure!(order.len() == nodes.len(), "some nodes are their own ancestors");
        let skeleton = Self { nodes, children, order };
        // In breadth-first order, the last node is one of the deepest.
        if let Some(&deepest) = skeleton.order.last() {
            limits::DEPTH.check(1 + skeleton.ancestors(deepest).count())?;
        }
        Ok(skeleton)
    }

    /// The nodes, in the order given.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub(crate) fn children(&self, node: usize) -> &[usize] {
        &self.children[node]
    }

    /// Every node's index, each after its parent's.
    pub(crate) fn order(&self) -> &[usize] {
        &self.order
    }

    /// The nodes from the parent of `node` up to its root.
    pub(crate) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent)
    }

    /// Whether `node` is a descendant of `ancestor`. A node is not below itself.
    pub(crate) fn is_below(&self, node: usize, ancestor: usize) -> bool {
        self.ancestors(node).any(|above| above == ancestor)
    }

    /// Each node's local transform in the rest pose.
    pub(crate) fn rest(&self) -> Vec<Transform> {
        self.nodes.iter().map(|node| node.rest).collect()
    }

    /// Forward kinematics: writes each node's world matrix into `world`, given each one's local transform. `root` is
    /// the world matrix of the space that the root nodes are in.
    pub(crate) fn write_world_matrices(&self, root: Affine3A, locals: &[Transform], world: &mut [Affine3A]) {
        for &node in &self.order {
            let world_from_parent = self.nodes[node].parent.map_or(root, |parent| world[parent]);
            world[node] = world_from_parent * locals[node].affine();
        }
    }

    /// Each node's matrix in the file's own space, given each one's local transform.
    pub(crate) fn world_matrices(&self, locals: &[Transform]) -> Vec<Affine3A> {
        let mut world = vec![Affine3A::IDENTITY; self.nodes.len()];
        self.write_world_matrices(Affine3A::IDENTITY, locals, &mut world);
        world
    }
}
