//! Turns expression weights into morph target weights, texture transforms and colours, by the rules of VRM 1.0.
//!
//! In both functions, `expressions` and `weights` have one entry for each of the face's controls. A *bind* is VRM's
//! word for one morph target, texture transform or colour that an expression drives.

use glam::{Affine2, Mat2};
use strum::{EnumCount, VariantArray};

use super::expression::{ExpressionWeights, OverrideGroup};
use crate::import::{ColorBind, Expression, Override};
use crate::render_scene::Instance;

/// Applies VRM's `isBinary`, `overrideMouth`, `overrideBlink` and `overrideLookAt` to `weights`.
///
/// A binary expression is rounded to 0 or 1. An override lets an expression suppress a group of others, so that, for
/// example, a smile that already shuts the eyes is not combined with a blink.
///
/// `stand_ins` is the part of each preset's weight that comes from a face tracker. That part only ever blends, since a
/// tracker's trace of a smile must not block the whole mouth.
pub fn apply_overrides(expressions: &[Expression], weights: &mut [f32], stand_ins: &ExpressionWeights) {
    // This is how much each override group is suppressed, where 1 or more is completely.
    let mut suppression = [0.0_f32; OverrideGroup::COUNT];
    for (index, weight) in weights.iter_mut().enumerate().filter(|(_, weight)| **weight > 0.0) {
        let expression = &expressions[index];
        if expression.binary {
            *weight = if *weight > 0.5 { 1.0 } else { 0.0 };
        }
        // An expression cannot suppress its own group.
        for &group in OverrideGroup::VARIANTS.iter().filter(|&&group| OverrideGroup::of_control(index) != Some(group)) {
            suppression[group as usize] += match expression.overrides[group as usize] {
                Override::None => 0.0,
                Override::Block if *weight > stand_ins.get(index).copied().unwrap_or(0.0) => 1.0,
                Override::Block | Override::Blend => *weight,
            };
        }
    }

    for (index, weight) in weights.iter_mut().enumerate().filter(|(_, weight)| **weight > 0.0) {
        let Some(group) = OverrideGroup::of_control(index) else { continue };
        let amount = suppression[group as usize].min(1.0);
        // A binary expression cannot be partly shown, so any suppression turns it off.
        let amount = if expressions[index].binary { amount.ceil() } else { amount };
        *weight *= 1.0 - amount;
    }
}

/// Writes the sum of the weighted expressions to `instance`. A negative weight turns down a morph target that the file
/// has switched on.
pub fn apply_expressions(expressions: &[Expression], weights: &[f32], instance: &mut Instance) {
    // The last frame is undone first.
    for (morphs, part) in instance.morphs.iter_mut().zip(&instance.model.parts) {
        morphs.copy_from_slice(&part.weights);
    }
    instance.uv_transforms.fill(Affine2::IDENTITY);
    instance.color_changes.clear();

    for (expression, &weight) in expressions.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for bind in &expression.morphs {
            let morph_weight = &mut instance.morphs[bind.part][bind.target];
            *morph_weight = (*morph_weight + bind.weight * weight).min(1.0);
        }
        // A texture bind adds its difference from the identity transform.
        for bind in &expression.textures {
            let transform = &mut instance.uv_transforms[bind.material];
            transform.matrix2 += (bind.transform.matrix2 - Mat2::IDENTITY) * weight;
            transform.translation += bind.transform.translation * weight;
        }
        let weighted = |bind: &ColorBind| ColorBind { change: bind.change * weight, ..*bind };
        instance.color_changes.extend(expression.colors.iter().map(weighted));
    }
}
