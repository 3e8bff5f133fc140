//! Where the wearer stands in their room, and whether they are leaning or walking.

use glam::{Quat, Vec3};

use super::arm_swing::ArmSwing;
use super::heading::{Cues, Heading};
use super::resting::{HeadCues, Resting, Support};
use crate::humanoid::{Bone, ScaledSkeleton};
use crate::math::{Rigid, SpringDamper, damp_factor, facing, horizontal, smoothstep, wrap, yaw_of};

/// How the body was last posed, relative to the stance.
#[derive(Clone, Copy, Debug, Default)]
pub struct Balance {
    /// Where the animation has the head joint.
    pub head: Vec3,
    /// How far IK moved the hips from where the animation has them.
    pub hips_shift: Vec3,
}

/// All in tracking space.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    /// On the floor, between the feet.
    pub position: Vec3,
    pub heading: Heading,
    pub resting: Resting,
    pub walking: bool,
    pub arm_swing: ArmSwing,
    /// How sure it is that the wearer is only leaning, and that they are not moving at all but for a turn of the head.
    pub leaning: f32,
    pub still: f32,
    /// Holding still on their feet, lower than any chair.
    pub squatting: bool,
    /// Of the body through the room; zero while it only leans.
    pub velocity: SpringDamper<Vec3>,
    /// How far the head is below its recent standing height.
    pub drop: f32,
    /// How far the head is taken to be from over the hips, because it is both lowered and tipped that way.
    pub stoop: Vec3,
    /// The head joint.
    pub head: Rigid,
    head_velocities: [Vec3; 2],
    tall: f32,
    /// How far forward the head has gone since it was last at standing height, and the most that that has been.
    descent: [f32; 2],
    slow_for: f32,
}

impl Stance {
    pub fn new(skeleton: &ScaledSkeleton, head: Rigid, wrists: [Option<Vec3>; 2]) -> Self {
        let heading = Heading::start(&Cues { head, wrists, velocity: Vec3::ZERO, walking: false, upright: 1.0 });
        let over_feet = Quat::from_rotation_y(heading.feet.value) * skeleton.rest[Bone::Head];
        let mut stance = Self {
            position: horizontal(head.position - over_feet),
            heading,
            resting: Resting::default(),
            walking: false,
            velocity: SpringDamper::default(),
            drop: 0.0,
            stoop: Vec3::ZERO,
            head,
            head_velocities: [Vec3::ZERO; 2],
            tall: 0.0,
            leaning: 0.0,
            still: 1.0,
            squatting: false,
            descent: [0.0; 2],
            arm_swing: ArmSwing::default(),
            slow_for: 0.0,
        };
        stance.resting = Resting::start(HeadCues { speed: f32::MAX, ..stance.head_cues(skeleton) });
        stance
    }

    pub fn root(&self) -> Rigid {
        Rigid::upright(self.position, self.heading.feet.value)
    }

    /// The level move and turn that take the last head to `head`.
    pub fn jump_to(&self, head: Rigid) -> Rigid {
        let yaw = wrap(yaw_of(facing(head.rotation)) - yaw_of(facing(self.head.rotation)));
        Rigid::upright(horizontal(head.position - self.head.position), 0.0) * Rigid::turn_about(self.head.position, yaw)
    }

    /// Takes `by` as a change of space, and not as a movement.
    pub fn rebase(&mut self, by: Rigid) {
        (self.position, self.head) = (by * self.position, by * self.head);
        self.heading.turn(yaw_of(by.rotation * Vec3::Z));
        (self.velocity, self.head_velocities) = Default::default();
    }

