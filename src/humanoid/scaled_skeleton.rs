//! A humanoid at one size and in one set of proportions, which is all that animation and IK know of an avatar.

use glam::{Mat3, Quat, Vec3};

use super::twist::PerSegment;
use super::{Bone, ChestProfile, Humanoid, Limb, Limit, PerBone, Proportions, Side};

/// The points that a foot rolls over. Each is an offset from the ankle in the T-pose, where the foot is flat.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sole {
    /// The point on the floor about which the foot rocks back.
    pub heel: Vec3,
    /// The toe joint, which may be above the floor.
    pub ball: Vec3,
    /// The point on the floor under the end of the toes.
    pub tip: Vec3,
}

impl Sole {
    pub(super) fn scaled(self, scale: Vec3) -> Self {
        Self { heel: self.heel * scale, ball: self.ball * scale, tip: self.tip * scale }
    }

    /// The height of the ankle above the floor when the foot is flat.
    pub fn ankle_height(&self) -> f32 {
        -self.heel.y
    }

    /// How far below the ankle the sole reaches when the foot is turned by `rotation` and the toes bend to stay flat.
    pub fn depth(&self, rotation: Quat) -> f32 {
        let ball_height = self.ball.y - self.heel.y;
        let heel_depth = -(rotation * self.heel).y;
        let ball_depth = ball_height - (rotation * self.ball).y;
        heel_depth.max(ball_depth)
    }
}

/// The bone lengths and joint limits that animation and IK work with. Lengths are in metres.
#[derive(Clone, Debug)]
pub struct ScaledSkeleton {
    /// The position of each joint in the T-pose, from the floor under the hips: +X is left, +Y up and +Z forward.
    pub rest: PerBone<Vec3>,
    /// The offset of each joint from its parent's joint in the T-pose. The hips' offset is from the origin.
    pub offsets: PerBone<Vec3>,
    /// Whether the rig has each bone. The joints of the others are stand-ins.
    pub present: PerBone<bool>,
    pub limits: PerBone<Limit>,
    /// The left and the right sole.
    pub soles: [Sole; 2],
    pub chest_profile: ChestProfile,
    /// The skeleton's size as a multiple of the [`Humanoid`]'s.
    pub scale: f32,
    /// Whether the rig has only a head, a torso and hands.
    pub half_body: bool,
    /// How much an arm may lengthen to reach, as a share of its length.
    pub arm_stretch: f32,
    /// How much a leg may lengthen to reach, as a share of its length.
    pub leg_stretch: f32,
    /// The distance that the user adds between the feet.
    pub feet_spacing: f32,
    /// Whether clips translate every bone, and not only the hips.
    pub clips_translate_bones: bool,
    /// The offset from the head's joint to the humanoid's viewpoint.
    head_to_eyes: Vec3,
    /// The factor on each bone's length, from the [`Proportions`].
    pub(super) length_factors: PerBone<f32>,
    /// For each limb in the order of [`Limb::ALL`], the shares of twist that its long bones take, from 0 to 1.
    pub(super) twist_shares: [PerSegment; 4],
}

impl ScaledSkeleton {
    /// Changes the lengths of the humanoid's bones by `proportions`, and then its whole size by the factor `scale`.
    pub fn new(humanoid: &Humanoid, proportions: &Proportions, scale: f32) -> Self {
        Self::fitted(humanoid, proportions, scale, |_| 1.0)
    }

