//! Turns a controller into a mouse for the headset's menu: its ray moves the cursor, and its trigger clicks.
//!
//! The *surface* is the flat area that the menu is drawn on. Positions on it are in points, egui's unit of length.

use egui::{Event, Modifiers, PointerButton, Pos2, pos2};
use glam::{Affine3A, Vec3};

use crate::math::Rigid;

/// A trigger counts as pulled once it is past the first level, and until it falls to the second (hysteresis).
const PULL_LEVEL: f32 = 0.6;
const RELEASE_LEVEL: f32 = 0.35;
/// Pulling a trigger tips the controller, so the cursor stays where a press began until the ray has moved this many
/// points away.
const PRESS_DEAD_ZONE: f32 = 18.0;
/// Where the cursor is put while the ray misses the surface's plane.
const OFF_SURFACE: Pos2 = pos2(-1e3, -1e3);
/// A ray that is nearly parallel to the plane meets it very far away. Beyond this many points it counts as a miss.
const MAX_HIT_DISTANCE: f32 = 1e4;

pub struct LaserPointer {
    /// The hand that points: 0 for the left, and 1 for the right. Pulling the other hand's trigger switches to it.
    hand: usize,
    /// Whether each hand's trigger is pulled.
    pulled: [bool; 2],
    /// Whether egui was last told that the button is down.
    button_is_down: bool,
    /// Where the current press began, in points, for as long as the ray stays within the dead zone round it.
    pressed_at: Option<Pos2>,
    /// The pointing hand's ray, or `None` if neither controller is tracked.
    pub ray: Option<LaserRay>,
}

#[derive(Clone, Copy)]
pub struct LaserRay {
    /// The controller's aim pose in tracking space. The ray runs along its -Z.
    pub aim: Rigid,
    /// Where the ray meets the surface's plane, in points. That may be outside the menu.
    pub hit: Option<Pos2>,
}

impl Default for LaserPointer {
    /// The triggers start as pulled, so that one which is already down when the menu opens does not click anything.
    fn default() -> Self {
        Self { hand: 1, pulled: [true; 2], button_is_down: false, pressed_at: None, ray: None }
    }
}

impl LaserPointer {
    /// Follows the controllers for one frame, and returns the mouse events to give to egui.
    ///
    /// `aims` are in tracking space, and `triggers` go from 0 to 1. `tracking_from_points` places the surface, which
    /// is the plane z = 0 of egui's coordinates.
    pub fn update(
        &mut self,
        aims: [Option<Rigid>; 2],
        triggers: [f32; 2],
        tracking_from_points: Affine3A,
    ) -> Vec<Event> {
        let was_pulled = self.pulled;
        for (pulled, trigger) in self.pulled.iter_mut().zip(triggers) {
            let level = if *pulled { RELEASE_LEVEL } else { PULL_LEVEL };
            *pulled = trigger > level;
        }
        let other_hand = 1 - self.hand;
        let other_was_just_pulled = self.pulled[other_hand] && !was_pulled[other_hand];
        if aims[other_hand].is_some() && (aims[self.hand].is_none() || other_was_just_pulled) {
            self.hand = other_hand;
        }

        self.ray = aims[self.hand].map(|aim| LaserRay { aim, hit: intersect_plane(aim, tracking_from_points) });
        let hit = self.ray.and_then(|ray| ray.hit);
        let is_in_dead_zone = |pressed_at: &Pos2| hit.is_some_and(|hit| hit.distance(*pressed_at) < PRESS_DEAD_ZONE);
        self.pressed_at = self.pressed_at.filter(is_in_dead_zone);
        let cursor = self.pressed_at.or(hit).unwrap_or(OFF_SURFACE);

        let mut events = vec![Event::PointerMoved(cursor)];
        let pressed = self.pulled[self.hand];
        // The second case ends a press whose controller lost tracking, so that the other hand does not go on dragging.
        if pressed != was_pulled[self.hand] || (self.button_is_down && !pressed) {
            self.button_is_down = pressed;
            self.pressed_at = if pressed { hit } else { None };
            let button = PointerButton::Primary;
            events.push(Event::PointerButton { pos: cursor, button, pressed, modifiers: Modifiers::default() });
        }
        events
    }
}

/// Where the ray along the -Z of `aim` meets the surface's plane, in points.
fn intersect_plane(aim: Rigid, tracking_from_points: Affine3A) -> Option<Pos2> {
    let points_from_tracking = tracking_from_points.inverse();
    let origin = points_from_tracking.transform_point3(aim.position);
    let direction = points_from_tracking.transform_vector3(aim.rotation * Vec3::NEG_Z);
    let heads_towards_plane = origin.z * direction.z < 0.0;
    let hit = origin - direction * (origin.z / direction.z);
    (heads_towards_plane && hit.length() < MAX_HIT_DISTANCE).then_some(pos2(hit.x, hit.y))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_press_ends_when_its_controller_loses_tracking() {
        let aim = Some(Rigid::upright(Vec3::Z, 0.0));
        let mut pointer = LaserPointer::default();
        let mut button_event = |aims, triggers| {
            pointer.update(aims, triggers, Affine3A::IDENTITY).into_iter().find_map(|event| match event {
                Event::PointerButton { pressed, .. } => Some(pressed),
                _ => None,
            })
        };
        button_event([aim, aim], [0.0, 0.0]);
        assert_eq!(button_event([aim, aim], [0.0, 1.0]), Some(true));
        assert_eq!(button_event([aim, None], [0.0, 1.0]), Some(false));
        assert_eq!(button_event([aim, None], [0.0, 1.0]), None);
    }
}
