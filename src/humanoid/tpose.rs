//! Straightening a rig's limbs and fingers into the T-pose.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};

use super::{Bone, Limb, PerBone, Side, reference};
use crate::import::{Skeleton, Transform};
use crate::math::{Rigid, align, horizontal, rotation_between, twist_angle};

/// A joint bent further than this shows which way it hinges.
const CLEARLY_BENT: f32 = 0.5;
/// A shin nearer the vertical than this stands on a flat foot.
const STANDING: f32 = 0.26;

/// The turn that faces the file along +Z, and every node's matrix in the T-pose. Both are still in the file's units.
pub fn normalise(
    skeleton: &Skeleton,
    reference: &[Transform],
    nodes: &PerBone<Option<usize>>,
    owners: &[Bone],
) -> (Affine3A, Vec<Affine3A>) {
    let mut world = skeleton.compose(reference);
    let facing = Affine3A::from_quat(reference::facing(&world, nodes));
    world.iter_mut().for_each(|matrix| *matrix = facing * *matrix);
    let mut pose = Straightener { skeleton, nodes, owners, world };
    for side in Side::BOTH {
        pose.leg(side);
        pose.limb(Limb::Arm(side));
        pose.hand(side);
        (0..5).for_each(|finger| pose.finger(side, finger));
    }
    (facing, pose.world)
}

struct Straightener<'a> {
    skeleton: &'a Skeleton,
    nodes: &'a PerBone<Option<usize>>,
    owners: &'a [Bone],
    world: Vec<Affine3A>,
}

impl Straightener<'_> {
    fn at(&self, bone: Bone) -> Option<Vec3> {
        self.nodes[bone].map(|node| self.world[node].translation.into())
    }

    fn span(&self, from: Bone, to: Bone) -> Option<Vec3> {
        (self.at(to)? - self.at(from)?).try_normalize()
    }

    /// Towards the next joint of the chain, or else the end marker that many rigs have.
    fn direction(&self, bone: Bone) -> Option<Vec3> {
        let next = std::iter::successors(bone.next(), |bone| bone.next()).find_map(|bone| self.nodes[bone]);
        let marker = self.skeleton.children(self.nodes[bone]?).iter().copied();
        let from = self.at(bone)?;
        next.into_iter()
            .chain(marker)
            .find_map(|node| (Vec3::from(self.world[node].translation) - from).try_normalize())
    }

    /// Turns `bone` and all that it carries about its joint.
    fn turn(&mut self, bone: Bone, rotation: Quat) {
        let Some(pivot) = self.at(bone) else { return };
        let turn = Rigid::new(pivot - rotation * pivot, rotation).affine();
        let carried = PerBone::from_fn(|other| other.is_within(bone));
        for (matrix, _) in self.world.iter_mut().zip(self.owners).filter(|(_, owner)| carried[**owner]) {
            *matrix = turn * *matrix;
        }
    }

    /// Returns the whole turn that the lower bone was given.
    fn limb(&mut self, limb: Limb) -> Option<Quat> {
        let [upper, lower, end] = limb.bones();
        let (first, second) = (self.span(upper, lower)?, self.span(lower, end)?);
        let swing = rotation_between(first, limb.axis());
        let hinged = align([first, second], [limb.axis(), limb.bend()]);
        let shows_hinge = first.angle_between(second) > CLEARLY_BENT && swing.angle_between(hinged) < 2.0;
        let upper_turn = if shows_hinge { hinged } else { swing };
        let lower_turn = rotation_between(upper_turn * second, limb.axis());
        self.turn(upper, upper_turn);
        self.turn(lower, lower_turn);
        Some(lower_turn * upper_turn)
    }

    fn leg(&mut self, side: Side) -> Option<()> {
        let [_, shin, foot] = Limb::Leg(side).bones();
        let standing = self.span(foot, shin)?.angle_between(Vec3::Y) < STANDING;
        let turn = self.limb(Limb::Leg(side))?;
        if standing {
            self.turn(foot, turn.conjugate());
        }
        let toes = horizontal(self.direction(foot)?);
        if toes.z > 0.3 {
            self.turn(foot, rotation_between(toes, Vec3::Z));
        }
        Some(())
    }

    /// Palm down, with the knuckles straight out from the wrist.
    fn hand(&mut self, side: Side) -> Option<()> {
        let (hand, outwards) = (Bone::LeftHand.on(side), side.mirror(Vec3::X));
        let knuckle = |finger: usize| Bone::finger(side, finger)[0];
        let along = [2, 1, 3, 4].into_iter().find_map(|finger| self.span(hand, knuckle(finger)))?;
        let swing = rotation_between(along, outwards);
        let roll_to_front =
            |direction: Vec3| twist_angle(rotation_between((swing * direction).with_x(0.0), Vec3::Z), Vec3::X);
        let across = [4, 3].into_iter().find_map(|finger| self.span(knuckle(finger), knuckle(1)));
        let roll = match (across, self.direction(knuckle(0))) {
            (Some(across), _) => roll_to_front(across),
            // A thumb hangs below the palm by an unknown angle, so it only tells the roll to the nearest right angle.
            (None, Some(thumb)) => ((roll_to_front(thumb) + 0.3) / FRAC_PI_2).round() * FRAC_PI_2,
            (None, None) => 0.0,
        };
        self.turn(hand, swing);
        // A forearm twists along its length, so it takes half.
        let half = Quat::from_rotation_x(roll / 2.0);
        let forearm = Bone::LeftLowerArm.on(side);
        self.turn(if self.nodes[forearm].is_some() { forearm } else { hand }, half);
        self.turn(hand, half);
        Some(())
    }

    fn finger(&mut self, side: Side, finger: usize) {
        let straight = side.mirror(if finger == 0 { Vec3::new(1.0, 0.0, 1.0) } else { Vec3::X });
        for bone in Bone::finger(side, finger) {
            if let Some(direction) = self.direction(bone) {
                self.turn(bone, rotation_between(direction, straight));
            }
        }
    }
}
