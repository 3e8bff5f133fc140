//! A controller's ray, as the mouse of a sheet that stands in the room.

use egui::{Event, PointerButton, Pos2, pos2};
use glam::{Affine3A, Vec3};

use crate::math::Rigid;

/// A trigger presses past the first, and lets go below the second.
const TRIGGER: [f32; 2] = [0.6, 0.35];
/// Pulling a trigger tips the controller, so a press stays where it began until it has moved this many points.
const STEADY_POINTS: f32 = 18.0;

pub struct Pointer {
    /// The one whose trigger was pulled last.
    hand: usize,
    pulled: [bool; 2],
    pressed_at: Option<Pos2>,
    /// The ray's start, and where it meets the sheet's plane if it does.
    pub ray: Option<(Rigid, Option<Pos2>)>,
}

impl Default for Pointer {
    fn default() -> Self {
        Self { hand: 1, pulled: [true; 2], pressed_at: None, ray: None }
    }
}

impl Pointer {
    pub fn events(
        &mut self,
        aims: [Option<Rigid>; 2],
        triggers: [f32; 2],
        tracking_from_points: Affine3A,
    ) -> Vec<Event> {
        let before = self.pulled;
        self.pulled = [0, 1].map(|hand| triggers[hand] > TRIGGER[usize::from(before[hand])]);
        let other = 1 - self.hand;
        if aims[other].is_some() && (aims[self.hand].is_none() || self.pulled[other] && !before[other]) {
            self.hand = other;
        }
        self.ray = aims[self.hand].map(|aim| (aim, meet(aim, tracking_from_points)));
        let hit = self.ray.and_then(|(_, hit)| hit);
        self.pressed_at = self.pressed_at.filter(|at| hit.is_some_and(|hit| hit.distance(*at) < STEADY_POINTS));
        let pos = self.pressed_at.or(hit).unwrap_or(pos2(-1e3, -1e3));

        let (mut events, pressed) = (vec![Event::PointerMoved(pos)], self.pulled[self.hand]);
        if pressed != before[self.hand] {
            self.pressed_at = hit.filter(|_| pressed);
            events.push(Event::PointerButton {
                pos,
                button: PointerButton::Primary,
                pressed,
                modifiers: Default::default(),
            });
        }
        events
    }
}

fn meet(aim: Rigid, tracking_from_points: Affine3A) -> Option<Pos2> {
    let points_from_tracking = tracking_from_points.inverse();
    let start = points_from_tracking.transform_point3(aim.position);
    let along = points_from_tracking.transform_vector3(aim.rotation * Vec3::NEG_Z);
    let hit = start - along * (start.z / along.z);
    (start.z * along.z < 0.0 && hit.length() < 1e4).then_some(pos2(hit.x, hit.y))
}
