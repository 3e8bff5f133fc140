//! One egui context, and what it last drew.

use std::sync::Arc;

use egui::epaint::ImageDelta;
use egui::{Color32, Context, ImageData, Pos2, RawInput, Rect, Theme, Ui, Vec2};

use crate::render::Drawing;

pub struct Sheet {
    pub context: Context,
    pub drawing: Drawing,
}

impl Sheet {
    pub fn new(pixels_per_point: f32) -> Self {
        let mut sheet = Self { context: Context::default(), drawing: Drawing::default() };
        sheet.context.set_theme(Theme::Dark);
        sheet.context.all_styles_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(215);
            style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(230);
            style.visuals.window_shadow = egui::Shadow::NONE;
            style.interaction.selectable_labels = false;
            style.animation_time = 0.0;
        });
        sheet.context.options_mut(|options| {
            options.zoom_with_keyboard = false;
            // A press that is held on a button is still a click.
            options.input_options.max_click_duration = f64::INFINITY;
        });
        // Fonts are read on first use, which would otherwise be in the middle of a frame.
        sheet.run(RawInput::default(), (Vec2::splat(2000.0), pixels_per_point), 0.0, |ui| {
            drop(ui.label((' '..='~').collect::<String>()))
        });
        sheet.clear();
        sheet
    }

    /// `shape` is the size in points, and the pixels to a point.
    pub fn run(&mut self, mut input: RawInput, shape: (Vec2, f32), seconds: f64, lay_out: impl FnMut(&mut Ui)) {
        (input.screen_rect, input.time) = (Some(Rect::from_min_size(Pos2::ZERO, shape.0)), Some(seconds));
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(shape.1);
        let mut output = self.context.run_ui(input, lay_out);
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.into_iter().for_each(|delta| self.patch(id, delta));
        }
        // Only the fonts have textures, and they are never freed.
        output.textures_delta.clear();
        self.drawing.primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
    }

    pub fn clear(&mut self) {
        self.drawing.primitives.clear();
    }

    fn patch(&mut self, id: egui::TextureId, ImageDelta { image: ImageData::Color(image), pos, .. }: ImageDelta) {
        let Some(([x, y], whole)) = pos.zip(self.drawing.textures.get_mut(&id)) else {
            self.drawing.textures.insert(id, image);
            return;
        };
        let whole = Arc::make_mut(whole);
        let (stride, width) = (whole.width(), image.width());
        for (row, pixels) in image.pixels().chunks(width.max(1)).enumerate() {
            whole.pixels_mut()[(y + row) * stride + x..][..width].copy_from_slice(pixels);
        }
    }
}
