//! Gaze, blinks, lips and expressions.
//!
//! [`Features`] is what one file can show. A [`Face`] is one character's state: it chooses where to look, moves the
//! eyes there, and gives a weight to each [`Shape`].

mod attention;
mod blink;
mod eyes;
mod features;
mod fixation;
mod head;
mod mixer;
mod shape;
#[cfg(test)]
mod tests;

use glam::{Quat, Vec2, Vec3};
use strum::{EnumCount, VariantArray};

pub use attention::{Interest, InterestKind, Sights, Target};
pub use eyes::{EyeKind, EyeSettings, Eyes, UvLimits};
pub use features::Features;
pub use head::HeadShares;

use crate::animation::{Channel, LocalPose};
use crate::humanoid::{Bone, ScaledSkeleton, WorldPose};
use crate::math::Rigid;
use crate::render_scene::Instance;
use attention::Attention;
use blink::Blink;
use fixation::Fixation;
use head::HeadTurn;
use shape::{Shape, Weights};

/// An eye tracker gives no depth, so the eyes meet this many metres away.
const TRACKED_DISTANCE: f32 = 3.0;
/// It also loses the eyes in every blink, through which they stay as they were.
const TRACKED_PATIENCE: f32 = 0.4;
/// How far a jaw bone drops for "aa", in radians.
const JAW_DROP: f32 = 0.26;

/// How one character looks at things.
#[derive(Clone, Debug, Default)]
pub struct GazeSettings {
    pub target: Target,
    pub eyes: EyeSettings,
    pub shares: HeadShares,
    pub seed: u64,
}

/// What is measured of a real face.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observed {
    /// A unit vector in the head bone's space.
    pub gaze: Option<Vec3>,
    pub vowels: [f32; 5],
    /// The five emotions, then how far the left and right eyes are shut.
    pub expressions: [Option<f32>; 7],
}

pub struct Face {
    pub target: Target,
    eyes: Eyes,
    attention: Attention,
    fixation: Fixation,
    blink: Blink,
    head: HeadTurn,
    /// The last tracked gaze, and its age.
    tracked: Option<(Vec3, f32)>,
    /// Where the eyes point, as a unit vector in the head's space.
    direction: Vec3,
    weights: Weights,
}

impl Face {
    pub fn new(features: &Features, settings: &GazeSettings) -> Self {
        let mut random = fastrand::Rng::with_seed(settings.seed);
        Self {
            target: settings.target,
            eyes: Eyes::new(features, &settings.eyes),
            attention: Attention::new(random.fork()),
            fixation: Fixation::default(),
            blink: Blink::new(random),
            head: HeadTurn::new(settings.shares),
            tracked: None,
            direction: Vec3::Z,
            weights: [0.0; Shape::COUNT],
        }
    }

    /// Takes up the target and the kind of eyes, with no break in a glance or blink.
    pub fn retune(&mut self, features: &Features, settings: &GazeSettings) {
        (self.target, self.eyes) = (settings.target, Eyes::new(features, &settings.eyes));
    }

    /// Turns the head and chest after the eyes, by `weight`. Only for a body that nobody wears.
    pub fn turn_head(&mut self, skeleton: &ScaledSkeleton, world_pose: &mut WorldPose, weight: f32, dt: f32) {
        self.head.follow(skeleton, world_pose, self.fixation.point(), weight, dt);
    }

