//! Actions, their bindings, and their values as the script's inputs give them.

use std::collections::HashMap;

use openxr_sys::{self as xr, Handle, Result as Code};

use crate::ffi::{read_text, slice};
use crate::registry::{self, GAZE_PATH, GAZE_PROFILE, HANDS, TRACKER_PREFIX, TRACKER_PROFILE, TRACKER_ROLES};
use crate::runtime::{Outcome, Runtime};
use crate::{HandScript, JournalEntry};

/// How many tracker roles the first revision of their extension has.
const OLDER_ROLE_COUNT: usize = 13;

const PROFILE_PREFIX: &str = "/interaction_profiles/";

#[derive(Default)]
pub struct Actions {
    /// The name and the type of each action, by its handle.
    declared: HashMap<u64, (String, xr::ActionType)>,
    /// For each interaction profile, the handles of actions and the paths that they are bound to.
    bindings: HashMap<String, Vec<(u64, String)>>,
    is_attached: bool,
    /// The hands as they were at the last sync that had focus.
    synced_hands: [HandScript; 2],
}

entry_points! {
    fn xrCreateActionSet(runtime, _instance: xr::Instance, _info: &xr::ActionSetCreateInfo, out: &mut xr::ActionSet) {
        *out = xr::ActionSet::from_raw(runtime.new_handle());
        Ok(())
    }

    fn xrDestroyActionSet(runtime, _set: xr::ActionSet) {
        runtime.instance.actions = Actions::default();
        Ok(())
    }

    fn xrCreateAction(runtime, _set: xr::ActionSet, info: &xr::ActionCreateInfo, out: &mut xr::Action) {
        runtime.require_attached(false)?;
        let name = read_text(info.action_name.as_ptr());
        let is_new = runtime.instance.actions.declared.values().all(|(other, _)| *other != name);
        runtime.require(is_new, Code::ERROR_NAME_DUPLICATED, "repeats a name")?;
        *out = xr::Action::from_raw(runtime.new_handle());
        runtime.instance.actions.declared.insert(out.into_raw(), (name, info.action_type));
        Ok(())
    }

    fn xrDestroyAction(runtime, action: xr::Action) {
        runtime.instance.actions.declared.remove(&action.into_raw());
        Ok(())
    }

    fn xrSuggestInteractionProfileBindings(runtime, _instance: xr::Instance, info: &xr::InteractionProfileSuggestedBinding) {
        runtime.require_attached(false)?;
        let profile = runtime.path_text(info.interaction_profile).replace(PROFILE_PREFIX, "");
        let suggested = slice(info.suggested_bindings, info.count_suggested_bindings);
        let bindings: Vec<_> = suggested.iter().map(|one| (one.action.into_raw(), runtime.path_text(one.binding))).collect();
        let paths: Vec<String> = bindings.iter().map(|(_, path)| path.clone()).collect();
        for path in &paths {
            runtime.check_path(&profile, path)?;
        }
        runtime.instance.actions.bindings.insert(profile.clone(), bindings);
        runtime.note(JournalEntry::Bindings { profile, paths });
        Ok(())
    }

    fn xrAttachSessionActionSets(runtime, _session: xr::Session, _info: &xr::SessionActionSetsAttachInfo) {
        runtime.require_attached(false)?;
        runtime.instance.actions.is_attached = true;
        Ok(())
    }

    fn xrSyncActions(runtime, _session: xr::Session, _info: &xr::ActionsSyncInfo) {
        runtime.require_attached(true)?;
        if !runtime.is_focused() {
            return Err(Code::SESSION_NOT_FOCUSED);
        }
        runtime.instance.actions.synced_hands = runtime.world().hands.clone();
        Ok(())
    }

    fn xrGetCurrentInteractionProfile(runtime, _session: xr::Session, hand: xr::Path, out: &mut xr::InteractionProfileState) {
        runtime.require_attached(true)?;
        let side = side_of(&runtime.path_text(hand)).filter(|_| !runtime.world().is_profile_null);
        let profile = side.and_then(|side| runtime.current_profile(side));
        out.interaction_profile = profile.map_or(xr::Path::NULL, |name| runtime.path(&format!("{PROFILE_PREFIX}{name}")));
        Ok(())
    }

    fn xrGetActionStateBoolean(runtime, _session: xr::Session, info: &xr::ActionStateGetInfo, out: &mut xr::ActionStateBoolean) {
        let value = runtime.read_action(info, xr::ActionType::BOOLEAN_INPUT, "")?;
        out.is_active = value.is_some().into();
        out.current_state = value.is_some_and(|value| value > 0.5).into();
        Ok(())
    }

    fn xrGetActionStateFloat(runtime, _session: xr::Session, info: &xr::ActionStateGetInfo, out: &mut xr::ActionStateFloat) {
        let value = runtime.read_action(info, xr::ActionType::FLOAT_INPUT, "")?;
        out.is_active = value.is_some().into();
        out.current_state = value.unwrap_or(0.0);
        Ok(())
    }

    fn xrGetActionStateVector2f(runtime, _session: xr::Session, info: &xr::ActionStateGetInfo, out: &mut xr::ActionStateVector2f) {
        let x = runtime.read_action(info, xr::ActionType::VECTOR2F_INPUT, "/x")?;
        let y = runtime.read_action(info, xr::ActionType::VECTOR2F_INPUT, "/y")?;
        out.is_active = x.is_some().into();
        out.current_state = xr::Vector2f { x: x.unwrap_or(0.0), y: y.unwrap_or(0.0) };
        Ok(())
    }

    fn xrGetActionStatePose(runtime, _session: xr::Session, info: &xr::ActionStateGetInfo, out: &mut xr::ActionStatePose) {
        out.is_active = runtime.read_action(info, xr::ActionType::POSE_INPUT, "")?.is_some().into();
        Ok(())
    }

    fn xrApplyHapticFeedback(runtime, _session: xr::Session, info: &xr::HapticActionInfo, _pulse: &xr::HapticBaseHeader) {
        runtime.require_type(info.action, xr::ActionType::VIBRATION_OUTPUT)?;
        let paths = runtime.bound_paths(info.action.into_raw(), &runtime.path_text(info.subaction_path));
        for side in paths.iter().filter_map(|path| side_of(path)) {
            runtime.note(JournalEntry::Vibration { step: runtime.step_index, side });
        }
        Ok(())
    }
}

