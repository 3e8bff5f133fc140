//! Runs the stages of a frame, in order, for the wearer, the characters and the objects.
//!
//! In go a [`Scene`], at the start, and one [`TrackingFrame`] for each frame. Out come the solved bodies and a
//! [`RenderScene`] to draw. There is no GPU, clock or I/O here, so the same frames always give the same result.
//!
//! [`Simulation::run_stages`] lists the stages. Wherever a stage reads what a later stage made in the previous frame, a
//! comment starts with "Feedback".
//!
//! Throughout this folder, positions are in world space, and units are metres, radians and seconds, unless a comment
//! says otherwise. Thresholds and gains are tuned values, not derived ones.

mod actor;
mod character;
mod drops;
mod faces;
mod ids;
mod instances;
mod lines;
mod object;
mod queries;
mod sounds;
mod subject;
mod threads;
mod tuning;
mod wearer;

use std::sync::Arc;

use glam::{Affine3A, Vec3};

pub use faces::GazeTarget;
pub use lines::legend;
pub use sounds::{SoundEvent, SoundKind};
pub use subject::Subject;
pub use threads::FrameThreads;

use crate::face::GazeCandidates;
use crate::humanoid::Bone;
use crate::math::{Rigid, horizontal};
use crate::physics::{Impact, Physics, Terrain};
use crate::render_scene::{Instance, Lamp, RenderScene};
use crate::scene::{DebugOverlays, FLOOR_PERIOD_METRES, Scene};
use crate::tracking::{Calibration, TrackingFrame};
use actor::Actor;
use character::Character;
use drops::Dropper;
use ids::CharacterId;
use instances::InstanceLayout;
use object::SimulatedObject;
use wearer::{Interaction, Wearer, WearerFingers, WearerRagdoll};

/// The longest step, in seconds. A longer gap between frames is a stall, and bodies and physics skip the rest of it.
const MAX_STEP_SECONDS: f32 = 0.25;

/// A scene in motion: the wearer's avatar, the other characters, the objects and the physics between them.
pub struct Simulation {
    scene: Scene,
    physics: Physics,
    wearer: Wearer,
    fingers: WearerFingers,
    /// The wearer's hands, feet and mouse in the physics world.
    interaction: Interaction,
    wearer_ragdoll: WearerRagdoll,
    /// What has been dropped from the sky, if the scene drops limp characters.
    dropper: Dropper,
    /// Everything that a face can look at.
    gaze_candidates: GazeCandidates,
    /// One for each of the scene's objects, in the same order.
    objects: Vec<SimulatedObject>,
    /// The scene's characters in their order, and then any that have been dropped from the sky.
    characters: Vec<Character>,
    /// The output of the last frame.
    render_scene: RenderScene,
    sounds: Vec<SoundEvent>,
    instance_layout: InstanceLayout,
    /// The last finite [`TrackingFrame::time`].
    last_time: Option<f64>,
    /// The time since the first frame, stalls included. The objects' animations play by it.
    elapsed_seconds: f64,
    /// Which debug drawings are on.
    pub(crate) overlays: DebugOverlays,
    pub(crate) threads: FrameThreads,
}

