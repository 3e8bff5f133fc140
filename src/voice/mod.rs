//! Lip sync: works out which vowel the wearer is saying.
//!
//! In: sound, from the microphone or from a WAV file.
//! Out: five weights in each `TrackingFrame`, for the mouth shapes (visemes) "aa", "ih", "ou", "ee" and "oh".
//!
//! Sound is analysed outside the simulation, so a take stores the weights and replays without the sound. The microphone
//! can also be saved beside a take, by [`WavRecorder`].

mod analyser;
mod recording;
#[cfg(test)]
mod tests;
mod vowel_tracker;
mod wav_recorder;

use std::sync::Arc;

pub use recording::Recording;
pub use wav_recorder::WavRecorder;

use crate::audio::{Microphone, MicrophoneChoice};
use crate::io::Pending;
use crate::tracking::TrackingFrame;
use vowel_tracker::{SoundInput, VowelTracker};

/// The weights of "aa", "ih", "ou", "ee" and "oh". Each is from 0 to 1, and all are 0 when the mouth is shut.
type VowelWeights = [f32; 5];

/// The checked settings of a scene's `[voice]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct VoiceSettings {
    pub source: VoiceSource,
    /// The name of the microphone that the user has chosen.
    pub device: Option<String>,
    /// Whether the microphone's sound is saved beside each take.
    pub record: bool,
    /// The level below which the mouth is shut, in decibels relative to full scale (dBFS).
    pub silence_db: f32,
}

impl VoiceSettings {
    pub const DEFAULT_SILENCE_DB: f32 = -48.0;

    /// `headset_id` is the system's id for the headset's microphone, if there is one.
    pub fn microphone(&self, headset_id: Option<&str>) -> MicrophoneChoice {
        MicrophoneChoice { name: self.device.clone(), headset_id: headset_id.map(str::to_owned) }
    }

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
#[derive(Default)]
pub struct Voice {
    /// `None` if there is no sound, in which case frames keep the vowels that they have.
    tracker: Option<VowelTracker>,
    /// The tracker of a microphone that is being opened.
    opening: Option<Pending<Option<VowelTracker>>>,
}

impl Voice {
    /// Starts to open the sound for a run in real time. If the microphone cannot be opened, there is a warning.
    pub fn live(settings: &VoiceSettings, headset_microphone: Option<&str>) -> Self {
        if !settings.uses_microphone() {
            return Self::offline(settings);
        }
        let choice = settings.microphone(headset_microphone);
        let silence_db = settings.silence_db;
        let open = move || {
            let opened =
                Microphone::open(&choice).inspect_err(|error| tracing::warn!("the lips will not move: {error:#}"));
            Some(VowelTracker::new(SoundInput::Microphone(opened.ok()?), silence_db))
        };
        Self { tracker: None, opening: Some(Pending::spawn(open)) }
    }

    /// Opens the sound for a run that must be repeatable. This uses a recording, but never the microphone.
    pub fn offline(settings: &VoiceSettings) -> Self {
        let VoiceSource::Recording(recording) = &settings.source else { return Self::default() };
        let tracker = VowelTracker::new(SoundInput::Recording(Arc::clone(recording)), settings.silence_db);
        Self { tracker: Some(tracker), opening: None }
    }

    /// The level of the latest sound in decibels relative to full scale, if there is any sound.
    pub fn level_db(&self) -> Option<f32> {
        self.tracker.as_ref().map(VowelTracker::level_db)
    }

    /// Returns a copy of `frame` with the vowels of the sound just before the frame's time.
    ///
    /// A recording starts to play at the first frame that is passed in.
    pub fn add_vowels(&mut self, frame: &TrackingFrame) -> TrackingFrame {
        if let Some(tracker) = self.opening.as_ref().and_then(Pending::poll) {
            *self = Self { tracker, opening: None };
        }
        let mut frame = frame.clone();
        if let Some(tracker) = &mut self.tracker {
            frame.vowels = tracker.update(frame.time);
        }
        frame
    }
}
