//! Triangle meshes, skins and morph targets, laid out as in glTF.

use glam::{Affine3A, Vec2, Vec3, Vec4};

/// Primitives that are placed together and share one set of morph weights.
#[derive(Debug, Default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
    /// The name of each morph target, which is empty if the file gives none.
    pub target_names: Vec<String>,
}

/// Vertices in the mesh's space, and the triangles that share them.
///
/// `positions` and `normals` have an entry for each vertex. Each other attribute has either that or none at all.
#[derive(Debug, Default)]
pub struct Primitive {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// W is the sign of the bitangent.
    pub tangents: Vec<Vec4>,
    /// The first and second sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA.
    pub colors: Vec<Vec4>,
    pub influences: Vec<Influences>,
    pub targets: Vec<MorphTarget>,
    pub submeshes: Vec<Submesh>,
}

/// The triangles of a primitive that have one material.
#[derive(Debug, Default)]
pub struct Submesh {
    /// Three of the primitive's vertices for each triangle.
    pub indices: Vec<u32>,
    /// An index into the model's materials.
    pub material: usize,
}

/// The skin weights of one vertex, heaviest first. They sum to one, and unused slots have a weight of zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Influences {
    /// Indices into [`Skin::joints`].
    pub joints: [u16; Self::MAX],
    pub weights: [f32; Self::MAX],
}

impl Influences {
    /// The most joints that can move one vertex.
    pub const MAX: usize = 8;

    /// Sorts `pairs` of a joint and its weight, keeps the heaviest and normalises them. A vertex with no positive
    /// weight follows the skin's first joint.
    pub fn new(pairs: &mut [(u16, f32)]) -> Self {
        pairs.sort_by(|(_, first), (_, second)| second.total_cmp(first));
        let kept = pairs.iter().filter(|(_, weight)| *weight > 0.0).take(Self::MAX);
        let total: f32 = kept.clone().map(|&(_, weight)| weight).sum();
        let mut influences = Self::default();
        influences.weights[0] = 1.0;
        for (slot, &(joint, weight)) in kept.enumerate() {
            influences.joints[slot] = joint;
            influences.weights[slot] = weight / total;
        }
        influences
    }

    /// Each joint that is in use, with its weight.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f32)> + '_ {
        let joints = self.joints.iter().map(|&joint| usize::from(joint));
        joints.zip(self.weights).take_while(|&(_, weight)| weight > 0.0)
    }

    /// Linear blend skinning of `point`, given the matrices from [`Skin::matrices`].
    pub(super) fn skin_point(&self, skinning_matrices: &[Affine3A], point: Vec3) -> Vec3 {
        self.iter().map(|(joint, weight)| skinning_matrices[joint].transform_point3(point) * weight).sum()
    }
}

/// A sparse morph target (blend shape).
#[derive(Debug, Default)]
pub struct MorphTarget {
    /// Only the vertices that move, in rising order of index.
    pub deltas: Vec<VertexDelta>,
}

/// What a morph target at full weight adds to one vertex.
#[derive(Clone, Copy, Debug, Default)]
pub struct VertexDelta {
    /// The vertex's index in its primitive.
    pub vertex: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// The joints that deform a mesh.
#[derive(Debug, Default)]
pub struct Skin {
    /// The node of each joint.
    pub joints: Vec<usize>,
    /// The inverse bind matrix of each joint.
    pub joint_from_mesh: Vec<Affine3A>,
}

impl Skin {
    /// The skinning matrix of each joint, given each node's matrix in `world`.
    pub fn matrices<'a>(&'a self, world: &'a [Affine3A]) -> impl Iterator<Item = Affine3A> + 'a {
        self.joints.iter().zip(&self.joint_from_mesh).map(|(&node, &inverse_bind)| world[node] * inverse_bind)
    }
}

impl Primitive {
    /// The three vertices of each triangle of every submesh.
    pub fn triangles(&self) -> impl Iterator<Item = [u32; 3]> + '_ {
        self.submeshes.iter().flat_map(|submesh| submesh.indices.as_chunks().0).copied()
    }

    /// Gives each triangle three vertices of its own, with its face normal. glTF asks for this if normals are missing.
    pub fn shade_flat(&mut self) {
        let corners: Vec<u32> = self.triangles().flatten().collect();
        copy_to_corners(&mut self.positions, &corners);
        copy_to_corners(&mut self.colors, &corners);
        copy_to_corners(&mut self.influences, &corners);
        for uvs in &mut self.uvs {
            copy_to_corners(uvs, &corners);
        }
        for target in &mut self.targets {
            *target = target.for_corners(&corners);
        }
        self.tangents.clear();
        let (triangles, _) = self.positions.as_chunks();
        let face_normal = |&[a, b, c]: &[Vec3; 3]| (b - a).cross(c - a).normalize_or(Vec3::Y);
        self.normals = triangles.iter().flat_map(|triangle| [face_normal(triangle); 3]).collect();
        for (index, corner) in self.submeshes.iter_mut().flat_map(|submesh| &mut submesh.indices).zip(0..) {
            *index = corner;
        }
    }
}

/// Turns an attribute with one entry per vertex into one with an entry per triangle corner. An absent one stays absent.
fn copy_to_corners<T: Copy>(attribute: &mut Vec<T>, corners: &[u32]) {
    if !attribute.is_empty() {
        *attribute = corners.iter().map(|&vertex| attribute[vertex as usize]).collect();
    }
}

impl MorphTarget {
    /// This target for a flat-shaded mesh that has one vertex for each of `corners`. It changes no normals.
    fn for_corners(&self, corners: &[u32]) -> Self {
        let mut corner_deltas = Vec::new();
        for (corner, vertex) in (0..).zip(corners) {
            if let Ok(found) = self.deltas.binary_search_by_key(vertex, |delta| delta.vertex) {
                corner_deltas.push(VertexDelta {
                    vertex: corner,
                    position: self.deltas[found].position,
                    normal: Vec3::ZERO,
                });
            }
        }
        Self { deltas: corner_deltas }
    }
}
