//! The description of a knob: one key of the scene file, and the widget with which the user edits it.

use toml::Value;

use super::RunStatus;

/// Returns the value that a key has in the running scene, whether the scene file states it or it is a default.
type ReadValue = fn(&RunStatus) -> Option<Value>;

pub struct Knob {
    /// The scene's dotted key, such as `locomotion.speed`.
    pub key: &'static str,
    /// The text beside the widget. It is unused by [`KnobWidget::VectorSliders`], which has a label for each slider.
    pub label: &'static str,
    pub widget: KnobWidget,
    pub read: ReadValue,
}

impl Knob {
    pub const fn new(key: &'static str, label: &'static str, widget: KnobWidget, read: ReadValue) -> Self {
        Self { key, label, widget, read }
    }
}

/// The kind of widget that edits a key, which follows from the key's type.
#[derive(Clone, Copy)]
pub enum KnobWidget {
    /// Edits a number.
    Slider(SliderRange),
    /// Edits an array of numbers, with a slider for each of `labels`.
    VectorSliders { labels: &'static [&'static str], range: SliderRange },
    /// Edits a bool.
    Checkbox,
    /// Edits a string that must be one of these options, with a button for each.
    Choice(&'static [&'static str]),
}

/// The values that a slider covers. They are the useful part of a key's range, and a scene file may go beyond them.
#[derive(Clone, Copy)]
pub struct SliderRange {
    pub min: f64,
    pub max: f64,
    /// The change that one click of the slider's - or + button makes. It also sets how many decimals are shown.
    pub step: f64,
    /// The text that follows the number, with a leading space if it needs one.
    pub unit: &'static str,
}

impl SliderRange {
    pub const fn new(min: f64, max: f64, step: f64, unit: &'static str) -> Self {
        Self { min, max, step, unit }
    }
}