impl Simulation {
    /// Starts `scene`. Until a frame has a head, the avatar stands at the spawn point.
    pub fn new(scene: &Scene) -> Self {
        let assets = &scene.assets;
        let fixed_objects = assets.objects.iter().filter(|object| !object.dynamic);
        let shapes = fixed_objects.filter_map(|object| Some((object.collision_shape.as_ref()?, object.place)));
        let mut physics = Physics::new(Terrain::new(assets.has_floor, shapes));

        let mut wearer = Wearer::new(scene);
        wearer.actor.reset_secondary(&scene.settings.gaze);
        wearer.apply_morphs(scene);
        let (objects, object_instances) =
            assets.objects.iter().map(|object| SimulatedObject::new(object, &mut physics)).unzip();
        let (characters, character_instances) = assets
            .characters
            .iter()
            .map(|character_settings| Character::new(character_settings, scene, &mut physics))
            .unzip();
        let interaction = Interaction::new(&mut physics);

        let floor = Instance { casts_shadow: false, ..Instance::new(Arc::clone(&assets.floor)) };
        let (instance_layout, instances) =
            InstanceLayout::arrange(floor, wearer.new_instance(), object_instances, character_instances);
        let render_scene = RenderScene {
            instances,
            mirrors: assets.mirrors.clone(),
            light: assets.light.clone(),
            ..RenderScene::default()
        };

        let max_drops = assets.drops.as_ref().map_or(0, |drops| drops.limit);
        let mut simulation = Self {
            scene: scene.clone(),
            physics,
            wearer,
            fingers: WearerFingers::default(),
            interaction,
            wearer_ragdoll: WearerRagdoll::default(),
            dropper: Dropper::new(scene),
            gaze_candidates: GazeCandidates { interests: Vec::new(), mirrors: assets.mirrors.clone() },
            objects,
            characters,
            render_scene,
            sounds: Vec::with_capacity(sounds::MAX_SOUNDS),
            instance_layout,
            last_time: None,
            elapsed_seconds: 0.0,
            overlays: scene.settings.debug,
            threads: FrameThreads::for_crowd(assets.characters.len() + max_drops),
        };
        // An empty frame of no length gives every body a pose before the first real frame.
        simulation.run_stages(TrackingFrame::default(), 0.0);
        simulation
    }

    /// Starts `scene` with the wearer's measurements, if they are known. Live runs and replays both start this way, so
    /// that a take gives the same body in each.
    pub(crate) fn with_calibration(scene: &Scene, calibration: Option<Calibration>) -> Self {
        let mut simulation = Self::new(scene);
        if let Some(calibration) = calibration {
            simulation.set_calibration(calibration);
        }
        simulation
    }

    /// Like [`Self::with_calibration`], but with tracking space at `origin` in the world, and not at the spawn point.
    pub(crate) fn starting_at(scene: &Scene, origin: Rigid, calibration: Option<Calibration>) -> Self {
        let mut scene = scene.clone();
        scene.settings.spawn = origin;
        Self::with_calibration(&scene, calibration)
    }

    /// Advances to `frame`. Any frame gives a finite body: nonsense poses count as untracked.
    pub fn step(&mut self, frame: &TrackingFrame) {
        let dt = self.advance_clock(frame.time);
        self.run_stages(frame.sanitised(), dt);
    }

    /// Measures the wearer's size as [`Self::step`] would, and moves nothing. This is for a quick first pass over a
    /// take.
    pub(crate) fn measure(&mut self, frame: &TrackingFrame) {
        let dt = self.advance_clock(frame.time);
        let mut frame = frame.sanitised();
        self.fingers.read_input(&self.scene.settings.tracking, &mut frame, &mut self.wearer.actor.animator, dt);
        self.wearer.read_input(&self.scene, &frame, dt);
    }

    /// Makes the character with that index in the scene's list go limp, and knocks it upwards. Benchmarks use this.
    pub(crate) fn toss(&mut self, character_index: usize) {
        /// In kilogram metres a second.
        const MOMENTUM: Vec3 = Vec3::new(3.0, 16.0, 0.0);

        let character = &mut self.characters[CharacterId::new(character_index)];
        let chest = character.actor.world_pose.positions[Bone::Chest];
        character.strike(&mut self.physics, Impact { point: chest, momentum: MOMENTUM, speed: 0.0 });
    }

    /// Moves the clock to a frame's `time`, and returns the seconds to step by. A time that is not finite, or that is
    /// before the last, gives a step of zero.
    fn advance_clock(&mut self, time: f64) -> f32 {
        if !time.is_finite() {
            return 0.0;
        }
        let gap = self.last_time.map_or(0.0, |last| (time - last).max(0.0));
        self.last_time = Some(time);
        self.elapsed_seconds += gap;
        (gap as f32).min(MAX_STEP_SECONDS)
    }

