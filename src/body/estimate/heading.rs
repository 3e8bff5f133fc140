//! Estimates which way the chest and the feet face, from the head, the hands and the direction of travel.

use std::f32::consts::PI;

use glam::Vec3;

use crate::body::parameters;
use crate::math::{Ramp, Rigid, SpringDamper, facing, heading, wrap_angle, yaw_of};

parameters! {
    /// How the head, the hands and travel turn the chest and the feet. Angles are in radians.
    const HEADING: HeadingParameters {
        /// The half-life with which the chest follows its estimate.
        chest_half_life: f32 = 0.05,
        /// The half-life with which turning feet follow the chest.
        feet_half_life: f32 = 0.09,
        /// The twist of the chest at which the feet start to turn when only the head is tracked. It is wide, so that a
        /// glance leaves the feet alone.
        start_twist: f32 = 1.1,
        /// How much smaller that twist is when the hands show clearly where the chest faces.
        start_twist_hands_reduction: f32 = 0.55,
        /// The feet stop turning once the twist is below this and the chest is slow.
        stop_twist: f32 = 0.1,
        /// The chest is slow below this many radians a second.
        stop_speed: f32 = 0.4,
        /// How strongly the hands vote for a direction. The head's vote is 1.
        hands_vote: f32 = 1.6,
        /// How strongly each metre a second of walking votes for a direction.
        travel_vote: f32 = 3.0,
        /// How far the head's facing is believed, by its length, which shrinks as the head rolls onto its side.
        head_confidence: Ramp = Ramp::new(0.25, 0.6),
        /// Hands this far apart, in metres, count in full.
        full_spread: f32 = 0.4,
        /// How far a direction from the hands is believed, by its cosine to the head's. Crossed hands point behind the
        /// head.
        plausible: Ramp = Ramp::new(-0.55, -0.1),
        /// A higher speed than this, in metres a second, is no stronger evidence.
        full_speed: f32 = 1.5,
        /// How far travel counts, by its cosine to the line that the head faces along. The rest is a side step.
        along_facing: Ramp = Ramp::new(0.5, 0.85),
        /// How far the feet turn into sideways travel by thumbstick, by its speed in metres a second. Slower travel is
        /// done in side steps.
        strafing: Ramp = Ramp::new(0.5, 1.1),
        /// The share of the angle from the chest to that travel by which the feet turn.
        strafe_share: f32 = 0.8,
        /// The most that they turn by.
        max_strafe_turn: f32 = 1.2,
        /// Travel that is further round than this from the chest is walked backwards.
        start_backing: f32 = 2.0,
        /// Travel is walked forwards again within this angle.
        stop_backing: f32 = 1.75,
    }
}

/// The yaws of the chest and the feet, in radians. They are not wrapped, so they stay continuous through a spin.
#[derive(Clone, Copy, Debug, Default)]
pub struct Heading {
    pub chest: SpringDamper<f32>,
    pub feet: SpringDamper<f32>,
    /// Whether the feet are catching up with the chest.
    feet_turning: bool,
    /// Whether travel by thumbstick is being walked backwards.
    backing: bool,
}

