//! Maps a pose of the standard humanoid onto the file's own nodes, including its twist bones and VRM constraints.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

use super::scaled_skeleton::scale_along_bone;
use super::twist::PerSegment;
use super::{Bone, Humanoid, Limb, PerBone, ScaledSkeleton, Side, WorldPose, constraints};
use crate::import::{Constraint, Model};

/// How each of a file's nodes follows the humanoid. It is built once per file.
#[derive(Debug)]
pub struct NodeMap {
    /// The role of each node.
    roles: Vec<NodeRole>,
    /// The file's VRM constraints, in the order in which they must run.
    constraints: Vec<Constraint>,
}

/// A node moves rigidly with its owner, which is one of the bones. The node's role says what else moves it.
#[derive(Clone, Copy, Debug)]
enum NodeRole {
    /// A bone's own node, or a root. It stays with its owner even if a constraint turns its parent node.
    Driven,
    /// A node that also takes a part of a limb's twist.
    Twist(TwistBone),
    /// A node that moves with one segment of a digitigrade leg, and not with its owner.
    AnimalLeg { side: usize, segment: usize },
    /// Any other node. It follows its parent node when a constraint turns that parent.
    Carried,
}

/// One of the two long bones of a limb.
#[derive(Clone, Copy, Debug)]
enum LimbSegment {
    Upper,
    Lower,
}

impl LimbSegment {
    /// This segment's number out of `values`.
    fn pick(self, values: PerSegment) -> f32 {
        match self {
            Self::Upper => values.upper,
            Self::Lower => values.lower,
        }
    }
}

/// A node that twists about a limb's bone, by more the further along the bone its vertices lie.
#[derive(Clone, Copy, Debug)]
struct TwistBone {
    /// An index into [`Limb::ALL`].
    limb: usize,
    segment: LimbSegment,
    /// Where the centre of the node's vertices lies, from 0 at the bone's joint to 1 at the next joint.
    along: f32,
}

impl TwistBone {
    /// The twist that the node needs on top of its bone's rotation, in the T-pose's axes.
    ///
    /// The share of the twist should rise from 0 at the bone's root, through the skeleton's `twist_shares` at its
    /// middle, to 1 at its end. The bone's rotation already has the middle share, so only the difference is returned.
    fn extra_twist(self, skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> Quat {
        let middle_share = self.segment.pick(skeleton.twist_shares[self.limb]);
        let change_to_nearer_end = if self.along < 0.5 { middle_share } else { 1.0 - middle_share };
        let extra_share = (2.0 * self.along - 1.0) * change_to_nearer_end;
        let angle = self.segment.pick(world_pose.twist_angles[self.limb]);
        Quat::from_axis_angle(Limb::ALL[self.limb].axis(), extra_share * angle)
    }
}

impl NodeMap {
    pub fn new(model: &Model, humanoid: &Humanoid) -> Self {
        let mut roles = Vec::new();
        for (index, node) in model.skeleton.nodes().iter().enumerate() {
            let owner = humanoid.owners[index];
            let is_bone = humanoid.nodes[owner] == Some(index);
            let parent_has_same_owner = node.parent.is_some_and(|parent| humanoid.owners[parent] == owner);
            roles.push(if !is_bone && parent_has_same_owner { NodeRole::Carried } else { NodeRole::Driven });
        }

        let centres = vertex_centres(model, humanoid);
        for (limb, [upper, lower, end]) in Limb::ALL.map(Limb::bones).into_iter().enumerate() {
            for (segment, bone, child) in [(LimbSegment::Upper, upper, lower), (LimbSegment::Lower, lower, end)] {
                let root = humanoid.joints[bone];
                let tip = humanoid.joints[child];
                for node in twist_nodes(model, humanoid, bone, child) {
                    let along = (centres[node] - root).dot(tip - root) / root.distance_squared(tip);
                    roles[node] = NodeRole::Twist(TwistBone { limb, segment, along: along.clamp(0.0, 1.0) });
                }
            }
        }
        for (side, leg) in humanoid.digitigrade_legs.iter().flatten().enumerate() {
            for (node, role) in roles.iter_mut().enumerate() {
                if let Some(segment) = leg.segment_of(humanoid, node) {
                    *role = NodeRole::AnimalLeg { side, segment };
                }
            }
        }
        Self { roles, constraints: constraints::in_dependency_order(&model.constraints, &model.skeleton) }
    }

    /// Writes every node's world matrix into `world`. `world_pose` must have been through `distribute_twist`.
    pub fn apply(
        &self,
        model: &Model,
        humanoid: &Humanoid,
        skeleton: &ScaledSkeleton,
        world_pose: &WorldPose,
        world: &mut [Affine3A],
    ) {
        let bone_matrices =
            PerBone::from_fn(|bone| world_from_tpose(humanoid, skeleton, world_pose, bone, Quat::IDENTITY));
        let animal_legs = humanoid
            .digitigrade_legs
            .as_ref()
            .map(|legs| legs.each_ref().map(|leg| leg.pose(humanoid, skeleton, world_pose)));
        for &node in model.skeleton.order() {
            let owner = humanoid.owners[node];
            let matrix = match self.roles[node] {
                NodeRole::AnimalLeg { side, segment } => {
                    animal_legs.map_or(bone_matrices[owner], |legs| legs[side][segment].world_from_tpose)
                }
                NodeRole::Driven | NodeRole::Carried => bone_matrices[owner],
                NodeRole::Twist(twist_bone) => {
                    let extra_twist = twist_bone.extra_twist(skeleton, world_pose);
                    world_from_tpose(humanoid, skeleton, world_pose, owner, extra_twist)
                }
            };
            world[node] = matrix * humanoid.tpose[node];
        }
        for constraint in &self.constraints {
            let before = world[constraint.node];
            constraints::apply(constraint, &model.skeleton, &humanoid.reference_pose, world);
            let change = world[constraint.node] * before.inverse();
            // A node that is scaled to nothing has no inverse, and neither have its descendants anything to show.
            if change.is_finite() {
                self.carry_descendants(model, constraint.node, change, world);
            }
        }
    }

