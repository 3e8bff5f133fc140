//! The menu in the headset: a flat surface that floats in front of the wearer, who points at it with a controller.
//!
//! The menu stands in tracking space, so it comes along when the sticks move the wearer through the world. The wheel of
//! expressions and the messages are drawn on the same surface, and show while the menu is closed.

use egui::epaint::{Mesh, Primitive};
use egui::{
    Area, ClippedPrimitive, Color32, FontId, Frame, Id, Order, Pos2, RawInput, Rect, Shape, Style, TextStyle, Ui, pos2,
    vec2,
};
use glam::{Affine3A, Quat, Vec3};

use super::laser_pointer::{LaserPointer, LaserRay};
use super::menu_pages::MenuPages;
use super::mirror_clearance::turn_clear_of;
use super::surface::UiSurface;
use super::wheel::{WHEEL_RADIUS, Wheel};
use super::{RunCommand, RunStatus, messages};
use crate::io::Fingerprint;
use crate::math::{Rigid, damp_factor, facing, yaw_of};
use crate::render::UiDrawing;
use crate::tracking::{Action, InputState, PRESS_THRESHOLD, TURN_AROUND, TrackingFrame};

/// The size of the menu, in points.
const MENU_SIZE: egui::Vec2 = vec2(640.0, 480.0);
/// The size of the area that egui draws in. It is twice as tall as the menu, to leave room for messages below.
const SURFACE_SIZE: egui::Vec2 = vec2(MENU_SIZE.x, 2.0 * MENU_SIZE.y);
/// The space between the menu's edge and its contents, in points.
const MARGIN: f32 = 16.0;
const METRES_PER_POINT: f32 = 0.00125;
const PIXELS_PER_POINT: f32 = 2.0;
/// The menu's centre in metres from the head (`Menu::anchor`), where -Z is ahead. The menu is out of arm's reach.
const MENU_POSITION: Vec3 = Vec3::new(0.0, -0.36, -1.0);
/// The half-life, in seconds, with which messages follow the head while the menu is closed.
const FOLLOW_HALF_LIFE: f32 = 0.3;
const GUIDE_SECONDS: f32 = 15.0;
const DOUBT_SECONDS: f32 = 12.0;
const BEAM_COLOR: Color32 = Color32::from_rgb(120, 200, 255);
/// In metres.
const BEAM_WIDTH: f32 = 0.003;

pub struct Menu {
    open: bool,
    input: InputState,
    /// How much longer the guide for a first run is shown. The time counts only while the headset is worn.
    guide_seconds: f32,
    pub has_shown_guide: bool,
    /// The avatar that was last worn, and how much longer any doubt about its bones is shown while the headset is worn.
    avatar: Option<Fingerprint>,
    doubt_seconds: f32,
    wheel: Wheel,
    /// Whether the button that opens and closes the menu was down in the previous frame.
    button_was_down: bool,
    /// The head pose, in tracking space and made level, that the surface stands in front of. It stays still while the
    /// menu is open, follows the head while only messages show, and is `None` while nothing shows.
    anchor: Option<Rigid>,
    /// The time of the previous frame, in seconds.
    previous_time: f64,
    surface: UiSurface,
    pointer: LaserPointer,
    pages: MenuPages,
    /// The laser's beam, as a strip of unit length along +X and unit width along Y.
    beam: UiDrawing,
    /// Stretches `beam` along the pointer's ray. It is `None` while there is no beam to draw.
    tracking_from_beam: Option<Affine3A>,
}

/// Which of the cards that show for a while are showing.
#[derive(Clone, Copy)]
struct TimedCards {
    guide: bool,
    doubt: bool,
}

