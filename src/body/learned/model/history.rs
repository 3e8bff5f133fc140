//! The last few frames' samples, from which the input at any time between them is interpolated.

use std::collections::VecDeque;

use super::sample::Sample;
use crate::math::Rigid;

/// The most samples that are kept, which is enough for two ticks at 600 frames a second.
const CAPACITY: usize = 64;

#[derive(Clone, Debug)]
pub struct SampleHistory {
    /// Oldest first. The queue never grows beyond `CAPACITY`, so no frame allocates.
    entries: VecDeque<TimedSample>,
}

#[derive(Clone, Copy, Debug)]
struct TimedSample {
    /// Seconds since the last restart.
    time: f64,
    sample: Sample,
}

impl SampleHistory {
    pub fn new() -> Self {
        Self { entries: VecDeque::with_capacity(CAPACITY) }
    }

    pub fn latest(&self) -> Option<Sample> {
        self.entries.back().map(|entry| entry.sample)
    }

    /// Replaces the whole history with `sample`, at time 0.
    pub fn restart(&mut self, sample: Sample) {
        self.entries.clear();
        self.entries.push_back(TimedSample { time: 0.0, sample });
    }

    /// Adds the newest sample. It replaces the last one if that has the same time, or if the history is full.
    pub fn push(&mut self, time: f64, sample: Sample) {
        if self.entries.len() == CAPACITY || self.entries.back().is_some_and(|last| last.time == time) {
            self.entries.pop_back();
        }
        // A device that has just been found is taken to have been there all along, so its velocity grows from zero.
        for (index, &device) in sample.other_devices.iter().enumerate() {
            let was_missing = self.entries.back().is_some_and(|last| last.sample.other_devices[index].is_none());
            if device.is_some() && was_missing {
                for entry in &mut self.entries {
                    entry.sample.other_devices[index] = device;
                }
            }
        }
        self.entries.push_back(TimedSample { time, sample });
    }

    /// Drops the samples that are not needed to interpolate at `time` or later.
    pub fn forget_before(&mut self, time: f64) {
        while self.entries.get(1).is_some_and(|second| second.time <= time) {
            self.entries.pop_front();
        }
    }

    /// The sample at `time`, interpolated. Outside the history it is the nearest sample. The history must not be empty.
    pub fn at(&self, time: f64) -> Sample {
        let later_index = self.entries.partition_point(|entry| entry.time <= time);
        if later_index == 0 {
            return self.entries[0].sample;
        }
        let earlier = &self.entries[later_index - 1];
        let Some(later) = self.entries.get(later_index) else { return earlier.sample };
        let share = (time - earlier.time) / (later.time - earlier.time);
        earlier.sample.lerp(&later.sample, share as f32)
    }

    /// Moves every sample by `by`, which must turn only about Y.
    pub fn transform(&mut self, by: Rigid) {
        for entry in &mut self.entries {
            entry.sample = entry.sample.transformed(by);
        }
    }
}
