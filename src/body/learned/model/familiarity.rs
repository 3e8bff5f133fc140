//! Out-of-distribution detection: how near the head and wrists are to anything in the training data.
//!
//! `tools/body/familiarity.py` clusters the training input with k-means. Input is familiar if it is near the centroid
//! of any cluster. The animation graph falls back on clips for input that is not.

use glam::Vec3;

use super::features::FeatureVector;
use super::sample::{HEAD, LEFT_WRIST, RIGHT_WRIST};
use crate::math::smoothstep;

/// The features that are clustered: the head's height, velocity, X axis and Z axis, and then the wrists' positions.
type ClusterPoint = [Vec3; 6];

/// The head's velocity is multiplied by this, so that it counts for less in a distance.
const VELOCITY_SCALE: f32 = 0.4;

/// The centres of the clusters of training input.
#[derive(Debug)]
pub struct Centroids {
    /// Input within this distance of a centroid has a familiarity of 1.
    familiar_distance: f32,
    /// Input beyond this distance from every centroid has a familiarity of 0.
    unfamiliar_distance: f32,
    points: Vec<ClusterPoint>,
}

impl Centroids {
    /// Reads the two distances from `numbers`, and all the remaining numbers as centroids.
    pub fn read(numbers: &mut impl Iterator<Item = f32>) -> Self {
        let familiar_distance = numbers.next().unwrap_or_default();
        let unfamiliar_distance = numbers.next().unwrap_or_default();
        let coordinates: Vec<f32> = numbers.collect();
        Self { familiar_distance, unfamiliar_distance, points: bytemuck::cast_slice(&coordinates).to_vec() }
    }

    /// Returns 1 for input like the training data, falling smoothly to 0 for input unlike it.
    pub fn familiarity(&self, features: &FeatureVector) -> f32 {
        let FeatureVector { positions, velocities, x_axes, z_axes, present, .. } = features;
        let point: ClusterPoint = [
            positions[HEAD],
            VELOCITY_SCALE * velocities[HEAD],
            x_axes[HEAD],
            z_axes[HEAD],
            positions[LEFT_WRIST],
            positions[RIGHT_WRIST],
        ];
        // A wrist that is not tracked is left out of the distance.
        let weights = [1.0, 1.0, 1.0, 1.0, present[LEFT_WRIST], present[RIGHT_WRIST]];
        let squared_distance = |centroid: &ClusterPoint| -> f32 {
            (0..point.len()).map(|part| weights[part] * point[part].distance_squared(centroid[part])).sum()
        };
        let nearest = self.points.iter().map(squared_distance).fold(f32::MAX, f32::min).sqrt();
        smoothstep(self.unfamiliar_distance, self.familiar_distance, nearest)
    }
}
