//! A running mean that leans towards its higher samples, which statisticians call an expectile.

use super::parameters::SIZE;

/// Estimates a length that people often fall short of and seldom exceed, such as their height.
#[derive(Clone, Copy, Debug)]
pub struct UpperMean {
    pub value: f32,
    /// The total weight of the samples so far.
    seconds: f32,
}

impl UpperMean {
    /// Starts at `value`, which the first samples soon outweigh.
    pub fn new(value: f32) -> Self {
        Self { value, seconds: SIZE.steady_seconds }
    }

    /// Adds a `sample` that was held for `seconds`.
    pub fn add(&mut self, sample: f32, seconds: f32) {
        let is_lower = sample < self.value - SIZE.tracking_noise;
        let weight = if is_lower { seconds * SIZE.lower_weight } else { seconds };
        self.seconds = (self.seconds + weight).min(SIZE.memory_seconds);
        self.value += (sample - self.value) * weight / self.seconds;
    }
}
