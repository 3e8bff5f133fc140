//! Animates a character's face: gaze, blinks, lip sync and expressions.
//!
//! **In, when an avatar loads:** its model, from which a [`FaceRig`] works out what the face is able to show.
//!
//! **In, every frame:** the solved body, the expression and look-at channels of the animation graph's pose, what there
//! is to look at ([`GazeCandidates`]), and any eye, voice or face tracking ([`FaceTracking`]).
//!
//! **Out:** rotations of the eye and jaw bones, morph target weights and texture transforms. Anyone but the wearer
//! also turns the head.
//!
//! In this folder, a *character* is anyone with a face, the wearer included.
//!
//! A [`Face`] is one character's state. Each frame, `attention` chooses a point to look at, `fixation` moves the gaze
//! towards that point, `eyes` shows the gaze, `blink` shuts the lids, and `mixer` applies the expressions to the model.
//! `tracked` follows a face tracker, and `requests` holds what the scene and the graph ask for by name.
//!
//! In the head's space, +X is the character's left, +Y is up and +Z is forwards. *Gaze angles* are a `Vec2` in radians,
//! whose `x` is the yaw to the left and whose `y` is the pitch downwards.

mod attention;
mod blink;
mod expression;
mod eyes;
mod fixation;
mod head_turn;
mod mixer;
mod morphs;
mod recipes;
mod requests;
mod rig;
#[cfg(test)]
mod tests;
mod tracked;

use glam::{Quat, Vec2, Vec3};
use strum::VariantArray;

pub use attention::{GazeCandidates, InterestKind, LookTarget, PointOfInterest};
pub use eyes::{EyeKind, EyeRig, EyeRigSettings, UvLimits};
pub use head_turn::HeadShares;
pub use rig::FaceRig;

use crate::animation::{LocalPose, PoseChannel};
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::math::Rigid;
use crate::render_scene::Instance;
use crate::tracking::{FaceShape, FaceWeights};
use attention::Attention;
use blink::Blink;
use expression::{ExpressionKind, ExpressionWeights, FIRST_OWN, FIRST_SHAPE};
use fixation::{Fixation, GazeStep};
use head_turn::HeadTurn;
use requests::FaceRequests;
use tracked::TrackedFace;

/// An eye tracker gives no depth, so tracked eyes converge this many metres away.
const TRACKED_GAZE_DISTANCE: f32 = 3.0;
/// An eye tracker loses the eyes in every blink, so its last reading is held for this many seconds.
const TRACKED_GAZE_HOLD: f32 = 0.4;
/// How far a jaw bone rotates for the vowel "aa", in radians.
const JAW_DROP: f32 = 0.26;

/// How one character looks at things. It is the checked form of a scene's `gaze` table.
#[derive(Clone, Debug, Default)]
pub struct GazeSettings {
    pub target: LookTarget,
    pub eyes: EyeRigSettings,
    /// How much the head and the chest turn towards the target.
    pub shares: HeadShares,
    /// Seeds the random glances and blinks.
    pub seed: u64,
}

/// What was measured of the wearer's real face in one frame. The default value measures nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct FaceTracking<'a> {
    /// The direction of the gaze, as a unit vector in the head's space.
    pub gaze: Option<Vec3>,
    /// The weights of the vowels aa, ih, ou, ee and oh, each from 0 to 1.
    pub vowels: [f32; 5],
    /// The weights of happy, angry, sad, relaxed and surprised, then how far the left and the right eye are shut. Each
    /// is from 0 to 1, or `None` if it is not tracked.
    pub expressions: [Option<f32>; 7],
    pub shapes: Option<&'a FaceWeights>,
}

/// The character that a face belongs to, as it is in this frame.
pub struct FaceContext<'a> {
    pub face_rig: &'a FaceRig,
    pub skeleton: &'a ScaledSkeleton,
    /// The animation graph's pose, of which only the look-at and expression channels are read.
    pub pose: &'a LocalPose,
    /// The solved body. Its head is read, and its eye and jaw bones are written.
    pub world_pose: &'a mut WorldPose,
}

/// The eye tracker's latest reading.
#[derive(Clone, Copy)]
struct TrackedGaze {
    /// A unit vector in the head's space.
    direction: Vec3,
    /// Seconds since the reading.
    age: f32,
}

/// The state of one character's face.
pub struct Face {
    pub target: LookTarget,
    eyes: EyeRig,
    attention: Attention,
    fixation: Fixation,
    blink: Blink,
    head_turn: HeadTurn,
    /// While this is present, it overrides `target`.
    tracked_gaze: Option<TrackedGaze>,
    /// Where the eyes point, as a unit vector in the head's space.
    direction: Vec3,
    tracked: TrackedFace,
    pub requests: FaceRequests,
    /// How far each of the rig's controls is from its resting weight.
    weights: Vec<f32>,
}

