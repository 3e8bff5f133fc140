//! Normalises any rig to one standard humanoid, so that no solver knows a file's bone names, axes or scale.
//!
//! A model from `import` and the user's [`Description`] of it go in. Three things come out:
//!
//! - A [`Humanoid`], built once per file, says which node is which bone and holds the rig in the standard T-pose.
//! - A [`ScaledSkeleton`] is that humanoid at one size and in one set of proportions. Animation and IK see only the
//!   scaled skeleton, and write a [`WorldPose`].
//! - A [`NodeMap`] turns a world pose back into matrices for the file's own nodes, ready for skinning.
//!
//! [`RetargetedAnimation`] goes the other way, from an animation of a file's nodes to world poses.
//!
//! The folder uses these terms throughout:
//!
//! - A *rig* is a file's own hierarchy of transforms. A *node* is an index into that hierarchy, and a [`Bone`] is a
//!   part of the standard humanoid.
//! - A bone's *joint* is the point at its root, about which the bone turns.
//! - *Standard space* is in metres, with the origin on the floor under the hips, +X to the avatar's left, +Y up and
//!   +Z forward. In the standard T-pose every bone's rotation is the identity.
//! - A *stand-in* is a joint made up for a bone that the rig lacks, so that solvers need no special case for the gap.

mod bone;
mod chest_profile;
mod constraints;
mod description;
mod digitigrade;
mod error;
mod file_pose;
mod find;
mod landmarks;
mod limits;
mod node_map;
mod reference;
mod retarget;
mod scaled_skeleton;
mod stand_ins;
mod tpose;
mod twist;
mod validate;
mod world_pose;

use glam::{Affine3A, Vec3};

pub use bone::{Bone, Limb, PerBone, Side};
pub use description::{Description, Proportions};
pub use error::HumanoidError;
pub use limits::Limit;
pub use node_map::NodeMap;
pub use retarget::RetargetedAnimation;
pub use scaled_skeleton::{ScaledSkeleton, Sole};
pub use twist::distribute_twist;
pub use world_pose::WorldPose;

use crate::import::{Model, Skeleton, Transform};
use crate::math::Rigid;
use chest_profile::ChestProfile;
use digitigrade::DigitigradeLeg;
use find::FoundBones;

/// The file's node for each bone, or `None` for a bone that the rig lacks.
type BoneMap = PerBone<Option<usize>>;

/// A skeleton that is known to be a body, brought to the standard T-pose.
#[derive(Clone, Debug)]
pub struct Humanoid {
    nodes: BoneMap,
    /// For each node, the bone that the node moves with.
    owners: Vec<Bone>,
    /// Each node's transform relative to its parent, in the standing pose from which the T-pose was derived.
    reference_pose: Vec<Transform>,
    /// Each node's matrix in the T-pose, in standard space.
    tpose: Vec<Affine3A>,
    /// The turn, shift and scale that take the file's space to standard space.
    standard_from_file: Affine3A,
    /// Each bone's joint in the T-pose, in standard space. A bone that the rig lacks has a stand-in.
    joints: PerBone<Vec3>,
    /// Where the headset goes in the T-pose: a VRM's own viewpoint, or else between the eyes.
    viewpoint: Vec3,
    /// The legs as the file has them, if they are an animal's. `joints` then has a person's straight legs in their place.
    digitigrade_legs: Option<[DigitigradeLeg; 2]>,
    /// The left and the right sole.
    soles: [Sole; 2],
    chest_profile: ChestProfile,
    /// Whether the rig has only a head, a torso and hands.
    half_body: bool,
    description: Description,
    /// A message for the user, if the bones may have been found wrongly.
    pub(crate) doubt: Option<String>,
}

impl Humanoid {
    /// Finds the bones of `skeleton`, checks them, and works out its T-pose, unit and facing.
    ///
    /// # Errors
    /// If a required bone is missing, an override does not match exactly one node, or the bones do not form a body.
    pub fn build(skeleton: &Skeleton, description: &Description) -> Result<Self, HumanoidError> {
        Self::from_model(&Model { skeleton: skeleton.clone(), ..Model::default() }, description)
    }

    /// Does the same as [`Self::build`], with the help of the model's VRM bone map, skins and meshes.
    pub(crate) fn from_model(model: &Model, description: &Description) -> Result<Self, HumanoidError> {
        let found = find::find_bones(model, description)?;
        let reference_pose = reference::choose_pose(model, &found.nodes);
        Self::from_reference_pose(model, found, reference_pose, description)
    }

    /// Straightens `reference_pose` into the T-pose, then measures and checks the result.
    fn from_reference_pose(
        model: &Model,
        found: FoundBones,
        reference_pose: Vec<Transform>,
        description: &Description,
    ) -> Result<Self, HumanoidError> {
        let FoundBones { nodes, owners, doubt, half_body } = found;
        let straightened = tpose::straighten(model, &reference_pose, &nodes, &owners);
        let mut humanoid = Self {
            nodes,
            owners,
            reference_pose,
            half_body,
            doubt,
            description: description.clone(),
            // `landmarks::measure` moves the next three fields into standard space, and fills in the rest.
            tpose: straightened.matrices,
            standard_from_file: straightened.upright_from_file,
            digitigrade_legs: straightened.digitigrade_legs,
            joints: PerBone::default(),
            viewpoint: Vec3::ZERO,
            soles: Default::default(),
            chest_profile: ChestProfile::default(),
        };
        landmarks::measure(&mut humanoid, model);
        validate::check_proportions(&humanoid, &model.skeleton)?;
        Ok(humanoid)
    }

    /// The index of the node that is `bone`, if the rig has that bone.
    pub fn node(&self, bone: Bone) -> Option<usize> {
        self.nodes[bone]
    }

    /// Where the joint at the root of `bone` is in the T-pose, in metres, if the rig has that bone.
    pub fn joint(&self, bone: Bone) -> Option<Vec3> {
        self.nodes[bone].map(|node| self.tpose[node].translation.into())
    }

    /// The height from the floor to the point between the eyes, or to a VRM's own viewpoint, in metres.
    pub fn eye_height(&self) -> f32 {
        self.viewpoint.y
    }

    /// Where the rig's own `bone` is in `world_pose`. That is the pose's own bone, except in an animal's leg.
    pub(crate) fn posed_bone(&self, skeleton: &ScaledSkeleton, world_pose: &WorldPose, bone: Bone) -> Rigid {
        let leg = self.digitigrade_legs.as_ref().zip(bone.side()).map(|(legs, side)| &legs[side as usize]);
        let in_leg = leg.zip(self.nodes[bone]).and_then(|(leg, node)| Some((leg, leg.segment_of(self, node)?)));
        in_leg
            .map_or_else(|| world_pose.get(bone), |(leg, segment)| leg.pose(self, skeleton, world_pose)[segment].joint)
    }

    /// Calls `visit` with each vertex of `model` in the T-pose, and with the bone that moves the vertex most.
    pub(crate) fn visit_skin(&self, model: &Model, mut visit: impl FnMut(Vec3, Bone)) {
        model.visit_vertices(&self.tpose, |vertex, node| visit(vertex, self.owners[node]));
    }

    /// The bone that `node` moves with.
    pub(crate) fn owner(&self, node: usize) -> Bone {
        self.owners[node]
    }
}
