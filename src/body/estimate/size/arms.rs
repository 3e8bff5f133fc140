//! Measures the wearer's arms, from how low their wrists hang and how far apart they get.

use super::parameters::SIZE;
use super::posture::Posture;
use super::upper_mean::UpperMean;

/// What has been seen of one wearer's arms, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct ArmEstimate {
    hanging_drop: Option<UpperMean>,
    /// The greatest distance between the wrists while the arms were spread.
    pub spread_span: Option<f32>,
}

impl ArmEstimate {
    /// Adds a frame in which the wearer is upright.
    pub fn observe(&mut self, posture: &Posture, dt: f32) {
        if let Some(drop) = posture.hanging_drop.filter(|_| posture.has_standing_arms()) {
            self.hanging_drop.get_or_insert(UpperMean::new(drop)).add(drop, dt);
        }
        if posture.has_arms_spread && posture.wrist_distance > self.spread_span {
            self.spread_span = posture.wrist_distance;
        }
    }

    /// How far below the eyes the wrists of hanging arms are, if the arms have been seen to hang.
    pub fn drop(&self) -> Option<f32> {
        self.hanging_drop.map(|drop| drop.value)
    }

    /// The span that is likely for a wearer of `eye_height` who has not spread their arms.
    pub fn guessed_span(&self, eye_height: f32) -> f32 {
        let extra_drop = self.drop().map_or(0.0, |drop| drop / eye_height - SIZE.typical_drop);
        let share = SIZE.typical_span + SIZE.span_per_drop * extra_drop;
        eye_height * share.clamp(SIZE.guessed_spans.start, SIZE.guessed_spans.end)
    }
}
