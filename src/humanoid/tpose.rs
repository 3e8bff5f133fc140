//! Straightens a rig's limbs, hands and fingers from its reference pose, such as an A-pose, into the T-pose.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3};

use super::bone::{FINGER_COUNT, INDEX_FINGER, LITTLE_FINGER, MIDDLE_FINGER, RING_FINGER, THUMB};
use super::digitigrade::DigitigradeLeg;
use super::{Bone, BoneMap, Limb, PerBone, Side, reference};
use crate::import::{Model, Skeleton, Transform};
use crate::math::{Rigid, align, horizontal, rotation_between, twist_angle};

/// An elbow or knee that is bent by more than this many radians shows which way it hinges.
const CLEARLY_BENT: f32 = 0.5;
/// A hinge that would need this many radians of twist to face the usual way is bent backwards, and is not trusted.
const MAX_HINGE_TWIST: f32 = 2.0;
/// A shin within this many radians of the vertical is taken to stand on a flat foot.
const MAX_STANDING_TILT: f32 = 0.26;
/// A foot is turned to point straight ahead only if the Z component of its unit direction is already above this.
const MIN_FOOT_FORWARD: f32 = 0.3;
/// Roughly how far a thumb hangs below the plane of the palm, in radians.
const THUMB_DROOP: f32 = 0.3;

/// A rig in the T-pose, upright and facing +Z, but still in the file's units and with the file's origin.
pub struct StraightenedRig {
    /// The rotation that stood the file's rig upright and faced it along +Z.
    pub upright_from_file: Affine3A,
    /// Every node's matrix.
    pub matrices: Vec<Affine3A>,
    /// An animal's legs, which are left as they are.
    pub digitigrade_legs: Option<[DigitigradeLeg; 2]>,
}

/// Derives the T-pose from `reference_pose`, which holds each node's transform relative to its parent.
///
/// `owners` gives the bone that each node moves with. A part whose bones are missing is left as it is.
pub fn straighten(model: &Model, reference_pose: &[Transform], nodes: &BoneMap, owners: &[Bone]) -> StraightenedRig {
    let skeleton = &model.skeleton;
    let mut matrices = skeleton.world_matrices(reference_pose);
    let upright_from_file = Affine3A::from_quat(reference::upright_rotation(&matrices, nodes));
    for matrix in &mut matrices {
        *matrix = upright_from_file * *matrix;
    }
    let digitigrade_legs = DigitigradeLeg::find_both(model, &matrices, nodes, owners);
    let mut straightener = Straightener { skeleton, nodes, owners, matrices };
    for side in Side::BOTH {
        if digitigrade_legs.is_none() {
            straightener.straighten_leg(side);
        }
        straightener.straighten_limb(Limb::Arm(side));
        straightener.straighten_hand(side);
        for finger in 0..FINGER_COUNT {
            straightener.straighten_finger(side, finger);
        }
    }
    StraightenedRig { upright_from_file, matrices: straightener.matrices, digitigrade_legs }
}

/// A rig that is part of the way to the T-pose.
struct Straightener<'a> {
    skeleton: &'a Skeleton,
    nodes: &'a BoneMap,
    owners: &'a [Bone],
    /// Every node's matrix in the pose so far.
    matrices: Vec<Affine3A>,
}

