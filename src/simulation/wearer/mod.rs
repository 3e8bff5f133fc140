//! The person in the headset, from tracking to a solved body.
//!
//! In go a [`TrackingFrame`], the scene's settings and the terrain. Out come the pose of the wearer's [`Actor`],
//! and where tracking space is in the world. [`Wearer::step`] runs these stages:
//!
//! 1. The [`TrackingFilter`] turns the poses of devices into joints, and fits the avatar to the wearer.
//! 2. The [`Stance`] estimates where in their room the wearer stands, and whether they lean, walk, sit or lie.
//! 3. [`Locomotion`] moves tracking space through the world.
//! 4. The body model estimates a whole pose ([`LearnedPose`]).
//! 5. The graph blends that pose with clips, and IK fits the result to the tracking (`pose.rs`).
//!
//! The simulation then runs [`Interaction`], [`WearerFingers`] and [`WearerRagdoll`] on the solved body.
//!
//! The filter raises or lowers every tracked pose to correct the height of the floor. In the later stages, "tracking
//! space" includes that correction.

mod bindings;
mod fingers;
mod interaction;
mod pose;
mod ragdoll;
mod tracker_joints;
mod tracking_filter;

use std::sync::Arc;

use glam::{Quat, Vec3};

pub use fingers::WearerFingers;
pub use interaction::Interaction;
pub use ragdoll::WearerRagdoll;
pub use tracking_filter::TrackingFilter;

use super::actor::Actor;
use crate::animation::BuiltinParameter;
use crate::body::{BodySolver, LearnedPose, Observation, Stance, StanceInput, Support};
use crate::humanoid::{Bone, Limb, ScaledSkeleton, Side};
use crate::locomotion::{HandRay, Locomotion, Walker};
use crate::math::{Ramp, Rigid, damp_factor, horizontal, rotation_between};
use crate::physics::Terrain;
use crate::render_scene::Instance;
use crate::scene::{BodySource, Scene};
use crate::tracking::{Action, ActionValues, InputState, Tracker, TrackingFrame};
use bindings::ParameterBindings;
use tracking_filter::TrackedJoints;

/// A head that moves further than this horizontally in one frame did not walk there: tracking space has jumped.
const MAX_HEAD_MOVE: f32 = 0.45;
/// The half-life with which the chest's rotation is smoothed, before it places a huge head.
const CHEST_HALF_LIFE: f32 = 0.1;
/// How far the chest's tilt moves a huge head, by its angle in radians. A slight stoop would lift the body.
const CHEST_TILT: Ramp = Ramp::new(0.5, 1.3);
/// Tracked feet that are both higher than this, in leg lengths, bear no weight.
const RAISED_FOOT_HEIGHT: f32 = 0.3;

