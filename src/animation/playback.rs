//! Plays one state's motion: flattens its blend spaces into weighted clips, advances their clocks, and samples them.
//!
//! A motion is a clip, a blend space, or an external pose, which is one that is made outside the graph.
//!
//! The gaits in a motion (its loops that walk or run) form a sync group. They share one phase, counted in strides from
//! a strike of the left foot, so that their feet land together whatever their durations. Other clips share a plain
//! time.

use glam::{Vec2, Vec3};

use super::graph::{Graph, GraphState, Motion};
use super::pose::WeightedSample;
use super::{Clip, ExternalInputs, FaceTarget, LocalPose};

/// A point of a blend space whose weight is no more than this is not sampled.
const NEGLIGIBLE_WEIGHT: f32 = 1e-4;
/// The sync group runs while the gaits' total weight is above this.
const MIN_GAIT_WEIGHT: f32 = 0.05;

/// The phases, in strides, just before each foot lifts. A walk starts at one of these two phases.
const LEFT_LIFT_PHASE: f64 = 0.58;
const RIGHT_LIFT_PHASE: f64 = 0.08;
/// A walk starts with the right foot if more than this share of its velocity is to the right.
const RIGHT_FOOT_FIRST_SHARE: f32 = 0.2;

/// Speed matching keeps the cadence between these multiples of the clips' own.
const MIN_CADENCE_SCALE: f32 = 0.6;
const MAX_CADENCE_SCALE: f32 = 1.8;
/// Speed matching divides by the length of the blended stride, which is therefore at least this many metres.
const MIN_STRIDE_LENGTH: f32 = 1e-3;

/// The cadence rises by this multiple of itself for each stride that the phase lags [`ExternalInputs::stride_hint`].
const HINT_GAIN: f32 = 4.0;
/// The most that the hint slows down and speeds up the cadence, as fractions of the cadence.
const MAX_HINT_SLOWDOWN: f32 = 0.5;
const MAX_HINT_SPEEDUP: f32 = 0.6;

/// A motion's blend tree, flattened for the current parameter values.
#[derive(Debug)]
pub struct FlatBlend {
    leaves: Vec<BlendLeaf>,
    /// The velocity that the strides must cover, in the unit of [`Clip::velocity`]. It is the position in the blend
    /// space with `match_speed` that was flattened last, or `None` if the tree has no such space.
    target_velocity: Option<Vec2>,
}

/// A clip or an external pose, never a blend space, with its weight in the whole blend.
#[derive(Clone, Copy, Debug)]
struct BlendLeaf {
    motion: Motion,
    weight: f32,
}

impl FlatBlend {
    pub fn new() -> Self {
        // The room is reserved so that flattening a usual graph allocates nothing.
        Self { leaves: Vec::with_capacity(32), target_velocity: None }
    }

    /// Replaces the contents with the leaves of `motion`. `values` are the graph's parameters.
    pub fn flatten(&mut self, graph: &Graph, motion: Option<Motion>, values: &[f32]) {
        self.leaves.clear();
        self.target_velocity = None;
        if let Some(motion) = motion {
            self.add(graph, motion, 1.0, values);
        }
    }

    /// Adds `motion` as a leaf or, if it is a blend space, shares `weight` among its points.
    fn add(&mut self, graph: &Graph, motion: Motion, weight: f32, values: &[f32]) {
        let Motion::BlendSpace(index) = motion else {
            self.leaves.push(BlendLeaf { motion, weight });
            return;
        };
        let space = &graph.spaces[index];
        let position = space.position(values);
        if space.match_speed {
            self.target_velocity = Some(position);
        }
        for blend in space.triangulation.weights(position) {
            if blend.weight > NEGLIGIBLE_WEIGHT {
                self.add(graph, space.motions[blend.point], weight * blend.weight, values);
            }
        }
    }

    /// The leaves that are clips, with their weights.
    fn clips<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (&'a Clip, f32)> {
        self.leaves.iter().filter_map(|leaf| match leaf.motion {
            Motion::Clip(index) => Some((&*graph.clips[index], leaf.weight)),
            _ => None,
        })
    }
}

/// Weighted sums over the gaits in a blend.
#[derive(Default)]
struct GaitSums {
    weight: f32,
    /// In strides a second.
    cadence: f32,
    /// The travel in one stride, in metres at the reference leg length.
    stride: Vec3,
}

impl GaitSums {
    fn new(graph: &Graph, blend: &FlatBlend) -> Self {
        let mut sums = Self::default();
        for (clip, weight) in blend.clips(graph) {
            if let Some(stride_duration) = clip.stride_duration() {
                sums.weight += weight;
                sums.cadence += weight / stride_duration;
                sums.stride += clip.velocity * stride_duration * weight;
            }
        }
        sums
    }
}

/// The clocks of one playing state.
#[derive(Clone, Copy, Debug, Default)]
pub struct MotionPlayback {
    /// The time of the clips that are not gaits, in seconds.
    time: f64,
    /// The phase of the gaits, in strides since a strike of the left foot.
    phase: f64,
    /// Whether the gaits had enough weight, in the last update, for their phase to run.
    is_striding: bool,
    /// How many times the motion has played, forwards or backwards, for a transition's exit time. A state that has no
    /// clip counts seconds.
    pub progress: f32,
}

