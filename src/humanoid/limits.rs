//! How far each joint turns.

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bone, Side};
use crate::math::rotation_vector;
use crate::settings::Degrees;

/// Bounds on a bone's turn from the T-pose, relative to its parent.
///
/// The turn is taken as axis times angle, in the T-pose's axes: X to the avatar's left, Y up and Z forward.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// The least turn about each axis.
    #[serde(with = "Degrees::<Vec3>")]
    pub min_degrees: Vec3,
    /// The greatest turn about each axis.
    #[serde(with = "Degrees::<Vec3>")]
    pub max_degrees: Vec3,
}

impl Limit {
    /// A supple person's range, wide enough to leave real motion alone.
    pub(super) fn human(bone: Bone) -> Self {
        let (min, max): ([i16; 3], [i16; 3]) = match bone.on(Side::Left) {
            Bone::Hips => ([-180; 3], [180; 3]),
            Bone::Spine => ([-45, -45, -40], [70, 45, 40]),
            Bone::Chest | Bone::UpperChest => ([-40, -45, -40], [55, 45, 40]),
            Bone::Neck | Bone::Head => ([-60, -65, -45], [60, 65, 45]),
            Bone::Jaw => ([-5, -10, -10], [35, 10, 10]),
            Bone::LeftEye => ([-30, -40, -5], [35, 40, 5]),
            Bone::LeftUpperLeg => ([-155, -90, -60], [65, 90, 100]),
            Bone::LeftLowerLeg => ([-8, -50, -50], [165, 50, 50]),
            Bone::LeftFoot => ([-60, -55, -50], [85, 55, 50]),
            Bone::LeftToes => ([-80, -20, -20], [50, 20, 20]),
            Bone::LeftShoulder => ([-45, -45, -30], [45, 40, 55]),
            Bone::LeftUpperArm => ([-170, -170, -150], [150, 100, 150]),
            Bone::LeftLowerArm => ([-130, -165, -110], [130, 15, 110]),
            Bone::LeftHand => ([-130, -70, -100], [130, 70, 100]),
            thumb if thumb.is_thumb() => ([-90; 3], [100; 3]),
            _ => ([-30, -35, -120], [30, 35, 45]),
        };
        let [min, max] = [min, max].map(|degrees| Vec3::from(degrees.map(f32::from)));
        match bone.side() {
            // A mirror keeps turns about X and reverses the others.
            Some(Side::Right) => Self { min_degrees: (-max).with_x(min.x), max_degrees: (-min).with_x(max.x) },
            _ => Self { min_degrees: min, max_degrees: max },
        }
    }

    pub(crate) fn clamp(&self, local: Quat) -> Quat {
        let [least, most] = [self.min_degrees, self.max_degrees].map(|degrees| degrees * 1_f32.to_radians());
        // The turn lies between these two multiples of the quaternion's vector, which settles most cases at once.
        let vector = local.xyz() * local.w.signum();
        let [near, far] = [vector * 2.0, vector * (2.0 + 1.15 * vector.length_squared())];
        if (near.min(far).cmpge(least) & near.max(far).cmple(most)).all() {
            return local;
        }
        let turn = rotation_vector(local);
        let allowed = turn.max(least).min(most);
        if allowed == turn { local } else { Quat::from_scaled_axis(allowed) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn elbows_bend_forwards_only_on_both_sides() {
        for side in Side::BOTH {
            let limit = Limit::human(Bone::LeftLowerArm.on(side));
            let forearm = |angle: f32| limit.clamp(Quat::from_rotation_y(angle * side.sign())) * side.mirror(Vec3::X);
            assert!(forearm(-1.5).z > 0.99);
            assert!(forearm(1.5).z > -0.3);
        }
    }
}
