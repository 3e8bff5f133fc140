//! A scene's objects, as physics and their own animations move them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::import::Transform;
use crate::math::Rigid;
use crate::physics::{BodyId, Physics};
use crate::render_scene::Instance;
use crate::scene::Object;

pub struct Scenery {
    pub place: Rigid,
    /// If it is a prop.
    pub body: Option<BodyId>,
    /// Each node in its parent.
    locals: Vec<Transform>,
}

impl Scenery {
    pub fn new(object: &Object, physics: &mut Physics) -> (Self, Instance) {
        let mut instance = Instance {
            tint: object.tint,
            casts_shadow: object.casts_shadow,
            ..Instance::new(Arc::clone(&object.model))
        };
        let body = object
            .solid
            .as_ref()
            .filter(|_| object.dynamic)
            .map(|solid| physics.add_prop(solid, object.place, object.mass));
        let mut scenery = Self { place: object.place, body, locals: object.model.skeleton.rest() };
        scenery.show(object, 0.0, &mut instance);
        (scenery, instance)
    }

    pub fn update(&mut self, object: &Object, physics: &Physics, seconds: f64, instance: &mut Instance) {
        self.place = self.body.map_or(self.place, |body| physics.place(body));
        if self.body.is_some() || !object.animations.is_empty() {
            self.show(object, seconds, instance);
        }
    }

    fn show(&mut self, object: &Object, seconds: f64, instance: &mut Instance) {
        let model = &object.model;
        for animation in object.animations.iter().map(|&index| &model.animations[index]) {
            let time = (seconds % f64::from(animation.span().1.max(1e-3))) as f32;
            animation.pose(time, &mut self.locals);
            for (part, weights) in model.parts.iter().zip(&mut instance.morphs) {
                animation.morph(time, part.node, weights);
            }
        }
        let root = self.place.affine() * Affine3A::from_scale(Vec3::splat(object.scale));
        model.skeleton.compose_into(root, &self.locals, &mut instance.nodes);
    }
}
