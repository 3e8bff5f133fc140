//! Keeps the shape of digitigrade legs: those of an animal that stands on its toes, with its hock high above the floor.
//!
//! Such a leg has three segments: the thigh, the shin, and the metatarsus from the hock to the paw. The solvers know
//! only a person's leg, so they are given a straight one from the same hip, whose foot is the paw. The real leg is then
//! fitted between that hip and that paw. As in a pantograph, the metatarsus swings with the thigh.

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::{Bone, BoneMap, Humanoid, Limb, ScaledSkeleton, Side, WorldPose};
use crate::import::Model;
use crate::math::{Rigid, align, rotation_between};

/// A hock is at least this share of the way up from the paw to the hip. A high heel lifts an ankle by less.
const MIN_HOCK_HEIGHT: f32 = 0.2;
/// The shin slopes backwards from the thigh by at least this many radians.
const MIN_KNEE_BEND: f32 = 0.3;
/// The metatarsus turns as the straight leg's thigh does, but for this share of the knee's bend. That keeps the hock off
/// the floor in a squat.
const KNEE_SHARE: f32 = 0.35;

#[derive(Clone, Debug)]
pub struct DigitigradeLeg {
    side: Side,
    /// The hip, the knee, the hock and the paw, in the T-pose.
    joints: [Vec3; 4],
    /// Whether each node is the hock's or below it. The hock is the bone `Foot`, or else lies between the shin and that.
    is_below_hock: Vec<bool>,
    /// The bone that starts at the paw. Without one the paw cannot bend, and the metatarsus turns with it.
    paw_bone: Option<Bone>,
}

/// One of a leg's three segments, in one pose.
#[derive(Clone, Copy)]
pub struct PosedSegment {
    /// The joint at its upper end, and its turn from the T-pose.
    pub joint: Rigid,
    pub world_from_tpose: Affine3A,
}

impl DigitigradeLeg {
    /// Returns both legs, if both are digitigrade. `matrices` has each node's matrix, with the rig upright and facing +Z.
    pub fn find_both(model: &Model, matrices: &[Affine3A], nodes: &BoneMap, owners: &[Bone]) -> Option<[Self; 2]> {
        let find = |side| Self::find(model, matrices, nodes, owners, side);
        Some([find(Side::Left)?, find(Side::Right)?])
    }

    fn find(model: &Model, matrices: &[Affine3A], nodes: &BoneMap, owners: &[Bone], side: Side) -> Option<Self> {
        let position = |node: usize| Vec3::from(matrices[node].translation);
        let [thigh, shin, foot] = Limb::Leg(side).bones();
        let [hip, knee] = [position(nodes[thigh]?), position(nodes[shin]?)];
        let is_hock = |hock: Vec3, paw: Vec3| {
            let [upper, lower] = [knee - hip, hock - knee];
            let is_knee_bent = upper.angle_between(lower) > MIN_KNEE_BEND && upper.cross(lower).x > 0.0;
            is_knee_bent && hock.z < knee.z && hock.y - paw.y > MIN_HOCK_HEIGHT * (hip.y - paw.y)
        };

        let foot_node = nodes[foot]?;
        let toes = Bone::LeftToes.on(side);
        let between_shin_and_foot =
            model.skeleton.ancestors(foot_node).take_while(|&node| owners[node] == shin && Some(node) != nodes[shin]);
        // A twist bone lies on the straight line from the knee to the foot, and a hock lies behind it.
        let is_behind_shin = |node: usize| {
            (position(node) - knee).cross(position(foot_node) - position(node)).x
                < -0.1 * knee.distance_squared(position(foot_node))
        };
        let (hock_node, paw, paw_bone) =
            if let Some(node) = between_shin_and_foot.filter(|&node| is_behind_shin(node)).last() {
                (node, position(foot_node), Some(foot))
            } else if let Some(toes_node) = nodes[toes] {
                (foot_node, position(toes_node), Some(toes))
            } else {
                let mut lowest = position(foot_node);
                model.visit_vertices(matrices, |vertex, node| {
                    if owners[node] == foot && vertex.y < lowest.y {
                        lowest = vertex;
                    }
                });
                (foot_node, lowest, None)
            };
        is_hock(position(hock_node), paw).then(|| Self {
            side,
            joints: [hip, knee, position(hock_node), paw],
            is_below_hock: (0..matrices.len())
                .map(|node| node == hock_node || model.skeleton.is_below(node, hock_node))
                .collect(),
            paw_bone,
        })
    }

