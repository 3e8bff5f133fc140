//! The clavicle, and the choice of where the elbow points.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::two_bone::{self, Span};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{Rigid, SpringDamper, damp_factor, rotation_between, smoothstep, soft_positive};

/// For a left arm that points along the first, in the chest's space, the elbow is at ease towards the second.
/// Carrying that along the shortest turn gives every other direction, with its one seam straight behind the shoulder.
const AT_EASE: [Vec3; 2] = [Vec3::new(0.35, 0.0, 0.94), Vec3::new(0.42, -0.89, -0.16)];
const CANDIDATES: usize = 24;
/// In radians a second.
const FASTEST_SWIVEL: f32 = 8.0;
const FURTHEST_SHRUG: f32 = 0.8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Arm {
    /// The last direction of the arm and of its elbow, in the chest's space.
    last: Option<[Vec3; 2]>,
    /// The clavicle's turn to get the arm round the torso, in the chest's space.
    detour: SpringDamper<Vec3>,
    /// The point that the elbow aims at, in the world.
    pub joint_target: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub side: Side,
    pub wrist: Rigid,
    /// In the animation's own arm: 1 if it is the wearer's, or if no controller is followed.
    pub trust: f32,
    /// The height that the elbow stays above.
    pub floor: f32,
}

impl Arm {
    /// `world_pose` has the animated arm on the solved chest. It leaves with the hand at `wrist`.
    pub fn solve(&mut self, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, reach: Reach, dt: f32) {
        let Reach { side, wrist, trust, floor } = reach;
        let (limb, chest) = (Limb::Arm(side), world_pose.get(Bone::UpperChest));
        let [upper, _, hand] = limb.bones();
        let posed = (world_pose.positions[hand] - world_pose.positions[upper]).normalize_or(limb.axis());
        let posed = [posed, posed.cross(world_pose.rotations[upper] * limb.axis().cross(limb.bend()))];
        let torso = Torso::new(skeleton, world_pose);
        let detour =
            self.detour.follow(chest.rotation.conjugate() * detour(skeleton, world_pose, &reach, &torso), 0.08, dt);
        turn_clavicle(skeleton, world_pose, &reach, detour);

        let span = Span::of(skeleton, limb, world_pose.positions[upper], wrist.position, 0.03);
        let carried = |[from, pole]: [Vec3; 2]| span.across(rotation_between(from, span.direction) * pole);
        let eased = carried(AT_EASE.map(|direction| chest.rotation * side.mirror(direction)));
        let last = self.last.map(|last| carried(last.map(|direction| chest.rotation * direction)));
        // Where the forearm would lie in line with the hand, the wrist is least bent.
        let in_line =
            (wrist.rotation * -limb.axis()).reject_from_normalized(span.direction) * smoothstep(0.0, 0.12, span.radius);
        let pull = (eased * 4.0 + in_line * 4.0) * (1.0 - trust)
            + carried(posed) * 9.0 * trust
            + last.unwrap_or_default() * 1.5;
        let best = choose_pole(&span, pull, |elbow| torso.depth(elbow).max((floor - elbow.y) / torso.width + 0.3));
        let pole = last.map_or(best, |last| {
            let angle = last.cross(best).dot(span.direction).atan2(last.dot(best)) * damp_factor(0.012, dt);
            Quat::from_axis_angle(span.direction, angle.clamp(-FASTEST_SWIVEL * dt, FASTEST_SWIVEL * dt)) * last
        });
        self.last = Some([span.direction, pole].map(|direction| chest.rotation.conjugate() * direction));
        self.joint_target = span.middle(pole) + pole * 0.2;
        // Hands that have no arms are free to be anywhere.
        let end = if skeleton.half_body { wrist.position } else { span.end() };
        two_bone::lay(
            skeleton,
            world_pose,
            limb,
            span.middle(pole),
            Rigid::new(end, wrist.rotation),
            pole.cross(span.direction),
        );
    }
}

/// The clavicle's turn, as axis times angle, that carries an arm too straight to bend round the torso out past it.
fn detour(skeleton: &ScaledSkeleton, world_pose: &WorldPose, reach: &Reach, torso: &Torso) -> Vec3 {
    let limb = Limb::Arm(reach.side);
    let (shoulder, wrist, arm) = (world_pose.positions[limb.bones()[0]], reach.wrist.position, skeleton.length(limb));
    let (lever, outwards) =
        (shoulder - world_pose.positions[Bone::LeftShoulder.on(reach.side)], torso.outwards(shoulder.midpoint(wrist)));
    let bend = (arm * arm - shoulder.distance_squared(wrist)).max(0.01 * arm * arm).sqrt() / 2.0;
    let inside = soft_positive(torso.width - outwards.length() - 0.7 * bend, 0.1 * torso.width);
    (lever.cross(outwards.normalize_or_zero()) * 2.0 * inside / lever.length_squared().max(1e-6)).clamp_length_max(0.7)
}

