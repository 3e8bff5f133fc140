//! Showing a scene's objects, with their own animations.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::content::Instance;
use crate::import::Transform;
use crate::math::Rigid;
use crate::scene::Object;

/// An object's nodes, each in its parent.
pub struct Scenery(Vec<Transform>);

impl Scenery {
    pub fn new(object: &Object) -> (Self, Instance) {
        let mut instance = Instance {
            tint: object.tint,
            casts_shadow: object.casts_shadow,
            ..Instance::new(Arc::clone(&object.model))
        };
        let mut scenery = Self(object.model.skeleton.rest());
        scenery.show(object, object.place, 0.0, &mut instance);
        (scenery, instance)
    }

    pub fn show(&mut self, object: &Object, place: Rigid, seconds: f64, instance: &mut Instance) {
        let model = &object.model;
        for animation in object.animations.iter().map(|&index| &model.animations[index]) {
            let time = (seconds % f64::from(animation.span().1.max(1e-3))) as f32;
            animation.pose(time, &mut self.0);
            for (part, weights) in model.parts.iter().zip(&mut instance.morphs) {
                animation.morph(time, part.node, weights);
            }
        }
        let root = place.affine() * Affine3A::from_scale(Vec3::splat(object.scale));
        model.skeleton.compose_into(root, &self.0, &mut instance.nodes);
    }
}
