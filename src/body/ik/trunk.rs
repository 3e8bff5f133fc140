//! Spine IK: bends the trunk, which hangs from the head, to its trackers, towards distant hands and over the feet.

use glam::{Quat, Vec3};

use super::{IkBody, IkGoals, PlantedAnkle, pelvis};
use crate::body::parameters;
use crate::body::spine::{CHEST, HEAD, HIPS, NECK, Spine, TurnShares, UPPER_CHEST};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Inertializer, Ramp, SpringDamper, rotation_vector, soft_positive};

parameters! {
    /// How the spine gives way to its goals. Angles are in radians.
    pub const TRUNK: TrunkParameters {
        /// The half-life of the blend when a device is lost or found.
        switch_half_life: f32 = 0.12,
        /// How the spine shares the turn that matches a chest tracker.
        chest_rotation_shares: TurnShares = [0.5, 0.75, 1.0, 1.0, 0.6],
        /// How it shares the turn that matches a hip tracker. A tracked chest keeps its own rotation.
        hips_rotation_shares: TurnShares = [1.0, 0.6, 0.25, 0.0, 0.0],
        /// How the back bends to bring the pelvis towards a hip tracker's position, without turning the pelvis.
        hips_position_shares: TurnShares = [0.0, 0.8, 1.0, 1.0, 0.8],
        /// How the spine shares a turn towards a hand that is out of reach.
        reach_shares: TurnShares = [0.1, 0.3, 0.65, 1.0, 0.6],
        /// How far an arm and its clavicle reach unaided, in arm lengths.
        unaided_reach: f32 = 1.14,
        /// The same for a rig that has no clavicles.
        reach_without_clavicle: f32 = 1.04,
        /// The width over which the chest's help eases in, in arm lengths.
        reach_ease_width: f32 = 0.05,
        /// The largest shortfall that the chest tries to make up, in arm lengths.
        max_shortfall: f32 = 0.3,
        /// The share of the wanted turn towards the hands that each iteration takes.
        reach_step: f32 = 0.6,
        /// The largest turn towards the hands.
        max_reach_turn: f32 = 0.6,
        /// How far the eyes stay from the chest, as a share of the eye height.
        eye_clearance: f32 = 0.035,
        /// The width over which that limit eases in, as such a share.
        eye_ease_width: f32 = 0.012,
        /// How the spine shares the hunch that takes the chest back from the eyes. The waist bends the other way, so that
        /// the hips move little.
        hunch_shares: TurnShares = [0.0, -0.4, 0.1, 1.0, 1.2],
        /// The largest hunch.
        max_hunch: f32 = 0.9,
        /// How far the posed length of the spine may be wrong, as a standard deviation and a share of that length. Raise
        /// it, and the spine takes more of a change in the head's height from the knees.
        length_deviation: f32 = 0.05,
        /// The most that the spine's length changes by, as a share of the change that the legs are allowed.
        max_length_change: f32 = 1.0,
        /// How far the posed lean may be wrong, as a standard deviation. Raise it, and a bow takes more from the knees.
        lean_deviation: f32 = 0.08,
        /// The most that the lean changes by to suit the legs.
        max_lean_change: f32 = 0.15,
        /// How far a hip tracker's distance from the head may be wrong, as a standard deviation in leg lengths.
        tracker_deviation: f32 = 0.06,
        /// The half-life with which the spine's length and lean follow the legs.
        fit_half_life: f32 = 0.03,
        /// How far above the floor the hip joints stay, in leg lengths.
        hip_clearance: f32 = 0.09,
        /// The width over which that limit eases in, in leg lengths.
        clearance_ease_width: f32 = 0.03,
        /// The weight with which a thigh props up the hips, as a function of the sine of its slope.
        upright_thigh: Ramp = Ramp::new(0.3, 0.8),
        /// That weight as a function of the sine of the trunk's lean from upright.
        level_trunk: Ramp = Ramp::new(0.6, 0.85),
        /// The highest surface that counts as a seat, in leg lengths above the floor.
        max_seat_height: f32 = 0.8,
        /// The half-life with which the hips take up a seat that they move over, or the prop of the thighs.
        seat_half_life: f32 = 0.06,
        /// The share of its height that the trunk may lose to a seat before it leans.
        max_slump: f32 = 0.08,
        /// How fast an upright trunk chooses to lean forwards, for each metre that its hips would be too low.
        forward_gain: f32 = 3.0,
    }
}

