//! Analytic two-bone IK for an arm or a leg, with soft IK and stretch.
//!
//! A limb has a root joint (shoulder or hip), a middle joint (elbow or knee) and an end (wrist or ankle). Solving takes
//! three steps: [`TwoBoneSolution`] finds the circle that the middle joint can lie on, the caller picks a point of the
//! circle with a pole vector, and [`TwoBoneSolution::apply`] turns the bones to match.

use glam::{Quat, Vec3};

use crate::humanoid::{Bone, Limb, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, align, rotation_between, soft_limit};

/// No middle joint bends further than this from straight.
const MAX_BEND_DEGREES: f32 = 175.0;

/// The dimensions of a limb.
#[derive(Clone, Copy, Debug)]
struct TwoBoneChain {
    /// In metres.
    upper_length: f32,
    lower_length: f32,
    /// How far the middle joint can bend from straight, in radians from 0 to π.
    max_bend: f32,
}

/// How a limb may lengthen to meet its target. Both values are shares of the limb's length.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    /// The most that the bones lengthen by.
    max: f32,
    /// The width of the soft IK zone: how far short of full reach the middle joint starts to slow its straightening, so
    /// that it never snaps straight. Stretch makes up the lost reach, so the zone is never wider than `max`.
    softness: f32,
}

/// How a limb gives way to a target that is not where its pose ends.
#[derive(Clone, Copy, Debug)]
pub struct LimbGive {
    /// The factor on the bones' lengths before the limb is bent. [`BendCompliance::length_scale`] gives one.
    pub length_scale: f32,
    /// The width of the soft IK zone, as a share of the limb's length.
    pub softness: f32,
}

impl LimbGive {
    pub const NONE: Self = Self { length_scale: 1.0, softness: 0.0 };
}

/// How far a limb's pose may be wrong, as standard deviations.
///
/// A nearly straight limb must bend a great deal to get a little shorter: 2 cm bend a knee by 24°. A small error in an
/// avatar's proportions is therefore better taken up by the length of its bones, which no one sees.
#[derive(Clone, Copy, Debug)]
pub struct BendCompliance {
    /// Of the middle joint's bend, in radians.
    pub bend: f32,
    /// Of the bones' length, as a share of it.
    pub length: f32,
}

impl BendCompliance {
    /// The variance of the reach of a limb whose pose has `posed_reach`. A *reach* is the distance from the root to the
    /// end, as a share of the limb's length.
    pub fn reach_variance(self, posed_reach: f32) -> f32 {
        // The reach is the cosine of half the bend, so its slope is half the sine.
        let slope_squared = (1.0 - posed_reach * posed_reach).max(0.0) / 4.0;
        slope_squared * self.bend * self.bend + self.length * self.length
    }

    /// The factor on the bones' lengths with which they take their share of the change from `posed_reach` to `reach`.
    /// It differs from 1 by less than `max_change`.
    pub fn length_scale(self, posed_reach: f32, reach: f32, max_change: f32) -> f32 {
        let share = self.length * self.length / self.reach_variance(posed_reach);
        1.0 + soft_limit((reach - posed_reach) * share, max_change)
    }
}

/// The distance from the root to the end of `limb` in `world_pose`, as a share of the limb's length.
pub fn reach_of(skeleton: &ScaledSkeleton, world_pose: &WorldPose, limb: Limb) -> f32 {
    let [root, _, end] = limb.bones();
    world_pose.positions[root].distance(world_pose.positions[end]) / skeleton.limb_length(limb)
}

/// A limb that has been bent to reach from its root to a target. Only its swivel about that line is left to choose.
/// Positions are in the space that the root and the target were given in, and lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct TwoBoneSolution {
    root: Vec3,
    /// The unit vector from the root towards the target.
    pub direction: Vec3,
    /// How far along `direction` the centre of the middle joint's circle is.
    circle_distance: f32,
    /// The radius of that circle, which is 0 for a straight limb.
    pub radius: f32,
    /// How far along `direction` the end is. It misses a target that is too far or too near to reach.
    end_distance: f32,
}

