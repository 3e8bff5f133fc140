//! The buttons, stick directions and keys that a scene can bind, with their names and how each is read from a frame.

use glam::Vec3;
use serde::Deserialize;

use super::{Controller, Hand, Keys, PRESS_THRESHOLD, TrackingFrame, TrackingSettings};
use crate::settings;

/// An input counts as held once it has been pressed for this long.
const HOLD_SECONDS: f32 = 0.8;
/// A stick that is pressed in counts towards a hold only while it is this near its centre. People press a stick by
/// accident as they push it, and must press a trackpad to use it.
const MAX_HELD_STICK_OFFSET: f32 = 0.25;
/// A palm faces the eyes if the cosine of its angle from them is above this.
const MIN_PALM_FACING: f32 = 0.6;

/// One input that each hand may have.
struct HandInput {
    /// The name in a scene file, without the `left_` or `right_` that goes before it.
    name: &'static str,
    /// What a message calls it, after "the left" or "the right".
    noun: &'static str,
    /// Returns how far the input is pressed, from 0 to 1.
    read: fn(&Hand) -> f32,
}

const HAND_INPUTS: [HandInput; 11] = [
    HandInput { name: "trigger", noun: "trigger", read: |hand| hand.trigger },
    HandInput { name: "squeeze", noun: "grip", read: |hand| hand.squeeze },
    HandInput { name: "primary", noun: "A or X button", read: |hand| hand.primary.into() },
    HandInput { name: "secondary", noun: "B or Y button", read: |hand| hand.secondary.into() },
    HandInput { name: "menu", noun: "menu button", read: |hand| hand.menu.into() },
    HandInput { name: "stick_click", noun: "stick in", read: |hand| hand.stick_click.into() },
    HandInput { name: "stick_up", noun: "stick forwards", read: |hand| hand.pushed_stick().y.max(0.0) },
    HandInput { name: "stick_down", noun: "stick back", read: |hand| (-hand.pushed_stick().y).max(0.0) },
    HandInput { name: "stick_left", noun: "stick to the left", read: |hand| (-hand.pushed_stick().x).max(0.0) },
    HandInput { name: "stick_right", noun: "stick to the right", read: |hand| hand.pushed_stick().x.max(0.0) },
    HandInput { name: "palm_pinch", noun: "thumb and finger together, with the palm to your face", read: Hand::pinch },
];
const HAND_NAMES: [&str; 2] = ["left", "right"];

/// Something that the user can press: a controller's button, one direction of a stick, a gesture or a key. A scene file
/// gives it by name, such as `left_trigger`, `left_menu_hold` or `key_w`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum InputSource {
    Hand {
        /// 0 for the left hand, and 1 for the right.
        side: usize,
        /// An index into [`HAND_INPUTS`].
        input: usize,
        /// Whether the input counts only once it has been held for a while.
        needs_hold: bool,
    },
    /// One key of the keyboard, as a set that holds only that key.
    Key(Keys),
}

impl InputSource {
    /// Every source on the left hand that needs no hold, and then every such source on the right.
    pub fn on_hands() -> impl Iterator<Item = Self> {
        Self::hand_sources(false)
    }

    fn hand_sources(needs_hold: bool) -> impl Iterator<Item = Self> {
        (0..2).flat_map(move |side| (0..HAND_INPUTS.len()).map(move |input| Self::Hand { side, input, needs_hold }))
    }

    /// The name of every source, for error messages and the scene's schema.
    pub(super) fn all_names() -> Vec<String> {
        Self::all().map(Self::name).collect()
    }

    fn all() -> impl Iterator<Item = Self> {
        let keys = Keys::names().filter_map(Keys::named).map(Self::Key);
        Self::hand_sources(false).chain(Self::hand_sources(true)).chain(keys)
    }

    /// The source's name in a scene file.
    pub fn name(self) -> String {
        match self {
            Self::Hand { side, input, needs_hold } => {
                format!("{}_{}{}", HAND_NAMES[side], HAND_INPUTS[input].name, if needs_hold { "_hold" } else { "" })
            }
            Self::Key(key) => format!("key_{key}"),
        }
    }

