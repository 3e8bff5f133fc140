//! The contents of one imported file, whatever its format.

use glam::{Affine3A, Vec3};

use super::{Animation, Constraint, EncodedImage, Licence, Material, Mesh, Skeleton, Skin, Springs, Vrm};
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
    /// `None` unless the file is a VRM avatar or a VRM animation.
    pub vrm: Option<Vrm>,
    pub constraints: Vec<Constraint>,
    pub springs: Springs,
    /// Whether the file is raw motion capture (BVH), which has no agreed floor, origin or facing.
    pub is_motion_capture: bool,
    pub licence: Option<Licence>,
    /// The hash of the file, and of the buffers and images that it names.
    pub fingerprint: Fingerprint,
    /// The separate buffer and image files that a glTF names, so that they can be watched for changes.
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
}

impl Model {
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
