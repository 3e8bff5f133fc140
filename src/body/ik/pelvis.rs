//! Places the pelvis between a head and feet that are both fixed.
//!
//! The pose seldom spans the gap exactly: the wearer relaxes, or the avatar's proportions are not theirs. Left to the
//! knees, a misfit of 2 cm would bend them by 24°. So the misfit is shared, by least squares, among all that can take it
//! up: the spine's length, the trunk's lean, and each leg's bend and length. Each takes a share in proportion to the
//! variance of the height that it accounts for.

use glam::Vec3;

use super::legs::LEGS;
use super::trunk::TRUNK;
use super::two_bone::reach_of;
use super::{IkBody, IkGoals, PlantedAnkle};
use crate::body::spine::{HIPS, Spine};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{horizontal, rotation_between, rotation_vector, soft_limit, soft_positive};

/// The trunk's share of the misfit.
pub struct PelvisFit {
    /// How much longer the spine gets, as a share of its length.
    pub length_change: f32,
    /// How much further the trunk leans from upright, in radians.
    pub lean_change: f32,
}

/// A weighted least-squares estimate of one number, from several measurements of it.
#[derive(Default)]
struct LeastSquares {
    weighted_sum: f32,
    total_weight: f32,
}

impl LeastSquares {
    /// Adds the evidence that `slope` times the number is `value`, with `weight` the inverse of its variance.
    fn add(&mut self, slope: f32, value: f32, weight: f32) {
        self.weighted_sum += weight * slope * value;
        self.total_weight += weight * slope * slope;
    }
}

/// Finds how the trunk should change so that the legs can keep the bend that `posed` gives them.
///
/// It minimises the sum of these, each squared and divided by its variance: each leg's misfit, the changes of the spine's
/// length and lean, and the miss of any hip tracker.
pub fn fit_to_legs(
    skeleton: &ScaledSkeleton,
    posed: &WorldPose,
    spine: &Spine,
    goals: &IkGoals,
    planted_ankles: [PlantedAnkle; 2],
) -> PelvisFit {
    let leg_length = skeleton.leg_length();
    let hips = spine.transform(HIPS);
    let to_hips = spine.head_to_hips() / leg_length;

    // The unknown is how far the pelvis should rise, in leg lengths.
    let mut rise = LeastSquares::default();
    for side in Side::BOTH {
        let planted = planted_ankles[side as usize];
        let leg = (hips * skeleton.offsets[Bone::LeftUpperLeg.on(side)] - planted.ankle) / leg_length;
        let posed_reach = reach_of(skeleton, posed, Limb::Leg(side));
        let misfit = posed_reach - leg.length();
        rise.add(leg.normalize_or_zero().y, misfit, planted.weight / LEGS.compliance().reach_variance(posed_reach));
    }

    // These are the rises for each unit by which the spine lengthens, and for each radian of further lean. A tracker
    // leaves the lean no freedom.
    let rise_per_length = to_hips.y;
    let rise_per_lean = if goals.hips.is_some() || goals.chest.is_some() { 0.0 } else { horizontal(to_hips).length() };
    let mut length = LeastSquares::default();
    length.add(1.0, 0.0, TRUNK.length_deviation.powi(-2));
    if let Some(tracked) = goals.hips {
        let extra_length = tracked.position.distance(spine.head_position) / leg_length - to_hips.length();
        length.add(to_hips.length(), extra_length, TRUNK.tracker_deviation.powi(-2));
    }
    let likely_length = length.weighted_sum / length.total_weight;
    let length_variance = 1.0 / length.total_weight;
    let lean_variance = TRUNK.lean_deviation.powi(2);

    // The legs ask for a rise of `weighted_sum / total_weight`, whose variance is `1 / total_weight`. `pull` is what the
    // likely length leaves of that rise, over the sum of that variance and the trunk's. The fraction is multiplied through
    // by `total_weight`, so that legs which bear no weight need no special case.
    let trunk_variance = rise_per_length.powi(2) * length_variance + rise_per_lean.powi(2) * lean_variance;
    let weighted_residual = rise.weighted_sum - rise.total_weight * rise_per_length * likely_length;
    let pull = weighted_residual / (1.0 + rise.total_weight * trunk_variance);
    let max_length_change = TRUNK.max_length_change * skeleton.leg_stretch.min(LEGS.max_shortening);
    PelvisFit {
        length_change: soft_limit(likely_length + pull * rise_per_length * length_variance, max_length_change),
        lean_change: soft_limit(pull * rise_per_lean * lean_variance, TRUNK.max_lean_change),
    }
}

