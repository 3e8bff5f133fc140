//! A body that no one is tracking: a non-player character, or the wearer's own body while it is limp.
//!
//! In go the character's [`CharacterSettings`] from the scene, the physics world and the wearer's hands. Out comes the
//! pose of its [`Actor`]. Each frame has three parts:
//!
//! 1. [`Character::animate`] moves the root (`travel.rs`, `wander.rs`), runs the graph, and fits the animation to the
//!    ground (`pose.rs`). It reads only the terrain, so it may run while the physics world is advanced. A limp character
//!    is instead posed afterwards, by [`Character::follow_ragdoll`].
//! 2. [`Character::show`] steps the face, and poses the instance that is drawn.
//! 3. [`Character::react`] may change the physics world. It detects pushes (`push.rs`), and starts or ends a ragdoll
//!    (`fall.rs`).

mod fall;
mod pose;
mod push;
mod travel;
mod wander;

use std::sync::Arc;

use glam::Vec3;

use super::actor::Actor;
use super::wearer::Interaction;
use crate::animation::BuiltinParameter;
use crate::body::Legs;
use crate::face::{FaceTracking, GazeCandidates};
use crate::humanoid::{ScaledSkeleton, WorldPose};
use crate::locomotion::Footing;
use crate::math::{Rigid, SpringDamper, facing, yaw_of};
use crate::physics::{CharacterCollider, Physics, Terrain};
use crate::render_scene::Instance;
use crate::scene::{Avatar, CharacterClip, CharacterSettings, Scene, StartState};
use fall::FallState;
use wander::Wander;

/// The state of one untracked body.
pub struct Character {
    pub name: Option<String>,
    pub actor: Actor,
    /// Whether this is the wearer's own body, which the wearer's hands do not push.
    is_wearer: bool,

    // What the character does. With neither a clip nor `wander`, it stands idle.
    /// The clip that the scene gives the character to play. The graph plays it by the name `performance`.
    performance: Option<CharacterClip>,
    /// The playback position in that clip, in seconds.
    performance_time: f64,
    wander: Option<Wander>,
    /// Where the character started. It wanders around this point, and is put back here if it falls out of the world.
    home: Rigid,

    // Where the character is, and how it moves.
    /// The point on the ground under the character, and whether the character is falling.
    footing: Footing,
    /// The heading, in radians about +Y. At 0 the character faces +Z.
    yaw: f32,
    /// The height of the root, which follows `footing` smoothly on stairs.
    root_height: SpringDamper<f32>,
    /// The smoothed velocity at which the character tries to wander.
    walk_velocity: SpringDamper<Vec3>,
    /// The share of the last frame's intended move that was made. It is below 1 against an obstacle.
    headway: f32,
    /// The velocity that a gentle push has given the character. It fades away.
    push_velocity: Vec3,
    /// `push_velocity` after smoothing, which is what moves the character and bends its back.
    recoil: SpringDamper<Vec3>,

    // How the animation is fitted to the ground.
    pub legs: Legs,
    /// The vertical offset, zero or downwards, that lets the lower foot reach its ground.
    hips_offset: SpringDamper<f32>,

    // Physics.
    fall_state: FallState,
    /// The capsules that stand for the animated body. A limp character has its ragdoll instead.
    collider: Option<CharacterCollider>,
    /// How much of the blend from a ragdoll to a get-up clip passes in a second.
    get_up_blend_speed: f32,
    previous_pose: PreviousPose,
}

/// A body's pose in an earlier frame. A new ragdoll gets its velocities by comparing this with the current pose.
#[derive(Default)]
pub struct PreviousPose {
    pub world_pose: WorldPose,
    pub seconds_ago: f32,
}

impl Character {
    /// Makes the character that `character_settings` describes, in its first pose, and returns it with the instance
    /// that shows it.
    pub fn new(character_settings: &CharacterSettings, scene: &Scene, physics: &mut Physics) -> (Self, Instance) {
        let skeleton = ScaledSkeleton::new(
            &character_settings.avatar.humanoid,
            &character_settings.proportions,
            character_settings.scale,
        );
        let mut character = Self {
            name: character_settings.name.clone(),
            performance: character_settings.own_clip.clone(),
            performance_time: character_settings
                .own_clip
                .as_ref()
                .map_or(0.0, |performance| performance.start_seconds.into()),
            wander: character_settings.wander.then(|| Wander::new(character_settings.place.position)),
            ..Self::idle(&character_settings.avatar, skeleton, scene, character_settings.place)
        };
        character.actor.reset_secondary(&character_settings.gaze);
        if character_settings.start == StartState::Ragdoll {
            character.start_as_ragdoll(character_settings.place, physics);
        } else {
            character.animate(&physics.terrain, 0.0);
        }
        let instance =
            Instance { tint: character_settings.tint, ..Instance::new(Arc::clone(&character_settings.avatar.model)) };
        (character, instance)
    }

