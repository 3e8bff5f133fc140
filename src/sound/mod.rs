//! What a live run sounds like.
//!
//! In: each frame's footsteps and knocks from the simulation, where the listener is, and the voice of a take that is
//! replayed. Out: stereo sound, on the default device.
//!
//! `synth` makes each sound, with no recordings, and `mixer` places the sounds round the listener.

mod mixer;
mod synth;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use mixer::SoundMixer;

use crate::audio::Speaker;
use crate::io::Pending;

/// A mixer, and the speaker that plays it.
#[derive(Default)]
pub struct SoundOutput {
    mixer: Arc<Mutex<SoundMixer>>,
    /// The speaker waits in here for as long as it plays. It is `None` until sound is first wanted.
    speaker: Option<Pending<Option<Speaker>>>,
}

impl SoundOutput {
    /// Sets the volume, from 0 to 1. The first that is not 0 starts to open the speaker, whose absence is a warning.
    pub fn set_volume(&mut self, volume: f32) {
        self.mixer().volume = volume;
        if volume > 0.0 && self.speaker.is_none() {
            let mixer = Arc::clone(&self.mixer);
            let source = Box::new(move |samples: &mut _, sample_rate| lock(&mixer).fill(samples, sample_rate));
            // The log target keeps the warning off the screen, where someone with no speaker would see it at every start.
            let warn = |error: &anyhow::Error| tracing::warn!(target: "log", "going on without sound: {error:#}");
            self.speaker = Some(Pending::spawn(move || Speaker::open(source).inspect_err(warn).ok()));
        }
    }

    /// The speaker's thread holds the mixer only while it computes samples, and never while it waits for the device.
    pub fn mixer(&self) -> MutexGuard<'_, SoundMixer> {
        lock(&self.mixer)
    }
}

fn lock(mixer: &Mutex<SoundMixer>) -> MutexGuard<'_, SoundMixer> {
    mixer.lock().unwrap_or_else(PoisonError::into_inner)
}
