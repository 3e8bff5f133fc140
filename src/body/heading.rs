//! Which way the body faces, from head, hands and travel.

use glam::Vec3;

use crate::math::{Rigid, SpringDamper, facing, heading, horizontal, smoothstep, wrap, yaw_of};

/// The furthest that the head turns from the chest, and the chest from the feet.
const NECK_RANGE: f32 = 1.45;
const WAIST_RANGE: f32 = 1.2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Heading {
    /// Yaws, which are not wrapped.
    pub chest: SpringDamper<f32>,
    pub feet: SpringDamper<f32>,
    turning: bool,
}

/// What is known of the body, with positions in any one space.
pub struct Cues {
    pub head: Rigid,
    pub wrists: [Option<Vec3>; 2],
    /// Through the room.
    pub velocity: Vec3,
    pub walking: bool,
    /// 1 on its feet, and 0 with the head near the floor.
    pub upright: f32,
}

impl Heading {
    pub fn start(cues: &Cues) -> Self {
        let mut heading = Self { chest: SpringDamper::at(yaw_of(facing(cues.head.rotation))), ..Self::default() };
        let yaw = heading.estimate(cues).0;
        (heading.chest, heading.feet) = (SpringDamper::at(yaw), SpringDamper::at(yaw));
        heading
    }

    pub fn update(&mut self, cues: &Cues, dt: f32) {
        let (goal, hands) = self.estimate(cues);
        let chest = self.chest.follow(goal, 0.05, dt);
        // A glance leaves the feet alone. With only the head to go by, a glance may be a wide one.
        let slack = 1.1 - 0.55 * hands;
        let twist = (chest - self.feet.value).abs();
        self.turning =
            cues.walking || twist > slack || (self.turning && (twist > 0.1 || self.chest.velocity.abs() > 0.4));
        self.feet.follow(if self.turning { chest } else { self.feet.value }, 0.09, dt);
        self.feet.value = self.feet.value.clamp(chest - WAIST_RANGE, chest + WAIST_RANGE);
    }

    pub fn turn(&mut self, yaw: f32) {
        self.chest.value += yaw;
        self.feet.value += yaw;
    }

    /// The chest's yaw, and how much the hands had to say in it.
    fn estimate(&self, cues: &Cues) -> (f32, f32) {
        let looking = facing(cues.head.rotation);
        // A head on its side faces nowhere, and the body keeps the heading that it had.
        let sure = smoothstep(0.25, 0.6, looking.length());
        let head = self.chest.value + wrap(yaw_of(looking) - self.chest.value) * sure;
        let forward = heading(head);
        let plausible =
            |direction: Vec3| direction * smoothstep(-0.55, -0.1, direction.normalize_or_zero().dot(forward));

        let mut hands = Vec3::ZERO;
        if let [Some(left), Some(right)] = cues.wrists {
            // Hands stay either side of the body, and are more often in front of it than behind.
            let (across, ahead) =
                ((left - right).cross(Vec3::Y), horizontal(left.midpoint(right) - cues.head.position));
            let both_ahead = smoothstep(0.12, 0.35, ahead.length()) * cues.upright;
            hands = plausible((across / 0.4).clamp_length_max(1.0)) + plausible(ahead.normalize_or_zero()) * both_ahead;
        }
        let hands = hands.clamp_length_max(1.0) * sure;
        // People mostly walk along the line that they face, forwards or backwards.
        let along = cues.velocity.normalize_or_zero().dot(forward);
        let travel = cues.velocity.clamp_length_max(1.5) * along.signum() * smoothstep(0.5, 0.85, along.abs());
        let direction = forward + hands * 1.6 + travel * 3.0 * f32::from(cues.walking);
        (head + wrap(yaw_of(direction) - head).clamp(-NECK_RANGE, NECK_RANGE), hands.length())
    }
}
