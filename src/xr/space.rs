//! Creates tracking space, and converts OpenXR's poses into checked [`Rigid`] transforms.
//!
//! OpenXR flags a pose as "valid" if it can be used at all, though it may only be where the device last was. It also
//! flags the pose as "tracked" if the device is being measured now.

use glam::{Quat, Vec3};
use openxr::{self as xr, ReferenceSpaceType, SpaceLocationFlags};

use super::VulkanSession;
use crate::math::Rigid;

/// How far below the eyes the floor is taken to be, in metres, if the runtime does not know where the floor is.
const ASSUMED_EYE_HEIGHT: f32 = 1.6;
/// A quaternion is not accepted as a rotation unless its length is within this much of 1.
const QUATERNION_LENGTH_TOLERANCE: f32 = 0.1;

/// The space that every pose is reported in. It is fixed to the wearer's room, and has its origin on the floor.
pub struct TrackingSpace {
    pub space: xr::Space,
    /// The type of reference space that `space` is based on.
    pub reference_type: ReferenceSpaceType,
}

impl TrackingSpace {
    /// Creates tracking space from the most suitable reference space that the runtime offers.
    pub fn new(session: &VulkanSession) -> xr::Result<Self> {
        let reference_type = choose_reference_type(&session.enumerate_reference_spaces()?);
        let floor = xr::Vector3f { x: 0.0, y: -origin_height(reference_type), z: 0.0 };
        let space =
            session.create_reference_space(reference_type, xr::Posef { position: floor, ..xr::Posef::IDENTITY })?;
        Ok(Self { space, reference_type })
    }
}

/// Chooses among the coordinate frames that the runtime offers, which OpenXR calls reference spaces.
///
/// `LOCAL_FLOOR` has its origin on the floor below where the wearer started or recentred, and `STAGE` on the floor at
/// the centre of the play area. The fallback, `LOCAL`, is not on the floor, but every runtime has it.
fn choose_reference_type(offered: &[ReferenceSpaceType]) -> ReferenceSpaceType {
    let on_floor = [ReferenceSpaceType::LOCAL_FLOOR, ReferenceSpaceType::STAGE];
    on_floor.into_iter().find(|candidate| offered.contains(candidate)).unwrap_or(ReferenceSpaceType::LOCAL)
}

/// The height in metres of a reference space's origin above the floor. `LOCAL` has its origin at the eyes.
fn origin_height(reference_type: ReferenceSpaceType) -> f32 {
    if reference_type == ReferenceSpaceType::LOCAL { ASSUMED_EYE_HEIGHT } else { 0.0 }
}

/// Converts a pose. Returns `None` if its position is not finite, or its orientation is not a rotation.
pub fn to_rigid(pose: xr::Posef) -> Option<Rigid> {
    let position = Vec3::new(pose.position.x, pose.position.y, pose.position.z);
    let rotation = Quat::from_xyzw(pose.orientation.x, pose.orientation.y, pose.orientation.z, pose.orientation.w);
    let is_well_formed = position.is_finite() && (rotation.length() - 1.0).abs() < QUATERNION_LENGTH_TOLERANCE;
    is_well_formed.then(|| Rigid::new(position, rotation.normalize()))
}

/// Converts a pose if both its position and its orientation are valid.
pub fn valid_pose(flags: SpaceLocationFlags, pose: xr::Posef) -> Option<Rigid> {
    let is_valid = flags.contains(SpaceLocationFlags::POSITION_VALID | SpaceLocationFlags::ORIENTATION_VALID);
    if is_valid { to_rigid(pose) } else { None }
}

/// Converts a pose if it is valid, and either its position or its orientation is tracked.
///
/// This accepts a controller that the cameras have lost but whose gyroscope still reports. It rejects a controller in
/// standby, whose pose is only the last that was known.
fn tracked_pose(flags: SpaceLocationFlags, pose: xr::Posef) -> Option<Rigid> {
    let is_tracked = flags.intersects(SpaceLocationFlags::POSITION_TRACKED | SpaceLocationFlags::ORIENTATION_TRACKED);
    if is_tracked { valid_pose(flags, pose) } else { None }
}

/// The pose of `space` relative to `base` at `time`, if [`valid_pose`] accepts it.
pub fn locate_valid(space: &xr::Space, base: &xr::Space, time: xr::Time) -> xr::Result<Option<Rigid>> {
    let location = space.locate(base, time)?;
    Ok(valid_pose(location.location_flags, location.pose))
}

/// The pose of `space` relative to `base` at `time`, if [`tracked_pose`] accepts it.
pub fn locate_tracked(space: &xr::Space, base: &xr::Space, time: xr::Time) -> xr::Result<Option<Rigid>> {
    let location = space.locate(base, time)?;
    Ok(tracked_pose(location.location_flags, location.pose))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_runtimes_floor_is_used_if_it_has_one() {
        use ReferenceSpaceType as Type;
        assert_eq!(choose_reference_type(&[Type::LOCAL, Type::STAGE, Type::LOCAL_FLOOR]), Type::LOCAL_FLOOR);
        assert_eq!(choose_reference_type(&[Type::LOCAL, Type::STAGE]), Type::STAGE);
        assert_eq!(choose_reference_type(&[Type::VIEW, Type::LOCAL]), Type::LOCAL);
        assert_eq!([Type::LOCAL_FLOOR, Type::STAGE, Type::LOCAL].map(origin_height), [0.0, 0.0, ASSUMED_EYE_HEIGHT]);
    }

    #[test]
    fn a_valid_pose_need_not_be_tracked_and_a_zero_quaternion_is_rejected() {
        let valid = SpaceLocationFlags::POSITION_VALID | SpaceLocationFlags::ORIENTATION_VALID;
        let pose = xr::Posef::IDENTITY;
        assert_eq!(valid_pose(valid, pose), Some(Rigid::IDENTITY));
        assert_eq!(tracked_pose(valid, pose), None);
        assert_eq!(tracked_pose(valid | SpaceLocationFlags::ORIENTATION_TRACKED, pose), Some(Rigid::IDENTITY));
        assert_eq!(valid_pose(SpaceLocationFlags::ORIENTATION_VALID, pose), None);
        assert_eq!(valid_pose(valid, xr::Posef::default()), None);
    }
}
