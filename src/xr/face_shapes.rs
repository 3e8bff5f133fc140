//! Converts the weights of OpenXR's face trackers to ARKit's shapes.
//!
//! In all three conventions, left and right are the wearer's own. They differ for the gaze: Meta names the direction
//! and then the eye, while ARKit and HTC say whether an eye turns in towards the nose, or out.

use openxr::sys::{EyeExpressionHTC, FaceExpression2FB, LipExpressionHTC};

use crate::tracking::FaceShape::*;
use crate::tracking::{FaceShape, FaceWeights};

pub const META_WEIGHT_COUNT: usize = 70;
pub const HTC_EYE_WEIGHT_COUNT: usize = 14;
pub const HTC_LIP_WEIGHT_COUNT: usize = 37;

/// Each shape, and the weights of `XR_FB_face_tracking2` of which it is the mean.
const FROM_META: [(FaceShape, &[FaceExpression2FB]); 52] = {
    use FaceExpression2FB as Meta;
    [
        (EyeBlinkLeft, &[Meta::EYES_CLOSED_L]),
        (EyeBlinkRight, &[Meta::EYES_CLOSED_R]),
        (EyeLookDownLeft, &[Meta::EYES_LOOK_DOWN_L]),
        (EyeLookDownRight, &[Meta::EYES_LOOK_DOWN_R]),
        (EyeLookUpLeft, &[Meta::EYES_LOOK_UP_L]),
        (EyeLookUpRight, &[Meta::EYES_LOOK_UP_R]),
        (EyeSquintLeft, &[Meta::LID_TIGHTENER_L]),
        (EyeSquintRight, &[Meta::LID_TIGHTENER_R]),
        (EyeWideLeft, &[Meta::UPPER_LID_RAISER_L]),
        (EyeWideRight, &[Meta::UPPER_LID_RAISER_R]),
        (BrowDownLeft, &[Meta::BROW_LOWERER_L]),
        (BrowDownRight, &[Meta::BROW_LOWERER_R]),
        (BrowOuterUpLeft, &[Meta::OUTER_BROW_RAISER_L]),
        (BrowOuterUpRight, &[Meta::OUTER_BROW_RAISER_R]),
        (CheekSquintLeft, &[Meta::CHEEK_RAISER_L]),
        (CheekSquintRight, &[Meta::CHEEK_RAISER_R]),
        (NoseSneerLeft, &[Meta::NOSE_WRINKLER_L]),
        (NoseSneerRight, &[Meta::NOSE_WRINKLER_R]),
        (MouthSmileLeft, &[Meta::LIP_CORNER_PULLER_L]),
        (MouthSmileRight, &[Meta::LIP_CORNER_PULLER_R]),
        (MouthFrownLeft, &[Meta::LIP_CORNER_DEPRESSOR_L]),
        (MouthFrownRight, &[Meta::LIP_CORNER_DEPRESSOR_R]),
        (MouthDimpleLeft, &[Meta::DIMPLER_L]),
        (MouthDimpleRight, &[Meta::DIMPLER_R]),
        (MouthStretchLeft, &[Meta::LIP_STRETCHER_L]),
        (MouthStretchRight, &[Meta::LIP_STRETCHER_R]),
        (MouthPressLeft, &[Meta::LIP_PRESSOR_L]),
        (MouthPressRight, &[Meta::LIP_PRESSOR_R]),
        (MouthLowerDownLeft, &[Meta::LOWER_LIP_DEPRESSOR_L]),
        (MouthLowerDownRight, &[Meta::LOWER_LIP_DEPRESSOR_R]),
        (MouthUpperUpLeft, &[Meta::UPPER_LIP_RAISER_L]),
        (MouthUpperUpRight, &[Meta::UPPER_LIP_RAISER_R]),
        (EyeLookOutLeft, &[Meta::EYES_LOOK_LEFT_L]),
        (EyeLookInRight, &[Meta::EYES_LOOK_LEFT_R]),
        (EyeLookInLeft, &[Meta::EYES_LOOK_RIGHT_L]),
        (EyeLookOutRight, &[Meta::EYES_LOOK_RIGHT_R]),
        (BrowInnerUp, &[Meta::INNER_BROW_RAISER_L, Meta::INNER_BROW_RAISER_R]),
        (CheekPuff, &[Meta::CHEEK_PUFF_L, Meta::CHEEK_PUFF_R]),
        (JawForward, &[Meta::JAW_THRUST]),
        (JawLeft, &[Meta::JAW_SIDEWAYS_LEFT]),
        (JawRight, &[Meta::JAW_SIDEWAYS_RIGHT]),
        (JawOpen, &[Meta::JAW_DROP]),
        (MouthClose, &[Meta::LIPS_TOWARD]),
        (MouthFunnel, &[Meta::LIP_FUNNELER_LB, Meta::LIP_FUNNELER_LT, Meta::LIP_FUNNELER_RB, Meta::LIP_FUNNELER_RT]),
        (MouthPucker, &[Meta::LIP_PUCKER_L, Meta::LIP_PUCKER_R]),
        (MouthLeft, &[Meta::MOUTH_LEFT]),
        (MouthRight, &[Meta::MOUTH_RIGHT]),
        (MouthRollLower, &[Meta::LIP_SUCK_LB, Meta::LIP_SUCK_RB]),
        (MouthRollUpper, &[Meta::LIP_SUCK_LT, Meta::LIP_SUCK_RT]),
        (MouthShrugLower, &[Meta::CHIN_RAISER_B]),
        (MouthShrugUpper, &[Meta::CHIN_RAISER_T]),
        (TongueOut, &[Meta::TONGUE_OUT]),
    ]
};

