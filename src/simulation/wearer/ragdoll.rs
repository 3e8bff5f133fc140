//! Lets the wearer's body go limp, get up, and come back to them. The wearer's view is not moved at any point.
//!
//! While the body is away it is a [`Character`], whose pose replaces the tracked one. Tracking and IK go on underneath,
//! so that there is always a pose to blend back to.

use super::{Interaction, Wearer};
use crate::humanoid::{Bone, WorldPose};
use crate::math::smoothstep;
use crate::physics::Physics;
use crate::scene::Scene;
use crate::simulation::character::{Character, PreviousPose};
use crate::tracking::Action;

/// The blend back to the tracked pose lasts as long as it would take to reach the wearer at this many metres a second.
const RETURN_SPEED: f32 = 1.2;
/// Limits on how long the blend back takes.
const MIN_RETURN_SECONDS: f32 = 0.8;
const MAX_RETURN_SECONDS: f32 = 3.0;
/// The avatar's head is away once it is further than this from the tracked head.
const HEAD_AWAY_DISTANCE: f32 = 0.3;

/// The state of the wearer's ragdoll.
#[derive(Default)]
pub struct WearerRagdoll {
    /// `None` while the body follows the wearer as usual.
    detached: Option<DetachedBody>,
    /// The last pose that tracking and IK gave, before the detached body replaced it.
    tracked_pose: WorldPose,
    /// Whether the avatar's head is far enough from the wearer's eyes to be shown to them.
    pub is_head_away: bool,
}

/// The wearer's body, from when it goes limp until it is back.
struct DetachedBody {
    character: Box<Character>,
    /// The progress of the blend back to the tracked pose, from 0 to 1. It stays 0 until the body has stood up.
    return_progress: f32,
}

impl WearerRagdoll {
    /// Detaches the body when the wearer asks to go limp, and overwrites the wearer's pose while the body is away.
    pub fn step(
        &mut self,
        wearer: &mut Wearer,
        scene: &Scene,
        physics: &mut Physics,
        interaction: &Interaction,
        dt: f32,
    ) {
        if wearer.actions.was_just_pressed(Action::GoLimp) && self.detached.is_none() {
            self.detach(wearer, scene, physics, dt);
        }
        let world_pose = &mut wearer.actor.world_pose;
        self.tracked_pose.clone_from(world_pose);

        if let Some(detached) = &mut self.detached {
            detached.step(&self.tracked_pose, physics, interaction, dt);
            let detached_weight = smoothstep(1.0, 0.0, detached.return_progress);
            world_pose.blend(&detached.character.actor.world_pose, detached_weight);
            if detached.return_progress >= 1.0 {
                self.detached = None;
            }
        }
        let head_distance = world_pose.positions[Bone::Head].distance(self.tracked_pose.positions[Bone::Head]);
        self.is_head_away = head_distance > HEAD_AWAY_DISTANCE;
    }

    /// Passes new settings to the detached body, if there is one.
    pub fn apply_settings(&mut self, scene: &Scene) {
        if let Some(detached) = &mut self.detached {
            detached.character.apply_settings(scene);
        }
    }

    /// Gives the body back to the wearer at once.
    pub fn cancel(&mut self, physics: &mut Physics) {
        if let Some(mut detached) = self.detached.take() {
            detached.character.remove_from_physics(physics);
        }
    }

    /// Makes a ragdoll that carries on with the wearer's pose and motion.
    fn detach(&mut self, wearer: &Wearer, scene: &Scene, physics: &mut Physics, dt: f32) {
        // No velocity can be measured across a jump or in no time, so the ragdoll then starts at rest.
        let starts_at_rest = wearer.jump.is_some() || dt == 0.0;
        // Here `tracked_pose` is still the previous frame's.
        let previous = if starts_at_rest { &wearer.actor.world_pose } else { &self.tracked_pose };
        let previous_pose = PreviousPose { world_pose: previous.clone(), seconds_ago: dt };
        let character = Box::new(Character::limp_copy_of(&wearer.actor, previous_pose, scene, physics));
        self.detached = Some(DetachedBody { character, return_progress: 0.0 });
    }
}

impl DetachedBody {
    /// Steps the body as a character. Once the body stands, it leaves the physics world, and the blend back to
    /// `tracked_pose` advances.
    fn step(&mut self, tracked_pose: &WorldPose, physics: &mut Physics, interaction: &Interaction, dt: f32) {
        self.character.animate(&physics.terrain, dt);
        self.character.follow_ragdoll(physics);
        if self.return_progress == 0.0 {
            self.character.react(physics, interaction, dt);
        }
        if self.character.is_standing() {
            self.character.remove_from_physics(physics);
            let hips = self.character.actor.world_pose.positions[Bone::Hips];
            let distance = hips.distance(tracked_pose.positions[Bone::Hips]);
            let return_seconds = (distance / RETURN_SPEED).clamp(MIN_RETURN_SECONDS, MAX_RETURN_SECONDS);
            self.return_progress += dt / return_seconds;
        }
    }
}