/// The state of every stage from the wearer's tracking to their solved body.
pub struct Wearer {
    pub actor: Actor,
    pub tracking_filter: TrackingFilter,
    pub locomotion: Locomotion,
    /// The state of the stages after the graph.
    pub solver: BodySolver,
    /// The actions, such as moving and teleporting, that this frame's buttons and keys ask for.
    pub actions: ActionValues,
    /// The transform, in world space, by which a snap turn, a teleport or a recentre moved the wearer in this frame. It
    /// is the identity if the body only started afresh, and `None` if the body moved continuously.
    pub jump: Option<Rigid>,
    /// Whether this frame asked to calibrate.
    calibration_requested: bool,
    input: InputState,
    parameter_bindings: ParameterBindings,
    learned_pose: LearnedPose,
    /// The velocity at which the thumbsticks walk the legs, in world space. It is zero unless the wearer is on their feet.
    stick_velocity: Vec3,
    /// The smoothed rotation of the solved chest, in tracking space.
    chest_rotation: Quat,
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
            input: InputState::default(),
            parameter_bindings: ParameterBindings::new(&scene.settings.input, &scene.assets.graph),
            learned_pose: LearnedPose::default(),
            stick_velocity: Vec3::ZERO,
            chest_rotation: Quat::IDENTITY,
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
            self.learned_pose = LearnedPose::default();
            self.actor.animator.set(BuiltinParameter::Familiarity, 0.0_f32);
        }
        self.locomotion.settings = scene.settings.locomotion;
        self.solver.ik.legs.settings = [scene.settings.feet.left, scene.settings.feet.right];
        self.actor.face.apply_settings(&scene.avatar.face_rig, &scene.settings.gaze);
        self.apply_morphs(scene);
    }

    /// Gives the face the weights of `[avatar.morphs]`.
    pub fn apply_morphs(&mut self, scene: &Scene) {
        self.actor.face.requests.set_fixed(&scene.avatar.face_rig, &scene.settings.morphs);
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

    /// The transform that takes a tracked pose to the world, with the floor's error taken out.
    pub fn world_from_tracking(&self, scene: &Scene) -> Rigid {
        self.locomotion.world_from_tracking * self.tracking_filter.floor_correction(scene)
    }

    /// Runs every stage from the tracking to IK, for one frame.
    pub fn step(&mut self, scene: &Scene, frame: &TrackingFrame, terrain: &Terrain, dt: f32) {
        self.jump = None;
        let joints = self.read_input(scene, frame, dt);

        let starts_afresh = self.stance.is_none();
        if starts_afresh {
            self.jump = Some(Rigid::IDENTITY);
            self.solver = BodySolver::new(&self.actor.skeleton, scene.settings.feet);
            self.learned_pose = LearnedPose::default();
        }
        let stance = self.estimate_stance(&joints, frame.recentre, dt);
        self.step_locomotion(&joints, &stance, terrain, dt);
        if scene.settings.body.source == BodySource::Model && self.tracking_filter.headset.is_some() {
            self.run_body_model(scene, &joints, &stance, dt);
        }
        if starts_afresh {
            self.settle_pose(&joints, &stance, terrain);
        }
        self.solve_pose(&joints, &stance, terrain, dt);
        self.stance = Some(stance);

        let chest =
            self.locomotion.world_from_tracking.rotation.conjugate() * self.actor.world_pose.rotations[Bone::Chest];
        let last_chest = if starts_afresh { joints.eyes.rotation } else { self.chest_rotation };
        self.chest_rotation = last_chest.slerp(without_slight_tilt(chest), damp_factor(CHEST_HALF_LIFE, dt));
    }

    /// The first stage of [`Self::step`]: reads the buttons, measures the wearer, and finds where their joints are.
    pub fn read_input(&mut self, scene: &Scene, frame: &TrackingFrame, dt: f32) -> TrackedJoints {
        self.input.update(frame, dt);
        self.actions
            .update(&self.input, self.tracking_filter.size_estimator.is_in_doubt().then_some(Action::Calibrate));
        self.parameter_bindings.apply(&self.input, &mut self.actor.animator);
        if let Some(parameter) = &frame.chosen {
            self.actor.animator.choose(parameter);
        }
        self.calibration_requested = frame.calibrate || self.actions.was_just_pressed(Action::Calibrate);
        if self.calibration_requested {
            self.tracking_filter.size_estimator.calibrate();
        }
        let is_first_tracked_frame = self.tracking_filter.headset.is_none() && frame.head.is_some();
        if is_first_tracked_frame {
            self.stance = None;
        }
        self.tracking_filter.update(scene, frame, &mut self.actor.skeleton, dt)
    }

    /// Returns this frame's stance. `recentred` says that the runtime has just moved tracking space.
    fn estimate_stance(&mut self, joints: &TrackedJoints, recentred: bool, dt: f32) -> Stance {
        let head = self.head_joint(joints.eyes);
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
        let input = StanceInput {
            head,
            wrists: wrist_positions,
            // Feedback (balance): IK measured this on the previous frame's pose. It tells a lean from a step.
            balance: self.solver.feedback.balance,
            // Feedback (stick velocity, support): locomotion and the body model both run after the stance.
            stick_velocity: self.locomotion.world_from_tracking.rotation.conjugate() * self.stick_velocity,
            modelled_support: self.learned_pose.support,
        };
        stance.update(&self.actor.skeleton, &input, dt);
        stance
    }

    /// The avatar's head joint in tracking space, for the wearer's `eyes`.
    fn head_joint(&self, eyes: Rigid) -> Rigid {
        let skeleton = &self.actor.skeleton;
        // Feedback (chest): this rotation is the previous frame's. It matters only for a huge head.
        let chest = if self.stance.is_some() { self.chest_rotation } else { eyes.rotation };
        let to_viewpoint = skeleton.head_to_viewpoint();
        Rigid::new(eyes * -to_viewpoint - chest * (skeleton.head_to_eyes() - to_viewpoint), eyes.rotation)
    }

    /// Carries the whole body along with a `head` that has jumped in tracking space, so that no stage sees a movement.
    fn follow_tracking_jump(&mut self, stance: &mut Stance, head: Rigid) {
        let jump = stance.jump_to(head);
        stance.rebase(jump);
        self.learned_pose.rebase(jump);
        let world_from_tracking = self.locomotion.world_from_tracking;
        let jump_in_world = world_from_tracking * jump * world_from_tracking.inverse();
        self.add_jump(jump_in_world);
    }

    /// Lets the thumbsticks, a teleport and the ground move tracking space through the world.
    fn step_locomotion(&mut self, joints: &TrackedJoints, stance: &Stance, terrain: &Terrain, dt: f32) {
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
            underfoot: self.solver.ik.legs.ground_height_range(),
        };
        let before = self.locomotion.world_from_tracking;
        let jump = self.locomotion.update(&self.actions, &walker, terrain, dt);
        let is_on_feet = self.is_on_feet(joints, stance);
        self.stick_velocity = if is_on_feet { self.locomotion.velocity } else { Vec3::ZERO };
        match jump {
            Some(jump) => self.add_jump(jump),
            // A wearer who sits or lies is carried along as they are, locked feet and all.
            None if !is_on_feet => self.solver.ik.legs.rebase(self.locomotion.world_from_tracking * before.inverse()),
            None => {}
        }
    }

    /// Whether the wearer's legs bear their weight, so that travel by thumbstick may walk them.
    fn is_on_feet(&self, joints: &TrackedJoints, stance: &Stance) -> bool {
        let is_raised = |foot: Tracker| {
            let min_height = RAISED_FOOT_HEIGHT * self.actor.skeleton.leg_length();
            joints.trackers[foot as usize].is_some_and(|ankle| ankle.position.y > min_height)
        };
        stance.support_detector.support == Support::Standing
            && !(is_raised(Tracker::LeftFoot) && is_raised(Tracker::RightFoot))
    }

    /// Estimates this frame's pose, and gives it to the graph.
    fn run_body_model(&mut self, scene: &Scene, joints: &TrackedJoints, stance: &Stance, dt: f32) {
        let Actor { skeleton, animator, .. } = &mut self.actor;
        let observation = Observation {
            wearer: self.tracking_filter.wearer_shape(scene, skeleton),
            eyes: joints.eyes,
            wrists: joints.wrists,
            trackers: joints.trackers,
        };
        self.learned_pose.update(&observation, skeleton, stance, &mut animator.inputs.model, dt);
        animator.set(BuiltinParameter::Familiarity, self.learned_pose.familiarity);
    }

    /// Moves the IK state by `jump`, in world space, and adds `jump` to this frame's total for the later stages.
    fn add_jump(&mut self, jump: Rigid) {
        self.solver.ik.legs.rebase(jump);
        self.jump = Some(jump * self.jump.unwrap_or_default());
    }
}

/// The `chest`'s rotation, stood upright unless it is tilted far, as in a bow or when lying.
fn without_slight_tilt(chest: Quat) -> Quat {
    let upright = rotation_between(chest * Vec3::Y, Vec3::Y) * chest;
    upright.slerp(chest, CHEST_TILT.at(upright.angle_between(chest)))
}
