//! The wearer's animation graph at work: its states, parameters and blend spaces.

use egui::{Align2, Color32, FontId, Grid, Sense, Shape, Stroke, Ui, pos2, vec2};
use glam::Vec2;

use super::tuning::row;
use crate::animation::{Animator, Kind, Space};

const LINE: Color32 = Color32::from_gray(90);
const ACTIVE: Color32 = Color32::LIGHT_BLUE;

pub fn states(ui: &mut Ui, animator: &Animator) {
    for (layer, state) in animator.states() {
        row(ui, layer, |ui| ui.colored_label(ACTIVE, state));
    }
}

pub fn parameters(ui: &mut Ui, animator: &Animator) {
    Grid::new("parameters").striped(true).show(ui, |ui| {
        for (nth, (parameter, value)) in animator.parameters().enumerate() {
            ui.label(&parameter.name);
            match parameter.kind {
                Kind::Float | Kind::Button => ui.label(format!("{value:.2}")),
                Kind::Bool | Kind::Trigger if value >= 0.5 => ui.colored_label(ACTIVE, "true"),
                Kind::Bool | Kind::Trigger => ui.label("false"),
            };
            if nth % 2 == 1 {
                ui.end_row();
            }
        }
    });
}

/// The richest first, which is usually the one that walks.
pub fn spaces(ui: &mut Ui, animator: &Animator) {
    let mut spaces: Vec<_> = animator.spaces().collect();
    spaces.sort_by_key(|(space, _)| std::cmp::Reverse(space.labels.len()));
    for (space, at) in spaces {
        let weights = space.shape.weights(at);
        let blended = weights.iter().filter(|(_, weight)| *weight > 0.005);
        let blended: Vec<_> = blended.map(|&(point, weight)| format!("{} {weight:.2}", space.labels[point])).collect();
        ui.add(egui::Label::new(format!("{}: {}", space.name, blended.join(", "))).truncate());
        plot(ui, space, at, weights);
    }
}

fn plot(ui: &mut Ui, space: &Space, at: Vec2, weights: [(usize, f32); 3]) {
    let shape = &space.shape;
    let flat = shape.triangles.is_empty();
    let (response, painter) =
        ui.allocate_painter(vec2(ui.available_width(), if flat { 16.0 } else { 190.0 }), Sense::hover());
    painter.rect_filled(response.rect, 2, Color32::BLACK);
    let (least, most) = shape.points.iter().fold((Vec2::MAX, Vec2::MIN), |(a, b), &point| (a.min(point), b.max(point)));
    let area = response.rect.shrink2(if flat { vec2(8.0, 8.0) } else { vec2(36.0, 14.0) });
    let place = |point: Vec2| {
        let share =
            ((point - least) / (most - least).max(Vec2::splat(1e-6))).clamp(Vec2::splat(-0.05), Vec2::splat(1.05));
        pos2(area.left() + area.width() * share.x, area.bottom() - area.height() * share.y)
    };
    let corner = |point: usize| place(shape.points[point]);
    if !flat {
        painter.add(Shape::convex_polygon(
            weights.map(|(point, _)| corner(point)).into(),
            Color32::from_rgb(30, 60, 100),
            Stroke::NONE,
        ));
    }
    let sides = shape.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    for ends in sides.chain(shape.edges.iter().copied()) {
        painter.line_segment(ends.map(corner), Stroke::new(1.0, LINE));
    }
    painter.extend((0..shape.points.len()).map(|point| Shape::circle_filled(corner(point), 2.5, Color32::GRAY)));
    for (point, _) in weights.into_iter().filter(|&(_, weight)| !flat && weight > 0.005) {
        painter.text(corner(point), Align2::CENTER_BOTTOM, &space.labels[point], FontId::proportional(11.0), ACTIVE);
    }
    painter.circle_filled(place(at), 4.0, Color32::ORANGE);
}
