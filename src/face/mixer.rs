//! Turns expression weights into morph target weights and texture transforms, by the rules of VRM 1.0.
//!
//! In both functions, `expressions` and `weights` have one entry for each [`ExpressionKind`], in order. A *bind* is
//! VRM's word for one morph target or texture transform that an expression drives.

use glam::{Affine2, Mat2};
use strum::{EnumCount, VariantArray};

use super::expression::{ExpressionKind, ExpressionWeights, OverrideGroup};
use crate::import::{Expression, Override};
use crate::render_scene::Instance;

/// Applies VRM's `isBinary`, `overrideMouth`, `overrideBlink` and `overrideLookAt` to `weights`.
///
/// A binary expression is rounded to 0 or 1. An override lets an expression suppress a group of others, so that, for
/// example, a smile that already shuts the eyes is not combined with a blink.
pub fn apply_overrides(expressions: &[Expression], weights: &mut ExpressionWeights) {
    // This is how much each override group is suppressed, where 1 or more is completely.
    let mut suppression = [0.0_f32; OverrideGroup::COUNT];
    for ((kind, expression), weight) in ExpressionKind::VARIANTS.iter().zip(expressions).zip(weights.iter_mut()) {
        if expression.binary {
            *weight = if *weight > 0.5 { 1.0 } else { 0.0 };
        }
        for &group in OverrideGroup::VARIANTS {
            // An expression cannot suppress its own group.
            if kind.override_group() == Some(group) {
                continue;
            }
            suppression[group as usize] += match expression.overrides[group as usize] {
                Override::Block if *weight > 0.0 => 1.0,
                Override::Block | Override::None => 0.0,
                Override::Blend => *weight,
            };
        }
    }

    for ((kind, expression), weight) in ExpressionKind::VARIANTS.iter().zip(expressions).zip(weights) {
        let Some(group) = kind.override_group() else { continue };
        let amount = suppression[group as usize].min(1.0);
        // A binary expression cannot be partly shown, so any suppression turns it off.
        let amount = if expression.binary { amount.ceil() } else { amount };
        *weight *= 1.0 - amount;
    }
}

/// Writes the sum of the weighted expressions to the morph target weights and texture transforms of `instance`.
pub fn apply_expressions(expressions: &[Expression], weights: &ExpressionWeights, instance: &mut Instance) {
    // Undo the last frame: morph targets go back to the file's own weights, and textures to no transform.
    for bind in expressions.iter().flat_map(|expression| &expression.morphs) {
        instance.morphs[bind.part][bind.target] = instance.model.parts[bind.part].weights[bind.target];
    }
    instance.uv_transforms.fill(Affine2::IDENTITY);

    for (expression, &weight) in expressions.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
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
    }
}
