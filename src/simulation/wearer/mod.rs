//! The person in the headset, from tracking to a solved body.

mod bindings;
mod fingers;
mod interaction;
mod model_input;
mod ragdoll;
mod tracker_joints;
mod tracking_filter;

use std::sync::Arc;

use glam::Vec3;

pub use fingers::Hands;
pub use interaction::Interaction;
pub use ragdoll::WearerRagdoll;
pub use tracking_filter::TrackingFilter;

use crate::animation::{BuiltinParameter, REFERENCE_LEG};
use crate::body::{Body, Stance, Support, Targets};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side};
use crate::locomotion::{Locomotion, Walker};
use crate::math::{Rigid, horizontal, smoothstep};
use crate::physics::Physics;
use crate::render_scene::Instance;
use crate::scene::{BodySource, Scene};
use crate::simulation::actor::Actor;
use crate::tracking::{Action, Actions, Tracker, TrackingFrame};
use bindings::Bindings;
use model_input::Estimator;
use tracking_filter::Sensed;

/// A head that moves this far in one frame, in metres, did not walk there.
const LONGEST_MOVE: f32 = 0.45;
/// Above this speed, in metres a second, the sticks are walking the body.
const STICK_WALK: f32 = 0.2;
/// A new body is given this many steps of this many seconds to settle, unseen, into its first pose.
const SETTLING: (u32, f32) = (12, 0.1);

pub struct Wearer {
    pub actor: Actor,
    pub tracking_filter: TrackingFilter,
    pub locomotion: Locomotion,
    pub body: Body,
    pub actions: Actions,
    /// In this frame, a snap turn, teleport or recentre moved the wearer by this.
    pub jump: Option<Rigid>,
    /// Whether this frame asked to calibrate.
    pub calibrating: bool,
    bindings: Bindings,
    estimator: Estimator,
    /// Until there is one, the next frame snaps.
    stance: Option<Stance>,
}

impl Wearer {
    pub fn new(scene: &Scene) -> Self {
        let skeleton = ScaledSkeleton::new(&scene.avatar.humanoid, &scene.settings.proportions, 1.0);
        Self {
            body: Body::new(&skeleton, scene.settings.feet),
            actor: Actor::new(Arc::clone(&scene.avatar), skeleton, &scene.assets.graph, scene.settings.spawn),
            tracking_filter: TrackingFilter::new(scene, None),
            locomotion: Locomotion::new(scene.settings.locomotion, scene.settings.spawn),
            actions: Actions::new(&scene.settings.input),
            bindings: Bindings::new(&scene.settings.input, &scene.assets.graph),
            estimator: Estimator::default(),
            stance: None,
            jump: None,
            calibrating: false,
        }
    }

    pub fn change_avatar(&mut self, scene: &Scene) {
        self.tracking_filter.change_avatar(scene);
        (self.actor.avatar, self.stance) = (Arc::clone(&scene.avatar), None);
    }

    /// Takes up the settings that need no fresh start.
    pub fn retune(&mut self, scene: &Scene) {
        if scene.settings.body.source != BodySource::Model {
            self.estimator = Estimator::default();
            self.actor.animator.set(BuiltinParameter::Familiarity, 0.0_f32);
        }
        self.locomotion.settings = scene.settings.locomotion;
        self.body.legs.settings = [scene.settings.feet.left, scene.settings.feet.right];

        self.actor.face.retune(&scene.avatar.features, &scene.settings.gaze);
    }

    pub fn rebind(&mut self, scene: &Scene) {
        (self.actions, self.bindings) =
            (Actions::new(&scene.settings.input), Bindings::new(&scene.settings.input, &scene.assets.graph));
    }

    pub fn instance(&self) -> Instance {
        Instance::new(Arc::clone(&self.actor.avatar.model))
    }

    /// Marks the head to be hidden from the wearer's own eyes, or not.
    pub fn hide_head(&self, hidden: bool, instance: &mut Instance) {
        if !hidden {
            instance.head_nodes.clear();
        } else if instance.head_nodes.is_empty() {
            let in_head = |node: usize| self.actor.avatar.humanoid.owner(node).is_within(Bone::Head);
            instance.head_nodes.extend((0..instance.nodes.len()).map(in_head));
        }
    }

    /// The first part of a step: reads the buttons, measures the wearer, and finds where their joints are.
    pub fn sense(&mut self, scene: &Scene, frame: &TrackingFrame, dt: f32) -> Sensed {
        self.actions.update(frame);
        self.bindings.apply(frame, &mut self.actor.animator);
        self.calibrating = frame.calibrate || self.actions.pressed(Action::Calibrate);
        if self.calibrating {
            self.tracking_filter.calibrator.restart();
        }
        if self.tracking_filter.headset.is_none() && frame.head.is_some() {
            self.stance = None;
        }
        self.tracking_filter.sense(scene, frame, &mut self.actor.skeleton, dt)
    }