impl Face {
    pub fn new(rig: &FaceRig, settings: &GazeSettings) -> Self {
        let mut random = fastrand::Rng::with_seed(settings.seed);
        Self {
            target: settings.target,
            eyes: EyeRig::new(rig, &settings.eyes),
            attention: Attention::new(random.fork()),
            fixation: Fixation::default(),
            blink: Blink::new(random),
            head_turn: HeadTurn::new(settings.shares),
            tracked_gaze: None,
            direction: Vec3::Z,
            tracked: TrackedFace::new(),
            requests: FaceRequests::new(rig),
            weights: vec![0.0; rig.expressions.len()],
        }
    }

    /// Adopts the target and the eye settings of `settings`, without interrupting a glance or a blink. The
    /// `shares` and the `seed` are read only by [`Self::new`].
    pub fn apply_settings(&mut self, rig: &FaceRig, settings: &GazeSettings) {
        self.target = settings.target;
        self.eyes = EyeRig::new(rig, &settings.eyes);
    }

    /// Turns the head and chest towards the point that the eyes were on in the last frame, by `weight`, from 0 to 1.
    /// This is not for the wearer, whose head is tracked.
    pub fn turn_head(&mut self, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, weight: f32, dt: f32) {
        // A clip's gaze moves with the head, so the head must not chase it.
        let point = self.fixation.point().filter(|_| self.clip_gaze().is_none());
        self.head_turn.update(skeleton, world_pose, point, weight, dt);
    }

    /// The gaze of a clip that is playing, unless the character has been told where to look.
    fn clip_gaze(&self) -> Option<Vec3> {
        self.requests.gaze.filter(|_| self.target == LookTarget::Free)
    }

    /// Advances the face by `dt` seconds. Poses the eye and jaw bones, and computes the expression weights that
    /// [`Self::apply_to`] writes.
    pub fn step(&mut self, context: FaceContext, candidates: &GazeCandidates, tracking: FaceTracking, dt: f32) {
        let FaceContext { face_rig, skeleton, pose, world_pose } = context;
        self.tracked.update(tracking.shapes, dt);

        let view = viewpoint(skeleton, world_pose);
        let measured_gaze = tracking.gaze.or_else(|| self.tracked.gaze()).or(self.clip_gaze());
        let gaze = self.step_gaze(view, candidates, measured_gaze, dt);
        let look_weight = pose[PoseChannel::Look];
        let towards_point = (view.inverse() * gaze.point).normalize_or(Vec3::Z);
        self.direction = Vec3::Z.lerp(towards_point, look_weight).normalize_or(Vec3::Z);
        // Eyes that tracked shapes turn must not be turned a second time.
        let shapes_turn_eyes = self.eyes.is_replaced_by_gaze_shapes(face_rig);
        let own_share = if shapes_turn_eyes { 1.0 - self.tracked.presence(FaceShape::is_gaze) } else { 1.0 };
        self.eyes.aim_bones(skeleton, world_pose, gaze.point, look_weight * own_share);

        let mut presets = ExpressionWeights::default();
        let lid_drop = self.eyes.set_gaze_expressions(gaze_angles(self.direction) * own_share, &mut presets);
        let automatic_blink = self.blink.step(gaze.saccade_angle * look_weight, dt);
        self.set_mouth_and_mood(&mut presets, pose, &tracking);
        self.set_eyelids(&mut presets, pose, &tracking, lid_drop, automatic_blink);
        self.start_from_requests(face_rig);
        let stand_ins = self.add_tracked_shapes(face_rig);
        self.add_presets(&presets, &stand_ins);
        self.resolve_blinks(face_rig);
        mixer::apply_overrides(&face_rig.expressions, &mut self.weights, &stand_ins);

        if face_rig.speaks_by_jaw {
            self.open_jaw(world_pose);
        }
    }

    /// Sets the vowels from the voice, as far as no tracker has the mouth, and the emotions.
    fn set_mouth_and_mood(&self, presets: &mut ExpressionWeights, pose: &LocalPose, tracking: &FaceTracking) {
        let voice_share = 1.0 - self.tracked.presence(FaceShape::is_mouth);
        // The vowels are the first expressions.
        for (preset, vowel) in presets.iter_mut().zip(tracking.vowels) {
            *preset = vowel * voice_share;
        }
        for ((emotion, channel), tracked) in ExpressionKind::EMOTIONS.into_iter().zip(tracking.expressions) {
            presets[emotion as usize] = pose[channel].max(tracked.unwrap_or(0.0));
        }
    }

