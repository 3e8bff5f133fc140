//! The menu in the headset. It stands in tracking space, so it comes along when the sticks move the wearer.

use egui::epaint::{Mesh, Primitive};
use egui::{Area, ClippedPrimitive, Color32, FontId, Frame, Pos2, RawInput, Rect, Ui, pos2, vec2};
use glam::{Affine3A, Quat, Vec3};

use super::browser::Browser;
use super::pointer::Pointer;
use super::sheet::Sheet;
use super::{Status, actions, knobs, messages, tuning};
use crate::math::{Rigid, damp_factor, facing, yaw_of};
use crate::render::Drawing;
use crate::tracking::{Action, Source, TURN_AROUND, TrackingFrame};
use crate::ui::Command;

/// In points. Messages start at its foot.
const SIZE: egui::Vec2 = vec2(640.0, 480.0);
const METRES_A_POINT: f32 = 0.00125;
const PIXELS_A_POINT: f32 = 2.0;
/// Where its middle is from the eyes: out of arm's reach, and low enough to see one's face in a mirror over it.
const PLACE: Vec3 = Vec3::new(0.0, -0.36, -1.0);
const BEAM: Color32 = Color32::from_rgb(120, 200, 255);

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Main,
    Avatars,
    Wrists,
    Viewpoint,
    Comfort,
}

pub struct Menu {
    open: bool,
    page: Page,
    held: bool,
    /// The level head that it stands in front of. While only messages show, this follows the real one.
    anchor: Option<Rigid>,
    last_time: f64,
    sheet: Sheet,
    pointer: Pointer,
    browser: Browser,
    /// A strip of unit size, and its place.
    beam: (Drawing, Option<Affine3A>),
}

impl Menu {
    pub fn new() -> Self {
        let sheet = Sheet::new(PIXELS_A_POINT);
        sheet.context.all_styles_mut(|style| {
            style.text_styles.values_mut().for_each(|font| *font = FontId::new(font.size * 1.6, font.family.clone()));
            style.text_styles.insert(egui::TextStyle::Monospace, FontId::monospace(15.0));
            let widgets = &mut style.visuals.widgets;
            [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active]
                .into_iter()
                .for_each(|it| it.fg_stroke.width = 3.0);
            style.spacing.interact_size = vec2(100.0, 36.0);
            (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(8.0, 8.0), vec2(12.0, 4.0));
            (style.spacing.icon_width, style.spacing.icon_width_inner, style.spacing.icon_spacing) = (28.0, 18.0, 10.0);
            (style.spacing.slider_width, style.spacing.slider_rail_height) = (215.0, 12.0);
        });
        sheet.context.options_mut(|options| options.input_options.max_click_dist = 40.0);
        let mut strip = Mesh::default();
        strip.add_colored_rect(Rect::from_min_max(pos2(0.0, -0.5), pos2(1.0, 0.5)), BEAM);
        let primitives = vec![ClippedPrimitive { clip_rect: Rect::EVERYTHING, primitive: Primitive::Mesh(strip) }];
        Self {
            open: false,
            page: Page::Main,
            held: false,
            anchor: None,
            last_time: 0.0,
            sheet,
            pointer: Pointer::default(),
            browser: Browser::default(),
            beam: (Drawing { primitives, ..Drawing::default() }, None),
        }
    }