    /// Applies the `change` that a constraint has made to `node` to its carried descendants too.
    fn carry_descendants(&self, model: &Model, node: usize, change: Affine3A, world: &mut [Affine3A]) {
        for &child in model.skeleton.children(node) {
            if matches!(self.roles[child], NodeRole::Carried) {
                world[child] = change * world[child];
                self.carry_descendants(model, child, change, world);
            }
        }
    }
}

/// The matrix that takes whatever is attached to `bone` from the humanoid's T-pose to its place in `world_pose`.
///
/// About the bone's joint, the matrix applies the avatar's scale, the bone's change of length, `extra_twist` and the
/// bone's rotation, in that order.
fn world_from_tpose(
    humanoid: &Humanoid,
    skeleton: &ScaledSkeleton,
    world_pose: &WorldPose,
    bone: Bone,
    extra_twist: Quat,
) -> Affine3A {
    // IK may have stretched a clavicle or a long bone of a limb, and the mesh must stretch with the bone.
    let can_stretch = bone.segment_of().is_some() || bone.on(Side::Left) == Bone::LeftShoulder;
    let mut length_factor = skeleton.length_factors[bone];
    if can_stretch
        && let Some(child) = bone.next_in_chain()
        && skeleton.offsets[child].length() > 1e-4
    {
        let posed_length = world_pose.positions[bone].distance(world_pose.positions[child]);
        length_factor *= posed_length / skeleton.offsets[child].length();
    }
    let mut matrix3 = Mat3A::from_quat(world_pose.rotations[bone] * extra_twist) * skeleton.scale;
    if length_factor != 1.0 {
        matrix3 *= Mat3A::from(scale_along_bone(humanoid, bone, length_factor));
    }
    let translation = Vec3A::from(world_pose.positions[bone]) - matrix3 * Vec3A::from(humanoid.joints[bone]);
    Affine3A { matrix3, translation }
}

/// For each node, the centre in the T-pose of the vertices that the node moves most, or else the node's own position.
fn vertex_centres(model: &Model, humanoid: &Humanoid) -> Vec<Vec3> {
    let node_count = model.skeleton.nodes().len();
    let mut sums = vec![Vec3::ZERO; node_count];
    let mut counts = vec![0.0_f32; node_count];
    model.visit_vertices(&humanoid.tpose, |vertex, node| {
        sums[node] += vertex;
        counts[node] += 1.0;
    });
    let centre = |node: usize| {
        if counts[node] > 0.0 { sums[node] / counts[node] } else { humanoid.tpose[node].translation.into() }
    };
    (0..node_count).map(centre).collect()
}

/// The nodes that share the twist of `bone`, whose child in the limb is `child`: the bone's twist bones and its own
/// node. The list is empty if the bone has no twist bones.
///
/// A twist bone is named as one, or lies in the hierarchy between the two bones. A node that a VRM constraint drives
/// is left to the constraint.
fn twist_nodes(model: &Model, humanoid: &Humanoid, bone: Bone, child: Bone) -> Vec<usize> {
    let Some(bone_node) = humanoid.nodes[bone] else { return Vec::new() };
    let Some(child_node) = humanoid.nodes[child] else { return Vec::new() };
    let is_twist_bone = |&node: &usize| {
        let belongs_to_bone = node != bone_node && humanoid.owners[node] == bone;
        let name = model.skeleton.nodes()[node].name.to_lowercase();
        let named_as_twist = name.contains("twist") || name.contains("roll");
        let above_child = model.skeleton.is_below(child_node, node);
        let constrained = model.constraints.iter().any(|constraint| constraint.node == node);
        belongs_to_bone && (named_as_twist || above_child) && !constrained
    };
    let mut nodes: Vec<usize> = (0..humanoid.owners.len()).filter(is_twist_bone).collect();
    if !nodes.is_empty() {
        nodes.push(bone_node);
    }
    nodes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;
    use crate::humanoid::Proportions;
    use crate::math::Rigid;
    use crate::settings::Document;

    #[test]
    fn the_mesh_of_a_stretched_bone_still_meets_the_next_joint() {
        let scene = Scene::from_document(&Document::new("scene.toml", ""), None).unwrap();
        let humanoid = &scene.avatar.humanoid;
        let skeleton = ScaledSkeleton::new(humanoid, &Proportions::default(), 1.0);
        for bone in [Bone::RightShoulder, Bone::LeftUpperArm, Bone::LeftLowerLeg] {
            let next = bone.next_in_chain().unwrap();
            let mut pose = WorldPose::default();
            pose.set(bone, Rigid::new(Vec3::Y, Quat::from_rotation_z(0.5)));
            pose.positions[next] = pose.get(bone) * (skeleton.offsets[next] * 1.2);
            let matrix = world_from_tpose(humanoid, &skeleton, &pose, bone, Quat::IDENTITY);
            assert!(matrix.transform_point3(humanoid.joints[next]).distance(pose.positions[next]) < 1e-4, "{bone}");
        }
    }
}
