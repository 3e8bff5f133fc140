//! Tracking space, and poses in it.

use glam::{Quat, Vec3};
use openxr::{self as xr, ReferenceSpaceType as Kind, SpaceLocationFlags as Flags};

use super::Session;
use crate::math::Rigid;

/// How far below the eyes the floor is taken to be, where the runtime knows of none.
const ASSUMED_EYE_HEIGHT: f32 = 1.6;

/// A space with its origin on the floor.
pub fn tracking_space(session: &Session) -> xr::Result<(Kind, xr::Space)> {
    let (kind, drop) = choose(&session.enumerate_reference_spaces()?);
    let origin = xr::Posef { position: xr::Vector3f { x: 0.0, y: -drop, z: 0.0 }, ..xr::Posef::IDENTITY };
    Ok((kind, session.create_reference_space(kind, origin)?))
}

fn choose(offered: &[Kind]) -> (Kind, f32) {
    let on_floor = [Kind::LOCAL_FLOOR, Kind::STAGE].into_iter().find(|kind| offered.contains(kind));
    on_floor.map_or((Kind::LOCAL, ASSUMED_EYE_HEIGHT), |kind| (kind, 0.0))
}

pub fn rigid(pose: xr::Posef) -> Option<Rigid> {
    let (xr::Vector3f { x, y, z }, turn) = (pose.position, pose.orientation);
    let (position, rotation) = (Vec3::new(x, y, z), Quat::from_xyzw(turn.x, turn.y, turn.z, turn.w));
    (position.is_finite() && (rotation.length() - 1.0).abs() < 0.1).then(|| Rigid::new(position, rotation.normalize()))
}

/// The runtime's best guess, which may be only where the device last was.
pub fn valid(flags: Flags, pose: xr::Posef) -> Option<Rigid> {
    rigid(pose).filter(|_| flags.contains(Flags::POSITION_VALID | Flags::ORIENTATION_VALID))
}

/// A controller that the cameras have lost still reports its turning, and counts. One that sleeps does not.
pub fn tracked(flags: Flags, pose: xr::Posef) -> Option<Rigid> {
    valid(flags, pose).filter(|_| flags.intersects(Flags::POSITION_TRACKED | Flags::ORIENTATION_TRACKED))
}

/// Where `space` is in `base`, if `trust`, which is [`valid`] or [`tracked`], accepts it.
pub fn locate(
    space: &xr::Space,
    base: &xr::Space,
    time: xr::Time,
    trust: fn(Flags, xr::Posef) -> Option<Rigid>,
) -> xr::Result<Option<Rigid>> {
    space.locate(base, time).map(|location| trust(location.location_flags, location.pose))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_floor_is_the_runtimes_if_it_has_one() {
        assert_eq!(choose(&[Kind::LOCAL, Kind::STAGE, Kind::LOCAL_FLOOR]), (Kind::LOCAL_FLOOR, 0.0));
        assert_eq!(choose(&[Kind::LOCAL, Kind::STAGE]), (Kind::STAGE, 0.0));
        assert_eq!(choose(&[Kind::VIEW, Kind::LOCAL]), (Kind::LOCAL, ASSUMED_EYE_HEIGHT));
    }

    #[test]
    fn valid_is_not_tracked_and_zeros_are_no_pose() {
        let (known, pose) = (Flags::POSITION_VALID | Flags::ORIENTATION_VALID, xr::Posef::IDENTITY);
        assert_eq!((valid(known, pose), tracked(known, pose)), (Some(Rigid::IDENTITY), None));
        assert_eq!(tracked(known | Flags::ORIENTATION_TRACKED, pose), Some(Rigid::IDENTITY));
        assert_eq!(valid(Flags::ORIENTATION_VALID, pose), None);
        assert_eq!(valid(known, xr::Posef::default()), None);
    }
}
