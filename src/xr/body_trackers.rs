//! Finds and locates body trackers, through whichever extensions the runtime has.
//!
//! SteamVR offers trackers through `XR_HTCX_vive_tracker_interaction`, by role: the body part that the user has chosen
//! for each tracker in SteamVR's settings. Monado and WiVRn list them through `XR_MNDX_xdev_space`. Without any such
//! device, the joints that the headset estimates stand in for trackers.

use openxr::{self as xr, Binding, Posef};

use super::actions::profile_path;
use super::body_joints::BodyJoints;
use super::error::OptionalCalls;
use super::space::locate_tracked;
use super::xdev::XdevList;
use super::{Runtime, VulkanSession};
use crate::tracking::RawTracker;

/// SteamVR reports a tracker only if the user has given it a role. Any of these roles will do, because
/// `TrackerOffsets::assign` ignores the role, and matches each tracker to a joint by its position on the body.
const VIVE_ROLES: [&str; 17] = [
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
    "handheld_object",
    "camera",
    "keyboard",
    "left_ankle",
    "right_ankle",
    "left_wrist",
    "right_wrist",
];
/// A runtime with a revision of the extension before the third knows only this many of the roles.
const OLDER_ROLE_COUNT: usize = 13;

/// The body trackers of one session. A source is `None` if the runtime lacks or refuses its extension.
pub struct BodyTrackers {
    vive: Option<ViveTrackers>,
    xdevs: Option<XdevList>,
    /// The headset's own estimate. It is dropped once a real tracker has been seen, which it must not compete with.
    body_joints: Option<BodyJoints>,
}

impl BodyTrackers {
    /// Sets up every source. This may add an action to `action_set`, which must not be attached yet.
    pub fn new(
        runtime: &Runtime,
        session: &VulkanSession,
        action_set: &xr::ActionSet,
        optional: &OptionalCalls,
    ) -> Self {
        let body_joints = optional.check("body tracking", BodyJoints::new(runtime, session)).flatten();
        let mut trackers = Self { vive: None, xdevs: None, body_joints };
        if runtime.extensions.htcx_vive_tracker_interaction {
            let with_roles = |roles| ViveTrackers::new(session, action_set, roles);
            let vive = with_roles(&VIVE_ROLES).or_else(|_| with_roles(&VIVE_ROLES[..OLDER_ROLE_COUNT]));
            trackers.vive = optional.check("body trackers", vive);
        }
        if XdevList::is_offered(&runtime.extensions) {
            trackers.xdevs = optional.check("body trackers", XdevList::new(session));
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
    /// An id only tells one tracker from another. It comes from a SteamVR role, a Monado device's name, or a joint.
    pub fn read(
        &mut self,
        tracking_space: &xr::Space,
        time: xr::Time,
        optional: &OptionalCalls,
        poses: &mut Vec<RawTracker>,
    ) {
        poses.clear();
        let by_role = self.vive.iter().flat_map(|vive| (0..).zip(&vive.spaces));
        let listed = self.xdevs.iter().flat_map(|list| &list.trackers).map(|tracker| (tracker.id, &tracker.space));
        for (id, space) in by_role.chain(listed) {
            let pose = optional.check("body trackers", locate_tracked(space, tracking_space, time)).flatten();
            poses.extend(pose.map(|pose| RawTracker { id, pose }));
        }
        if !poses.is_empty() {
            self.body_joints = None;
        }
        if let Some(joints) = &self.body_joints {
            optional.check("body tracking", joints.read(tracking_space, time, poses));
        }
    }

    /// Whether the poses come from the headset's own estimate, and not from devices.
    pub fn are_estimated(&self) -> bool {
        self.body_joints.is_some()
    }
}

/// The trackers that SteamVR offers by role.
struct ViveTrackers {
    /// The pose action that the spaces were created from. They can be located only while it exists.
    _action: xr::Action<Posef>,
    /// One space for each role, in the order of [`VIVE_ROLES`].
    spaces: Vec<xr::Space>,
}

impl ViveTrackers {
    /// Creates one pose action, binds it to each of `roles`, and creates a space for each role.
    fn new(session: &VulkanSession, action_set: &xr::ActionSet, roles: &[&str]) -> xr::Result<Self> {
        let instance = session.instance();
        let subaction_paths = role_paths(instance, roles, "")?;
        let action = action_set.create_action("tracker", "Body tracker", &subaction_paths)?;

        let pose_paths = role_paths(instance, roles, "/input/grip/pose")?;
        let bindings: Vec<_> = pose_paths.into_iter().map(|path| Binding::new(&action, path)).collect();
        instance.suggest_interaction_profile_bindings(profile_path(instance, "htc/vive_tracker_htcx")?, &bindings)?;

        let mut spaces = Vec::new();
        for path in subaction_paths {
            spaces.push(action.create_space(session, path, Posef::IDENTITY)?);
        }
        Ok(Self { _action: action, spaces })
    }
}

/// Looks up the path of each of `roles`, with `suffix` appended.
fn role_paths(instance: &xr::Instance, roles: &[&str], suffix: &str) -> xr::Result<Vec<xr::Path>> {
    let path_of = |role| instance.string_to_path(&format!("/user/vive_tracker_htcx/role/{role}{suffix}"));
    roles.iter().map(path_of).collect()
}
