//! Body trackers. No failure here may stop the program, so each is a warning and leaves the trackers out.

use openxr::{self as xr, Binding, Posef};

use super::actions::profile_path;
use super::space::{locate, tracked};
use super::xdev::XdevList;
use super::{Runtime, Session};
use crate::tracking::RawTracker;

/// SteamVR shows a tracker only under a role. Which one it was given does not matter, as its place on the body decides.
const ROLES: [&str; 10] = [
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

pub struct Trackers {
    /// The action keeps its spaces alive.
    roles: Option<(xr::Action<Posef>, Vec<xr::Space>)>,
    xdevs: Option<XdevList>,
}

impl Trackers {
    /// `set` must not have been attached yet.
    pub fn new(runtime: &Runtime, session: &Session, set: &xr::ActionSet) -> Self {
        let warn = |error: &xr::sys::Result| {
            tracing::warn!("going on without body trackers, which the runtime refuses: {error}")
        };
        let roles = runtime.extensions.htcx_vive_tracker_interaction.then(|| by_role(session, set));
        let xdevs = XdevList::is_offered(&runtime.extensions).then(|| XdevList::new(session));
        Self {
            roles: roles.and_then(|roles| roles.inspect_err(warn).ok()),
            xdevs: xdevs.and_then(|list| list.inspect_err(warn).ok()),
        }
    }

    /// Looks again for trackers that have been switched on.
    pub fn refresh(&mut self, session: &Session) {
        if let Some(list) = &mut self.xdevs
            && let Ok(fresh) = XdevList::new(session)
        {
            *list = fresh;
        }
    }

    /// Replaces `found` with the trackers that are tracked now.
    pub fn read(&self, base: &xr::Space, time: xr::Time, found: &mut Vec<RawTracker>) {
        let roles = (0..).zip(self.roles.iter().flat_map(|(_, spaces)| spaces));
        let spaces = roles.chain(self.xdevs.iter().flat_map(|list| list.spaces.iter().map(|(id, space)| (*id, space))));
        found.clear();
        found.extend(spaces.filter_map(|(id, space)| Some((id, locate(space, base, time, tracked).ok()??))));
    }
}

fn by_role(session: &Session, set: &xr::ActionSet) -> xr::Result<(xr::Action<Posef>, Vec<xr::Space>)> {
    let instance = session.instance();
    let paths = |ending: &str| -> xr::Result<Vec<xr::Path>> {
        ROLES
            .iter()
            .map(|role| instance.string_to_path(&format!("/user/vive_tracker_htcx/role/{role}{ending}")))
            .collect()
    };
    let users = paths("")?;
    let action = set.create_action("tracker", "Body tracker", &users)?;
    let bindings: Vec<_> = paths("/input/grip/pose")?.into_iter().map(|path| Binding::new(&action, path)).collect();
    instance.suggest_interaction_profile_bindings(profile_path(instance, "htc/vive_tracker_htcx")?, &bindings)?;
    let spaces =
        users.into_iter().map(|user| action.create_space(session, user, Posef::IDENTITY)).collect::<xr::Result<_>>()?;
    Ok((action, spaces))
}