    /// Sets `BlinkLeft` and `BlinkRight` to how far each eye is shut, as far as no tracker has its lid. `lid_drop` is
    /// how far the lids follow a lowered gaze.
    fn set_eyelids(
        &self,
        presets: &mut ExpressionWeights,
        pose: &LocalPose,
        tracking: &FaceTracking,
        lid_drop: f32,
        automatic_blink: f32,
    ) {
        let [.., left_expression, right_expression] = tracking.expressions;
        for (kind, channel, shape, expression) in [
            (ExpressionKind::BlinkLeft, PoseChannel::BlinkLeft, FaceShape::EyeBlinkLeft, left_expression),
            (ExpressionKind::BlinkRight, PoseChannel::BlinkRight, FaceShape::EyeBlinkRight, right_expression),
        ] {
            let own_share = 1.0 - self.tracked.presence(|other| other == shape);
            // A blink shuts what the lowered lid leaves open.
            let closure = lid_drop + (1.0 - lid_drop) * expression.unwrap_or(automatic_blink);
            presets[kind as usize] = pose[channel].max(closure * own_share);
            presets[ExpressionKind::Wide as usize] *= own_share;
        }
    }

    /// Sets the weight of every control to what is asked for by name. A weight is kept relative to the file's own, so
    /// that a request can also turn a morph target down.
    fn start_from_requests(&mut self, rig: &FaceRig) {
        for ((weight, requested), resting) in
            self.weights.iter_mut().zip(&self.requests.weights).zip(&rig.resting_weights)
        {
            *weight = requested - resting;
        }
        // A blink is split into two winks, so that it adds up with the other things that shut a lid.
        let requested_blink = self.weights[ExpressionKind::Blink as usize];
        for wink in [ExpressionKind::BlinkLeft, ExpressionKind::BlinkRight] {
            self.weights[wink as usize] = (self.weights[wink as usize] + requested_blink).min(1.0);
        }
    }

    /// Shows each tracked shape that the avatar has. Returns the presets that stand in for the rest.
    fn add_tracked_shapes(&mut self, rig: &FaceRig) -> ExpressionWeights {
        if !self.tracked.is_active {
            return ExpressionWeights::default();
        }
        let tracked = |shape: FaceShape| self.tracked.weights[shape as usize];
        for &shape in FaceShape::VARIANTS.iter().filter(|&&shape| rig.has_shape(shape)) {
            let weight = &mut self.weights[FIRST_SHAPE + shape as usize];
            *weight = weight.max(tracked(shape));
        }
        tracked::stand_ins(|shape| if rig.has_shape(shape) { 0.0 } else { tracked(shape) })
    }

    fn add_presets(&mut self, presets: &ExpressionWeights, stand_ins: &ExpressionWeights) {
        for ((weight, preset), stand_in) in self.weights.iter_mut().zip(presets).zip(stand_ins) {
            *weight = weight.max((preset + stand_in).min(1.0));
        }
    }

    /// Turns how far each lid is shut into the blink and the winks that the avatar has.
    fn resolve_blinks(&mut self, rig: &FaceRig) {
        let [blink, left, right] =
            [ExpressionKind::Blink, ExpressionKind::BlinkLeft, ExpressionKind::BlinkRight].map(|kind| kind as usize);
        if rig.expressions[left].is_empty() && rig.expressions[right].is_empty() && !rig.expressions[blink].is_empty() {
            let mean = self.weights[left].midpoint(self.weights[right]);
            self.weights[left] = mean;
            self.weights[right] = mean;
        }
        // A binary lid is rounded first, since the blink's part and the wink's might each round down to open.
        for lid in [left, right].into_iter().filter(|&lid| rig.expressions[lid].binary) {
            self.weights[lid] = f32::from(self.weights[lid] > 0.5);
        }
        share_blink(&mut self.weights);
    }