/// The evidence for the heading, in tracking space.
pub struct HeadingCues {
    pub head: Rigid,
    pub wrists: [Option<Vec3>; 2],
    /// The body's velocity through the room, in metres a second.
    pub velocity: Vec3,
    /// The velocity that a thumbstick adds, in metres a second.
    pub stick_velocity: Vec3,
    /// Whether the wearer is walking, in the room or by thumbstick.
    pub walking: bool,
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
        Self { chest: SpringDamper::at(yaw), feet: SpringDamper::at(yaw), ..Self::default() }
    }

    /// Turns the chest towards its estimate. The feet follow only while walking or once the chest has twisted far.
    pub fn update(&mut self, cues: &HeadingCues, dt: f32) {
        let estimate = estimate_chest(cues, self.chest.value);
        let chest = self.chest.update(estimate.yaw, HEADING.chest_half_life, dt);

        let twist = (chest - self.feet.value).abs();
        let start_twist = HEADING.start_twist - HEADING.start_twist_hands_reduction * estimate.hands_confidence;
        let unfinished =
            self.feet_turning && (twist > HEADING.stop_twist || self.chest.velocity.abs() > HEADING.stop_speed);
        self.feet_turning = cues.walking || twist > start_twist || unfinished;

        let feet_goal = if self.feet_turning { chest + self.strafe_turn(cues.stick_velocity) } else { self.feet.value };
        self.feet.update(feet_goal, HEADING.feet_half_life, dt);
    }

    /// How far the feet turn away from the chest and into the travel of a thumbstick. Side steps are short, so at speed
    /// they would be frantic.
    fn strafe_turn(&mut self, stick_velocity: Vec3) -> f32 {
        let angle = wrap_angle(yaw_of(stick_velocity) - self.chest.value);
        self.backing = angle.abs() > if self.backing { HEADING.stop_backing } else { HEADING.start_backing };
        let turn = if self.backing { wrap_angle(angle + PI) } else { angle };
        let wanted = (turn * HEADING.strafe_share).clamp(-HEADING.max_strafe_turn, HEADING.max_strafe_turn);
        wanted * HEADING.strafing.at(stick_velocity.length())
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
    let head_confidence = HEADING.head_confidence.at(head_facing.length());
    let head_yaw = last_yaw + wrap_angle(yaw_of(head_facing) - last_yaw) * head_confidence;
    let forward = heading(head_yaw);

    let hands = hands_direction(cues, forward) * head_confidence;
    let travel = travel_direction(cues.velocity, forward);
    let walking_weight = if cues.walking { 1.0 } else { 0.0 };
    let direction = forward + hands * HEADING.hands_vote + travel * HEADING.travel_vote * walking_weight;

    let from_head = wrap_angle(yaw_of(direction) - head_yaw);
    ChestEstimate { yaw: head_yaw + from_head, hands_confidence: hands.length() }
}

/// The horizontal direction that the hands suggest, longer the clearer it is. It is zero unless both are tracked.
/// `forward` is the unit vector that the head faces along.
fn hands_direction(cues: &HeadingCues, forward: Vec3) -> Vec3 {
    let [Some(left), Some(right)] = cues.wrists else { return Vec3::ZERO };
    // Hands stay on either side of the body, so the chest faces at right angles to the line between them.
    let square_to_hands = ((left - right).cross(Vec3::Y) / HEADING.full_spread).clamp_length_max(1.0);
    square_to_hands * HEADING.plausible.at(square_to_hands.normalize_or_zero().dot(forward))
}

/// The direction that travel suggests, scaled by the speed. People mostly walk along the line that they face, so
/// walking backwards is reversed, and a side step counts for nothing.
fn travel_direction(velocity: Vec3, forward: Vec3) -> Vec3 {
    let cosine = velocity.normalize_or_zero().dot(forward);
    velocity.clamp_length_max(HEADING.full_speed) * cosine.signum() * HEADING.along_facing.at(cosine.abs())
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    /// Someone who stands facing +Z, with their hands not tracked.
    const STANDING: HeadingCues = HeadingCues {
        head: Rigid::IDENTITY,
        wrists: [None; 2],
        velocity: Vec3::ZERO,
        stick_velocity: Vec3::ZERO,
        walking: false,
    };

    /// The heading in each frame of two seconds, starting from [`STANDING`]. `cues` is given the time.
    fn follow(cues: impl Fn(f32) -> HeadingCues) -> Vec<Heading> {
        let mut heading = Heading::new(&STANDING);
        let step = |frame: u8| {
            heading.update(&cues(f32::from(frame) / 100.0), 0.01);
            heading
        };
        (0..200).map(step).collect()
    }

    #[test]
    fn crossed_hands_do_not_turn_the_chest_round() {
        let crossed = [Some(Vec3::new(-0.2, -0.3, 0.25)), Some(Vec3::new(0.2, -0.3, 0.2))];
        let chest = follow(|_| HeadingCues { wrists: crossed, ..STANDING })[199].chest.value;
        assert!(chest.abs() < 0.05, "{chest}");
    }

    #[test]
    fn a_head_on_its_side_that_nods_does_not_turn_the_chest() {
        let head = Rigid::new(Vec3::ZERO, Quat::from_rotation_z(1.55) * Quat::from_rotation_x(0.8));
        let chest = follow(|_| HeadingCues { head, ..STANDING })[199].chest.value;
        assert!(chest.abs() < 0.05, "{chest}");
    }

    #[test]
    fn a_stick_that_wavers_between_strafing_and_backing_does_not_swing_the_feet() {
        let wavering = |time: f32| heading(HEADING.start_backing + 0.05 * (10.0 * time).sin()) * 1.5;
        let headings = follow(|time| HeadingCues { stick_velocity: wavering(time), walking: true, ..STANDING });
        assert!(headings[100..].iter().all(|heading| (heading.feet.value - headings[100].feet.value).abs() < 0.15));
    }
}
