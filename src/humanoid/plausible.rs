//! Refusing a body so out of proportion that the solvers' arithmetic would break down on it.

use glam::Vec3;

use super::{Bone, Humanoid, HumanoidError, Limb, Side};
use crate::import::Skeleton;

/// These are in metres, once the body has been brought to about a person's height.
const FARTHEST: f32 = 50.0;
const SHORTEST: f32 = 1e-3;

pub fn check(humanoid: &Humanoid, skeleton: &Skeleton) -> Result<(), HumanoidError> {
    let fail = |bone: Bone, problem: &str| {
        let node = humanoid.nodes[bone].map_or("", |node| &skeleton.nodes()[node].name).into();
        Err(HumanoidError::Misshapen { bone, node, problem: problem.into() })
    };
    let (joints, near) = (&humanoid.joints, |point: Vec3| point.length() < FARTHEST);
    let tall = humanoid.eye_height() > SHORTEST;
    if !tall || joints[Bone::Head].distance(joints[Bone::Hips]) < SHORTEST {
        return fail(Bone::Head, "does not stand above the feet and the hips");
    }
    if let Some(bone) = Bone::all().find(|&bone| !near(joints[bone])) {
        return fail(bone, "is far from the rest of the body");
    }
    for (side, sole) in Side::BOTH.into_iter().zip(&humanoid.soles) {
        if ![sole.heel, sole.ball, sole.tip].into_iter().all(near) {
            return fail(Bone::LeftFoot.on(side), "has a sole far larger than the body");
        }
    }
    for [upper, lower, end] in Limb::ALL.map(Limb::bones) {
        let short = |&(from, to): &(Bone, Bone)| joints[from].distance(joints[to]) < SHORTEST;
        if let Some((bone, _)) = [(upper, lower), (lower, end)].into_iter().find(short) {
            return fail(bone, "has next to no length");
        }
    }
    Ok(())
}
