//! Recipes that make each expression from morph targets, for a file that has no VRM preset for the expression.
//!
//! The recipes cover the common naming conventions: Oculus visemes (`viseme_aa`), VRChat visemes (`v_aa`), Rocketbox
//! (`AA_VI_`), VRoid (`Fcl_`), MMD (in Japanese), ARKit blend shapes (`jawOpen`), Autodesk Character Generator (names
//! that end in `_h`), Ready Player Me's `mouthOpen` and `mouthSmile`, and plain words such as `Blink` and `A`.

use super::expression::ExpressionKind;
use super::morphs::normalise_name;

/// The names of morph targets, each with its weight when the expression is at full strength.
///
/// A recipe is used only if the file has its first morph target; the others are optional. A name that ends in `*`
/// stands for the two that end in `Left` and `Right`.
pub type MorphRecipe = &'static [(&'static str, f32)];

/// Whether a morph target's name is from a convention for speech or face tracking, and so is nothing to switch on by hand.
pub fn is_part_of_a_face(name: &str) -> bool {
    const PREFIXES: [&str; 8] =
        ["viseme", "aavi", "fcl", "mouthopen", "mouthsmile", "eyesclosed", "eyeslook", "eyeblink"];
    const VRCHAT_VISEMES: [&str; 10] = ["vsil", "vpp", "vff", "vth", "vdd", "vkk", "vch", "vss", "vnn", "vrr"];

    let plain = normalise_name(name);
    PREFIXES.iter().any(|prefix| plain.starts_with(prefix))
        || VRCHAT_VISEMES.contains(&plain.as_str())
        || name.ends_with("_h")
}

