//! From the weights of shapes to morph targets and texture transforms, by VRM's rules.

use glam::{Affine2, Mat2};
use strum::VariantArray;

use super::shape::{Shape, Weights};
use crate::import::{Expression, Override};
use crate::render_scene::Instance;

/// Rounds the binary expressions, and lets each expression hold back the mouth, blink and look as it asks.
pub fn apply_overrides(expressions: &[Expression], weights: &mut Weights) {
    let mut held_back = [0.0_f32; 3];
    for ((shape, expression), weight) in Shape::VARIANTS.iter().zip(expressions).zip(weights.iter_mut()) {
        if expression.binary {
            *weight = f32::from(*weight > 0.5);
        }
        for (group, rule) in expression.overrides.iter().enumerate().filter(|(group, _)| shape.group() != Some(*group))
        {
            held_back[group] += match rule {
                Override::None => 0.0,
                Override::Block => f32::from(*weight > 0.0),
                Override::Blend => *weight,
            };
        }
    }
    for ((shape, expression), weight) in Shape::VARIANTS.iter().zip(expressions).zip(weights) {
        let held_back = shape.group().map_or(0.0, |group| held_back[group].min(1.0));
        *weight *= 1.0 - if expression.binary { held_back.ceil() } else { held_back };
    }
}

pub fn show(expressions: &[Expression], weights: &Weights, instance: &mut Instance) {
    for bind in expressions.iter().flat_map(|expression| &expression.morphs) {
        instance.morphs[bind.part][bind.target] = instance.model.parts[bind.part].weights[bind.target];
    }
    instance.uv_transforms.fill(Affine2::IDENTITY);
    for (expression, &weight) in expressions.iter().zip(weights).filter(|(_, weight)| **weight > 0.0) {
        for bind in &expression.morphs {
            let morph = &mut instance.morphs[bind.part][bind.target];
            *morph = (*morph + bind.weight * weight).min(1.0);
        }
        for bind in &expression.textures {
            let transform = &mut instance.uv_transforms[bind.material];
            transform.matrix2 += (bind.transform.matrix2 - Mat2::IDENTITY) * weight;
            transform.translation += bind.transform.translation * weight;
        }
    }
}
