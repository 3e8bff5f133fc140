//! Measures of the head's movement that tell a moving body from a turning head.

use glam::Vec3;

use crate::humanoid::{Bone, ScaledSkeleton};

/// A vector, such as a position or a velocity, for each of two points on the head.
///
/// A head that only nods or turns pivots about some point between the eyes and the base of the neck, and that point
/// stays still. So the least movement of any point between the two is the movement of the body.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeadPoints {
    pub eyes: Vec3,
    pub neck: Vec3,
}

impl HeadPoints {
    /// The positions of the two points in the head joint's space.
    pub fn offsets(skeleton: &ScaledSkeleton) -> Self {
        Self { eyes: skeleton.head_to_eyes(), neck: -skeleton.offsets[Bone::Head] }
    }

    pub fn map(self, change: impl Fn(Vec3) -> Vec3) -> Self {
        Self { eyes: change(self.eyes), neck: change(self.neck) }
    }

    /// The shortest interpolation of `eyes` and `neck`. For velocities, this is that of the slowest point.
    pub fn least(self) -> Vec3 {
        shortest_between(self.eyes, self.neck)
    }
}

/// The shortest of the vectors that interpolate between `from` and `to`: the segment's nearest point to the origin.
pub fn shortest_between(from: Vec3, to: Vec3) -> Vec3 {
    let share = from.dot(from - to) / from.distance_squared(to).max(1e-12);
    from.lerp(to, share.clamp(0.0, 1.0))
}

/// The head's forward travel since it was last at standing height, in metres. Sitting down on a chair ends with the
/// head moving back, and kneeling leaves it forward.
#[derive(Clone, Copy, Debug, Default)]
pub struct Descent {
    /// How far forward the head has gone. It is negative if the head has gone backward.
    pub advance: f32,
    /// The most that `advance` has been.
    peak_advance: f32,
}

impl Descent {
    /// Adds one frame's forward movement.
    pub fn add(&mut self, forward_move: f32) {
        self.advance += forward_move;
        self.peak_advance = self.advance.max(self.peak_advance);
    }

    /// How far the head has come back from its furthest forward.
    pub fn retreat(&self) -> f32 {
        self.peak_advance - self.advance
    }
}
