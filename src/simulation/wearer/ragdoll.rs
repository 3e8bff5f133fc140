//! The wearer's body going limp, getting up, and coming back to them. Their view has no part in it.

use super::Interaction;
use super::Wearer;
use crate::humanoid::{Bone, WorldPose};
use crate::math::smoothstep;
use crate::physics::Physics;
use crate::scene::Scene;
use crate::simulation::character::Character;
use crate::tracking::Action;

/// The body comes back at about this speed, in metres a second, and takes at least this many seconds.
const RETURN: (f32, f32) = (1.2, 0.8);

#[derive(Default)]
pub struct WearerRagdoll {
    /// With how far it has come back, from 0 to 1.
    double: Option<(Box<Character>, f32)>,
    earlier: WorldPose,
    /// Whether the avatar's head is far enough from the wearer's eyes to be shown to them.
    pub apart: bool,
}

impl WearerRagdoll {
    /// Replaces the wearer's posture while their body is away.
    pub fn step(
        &mut self,
        wearer: &mut Wearer,
        scene: &Scene,
        physics: &mut Physics,
        interaction: &Interaction,
        dt: f32,
    ) {
        if wearer.actions.pressed(Action::GoLimp) && self.double.is_none() {
            let earlier = if wearer.jump.is_some() || dt == 0.0 { &wearer.actor.world_pose } else { &self.earlier };
            self.double =
                Some((Box::new(Character::double(&wearer.actor, (earlier.clone(), dt), scene, physics)), 0.0));
        }
        let world_pose = &mut wearer.actor.world_pose;
        self.earlier.clone_from(world_pose);
        if let Some((double, returned)) = &mut self.double {
            if *returned == 0.0 {
                double.react(physics, interaction, dt);
            }
            double.step(physics, dt);
            if double.is_standing() {
                double.leave(physics);
                let distance = double.actor.world_pose.positions[Bone::Hips].distance(world_pose.positions[Bone::Hips]);
                *returned += dt / (distance / RETURN.0).clamp(RETURN.1, 3.0);
            }
            world_pose.blend(&double.actor.world_pose, smoothstep(1.0, 0.0, *returned));
        }
        self.double.take_if(|(_, returned)| *returned >= 1.0);
        self.apart = world_pose.positions[Bone::Head].distance(self.earlier.positions[Bone::Head]) > 0.3;
    }

    /// Passes new settings to the limp body, if there is one.
    pub fn retune(&mut self, scene: &Scene) {
        if let Some((double, _)) = &mut self.double {
            double.retune(scene);
        }
    }

    pub fn cancel(&mut self, physics: &mut Physics) {
        if let Some((mut double, _)) = self.double.take() {
            double.leave(physics);
        }
    }
}
