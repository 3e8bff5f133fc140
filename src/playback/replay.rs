//! A take in a live run, which can be paused, stepped and scrubbed.
//!
//! The solved body depends on every earlier row, so seeking means simulating again from the first row. Another thread
//! does that, while the last pose stays on show. Times are in seconds from the take's first row, apart from those of
//! the live clock, which is the frame loop's.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};

use super::{TakePlayer, TakeSimulation};
use crate::scene::{SceneChange, SceneTimeline};
use crate::simulation::Simulation;
use crate::take::TakeRow;

/// A longer gap between two rows, as when the headset was off, is shortened to this.
const LONGEST_GAP_SECONDS: f64 = 1.0;
/// The seeking thread simulates this much of the take between checks of whether the [`Replay`] has been dropped.
const SEEK_STRIDE_SECONDS: f64 = 0.25;

/// Where a replay has got to, for the panel to show.
#[derive(Clone, Copy)]
pub struct ReplayProgress {
    /// The seconds into the current lap, which is one pass through the take. Only the demo has more than one.
    pub position: f64,
    /// The seconds in one lap.
    pub length: f64,
    pub paused: bool,
    /// Whether the replay stands still for a seek, for the disk or for a restart.
    pub seeking: bool,
}

/// A take and a simulation that have been played to the same row.
struct SeekResult {
    player: TakePlayer,
    simulation: Simulation,
}

/// The simulation with which a take restarts, while another thread builds it.
struct RecordedRestart {
    /// The timeline that it is built from, and the index of its change there.
    timeline: Arc<SceneTimeline>,
    change: usize,
    thread: JoinHandle<Box<Simulation>>,
}

enum NextRow {
    /// The row waits for the disk, or for a [`RecordedRestart`].
    Waiting,
    /// The row can be played, with this new simulation if the take restarts there.
    Ready(Option<Box<Simulation>>),
}

/// Plays a take at the pace of the live clock. The caller owns the simulation, and replaces it after each seek.
pub struct Replay {
    player: TakePlayer,
    paused: bool,
    /// The time up to which rows are due.
    position: f64,
    /// Whether a row was due in the last frame, but had to wait for the disk or for a restart.
    is_stalled: bool,
    restart: Option<RecordedRestart>,
    /// The live clock's time at the last frame.
    last_live_time: Option<f64>,
    /// Where to seek to once the seeking thread is free.
    seek_target: Option<f64>,
    seek_thread: Option<JoinHandle<Result<SeekResult>>>,
    /// Whether the seeking thread has a scene that has since changed, so that its result is of no use.
    seek_is_stale: bool,
    /// Set when the replay is dropped, to tell the seeking thread to give up.
    dropped: Arc<AtomicBool>,
}

impl Replay {
    pub fn new(player: TakePlayer) -> Self {
        Self {
            player,
            paused: false,
            position: 0.0,
            is_stalled: false,
            restart: None,
            last_live_time: None,
            seek_target: None,
            seek_thread: None,
            seek_is_stale: false,
            dropped: Arc::default(),
        }
    }

    /// Whether the take has played to its end, and is neither paused nor seeking.
    pub fn is_over(&self) -> bool {
        !self.paused && !self.is_seeking() && self.player.due().is_none()
    }

    fn is_seeking(&self) -> bool {
        self.seek_target.is_some() || self.seek_thread.is_some()
    }

    /// How many of the edits to the scene that the take recorded have been played.
    pub fn changes_played(&self) -> usize {
        self.player.changes_played()
    }

    pub fn progress(&self) -> ReplayProgress {
        let position = if self.paused && !self.is_seeking() {
            // In a gap between rows, the row on show may be well before `self.position`.
            self.player.played()
        } else {
            self.seek_target.unwrap_or(self.position)
        };
        let lap_start = self.player.lap_start();
        ReplayProgress {
            // A time before this lap, such as the target of a seek, is shown as it is.
            position: if position > lap_start { position - lap_start } else { position },
            length: self.player.take().seconds(),
            paused: self.paused,
            seeking: self.is_seeking() || self.is_stalled,
        }
    }

    /// Pauses if the take is over, so that the run does not end.
    pub fn hold_at_end(&mut self) {
        self.paused |= self.is_over();
    }

    /// Pauses or resumes. With `may_rewind`, resuming at the end starts again from the first row.
    pub fn set_paused(&mut self, paused: bool, may_rewind: bool) {
        self.paused = paused;
        if may_rewind && self.is_over() {
            self.seek(0.0);
        }
    }

    /// Pauses at the next row.
    pub fn step_forward(&mut self) {
        self.paused = true;
        if !self.is_seeking() {
            self.position = self.player.due().unwrap_or(self.position);
        }
    }

    /// Pauses at the row before the one on show.
    pub fn step_back(&mut self) {
        self.paused = true;
        if !self.is_seeking() {
            // A seek stops at the last row that is due by its target, so aim just short of the row on show.
            self.seek(self.player.played() - 1e-6);
        }
    }

