//! Swapping a newly loaded scene in under a live run.

use std::time::{Duration, Instant};

use super::{Change, LiveSession, Recorder, Replay};
use crate::reload::WorldChange;
use crate::render::Renderer;
use crate::vmc::Stream;
use crate::voice::Voice;

/// A hidden window draws no frames, and so uploads nothing.
const LONGEST_UPLOAD: Duration = Duration::from_secs(2);

impl LiveSession {
    /// Takes up a saved file or a changed setting once it has loaded.
    pub fn change(&mut self, renderer: &mut Renderer) {
        if self.arriving.is_none()
            && let Some(mut change) = self.live_settings.poll()
        {
            renderer.expect(std::mem::take(&mut change.models));
            self.arriving = Some((change, Instant::now()));
        }
        if let Some((mut change, _)) =
            self.arriving.take_if(|(_, since)| !renderer.is_uploading() || since.elapsed() > LONGEST_UPLOAD)
        {
            change.surroundings.take().into_iter().for_each(|surroundings| renderer.expect_surroundings(surroundings));
            self.take_up(change);
        }
    }

    fn take_up(&mut self, Change { mut scene, world, simulation, .. }: Change) {
        self.recorder.iter_mut().for_each(Recorder::warn_of_change);
        if scene.debug != self.scene.debug {
            self.simulation.overlays = scene.debug;
        }
        scene.voice.source = self.voice_source.clone().unwrap_or(scene.voice.source);
        if scene.voice != self.scene.voice {
            self.voice = Voice::live(&scene.voice);
        }
        if scene.stream != self.scene.stream {
            // The old socket must let go of its port first.
            self.stream = Stream::default();
            self.stream = Stream::open(&scene.stream);
        }
        match simulation {
            None => self.simulation.retune(&scene),
            Some(mut new) => {
                self.simulation.calibration().into_iter().for_each(|known| new.set_calibration(known));
                if world == WorldChange::Edited {
                    new.move_to(self.simulation.place());
                }
                self.replace_simulation(new);
            }
        }
        self.replay.iter_mut().for_each(Replay::refresh);
        self.scene = scene;
    }
}