    /// Moves the eye and jaw bones of `world_pose`, and works out the rest for [`Self::show`].
    pub fn step(&mut self, body: Body, sights: &Sights, observed: Observed, dt: f32) {
        let Body { features, skeleton, pose, world_pose } = body;
        let view = viewpoint(skeleton, world_pose);
        let (point, jump) = self.aim(view, sights, observed.gaze, dt);
        let look = pose[Channel::Look];
        self.direction = Vec3::Z.lerp((view.inverse() * point).normalize_or(Vec3::Z), look).normalize_or(Vec3::Z);
        self.eyes.turn_bones(skeleton, world_pose, point, look);

        self.weights.fill(0.0);
        self.weights[..observed.vowels.len()].copy_from_slice(&observed.vowels);
        let [emotions @ .., left, right] = observed.expressions;
        for ((shape, channel), seen) in Shape::EMOTIONS.into_iter().zip(emotions) {
            self.weights[shape as usize] = pose[channel].max(seen.unwrap_or(0.0));
        }
        let lids = self.eyes.shapes(angles(self.direction), &mut self.weights);
        let blink = self.blink.step(jump * look, dt);
        let shut = [(Channel::BlinkLeft, left), (Channel::BlinkRight, right)]
            .map(|(wink, seen)| pose[wink].max(lids + (1.0 - lids) * seen.unwrap_or(blink)));
        let both = shut[0].min(shut[1]);
        self.weights[Shape::Blink as usize] = both;
        self.weights[Shape::BlinkLeft as usize] = shut[0] - both;
        self.weights[Shape::BlinkRight as usize] = shut[1] - both;
        self.weights[Shape::Wide as usize] *= 1.0 - shut[0].max(shut[1]);
        mixer::apply_overrides(&features.expressions, &mut self.weights);

        if features.speaks_by_jaw {
            let open: f32 = Shape::OPENINGS.iter().map(|&(shape, open)| self.weights[shape as usize] * open).sum();
            let drop = Rigid::new(Vec3::ZERO, Quat::from_rotation_x(open.min(1.0) * JAW_DROP));
            world_pose.attach(Bone::Jaw, world_pose.local(Bone::Jaw) * drop);
        }
    }

    /// The point in the world that the eyes are on, and the angle of any jump that they have just begun.
    fn aim(&mut self, view: Rigid, sights: &Sights, gaze: Option<Vec3>, dt: f32) -> (Vec3, f32) {
        let held = self.tracked.map(|(gaze, age)| (gaze, age + dt)).filter(|held| held.1 < TRACKED_PATIENCE);
        self.tracked = gaze.map(|gaze| (gaze, 0.0)).or(held);
        if let Some((gaze, _)) = self.tracked {
            let point = view * (gaze * TRACKED_DISTANCE);
            self.fixation = Fixation::on(point);
            return (point, 0.0);
        }
        // Were "ahead" measured from a head that follows the eyes, the two would chase each other.
        let unturned = Rigid::new(view.position, view.rotation * self.head.turn().conjugate());
        let goal = self.attention.goal(self.target, unturned, sights, dt);
        self.fixation.follow(view, goal, dt)
    }

    /// Takes the head's +Z to where the eyes point.
    pub fn gaze(&self) -> Quat {
        turned_by(angles(self.direction))
    }

    /// Each expression by its VRM 1.0 name, and its weight.
    pub fn expressions(&self) -> impl Iterator<Item = (&'static str, f32)> {
        Shape::VARIANTS.iter().map(<&str>::from).zip(self.weights)
    }

    /// Those that are VRM 1.0 presets, but for the looks, whether or not the avatar can show them.
    pub fn presets(&self) -> impl Iterator<Item = (&'static str, f32)> {
        self.expressions().take(Shape::LookLeft as usize)
    }

    /// Writes the morph weights and texture shifts.
    pub fn show(&self, features: &Features, instance: &mut Instance) {
        mixer::show(&features.expressions, &self.weights, instance);
        self.eyes.shift_textures(self.direction, &mut instance.uv_transforms);
    }
}

/// The character that a face belongs to.
pub struct Body<'a> {
    pub features: &'a Features,
    pub skeleton: &'a ScaledSkeleton,
    pub pose: &'a LocalPose,
    pub world_pose: &'a mut WorldPose,
}

/// Between the eyes, facing +Z.
pub fn viewpoint(skeleton: &ScaledSkeleton, world_pose: &WorldPose) -> Rigid {
    world_pose.get(Bone::Head) * Rigid::new(skeleton.eyes(), Quat::IDENTITY)
}

/// How far `direction` is to the left of +Z and how far down, in radians.
fn angles(direction: Vec3) -> Vec2 {
    Vec2::new(direction.x.atan2(direction.z), (-direction.y).atan2(direction.x.hypot(direction.z)))
}

/// Takes +Z to the direction with these [`angles`], without rolling.
fn turned_by(angles: Vec2) -> Quat {
    Quat::from_rotation_y(angles.x) * Quat::from_rotation_x(angles.y)
}
