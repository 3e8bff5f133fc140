//! Bones that change length, in a format whose joints only turn.
//!
//! Limbs stretch, and the whole body grows or shrinks while the wearer is measured. Where that would put a joint out of
//! place, the bone ends in a slide: two more joints, a lever out from the bone and another straight back. Swinging the
//! first moves the next joint along the bone. The second undoes the turn, so the humanoid's own joints have the angles
//! that they would have had without.

use glam::{Quat, Vec3};

use crate::export::FrameSpool;
use crate::export::bones::Bones;
use crate::humanoid::ScaledSkeleton;
use crate::math::rotation_between;

/// How far out of place a joint may be, in metres.
const TOLERANCE: f32 = 0.009;
/// A lever's length, as a multiple of the furthest that it slides. Its tip leaves a straight line by half the inverse.
const LEVERAGE: f32 = 8.0;

/// How a joint hangs from its parent, in the parent's space.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub offset: Vec3,
    pub lever: Option<Vec3>,
}

impl Link {
    /// The swing of the lever that brings the joint nearest to `position`, and where the joint then is.
    pub fn reach(self, position: Vec3) -> (Option<Quat>, Vec3) {
        let Some(lever) = self.lever else { return (None, self.offset) };
        let swing = rotation_between(lever, lever + position - self.offset);
        (Some(swing), self.offset + swing * lever - lever)
    }
}

/// The figure's own lengths, with no slides.
pub fn rigid(bones: &Bones, skeleton: &ScaledSkeleton) -> Vec<Link> {
    (0..bones.0.len()).map(|joint| Link { offset: bones.offset(skeleton, joint), lever: None }).collect()
}

/// Each length is the middle of its range in `reel`, and as few bones slide as keep every joint in place.
pub fn fitted(bones: &Bones, reel: &FrameSpool) -> Vec<Link> {
    let measure = |joint: usize| {
        let bounds = reel.bounds(FrameSpool::position(joint));
        let [least, most] = [0, 1].map(|end| Vec3::new(bounds[0][end], bounds[1][end], bounds[2][end]));
        (Link { offset: least.midpoint(most), lever: None }, least.distance(most) / 2.0)
    };
    // A bone's slack is the most that it can put its joint out by.
    let (mut links, mut slacks): (Vec<Link>, Vec<f32>) = (0..bones.0.len()).map(measure).unzip();
    loop {
        let astray =
            (0..links.len()).filter(|&end| bones.path(end).map(|joint| slacks[joint]).sum::<f32>() > TOLERANCE);
        // A slide nearer the hips mends more joints at once.
        let mut gains = vec![0.0; links.len()];
        for joint in astray.flat_map(|end| bones.path(end)).filter(|&joint| links[joint].lever.is_none()) {
            gains[joint] += slacks[joint];
        }
        let best = (0..links.len()).filter(|&joint| gains[joint] > 0.0).max_by(|&a, &b| gains[a].total_cmp(&gains[b]));
        let Some(joint) = best else { return links };
        links[joint].lever = Some(across(links[joint].offset) * (slacks[joint] * LEVERAGE).max(0.01));
        slacks[joint] /= 2.0 * LEVERAGE;
    }
}

/// A unit vector at right angles to `offset`, and backwards if it can be.
fn across(offset: Vec3) -> Vec3 {
    let along = offset.normalize_or(Vec3::Y);
    if along.z.abs() < 0.7 { Vec3::NEG_Z } else { Vec3::Y }.reject_from_normalized(along).normalize()
}
