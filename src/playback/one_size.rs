//! Solving a take with one avatar at one size, as a file with a single skeleton needs.
//!
//! A live avatar changes size while its wearer is measured. So the take is first played only to measure the wearer, and
//! is then solved with that size from its first row.

use std::sync::Arc;

use anyhow::Result;

use super::TakeSimulation;
use crate::scene::SceneTimeline;
use crate::take::TakeReader;

impl TakeSimulation {
    /// A simulation in which the wearer's skeleton never changes. It has the size that is measured from the whole of
    /// `take`, and the avatar and proportions that are in force at `end_seconds`, where the output ends.
    ///
    /// `on_progress` is called with the seconds of the take measured so far. If it returns an error, so does this.
    pub fn at_one_size(
        timeline: &SceneTimeline,
        take: &TakeReader,
        end_seconds: f64,
        mut on_progress: impl FnMut(f64) -> Result<()>,
    ) -> Result<Self> {
        let timeline = Arc::new(with_one_avatar(timeline, end_seconds));
        let mut measuring = Self::new(Arc::clone(&timeline), take.calibration());
        let mut rows = take.reopener()()?;
        // A damaged row ends the measuring. The caller has checked that none lies before `end_seconds`.
        while let Ok(Some(row)) = rows.next_row() {
            measuring.make_change(&row);
            measuring.simulation.measure(&row.frame);
            on_progress(row.seconds)?;
        }
        let mut solving = Self::new(timeline, take.calibration());
        solving.fix_size(measuring.simulation.wearer_size());
        Ok(solving)
    }
}

/// A copy of `timeline` in which every scene has the avatar, proportions and fit of the scene at `end_seconds`. Warns
/// if that alters a scene that is in force before then.
fn with_one_avatar(timeline: &SceneTimeline, end_seconds: f64) -> SceneTimeline {
    let end_scene = timeline.at(end_seconds);
    let mut result = timeline.clone();
    let start_times = [0.0].into_iter().chain(timeline.changes.iter().map(|change| change.seconds));
    let mut last_altered_scene = None;
    for (scene_index, (scene, start)) in result.scenes_mut().zip(start_times).enumerate() {
        // `[avatar.rig]` is not compared. It only sets how limbs twist, stretch and bend, so it may differ by scene.
        let same_skeleton = scene.avatar.model.fingerprint == end_scene.avatar.model.fingerprint
            && scene.settings.description.bones == end_scene.settings.description.bones;
        let same_shape = scene.settings.proportions == end_scene.settings.proportions
            && scene.settings.fit == end_scene.settings.fit;
        if start <= end_seconds && !(same_skeleton && same_shape) {
            last_altered_scene = Some(scene_index);
        }
        if !same_skeleton {
            scene.avatar = Arc::clone(&end_scene.avatar);
        }
        scene.settings.proportions.clone_from(&end_scene.settings.proportions);
        scene.settings.fit = end_scene.settings.fit;
    }
    // Scene 0 comes before any change, so change N is the one that ends scene N. The warning gives its time.
    if let Some(change) = last_altered_scene.and_then(|scene_index| timeline.changes.get(scene_index)) {
        tracing::warn!(
            "the avatar or its shape was changed {:.2} s into the take, and this format has one skeleton, so the later \
             one is used throughout; end before that with --to for the earlier one",
            change.seconds
        );
    }
    result
}
