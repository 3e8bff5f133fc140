//! Estimates how the trunk leans, which decides where the hips hang under the tracked head.
//!
//! The trunk is treated as a straight rod from the hips to the head. The work is done in the root's space, on the
//! *overhang*: the horizontal offset from the hips to the head, in metres. More overhang means higher hips, because the
//! head's height is given. The head's *tip* is its tilt from upright, as [`head_tip`] measures it. The *stoop* is the
//! overhang that the stance attributes to bending over.

use glam::{Quat, Vec3};

use super::stance::STOOP_HEAD_SHARE;
use super::support::Support;
use super::trunk::TrunkGoal;
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, SpringDamper, damp_factor, horizontal, smoothstep, soft_positive};

/// Half-lives of the lean: on the feet or a chair, and on the floor.
const HALF_LIFE: f32 = 0.05;
const ON_FLOOR_HALF_LIFE: f32 = 0.1;
/// The half-life of `lying_weight` and `min_hips_height`, which change when the wearer sits, kneels or lies down.
const SUPPORT_HALF_LIFE: f32 = 0.15;

/// The smoothed lean of one trunk.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lean {
    /// A horizontal vector in the root's space. It points the way that the trunk leans, and its length is the angle
    /// from upright. `None` before the first frame.
    tilt: Option<SpringDamper<Vec3>>,
    /// Eases to 1 while the wearer is lying down, and to 0 otherwise.
    pub lying_weight: f32,
    /// The least height of the hips above the floor, in leg lengths.
    min_hips_height: f32,
}

impl Lean {
    /// Returns the unit vector from the head towards the hips, in world space. `trunk_length` is the distance
    /// between the two, in metres.
    pub fn update(
        &mut self,
        skeleton: &ScaledSkeleton,
        animated: &WorldPose,
        goal: &TrunkGoal,
        trunk_length: f32,
        dt: f32,
    ) -> Vec3 {
        let head = goal.root.inverse() * goal.head;
        self.ease_to_support(goal.support, head, dt);

        let overhang = estimate_overhang(animated, goal, head, trunk_length);
        let overhang = self.limit_overhang(skeleton, overhang, head, trunk_length);
        let angle = (overhang.length() / trunk_length).min(1.0).asin();
        let tilt = overhang.normalize_or_zero() * angle;

        let half_life = if goal.support.is_on_floor() { ON_FLOOR_HALF_LIFE } else { HALF_LIFE };
        let tilt = self.tilt.get_or_insert(SpringDamper::at(tilt)).update(tilt, half_life, dt);
        goal.root.rotation * Quat::from_scaled_axis(Vec3::Y.cross(tilt)) * Vec3::NEG_Y
    }

    /// Moves `min_hips_height` and `lying_weight` towards their values for `support`. The first frame snaps.
    fn ease_to_support(&mut self, support: Support, head: Rigid, dt: f32) {
        // Heights of the hips in leg lengths: sitting on the floor, sitting on the heels, and the rise from the heels
        // to being on all fours.
        const ON_FLOOR: f32 = 0.13;
        const ON_HEELS: f32 = 0.3;
        const ALL_FOURS_RISE: f32 = 0.25;

        // A kneeling wearer is taken to be on all fours as the head tips forward from about 12° to 45°.
        let on_all_fours = smoothstep(0.2, 0.7, head_tip(head).z);
        let min_hips_height =
            if support == Support::Kneeling { ON_HEELS + ALL_FOURS_RISE * on_all_fours } else { ON_FLOOR };
        let lying_weight = if support == Support::Lying { 1.0 } else { 0.0 };

        let ease = if self.tilt.is_some() { damp_factor(SUPPORT_HALF_LIFE, dt) } else { 1.0 };
        self.min_hips_height += (min_hips_height - self.min_hips_height) * ease;
        self.lying_weight += (lying_weight - self.lying_weight) * ease;
    }