impl Menu {
    /// `is_first_run` shows a short guide, once the headset is on.
    pub fn new(is_first_run: bool) -> Self {
        let surface = UiSurface::new(PIXELS_PER_POINT);
        surface.context.all_styles_mut(enlarge_for_headset);
        // A hand in the air is unsteady, so a press may wander this many points and still be a click.
        surface.context.options_mut(|options| options.input_options.max_click_dist = 40.0);
        Self {
            open: false,
            input: InputState::default(),
            guide_seconds: if is_first_run { GUIDE_SECONDS } else { 0.0 },
            has_shown_guide: false,
            avatar: None,
            doubt_seconds: 0.0,
            wheel: Wheel::default(),
            button_was_down: false,
            anchor: None,
            previous_time: 0.0,
            surface,
            pointer: LaserPointer::default(),
            pages: MenuPages::default(),
            beam: unit_beam(),
            tracking_from_beam: None,
        }
    }

    /// Runs the menu for one frame, and appends what the user asked for to `commands`. If the menu is closed and there
    /// are no messages, egui is not run at all.
    ///
    /// `frame` is the headset's live input, even during a replay. `aims` are the controllers' aim poses in tracking
    /// space, which point along -Z. `tracking_from_world` places the mirrors in that space. Returns how strongly to
    /// vibrate each controller.
    pub fn run(
        &mut self,
        status: &RunStatus,
        frame: &mut TrackingFrame,
        aims: [Option<Rigid>; 2],
        tracking_from_world: Rigid,
        commands: &mut Vec<RunCommand>,
    ) -> [f32; 2] {
        let dt = (frame.time - self.previous_time) as f32;
        self.previous_time = frame.time;
        self.input.update(frame, dt);
        self.toggle_on_button_press(status);
        let haptics = [self.run_wheel(status, frame, commands), 0.0];
        let cards = self.update_timed_cards(status, frame.worn == Some(true), dt);

        self.tracking_from_beam = None;
        let has_something_to_show =
            self.open || self.wheel.is_open || cards.guide || cards.doubt || messages::any(status);
        let Some(head) = frame.head.filter(|_| has_something_to_show) else {
            // An open menu keeps its place while the head is not tracked.
            if !self.open {
                self.anchor = None;
            }
            self.surface.clear();
            return haptics;
        };
        self.update_anchor(head, frame.recentre, status, tracking_from_world, dt);

        let mut input = RawInput::default();
        if self.open {
            let triggers = frame.hands.each_ref().map(|hand| hand.trigger.max(hand.pinch()));
            let aims = [0, 1].map(|side| aims[side].or_else(|| frame.hands[side].bare_aim(head)));
            input.events = self.pointer.update(aims, triggers, self.tracking_from_points());
            self.tracking_from_beam = self.pointer.ray.map(|ray| self.place_beam(ray, head.position));
        }
        self.surface.run(input, SURFACE_SIZE, PIXELS_PER_POINT, frame.time, |ui| {
            if self.open {
                show_menu(ui, &mut self.pages, status, commands);
                show_cursor(ui, &self.pointer);
            }
            if self.wheel.is_open {
                self.wheel.paint(ui.painter(), (MENU_SIZE / 2.0).to_pos2(), status);
            }
            show_messages(ui, status, self.open || self.wheel.is_open, cards);
        });
        // Clicking a slider's number starts text entry, but a headset has no keyboard.
        self.surface.context.memory_mut(egui::Memory::stop_text_input);
        // Someone who is about to calibrate or record needs their hands free and their view clear.
        if commands.iter().any(|command| matches!(command, RunCommand::Calibrate | RunCommand::Record(true))) {
            self.open = false;
        }
        // egui draws plain colour with a white texel of its font atlas, so the beam needs the surface's textures.
        self.beam.textures.clone_from(&self.surface.drawing.textures);
        haptics
    }

    /// Returns how strongly the wheel vibrates the left controller.
    fn run_wheel(&mut self, status: &RunStatus, frame: &mut TrackingFrame, commands: &mut Vec<RunCommand>) -> f32 {
        let buttons = status.scene.settings.input.sources(Action::Wheel);
        let is_held = !self.open && status.replay.is_none() && self.input.strongest(buttons) >= PRESS_THRESHOLD;
        if is_held != self.wheel.is_open {
            self.anchor = None;
        }
        self.wheel.update(is_held, frame, status, commands)
    }

