//! Keyframe reduction: drops the frames of a track that interpolating between the others reproduces.
//!
//! This is the swinging-door algorithm. From the latest key, each frame that is passed allows a range of slopes: those
//! of the straight lines that come within the tolerance of that frame. The segment grows while the line to the newest
//! frame has a slope that all the earlier frames allow. When it does not, the frame before becomes a key. One pass is
//! enough, and the memory needed does not depend on the number of frames.

use std::ops::Range;

use anyhow::Result;
use glam::Quat;

use super::Tolerance;
use crate::export::FrameSpool;

/// glTF blends rotations by slerp, but Blender blends their four components linearly and normalises (nlerp). For keys
/// that are `a` radians apart, the two differ by up to this factor times `a` cubed.
const NLERP_ERROR_FACTOR: f64 = 0.0041;
/// The share of an angle's tolerance that is set aside for the difference between nlerp and slerp.
const NLERP_SHARE: f64 = 0.1;

/// One animated property, such as a joint's rotation: its columns in the [`FrameSpool`] that holds every frame, and how
/// exactly it must be kept.
pub struct SpooledTrack {
    pub columns: Range<usize>,
    pub tolerance: Tolerance,
}

impl SpooledTrack {
    /// Whether every frame is within the tolerance of `rest`, so that the track needs no keys at all.
    pub fn stays_at(&self, spool: &FrameSpool, rest: &[f32]) -> Result<bool> {
        let mut stays = true;
        let mut change = Vec::new();
        spool.read(self.columns.clone(), |_, values| {
            if stays {
                measure_change(self.tolerance, rest, values, &mut change);
                stays = match self.tolerance {
                    Tolerance::Distance(most) | Tolerance::Angle(most) => length(&change) <= f64::from(most),
                    Tolerance::EachNumber(most) => change.iter().all(|number| number.abs() <= f64::from(most)),
                };
            }
            Ok(())
        })?;
        Ok(stays)
    }

    /// Calls `visit` with the index and values of each frame that must be a key. The first and last frames always are.
    pub fn visit_keys(&self, spool: &FrameSpool, mut visit: impl FnMut(usize, &[f32]) -> Result<()>) -> Result<()> {
        let mut segment = KeySegment::new(self.tolerance);
        let mut previous = Vec::new();
        spool.read(self.columns.clone(), |frame, values| {
            if frame == 0 {
                visit(frame, values)?;
                segment.start_at(frame, values);
            } else if !segment.try_to_reach(frame, values) {
                visit(frame - 1, &previous)?;
                segment.start_at(frame - 1, &previous);
                // A segment always reaches the frame that follows its start.
                segment.try_to_reach(frame, values);
            }
            values.clone_into(&mut previous);
            Ok(())
        })?;
        if spool.frame_count() > 1 {
            visit(spool.frame_count() - 1, &previous)?;
        }
        Ok(())
    }
}

/// The stretch of a track that runs from the latest key to the latest frame.
struct KeySegment {
    tolerance: Tolerance,
    /// How far each component of a change may be from the straight line.
    component_tolerance: f64,
    /// The largest change that the segment may span. Only rotations have such a limit.
    largest_change: f64,
    start_frame: usize,
    start_values: Vec<f32>,
    /// For each component, the slopes that every frame so far allows. It is empty until a frame has been reached.
    allowed_slopes: Vec<SlopeRange>,
    /// Scratch space for [`measure_change`].
    change: Vec<f64>,
}

/// A range of change per frame.
#[derive(Clone, Copy)]
struct SlopeRange {
    least: f64,
    most: f64,
}

impl KeySegment {
    fn new(tolerance: Tolerance) -> Self {
        // Three components that are each within 1/√3 of a tolerance make a vector that is within the whole of it.
        let component_tolerance = match tolerance {
            Tolerance::Distance(most) => f64::from(most) / 3_f64.sqrt(),
            Tolerance::Angle(most) => f64::from(most) * (1.0 - NLERP_SHARE) / 3_f64.sqrt(),
            Tolerance::EachNumber(most) => f64::from(most),
        };
        let largest_change = match tolerance {
            Tolerance::Angle(most) => (f64::from(most) * NLERP_SHARE / NLERP_ERROR_FACTOR).cbrt(),
            Tolerance::Distance(_) | Tolerance::EachNumber(_) => f64::INFINITY,
        };
        Self {
            tolerance,
            component_tolerance,
            largest_change,
            start_frame: 0,
            start_values: Vec::new(),
            allowed_slopes: Vec::new(),
            change: Vec::new(),
        }
    }

    fn start_at(&mut self, frame: usize, values: &[f32]) {
        self.start_frame = frame;
        values.clone_into(&mut self.start_values);
        self.allowed_slopes.clear();
    }

