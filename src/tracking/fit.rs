//! Sizes an avatar to the wearer, given the measurements of both. All lengths are in metres.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::math::damp_factor;

/// The bounds on the factor by which the avatar's arms may be lengthened or shortened.
const MIN_ARM_SCALE: f32 = 0.3;
const MAX_ARM_SCALE: f32 = 3.0;
/// The half-life with which the avatar changes size when the measurements change.
const EASING_HALF_LIFE: f32 = 0.2;
/// Easing ends when a value is this near its goal, so that the skeleton does not have to be resized in every frame.
const EASING_TOLERANCE: f32 = 1e-4;

/// What the avatar is scaled to match: the wearer's eye height, their arm span, both, or nothing. For both, the avatar
/// is scaled by height and then the length of its arms is changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FitMode {
    #[default]
    Height,
    Arms,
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
}

/// The size that an avatar is fitted to. Whatever has not been measured is filled in with a typical value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WearerSize {
    /// The wearer's true eye height when standing.
    pub(super) eye_height: f32,
    /// The distance from wrist to wrist, with the arms spread.
    pub(super) wrist_span: f32,
    /// The height in tracking space of the wearer's eyes when their back is straight. It differs from `eye_height` when
    /// they are seated, or when the runtime has the floor at the wrong height.
    pub(super) tracked_eye_height: f32,
    /// Whether `tracked_eye_height` was measured in seated mode, in which the avatar stands while the wearer sits.
    pub(super) seated: bool,
}

/// The changes that make an avatar and its wearer match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// The factor on the size of the whole avatar.
    pub scale: f32,
    /// A further factor on the length of its arms.
    pub arm_scale: f32,
    /// How far to raise tracking space, so that the eyes of an upright wearer are level with the standing avatar's.
    pub lift: f32,
}

impl Fit {
    pub(super) fn new(mode: FitMode, avatar: AvatarSize, wearer: WearerSize) -> Self {
        let height_scale = wearer.eye_height / avatar.eye_height;
        let scale = match mode {
            FitMode::None => return Self { scale: 1.0, arm_scale: 1.0, lift: 0.0 },
            FitMode::Height | FitMode::Both => height_scale,
            FitMode::Arms => wearer.wrist_span / avatar.wrist_span,
        };
        let arm_scale = if mode == FitMode::Both {
            // The arms alone make up the span that is missing, which is measured here at the avatar's own scale.
            let missing_span = wearer.wrist_span / height_scale - avatar.wrist_span;
            (1.0 + missing_span / avatar.total_arm_length).clamp(MIN_ARM_SCALE, MAX_ARM_SCALE)
        } else {
            1.0
        };
        Self { scale, arm_scale, lift: scale * avatar.eye_height - wearer.tracked_eye_height }
    }

    /// This fit after `dt` seconds of exponential smoothing towards `goal`.
    pub(super) fn eased_towards(self, goal: Self, dt: f32) -> Self {
        let ease = |from: f32, to: f32| {
            let gap = to - from;
            if gap.abs() < EASING_TOLERANCE { to } else { from + gap * damp_factor(EASING_HALF_LIFE, dt) }
        };
        Self {
            scale: ease(self.scale, goal.scale),
            arm_scale: ease(self.arm_scale, goal.arm_scale),
            lift: ease(self.lift, goal.lift),
        }
    }
}
