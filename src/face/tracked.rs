//! The wearer's tracked face: fades it in and out with its tracker, and finds the nearest expressions for an avatar
//! that lacks ARKit's shapes.

use glam::{Vec2, Vec3};
use strum::{EnumCount, VariantArray};

use super::expression::{ExpressionKind, ExpressionWeights};
use super::rotation_from_gaze_angles;
use crate::math::move_towards;
use crate::tracking::{FaceShape, FaceWeights};

/// How long a shape takes to fade in when its tracker is found, or out when it is lost.
const FADE_SECONDS: f32 = 0.15;
/// How far an eye turns, in radians, when a gaze shape has a weight of 1.
const FULL_GAZE_ANGLE: f32 = 0.52;

/// For an avatar that lacks a shape: the expression that stands in for it, and that expression's share of the weight.
const STAND_INS: [(FaceShape, ExpressionKind, f32); 14] = [
    (FaceShape::JawOpen, ExpressionKind::Aa, 1.0),
    (FaceShape::MouthClose, ExpressionKind::Aa, -1.0),
    (FaceShape::MouthFunnel, ExpressionKind::Oh, 1.0),
    (FaceShape::MouthPucker, ExpressionKind::Ou, 1.0),
    (FaceShape::MouthStretchLeft, ExpressionKind::Ih, 0.5),
    (FaceShape::MouthStretchRight, ExpressionKind::Ih, 0.5),
    (FaceShape::MouthLowerDownLeft, ExpressionKind::Ee, 0.25),
    (FaceShape::MouthLowerDownRight, ExpressionKind::Ee, 0.25),
    (FaceShape::MouthSmileLeft, ExpressionKind::Happy, 0.5),
    (FaceShape::MouthSmileRight, ExpressionKind::Happy, 0.5),
    (FaceShape::EyeWideLeft, ExpressionKind::Wide, 0.25),
    (FaceShape::EyeWideRight, ExpressionKind::Wide, 0.25),
    (FaceShape::EyeBlinkLeft, ExpressionKind::BlinkLeft, 1.0),
    (FaceShape::EyeBlinkRight, ExpressionKind::BlinkRight, 1.0),
];

/// Both arrays are indexed by [`FaceShape`], and hold numbers from 0 to 1.
pub struct TrackedFace {
    /// The weights to show. They are the tracker's own, except during a fade.
    pub weights: [f32; FaceShape::COUNT],
    /// How far each shape's tracker has faded in.
    presence: [f32; FaceShape::COUNT],
    /// Whether any time has passed. A face that is tracked from the start needs no fade.
    has_started: bool,
    /// Whether any shape is tracked, or has yet to fade out.
    pub is_active: bool,
}

impl TrackedFace {
    pub fn new() -> Self {
        Self {
            weights: [0.0; FaceShape::COUNT],
            presence: [0.0; FaceShape::COUNT],
            has_started: false,
            is_active: false,
        }
    }

    pub fn update(&mut self, readings: Option<&FaceWeights>, dt: f32) {
        self.has_started |= dt > 0.0;
        if !self.is_active && !readings.is_some_and(FaceWeights::is_tracked) {
            return;
        }
        let step = if self.has_started { dt / FADE_SECONDS } else { 1.0 };
        for ((&shape, weight), presence) in FaceShape::VARIANTS.iter().zip(&mut self.weights).zip(&mut self.presence) {
            let reading = readings.and_then(|readings| readings[shape]);
            *presence = move_towards(*presence, f32::from(reading.is_some()), step);
            *weight = match reading {
                Some(reading) if *presence == 1.0 => reading,
                _ => move_towards(*weight, reading.unwrap_or(0.0), step),
            };
        }
        self.is_active = self.presence.iter().chain(&self.weights).any(|&value| value > 0.0);
    }

    /// How far the tracker has taken over the shapes that `is_in_group` picks, from 0 to 1.
    pub fn presence(&self, is_in_group: impl Fn(FaceShape) -> bool) -> f32 {
        if !self.is_active {
            return 0.0;
        }
        let group = FaceShape::VARIANTS.iter().filter(|&&shape| is_in_group(shape));
        group.map(|&shape| self.presence[shape as usize]).fold(0.0, f32::max)
    }

    /// The gaze that the shapes describe, as a unit vector in the head's space, if they are tracked.
    pub fn gaze(&self) -> Option<Vec3> {
        use FaceShape::*;
        let mean = |left_eye: FaceShape, right_eye: FaceShape| {
            self.weights[left_eye as usize].midpoint(self.weights[right_eye as usize])
        };
        (self.presence(FaceShape::is_gaze) > 0.0).then(|| {
            let leftwards = mean(EyeLookOutLeft, EyeLookInRight) - mean(EyeLookInLeft, EyeLookOutRight);
            let downwards = mean(EyeLookDownLeft, EyeLookDownRight) - mean(EyeLookUpLeft, EyeLookUpRight);
            rotation_from_gaze_angles(Vec2::new(leftwards, downwards) * FULL_GAZE_ANGLE) * Vec3::Z
        })
    }
}

/// The expressions that come nearest to the shapes whose weights `weight_of` gives.
pub fn stand_ins(weight_of: impl Fn(FaceShape) -> f32) -> ExpressionWeights {
    let mut weights = ExpressionWeights::default();
    for (shape, kind, share) in STAND_INS {
        weights[kind as usize] += weight_of(shape) * share;
    }
    weights = weights.map(|weight| weight.clamp(0.0, 1.0));
    // Each vowel is a whole mouth, so together they must not come to more than one.
    let vowels = &mut weights[..=ExpressionKind::Oh as usize];
    let total = vowels.iter().sum::<f32>().max(1.0);
    for vowel in vowels {
        *vowel /= total;
    }
    weights
}