    /// Limits `overhang` so that the hips are neither far above standing height nor below `min_hips_height`.
    fn limit_overhang(&self, skeleton: &ScaledSkeleton, overhang: Vec3, head: Rigid, trunk_length: f32) -> Vec3 {
        // In trunk lengths: how far the head may be below the hips, the overhang allowed beyond what puts the hips at
        // standing height, and the most overhang that the estimate may ask for.
        const MAX_HEAD_BELOW_HIPS: f32 = 0.1;
        const SLACK: f32 = 0.2;
        const MAX_OVERHANG: f32 = 0.97;
        /// Added to the head's tip, so that the body lies behind a head that is held upright.
        const FORWARD_BIAS: f32 = 0.15;
        /// How fast the head's tip takes over the direction of the lean, for each metre of missing overhang.
        const TIP_GAIN: f32 = 3.0;

        // By Pythagoras, the overhang that puts the hips at a given height.
        let overhang_for = |hips_height: f32| {
            let rise = (head.position.y - hips_height).clamp(-MAX_HEAD_BELOW_HIPS * trunk_length, trunk_length);
            (trunk_length.powi(2) - rise.powi(2)).sqrt()
        };
        let most = (overhang_for(skeleton.rest[Bone::Hips].y) + SLACK * trunk_length).min(MAX_OVERHANG * trunk_length);
        let overhang = overhang.clamp_length_max(most);

        let least = overhang_for(self.min_hips_height * skeleton.leg_length());
        let missing = least - overhang.length();
        if missing > 0.0 {
            // The hips would be too low, so the trunk leans further, the way that the top of the head points.
            let tipped = (head_tip(head) + Vec3::Z * FORWARD_BIAS).normalize_or(Vec3::Z);
            (overhang + tipped * missing * TIP_GAIN).normalize_or(tipped) * least
        } else {
            overhang
        }
    }
}

/// The overhang that the animation, the head's position and the head's tip suggest. `head` is in the root's space.
fn estimate_overhang(animated: &WorldPose, goal: &TrunkGoal, head: Rigid, trunk_length: f32) -> Vec3 {
    /// The overhang that a head tipped fully over adds, in trunk lengths.
    const TIP_OVERHANG: f32 = 0.14;
    /// How much of the stoop counts for a wearer who is not on their feet.
    const RESTING_STOOP_WEIGHT: f32 = 0.4;
    /// The most backward overhang, and the width over which that limit eases in, in trunk lengths.
    const MAX_BACKWARD: f32 = 0.2;
    const BACKWARD_EASE_WIDTH: f32 = 0.1;

    let root_from_world = goal.root.inverse();
    let animated_hips = root_from_world * animated.positions[Bone::Hips];
    let animated_head = root_from_world * animated.positions[Bone::Head];
    let lean_share = lean_share(goal, trunk_length);
    let mut overhang = horizontal(animated_head - animated_hips)
        + horizontal(head.position - animated_head) * lean_share
        + head_tip(head) * TIP_OVERHANG * trunk_length;

    // Part of the stoop moved the head away from the animated head, and so has been counted above.
    let uncounted_stoop = root_from_world.rotation * goal.stoop * (1.0 - STOOP_HEAD_SHARE * lean_share);
    let stoop_weight = if goal.support == Support::Standing { 1.0 } else { RESTING_STOOP_WEIGHT };
    overhang += uncounted_stoop * stoop_weight;

    let max_backward = MAX_BACKWARD * trunk_length;
    overhang.z = soft_positive(overhang.z + max_backward, BACKWARD_EASE_WIDTH * trunk_length) - max_backward;
    overhang
}

/// The share of the head's offset from the animated head that becomes lean. The remainder moves the hips.
fn lean_share(goal: &TrunkGoal, trunk_length: f32) -> f32 {
    /// At full height the body sways from the ankles, which takes the hips most of the way with the head.
    const STANDING: f32 = 0.3;
    /// A lowered head means a bend at the waist, which leaves the hips further behind.
    const LOWERED_EXTRA: f32 = 0.3;
    /// The head's drop, in trunk lengths, at which `LOWERED_EXTRA` applies in full.
    const FULL_DROP: f32 = 0.25;
    const ON_FLOOR: f32 = 0.5;

    if goal.support.is_on_floor() {
        ON_FLOOR
    } else {
        STANDING + LOWERED_EXTRA * smoothstep(0.0, FULL_DROP * trunk_length, goal.head_drop)
    }
}

/// The horizontal part of the head's up axis. It points where the head tips, and its length is the angle's sine.
pub fn head_tip(head: Rigid) -> Vec3 {
    horizontal(head.rotation * Vec3::Y)
}
