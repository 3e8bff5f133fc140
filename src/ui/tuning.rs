//! A control for each knob.

use egui::{Align, Button, Layout, Slider, SliderClamping, Ui, vec2};
use toml::Value;

use super::Status;
use super::knobs::{Control, Knob, Span};
use crate::ui::Command;

/// In heights of a button.
const LABEL_WIDTH: f32 = 4.9;

/// The knobs, and under them a way to take their changes back.
pub fn show(ui: &mut Ui, knobs: &[Knob], status: &Status, commands: &mut Vec<Command>) {
    show_bare(ui, knobs, status, commands);
    let changed = || knobs.iter().filter(|knob| status.setup.changes.contains_key(knob.key));
    if ui.add_enabled(changed().next().is_some(), Button::new("Reset")).clicked() {
        commands.extend(changed().map(|knob| Command::Set(knob.key, None)));
    }
}

pub fn show_bare(ui: &mut Ui, knobs: &[Knob], status: &Status, commands: &mut Vec<Command>) {
    for knob in knobs {
        let Some(value) = status.setup.changes.get(knob.key).cloned().or_else(|| (knob.read)(status)) else { continue };
        if let Some(new) = control(ui, knob, tidy(&value)) {
            commands.push(Command::Set(knob.key, Some(tidy(&new))));
        }
    }
}

/// The new value, if it was changed.
fn control(ui: &mut Ui, knob: &Knob, value: Value) -> Option<Value> {
    match (knob.control, value) {
        (Control::Slider(span), value) => slider(ui, knob.label, span, &value),
        (Control::Sliders(labels, span), Value::Array(mut parts)) => {
            let before = parts.clone();
            for (label, part) in labels.iter().zip(&mut parts) {
                slider(ui, label, span, part).into_iter().for_each(|new| *part = new);
            }
            (parts != before).then(|| parts.into())
        }
        (Control::Switch, Value::Boolean(mut on)) => ui.checkbox(&mut on, knob.label).changed().then(|| on.into()),
        (Control::Choice(options), Value::String(now)) => row(ui, knob.label, |ui| {
            let clicked = |option: &&&str| ui.selectable_label(**option == now, option.replace('_', " ")).clicked();
            options.iter().filter(clicked).collect::<Vec<_>>().pop().map(|&option| option.into())
        }),
        _ => None,
    }
}

/// With a button at each end, since a hand in the air cannot place a slider finely.
fn slider(ui: &mut Ui, label: &str, Span { least, most, step, unit }: Span, value: &Value) -> Option<Value> {
    let before = value.as_float()?;
    let mut now = before;
    row(ui, label, |ui| {
        let nudge = |ui: &mut Ui, sign: &str, steps: f64| {
            let clicked = ui.add(Button::new(sign).min_size(egui::Vec2::splat(ui.spacing().interact_size.y))).clicked();
            clicked.then(|| (((before / step).round() + steps) * step).clamp(least.min(before), most.max(before)))
        };
        let lowered = nudge(ui, "-", -1.0);
        let raised = nudge(ui, "+", 1.0);
        let decimals = (-step.log10()).ceil().max(0.0) as usize;
        let slider = Slider::new(&mut now, least..=most).clamping(SliderClamping::Never).smart_aim(false);
        let slider = slider
            .custom_parser(|text| text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite()));
        let response = ui.add(slider.fixed_decimals(decimals).suffix(unit).update_while_editing(false));
        // Showing a value may round it, which is no change.
        let moved = response.changed() && (now - before).abs() > 0.1_f64.powi(decimals as i32) * 0.51;
        lowered.or(raised).or(moved.then_some(now.clamp(least.min(before), most.max(before)))).map(Value::from)
    })
}

pub fn row<T>(ui: &mut Ui, label: &str, controls: impl FnOnce(&mut Ui) -> T) -> T {
    let height = ui.spacing().interact_size.y;
    let row = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(LABEL_WIDTH * height, height), Layout::left_to_right(Align::Center), |ui| {
            ui.take_available_width();
            ui.label(label);
        });
        controls(ui)
    });
    row.inner
}

/// Numbers as a person would write them, and not as the nearest `f32`.
pub fn tidy(value: &Value) -> Value {
    match *value {
        Value::Integer(whole) => (whole as f64).into(),
        Value::Float(number) => ((number * 1e4).round() / 1e4 + 0.0).into(),
        Value::Array(ref parts) => parts.iter().map(tidy).collect::<Vec<_>>().into(),
        _ => value.clone(),
    }
}
