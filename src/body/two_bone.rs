//! Analytic two-bone IK.

use glam::Vec3;

use crate::humanoid::{Limb, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, align, rotation_between};

/// A limb that has been sized to reach from its root to a target. Only its turn about that line is left to choose.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub root: Vec3,
    /// A unit vector towards the target.
    pub direction: Vec3,
    /// The circle that the middle joint lies on: how far along it is, and its radius.
    pub along: f32,
    pub radius: f32,
    /// How far along the end is, which falls short of a target that is out of reach.
    pub length: f32,
}

/// What a limb may do to meet its target, as shares of its length.
#[derive(Clone, Copy, Debug)]
pub struct Give {
    pub stretch: f32,
    /// How far short of straight the joint starts to slow. Stretch makes up the difference, so it never snaps.
    pub softness: f32,
}

impl Span {
    /// `lengths` are the upper and lower bone's; the joint bends by at most `fold` radians.
    pub fn new(root: Vec3, target: Vec3, lengths @ [upper, lower]: [f32; 2], fold: f32, give: Give) -> Self {
        let (full, distance) = (lengths.iter().sum::<f32>(), root.distance(target));
        let zone = full * give.softness.min(give.stretch).max(1e-4);
        let softened =
            if distance > full - zone { full - zone * ((full - zone - distance) / zone).exp() } else { distance };
        let folded = ((upper - lower).powi(2) + 2.0 * upper * lower * (1.0 + fold.cos())).max(1e-8).sqrt();
        let reach = softened.max(folded);
        let scale = (distance / reach).clamp(1.0, 1.0 + give.stretch);
        let along = ((reach * reach + upper * upper - lower * lower) / (2.0 * reach)).clamp(-upper, upper);
        let radius = (upper * upper - along * along).max(0.0).sqrt();
        let direction = (target - root).normalize_or(Vec3::NEG_Y);
        Self { root, direction, along: along * scale, radius: radius * scale, length: reach * scale }
    }

    pub fn of(skeleton: &ScaledSkeleton, limb: Limb, root: Vec3, target: Vec3, softness: f32) -> Self {
        let limit = skeleton.limits[limb.bones()[1]];
        let hinge = limb.axis().cross(limb.bend());
        let fold = limit.min_degrees.dot(hinge).max(limit.max_degrees.dot(hinge)).clamp(0.0, 175.0).to_radians();
        // An arm follows a tracked hand, which no limit may hold back.
        let (fold, stretch) = match limb {
            Limb::Arm(_) => (175_f32.to_radians(), skeleton.arm_stretch),
            Limb::Leg(_) => (fold, skeleton.leg_stretch),
        };
        Self::new(root, target, skeleton.lengths(limb), fold, Give { stretch, softness })
    }

    /// The unit vector across the limb that is nearest to `towards`.
    pub fn across(&self, towards: Vec3) -> Vec3 {
        // Of a direction along the limb, only rounding is left over, and that may point anywhere.
        let across = towards.reject_from_normalized(self.direction).try_normalize();
        across
            .filter(|across| across.dot(self.direction).abs() < 1e-4)
            .unwrap_or_else(|| self.direction.any_orthonormal_vector())
    }

    /// Where the middle joint is when it points along `pole`, a unit vector across the limb.
    pub fn middle(&self, pole: Vec3) -> Vec3 {
        self.root + self.direction * self.along + pole * self.radius
    }

    pub fn end(&self) -> Vec3 {
        self.root + self.direction * self.length
    }
}

/// Turns the two bones of `limb` to pass through `middle` to `end`, hinged about `hinge`, and sets the end.
pub fn lay(skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, limb: Limb, middle: Vec3, end: Rigid, hinge: Vec3) {
    let [upper, lower, last] = limb.bones();
    let rest_hinge = limb.axis().cross(limb.bend());
    let rotation = align([skeleton.offsets[lower], rest_hinge], [middle - world_pose.positions[upper], hinge]);
    world_pose.rotations[upper] = rotation;
    world_pose.set(
        lower,
        Rigid::new(middle, rotation_between(rotation * skeleton.offsets[last], end.position - middle) * rotation),
    );
    world_pose.set(last, end);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const GIVE: Give = Give { stretch: 0.05, softness: 0.03 };

    fn span(target: Vec3, lengths: [f32; 2]) -> Span {
        Span::new(Vec3::ZERO, target, lengths, std::f32::consts::PI, GIVE)
    }

    proptest! {
        #[test]
        fn bones_keep_their_length_and_reach_what_they_can(target: [i8; 3], pole: [i8; 3], lengths in [0.1_f32..0.6, 0.1_f32..0.6]) {
            let [target, pole] = [target, pole].map(|vector| Vec3::from(vector.map(|axis| f32::from(axis / 16) / 10.0)));
            let span = span(target, lengths);
            let middle = span.middle(span.across(pole));
            for (length, rest) in [middle.length(), middle.distance(span.end())].into_iter().zip(lengths) {
                prop_assert!((0.998..1.052).contains(&(length / rest)));
            }
            if ((lengths[0] - lengths[1]).abs() + 1e-3..lengths[0] + lengths[1]).contains(&target.length()) {
                prop_assert!(span.end().distance(target) < 1e-5);
            }
        }
    }

    #[test]
    fn a_pole_along_the_limb_still_gives_a_direction_across_it() {
        let target = Vec3::new(0.2, -0.5, 0.0);
        assert!(span(target, [0.3; 2]).across(target).dot(target).abs() < 1e-6);
    }

    #[test]
    fn the_joint_does_not_snap_as_the_limb_straightens() {
        let radii: Vec<f32> =
            (500..700).map(|millimetres| span(Vec3::X * millimetres as f32 / 1000.0, [0.3; 2]).radius).collect();
        assert!(radii.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.003));
    }
}
