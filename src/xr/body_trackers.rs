//! Finds and locates body trackers, through whichever of two extensions the runtime has.
//!
//! SteamVR offers trackers through `XR_HTCX_vive_tracker_interaction`, by role: the body part that the user has chosen
//! for each tracker in SteamVR's settings. Monado and WiVRn list them through `XR_MNDX_xdev_space`. Trackers are
//! optional, so a failure here only leaves them out and never stops the program.

use openxr::{self as xr, Binding, Posef};

use super::actions::profile_path;
use super::space::locate_tracked;
use super::xdev::XdevList;
use super::{Runtime, VulkanSession};
use crate::tracking::RawTracker;

/// SteamVR reports a tracker only if the user has given it a role. Any of these roles will do, because
/// `TrackerOffsets::assign` ignores the role, and matches each tracker to a joint by its position on the body.
const VIVE_ROLES: [&str; 10] = [
    "waist",
    "chest",
    "left_foot",
    "right_foot",
    "left_knee",
    "right_knee",
    "left_elbow",
    "right_elbow",
    "left_shoulder",
    "right_shoulder",
];

/// The body trackers of one session. A field is `None` if the runtime lacks or refuses its extension.
pub struct BodyTrackers {
    vive: Option<ViveTrackers>,
    xdevs: Option<XdevList>,
}

impl BodyTrackers {
    /// Sets up both kinds of tracker. This may add an action to `action_set`, which must not be attached yet.
    pub fn new(runtime: &Runtime, session: &VulkanSession, action_set: &xr::ActionSet) -> Self {
        let warn = |error: &xr::sys::Result| {
            tracing::warn!("going on without body trackers, which the runtime refuses: {error}")
        };
        let mut trackers = Self { vive: None, xdevs: None };
        if runtime.extensions.htcx_vive_tracker_interaction {
            trackers.vive = ViveTrackers::new(session, action_set).inspect_err(warn).ok();
        }
        if XdevList::is_offered(&runtime.extensions) {
            trackers.xdevs = XdevList::new(session).inspect_err(warn).ok();
        }
        trackers
    }

    /// Lists the devices of `XR_MNDX_xdev_space` again, to find trackers that have been switched on since the last
    /// list. SteamVR's trackers need no refresh, because every role has an `xr::Space` from the start, whether or not a
    /// tracker has that role.
    pub fn refresh(&mut self, session: &VulkanSession) {
        if let Some(list) = &mut self.xdevs
            && let Ok(new_list) = XdevList::new(session)
        {
            *list = new_list;
        }
    }

    /// Replaces the contents of `poses` with the id and pose of each tracker that is tracked at `time`.
    ///
    /// An id only tells one tracker from another. It is the index of a SteamVR role, or a hash for a Monado device.
    pub fn read(&self, tracking_space: &xr::Space, time: xr::Time, poses: &mut Vec<RawTracker>) {
        poses.clear();
        let mut add_if_tracked = |id: u64, space: &xr::Space| {
            if let Ok(Some(pose)) = locate_tracked(space, tracking_space, time) {
                poses.push(RawTracker { id, pose });
            }
        };
        if let Some(vive) = &self.vive {
            for (role_index, space) in vive.spaces.iter().enumerate() {
                add_if_tracked(role_index as u64, space);
            }
        }
        if let Some(xdevs) = &self.xdevs {
            for tracker in &xdevs.trackers {
                add_if_tracked(tracker.id, &tracker.space);
            }
        }
    }
}

/// The trackers that SteamVR offers by role.
struct ViveTrackers {
    /// The pose action that the spaces were created from. They can be located only while it exists.
    _action: xr::Action<Posef>,
    /// One space for each of [`VIVE_ROLES`].
    spaces: Vec<xr::Space>,
}

impl ViveTrackers {
    /// Creates one pose action, binds it to every role, and creates a space for each role.
    fn new(session: &VulkanSession, action_set: &xr::ActionSet) -> xr::Result<Self> {
        let instance = session.instance();
        let subaction_paths = role_paths(instance, "")?;
        let action = action_set.create_action("tracker", "Body tracker", &subaction_paths)?;

        let pose_paths = role_paths(instance, "/input/grip/pose")?;
        let bindings: Vec<_> = pose_paths.into_iter().map(|path| Binding::new(&action, path)).collect();
        instance.suggest_interaction_profile_bindings(profile_path(instance, "htc/vive_tracker_htcx")?, &bindings)?;

        let mut spaces = Vec::new();
        for path in subaction_paths {
            spaces.push(action.create_space(session, path, Posef::IDENTITY)?);
        }
        Ok(Self { _action: action, spaces })
    }
}

/// Looks up the path of each of [`VIVE_ROLES`], with `suffix` appended.
fn role_paths(instance: &xr::Instance, suffix: &str) -> xr::Result<Vec<xr::Path>> {
    let path_of = |role| instance.string_to_path(&format!("/user/vive_tracker_htcx/role/{role}{suffix}"));
    VIVE_ROLES.into_iter().map(path_of).collect()
}
