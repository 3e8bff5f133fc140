//! Triangles, skins and morph targets.

use glam::{Affine3A, Vec2, Vec3, Vec4};

#[derive(Debug, Default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    /// One per morph target.
    pub target_names: Vec<String>,
}

/// Triangles with one material. `positions` and `normals` have an entry per vertex; the rest may be empty instead.
#[derive(Debug, Default)]
pub struct Primitive {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec4>,
    pub uvs: [Vec<Vec2>; 2],
    pub colors: Vec<Vec4>,
    pub influences: Vec<Influences>,
    pub indices: Vec<u32>,
    pub targets: Vec<MorphTarget>,
    pub material: usize,
}

/// The joints that move a vertex, heaviest first, with weights that sum to one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Influences {
    pub joints: [u16; 8],
    pub weights: [f32; 8],
}

impl Influences {
    /// Keeps the eight heaviest. A vertex with no usable weight follows the skin's first joint.
    pub fn new(pairs: &mut [(u16, f32)]) -> Self {
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));
        let kept = || pairs.iter().filter(|pair| pair.1 > 0.0).take(8);
        let total: f32 = kept().map(|pair| pair.1).sum();
        let mut influences = Self::default();
        influences.weights[0] = 1.0;
        for (slot, &(joint, weight)) in kept().enumerate() {
            (influences.joints[slot], influences.weights[slot]) = (joint, weight / total);
        }
        influences
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + '_ {
        self.joints.iter().map(|&joint| usize::from(joint)).zip(self.weights).take_while(|pair| pair.1 > 0.0)
    }
}

/// Only the vertices that move: each one's index, and the change in its position and normal.
#[derive(Debug, Default)]
pub struct MorphTarget(pub Vec<(u32, Vec3, Vec3)>);

#[derive(Debug, Default)]
pub struct Skin {
    pub joints: Vec<usize>,
    pub joint_from_mesh: Vec<Affine3A>,
}

impl Skin {
    /// The skinning matrices when the nodes are at `world`.
    pub fn matrices<'a>(&'a self, world: &'a [Affine3A]) -> impl Iterator<Item = Affine3A> + 'a {
        self.joints.iter().zip(&self.joint_from_mesh).map(|(&node, &bind)| world[node] * bind)
    }
}

impl Primitive {
    /// Gives each triangle its own corners and its face normal, as glTF asks where normals are missing.
    pub fn shade_flat(&mut self) {
        fn spread<T: Copy>(values: &mut Vec<T>, indices: &[u32]) {
            if !values.is_empty() {
                *values = indices.iter().map(|&index| values[index as usize]).collect();
            }
        }
        let indices = std::mem::take(&mut self.indices);
        for MorphTarget(moves) in &mut self.targets {
            let find = |index: &u32| moves.binary_search_by_key(index, |entry| entry.0).ok();
            *moves =
                (0..).zip(&indices).filter_map(|(at, index)| Some((at, moves[find(index)?].1, Vec3::ZERO))).collect();
        }
        spread(&mut self.positions, &indices);
        spread(&mut self.colors, &indices);
        spread(&mut self.influences, &indices);
        self.uvs.iter_mut().for_each(|uvs| spread(uvs, &indices));
        self.tangents.clear();
        let normal = |&[a, b, c]: &[Vec3; 3]| [(b - a).cross(c - a).normalize_or(Vec3::Y); 3];
        self.normals = self.positions.as_chunks().0.iter().flat_map(normal).collect();
        self.indices = (0..indices.len() as u32).collect();
    }
}
