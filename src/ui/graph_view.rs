//! Read-only views of the wearer's animation graph as it runs: its states, parameters and blend spaces.

use std::cmp::Reverse;

use egui::{Align2, Color32, FontId, Grid, Label, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use glam::Vec2;

use super::knob_widgets::labelled_row;
use crate::animation::{Animator, BlendSpace, BlendWeight, ParameterKind};

const EDGE_COLOR: Color32 = Color32::from_gray(90);
const ACTIVE_COLOR: Color32 = Color32::LIGHT_BLUE;
const ACTIVE_TRIANGLE_COLOR: Color32 = Color32::from_rgb(30, 60, 100);
/// A point of a blend space is named only if its weight is above this, since a smaller weight prints as 0.00.
const MIN_SHOWN_WEIGHT: f32 = 0.005;

/// Shows the current state of each layer.
pub fn show_states(ui: &mut Ui, animator: &Animator) {
    for (layer, state) in animator.states() {
        labelled_row(ui, layer, |ui| ui.colored_label(ACTIVE_COLOR, state));
    }
}

/// Shows the name and value of each parameter, two parameters to a row.
pub fn show_parameters(ui: &mut Ui, animator: &Animator) {
    Grid::new("parameters").striped(true).show(ui, |ui| {
        for (index, (parameter, value)) in animator.parameters().enumerate() {
            ui.label(&parameter.name);
            // Every parameter is stored as a number, in which 1 is true and 0 is false.
            match parameter.kind {
                ParameterKind::Float | ParameterKind::Button => ui.label(format!("{value:.2}")),
                ParameterKind::Bool | ParameterKind::Trigger if value >= 0.5 => ui.colored_label(ACTIVE_COLOR, "true"),
                ParameterKind::Bool | ParameterKind::Trigger => ui.label("false"),
            };
            if index % 2 == 1 {
                ui.end_row();
            }
        }
    });
}

/// Shows each blend space as a list of what it is blending, and a plot. The space with the most points comes first,
/// because that is usually the one for walking.
pub fn show_blend_spaces(ui: &mut Ui, animator: &Animator) {
    let mut spaces: Vec<_> = animator.spaces().collect();
    spaces.sort_by_key(|(space, _)| Reverse(space.labels.len()));
    for (space, position) in spaces {
        let weights = space.triangulation.weights(position);
        let blended: Vec<String> = weights
            .iter()
            .filter(|blend| blend.weight > MIN_SHOWN_WEIGHT)
            .map(|blend| format!("{} {:.2}", space.labels[blend.point], blend.weight))
            .collect();
        ui.add(Label::new(format!("{}: {}", space.name, blended.join(", "))).truncate());
        plot_blend_space(ui, space, position, weights);
    }
}

/// Plots the triangulation of `space`, with a dot at the current `position`. In a space with two axes, the triangle
/// that is being blended is filled and its corners are named.
fn plot_blend_space(ui: &mut Ui, space: &BlendSpace, position: Vec2, weights: [BlendWeight; 3]) {
    let triangulation = &space.triangulation;
    let has_two_axes = !triangulation.triangles.is_empty();
    let height = if has_two_axes { 190.0 } else { 16.0 };
    // The wider margin leaves room for the names of the points.
    let margin = if has_two_axes { vec2(36.0, 14.0) } else { vec2(8.0, 8.0) };

    let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), height), Sense::hover());
    painter.rect_filled(response.rect, 2, Color32::BLACK);
    let axes = PlotAxes::enclosing(&triangulation.points, response.rect.shrink2(margin));
    let point_on_screen = |index: usize| axes.on_screen(triangulation.points[index]);

    if has_two_axes {
        let corners = weights.map(|blend| point_on_screen(blend.point));
        painter.add(Shape::convex_polygon(corners.into(), ACTIVE_TRIANGLE_COLOR, Stroke::NONE));
    }
    let triangle_edges = triangulation.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    for edge in triangle_edges.chain(triangulation.hull_edges.iter().copied()) {
        painter.line_segment(edge.map(point_on_screen), Stroke::new(1.0, EDGE_COLOR));
    }
    for &point in &triangulation.points {
        painter.circle_filled(axes.on_screen(point), 2.5, Color32::GRAY);
    }
    for BlendWeight { point, weight } in weights {
        if has_two_axes && weight > MIN_SHOWN_WEIGHT {
            let font = FontId::proportional(11.0);
            painter.text(point_on_screen(point), Align2::CENTER_BOTTOM, &space.labels[point], font, ACTIVE_COLOR);
        }
    }
    painter.circle_filled(axes.on_screen(position), 4.0, Color32::ORANGE);
}

/// Maps a rectangle of a blend space onto a rectangle of the screen, with +Y upwards.
struct PlotAxes {
    /// The lower left corner, in the blend space's units.
    min: Vec2,
    /// The width and height, in the blend space's units. Neither is zero.
    extent: Vec2,
    screen_area: Rect,
}

impl PlotAxes {
    /// Fits the bounding box of `points` to `screen_area`.
    fn enclosing(points: &[Vec2], screen_area: Rect) -> Self {
        let min = points.iter().copied().fold(Vec2::MAX, Vec2::min);
        let max = points.iter().copied().fold(Vec2::MIN, Vec2::max);
        Self { min, extent: (max - min).max(Vec2::splat(1e-6)), screen_area }
    }

    /// A position beyond the bounding box is drawn just outside it, so that it stays in sight.
    fn on_screen(&self, position: Vec2) -> Pos2 {
        let fraction = ((position - self.min) / self.extent).clamp(Vec2::splat(-0.05), Vec2::splat(1.05));
        let area = self.screen_area;
        pos2(area.left() + area.width() * fraction.x, area.bottom() - area.height() * fraction.y)
    }
}
