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
mod wav_recorder;

use std::sync::Arc;

pub use microphone::describe_microphone;
pub use recording::Recording;
pub use wav_recorder::WavRecorder;

use crate::math::damp_factor;
use crate::tracking::TrackingFrame;
use analyser::Analyser;
use microphone::Microphone;

/// Just enough to hide the flutter from one window of sound to the next.
const HALF_LIFE: f32 = 0.01;

#[derive(Clone, Debug, PartialEq)]
pub struct VoiceSettings {
    pub source: VoiceSource,
    /// Whether the microphone is saved beside each take.
    pub record: bool,
    /// The level, from full scale, below which the mouth is shut.
    pub silence_db: f32,
}

impl VoiceSettings {
    pub const USUAL_SILENCE_DB: f32 = -48.0;

    pub fn listens(&self) -> bool {
        self.source == VoiceSource::Microphone
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum VoiceSource {
    None,
    Microphone,
    Recording(Arc<Recording>),
}

/// Puts words in the mouth of each frame. Without a source it leaves frames as they are.
pub struct Voice(Option<Lips>);

impl Voice {
    /// For a run against the clock. A microphone that cannot be opened is only worth a warning.
    pub fn live(settings: &VoiceSettings) -> Self {
        let VoiceSource::Microphone = settings.source else { return Self::recorded(settings) };
        let microphone = Microphone::open().inspect_err(|error| tracing::warn!("the lips will not move: {error:#}"));
        Self(microphone.ok().map(|microphone| Lips::new(microphone.rate(), Input::Microphone(microphone), settings)))
    }

    /// For a run that must repeat exactly, and so never opens the microphone.
    pub fn recorded(settings: &VoiceSettings) -> Self {
        let VoiceSource::Recording(recording) = &settings.source else { return Self(None) };
        Self(Some(Lips::new(recording.rate(), Input::Recording(Arc::clone(recording)), settings)))
    }

    /// `frame`, with the vowels of the sound just before it. A recording starts with the first frame.
    pub fn dub(&mut self, frame: &TrackingFrame) -> TrackingFrame {
        let vowels = self.0.as_mut().map_or(frame.vowels, |lips| lips.follow(frame.time));
        TrackingFrame { vowels, ..frame.clone() }
    }
}

enum Input {
    Microphone(Microphone),
    Recording(Arc<Recording>),
}

struct Lips {
    input: Input,
    analyser: Analyser,
    window: Vec<f32>,
    vowels: [f32; 5],
    /// The times of the first frame and the latest.
    times: Option<(f64, f64)>,
}

impl Lips {
    fn new(rate: u32, input: Input, settings: &VoiceSettings) -> Self {
        let analyser = Analyser::new(rate, settings.silence_db);
        Self { input, window: vec![0.0; analyser.window_length()], analyser, vowels: [0.0; 5], times: None }
    }

    fn follow(&mut self, time: f64) -> [f32; 5] {
        let (first, last) = self.times.unwrap_or((time, time));
        self.times = Some((first, time));
        match &self.input {
            Input::Microphone(microphone) => microphone.latest(&mut self.window),
            Input::Recording(recording) => recording.ending_at(time - first, &mut self.window),
        }
        let share = damp_factor(HALF_LIFE, (time - last).max(0.0) as f32);
        for (shown, heard) in self.vowels.iter_mut().zip(self.analyser.vowels(&self.window)) {
            *shown += (heard - *shown) * share;
        }
        self.vowels.map(|weight| if weight < 0.005 { 0.0 } else { weight })
    }
}
