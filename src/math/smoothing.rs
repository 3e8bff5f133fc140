//! Smooth curves, and ways to move a value towards a goal over time. Times are in seconds.

use std::f32::consts::LN_2;
use std::ops::{Add, Mul, Sub};

/// 0 when `value` is at `from`, 1 when it is at `to`, and an S-curve between. `from` may be the greater.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A smooth `value.max(0.0)`: a parabola rounds the corner from `-width` to `width`.
pub fn soft_positive(value: f32, width: f32) -> f32 {
    if value >= width { value } else { (value + width).max(0.0).powi(2) / (4.0 * width) }
}

/// A smooth `value.clamp(-limit, limit)`: small values pass unchanged, and large ones near the limit but never reach it.
pub fn soft_limit(value: f32, limit: f32) -> f32 {
    if limit > 0.0 { limit * (value / limit).tanh() } else { 0.0 }
}

/// The blend factor for exponential smoothing at any frame rate: the share of a gap that closes in `dt`, when half of
/// the gap closes every `half_life`.
pub fn damp_factor(half_life: f32, dt: f32) -> f32 {
    1.0 - (-LN_2 * dt / half_life).exp()
}

/// `value` moved towards `goal` by at most `step`.
pub fn move_towards(value: f32, goal: f32, step: f32) -> f32 {
    value + (goal - value).clamp(-step, step)
}

/// A critically damped spring. It is solved exactly, so it moves alike at any frame rate.
#[derive(Clone, Copy, Debug, Default)]
pub struct SpringDamper<T> {
    pub value: T,
    /// The rate of change of `value`, per second.
    pub velocity: T,
}

impl<T: Copy + Default + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>> SpringDamper<T> {
    /// A spring that rests at `value`.
    pub fn at(value: T) -> Self {
        Self { value, velocity: T::default() }
    }

    /// Advances by `dt` towards `goal`, and returns the new value. From rest, the spring covers half the way in about
    /// `half_life`.
    pub fn update(&mut self, goal: T, half_life: f32, dt: f32) -> T {
        /// The x at which (1 + x) e^-x, the share of the gap that is left after starting from rest, is a half.
        const HALF_WAY: f32 = 1.68;
        // After a time t, the distance from the goal is (gap + slope * t) * e^(-rate * t).
        let rate = HALF_WAY / half_life;
        let gap = self.value - goal;
        let slope = self.velocity + gap * rate;
        let decay = (-rate * dt).exp();
        self.value = goal + (gap + slope * dt) * decay;
        self.velocity = (self.velocity - slope * (rate * dt)) * decay;
        self.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spring_ends_in_the_same_place_at_any_frame_rate() {
        let half_life = 0.2;
        let after_one_half_life = |steps: u32| {
            let mut spring = SpringDamper::<f32>::at(0.0);
            for _ in 0..steps {
                spring.update(1.0, half_life, half_life / steps as f32);
            }
            spring.value
        };
        assert!((after_one_half_life(3) - after_one_half_life(50)).abs() < 1e-4);
        assert!((after_one_half_life(3) - 0.5).abs() < 0.01);
    }
}
