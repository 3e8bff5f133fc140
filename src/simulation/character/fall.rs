//! A character's fall: it goes limp as a ragdoll, comes to rest, and blends into a clip that gets it up again.

use glam::Vec3;

use super::{Character, PreviousPose};
use crate::animation::BuiltinParameter;
use crate::body::{GetUpBlend, is_face_up, keep_above_ground};
use crate::humanoid::Bone;
use crate::locomotion::Footing;
use crate::math::{Rigid, SpringDamper, yaw_of};
use crate::physics::{Impact, Physics, Ragdoll, RagdollStart, Terrain};
use crate::simulation::actor::Actor;
use crate::simulation::wearer::Interaction;

/// How far through a fall a character is.
#[expect(clippy::large_enum_variant, reason = "getting up should not allocate, and a character has only one state")]
pub enum FallState {
    /// The character has not fallen, and its animation poses it.
    Standing,
    /// Physics poses the character.
    Limp(Box<LimpState>),
    /// A get-up clip poses the character, blended from the pose in which it came to rest.
    GettingUp(GetUpState),
}

/// A ragdoll, and the timers that decide when it gets up. Holding the ragdoll resets all of the timers.
pub struct LimpState {
    ragdoll: Ragdoll,
    /// How long every part has been nearly still.
    still_seconds: f32,
    /// How long the trunk has been slow, whatever the limbs do.
    slow_seconds: f32,
    /// How long the ragdoll has gone without being held.
    unheld_seconds: f32,
}

/// A get-up that is under way.
pub struct GetUpState {
    pub blend: GetUpBlend,
    /// The time since the graph left the get-up clip. It is 0 while the clip plays.
    seconds_since_clip: f32,
}

impl LimpState {
    /// Writes the ragdoll's pose to `actor`.
    pub fn pose_actor(&self, actor: &mut Actor, physics: &Physics) {
        /// Below this speed of the trunk, in metres a second, the body may be lying on the ground.
        const LANDED_SPEED: f32 = 1.0;
        /// How far above each joint the rays that find the ground start.
        const RAY_OFFSET: f32 = 0.12;

        self.ragdoll.write_pose(physics, &mut actor.world_pose);
        // The ragdoll's capsules do not cover every finger and clavicle, so those could poke into the ground.
        if self.ragdoll.trunk_velocity(physics).length() < LANDED_SPEED {
            keep_above_ground(&actor.skeleton, &mut actor.world_pose, &*physics.terrain, RAY_OFFSET);
        }
    }

    fn update_timers(&mut self, physics: &Physics, interaction: &Interaction, dt: f32) {
        /// In metres a second: the speed below which a part is still, and below which the trunk is slow.
        const STILL_SPEED: f32 = 0.2;
        const SLOW_SPEED: f32 = 0.6;

        let is_still = self.ragdoll.fastest_part_speed(physics) < STILL_SPEED;
        let is_slow = self.ragdoll.trunk_velocity(physics).length() < SLOW_SPEED;
        let is_held = interaction.held_bodies().any(|body| self.ragdoll.contains(body));
        self.still_seconds = if is_still && !is_held { self.still_seconds + dt } else { 0.0 };
        self.slow_seconds = if is_slow && !is_held { self.slow_seconds + dt } else { 0.0 };
        self.unheld_seconds = if is_held { 0.0 } else { self.unheld_seconds + dt };
    }

    /// A ragdoll gets up soon if it lies still, later if it only twitches or creeps, and in the end whatever it does.
    fn is_ready_to_get_up(&self) -> bool {
        const STILL_SECONDS: f32 = 0.45;
        const SLOW_SECONDS: f32 = 2.5;
        const MAX_LIMP_SECONDS: f32 = 12.0;

        self.still_seconds > STILL_SECONDS || self.slow_seconds > SLOW_SECONDS || self.unheld_seconds > MAX_LIMP_SECONDS
    }
}

impl Character {
    /// Knocks the character with `impact`, making it limp first if it is not already.
    pub fn strike(&mut self, physics: &mut Physics, impact: Impact) {
        match &self.fall_state {
            FallState::Limp(limp) => limp.ragdoll.strike(physics, impact),
            FallState::Standing | FallState::GettingUp(_) => self.go_limp(physics, impact),
        }
    }

    /// Takes the character's collider or ragdoll out of the physics world, and leaves the character standing.
    pub fn remove_from_physics(&mut self, physics: &mut Physics) {
        if let Some(collider) = self.collider.take() {
            collider.remove(physics);
        }
        if let FallState::Limp(limp) = std::mem::replace(&mut self.fall_state, FallState::Standing) {
            limp.ragdoll.remove(physics);
        }
    }

    /// Gives a new character the graph's first pose, at any position and rotation, and lets it fall from there. The
    /// body is raised if it would start in the floor.
    pub(super) fn start_as_ragdoll(&mut self, world_from_root: Rigid, physics: &mut Physics) {
        /// The least height of any joint above the floor, which is at y = 0.
        const FLOOR_CLEARANCE: f32 = 0.02;

        let actor = &mut self.actor;
        actor.root = Rigid::IDENTITY;
        actor.animator.set(BuiltinParameter::Grounded, true);
        actor.animate(0.0);
        actor.world_pose.clone_from(&actor.animated);
        actor.world_pose.transform(world_from_root);
        let lowest = actor.world_pose.positions.values().iter().map(|joint| joint.y).fold(f32::MAX, f32::min);
        if physics.terrain.has_floor {
            actor.world_pose.translate(Vec3::Y * (FLOOR_CLEARANCE - lowest).max(0.0));
        }
        self.forget_motion();
        self.collapse(physics);
    }

