//! VRM node constraints, which run on the file's nodes once the body is posed.

use glam::{Affine3A, Quat, Vec3};

use crate::import::{Constraint, ConstraintKind, Skeleton, Transform};
use crate::math::{rotation_between, rotation_of, twist_angle};

/// Each constraint after the one that moves its source. Those in a circle, which VRM forbids, are left out.
pub fn in_order(constraints: &[Constraint]) -> Vec<Constraint> {
    let (mut waiting, mut ordered) = (constraints.to_vec(), Vec::new());
    while let Some(ready) = waiting.iter().position(|own| waiting.iter().all(|other| other.node != own.source)) {
        ordered.push(waiting.remove(ready));
    }
    ordered
}

pub fn apply(constraint: &Constraint, skeleton: &Skeleton, rest: &[Transform], world: &mut [Affine3A]) {
    let Constraint { node, source, kind, weight } = *constraint;
    let parent = |node: usize| skeleton.nodes()[node].parent.map_or(Affine3A::IDENTITY, |parent| world[parent]);
    let source_local = rotation_of(&parent(source)).conjugate() * rotation_of(&world[source]);
    let (own_rest, source_rest) = (rest[node].rotation, rest[source].rotation);
    let change = match kind {
        ConstraintKind::Rotation => source_rest.conjugate() * source_local,
        ConstraintKind::Roll(axis) => {
            let in_own_space = own_rest.conjugate() * source_local * source_rest.conjugate() * own_rest;
            Quat::from_axis_angle(axis, twist_angle(in_own_space, axis))
        }
        ConstraintKind::Aim(axis) => {
            let towards = Vec3::from(world[source].translation - world[node].translation);
            rotation_between(axis, (rotation_of(&parent(node)) * own_rest).conjugate() * towards)
        }
    };
    let rotation = own_rest * Quat::IDENTITY.slerp(change, weight);
    let moved = parent(node) * Transform { rotation, ..rest[node] }.affine();
    // Only the rotation is constrained; the node stays where the body put it.
    world[node].matrix3 = moved.matrix3;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::import::Node;

    /// The rotation of node 0, constrained to node 1, which stands at +Y and is turned by `turn`.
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
    fn sources_go_first_and_circles_are_dropped() {
        let follow = |node, source| Constraint { node, source, kind: ConstraintKind::Rotation, weight: 1.0 };
        let ordered = in_order(&[follow(2, 1), follow(1, 0), follow(5, 6), follow(6, 5)]);
        assert_eq!(ordered.iter().map(|constraint| constraint.node).collect::<Vec<_>>(), [1, 2]);
    }
}