    /// The same source with no need to hold it.
    pub fn without_hold(self) -> Self {
        match self {
            Self::Hand { side, input, .. } => Self::Hand { side, input, needs_hold: false },
            key => key,
        }
    }

    /// Tells the wearer how to use this source, such as "hold the left stick in". Returns `None` for a key, or if the
    /// `devices` in their two hands lack the source.
    pub fn instruction(self, devices: [Controller; 2]) -> Option<String> {
        let Self::Hand { side, input, needs_hold } = self else { return None };
        let HandInput { name, noun, .. } = HAND_INPUTS[input];
        let is_present = match devices[side] {
            Controller::BareHand => name == "palm_pinch",
            Controller::Simple => matches!(name, "trigger" | "menu"),
            Controller::Index => !matches!(name, "palm_pinch" | "menu"),
            Controller::Vive => !matches!(name, "palm_pinch" | "primary" | "secondary"),
            _ => name != "palm_pinch",
        };
        let verb = if needs_hold { "hold" } else { "press" };
        let noun = if devices[side] == Controller::Vive { noun.replace("stick", "trackpad") } else { noun.to_owned() };
        is_present.then(|| format!("{verb} the {} {noun}", HAND_NAMES[side]))
    }
}

/// The value of every source in the latest frame.
#[derive(Clone, Debug, Default)]
pub struct InputState {
    /// Indexed by side, and then as [`HAND_INPUTS`] is.
    hands: [[InputReading; HAND_INPUTS.len()]; 2],
    keys: Keys,
}

#[derive(Clone, Copy, Debug, Default)]
struct InputReading {
    /// From 0 to 1.
    value: f32,
    /// How long the input has been pressed on purpose, or `None` if it is not now.
    held_seconds: Option<f32>,
}

impl InputState {
    /// Reads `frame`, which is `dt` seconds after the last.
    pub fn update(&mut self, frame: &TrackingFrame, dt: f32) {
        self.keys = frame.keys;
        for (side, (hand, readings)) in frame.hands.iter().zip(&mut self.hands).enumerate() {
            for (input, reading) in HAND_INPUTS.iter().zip(readings) {
                reading.value = (input.read)(hand);
                if input.name == "palm_pinch" && reading.value > 0.0 && !is_palm_to_face(frame, side) {
                    reading.value = 0.0;
                }
                let is_accidental = input.name == "stick_click" && hand.stick.length() > MAX_HELD_STICK_OFFSET;
                let is_held = reading.value >= PRESS_THRESHOLD && !is_accidental;
                reading.held_seconds = is_held.then(|| reading.held_seconds.map_or(0.0, |seconds| seconds + dt));
            }
        }
    }

    /// The greatest value that any of `sources` has, from 0 to 1.
    pub fn strongest(&self, sources: &[InputSource]) -> f32 {
        self.strongest_after(sources, HOLD_SECONDS)
    }

    /// As [`Self::strongest`], but a source that needs a hold needs one of only `hold_seconds`.
    pub fn strongest_after(&self, sources: &[InputSource], hold_seconds: f32) -> f32 {
        let value = |source: &InputSource| match *source {
            InputSource::Hand { side, input, needs_hold: false } => self.hands[side][input].value,
            InputSource::Hand { side, input, needs_hold: true } => {
                self.hands[side][input].held_seconds.is_some_and(|seconds| seconds >= hold_seconds).into()
            }
            InputSource::Key(key) => self.keys.contains_any(key).into(),
        };
        sources.iter().map(value).fold(0.0, f32::max)
    }
}

fn is_palm_to_face(frame: &TrackingFrame, side: usize) -> bool {
    let wrist = TrackingSettings::default().wrist_pose(&frame.hands[side], side);
    wrist.zip(frame.head).is_some_and(|(wrist, head)| {
        (wrist.rotation * Vec3::NEG_Y).dot((head.position - wrist.position).normalize_or_zero()) > MIN_PALM_FACING
    })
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
