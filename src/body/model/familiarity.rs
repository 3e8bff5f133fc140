//! How near the head and wrists are to anything in the training data.

use glam::Vec3;

use super::features::Features;
use crate::math::smoothstep;

/// The head's height, velocity and two axes, then the wrists.
type Sketch = [Vec3; 6];

/// The centres of clusters of training frames.
#[derive(Debug)]
pub struct Examples {
    /// The distances from the nearest centre at which input starts to be unfamiliar, and is wholly so.
    bounds: [f32; 2],
    centres: Vec<Sketch>,
}

impl Examples {
    /// Takes the bounds, and all that follows as centres.
    pub fn read(numbers: &mut impl Iterator<Item = f32>) -> Self {
        let bounds = std::array::from_fn(|_| numbers.next().unwrap_or_default());
        Self { bounds, centres: bytemuck::cast_slice(&numbers.collect::<Vec<_>>()).to_vec() }
    }

    /// From 1 for familiar input to 0.
    pub fn likeness(&self, features: &Features) -> f32 {
        let Features { places, velocities, lefts, forwards, present, .. } = features;
        let sketch: Sketch = [places[0], 0.4 * velocities[0], lefts[0], forwards[0], places[1], places[2]];
        let weights = [1.0, 1.0, 1.0, 1.0, present[1], present[2]];
        let distance = |centre: &Sketch| (0..6).map(|i| weights[i] * sketch[i].distance_squared(centre[i])).sum();
        let nearest = self.centres.iter().map(distance).fold(f32::MAX, f32::min);
        smoothstep(self.bounds[1], self.bounds[0], nearest.sqrt())
    }
}
