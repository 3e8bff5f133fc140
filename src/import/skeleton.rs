//! A file's node hierarchy.

use anyhow::{Result, ensure};
use glam::{Affine3A, Quat, Vec3};

use crate::io::limits;

/// A node's place in its parent: scaled, then rotated, then moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's units.
    pub translation: Vec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// Along the node's own axes.
    pub scale: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl Transform {
    pub(crate) fn affine(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// A bone or any other named place in a file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Need not be unique.
    pub name: String,
    /// An index into the same list.
    pub parent: Option<usize>,
    /// The rest pose.
    pub rest: Transform,
}

impl Node {
    /// A node that rests at `rest` in its parent.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest }
    }
}

/// Nodes that are known to form trees.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    nodes: Vec<Node>,
    children: Vec<Vec<usize>>,
    order: Vec<usize>,
}

impl Skeleton {
    /// Nodes may come in any order.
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
        let mut visited = 0;
        while let Some(&node) = order.get(visited) {
            order.extend(&children[node]);
            visited += 1;
        }
        ensure!(order.len() == nodes.len(), "some nodes are their own ancestors");
        let skeleton = Self { nodes, children, order };
        // The order is breadth first, so none is deeper than its last.
        limits::DEPTH.check(skeleton.order.last().map_or(0, |&last| 1 + skeleton.ancestors(last).count()))?;
        Ok(skeleton)
    }

    /// The nodes, in the order given.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub(crate) fn children(&self, node: usize) -> &[usize] {
        &self.children[node]
    }

    /// Every node, each after its parent.
    pub(crate) fn order(&self) -> &[usize] {
        &self.order
    }

    /// From the parent of `node` up to its root.
    pub(crate) fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(self.nodes[node].parent, |&node| self.nodes[node].parent)
    }

    pub(crate) fn is_below(&self, node: usize, ancestor: usize) -> bool {
        self.ancestors(node).any(|above| above == ancestor)
    }

    pub(crate) fn rest(&self) -> Vec<Transform> {
        self.nodes.iter().map(|node| node.rest).collect()
    }

    /// Writes each node's matrix into `world`, given each one's place in its parent.
    pub(crate) fn compose_into(&self, root: Affine3A, locals: &[Transform], world: &mut [Affine3A]) {
        for &node in &self.order {
            world[node] = self.nodes[node].parent.map_or(root, |parent| world[parent]) * locals[node].affine();
        }
    }

    pub(crate) fn compose(&self, locals: &[Transform]) -> Vec<Affine3A> {
        let mut world = vec![Affine3A::IDENTITY; self.nodes.len()];
        self.compose_into(Affine3A::IDENTITY, locals, &mut world);
        world
    }
}
