//! A table of the supported controllers, which says where each control is on each of them.
//!
//! OpenXR calls a kind of controller an interaction profile, and names each of its buttons and axes by a path.

use openxr::ExtensionSet;

use crate::tracking::Controller;

/// A button, axis or touch sensor that the program reads, whatever the controller. Each has one OpenXR action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HandControl {
    Trigger,
    /// The grip button, under the middle finger.
    Squeeze,
    /// The thumbstick, or the trackpad on a controller without one.
    Stick,
    StickClick,
    /// The A or X button.
    Primary,
    /// The B or Y button.
    Secondary,
    Menu,
    /// Whether a finger rests on the trigger.
    TriggerTouch,
    /// Whether the thumb rests on any of the sensors that are bound to this control.
    ThumbTouch,
}

/// Ties a control to an input of a controller.
struct ControlBinding {
    control: HandControl,
    /// The input's path below `input/`, on the left and right controllers. `None` where a controller lacks the input.
    paths: [Option<&'static str>; 2],
}

const fn both_hands(control: HandControl, path: &'static str) -> ControlBinding {
    ControlBinding { control, paths: [Some(path), Some(path)] }
}

const fn per_hand(control: HandControl, left: &'static str, right: &'static str) -> ControlBinding {
    ControlBinding { control, paths: [Some(left), Some(right)] }
}

const fn left_hand_only(control: HandControl, path: &'static str) -> ControlBinding {
    ControlBinding { control, paths: [Some(path), None] }
}

/// One kind of controller, and its bindings.
pub struct InteractionProfile {
    /// The profile's path below `/interaction_profiles/`.
    pub path: &'static str,
    /// The kind of controller that a `TrackingFrame` reports for this profile.
    pub controller: Controller,
    /// Whether a runtime with the given extensions knows this profile.
    pub is_supported: fn(&ExtensionSet) -> bool,
    /// The bindings, in groups so that similar controllers can share them.
    binding_groups: &'static [&'static [ControlBinding]],
}

impl InteractionProfile {
    /// Lists the controls of the left (0) or right (1) hand, each with its path below `input/`.
    pub fn inputs(&self, side: usize) -> impl Iterator<Item = (HandControl, &'static str)> {
        let bindings = self.binding_groups.iter().copied().flatten();
        bindings.filter_map(move |binding| Some((binding.control, binding.paths[side]?)))
    }
}

const TRIGGER_AND_STICK: &[ControlBinding] = &[
    both_hands(HandControl::Trigger, "trigger/value"),
    both_hands(HandControl::Stick, "thumbstick"),
    both_hands(HandControl::StickClick, "thumbstick/click"),
];
const SQUEEZE_VALUE: &[ControlBinding] = &[both_hands(HandControl::Squeeze, "squeeze/value")];
const XYAB: &[ControlBinding] =
    &[per_hand(HandControl::Primary, "x/click", "a/click"), per_hand(HandControl::Secondary, "y/click", "b/click")];
const LEFT_MENU_AND_TOUCH_SENSORS: &[ControlBinding] = &[
    left_hand_only(HandControl::Menu, "menu/click"),
    both_hands(HandControl::TriggerTouch, "trigger/touch"),
    both_hands(HandControl::ThumbTouch, "thumbstick/touch"),
    per_hand(HandControl::ThumbTouch, "x/touch", "a/touch"),
    per_hand(HandControl::ThumbTouch, "y/touch", "b/touch"),
];
const THUMBREST: &[ControlBinding] = &[both_hands(HandControl::ThumbTouch, "thumbrest/touch")];
const MENU: &[ControlBinding] = &[both_hands(HandControl::Menu, "menu/click")];
const VALVE_INDEX: &[ControlBinding] = &[
    // The Index's `squeeze/value` is 1 under a hand that only rests on it.
    both_hands(HandControl::Squeeze, "squeeze/force"),
    both_hands(HandControl::Primary, "a/click"),
    both_hands(HandControl::Secondary, "b/click"),
    both_hands(HandControl::TriggerTouch, "trigger/touch"),
    both_hands(HandControl::ThumbTouch, "thumbstick/touch"),
    both_hands(HandControl::ThumbTouch, "trackpad/touch"),
    both_hands(HandControl::ThumbTouch, "a/touch"),
    both_hands(HandControl::ThumbTouch, "b/touch"),
];
const HTC_VIVE: &[ControlBinding] = &[
    both_hands(HandControl::Trigger, "trigger/value"),
    both_hands(HandControl::Squeeze, "squeeze/click"),
    both_hands(HandControl::Stick, "trackpad"),
    both_hands(HandControl::StickClick, "trackpad/click"),
];
const MICROSOFT_MOTION: &[ControlBinding] =
    &[both_hands(HandControl::Squeeze, "squeeze/click"), both_hands(HandControl::Primary, "trackpad/click")];
const VIVE_COSMOS: &[ControlBinding] =
    &[both_hands(HandControl::Squeeze, "squeeze/click"), left_hand_only(HandControl::Menu, "menu/click")];
