//! Estimates how the trunk leans, which decides where the hips hang under the tracked head.
//!
//! The trunk is treated as a straight rod from the hips to the head. The work is done in the root's space, on the
//! *overhang*: the horizontal offset from the hips to the head, in metres. More overhang means higher hips, because the
//! head's height is given. The head's *tip* is its tilt from upright, as [`head_tip`] measures it. The *stoop* is the
//! overhang that the stance attributes to bending over.

use glam::{Quat, Vec3};

use super::parameters::PROCEDURAL;
use super::trunk::TrunkPosture;
use crate::body::estimate::{STANCE, Support, head_tip};
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::math::{Rigid, SpringDamper, damp_factor, horizontal, smoothstep};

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
        posture: &TrunkPosture,
        trunk_length: f32,
        dt: f32,
    ) -> Vec3 {
        let head = posture.root.inverse() * posture.head;
        self.ease_to_support(posture.support, dt);

        let overhang = estimate_overhang(animated, posture, head, trunk_length);
        let overhang = self.limit_overhang(skeleton, overhang, head, trunk_length);
        let angle = (overhang.length() / trunk_length).min(1.0).asin();
        let tilt = overhang.normalize_or_zero() * angle;

        let half_life =
            if posture.support.is_on_floor() { PROCEDURAL.floor_lean_half_life } else { PROCEDURAL.lean_half_life };
        let tilt = self.tilt.get_or_insert(SpringDamper::at(tilt)).update(tilt, half_life, dt);
        posture.root.rotation * Quat::from_scaled_axis(Vec3::Y.cross(tilt)) * Vec3::NEG_Y
    }

    /// Moves `min_hips_height` and `lying_weight` towards their values for `support`. The first frame snaps.
    fn ease_to_support(&mut self, support: Support, dt: f32) {
        let min_hips_height =
            if support == Support::Kneeling { PROCEDURAL.hips_on_heels } else { PROCEDURAL.hips_on_floor };
        let lying_weight = if support == Support::Lying { 1.0 } else { 0.0 };

        let ease = if self.tilt.is_some() { damp_factor(PROCEDURAL.support_half_life, dt) } else { 1.0 };
        self.min_hips_height += (min_hips_height - self.min_hips_height) * ease;
        self.lying_weight += (lying_weight - self.lying_weight) * ease;
    }

    /// Limits `overhang` so that the hips are not below `min_hips_height`.
    fn limit_overhang(&self, skeleton: &ScaledSkeleton, overhang: Vec3, head: Rigid, trunk_length: f32) -> Vec3 {
        let overhang = overhang.clamp_length_max(PROCEDURAL.max_overhang * trunk_length);

        // By Pythagoras, `least` is the overhang that puts the hips at their least height. A head that is below that
        // height gets a trunk that lies all but flat.
        let rise = (head.position.y - self.min_hips_height * skeleton.leg_length())
            .clamp(-PROCEDURAL.max_lying_slope * trunk_length, trunk_length);
        let least = (trunk_length.powi(2) - rise.powi(2)).sqrt();
        overhang.normalize_or(Vec3::Z) * overhang.length().max(least)
    }
}

/// The overhang that the animation, the head's position and the head's tip suggest. `head` is in the root's space.
fn estimate_overhang(animated: &WorldPose, posture: &TrunkPosture, head: Rigid, trunk_length: f32) -> Vec3 {
    let root_from_world = posture.root.inverse();
    let animated_hips = root_from_world * animated.positions[Bone::Hips];
    let animated_head = root_from_world * animated.positions[Bone::Head];
    let lean_share = lean_share(posture, trunk_length);
    let overhang = horizontal(animated_head - animated_hips)
        + horizontal(head.position - animated_head) * lean_share
        + head_tip(head) * PROCEDURAL.tip_overhang * trunk_length;

    // Through the head's position, `overhang` already has `stoop_head_share * lean_share` of the stoop. The rest is added.
    let uncounted_stoop = root_from_world.rotation * posture.stoop * (1.0 - STANCE.stoop_head_share * lean_share);
    overhang + uncounted_stoop
}

/// The share of the head's offset from the animated head that becomes lean. The remainder moves the hips.
fn lean_share(posture: &TrunkPosture, trunk_length: f32) -> f32 {
    if posture.support.is_on_floor() {
        PROCEDURAL.floor_lean_share
    } else {
        PROCEDURAL.standing_lean_share
            + PROCEDURAL.lowered_lean_extra * smoothstep(0.0, PROCEDURAL.full_drop * trunk_length, posture.head_drop)
    }
}
