//! Analyses an animation as it loads, to find its root motion, its foot contacts, and the strikes of the left foot that
//! serve as sync markers when gaits are blended.
//!
//! Thresholds are in leg lengths, so that they suit a performer of any size.

use glam::Vec3;

use crate::humanoid::{Bone, RetargetedAnimation, Side, WorldPose};
use crate::math::{horizontal, smoothstep};

/// A loop whose hips travel more slowly than this, in leg lengths a second, is animated in place.
const MAX_IN_PLACE_SPEED: f32 = 0.05;
/// A loop must cover the ground faster than this, in leg lengths a second, to be a gait.
const MIN_GAIT_SPEED: f32 = 0.15;
/// The planted feet of an in-place loop must slide faster than this, in leg lengths a second, to count as walking.
const MIN_TREADMILL_SPEED: f32 = 0.25;
/// In an in-place loop, a foot is down while its sole is within this many leg lengths of the lowest that a sole gets.
const TREADMILL_CONTACT_HEIGHT: f32 = 0.02;

/// A foot goes from planted to swinging between these two speeds over the ground, in leg lengths a second.
const PLANTED_SPEED: f32 = 0.12;
const SWINGING_SPEED: f32 = 0.45;
/// Whatever its speed, a foot also goes from planted to swinging between these two heights, in leg lengths.
const PLANTED_HEIGHT: f32 = 0.05;
const SWINGING_HEIGHT: f32 = 0.1;
/// A swing that is shorter than this is noise, and its end is not a foot strike.
const MIN_SWING_SECONDS: f32 = 0.1;

/// How an animation moves over the ground. Vectors are in the animation's own world space, at its performer's size.
pub struct GaitAnalysis {
    /// The horizontal travel of the hips from the first frame to the last, in metres. It is zero for a clip that plays
    /// once, whose root motion is not extracted.
    pub root_motion: Vec3,
    /// A loop's velocity over the ground, in metres a second. For one that walks in place, it comes from the feet.
    pub velocity: Vec3,
    /// For the left and the right foot, a value for each frame: 0 while planted, and 1 while swinging.
    pub swing: [Vec<f32>; 2],
    /// Whether either foot ever swings.
    pub takes_steps: bool,
    /// Present if the animation is a gait: a loop that walks or runs.
    pub strides: Option<StrideTiming>,
}

/// Where the strides of a gait fall in its loop.
#[derive(Clone, Copy, Debug)]
pub struct StrideTiming {
    /// The number of times that the left foot strikes the ground in one loop.
    pub count: f32,
    /// The time of the first of those strikes, in seconds.
    pub first_strike: f32,
}

impl GaitAnalysis {
    pub fn new(animation: &RetargetedAnimation, looping: bool) -> Self {
        let RetargetedAnimation { skeleton, frames, duration, .. } = animation;
        let leg_length = skeleton.leg_length();
        let hips_travel = frames[frames.len() - 1].positions[Bone::Hips] - frames[0].positions[Bone::Hips];
        let extracted_share = if looping { 1.0 } else { 0.0 };
        let root_motion = horizontal(hips_travel) * extracted_share;

        let is_in_place = looping && root_motion.length() < MAX_IN_PLACE_SPEED * leg_length * duration;
        // A walk in place is treated as a walk on a treadmill, whose ground moves backwards under the feet.
        let ground_velocity = if is_in_place { treadmill_velocity(animation) } else { Vec3::ZERO };
        let velocity = root_motion / *duration - ground_velocity;

        let swing = Side::BOTH.map(|side| swing_curve(animation, side, ground_velocity));
        let takes_steps = swing.iter().flatten().copied().any(is_swinging);

        let strikes = strike_times(&swing[Side::Left as usize], frame_interval(animation));
        let is_gait = looping && velocity.length() > MIN_GAIT_SPEED * leg_length && !strikes.is_empty();
        let strides = is_gait.then(|| StrideTiming { count: strikes.len() as f32, first_strike: strikes[0] });
        Self { root_motion, velocity, swing, takes_steps, strides }
    }
}

