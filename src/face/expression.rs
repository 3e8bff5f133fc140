//! The fixed set of expressions that every face is driven by, whatever its file calls its morph targets.

use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::animation::PoseChannel;
use crate::tracking::FaceShape;

/// One of the expressions. Each but `Wide` is a VRM 1.0 preset, and converts to that preset's name.
///
/// The order matters: the vowels come first, in the order of `TrackingFrame::vowels`, and the expressions that show the
/// gaze come last.
#[derive(Clone, Copy, Debug, PartialEq, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum ExpressionKind {
    // The vowels of lip sync, also known as visemes.
    Aa,
    Ih,
    Ou,
    Ee,
    Oh,
    // The emotions.
    Happy,
    Angry,
    Sad,
    Relaxed,
    Surprised,
    // Shutting both eyes, or one.
    Blink,
    BlinkLeft,
    BlinkRight,
    // The look expressions, which move eyes that do not use bones.
    LookLeft,
    LookRight,
    LookUp,
    LookDown,
    /// Raised lids, which go with looking up.
    Wide,
}

/// A weight from 0 to 1 for each expression, indexed by [`ExpressionKind`] cast to `usize`.
pub type ExpressionWeights = [f32; ExpressionKind::COUNT];

/// A face's *controls* are the [`ExpressionKind`]s, then ARKit's shapes, and then the avatar's own expressions and morph
/// targets. These are the indices at which the second and the third kind start.
pub const FIRST_SHAPE: usize = ExpressionKind::COUNT;
pub const FIRST_OWN: usize = FIRST_SHAPE + FaceShape::COUNT;

/// A group of expressions that a VRM expression can suppress. The order is that of an imported expression's
/// `overrides`.
#[derive(Clone, Copy, Debug, PartialEq, EnumCount, VariantArray)]
pub enum OverrideGroup {
    Mouth,
    Blink,
    Look,
}

impl OverrideGroup {
    /// The group of the control at `index`, or `None` if nothing can suppress that control.
    pub fn of_control(index: usize) -> Option<Self> {
        if let Some(kind) = ExpressionKind::VARIANTS.get(index) {
            return kind.override_group();
        }
        match FaceShape::VARIANTS.get(index - FIRST_SHAPE)? {
            shape if shape.is_mouth() => Some(Self::Mouth),
            shape if shape.is_blink() => Some(Self::Blink),
            shape if shape.is_gaze() => Some(Self::Look),
            _ => None,
        }
    }
}

impl ExpressionKind {
    /// Each emotion, and the channel through which the animation graph sets it.
    pub const EMOTIONS: [(Self, PoseChannel); 5] = [
        (Self::Happy, PoseChannel::Happy),
        (Self::Angry, PoseChannel::Angry),
        (Self::Sad, PoseChannel::Sad),
        (Self::Relaxed, PoseChannel::Relaxed),
        (Self::Surprised, PoseChannel::Surprised),
    ];

    /// Each expression that opens the mouth, and how far, from 0 to 1. These amounts drive a face that has only a jaw
    /// bone or a single `mouthOpen` morph target.
    pub const MOUTH_OPENINGS: [(Self, f32); 6] =
        [(Self::Aa, 1.0), (Self::Ih, 0.3), (Self::Ou, 0.35), (Self::Ee, 0.55), (Self::Oh, 0.7), (Self::Surprised, 0.6)];

    /// The group that this expression belongs to, or `None` if nothing can suppress it.
    fn override_group(self) -> Option<OverrideGroup> {
        match self {
            Self::Aa | Self::Ih | Self::Ou | Self::Ee | Self::Oh => Some(OverrideGroup::Mouth),
            Self::Blink | Self::BlinkLeft | Self::BlinkRight => Some(OverrideGroup::Blink),
            Self::LookLeft | Self::LookRight | Self::LookUp | Self::LookDown => Some(OverrideGroup::Look),
            _ => None,
        }
    }
}