    pub fn step(&mut self, scene: &Scene, frame: &TrackingFrame, physics: &Physics, dt: f32) {
        self.jump = None;
        let sensed = self.sense(scene, frame, dt);
        let head = sensed.eyes * Rigid::upright(-self.actor.skeleton.eyes(), 0.0);
        let (snapping, wrists) = (self.stance.is_none(), sensed.wrists.map(|wrist| wrist.map(|wrist| wrist.position)));
        let mut stance = self.stance.unwrap_or_else(|| Stance::new(&self.actor.skeleton, head, wrists));
        if snapping {
            self.jump = Some(Rigid::IDENTITY);
            (self.body, self.estimator) = (Body::new(&self.actor.skeleton, scene.settings.feet), Estimator::default());
        } else if frame.recentre || horizontal(head.position - stance.head.position).length() > LONGEST_MOVE {
            let (jump, world) = (stance.jump_to(head), self.locomotion.world_from_tracking);
            stance.rebase(jump);
            self.estimator.model.rebase(jump);
            self.rebase(world * jump * world.inverse());
        }
        stance.update(
            &self.actor.skeleton,
            head,
            wrists,
            self.body.balance,
            self.locomotion.velocity.length() > STICK_WALK,
            dt,
        );
        self.travel(&sensed, &stance, physics, dt);
        if scene.settings.body.source == BodySource::Model && self.tracking_filter.headset.is_some() {
            self.estimator.update(&mut self.actor, &sensed, &stance, dt);
        }
        for _ in 0..if snapping { SETTLING.0 } else { 0 } {
            self.pose(&sensed, &stance, physics, SETTLING.1);
            self.body.legs.feet = None;
        }
        self.pose(&sensed, &stance, physics, dt);
        self.stance = Some(stance);
    }

    fn travel(&mut self, sensed: &Sensed, stance: &Stance, physics: &Physics, dt: f32) {
        let pointer = |side: Side| {
            sensed.wrists[side as usize].map(|wrist| (wrist.position, wrist.rotation * Limb::Arm(side).axis()))
        };
        let underfoot = self.body.legs.underfoot();
        let walker =
            Walker { head: sensed.eyes, pointers: Side::BOTH.map(pointer), stance: stance.position, underfoot };
        if let Some(jump) = self.locomotion.update(&self.actions, &walker, physics, dt) {
            self.rebase(jump);
        }
    }

    fn rebase(&mut self, by: Rigid) {
        self.body.rebase(by);
        self.jump = Some(by * self.jump.unwrap_or_default());
    }

    fn pose(&mut self, sensed: &Sensed, stance: &Stance, physics: &Physics, dt: f32) {
        let world = self.locomotion.world_from_tracking;
        self.actor.root = world * stance.root();
        self.inform_graph(stance);
        self.actor.animate(dt);
        // Feet that stand still in the room would skate through the world, so the sticks take the legs over.
        let standing = self.locomotion.velocity.length() < STICK_WALK;
        let tracker =
            |tracker: Tracker| sensed.trackers[tracker as usize].filter(|_| standing).map(|place| world * place);
        let targets = Targets {
            hips: tracker(Tracker::Hips),
            feet: [Tracker::LeftFoot, Tracker::RightFoot].map(tracker),
            head: world * stance.head,
            wrists: sensed.wrists.map(|wrist| wrist.map(|wrist| world * wrist)),
            twist: stance.heading.chest.value - stance.heading.feet.value,
            drop: stance.drop,
            stoop: world.rotation * stance.stoop,
            leaning: stance.leaning,
            support: stance.resting.support,
        };
        let (walk, world_pose) = self.actor.walk(physics, true);
        self.body.solve(&walk, &targets, world_pose, dt);
    }

    fn inform_graph(&mut self, stance: &Stance) {
        let Self { actor, locomotion, body, .. } = self;
        let velocity = locomotion.world_from_tracking.rotation * stance.velocity.value + locomotion.velocity;
        actor.set_travel(velocity.reject_from_normalized(Vec3::Y), stance.heading.feet.velocity + locomotion.turn_rate);
        let (leg, support) = (actor.skeleton.leg_length(), stance.resting.support);
        let jumping = stance.head.position.y > actor.skeleton.rest[Bone::Head].y + 0.2 * leg;
        let animator = &mut actor.animator;
        // Arms keep time with the legs only on a real walk, and only a forward one is known well enough.
        let ahead = stance.velocity.value.dot(stance.root().rotation * Vec3::Z) / leg;
        let (phase, sure) = stance.arm_swing.phase(ahead.max(0.0));
        animator.inputs.stride_scale = body.legs.stride_scale;
        animator.inputs.stride = (phase, sure * smoothstep(0.2, 0.6, ahead));
        animator.set(BuiltinParameter::StickSpeed, locomotion.velocity.length() * REFERENCE_LEG / leg);
        animator.set(BuiltinParameter::Crouch, body.crouch.value);
        animator.set(BuiltinParameter::Grounded, locomotion.footing.fall_speed.is_none() && !jumping);
        animator.set(BuiltinParameter::Kneeling, support == Support::Knees);
        animator.set(BuiltinParameter::Sitting, support == Support::SittingOnFloor);
        animator.set(BuiltinParameter::Lying, support == Support::Lying);
    }
}