    /// Moves the gaze on by one frame. `view` is the character's [`viewpoint`], and `tracked` is this frame's reading
    /// from the eye tracker, in the head's space.
    fn step_gaze(&mut self, view: Rigid, candidates: &GazeCandidates, tracked: Option<Vec3>, dt: f32) -> GazeStep {
        self.tracked_gaze = match tracked {
            Some(direction) => Some(TrackedGaze { direction, age: 0.0 }),
            None => self
                .tracked_gaze
                .map(|last| TrackedGaze { age: last.age + dt, ..last })
                .filter(|held| held.age < TRACKED_GAZE_HOLD),
        };
        if let Some(TrackedGaze { direction, .. }) = self.tracked_gaze {
            let point = view * (direction * TRACKED_GAZE_DISTANCE);
            self.fixation = Fixation::on(point);
            return GazeStep { point, saccade_angle: 0.0 };
        }
        // Attention measures "straight ahead" without the turn that `turn_head` adds. That turn follows the eyes, so
        // including it would make a feedback loop.
        let unturned_view = Rigid::new(view.position, view.rotation * self.head_turn.rotation().conjugate());
        let goal = self.attention.step(self.target, unturned_view, candidates, dt);
        self.fixation.step(view, goal, dt)
    }

    /// Rotates the jaw bone by as much as the current expressions open the mouth.
    fn open_jaw(&self, world_pose: &mut WorldPose) {
        let openings = ExpressionKind::MOUTH_OPENINGS.iter();
        let opening: f32 = openings.map(|&(kind, opening)| self.weights[kind as usize] * opening).sum();
        let drop = Rigid::new(Vec3::ZERO, Quat::from_rotation_x(opening.min(1.0) * JAW_DROP));
        world_pose.set_local(Bone::Jaw, world_pose.local(Bone::Jaw) * drop);
    }

    /// The rotation, in the head's space, that takes +Z to where the eyes point.
    pub fn gaze_rotation(&self) -> Quat {
        rotation_from_gaze_angles(gaze_angles(self.direction))
    }

    /// The name and weight of every expression, whether or not the avatar can show it. The names are VRM 1.0's.
    pub fn expressions(&self) -> impl Iterator<Item = (&'static str, f32)> {
        ExpressionKind::VARIANTS.iter().map(<&str>::from).zip(self.weights.iter().copied())
    }

    /// The vowels, emotions and blinks that show this face on any VRM, by name. The gaze is left out, because its
    /// weights depend on whether this avatar's eyes use bones, morph targets or textures.
    pub fn presets(&self) -> impl Iterator<Item = (&'static str, f32)> {
        let shapes = &self.weights[FIRST_SHAPE..FIRST_OWN];
        let mut presets = tracked::stand_ins(|shape| shapes[shape as usize]);
        share_blink(&mut presets);
        for (preset, weight) in presets.iter_mut().zip(&self.weights) {
            *preset += weight;
        }
        ExpressionKind::VARIANTS.iter().map(<&str>::from).zip(presets).take(ExpressionKind::LookLeft as usize)
    }

    /// The tracked weight of one of ARKit's shapes, whether or not the avatar can show it. It is 0 while untracked.
    pub fn tracked_weight(&self, shape: FaceShape) -> f32 {
        self.tracked.weights[shape as usize]
    }

    /// Writes the face's morph target weights and texture transforms to the `instance` that will be drawn.
    pub fn apply_to(&self, rig: &FaceRig, instance: &mut Instance) {
        mixer::apply_expressions(&rig.expressions, &self.weights, instance);
        self.eyes.slide_textures(self.direction, &mut instance.uv_transforms);
    }
}

/// Moves what `BlinkLeft` and `BlinkRight` have in common to `Blink`, so that no lid is shut twice over. `weights` start
/// with one for each [`ExpressionKind`].
fn share_blink(weights: &mut [f32]) {
    let left = weights[ExpressionKind::BlinkLeft as usize];
    let right = weights[ExpressionKind::BlinkRight as usize];
    let both = left.min(right);
    weights[ExpressionKind::Blink as usize] = both;
    weights[ExpressionKind::BlinkLeft as usize] = left - both;
    weights[ExpressionKind::BlinkRight as usize] = right - both;
    weights[ExpressionKind::Wide as usize] *= 1.0 - left.max(right);
}

/// The world transform of the point between a character's eyes. It has the head's rotation, so it faces +Z.
pub fn viewpoint(skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> Rigid {
    world_pose.get(Bone::Head) * Rigid::new(skeleton.head_to_eyes(), Quat::IDENTITY)
}

/// The yaw to the left of +Z and the pitch downwards of `direction`, in radians.
fn gaze_angles(direction: Vec3) -> Vec2 {
    let yaw = direction.x.atan2(direction.z);
    let pitch = (-direction.y).atan2(direction.x.hypot(direction.z));
    Vec2::new(yaw, pitch)
}

/// The rotation without roll that takes +Z to the direction with these [`gaze_angles`].
fn rotation_from_gaze_angles(angles: Vec2) -> Quat {
    Quat::from_rotation_y(angles.x) * Quat::from_rotation_x(angles.y)
}