    /// Runs the timers of the cards that must not expire before the headset is on.
    fn update_timed_cards(&mut self, status: &RunStatus, is_worn: bool, dt: f32) -> TimedCards {
        let avatar = &status.scene.avatar;
        if self.avatar.replace(avatar.model.fingerprint) != Some(avatar.model.fingerprint) {
            self.doubt_seconds = if avatar.humanoid.doubt.is_some() { DOUBT_SECONDS } else { 0.0 };
        }
        let cards =
            TimedCards { guide: is_worn && self.guide_seconds > 0.0, doubt: is_worn && self.doubt_seconds > 0.0 };
        self.has_shown_guide |= cards.guide;
        if is_worn {
            self.guide_seconds = if self.open { 0.0 } else { self.guide_seconds - dt.min(1.0) };
            self.doubt_seconds -= dt.min(1.0);
        }
        cards
    }

    /// The surface's drawing, and then the beam's if it shows. Each comes with the matrix from its own coordinates to
    /// tracking space.
    pub fn drawings(&self) -> impl Iterator<Item = (&UiDrawing, Affine3A)> {
        let surface = (&self.surface.drawing, self.tracking_from_points());
        let beam = self.tracking_from_beam.map(|tracking_from_beam| (&self.beam, tracking_from_beam));
        [Some(surface), beam].into_iter().flatten()
    }

    fn toggle_on_button_press(&mut self, status: &RunStatus) {
        let buttons = status.scene.settings.input.sources(Action::Menu);
        let button_is_down = self.input.strongest(buttons) >= PRESS_THRESHOLD;
        if button_is_down && !self.button_was_down {
            self.open = !self.open;
            self.anchor = None;
            self.pointer = LaserPointer::default();
        }
        self.button_was_down = button_is_down;
    }

    /// Moves the anchor towards `head`, which is in tracking space. The anchor jumps there if it has no place yet, or
    /// if tracking space has just been `recentred`. The menu and the wheel are then turned aside from any mirror.
    fn update_anchor(&mut self, head: Rigid, recentred: bool, status: &RunStatus, tracking_from_world: Rigid, dt: f32) {
        // `facing` expects +Z to be forward, as for a bone, so the headset's pose is turned round and then back.
        let yaw = yaw_of(facing(head.rotation * TURN_AROUND.rotation));
        let level_head = Rigid::upright(head.position, yaw) * TURN_AROUND;
        let anchor = self.anchor.filter(|_| !recentred);
        if !self.open && !self.wheel.is_open {
            self.anchor =
                Some(anchor.map_or(level_head, |anchor| anchor.lerp(level_head, damp_factor(FOLLOW_HALF_LIFE, dt))));
        } else if anchor.is_none() {
            let half_width = METRES_PER_POINT * if self.open { MENU_SIZE.x / 2.0 } else { WHEEL_RADIUS };
            let half_angle = half_width.atan2(-MENU_POSITION.z);
            let turn = turn_clear_of(&status.scene.assets.mirrors, tracking_from_world, level_head, half_angle);
            self.anchor = Some(level_head * Rigid::upright(Vec3::ZERO, turn));
        }
    }

    /// The matrix to tracking space from egui's points, which start at the menu's top left and have +Y down.
    fn tracking_from_points(&self) -> Affine3A {
        let tilt_to_face_eyes = Quat::from_rotation_x((MENU_POSITION.y / -MENU_POSITION.z).atan());
        let tracking_from_menu = self.anchor.unwrap_or_default() * Rigid::new(MENU_POSITION, tilt_to_face_eyes);
        let to_metres_with_y_up = Affine3A::from_scale(Vec3::new(1.0, -1.0, 1.0) * METRES_PER_POINT);
        let centre_on_origin = Affine3A::from_translation(Vec3::new(-MENU_SIZE.x, -MENU_SIZE.y, 0.0) / 2.0);
        tracking_from_menu.affine() * to_metres_with_y_up * centre_on_origin
    }

