//! Reads from the devices what one frame says about the wearer's size, and whether they are standing.

use glam::Vec3;

use super::SizeEvidence;
use super::parameters::SIZE;
use crate::humanoid::{Limb, Side};
use crate::math::{Rigid, damp_factor, horizontal};

/// What one frame shows. Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Posture {
    /// The eye height that the wearer has if they are standing now.
    pub height: f32,
    /// The eye height that the arms are compared with. It is `height`, except in seated mode.
    stature: f32,
    /// Whether the head is level and has kept its height for a moment, as it does not in a bow, a bounce or a jump.
    pub is_steady: bool,
    pub is_jumping: bool,
    /// Whether the head has kept a walking pace for further than it goes in getting up from a chair.
    pub is_walking: bool,
    /// Whether tracked hips are as high as those of someone who stands at this height.
    pub has_standing_hips: bool,
    /// How far below the eyes the wrists are, if both arms hang.
    pub hanging_drop: Option<f32>,
    /// The distance between the wrists, if both are tracked.
    pub wrist_distance: Option<f32>,
    /// Whether the arms are held out to the sides.
    pub has_arms_spread: bool,
    /// Whether a wrist or the hips are so low, or the feet so high, that the wearer cannot be standing at this height.
    pub is_folded: bool,
}

impl Posture {
    /// Whether the arms hang or are spread, and are as long as those of someone who stands at this height.
    pub fn has_standing_arms(&self) -> bool {
        let hang = self.hanging_drop.is_some_and(|drop| SIZE.plausible_drops.contains(&(drop / self.stature)));
        hang || self.has_arms_spread
    }

    /// Whether anything shows that the wearer is standing at this height.
    pub fn shows_standing(&self) -> bool {
        self.is_walking || (!self.is_folded && (self.has_standing_hips || self.has_standing_arms()))
    }

    /// Whether standing is the likeliest reason for this height, for a wearer of whom nothing else is known.
    pub fn is_likely_standing(&self) -> bool {
        self.shows_standing() || (self.height > SIZE.min_standing_height && !self.is_folded)
    }
}

/// The smoothed movement of the head, which a single frame does not show.
#[derive(Clone, Copy, Debug, Default)]
pub struct PostureReader {
    /// The point that the head nods about, in the last frame.
    last_neck: Option<Vec3>,
    smoothed_height: f32,
    /// How much longer the head must keep its height before it counts as steady.
    unsteady_seconds: f32,
    /// How much longer the last take-off may keep the wearer in the air.
    jump_seconds: f32,
    velocity: Vec3,
    /// How far the head has gone since it last reached a walking pace.
    walked_metres: f32,
}

impl PostureReader {
    /// `floor` is the height of the floor in the evidence's space, and `upright` is the wearer's eye height above it as
    /// far as that is known. In seated mode, `standing` is their eye height when they stand.
    pub fn read(
        &mut self,
        evidence: &SizeEvidence,
        floor: f32,
        upright: f32,
        standing: Option<f32>,
        dt: f32,
    ) -> Posture {
        let neck = evidence.eyes * -SIZE.neck_to_eyes - Vec3::Y * floor;
        // This is where the eyes would be if the head were not nodding.
        let eyes_height = neck.y + SIZE.neck_to_eyes.y;
        self.follow_neck(neck, upright, dt);

        let speed = self.velocity.length();
        let has_walking_pace = SIZE.walking_speeds.contains(&speed);
        self.walked_metres = if has_walking_pace { self.walked_metres + speed * dt } else { 0.0 };
        let height = eyes_height / if has_walking_pace { SIZE.walking_share } else { SIZE.standing_share };
        let stature = standing.unwrap_or(height);
        let hips_share = evidence.hips.map(|hips| (hips.y - floor) / height);
        let is_level = (evidence.eyes.rotation * Vec3::Y).y > SIZE.min_level_cosine;

        let drop_of = |wrist: Rigid| eyes_height + floor - wrist.position.y;
        let reaches_too_low =
            evidence.wrists.into_iter().flatten().any(|wrist| drop_of(wrist) > SIZE.max_standing_reach * stature);
        let has_folded_legs = match (evidence.hips, evidence.ankles) {
            (Some(hips), [Some(left), Some(right)]) => hips.y - left.y.min(right.y) < SIZE.max_folded_legs * height,
            _ => false,
        };
        let mut posture = Posture {
            height,
            stature,
            is_steady: is_level && self.unsteady_seconds <= 0.0,
            is_jumping: self.jump_seconds > 0.0,
            is_walking: self.walked_metres > SIZE.min_walk,
            has_standing_hips: hips_share.is_some_and(|share| SIZE.standing_hips.contains(&share)),
            hanging_drop: None,
            wrist_distance: None,
            has_arms_spread: false,
            is_folded: reaches_too_low
                || has_folded_legs
                || hips_share.is_some_and(|share| share < SIZE.max_seated_hips),
        };
        if let [Some(left), Some(right)] = evidence.wrists {
            let distance = left.position.distance(right.position);
            let is_at_shoulders = |wrist: Rigid| SIZE.spread_drops.contains(&(drop_of(wrist) / stature));
            posture.wrist_distance = Some(distance);
            posture.has_arms_spread =
                is_at_shoulders(left) && is_at_shoulders(right) && SIZE.plausible_spans.contains(&(distance / stature));
            posture.hanging_drop =
                arms_hang([left, right], neck, stature).then(|| drop_of(left).midpoint(drop_of(right)));
        }
        posture
    }

    fn follow_neck(&mut self, neck: Vec3, upright: f32, dt: f32) {
        let Some(last_neck) = self.last_neck.replace(neck) else {
            self.smoothed_height = neck.y;
            return;
        };
        let velocity = (neck - last_neck) / dt.max(1e-3);
        self.velocity = self.velocity.lerp(horizontal(velocity), damp_factor(SIZE.velocity_half_life, dt));
        self.smoothed_height += (neck.y - self.smoothed_height) * damp_factor(SIZE.height_half_life, dt);

        let keeps_height = (neck.y - self.smoothed_height).abs() < SIZE.steady_share * neck.y;
        self.unsteady_seconds = if keeps_height { self.unsteady_seconds - dt } else { SIZE.steady_seconds };
        let takes_off = velocity.y > SIZE.take_off_speed && neck.y + SIZE.neck_to_eyes.y > upright;
        self.jump_seconds = if takes_off { SIZE.jump_seconds } else { self.jump_seconds - dt };
    }
}

/// Whether both arms hang beside the body, or swing there, of someone `height` tall at the eyes.
fn arms_hang(wrists: [Rigid; 2], neck: Vec3, height: f32) -> bool {
    let share_from_neck = |point: Vec3| horizontal(point - neck).length() / height;
    let hangs = |side: Side| {
        let wrist = wrists[side as usize];
        let fingers = wrist.rotation * Limb::Arm(side).axis();
        share_from_neck(wrist.position) < SIZE.max_hanging_distance && -fingers.y > SIZE.min_hanging_cosine
    };
    let midpoint = wrists[0].position.midpoint(wrists[1].position);
    Side::BOTH.into_iter().all(hangs) && share_from_neck(midpoint) < SIZE.max_hanging_offset
}
