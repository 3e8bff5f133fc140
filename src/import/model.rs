//! The contents of one imported file, whatever its format.

use glam::{Affine3A, Vec3};

use super::{
    Animation, Constraint, EncodedImage, Licence, Material, Mesh, PunctualLight, Skeleton, Skin, Springs, Vrm,
};
use crate::io::{Fingerprint, StampedFile};

/// Everything in one file. Its items refer to each other by index into these lists, and every index has been checked.
#[derive(Debug, Default)]
pub struct Model {
    /// All of the file's nodes, whether or not they are bones.
    pub skeleton: Skeleton,
    pub meshes: Vec<Mesh>,
    /// Each placing of a mesh in the file's scene.
    pub parts: Vec<Part>,
    pub skins: Vec<Skin>,
    pub materials: Vec<Material>,
    pub images: Vec<EncodedImage>,
    pub animations: Vec<Animation>,
    pub lights: Vec<PunctualLight>,
    /// `None` unless the file is a VRM avatar or a VRM animation.
    pub vrm: Option<Vrm>,
    pub constraints: Vec<Constraint>,
    pub springs: Springs,
    /// Whether the file is raw motion capture (BVH), which has no agreed floor, origin or facing.
    pub is_motion_capture: bool,
    pub licence: Option<Licence>,
    /// The hash of the file, and of the buffers and images that it names.
    pub fingerprint: Fingerprint,
    /// The separate buffer and image files that the model names, so that they can be watched for changes.
    pub side_files: Vec<StampedFile>,
    /// The memory that the decoded meshes and motion take.
    pub data_bytes: usize,
    /// Messages for the user about what was left out of the model or may be wrong with it.
    pub warnings: Vec<String>,
}

/// A mesh placed at a node.
#[derive(Debug)]
pub struct Part {
    pub node: usize,
    pub mesh: usize,
    /// The skin that deforms the mesh. With one, the skin's joints place the vertices and `node` does not.
    pub skin: Option<usize>,
    /// The default weight of each of the mesh's morph targets.
    pub weights: Vec<f32>,
    pub first_person: FirstPerson,
}

/// Whether the wearer of a model sees a part of it with their own eyes. These are VRM's mesh annotations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FirstPerson {
    /// The wearer sees all but what their head moves.
    #[default]
    Auto,
    /// The wearer sees the whole part, as everyone else does.
    Both,
    OnlyOthers,
    /// Only the wearer sees the part. It casts no shadow, and is not in mirrors.
    OnlyWearer,
}

impl Part {
    /// A part with no skin and no morph targets.
    pub fn new(node: usize, mesh: usize) -> Self {
        Self { node, mesh, skin: None, weights: Vec::new(), first_person: FirstPerson::Auto }
    }
}

impl Model {
    /// How many triangles the model shows.
    pub fn triangle_count(&self) -> usize {
        let primitives = self.parts.iter().flat_map(|part| &self.meshes[part.mesh].primitives);
        primitives.flat_map(|primitive| &primitive.submeshes).map(|submesh| submesh.indices.len() / 3).sum()
    }

    /// Skins the model on the CPU, without morph targets. `world` has each node's matrix. `visit` is called with each
    /// vertex's position in the space of those matrices, and the node that has the most influence on the vertex.
    pub fn visit_vertices(&self, world: &[Affine3A], mut visit: impl FnMut(Vec3, usize)) {
        for part in &self.parts {
            let skin = part.skin.map(|skin| &self.skins[skin]);
            let skinning_matrices: Vec<Affine3A> = skin.map(|skin| skin.matrices(world).collect()).unwrap_or_default();
            for primitive in &self.meshes[part.mesh].primitives {
                for (vertex, &position) in primitive.positions.iter().enumerate() {
                    if let Some(skin) = skin
                        && let Some(influences) = primitive.influences.get(vertex)
                    {
                        let heaviest_node = skin.joints[usize::from(influences.joints[0])];
                        visit(influences.skin_point(&skinning_matrices, position), heaviest_node);
                    } else {
                        visit(world[part.node].transform_point3(position), part.node);
                    }
                }
            }
        }
    }
}
