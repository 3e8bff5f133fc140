//! A humanoid at one size and in one set of proportions.

use glam::{Mat3, Quat, Vec3};

use super::{Bone, Humanoid, Limb, Limit, PerBone, Proportions, Side};

/// Where a flat foot meets the floor, from its ankle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sole {
    pub heel: Vec3,
    /// The toe joint, which is above the floor.
    pub ball: Vec3,
    pub tip: Vec3,
}

impl Sole {
    pub(super) fn scaled(self, scale: Vec3) -> Self {
        Self { heel: self.heel * scale, ball: self.ball * scale, tip: self.tip * scale }
    }

    pub fn ankle_height(&self) -> f32 {
        -self.heel.y
    }

    /// How far below the ankle the foot reaches when turned by `rotation`, with its toes bending to stay flat.
    pub fn depth(&self, rotation: Quat) -> f32 {
        let under_ball = self.ball.y - self.heel.y;
        (-(rotation * self.heel).y).max(under_ball - (rotation * self.ball).y)
    }
}

/// The lengths and ranges that animation and IK work with, in metres.
#[derive(Clone, Debug)]
pub struct ScaledSkeleton {
    /// Each joint in the T-pose.
    pub rest: PerBone<Vec3>,
    /// Each joint from its parent's.
    pub offsets: PerBone<Vec3>,
    /// Whether the rig has the bone; the others are stand-ins.
    pub present: PerBone<bool>,
    pub limits: PerBone<Limit>,
    pub soles: [Sole; 2],
    pub scale: f32,
    pub half_body: bool,
    pub arm_stretch: f32,
    pub leg_stretch: f32,
    pub feet_spacing: f32,
    pub translation: bool,
    pub(super) factors: PerBone<f32>,
    pub(super) twist: [[f32; 2]; 4],
}

impl ScaledSkeleton {
    pub fn new(humanoid: &Humanoid, proportions: &Proportions, scale: f32) -> Self {
        let description = &humanoid.description;
        let mut factors = PerBone::from_fn(|bone| proportions.factor(bone));
        // A missing part of the spine holds its parent's length.
        for (bone, parent) in [(Bone::Chest, Bone::Spine), (Bone::UpperChest, Bone::Chest)] {
            if humanoid.nodes[bone].is_none() {
                factors[bone] = factors[parent];
            }
        }
        let mut offsets = PerBone::from_fn(|bone| {
            bone.parent().map_or(Vec3::ZERO, |parent| {
                lengthen(humanoid, parent, factors[parent]) * (humanoid.joints[bone] - humanoid.joints[parent]) * scale
            })
        });
        let soles = Side::BOTH.map(|side| {
            humanoid.soles[side as usize].scaled(Vec3::new(1.0, 1.0, factors[Bone::LeftFoot.on(side)]) * scale)
        });
        // The hips move so that the lower foot stands on the floor.
        let leg_height = |side: Side| {
            soles[side as usize].ankle_height()
                - Limb::Leg(side).bones().iter().map(|&bone| offsets[bone].y).sum::<f32>()
        };
        offsets[Bone::Hips] = Vec3::Y * leg_height(Side::Left).max(leg_height(Side::Right));
        let mut rest = offsets;
        for bone in Bone::all() {
            rest[bone] = offsets[bone] + bone.parent().map_or(Vec3::ZERO, |parent| rest[parent]);
        }
        Self {
            rest,
            offsets,
            present: PerBone::from_fn(|bone| humanoid.nodes[bone].is_some()),
            limits: PerBone::from_fn(|bone| {
                description.limits.get(&bone).copied().unwrap_or_else(|| Limit::human(bone))
            }),
            soles,
            scale,
            half_body: humanoid.half_body,
            arm_stretch: description.arm_stretch,
            leg_stretch: description.leg_stretch,
            feet_spacing: description.feet_spacing,
            translation: description.translation,
            factors,
            twist: Limb::ALL.map(|limb| description.twist(limb)),
        }
    }

    /// The point between the eyes, from the head joint.
    pub fn eyes(&self) -> Vec3 {
        self.offsets[Bone::LeftEye].midpoint(self.offsets[Bone::RightEye])
    }

    pub fn eye_height(&self) -> f32 {
        self.rest[Bone::Head].y + self.eyes().y
    }

    /// The upper and the lower bone's.
    pub fn lengths(&self, limb: Limb) -> [f32; 2] {
        let [_, lower, end] = limb.bones();
        [self.offsets[lower].length(), self.offsets[end].length()]
    }

    pub fn length(&self, limb: Limb) -> f32 {
        self.lengths(limb).iter().sum()
    }

    /// From hip to ankle. Clips keep their distances in this unit, so that stride follows it.
    pub fn leg_length(&self) -> f32 {
        self.length(Limb::Leg(Side::Left)).midpoint(self.length(Limb::Leg(Side::Right)))
    }

    /// From wrist to wrist in the T-pose.
    pub fn wrist_span(&self) -> f32 {
        self.rest[Bone::LeftHand].x - self.rest[Bone::RightHand].x
    }
}

/// Scales by `factor` along `bone` and not across it.
pub(super) fn lengthen(humanoid: &Humanoid, bone: Bone, factor: f32) -> Mat3 {
    if factor == 1.0 {
        return Mat3::IDENTITY;
    }
    let mut onwards = std::iter::successors(bone.next(), |bone| bone.next());
    let along = onwards.find_map(|next| (humanoid.joints[next] - humanoid.joints[bone]).try_normalize());
    let axis = match (bone.on(Side::Left), bone.side()) {
        (Bone::LeftFoot | Bone::LeftToes | Bone::LeftEye | Bone::Jaw, _) => Vec3::Z,
        (_, Some(_)) => along.unwrap_or(Vec3::X),
        (_, None) => along.unwrap_or(Vec3::Y),
    };
    Mat3::IDENTITY + Mat3::from_cols(axis * axis.x, axis * axis.y, axis * axis.z) * (factor - 1.0)
}