    /// The matrix that lays the unit beam along `ray`, as a billboard that faces `eyes` in tracking space. The beam
    /// ends on the menu if the ray hits it, and is otherwise a metre long.
    fn place_beam(&self, ray: LaserRay, eyes: Vec3) -> Affine3A {
        let start = ray.aim.position;
        let end = match hit_on_menu(ray) {
            Some(hit) => self.tracking_from_points().transform_point3(Vec3::new(hit.x, hit.y, 0.0)),
            None => ray.aim * Vec3::NEG_Z,
        };
        let along = end - start;
        let across = along.cross(start - eyes).normalize_or_zero() * BEAM_WIDTH;
        Affine3A::from_cols(along.into(), across.into(), Vec3::ZERO.into(), start.into())
    }
}

/// Makes text and widgets large enough to read through a headset, and to hit with a ray.
fn enlarge_for_headset(style: &mut Style) {
    for font in style.text_styles.values_mut() {
        font.size *= 1.6;
    }
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(15.0));
    let widgets = &mut style.visuals.widgets;
    for visuals in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active] {
        visuals.fg_stroke.width = 3.0;
    }
    let spacing = &mut style.spacing;
    spacing.interact_size = vec2(100.0, 36.0);
    spacing.item_spacing = vec2(8.0, 8.0);
    spacing.button_padding = vec2(12.0, 4.0);
    spacing.icon_width = 28.0;
    spacing.icon_width_inner = 18.0;
    spacing.icon_spacing = 10.0;
    spacing.slider_width = 215.0;
    spacing.slider_rail_height = 12.0;
}

fn unit_beam() -> UiDrawing {
    let mut strip = Mesh::default();
    strip.add_colored_rect(Rect::from_min_max(pos2(0.0, -0.5), pos2(1.0, 0.5)), BEAM_COLOR);
    let primitive = ClippedPrimitive { clip_rect: Rect::EVERYTHING, primitive: Primitive::Mesh(strip) };
    UiDrawing { primitives: vec![primitive], ..UiDrawing::default() }
}

/// Where `ray` hits the menu, in points, or `None` if it misses.
fn hit_on_menu(ray: LaserRay) -> Option<Pos2> {
    ray.hit.filter(|&hit| Rect::from_min_size(Pos2::ZERO, MENU_SIZE).contains(hit))
}

/// An egui area that starts at the surface's left edge, `top` points down.
fn area_at(name: &'static str, top: f32) -> Area {
    Area::new(Id::unique(name)).fixed_pos(pos2(0.0, top)).fade_in(false)
}

fn show_menu(ui: &Ui, pages: &mut MenuPages, status: &RunStatus, commands: &mut Vec<RunCommand>) {
    area_at("menu", 0.0).show(ui.ctx(), |ui| {
        Frame::side_top_panel(ui.style()).inner_margin(MARGIN).corner_radius(12).show(ui, |ui| {
            ui.set_width(MENU_SIZE.x - 2.0 * MARGIN);
            ui.set_height(MENU_SIZE.y - 2.0 * MARGIN);
            pages.show(ui, status, commands);
        });
    });
}

/// Draws a dot where the ray hits the menu. It uses egui's debug painter, whose layer is above all others.
fn show_cursor(ui: &Ui, pointer: &LaserPointer) {
    if let Some(hit) = pointer.ray.and_then(hit_on_menu) {
        ui.ctx().debug_painter().add(Shape::circle_filled(hit, 5.0, BEAM_COLOR));
    }
}

/// Shows the messages from the foot of an open menu downwards, or near the middle of where a closed one would be.
fn show_messages(ui: &Ui, status: &RunStatus, menu_is_open: bool, cards: TimedCards) {
    let top = MENU_SIZE.y * if menu_is_open { 0.92 } else { 0.4 };
    area_at("messages", top).order(Order::Foreground).interactable(false).show(ui.ctx(), |ui| {
        ui.set_width(MENU_SIZE.x);
        if cards.doubt {
            messages::show_doubt(ui, status);
        }
        if cards.guide {
            messages::show_guide(ui, status);
        }
        messages::show(ui, status);
    });
}
