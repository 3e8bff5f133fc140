//! Rectangles of pixels, for scissors, clears and blits.

use ash::vk;
use glam::UVec2;

/// A rectangle in pixels, measured from the top left of an image. It includes `min` and excludes `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: UVec2,
    pub max: UVec2,
}

impl Rect {
    /// Returns the rectangle that covers an image of this size.
    pub fn whole(size: UVec2) -> Self {
        Self { min: UVec2::ZERO, max: size }
    }

    pub fn is_empty(self) -> bool {
        self.min.cmpge(self.max).any()
    }

    pub(super) fn to_vulkan(self) -> vk::Rect2D {
        let size = self.max - self.min;
        vk::Rect2D {
            offset: vk::Offset2D { x: self.min.x as i32, y: self.min.y as i32 },
            extent: vk::Extent2D { width: size.x, height: size.y },
        }
    }
}
