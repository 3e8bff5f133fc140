//! The geometry of one leg, between a hip that is already placed and a foot that is already planted.

use glam::{Quat, Vec3};

use super::foot_pose::FootPose;
use super::parameters::LEGS;
use crate::body::ik::two_bone::{LimbGive, TwoBoneSolution};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, Sole, WorldPose};
use crate::math::{Rigid, horizontal, rotation_between, soft_positive};

/// The ground under a foot, in world space.
#[derive(Clone, Copy, Debug)]
pub struct GroundPlane {
    /// The point of the plane that is under the ankle.
    pub point: Vec3,
    /// A unit vector.
    pub normal: Vec3,
}

impl GroundPlane {
    /// How far `point` is above the plane, along the normal.
    fn signed_distance(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }
}

/// The inputs of one leg's IK for one frame. Positions and directions, here and in the methods, are in world space.
pub struct LegIk<'a> {
    pub skeleton: &'a ScaledSkeleton,
    pub side: Side,
    /// The joint at the top of the thigh.
    pub hip: Vec3,
    /// The axis that the knee bends about, pointing to the leg's left. It need not be of unit length.
    pub knee_axis: Vec3,
    pub ground: GroundPlane,
    /// The distance from the hip to the ankle in the pose, in leg lengths.
    pub posed_reach: f32,
    /// The share of its allowed stretch that the leg uses to keep its posed bend.
    pub keep_bend_stretch: f32,
    /// The width of the soft IK zone, as a share of the leg's length.
    pub softness: f32,
}

impl LegIk<'_> {
    /// The foot bone for `pose` on this ground, with the heel raised by a further `heel_angle` radians.
    pub fn ankle(&self, pose: FootPose, heel_angle: f32) -> Rigid {
        let pose = FootPose { tilt: pose.tilt * Quat::from_rotation_x(heel_angle), ..pose };
        pose.ankle(self.sole(), self.ground.point.y, self.ground.normal)
    }

    /// How far to raise the heel, in radians, if the leg is too short to reach `pose`.
    pub fn heel_angle(&self, pose: FootPose) -> f32 {
        let ankle = self.ankle(pose, 0.0);
        let reach = self.length() * (1.0 + LEGS.stretch_before_heel * self.skeleton.leg_stretch);
        let shortfall = soft_positive(ankle.position.distance(self.hip) - reach, LEGS.heel_ease_width * self.length());
        // The foot pivots about its ball, so the angle is the distance over the lever from the ball to the ankle.
        let lever = self.sole().ball.length().max(LEGS.min_foot_length * self.length());
        let angle = LEGS.heel_gain * shortfall / lever;
        // The pitch is negative when the toes point down.
        let pitch = (pose.tilt * Vec3::Z).y.clamp(-1.0, 0.0).asin();
        angle.min(LEGS.max_heel_angle + pitch).max(0.0)
    }

    /// How far the foot bone `ankle` must rise for the whole foot to be out of the ground, in metres.
    pub fn penetration(&self, ankle: Rigid) -> f32 {
        let relative_to_slope = rotation_between(self.ground.normal, Vec3::Y) * ankle.rotation;
        let needed_distance = self.sole().depth(relative_to_slope).max(LEGS.min_ankle_height * self.length());
        (needed_distance - self.ground.signed_distance(ankle.position)).max(0.0) / self.ground.normal.y
    }

    /// The horizontal move of `ankle` that lifts the knee to the world height `min_knee_height`, or zero if the knee is
    /// higher already. The thigh swings up until the knee is clear, and the shin trails from there.
    pub fn kneel_slide(&self, ankle: Vec3, min_knee_height: f32) -> Vec3 {
        let solution = self.two_bone(ankle);
        let knee = solution.middle(self.pole(&solution));
        let ankle = solution.end();
        if knee.y >= min_knee_height {
            return Vec3::ZERO;
        }
        // The deeper the knee is, the more the thigh is steered forward, so that a vertical thigh has a way to swing.
        let leg_forward = self.knee_axis.cross(Vec3::Y);
        let thigh_direction = knee - self.hip + leg_forward * (min_knee_height - knee.y);
        let thigh_run = horizontal_run(thigh_direction, knee.distance(self.hip), min_knee_height - self.hip.y);
        let shin_run = horizontal_run(ankle - knee, knee.distance(ankle), ankle.y - min_knee_height);
        horizontal(self.hip - ankle) + thigh_run + shin_run
    }

    /// Writes the thigh, shin, foot and toes into `world_pose`. The toes keep their rotation relative to the foot, and
    /// with `bend_toes` they bend up to stay out of the ground.
    pub fn apply(&self, world_pose: &mut WorldPose, ankle: Rigid, bend_toes: bool) {
        let toes_bone = Bone::LeftToes.on(self.side);
        let toes_in_foot = world_pose.local(toes_bone);
        let solution = self.two_bone(ankle.position);
        solution.apply(self.skeleton, world_pose, Limb::Leg(self.side), self.pole(&solution), ankle.rotation);

        let toes = Rigid::new(solution.end(), ankle.rotation) * toes_in_foot;
        world_pose.set(toes_bone, if bend_toes { self.bend_toes(toes) } else { toes });
    }

    /// Turns the toe bone towards lying flat on the ground, until its tip is out of the ground.
    fn bend_toes(&self, mut toes: Rigid) -> Rigid {
        const ITERATIONS: usize = 4;

        let tip = self.sole().tip - self.sole().ball;
        for _ in 0..ITERATIONS {
            let depth = -self.ground.signed_distance(toes * tip);
            let flat = rotation_between(toes.rotation * Vec3::Y, self.ground.normal) * toes.rotation;
            let rise_if_flat = ((flat * tip) - (toes.rotation * tip)).dot(self.ground.normal);
            if depth > 0.0 && rise_if_flat > 0.0 {
                toes.rotation = toes.rotation.slerp(flat, (depth / rise_if_flat).min(1.0));
            }
        }
        toes
    }

    /// The leg, bent to reach `ankle`.
    pub fn two_bone(&self, ankle: Vec3) -> TwoBoneSolution {
        let max_change = self.keep_bend_stretch * self.skeleton.leg_stretch.min(LEGS.max_shortening);
        let reach = self.hip.distance(ankle) / self.length();
        let length_scale = LEGS.compliance().length_scale(self.posed_reach, reach, max_change);
        let give = LimbGive { length_scale, softness: self.softness };
        TwoBoneSolution::for_limb(self.skeleton, Limb::Leg(self.side), self.hip, ankle, give)
    }

    /// The pole vector: the unit direction that the knee points in, square to both the leg and the knee's axis.
    pub fn pole(&self, solution: &TwoBoneSolution) -> Vec3 {
        solution.perpendicular(solution.direction.cross(self.knee_axis))
    }

    fn sole(&self) -> &Sole {
        &self.skeleton.soles[self.side as usize]
    }

    /// The length of the thigh and the shin together.
    fn length(&self) -> f32 {
        self.skeleton.limb_length(Limb::Leg(self.side))
    }
}

/// The horizontal part of a bone of `length` that climbs by `rise` and has the compass direction of `direction`.
fn horizontal_run(direction: Vec3, length: f32, rise: f32) -> Vec3 {
    horizontal(direction).normalize_or_zero() * (length * length - rise * rise).max(0.0).sqrt()
}
