//! Refuses a body so out of proportion that the solvers' arithmetic would break down on it.
//!
//! The checks run on the T-pose, after it has been converted to metres and stood on the origin.

use glam::Vec3;

use super::{Bone, Humanoid, HumanoidError, Limb, Side};
use crate::import::Skeleton;

/// No joint may be this many metres from the origin, and no point of a sole this far from its ankle.
const MAX_DISTANCE: f32 = 50.0;
/// The eye height, the spine and each long bone of a limb must measure at least this many metres.
const MIN_LENGTH: f32 = 1e-3;

/// Returns an error for the first bone that is out of proportion. `skeleton` supplies the node's name for the message.
pub fn check_proportions(humanoid: &Humanoid, skeleton: &Skeleton) -> Result<(), HumanoidError> {
    let fail = |bone: Bone, problem: &str| {
        let node = humanoid.nodes[bone].map_or("", |node| &skeleton.nodes()[node].name).into();
        Err(HumanoidError::Misshapen { bone, node, problem: problem.into() })
    };
    let joints = &humanoid.joints;
    // A point that is not finite fails this test too.
    let is_near = |point: Vec3| point.length() < MAX_DISTANCE;

    let eyes_above_floor = humanoid.eye_height() > MIN_LENGTH;
    if !eyes_above_floor || joints[Bone::Head].distance(joints[Bone::Hips]) < MIN_LENGTH {
        return fail(Bone::Head, "does not stand above the feet and the hips");
    }
    if let Some(bone) = Bone::all().find(|&bone| !is_near(joints[bone])) {
        return fail(bone, "is far from the rest of the body");
    }
    for (side, sole) in Side::BOTH.into_iter().zip(&humanoid.soles) {
        if ![sole.heel, sole.ball, sole.tip].into_iter().all(is_near) {
            return fail(Bone::LeftFoot.on(side), "has a sole far larger than the body");
        }
    }
    for [upper, lower, end] in Limb::ALL.map(Limb::bones) {
        for (bone, child) in [(upper, lower), (lower, end)] {
            if joints[bone].distance(joints[child]) < MIN_LENGTH {
                return fail(bone, "has next to no length");
            }
        }
    }
    Ok(())
}
