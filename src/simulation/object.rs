//! Moves a scene's objects: a prop follows its physics body, and any object may loop its model's own animations.

use glam::{Affine3A, Vec3};

use super::wearer::Interaction;
use crate::import::Transform;
use crate::math::Rigid;
use crate::physics::{BodyId, Physics};
use crate::render_scene::Instance;
use crate::scene::SceneObject;

/// An animation is taken to last at least this long, so that looping one with a single key does not divide by zero.
const MIN_LOOP_SECONDS: f32 = 1e-3;

/// The changing state of one object. The rest is in its [`SceneObject`], which is called its definition here.
pub struct SimulatedObject {
    pub world_from_object: Rigid,
    /// The physics body, if the object is a prop.
    body: Option<BodyId>,
    /// The transform of each of the model's nodes, relative to its parent.
    local_transforms: Vec<Transform>,
}

impl SimulatedObject {
    /// Adds the object to the physics world if it is a prop, and returns the object with the instance that shows it.
    pub fn new(definition: &SceneObject, physics: &mut Physics) -> (Self, Instance) {
        let body = match &definition.collision_shape {
            Some(shape) if definition.dynamic => Some(physics.add_prop(shape, definition.place, definition.mass)),
            _ => None,
        };
        let mut object =
            Self { world_from_object: definition.place, body, local_transforms: definition.model.skeleton.rest() };
        let mut instance = definition.instance();
        object.pose_instance(definition, 0.0, &mut instance);
        (object, instance)
    }

    /// Brings the object and its instance up to date, at `elapsed_seconds` since the simulation's first frame. A prop
    /// that has fallen out of the world goes back to where it started.
    pub fn update(
        &mut self,
        definition: &SceneObject,
        physics: &mut Physics,
        elapsed_seconds: f64,
        instance: &mut Instance,
    ) {
        if let Some(body) = self.body {
            if physics.terrain.is_out_of_world(self.world_from_object.position) {
                physics.teleport_prop(body, definition.place);
            }
            self.world_from_object = physics.interpolated_transform(body);
        }
        if !definition.is_fixed() {
            self.pose_instance(definition, elapsed_seconds, instance);
        }
    }

    /// Whether the wearer holds the object, with a hand or with the mouse.
    pub fn is_held(&self, interaction: &Interaction) -> bool {
        interaction.held_bodies().any(|held| Some(held) == self.body)
    }

    /// Samples the animations, and writes the instance's morph weights and world matrices.
    fn pose_instance(&mut self, definition: &SceneObject, elapsed_seconds: f64, instance: &mut Instance) {
        let model = &definition.model;
        for &index in &definition.animations {
            let animation = &model.animations[index];
            let end_time = animation.time_range().end;
            let time = (elapsed_seconds % f64::from(end_time.max(MIN_LOOP_SECONDS))) as f32;
            animation.sample_pose(time, &mut self.local_transforms);
            for (part, weights) in model.parts.iter().zip(&mut instance.morphs) {
                animation.sample_morph_weights(time, part.node, weights);
            }
        }
        let world_from_model = self.world_from_object.affine() * Affine3A::from_scale(Vec3::splat(definition.scale));
        model.skeleton.write_world_matrices(world_from_model, &self.local_transforms, &mut instance.nodes);
    }
}