/// The clavicle rises with a raised hand, comes forward with one held out, and turns towards one that is out of reach.
fn turn_clavicle(skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, reach: &Reach, detour: Vec3) {
    let (side, wrist, trust) = (reach.side, reach.wrist.position, reach.trust);
    let (limb, clavicle) = (Limb::Arm(side), Bone::LeftShoulder.on(side));
    let (upper, arm, chest) = (limb.bones()[0], skeleton.length(limb), world_pose.rotations[Bone::UpperChest]);
    if !skeleton.present[clavicle] {
        return;
    }
    let Rigid { position: root, rotation } = world_pose.get(clavicle);
    let bone = world_pose.positions[upper] - root;
    let hand = side.mirror(chest.conjugate() * (wrist - root - bone)) / arm;
    let habit = Vec3::new(
        0.0,
        -0.2 * soft_positive(hand.z - hand.x.min(0.0) - 0.4, 0.3),
        0.35 * soft_positive(hand.y + 0.1, 0.4),
    );
    let mut turn = chest * (habit.clamp_length_max(0.4) * side.sign() * (1.0 - trust) + detour);
    for _ in 0..4 {
        let lever = Quat::from_scaled_axis(turn) * bone;
        let gap = wrist - root - lever;
        let short = soft_positive(gap.length() - 1.02 * arm, 0.02 * arm).min(lever.length() / 2.0);
        let pull = gap.normalize_or_zero() * short;
        turn = (turn + lever.cross(pull) / lever.length_squared().max(1e-6)).clamp_length_max(FURTHEST_SHRUG);
    }
    let turned = chest * skeleton.limits[clavicle].clamp(chest.conjugate() * Quat::from_scaled_axis(turn) * rotation);
    world_pose.rotations[clavicle] = turned;
    world_pose.positions[upper] = root + turned * rotation.conjugate() * bone;
}

/// The mean of the directions round the arm, each weighted by how well it follows `pull` and how little `depth` its
/// elbow has in anything solid. Unlike the best of them, the mean moves smoothly as they change.
fn choose_pole(span: &Span, pull: Vec3, depth: impl Fn(Vec3) -> f32) -> Vec3 {
    let first = span.across(pull);
    let step = Quat::from_axis_angle(span.direction, TAU / CANDIDATES as f32);
    let (mut pole, mut candidates) = (first, [(first, 0.0); CANDIDATES]);
    for candidate in &mut candidates {
        *candidate = (pole, pole.dot(pull) - 120.0 * depth(span.middle(pole)).max(0.0).powi(2));
        pole = step * pole;
    }
    let best = candidates.iter().map(|candidate| candidate.1).fold(f32::MIN, f32::max);
    candidates.iter().map(|(pole, score)| *pole * (score - best).exp()).sum::<Vec3>().normalize_or(first)
}

/// A capsule a little wider than the shoulders, which allows for the thickness of an arm.
struct Torso {
    ends: [Vec3; 2],
    width: f32,
}

impl Torso {
    fn new(skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> Self {
        let width = (0.55 * skeleton.rest[Bone::LeftUpperArm].distance(skeleton.rest[Bone::RightUpperArm])).max(1e-3);
        // The spine runs up the back.
        let belly = world_pose.rotations[Bone::Chest] * Vec3::Z * 0.12 * width;
        Self { ends: [Bone::Hips, Bone::Neck].map(|bone| world_pose.positions[bone] + belly), width }
    }

    /// From 0 at the surface to 1 in the middle.
    fn depth(&self, point: Vec3) -> f32 {
        1.0 - self.outwards(point).length() / self.width
    }

    /// From the middle to `point`.
    fn outwards(&self, point: Vec3) -> Vec3 {
        let [hips, neck] = self.ends;
        let along = ((point - hips).dot(neck - hips) / hips.distance_squared(neck).max(1e-6)).clamp(0.0, 0.9);
        point - hips.lerp(neck, along)
    }
}