/// Leans the whole trunk further from upright by `angle`, the way that it leans already.
pub fn lean(spine: &mut Spine, angle: f32) {
    let axis = Vec3::NEG_Y.cross(spine.head_to_hips()).normalize_or_zero();
    spine.turn(axis * angle, [1.0; 5]);
}

/// The height above the root of a seat that is under the hips, in metres. It is 0 if there is none.
pub fn seat_height(body: IkBody, spine: &Spine) -> f32 {
    let reach = TRUNK.max_seat_height * body.skeleton.leg_length();
    let floor = body.root.position.y;
    let seat = body.ground.below(spine.position(HIPS).with_y(floor + reach), reach);
    seat.map_or(0.0, |seat| seat.point.y - floor)
}

/// How high the `posed` thighs hold the hip joints above the floor on all fours, in metres. It falls to 0 as the thighs
/// lie down, and as the trunk comes upright, since a swing about the head then cannot raise the hips. In a
/// standing bow the hips are higher than this already.
pub fn height_on_knees(skeleton: &ScaledSkeleton, posed: &WorldPose, spine: &Spine) -> f32 {
    let [left, right] = Side::BOTH.map(|side| {
        let [hip, knee, _] = Limb::Leg(side).bones().map(|bone| posed.positions[bone]);
        let thigh = hip - knee;
        (thigh.y + LEGS.knee_height * skeleton.leg_length()) * TRUNK.upright_thigh.at(thigh.normalize_or_zero().y)
    });
    left.max(right) * TRUNK.level_trunk.at(horizontal(spine.head_to_hips().normalize_or_zero()).length())
}

/// Keeps both hip joints out of the floor, or out of a seat that is `seat_height` above it, and at least
/// `height_on_knees` above the floor. On a seat the spine first shortens a little, as in a slump. Then the whole trunk
/// swings about the head.
pub fn keep_above_support(body: IkBody, seat_height: f32, height_on_knees: f32, spine: &mut Spine) {
    let leg_length = body.skeleton.leg_length();
    let hips = spine.transform(HIPS);
    let [left, right] = Side::BOTH.map(|side| (hips * body.skeleton.offsets[Bone::LeftUpperLeg.on(side)]).y);
    let min_height = (seat_height + TRUNK.hip_clearance * leg_length).max(height_on_knees);
    let depth = body.root.position.y + min_height - left.min(right);
    let mut rise = soft_positive(depth, TRUNK.clearance_ease_width * leg_length);
    if rise == 0.0 {
        return;
    }
    let hanging_height = -spine.head_to_hips().y;
    if hanging_height > 0.0 {
        let slump = rise.min(seat_height).clamp(0.0, TRUNK.max_slump * hanging_height);
        spine.length_scale *= 1.0 - slump / hanging_height;
        rise -= slump;
    }
    let to_hips = spine.head_to_hips();
    let height = (to_hips.y + rise).min(to_hips.length());
    let run = (to_hips.length_squared() - height * height).max(0.0).sqrt();
    // An upright trunk could swing any way, so the hips are steered backwards.
    let backwards = horizontal(hips.rotation * Vec3::NEG_Z) * rise * TRUNK.forward_gain;
    let raised = ((horizontal(to_hips) + backwards).normalize_or_zero() * run).with_y(height);
    spine.turn(rotation_vector(rotation_between(to_hips, raised)), [1.0; 5]);
}
