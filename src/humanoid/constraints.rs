//! Evaluates VRM node constraints (`VRMC_node_constraint`), which turn one of the file's nodes to follow another.
//!
//! The constraints run after the body has been posed, and drive helper nodes such as twist bones and sleeves.

use std::collections::HashSet;

use glam::{Affine3A, Quat, Vec3};

use crate::import::{Constraint, ConstraintKind, Skeleton, Transform};
use crate::math::{rotation_between, rotation_of, twist_angle};

/// Sorts the constraints topologically, so that each comes after any constraint that turns its source. An aim works in
/// the world, so it also comes after any that turns an ancestor of its node or of its source.
///
/// VRM forbids cycles. Constraints that form a cycle, or depend on one, are left out.
pub fn in_dependency_order(constraints: &[Constraint], skeleton: &Skeleton) -> Vec<Constraint> {
    let prerequisites_of = |constraint: &Constraint| -> Vec<usize> {
        let mut nodes = HashSet::from([constraint.source]);
        if matches!(constraint.kind, ConstraintKind::Aim(_)) {
            nodes.extend(skeleton.ancestors(constraint.node));
            nodes.extend(skeleton.ancestors(constraint.source).filter(|&ancestor| ancestor != constraint.node));
        }
        (0..constraints.len()).filter(|&other| nodes.contains(&constraints[other].node)).collect()
    };
    let needs: Vec<Vec<usize>> = constraints.iter().map(prerequisites_of).collect();
    let mut is_placed = vec![false; constraints.len()];
    let mut ordered = Vec::new();
    while let Some(ready) =
        (0..needs.len()).find(|&index| !is_placed[index] && needs[index].iter().all(|&other| is_placed[other]))
    {
        is_placed[ready] = true;
        ordered.push(constraints[ready]);
    }
    ordered
}

/// Turns the constrained node in `world`, which holds every node's world matrix. The node's children are not updated.
///
/// `rest` holds every node's transform relative to its parent in the pose from which turns are measured.
pub fn apply(constraint: &Constraint, skeleton: &Skeleton, rest: &[Transform], world: &mut [Affine3A]) {
    let Constraint { node, source, kind, weight } = *constraint;
    let parent_matrix = |node: usize| skeleton.nodes()[node].parent.map_or(Affine3A::IDENTITY, |parent| world[parent]);
    let source_local = rotation_of(&parent_matrix(source)).conjugate() * rotation_of(&world[source]);
    let source_rest = rest[source].rotation;
    let node_rest = rest[node].rotation;

    // This is the turn away from the node's rest rotation, in the node's own space and at full weight.
    let turn = match kind {
        // The node copies the source's whole turn from rest.
        ConstraintKind::Rotation => source_rest.conjugate() * source_local,
        // The node copies only the twist about `axis`, found by swing-twist decomposition.
        ConstraintKind::Roll(axis) => {
            // This is the source's turn from rest, in the axes that the node has at rest.
            let source_turn = node_rest.conjugate() * source_local * source_rest.conjugate() * node_rest;
            Quat::from_axis_angle(axis, twist_angle(source_turn, axis))
        }
        // The node points `axis` at the source.
        ConstraintKind::Aim(axis) => {
            let to_source = Vec3::from(world[source].translation - world[node].translation);
            let world_from_resting_node = rotation_of(&parent_matrix(node)) * node_rest;
            rotation_between(axis, world_from_resting_node.conjugate() * to_source)
        }
    };
    let rotation = node_rest * Quat::IDENTITY.slerp(turn, weight);
    let constrained = parent_matrix(node) * Transform { rotation, ..rest[node] }.affine();
    // Only the rotation is constrained, so the node keeps the position that the body's pose gave it.
    world[node].matrix3 = constrained.matrix3;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::Node;

    /// The rotation of node 0 when it is constrained to node 1, which stands at +Y and is turned by `turn`.
    fn constrained(kind: ConstraintKind, weight: f32, turn: Quat) -> Quat {
        let source = Transform { translation: Vec3::Y, ..Transform::default() };
        let skeleton =
            Skeleton::new(vec![Node::new("a", None, Transform::default()), Node::new("b", None, source)]).unwrap();
        let mut world = [Affine3A::IDENTITY, Transform { rotation: turn, ..source }.affine()];
        apply(&Constraint { node: 0, source: 1, kind, weight }, &skeleton, &skeleton.rest(), &mut world);
        rotation_of(&world[0])
    }

    #[test]
    fn roll_aim_and_rotation_follow_their_source() {
        let turn = Quat::from_rotation_z(0.7) * Quat::from_rotation_x(1.0);
        assert!(constrained(ConstraintKind::Rotation, 1.0, turn).abs_diff_eq(turn, 1e-5));
        assert!(constrained(ConstraintKind::Roll(Vec3::X), 0.5, turn).abs_diff_eq(Quat::from_rotation_x(0.5), 1e-5));
        assert!((constrained(ConstraintKind::Aim(Vec3::NEG_Z), 1.0, turn) * Vec3::NEG_Z).abs_diff_eq(Vec3::Y, 1e-5));
    }

    #[test]
    fn sources_go_first_and_cycles_are_dropped() {
        let follow = |node, source| Constraint { node, source, kind: ConstraintKind::Rotation, weight: 1.0 };
        let skeleton = Skeleton::new(vec![Node::new("", None, Transform::default()); 7]).unwrap();
        let ordered = in_dependency_order(&[follow(2, 1), follow(1, 0), follow(5, 6), follow(6, 5)], &skeleton);
        assert_eq!(ordered.iter().map(|constraint| constraint.node).collect::<Vec<_>>(), [1, 2]);
    }
}
