//! Runs egui, and keeps its output in the form that the renderer draws. The panel and the menu each have one surface.

use std::sync::Arc;

use egui::epaint::ImageDelta;
use egui::{Color32, Context, ImageData, Pos2, RawInput, Rect, TextureId, Theme, Ui, Vec2};

use crate::render::UiDrawing;

/// One egui context, with the triangles and textures that it last produced.
pub struct UiSurface {
    pub context: Context,
    pub drawing: UiDrawing,
}

impl UiSurface {
    /// Creates an empty surface in the dark style that the panel and the menu share.
    pub fn new(pixels_per_point: f32) -> Self {
        let context = Context::default();
        context.set_theme(Theme::Dark);
        context.all_styles_mut(|style| {
            style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(215);
            style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(230);
            style.visuals.window_shadow = egui::Shadow::NONE;
            style.interaction.selectable_labels = false;
            style.animation_time = 0.0;
        });
        context.options_mut(|options| {
            options.zoom_with_keyboard = false;
            // A press counts as a click however long it is held.
            options.input_options.max_click_duration = f64::INFINITY;
        });
        let mut surface = Self { context, drawing: UiDrawing::default() };
        surface.preload_fonts(pixels_per_point);
        surface
    }

    /// Runs one frame of egui, in which `add_contents` shows the widgets, and replaces `drawing` with the result.
    /// `size` is in points, and `seconds` is the time from any fixed start.
    pub fn run(
        &mut self,
        mut input: RawInput,
        size: Vec2,
        pixels_per_point: f32,
        seconds: f64,
        add_contents: impl FnMut(&mut Ui),
    ) {
        input.screen_rect = Some(Rect::from_min_size(Pos2::ZERO, size));
        input.time = Some(seconds);
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(pixels_per_point);
        let mut output = self.context.run_ui(input, add_contents);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas {
                self.update_texture(id, delta);
            }
        }
        // Requests to free textures are dropped: the only texture is the font atlas, which is never freed.
        output.textures_delta.clear();
        self.drawing.primitives = self.context.tessellate(output.shapes, output.pixels_per_point);
    }

    /// Leaves the surface with nothing to draw. Its textures are kept.
    pub fn clear(&mut self) {
        self.drawing.primitives.clear();
    }

    /// Lays out every printable ASCII character once. egui loads its fonts on first use, which would otherwise stall
    /// the frame in which the surface first appears.
    fn preload_fonts(&mut self, pixels_per_point: f32) {
        let ample_size = Vec2::splat(2000.0);
        self.run(RawInput::default(), ample_size, pixels_per_point, 0.0, |ui| {
            ui.label((' '..='~').collect::<String>());
        });
        self.clear();
    }

    /// Applies a change that egui made to a texture, which is either a whole new image or a rectangle to overwrite.
    fn update_texture(&mut self, id: TextureId, delta: ImageDelta) {
        let ImageData::Color(image) = delta.image;
        let (Some([left, top]), Some(texture)) = (delta.pos, self.drawing.textures.get_mut(&id)) else {
            self.drawing.textures.insert(id, image);
            return;
        };
        // If the renderer shares the texture this makes a copy, whose new address tells the renderer to upload it.
        let texture = Arc::make_mut(texture);
        let texture_width = texture.width();
        for (row, pixels) in image.pixels().chunks(image.width().max(1)).enumerate() {
            let start = (top + row) * texture_width + left;
            texture.pixels_mut()[start..start + image.width()].copy_from_slice(pixels);
        }
    }
}
