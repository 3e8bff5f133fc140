//! The one set of expressions, and how each is made from the morph targets of the usual conventions.

use strum::{EnumCount, IntoStaticStr, VariantArray};

use crate::animation::Channel;

/// Each but the last has the name of a VRM 1.0 preset.
#[derive(Clone, Copy, Debug, PartialEq, EnumCount, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "camelCase")]
pub enum Shape {
    // The vowels come first, in the order of a tracking frame's.
    Aa,
    Ih,
    Ou,
    Ee,
    Oh,
    Happy,
    Angry,
    Sad,
    Relaxed,
    Surprised,
    Blink,
    BlinkLeft,
    BlinkRight,
    LookLeft,
    LookRight,
    LookUp,
    LookDown,
    /// Raised lids.
    Wide,
}

pub type Weights = [f32; Shape::COUNT];

/// Morph targets and their weights. A file can follow it if it has the first, and `*` stands for both sides.
pub type Recipe = &'static [(&'static str, f32)];

impl Shape {
    pub const EMOTIONS: [(Self, Channel); 5] = [
        (Self::Happy, Channel::Happy),
        (Self::Angry, Channel::Angry),
        (Self::Sad, Channel::Sad),
        (Self::Relaxed, Channel::Relaxed),
        (Self::Surprised, Channel::Surprised),
    ];

    /// How far each opens a mouth that can do nothing else.
    pub const OPENINGS: [(Self, f32); 6] =
        [(Self::Aa, 1.0), (Self::Ih, 0.3), (Self::Ou, 0.35), (Self::Ee, 0.55), (Self::Oh, 0.7), (Self::Surprised, 0.6)];

    /// Its place in an expression's overrides.
    pub fn group(self) -> Option<usize> {
        match self {
            Self::Aa | Self::Ih | Self::Ou | Self::Ee | Self::Oh => Some(0),
            Self::Blink | Self::BlinkLeft | Self::BlinkRight => Some(1),
            Self::LookLeft | Self::LookRight | Self::LookUp | Self::LookDown => Some(2),
            _ => None,
        }
    }

    /// The best first. They cover Oculus and VRChat visemes, ARKit, Autodesk Character Generator (ending in `_h`), and
    /// Ready Player Me's two basic morphs.
    pub fn recipes(self) -> &'static [Recipe] {
        match self {
            Self::Aa => &[
                &[("viseme_aa", 1.0)],
                &[("v_aa", 1.0)],
                &[("jawOpen", 0.55), ("mouthLowerDown*", 0.3)],
                &[("AE_AA_h", 1.0), ("t_AE_AA_h", 1.0)],
            ],
            Self::Ih => &[
                &[("viseme_I", 1.0)],
                &[("viseme_ih", 1.0)],
                &[("v_ih", 1.0)],
                &[("jawOpen", 0.1), ("mouthStretch*", 0.4), ("mouthSmile*", 0.25), ("mouthLowerDown*", 0.35)],
                &[("TD_I_h", 1.0), ("t_TD_I_h", 1.0)],
            ],
            Self::Ou => &[
                &[("viseme_U", 1.0)],
                &[("viseme_ou", 1.0)],
                &[("v_ou", 1.0)],
                &[("jawOpen", 0.1), ("mouthPucker", 0.8), ("mouthFunnel", 0.35)],
                &[("UW_U_h", 1.0), ("t_UW_U_h", 1.0)],
            ],
            Self::Ee => &[
                &[("viseme_E", 1.0)],
                &[("v_e", 1.0)],
                &[("v_ee", 1.0)],
                &[("jawOpen", 0.28), ("mouthStretch*", 0.4), ("mouthLowerDown*", 0.3), ("mouthUpperUp*", 0.2)],
                &[("Ax_E_h", 1.0), ("t_Ax_E_h", 1.0)],
            ],
            Self::Oh => &[
                &[("viseme_O", 1.0)],
                &[("viseme_oh", 1.0)],
                &[("v_oh", 1.0)],
                &[("jawOpen", 0.35), ("mouthFunnel", 0.55), ("mouthPucker", 0.35)],
                &[("AO_a_h", 1.0), ("t_AO_a_h", 1.0)],
            ],
            Self::Happy => &[
                &[("mouthSmile*", 0.75), ("cheekSquint*", 0.5), ("eyeSquint*", 0.4), ("browOuterUp*", 0.2)],
                &[("RsmileOpen_h", 0.8), ("LsmileOpen_h", 0.8), ("Rsquint_h", 0.3), ("Lsquint_h", 0.3)],
                &[("mouthSmile", 1.0), ("mouthOpen", 0.15)],
            ],
            Self::Angry => &[
                &[("browDown*", 1.0), ("noseSneer*", 0.55), ("eyeSquint*", 0.6), ("mouthFrown*", 0.5)],
                &[("RbrowDown_h", 1.0), ("LbrowDown_h", 1.0), ("Rdisgust_h", 0.6), ("Ldisgust_h", 0.6)],
                &[("viseme_I", 0.8), ("eyeBlink*", 0.45)],
                &[("v_ih", 0.8), ("blink*", 0.45)],
            ],
            Self::Sad => &[
                &[("browInnerUp", 0.9), ("mouthFrown*", 0.9), ("mouthShrugLower", 0.4), ("eyeBlink*", 0.2)],
                &[("RmouthSad_h", 0.8), ("LmouthSad_h", 0.8), ("Rsad_h", 1.0), ("Lsad_h", 1.0)],
                &[("viseme_U", 0.4), ("eyeBlink*", 0.35)],
                &[("v_ou", 0.4), ("blink*", 0.35)],
            ],
            Self::Relaxed => &[
                &[("mouthSmile*", 0.35), ("eyeBlink*", 0.3)],
                &[("RsmileClose_h", 0.5), ("LsmileClose_h", 0.5), ("ReyeClose_h", 0.3), ("LeyeClose_h", 0.3)],
                &[("mouthSmile", 0.45), ("eyeBlink*", 0.3), ("blink*", 0.3)],
            ],
            Self::Surprised => &[
                &[("browInnerUp", 0.8), ("browOuterUp*", 0.9), ("eyeWide*", 0.9), ("jawOpen", 0.35)],
                &[("RbrowUp_h", 1.0), ("LbrowUp_h", 1.0), ("MouthOpen_h", 0.5), ("t_MouthOpen_h", 0.5)],
            ],
            Self::Blink => &[],
            Self::BlinkLeft => &[&[("eyeBlinkLeft", 1.0)], &[("blinkLeft", 1.0)], &[("LeyeClose_h", 1.0)]],
            Self::BlinkRight => &[&[("eyeBlinkRight", 1.0)], &[("blinkRight", 1.0)], &[("ReyeClose_h", 1.0)]],
            Self::LookLeft => &[&[("eyeLookOutLeft", 1.0), ("eyeLookInRight", 1.0)], &[("lookLeft", 1.0)]],
            Self::LookRight => &[&[("eyeLookOutRight", 1.0), ("eyeLookInLeft", 1.0)], &[("lookRight", 1.0)]],
            Self::LookUp => &[&[("eyeLookUp*", 1.0)], &[("lookUp", 1.0)]],
            Self::LookDown => &[&[("eyeLookDown*", 1.0)], &[("lookDown", 1.0)]],
            Self::Wide => &[&[("eyeWide*", 0.6)], &[("ReyeOpen_h", 0.6), ("LeyeOpen_h", 0.6)]],
        }
    }
}
