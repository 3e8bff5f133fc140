//! What a ragdoll is made of: the same parts for every humanoid, and the girth of one avatar.

use glam::Vec3;

use crate::humanoid::{Bone, Humanoid, PerBone, Side};
use crate::import::Model;

/// A body of the ragdoll, described for the left side. It moves `bone`, and the bones above the next part with it.
pub struct Part {
    pub bone: Bone,
    /// Its share of the whole mass. These are evened out from a person's, as joints hold best between like masses.
    pub mass: f32,
    /// The middle of the joint's range as axis times angle, and how far it goes either way about each axis, in degrees.
    /// Rapier's limits hold well only within a right angle of their middle. An axis with no range is locked.
    pub middle: [f32; 3],
    pub range: [f32; 3],
}

const fn part(bone: Bone, mass: f32, middle: [f32; 3], range: [f32; 3]) -> Part {
    Part { bone, mass, middle, range }
}

const MIDLINE: [Part; 3] = [
    part(Bone::Hips, 0.2, [0.0; 3], [0.0; 3]),
    part(Bone::Chest, 0.22, [12.0, 0.0, 0.0], [32.0, 28.0, 22.0]),
    part(Bone::Neck, 0.08, [5.0, 0.0, 0.0], [40.0, 55.0, 25.0]),
];
const LIMBS: [Part; 5] = [
    part(Bone::LeftUpperArm, 0.04, [0.0, -25.0, -25.0], [60.0, 65.0, 65.0]),
    part(Bone::LeftLowerArm, 0.035, [0.0, -70.0, 0.0], [0.0, 68.0, 0.0]),
    part(Bone::LeftUpperLeg, 0.09, [-42.0, 5.0, 12.0], [60.0, 28.0, 26.0]),
    part(Bone::LeftLowerLeg, 0.055, [68.0, 0.0, 0.0], [67.0, 0.0, 0.0]),
    part(Bone::LeftFoot, 0.03, [15.0, 0.0, 0.0], [38.0, 15.0, 15.0]),
];
pub const PARTS: usize = MIDLINE.len() + 2 * LIMBS.len();

/// Each after the part that it hangs from.
pub fn parts() -> [(Bone, &'static Part); PARTS] {
    std::array::from_fn(|index| match index.checked_sub(MIDLINE.len()) {
        None => (MIDLINE[index].bone, &MIDLINE[index]),
        Some(limb) => {
            let part = &LIMBS[limb % LIMBS.len()];
            (part.bone.on(Side::BOTH[limb / LIMBS.len()]), part)
        }
    })
}

/// How thick each bone of one avatar is, before any scaling: a limb's radius, or half the depth of the trunk.
#[derive(Clone, Debug)]
pub struct LimbRadii(pub PerBone<f32>);

impl LimbRadii {
    pub fn new(model: &Model, humanoid: &Humanoid) -> Self {
        let mut skin: PerBone<Vec<Vec3>> = PerBone::default();
        humanoid.visit_skin(model, |vertex, bone| {
            skin[if bone.side().is_none() && bone < Bone::Neck { Bone::Hips } else { bone }].push(vertex)
        });
        Self(PerBone::from_fn(|bone| {
            let usual = humanoid.eye_height()
                * match bone.on(Side::Left) {
                    Bone::Hips | Bone::Head => 0.062,
                    Bone::LeftUpperLeg => 0.045,
                    Bone::LeftLowerLeg => 0.032,
                    _ => 0.025,
                };
            let middle = skin[bone].iter().sum::<Vec3>() / skin[bone].len().max(1) as f32;
            let across = match bone.on(Side::Left) {
                Bone::Hips => Vec3::Z * 1.3,
                Bone::Head => Vec3::new(1.1, 0.0, 1.1),
                Bone::LeftUpperArm | Bone::LeftLowerArm => Vec3::new(0.0, 1.0, 1.0),
                _ => Vec3::new(1.0, 0.0, 1.0),
            };
            let mut radii: Vec<f32> = skin[bone].iter().map(|&vertex| ((vertex - middle) * across).length()).collect();
            radii.sort_by(f32::total_cmp);
            // Capes and weapons are no part of a body, and a stick figure needs some thickness to lie on.
            radii
                .get(radii.len() / 2)
                .map_or(usual, |radius| radius.clamp(0.8 * usual, usual * if bone == Bone::Head { 4.0 } else { 2.0 }))
        }))
    }
}
