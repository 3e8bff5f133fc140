//! Spaces, and where the script has each.

use glam::Vec3;
use openxr_sys::{self as xr, Handle, ReferenceSpaceType, Result as Code};

use crate::actions::side_of;
use crate::ffi::{list, location};
use crate::registry::{GAZE_PATH, TRACKER_PREFIX};
use crate::runtime::Runtime;
use crate::{Palm, Pose};

/// How high the origin of the `LOCAL` reference space is.
const LOCAL_HEIGHT: f32 = 1.6;

pub enum Space {
    Reference {
        kind: ReferenceSpaceType,
        offset: Pose,
    },
    Action {
        action: u64,
        subaction_path: String,
    },
    /// A body tracker, by its serial number.
    Device(String),
}

entry_points! {
    fn xrEnumerateReferenceSpaces(runtime, _session: xr::Session, capacity: u32, count: *mut u32, out: *mut ReferenceSpaceType) {
        list(&runtime.reference_spaces(), capacity, count, out)
    }

    fn xrCreateReferenceSpace(runtime, _session: xr::Session, info: &xr::ReferenceSpaceCreateInfo, out: &mut xr::Space) {
        let kind = info.reference_space_type;
        let is_offered = runtime.reference_spaces().contains(&kind);
        runtime.require(is_offered, Code::ERROR_REFERENCE_SPACE_UNSUPPORTED, "asks for a space that is not offered")?;
        *out = runtime.add_space(Space::Reference { kind, offset: info.pose_in_reference_space.into() });
        Ok(())
    }

    fn xrCreateActionSpace(runtime, _session: xr::Session, info: &xr::ActionSpaceCreateInfo, out: &mut xr::Space) {
        let subaction_path = runtime.path_text(info.subaction_path);
        *out = runtime.add_space(Space::Action { action: info.action.into_raw(), subaction_path });
        Ok(())
    }

    fn xrDestroySpace(runtime, space: xr::Space) {
        runtime.session().spaces.remove(&space.into_raw());
        Ok(())
    }

    fn xrLocateSpace(runtime, space: xr::Space, base: xr::Space, time: xr::Time, out: &mut xr::SpaceLocation) {
        runtime.require_time(time)?;
        if runtime.bound_path(space).is_some_and(|path| path == GAZE_PATH) {
            runtime.fail_if_scripted("gaze")?;
        }
        let pose = runtime.locate(base).zip(runtime.locate(space)).map(|(base, pose)| base.inverse() * pose);
        (out.location_flags, out.pose) = location(pose);
        Ok(())
    }
}

impl Runtime {
    fn reference_spaces(&self) -> Vec<ReferenceSpaceType> {
        let local_floor = self.has_extension("XR_EXT_local_floor").then_some(ReferenceSpaceType::LOCAL_FLOOR);
        [ReferenceSpaceType::VIEW, ReferenceSpaceType::LOCAL, ReferenceSpaceType::STAGE]
            .into_iter()
            .chain(local_floor)
            .collect()
    }

    pub fn add_space(&mut self, space: Space) -> xr::Space {
        let handle = self.new_handle();
        self.session().spaces.insert(handle, space);
        xr::Space::from_raw(handle)
    }

    /// The path that drives an action's space now, if any does.
    fn bound_path(&self, space: xr::Space) -> Option<String> {
        match &self.instance.session.as_ref()?.spaces[&space.into_raw()] {
            Space::Action { action, subaction_path } => self.bound_paths(*action, subaction_path).pop(),
            _ => None,
        }
    }

    /// The pose of `space` relative to the floor, or `None` if it is not tracked.
    pub fn locate(&self, space: xr::Space) -> Option<Pose> {
        let world = self.world();
        match self.instance.session.as_ref()?.spaces[&space.into_raw()] {
            Space::Reference { kind: ReferenceSpaceType::VIEW, offset } => Some(world.head * offset),
            Space::Reference { kind: ReferenceSpaceType::LOCAL, offset } => {
                Some(Pose::at(0.0, LOCAL_HEIGHT, 0.0) * offset)
            }
            Space::Reference { offset, .. } => Some(offset),
            Space::Device(ref serial) => world.trackers.get(serial).copied(),
            Space::Action { .. } => self.locate_path(&self.bound_path(space)?),
        }
    }

    fn locate_path(&self, path: &str) -> Option<Pose> {
        let world = self.world();
        if path == GAZE_PATH {
            return Some(world.head * Pose::new(Vec3::ZERO, world.gaze?));
        }
        if let Some(role_and_input) = path.strip_prefix(TRACKER_PREFIX) {
            return world.trackers.get(role_and_input.split('/').next()?).copied();
        }
        let side = side_of(path)?;
        let hand = &world.hands[side];
        match hand.palm {
            Palm::Usual if path.contains("palm") => {
                let Pose { position, rotation } = self.behaviour.palm;
                Some(hand.grip? * Pose::new(if side == 0 { position.with_x(-position.x) } else { position }, rotation))
            }
            Palm::NeverValid if path.contains("palm") => None,
            _ => hand.grip,
        }
    }
}