/// The side of the hand that `path` is under, if it is under one.
pub fn side_of(path: &str) -> Option<usize> {
    HANDS.iter().position(|hand| path.starts_with(hand))
}

impl Runtime {
    fn require_attached(&mut self, should_be: bool) -> Outcome {
        let is_attached = self.instance.actions.is_attached;
        if should_be {
            self.require(is_attached, Code::ERROR_ACTIONSET_NOT_ATTACHED, "comes before the actions are attached")
        } else {
            self.require(!is_attached, Code::ERROR_ACTIONSETS_ALREADY_ATTACHED, "comes after the actions are attached")
        }
    }

    fn require_type(&mut self, action: xr::Action, wanted: xr::ActionType) -> Outcome {
        self.require_attached(true)?;
        let (_, declared) = self.instance.actions.declared[&action.into_raw()];
        self.require(declared == wanted, Code::ERROR_ACTION_TYPE_MISMATCH, "is given an action of another type")
    }

    /// Fails unless `path` can be bound in `profile`.
    fn check_path(&mut self, profile: &str, path: &str) -> Outcome {
        let is_known = match profile {
            GAZE_PROFILE => self.has_extension("XR_EXT_eye_gaze_interaction") && path == GAZE_PATH,
            TRACKER_PROFILE => {
                let role =
                    TRACKER_ROLES.iter().position(|role| path == format!("{TRACKER_PREFIX}{role}/input/grip/pose"));
                // A program can only find out by trying that the newer roles are unknown.
                if self.script.has_older_tracker_roles && role.is_some_and(|index| index >= OLDER_ROLE_COUNT) {
                    return Err(Code::ERROR_PATH_UNSUPPORTED);
                }
                self.has_extension("XR_HTCX_vive_tracker_interaction") && role.is_some()
            }
            _ => registry::controller_paths(profile).is_some_and(|paths| {
                paths.extension.is_none_or(|name| self.has_extension(name))
                    && paths.contains(path, self.has_extension("XR_EXT_palm_pose"))
            }),
        };
        self.require(is_known, Code::ERROR_PATH_UNSUPPORTED, &format!("binds {path}, which {profile} lacks"))
    }

    /// The best of the profiles that the hand can be presented as and that the program has bindings for.
    fn current_profile(&self, side: usize) -> Option<String> {
        let chosen = self.script.controllers.as_deref();
        let candidates = match chosen {
            _ if self.world().hands[side].is_bare => self.behaviour.bare_hands,
            Some(_) => chosen.as_slice(),
            None => self.behaviour.controllers,
        };
        candidates.iter().find(|&&name| self.instance.actions.bindings.contains_key(name)).map(|&name| name.to_owned())
    }

    /// The paths under `subaction_path` that drive `action` now.
    pub fn bound_paths(&self, action: u64, subaction_path: &str) -> Vec<String> {
        if !self.is_focused() && !self.behaviour.latches_input {
            return Vec::new();
        }
        let mut paths = Vec::new();
        for (profile, bindings) in &self.instance.actions.bindings {
            let is_in_use =
                |path: &str| side_of(path).is_none_or(|side| self.current_profile(side).as_ref() == Some(profile));
            let own = bindings
                .iter()
                .filter(|(bound, path)| *bound == action && path.starts_with(subaction_path) && is_in_use(path));
            paths.extend(own.map(|(_, path)| path.clone()));
        }
        paths
    }

    /// The strongest of the inputs that an action is bound to, with `suffix` added to their paths. Returns `None` if
    /// the action is inactive.
    fn read_action(
        &mut self,
        info: &xr::ActionStateGetInfo,
        ty: xr::ActionType,
        suffix: &str,
    ) -> Result<Option<f32>, Code> {
        self.require_type(info.action, ty)?;
        let value_at = |path: &String| {
            let (_, input) = path.split_once("/input/")?;
            let inputs = &self.instance.actions.synced_hands[side_of(path)?].inputs;
            Some(inputs.get(&format!("{input}{suffix}")).copied().unwrap_or(0.0))
        };
        let paths = self.bound_paths(info.action.into_raw(), &self.path_text(info.subaction_path));
        Ok(paths.iter().filter_map(value_at).max_by(|a, b| a.abs().total_cmp(&b.abs())))
    }
}