/// The state that spine IK keeps between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trunk {
    /// The change of the spine's length, as a share of it, and of its lean, in radians.
    length_change: SpringDamper<f32>,
    lean_change: SpringDamper<f32>,
    /// The height above the root of whatever is under the hips.
    seat_height: SpringDamper<f32>,
    /// The height above the root at which the thighs prop up the hips.
    height_on_knees: SpringDamper<f32>,
    /// One for each bone below the head, in the root's space.
    inertializers: [Inertializer; HEAD],
}

impl Trunk {
    /// Bends the spine of `world_pose`, and moves the limbs with it.
    pub fn solve(
        &mut self,
        body: IkBody,
        goals: &IkGoals,
        planted_ankles: [PlantedAnkle; 2],
        world_pose: &mut WorldPose,
        dt: f32,
    ) {
        let mut spine = Spine::new(world_pose, world_pose.positions[Bone::Head]);
        if goals.chest.is_none() {
            turn_towards_wrists(body.skeleton, world_pose, goals, &mut spine);
        }
        follow_trackers(goals, &mut spine);
        keep_chest_from_eyes(body.skeleton, &mut spine);

        let fit = pelvis::fit_to_legs(body.skeleton, world_pose, &spine, goals, planted_ankles);
        spine.length_scale += self.length_change.update(fit.length_change, TRUNK.fit_half_life, dt);
        pelvis::lean(&mut spine, self.lean_change.update(fit.lean_change, TRUNK.fit_half_life, dt));

        let source = tracked_devices(goals);
        for (rotation, inertializer) in spine.rotations.iter_mut().zip(&mut self.inertializers) {
            let in_root = body.root.rotation.conjugate() * *rotation;
            *rotation = body.root.rotation * inertializer.update_rotation(in_root, source, TRUNK.switch_half_life, dt);
        }
        spine.apply_limits(body.skeleton);
        let seat_height = self.seat_height.update(pelvis::seat_height(body, &spine), TRUNK.seat_half_life, dt);
        // Tracked hips are at their tracker, whatever the posed thighs say.
        let height_on_knees =
            if goals.hips.is_some() { 0.0 } else { pelvis::height_on_knees(body.skeleton, world_pose, &spine) };
        let height_on_knees = self.height_on_knees.update(height_on_knees, TRUNK.seat_half_life, dt);
        pelvis::keep_above_support(body, seat_height, height_on_knees, &mut spine);
        spine.write(world_pose);
    }
}

/// A number with one bit for each device that the trunk depends on, which is set if that device is tracked.
fn tracked_devices(goals: &IkGoals) -> u32 {
    let [left_wrist, right_wrist] = goals.arms.map(|arm| arm.wrist.is_some());
    let tracked = [goals.hips.is_some(), goals.chest.is_some(), left_wrist, right_wrist];
    tracked.into_iter().fold(0, |bits, is_tracked| bits << 1 | u32::from(is_tracked))
}

/// Turns the chest and the pelvis as their trackers are turned, and aims the spine at the hip tracker.
fn follow_trackers(goals: &IkGoals, spine: &mut Spine) {
    let turn_to =
        |rotation: Quat, index: usize, spine: &Spine| rotation_vector(rotation * spine.rotations[index].conjugate());
    let mut hips_shares = TRUNK.hips_rotation_shares;
    if let Some(chest) = goals.chest {
        spine.turn(turn_to(chest.rotation, CHEST, spine), TRUNK.chest_rotation_shares);
        hips_shares[CHEST] = 0.0;
    }
    if let Some(hips) = goals.hips {
        spine.turn(turn_to(hips.rotation, HIPS, spine), hips_shares);
        spine.aim_hips(hips.position - spine.head_position, TRUNK.hips_position_shares, 1.0);
    }
}

