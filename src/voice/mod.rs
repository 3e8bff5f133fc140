//! Lip sync. Sound is analysed here, outside the simulation, and enters it as each frame's vowels.

mod analyser;
mod microphone;
#[cfg(unix)]
mod pulse;
mod recording;
#[cfg(test)]
mod tests;
#[cfg(windows)]
mod wasapi;

use std::sync::Arc;

pub use microphone::describe_microphone;
pub use recording::Recording;

use crate::math::approach;
use crate::tracking::TrackingFrame;
use analyser::Analyser;
use microphone::Microphone;

/// Just enough to hide the flutter from one window of sound to the next.
const HALF_LIFE: f32 = 0.014;

#[derive(Clone, Debug)]
pub struct VoiceSettings {
    pub source: VoiceSource,
    /// The level, from full scale, below which the mouth is shut.
    pub silence_db: f32,
}

impl VoiceSettings {
    pub const USUAL_SILENCE_DB: f32 = -48.0;
}

#[derive(Clone, Debug)]
pub enum VoiceSource {
    None,
    Microphone,
    Recording(Arc<Recording>),
}

enum Input {
    Microphone(Microphone),
    Recording(Arc<Recording>),
}

pub struct Voice {
    input: Input,
    analyser: Analyser,
    window: Vec<f32>,
    vowels: [f32; 5],
    /// The times of the first frame and the latest.
    times: Option<(f64, f64)>,
}

impl Voice {
    /// For a run against the clock. A microphone that cannot be opened is only worth a warning.
    pub fn live(settings: &VoiceSettings) -> Option<Self> {
        let VoiceSource::Microphone = settings.source else { return Self::recorded(settings) };
        let microphone =
            Microphone::open().inspect_err(|error| tracing::warn!("the lips will not move: {error:#}")).ok()?;
        Some(Self::new(microphone.rate(), Input::Microphone(microphone), settings))
    }

    /// For a run that must repeat exactly, and so never opens the microphone.
    pub fn recorded(settings: &VoiceSettings) -> Option<Self> {
        let VoiceSource::Recording(recording) = &settings.source else { return None };
        Some(Self::new(recording.rate(), Input::Recording(Arc::clone(recording)), settings))
    }

    fn new(rate: u32, input: Input, settings: &VoiceSettings) -> Self {
        let analyser = Analyser::new(rate, settings.silence_db);
        Self { input, window: vec![0.0; analyser.window_length()], analyser, vowels: [0.0; 5], times: None }
    }

    /// Sets the frame's vowels from the sound just before it. A recording starts with the first frame.
    pub fn speak(&mut self, frame: &mut TrackingFrame) {
        let (first, last) = self.times.unwrap_or((frame.time, frame.time));
        self.times = Some((first, frame.time));
        match &mut self.input {
            Input::Microphone(microphone) => microphone.latest(&mut self.window),
            Input::Recording(recording) => recording.ending_at(frame.time - first, &mut self.window),
        }
        let share = approach(HALF_LIFE, (frame.time - last).max(0.0) as f32);
        for (shown, heard) in self.vowels.iter_mut().zip(self.analyser.vowels(&self.window)) {
            *shown += (heard - *shown) * share;
        }
        frame.vowels = self.vowels.map(|weight| if weight < 0.005 { 0.0 } else { weight });
    }
}
