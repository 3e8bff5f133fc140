//! Closing a hand on a surface.

use glam::{Quat, Vec3};

use super::fingers::{blend_finger, straight};
use crate::animation::curled;
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::Rigid;

/// A finger closes in this many steps, so that it cannot pass through a thin handle.
const STEPS: u8 = 12;
/// A finger's radius, and the length of its last bone, as shares of the length of its first two.
const RADIUS: f32 = 0.12;
const TIP: f32 = 0.36;

/// Curls each finger from open until it lies on a surface, or makes a fist. `distance` takes a point in the posture's
/// space and is negative inside. `weight` blends from the fingers as they were.
pub fn close_fingers(
    skeleton: &ScaledSkeleton,
    world_pose: &mut WorldPose,
    side: Side,
    distance: &dyn Fn(Vec3) -> f32,
    weight: f32,
) {
    let hand = world_pose.get(Bone::LeftHand.on(side));
    for index in 0..5 {
        let bones = Bone::finger(side, index);
        let finger = Finger { side, index, hand, offsets: bones.map(|bone| skeleton.offsets[bone]), distance };
        blend_finger(skeleton, world_pose, bones, finger.rotations(finger.close()), weight);
    }
}

struct Finger<'a> {
    side: Side,
    index: usize,
    hand: Rigid,
    offsets: [Vec3; 3],
    distance: &'a dyn Fn(Vec3) -> f32,
}

impl Finger<'_> {
    /// All free joints curl together. A bone that touches stops the joints that carry it, and those beyond go on.
    fn close(&self) -> [f32; 3] {
        let (mut curls, mut free) = ([0.0; 3], 0);
        while free < 3 && curls[2] < 1.0 {
            let with = |curl: f32| std::array::from_fn(|joint| if joint < free { curls[joint] } else { curl });
            let (mut clear, mut next) = (curls[2], (curls[2] + 1.0 / f32::from(STEPS)).min(1.0));
            let Some(mut touching) = self.touching(with(next), free) else {
                curls = with(next);
                continue;
            };
            for _ in 0..6 {
                let middle = clear.midpoint(next);
                match self.touching(with(middle), free) {
                    Some(bone) => (next, touching) = (middle, bone),
                    None => clear = middle,
                }
            }
            (curls, free) = (with(clear), touching + 1);
        }
        curls
    }

    /// The first bone, from `first` on, that is in the surface.
    fn touching(&self, curls: [f32; 3], first: usize) -> Option<usize> {
        let length = self.offsets[1].length() + self.offsets[2].length();
        let spans = [self.offsets[1], self.offsets[2], straight(self.side, self.index) * length * TIP];
        let (rotations, mut joint) = (self.rotations(curls), self.hand);
        (0..3).find(|&bone| {
            joint = joint * Rigid::new(self.offsets[bone], rotations[bone]);
            bone >= first
                && [0.5, 1.0].iter().any(|&along| (self.distance)(joint * (spans[bone] * along)) < length * RADIUS)
        })
    }

    fn rotations(&self, curls: [f32; 3]) -> [Quat; 3] {
        [0, 1, 2].map(|phalanx| curled(self.side, self.index, phalanx, curls[phalanx]))
    }
}
