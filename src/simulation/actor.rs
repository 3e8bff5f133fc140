//! What the wearer and every other character have in common: an avatar, animated.

use std::sync::Arc;

use crate::animation::{Animator, BuiltinParameter, Graph, REFERENCE_LEG};
use crate::body::Walk;
use crate::face::{self, Face, GazeSettings, Observed, Sights};
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose, share_roll};
use crate::math::Ground;
use crate::math::Rigid;
use crate::physics::Springs;
use crate::render_scene::Instance;
use crate::scene::Avatar;

pub struct Actor {
    pub avatar: Arc<Avatar>,
    pub skeleton: ScaledSkeleton,
    pub animator: Animator,
    /// On the ground under the body, with +Z its heading.
    pub root: Rigid,
    /// The graph's pose, standing at `root`.
    pub animated: WorldPose,
    /// The solved body.
    pub world_pose: WorldPose,
    pub face: Face,
    springs: Springs,
}

impl Actor {
    pub fn new(avatar: Arc<Avatar>, skeleton: ScaledSkeleton, graph: &Arc<Graph>, root: Rigid) -> Self {
        let animator = Animator::new(Arc::clone(graph));
        let (face, springs) = (Face::new(&avatar.features, &GazeSettings::default()), springs(&avatar));
        Self {
            avatar,
            skeleton,
            animator,
            root,
            animated: WorldPose::default(),
            world_pose: WorldPose::default(),
            face,
            springs,
        }
    }

    /// Starts the face and springs afresh, as a new avatar needs.
    pub fn reset_secondary(&mut self, gaze: &GazeSettings) {
        (self.face, self.springs) = (Face::new(&self.avatar.features, gaze), springs(&self.avatar));
    }

    /// Tells the graph how the body travels. `velocity` is in the world.
    pub fn set_travel(&mut self, velocity: glam::Vec3, turn_rate: f32) {
        let local = self.root.rotation.conjugate() * velocity * REFERENCE_LEG / self.skeleton.leg_length();
        self.animator.set(BuiltinParameter::VelocityX, local.x);
        self.animator.set(BuiltinParameter::VelocityZ, local.z);
        self.animator.set(
            BuiltinParameter::Speed,
            if local.z < -0.5 * local.length() { -local.length() } else { local.length() },
        );
        self.animator.set(BuiltinParameter::Moving, local.length() > 0.1);
        self.animator.set(BuiltinParameter::TurnRate, turn_rate.to_degrees());
    }

    pub fn animate(&mut self, dt: f32) {
        self.animator.update(dt);
        self.animator.pose().stand(&self.skeleton, self.root, &mut self.animated);
    }

    /// What the body's solver reads, and the posture that it writes.
    pub fn walk<'a>(&'a mut self, ground: &'a dyn Ground, lock: bool) -> (Walk<'a>, &'a mut WorldPose) {
        let Self { skeleton, animator, root, animated, world_pose, .. } = self;
        (Walk { skeleton, pose: animator.pose(), animated, root: *root, ground, lock }, world_pose)
    }

    pub fn step_face(&mut self, sights: &Sights, observed: Observed, dt: f32) {
        let Self { avatar, skeleton, animator, world_pose, face, .. } = self;
        face.step(
            face::Body { features: &avatar.features, skeleton, pose: animator.pose(), world_pose },
            sights,
            observed,
            dt,
        );
    }

    /// The last step of a frame: puts the solved body onto the file's own nodes.
    pub fn show(&mut self, instance: &mut Instance, dt: f32) {
        let Avatar { model, humanoid, node_map, features, .. } = &*self.avatar;
        share_roll(&self.skeleton, &mut self.world_pose);
        node_map.apply(model, humanoid, &self.skeleton, &self.world_pose, &mut instance.nodes);
        self.springs.step(model, &mut instance.nodes, dt);
        self.face.show(features, instance);
        instance.foreground = true;
    }

    pub fn bone(&self, bone: Bone) -> Option<Rigid> {
        self.skeleton.present[bone].then(|| self.world_pose.get(bone))
    }
}

fn springs(Avatar { model, humanoid, .. }: &Avatar) -> Springs {
    let is_bone = |node: usize| humanoid.node(humanoid.owner(node)) == Some(node);
    Springs::new(model, humanoid.node(Bone::Hips).unwrap_or_default(), is_bone)
}
