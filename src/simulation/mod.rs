//! The stages in order. There is no GPU, clock or I/O here, so the same frames always give the same result.

mod actor;
mod attention;
mod character;
mod drawings;
mod drops;
mod scenery;
mod subject;
mod tuning;
mod wearer;

use std::sync::Arc;

use glam::Affine3A;
use rayon::prelude::*;

pub use attention::GazeTarget;

pub use subject::Subject;

use crate::face::{GazeSettings, Sights};
use crate::humanoid::Bone;
use crate::math::{Rigid, horizontal};
use crate::physics::{Impact, Physics};
use crate::render_scene::{Instance, RenderScene};
use crate::scene::{Overlays, Scene};
use crate::tracking::{Calibration, TURN_AROUND, TrackingFrame, WearerSize};
use character::Character;
use scenery::Scenery;
use wearer::{Hands, Interaction, TrackingFilter, Wearer, WearerRagdoll};

/// A longer gap between frames is a stall, through which the world waits.
const LONGEST_STEP: f32 = 0.25;
/// The content's instances are the floor, the wearer, the objects and then the characters.
const FLOOR: usize = 0;
const WEARER: usize = 1;
const FIRST_OBJECT: usize = 2;

/// A scene in motion.
pub struct Simulation {
    scene: Scene,
    physics: Physics,
    wearer: Wearer,
    hands: Hands,
    interaction: Interaction,
    wearer_ragdoll: WearerRagdoll,
    dropper: drops::Dropper,
    sights: Sights,
    scenery: Vec<Scenery>,
    characters: Vec<Character>,
    content: RenderScene,
    last_time: Option<f64>,
    /// Since the first frame.
    seconds: f64,
    pub(crate) overlays: Overlays,
}

impl Simulation {
    /// Until a frame has a head, the avatar stands at the spawn point.
    pub fn new(scene: &Scene) -> Self {
        let fixed = scene.assets.objects.iter().filter(|object| !object.dynamic);
        let mut physics = Physics::new(fixed.filter_map(|object| Some((object.solid.as_ref()?, object.place))));
        let mut wearer = Wearer::new(scene);
        wearer.actor.reset_secondary(&scene.settings.gaze);
        let (hands, sights) =
            (Hands::default(), Sights { interests: Vec::new(), mirrors: scene.assets.mirrors.clone() });
        let (scenery, objects): (Vec<_>, Vec<_>) =
            scene.assets.objects.iter().map(|object| Scenery::new(object, &mut physics)).unzip();
        let (characters, people): (Vec<_>, Vec<_>) =
            scene.assets.roles.iter().map(|role| Character::new(role, scene, &mut physics)).unzip();
        let floor = Instance { casts_shadow: false, ..Instance::new(Arc::clone(&scene.assets.floor)) };
        let instances = [floor, wearer.instance()].into_iter().chain(objects).chain(people).collect();
        let content = RenderScene {
            instances,
            mirrors: scene.assets.mirrors.clone(),
            light: scene.assets.light.clone(),
            ..RenderScene::default()
        };
        let (scene, overlays) = (scene.clone(), scene.settings.debug);
        let mut simulation = Self {
            interaction: Interaction::new(&mut physics),
            wearer_ragdoll: WearerRagdoll::default(),
            dropper: drops::Dropper::default(),
            scene,
            physics,
            wearer,
            hands,
            sights,
            scenery,
            characters,
            content,
            last_time: None,
            seconds: 0.0,
            overlays,
        };
        simulation.advance(TrackingFrame::default(), 0.0);
        simulation
    }

    /// Every run that must give a take's body starts this way, with what was `known` of the wearer.
    pub(crate) fn with_calibration(scene: &Scene, known: Option<Calibration>) -> Self {
        let mut simulation = Self::new(scene);
        known.into_iter().for_each(|known| simulation.set_calibration(known));
        simulation
    }

    /// Starts `scene` with tracking space at `place` in the world, and not at the spawn point.
    pub(crate) fn starting_at(scene: &Scene, place: Rigid, known: Option<Calibration>) -> Self {
        let mut scene = scene.clone();
        scene.settings.spawn = place;
        Self::with_calibration(&scene, known)
    }

    /// The scene in force.
    pub(crate) fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Advances to `frame`. Any frame gives a finite body: nonsense poses count as untracked.
    pub fn step(&mut self, frame: &TrackingFrame) {
        let dt = self.advance_clock(frame.time);
        self.advance(frame.sanitised(), dt);
    }

    /// Measures the wearer as [`Self::step`] would, and moves nothing. It is for a quick first pass over a take.
    pub(crate) fn measure(&mut self, frame: &TrackingFrame) {
        let dt = self.advance_clock(frame.time);
        let mut frame = frame.sanitised();
        self.hands.sense(&self.scene.settings.tracking, &mut frame, &mut self.wearer.actor, dt);
        self.wearer.sense(&self.scene, &frame, dt);
    }

    /// The size that the avatar is being fitted to.
    pub(crate) fn wearer_size(&self) -> WearerSize {
        self.wearer.tracking_filter.calibrator.size()
    }

    /// Fits the avatar to `size` at once and for good. It is called before the first frame.
    pub(crate) fn fix_size(&mut self, size: WearerSize) {
        self.wearer.tracking_filter.calibrator.fix_size(size);
        self.advance(TrackingFrame::default(), 0.0);
    }

    /// Moves the clock to a frame's `time`, and returns the seconds to step by. A time that is not finite, or that is
    /// before the last, gives a step of zero.
    fn advance_clock(&mut self, time: f64) -> f32 {
        if !time.is_finite() {
            return 0.0;
        }
        let gap = self.last_time.map_or(0.0, |last| (time - last).max(0.0));
        self.last_time = Some(time);
        self.seconds += gap;
        (gap as f32).min(LONGEST_STEP)
    }

