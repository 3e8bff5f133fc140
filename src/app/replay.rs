//! A take in a live run, which can be paused, stepped and scrubbed.
//!
//! The body depends on every row before it, so going back means simulating again from the first. Another thread does
//! that, while the pose that was last reached stays on show.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use super::Playback;
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::tracking::TrackingFrame;
use crate::ui::Timeline;
use crate::voice::Voice;

/// A replay does not sit through a longer pause, such as the headset being off.
const LONGEST_PAUSE_SECONDS: f64 = 1.0;
/// So much is simulated in one go, within a frame or between looks at whether to give up.
const STRIDE_SECONDS: f64 = 0.25;

pub struct Replay {
    playback: Playback,
    pub paused: bool,
    /// In seconds from the first row.
    position: f64,
    live_time: Option<f64>,
    /// Where to go once the thread is free.
    wanted: Option<f64>,
    seeking: Option<JoinHandle<Result<(Playback, Simulation)>>>,
    /// That thread has a scene that has since changed.
    stale: bool,
    measuring: Option<JoinHandle<Result<f64>>>,
    length: Option<f64>,
    ended: Arc<AtomicBool>,
}

impl Replay {
    pub fn new(playback: Playback) -> Self {
        Self {
            playback,
            paused: false,
            position: 0.0,
            live_time: None,
            wanted: None,
            seeking: None,
            stale: false,
            measuring: None,
            length: None,
            ended: Arc::default(),
        }
    }

    pub fn is_over(&self) -> bool {
        !self.paused && !self.is_seeking() && self.playback.due().is_none()
    }

    fn is_seeking(&self) -> bool {
        self.wanted.is_some() || self.seeking.is_some()
    }

    /// Starts to read through the take for its length, which only a timeline needs.
    pub fn measure(&mut self) {
        if let Some(done) = self.measuring.take_if(|thread| thread.is_finished()) {
            self.length = Some(joined(done).unwrap_or(self.position));
        } else if self.length.is_none() && self.measuring.is_none() {
            let source = self.playback.source();
            self.measuring = Some(std::thread::spawn(move || source.length()));
        }
    }

    pub fn timeline(&self) -> Timeline {
        // At rest it gives the time of the row on show, which may be well before the place that was sought.
        let position = if self.paused && !self.is_seeking() {
            self.playback.played()
        } else {
            self.wanted.unwrap_or(self.position)
        };
        let position =
            if position > self.playback.lap_start() { position - self.playback.lap_start() } else { position };
        Timeline { position, length: self.length, paused: self.paused, seeking: self.is_seeking() }
    }

    /// Playing from the end starts again if it may `rewind`.
    pub fn pause(&mut self, paused: bool, rewind: bool) {
        self.paused = paused;
        if rewind && !paused && !self.is_seeking() && self.playback.due().is_none() {
            self.seek(0.0);
        }
    }

    pub fn step_forward(&mut self) {
        self.paused = true;
        if !self.is_seeking() {
            self.position = self.playback.due().unwrap_or(self.position);
        }
    }

    pub fn step_back(&mut self) {
        self.paused = true;
        if !self.is_seeking() {
            self.seek(self.playback.played() - 1e-6);
        }
    }

    pub fn seek(&mut self, seconds: f64) {
        self.wanted = Some(seconds.max(0.0));
    }

    /// After a change of scene, so that a paused pose shows it and a search in hand does not undo it.
    pub fn refresh(&mut self) {
        if self.paused || self.is_seeking() {
            self.wanted.get_or_insert(self.position);
            self.stale = self.seeking.is_some();
        }
    }

    /// The simulation at the time that was sought, once it has got there. If it cannot, the replay stays where it was.
    pub fn arrive(&mut self, scene: &Scene) -> Option<Simulation> {
        let done = self.seeking.take_if(|thread| thread.is_finished()).filter(|_| !std::mem::take(&mut self.stale));
        let simulation = match done.map(joined) {
            Some(Ok((playback, simulation))) => {
                self.playback = playback;
                Some(simulation)
            }
            Some(Err(error)) => {
                tracing::error!("{error:#}");
                self.position = self.playback.played();
                None
            }
            None => None,
        };
        if let Some(target) = self.wanted.take_if(|_| self.seeking.is_none()) {
            let (source, scene, ended) = (self.playback.source(), scene.clone(), self.ended.clone());
            self.seeking = Some(std::thread::spawn(move || simulate(source.play()?, &scene, target, &ended)));
            self.position = target;
        }
        simulation
    }

    /// Hands over the rows that have come due by the live clock.
    pub fn advance(&mut self, live_time: f64, step: impl FnMut(&TrackingFrame) -> Result<()>) -> Result<()> {
        let elapsed = live_time - self.live_time.replace(live_time).unwrap_or(live_time);
        if self.is_seeking() {
            return Ok(());
        }
        if !self.paused {
            let pause_ends = self.playback.due().map_or(0.0, |due| due - LONGEST_PAUSE_SECONDS);
            self.position = (self.position + elapsed).max(pause_ends);
        }
        self.playback.play_to(self.position, step)
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.ended.store(true, Ordering::Relaxed);
    }
}

fn simulate(mut playback: Playback, scene: &Scene, target: f64, ended: &AtomicBool) -> Result<(Playback, Simulation)> {
    let (mut simulation, mut voice) =
        (Simulation::with_calibration(scene, playback.calibration()), Voice::recorded(&scene.voice));
    while let Some(due) = playback.due().filter(|&due| due <= target && !ended.load(Ordering::Relaxed)) {
        playback.play_to((due + STRIDE_SECONDS).min(target), |row| {
            simulation.step(&voice.dub(row));
            Ok(())
        })?;
    }
    Ok((playback, simulation))
}

fn joined<T>(thread: JoinHandle<Result<T>>) -> Result<T> {
    thread.join().unwrap_or_else(|_| Err(anyhow!("the take could not be read again")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::humanoid::Bone;

    #[test]
    fn scrubbing_and_stepping_give_the_very_body_that_playing_does() {
        let scene = Scene::studio();
        let (mut replay, mut simulation) = (Replay::new(Playback::demo().unwrap()), Simulation::new(&scene));
        let mut live = 0.0;
        let mut frame = |replay: &mut Replay| loop {
            replay.arrive(&scene).into_iter().for_each(|arrived| simulation = arrived);
            let step = |row: &TrackingFrame| {
                simulation.step(row);
                Ok(())
            };
            replay.advance(live, step).unwrap();
            if !replay.is_seeking() {
                live += 0.5;
                return (replay.playback.played(), Bone::all().map(|bone| simulation.bone(bone)).collect::<Vec<_>>());
            }
        };
        let played: Vec<_> = (0..8).map(|_| frame(&mut replay)).collect();
        replay.pause(true, true);
        assert_eq!(frame(&mut replay), played[7]);
        replay.seek(1.5);
        assert_eq!(frame(&mut replay), played[3]);
        replay.step_back();
        let before = frame(&mut replay);
        assert!((0.01..0.02).contains(&(played[3].0 - before.0)) && before.1 != played[3].1);
        assert_eq!(replay.timeline().position, before.0);
        replay.step_forward();
        assert_eq!(frame(&mut replay), played[3]);
    }
}
