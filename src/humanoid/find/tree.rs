//! A file's node hierarchy, with the facts that the searches for bones need worked out once.

use std::ops::Range;

use glam::{Affine3A, Vec3};

use super::node_name::NodeName;
use crate::import::{Model, Skeleton};

/// A skeleton in its rest pose. Each list is indexed by node, and lengths are in the file's units.
pub struct RigTree<'a> {
    pub skeleton: &'a Skeleton,
    pub parsed_names: Vec<NodeName>,
    /// Each node's position in the file's space.
    pub positions: Vec<Vec3>,
    /// How many ancestors each node has.
    pub depths: Vec<usize>,
    /// Whether the node or any of its descendants moves a vertex. Animators' controls and end markers do not.
    pub deforms: Vec<bool>,
    /// Whether any vertex has weight on the node itself. In a file without meshes, every node counts as having some.
    has_weights: Vec<bool>,
    /// The heights that the node's own skin spans, which is the vertices that it moves most. A node without any has the
    /// height of its joint.
    pub own_heights: Vec<Range<f32>>,
    /// The same for the node together with its descendants.
    pub branch_heights: Vec<Range<f32>>,
    /// The length of the longest path from each node down to a leaf, through nodes that could be bones.
    pub reach: Vec<f32>,
    /// Whether each node is a candidate: a node that could be a bone, unlike a mesh or a camera outside the armature.
    is_candidate: Vec<bool>,
}

impl<'a> RigTree<'a> {
    pub fn new(model: &'a Model) -> Self {
        let skeleton = &model.skeleton;
        let rest_matrices = skeleton.world_matrices(&skeleton.rest());
        let positions: Vec<Vec3> = rest_matrices.iter().map(|matrix| matrix.translation.into()).collect();
        let is_candidate = candidate_nodes(model);

        let mut depths = vec![0; positions.len()];
        for &node in skeleton.order() {
            if let Some(parent) = skeleton.nodes()[node].parent {
                depths[node] = depths[parent] + 1;
            }
        }
        let mut reach = vec![0.0_f32; positions.len()];
        let own_heights = skin_heights(model, &rest_matrices);
        let mut branch_heights = own_heights.clone();
        for &node in skeleton.order().iter().rev() {
            if is_candidate[node]
                && let Some(parent) = skeleton.nodes()[node].parent
            {
                branch_heights[parent] = enclosing(&branch_heights[parent], &branch_heights[node]);
                reach[parent] = reach[parent].max(reach[node] + positions[node].distance(positions[parent]));
            }
        }
        let parsed_names = skeleton.nodes().iter().map(|node| NodeName::parse(&node.name)).collect();
        let has_weights = weighted_nodes(model);
        let mut deforms = has_weights.clone();
        mark_ancestors(skeleton, &mut deforms);
        Self {
            skeleton,
            parsed_names,
            positions,
            depths,
            deforms,
            has_weights,
            own_heights,
            branch_heights,
            reach,
            is_candidate,
        }
    }

    /// Whether `node` itself moves any vertex.
    pub fn has_skin(&self, node: usize) -> bool {
        self.has_weights[node]
    }

    /// The nodes that could be bones, each after its parent.
    pub fn candidates(&self) -> impl Iterator<Item = usize> + '_ {
        self.skeleton.order().iter().copied().filter(|&node| self.is_candidate[node])
    }

    /// The children of `node` that could be bones.
    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        self.skeleton.children(node).iter().copied().filter(|&child| self.is_candidate[child])
    }

    /// Whether `node` has at least two children that could be bones.
    pub fn is_fork(&self, node: usize) -> bool {
        self.children(node).count() >= 2
    }

    /// The nodes on the longest path from `root` down to a leaf, starting with `root`.
    pub fn chain(&self, root: usize) -> Vec<usize> {
        let longest_child = |&node: &usize| {
            let length = |child: usize| self.reach[child] + self.distance(node, child);
            self.children(node).max_by(|&a, &b| length(a).total_cmp(&length(b)))
        };
        std::iter::successors(Some(root), longest_child).collect()
    }

    /// The lowest common ancestor of two nodes, which may be one of the two.
    pub fn common_ancestor(&self, a: usize, b: usize) -> Option<usize> {
        self.upwards_from(a).find(|&node| node == b || self.skeleton.is_below(b, node))
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.positions[a].distance(self.positions[b])
    }

    pub fn name(&self, node: usize) -> &str {
        &self.skeleton.nodes()[node].name
    }

    /// The names from the root down to `node`, such as `/Armature/Hips/Spine`.
    pub fn path(&self, node: usize) -> String {
        self.upwards_from(node).fold(String::new(), |below, node| format!("/{}{below}", self.name(node)))
    }

    /// `node`, and then its ancestors up to its root.
    fn upwards_from(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::once(node).chain(self.skeleton.ancestors(node))
    }
}

/// Marks the nodes that could be bones. In a file without skins, every node could.
fn candidate_nodes(model: &Model) -> Vec<bool> {
    let skeleton = &model.skeleton;
    let mut is_candidate = vec![model.skins.is_empty(); skeleton.nodes().len()];
    for &node in model.skins.iter().flat_map(|skin| &skin.joints) {
        is_candidate[node] = true;
    }
    // Exporters leave joints without weights out of the skin. So the descendants of the skin's joints are candidates
    // too, unless they hold meshes, and so are the joints' ancestors.
    for &node in skeleton.order() {
        if let Some(parent) = skeleton.nodes()[node].parent {
            is_candidate[node] |= is_candidate[parent] && model.parts.iter().all(|part| part.node != node);
        }
    }
    mark_ancestors(skeleton, &mut is_candidate);
    is_candidate
}

/// See [`RigTree::own_heights`].
fn skin_heights(model: &Model, rest_matrices: &[Affine3A]) -> Vec<Range<f32>> {
    let mut heights: Vec<_> = rest_matrices.iter().map(|matrix| matrix.translation.y..matrix.translation.y).collect();
    model
        .visit_vertices(rest_matrices, |vertex, node| heights[node] = enclosing(&heights[node], &(vertex.y..vertex.y)));
    heights
}

fn enclosing(a: &Range<f32>, b: &Range<f32>) -> Range<f32> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// Marks the nodes that move a vertex themselves. In a file without meshes, all are marked.
fn weighted_nodes(model: &Model) -> Vec<bool> {
    let mut has_weights = vec![model.parts.is_empty(); model.skeleton.nodes().len()];
    for part in &model.parts {
        let Some(skin) = part.skin else {
            has_weights[part.node] = true;
            continue;
        };
        let skin_joints = &model.skins[skin].joints;
        for influences in model.meshes[part.mesh].primitives.iter().flat_map(|primitive| &primitive.influences) {
            for (joint, _weight) in influences.iter() {
                has_weights[skin_joints[joint]] = true;
            }
        }
    }
    has_weights
}

/// Marks every ancestor of each node that is already marked.
fn mark_ancestors(skeleton: &Skeleton, marked: &mut [bool]) {
    for &node in skeleton.order().iter().rev() {
        if let Some(parent) = skeleton.nodes()[node].parent {
            marked[parent] |= marked[node];
        }
    }
}
