//! The settings with which a user adjusts a humanoid: how its rig is read, and how long its bones are.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::twist::PerSegment;
use super::{Bone, Limb, Limit, Side};
use crate::settings::Factor;

/// How to read a skeleton as a humanoid. The default suits most rigs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Description {
    /// Overrides for the automatic search for bones. Each is a node's name, or `Parent/Name` where names repeat.
    pub bones: BTreeMap<Bone, String>,
    /// The share of the upper arm's twist, from 0 to 1, that is taken at the shoulder; the elbow takes the rest.
    pub upper_arm_twist: f32,
    /// The share of the hand's twist, from 0 to 1, that is taken at the elbow; the wrist takes the rest.
    pub lower_arm_twist: f32,
    /// The share of the thigh's twist, from 0 to 1, that is taken at the hip; the knee takes the rest.
    pub upper_leg_twist: f32,
    /// The share of the foot's twist, from 0 to 1, that is taken at the knee; the ankle takes the rest.
    pub lower_leg_twist: f32,
    /// How much an arm may lengthen to reach, as a share of its length.
    pub arm_stretch: f32,
    /// How much a leg may lengthen to reach, as a share of its length.
    pub leg_stretch: f32,
    /// Extra distance between the feet, in metres.
    pub feet_spacing: f32,
    /// Whether clips translate every bone. If not, they translate the hips and only rotate the other bones.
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
    /// The shares of twist that the upper and the lower bone of `limb` take, each from 0 to 1.
    pub(super) fn twist_shares(&self, limb: Limb) -> PerSegment {
        match limb {
            Limb::Arm(_) => PerSegment { upper: self.upper_arm_twist, lower: self.lower_arm_twist },
            Limb::Leg(_) => PerSegment { upper: self.upper_leg_twist, lower: self.lower_leg_twist },
        }
    }
}

/// Factors on the lengths of bones. Thickness stays as it is.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Proportions {
    /// The factor on the thighs and shins.
    #[serde(with = "Factor::<f32>")]
    pub legs: f32,
    /// The factor on the upper arms and forearms.
    #[serde(with = "Factor::<f32>")]
    pub arms: f32,
    /// The factor on the bones from the hips to the base of the neck.
    #[serde(with = "Factor::<f32>")]
    pub torso: f32,
    /// Factors on single bones, which multiply the factors above.
    #[serde(with = "Factor::<BTreeMap<Bone, f32>>")]
    pub bones: BTreeMap<Bone, f32>,
}

impl Default for Proportions {
    fn default() -> Self {
        Self { legs: 1.0, arms: 1.0, torso: 1.0, bones: BTreeMap::new() }
    }
}

impl Proportions {
    /// The overall factor on the length of `bone`: its group's factor times its own.
    pub(super) fn length_factor(&self, bone: Bone) -> f32 {
        let group = match bone.on(Side::Left) {
            Bone::LeftUpperLeg | Bone::LeftLowerLeg => self.legs,
            Bone::LeftUpperArm | Bone::LeftLowerArm => self.arms,
            Bone::Hips | Bone::Spine | Bone::Chest | Bone::UpperChest => self.torso,
            _ => 1.0,
        };
        group * self.bones.get(&bone).unwrap_or(&1.0)
    }
}