    /// Extends the segment to the next frame, if a straight line to that frame reproduces all the frames between.
    /// Returns whether it did.
    fn try_to_reach(&mut self, frame: usize, values: &[f32]) -> bool {
        measure_change(self.tolerance, &self.start_values, values, &mut self.change);
        let frames = (frame - self.start_frame) as f64;
        if self.allowed_slopes.is_empty() {
            let any_slope = SlopeRange { least: f64::NEG_INFINITY, most: f64::INFINITY };
            self.allowed_slopes.resize(self.change.len(), any_slope);
        } else {
            let mut components = self.change.iter().zip(&self.allowed_slopes);
            let fits = components.all(|(change, allowed)| (allowed.least..=allowed.most).contains(&(change / frames)));
            if !fits || length(&self.change) > self.largest_change {
                return false;
            }
        }
        for (change, allowed) in self.change.iter().zip(&mut self.allowed_slopes) {
            allowed.least = allowed.least.max((change - self.component_tolerance) / frames);
            allowed.most = allowed.most.min((change + self.component_tolerance) / frames);
        }
        true
    }
}

/// Sets `change` to the difference between two values of a track, in coordinates in which interpolation is a straight
/// line. For rotations those are the rotation vector (axis times angle), along which slerp moves at a steady rate.
fn measure_change(tolerance: Tolerance, from: &[f32], to: &[f32], change: &mut Vec<f64>) {
    change.clear();
    if let Tolerance::Angle(_) = tolerance {
        let turn = Quat::from_slice(from).as_dquat().conjugate() * Quat::from_slice(to).as_dquat();
        let shortest = if turn.w < 0.0 { -turn } else { turn };
        let angle = 2.0 * shortest.xyz().length().atan2(shortest.w);
        change.extend((shortest.xyz().normalize_or_zero() * angle).to_array());
    } else {
        change.extend(from.iter().zip(to).map(|(&from, &to)| f64::from(to) - f64::from(from)));
    }
}

fn length(vector: &[f64]) -> f64 {
    vector.iter().map(|component| component * component).sum::<f64>().sqrt()
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::export::FrameValues;
    use crate::math::{Rigid, rotation_vector};

    fn spool_of(frames: impl Iterator<Item = FrameValues>) -> FrameSpool {
        let frames: Vec<FrameValues> = frames.collect();
        let mut spool = FrameSpool::new(&frames[0], 60.0, &std::env::temp_dir()).unwrap();
        for values in &frames {
            spool.push(values).unwrap();
        }
        spool
    }

    fn key_frames(track: &SpooledTrack, spool: &FrameSpool) -> Vec<usize> {
        let mut frames = Vec::new();
        let collect = |frame, _: &[f32]| {
            frames.push(frame);
            Ok(())
        };
        track.visit_keys(spool, collect).unwrap();
        frames
    }

    #[test]
    fn only_the_ends_and_corners_of_straight_lines_are_kept() {
        let track = SpooledTrack { columns: 0..2, tolerance: Tolerance::EachNumber(0.01) };
        let keys_of = |numbers: &[f32]| {
            let frame = |&number: &f32| FrameValues { transforms: Vec::new(), numbers: vec![7.0, number] };
            key_frames(&track, &spool_of(numbers.iter().map(frame)))
        };
        assert_eq!(keys_of(&[0.0, 1.0, 2.005, 3.0, 3.0, 3.0, 9.0, 9.0, 9.0]), [0, 3, 5, 6, 8]);
        assert_eq!(keys_of(&[4.0, 4.0, 4.0]), [0, 2]);
        assert_eq!(keys_of(&[4.0]), [0]);
    }

    #[test]
    fn a_steady_spin_is_reproduced_by_nlerp_too() {
        const TOLERANCE: f32 = 1e-3;
        let rotation_at = |frame: usize| Quat::from_rotation_y(frame as f32 * 0.01);
        let frame =
            |frame| FrameValues { transforms: vec![Rigid::new(Vec3::ZERO, rotation_at(frame))], numbers: Vec::new() };
        let track = SpooledTrack { columns: FrameSpool::rotation_columns(0), tolerance: Tolerance::Angle(TOLERANCE) };
        let keys = key_frames(&track, &spool_of((0..2000).map(frame)));
        assert!(keys.len() < 100, "{} keys", keys.len());
        for pair in keys.windows(2) {
            for frame in pair[0]..pair[1] {
                let amount = (frame - pair[0]) as f32 / (pair[1] - pair[0]) as f32;
                let blended = rotation_at(pair[0]).lerp(rotation_at(pair[1]), amount);
                assert!(rotation_vector(blended.conjugate() * rotation_at(frame)).length() < TOLERANCE);
            }
        }
    }
}
