//! The 52 face shapes of Apple's ARKit, in which every face tracker's readings are expressed.

use std::ops::{Index, IndexMut};

use strum::{Display, EnumCount, VariantArray};

/// A resting weight is taken to be no more than this, so that a press in mid-blink leaves the lids able to move.
const MAX_RESTING_WEIGHT: f32 = 0.6;

/// One movement of a face. Left and right are the face's own. A shape is displayed in snake case, as in a take's
/// columns, and its `Debug` form is the name that "perfect sync" VRMs give it.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumCount, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[rustfmt::skip]
pub enum FaceShape {
    EyeBlinkLeft, EyeBlinkRight,
    EyeLookDownLeft, EyeLookDownRight, EyeLookInLeft, EyeLookInRight,
    EyeLookOutLeft, EyeLookOutRight, EyeLookUpLeft, EyeLookUpRight,
    EyeSquintLeft, EyeSquintRight, EyeWideLeft, EyeWideRight,
    BrowDownLeft, BrowDownRight, BrowInnerUp, BrowOuterUpLeft, BrowOuterUpRight,
    CheekPuff, CheekSquintLeft, CheekSquintRight, NoseSneerLeft, NoseSneerRight,
    JawForward, JawLeft, JawRight, JawOpen,
    MouthClose, MouthFunnel, MouthPucker, MouthLeft, MouthRight,
    MouthSmileLeft, MouthSmileRight, MouthFrownLeft, MouthFrownRight,
    MouthDimpleLeft, MouthDimpleRight, MouthStretchLeft, MouthStretchRight,
    MouthRollLower, MouthRollUpper, MouthShrugLower, MouthShrugUpper, MouthPressLeft, MouthPressRight,
    MouthLowerDownLeft, MouthLowerDownRight, MouthUpperUpLeft, MouthUpperUpRight,
    TongueOut,
}

impl FaceShape {
    pub fn is_blink(self) -> bool {
        matches!(self, Self::EyeBlinkLeft | Self::EyeBlinkRight)
    }

    /// Whether the shape turns an eye.
    pub fn is_gaze(self) -> bool {
        (Self::EyeLookDownLeft as usize..=Self::EyeLookUpRight as usize).contains(&(self as usize))
    }

    /// Whether the shape moves the jaw, the lips or the tongue.
    pub fn is_mouth(self) -> bool {
        self as usize >= Self::JawForward as usize
    }
}

/// A weight from 0 to 1 for each [`FaceShape`], or `None` for one that is not tracked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FaceWeights {
    weights: [Option<f32>; FaceShape::COUNT],
}

impl Default for FaceWeights {
    fn default() -> Self {
        Self { weights: [None; FaceShape::COUNT] }
    }
}

impl Index<FaceShape> for FaceWeights {
    type Output = Option<f32>;

    fn index(&self, shape: FaceShape) -> &Option<f32> {
        &self.weights[shape as usize]
    }
}

impl IndexMut<FaceShape> for FaceWeights {
    fn index_mut(&mut self, shape: FaceShape) -> &mut Option<f32> {
        &mut self.weights[shape as usize]
    }
}

impl FaceWeights {
    pub fn is_tracked(&self) -> bool {
        self.weights.iter().any(Option::is_some)
    }

    /// Takes the weights of `other` for the shapes that this does not track.
    pub fn fill_from(&mut self, other: &Self) {
        for &shape in FaceShape::VARIANTS {
            self[shape] = self[shape].or(other[shape]);
        }
    }

    /// Rescales each weight so that its value in the `resting` face becomes 0, and 1 stays 1. The gaze is left alone,
    /// because where the wearer happened to look is no part of their face.
    pub fn remove_rest(&mut self, resting: &Self) {
        for &shape in FaceShape::VARIANTS.iter().filter(|shape| !shape.is_gaze()) {
            let rest = resting[shape].unwrap_or(0.0).clamp(0.0, MAX_RESTING_WEIGHT);
            self[shape] = self[shape].map(|weight| ((weight - rest) / (1.0 - rest)).max(0.0));
        }
    }
}
