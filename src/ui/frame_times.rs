//! Keeps the times of recent frames, and plots them in the panel.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Color32, Painter, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::knob_widgets::labelled_row;
use crate::gpu::Timings;

/// How many frames are kept and plotted.
const HISTORY_LENGTH: usize = 240;
/// In points.
const PLOT_HEIGHT: f32 = 44.0;

/// How long recent frames took on the CPU, and the latest one on the GPU.
pub struct FrameTimes {
    /// The time from each frame to the next.
    frame: TimeSeries,
    /// The part of each frame that was spent stepping the simulation.
    simulation: TimeSeries,
    gpu: Timings,
    last_frame_at: Instant,
}

impl Default for FrameTimes {
    fn default() -> Self {
        Self {
            frame: TimeSeries::new("Frame", Color32::LIGHT_BLUE),
            simulation: TimeSeries::new("Simulation", Color32::ORANGE),
            gpu: Timings::default(),
            last_frame_at: Instant::now(),
        }
    }
}

impl FrameTimes {
    /// Records one frame. The frame's own length is taken to be the time since the previous call.
    pub fn record_frame(&mut self, simulation_time: Duration, gpu: &Timings) {
        let now = Instant::now();
        self.frame.push(now - self.last_frame_at);
        self.last_frame_at = now;
        self.simulation.push(simulation_time);
        self.gpu.passes.clone_from(&gpu.passes);
    }

    /// One line about the recent frames, for the log.
    pub fn summary(&self) -> String {
        let [frame, simulation] = [&self.frame, &self.simulation].map(TimeSeries::summary);
        format!("Frame times: {frame}; simulation {simulation}; GPU {}", self.gpu)
    }

    /// Shows a plot of the CPU times, their means and maxima, and the time of each GPU pass.
    pub(super) fn show(&self, ui: &mut Ui) {
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), PLOT_HEIGHT), Sense::hover());
        painter.rect_filled(response.rect, 2, Color32::BLACK);
        // The vertical scale covers at least a millisecond, and leaves a tenth spare above the longest frame.
        let full_scale = self.frame.max().max(1.0) * 1.1;
        for series in [&self.frame, &self.simulation] {
            series.plot(&painter, response.rect, full_scale);
            labelled_row(ui, series.label, |ui| ui.colored_label(series.color, series.summary()));
        }
        for pass in &self.gpu.passes {
            labelled_row(ui, &format!("GPU {}", pass.name), |ui| ui.label(format!("{:.2} ms", pass.milliseconds)));
        }
    }
}

/// One line of the plot: a duration for each recent frame.
struct TimeSeries {
    label: &'static str,
    color: Color32,
    /// The newest is last.
    milliseconds: VecDeque<f32>,
}

impl TimeSeries {
    fn new(label: &'static str, color: Color32) -> Self {
        Self { label, color, milliseconds: VecDeque::with_capacity(HISTORY_LENGTH) }
    }

    fn push(&mut self, time: Duration) {
        if self.milliseconds.len() == HISTORY_LENGTH {
            self.milliseconds.pop_front();
        }
        self.milliseconds.push_back(time.as_secs_f32() * 1e3);
    }

    fn max(&self) -> f32 {
        self.milliseconds.iter().copied().fold(0.0, f32::max)
    }

    fn mean(&self) -> f32 {
        self.milliseconds.iter().sum::<f32>() / self.milliseconds.len().max(1) as f32
    }

    fn summary(&self) -> String {
        format!("{:.2} ms, at worst {:.2}", self.mean(), self.max())
    }

    /// Draws the series across `area`, whose top edge stands for `full_scale` milliseconds.
    fn plot(&self, painter: &Painter, area: Rect, full_scale: f32) {
        let vertex = |(index, milliseconds): (usize, &f32)| -> Pos2 {
            let x = area.left() + area.width() * index as f32 / HISTORY_LENGTH as f32;
            let y = area.bottom() - area.height() * milliseconds / full_scale;
            pos2(x, y)
        };
        let vertices = self.milliseconds.iter().enumerate().map(vertex).collect();
        painter.add(Shape::line(vertices, Stroke::new(1.0, self.color)));
    }
}
