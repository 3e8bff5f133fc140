//! Changing the settings of a simulation that is running, and looking inside it.

use std::sync::Arc;

use super::Simulation;
use crate::animation::Animator;
use crate::locomotion::Locomotion;
use crate::math::Rigid;
use crate::scene::Scene;

impl Simulation {
    /// Takes up `scene`, which has the same world and graph as the one before. No one and nothing loses its place.
    pub(crate) fn retune(&mut self, scene: &Scene) {
        let old = std::mem::replace(&mut self.scene, scene.clone());
        if old.calibration != scene.calibration {
            self.wearer.tracking_filter.calibrator.change_settings(scene.calibration);
        }
        if !Arc::ptr_eq(&old.avatar, &scene.avatar)
            || old.proportions != scene.proportions
            || old.gaze.seed != scene.gaze.seed
        {
            self.change_avatar(scene);
        }
        if old.input != scene.input {
            self.wearer.rebind(scene);
        }
        self.wearer.retune(scene);
        self.characters.iter_mut().for_each(|character| character.blend_speed = scene.ragdoll.blend_speed);
    }

    /// Where the sticks and the ground have taken tracking space. As a spawn point, it starts the wearer from here.
    pub(crate) fn place(&self) -> Rigid {
        self.wearer.locomotion.world_from_tracking
    }

    pub(crate) fn move_to(&mut self, place: Rigid) {
        self.wearer.locomotion = Locomotion::new(self.scene.locomotion, place);
    }

    /// The wearer's.
    pub(crate) fn animator(&self) -> &Animator {
        &self.wearer.actor.animator
    }

    /// The wearer's weight of the VRM 1.0 preset of that name.
    pub(crate) fn expression(&self, preset: &str) -> f32 {
        self.wearer.actor.face.expressions().find(|(name, _)| *name == preset).map_or(0.0, |(_, weight)| weight)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reload::Setup;
    use crate::{Bone, TakeReader, TrackingFrame};

    fn studio_with(key: &str, value: impl Into<toml::Value>) -> Scene {
        let mut setup = Setup::default();
        setup.changes.insert(key.into(), value.into());
        setup.load().unwrap()
    }

    #[test]
    fn switching_to_clips_lets_go_of_the_models_last_pose() {
        let mut scene = Scene::studio();
        let mut simulation = Simulation::new(&scene);
        let modelled = |simulation: &Simulation| simulation.animator().states().any(|(_, state)| state == "modelled");
        let mut frames = TakeReader::demo().map(Result::unwrap);
        frames.by_ref().take(120).for_each(|frame| simulation.step(&frame));
        assert!(modelled(&simulation));
        scene.body = studio_with("body.source", "clips").body;
        simulation.retune(&scene);
        frames.take(60).for_each(|frame| simulation.step(&frame));
        assert!(!modelled(&simulation));
    }

    #[test]
    fn seated_mode_stands_the_avatar_up_whether_or_not_the_wearer_began_seated() {
        for (began_at, stands_at) in [(1.2, 1.5..1.75), (1.85, 1.83..1.87)] {
            let mut scene = Scene::studio();
            let (mut simulation, mut time) = (Simulation::new(&scene), 0.0_f64);
            let mut stay = |simulation: &mut Simulation, height: f32| {
                for _ in 0..200 {
                    time += 0.03;
                    simulation.step(&TrackingFrame {
                        time,
                        ..TrackingFrame::standing(height + 0.005 * (time * 3.0).sin() as f32)
                    });
                }
            };
            stay(&mut simulation, began_at);
            scene.calibration = studio_with("calibration.seated", true).calibration;
            simulation.retune(&scene);
            stay(&mut simulation, 1.2);
            let eyes = simulation.bone(Bone::LeftEye).unwrap().position.y;
            assert!(stands_at.contains(&eyes), "having begun at {began_at}, the eyes are at {eyes}");
        }
    }
}