impl MotionPlayback {
    /// The clocks on entering `state`. They start at zero, except that a single clip played backwards starts at its
    /// end.
    pub fn start(graph: &Graph, state: &GraphState, values: &[f32]) -> Self {
        match state.motion {
            Some(Motion::Clip(clip)) if state.speed.get(values) < 0.0 => {
                Self { time: graph.clips[clip].duration.into(), ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    /// Advances the clocks by `dt` seconds, which is negative to play backwards.
    pub fn advance(&mut self, graph: &Graph, blend: &FlatBlend, inputs: &ExternalInputs, dt: f32) {
        self.advance_time(graph, blend, dt);
        self.advance_phase(graph, blend, inputs, dt);
    }

    fn advance_time(&mut self, graph: &Graph, blend: &FlatBlend, dt: f32) {
        let mut plays_per_second = 0.0;
        let mut longest_duration = 0.0_f32;
        let mut any_loops = false;
        for (clip, weight) in blend.clips(graph) {
            plays_per_second += weight / clip.duration;
            longest_duration = longest_duration.max(clip.duration);
            any_loops |= clip.looping;
        }
        self.time += f64::from(dt);
        if !any_loops {
            // The time stops at either end, so that a finished clip turns back as soon as its speed changes sign.
            self.time = self.time.clamp(0.0, longest_duration.into());
        }
        let progress_rate = if plays_per_second > 0.0 { plays_per_second } else { 1.0 };
        self.progress += dt.abs() * progress_rate;
    }

    fn advance_phase(&mut self, graph: &Graph, blend: &FlatBlend, inputs: &ExternalInputs, dt: f32) {
        let gaits = GaitSums::new(graph, blend);
        if !self.is_striding {
            self.phase = starting_phase(blend.target_velocity);
        }
        self.is_striding = gaits.weight > MIN_GAIT_WEIGHT;
        if !self.is_striding {
            return;
        }

        // Speed matching: choose the cadence at which the blended stride covers the target velocity.
        // `gaits.stride` is not divided by the gaits' weight, as blending in a standing clip does shorten the stride.
        let natural_cadence = gaits.cadence / gaits.weight;
        let matched_cadence = match blend.target_velocity {
            Some(velocity) => velocity.length() / gaits.stride.length().max(MIN_STRIDE_LENGTH),
            None => natural_cadence,
        };
        let cadence = matched_cadence.clamp(MIN_CADENCE_SCALE * natural_cadence, MAX_CADENCE_SCALE * natural_cadence);

        // Catch up with the hinted phase by the shorter way round, so the lag is from -0.5 to 0.5 strides.
        let hint = inputs.stride_hint;
        let lag = (f64::from(hint.phase) - self.phase + 0.5).rem_euclid(1.0) as f32 - 0.5;
        let catch_up = 1.0 + (HINT_GAIN * lag * hint.confidence).clamp(-MAX_HINT_SLOWDOWN, MAX_HINT_SPEEDUP);

        self.phase += f64::from(dt * cadence * catch_up / inputs.stride_scale);
    }

    /// Overwrites the joints of `pose`, and the channels that clips store, with the blend at the current clocks.
    pub fn sample(&self, graph: &Graph, blend: &FlatBlend, inputs: &ExternalInputs, pose: &mut LocalPose) {
        pose.set_weighted_sum(blend.leaves.iter().map(|&BlendLeaf { motion, weight }| match motion {
            Motion::Clip(index) => {
                let clip = &graph.clips[index];
                clip.sample(clip.time_at_phase(self.phase).unwrap_or(self.time), weight)
            }
            Motion::Model => WeightedSample::still(&inputs.model, weight),
            Motion::Performance => WeightedSample::still(&inputs.performance, weight),
            Motion::BlendSpace(_) => unreachable!("blend spaces have been flattened"),
        }));
    }

    /// Calls `visit` with each expression and gaze of the blend at the current clocks, and with its clip's weight.
    pub fn sample_face(
        &self,
        graph: &Graph,
        blend: &FlatBlend,
        inputs: &ExternalInputs,
        mut visit: impl FnMut(FaceTarget, f32),
    ) {
        for &BlendLeaf { motion, weight } in &blend.leaves {
            let visit = |target: FaceTarget| visit(target, weight);
            match (motion, &inputs.performed_clip) {
                (Motion::Clip(index), _) => {
                    let clip = &graph.clips[index];
                    clip.sample_face(clip.time_at_phase(self.phase).unwrap_or(self.time), visit);
                }
                (Motion::Performance, Some(performed)) => performed.clip.sample_face(performed.time, visit),
                _ => {}
            }
        }
    }
}

/// The phase at which a walk starts, so that the foot on the side that the body is heading to takes the first step.
/// The X of `velocity` is to the body's left.
fn starting_phase(velocity: Option<Vec2>) -> f64 {
    let heads_right = velocity.is_some_and(|velocity| velocity.x < -RIGHT_FOOT_FIRST_SHARE * velocity.length());
    if heads_right { RIGHT_LIFT_PHASE } else { LEFT_LIFT_PHASE }
}