    /// Asks for a seek, which [`Self::poll_seek`] starts. It replaces any earlier request that has not started.
    pub fn seek(&mut self, seconds: f64) {
        self.seek_target = Some(seconds.max(0.0));
    }

    /// Call this when the user has edited the scene. A paused pose is then simulated again so that it shows the edit,
    /// and a seek that is running with the old scene is repeated.
    pub fn refresh(&mut self) {
        if self.paused || self.is_seeking() {
            self.seek_target.get_or_insert(self.position);
            self.seek_is_stale = self.seek_thread.is_some();
        }
    }

    /// Starts the requested seek, if any, and returns the simulation of a seek that has finished. It never waits. A
    /// seek that fails is logged, and the replay stays where it was.
    pub fn poll_seek(&mut self, timeline: &Arc<SceneTimeline>) -> Option<Simulation> {
        let simulation = self.finish_seek();
        if self.seek_thread.is_none()
            && let Some(target) = self.seek_target.take()
        {
            let rewind = self.player.rewinder();
            let timeline = Arc::clone(timeline);
            let dropped = Arc::clone(&self.dropped);
            self.seek_thread = Some(std::thread::spawn(move || simulate_to(target, rewind()?, timeline, &dropped)));
            self.position = target;
        }
        simulation
    }

    fn finish_seek(&mut self) -> Option<Simulation> {
        let thread = self.seek_thread.take_if(|thread| thread.is_finished())?;
        if std::mem::take(&mut self.seek_is_stale) {
            return None;
        }
        match thread.join().unwrap_or_else(|_| Err(anyhow!("the take could not be played again"))) {
            Ok(SeekResult { player, simulation }) => {
                self.player = player;
                Some(simulation)
            }
            Err(error) => {
                tracing::error!("{error:#}");
                self.position = self.player.played();
                None
            }
        }
    }

