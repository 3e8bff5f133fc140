//! Reads the state of a simulation as the last frame left it. Nothing here changes the simulation.

use glam::Vec3;

use super::Simulation;
use super::ids::{CharacterId, EntityId, ObjectId};
use crate::animation::Animator;
use crate::humanoid::Bone;
use crate::math::Rigid;
use crate::render_scene::{Instance, RenderScene};
use crate::scene::Scene;
use crate::tracking::{Calibration, TURN_AROUND, WearerSize};

impl Simulation {
    /// Where a bone of the worn avatar is in the world, if the avatar has that bone. Rotations are the identity in a
    /// T-pose that faces +Z.
    pub fn bone(&self, bone: Bone) -> Option<Rigid> {
        self.wearer.actor.bone(bone)
    }

    /// Like [`Self::bone`], for the character called `name`.
    pub fn character_bone(&self, name: &str, bone: Bone) -> Option<Rigid> {
        let character = self.find_character(name)?;
        self.characters[character].actor.bone(bone)
    }

    /// Where the object called `name` is in the world.
    pub fn object(&self, name: &str) -> Option<Rigid> {
        let object = self.find_object(name)?;
        Some(self.objects[object].world_from_object)
    }

    /// The wearer's measurements, once they have settled.
    pub fn calibration(&self) -> Option<Calibration> {
        self.wearer.tracking_filter.size_estimator.calibration()
    }

    /// Whether the wearer should be asked if they are standing, because their size cannot be told.
    pub(crate) fn is_size_in_doubt(&self) -> bool {
        self.wearer.tracking_filter.size_estimator.is_in_doubt()
    }

    /// The transform that takes a pose in a [`TrackingFrame`](crate::TrackingFrame) to the world.
    pub fn world_from_tracking(&self) -> Rigid {
        self.wearer.world_from_tracking(&self.scene)
    }

    /// Where locomotion has taken tracking space: [`Self::world_from_tracking`] without the correction to the height of
    /// the floor. Used as a spawn point, this starts the wearer where they are now.
    pub(crate) fn tracking_origin(&self) -> Rigid {
        self.wearer.locomotion.world_from_tracking
    }

    /// The scene that is running, with its current settings.
    pub(crate) fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Everything that there is to draw.
    pub(crate) fn render_scene(&self) -> &RenderScene {
        &self.render_scene
    }

    /// The posed model of the wearer's avatar.
    pub(crate) fn wearer_instance(&self) -> &Instance {
        self.instance(EntityId::Wearer)
    }

    /// The size that the avatar is being fitted to.
    pub(crate) fn wearer_size(&self) -> WearerSize {
        self.wearer.tracking_filter.size_estimator.size()
    }

    /// The headset's pose in the world, looking along -Z. Until a headset is tracked, the avatar's eyes are used.
    pub(crate) fn wearer_viewpoint(&self) -> Rigid {
        if let Some(headset) = self.wearer.tracking_filter.headset {
            return self.world_from_tracking() * headset;
        }
        let actor = &self.wearer.actor;
        let head_from_view = Rigid::new(actor.skeleton.head_to_eyes(), TURN_AROUND.rotation);
        actor.world_pose.get(Bone::Head) * head_from_view
    }

    /// The point on the ground under the wearer's body, with +Z the way that the body faces.
    pub(crate) fn wearer_root(&self) -> Rigid {
        self.wearer.actor.root
    }

    /// The standing eye height of the wearer's avatar, after fitting.
    pub(crate) fn eye_height(&self) -> f32 {
        self.wearer.actor.skeleton.eye_height()
    }

    /// How strongly to vibrate each controller in this frame, from 0 to 1.
    pub(crate) fn haptics(&self) -> [f32; 2] {
        self.interaction.haptics
    }

    /// The wearer's running animation graph.
    pub(crate) fn animator(&self) -> &Animator {
        &self.wearer.actor.animator
    }

    /// The time since the first frame.
    pub(crate) fn elapsed_seconds(&self) -> f64 {
        self.elapsed_seconds
    }

    /// The first point of the floor or of fixed scenery on the line from `from` to `to`.
    pub(crate) fn first_obstacle(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        self.physics.terrain.first_hit(from, to).map(|hit| hit.point)
    }

    /// The point that the -Z axis of `ray` picks: the nearest joint of any body that it passes, or else the scenery.
    pub(crate) fn pick(&self, ray: Rigid) -> Option<Vec3> {
        const JOINT_RADIUS: f32 = 0.12;
        const REACH: f32 = 100.0;

        let actors = [&self.wearer.actor].into_iter().chain(self.characters.iter().map(|character| &character.actor));
        let ray_from_world = ray.inverse();
        let joints = actors.flat_map(|actor| actor.world_pose.positions.values()).map(|&joint| ray_from_world * joint);
        let passed = joints.filter(|joint| joint.z < 0.0 && joint.truncate().length() < JOINT_RADIUS);
        let on_body = passed.map(|joint| joint.z).reduce(f32::max).map(|z| ray * (Vec3::Z * z));
        on_body.or_else(|| self.first_obstacle(ray.position, ray * (Vec3::NEG_Z * REACH)))
    }

    /// The first character called `name`.
    pub(super) fn find_character(&self, name: &str) -> Option<CharacterId> {
        self.characters.iter().position(|character| character.name.as_deref() == Some(name)).map(CharacterId::new)
    }

    /// The first object called `name`.
    fn find_object(&self, name: &str) -> Option<ObjectId> {
        self.scene.assets.objects.iter().position(|object| object.name.as_deref() == Some(name)).map(ObjectId::new)
    }
}
