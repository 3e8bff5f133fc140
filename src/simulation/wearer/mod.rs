//! The person in the headset, from tracking to a solved body.
//!
//! In go a [`TrackingFrame`], the scene's settings and the physics world. Out come the pose of the wearer's [`Actor`],
//! and where tracking space is in the world. [`Wearer::step`] runs these stages:
//!
//! 1. The [`TrackingFilter`] turns the poses of devices into joints, and fits the avatar to the wearer.
//! 2. The [`Stance`] estimates where in their room the wearer stands, and whether they lean, walk, sit or lie.
//! 3. [`Locomotion`] moves tracking space through the world.
//! 4. The body model estimates a whole pose, which [`ModelInput`] hands to the graph.
//! 5. The graph blends that pose with clips, and IK fits the result to the tracking (`pose.rs`).
//!
//! The simulation then runs [`Interaction`], [`WearerFingers`] and [`WearerRagdoll`] on the solved body.
//!
//! The filter raises or lowers every tracked pose to correct the height of the floor. In the later stages, "tracking
//! space" includes that correction.

mod bindings;
mod fingers;
mod interaction;
mod model_input;
mod pose;
mod ragdoll;
mod tracker_joints;
mod tracking_filter;

use std::sync::Arc;

pub use fingers::WearerFingers;
pub use interaction::Interaction;
pub use ragdoll::WearerRagdoll;
pub use tracking_filter::TrackingFilter;

use super::actor::Actor;
use crate::animation::BuiltinParameter;
use crate::body::{BodySolver, Stance};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side};
use crate::locomotion::{HandRay, Locomotion, Walker};
use crate::math::{Rigid, horizontal};
use crate::physics::Physics;
use crate::render_scene::Instance;
use crate::scene::{BodySource, Scene};
use crate::tracking::{Action, ActionValues, TrackingFrame};
use bindings::ParameterBindings;
use model_input::ModelInput;
use tracking_filter::TrackedJoints;

/// A head that moves further than this horizontally in one frame did not walk there: tracking space has jumped.
const MAX_HEAD_MOVE: f32 = 0.45;
/// Above this speed of locomotion, in metres a second, the thumbsticks are walking the body.
const STICK_WALK_SPEED: f32 = 0.2;

/// The state of every stage from the wearer's tracking to their solved body.
pub struct Wearer {
    pub actor: Actor,
    pub tracking_filter: TrackingFilter,
    pub locomotion: Locomotion,
    /// The state of IK.
    pub solver: BodySolver,
    /// The actions, such as moving and teleporting, that this frame's buttons and keys ask for.
    pub actions: ActionValues,
    /// The transform, in world space, by which a snap turn, a teleport or a recentre moved the wearer in this frame. It
    /// is the identity if the body only started afresh, and `None` if the body moved continuously.
    pub jump: Option<Rigid>,
    /// Whether this frame asked to calibrate.
    calibration_requested: bool,
    parameter_bindings: ParameterBindings,
    model_input: ModelInput,
    /// The previous frame's stance. While this is `None`, the next frame starts the body afresh, with no blend from its
    /// last pose.
    stance: Option<Stance>,
}

impl Wearer {
    /// Makes a wearer at the spawn point. They have no pose until the first [`Self::step`].
    pub fn new(scene: &Scene) -> Self {
        let skeleton = ScaledSkeleton::new(&scene.avatar.humanoid, &scene.settings.proportions, 1.0);
        Self {
            solver: BodySolver::new(&skeleton, scene.settings.feet),
            actor: Actor::new(Arc::clone(&scene.avatar), skeleton, &scene.assets.graph, scene.settings.spawn),
            tracking_filter: TrackingFilter::new(scene, None),
            locomotion: Locomotion::new(scene.settings.locomotion, scene.settings.spawn),
            actions: ActionValues::new(&scene.settings.input),
            jump: None,
            calibration_requested: false,
            parameter_bindings: ParameterBindings::new(&scene.settings.input, &scene.assets.graph),
            model_input: ModelInput::default(),
            stance: None,
        }
    }

    /// Wears the avatar of `scene`. The next frame fits its skeleton, and starts the body afresh.
    pub fn change_avatar(&mut self, scene: &Scene) {
        self.tracking_filter.change_avatar(scene);
        self.actor.avatar = Arc::clone(&scene.avatar);
        self.stance = None;
    }

    /// Applies those settings of `scene` that can change without starting the body afresh.
    pub fn apply_settings(&mut self, scene: &Scene) {
        if scene.settings.body.source != BodySource::Model {
            // `Familiarity` is how far the body model can be trusted. At 0 the graph goes back to clips, and does not
            // hold the model's last pose.
            self.model_input = ModelInput::default();
            self.actor.animator.set(BuiltinParameter::Familiarity, 0.0_f32);
        }
        self.locomotion.settings = scene.settings.locomotion;
        self.solver.legs.settings = [scene.settings.feet.left, scene.settings.feet.right];
        self.actor.face.apply_settings(&scene.avatar.face_rig, &scene.settings.gaze);
    }

    /// Switches to the input bindings of `scene`.
    pub fn rebind_input(&mut self, scene: &Scene) {
        self.actions = ActionValues::new(&scene.settings.input);
        self.parameter_bindings = ParameterBindings::new(&scene.settings.input, &scene.assets.graph);
    }

