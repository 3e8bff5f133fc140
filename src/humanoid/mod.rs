//! Any rig as one standard body: in metres, T-posed and facing +Z, with identity rotations.
//!
//! A [`Humanoid`] is built once per file. A [`ScaledSkeleton`] is that humanoid at one size and in one set of proportions, and
//! is all that animation and IK see. They produce a [`WorldPose`], which [`NodeMap`] maps back onto the file's own nodes.

mod bone;
mod constraints;
mod description;
mod find;
mod landmarks;
mod limits;
mod node_map;
mod plausible;
mod reference;
mod retarget;
mod roll;
mod scaled_skeleton;
mod world_pose;

mod tpose;

use glam::{Affine3A, Vec3};

pub use bone::{Bone, Limb, PerBone, Side};
pub use description::{Description, Proportions};
pub use limits::Limit;
pub use node_map::NodeMap;
pub use retarget::Performance;
pub use roll::share_roll;
pub use scaled_skeleton::{ScaledSkeleton, Sole};
pub use world_pose::WorldPose;

use crate::import::{Model, Skeleton, Transform};

/// Why a skeleton does not make a humanoid.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HumanoidError {
    /// A required bone was not found.
    #[error("no node was found for the bone {bone}{}; name one in the scene, as [avatar.bones] {bone} = \"NODE\"", likely(.candidates))]
    MissingBone {
        /// The bone.
        bone: Bone,
        /// The nodes most likely to be it.
        candidates: Vec<String>,
    },
    /// An override matches no node, or several.
    #[error("[avatar.bones] {bone} = \"{name}\" matches {matches} nodes and must match one{}", likely(.candidates))]
    BadOverride {
        /// The bone.
        bone: Bone,
        /// The override as written.
        name: String,
        /// How many nodes it matches.
        matches: usize,
        /// Names that each match one node.
        candidates: Vec<String>,
    },
    /// The bones were found, but are not arranged as a body is.
    #[error("the bone {bone} (node \"{node}\") {problem}; correct it under [avatar.bones]")]
    Misshapen {
        /// The bone.
        bone: Bone,
        /// Its node.
        node: String,
        /// What is wrong with it.
        problem: String,
    },
}

fn likely(candidates: &[String]) -> String {
    if candidates.is_empty() { String::new() } else { format!(" (likely candidates: {})", candidates.join(", ")) }
}

/// A skeleton that is known to be a body, brought to the standard T-pose.
#[derive(Clone, Debug)]
pub struct Humanoid {
    nodes: PerBone<Option<usize>>,
    /// For each node, the bone that carries it.
    owners: Vec<Bone>,
    /// Each node's place in its parent, in the pose that was straightened.
    reference: Vec<Transform>,
    /// Each node's matrix in the T-pose.
    tpose: Vec<Affine3A>,
    /// Takes the file's space to the standard one.
    standard_from_file: Affine3A,
    /// Every joint in the T-pose. Bones that the rig lacks have a stand-in.
    joints: PerBone<Vec3>,
    soles: [Sole; 2],
    half_body: bool,
    description: Description,
}

impl Humanoid {
    /// Finds the bones of `skeleton`, checks them, and works out its T-pose, unit and facing.
    ///
    /// # Errors
    /// If a required bone is missing, an override does not match exactly one node, or the bones do not form a body.
    pub fn build(skeleton: &Skeleton, description: &Description) -> Result<Self, HumanoidError> {
        Self::from_model(&Model { skeleton: skeleton.clone(), ..Model::default() }, description)
    }

    /// Like [`Self::build`], and also learns from the model's VRM map, skins and meshes.
    pub(crate) fn from_model(model: &Model, description: &Description) -> Result<Self, HumanoidError> {
        let found = find::bones(model, description)?;
        let reference = reference::choose(model, &found.nodes);
        Self::from_reference(model, found, reference, description)
    }

    fn from_reference(
        model: &Model,
        found: find::Found,
        reference: Vec<Transform>,
        description: &Description,
    ) -> Result<Self, HumanoidError> {
        let find::Found { nodes, half_body } = found;
        let owners = owners(&model.skeleton, &nodes);
        let (standard_from_file, tpose) = tpose::normalise(&model.skeleton, &reference, &nodes, &owners);
        let (joints, soles, description) = (PerBone::default(), Default::default(), description.clone());
        let mut humanoid =
            Self { nodes, owners, reference, tpose, standard_from_file, joints, soles, half_body, description };
        landmarks::measure(&mut humanoid, model);
        plausible::check(&humanoid, &model.skeleton)?;
        Ok(humanoid)
    }

    /// The index of the node that is `bone`, if the rig has that bone.
    pub fn node(&self, bone: Bone) -> Option<usize> {
        self.nodes[bone]
    }

    /// Where the joint at the root of `bone` is in the T-pose, in metres, if the rig has that bone.
    pub fn joint(&self, bone: Bone) -> Option<Vec3> {
        self.nodes[bone].map(|_| self.joints[bone])
    }

    /// From the floor to the point between the eyes, in metres.
    pub fn eye_height(&self) -> f32 {
        self.joints[Bone::LeftEye].midpoint(self.joints[Bone::RightEye]).y
    }

    /// Calls `visit` with each vertex in the T-pose, and the bone that moves it most.
    pub(crate) fn visit_skin(&self, model: &Model, mut visit: impl FnMut(Vec3, Bone)) {
        model.visit_vertices(&self.tpose, |vertex, node| visit(vertex, self.owners[node]));
    }

    /// The bone that carries `node`.
    pub(crate) fn owner(&self, node: usize) -> Bone {
        self.owners[node]
    }
}

/// Each node rides on its nearest humanoid ancestor, or on the hips if it has none.
fn owners(skeleton: &Skeleton, nodes: &PerBone<Option<usize>>) -> Vec<Bone> {
    let mut owners = vec![Bone::Hips; skeleton.nodes().len()];
    for &node in skeleton.order() {
        let inherited = skeleton.nodes()[node].parent.map_or(Bone::Hips, |parent| owners[parent]);
        owners[node] = Bone::all().find(|&bone| nodes[bone] == Some(node)).unwrap_or(inherited);
    }
    owners
}