    /// Notes that the body had the same pose a second ago, so that a ragdoll which is made from it now starts at rest.
    fn forget_motion(&mut self) {
        self.previous_pose = PreviousPose { world_pose: self.actor.world_pose.clone(), seconds_ago: 1.0 };
    }

    /// Goes limp without having been hit. A body that stands perfectly straight would balance, so the left knee is
    /// given a nudge.
    pub(super) fn collapse(&mut self, physics: &mut Physics) {
        /// The nudge is mostly forwards. It is in the space of the hips, and in kilogram metres a second.
        const NUDGE_MOMENTUM: Vec3 = Vec3::new(0.4, 0.0, 2.0);

        let world_pose = &self.actor.world_pose;
        let nudge = Impact {
            point: world_pose.positions[Bone::LeftLowerLeg],
            momentum: world_pose.rotations[Bone::Hips] * NUDGE_MOMENTUM,
            speed: 0.0,
        };
        self.go_limp(physics, nudge);
    }

    /// Swaps the collider for a ragdoll that has the body's current pose and motion, and knocks it with `impact`.
    fn go_limp(&mut self, physics: &mut Physics, impact: Impact) {
        self.remove_from_physics(physics);
        let start = RagdollStart {
            skeleton: &self.actor.skeleton,
            limb_radii: &self.actor.avatar.limb_radii,
            world_pose: &self.actor.world_pose,
            previous_pose: &self.previous_pose.world_pose,
            dt: self.previous_pose.seconds_ago,
            worn: self.is_wearer,
        };
        let ragdoll = Ragdoll::new(physics, &start);
        ragdoll.strike(physics, impact);
        let limp = LimpState { ragdoll, still_seconds: 0.0, slow_seconds: 0.0, unheld_seconds: 0.0 };
        self.fall_state = FallState::Limp(Box::new(limp));
        // The graph does not run while the body is limp, so it is updated once now to enter its limp state.
        self.actor.animator.set(BuiltinParameter::Limp, true);
        self.actor.animator.update(0.0);
    }

    /// Ends the ragdoll of a limp character that has come to rest. A character that has fallen out of the world is
    /// instead put back, standing, where it started.
    pub(super) fn get_up_if_ready(&mut self, physics: &mut Physics, interaction: &Interaction, dt: f32) {
        let FallState::Limp(limp) = &mut self.fall_state else { return };
        limp.update_timers(physics, interaction, dt);
        if physics.terrain.is_out_of_world(self.actor.world_pose.positions[Bone::Hips]) {
            self.end_ragdoll(physics);
            self.stand_at(self.home);
        } else if limp.is_ready_to_get_up() {
            self.start_get_up(physics);
        }
    }

    /// Starts the get-up clip that suits the way that the body lies, from where the body lies.
    fn start_get_up(&mut self, physics: &mut Physics) {
        let trigger =
            if is_face_up(&self.actor.world_pose) { BuiltinParameter::GetUpBack } else { BuiltinParameter::GetUpFront };
        self.actor.animator.set(trigger, true);
        self.end_ragdoll(physics);
        let blend = GetUpBlend::new(&self.actor.world_pose, &self.actor.animated, &*physics.terrain);
        self.stand_at(blend.root);
        self.fall_state = FallState::GettingUp(GetUpState { blend, seconds_since_clip: 0.0 });
    }

    /// Removes the ragdoll, and takes the graph out of its limp state. Afterwards the actor's `animated` pose is the
    /// first frame of the graph's next state, with its root at the origin.
    fn end_ragdoll(&mut self, physics: &mut Physics) {
        self.remove_from_physics(physics);
        self.actor.animator.set(BuiltinParameter::Limp, false);
        self.actor.root = Rigid::IDENTITY;
        self.actor.animate(0.0);
        self.forget_motion();
    }

    /// Makes the character's travel and foot locking start again from `root`.
    pub(super) fn stand_at(&mut self, root: Rigid) {
        self.actor.root = root;
        self.footing = Footing::new(root.position);
        self.root_height = SpringDamper::at(root.position.y);
        self.yaw = yaw_of(root.rotation * Vec3::Z);
        self.legs.feet = None;
        self.push_velocity = Vec3::ZERO;
        self.walk_velocity = SpringDamper::default();
    }

    /// Blends what is left of the fallen pose over the solved animation, and ends the get-up once it is over.
    pub(super) fn continue_get_up(&mut self, terrain: &Terrain, dt: f32) {
        /// After the graph has left the get-up clip, the feet and hips are given this long to settle on the ground.
        const SETTLING_SECONDS: f32 = 0.5;

        let FallState::GettingUp(get_up) = &mut self.fall_state else { return };
        get_up.blend.blend(&self.actor.skeleton, &mut self.actor.world_pose, terrain, self.get_up_blend_speed, dt);
        let is_clip_playing = self.actor.animator.is_true(BuiltinParameter::Rising);
        get_up.seconds_since_clip = if is_clip_playing { 0.0 } else { get_up.seconds_since_clip + dt };
        if get_up.seconds_since_clip > SETTLING_SECONDS && get_up.blend.is_blended() {
            self.fall_state = FallState::Standing;
        }
    }
}
