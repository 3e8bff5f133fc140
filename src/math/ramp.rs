//! A smooth ramp between two thresholds, as one value that a parameter can hold.

use super::smoothstep;

/// A weight that is 0 at one value, 1 at another, and follows an S-curve between. Either value may be the greater.
#[derive(Clone, Copy, Debug)]
pub struct Ramp {
    zero_at: f32,
    one_at: f32,
}

impl Ramp {
    pub const fn new(zero_at: f32, one_at: f32) -> Self {
        Self { zero_at, one_at }
    }

    /// The weight for `value`, from 0 to 1.
    pub fn at(self, value: f32) -> f32 {
        smoothstep(self.zero_at, self.one_at, value)
    }
}