impl Straightener<'_> {
    /// The position of the joint of `bone`, if the rig has that bone.
    fn joint(&self, bone: Bone) -> Option<Vec3> {
        self.nodes[bone].map(|node| self.matrices[node].translation.into())
    }

    /// The unit vector from one bone's joint to another's.
    fn direction_between(&self, from: Bone, to: Bone) -> Option<Vec3> {
        (self.joint(to)? - self.joint(from)?).try_normalize()
    }

    /// The unit vector along `bone`: towards the next joint of its chain, or else towards a child node, such as the
    /// end marker that many rigs put at a fingertip.
    fn direction_along(&self, bone: Bone) -> Option<Vec3> {
        let joint = self.joint(bone)?;
        let towards = |node: usize| (Vec3::from(self.matrices[node].translation) - joint).try_normalize();
        let next_node = bone.rest_of_chain().find_map(|next| self.nodes[next]);
        let children = self.skeleton.children(self.nodes[bone]?);
        next_node.and_then(towards).or_else(|| children.iter().copied().find_map(towards))
    }

    /// Turns `bone` about its joint, along with every node that moves with the bone or with one of its descendants.
    fn turn(&mut self, bone: Bone, rotation: Quat) {
        let Some(pivot) = self.joint(bone) else { return };
        let about_pivot = Rigid::new(pivot - rotation * pivot, rotation).affine();
        let is_turned = PerBone::from_fn(|other| other.is_within(bone));
        for (matrix, &owner) in self.matrices.iter_mut().zip(self.owners) {
            if is_turned[owner] {
                *matrix = about_pivot * *matrix;
            }
        }
    }

    /// Lays both long bones of `limb` along the limb's T-pose axis. Returns the total rotation of the lower bone, or
    /// `None` if the rig lacks the limb.
    fn straighten_limb(&mut self, limb: Limb) -> Option<Quat> {
        let [upper, lower, end] = limb.bones();
        let upper_direction = self.direction_between(upper, lower)?;
        let lower_direction = self.direction_between(lower, end)?;

        // Both rotations aim the upper bone. The second also twists it until the elbow or knee bends the usual way.
        let swing = rotation_between(upper_direction, limb.axis());
        let swing_and_twist = align([upper_direction, lower_direction], [limb.axis(), limb.bend_direction()]);
        let hinge_is_clear = upper_direction.angle_between(lower_direction) > CLEARLY_BENT
            && swing.angle_between(swing_and_twist) < MAX_HINGE_TWIST;
        let upper_turn = if hinge_is_clear { swing_and_twist } else { swing };
        let lower_turn = rotation_between(upper_turn * lower_direction, limb.axis());
        self.turn(upper, upper_turn);
        self.turn(lower, lower_turn);
        Some(lower_turn * upper_turn)
    }

    /// Straightens a leg, and points its foot straight ahead.
    fn straighten_leg(&mut self, side: Side) {
        let [_, shin, foot] = Limb::Leg(side).bones();
        let Some(up_the_shin) = self.direction_between(foot, shin) else { return };
        let Some(shin_turn) = self.straighten_limb(Limb::Leg(side)) else { return };
        // The shin's turn is undone on a foot that was flat on the floor, so that it stays flat.
        if up_the_shin.angle_between(Vec3::Y) < MAX_STANDING_TILT {
            self.turn(foot, shin_turn.conjugate());
        }
        let Some(foot_heading) = self.direction_along(foot).map(horizontal) else { return };
        if foot_heading.z > MIN_FOOT_FORWARD {
            self.turn(foot, rotation_between(foot_heading, Vec3::Z));
        }
    }

    /// Turns a hand palm down, with its knuckles straight out from the wrist. A hand without fingers is left alone.
    fn straighten_hand(&mut self, side: Side) {
        let hand = Bone::LeftHand.on(side);
        let knuckle = |finger: usize| Bone::finger(side, finger)[0];
        let along_hand = [MIDDLE_FINGER, INDEX_FINGER, RING_FINGER, LITTLE_FINGER]
            .into_iter()
            .find_map(|finger| self.direction_between(hand, knuckle(finger)));
        let Some(along_hand) = along_hand else { return };
        let swing = rotation_between(along_hand, side.mirror(Vec3::X));

        // With the palm down, the thumb's side of the hand faces forwards. This closure gives the twist about the arm
        // that brings `direction` to the front, once the hand has been swung.
        let twist_to_front = |direction: Vec3| {
            let across_arm = (swing * direction).with_x(0.0);
            twist_angle(rotation_between(across_arm, Vec3::Z), Vec3::X)
        };
        let across_knuckles = [LITTLE_FINGER, RING_FINGER]
            .into_iter()
            .find_map(|finger| self.direction_between(knuckle(finger), knuckle(INDEX_FINGER)));
        let twist = if let Some(across_knuckles) = across_knuckles {
            twist_to_front(across_knuckles)
        } else if let Some(along_thumb) = self.direction_along(knuckle(THUMB)) {
            // A thumb's droop varies between rigs, so the thumb gives the twist only to the nearest right angle.
            ((twist_to_front(along_thumb) + THUMB_DROOP) / FRAC_PI_2).round() * FRAC_PI_2
        } else {
            0.0
        };
        self.turn(hand, swing);

        // A forearm twists along its length, so it takes half of the twist. If the rig has no forearm, the hand
        // takes both halves.
        let half_twist = Quat::from_rotation_x(twist / 2.0);
        let forearm = Bone::LeftLowerArm.on(side);
        self.turn(if self.nodes[forearm].is_some() { forearm } else { hand }, half_twist);
        self.turn(hand, half_twist);
    }

    /// Points a finger straight out along the arm, or a thumb 45° forwards of that.
    fn straighten_finger(&mut self, side: Side, finger: usize) {
        let straight = side.mirror(if finger == THUMB { Vec3::new(1.0, 0.0, 1.0) } else { Vec3::X });
        for bone in Bone::finger(side, finger) {
            if let Some(direction) = self.direction_along(bone) {
                self.turn(bone, rotation_between(direction, straight));
            }
        }
    }
}
