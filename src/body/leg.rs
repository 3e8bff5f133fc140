//! One leg, from a hip that is placed to a foot that is planted.

use glam::{Quat, Vec3};

use super::foot::FootPose;
use super::two_bone::{self, Span};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, horizontal, rotation_between, smoothstep, soft_positive};

/// The furthest that a shin leans over a flat foot, and that a heel is raised, in radians.
const ANKLE_RANGE: f32 = 0.62;
const HIGHEST_HEEL: f32 = 1.0;
/// Of the knee joint above the floor when kneeling, in leg lengths.
const KNEE_HEIGHT: f32 = 0.06;

/// The ground under the ankle.
#[derive(Clone, Copy, Debug)]
pub struct Plane {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Plane {
    fn height_of(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }
}

pub struct Leg<'a> {
    pub skeleton: &'a ScaledSkeleton,
    pub side: Side,
    pub hip: Vec3,
    /// The axis that the knee bends about, which is its left.
    pub hinge: Vec3,
    pub ground: Plane,
    pub softness: f32,
}

impl Leg<'_> {
    fn span(&self, ankle: Vec3) -> (Span, Vec3) {
        let span = Span::of(self.skeleton, Limb::Leg(self.side), self.hip, ankle, self.softness);
        (span, span.across(span.direction.cross(self.hinge)))
    }

    /// The foot bone for `pose`, with its heel raised by the angle `heel`.
    pub fn ankle(&self, pose: FootPose, heel: f32) -> Rigid {
        let pose = FootPose { tilt: pose.tilt * Quat::from_rotation_x(heel), ..pose };
        pose.ankle(&self.skeleton.soles[self.side as usize], self.ground.point.y, self.ground.normal)
    }

    /// How far to raise the heel, because the leg is too short for `pose` or, by `stiffness`, the ankle too stiff.
    pub fn heel(&self, pose: FootPose, stiffness: f32) -> f32 {
        let (sole, length) = (&self.skeleton.soles[self.side as usize], self.skeleton.length(Limb::Leg(self.side)));
        let ankle = self.ankle(pose, 0.0);
        let (span, pole) = self.span(ankle.position);
        let shin = (ankle.rotation.conjugate() * (span.middle(pole) - ankle.position)).normalize_or(Vec3::Y);
        let squat = 0.8 * soft_positive(shin.z.atan2(shin.y) - ANKLE_RANGE, 0.1) * smoothstep(-0.5, 0.3, shin.y);
        let short = soft_positive(
            ankle.position.distance(self.hip) - length * (1.0 + 0.3 * self.skeleton.leg_stretch),
            0.01 * length,
        );
        // Tiptoe is no help to a foot that is out in front.
        let under = smoothstep(0.4, 0.1, (pose.flat().rotation * Vec3::Z).dot(span.direction));
        let room = HIGHEST_HEEL + (pose.tilt * Vec3::Z).y.clamp(-1.0, 0.0).asin();
        (squat * stiffness + 1.2 * short * under / sole.ball.length().max(0.05 * length)).min(room).max(0.0)
    }

    /// How far `ankle` must rise to come within reach. Rising, unlike moving towards the hip, never enters a step.
    pub fn shortfall(&self, ankle: Vec3) -> f32 {
        let reach = self.skeleton.length(Limb::Leg(self.side)) * (1.0 + 0.95 * self.skeleton.leg_stretch);
        let beside = horizontal(ankle - self.hip).length().min(0.85 * reach);
        soft_positive(self.hip.y - ankle.y - (reach * reach - beside * beside).sqrt(), 0.012 * reach)
    }

    /// How far `ankle` must rise for the foot to be out of the ground.
    pub fn sunk(&self, ankle: Rigid) -> f32 {
        let upright = rotation_between(self.ground.normal, Vec3::Y) * ankle.rotation;
        let sole = &self.skeleton.soles[self.side as usize];
        (sole.depth(upright).max(sole.ankle_height()) - self.ground.height_of(ankle.position)).max(0.0)
            / self.ground.normal.y
    }

    /// How far `ankle` must slide for the knee to rest on `floor` and not in it: the thigh swings up, and the shin trails.
    pub fn kneel(&self, ankle: Vec3, floor: f32) -> Vec3 {
        let (span, pole) = self.span(ankle);
        let (knee, end, lowest) = (span.middle(pole), span.end(), floor + KNEE_HEIGHT * self.skeleton.leg_length());
        if knee.y >= lowest {
            return Vec3::ZERO;
        }
        let outwards = |way: Vec3, length: f32, rise: f32| {
            horizontal(way).normalize_or_zero() * (length * length - rise * rise).max(0.0).sqrt()
        };
        let forwards = knee - self.hip + self.hinge.cross(Vec3::Y) * (lowest - knee.y);
        let thigh = outwards(forwards, knee.distance(self.hip), lowest - self.hip.y);
        horizontal(self.hip - end) + thigh + outwards(end - knee, knee.distance(end), end.y - lowest)
    }

    /// Writes the leg and its toes. `toes` is their animated rotation in the foot. Returns where the knee aims.
    pub fn solve(&self, world_pose: &mut WorldPose, ankle: Rigid, toes: Quat, grounded: bool) -> Vec3 {
        let (limb, (span, pole)) = (Limb::Leg(self.side), self.span(ankle.position));
        let (knee, end) = (span.middle(pole), span.end());
        let foot = Rigid::new(end, ankle.rotation);
        two_bone::lay(self.skeleton, world_pose, limb, knee, foot, pole.cross(span.direction));
        let bone = Bone::LeftToes.on(self.side);
        let toes = foot * Rigid::new(self.skeleton.offsets[bone], toes);
        world_pose.set(bone, if grounded { self.flex(toes) } else { toes });
        knee + pole * 0.3
    }

    /// Bends the toes up until their tip is out of the ground.
    fn flex(&self, mut toes: Rigid) -> Rigid {
        let sole = self.skeleton.soles[self.side as usize];
        let tip = sole.tip - sole.ball;
        for _ in 0..4 {
            let depth = -self.ground.height_of(toes * tip);
            let flat = rotation_between(toes.rotation * Vec3::Y, self.ground.normal) * toes.rotation;
            let gain = ((flat * tip) - (toes.rotation * tip)).dot(self.ground.normal);
            if depth > 0.0 && gain > 0.0 {
                toes.rotation = toes.rotation.slerp(flat, (depth / gain).min(1.0));
            }
        }
        toes
    }
}
