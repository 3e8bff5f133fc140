//! Keeps the expression weights that have been received over VMC, and turns them into vowels, expressions and gaze.
//!
//! The protocol sends a face in two steps: one message for each weight, and then a message that commits them together.

use glam::{Quat, Vec3};
use strum::VariantArray;

use super::conventions::{EXPRESSIONS, shape_called};
use crate::tracking::{FaceShape, FaceWeights, TrackingFrame};

/// A face that is not committed again within this many seconds is forgotten.
const TIMEOUT_SECONDS: f64 = 2.0;
/// How far the eyes turn when a look expression has a weight of 1. This is about 30 degrees.
const FULL_LOOK_RADIANS: f32 = 0.52;
/// No more unknown names than this are kept, each cut to this many characters, so that a sender cannot use up memory.
const MAX_IGNORED_NAMES: usize = 32;
const MAX_NAME_LENGTH: usize = 40;

/// A weight from 0 to 1 for each of [`EXPRESSIONS`], or `None` if the sender has not given one.
type ReceivedWeights = [Option<f32>; EXPRESSIONS.len()];

/// The face that a sender has described lately.
#[derive(Default)]
pub struct ReceivedFace {
    /// The latest weights. They have no effect until they are committed.
    pending: ReceivedWeights,
    pending_shapes: FaceWeights,
    committed: Option<CommittedFace>,
    /// The names that have been received and are not understood.
    pub ignored_names: Vec<String>,
}

struct CommittedFace {
    weights: ReceivedWeights,
    shapes: FaceWeights,
    /// When the weights were committed, in seconds on the clock of `TrackingFrame::time`.
    time: f64,
}

impl ReceivedFace {
    /// Sets a pending weight. `name` is from VRM 0.x, VRM 1.0 or ARKit, in any case. An unknown name is ignored.
    pub fn set_weight(&mut self, name: &str, weight: f32) {
        let index = EXPRESSIONS
            .iter()
            .position(|names| name.eq_ignore_ascii_case(names.vrm1) || name.eq_ignore_ascii_case(names.vrm0));
        if let Some(index) = index {
            self.pending[index] = Some(weight.clamp(0.0, 1.0));
        } else if let Some(shape) = shape_called(name) {
            self.pending_shapes[shape] = Some(weight.clamp(0.0, 1.0));
        } else if self.ignored_names.len() < MAX_IGNORED_NAMES {
            let name: String = name.chars().take(MAX_NAME_LENGTH).collect();
            if !self.ignored_names.contains(&name) {
                self.ignored_names.push(name);
            }
        }
    }

    /// Puts the pending weights into effect, at `now`, which is the current `TrackingFrame::time`.
    pub fn commit(&mut self, now: f64) {
        // A sender lists all of its avatar's shapes even when it tracks none, so they count only once one has moved.
        let has_moved = self.committed.as_ref().is_some_and(|committed| committed.shapes.is_tracked())
            || FaceShape::VARIANTS.iter().any(|&shape| self.pending_shapes[shape] > Some(0.0));
        let shapes = if has_moved { self.pending_shapes } else { FaceWeights::default() };
        self.committed = Some(CommittedFace { weights: self.pending, shapes, time: now });
    }

    /// Writes the committed weights into `frame`, or forgets every weight if the sender has stopped.
    pub fn apply(&mut self, frame: &mut TrackingFrame) {
        let Some(committed) = &self.committed else { return };
        if frame.time - committed.time > TIMEOUT_SECONDS {
            *self = Self::default();
        } else {
            write_weights(committed.weights, frame);
            frame.face.fill_from(&committed.shapes);
        }
    }
}

/// Replaces all of the frame's expressions, and those of its vowels that have a received weight. Gaze is set only if
/// the headset has not measured it.
fn write_weights(weights: ReceivedWeights, frame: &mut TrackingFrame) {
    // These patterns take the weights apart in the order of `EXPRESSIONS`.
    let [aa, ih, ou, ee, oh, after_vowels @ ..] = weights;
    let [happy, angry, sad, relaxed, surprised, eyes @ ..] = after_vowels;
    let [blink_left, blink_right, blink_both, looks @ ..] = eyes;

    for (vowel, received) in frame.vowels.iter_mut().zip([aa, ih, ou, ee, oh]) {
        if let Some(weight) = received {
            *vowel = weight;
        }
    }

    let left_eyelid = larger(blink_left, blink_both);
    let right_eyelid = larger(blink_right, blink_both);
    frame.expressions = [happy, angry, sad, relaxed, surprised, left_eyelid, right_eyelid];

    // Senders list every expression even when they do not track the eyes, so four look weights of zero set no gaze.
    let [left, right, up, down] = looks.map(|weight| weight.unwrap_or(0.0) * FULL_LOOK_RADIANS);
    let has_look = left + right + up + down > 0.0;
    if has_look && frame.gaze.is_none() {
        let rotation = Quat::from_rotation_y(left - right) * Quat::from_rotation_x(up - down);
        frame.gaze = Some(rotation * Vec3::NEG_Z);
    }
}

/// The larger of two weights, or whichever one has been given.
fn larger(first: Option<f32>, second: Option<f32>) -> Option<f32> {
    match (first, second) {
        (Some(first), Some(second)) => Some(first.max(second)),
        _ => first.or(second),
    }
}
