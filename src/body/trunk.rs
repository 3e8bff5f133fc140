//! Hanging the trunk under the head: how it turns, leans and reaches.

use glam::{Quat, Vec3};

use super::resting::Support;
use super::wrist::Handover;
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose};
use crate::math::{
    Rigid, SpringDamper, damp_factor, heading, horizontal, rotation_between, rotation_vector, smoothstep, soft_positive,
};

const CHAIN: [Bone; 6] = [Bone::Hips, Bone::Spine, Bone::Chest, Bone::UpperChest, Bone::Neck, Bone::Head];
const UPPER_CHEST: usize = 3;

/// How much of a turn each bone below the head takes.
type Shares = [f32; 5];
const TWIST: Shares = [0.45, 0.6, 0.8, 1.0, 1.0];
const BOW: Shares = [0.8, 0.9, 1.0, 1.05, 1.0];
const WAIST: Shares = [1.0, 0.6, 0.25, 0.0, 0.0];
const ABOVE_HIPS: Shares = [0.0, 0.8, 1.0, 1.0, 0.8];
const REACH: Shares = [0.1, 0.3, 0.65, 1.0, 0.6];
const FURTHEST_REACH: f32 = 0.6;

/// What the trunk must fit, in the world.
pub struct Goal {
    /// The head joint.
    pub head: Rigid,
    /// Each with how much the chest should help to reach it.
    pub wrists: [Option<(Vec3, f32)>; 2],
    pub hips: Option<Rigid>,
    /// Where the animation stands.
    pub root: Rigid,
    /// The chest's yaw from the root's.
    pub twist: f32,
    /// Of the head, from standing.
    pub drop: f32,
    pub stoop: Vec3,
    pub support: Support,
    /// 0 where the animation is already the wearer's own trunk, and 1 where rules must make it so.
    pub guess: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Trunk {
    hips: Handover,
    /// Towards the head from the hips, on the level and in the root's space. Its length is the angle from upright.
    lean: Option<SpringDamper<Vec3>>,
    /// 1 when the whole body tips as one, as it does lying down.
    stiffness: f32,
    /// The least height of the hips, in leg lengths.
    lowest_hips: f32,
}

/// The bones from hips to head, placed from the head down.
struct Spine {
    rotations: [Quat; 6],
    offsets: [Vec3; 6],
    head: Vec3,
}

impl Spine {
    fn position(&self, index: usize) -> Vec3 {
        self.head - (index..5).map(|bone| self.rotations[bone] * self.offsets[bone + 1]).sum::<Vec3>()
    }

    fn turn(&mut self, turn: Vec3, shares: Shares) {
        for (rotation, share) in self.rotations.iter_mut().zip(shares) {
            *rotation = Quat::from_scaled_axis(turn * share) * *rotation;
        }
    }

    /// Bends until the hips are in the direction `down` from the head.
    fn hang(&mut self, down: Vec3, shares: Shares, amount: f32) {
        let down = rotation_between(self.position(0) - self.head, down).slerp(Quat::IDENTITY, 1.0 - amount)
            * (self.position(0) - self.head);
        for _ in 0..3 {
            self.turn(rotation_vector(rotation_between(self.position(0) - self.head, down)), shares);
        }
    }
}

impl Trunk {
    /// Writes the hips, spine and head of `world_pose`.
    pub fn solve(
        &mut self,
        skeleton: &ScaledSkeleton,
        animated: &WorldPose,
        goal: &Goal,
        world_pose: &mut WorldPose,
        dt: f32,
    ) {
        let mut spine = Spine {
            rotations: CHAIN.map(|bone| animated.rotations[bone]),
            offsets: CHAIN.map(|bone| animated.local(bone).position),
            head: goal.head.position,
        };
        spine.turn(Vec3::Y * goal.twist * goal.guess, TWIST);
        let down = self.lean(skeleton, animated, goal, spine.position(0).distance(spine.head), dt);
        // The neck and upper back go some way with the head, which is also what keeps a nod from moving the hips.
        let nod = rotation_vector(goal.head.rotation * spine.rotations[5].conjugate());
        let nod = nod * smoothstep(3.1, 2.2, nod.length());
        let upright = goal.guess * (1.0 - self.stiffness);
        spine.turn(nod * upright, [0.0, 0.0, 0.03, 0.08, 0.08]);
        spine.hang(down, BOW.map(|share| share + (1.0 - share) * self.stiffness), goal.guess);
        let neck = rotation_vector(goal.head.rotation * spine.rotations[4].conjugate());
        spine.turn(neck * smoothstep(3.1, 2.2, neck.length()) * goal.guess, [0.0, 0.0, 0.0, 0.0, 0.4]);
        spine.hang(down, BOW.map(|share| share + (1.0 - share) * self.stiffness), goal.guess);
        reach(skeleton, animated, goal, &mut spine);
        let untracked = Rigid::new(spine.position(0), spine.rotations[0]);
        let hips = self.hips.follow(goal.hips.unwrap_or(untracked), goal.hips.is_some(), goal.root, 0.12, dt);
        spine.turn(rotation_vector(hips.rotation * untracked.rotation.conjugate()), WAIST);
        spine.hang(hips.position - spine.head, ABOVE_HIPS, 1.0);

        let Spine { rotations, .. } = &mut spine;
        for index in 1..5 {
            let parent = rotations[index - 1];
            rotations[index] =
                (parent * skeleton.limits[CHAIN[index]].clamp(parent.conjugate() * rotations[index])).normalize();
        }
        rotations[5] = goal.head.rotation;
        for (index, bone) in CHAIN.into_iter().enumerate() {
            world_pose.set(bone, Rigid::new(spine.position(index), spine.rotations[index]));
        }
    }

