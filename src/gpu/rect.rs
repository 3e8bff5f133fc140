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

    /// Returns up to four rectangles that together cover all of `self` except `hole`, which must lie inside `self`.
    pub fn excluding(self, hole: Option<Self>) -> impl Iterator<Item = Self> {
        // No hole is treated as an empty hole in the bottom right corner, which makes `above` the whole rectangle.
        let hole = hole.unwrap_or(Self { min: self.max, max: self.max });
        let rect = |left, top, right, bottom| Self { min: UVec2::new(left, top), max: UVec2::new(right, bottom) };
        let above = rect(self.min.x, self.min.y, self.max.x, hole.min.y);
        let left = rect(self.min.x, hole.min.y, hole.min.x, hole.max.y);
        let right = rect(hole.max.x, hole.min.y, self.max.x, hole.max.y);
        let below = rect(self.min.x, hole.max.y, self.max.x, self.max.y);
        [above, left, right, below].into_iter().filter(|piece| !piece.is_empty())
    }

    pub(super) fn to_vulkan(self) -> vk::Rect2D {
        let size = self.max - self.min;
        vk::Rect2D {
            offset: vk::Offset2D { x: self.min.x as i32, y: self.min.y as i32 },
            extent: vk::Extent2D { width: size.x, height: size.y },
        }
    }
}
