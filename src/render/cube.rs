//! Cube maps of radiance, filtered on the CPU.

use glam::{Vec3, Vec3A, Vec4};
use half::f16;
use rayon::prelude::*;

/// Six square faces in Vulkan's order, row by row.
pub struct Cube {
    pub size: usize,
    texels: Vec<Vec3A>,
}

impl Cube {
    /// `radiance` is given a unit direction.
    pub fn new(size: usize, radiance: impl Fn(Vec3A) -> Vec3A + Sync) -> Self {
        let texels = (0..6 * size * size).into_par_iter().map(|texel| radiance(point_of(size, texel).normalize()));
        Self { size, texels: texels.collect() }
    }

    /// Averaged down to `size`, which must divide its own.
    pub fn shrunk(&self, size: usize) -> Self {
        let step = self.size / size;
        let mut texels = vec![Vec3A::ZERO; 6 * size * size];
        for (at, &texel) in self.texels.iter().enumerate() {
            texels[at / self.size / step * size + at % self.size / step] += texel / (step * step) as f32;
        }
        Self { size, texels }
    }

    /// As a GGX surface of this roughness reflects it, seen head on.
    pub fn blurred(&self, size: usize, roughness: f32) -> Self {
        let samples: Vec<_> = self.samples().collect();
        let alpha_squared = roughness.powi(4);
        Self::new(size, |normal| {
            let (mut sum, mut total) = (Vec3A::ZERO, 0.0);
            for &(direction, solid_angle, radiance) in &samples {
                let cosine = direction.dot(normal).max(0.0);
                let spread = (1.0 + cosine) / 2.0 * (alpha_squared - 1.0) + 1.0;
                let weight = solid_angle * cosine / (spread * spread);
                (sum, total) = (sum + radiance * weight, total + weight);
            }
            sum / total
        })
    }

    /// The coefficients for `diffuse_ambient` in `light.wgsl`.
    pub fn irradiance(&self) -> [Vec4; 9] {
        // Each harmonic's normalisation, times the share of it that a cosine lobe passes.
        const GAINS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];
        let (mut sums, mut total) = ([Vec3A::ZERO; 9], 0.0);
        for (direction, solid_angle, radiance) in self.samples() {
            let Vec3 { x, y, z } = direction.into();
            let terms = [1.0, x, y, z, x * y, y * z, z * x, 3.0 * z * z - 1.0, x * x - y * y];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += radiance * term * solid_angle);
            total += solid_angle;
        }
        std::array::from_fn(|at| (sums[at] * GAINS[at] / total).extend(0.0))
    }

    /// As RGBA in half floats.
    pub fn bytes(&self) -> Vec<u8> {
        let channels = self.texels.iter().flat_map(|texel| texel.extend(1.0).to_array());
        channels.flat_map(|channel| f16::from_f32(channel).to_ne_bytes()).collect()
    }

    /// Each texel's direction, relative solid angle and radiance.
    fn samples(&self) -> impl Iterator<Item = (Vec3A, f32, Vec3A)> {
        self.texels.iter().enumerate().map(|(texel, &radiance)| {
            let (direction, length) = point_of(self.size, texel).normalize_and_length();
            (direction, length.powi(-3), radiance)
        })
    }
}

/// The centre of a texel, on the cube from -1 to 1.
fn point_of(size: usize, texel: usize) -> Vec3A {
    let [s, t] = [texel % size, texel / size % size].map(|at| (2 * at + 1) as f32 / size as f32 - 1.0);
    let faces = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
    faces[texel / (size * size)].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_surroundings_stay_even_through_every_filter() {
        let cube = Cube::new(16, |_| Vec3A::splat(0.5)).shrunk(8).blurred(4, 0.5);
        assert!(cube.texels.iter().all(|texel| texel.abs_diff_eq(Vec3A::splat(0.5), 1e-4)));
    }

    #[test]
    fn a_bright_upper_half_lights_a_floor_fully_and_a_wall_by_half() {
        let terms = Cube::new(16, |direction| Vec3A::splat((direction.y > 0.0).into())).irradiance().map(|term| term.x);
        let floor = terms[0] + terms[2] - terms[7] - terms[8];
        let wall = terms[0] + terms[3] + 2.0 * terms[7];
        assert!((floor - 1.0).abs() < 0.01 && (wall - 0.5).abs() < 0.01, "{floor}, {wall}");
    }
}
