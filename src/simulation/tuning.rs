//! Changes a simulation while it runs: its settings, the wearer's avatar, or the wearer's measurements.

use std::sync::Arc;

use super::Simulation;
use super::ids::EntityId;
use super::wearer::TrackingFilter;
use crate::face::GazeSettings;
use crate::scene::Scene;
use crate::tracking::{Calibration, TrackingFrame, WearerSize};

impl Simulation {
    /// From the next frame on, wears the avatar and proportions of `scene`. Nothing else of `scene` is used.
    pub fn change_avatar(&mut self, scene: &Scene) {
        self.scene.avatar = Arc::clone(&scene.avatar);
        self.scene.settings.proportions = scene.settings.proportions.clone();
        self.wearer_ragdoll.cancel(&mut self.physics);
        self.wearer.change_avatar(&self.scene);
        // The new face keeps looking at the old one's target, which `set_gaze_target` may have chosen.
        let gaze = GazeSettings { target: self.wearer.actor.face.target, ..self.scene.settings.gaze.clone() };
        self.wearer.actor.reset_secondary(&gaze);
        self.wearer.apply_morphs(&self.scene);
        self.replace_instance(EntityId::Wearer, self.wearer.new_instance());
    }

    /// Starts from an earlier measurement of the wearer, such as the one stored in a take. Whatever has been measured
    /// so far is forgotten.
    pub fn set_calibration(&mut self, calibration: Calibration) {
        self.wearer.tracking_filter = TrackingFilter::new(&self.scene, Some(calibration));
    }

    /// Fits the avatar to `size` at once, whatever is measured later. Call this before the first frame.
    pub(crate) fn fix_size(&mut self, size: WearerSize) {
        self.wearer.tracking_filter.fix_size(size);
        // An empty frame of no length rebuilds the skeleton at that size, and poses it.
        self.run_stages(TrackingFrame::default(), 0.0);
    }

    /// Replaces this simulation with `new`. The debug drawings stay as they were, apart from any whose setting differs
    /// between the two scenes.
    pub(crate) fn replace_with(&mut self, new: Self) {
        let old = std::mem::replace(self, new);
        self.overlays = old.overlays;
        self.overlays.apply_change(old.scene.settings.debug, self.scene.settings.debug);
        self.draw_overlays();
    }

    /// Switches to the settings and the wearer's avatar of `scene` without a restart. The assets stay the old scene's,
    /// and every body and object stays where it is.
    pub(crate) fn retune(&mut self, scene: &Scene) {
        let new = Scene { assets: Arc::clone(&self.scene.assets), ..scene.clone() };
        let old = std::mem::replace(&mut self.scene, new.clone());

        self.overlays.apply_change(old.settings.debug, new.settings.debug);
        if old.settings.calibration != new.settings.calibration {
            self.wearer.tracking_filter.size_estimator.change_settings(new.settings.calibration);
        }
        // The gaze's random seed is read only when a face is made, so a new seed is treated as a new avatar.
        let is_new_avatar = !Arc::ptr_eq(&old.avatar, &new.avatar)
            || old.settings.proportions != new.settings.proportions
            || old.settings.gaze.seed != new.settings.gaze.seed;
        if is_new_avatar {
            self.change_avatar(&new);
        }
        if old.settings.input != new.settings.input {
            self.wearer.rebind_input(&new);
        }
        self.wearer.apply_settings(&new);
        self.wearer_ragdoll.apply_settings(&new);
        for character in &mut self.characters {
            character.apply_settings(&new);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reload::Setup;
    use crate::settings::Document;
    use crate::{Bone, TakeReader};

    /// The built-in scene, with the setting at the dotted `key` changed.
    fn studio_with(key: &str, value: impl Into<toml::Value>) -> Scene {
        let mut setup = Setup::default();
        setup.changes.insert(key.into(), value.into());
        setup.load().unwrap().scene().clone()
    }

    #[test]
    fn switching_to_clips_lets_go_of_the_models_last_pose() {
        let mut scene = Scene::studio();
        let mut simulation = Simulation::new(&scene);
        let is_modelled =
            |simulation: &Simulation| simulation.animator().states().any(|(_, state)| state == "modelled");
        let mut frames = TakeReader::demo().map(Result::unwrap);
        for frame in frames.by_ref().take(120) {
            simulation.step(&frame);
        }
        assert!(is_modelled(&simulation));
        scene.settings.body = studio_with("body.source", "clips").settings.body;
        simulation.retune(&scene);
        for frame in frames.take(60) {
            simulation.step(&frame);
        }
        assert!(!is_modelled(&simulation));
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
            Scene::from_document(&Document::new("scene.toml", &text), None).unwrap()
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
        // Each case is the height of the headset at first, and the range that the avatar's eyes must end in.
        for (began_at, stands_at) in [(1.2, 1.5..1.75), (1.85, 1.83..1.87)] {
            let mut scene = Scene::studio();
            let mut simulation = Simulation::new(&scene);
            let mut time = 0.0_f64;
            // The headset bobs a little, because a low one that is still is taken to be lying on a desk.
            let mut stay_at = |simulation: &mut Simulation, height: f32| {
                for _ in 0..200 {
                    time += 0.03;
                    let bob = 0.005 * (time * 3.0).sin() as f32;
                    simulation.step(&TrackingFrame { time, ..TrackingFrame::standing(height + bob) });
                }
            };
            stay_at(&mut simulation, began_at);
            scene.settings.calibration = studio_with("calibration.seated", true).settings.calibration;
            simulation.retune(&scene);
            stay_at(&mut simulation, 1.2);
            let eyes = simulation.bone(Bone::LeftEye).unwrap().position.y;
            assert!(stands_at.contains(&eyes), "having begun at {began_at}, the eyes are at {eyes}");
        }
    }
}
