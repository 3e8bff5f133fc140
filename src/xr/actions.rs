//! Our OpenXR actions, and the bindings that we suggest for them.

use openxr::{self as xr, Action, Binding};

use super::bindings::{Control, PROFILES, Profile};
use super::{Runtime, SIDES};

/// Each but `gaze` serves both hands.
pub struct Actions {
    pub set: xr::ActionSet,
    pub sides: [xr::Path; 2],
    pub grip: Action<xr::Posef>,
    pub aim: Action<xr::Posef>,
    pub palm: Action<xr::Posef>,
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
    pub haptic: Action<xr::Haptic>,
}

impl Actions {
    pub fn new(runtime: &Runtime) -> xr::Result<Self> {
        let instance = &runtime.instance;
        let set = instance.create_action_set("avatar", "Avatar", 0)?;
        let sides = [instance.string_to_path(SIDES[0])?, instance.string_to_path(SIDES[1])?];
        let actions = Self {
            grip: set.create_action("grip", "Hand", &sides)?,
            aim: set.create_action("aim", "Pointer", &sides)?,
            palm: set.create_action("palm", "Palm", &sides)?,
            gaze: set.create_action("gaze", "Gaze", &[])?,
            trigger: set.create_action("trigger", "Trigger", &sides)?,
            squeeze: set.create_action("squeeze", "Squeeze", &sides)?,
            stick: set.create_action("stick", "Walk or turn", &sides)?,
            stick_click: set.create_action("stick_click", "Stick click", &sides)?,
            primary: set.create_action("primary", "Primary button", &sides)?,
            secondary: set.create_action("secondary", "Secondary button", &sides)?,
            menu: set.create_action("menu", "Menu", &sides)?,
            trigger_touch: set.create_action("trigger_touch", "Finger on the trigger", &sides)?,
            thumb_touch: set.create_action("thumb_touch", "Thumb down", &sides)?,
            haptic: set.create_action("haptic", "Vibration", &sides)?,
            set,
            sides,
        };
        // A runtime that refuses one profile must not cost us the others.
        for profile in PROFILES.iter().filter(|profile| (profile.offered)(&runtime.extensions)) {
            let with_palm = runtime.extensions.ext_palm_pose && actions.suggest(instance, profile, true).is_ok();
            if !with_palm && let Err(error) = actions.suggest(instance, profile, false) {
                tracing::warn!("the runtime refuses the bindings for {}: {error}", profile.path);
            }
        }
        if runtime.extensions.ext_eye_gaze_interaction {
            let binding = Binding::new(&actions.gaze, instance.string_to_path("/user/eyes_ext/input/gaze_ext/pose")?);
            let profile = profile_path(instance, "ext/eye_gaze_interaction")?;
            if let Err(error) = instance.suggest_interaction_profile_bindings(profile, &[binding]) {
                tracing::warn!("the runtime refuses the binding for eye gaze: {error}");
            }
        }
        Ok(actions)
    }

    fn suggest(&self, instance: &xr::Instance, profile: &Profile, palm: bool) -> xr::Result<()> {
        let mut bindings = Vec::new();
        for (side, hand) in SIDES.into_iter().enumerate() {
            let input = |path: &str| instance.string_to_path(&format!("{hand}/input/{path}"));
            bindings.push(Binding::new(&self.grip, input("grip/pose")?));
            bindings.push(Binding::new(&self.aim, input("aim/pose")?));
            bindings.push(Binding::new(&self.haptic, instance.string_to_path(&format!("{hand}/output/haptic"))?));
            if palm {
                bindings.push(Binding::new(&self.palm, input("palm_ext/pose")?));
            }
            for (control, path) in profile.inputs(side) {
                bindings.push(self.bind(control, input(path)?));
            }
        }
        instance.suggest_interaction_profile_bindings(profile_path(instance, profile.path)?, &bindings)
    }

    fn bind(&self, control: Control, path: xr::Path) -> Binding<'_> {
        match control {
            Control::Trigger => Binding::new(&self.trigger, path),
            Control::Squeeze => Binding::new(&self.squeeze, path),
            Control::Stick => Binding::new(&self.stick, path),
            Control::StickClick => Binding::new(&self.stick_click, path),
            Control::Primary => Binding::new(&self.primary, path),
            Control::Secondary => Binding::new(&self.secondary, path),
            Control::Menu => Binding::new(&self.menu, path),
            Control::TriggerTouch => Binding::new(&self.trigger_touch, path),
            Control::ThumbTouch => Binding::new(&self.thumb_touch, path),
        }
    }
}

pub fn profile_path(instance: &xr::Instance, profile: &str) -> xr::Result<xr::Path> {
    instance.string_to_path(&format!("/interaction_profiles/{profile}"))
}