    /// `frame` is the live one, even in a replay. With nothing to show it does no work.
    pub fn run(
        &mut self,
        status: &Status,
        frame: &TrackingFrame,
        aims: [Option<Rigid>; 2],
        commands: &mut Vec<Command>,
    ) {
        let dt = (frame.time - std::mem::replace(&mut self.last_time, frame.time)) as f32;
        let held = Source::strongest(status.scene.settings.input.sources(Action::Menu), frame) >= 0.5;
        if !std::mem::replace(&mut self.held, held) && held {
            (self.open, self.anchor, self.pointer) = (!self.open, None, Pointer::default());
        }
        self.beam.1 = None;
        let Some(head) = frame.head.filter(|_| self.open || messages::any(status)) else {
            self.anchor.take_if(|_| !self.open);
            return self.sheet.clear();
        };
        let level = Rigid::upright(head.position, yaw_of(facing(head.rotation * TURN_AROUND.rotation))) * TURN_AROUND;
        let follow = if self.open { 0.0 } else { damp_factor(0.3, dt) };
        self.anchor = Some(self.anchor.filter(|_| !frame.recentre).map_or(level, |old| old.lerp(level, follow)));

        let mut input = RawInput::default();
        if self.open {
            let triggers = frame.hands.each_ref().map(|hand| hand.trigger);
            input.events = self.pointer.events(aims, triggers, self.tracking_from_points());
            self.beam.1 = self.pointer.ray.map(|ray| self.beam_along(ray, head.position));
        }
        let Self { open, page, browser, pointer, sheet, .. } = self;
        sheet.run(input, (SIZE * vec2(1.0, 2.0), PIXELS_A_POINT), frame.time, |ui| {
            let area =
                |name: &'static str, y: f32| Area::new(egui::Id::unique(name)).fixed_pos(pos2(0.0, y)).fade_in(false);
            if *open {
                area("menu", 0.0).show(ui.ctx(), |ui| {
                    Frame::side_top_panel(ui.style()).inner_margin(16).corner_radius(12).show(ui, |ui| {
                        ui.set_width(SIZE.x - 32.0);
                        ui.set_height(SIZE.y - 32.0);
                        pages(ui, page, browser, status, commands);
                    });
                });
                let hit = pointer.ray.and_then(|(_, hit)| hit).filter(|&hit| on_sheet(hit));
                ui.ctx().debug_painter().extend(hit.map(|hit| egui::Shape::circle_filled(hit, 5.0, BEAM)));
            }
            area("messages", SIZE.y * if *open { 0.92 } else { 0.4 })
                .order(egui::Order::Foreground)
                .interactable(false)
                .show(ui.ctx(), |ui| {
                    ui.set_width(SIZE.x);
                    messages::show(ui, status);
                });
        });
        // There is no keyboard to type a number with.
        self.sheet.context.memory_mut(egui::Memory::stop_text_input);
        // Whoever calibrates or records wants their hands and their view back.
        self.open &= !commands.iter().any(|command| matches!(command, Command::Calibrate | Command::Record(true)));
        self.beam.0.textures.clone_from(&self.sheet.drawing.textures);
    }

    /// What to paint, each with the matrix from its points to tracking space.
    pub fn sheets(&self) -> impl Iterator<Item = (&Drawing, Affine3A)> {
        let beam = self.beam.1.map(|place| (&self.beam.0, place));
        [(&self.sheet.drawing, self.tracking_from_points())].into_iter().chain(beam)
    }

    fn tracking_from_points(&self) -> Affine3A {
        let facing_eyes = Rigid::new(PLACE, Quat::from_rotation_x((PLACE.y / -PLACE.z).atan()));
        (self.anchor.unwrap_or_default() * facing_eyes).affine()
            * Affine3A::from_scale(Vec3::new(1.0, -1.0, 1.0) * METRES_A_POINT)
            * Affine3A::from_translation(Vec3::new(-SIZE.x, -SIZE.y, 0.0) / 2.0)
    }

    /// A strip that faces the eyes, and ends on the menu if it meets it.
    fn beam_along(&self, (aim, hit): (Rigid, Option<Pos2>), eyes: Vec3) -> Affine3A {
        let on_menu = |hit: Pos2| self.tracking_from_points().transform_point3(Vec3::new(hit.x, hit.y, 0.0));
        let along = hit.filter(|&hit| on_sheet(hit)).map_or(aim * Vec3::NEG_Z, on_menu) - aim.position;
        let across = along.cross(aim.position - eyes).normalize_or_zero() * 0.003;
        Affine3A::from_cols(along.into(), across.into(), Vec3::ZERO.into(), aim.position.into())
    }
}

fn on_sheet(point: Pos2) -> bool {
    Rect::from_min_size(Pos2::ZERO, SIZE).contains(point)
}

fn pages(ui: &mut Ui, page: &mut Page, browser: &mut Browser, status: &Status, commands: &mut Vec<Command>) {
    let tabs = [
        (Page::Main, "Main"),
        (Page::Avatars, "Avatars"),
        (Page::Wrists, "Wrists"),
        (Page::Viewpoint, "View"),
        (Page::Comfort, "Comfort"),
    ];
    ui.columns(tabs.len(), |columns| {
        for (column, (tab, name)) in columns.iter_mut().zip(tabs) {
            column.vertical_centered_justified(|ui| ui.selectable_value(page, tab, name));
        }
    });
    ui.separator();
    match page {
        Page::Main => {
            actions::show(ui, status, commands);
            tuning::show_bare(ui, knobs::EVERYDAY, status, commands);
            messages::show_recording(ui, status);
        }
        Page::Avatars => browser.show(ui, status, commands),
        Page::Wrists => tuning::show(ui, knobs::WRISTS, status, commands),
        Page::Viewpoint => tuning::show(ui, knobs::VIEWPOINT, status, commands),
        Page::Comfort => tuning::show(ui, knobs::COMFORT, status, commands),
    }
}
