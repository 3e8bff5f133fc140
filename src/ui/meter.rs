//! Frame times.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use egui::{Color32, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::tuning::row;
use crate::gpu::Timings;

const FRAMES: usize = 240;

pub struct Meter {
    /// From one frame to the next and for its simulation, in milliseconds, the newest last.
    history: VecDeque<[f32; 2]>,
    passes: Timings,
    last: Instant,
}

impl Default for Meter {
    fn default() -> Self {
        Self { history: VecDeque::with_capacity(FRAMES), passes: Timings::default(), last: Instant::now() }
    }
}

impl Meter {
    pub fn count(&mut self, simulation: Duration, passes: &Timings) {
        if self.history.len() == FRAMES {
            self.history.pop_front();
        }
        let interval = std::mem::replace(&mut self.last, Instant::now()).elapsed();
        self.history.push_back([interval, simulation].map(|time| time.as_secs_f32() * 1e3));
        self.passes.0.clone_from(&passes.0);
    }

    pub(super) fn show(&self, ui: &mut Ui) {
        let times = |which: usize| self.history.iter().map(move |times| times[which]);
        let worst = |which| times(which).fold(0.0, f32::max);
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 44.0), Sense::hover());
        let (plot, top) = (response.rect, worst(0).max(1.0) * 1.1);
        painter.rect_filled(plot, 2, Color32::BLACK);
        for (which, (label, color)) in
            [("Frame", Color32::LIGHT_BLUE), ("Simulation", Color32::ORANGE)].into_iter().enumerate()
        {
            let point = |(nth, time): (usize, f32)| {
                pos2(
                    plot.left() + plot.width() * nth as f32 / FRAMES as f32,
                    plot.bottom() - plot.height() * time / top,
                )
            };
            painter.add(Shape::line(times(which).enumerate().map(point).collect(), Stroke::new(1.0, color)));
            let mean = times(which).sum::<f32>() / self.history.len().max(1) as f32;
            row(ui, label, |ui| ui.colored_label(color, format!("{mean:.2} ms, at worst {:.2}", worst(which))));
        }
        for (pass, milliseconds) in &self.passes.0 {
            row(ui, &format!("GPU {pass}"), |ui| ui.label(format!("{milliseconds:.2} ms")));
        }
    }
}