    /// Does the same as [`Self::new`], with a further factor on the length of each bone.
    pub fn fitted(humanoid: &Humanoid, proportions: &Proportions, scale: f32, factor: impl Fn(Bone) -> f32) -> Self {
        let mut length_factors = PerBone::from_fn(|bone| proportions.length_factor(bone) * factor(bone));
        // The stand-in for a missing chest bone sits on its parent's joint and spans what is really the parent's
        // length, so the stand-in takes the parent's factor.
        for (bone, parent) in [(Bone::Chest, Bone::Spine), (Bone::UpperChest, Bone::Chest)] {
            if humanoid.nodes[bone].is_none() {
                length_factors[bone] = length_factors[parent];
            }
        }
        let mut offsets = PerBone::from_fn(|bone| {
            let Some(parent) = bone.parent() else { return Vec3::ZERO };
            let offset = humanoid.joints[bone] - humanoid.joints[parent];
            scale_along_bone(humanoid, parent, length_factors[parent]) * offset * scale
        });
        let soles = Side::BOTH.map(|side| {
            let foot_factor = length_factors[Bone::LeftFoot.on(side)];
            humanoid.soles[side as usize].scaled(Vec3::new(1.0, 1.0, foot_factor) * scale)
        });

        // The hips are put at the height at which the longer leg stands on the floor.
        let hips_height = |side: Side| {
            let hips_to_ankle: f32 = Limb::Leg(side).bones().iter().map(|&bone| offsets[bone].y).sum();
            soles[side as usize].ankle_height() - hips_to_ankle
        };
        offsets[Bone::Hips] = Vec3::Y * hips_height(Side::Left).max(hips_height(Side::Right));
        let mut rest = offsets;
        for bone in Bone::all() {
            rest[bone] = offsets[bone] + bone.parent().map_or(Vec3::ZERO, |parent| rest[parent]);
        }

        let description = &humanoid.description;
        let limit = |bone: Bone| description.limits.get(&bone).copied().unwrap_or_else(|| Limit::human(bone));
        Self {
            rest,
            offsets,
            present: PerBone::from_fn(|bone| humanoid.nodes[bone].is_some()),
            limits: PerBone::from_fn(limit),
            soles,
            chest_profile: humanoid.chest_profile.scaled(scale),
            scale,
            half_body: humanoid.half_body,
            arm_stretch: description.arm_stretch,
            leg_stretch: description.leg_stretch,
            feet_spacing: description.feet_spacing,
            clips_translate_bones: description.translation,
            head_to_eyes: scale_along_bone(humanoid, Bone::Head, length_factors[Bone::Head])
                * (humanoid.viewpoint - humanoid.joints[Bone::Head])
                * scale,
            length_factors,
            twist_shares: Limb::ALL.map(|limb| description.twist_shares(limb)),
        }
    }

    /// The offset from the head's joint to the point between the eyes, or to a VRM's own viewpoint, in the head's space.
    pub fn head_to_eyes(&self) -> Vec3 {
        self.head_to_eyes
    }

    /// The part of [`Self::head_to_eyes`] that turns with the wearer's head, which is all of it unless the head is huge.
    ///
    /// A huge head that nodded about its eyes would lift the whole body off the floor. Such a head nods about its own
    /// joint, and the rest of the offset turns with the chest.
    pub fn head_to_viewpoint(&self) -> Vec3 {
        /// A head is huge if its eyes are further than this from its joint, as a share of the eye height.
        const HUGE: f32 = 0.12;
        /// The same distance in a person.
        const HUMAN: f32 = 0.06;

        let to_eyes = self.head_to_eyes();
        let is_huge = to_eyes.length() > HUGE * self.eye_height();
        if is_huge { to_eyes.clamp_length_max(HUMAN * self.eye_height()) } else { to_eyes }
    }

    /// The height of the eyes above the floor in the T-pose.
    pub fn eye_height(&self) -> f32 {
        self.rest[Bone::Head].y + self.head_to_eyes().y
    }

    /// The lengths of the upper and the lower bone of `limb`, in that order.
    pub fn segment_lengths(&self, limb: Limb) -> [f32; 2] {
        let [_, lower, end] = limb.bones();
        [self.offsets[lower].length(), self.offsets[end].length()]
    }

    /// The length of a straight limb, from shoulder to wrist or from hip to ankle.
    pub fn limb_length(&self, limb: Limb) -> f32 {
        self.segment_lengths(limb).iter().sum()
    }

    /// The mean length of the two legs. Clips store distances in this unit, so that a stride suits any skeleton.
    pub fn leg_length(&self) -> f32 {
        self.limb_length(Limb::Leg(Side::Left)).midpoint(self.limb_length(Limb::Leg(Side::Right)))
    }

    /// The distance from wrist to wrist in the T-pose.
    pub fn wrist_span(&self) -> f32 {
        self.rest[Bone::LeftHand].x - self.rest[Bone::RightHand].x
    }
}

/// The matrix, in the T-pose's axes, that scales by `factor` along `bone` and leaves the bone's thickness alone.
pub(super) fn scale_along_bone(humanoid: &Humanoid, bone: Bone, factor: f32) -> Mat3 {
    if factor == 1.0 {
        return Mat3::IDENTITY;
    }
    let joints = &humanoid.joints;
    let to_next_joint = bone.rest_of_chain().find_map(|next| (joints[next] - joints[bone]).try_normalize());
    let axis = match bone.on(Side::Left) {
        Bone::LeftFoot | Bone::LeftToes | Bone::LeftEye | Bone::Jaw => Vec3::Z,
        // At the end of a chain, a hand or finger lies along X, and the head along Y.
        _ if bone.side().is_some() => to_next_joint.unwrap_or(Vec3::X),
        _ => to_next_joint.unwrap_or(Vec3::Y),
    };
    let project_onto_axis = Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z);
    Mat3::IDENTITY + project_onto_axis * (factor - 1.0)
}
