//! Estimates which way the chest and the feet face, from the head, the hands and the direction of travel.

use glam::Vec3;

use crate::math::{Rigid, SpringDamper, facing, heading, horizontal, smoothstep, wrap_angle, yaw_of};

/// The furthest that the head turns from the chest, and the chest from the feet, in radians.
const NECK_RANGE: f32 = 1.45;
const WAIST_RANGE: f32 = 1.2;

const CHEST_HALF_LIFE: f32 = 0.05;
const FEET_HALF_LIFE: f32 = 0.09;

/// The twist of the chest, in radians, at which the feet start to turn when only the head is tracked. It is wide, so
/// that a glance leaves the feet alone.
const START_TWIST: f32 = 1.1;
/// How much smaller that twist is when the hands show clearly where the chest faces.
const START_TWIST_HANDS_REDUCTION: f32 = 0.55;
/// The feet stop turning once the twist, in radians, and the chest's speed, in radians a second, are below these.
const STOP_TWIST: f32 = 0.1;
const STOP_SPEED: f32 = 0.4;

/// How strongly the hands, and each metre a second of walking, vote for a direction. The head's vote is 1.
const HANDS_VOTE: f32 = 1.6;
const TRAVEL_VOTE: f32 = 3.0;

/// The yaws of the chest and the feet, in radians. They are not wrapped, so they stay continuous through a spin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heading {
    pub chest: SpringDamper<f32>,
    pub feet: SpringDamper<f32>,
    /// Whether the feet are catching up with the chest.
    feet_turning: bool,
}

/// The evidence for the heading, in tracking space.
pub struct HeadingCues {
    pub head: Rigid,
    pub wrists: [Option<Vec3>; 2],
    /// The body's velocity through the room, in metres a second.
    pub velocity: Vec3,
    /// Whether the wearer is walking, in the room or by thumbstick.
    pub walking: bool,
    /// 1 while the wearer is on their feet, and 0 with the head near the floor.
    pub upright: f32,
}

/// One frame's unsmoothed estimate of where the chest faces.
struct ChestEstimate {
    yaw: f32,
    /// How clearly the hands showed a direction, from 0 to 1.
    hands_confidence: f32,
}

impl Heading {
    /// Starts with the chest and the feet both facing as `cues` suggest.
    pub fn new(cues: &HeadingCues) -> Self {
        let head_yaw = yaw_of(facing(cues.head.rotation));
        let yaw = estimate_chest(cues, head_yaw).yaw;
        Self { chest: SpringDamper::at(yaw), feet: SpringDamper::at(yaw), feet_turning: false }
    }

    /// Turns the chest towards its estimate. The feet follow only while walking or once the chest has twisted far.
    pub fn update(&mut self, cues: &HeadingCues, dt: f32) {
        let estimate = estimate_chest(cues, self.chest.value);
        let chest = self.chest.update(estimate.yaw, CHEST_HALF_LIFE, dt);

        let twist = (chest - self.feet.value).abs();
        let start_twist = START_TWIST - START_TWIST_HANDS_REDUCTION * estimate.hands_confidence;
        let unfinished = self.feet_turning && (twist > STOP_TWIST || self.chest.velocity.abs() > STOP_SPEED);
        self.feet_turning = cues.walking || twist > start_twist || unfinished;

        let feet_goal = if self.feet_turning { chest } else { self.feet.value };
        self.feet.update(feet_goal, FEET_HALF_LIFE, dt);
        self.feet.value = self.feet.value.clamp(chest - WAIST_RANGE, chest + WAIST_RANGE);
    }

    /// Adds `yaw` to both yaws at once, with no smoothing.
    pub fn turn(&mut self, yaw: f32) {
        self.chest.value += yaw;
        self.feet.value += yaw;
    }
}

/// Sums the directions that the head, the hands and travel vote for. The yaw is unwrapped to lie near `last_yaw`.
fn estimate_chest(cues: &HeadingCues, last_yaw: f32) -> ChestEstimate {
    // `facing` shortens as the head rolls onto its side. Such a head faces nowhere, so the chest keeps its last yaw.
    let head_facing = facing(cues.head.rotation);
    let head_confidence = smoothstep(0.25, 0.6, head_facing.length());
    let head_yaw = last_yaw + wrap_angle(yaw_of(head_facing) - last_yaw) * head_confidence;
    let forward = heading(head_yaw);

    let hands = hands_direction(cues, forward).clamp_length_max(1.0) * head_confidence;
    let travel = travel_direction(cues.velocity, forward);
    let walking_weight = if cues.walking { 1.0 } else { 0.0 };
    let direction = forward + hands * HANDS_VOTE + travel * TRAVEL_VOTE * walking_weight;

    let from_head = wrap_angle(yaw_of(direction) - head_yaw).clamp(-NECK_RANGE, NECK_RANGE);
    ChestEstimate { yaw: head_yaw + from_head, hands_confidence: hands.length() }
}

/// The horizontal direction that the hands suggest, longer the clearer it is. It is zero unless both are tracked.
/// `forward` is the unit vector that the head faces along.
fn hands_direction(cues: &HeadingCues, forward: Vec3) -> Vec3 {
    /// Hands this far apart, in metres, count in full.
    const FULL_SPREAD: f32 = 0.4;

    let [Some(left), Some(right)] = cues.wrists else { return Vec3::ZERO };
    // A direction that points behind the head, as crossed hands give, fades out between about 95° and 125°.
    let if_plausible = |direction: Vec3| {
        let cosine = direction.normalize_or_zero().dot(forward);
        direction * smoothstep(-0.55, -0.1, cosine)
    };
    // Hands stay on either side of the body, so the chest faces at right angles to the line between them.
    let square_to_hands = ((left - right).cross(Vec3::Y) / FULL_SPREAD).clamp_length_max(1.0);
    // Hands that are held out, from 12 cm and fully at 35 cm, are more often in front of the body than behind it.
    let towards_hands = horizontal(left.midpoint(right) - cues.head.position);
    let held_out = smoothstep(0.12, 0.35, towards_hands.length()) * cues.upright;
    if_plausible(square_to_hands) + if_plausible(towards_hands.normalize_or_zero()) * held_out
}

/// The direction that travel suggests, scaled by the speed. People mostly walk along the line that they face, so
/// walking backwards is reversed, and travel more than 60° off that line is a side step and counts for nothing.
fn travel_direction(velocity: Vec3, forward: Vec3) -> Vec3 {
    /// A higher speed than this, in metres a second, is no stronger evidence.
    const FULL_SPEED: f32 = 1.5;

    let cosine = velocity.normalize_or_zero().dot(forward);
    velocity.clamp_length_max(FULL_SPEED) * cosine.signum() * smoothstep(0.5, 0.85, cosine.abs())
}