/// The recipes for `kind`, best first.
pub fn for_expression(kind: ExpressionKind) -> &'static [MorphRecipe] {
    match kind {
        ExpressionKind::Aa => &[
            &[("viseme_aa", 1.0)],
            &[("AA_VI_10_aa", 1.0)],
            &[("Fcl_MTH_A", 1.0)],
            &[("あ", 1.0)],
            &[("A", 1.0)],
            &[("aa", 1.0)],
            &[("v_aa", 1.0)],
            &[("jawOpen", 0.55), ("mouthLowerDown*", 0.3)],
            &[("AE_AA_h", 1.0), ("t_AE_AA_h", 1.0)],
        ],
        ExpressionKind::Ih => &[
            &[("viseme_I", 1.0)],
            &[("AA_VI_12_I", 1.0)],
            &[("Fcl_MTH_I", 1.0)],
            &[("い", 1.0)],
            &[("I", 1.0)],
            &[("ih", 1.0)],
            &[("viseme_ih", 1.0)],
            &[("v_ih", 1.0)],
            &[("jawOpen", 0.1), ("mouthStretch*", 0.4), ("mouthSmile*", 0.25), ("mouthLowerDown*", 0.35)],
            &[("TD_I_h", 1.0), ("t_TD_I_h", 1.0)],
        ],
        ExpressionKind::Ou => &[
            &[("viseme_U", 1.0)],
            &[("AA_VI_14_U", 1.0)],
            &[("Fcl_MTH_U", 1.0)],
            &[("う", 1.0)],
            &[("U", 1.0)],
            &[("ou", 1.0)],
            &[("viseme_ou", 1.0)],
            &[("v_ou", 1.0)],
            &[("jawOpen", 0.1), ("mouthPucker", 0.8), ("mouthFunnel", 0.35)],
            &[("UW_U_h", 1.0), ("t_UW_U_h", 1.0)],
        ],
        ExpressionKind::Ee => &[
            &[("viseme_E", 1.0)],
            &[("AA_VI_11_E", 1.0)],
            &[("Fcl_MTH_E", 1.0)],
            &[("え", 1.0)],
            &[("E", 1.0)],
            &[("ee", 1.0)],
            &[("v_e", 1.0)],
            &[("v_ee", 1.0)],
            &[("jawOpen", 0.28), ("mouthStretch*", 0.4), ("mouthLowerDown*", 0.3), ("mouthUpperUp*", 0.2)],
            &[("Ax_E_h", 1.0), ("t_Ax_E_h", 1.0)],
        ],
        ExpressionKind::Oh => &[
            &[("viseme_O", 1.0)],
            &[("AA_VI_13_O", 1.0)],
            &[("Fcl_MTH_O", 1.0)],
            &[("お", 1.0)],
            &[("O", 1.0)],
            &[("oh", 1.0)],
            &[("viseme_oh", 1.0)],
            &[("v_oh", 1.0)],
            &[("jawOpen", 0.35), ("mouthFunnel", 0.55), ("mouthPucker", 0.35)],
            &[("AO_a_h", 1.0), ("t_AO_a_h", 1.0)],
        ],
        ExpressionKind::Happy => &[
            &[("Fcl_ALL_Joy", 1.0)],
            &[("笑い", 1.0), ("にこり", 1.0), ("にやり", 0.6)],
            &[("Happy", 1.0)],
            &[("Joy", 1.0)],
            &[("mouthSmile*", 0.75), ("cheekSquint*", 0.5), ("eyeSquint*", 0.4), ("browOuterUp*", 0.2)],
            &[("RsmileOpen_h", 0.8), ("LsmileOpen_h", 0.8), ("Rsquint_h", 0.3), ("Lsquint_h", 0.3)],
            &[("mouthSmile", 1.0), ("mouthOpen", 0.15)],
            &[("Smile", 1.0)],
        ],
        ExpressionKind::Angry => &[
            &[("Fcl_ALL_Angry", 1.0)],
            &[("怒り", 1.0)],
            &[("Angry", 1.0)],
            &[("browDown*", 1.0), ("noseSneer*", 0.55), ("eyeSquint*", 0.6), ("mouthFrown*", 0.5)],
            &[("RbrowDown_h", 1.0), ("LbrowDown_h", 1.0), ("Rdisgust_h", 0.6), ("Ldisgust_h", 0.6)],
            &[("viseme_I", 0.8), ("eyeBlink*", 0.45)],
            &[("v_ih", 0.8), ("blink*", 0.45)],
        ],
        ExpressionKind::Sad => &[
            &[("Fcl_ALL_Sorrow", 1.0)],
            &[("困る", 1.0)],
            &[("Sad", 1.0)],
            &[("Sorrow", 1.0)],
            &[("browInnerUp", 0.9), ("mouthFrown*", 0.9), ("mouthShrugLower", 0.4), ("eyeBlink*", 0.2)],
            &[("RmouthSad_h", 0.8), ("LmouthSad_h", 0.8), ("Rsad_h", 1.0), ("Lsad_h", 1.0)],
            &[("viseme_U", 0.4), ("eyeBlink*", 0.35)],
            &[("v_ou", 0.4), ("blink*", 0.35)],
        ],
        ExpressionKind::Relaxed => &[
            &[("Fcl_ALL_Fun", 1.0)],
            &[("にこり", 1.0), ("にやり", 0.6)],
            &[("Relaxed", 1.0)],
            &[("Fun", 1.0)],
            &[("mouthSmile*", 0.35), ("eyeBlink*", 0.3)],
            &[("RsmileClose_h", 0.5), ("LsmileClose_h", 0.5), ("ReyeClose_h", 0.3), ("LeyeClose_h", 0.3)],
            &[("mouthSmile", 0.45), ("eyeBlink*", 0.3), ("blink*", 0.3)],
        ],
        ExpressionKind::Surprised => &[
            &[("Fcl_ALL_Surprised", 1.0)],
            &[("びっくり", 1.0), ("お", 0.5)],
            &[("Surprised", 1.0)],
            &[("browInnerUp", 0.8), ("browOuterUp*", 0.9), ("eyeWide*", 0.9), ("jawOpen", 0.35)],
            &[("RbrowUp_h", 1.0), ("LbrowUp_h", 1.0), ("MouthOpen_h", 0.5), ("t_MouthOpen_h", 0.5)],
        ],
        // Without one of these, `rig.rs` makes a blink from the two single-eyed blinks.
        ExpressionKind::Blink => &[&[("Fcl_EYE_Close", 1.0)], &[("まばたき", 1.0)], &[("Blink", 1.0)]],
        ExpressionKind::BlinkLeft => &[
            &[("eyeBlinkLeft", 1.0)],
            &[("blinkLeft", 1.0)],
            &[("LeyeClose_h", 1.0)],
            &[("Fcl_EYE_Close_L", 1.0)],
            &[("ウィンク２", 1.0)],
            &[("ウィンク", 1.0)],
            &[("winkLeft", 1.0)],
        ],
        ExpressionKind::BlinkRight => &[
            &[("eyeBlinkRight", 1.0)],
            &[("blinkRight", 1.0)],
            &[("ReyeClose_h", 1.0)],
            &[("Fcl_EYE_Close_R", 1.0)],
            &[("ｳｨﾝｸ２右", 1.0)],
            &[("ウィンク２右", 1.0)],
            &[("ウィンク右", 1.0)],
            &[("winkRight", 1.0)],
        ],
        ExpressionKind::LookLeft => &[&[("eyeLookOutLeft", 1.0), ("eyeLookInRight", 1.0)], &[("lookLeft", 1.0)]],
        ExpressionKind::LookRight => &[&[("eyeLookOutRight", 1.0), ("eyeLookInLeft", 1.0)], &[("lookRight", 1.0)]],
        ExpressionKind::LookUp => &[&[("eyeLookUp*", 1.0)], &[("lookUp", 1.0)]],
        ExpressionKind::LookDown => &[&[("eyeLookDown*", 1.0)], &[("lookDown", 1.0)]],
        ExpressionKind::Wide => &[&[("eyeWide*", 0.6)], &[("ReyeOpen_h", 0.6), ("LeyeOpen_h", 0.6)]],
    }
}