    /// Runs one frame of `dt` seconds.
    fn run_stages(&mut self, mut frame: TrackingFrame, dt: f32) {
        self.threads.run(|| {
            self.step_wearer_beside_characters(&mut frame, dt);
            self.drop_character_if_due(dt);
            self.pose_limp_characters(dt);
            // Reacting changes the physics world, so the characters take turns. Only here does one fall or get up, so
            // each has been posed exactly once above.
            for character in &mut self.characters {
                character.react(&mut self.physics, &self.interaction, dt);
            }
            self.update_gaze_candidates(dt);
            self.step_wearer_face(&frame, dt);
            self.collect_sounds();
            self.update_render_scene(dt);
        });
    }

    /// Steps the wearer and then the physics world, while other threads pose every character that is not limp.
    fn step_wearer_beside_characters(&mut self, frame: &mut TrackingFrame, dt: f32) {
        let terrain = Arc::clone(&self.physics.terrain);
        let wearer_and_physics = || {
            // The wearer goes from tracking, through the stance, locomotion, the body model and the graph, to IK.
            self.fingers.read_input(&self.scene.settings.tracking, frame, &mut self.wearer.actor.animator, dt);
            self.wearer.step(&self.scene, frame, &terrain, dt);

            // `Interaction::step` is what advances the physics world.
            let world_from_tracking = self.wearer.world_from_tracking(&self.scene);
            self.interaction.step(&self.wearer, frame, world_from_tracking, &mut self.physics, dt);
            self.fingers.pose(&mut self.wearer.actor, &self.interaction, &self.physics, dt);
            self.wearer_ragdoll.step(&mut self.wearer, &self.scene, &mut self.physics, &self.interaction, dt);
        };
        let instances = self.instance_layout.split(&mut self.render_scene.instances).characters;
        let characters = || {
            self.threads.for_each(&mut self.characters, instances, |(character, instance)| {
                if !character.is_limp() {
                    character.animate(&terrain, dt);
                    character.show(&self.gaze_candidates, instance, dt);
                }
            });
        };
        self.threads.join(wearer_and_physics, characters);
    }

    fn pose_limp_characters(&mut self, dt: f32) {
        let instances = self.instance_layout.split(&mut self.render_scene.instances).characters;
        self.threads.for_each(&mut self.characters, instances, |(character, instance)| {
            if character.is_limp() {
                character.follow_ragdoll(&self.physics);
                character.show(&self.gaze_candidates, instance, dt);
            }
        });
    }

    /// The last stage: poses the instances of the wearer and the objects, and draws the teleport arc and the debug
    /// drawings.
    fn update_render_scene(&mut self, dt: f32) {
        let instances = self.instance_layout.split(&mut self.render_scene.instances);

        self.wearer.actor.pose_instance(instances.wearer, dt);
        self.wearer.set_head_hidden(instances.wearer, !self.wearer_ragdoll.is_head_away);

        let objects = self.objects.iter_mut().zip(&self.scene.assets.objects).zip(&mut *instances.objects);
        for ((object, definition), instance) in objects {
            object.update(definition, &mut self.physics, self.elapsed_seconds, instance);
            instance.foreground = object.is_held(&self.interaction);
        }

        // The floor's mesh follows the wearer so as to look endless. It moves by whole periods, to keep its pattern still.
        let feet = self.wearer.actor.root.position;
        let floor_centre = (horizontal(feet) / FLOOR_PERIOD_METRES).round() * FLOOR_PERIOD_METRES;
        instances.floor.nodes[0] = Affine3A::from_translation(floor_centre);
        self.render_scene.floor_centre = self.scene.assets.has_floor.then_some(floor_centre);

        self.render_scene.lamps.clone_from(&self.scene.assets.lamps);
        self.render_scene.lamps.extend(instances.objects.iter().flat_map(Lamp::of_instance));
        let actors = [&self.wearer.actor].into_iter().chain(self.characters.iter().map(|character| &character.actor));
        self.render_scene.bodies.clear();
        self.render_scene.bodies.extend(actors.filter(|actor| !actor.skeleton.half_body).map(Actor::occluder));

        self.render_scene.seconds = self.elapsed_seconds as f32;
        self.render_scene.shadow_focus = feet;
        self.render_scene.vignette = self.wearer.locomotion.vignette;
        self.draw_teleport_arc();
        self.draw_overlays();
    }
}