impl TwoBoneSolution {
    /// Solves `limb` from `root` to `target`.
    pub fn for_limb(skeleton: &ScaledSkeleton, limb: Limb, root: Vec3, target: Vec3, give: LimbGive) -> Self {
        let [upper_length, lower_length] = skeleton.segment_lengths(limb).map(|length| length * give.length_scale);
        let chain =
            TwoBoneChain { upper_length, lower_length, max_bend: max_bend_degrees(skeleton, limb).to_radians() };
        let max_stretch = match limb {
            Limb::Arm(_) => skeleton.arm_stretch,
            Limb::Leg(_) => skeleton.leg_stretch,
        };
        let remaining_stretch = ((1.0 + max_stretch) / give.length_scale - 1.0).max(0.0);
        Self::new(root, target, chain, Stretch { max: remaining_stretch, softness: give.softness })
    }

    fn new(root: Vec3, target: Vec3, chain: TwoBoneChain, stretch: Stretch) -> Self {
        let TwoBoneChain { upper_length: upper, lower_length: lower, max_bend } = chain;
        let full_length = upper + lower;
        let distance = root.distance(target);

        // Soft IK: within the zone, the reach nears the full length exponentially and never arrives.
        let zone = full_length * stretch.softness.min(stretch.max).max(1e-4);
        let zone_start = full_length - zone;
        let softened =
            if distance > zone_start { full_length - zone * ((zone_start - distance) / zone).exp() } else { distance };
        // By the law of cosines, this is the reach of the limb when it is fully bent.
        let min_reach = ((upper - lower).powi(2) + 2.0 * upper * lower * (1.0 + max_bend.cos())).max(1e-8).sqrt();
        let reach = softened.max(min_reach);

        // The middle joint lies where the spheres about the root and the end meet.
        let circle_distance = ((reach * reach + upper * upper - lower * lower) / (2.0 * reach)).clamp(-upper, upper);
        let radius = (upper * upper - circle_distance * circle_distance).max(0.0).sqrt();
        // The whole triangle is then scaled up to cover the rest of the distance.
        let scale = (distance / reach).clamp(1.0, 1.0 + stretch.max);
        Self {
            root,
            direction: (target - root).normalize_or(Vec3::NEG_Y),
            circle_distance: circle_distance * scale,
            radius: radius * scale,
            end_distance: reach * scale,
        }
    }

    /// Makes a pole vector of `towards`: the nearest unit vector that is perpendicular to the limb.
    pub fn perpendicular(&self, towards: Vec3) -> Vec3 {
        // If `towards` lies along the limb, only rounding error is left of it, and that may point anywhere.
        match towards.reject_from_normalized(self.direction).try_normalize() {
            Some(pole) if pole.dot(self.direction).abs() < 1e-4 => pole,
            _ => self.direction.any_orthonormal_vector(),
        }
    }

    /// The position of the middle joint for `pole`, a unit vector that is perpendicular to the limb.
    pub fn middle(&self, pole: Vec3) -> Vec3 {
        self.root + self.direction * self.circle_distance + pole * self.radius
    }

    /// The position of the wrist or ankle.
    pub fn end(&self) -> Vec3 {
        self.root + self.direction * self.end_distance
    }

    /// The pole vector that puts the middle joint nearest to `point`. A straight limb has no way to choose by, so the
    /// result goes over to `fallback` as the limb straightens.
    pub fn pole_towards(&self, point: Vec3, fallback: Vec3) -> Vec3 {
        /// The weight of `fallback` is that of a limb whose circle has this radius, in metres.
        const FALLBACK_RADIUS: f32 = 0.025;

        let across = (point - self.root).reject_from_normalized(self.direction);
        self.perpendicular(across * self.radius + fallback * FALLBACK_RADIUS * FALLBACK_RADIUS)
    }

