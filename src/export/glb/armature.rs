//! Turns the avatar's own nodes into joints that only translate and rotate.
//!
//! The simulation's node matrices also scale: by the file's unit, by the avatar's size, and along each bone for
//! proportions and stretch. A child that had to undo its parent's uneven scale would be sheared, which a glTF node
//! cannot be. Each kind of scale is therefore put somewhere else:
//!
//! - The avatar's size goes on the root node, above all the joints. "Root space" is the space below that node.
//! - The unit and the proportions are constant, and go between each joint and its mesh.
//! - A limb stretches by moving its joints apart.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::is_skinned;
use crate::humanoid::{Bone, WorldPose};
use crate::import::Model;
use crate::math::{Rigid, rotation_of};
use crate::simulation::Subject;

/// Each step of [`nearest_rotation`] squares the stretch that is left, so three take 50% to under 0.001%.
const POLAR_ITERATIONS: usize = 3;

/// The joints of an exported avatar.
pub struct Armature {
    /// Every parent comes before its children.
    pub joints: Vec<ArmatureJoint>,
    /// For each of the model's nodes, its index in `joints` if it is a joint.
    pub joint_of_node: Vec<Option<usize>>,
    /// The root node's scale, which is the avatar's size in the simulation divided by the size that it was made at.
    pub scale: f32,
    /// The world matrix of each of the model's nodes when the avatar stands at the origin in a T-pose.
    pub tpose: Vec<Affine3A>,
}

/// One of the model's nodes, as a joint.
pub struct ArmatureJoint {
    /// The node's index in the model.
    pub node: usize,
    /// The index of the nearest ancestor that is also a joint.
    pub parent: Option<usize>,
    /// The joint in its parent's space, in the T-pose.
    pub rest: Rigid,
    /// The constant part of the node's matrix that the joint does not have. It goes between the joint and its mesh.
    pub joint_from_node: Affine3A,
    /// The joint in root space, in the T-pose.
    rest_in_root: Rigid,
    /// The inverse of the linear part of the node's world matrix in the T-pose.
    inverse_tpose: Mat3A,
    /// Whether the joint stays at rest. This is true of an ancestor of the hips that moves no vertex, so that the
    /// body's travel is all on the hips.
    is_static: bool,
}

impl Armature {
    pub fn new(subject: Subject) -> Self {
        let model = &*subject.avatar.model;
        let hierarchy = &model.skeleton;
        let scale = subject.skeleton.scale;
        let tpose = tpose_matrices(subject);
        let moves_vertices = nodes_that_move_vertices(model);
        let is_essential = essential_nodes(subject, &moves_vertices);
        let hips = subject.avatar.humanoid.node(Bone::Hips);
        let above_hips: Vec<usize> = hips.map_or(Vec::new(), |hips| hierarchy.ancestors(hips).collect());
        let root_from_world = Affine3A::from_scale(Vec3::splat(scale.recip()));

        let mut joints: Vec<ArmatureJoint> = Vec::new();
        let mut joint_of_node: Vec<Option<usize>> = vec![None; tpose.len()];
        for &node in hierarchy.order() {
            let parent = hierarchy.ancestors(node).find_map(|ancestor| joint_of_node[ancestor]);
            // A node that is below a joint and has no mesh is kept too, because it may be an attachment point or mark
            // the end of a bone.
            let is_marker = parent.is_some() && model.parts.iter().all(|part| part.node != node);
            if !is_essential[node] && !is_marker {
                continue;
            }
            let rest_in_root = Rigid::new(Vec3::from(tpose[node].translation) / scale, rotation_of(&tpose[node]));
            let parent_in_root = parent.map_or(Rigid::IDENTITY, |parent| joints[parent].rest_in_root);
            joint_of_node[node] = Some(joints.len());
            joints.push(ArmatureJoint {
                node,
                parent,
                rest: parent_in_root.inverse() * rest_in_root,
                joint_from_node: rest_in_root.inverse().affine() * root_from_world * tpose[node],
                rest_in_root,
                inverse_tpose: tpose[node].matrix3.inverse(),
                is_static: !moves_vertices[node] && above_hips.contains(&node),
            });
        }
        Self { joints, joint_of_node, scale, tpose }
    }

