//! Joint limits: how far each bone may turn relative to its parent, and the clamping of a rotation to that range.

use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Bone, Side};
use crate::math::rotation_vector;
use crate::settings::Degrees;

/// Bounds on a bone's turn from the T-pose, relative to its parent.
///
/// The turn is taken as axis times angle, in the T-pose's axes: X to the avatar's left, Y up and Z forward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limit {
    /// The least turn about each axis.
    #[serde(with = "Degrees::<Vec3>")]
    pub min_degrees: Vec3,
    /// The greatest turn about each axis.
    #[serde(with = "Degrees::<Vec3>")]
    pub max_degrees: Vec3,
}

/// A [`Limit`] as it is written in a scene, before its two ends have been compared.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UncheckedLimit {
    #[serde(with = "Degrees::<Vec3>")]
    min_degrees: Vec3,
    #[serde(with = "Degrees::<Vec3>")]
    max_degrees: Vec3,
}

impl<'de> Deserialize<'de> for Limit {
    /// Refuses a limit whose ends are swapped on any axis. Clamping to such a limit would hold the bone at
    /// `max_degrees` on that axis, whatever the pose.
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let UncheckedLimit { min_degrees, max_degrees } = UncheckedLimit::deserialize(input)?;
        for (axis, axis_name) in ["X", "Y", "Z"].into_iter().enumerate() {
            let min = min_degrees[axis];
            let max = max_degrees[axis];
            if min > max {
                return Err(D::Error::custom(format_args!(
                    "`min_degrees` is above `max_degrees` on the {axis_name} axis ({min} > {max}); swap the two numbers"
                )));
            }
        }
        Ok(Self { min_degrees, max_degrees })
    }
}

impl Limit {
    /// The default limit of `bone`: a supple person's range, which is wide enough to leave real motion alone.
    pub(super) fn human(bone: Bone) -> Self {
        // Each row has the least and the greatest degrees about X, Y and Z, for the left side.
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
            _finger => ([-30, -35, -120], [30, 35, 45]),
        };
        let min = Vec3::from(min.map(f32::from));
        let max = Vec3::from(max.map(f32::from));
        match bone.side() {
            // Mirroring from left to right keeps turns about X, and reverses turns about Y and Z.
            Some(Side::Right) => Self { min_degrees: (-max).with_x(min.x), max_degrees: (-min).with_x(max.x) },
            _ => Self { min_degrees: min, max_degrees: max },
        }
    }

    /// Clamps `local`, a bone's rotation relative to its parent, on each axis of its rotation vector (axis times
    /// angle). A rotation within the limit is returned unchanged.
    pub(crate) fn clamp(&self, local: Quat) -> Quat {
        let min = self.min_degrees * 1_f32.to_radians();
        let max = self.max_degrees * 1_f32.to_radians();

        // Most rotations are well within the limit, which can be shown without trigonometry. The rotation vector is
        // the quaternion's vector part, of length s, times 2 asin(s) / s. That factor lies from 2 to 2 + 1.15 s².
        let vector_part = local.xyz() * local.w.signum();
        let underestimate = vector_part * 2.0;
        let overestimate = vector_part * (2.0 + 1.15 * vector_part.length_squared());
        let above_min = underestimate.min(overestimate).cmpge(min);
        let below_max = underestimate.max(overestimate).cmple(max);
        if (above_min & below_max).all() {
            return local;
        }

        let turn = rotation_vector(local);
        let clamped = turn.max(min).min(max);
        if clamped == turn { local } else { Quat::from_scaled_axis(clamped) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Reads a table of limits by bone, like a scene's `[avatar.rig.limits]`, with one entry for the neck.
    fn read_neck_limit(min_degrees: [i32; 3], max_degrees: [i32; 3]) -> Result<Limit, toml::de::Error> {
        let text = format!("neck = {{ min_degrees = {min_degrees:?}, max_degrees = {max_degrees:?} }}");
        toml::from_str::<BTreeMap<Bone, Limit>>(&text).map(|limits| limits[&Bone::Neck])
    }

    #[test]
    fn a_limit_with_swapped_ends_is_refused_and_its_axis_is_named() {
        for (min_degrees, axis) in [([30, 0, 0], "X"), ([0, 30, 0], "Y"), ([0, 0, 30], "Z")] {
            let error = read_neck_limit(min_degrees, [10, 10, 10]).unwrap_err();
            let expected = format!("`min_degrees` is above `max_degrees` on the {axis} axis (30 > 10)");
            assert!(error.message().contains(&expected), "{error}");
        }
    }

    #[test]
    fn equal_ends_are_accepted_and_lock_their_axis() {
        let limit = read_neck_limit([0, -20, -20], [0, 20, 20]).unwrap();
        assert!(limit.clamp(Quat::from_rotation_x(0.3)).abs_diff_eq(Quat::IDENTITY, 1e-6));
        assert_eq!(limit.clamp(Quat::from_rotation_y(0.3)), Quat::from_rotation_y(0.3));
    }

    #[test]
    fn elbows_bend_forwards_only_on_both_sides() {
        for side in Side::BOTH {
            let limit = Limit::human(Bone::LeftLowerArm.on(side));
            let forearm_direction = |backward_bend: f32| {
                let rotation = Quat::from_rotation_y(backward_bend * side.sign());
                limit.clamp(rotation) * side.mirror(Vec3::X)
            };
            assert!(forearm_direction(-1.5).z > 0.99);
            assert!(forearm_direction(1.5).z > -0.3);
        }
    }
}
