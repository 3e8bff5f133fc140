//! Cube maps of radiance, and the filters for image-based lighting, which run on the CPU.

use glam::{Vec3, Vec3A, Vec4};
use half::f16;
use rayon::prelude::*;

const FACES: usize = 6;

/// The linear RGB radiance that arrives from each direction.
pub struct CubeMap {
    /// The width and height of a face, in texels.
    pub size: usize,
    /// The faces in Vulkan's order (+X, -X, +Y, -Y, +Z, -Z), each stored row by row.
    texels: Vec<Vec3A>,
}

/// One texel of a cube map, as a term of an integral over the sphere.
struct RadianceSample {
    /// A unit vector.
    direction: Vec3A,
    /// The texel's solid angle, up to a constant factor that is the same for every texel.
    solid_angle: f32,
    radiance: Vec3A,
}

impl CubeMap {
    /// Fills a cube map by calling `radiance` with the unit direction of each texel, in parallel.
    pub fn from_fn(size: usize, radiance: impl Fn(Vec3A) -> Vec3A + Sync) -> Self {
        let indices = (0..FACES * size * size).into_par_iter();
        let texels = indices.map(|index| radiance(texel_centre(size, index).normalize())).collect();
        Self { size, texels }
    }

    /// Shrinks the map with a box filter. `size` must divide the map's own size.
    pub fn downsampled(&self, size: usize) -> Self {
        let factor = self.size / size;
        let mut texels = vec![Vec3A::ZERO; FACES * size * size];
        for (index, &texel) in self.texels.iter().enumerate() {
            // Rows are counted through all six faces, as if the faces were stacked in one tall image.
            let row = index / self.size / factor;
            let column = index % self.size / factor;
            texels[row * size + column] += texel / (factor * factor) as f32;
        }
        Self { size, texels }
    }

    /// Returns a map of `size` that holds the blurred reflection seen in a surface of this perceptual `roughness`, from
    /// 0 to 1.
    ///
    /// This is the prefiltering half of the split-sum approximation. The map is convolved with the GGX distribution, on
    /// the assumption that the surface is seen along its normal.
    pub fn prefiltered(&self, size: usize, roughness: f32) -> Self {
        let samples: Vec<_> = self.samples().collect();
        let alpha_squared = roughness.powi(4);
        Self::from_fn(size, |normal| {
            let mut weighted_radiance = Vec3A::ZERO;
            let mut total_weight = 0.0;
            for sample in &samples {
                let n_dot_l = sample.direction.dot(normal).max(0.0);
                // The half vector bisects the normal and the light, so the half-angle formula gives its cosine.
                let n_dot_h_squared = (1.0 + n_dot_l) / 2.0;
                // GGX's numerator is constant, so it cancels in the division by the total weight.
                let ggx_denominator = n_dot_h_squared * (alpha_squared - 1.0) + 1.0;
                let weight = sample.solid_angle * n_dot_l / (ggx_denominator * ggx_denominator);
                weighted_radiance += sample.radiance * weight;
                total_weight += weight;
            }
            weighted_radiance / total_weight
        })
    }

    /// Projects the map onto nine spherical harmonics, and returns the RGB coefficients of the polynomial that
    /// `diffuse_ambient` in `ambient.wgsl` evaluates. For a surface's normal, the polynomial gives the irradiance over
    /// pi, which is the radiance of a white matt surface.
    pub fn irradiance(&self) -> [Vec4; 9] {
        // Each gain is the product of two factors. One normalises the term: 1, 3, 3, 3, 15, 15, 15, 5/4 and 15/4. The
        // other is the convolution with a cosine lobe, which is 1, 2/3 and 1/4 for bands 0, 1 and 2.
        const GAINS: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 3.75, 0.3125, 0.9375];
        let mut sums = [Vec3A::ZERO; 9];
        let mut total_solid_angle = 0.0;
        for sample in self.samples() {
            let Vec3 { x, y, z } = sample.direction.into();
            let terms = [1.0, x, y, z, x * y, y * z, z * x, 3.0 * z * z - 1.0, x * x - y * y];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += sample.radiance * term * sample.solid_angle;
            }
            total_solid_angle += sample.solid_angle;
        }
        std::array::from_fn(|index| (sums[index] * GAINS[index] / total_solid_angle).extend(0.0))
    }

    /// Returns the texels as the bytes of an `R16G16B16A16_SFLOAT` image, with an alpha of 1.
    pub fn to_rgba16f(&self) -> Vec<u8> {
        let channels = self.texels.iter().flat_map(|texel| texel.extend(1.0).to_array());
        channels.flat_map(|channel| f16::from_f32(channel).to_ne_bytes()).collect()
    }

    fn samples(&self) -> impl Iterator<Item = RadianceSample> {
        self.texels.iter().enumerate().map(|(index, &radiance)| {
            let (direction, distance) = texel_centre(self.size, index).normalize_and_length();
            // The solid angle falls with the square of the distance, and once more because the texel is foreshortened.
            RadianceSample { direction, solid_angle: distance.powi(-3), radiance }
        })
    }
}

/// Returns the centre of the texel at `index`, on the surface of a cube that runs from -1 to 1 along each axis.
fn texel_centre(size: usize, index: usize) -> Vec3A {
    let face = index / (size * size);
    let row = index / size % size;
    let column = index % size;
    // `s` runs across the face and `t` runs down it, both from -1 to 1.
    let s = (2 * column + 1) as f32 / size as f32 - 1.0;
    let t = (2 * row + 1) as f32 / size as f32 - 1.0;
    let point_on_each_face = [[1.0, -t, -s], [-1.0, -t, s], [s, 1.0, t], [s, -1.0, -t], [s, -t, 1.0], [-s, -t, -1.0]];
    point_on_each_face[face].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uniform_environment_stays_uniform_through_every_filter() {
        let cube = CubeMap::from_fn(16, |_| Vec3A::splat(0.5)).downsampled(8).prefiltered(4, 0.5);
        assert!(cube.texels.iter().all(|texel| texel.abs_diff_eq(Vec3A::splat(0.5), 1e-4)));
    }

    #[test]
    fn a_bright_upper_half_lights_a_floor_fully_and_a_wall_by_half() {
        let cube = CubeMap::from_fn(16, |direction| if direction.y > 0.0 { Vec3A::ONE } else { Vec3A::ZERO });
        let terms = cube.irradiance().map(|term| term.x);
        // These are the polynomial's values for the normals +Y and +Z.
        let floor = terms[0] + terms[2] - terms[7] - terms[8];
        let wall = terms[0] + terms[3] + 2.0 * terms[7];
        assert!((floor - 1.0).abs() < 0.01 && (wall - 0.5).abs() < 0.01, "{floor}, {wall}");
    }
}
