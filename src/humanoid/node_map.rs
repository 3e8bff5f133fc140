//! Mapping a posture onto the file's own nodes.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::scaled_skeleton::lengthen;
use super::{Bone, Humanoid, Limb, PerBone, ScaledSkeleton, WorldPose, constraints};
use crate::import::{Constraint, Model};

/// A node that takes a part of a limb bone's roll.
#[derive(Clone, Copy, Debug)]
struct Twist {
    limb: usize,
    /// 0 for the upper bone and 1 for the lower.
    half: usize,
    /// Where along the bone its vertices lie, from 0 to 1.
    along: f32,
}

#[derive(Clone, Copy, Debug)]
enum Role {
    /// Follows its bone, whatever its parent in the file.
    Driven,
    Twist(Twist),
    /// Rides on its parent in the file.
    Carried,
}

#[derive(Debug)]
pub struct NodeMap {
    roles: Vec<Role>,
    /// Each after the constraint on its source.
    constraints: Vec<Constraint>,
}

impl NodeMap {
    pub fn new(model: &Model, humanoid: &Humanoid) -> Self {
        let is_bone = |node: usize| humanoid.nodes[humanoid.owners[node]] == Some(node);
        let role = |(index, node): (usize, &crate::import::Node)| {
            if is_bone(index) || node.parent.is_none_or(|parent| humanoid.owners[parent] != humanoid.owners[index]) {
                Role::Driven
            } else {
                Role::Carried
            }
        };
        let mut roles: Vec<Role> = model.skeleton.nodes().iter().enumerate().map(role).collect();
        let mut centres = vec![(Vec3::ZERO, 0.0); roles.len()];
        model.visit_vertices(&humanoid.tpose, |vertex, node| {
            centres[node] = (centres[node].0 + vertex, centres[node].1 + 1.0)
        });
        for (limb, bones) in Limb::ALL.map(Limb::bones).into_iter().enumerate() {
            for half in 0..2 {
                let (start, end) = (humanoid.joints[bones[half]], humanoid.joints[bones[half + 1]]);
                for node in twist_nodes(model, humanoid, bones[half], bones[half + 1]) {
                    let (sum, count) = centres[node];
                    let centre = if count > 0.0 { sum / count } else { humanoid.tpose[node].translation.into() };
                    let along = ((centre - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
                    roles[node] = Role::Twist(Twist { limb, half, along });
                }
            }
        }
        Self { roles, constraints: constraints::in_order(&model.constraints) }
    }

    /// Writes the world matrix of every node.
    pub fn apply(
        &self,
        model: &Model,
        humanoid: &Humanoid,
        skeleton: &ScaledSkeleton,
        world_pose: &WorldPose,
        world: &mut [Affine3A],
    ) {
        let moved = |bone: Bone, roll: Quat| {
            let next = bone.next().filter(|&next| bone.is_required() && next.is_required() && bone != Bone::Hips);
            let stretch = next.map_or(1.0, |next| {
                world_pose.positions[bone].distance(world_pose.positions[next]) / skeleton.offsets[next].length()
            });
            let linear = Mat3::from_quat(world_pose.rotations[bone] * roll)
                * lengthen(humanoid, bone, skeleton.factors[bone] * stretch)
                * skeleton.scale;
            Affine3A::from_mat3_translation(linear, world_pose.positions[bone] - linear * humanoid.joints[bone])
        };
        let bones = PerBone::from_fn(|bone| moved(bone, Quat::IDENTITY));
        for &node in model.skeleton.order() {
            let owner = humanoid.owners[node];
            let moved = match self.roles[node] {
                Role::Driven | Role::Carried => bones[owner],
                Role::Twist(Twist { limb, half, along }) => {
                    // The share rises from 0 to 1 along the bone, and is the configured one at its middle.
                    let middle = skeleton.twist[limb][half];
                    let extra = (2.0 * along - 1.0) * if along < 0.5 { middle } else { 1.0 - middle };
                    moved(owner, Quat::from_axis_angle(Limb::ALL[limb].axis(), extra * world_pose.rolls[limb][half]))
                }
            };
            world[node] = moved * humanoid.tpose[node];
        }
        for constraint in &self.constraints {
            constraints::apply(constraint, &model.skeleton, &humanoid.reference, world);
            self.carry(model, humanoid, constraint.node, world);
        }
    }

    /// Brings along what rides on `node`, after it has been moved on its own.
    fn carry(&self, model: &Model, humanoid: &Humanoid, node: usize, world: &mut [Affine3A]) {
        for &child in model.skeleton.children(node).iter().filter(|&&child| matches!(self.roles[child], Role::Carried))
        {
            world[child] = world[node] * humanoid.reference[child].affine();
            self.carry(model, humanoid, child, world);
        }
    }
}

/// If `bone` has twist bones, in its chain or beside it: those, and its own node.
fn twist_nodes(model: &Model, humanoid: &Humanoid, bone: Bone, next: Bone) -> Vec<usize> {
    let (Some(own), Some(next)) = (humanoid.nodes[bone], humanoid.nodes[next]) else { return Vec::new() };
    let twists = |&node: &usize| {
        let name = model.skeleton.nodes()[node].name.to_lowercase();
        let constrained = model.constraints.iter().any(|constraint| constraint.node == node);
        let is_twist = name.contains("twist") || name.contains("roll") || model.skeleton.is_below(next, node);
        node != own && humanoid.owners[node] == bone && is_twist && !constrained
    };
    let mut nodes: Vec<usize> = (0..humanoid.owners.len()).filter(twists).collect();
    nodes.extend((!nodes.is_empty()).then_some(own));
    nodes
}