    /// Fills an empty `transforms` with each joint in its parent's space. `world` has each node's world matrix.
    pub fn local_transforms(&self, world: &[Affine3A], transforms: &mut Vec<Rigid>) {
        transforms.extend(self.joints.iter().map(|joint| joint.in_root(world, self.scale)));
        // Children go first, so that each parent is still in root space when its children need it.
        for (index, joint) in self.joints.iter().enumerate().rev() {
            if let Some(parent) = joint.parent {
                transforms[index] = transforms[parent].inverse() * transforms[index];
            }
        }
    }
}

impl ArmatureJoint {
    /// The joint in root space, when the nodes have the matrices `world` and the root node has `scale`.
    fn in_root(&self, world: &[Affine3A], scale: f32) -> Rigid {
        if self.is_static {
            return self.rest_in_root;
        }
        let matrix = world[self.node];
        let turn_from_tpose = nearest_rotation(matrix.matrix3 * self.inverse_tpose).unwrap_or(Quat::IDENTITY);
        Rigid::new(Vec3::from(matrix.translation) / scale, turn_from_tpose * self.rest_in_root.rotation)
    }
}

/// The rotation in a matrix that also stretches a little, or `None` if the matrix is singular.
///
/// This is polar decomposition by Newton's method: the mean of a matrix and its inverse transpose has the same
/// rotation and less stretch.
fn nearest_rotation(matrix: Mat3A) -> Option<Quat> {
    let mut estimate = matrix / matrix.determinant().cbrt();
    for _ in 0..POLAR_ITERATIONS {
        estimate = (estimate + estimate.inverse().transpose()) * 0.5;
    }
    let rotation = Quat::from_mat3a(&estimate).normalize();
    rotation.is_finite().then_some(rotation)
}

/// Each node's world matrix when the subject stands at the origin in a T-pose.
fn tpose_matrices(subject: Subject) -> Vec<Affine3A> {
    let avatar = subject.avatar;
    // The default rotations are the identity, which is the T-pose's.
    let mut world_pose = WorldPose::default();
    world_pose.positions = subject.skeleton.rest;
    let mut world = vec![Affine3A::IDENTITY; avatar.model.skeleton.nodes().len()];
    avatar.node_map.apply(&avatar.model, &avatar.humanoid, subject.skeleton, &world_pose, &mut world);
    world
}

/// For each node, whether it holds an unskinned primitive or has weight on a vertex of a skinned one.
fn nodes_that_move_vertices(model: &Model) -> Vec<bool> {
    let mut moves_vertices = vec![false; model.skeleton.nodes().len()];
    for part in &model.parts {
        for primitive in &model.meshes[part.mesh].primitives {
            if let Some(skin) = part.skin
                && is_skinned(part, primitive)
            {
                for (joint, _weight) in primitive.influences.iter().flat_map(|influences| influences.iter()) {
                    moves_vertices[model.skins[skin].joints[joint]] = true;
                }
            } else {
                moves_vertices[part.node] = true;
            }
        }
    }
    moves_vertices
}

/// For each node, whether it must be a joint: it moves vertices, a skin lists it, or it is a humanoid bone.
fn essential_nodes(subject: Subject, moves_vertices: &[bool]) -> Vec<bool> {
    let model = &subject.avatar.model;
    let skin_joints = model.parts.iter().filter_map(|part| part.skin).flat_map(|skin| &model.skins[skin].joints);
    let bones = Bone::all().filter_map(|bone| subject.avatar.humanoid.node(bone));
    let mut is_essential = moves_vertices.to_vec();
    for node in skin_joints.copied().chain(bones) {
        is_essential[node] = true;
    }
    is_essential
}