    pub fn transform(&mut self, matrix: Affine3A) {
        self.joints = self.joints.map(|joint| matrix.transform_point3(joint));
    }

    /// Which of this leg's segments `node` moves with: 0 for the thigh, to 2. The paw is in none of them.
    pub fn segment_of(&self, humanoid: &Humanoid, node: usize) -> Option<usize> {
        let [thigh, shin, foot] = Limb::Leg(self.side).bones();
        match humanoid.owners[node] {
            owner if Some(owner) == self.paw_bone => None,
            owner if owner == thigh => Some(0),
            owner if owner == shin && !self.is_below_hock[node] => Some(1),
            owner if owner == shin || owner == foot => Some(2),
            _ => None,
        }
    }

    /// Fits the three segments to the straight leg of `world_pose`.
    pub fn pose(&self, humanoid: &Humanoid, skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> [PosedSegment; 3] {
        let [thigh, shin, foot] = Limb::Leg(self.side).bones();
        let [rest_hip, rest_knee, rest_hock, rest_paw] = self.joints;
        let scale = skeleton.scale * skeleton.length_factors[thigh].midpoint(skeleton.length_factors[shin]);
        let rotations = &world_pose.rotations;

        let hip = world_pose.positions[thigh];
        let paw = world_pose.get(foot) * ((rest_paw - humanoid.joints[foot]) * skeleton.scale);
        let metatarsus_turn = match self.paw_bone {
            Some(_) => rotations[thigh].slerp(rotations[shin], KNEE_SHARE),
            None => rotations[foot],
        };
        let hock = paw + metatarsus_turn * (rest_hock - rest_paw) * scale;

        // Two-bone IK finds the knee, in the plane that it has at rest, turned with the thigh.
        let rest_hinge = (rest_knee - rest_hip).cross(rest_hock - rest_hip);
        let plane_turn = align([rest_hock - rest_hip, rest_hinge], [hock - hip, rotations[thigh] * rest_hinge]);
        let pole = plane_turn * (rest_knee - rest_hip).reject_from(rest_hock - rest_hip).normalize_or_zero();
        let [upper, lower] = [rest_hip.distance(rest_knee), rest_knee.distance(rest_hock)].map(|length| length * scale);
        let distance = hip.distance(hock).max(1e-4);
        let along = if distance < upper + lower {
            ((upper * upper - lower * lower + distance * distance) / (2.0 * distance)).clamp(-upper, upper)
        } else {
            distance * upper / (upper + lower)
        };
        let knee = hip + (hock - hip) * along / distance + pole * (upper * upper - along * along).max(0.0).sqrt();

        let posed = [hip, knee, hock, paw];
        [(0, plane_turn), (1, plane_turn), (2, metatarsus_turn)].map(|(index, turn): (usize, Quat)| {
            let at_rest = self.joints[index + 1] - self.joints[index];
            let now = posed[index + 1] - posed[index];
            let rotation = rotation_between(turn * at_rest, now) * turn;
            // The segment keeps its thickness, and takes whatever length it must span.
            let axis = at_rest.normalize_or_zero();
            let stretch = now.length() / (at_rest.length() * skeleton.scale).max(1e-6) - 1.0;
            let along_axis = Mat3::IDENTITY + Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z) * stretch;
            let linear = Mat3::from_quat(rotation) * along_axis * skeleton.scale;
            let world_from_tpose = Affine3A::from_mat3_translation(linear, posed[index] - linear * self.joints[index]);
            PosedSegment { joint: Rigid::new(posed[index], rotation), world_from_tpose }
        })
    }
}
