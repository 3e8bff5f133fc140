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
    /// A simulation whose wearer has, throughout, the size that is measured from the whole of `take`, and the avatar and
    /// proportions that are in force at `end_seconds`. `progress` hears the seconds measured so far, and can stop it.
    pub fn at_one_size(
        timeline: &SceneTimeline,
        take: &TakeReader,
        end_seconds: f64,
        mut progress: impl FnMut(f64) -> Result<()>,
    ) -> Result<Self> {
        let timeline = Arc::new(with_one_avatar(timeline, end_seconds));
        let mut measuring = Self::new(Arc::clone(&timeline), take.calibration());
        let mut rows = take.reopen()?;
        // A damaged row ends the measuring. The caller has checked that none lies before `end_seconds`.
        while let Ok(Some(row)) = rows.next_row() {
            measuring.make_change(&row);
            measuring.simulation.measure(&row.frame);
            progress(row.seconds)?;
        }
        let mut solving = Self::new(timeline, take.calibration());
        solving.fix_size(measuring.simulation.wearer_size());
        Ok(solving)
    }
}

/// `timeline` with the avatar, proportions and fit of the scene at `end_seconds` in every scene.
fn with_one_avatar(timeline: &SceneTimeline, end_seconds: f64) -> SceneTimeline {
    let kept = timeline.at(end_seconds);
    let mut result = timeline.clone();
    let starts = [0.0].into_iter().chain(timeline.changes.iter().map(|change| change.seconds));
    let mut last_overruled = None;
    for (index, (scene, start)) in result.scenes_mut().zip(starts).enumerate() {
        // Rig settings such as stretch and twist leave the skeleton as it is, so each scene keeps its own.
        let same_skeleton = scene.avatar.model.fingerprint == kept.avatar.model.fingerprint
            && scene.settings.description.bones == kept.settings.description.bones;
        let same_shape =
            scene.settings.proportions == kept.settings.proportions && scene.settings.fit == kept.settings.fit;
        if start <= end_seconds && !(same_skeleton && same_shape) {
            last_overruled = Some(index);
        }
        if !same_skeleton {
            scene.avatar = Arc::clone(&kept.avatar);
        }
        scene.settings.proportions.clone_from(&kept.settings.proportions);
        scene.settings.fit = kept.settings.fit;
    }
    if let Some(change) = last_overruled.and_then(|index| timeline.changes.get(index)) {
        tracing::warn!(
            "the avatar or its shape was changed {:.2} s into the take, and this format has one skeleton, so the later \
             one is used throughout; end before that with --to for the earlier one",
            change.seconds
        );
    }
    result
}
