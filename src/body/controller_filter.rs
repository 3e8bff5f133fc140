//! Decides whether a controller is in the wearer's hand, or is lost or has been put down.

use glam::Vec3;

use crate::math::Rigid;

/// A gap in tracking shorter than this is only a flicker, and is bridged with the last pose.
const FLICKER_SECONDS: f32 = 0.15;

// Reach is the distance from the eyes to the wrist, as a share of the standing eye height.
/// No arm reaches further than this.
const MAX_REACH: f32 = 0.75;
/// Beyond this reach, a controller that lies still has been put down.
const PUT_DOWN_REACH: f32 = 0.66;
/// Within this reach, a controller that was put down counts as held again even if it does not move.
const PICK_UP_REACH: f32 = 0.45;
/// Reach is a share of the avatar's eye height, which stands in for the wearer's. That height counts as at least this
/// many metres, or the tall wearer of a small avatar would seem to reach too far.
const MIN_EYE_HEIGHT: f32 = 1.6;

/// How long a controller must lie still to count as put down.
const PUT_DOWN_SECONDS: f32 = 1.0;
/// How far a controller must move to count as moving, in metres: while held, and after it has been put down.
const HELD_STILL_RADIUS: f32 = 0.004;
const PUT_DOWN_STILL_RADIUS: f32 = 0.02;
/// A still controller is on the floor if the wrist is below `ON_FLOOR_HEIGHT` while the eyes are above
/// `UPRIGHT_EYE_HEIGHT`, which shows that the wearer is not lying down. Both are in metres.
const ON_FLOOR_HEIGHT: f32 = 0.12;
const UPRIGHT_EYE_HEIGHT: f32 = 0.9;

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

        let still_radius = if self.put_down { PUT_DOWN_STILL_RADIUS } else { HELD_STILL_RADIUS };
        let still = wrist.position.distance(self.still_position) < still_radius;
        if still {
            self.still_seconds += dt;
        } else {
            self.still_position = wrist.position;
            self.still_seconds = 0.0;
        }

        let reach = wrist.position.distance(eyes) / eye_height.max(MIN_EYE_HEIGHT);
        let on_floor = wrist.position.y < ON_FLOOR_HEIGHT && eyes.y > UPRIGHT_EYE_HEIGHT;
        let abandoned = self.still_seconds > PUT_DOWN_SECONDS && (reach > PUT_DOWN_REACH || on_floor);
        let stays_down = self.put_down && still && reach > PICK_UP_REACH;
        self.put_down = reach > MAX_REACH || abandoned || stays_down;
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
        if held.age_seconds < FLICKER_SECONDS {
            self.last_held = Some(held);
            Some(Rigid::new(held.from_eyes.position + eyes, held.from_eyes.rotation))
        } else {
            None
        }
    }
}
