//! A skeleton with what the searches ask of it worked out once.

use glam::Vec3;

use super::words::Words;
use crate::import::{Model, Skeleton};

pub struct Tree<'a> {
    pub skeleton: &'a Skeleton,
    pub words: Vec<Words>,
    /// At rest, in the file's space.
    pub positions: Vec<Vec3>,
    pub depths: Vec<usize>,
    /// Whether it, or anything under it, moves a vertex. Controls and end markers do not.
    pub deforms: Vec<bool>,
    /// The length of the longest path from each node down to a leaf.
    pub reach: Vec<f32>,
    could_be_bone: Vec<bool>,
}

impl<'a> Tree<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (skeleton, count) = (&model.skeleton, model.skeleton.nodes().len());
        let positions: Vec<Vec3> =
            skeleton.compose(&skeleton.rest()).iter().map(|world| world.translation.into()).collect();
        let mut could_be_bone = vec![model.skins.is_empty(); count];
        model.skins.iter().flat_map(|skin| &skin.joints).for_each(|&node| could_be_bone[node] = true);
        let mut deforms = vec![model.parts.is_empty(); count];
        for part in &model.parts {
            let influences = model.meshes[part.mesh].primitives.iter().flat_map(|primitive| &primitive.influences);
            match part.skin.map(|skin| &model.skins[skin].joints) {
                Some(joints) => influences.flat_map(|i| i.iter()).for_each(|(joint, _)| deforms[joints[joint]] = true),
                None => deforms[part.node] = true,
            }
        }
        // Exporters leave joints without weights out of the skin, so take in everything around those that are in it.
        let (mut depths, mut reach) = (vec![0; count], vec![0.0_f32; count]);
        for &node in skeleton.order() {
            if let Some(parent) = skeleton.nodes()[node].parent {
                depths[node] = depths[parent] + 1;
                could_be_bone[node] |= could_be_bone[parent] && model.parts.iter().all(|part| part.node != node);
            }
        }
        for &node in skeleton.order().iter().rev() {
            if let Some(parent) = skeleton.nodes()[node].parent {
                deforms[parent] |= deforms[node];
                if could_be_bone[node] {
                    could_be_bone[parent] = true;
                    reach[parent] = reach[parent].max(reach[node] + positions[node].distance(positions[parent]));
                }
            }
        }
        let words = skeleton.nodes().iter().map(|node| Words::new(&node.name)).collect();
        Self { skeleton, words, positions, depths, deforms, reach, could_be_bone }
    }

    /// The nodes that could be bones, each after its parent.
    pub fn joints(&self) -> impl Iterator<Item = usize> + '_ {
        self.skeleton.order().iter().copied().filter(|&node| self.could_be_bone[node])
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        self.skeleton.children(node).iter().copied().filter(|&child| self.could_be_bone[child])
    }

    /// `node`, and the longest way down from it.
    pub fn chain(&self, node: usize) -> Vec<usize> {
        let longest = |&node: &usize| {
            let length = |child: usize| self.reach[child] + self.distance(node, child);
            self.children(node).max_by(|&a, &b| length(a).total_cmp(&length(b)))
        };
        std::iter::successors(Some(node), longest).collect()
    }

    /// The deepest node that is, or is above, both.
    pub fn fork(&self, a: usize, b: usize) -> Option<usize> {
        [a].into_iter().chain(self.skeleton.ancestors(a)).find(|&node| node == b || self.skeleton.is_below(b, node))
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.positions[a].distance(self.positions[b])
    }

    pub fn name(&self, node: usize) -> &str {
        &self.skeleton.nodes()[node].name
    }

    /// Such as `/Armature/Hips/Spine`.
    pub fn path(&self, node: usize) -> String {
        let upwards = [node].into_iter().chain(self.skeleton.ancestors(node));
        upwards.fold(String::new(), |below, node| format!("/{}{below}", self.name(node)))
    }
}
