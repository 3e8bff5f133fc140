//! Makes up joints for the bones that a rig lacks, so that one set of solvers serves every avatar.
//!
//! Positions here are in the T-pose and in the file's units.

use glam::Vec3;

use super::{Bone, Limb, PerBone, Side, Sole};

// These are the measurements of invented limbs, in metres.
const HIPS_TO_LEFT_THIGH: Vec3 = Vec3::new(0.09, -0.05, 0.0);
const HALF_SHOULDER_WIDTH: f32 = 0.17;
const ANKLE_HEIGHT: f32 = 0.08;

/// Gives a half body, which has only a head, a torso and hands, invisible arms and legs.
///
/// `floor` is the height of the floor, and `metre` is the number of file units in a metre.
pub fn invent_limbs(joints: &mut PerBone<Vec3>, floor: f32, metre: f32) {
    let hips = joints[Bone::Hips];
    for side in Side::BOTH {
        let thigh = hips + side.mirror(HIPS_TO_LEFT_THIGH) * metre;
        place_straight_limb(joints, Limb::Leg(side), thigh, thigh.with_y(floor + ANKLE_HEIGHT * metre));

        // The shoulder is level with the hand, and at most half way out to the hand.
        let hand = joints[Bone::LeftHand.on(side)];
        let half_width = (HALF_SHOULDER_WIDTH * metre).min((hand.x - hips.x).abs() / 2.0);
        let shoulder = hand.with_x(hips.x + side.sign() * half_width);
        place_straight_limb(joints, Limb::Arm(side), shoulder, hand);
    }
}

/// Replaces the knees and the ankles by those of a person who stands straight under the same hips.
pub fn stand_legs_straight(joints: &mut PerBone<Vec3>, floor: f32, metre: f32) {
    for side in Side::BOTH {
        let thigh = joints[Bone::LeftUpperLeg.on(side)];
        place_straight_limb(joints, Limb::Leg(side), thigh, thigh.with_y(floor + ANKLE_HEIGHT * metre));
    }
}

/// Lays `limb` from `root` to `tip`, with its elbow or knee in the middle.
fn place_straight_limb(joints: &mut PerBone<Vec3>, limb: Limb, root: Vec3, tip: Vec3) {
    let [upper, lower, end] = limb.bones();
    joints[upper] = root;
    joints[lower] = root.midpoint(tip);
    joints[end] = tip;
}

/// Places a joint for each optional bone that is `None` in `rig_joints`. The eyes must have been placed already.
///
/// `rig_joints` has the joints of the bones that the rig really has. Most stand-ins share the position of a
/// neighbouring joint, so that turning them cannot pull the mesh away from the real joints.
pub fn place_missing_joints(
    joints: &mut PerBone<Vec3>,
    rig_joints: &PerBone<Option<Vec3>>,
    soles: &[Sole; 2],
    half_body: bool,
) {
    for bone in Bone::all() {
        let was_invented = half_body && bone.is_required();
        if rig_joints[bone].is_some() || was_invented {
            continue;
        }
        let parent_joint = bone.parent().map_or(Vec3::ZERO, |parent| joints[parent]);
        joints[bone] = match bone {
            Bone::LeftEye | Bone::RightEye => continue,
            Bone::LeftToes => parent_joint + soles[Side::Left as usize].ball,
            Bone::RightToes => parent_joint + soles[Side::Right as usize].ball,
            Bone::Chest | Bone::UpperChest => parent_joint,
            // Any other bone sits on the next placed joint of its chain, or on its parent's if the chain has no more.
            _ => {
                let next_placed = bone.rest_of_chain().find(|&next| next.is_required() || rig_joints[next].is_some());
                next_placed.map_or(parent_joint, |next| joints[next])
            }
        };
    }
}
