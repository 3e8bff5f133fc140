//! Sizes an avatar to the wearer, given the measurements of both. All lengths are in metres.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::math::{damp_factor, move_towards};

/// The bounds on the factor by which the avatar's arms may be lengthened or shortened.
const MIN_ARM_SCALE: f32 = 0.3;
const MAX_ARM_SCALE: f32 = 3.0;
/// To make hanging arms straighter, the arms may be shorter than the span asks for by up to this factor. They stretch
/// by as much when they are spread.
const MIN_SHARE_OF_SPAN: f32 = 0.96;
/// The distance between a person's shoulder joints, as a share of their eye height. Narrower shoulders are widened
/// towards it, by up to this share of the clavicles' length, so that the arms hang as the wearer's do.
const SHOULDER_WIDTH: f32 = 0.22;
const MAX_CLAVICLE_GROWTH: f32 = 0.2;
/// A hanging wrist is this share of the arm's length below the shoulder.
const HANGING_REACH: f32 = 0.985;
/// The half-life with which the avatar changes size when the measurements change. It is short, so that the feet of a
/// wearer who is found to be taller do not dangle.
const EASING_HALF_LIFE: f32 = 0.06;
/// The fastest that a value of the fit changes, per second.
const MAX_EASING_SPEED: f32 = 0.6;
/// Easing ends when a value is this near its goal, so that the skeleton does not have to be resized in every frame.
const EASING_TOLERANCE: f32 = 1e-4;
/// A fit whose values are all within this of another's is not worth changing to.
const NEGLIGIBLE_CHANGE: f32 = 0.003;

/// What the avatar is scaled to match: the wearer's eye height, their arm span, both, or nothing. For both, the avatar
/// is scaled by height and then the length of its arms is changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FitMode {
    Height,
    Arms,
    #[default]
    Both,
    None,
}

/// The size of an avatar before it is fitted.
#[derive(Clone, Copy, Debug)]
pub struct AvatarSize {
    pub eye_height: f32,
    /// The distance from wrist to wrist, with the arms spread.
    pub wrist_span: f32,
    /// The lengths of the two arms added together, which is the part of `wrist_span` that can be changed.
    pub total_arm_length: f32,
    /// The distance between the shoulder joints, and the part of it that the two clavicles make up.
    pub shoulder_width: f32,
    pub clavicles_width: f32,
    /// How far the shoulder joints are below the eyes.
    pub shoulder_drop: f32,
    /// The factor by which the scene's proportions have lengthened the arms. It is kept when the arms are fitted.
    pub arm_proportion: f32,
}

/// The size that an avatar is fitted to. Whatever has not been measured is filled in with a typical value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WearerSize {
    /// The wearer's true eye height when standing.
    pub eye_height: f32,
    /// The distance from wrist to wrist, with the arms spread.
    pub wrist_span: f32,
    /// How far below the eyes the wrists of hanging arms are, if that has been seen.
    pub wrist_drop: Option<f32>,
    /// The height in tracking space of the wearer's eyes when their back is straight. It differs from `eye_height` when
    /// they are seated, or when the runtime has the floor at the wrong height.
    pub tracked_eye_height: f32,
    /// Whether `tracked_eye_height` was measured in seated mode, in which the avatar stands while the wearer sits.
    pub seated: bool,
}

impl WearerSize {
    /// This size for a wearer whose eyes are `metres` higher, and whose arms are longer in proportion.
    pub fn grown_by(self, metres: f32) -> Self {
        let factor = 1.0 + metres / self.eye_height;
        Self {
            eye_height: self.eye_height + metres,
            wrist_span: self.wrist_span * factor,
            wrist_drop: self.wrist_drop.map(|drop| drop * factor),
            tracked_eye_height: self.tracked_eye_height + metres,
            seated: self.seated,
        }
    }
}

/// The changes that make an avatar and its wearer match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The factor on the size of the whole avatar.
    pub scale: f32,
    /// A further factor on the length of its arms.
    pub arm_scale: f32,
    /// A further factor on the length of its clavicles.
    pub clavicle_scale: f32,
    /// How far to raise tracking space, so that the eyes of an upright wearer are level with the standing avatar's.
    pub lift: f32,
}

impl Fit {
    pub fn new(mode: FitMode, avatar: AvatarSize, wearer: WearerSize) -> Self {
        let height_scale = wearer.eye_height / avatar.eye_height;
        let scale = match mode {
            FitMode::None => return Self { scale: 1.0, arm_scale: 1.0, clavicle_scale: 1.0, lift: 0.0 },
            FitMode::Height | FitMode::Both => height_scale,
            FitMode::Arms => wearer.wrist_span / avatar.wrist_span,
        };
        let [arm_scale, clavicle_scale] = if mode == FitMode::Both { reach_scales(avatar, wearer) } else { [1.0; 2] };
        Self { scale, arm_scale, clavicle_scale, lift: scale * avatar.eye_height - wearer.tracked_eye_height }
    }

    /// Whether this fit is so like `other` that changing from one to the other would not show.
    pub fn is_near(self, other: Self) -> bool {
        let changes = [self.scale / other.scale - 1.0, self.arm_scale / other.arm_scale - 1.0, self.lift - other.lift];
        changes.iter().all(|change| change.abs() < NEGLIGIBLE_CHANGE)
    }

    /// This fit after `dt` seconds of exponential smoothing towards `goal`.
    pub fn eased_towards(self, goal: Self, dt: f32) -> Self {
        let ease = |from: f32, to: f32, unit: f32| {
            let gap = (to - from) / unit;
            let step = (gap.abs() * damp_factor(EASING_HALF_LIFE, dt)).min(MAX_EASING_SPEED * dt);
            if gap.abs() < EASING_TOLERANCE { to } else { move_towards(from, to, step * unit) }
        };
        Self {
            scale: ease(self.scale, goal.scale, self.scale),
            arm_scale: ease(self.arm_scale, goal.arm_scale, self.arm_scale),
            clavicle_scale: ease(self.clavicle_scale, goal.clavicle_scale, 1.0),
            lift: ease(self.lift, goal.lift, 1.0),
        }
    }
}

/// The factors on the arms and on the clavicles that let an avatar of the wearer's height reach where the wearer does.
fn reach_scales(avatar: AvatarSize, wearer: WearerSize) -> [f32; 2] {
    // Lengths here are at the avatar's own scale, and are those of the two arms together.
    let to_avatar = avatar.eye_height / wearer.eye_height;
    let missing_width = SHOULDER_WIDTH * avatar.eye_height - avatar.shoulder_width;
    let widening = missing_width.clamp(0.0, MAX_CLAVICLE_GROWTH * avatar.clavicles_width);
    let for_span = avatar.total_arm_length + wearer.wrist_span * to_avatar - avatar.wrist_span - widening;
    let for_hanging = wearer.wrist_drop.map(|drop| 2.0 * (drop * to_avatar - avatar.shoulder_drop) / HANGING_REACH);
    let length = for_hanging.unwrap_or(for_span).min(for_span).max(MIN_SHARE_OF_SPAN * for_span);
    let arm_scale = (length / avatar.total_arm_length * avatar.arm_proportion).clamp(MIN_ARM_SCALE, MAX_ARM_SCALE);
    [arm_scale, 1.0 + widening / avatar.clavicles_width.max(1e-3)]
}
