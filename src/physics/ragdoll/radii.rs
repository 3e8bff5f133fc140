//! Measures how thick an avatar's limbs, trunk and head are, so that its ragdoll's capsules fit its mesh.

use glam::Vec3;

use crate::humanoid::{Bone, Humanoid, PerBone, Side};
use crate::import::Model;

/// A measured radius is kept within these multiples of the typical radius. A stick figure needs some thickness to lie
/// on, and a cape or a weapon is no part of the body. Cartoon heads are allowed to be larger.
const MIN_FACTOR: f32 = 0.8;
const MAX_FACTOR: f32 = 2.0;
const MAX_HEAD_FACTOR: f32 = 4.0;

/// The radius of a capsule for each bone of one avatar. It is measured once per file.
#[derive(Clone, Debug)]
pub struct LimbRadii {
    /// The radii in metres, before the avatar is scaled. The entry for the hips is half the depth of the whole trunk.
    pub(super) radii: PerBone<f32>,
}

impl LimbRadii {
    /// Takes each radius as the median distance of the bone's vertices from their centre, measured across the bone.
    pub fn new(model: &Model, humanoid: &Humanoid) -> Self {
        let mut vertices: PerBone<Vec<Vec3>> = PerBone::default();
        humanoid.visit_skin(model, |vertex, bone| {
            let in_trunk = matches!(bone, Bone::Hips | Bone::Spine | Bone::Chest | Bone::UpperChest);
            vertices[if in_trunk { Bone::Hips } else { bone }].push(vertex);
        });
        let radii = PerBone::from_fn(|bone| {
            let typical = humanoid.eye_height() * typical_radius_per_eye_height(bone);
            let max_factor = if bone == Bone::Head { MAX_HEAD_FACTOR } else { MAX_FACTOR };
            match median_radius(&vertices[bone], axis_weights(bone)) {
                Some(measured) => measured.clamp(MIN_FACTOR * typical, typical * max_factor),
                None => typical,
            }
        });
        Self { radii }
    }

    /// The radius of `bone` in metres, before the avatar is scaled.
    pub fn of(&self, bone: Bone) -> f32 {
        self.radii[bone]
    }
}

/// The usual radius of `bone`, as a share of the eye height: 0.062 is 10 cm on an adult.
/// A right bone has the value of its left twin.
fn typical_radius_per_eye_height(bone: Bone) -> f32 {
    match bone.on(Side::Left) {
        Bone::Hips | Bone::Head => 0.062,
        Bone::LeftUpperLeg => 0.045,
        Bone::LeftLowerLeg => 0.032,
        _ => 0.025,
    }
}

/// How much each axis of the T-pose counts towards the radius of `bone`.
///
/// The axis along the bone counts for nothing, and the trunk is measured only from front to back. The trunk and the
/// head have weights above 1, because their median vertex lies inside their outline.
fn axis_weights(bone: Bone) -> Vec3 {
    match bone.on(Side::Left) {
        Bone::Hips => Vec3::new(0.0, 0.0, 1.3),
        Bone::Head => Vec3::new(1.1, 0.0, 1.1),
        Bone::LeftUpperArm | Bone::LeftLowerArm => Vec3::new(0.0, 1.0, 1.0),
        // The legs. Hands, feet and the rest also land here, but no capsule takes its radius from them.
        _ => Vec3::new(1.0, 0.0, 1.0),
    }
}

/// The median weighted distance of `vertices` from their centre, or `None` if there are no vertices.
fn median_radius(vertices: &[Vec3], axis_weights: Vec3) -> Option<f32> {
    let centre = vertices.iter().sum::<Vec3>() / vertices.len().max(1) as f32;
    let mut distances: Vec<f32> = vertices.iter().map(|&vertex| ((vertex - centre) * axis_weights).length()).collect();
    distances.sort_by(f32::total_cmp);
    distances.get(distances.len() / 2).copied()
}
