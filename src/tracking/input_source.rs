//! The buttons, stick directions and keys that a scene can bind, with their names and how each is read from a frame.

use serde::Deserialize;

use super::{Hand, Keys, TrackingFrame};
use crate::settings;

/// One input that each controller has.
struct ControllerInput {
    /// The name in a scene file, without the `left_` or `right_` that goes before it.
    name: &'static str,
    /// Returns how far the input is pressed, from 0 to 1.
    read: fn(&Hand) -> f32,
}

const CONTROLLER_INPUTS: [ControllerInput; 10] = [
    ControllerInput { name: "trigger", read: |hand| hand.trigger },
    ControllerInput { name: "squeeze", read: |hand| hand.squeeze },
    ControllerInput { name: "primary", read: |hand| button_value(hand.primary) },
    ControllerInput { name: "secondary", read: |hand| button_value(hand.secondary) },
    ControllerInput { name: "menu", read: |hand| button_value(hand.menu) },
    ControllerInput { name: "stick_click", read: |hand| button_value(hand.stick_click) },
    ControllerInput { name: "stick_up", read: |hand| hand.stick.y.max(0.0) },
    ControllerInput { name: "stick_down", read: |hand| (-hand.stick.y).max(0.0) },
    ControllerInput { name: "stick_left", read: |hand| (-hand.stick.x).max(0.0) },
    ControllerInput { name: "stick_right", read: |hand| hand.stick.x.max(0.0) },
];
const HAND_NAMES: [&str; 2] = ["left", "right"];

fn button_value(is_down: bool) -> f32 {
    if is_down { 1.0 } else { 0.0 }
}

/// Something that the user can press: a controller's button, one direction of a stick, or a key. A scene file gives it
/// by name, such as `left_trigger` or `key_w`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum InputSource {
    Controller {
        /// 0 for the left hand, and 1 for the right.
        hand: usize,
        /// An index into [`CONTROLLER_INPUTS`].
        input: usize,
    },
    /// One key of the keyboard, as a set that holds only that key.
    Key(Keys),
}

impl InputSource {
    /// Every source on the left controller, and then every source on the right.
    pub fn on_controllers() -> impl Iterator<Item = Self> {
        (0..2).flat_map(|hand| (0..CONTROLLER_INPUTS.len()).map(move |input| Self::Controller { hand, input }))
    }

    /// The name of every source, for error messages and the scene's schema.
    pub(super) fn all_names() -> Vec<String> {
        Self::all().map(Self::name).collect()
    }

    fn all() -> impl Iterator<Item = Self> {
        let keys = Keys::names().filter_map(Keys::named).map(Self::Key);
        Self::on_controllers().chain(keys)
    }

    /// The source's name in a scene file.
    pub fn name(self) -> String {
        match self {
            Self::Controller { hand, input } => format!("{}_{}", HAND_NAMES[hand], CONTROLLER_INPUTS[input].name),
            Self::Key(key) => format!("key_{key}"),
        }
    }

    /// The greatest value that any of `sources` has in `frame`, from 0 to 1.
    pub fn strongest(sources: &[Self], frame: &TrackingFrame) -> f32 {
        sources.iter().map(|source| source.value(frame)).fold(0.0, f32::max)
    }

    fn value(self, frame: &TrackingFrame) -> f32 {
        match self {
            Self::Controller { hand, input } => (CONTROLLER_INPUTS[input].read)(&frame.hands[hand]),
            Self::Key(key) => button_value(frame.keys.contains_any(key)),
        }
    }
}

impl TryFrom<String> for InputSource {
    type Error = String;

    /// Finds the source that is called `name`. The error is a message for the user.
    fn try_from(name: String) -> Result<Self, String> {
        Self::all().find(|source| source.name() == name).ok_or_else(|| {
            let known_names = Self::all_names();
            settings::unknown("button or key", &name, known_names.iter().map(String::as_str))
        })
    }
}
