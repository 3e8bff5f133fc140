//! Decides whether a controller is in the wearer's hand, or is lost or has been put down.

use glam::Vec3;

use crate::body::parameters;
use crate::math::Rigid;

parameters! {
    /// When a controller counts as held. *Reach* is the distance from the eyes to the wrist, as a share of the standing
    /// eye height.
    const CONTROLLER: ControllerParameters {
        /// A gap in tracking shorter than this is only a flicker, and is bridged with the last pose.
        flicker_seconds: f32 = 0.15,
        /// No arm reaches further than this.
        max_reach: f32 = 0.75,
        /// Beyond this reach, a controller that lies still has been put down.
        put_down_reach: f32 = 0.66,
        /// Within this reach, a controller that was put down counts as held again even if it does not move.
        pick_up_reach: f32 = 0.45,
        /// The avatar's eye height stands in for the wearer's. It counts as at least this many metres, or the tall
        /// wearer of a small avatar would seem to reach too far.
        min_eye_height: f32 = 1.6,
        /// How long a controller must lie still to count as put down.
        put_down_seconds: f32 = 1.0,
        /// How far a held controller must move to count as moving, in metres.
        held_still_radius: f32 = 0.004,
        /// The same distance for a controller that has been put down.
        put_down_still_radius: f32 = 0.02,
        /// A still controller is on the floor if the wrist is below this many metres and the wearer is not lying down.
        on_floor_height: f32 = 0.12,
        /// Eyes above this many metres show that the wearer is not lying down.
        upright_eye_height: f32 = 0.9,
    }
}

/// Passes on one controller's wrist pose only while a hand holds the controller. It works in tracking space.
#[derive(Clone, Copy, Debug, Default)]
pub struct ControllerFilter {
    /// Where the wrist was when it last moved.
    still_position: Vec3,
    /// How long the wrist has stayed near `still_position`.
    still_seconds: f32,
    put_down: bool,
    last_held: Option<HeldPose>,
}

/// The last pose of a held controller, kept to bridge a flicker.
#[derive(Clone, Copy, Debug)]
struct HeldPose {
    /// The wrist, with its position relative to the eyes so that it travels with the wearer.
    from_eyes: Rigid,
    age_seconds: f32,
}

impl ControllerFilter {
    /// Returns the wrist that the arm should follow, if any. `wrist` is `None` while tracking is lost, `eyes` is where
    /// the eyes are now, and `eye_height` is the avatar's when standing.
    pub fn update(&mut self, wrist: Option<Rigid>, eyes: Vec3, eye_height: f32, dt: f32) -> Option<Rigid> {
        let Some(wrist) = wrist else { return self.bridge_flicker(eyes, dt) };

        let still_radius = if self.put_down { CONTROLLER.put_down_still_radius } else { CONTROLLER.held_still_radius };
        let still = wrist.position.distance(self.still_position) < still_radius;
        if still {
            self.still_seconds += dt;
        } else {
            self.still_position = wrist.position;
            self.still_seconds = 0.0;
        }

        let reach = wrist.position.distance(eyes) / eye_height.max(CONTROLLER.min_eye_height);
        let on_floor = wrist.position.y < CONTROLLER.on_floor_height && eyes.y > CONTROLLER.upright_eye_height;
        let abandoned =
            self.still_seconds > CONTROLLER.put_down_seconds && (reach > CONTROLLER.put_down_reach || on_floor);
        let stays_down = self.put_down && still && reach > CONTROLLER.pick_up_reach;
        self.put_down = reach > CONTROLLER.max_reach || abandoned || stays_down;
        if self.put_down {
            self.last_held = None;
            return None;
        }
        let from_eyes = Rigid::new(wrist.position - eyes, wrist.rotation);
        self.last_held = Some(HeldPose { from_eyes, age_seconds: 0.0 });
        Some(wrist)
    }

    /// Returns the last held pose, carried along with the eyes, until the gap in tracking is too long for a flicker.
    fn bridge_flicker(&mut self, eyes: Vec3, dt: f32) -> Option<Rigid> {
        let mut held = self.last_held.take()?;
        held.age_seconds += dt;
        if held.age_seconds < CONTROLLER.flicker_seconds {
            self.last_held = Some(held);
            Some(Rigid::new(held.from_eyes.position + eyes, held.from_eyes.rotation))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EYES: Vec3 = Vec3::new(0.0, 1.6, 0.0);

    /// Whether `filter` takes a controller to be held after it has been at `wrist` for `seconds`.
    fn is_held(filter: &mut ControllerFilter, wrist: Option<Vec3>, eyes: Vec3, seconds: f32) -> bool {
        let wrist = wrist.map(|position| Rigid::upright(position, 0.0));
        let results: Vec<_> = (0..(seconds * 100.0) as u32).map(|_| filter.update(wrist, eyes, 1.6, 0.01)).collect();
        results.last().unwrap().is_some()
    }

    #[test]
    fn a_flicker_is_bridged_and_a_longer_loss_is_not() {
        let filter = &mut ControllerFilter::default();
        assert!(is_held(filter, Some(Vec3::Y), EYES, 0.1) && is_held(filter, None, EYES, 0.1));
        assert!(!is_held(filter, None, EYES, 0.1));
    }

    #[test]
    fn a_controller_on_a_table_is_let_go_until_the_wearer_is_back_beside_it() {
        let filter = &mut ControllerFilter::default();
        let table = Some(Vec3::new(0.0, 0.8, 0.8));
        assert!(is_held(filter, table, EYES, 0.5));
        assert!(!is_held(filter, table, EYES, 1.0));
        assert!(!is_held(filter, table, EYES + Vec3::Z * 0.4, 1.0));
        assert!(is_held(filter, table, Vec3::new(0.0, 1.4, 0.6), 0.1));
    }

    #[test]
    fn a_still_controller_on_the_floor_is_held_only_by_someone_who_is_down_there() {
        let floor = Some(Vec3::new(0.2, 0.04, 0.0));
        assert!(!is_held(&mut ControllerFilter::default(), floor, Vec3::Y, 2.0));
        assert!(is_held(&mut ControllerFilter::default(), floor, Vec3::Y * 0.6, 2.0));
    }

    #[test]
    fn the_wearer_of_a_small_avatar_keeps_their_own_reach() {
        let hanging = Rigid::upright(Vec3::new(0.2, 0.85, 0.0), 0.0);
        assert!(ControllerFilter::default().update(Some(hanging), EYES, 0.8, 0.01).is_some());
    }
}
