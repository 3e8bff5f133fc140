//! What a user may say about a humanoid.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bone, Limb, Limit, Side};
use crate::settings::Factor;

/// How to read a skeleton as a humanoid. The default suits most rigs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Nodes to use in place of the ones that would be found: by name, or as `Parent/Name` where names repeat.
    pub bones: BTreeMap<Bone, String>,
    /// The share of the upper arm's roll that is taken at the shoulder; the elbow takes the rest.
    pub upper_arm_twist: f32,
    /// The share of the hand's roll that is taken at the elbow; the wrist takes the rest.
    pub lower_arm_twist: f32,
    /// The share of the thigh's roll that is taken at the hip; the knee takes the rest.
    pub upper_leg_twist: f32,
    /// The share of the foot's roll that is taken at the knee; the ankle takes the rest.
    pub lower_leg_twist: f32,
    /// How much an arm may lengthen to reach, as a share of its length.
    pub arm_stretch: f32,
    /// How much a leg may lengthen to reach, as a share of its length.
    pub leg_stretch: f32,
    /// Extra distance between the feet, in metres.
    pub feet_spacing: f32,
    /// Whether clips move every bone, and not only the hips.
    pub translation: bool,
    /// Rotation limits to use in place of the human defaults.
    pub limits: BTreeMap<Bone, Limit>,
}

impl Default for Description {
    fn default() -> Self {
        Self {
            bones: BTreeMap::new(),
            upper_arm_twist: 0.5,
            lower_arm_twist: 0.5,
            upper_leg_twist: 0.5,
            lower_leg_twist: 0.5,
            arm_stretch: 0.05,
            leg_stretch: 0.05,
            feet_spacing: 0.0,
            translation: false,
            limits: BTreeMap::new(),
        }
    }
}

impl Description {
    /// The shares for a limb's upper and lower bone.
    pub(super) fn twist(&self, limb: Limb) -> [f32; 2] {
        match limb {
            Limb::Arm(_) => [self.upper_arm_twist, self.lower_arm_twist],
            Limb::Leg(_) => [self.upper_leg_twist, self.lower_leg_twist],
        }
    }
}

/// Factors on the lengths of bones. Thickness stays as it is.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Proportions {
    /// Thighs and shins.
    #[serde(with = "Factor::<f32>")]
    pub legs: f32,
    /// Upper arms and forearms.
    #[serde(with = "Factor::<f32>")]
    pub arms: f32,
    /// From the hips to the base of the neck.
    #[serde(with = "Factor::<f32>")]
    pub torso: f32,
    /// Single bones, on top of the factors above.
    #[serde(with = "Factor::<BTreeMap<Bone, f32>>")]
    pub bones: BTreeMap<Bone, f32>,
}

impl Default for Proportions {
    fn default() -> Self {
        Self { legs: 1.0, arms: 1.0, torso: 1.0, bones: BTreeMap::new() }
    }
}

impl Proportions {
    pub(super) fn factor(&self, bone: Bone) -> f32 {
        let group = match bone.on(Side::Left) {
            Bone::LeftUpperLeg | Bone::LeftLowerLeg => self.legs,
            Bone::LeftUpperArm | Bone::LeftLowerArm => self.arms,
            Bone::Hips | Bone::Spine | Bone::Chest | Bone::UpperChest => self.torso,
            _ => 1.0,
        };
        group * self.bones.get(&bone).unwrap_or(&1.0)
    }
}
