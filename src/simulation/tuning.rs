//! Changing the settings of a simulation that is running, and looking inside it.

use std::sync::Arc;

use super::Simulation;
use crate::animation::Animator;
use crate::locomotion::Locomotion;
use crate::math::Rigid;
use crate::scene::{Scene, SceneChange};

impl Simulation {
    /// Makes a change that a take notes, just as the live run made it.
    pub(crate) fn follow(&mut self, change: &SceneChange) {
        match change.restart {
            Some(restart) => self.replace_with(Self::with_calibration(&change.scene, restart.calibration)),
            None => self.retune(&change.scene),
        }
    }

    /// Becomes the simulation `new`, and keeps only which debug drawings are on.
    pub(crate) fn replace_with(&mut self, new: Self) {
        let old = std::mem::replace(self, new);
        self.overlays = old.overlays;
        self.overlays.follow_change(old.scene.settings.debug, self.scene.settings.debug);
        self.draw_overlays();
    }

    /// Takes up the settings and the avatar of `scene`, and keeps its own world. No one and nothing loses its place.
    pub(crate) fn retune(&mut self, scene: &Scene) {
        let assets = Arc::clone(&self.scene.assets);
        let old = std::mem::replace(&mut self.scene, Scene { assets, ..scene.clone() });
        let scene = &self.scene.clone();
        self.overlays.follow_change(old.settings.debug, scene.settings.debug);
        if old.settings.calibration != scene.settings.calibration {
            self.wearer.tracking_filter.calibrator.change_settings(scene.settings.calibration);
        }
        if !Arc::ptr_eq(&old.avatar, &scene.avatar)
            || old.settings.proportions != scene.settings.proportions
            || old.settings.gaze.seed != scene.settings.gaze.seed
        {
            self.change_avatar(scene);
        }
        if old.settings.input != scene.settings.input {
            self.wearer.rebind(scene);
        }
        self.wearer.retune(scene);
        self.wearer_ragdoll.retune(scene);
        for character in &mut self.characters {
            character.retune(scene);
        }
    }

    /// Where the sticks and the ground have taken tracking space. As a spawn point, it starts the wearer from here.
    pub(crate) fn place(&self) -> Rigid {
        self.wearer.locomotion.world_from_tracking
    }

    pub(crate) fn move_to(&mut self, place: Rigid) {
        self.wearer.locomotion = Locomotion::new(self.scene.settings.locomotion, place);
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
        setup.load().unwrap().scene().clone()
    }

    #[test]
    fn switching_to_clips_lets_go_of_the_models_last_pose() {
        let mut scene = Scene::studio();
        let mut simulation = Simulation::new(&scene);
        let modelled = |simulation: &Simulation| simulation.animator().states().any(|(_, state)| state == "modelled");
        let mut frames = TakeReader::demo().map(Result::unwrap);
        frames.by_ref().take(120).for_each(|frame| simulation.step(&frame));
        assert!(modelled(&simulation));
        scene.settings.body = studio_with("body.source", "clips").settings.body;
        simulation.retune(&scene);
        frames.take(60).for_each(|frame| simulation.step(&frame));
        assert!(!modelled(&simulation));
    }

    #[test]
    fn ticking_one_debug_drawing_leaves_those_that_keys_have_switched_on() {
        let mut simulation = Simulation::new(&Scene::studio());
        simulation.overlays.skeleton = true;
        simulation.retune(&studio_with("debug.rays", true));
        assert!(simulation.overlays.skeleton && simulation.overlays.rays);
        simulation.replace_with(Simulation::new(&studio_with("debug.targets", true)));
        assert!(simulation.overlays.skeleton && simulation.overlays.targets && !simulation.overlays.rays);
    }

    #[test]
    fn a_foot_slider_reaches_characters_that_are_already_there() {
        let scene = |sole_offset: f32| {
            let text =
                format!("feet.left.sole_offset = {sole_offset}\ncharacters = [{{ name = 'a', position = [2, 0, 0] }}]");
            Scene::from_document(&crate::settings::Document::new("scene.toml", &text), None).unwrap()
        };
        let mut simulation = Simulation::new(&scene(0.0));
        simulation.retune(&scene(0.1));
        for frame in 0..60 {
            simulation.step(&TrackingFrame { time: f64::from(frame) / 60.0, ..TrackingFrame::standing(1.62) });
        }
        let height = |foot| simulation.character_bone("a", foot).unwrap().position.y;
        assert!((height(Bone::LeftFoot) - height(Bone::RightFoot) - 0.1).abs() < 0.01);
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
            scene.settings.calibration = studio_with("calibration.seated", true).settings.calibration;
            simulation.retune(&scene);
            stay(&mut simulation, 1.2);
            let eyes = simulation.bone(Bone::LeftEye).unwrap().position.y;
            assert!(stands_at.contains(&eyes), "having begun at {began_at}, the eyes are at {eyes}");
        }
    }
}
