//! The scenes that a take passes through, when settings were changed while it was being recorded.

use super::Scene;
use crate::tracking::Calibration;

/// A scene, and the ones that take its place at later rows of a take. Without a take there are no later ones.
#[derive(Clone, Debug)]
pub struct SceneTimeline {
    pub first: Scene,
    /// One for each edit to the settings, avatar or scene that the take recorded, in order.
    pub changes: Vec<SceneChange>,
}

#[derive(Clone, Debug)]
pub struct SceneChange {
    /// The seconds from the take's first row to the row at which `scene` takes over.
    pub seconds: f64,
    pub scene: Scene,
    /// Set if the simulation starts again there, from the spawn point of `scene`.
    pub restart: Option<Restart>,
}

/// What a simulation that starts again keeps from before.
#[derive(Clone, Copy, Debug)]
pub struct Restart {
    /// The wearer's measurements at the time of the restart.
    pub calibration: Option<Calibration>,
}

impl SceneTimeline {
    /// The scene in force after the first `change_count` changes. With 0, that is `first`.
    pub fn after(&self, change_count: usize) -> &Scene {
        self.changes.iter().take(change_count).next_back().map_or(&self.first, |change| &change.scene)
    }

    /// The scene in force at `seconds` from the take's first row.
    pub fn at(&self, seconds: f64) -> &Scene {
        self.after(self.changes.partition_point(|change| change.seconds <= seconds))
    }

    pub fn scenes(&self) -> impl Iterator<Item = &Scene> {
        [&self.first].into_iter().chain(self.changes.iter().map(|change| &change.scene))
    }

    pub fn scenes_mut(&mut self) -> impl Iterator<Item = &mut Scene> {
        [&mut self.first].into_iter().chain(self.changes.iter_mut().map(|change| &mut change.scene))
    }
}