const VIVE_FOCUS: &[ControlBinding] = &[
    left_hand_only(HandControl::Menu, "menu/click"),
    both_hands(HandControl::TriggerTouch, "trigger/touch"),
    both_hands(HandControl::ThumbTouch, "thumbstick/touch"),
];
const HAND_GESTURES: &[ControlBinding] =
    &[both_hands(HandControl::Trigger, "pinch_ext/value"), both_hands(HandControl::Squeeze, "grasp_ext/value")];
const TOUCH: &[&[ControlBinding]] = &[TRIGGER_AND_STICK, SQUEEZE_VALUE, XYAB, LEFT_MENU_AND_TOUCH_SENSORS, THUMBREST];
const SELECT: &[ControlBinding] = &[both_hands(HandControl::Trigger, "select/click")];

/// Every controller that bindings are suggested for. A control that a profile does not list, such as `Menu` on the
/// Index, is left unbound and reads as released.
pub static PROFILES: [InteractionProfile; 13] = [
    InteractionProfile {
        path: "oculus/touch_controller",
        controller: Controller::Touch,
        is_supported: |_| true,
        binding_groups: TOUCH,
    },
    InteractionProfile {
        path: "facebook/touch_controller_pro",
        controller: Controller::Touch,
        is_supported: |extensions| extensions.fb_touch_controller_pro,
        binding_groups: TOUCH,
    },
    InteractionProfile {
        path: "meta/touch_controller_plus",
        controller: Controller::Touch,
        is_supported: |extensions| extensions.meta_touch_controller_plus,
        binding_groups: TOUCH,
    },
    InteractionProfile {
        path: "htc/vive_cosmos_controller",
        controller: Controller::ViveCosmos,
        is_supported: |extensions| extensions.htc_vive_cosmos_controller_interaction,
        binding_groups: &[TRIGGER_AND_STICK, XYAB, VIVE_COSMOS],
    },
    InteractionProfile {
        path: "htc/vive_focus3_controller",
        controller: Controller::ViveFocus,
        is_supported: |extensions| extensions.htc_vive_focus3_controller_interaction,
        binding_groups: &[TRIGGER_AND_STICK, SQUEEZE_VALUE, XYAB, VIVE_FOCUS, THUMBREST],
    },
    InteractionProfile {
        path: "ext/hand_interaction_ext",
        controller: Controller::BareHand,
        is_supported: |extensions| extensions.ext_hand_interaction,
        binding_groups: &[HAND_GESTURES],
    },
    InteractionProfile {
        path: "valve/index_controller",
        controller: Controller::Index,
        is_supported: |_| true,
        binding_groups: &[TRIGGER_AND_STICK, VALVE_INDEX],
    },
    InteractionProfile {
        path: "htc/vive_controller",
        controller: Controller::Vive,
        is_supported: |_| true,
        binding_groups: &[HTC_VIVE, MENU],
    },
    InteractionProfile {
        path: "microsoft/motion_controller",
        controller: Controller::MixedReality,
        is_supported: |_| true,
        binding_groups: &[TRIGGER_AND_STICK, MENU, MICROSOFT_MOTION],
    },
    InteractionProfile {
        path: "hp/mixed_reality_controller",
        controller: Controller::MixedReality,
        is_supported: |extensions| extensions.ext_hp_mixed_reality_controller,
        binding_groups: &[TRIGGER_AND_STICK, SQUEEZE_VALUE, XYAB, MENU],
    },
    InteractionProfile {
        path: "bytedance/pico4_controller",
        controller: Controller::Pico,
        is_supported: |extensions| extensions.bd_controller_interaction,
        binding_groups: &[TRIGGER_AND_STICK, SQUEEZE_VALUE, XYAB, LEFT_MENU_AND_TOUCH_SENSORS],
    },
    InteractionProfile {
        path: "bytedance/pico_neo3_controller",
        controller: Controller::Pico,
        is_supported: |extensions| extensions.bd_controller_interaction,
        binding_groups: &[TRIGGER_AND_STICK, SQUEEZE_VALUE, XYAB, LEFT_MENU_AND_TOUCH_SENSORS],
    },
    InteractionProfile {
        path: "khr/simple_controller",
        controller: Controller::Simple,
        is_supported: |_| true,
        binding_groups: &[SELECT, MENU],
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    /// The path that `wanted` is first bound to, on the left and right Oculus Touch controllers.
    fn touch_paths(wanted: HandControl) -> [Option<&'static str>; 2] {
        let touch = &PROFILES[0];
        [0, 1].map(|side| touch.inputs(side).find(|(control, _)| *control == wanted).map(|(_, path)| path))
    }

    #[test]
    fn touch_has_its_own_buttons_on_each_hand_and_a_menu_only_on_the_left() {
        assert_eq!(touch_paths(HandControl::Primary), [Some("x/click"), Some("a/click")]);
        assert_eq!(touch_paths(HandControl::Menu), [Some("menu/click"), None]);
        assert_eq!(touch_paths(HandControl::Trigger), [Some("trigger/value"); 2]);
    }
}