/// The seconds from one frame to the next.
fn frame_interval(animation: &RetargetedAnimation) -> f32 {
    animation.duration / (animation.frames.len() - 1) as f32
}

/// Whether a value of a swing curve is nearer to swinging than to planted.
fn is_swinging(swing: f32) -> bool {
    swing > 0.5
}

/// The world velocity of `point`, which is in the foot bone's space, at the frame `index`. It is a central difference.
fn foot_point_velocity(animation: &RetargetedAnimation, side: Side, point: Vec3, index: usize) -> Vec3 {
    let frames = &animation.frames;
    let before = index.saturating_sub(1);
    let after = (index + 1).min(frames.len() - 1);
    let position = |frame: &WorldPose| frame.get(Bone::LeftFoot.on(side)) * point;
    let seconds = (after - before) as f32 * frame_interval(animation);
    (position(&frames[after]) - position(&frames[before])) / seconds
}

/// For each frame, 0 if the foot is planted on ground that moves at `ground_velocity`, up to 1 if the foot is swinging.
fn swing_curve(animation: &RetargetedAnimation, side: Side, ground_velocity: Vec3) -> Vec<f32> {
    let RetargetedAnimation { skeleton, frames, .. } = animation;
    let leg_length = skeleton.leg_length();
    let sole = skeleton.soles[side as usize];
    let swing_at = |index: usize| {
        let speed_of = |point: Vec3| {
            let over_ground = foot_point_velocity(animation, side, point, index) - ground_velocity;
            over_ground.length() / leg_length
        };
        // A planted foot that rolls keeps either its heel or its ball still.
        let speed = speed_of(sole.heel).min(speed_of(sole.ball));
        let height = frames[index].sole_height(skeleton, side) / leg_length;
        smoothstep(PLANTED_SPEED, SWINGING_SPEED, speed).max(smoothstep(PLANTED_HEIGHT, SWINGING_HEIGHT, height))
    };
    (0..frames.len()).map(swing_at).collect()
}

/// The velocity of the imaginary treadmill under a loop that walks in place: the median velocity of the feet while they
/// are down. It is zero if the loop only stands or dances.
fn treadmill_velocity(animation: &RetargetedAnimation) -> Vec3 {
    let RetargetedAnimation { skeleton, frames, .. } = animation;
    let lowest_sole = frames.iter().map(|frame| frame.lowest_sole(skeleton)).fold(f32::MAX, f32::min);
    let contact_height = lowest_sole + TREADMILL_CONTACT_HEIGHT * skeleton.leg_length();

    let mut contact_velocities = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        for side in Side::BOTH {
            if frame.sole_height(skeleton, side) < contact_height {
                let ball = skeleton.soles[side as usize].ball;
                contact_velocities.push(horizontal(foot_point_velocity(animation, side, ball, index)));
            }
        }
    }
    let median = median_by_axis(&contact_velocities);
    if median.length() > MIN_TREADMILL_SPEED * skeleton.leg_length() { median } else { Vec3::ZERO }
}

/// The median of each coordinate, taken separately. It is zero if there are no `vectors`.
fn median_by_axis(vectors: &[Vec3]) -> Vec3 {
    let median = |axis: usize| {
        let mut values: Vec<f32> = vectors.iter().map(|vector| vector[axis]).collect();
        values.sort_by(f32::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    };
    Vec3::new(median(0), median(1), median(2))
}

/// The times, in seconds, at which a foot strikes the ground in a loop, given the foot's swing curve.
fn strike_times(swing: &[f32], frame_interval: f32) -> Vec<f32> {
    // The last frame of a loop repeats the first.
    let frame_count = swing.len() - 1;
    let swings_at = |index: usize| is_swinging(swing[index % frame_count]);
    let min_swing_frames = ((MIN_SWING_SECONDS / frame_interval) as usize).clamp(1, frame_count);
    let is_strike = |&index: &usize| {
        let was_swinging = (1..=min_swing_frames).all(|frames_ago| swings_at(index + frame_count - frames_ago));
        was_swinging && !swings_at(index)
    };
    (0..frame_count).filter(is_strike).map(|index| index as f32 * frame_interval).collect()
}
