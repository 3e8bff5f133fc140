//! Follows the vowels from frame to frame: fetches the latest sound, analyses it, and smooths the result.

use std::sync::Arc;

use super::analyser::VowelAnalyser;
use super::{Recording, VowelWeights};
use crate::audio::Microphone;
use crate::math::damp_factor;

/// The half-life of the smoothing, in seconds. It is just long enough to hide the jitter from one frame to the next.
const HALF_LIFE: f32 = 0.01;
/// Smoothing never quite reaches zero, so a weight below this is reported as zero and the mouth shuts completely.
const MIN_WEIGHT: f32 = 0.005;

/// A source of sound that is open and ready to be read.
pub enum SoundInput {
    Microphone(Microphone),
    Recording(Arc<Recording>),
}

/// Turns one source of sound into smoothed vowel weights.
pub struct VowelTracker {
    input: SoundInput,
    analyser: VowelAnalyser,
    /// The samples that are analysed in this frame. The buffer is kept so that a frame does not allocate.
    window: Vec<f32>,
    smoothed: VowelWeights,
    /// The time of the first frame, in seconds, at which a recording starts to play.
    start_time: Option<f64>,
    /// The time of the previous frame, in seconds.
    previous_time: Option<f64>,
}

impl VowelTracker {
    /// `silence_db` is the level below which the mouth is shut, in decibels relative to full scale.
    pub fn new(input: SoundInput, silence_db: f32) -> Self {
        let sample_rate = match &input {
            SoundInput::Microphone(microphone) => microphone.sample_rate(),
            SoundInput::Recording(recording) => recording.sample_rate(),
        };
        let analyser = VowelAnalyser::new(sample_rate, silence_db);
        let window = vec![0.0; analyser.window_length()];
        Self { input, analyser, window, smoothed: [0.0; 5], start_time: None, previous_time: None }
    }

    /// The level of the sound that was last analysed, in decibels relative to full scale.
    pub fn level_db(&self) -> f32 {
        let mean_square = self.window.iter().map(|sample| sample * sample).sum::<f32>() / self.window.len() as f32;
        10.0 * mean_square.max(1e-10).log10()
    }

    /// Advances to the frame at `time`, in seconds, and returns that frame's weights.
    pub fn update(&mut self, time: f64) -> VowelWeights {
        let start_time = *self.start_time.get_or_insert(time);
        let dt = (time - self.previous_time.unwrap_or(time)).max(0.0) as f32;
        self.previous_time = Some(time);

        match &self.input {
            SoundInput::Microphone(microphone) => microphone.copy_latest(&mut self.window),
            SoundInput::Recording(recording) => recording.copy_ending_at(time - start_time, &mut self.window),
        }
        let measured = self.analyser.analyse(&self.window);

        let blend = damp_factor(HALF_LIFE, dt);
        for (weight, target) in self.smoothed.iter_mut().zip(measured) {
            *weight += (target - *weight) * blend;
        }
        self.smoothed.map(|weight| if weight < MIN_WEIGHT { 0.0 } else { weight })
    }
}
