//! Playing one state's motion: which clips it blends, and where in each it is.

use glam::{Vec2, Vec3};

use super::graph::{Graph, Motion, State};
use super::{Inputs, LocalPose};

/// Blends lighter than this are not sampled.
const NEGLIGIBLE: f32 = 1e-4;
/// The phases just before the left and the right foot lift.
const LIFT_PHASES: [f64; 2] = [0.58, 0.08];

#[derive(Clone, Copy, Debug, Default)]
pub struct Playback {
    /// For clips that are not gaits, in seconds.
    time: f64,
    /// For gaits, in strides from a strike of the left foot.
    phase: f64,
    /// Whether a gait has begun, and so has chosen its first foot.
    striding: bool,
    /// How many times the motion has played, forwards or backwards.
    pub progress: f32,
}

/// A motion flattened to clips and inputs.
#[derive(Debug)]
pub struct Blend {
    leaves: Vec<(Motion, f32)>,
    /// The velocity that the strides should cover, if a space asks for one.
    wanted: Option<Vec2>,
}

impl Blend {
    pub fn new() -> Self {
        Self { leaves: Vec::with_capacity(32), wanted: None }
    }

    pub fn flatten(&mut self, graph: &Graph, motion: Option<Motion>, values: &[f32]) {
        self.leaves.clear();
        self.wanted = None;
        motion.into_iter().for_each(|motion| self.add(graph, motion, 1.0, values));
    }

    fn add(&mut self, graph: &Graph, motion: Motion, weight: f32, values: &[f32]) {
        let Motion::Space(space) = motion else { return self.leaves.push((motion, weight)) };
        let space = &graph.spaces[space];
        let at = Vec2::from(space.axes.map(|axis| axis.get(values)));
        self.wanted = space.match_speed.then_some(at).or(self.wanted);
        for (point, share) in space.shape.weights(at).into_iter().filter(|entry| entry.1 > NEGLIGIBLE) {
            self.add(graph, space.motions[point], weight * share, values);
        }
    }

    fn clips<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = (&'a super::Clip, f32)> {
        self.leaves.iter().filter_map(|&(motion, weight)| match motion {
            Motion::Clip(clip) => Some((&*graph.clips[clip], weight)),
            _ => None,
        })
    }
}

impl Playback {
    /// A clip that plays once and backwards starts at its end.
    pub fn start(graph: &Graph, state: &State, values: &[f32]) -> Self {
        match state.motion {
            Some(Motion::Clip(clip)) if state.speed.get(values) < 0.0 => {
                Self { time: graph.clips[clip].duration.into(), ..Self::default() }
            }
            _ => Self::default(),
        }
    }

    /// `dt` is negative to play backwards.
    pub fn advance(&mut self, graph: &Graph, blend: &Blend, inputs: &Inputs, dt: f32) {
        let (mut gaits, mut cadence, mut stride, mut plays) = (0.0, 0.0, Vec3::ZERO, 0.0);
        let mut end = Some(0.0_f32);
        for (clip, weight) in blend.clips(graph) {
            plays += weight / clip.duration;
            end = end.filter(|_| !clip.looping).map(|end| end.max(clip.duration));
            if let Some(seconds) = clip.stride_time() {
                gaits += weight;
                cadence += weight / seconds;
                stride += clip.velocity * seconds * weight;
            }
        }
        self.time += f64::from(dt);
        // Held at its ends, a clip that plays once turns back as soon as its speed changes sign.
        self.time = end.map_or(self.time, |end| self.time.clamp(0.0, end.into()));
        // A state with no clip counts in seconds.
        self.progress += dt.abs() * if plays > 0.0 { plays } else { 1.0 };
        if !std::mem::replace(&mut self.striding, gaits > 0.05) {
            // The first step is taken by the foot on the side that the body is heading to.
            self.phase = LIFT_PHASES[usize::from(blend.wanted.is_some_and(|wanted| wanted.x < -0.2 * wanted.length()))];
        }
        if !self.striding {
            return;
        }
        let natural = cadence / gaits;
        let matched = blend.wanted.map_or(natural, |wanted| wanted.length() / stride.length().max(1e-3));
        let hint = inputs.stride;
        let behind = (f64::from(hint.0) - self.phase + 0.5).rem_euclid(1.0) as f32 - 0.5;
        let hurry = 1.0 + (4.0 * behind * hint.1).clamp(-0.5, 0.6);
        self.phase += f64::from(dt * matched.clamp(0.6 * natural, 1.8 * natural) * hurry / inputs.stride_scale);
    }

    /// Overwrites the joints of `pose`, and the channels that motions have.
    pub fn sample(&self, graph: &Graph, blend: &Blend, inputs: &Inputs, pose: &mut LocalPose) {
        pose.sum(blend.leaves.iter().map(|&(motion, weight)| match motion {
            Motion::Clip(clip) => {
                let clip = &graph.clips[clip];
                clip.sample(clip.time_at_phase(self.phase).unwrap_or(self.time), weight)
            }
            Motion::Model => ([&inputs.model; 2], 0.0, weight),
            Motion::Performance => ([&inputs.performance; 2], 0.0, weight),
            Motion::Space(_) => unreachable!("spaces have been flattened"),
        }));
    }
}
