//! The hidden-area mesh: the parts of each eye's image that cannot be seen through the lens, and need not be shaded.

use glam::Vec3;
use openxr as xr;

use super::views::{EyePose, EyeTangents};
use super::{STEREO, VulkanSession};

/// The interior of an image, in fractions of the way across or up it. A point outside this range counts as on the edge.
const INTERIOR: std::ops::Range<f32> = 0.02..0.98;

/// The hidden triangles of both eyes, from `XR_KHR_visibility_mask`.
#[derive(Default)]
pub struct VisibilityMask {
    /// Three vertices for each triangle. `x` and `y` are the tangents of the angles right and up from the eye's axis,
    /// and `z` is the eye's index: 0 for the left, and 1 for the right.
    vertices: Vec<Vec3>,
}

impl VisibilityMask {
    /// Asks the runtime for its current mask. The mask is empty if the runtime lacks the extension.
    pub fn fetch(session: &VulkanSession) -> xr::Result<Self> {
        let mut mask = Self::default();
        if session.instance().exts().khr_visibility_mask.is_none() {
            return Ok(mask);
        }
        for eye in 0..2 {
            let mesh = session.get_visibility_mask_khr(STEREO, eye, xr::VisibilityMaskTypeKHR::HIDDEN_TRIANGLE_MESH)?;
            let vertex_at = |index: u32| {
                let vertex = mesh.vertices.get(index as usize)?;
                Some(Vec3::new(vertex.x, vertex.y, eye as f32))
            };
            let (triangles, _remainder) = mesh.indices.as_chunks::<3>();
            for triangle in triangles {
                // A triangle with an index that is out of range is skipped.
                if let [Some(a), Some(b), Some(c)] = triangle.map(vertex_at) {
                    mask.vertices.extend([a, b, c]);
                }
            }
        }
        Ok(mask)
    }

    pub fn is_empty(&self) -> bool {
        self.vertices.is_empty()
    }

    /// The vertices of the hidden triangles, or none if the mask does not fit the fields of view of `eyes`.
    pub fn triangles_for(&self, eyes: &[EyePose; 2]) -> &[Vec3] {
        if fits(&self.vertices, eyes) { &self.vertices } else { &[] }
    }
}

/// Whether the mask reaches a corner of each eye's image.
///
/// A lens always hides the corners. A mask that reaches no corner was made for a narrower field of view, as Monado's
/// default mask sometimes is, and would black out parts of the image that the wearer can see.
fn fits(vertices: &[Vec3], eyes: &[EyePose; 2]) -> bool {
    eyes.iter().enumerate().all(|(index, eye)| {
        let EyeTangents { left, up, right, down } = eye.tangents;
        let mut own_vertices = vertices.iter().filter(|vertex| vertex.z == index as f32);
        own_vertices.any(|vertex| reaches_edge(vertex.x, left, right) && reaches_edge(vertex.y, down, up))
    })
}

/// Whether `tangent` is near or beyond either edge of an image that spans from `low` to `high`.
fn reaches_edge(tangent: f32, low: f32, high: f32) -> bool {
    let fraction = (tangent - low) / (high - low);
    !INTERIOR.contains(&fraction)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rigid;

    #[test]
    fn a_mask_counts_only_if_it_reaches_a_corner_of_each_eyes_image() {
        let tangents = EyeTangents { left: -1.4, up: 1.0, right: 0.9, down: -1.2 };
        let eyes = [EyePose { tracking_from_eye: Rigid::IDENTITY, tangents }; 2];
        let left_eye_corner = Vec3::new(-1.4, 1.0, 0.0);
        let right_eye_corner = Vec3::new(0.9, -1.2, 1.0);
        let right_eye_edge = Vec3::new(0.9, -0.9, 1.0);
        assert!(fits(&[left_eye_corner, right_eye_corner], &eyes));
        assert!(!fits(&[left_eye_corner, right_eye_edge], &eyes));
    }
}
