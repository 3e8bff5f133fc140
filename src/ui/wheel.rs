//! The wheel of expressions, which works by feel: hold its button, push the left stick, and let the button go.
//!
//! Each choice keeps its direction, the hand feels a tick as the choice changes, and a stick that springs back keeps its
//! choice. The right trigger turns to the avatar's toggles.

use std::f32::consts::TAU;

use egui::{Align2, Color32, FontId, Painter, Pos2, Stroke, vec2};
use glam::Vec2;

use super::expressions::{self, ExpressionChoice};
use super::{RunCommand, RunStatus};
use crate::tracking::{PRESS_THRESHOLD, TrackingFrame};

/// The number of directions. The first is forwards, and the rest follow clockwise.
const SECTORS: usize = 8;
/// The stick chooses when it is pushed further than the first distance, and is at rest within the second.
const CHOOSING_PUSH: f32 = 0.6;
const RESTING_PUSH: f32 = 0.2;
const TICK_STRENGTH: f32 = 0.3;
/// In points.
pub const WHEEL_RADIUS: f32 = 190.0;
const CHOICE_RADIUS: f32 = 50.0;
const POINTED_COLOR: Color32 = Color32::from_rgb(120, 200, 255);
const ON_COLOR: Color32 = Color32::from_rgb(0, 92, 128);

#[derive(Default)]
pub struct Wheel {
    pub is_open: bool,
    /// The number of times that the page has been turned since the wheel was opened.
    page_turns: usize,
    /// The sector that the stick was last pushed towards.
    pointed: Option<usize>,
    trigger_was_pulled: bool,
    /// Whether the stick is the wheel's. It stays so after the wheel closes, until it is back at rest.
    has_stick: bool,
}

impl Wheel {
    /// Follows the controllers for one frame, and removes from `frame` the input that the wheel uses, so that it does not
    /// also move the wearer. Returns how strongly the left controller should vibrate.
    pub fn update(
        &mut self,
        is_held: bool,
        frame: &mut TrackingFrame,
        status: &RunStatus,
        commands: &mut Vec<RunCommand>,
    ) -> f32 {
        let [left, right] = &mut frame.hands;
        let before = (self.page_turns, self.pointed);
        let is_pulled = right.trigger >= PRESS_THRESHOLD;
        if is_held {
            if is_pulled && !self.trigger_was_pulled {
                self.page_turns += 1;
                self.pointed = None;
            }
            if left.stick.length() > CHOOSING_PUSH {
                self.pointed = Some(sector_towards(left.stick));
            }
            right.trigger = 0.0;
        } else if self.is_open {
            let chosen = self.pointed.and_then(|sector| self.page(status).choices.into_iter().nth(sector));
            commands.extend(chosen.map(|choice| choice.command));
            self.page_turns = 0;
            self.pointed = None;
        }
        self.is_open = is_held;
        self.trigger_was_pulled = is_pulled;
        self.has_stick = is_held || (self.has_stick && left.stick.length() > RESTING_PUSH);
        if self.has_stick {
            left.stick = Vec2::ZERO;
            left.stick_click = false;
        }
        if is_held && before != (self.page_turns, self.pointed) { TICK_STRENGTH } else { 0.0 }
    }

    /// The page on show. The toggles start on a page of their own, so that they never move a mood or an emote.
    fn page(&self, status: &RunStatus) -> WheelPage {
        let mut pages = Vec::new();
        for mut choices in [expressions::moods_and_emotes(status), expressions::toggles(status)] {
            while !choices.is_empty() {
                pages.push(choices.drain(..SECTORS.min(choices.len())).collect());
            }
        }
        let count = pages.len().max(1);
        let index = self.page_turns % count;
        WheelPage { choices: pages.into_iter().nth(index).unwrap_or_default(), index, count }
    }

    pub fn paint(&self, painter: &Painter, centre: Pos2, status: &RunStatus) {
        let page = self.page(status);
        let font = FontId::proportional(19.0);
        painter.circle_filled(centre, WHEEL_RADIUS, Color32::from_black_alpha(215));
        for (sector, choice) in page.choices.into_iter().enumerate() {
            let (across, up) = (sector as f32 * TAU / SECTORS as f32).sin_cos();
            let place = centre + vec2(across, -up) * (WHEEL_RADIUS - CHOICE_RADIUS - 5.0);
            let outline = if self.pointed == Some(sector) { Stroke::new(6.0, POINTED_COLOR) } else { Stroke::NONE };
            painter.circle(place, CHOICE_RADIUS, if choice.is_on { ON_COLOR } else { Color32::from_gray(60) }, outline);
            let label = painter.layout(choice.label, font.clone(), Color32::WHITE, 1.8 * CHOICE_RADIUS);
            painter.galley(place - label.size() / 2.0, label, Color32::WHITE);
        }
        if page.count > 1 {
            let hint = format!("Trigger: {} of {}", page.index + 1, page.count);
            painter.text(centre, Align2::CENTER_CENTER, hint, font, Color32::WHITE);
        }
    }
}

struct WheelPage {
    choices: Vec<ExpressionChoice>,
    index: usize,
    /// The number of pages.
    count: usize,
}

fn sector_towards(stick: Vec2) -> usize {
    let turns_clockwise = stick.x.atan2(stick.y) / TAU;
    ((turns_clockwise + 1.0) * SECTORS as f32).round() as usize % SECTORS
}
