//! Shows knobs as sliders, checkboxes and rows of buttons, and turns each edit into a command that sets a scene key.
//!
//! A knob is a key of the scene file that the user can edit. Its unsaved value, if any, is in `status.setup.changes`.

use egui::{Align, Button, Layout, Slider, SliderClamping, Ui, Vec2, vec2};
use toml::Value;

use super::knob::{Knob, KnobWidget, SliderRange};
use super::{RunCommand, RunStatus};

/// The width of the column of labels. It is a multiple of a button's height, so that it grows in the headset's menu.
const LABEL_WIDTH_IN_HEIGHTS: f32 = 4.9;

/// Shows a widget for each of `knobs`.
pub fn show(ui: &mut Ui, knobs: &[Knob], status: &RunStatus, commands: &mut Vec<RunCommand>) {
    for knob in knobs {
        // The user's own change comes first, so that a slider does not jump back while that change is loading.
        let changed_value = status.setup.changes.get(knob.key).cloned();
        let Some(value) = changed_value.or_else(|| (knob.read)(status)) else { continue };
        if let Some(edited) = edit_knob(ui, knob, round_numbers(&value)) {
            commands.push(RunCommand::Set(knob.key, Some(round_numbers(&edited))));
        }
    }
}

/// Shows a widget for each of `knobs`, and under them a Reset button that undoes their unsaved changes.
pub fn show_with_reset(ui: &mut Ui, knobs: &[Knob], status: &RunStatus, commands: &mut Vec<RunCommand>) {
    show(ui, knobs, status, commands);
    let is_changed = |knob: &Knob| status.setup.changes.contains_key(knob.key);
    if ui.add_enabled(knobs.iter().any(is_changed), Button::new("Reset")).clicked() {
        for knob in knobs {
            if is_changed(knob) {
                commands.push(RunCommand::Set(knob.key, None));
            }
        }
    }
}

/// Shows a row with `label` in a column of fixed width, followed by whatever `add_widgets` adds. Returns the result of
/// `add_widgets`.
pub fn labelled_row<T>(ui: &mut Ui, label: &str, add_widgets: impl FnOnce(&mut Ui) -> T) -> T {
    let height = ui.spacing().interact_size.y;
    let label_size = vec2(LABEL_WIDTH_IN_HEIGHTS * height, height);
    let row = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(label_size, Layout::left_to_right(Align::Center), |ui| {
            ui.take_available_width();
            ui.label(label);
        });
        add_widgets(ui)
    });
    row.inner
}

/// Makes every number in `value` a float of at most four decimals. Settings are held as `f32`, so without this 0.35
/// would be saved to the scene file as 0.3499999940395355.
pub fn round_numbers(value: &Value) -> Value {
    match value {
        Value::Integer(integer) => Value::Float(*integer as f64),
        // Adding zero turns -0.0 into 0.0.
        Value::Float(number) => Value::Float((number * 1e4).round() / 1e4 + 0.0),
        Value::Array(items) => Value::Array(items.iter().map(round_numbers).collect()),
        _ => value.clone(),
    }
}

/// Shows the widget of `knob` at `value`. Like the other `edit_` functions, it returns the new value if the user
/// changed it in this frame. Nothing is shown if `value` is of the wrong type for the widget.
fn edit_knob(ui: &mut Ui, knob: &Knob, value: Value) -> Option<Value> {
    match (knob.widget, value) {
        (KnobWidget::Slider(range), Value::Float(number)) => {
            edit_number(ui, knob.label, range, number).map(Value::Float)
        }
        (KnobWidget::VectorSliders { labels, range }, Value::Array(components)) => {
            edit_vector(ui, labels, range, &components).map(Value::Array)
        }
        (KnobWidget::Checkbox, Value::Boolean(mut checked)) => {
            let changed = ui.checkbox(&mut checked, knob.label).changed();
            changed.then_some(Value::Boolean(checked))
        }
        (KnobWidget::Choice(options), Value::String(selected)) => {
            edit_choice(ui, knob.label, options, &selected).map(Value::from)
        }
        _ => None,
    }
}

fn edit_vector(ui: &mut Ui, labels: &[&str], range: SliderRange, components: &[Value]) -> Option<Vec<Value>> {
    let mut edited = components.to_vec();
    for (label, component) in labels.iter().zip(&mut edited) {
        if let Value::Float(number) = component
            && let Some(new_number) = edit_number(ui, label, range, *number)
        {
            *number = new_number;
        }
    }
    (edited != components).then_some(edited)
}

fn edit_choice<'a>(ui: &mut Ui, label: &str, options: &[&'a str], selected: &str) -> Option<&'a str> {
    labelled_row(ui, label, |ui| {
        let mut clicked = None;
        for &option in options {
            if ui.selectable_label(option == selected, option.replace('_', " ")).clicked() {
                clicked = Some(option);
            }
        }
        clicked
    })
}

/// Shows a slider, with - and + buttons before it because a hand in the air cannot place a slider finely.
fn edit_number(ui: &mut Ui, label: &str, range: SliderRange, current: f64) -> Option<f64> {
    let stepped_by = |steps: f64| ((current / range.step).round() + steps) * range.step;
    let edited = labelled_row(ui, label, |ui| {
        let minus_clicked = square_button(ui, "-");
        let plus_clicked = square_button(ui, "+");
        let slid_to = slider(ui, range, current);
        if minus_clicked {
            Some(stepped_by(-1.0))
        } else if plus_clicked {
            Some(stepped_by(1.0))
        } else {
            slid_to
        }
    })?;
    // The scene file may have set a value beyond the slider's range. The range is then widened to include that value.
    Some(edited.clamp(range.min.min(current), range.max.max(current)))
}

/// Returns whether the button was clicked.
fn square_button(ui: &mut Ui, text: &str) -> bool {
    let size = Vec2::splat(ui.spacing().interact_size.y);
    ui.add(Button::new(text).min_size(size)).clicked()
}

/// Shows a slider with its number, which can be typed over. Returns the new value, unclamped, if the user changed it.
fn slider(ui: &mut Ui, range: SliderRange, current: f64) -> Option<f64> {
    // There are enough decimals to show the step's first digit: two for 0.05, and none for 5.
    let decimals = (-range.step.log10()).ceil().max(0.0) as usize;
    let mut value = current;
    let slider = Slider::new(&mut value, range.min..=range.max)
        .clamping(SliderClamping::Never)
        .smart_aim(false)
        .custom_parser(parse_number)
        .fixed_decimals(decimals)
        .suffix(range.unit)
        .update_while_editing(false);
    let changed = ui.add(slider).changed();
    // egui may round the value to the decimals that it shows, and report that as a change. Rounding moves a value by
    // at most half of its last digit, so only a larger change is the user's.
    let last_digit = 0.1_f64.powi(decimals as i32);
    (changed && (value - current).abs() > last_digit * 0.51).then_some(value)
}

/// Reads a typed number, which may have a decimal comma. Infinities and NaN are refused.
fn parse_number(text: &str) -> Option<f64> {
    let number: f64 = text.trim().replace(',', ".").parse().ok()?;
    number.is_finite().then_some(number)
}