/// Hunches the upper back as far as is needed to keep the eyes of a lowered head outside the chest.
fn keep_chest_from_eyes(skeleton: &ScaledSkeleton, spine: &mut Spine) {
    const ITERATIONS: usize = 4;

    // The viewpoint is where the eyes of a head of human size would be. Any further offset, in a huge head, turns with
    // the chest and not with the head.
    let to_viewpoint = skeleton.head_to_viewpoint();
    let beyond_viewpoint = skeleton.head_to_eyes() - to_viewpoint;
    let eyes = spine.transform(HEAD) * to_viewpoint + spine.rotations[UPPER_CHEST] * beyond_viewpoint;
    let ease_width = TRUNK.eye_ease_width * skeleton.eye_height();
    // The eyes of some avatars are close to the chest even when they look ahead, and that must bend nothing.
    let at_rest = skeleton.chest_profile.clearance(skeleton.offsets[Bone::Head] + skeleton.head_to_eyes());
    let wanted = (TRUNK.eye_clearance * skeleton.eye_height()).min(at_rest - 2.0 * ease_width);

    let mut hunch = 0.0;
    for _ in 0..ITERATIONS {
        let chest = spine.rotations[UPPER_CHEST];
        let clearance = skeleton.chest_profile.clearance(chest.conjugate() * (eyes - spine.position(NECK)));
        // The spine turns about the head's joint, so the eyes move relative to the chest on a lever of `to_viewpoint`.
        let step = (soft_positive(wanted - clearance, ease_width) / to_viewpoint.length().max(1e-3))
            .min(TRUNK.max_hunch - hunch);
        spine.turn(chest * Vec3::X * step, TRUNK.hunch_shares);
        hunch += step;
    }
}

/// Turns the chest to bring each shoulder nearer to a wrist that the arm and the clavicle would not reach.
fn turn_towards_wrists(skeleton: &ScaledSkeleton, posed: &WorldPose, goals: &IkGoals, spine: &mut Spine) {
    const ITERATIONS: usize = 3;

    let mut turned = Vec3::ZERO;
    for _ in 0..ITERATIONS {
        let mut wanted = Vec3::ZERO;
        for side in Side::BOTH {
            if let Some(wrist) = goals.arms[side as usize].wrist {
                wanted += turn_for_wrist(skeleton, posed, spine, side, wrist.position);
            }
        }
        let total = (turned + wanted * TRUNK.reach_step).clamp_length_max(TRUNK.max_reach_turn);
        spine.turn(total - turned, TRUNK.reach_shares);
        turned = total;
    }
}

/// The rotation vector, about the middle of the neck, that moves one shoulder towards `wrist` by the arm's shortfall.
fn turn_for_wrist(skeleton: &ScaledSkeleton, posed: &WorldPose, spine: &Spine, side: Side, wrist: Vec3) -> Vec3 {
    let arm_length = skeleton.limb_length(Limb::Arm(side));
    let shoulder_in_chest = posed.get(Bone::UpperChest).inverse() * posed.positions[Bone::LeftUpperArm.on(side)];
    let shoulder = spine.transform(UPPER_CHEST) * shoulder_in_chest;
    let has_clavicle = skeleton.present[Bone::LeftShoulder.on(side)];
    let unaided_reach = if has_clavicle { TRUNK.unaided_reach } else { TRUNK.reach_without_clavicle };
    let beyond_reach = shoulder.distance(wrist) / arm_length - unaided_reach;
    let shortfall = soft_positive(beyond_reach, TRUNK.reach_ease_width).min(TRUNK.max_shortfall) * arm_length;

    // The small rotation that best moves the end of a lever by a vector is lever × vector / |lever|².
    let lever = shoulder - spine.position(NECK).midpoint(spine.head_position);
    let towards_wrist = (wrist - shoulder).normalize_or_zero();
    lever.cross(towards_wrist) * shortfall / lever.length_squared().max(1e-4)
}
