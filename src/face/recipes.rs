//! Recipes that make each expression from morph targets, for a file that has no VRM preset for the expression.
//!
//! The recipes cover the common naming conventions: Oculus visemes (`viseme_aa`), VRChat visemes (`v_aa`), ARKit blend
//! shapes (`jawOpen`), Autodesk Character Generator (names that end in `_h`), and Ready Player Me's `mouthOpen` and
//! `mouthSmile`.

use super::expression::ExpressionKind;

/// The names of morph targets, each with its weight when the expression is at full strength.
///
/// A recipe is used only if the file has its first morph target; the others are optional. A name that ends in `*`
/// stands for the two that end in `Left` and `Right`.
pub type MorphRecipe = &'static [(&'static str, f32)];

/// The recipes for `kind`, best first.
pub fn for_expression(kind: ExpressionKind) -> &'static [MorphRecipe] {
    match kind {
        ExpressionKind::Aa => &[
            &[("viseme_aa", 1.0)],
            &[("v_aa", 1.0)],
            &[("jawOpen", 0.55), ("mouthLowerDown*", 0.3)],
            &[("AE_AA_h", 1.0), ("t_AE_AA_h", 1.0)],
        ],
        ExpressionKind::Ih => &[
            &[("viseme_I", 1.0)],
            &[("viseme_ih", 1.0)],
            &[("v_ih", 1.0)],
            &[("jawOpen", 0.1), ("mouthStretch*", 0.4), ("mouthSmile*", 0.25), ("mouthLowerDown*", 0.35)],
            &[("TD_I_h", 1.0), ("t_TD_I_h", 1.0)],
        ],
        ExpressionKind::Ou => &[
            &[("viseme_U", 1.0)],
            &[("viseme_ou", 1.0)],
            &[("v_ou", 1.0)],
            &[("jawOpen", 0.1), ("mouthPucker", 0.8), ("mouthFunnel", 0.35)],
            &[("UW_U_h", 1.0), ("t_UW_U_h", 1.0)],
        ],
        ExpressionKind::Ee => &[
            &[("viseme_E", 1.0)],
            &[("v_e", 1.0)],
            &[("v_ee", 1.0)],
            &[("jawOpen", 0.28), ("mouthStretch*", 0.4), ("mouthLowerDown*", 0.3), ("mouthUpperUp*", 0.2)],
            &[("Ax_E_h", 1.0), ("t_Ax_E_h", 1.0)],
        ],
        ExpressionKind::Oh => &[
            &[("viseme_O", 1.0)],
            &[("viseme_oh", 1.0)],
            &[("v_oh", 1.0)],
            &[("jawOpen", 0.35), ("mouthFunnel", 0.55), ("mouthPucker", 0.35)],
            &[("AO_a_h", 1.0), ("t_AO_a_h", 1.0)],
        ],
        ExpressionKind::Happy => &[
            &[("mouthSmile*", 0.75), ("cheekSquint*", 0.5), ("eyeSquint*", 0.4), ("browOuterUp*", 0.2)],
            &[("RsmileOpen_h", 0.8), ("LsmileOpen_h", 0.8), ("Rsquint_h", 0.3), ("Lsquint_h", 0.3)],
            &[("mouthSmile", 1.0), ("mouthOpen", 0.15)],
        ],
        ExpressionKind::Angry => &[
            &[("browDown*", 1.0), ("noseSneer*", 0.55), ("eyeSquint*", 0.6), ("mouthFrown*", 0.5)],
            &[("RbrowDown_h", 1.0), ("LbrowDown_h", 1.0), ("Rdisgust_h", 0.6), ("Ldisgust_h", 0.6)],
            &[("viseme_I", 0.8), ("eyeBlink*", 0.45)],
            &[("v_ih", 0.8), ("blink*", 0.45)],
        ],
        ExpressionKind::Sad => &[
            &[("browInnerUp", 0.9), ("mouthFrown*", 0.9), ("mouthShrugLower", 0.4), ("eyeBlink*", 0.2)],
            &[("RmouthSad_h", 0.8), ("LmouthSad_h", 0.8), ("Rsad_h", 1.0), ("Lsad_h", 1.0)],
            &[("viseme_U", 0.4), ("eyeBlink*", 0.35)],
            &[("v_ou", 0.4), ("blink*", 0.35)],
        ],
        ExpressionKind::Relaxed => &[
            &[("mouthSmile*", 0.35), ("eyeBlink*", 0.3)],
            &[("RsmileClose_h", 0.5), ("LsmileClose_h", 0.5), ("ReyeClose_h", 0.3), ("LeyeClose_h", 0.3)],
            &[("mouthSmile", 0.45), ("eyeBlink*", 0.3), ("blink*", 0.3)],
        ],
        ExpressionKind::Surprised => &[
            &[("browInnerUp", 0.8), ("browOuterUp*", 0.9), ("eyeWide*", 0.9), ("jawOpen", 0.35)],
            &[("RbrowUp_h", 1.0), ("LbrowUp_h", 1.0), ("MouthOpen_h", 0.5), ("t_MouthOpen_h", 0.5)],
        ],
        // A blink has no recipe, because `rig.rs` makes it from the two single-eyed blinks.
        ExpressionKind::Blink => &[],
        ExpressionKind::BlinkLeft => &[&[("eyeBlinkLeft", 1.0)], &[("blinkLeft", 1.0)], &[("LeyeClose_h", 1.0)]],
        ExpressionKind::BlinkRight => &[&[("eyeBlinkRight", 1.0)], &[("blinkRight", 1.0)], &[("ReyeClose_h", 1.0)]],
        ExpressionKind::LookLeft => &[&[("eyeLookOutLeft", 1.0), ("eyeLookInRight", 1.0)], &[("lookLeft", 1.0)]],
        ExpressionKind::LookRight => &[&[("eyeLookOutRight", 1.0), ("eyeLookInLeft", 1.0)], &[("lookRight", 1.0)]],
        ExpressionKind::LookUp => &[&[("eyeLookUp*", 1.0)], &[("lookUp", 1.0)]],
        ExpressionKind::LookDown => &[&[("eyeLookDown*", 1.0)], &[("lookDown", 1.0)]],
        ExpressionKind::Wide => &[&[("eyeWide*", 0.6)], &[("ReyeOpen_h", 0.6), ("LeyeOpen_h", 0.6)]],
    }
}