    fn advance(&mut self, mut frame: TrackingFrame, dt: f32) {
        self.hands.sense(&self.scene.settings.tracking, &mut frame, &mut self.wearer.actor, dt);
        self.wearer.step(&self.scene, &frame, &self.physics, dt);
        self.drop_characters(dt);
        let world_from_tracking = self.world_from_tracking();
        let Self { scene, physics, wearer, hands, interaction, wearer_ragdoll, characters, .. } = self;
        interaction.step(wearer, &frame, world_from_tracking, physics, dt);
        hands.pose(&mut wearer.actor, interaction, physics, dt);
        wearer_ragdoll.step(wearer, scene, physics, interaction, dt);
        characters.iter_mut().for_each(|character| character.react(physics, interaction, dt));
        characters.par_iter_mut().for_each(|character| character.step(physics, dt));
        self.step_faces(&frame, dt);
        self.show(dt);
    }

    fn show(&mut self, dt: f32) {
        let (own, rest) = self.content.instances.split_at_mut(FIRST_OBJECT);
        let (objects, people) = rest.split_at_mut(self.scenery.len());
        self.wearer.actor.show(&mut own[WEARER], dt);
        self.wearer.hide_head(!self.wearer_ragdoll.apart, &mut own[WEARER]);
        self.characters.par_iter_mut().zip(people).for_each(|(character, instance)| character.actor.show(instance, dt));
        for ((scenery, object), instance) in self.scenery.iter_mut().zip(&self.scene.assets.objects).zip(objects) {
            scenery.update(object, &self.physics, self.seconds, instance);
            instance.foreground = self.interaction.held().any(|body| Some(body) == scenery.body);
        }
        self.content.focus = self.wearer.actor.root.position;
        own[FLOOR].nodes[0] = Affine3A::from_translation(horizontal(self.content.focus).round());
        self.content.vignette = self.wearer.locomotion.vignette;
        self.draw_guides();
        self.draw_overlays();
    }

    /// Where a bone of the worn avatar is in the world, if it has that bone. Rotations are the identity in a T-pose
    /// that faces +Z.
    pub fn bone(&self, bone: Bone) -> Option<Rigid> {
        self.wearer.actor.bone(bone)
    }

    /// Like [`Self::bone`], for the character of that name.
    pub fn character_bone(&self, name: &str, bone: Bone) -> Option<Rigid> {
        self.characters.iter().find(|character| character.name.as_deref() == Some(name))?.actor.bone(bone)
    }

    /// Where the object of that name is in the world.
    pub fn object(&self, name: &str) -> Option<Rigid> {
        let index = self.scene.assets.objects.iter().position(|object| object.name.as_deref() == Some(name))?;
        Some(self.scenery[index].place)
    }

    /// From the next frame on, wears the avatar and proportions of `scene`. Nothing else changes.
    pub fn change_avatar(&mut self, scene: &Scene) {
        (self.scene.avatar, self.scene.settings.proportions) =
            (Arc::clone(&scene.avatar), scene.settings.proportions.clone());
        self.wearer_ragdoll.cancel(&mut self.physics);
        self.wearer.change_avatar(&self.scene);
        let target = self.wearer.actor.face.target;
        self.wearer.actor.reset_secondary(&GazeSettings { target, ..self.scene.settings.gaze.clone() });
        self.content.instances[WEARER] = self.wearer.instance();
    }

    /// Starts from an earlier measurement of the wearer, such as the one stored in a take.
    pub fn set_calibration(&mut self, calibration: Calibration) {
        self.wearer.tracking_filter = TrackingFilter::new(&self.scene, Some(calibration));
    }

    /// The wearer's measurements, once they have settled.
    pub fn calibration(&self) -> Option<Calibration> {
        self.wearer.tracking_filter.calibrator.calibration()
    }

    /// Takes a tracked pose to the world.
    pub fn world_from_tracking(&self) -> Rigid {
        self.wearer.locomotion.world_from_tracking * self.wearer.tracking_filter.lift(&self.scene)
    }

    pub(crate) fn content(&self) -> &RenderScene {
        &self.content
    }

    pub(crate) fn worn(&self) -> &Instance {
        &self.content.instances[WEARER]
    }

    /// Makes a character limp, and knocks it upwards.
    pub(crate) fn toss(&mut self, character: usize) {
        let character = &mut self.characters[character];
        let point = character.actor.world_pose.positions[Bone::Chest];
        character
            .strike(&mut self.physics, Some(Impact { point, momentum: glam::Vec3::new(3.0, 16.0, 0.0), speed: 0.0 }));
    }

    /// The viewpoint in the world, looking along -Z.
    pub(crate) fn head(&self) -> Rigid {
        let actor = &self.wearer.actor;
        let standing = || actor.world_pose.get(Bone::Head) * Rigid::new(actor.skeleton.eyes(), TURN_AROUND.rotation);
        self.wearer.tracking_filter.headset.map_or_else(standing, |headset| self.world_from_tracking() * headset)
    }

    /// On the ground under the body, with +Z its heading.
    pub(crate) fn stance(&self) -> Rigid {
        self.wearer.actor.root
    }

    pub(crate) fn eye_height(&self) -> f32 {
        self.wearer.actor.skeleton.eye_height()
    }

    /// How strongly to pulse each controller in this frame, from 0 to 1.
    pub(crate) fn haptics(&self) -> [f32; 2] {
        self.interaction.haptics
    }
}