    pub fn update(
        &mut self,
        skeleton: &ScaledSkeleton,
        head: Rigid,
        wrists: [Option<Vec3>; 2],
        balance: Balance,
        stick: bool,
        dt: f32,
    ) {
        // A head turns about some point between the eyes and the base of the neck. What moves that point is the body.
        let ends = [skeleton.eyes(), -skeleton.offsets[Bone::Head]];
        if dt > 0.0 {
            for (velocity, end) in self.head_velocities.iter_mut().zip(ends) {
                *velocity = velocity.lerp((head * end - self.head * end) / dt, damp_factor(0.04, dt));
            }
        }
        self.head = head;
        let head_velocity = horizontal(least_between(self.head_velocities));
        let forward = self.root().rotation * Vec3::Z;
        let apart = wrists[0].zip(wrists[1]).map(|(left, right)| (right - left).dot(forward) / skeleton.leg_length());
        self.arm_swing.update(apart, dt);
        let height = ends.iter().map(|&end| (head * end).y - end.y).fold(f32::MIN, f32::max);
        let standing = skeleton.rest[Bone::Head].y;
        self.tall = (self.tall - 0.01 * dt * (1.0 - self.leaning)).max(height).clamp(0.96 * standing, standing);
        self.drop = (self.tall - height).max(0.0);
        let ahead = self.descent[0] + head_velocity.dot(forward) * dt;
        self.descent = if height < 0.94 * standing { [ahead, ahead.max(self.descent[1])] } else { [0.0; 2] };

        let (walking, upright) = (self.walking || stick, smoothstep(0.3, 0.55, height / standing));
        self.heading.update(&Cues { head, wrists, velocity: self.velocity.value, walking, upright }, dt);
        self.resting.update(self.head_cues(skeleton), dt);

        let (root, trunk, crown) = (self.root(), trunk_length(skeleton), horizontal(head.rotation * Vec3::Y));
        let stoop = crown / crown.length().max(0.5) * bow(trunk, self.drop - 0.025 * trunk).min(0.6 * trunk) * 0.6;
        self.stoop = self.stoop.lerp(stoop, damp_factor(0.08, dt));
        // The hips go back by the rest of it.
        let balanced = root * balance.head + self.stoop * 0.6 * f32::from(self.resting.support == Support::Feet);
        let away = horizontal(head.position - balanced);
        match self.resting.support {
            Support::Feet => {
                let from =
                    |point: Vec3| least_between(ends.map(|end| horizontal(head * end - point - root.rotation * end)));
                let lean = least_between([root * balance.head, balanced].map(from));
                self.stand(skeleton, lean, away, head_velocity, stick, dt);
            }
            Support::SittingOnChair => {
                // The lower the seat, the further out the feet are.
                let out = forward * skeleton.leg_length() * 0.32 * smoothstep(-0.1, 0.25, self.drop / standing);
                self.position += (away + out) * damp_factor(0.3, dt);
                if stick || self.descent[1] - self.descent[0] > 0.6 * standing || self.descent[0] > 0.6 * standing {
                    (self.resting, self.descent) = Default::default();
                }
            }
            _ => self.position += root.rotation * horizontal(balance.hips_shift) * damp_factor(0.15, dt),
        }
        self.walking &= self.resting.support == Support::Feet;
        if self.walking || self.resting.support != Support::Feet {
            self.leaning = (self.leaning - 6.0 * dt).max(0.0);
        }
        let motion = least_between(self.head_velocities).length() / standing + 0.1 * self.heading.feet.velocity.abs();
        self.still = smoothstep(0.09, 0.04, motion).min(self.still + 1.5 * dt);
        let low = if self.squatting { height < 0.75 * standing } else { height < 0.68 * standing && self.still == 1.0 };
        self.squatting = low && self.resting.support == Support::Feet;
        let reach = horizontal(head.position - self.position);
        self.position += reach - reach.clamp_length_max(0.6 * standing);
        self.velocity.follow(head_velocity * f32::from(self.walking), 0.05, dt);
    }

    /// `away` is the head from its place over the feet, and `lean` is the part of that which no nod explains.
    fn stand(&mut self, skeleton: &ScaledSkeleton, lean: Vec3, away: Vec3, velocity: Vec3, stick: bool, dt: f32) {
        let (trunk, speed) = (trunk_length(skeleton), velocity.length());
        // A lean lowers the head and a step does not, so the drop says how far the head may go without the feet.

        let forwards = lean.normalize_or_zero().dot(self.root().rotation * Vec3::Z);
        let explained = bow(trunk, self.drop) * (0.6 + 0.2 * forwards.max(0.0));
        let sway = trunk * (0.23 - 0.14 * smoothstep(0.2, 0.6, speed));

        self.slow_for = if speed < 0.3 * trunk { self.slow_for + dt } else { 0.0 };
        // Straightening up is no more a step than leaning was.
        if lean.length() > sway + explained && lean.dot(velocity) >= 0.0 {
            (self.walking, self.slow_for) = (true, 0.0);
        }
        self.walking &= self.slow_for < 0.12;
        if self.walking || stick {
            self.position += velocity * dt + (away - velocity * dt) * damp_factor(0.1, dt);
        } else {
            // No one stays off balance for long.
            let tipped = smoothstep(0.0, 0.4, (self.head.rotation * Vec3::Y).dot(lean.normalize_or_zero()));
            let leaning = smoothstep(0.25, 0.6, tipped)
                * smoothstep(0.04 * trunk, 0.1 * trunk, lean.length() + self.stoop.length());
            self.leaning = leaning.max(self.leaning - dt);
            let held = explained * (0.6 + 0.4 * tipped) + 0.03 * trunk;
            self.position += (lean - lean.clamp_length_max(held)) * damp_factor(0.6, dt);
        }
        let left_behind = lean - lean.clamp_length_max(0.5 * trunk + explained);
        self.position += left_behind;
    }

    fn head_cues(&self, skeleton: &ScaledSkeleton) -> HeadCues {
        let standing = skeleton.eye_height();
        HeadCues {
            height: (self.head * skeleton.eyes()).y / standing,
            ahead: self.descent[0] / standing,
            retreat: (self.descent[1] - self.descent[0]) / standing,
            bowed: -(self.head.rotation * Vec3::Z).y,
            speed: least_between(self.head_velocities).length() / standing,
        }
    }
}

fn trunk_length(skeleton: &ScaledSkeleton) -> f32 {
    skeleton.rest[Bone::Head].distance(skeleton.rest[Bone::Hips])
}

/// How far out a head is that has come down by `drop` through a bow alone.
fn bow(trunk: f32, drop: f32) -> f32 {
    (trunk.powi(2) - (trunk - drop.clamp(0.0, trunk)).powi(2)).sqrt()
}

/// The shortest vector on the line between two.
fn least_between([from, to]: [Vec3; 2]) -> Vec3 {
    from.lerp(to, (from.dot(from - to) / from.distance_squared(to).max(1e-12)).clamp(0.0, 1.0))
}