    /// Makes a ragdoll of the wearer's body, in the pose that the body has now.
    pub fn limp_copy_of(wearer: &Actor, previous_pose: PreviousPose, scene: &Scene, physics: &mut Physics) -> Self {
        let idle = Self::idle(&wearer.avatar, wearer.skeleton.clone(), scene, wearer.root);
        let mut copy = Self { previous_pose, is_wearer: true, ..idle };
        copy.actor.world_pose.clone_from(&wearer.world_pose);
        copy.collapse(physics);
        copy
    }

    /// A nameless character that stands at `root` and does nothing. It has no pose yet.
    fn idle(avatar: &Arc<Avatar>, skeleton: ScaledSkeleton, scene: &Scene, root: Rigid) -> Self {
        let yaw = yaw_of(facing(root.rotation));
        Self {
            name: None,
            actor: Actor::new(Arc::clone(avatar), skeleton, &scene.assets.graph, root),
            is_wearer: false,
            performance: None,
            performance_time: 0.0,
            wander: None,
            home: Rigid::upright(root.position, yaw),
            footing: Footing::new(root.position),
            yaw,
            root_height: SpringDamper::at(root.position.y),
            walk_velocity: SpringDamper::default(),
            headway: 1.0,
            push_velocity: Vec3::ZERO,
            recoil: SpringDamper::default(),
            legs: Legs::new(scene.settings.feet),
            hips_offset: SpringDamper::at(0.0),
            fall_state: FallState::Standing,
            collider: None,
            get_up_blend_speed: scene.settings.ragdoll.blend_speed,
            previous_pose: PreviousPose::default(),
        }
    }

    /// Copies the settings that all characters share from `scene`.
    pub fn apply_settings(&mut self, scene: &Scene) {
        self.get_up_blend_speed = scene.settings.ragdoll.blend_speed;
        self.legs.settings = [scene.settings.feet.left, scene.settings.feet.right];
    }

    /// Whether the character is neither limp nor getting up.
    pub fn is_standing(&self) -> bool {
        matches!(self.fall_state, FallState::Standing)
    }

    pub fn is_limp(&self) -> bool {
        matches!(self.fall_state, FallState::Limp(_))
    }

    /// The last part of a frame. It changes the physics world, and so is run for one character at a time.
    pub fn react(&mut self, physics: &mut Physics, interaction: &Interaction, dt: f32) {
        match self.fall_state {
            FallState::Limp(_) => self.get_up_if_ready(physics, interaction, dt),
            FallState::Standing | FallState::GettingUp(_) => self.react_to_pushes(physics, interaction),
        }
    }

    /// Poses a limp character as its ragdoll lies. Any other is left as it is.
    pub fn follow_ragdoll(&mut self, physics: &Physics) {
        if let FallState::Limp(limp) = &self.fall_state {
            limp.pose_actor(&mut self.actor, physics);
        }
    }

    /// Steps the face, and puts the finished pose on `instance`.
    pub fn show(&mut self, gaze_candidates: &GazeCandidates, instance: &mut Instance, dt: f32) {
        // Feedback: the candidates were listed at the end of the previous frame.
        self.actor.step_face(gaze_candidates, FaceTracking::default(), dt);
        self.actor.pose_instance(instance, dt);
    }

    /// Moves and poses a character that stands or is getting up. A limp one keeps its pose.
    pub fn animate(&mut self, terrain: &Terrain, dt: f32) {
        if dt > 0.0 {
            self.previous_pose.world_pose.clone_from(&self.actor.world_pose);
            self.previous_pose.seconds_ago = dt;
        }
        match &self.fall_state {
            FallState::Limp(_) => return,
            FallState::GettingUp(get_up) => {
                self.actor.root = get_up.blend.root;
                self.actor.set_travel(Vec3::ZERO, 0.0);
            }
            FallState::Standing => self.travel(terrain, dt),
        }

        self.actor.animator.set(BuiltinParameter::Grounded, self.footing.fall_speed.is_none());
        self.actor.animator.set(BuiltinParameter::Performing, self.performance.is_some() && self.is_standing());
        self.actor.animate(dt);
        if let FallState::GettingUp(get_up) = &self.fall_state {
            get_up.blend.tilt_to_slope(&self.actor.skeleton, &mut self.actor.animated);
        }

        self.solve_legs(terrain, dt);
        self.turn_head(dt);
        if self.is_standing() {
            self.keep_low_pose_above_ground(terrain);
        } else {
            self.continue_get_up(terrain, dt);
        }
    }
}
