//! The workload of one wearer: a whole step of the simulation, and the avatar's skinning matrices.

use std::hint::black_box;
use std::path::Path;

use anyhow::{Result, ensure};
use glam::Affine3A;

use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::take::TakeReader;
use crate::tracking::TrackingFrame;

/// The take is held in memory, so only this many of its frames are used.
const MAX_FRAMES: usize = 20_000;

/// A simulation that is driven by a take, which is played in a loop.
pub struct WearerWorkload {
    simulation: Simulation,
    frames: Vec<TrackingFrame>,
    /// The index in `frames` of the next one to play.
    next_frame: usize,
    skinning_matrices: Vec<Affine3A>,
}

impl WearerWorkload {
    /// Loads the workload's files. The defaults are the demo take, the scene's own avatar and the studio.
    ///
    /// Only the take's frames are used, and not the avatar, settings or calibration that it stores.
    pub fn new(take: Option<&Path>, avatar: Option<&Path>, scene: Option<&Path>) -> Result<Self> {
        let reader = match take {
            Some(path) => TakeReader::open(path)?,
            None => TakeReader::demo(),
        };
        // The reader is an iterator of frames, and this `take` is `Iterator::take`.
        let frames: Vec<TrackingFrame> = reader.take(MAX_FRAMES).collect::<Result<_>>()?;
        ensure!(!frames.is_empty(), "the take has no rows");
        let simulation = Simulation::new(&Scene::open(scene, avatar)?);
        Ok(Self { simulation, frames, next_frame: 0, skinning_matrices: Vec::new() })
    }

    /// Steps the simulation with the take's next frame, and computes the matrices that the renderer would upload.
    pub fn frame(&mut self) {
        self.simulation.step(&self.frames[self.next_frame]);
        // When the take starts again, its time jumps back. The simulation gives that one frame a `dt` of zero, and
        // counts on from the new time.
        self.next_frame = (self.next_frame + 1) % self.frames.len();

        let avatar = self.simulation.wearer_instance();
        self.skinning_matrices.clear();
        self.skinning_matrices.extend(avatar.model.skins.iter().flat_map(|skin| skin.matrices(&avatar.nodes)));
        black_box(&self.skinning_matrices);
    }

    #[cfg(test)]
    pub(super) fn simulation(&self) -> &Simulation {
        &self.simulation
    }
}
