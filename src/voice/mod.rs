//! Lip sync: works out which vowel the wearer is saying.
//!
//! In: sound, from the microphone or from a WAV file.
//! Out: five weights in each `TrackingFrame`, for the mouth shapes (visemes) "aa", "ih", "ou", "ee" and "oh".
//!
//! Sound is analysed outside the simulation, so a take stores the weights and replays without the sound. The microphone
//! can also be saved beside a take, by [`WavRecorder`].

mod analyser;
mod capture_buffer;
mod microphone;
#[cfg(unix)]
mod pulse;
mod recording;
#[cfg(test)]
mod tests;
mod vowel_tracker;
#[cfg(windows)]
mod wasapi;
mod wav_recorder;

use std::sync::Arc;

pub use microphone::describe_microphone;
pub use recording::Recording;
pub use wav_recorder::WavRecorder;

use crate::tracking::TrackingFrame;
use microphone::Microphone;
use vowel_tracker::{SoundInput, VowelTracker};

/// The weights of "aa", "ih", "ou", "ee" and "oh". Each is from 0 to 1, and all are 0 when the mouth is shut.
type VowelWeights = [f32; 5];

/// The checked settings of a scene's `[voice]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct VoiceSettings {
    pub source: VoiceSource,
    /// Whether the microphone's sound is saved beside each take.
    pub record: bool,
    /// The level below which the mouth is shut, in decibels relative to full scale (dBFS).
    pub silence_db: f32,
}

impl VoiceSettings {
    pub const DEFAULT_SILENCE_DB: f32 = -48.0;

    pub fn uses_microphone(&self) -> bool {
        self.source == VoiceSource::Microphone
    }
}

/// Where the settings say that sound comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum VoiceSource {
    None,
    Microphone,
    Recording(Arc<Recording>),
}

/// Adds vowel weights to tracking frames.
pub struct Voice {
    /// `None` if there is no sound, in which case frames keep the vowels that they have.
    tracker: Option<VowelTracker>,
}

impl Voice {
    /// Opens the sound for a run in real time. If the microphone cannot be opened, this warns and goes on without it.
    pub fn live(settings: &VoiceSettings, microphone_id: Option<&str>) -> Self {
        if !settings.uses_microphone() {
            return Self::offline(settings);
        }
        match Microphone::open(microphone_id) {
            Ok(microphone) => Self::from_input(SoundInput::Microphone(microphone), settings),
            Err(error) => {
                tracing::warn!("the lips will not move: {error:#}");
                Self { tracker: None }
            }
        }
    }

    /// Opens the sound for a run that must be repeatable. This uses a recording, but never the microphone.
    pub fn offline(settings: &VoiceSettings) -> Self {
        match &settings.source {
            VoiceSource::Recording(recording) => {
                Self::from_input(SoundInput::Recording(Arc::clone(recording)), settings)
            }
            VoiceSource::None | VoiceSource::Microphone => Self { tracker: None },
        }
    }

    fn from_input(input: SoundInput, settings: &VoiceSettings) -> Self {
        Self { tracker: Some(VowelTracker::new(input, settings.silence_db)) }
    }

    /// Returns a copy of `frame` with the vowels of the sound just before the frame's time.
    ///
    /// A recording starts to play at the first frame that is passed in.
    pub fn add_vowels(&mut self, frame: &TrackingFrame) -> TrackingFrame {
        let mut frame = frame.clone();
        if let Some(tracker) = &mut self.tracker {
            frame.vowels = tracker.update(frame.time);
        }
        frame
    }
}
