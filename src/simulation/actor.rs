//! The animated body that the wearer and every character each have: an avatar, its graph, its pose and its face.
//!
//! In each frame an actor's owner places its root and calls [`Actor::set_travel`] and [`Actor::animate`], then solves
//! IK into its `world_pose`. [`Actor::step_face`] and [`Actor::pose_instance`] then finish the pose.

use std::sync::Arc;

use glam::Vec3;

use super::sounds::Footfalls;
use crate::animation::{Animator, BuiltinParameter, Graph, REFERENCE_LEG_LENGTH};
use crate::body::AnimatedBody;
use crate::face::{self, Face, FaceTracking, GazeCandidates, GazeSettings};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side, WorldPose, distribute_twist};
use crate::math::{Ground, Rigid};
use crate::physics::SpringBones;
use crate::render_scene::{BodyOccluder, Instance, OccludingCapsule};
use crate::scene::Avatar;

/// One animated body.
pub struct Actor {
    pub avatar: Arc<Avatar>,
    pub skeleton: ScaledSkeleton,
    pub animator: Animator,
    /// The point on the ground under the body, with +Z the way that the body faces.
    pub root: Rigid,
    /// The graph's pose before IK, standing at `root`.
    pub animated: WorldPose,
    /// The final pose, after IK or from a ragdoll.
    pub world_pose: WorldPose,
    pub face: Face,
    pub footfalls: Footfalls,
    spring_bones: SpringBones,
}

impl Actor {
    /// Makes an actor that has no pose yet, and the default gaze settings.
    pub fn new(avatar: Arc<Avatar>, skeleton: ScaledSkeleton, graph: &Arc<Graph>, root: Rigid) -> Self {
        Self {
            skeleton,
            animator: Animator::new(Arc::clone(graph)),
            root,
            animated: WorldPose::default(),
            world_pose: WorldPose::default(),
            face: Face::new(&avatar.face_rig, &GazeSettings::default()),
            footfalls: Footfalls::default(),
            spring_bones: new_spring_bones(&avatar),
            avatar,
        }
    }

    /// Starts the secondary animation, which is the face and the spring bones, afresh. A new avatar needs this.
    pub fn reset_secondary(&mut self, gaze: &GazeSettings) {
        self.face = Face::new(&self.avatar.face_rig, gaze);
        self.spring_bones = new_spring_bones(&self.avatar);
    }

    /// Sets the graph parameters that describe the body's travel. `velocity` is in world space, and `turn_rate` is in
    /// radians a second to the left.
    pub fn set_travel(&mut self, velocity: Vec3, turn_rate: f32) {
        /// The body is backing up if the cosine from its facing to its velocity is below this, which is past 120°.
        const BACKWARD_COSINE: f32 = -0.5;
        /// The body counts as moving above this speed, in metres a second for legs of the reference length.
        const MOVING_SPEED: f32 = 0.1;

        // The graph wants the velocity in the root's space, and scaled as if the legs had the reference length.
        let local_velocity =
            self.root.rotation.conjugate() * velocity * REFERENCE_LEG_LENGTH / self.skeleton.leg_length();
        let speed = local_velocity.length();
        let is_backing_up = local_velocity.z < BACKWARD_COSINE * speed;
        self.animator.set(BuiltinParameter::VelocityX, local_velocity.x);
        self.animator.set(BuiltinParameter::VelocityZ, local_velocity.z);
        self.animator.set(BuiltinParameter::Speed, if is_backing_up { -speed } else { speed });
        self.animator.set(BuiltinParameter::Moving, speed > MOVING_SPEED);
        self.animator.set(BuiltinParameter::TurnRate, turn_rate.to_degrees());
    }

    /// Advances the graph by `dt`, and writes its pose to `animated`.
    pub fn animate(&mut self, dt: f32) {
        self.animator.update(dt);
        self.animator.pose().write_world_pose(&self.skeleton, self.root, &mut self.animated);
    }

