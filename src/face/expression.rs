//! The fixed set of expressions that every face is driven by, whatever its file calls its morph targets.

use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::animation::PoseChannel;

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

/// A group of expressions that a VRM expression can suppress. The order is that of an imported expression's
/// `overrides`.
#[derive(Clone, Copy, Debug, PartialEq, EnumCount, VariantArray)]
pub enum OverrideGroup {
    Mouth,
    Blink,
    Look,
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
    pub fn override_group(self) -> Option<OverrideGroup> {
        match self {
            Self::Aa | Self::Ih | Self::Ou | Self::Ee | Self::Oh => Some(OverrideGroup::Mouth),
            Self::Blink | Self::BlinkLeft | Self::BlinkRight => Some(OverrideGroup::Blink),
            Self::LookLeft | Self::LookRight | Self::LookUp | Self::LookDown => Some(OverrideGroup::Look),
            _ => None,
        }
    }
}