    /// From the head to the hips.
    fn lean(&mut self, skeleton: &ScaledSkeleton, animated: &WorldPose, goal: &Goal, length: f32, dt: f32) -> Vec3 {
        let from_world = goal.root.inverse();
        let [hips, head] = [Bone::Hips, Bone::Head].map(|bone| from_world * animated.positions[bone]);
        let target = from_world * goal.head;
        let crown = horizontal(target.rotation * Vec3::Y);
        let low = smoothstep(0.0, 0.25 * length, goal.drop);
        // Swaying from the ankles takes the hips along with the head. Bowing sends them the other way, for balance.
        let gain = if goal.support.is_on_floor() { 0.5 } else { 0.3 + 0.3 * low };
        let mut lean = horizontal(head - hips) + horizontal(target.position - head) * gain + crown * 0.14 * length;
        lean += from_world.rotation
            * goal.stoop
            * (1.0 - 0.6 * gain)
            * if goal.support == Support::Feet { 1.0 } else { 0.4 };
        lean.z = soft_positive(lean.z + 0.2 * length, 0.1 * length) - 0.2 * length;
        // The more it leans the higher the hips are, and they can be neither above standing nor in the floor.
        let lean_for =
            |hips: f32| (length.powi(2) - (target.position.y - hips).clamp(-0.1 * length, length).powi(2)).sqrt();
        lean = lean.clamp_length_max((lean_for(skeleton.rest[Bone::Hips].y) + 0.2 * length).min(0.97 * length));

        let bowed = smoothstep(0.2, 0.7, crown.z);
        let lowest = if goal.support == Support::Knees { 0.3 + 0.25 * bowed } else { 0.13 };
        let ease = if self.lean.is_some() { damp_factor(0.15, dt) } else { 1.0 };
        self.lowest_hips += (lowest - self.lowest_hips) * ease;
        self.stiffness += (f32::from(goal.support == Support::Lying) - self.stiffness) * ease;
        let floor = self.lowest_hips * skeleton.leg_length();
        let shortfall = lean_for(floor) - lean.length();
        if shortfall > 0.0 {
            // The body lies away from the crown of the head, or behind a head that is held up.
            let away = (crown + heading(0.0) * 0.15).normalize_or(Vec3::Z);
            lean = (lean + away * shortfall * 3.0).normalize_or(away) * lean_for(floor);
        }
        let lean = lean.normalize_or_zero() * (lean.length() / length).min(1.0).asin();
        let half_life = if goal.support.is_on_floor() { 0.1 } else { 0.05 };
        let lean = self.lean.get_or_insert(SpringDamper::at(lean)).follow(lean, half_life, dt);
        goal.root.rotation * Quat::from_scaled_axis(Vec3::Y.cross(lean)) * Vec3::NEG_Y
    }
}

/// Turns the chest to bring a shoulder nearer to a hand that the arm and clavicle would not reach.
fn reach(skeleton: &ScaledSkeleton, animated: &WorldPose, goal: &Goal, spine: &mut Spine) {
    let mut turned = Vec3::ZERO;
    for _ in 0..3 {
        let chest = Rigid::new(spine.position(UPPER_CHEST), spine.rotations[UPPER_CHEST]);
        let neck = spine.position(UPPER_CHEST + 1).midpoint(spine.head);
        let pull = |side: Side| {
            let (limb, (wrist, weight)) = (Limb::Arm(side), goal.wrists[side as usize]?);
            let shoulder = chest * (animated.get(Bone::UpperChest).inverse() * animated.positions[limb.bones()[0]]);
            let (arm, lever) = (skeleton.length(limb), shoulder - neck);
            let short = soft_positive(shoulder.distance(wrist) - 1.08 * arm, 0.05 * arm).min(0.3 * arm) * weight;
            Some(lever.cross((wrist - shoulder).normalize_or_zero()) * short / lever.length_squared().max(1e-4))
        };
        let pulls: Vec3 = Side::BOTH.into_iter().filter_map(pull).sum();
        let total = (turned + pulls * 0.6).clamp_length_max(FURTHEST_REACH);
        spine.turn(total - turned, REACH);
        turned = total;
    }
}