    /// Hands `step` the rows that have come due by the live clock, whose time is `live_time`. A row at which `timeline`
    /// restarts comes with the new simulation. The replay stands still while that is built, or the disk catches up.
    pub fn advance(
        &mut self,
        live_time: f64,
        timeline: &Arc<SceneTimeline>,
        mut step: impl FnMut(&TakeRow, Option<Simulation>),
    ) -> Result<()> {
        let elapsed = live_time - self.last_live_time.unwrap_or(live_time);
        self.last_live_time = Some(live_time);
        if self.is_seeking() {
            return Ok(());
        }
        if !self.paused {
            let earliest_position = self.player.due().map_or(0.0, |due| due - LONGEST_GAP_SECONDS);
            self.position = (self.position + elapsed).max(earliest_position);
        }
        self.is_stalled = false;
        while let Some(due) = self.player.due().filter(|&due| due <= self.position) {
            let NextRow::Ready(restarted) = self.prepare_next_row(timeline) else {
                self.position = due;
                self.is_stalled = true;
                break;
            };
            self.player.play_next(|row| {
                step(row, restarted.map(|simulation| *simulation));
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Says whether the next row can be played at once. If the take restarts there, the first call starts to build the
    /// new simulation.
    fn prepare_next_row(&mut self, timeline: &Arc<SceneTimeline>) -> NextRow {
        if self.player.take().may_wait() {
            return NextRow::Waiting;
        }
        let Some(index) = self.player.next_change() else { return NextRow::Ready(None) };
        let Some(SceneChange { scene, restart: Some(restart), .. }) = timeline.changes.get(index) else {
            return NextRow::Ready(None);
        };
        let started = self.restart.take().filter(|old| Arc::ptr_eq(&old.timeline, timeline) && old.change == index);
        let Some(building) = started else {
            let scene = scene.clone();
            let calibration = restart.calibration;
            let thread = std::thread::spawn(move || Box::new(Simulation::with_calibration(&scene, calibration)));
            self.restart = Some(RecordedRestart { timeline: Arc::clone(timeline), change: index, thread });
            return NextRow::Waiting;
        };
        if !building.thread.is_finished() {
            self.restart = Some(building);
            return NextRow::Waiting;
        }
        NextRow::Ready(Some(building.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))))
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        self.dropped.store(true, Ordering::Relaxed);
    }
}

/// The seeking thread's work: plays from the first row to `target`, and stops early if `dropped` is set.
fn simulate_to(
    target: f64,
    mut player: TakePlayer,
    timeline: Arc<SceneTimeline>,
    dropped: &AtomicBool,
) -> Result<SeekResult> {
    let mut solver = TakeSimulation::new(timeline, player.take().calibration());
    while let Some(due) = player.due()
        && due <= target
        && !dropped.load(Ordering::Relaxed)
    {
        player.play_to((due + SEEK_STRIDE_SECONDS).min(target), |row| {
            solver.step(row);
            Ok(())
        })?;
    }
    Ok(SeekResult { player, simulation: solver.simulation })
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Read, Write};
    use std::time::Duration;

    use super::*;
    use crate::humanoid::Bone;
    use crate::io::Pending;
    use crate::math::Rigid;
    use crate::scene::{Restart, Scene};
    use crate::take::{Notes, TakeReader, TakeWriter};
    use crate::tracking::TrackingFrame;

    /// The row on show, and the body that it gave.
    #[derive(Debug, PartialEq)]
    struct ShownRow {
        seconds: f64,
        bones: Vec<Option<Rigid>>,
    }

    #[test]
    fn a_stalled_disk_holds_up_the_replay_but_not_the_frame() {
        let text = include_bytes!("../../assets/demo.csv");
        let (start, rest) = text.split_at(text.len() / 2);
        // A quarter of the way in are enough comments to half fill the buffer, so that the replay starts.
        let line_end = text.len() / 4 + text[text.len() / 4..].iter().position(|&byte| byte == b'\n').unwrap();
        let start = [&start[..line_end], &b"\n# padding".repeat(300_000), &start[line_end..]].concat();
        let (stalled, mut disk) = std::io::pipe().unwrap();
        let file = Cursor::new(start).chain(stalled);
        let replay = Replay::new(TakePlayer::new(TakeReader::demo_read_from(file)).unwrap());
        let play_until = |mut replay: Replay, is_done: fn(&Replay) -> bool| {
            let timeline = Arc::new(SceneTimeline { first: Scene::studio(), changes: Vec::new() });
            let frames = Pending::spawn(move || {
                while !is_done(&replay) {
                    replay.advance(replay.last_live_time.unwrap_or(0.0) + 1.0, &timeline, |_, _| ()).unwrap();
                }
                replay
            });
            frames.wait(Duration::from_secs(60)).expect("a frame waited for the disk")
        };

        let replay = play_until(replay, |replay| replay.player.played() > 1.0 && replay.progress().seeking);
        disk.write_all(rest).unwrap();
        drop(disk);
        let replay = play_until(replay, Replay::is_over);
        assert_eq!(replay.player.played(), replay.player.take().seconds());
    }

    #[test]
    fn a_recorded_restart_holds_up_the_replay_but_not_the_frame() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("take.csv");
        let mut writer = TakeWriter::create(&path, Notes::default()).unwrap();
        for row in 0..3 {
            if row == 1 {
                writer.change_notes(Notes { start: Some(Rigid::IDENTITY), ..Notes::default() }, true).unwrap();
            }
            writer.write(&TrackingFrame { time: f64::from(row) / 10.0, ..TrackingFrame::standing(1.7) }).unwrap();
        }
        drop(writer);
        let change = SceneChange { seconds: 0.1, scene: Scene::studio(), restart: Some(Restart { calibration: None }) };
        let timeline = Arc::new(SceneTimeline { first: Scene::studio(), changes: vec![change] });
        let take = TakeReader::from_bytes("the take", &std::fs::read(path).unwrap()).unwrap();
        let mut replay = Replay::new(TakePlayer::new(take).unwrap());

        let mut restarts = Vec::new();
        for live_time in [0.0, 1.0] {
            replay.advance(live_time, &timeline, |_, restarted| restarts.push(restarted.is_some())).unwrap();
        }
        assert!(restarts == [false] && replay.progress().seeking);
        for live_time in 2..6000 {
            replay.advance(live_time.into(), &timeline, |_, restarted| restarts.push(restarted.is_some())).unwrap();
            if replay.is_over() {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(restarts, [false, true, false]);
    }

    #[test]
    fn scrubbing_and_stepping_give_the_very_body_that_playing_does() {
        let timeline = Arc::new(SceneTimeline { first: Scene::studio(), changes: Vec::new() });
        let mut replay = Replay::new(TakePlayer::demo().unwrap());
        let mut simulation = Simulation::new(&timeline.first);
        let mut live_time = 0.0;
        let mut next_frame = |replay: &mut Replay| loop {
            if let Some(sought) = replay.poll_seek(&timeline) {
                simulation = sought;
            }
            replay.advance(live_time, &timeline, |row, _| simulation.step(&row.frame)).unwrap();
            if !replay.is_seeking() {
                live_time += 0.5;
                let bones = Bone::all().map(|bone| simulation.bone(bone)).collect();
                return ShownRow { seconds: replay.player.played(), bones };
            }
        };
        let played: Vec<_> = (0..8).map(|_| next_frame(&mut replay)).collect();
        replay.set_paused(true, true);
        assert_eq!(next_frame(&mut replay), played[7]);
        replay.seek(1.5);
        assert_eq!(next_frame(&mut replay), played[3]);
        replay.step_back();
        let before = next_frame(&mut replay);
        assert!((0.01..0.02).contains(&(played[3].seconds - before.seconds)) && before.bones != played[3].bones);
        assert_eq!(replay.progress().position, before.seconds);
        replay.step_forward();
        assert_eq!(next_frame(&mut replay), played[3]);
    }
}
