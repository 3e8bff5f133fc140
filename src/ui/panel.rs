//! The panel in the window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Align2, Area, CollapsingHeader, Frame, ScrollArea, Ui, ViewportId, vec2};
use glam::{Mat4, UVec2, Vec3};
use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Window;

use super::browser::Browser;
use super::sheet::Sheet;
use super::{Meter, Status, actions, graph, knobs, messages, tuning};
use crate::render::Drawing;
use crate::scene::WindowView;
use crate::ui::Command;

const WIDTH: f32 = 372.0;
/// The button that opens the panel shows for this long after the mouse moves.
const HINT_TIME: Duration = Duration::from_secs(3);

pub struct Panel {
    pub open: bool,
    window: Arc<Window>,
    input: egui_winit::State,
    sheet: Sheet,
    browser: Browser,
    started: Instant,
    stirred: Option<Instant>,
}

impl Panel {
    pub fn new(window: Arc<Window>) -> Self {
        let scale = window.scale_factor() as f32;
        let sheet = Sheet::new(scale);
        let input = egui_winit::State::new(sheet.context.clone(), ViewportId::ROOT, &window, Some(scale), None, None);
        Self { open: false, window, input, sheet, browser: Browser::default(), started: Instant::now(), stirred: None }
    }

    /// Whether the event is the panel's alone. Letting go of something never is.
    pub fn takes(&mut self, event: &WindowEvent) -> bool {
        let context = self.sheet.context.clone();
        let typing = self.open && context.egui_wants_keyboard_input();
        let taken = match event {
            WindowEvent::KeyboardInput { event: key @ KeyEvent { state, repeat, .. }, is_synthetic, .. } => {
                if key.physical_key == PhysicalKey::Code(KeyCode::Tab) && !typing {
                    self.open ^= state.is_pressed() && !repeat && !is_synthetic;
                    return true;
                }
                typing && state.is_pressed()
            }
            WindowEvent::MouseInput { state, .. } => state.is_pressed() && self.is_under_cursor(),
            WindowEvent::MouseWheel { .. } => self.is_under_cursor(),
            WindowEvent::CursorMoved { .. } => {
                self.stirred = Some(Instant::now());
                false
            }
            _ => false,
        };
        let _ = self.input.on_window_event(&self.window, event);
        taken
    }

    /// As of the events so far, which egui itself has yet to see.
    fn is_under_cursor(&self) -> bool {
        let moved = |event: &egui::Event| if let egui::Event::PointerMoved(to) = event { Some(*to) } else { None };
        let cursor = self.input.egui_input().events.iter().rev().find_map(moved);
        let context = &self.sheet.context;
        let layer = cursor.or_else(|| context.pointer_latest_pos()).and_then(|cursor| context.layer_id_at(cursor));
        !self.sheet.drawing.primitives.is_empty() && layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }

