//! The panel in the desktop window: its share of the window's events, and where its parts go on the screen.
//!
//! Tab opens and closes the panel, which runs down the window's left side. Messages show at the top right, even while
//! the panel is closed. During a replay, an open panel also has a timeline along the bottom.
//!
//! A panel that is *beside* the picture is always open, and holds all of these itself, so that nothing covers the scene.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{
    Align, Align2, Area, Color32, Event, Frame, Id, Layout, Order, RawInput, Rgba, RichText, ScrollArea, Ui, Vec2,
    ViewportId, vec2,
};
use glam::{Mat4, UVec2, Vec3};
use winit::event::WindowEvent;
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Window;

use super::panel_sections::SectionStates;
use super::surface::UiSurface;
use super::{FrameTimes, RunCommand, RunStatus, ShownCamera, main_buttons, messages, panel_sections, timeline};
use crate::render::UiDrawing;
use crate::scene::{DebugOverlays, PanelPlace};
use crate::simulation::legend;

/// The width of the panel's contents. Like the other lengths here, it is in points.
const CONTENT_WIDTH: f32 = 372.0;
/// The space round the contents of the panel, the timeline and the messages.
const MARGIN: f32 = 8.0;
/// The timeline and the messages are at least this wide, however narrow the window is.
const MIN_FREE_WIDTH: f32 = 80.0;
const MAX_MESSAGE_WIDTH: f32 = 620.0;
/// While the panel is closed, the button that opens it shows for this long after the mouse moves.
const OPEN_BUTTON_TIME: Duration = Duration::from_secs(3);

pub struct Panel {
    pub open: bool,
    window: Arc<Window>,
    /// Translates winit's events into egui's, and queues them until egui next runs.
    input: egui_winit::State,
    surface: UiSurface,
    sections: SectionStates,
    is_beside_picture: bool,
    /// The start of egui's clock.
    created_at: Instant,
    mouse_moved_at: Option<Instant>,
}

impl Panel {
    pub fn new(window: Arc<Window>) -> Self {
        let pixels_per_point = window.scale_factor() as f32;
        let surface = UiSurface::new(pixels_per_point);
        let context = surface.context.clone();
        let input = egui_winit::State::new(context, ViewportId::ROOT, &window, Some(pixels_per_point), None, None);
        Self {
            open: false,
            window,
            input,
            surface,
            sections: SectionStates::default(),
            is_beside_picture: false,
            created_at: Instant::now(),
            mouse_moved_at: None,
        }
    }

    /// Gives the panel an event of the window. Returns whether the panel consumed the event, in which case it must not
    /// also move the wearer or the camera.
    ///
    /// Apart from Tab's, the release of a key or button is never consumed, so that none can be left stuck down.
    pub fn handle_event(&mut self, event: &WindowEvent) -> bool {
        let is_typing = self.open && self.surface.context.egui_wants_keyboard_input();
        let consumed = match event {
            WindowEvent::KeyboardInput { event: key, is_synthetic, .. } => {
                if key.physical_key == PhysicalKey::Code(KeyCode::Tab) && !is_typing {
                    // winit makes up a synthetic press if Tab is down when the window gains focus, as in Alt+Tab.
                    if key.state.is_pressed() && !key.repeat && !is_synthetic {
                        self.open = !self.open;
                    }
                    // egui is not given Tab, which it would use to move the keyboard's focus.
                    return true;
                }
                is_typing && key.state.is_pressed()
            }
            WindowEvent::MouseInput { state, .. } => state.is_pressed() && self.is_under_cursor(),
            WindowEvent::MouseWheel { .. } => self.is_under_cursor(),
            WindowEvent::CursorMoved { .. } => {
                self.mouse_moved_at = Some(Instant::now());
                false
            }
            _ => false,
        };
        let _ = self.input.on_window_event(&self.window, event);
        consumed
    }

