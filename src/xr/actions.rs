//! Creates the program's OpenXR actions, and suggests bindings for them on each supported controller.
//!
//! OpenXR does not expose buttons directly. A program declares actions, such as "squeeze", and suggests which input of
//! each controller should drive each action. The runtime or the user may bind them differently.

use openxr::{self as xr, Action, Binding};

use super::bindings::{HandControl, InteractionProfile, PROFILES};
use super::error::OptionalCalls;
use super::{HAND_PATHS, Runtime};
use crate::tracking::Controller;

/// The actions of the controllers and the eye tracker. Every action but `gaze` serves both hands.
///
/// Each action from `trigger` to `thumb_touch` reads the [`HandControl`] of the same name.
pub struct InputActions {
    pub set: xr::ActionSet,
    /// The subaction paths of the left and right hands, which choose the hand that an action is read for.
    pub hand_paths: [xr::Path; 2],
    /// The pose of the hand around the controller's handle.
    pub grip: Action<xr::Posef>,
    /// The pose that points, along its -Z, where the controller points.
    pub aim: Action<xr::Posef>,
    /// The pose of the palm. It is bound only if the runtime has `XR_EXT_palm_pose`.
    pub palm: Action<xr::Posef>,
    /// The pose that points, along its -Z, where the eyes look. It is bound only if the headset tracks the eyes.
    pub gaze: Action<xr::Posef>,
    pub trigger: Action<f32>,
    pub squeeze: Action<f32>,
    pub stick: Action<xr::Vector2f>,
    pub stick_click: Action<bool>,
    pub primary: Action<bool>,
    pub secondary: Action<bool>,
    pub menu: Action<bool>,
    pub trigger_touch: Action<bool>,
    pub thumb_touch: Action<bool>,
    /// The output that vibrates a controller.
    pub haptic: Action<xr::Haptic>,
}

impl InputActions {
    /// Creates the actions and suggests their bindings. The caller must then attach `set` to a session.
    pub fn new(runtime: &Runtime, optional: &OptionalCalls) -> xr::Result<Self> {
        let instance = &runtime.instance;
        let set = instance.create_action_set("avatar", "Avatar", 0)?;
        let hand_paths = [instance.string_to_path(HAND_PATHS[0])?, instance.string_to_path(HAND_PATHS[1])?];
        let actions = Self {
            grip: set.create_action("grip", "Hand", &hand_paths)?,
            aim: set.create_action("aim", "Pointer", &hand_paths)?,
            palm: set.create_action("palm", "Palm", &hand_paths)?,
            gaze: set.create_action("gaze", "Gaze", &[])?,
            trigger: set.create_action("trigger", "Trigger", &hand_paths)?,
            squeeze: set.create_action("squeeze", "Squeeze", &hand_paths)?,
            stick: set.create_action("stick", "Walk or turn", &hand_paths)?,
            stick_click: set.create_action("stick_click", "Stick click", &hand_paths)?,
            primary: set.create_action("primary", "Primary button", &hand_paths)?,
            secondary: set.create_action("secondary", "Secondary button", &hand_paths)?,
            menu: set.create_action("menu", "Menu", &hand_paths)?,
            trigger_touch: set.create_action("trigger_touch", "Finger on the trigger", &hand_paths)?,
            thumb_touch: set.create_action("thumb_touch", "Thumb down", &hand_paths)?,
            haptic: set.create_action("haptic", "Vibration", &hand_paths)?,
            set,
            hand_paths,
        };
        actions.suggest_controller_bindings(runtime);
        if runtime.capabilities.eye_gaze {
            optional.check("eye gaze", actions.suggest_gaze_binding(instance));
        }
        Ok(actions)
    }

    /// Suggests bindings for every controller that the runtime knows. A refusal is only a warning, so that the other
    /// controllers still work.
    fn suggest_controller_bindings(&self, runtime: &Runtime) {
        for profile in PROFILES.iter().filter(|profile| (profile.is_supported)(&runtime.extensions)) {
            // One unknown path makes the runtime refuse the whole profile, so a refusal is retried without the palm.
            if runtime.extensions.ext_palm_pose && self.suggest_profile(&runtime.instance, profile, true).is_ok() {
                continue;
            }
            if let Err(error) = self.suggest_profile(&runtime.instance, profile, false) {
                tracing::warn!("the runtime refuses the bindings for {}: {error}", profile.path);
            }
        }
    }

    /// Suggests the bindings of both hands for one kind of controller.
    fn suggest_profile(
        &self,
        instance: &xr::Instance,
        profile: &InteractionProfile,
        with_palm: bool,
    ) -> xr::Result<()> {
        let mut bindings = Vec::new();
        for (side, hand) in HAND_PATHS.into_iter().enumerate() {
            let input_path = |path: &str| instance.string_to_path(&format!("{hand}/input/{path}"));
            bindings.push(Binding::new(&self.grip, input_path("grip/pose")?));
            bindings.push(Binding::new(&self.aim, input_path("aim/pose")?));
            if profile.controller != Controller::BareHand {
                bindings.push(Binding::new(&self.haptic, instance.string_to_path(&format!("{hand}/output/haptic"))?));
            }
            if with_palm {
                bindings.push(Binding::new(&self.palm, input_path("palm_ext/pose")?));
            }
            for (control, path) in profile.inputs(side) {
                bindings.push(self.bind(control, input_path(path)?));
            }
        }
        instance.suggest_interaction_profile_bindings(profile_path(instance, profile.path)?, &bindings)
    }

    /// Suggests the binding for the eye tracker.
    fn suggest_gaze_binding(&self, instance: &xr::Instance) -> xr::Result<()> {
        let binding = Binding::new(&self.gaze, instance.string_to_path("/user/eyes_ext/input/gaze_ext/pose")?);
        let profile = profile_path(instance, "ext/eye_gaze_interaction")?;
        instance.suggest_interaction_profile_bindings(profile, &[binding])
    }

    /// Binds the action that stands for `control` to the input at `path`.
    fn bind(&self, control: HandControl, path: xr::Path) -> Binding<'_> {
        match control {
            HandControl::Trigger => Binding::new(&self.trigger, path),
            HandControl::Squeeze => Binding::new(&self.squeeze, path),
            HandControl::Stick => Binding::new(&self.stick, path),
            HandControl::StickClick => Binding::new(&self.stick_click, path),
            HandControl::Primary => Binding::new(&self.primary, path),
            HandControl::Secondary => Binding::new(&self.secondary, path),
            HandControl::Menu => Binding::new(&self.menu, path),
            HandControl::TriggerTouch => Binding::new(&self.trigger_touch, path),
            HandControl::ThumbTouch => Binding::new(&self.thumb_touch, path),
        }
    }
}

/// Looks up the full path of an interaction profile, given its part below `/interaction_profiles/`.
pub fn profile_path(instance: &xr::Instance, profile: &str) -> xr::Result<xr::Path> {
    instance.string_to_path(&format!("/interaction_profiles/{profile}"))
}
