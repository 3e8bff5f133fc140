//! The file's own nodes as joints that only move and turn.
//!
//! The rig's matrices also scale, by the file's unit and along each bone for proportions and stretch. A child that
//! undid that would be sheared, which glTF cannot hold. So what is constant goes between each joint and its mesh, the
//! size of the whole goes on the root, and a limb stretches by moving its joints apart.

use glam::{Affine3A, Mat3A, Quat, Vec3};

use super::is_skinned;
use crate::humanoid::{Bone, WorldPose};
use crate::import::Model;
use crate::math::{Rigid, rotation_of};
use crate::simulation::Subject;

pub struct Joint {
    /// In the model.
    pub node: usize,
    /// Among the joints.
    pub parent: Option<usize>,
    /// In the T-pose, at the avatar's own size.
    standing: Rigid,
    /// Undoes the node's matrix in the T-pose.
    unposed: Mat3A,
    /// It is above the hips and moves no vertex, so the travel is left to the hips.
    stays: bool,
}

pub struct Armature {
    /// Each after its parent.
    pub joints: Vec<Joint>,
    /// For each of the model's nodes.
    joint_of: Vec<Option<usize>>,
}

/// The T-pose, for each joint.
pub struct Rest {
    /// In its parent.
    pub places: Vec<Rigid>,
    /// What is left of its node's matrix.
    pub joint_from_node: Vec<Affine3A>,
}

impl Armature {
    pub fn new(subject: Subject) -> Self {
        let (model, humanoid, tpose) = (&*subject.avatar.model, &subject.avatar.humanoid, tpose(subject));
        let (hierarchy, carries) = (&model.skeleton, carriers(model));
        let mut needed = carries.clone();
        let of_skins = model.parts.iter().filter_map(|part| part.skin).flat_map(|skin| &model.skins[skin].joints);
        of_skins
            .copied()
            .chain(Bone::all().filter_map(|bone| humanoid.node(bone)))
            .for_each(|node| needed[node] = true);
        let above_hips: Vec<usize> =
            humanoid.node(Bone::Hips).iter().flat_map(|&hips| hierarchy.ancestors(hips)).collect();

        let mut armature = Self { joints: Vec::new(), joint_of: vec![None; needed.len()] };
        for &node in hierarchy.order() {
            let parent = hierarchy.ancestors(node).find_map(|above| armature.joint_of[above]);
            // An empty node in the body may be a socket or the end of a bone.
            if needed[node] || (parent.is_some() && model.parts.iter().all(|part| part.node != node)) {
                armature.joint_of[node] = Some(armature.joints.len());
                armature.joints.push(Joint {
                    node,
                    parent,
                    standing: Rigid::new(
                        Vec3::from(tpose[node].translation) / subject.skeleton.scale,
                        rotation_of(&tpose[node]),
                    ),
                    unposed: tpose[node].matrix3.inverse(),
                    stays: !carries[node] && above_hips.contains(&node),
                });
            }
        }
        armature
    }

    pub fn joint_of(&self, node: usize) -> Option<usize> {
        self.joint_of[node]
    }

    /// Fills an empty `places` with each joint in its parent, when the nodes are at `world` and the root has `scale`.
    pub fn pose(&self, world: &[Affine3A], scale: f32, places: &mut Vec<Rigid>) {
        places.extend(self.joints.iter().map(|joint| joint.in_root(world, scale)));
        for (index, joint) in self.joints.iter().enumerate().rev() {
            places[index] = joint.parent.map_or(Rigid::IDENTITY, |parent| places[parent].inverse()) * places[index];
        }
    }

    pub fn rest(&self, subject: Subject) -> Rest {
        let (world, scale, mut places) = (tpose(subject), subject.skeleton.scale, Vec::new());
        self.pose(&world, scale, &mut places);
        let root_from_world = Affine3A::from_scale(Vec3::splat(scale.recip()));
        let left_over =
            |joint: &Joint| joint.in_root(&world, scale).inverse().affine() * root_from_world * world[joint.node];
        Rest { places, joint_from_node: self.joints.iter().map(left_over).collect() }
    }
}

impl Joint {
    fn in_root(&self, world: &[Affine3A], scale: f32) -> Rigid {
        if self.stays {
            return self.standing;
        }
        let matrix = world[self.node];
        let turn = nearest_rotation(matrix.matrix3 * self.unposed).unwrap_or(Quat::IDENTITY);
        Rigid::new(Vec3::from(matrix.translation) / scale, turn * self.standing.rotation)
    }
}

/// The rotation of a matrix that also stretches a little along any axis; nothing for one that flattens.
fn nearest_rotation(matrix: Mat3A) -> Option<Quat> {
    // The mean of a matrix and its inverse transpose has the same rotation, and the square of the stretch.
    let unit = matrix / matrix.determinant().cbrt();
    let rotation = (0..3).fold(unit, |matrix, _| (matrix + matrix.inverse().transpose()) * 0.5);
    Some(Quat::from_mat3a(&rotation).normalize()).filter(|rotation| rotation.is_finite())
}

/// Each node's matrix when the subject stands at the origin in a T-pose.
fn tpose(Subject { avatar, skeleton, instance, .. }: Subject) -> Vec<Affine3A> {
    let (mut world_pose, mut world) = (WorldPose::default(), instance.nodes.clone());
    world_pose.positions = skeleton.rest;
    avatar.node_map.apply(&avatar.model, &avatar.humanoid, skeleton, &world_pose, &mut world);
    world
}

/// For each node, whether it moves any vertex.
fn carriers(model: &Model) -> Vec<bool> {
    let mut carries = vec![false; model.skeleton.nodes().len()];
    for part in &model.parts {
        for primitive in &model.meshes[part.mesh].primitives {
            carries[part.node] |= !is_skinned(part, primitive);
            for skin in part.skin.iter().map(|&skin| &model.skins[skin]) {
                let joints = primitive.influences.iter().flat_map(|influences| influences.iter());
                joints.for_each(|(joint, _)| carries[skin.joints[joint]] = true);
            }
        }
    }
    carries
}