    /// Runs the panel for one frame, and appends what the user asked for to `commands`. `window_size` is in pixels.
    ///
    /// If there is nothing to show, egui is not run at all. Over a camera that is for capture, not even messages
    /// are shown unless the panel is open.
    pub fn run(
        &mut self,
        status: &RunStatus,
        frame_times: &FrameTimes,
        window_size: UVec2,
        mut camera: ShownCamera,
        commands: &mut Vec<RunCommand>,
    ) {
        let mouse_moved_lately = self.mouse_moved_at.is_some_and(|at| at.elapsed() < OPEN_BUTTON_TIME);
        let has_legend = status.simulation.overlays != DebugOverlays::default();
        let shows_while_closed =
            !camera.choice.is_for_capture() && (mouse_moved_lately || has_legend || messages::any(status));
        self.is_beside_picture = status.scene.settings.view.panel == PanelPlace::Beside;
        self.open |= self.is_beside_picture;
        if !self.open && !shows_while_closed {
            self.input.egui_input_mut().events.clear();
            self.surface.clear();
            return;
        }
        let input = self.take_input();
        // The size is passed in because asking the window would wait on the display server, and would panic if the
        // window had been destroyed.
        let pixels_per_point = self.window.scale_factor() as f32;
        let size = vec2(window_size.x as f32, window_size.y as f32) / pixels_per_point;
        let seconds = self.created_at.elapsed().as_secs_f64();
        self.surface.run(input, size, pixels_per_point, seconds, |ui| {
            let free_width = width_beside_panel(ui, self.open);
            if self.open {
                show_side_panel(ui, |ui| {
                    main_buttons::show(ui, status, commands);
                    if self.is_beside_picture {
                        show_what_would_cover_the_picture(ui, status, commands);
                    }
                    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                        panel_sections::show(ui, status, frame_times, &mut self.sections, &mut camera, commands);
                    });
                });
            } else if mouse_moved_lately {
                self.open = show_open_button(ui);
            }
            if !self.is_beside_picture {
                if self.open {
                    show_timeline(ui, free_width, status, commands);
                }
                show_messages(ui, free_width, status);
            }
        });
    }

    /// How many pixels at the window's left are the panel's alone.
    pub fn reserved_pixels(&self) -> u32 {
        let points = if self.is_beside_picture { CONTENT_WIDTH + 2.0 * MARGIN } else { 0.0 };
        (points * self.surface.context.pixels_per_point()).ceil() as u32
    }

    /// What the panel last drew, with the matrix from its points to clip space.
    pub fn drawing(&self) -> (&UiDrawing, Mat4) {
        let size = self.surface.context.content_rect().size();
        let scale = Mat4::from_scale(Vec3::new(2.0 / size.x, 2.0 / size.y, 1.0));
        let clip_from_points = Mat4::from_translation(Vec3::new(-1.0, -1.0, 0.0)) * scale;
        (&self.surface.drawing, clip_from_points)
    }

    /// Whether the cursor is over a part of the panel. The cursor's position comes from the newest queued event if
    /// there is one, because egui's own is a frame old.
    fn is_under_cursor(&self) -> bool {
        let queued_position = self.input.egui_input().events.iter().rev().find_map(|event| match event {
            Event::PointerMoved(position) => Some(*position),
            _ => None,
        });
        let context = &self.surface.context;
        let Some(cursor) = queued_position.or_else(|| context.pointer_latest_pos()) else { return false };
        let is_showing = !self.surface.drawing.primitives.is_empty();
        is_showing && context.layer_id_at(cursor).is_some_and(|layer| layer.order != Order::Background)
    }

    /// Takes the queued events up to and including the first press or release of a mouse button, and leaves the rest
    /// for later frames. egui's sliders miss a click that begins and ends within one frame, as it can in a slow one.
    fn take_input(&mut self) -> RawInput {
        let mut input = self.input.egui_input_mut().take();
        if let Some(first_button) = input.events.iter().position(|event| matches!(event, Event::PointerButton { .. })) {
            self.input.egui_input_mut().events = input.events.split_off(first_button + 1);
        }
        input
    }
}

/// The width that the panel leaves for the contents of the timeline and the messages.
fn width_beside_panel(ui: &Ui, panel_is_open: bool) -> f32 {
    let panel_width = if panel_is_open { CONTENT_WIDTH + 2.0 * MARGIN } else { 0.0 };
    (ui.ctx().content_rect().width() - panel_width - 2.0 * MARGIN).max(MIN_FREE_WIDTH)
}

/// An egui area that is `offset` from a `corner` of the window.
fn area_in_corner(name: &'static str, corner: Align2, offset: Vec2) -> Area {
    Area::new(Id::unique(name)).anchor(corner, offset).fade_in(false)
}

/// The opaque backing of the panel and the timeline.
fn background(ui: &Ui) -> Frame {
    Frame::side_top_panel(ui.style()).inner_margin(MARGIN)
}

/// Shows a column down the window's left side, and has `add_contents` fill it.
fn show_side_panel(ui: &Ui, add_contents: impl FnOnce(&mut Ui)) {
    let window_height = ui.ctx().content_rect().height();
    area_in_corner("panel", Align2::LEFT_TOP, Vec2::ZERO).show(ui.ctx(), |ui| {
        background(ui).show(ui, |ui| {
            ui.set_width(CONTENT_WIDTH);
            ui.set_height(window_height - 2.0 * MARGIN);
            add_contents(ui);
        });
    });
}

/// Shows the button that opens the panel, and returns whether it was clicked.
fn show_open_button(ui: &Ui) -> bool {
    let area = area_in_corner("hint", Align2::LEFT_TOP, vec2(MARGIN, MARGIN));
    area.show(ui.ctx(), |ui| ui.button("Panel (Tab)").clicked()).inner
}

/// Shows the timeline if the run is a replay.
fn show_timeline(ui: &Ui, width: f32, status: &RunStatus, commands: &mut Vec<RunCommand>) {
    let Some(progress) = status.replay else { return };
    area_in_corner("timeline", Align2::RIGHT_BOTTOM, Vec2::ZERO).show(ui.ctx(), |ui| {
        background(ui).show(ui, |ui| {
            ui.set_width(width);
            timeline::show(ui, progress, status.recorded_seconds.is_some(), commands);
        });
    });
}

fn show_messages(ui: &Ui, free_width: f32, status: &RunStatus) {
    area_in_corner("messages", Align2::RIGHT_TOP, vec2(-MARGIN, MARGIN)).interactable(false).show(ui.ctx(), |ui| {
        ui.set_width(free_width.min(MAX_MESSAGE_WIDTH));
        let right_aligned = Layout::top_down(Align::Max);
        ui.with_layout(right_aligned, |ui| {
            messages::show_recording_time(ui, status);
            show_legend(ui, status);
        });
        messages::show(ui, status);
    });
}

fn show_what_would_cover_the_picture(ui: &mut Ui, status: &RunStatus, commands: &mut Vec<RunCommand>) {
    if let Some(progress) = status.replay {
        timeline::show(ui, progress, status.recorded_seconds.is_some(), commands);
    }
    messages::show_recording_time(ui, status);
    messages::show(ui, status);
    show_legend(ui, status);
}

/// Says what each colour of the debug drawings means, in that colour.
fn show_legend(ui: &mut Ui, status: &RunStatus) {
    for (color, meaning) in legend(status.simulation.overlays) {
        let text = RichText::new(meaning).color(Rgba::from_rgb(color.x, color.y, color.z));
        ui.label(text.background_color(Color32::from_black_alpha(220)));
    }
}