    /// Makes an instance of the avatar's model, in its rest pose.
    pub fn new_instance(&self) -> Instance {
        Instance::new(Arc::clone(&self.actor.avatar.model))
    }

    /// Sets whether the head of `instance`, which shows this wearer, is hidden from the wearer's own eyes.
    pub fn set_head_hidden(&self, instance: &mut Instance, hidden: bool) {
        if !hidden {
            instance.head_nodes.clear();
        } else if instance.head_nodes.is_empty() {
            let is_in_head = |node: usize| self.actor.avatar.humanoid.owner(node).is_within(Bone::Head);
            instance.head_nodes.extend((0..instance.nodes.len()).map(is_in_head));
        }
    }

    /// Runs every stage from the tracking to IK, for one frame.
    pub fn step(&mut self, scene: &Scene, frame: &TrackingFrame, physics: &Physics, dt: f32) {
        self.jump = None;
        let joints = self.read_input(scene, frame, dt);

        let starts_afresh = self.stance.is_none();
        if starts_afresh {
            self.jump = Some(Rigid::IDENTITY);
            self.solver = BodySolver::new(&self.actor.skeleton, scene.settings.feet);
            self.model_input = ModelInput::default();
        }
        let stance = self.estimate_stance(&joints, frame.recentre, dt);
        self.step_locomotion(&joints, &stance, physics, dt);
        if scene.settings.body.source == BodySource::Model && self.tracking_filter.headset.is_some() {
            self.model_input.update(&mut self.actor, &joints, &stance, dt);
        }
        if starts_afresh {
            self.settle_pose(&joints, &stance, physics);
        }
        self.solve_pose(&joints, &stance, physics, dt);
        self.stance = Some(stance);
    }

    /// The first stage of [`Self::step`]: reads the buttons, measures the wearer, and finds where their joints are.
    pub fn read_input(&mut self, scene: &Scene, frame: &TrackingFrame, dt: f32) -> TrackedJoints {
        self.actions.update(frame);
        self.parameter_bindings.apply(frame, &mut self.actor.animator);
        self.calibration_requested = frame.calibrate || self.actions.was_just_pressed(Action::Calibrate);
        if self.calibration_requested {
            self.tracking_filter.calibrator.restart();
        }
        let is_first_tracked_frame = self.tracking_filter.headset.is_none() && frame.head.is_some();
        if is_first_tracked_frame {
            self.stance = None;
        }
        self.tracking_filter.update(scene, frame, &mut self.actor.skeleton, dt)
    }

    /// Returns this frame's stance. `recentred` says that the runtime has just moved tracking space.
    fn estimate_stance(&mut self, joints: &TrackedJoints, recentred: bool, dt: f32) -> Stance {
        let eyes_from_head = Rigid::upright(-self.actor.skeleton.head_to_eyes(), 0.0);
        let head = joints.eyes * eyes_from_head;
        let wrist_positions = joints.wrists.map(|wrist| Some(wrist?.position));

        let mut stance = match self.stance {
            None => Stance::new(&self.actor.skeleton, head, wrist_positions),
            Some(mut stance) => {
                let head_move = horizontal(head.position - stance.head.position).length();
                if recentred || head_move > MAX_HEAD_MOVE {
                    self.follow_tracking_jump(&mut stance, head);
                }
                stance
            }
        };
        // Feedback (balance): IK measured this on the previous frame's pose. It tells a lean from a step.
        let balance = self.solver.balance;
        // Feedback (stick speed): locomotion runs after the stance, so this velocity is the previous frame's.
        let is_stick_walking = self.locomotion.velocity.length() > STICK_WALK_SPEED;
        stance.update(&self.actor.skeleton, head, wrist_positions, balance, is_stick_walking, dt);
        stance
    }

    /// Carries the whole body along with a `head` that has jumped in tracking space, so that no stage sees a movement.
    fn follow_tracking_jump(&mut self, stance: &mut Stance, head: Rigid) {
        let jump = stance.jump_to(head);
        stance.rebase(jump);
        self.model_input.rebase(jump);
        let world_from_tracking = self.locomotion.world_from_tracking;
        let jump_in_world = world_from_tracking * jump * world_from_tracking.inverse();
        self.add_jump(jump_in_world);
    }

    /// Lets the thumbsticks, a teleport and the ground move tracking space through the world.
    fn step_locomotion(&mut self, joints: &TrackedJoints, stance: &Stance, physics: &Physics, dt: f32) {
        let pointer = |side: Side| {
            let wrist = joints.wrists[side as usize]?;
            let along_fingers = wrist.rotation * Limb::Arm(side).axis();
            Some(HandRay { origin: wrist.position, direction: along_fingers })
        };
        let walker = Walker {
            head: joints.eyes,
            pointers: Side::BOTH.map(pointer),
            stance: stance.position,
            // Feedback (ground height): foot locking found this ground in the previous frame. Locomotion raises and
            // lowers tracking space by it on stairs.
            underfoot: self.solver.legs.ground_height_range(),
        };
        if let Some(jump) = self.locomotion.update(&self.actions, &walker, physics, dt) {
            self.add_jump(jump);
        }
    }

    /// Moves the IK state by `jump`, in world space, and adds `jump` to this frame's total for the later stages.
    fn add_jump(&mut self, jump: Rigid) {
        self.solver.rebase(jump);
        self.jump = Some(jump * self.jump.unwrap_or_default());
    }
}