    /// With nothing to show it does no work. Nothing appears in the spectator's picture unless the panel is opened.
    pub fn run(
        &mut self,
        status: &Status,
        meter: &Meter,
        size: UVec2,
        view: &mut WindowView,
        commands: &mut Vec<Command>,
    ) {
        let hint = self.stirred.is_some_and(|at| at.elapsed() < HINT_TIME);
        if !self.open && (*view == WindowView::Spectator || !hint && !messages::any(status)) {
            self.input.egui_input_mut().events.clear();
            return self.sheet.clear();
        }
        let Self { open, browser, sheet, input, window, started, .. } = self;
        let mut taken = input.egui_input_mut().take();
        // A slider misses a click that begins and ends within one slow frame, so each frame takes one button's event.
        if let Some(button) = taken.events.iter().position(|event| matches!(event, egui::Event::PointerButton { .. })) {
            input.egui_input_mut().events = taken.events.split_off(button + 1);
        }
        // Asking the window for its size would wait on the display, and panic if the window has been destroyed.
        let scale = window.scale_factor() as f32;
        sheet.run(taken, (vec2(size.x as f32, size.y as f32) / scale, scale), started.elapsed().as_secs_f64(), |ui| {
            let (context, screen) = (ui.ctx().clone(), ui.ctx().content_rect());
            let area = |name: &'static str, corner, offset| {
                Area::new(egui::Id::unique(name)).anchor(corner, offset).fade_in(false)
            };
            let frame = Frame::side_top_panel(ui.style()).inner_margin(8);
            let beside = (screen.width() - if *open { WIDTH + 16.0 } else { 0.0 } - 16.0).max(80.0);
            if *open {
                area("panel", Align2::LEFT_TOP, vec2(0.0, 0.0)).show(&context, |ui| {
                    frame.show(ui, |ui| {
                        ui.set_width(WIDTH);
                        ui.set_height(screen.height() - 16.0);
                        actions::show(ui, status, commands);
                        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                            sections(ui, status, meter, browser, view, commands);
                        });
                    });
                });
            } else if hint {
                area("hint", Align2::LEFT_TOP, vec2(8.0, 8.0))
                    .show(&context, |ui| *open = ui.button("Panel (Tab)").clicked());
            }
            if let Some(timeline) = status.timeline.filter(|_| *open) {
                area("timeline", Align2::RIGHT_BOTTOM, vec2(0.0, 0.0)).show(&context, |ui| {
                    frame.show(ui, |ui| {
                        ui.set_width(beside);
                        super::timeline::show(ui, timeline, status.recorded_seconds.is_some(), commands);
                    });
                });
            }
            area("messages", Align2::RIGHT_TOP, vec2(-8.0, 8.0)).interactable(false).show(&context, |ui| {
                ui.set_width(beside.min(620.0));
                ui.with_layout(egui::Layout::top_down(egui::Align::Max), |ui| messages::show_recording(ui, status));
                messages::show(ui, status);
            });
        });
    }

    pub fn drawing(&self) -> (&Drawing, Mat4) {
        let size = self.sheet.context.content_rect().size();
        let scale = Mat4::from_scale(Vec3::new(2.0 / size.x, 2.0 / size.y, 1.0));
        (&self.sheet.drawing, Mat4::from_translation(Vec3::new(-1.0, -1.0, 0.0)) * scale)
    }
}

fn sections(
    ui: &mut Ui,
    status: &Status,
    meter: &Meter,
    browser: &mut Browser,
    view: &mut WindowView,
    commands: &mut Vec<Command>,
) {
    ui.spacing_mut().slider_width = 105.0;
    CollapsingHeader::new("Wrists").default_open(true).show(ui, |ui| tuning::show(ui, knobs::WRISTS, status, commands));
    ui.collapsing("Avatar", |ui| browser.show(ui, status, commands));
    let groups = [
        ("Viewpoint and size", knobs::VIEWPOINT),
        ("Seated and sound", knobs::EVERYDAY),
        ("Turning and comfort", knobs::COMFORT),
        ("Proportions", knobs::PROPORTIONS),
        ("Feet", knobs::FEET),
        ("IK", knobs::IK),
        ("Gaze", knobs::GAZE),
        ("Ragdoll", knobs::RAGDOLL),
    ];
    for (title, knobs) in groups {
        ui.collapsing(title, |ui| tuning::show(ui, knobs, status, commands));
    }
    ui.collapsing("Window", |ui| {
        tuning::row(ui, "Camera", |ui| {
            for (choice, name) in
                [(WindowView::Eye, "eye"), (WindowView::Third, "third"), (WindowView::Spectator, "spectator")]
            {
                if ui.selectable_value(view, choice, name).clicked() {
                    commands.push(Command::Set("view.window", Some(name.into())));
                }
            }
        });
        tuning::show_bare(ui, knobs::SPECTATOR, status, commands);
    });
    ui.collapsing("Debug drawings", |ui| drawings(ui, status, commands));
    let animator = status.simulation.animator();
    ui.collapsing("Graph states", |ui| graph::states(ui, animator));
    ui.collapsing("Graph parameters", |ui| graph::parameters(ui, animator));
    ui.collapsing("Blend spaces", |ui| graph::spaces(ui, animator));
    CollapsingHeader::new("Frame times").default_open(true).show(ui, |ui| meter.show(ui));
}

fn drawings(ui: &mut Ui, status: &Status, commands: &mut Vec<Command>) {
    let overlays = status.simulation.overlays;
    let switches = [
        ("Skeleton (F1)", "debug.skeleton", overlays.skeleton, Command::ToggleSkeleton),
        ("IK and joint targets (F2)", "debug.targets", overlays.targets, Command::ToggleTargets),
        ("Foot rays (F3)", "debug.rays", overlays.rays, Command::ToggleRays),
        ("Colliders (F4)", "debug.colliders", overlays.colliders, Command::ToggleColliders),
    ];
    for (label, key, mut on, toggle) in switches {
        if ui.checkbox(&mut on, label).changed() {
            commands.extend([toggle, Command::Set(key, Some(on.into()))]);
        }
    }
}