    /// Writes `limb` into `world_pose`, with its middle joint towards `pole`, and its hand or foot turned to
    /// `end_rotation`.
    pub fn apply(
        &self,
        skeleton: &ScaledSkeleton,
        world_pose: &mut WorldPose,
        limb: Limb,
        pole: Vec3,
        end_rotation: Quat,
    ) {
        let [upper_bone, lower_bone, end_bone] = limb.bones();
        let middle = self.middle(pole);
        // The axis that the middle joint bends about sets the roll of both bones.
        let hinge = pole.cross(self.direction);
        let upper_rotation = align([skeleton.offsets[lower_bone], rest_hinge(limb)], [middle - self.root, hinge]);
        let bend = rotation_between(upper_rotation * skeleton.offsets[end_bone], self.end() - middle);
        world_pose.rotations[upper_bone] = upper_rotation;
        world_pose.set(lower_bone, Rigid::new(middle, bend * upper_rotation));
        world_pose.set(end_bone, Rigid::new(self.end(), end_rotation));
    }
}

/// The axis that the middle joint of `limb` bends about, in the T-pose.
pub fn rest_hinge(limb: Limb) -> Vec3 {
    limb.axis().cross(limb.bend_direction())
}

fn max_bend_degrees(skeleton: &ScaledSkeleton, limb: Limb) -> f32 {
    match limb {
        // An arm follows a tracked hand, which the rig's joint limits must not hold back.
        Limb::Arm(_) => MAX_BEND_DEGREES,
        Limb::Leg(side) => {
            let limit = skeleton.limits[Bone::LeftLowerLeg.on(side)];
            let hinge = rest_hinge(limb);
            limit.min_degrees.dot(hinge).max(limit.max_degrees.dot(hinge)).clamp(0.0, MAX_BEND_DEGREES)
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Solves a limb that is rooted at the origin, can fold flat and can stretch by 5%.
    fn solve(target: Vec3, upper_length: f32, lower_length: f32) -> TwoBoneSolution {
        let chain = TwoBoneChain { upper_length, lower_length, max_bend: std::f32::consts::PI };
        TwoBoneSolution::new(Vec3::ZERO, target, chain, Stretch { max: 0.05, softness: 0.03 })
    }

    /// A point on a coarse grid, so that zero and parallel vectors come up often.
    fn grid_point(random: [i8; 3]) -> Vec3 {
        Vec3::from(random.map(|axis| f32::from(axis / 16) / 10.0))
    }

    proptest! {
        #[test]
        fn bones_keep_their_length_and_reach_what_they_can(
            target: [i8; 3],
            pole: [i8; 3],
            upper in 0.1_f32..0.6,
            lower in 0.1_f32..0.6,
        ) {
            let target = grid_point(target);
            let solution = solve(target, upper, lower);
            let middle = solution.middle(solution.perpendicular(grid_point(pole)));
            let allowed_scale = 0.998..1.052;
            prop_assert!(allowed_scale.contains(&(middle.length() / upper)));
            prop_assert!(allowed_scale.contains(&(middle.distance(solution.end()) / lower)));

            let reachable = (upper - lower).abs() + 1e-3..upper + lower;
            if reachable.contains(&target.length()) {
                prop_assert!(solution.end().distance(target) < 1e-5);
            }
        }
    }

    #[test]
    fn a_pole_along_the_limb_still_gives_a_direction_across_it() {
        let target = Vec3::new(0.2, -0.5, 0.0);
        assert!(solve(target, 0.3, 0.3).perpendicular(target).dot(target).abs() < 1e-6);
    }

    #[test]
    fn the_joint_does_not_snap_as_the_limb_straightens() {
        let radii: Vec<f32> =
            (500..700).map(|millimetres| solve(Vec3::X * millimetres as f32 / 1000.0, 0.3, 0.3).radius).collect();
        assert!(radii.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.003));
    }
}
