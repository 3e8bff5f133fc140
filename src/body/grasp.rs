//! Closes the fingers of a hand onto the surface of a held object.

use glam::{Quat, Vec3};

use super::fingers::{FINGERS, blend_finger, rest_direction};
use crate::animation::curl_rotation;
use crate::humanoid::{Bone, ScaledSkeleton, Side, WorldPose};
use crate::math::Rigid;

/// How many times the step in which a finger touches is halved to find the point of contact.
const BISECTIONS: usize = 6;

/// The curl of each of a finger's joints, from the knuckle outwards: 0 is straight, and 1 is as in a fist.
type JointCurls = [f32; 3];

/// Curls each finger from straight until it lies on a surface or makes a fist.
///
/// `signed_distance` gives the distance in metres from a point in world space to the surface, and is negative inside.
/// `weight` blends from the fingers as they were, at 0, to the closed fingers, at 1.
pub fn close_fingers(
    skeleton: &ScaledSkeleton,
    world_pose: &mut WorldPose,
    side: Side,
    signed_distance: &dyn Fn(Vec3) -> f32,
    weight: f32,
) {
    let hand = world_pose.get(Bone::LeftHand.on(side));
    for finger in 0..5 {
        let bones = Bone::finger(side, finger);
        let offsets = bones.map(|bone| skeleton.offsets[bone]);
        let closing = ClosingFinger { side, finger, hand, offsets, signed_distance };
        blend_finger(skeleton, world_pose, bones, closing.rotations(closing.close()), weight);
    }
}

/// One finger, and the surface that it closes on.
struct ClosingFinger<'a> {
    side: Side,
    /// From 0 for the thumb to 4 for the little finger.
    finger: usize,
    /// The hand bone, in world space.
    hand: Rigid,
    /// Each joint's position in its parent's space.
    offsets: [Vec3; 3],
    signed_distance: &'a dyn Fn(Vec3) -> f32,
}

impl ClosingFinger<'_> {
    /// Curls all free joints together. A bone that touches stops its own joint and those nearer the hand, and the
    /// joints beyond it curl on.
    fn close(&self) -> JointCurls {
        let mut curls: JointCurls = [0.0; 3];
        let mut first_free = 0;
        // The last joint is free for as long as any is, so its curl is that of all the free joints.
        while first_free < 3 && curls[2] < 1.0 {
            let with_free_curl = |curl: f32| -> JointCurls {
                std::array::from_fn(|joint| if joint < first_free { curls[joint] } else { curl })
            };
            let next_curl = (curls[2] + FINGERS.curl_step).min(1.0);
            let Some(mut touching_bone) = self.first_touching(with_free_curl(next_curl), first_free) else {
                curls = with_free_curl(next_curl);
                continue;
            };
            let mut clear_curl = curls[2];
            let mut touching_curl = next_curl;
            for _ in 0..BISECTIONS {
                let middle = clear_curl.midpoint(touching_curl);
                if let Some(bone) = self.first_touching(with_free_curl(middle), first_free) {
                    touching_curl = middle;
                    touching_bone = bone;
                } else {
                    clear_curl = middle;
                }
            }
            curls = with_free_curl(clear_curl);
            first_free = touching_bone + 1;
        }
        curls
    }

    /// The first bone, from `first_free` on, whose middle or end is within the finger's radius of the surface.
    fn first_touching(&self, curls: JointCurls, first_free: usize) -> Option<usize> {
        let length = self.offsets[1].length() + self.offsets[2].length();
        // The skeleton has no joint at the fingertip, so the last bone's length is estimated.
        let tip = rest_direction(self.side, self.finger) * length * FINGERS.tip_length;
        let bone_ends = [self.offsets[1], self.offsets[2], tip];
        let mut transform = self.hand;
        for (bone, rotation) in self.rotations(curls).into_iter().enumerate() {
            transform = transform * Rigid::new(self.offsets[bone], rotation);
            let touches_at =
                |share: f32| (self.signed_distance)(transform * (bone_ends[bone] * share)) < length * FINGERS.radius;
            if bone >= first_free && (touches_at(0.5) || touches_at(1.0)) {
                return Some(bone);
            }
        }
        None
    }

    /// Each bone's rotation in its parent's space.
    fn rotations(&self, curls: JointCurls) -> [Quat; 3] {
        [0, 1, 2].map(|phalanx| curl_rotation(self.side, self.finger, phalanx, curls[phalanx]))
    }
}
