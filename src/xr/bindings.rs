//! Where each control is on each kind of controller.

use openxr::ExtensionSet;

use crate::tracking::Controller;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    Trigger,
    Squeeze,
    Stick,
    StickClick,
    Primary,
    Secondary,
    Menu,
    TriggerTouch,
    ThumbTouch,
}

/// A control and its path below `input/`. `left|right` gives each hand its own, and an empty one none.
type Binding = (Control, &'static str);

pub struct Profile {
    /// Below `/interaction_profiles/`.
    pub path: &'static str,
    pub controller: Controller,
    pub offered: fn(&ExtensionSet) -> bool,
    groups: &'static [&'static [Binding]],
}

const TRIGGER_AND_STICK: &[Binding] =
    &[(Control::Trigger, "trigger/value"), (Control::Stick, "thumbstick"), (Control::StickClick, "thumbstick/click")];
const FOUR_BUTTONS: &[Binding] = &[
    (Control::Squeeze, "squeeze/value"),
    (Control::Primary, "x/click|a/click"),
    (Control::Secondary, "y/click|b/click"),
];
const LIKE_TOUCH: &[Binding] = &[
    (Control::Menu, "menu/click|"),
    (Control::TriggerTouch, "trigger/touch"),
    (Control::ThumbTouch, "thumbstick/touch"),
    (Control::ThumbTouch, "x/touch|a/touch"),
    (Control::ThumbTouch, "y/touch|b/touch"),
];
const INDEX: &[Binding] = &[
    (Control::Squeeze, "squeeze/value"),
    (Control::Primary, "a/click"),
    (Control::Secondary, "b/click"),
    (Control::TriggerTouch, "trigger/touch"),
    (Control::ThumbTouch, "thumbstick/touch"),
    (Control::ThumbTouch, "trackpad/touch"),
    (Control::ThumbTouch, "a/touch"),
    (Control::ThumbTouch, "b/touch"),
];
const VIVE: &[Binding] = &[
    (Control::Trigger, "trigger/value"),
    (Control::Squeeze, "squeeze/click"),
    (Control::Stick, "trackpad"),
    (Control::StickClick, "trackpad/click"),
];
const MENU: &[Binding] = &[(Control::Menu, "menu/click")];

pub static PROFILES: [Profile; 8] = [
    Profile {
        path: "oculus/touch_controller",
        controller: Controller::Touch,
        offered: |_| true,
        groups: &[TRIGGER_AND_STICK, FOUR_BUTTONS, LIKE_TOUCH, &[(Control::ThumbTouch, "thumbrest/touch")]],
    },
    Profile {
        path: "valve/index_controller",
        controller: Controller::Index,
        offered: |_| true,
        groups: &[TRIGGER_AND_STICK, INDEX],
    },
    Profile { path: "htc/vive_controller", controller: Controller::Vive, offered: |_| true, groups: &[VIVE, MENU] },
    Profile {
        path: "microsoft/motion_controller",
        controller: Controller::MixedReality,
        offered: |_| true,
        groups: &[
            TRIGGER_AND_STICK,
            MENU,
            &[(Control::Squeeze, "squeeze/click"), (Control::Primary, "trackpad/click")],
        ],
    },
    Profile {
        path: "hp/mixed_reality_controller",
        controller: Controller::MixedReality,
        offered: |has| has.ext_hp_mixed_reality_controller,
        groups: &[TRIGGER_AND_STICK, FOUR_BUTTONS, MENU],
    },
    Profile {
        path: "bytedance/pico4_controller",
        controller: Controller::Pico,
        offered: |has| has.bd_controller_interaction,
        groups: &[TRIGGER_AND_STICK, FOUR_BUTTONS, LIKE_TOUCH],
    },
    Profile {
        path: "bytedance/pico_neo3_controller",
        controller: Controller::Pico,
        offered: |has| has.bd_controller_interaction,
        groups: &[TRIGGER_AND_STICK, FOUR_BUTTONS, LIKE_TOUCH],
    },
    Profile {
        path: "khr/simple_controller",
        controller: Controller::Simple,
        offered: |_| true,
        groups: &[&[(Control::Trigger, "select/click")], MENU],
    },
];

impl Profile {
    /// The controls of the left (0) or right (1) hand, each with its path below `input/`.
    pub fn inputs(&self, side: usize) -> impl Iterator<Item = Binding> {
        let own = move |paths: &'static str| paths.split('|').nth(side).unwrap_or(paths);
        let all = self.groups.iter().copied().flatten();
        all.map(move |&(control, paths)| (control, own(paths))).filter(|(_, path)| !path.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn touch_has_its_own_buttons_on_each_hand_and_a_menu_only_on_the_left() {
        let find = |side, wanted| PROFILES[0].inputs(side).find(|(control, _)| *control == wanted).map(|found| found.1);
        assert_eq!([0, 1].map(|side| find(side, Control::Primary)), [Some("x/click"), Some("a/click")]);
        assert_eq!([0, 1].map(|side| find(side, Control::Menu)), [Some("menu/click"), None]);
        assert_eq!([0, 1].map(|side| find(side, Control::Trigger)), [Some("trigger/value"); 2]);
    }
}