    /// Borrows the input and the output of IK at once: the animation that IK reads, and the pose that it writes.
    pub fn split_for_ik<'a>(
        &'a mut self,
        ground: &'a dyn Ground,
        lock_feet: bool,
    ) -> (AnimatedBody<'a>, &'a mut WorldPose) {
        let body = AnimatedBody {
            skeleton: &self.skeleton,
            pose: self.animator.pose(),
            animated: &self.animated,
            root: self.root,
            ground,
            lock_feet,
        };
        (body, &mut self.world_pose)
    }

    /// Advances the gaze, blinks, expressions and lips, and poses the eye and jaw bones.
    pub fn step_face(&mut self, candidates: &GazeCandidates, tracking: FaceTracking, dt: f32) {
        self.face.requests.update(&self.avatar.face_rig, &mut self.animator);
        let context = face::FaceContext {
            face_rig: &self.avatar.face_rig,
            skeleton: &self.skeleton,
            pose: self.animator.pose(),
            world_pose: &mut self.world_pose,
        };
        self.face.step(context, candidates, tracking, dt);
    }

    /// Spreads the limbs' twist along their bones, and puts the final pose on the nodes of the avatar's file. Then
    /// swings the spring bones and applies the face.
    pub fn pose_instance(&mut self, instance: &mut Instance, dt: f32) {
        let avatar = &self.avatar;
        distribute_twist(&self.skeleton, &mut self.world_pose);
        avatar.node_map.apply(&avatar.model, &avatar.humanoid, &self.skeleton, &self.world_pose, &mut instance.nodes);
        self.spring_bones.step(&avatar.model, &mut instance.nodes, dt);
        self.face.apply_to(&avatar.face_rig, instance);
        // A cutout, such as a picture on a key colour, shows only the foreground.
        instance.foreground = true;
        instance.is_body = true;
    }

    /// The capsules with which the body blocks ambient light.
    pub fn occluder(&self) -> BodyOccluder {
        /// The radius of a foot, in leg lengths.
        const FOOT_RADIUS: f32 = 0.055;

        let limb = |from: Bone, to: Bone| OccludingCapsule {
            from: self.world_pose.positions[from],
            to: self.world_pose.positions[to],
            radius: self.avatar.limb_radii.of(from) * self.skeleton.scale,
        };
        let [left, right] = Side::BOTH.map(|side| {
            let [thigh, shin, foot] = Limb::Leg(side).bones();
            let radius = FOOT_RADIUS * self.skeleton.leg_length();
            let above = |point: Vec3| self.world_pose.get(foot) * (point + Vec3::Y * radius);
            let sole = self.skeleton.soles[side as usize];
            [
                limb(thigh, shin),
                limb(shin, foot),
                OccludingCapsule { from: above(sole.heel), to: above(sole.ball), radius },
            ]
        });
        let trunk = limb(Bone::Hips, Bone::Neck);
        // The trunk must come first, as it says where the body is. The order of the rest does not matter.
        BodyOccluder { capsules: [trunk, left[0], right[0], left[1], right[1], left[2], right[2]] }
    }

    /// Where `bone` is in the world, or `None` if the avatar has only a stand-in for it.
    pub fn bone(&self, bone: Bone) -> Option<Rigid> {
        self.skeleton.present[bone].then(|| self.avatar.humanoid.posed_bone(&self.skeleton, &self.world_pose, bone))
    }
}

fn new_spring_bones(avatar: &Avatar) -> SpringBones {
    let humanoid = &avatar.humanoid;
    // `Humanoid::owner` gives the bone that a node moves with. A node is itself a bone if it is that bone's own node.
    let is_bone = |node: usize| humanoid.node(humanoid.owner(node)) == Some(node);
    let hips_node = humanoid.node(Bone::Hips).unwrap_or_default();
    SpringBones::new(&avatar.model, hips_node, is_bone)
}