const FROM_HTC_EYES: [(FaceShape, EyeExpressionHTC); 14] = {
    use EyeExpressionHTC as Eye;
    [
        (EyeBlinkLeft, Eye::LEFT_BLINK),
        (EyeBlinkRight, Eye::RIGHT_BLINK),
        (EyeWideLeft, Eye::LEFT_WIDE),
        (EyeWideRight, Eye::RIGHT_WIDE),
        (EyeSquintLeft, Eye::LEFT_SQUEEZE),
        (EyeSquintRight, Eye::RIGHT_SQUEEZE),
        (EyeLookDownLeft, Eye::LEFT_DOWN),
        (EyeLookDownRight, Eye::RIGHT_DOWN),
        (EyeLookUpLeft, Eye::LEFT_UP),
        (EyeLookUpRight, Eye::RIGHT_UP),
        (EyeLookInLeft, Eye::LEFT_IN),
        (EyeLookInRight, Eye::RIGHT_IN),
        (EyeLookOutLeft, Eye::LEFT_OUT),
        (EyeLookOutRight, Eye::RIGHT_OUT),
    ]
};

/// Each shape, and the lip weights of `XR_HTC_facial_tracking` of which it is the mean. The "raiser" is a smile, and the
/// "stretcher" pulls a corner of the mouth down.
const FROM_HTC_LIPS: [(FaceShape, &[LipExpressionHTC]); 22] = {
    use LipExpressionHTC as Lip;
    [
        (JawLeft, &[Lip::JAW_LEFT]),
        (JawRight, &[Lip::JAW_RIGHT]),
        (MouthLeft, &[Lip::MOUTH_UPPER_LEFT, Lip::MOUTH_LOWER_LEFT]),
        (MouthRight, &[Lip::MOUTH_UPPER_RIGHT, Lip::MOUTH_LOWER_RIGHT]),
        (MouthSmileLeft, &[Lip::MOUTH_RAISER_LEFT]),
        (MouthSmileRight, &[Lip::MOUTH_RAISER_RIGHT]),
        (MouthFrownLeft, &[Lip::MOUTH_STRETCHER_LEFT]),
        (MouthFrownRight, &[Lip::MOUTH_STRETCHER_RIGHT]),
        (MouthUpperUpLeft, &[Lip::MOUTH_UPPER_UPLEFT]),
        (MouthUpperUpRight, &[Lip::MOUTH_UPPER_UPRIGHT]),
        (MouthLowerDownLeft, &[Lip::MOUTH_LOWER_DOWNLEFT]),
        (MouthLowerDownRight, &[Lip::MOUTH_LOWER_DOWNRIGHT]),
        (JawForward, &[Lip::JAW_FORWARD]),
        (JawOpen, &[Lip::JAW_OPEN]),
        (MouthClose, &[Lip::MOUTH_APE_SHAPE]),
        (MouthFunnel, &[Lip::MOUTH_UPPER_OVERTURN, Lip::MOUTH_LOWER_OVERTURN]),
        (MouthPucker, &[Lip::MOUTH_POUT]),
        (CheekPuff, &[Lip::CHEEK_PUFF_LEFT, Lip::CHEEK_PUFF_RIGHT]),
        (MouthRollUpper, &[Lip::MOUTH_UPPER_INSIDE]),
        (MouthRollLower, &[Lip::MOUTH_LOWER_INSIDE]),
        (MouthShrugLower, &[Lip::MOUTH_LOWER_OVERLAY]),
        (TongueOut, &[Lip::TONGUE_LONGSTEP1]),
    ]
};

/// `has_gaze` is whether the runtime vouches for the weights that follow the eyes.
pub fn from_meta(weights: &[f32; META_WEIGHT_COUNT], has_gaze: bool, face: &mut FaceWeights) {
    for (shape, sources) in FROM_META.into_iter().filter(|(shape, _)| has_gaze || !shape.is_gaze()) {
        face[shape] = Some(mean(sources.iter().map(|source| weights[source.into_raw() as usize])));
    }
}

pub fn from_htc_eyes(weights: &[f32; HTC_EYE_WEIGHT_COUNT], face: &mut FaceWeights) {
    for (shape, source) in FROM_HTC_EYES {
        face[shape] = Some(weights[source.into_raw() as usize]);
    }
}

pub fn from_htc_lips(weights: &[f32; HTC_LIP_WEIGHT_COUNT], face: &mut FaceWeights) {
    for (shape, sources) in FROM_HTC_LIPS {
        face[shape] = Some(mean(sources.iter().map(|source| weights[source.into_raw() as usize])));
    }
    // HTC's "ape" shape is a dropped jaw with shut lips. ARKit says that with two shapes, which cancel at the lips.
    face[JawOpen] = face[JawOpen].zip(face[MouthClose]).map(|(open, ape)| (open + ape).min(1.0));
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len() as f32;
    values.sum::<f32>() / count
}
