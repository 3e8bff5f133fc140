//! Deciding whether a controller is in a hand, and hiding the moments when that changes.

use glam::{Quat, Vec3};

use crate::math::{Rigid, SpringDamper, rotation_vector};

/// No arm gets a wrist further from the eyes than this share of their height.
const LONGEST_REACH: f32 = 0.75;
/// Tracking that returns within this time was only a flicker.
const FLICKER_SECONDS: f32 = 0.15;
const PUT_DOWN_SECONDS: f32 = 1.0;

/// Tells a held controller from one that is lost or has been put down. It works in tracking space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holding {
    /// Where it last moved to, and how long ago.
    resting: (Vec3, f32),
    put_down: bool,
    /// The last pose, from the head's position, and how long ago that was.
    last: Option<(Rigid, f32)>,
}

impl Holding {
    /// The wrist to follow, if any.
    pub fn update(&mut self, wrist: Option<Rigid>, eyes: Vec3, eye_height: f32, dt: f32) -> Option<Rigid> {
        let Some(wrist) = wrist else {
            self.last = self.last.map(|(pose, age)| (pose, age + dt)).filter(|last| last.1 < FLICKER_SECONDS);
            return self.last.map(|(pose, _)| Rigid::new(pose.position + eyes, pose.rotation));
        };
        let still = wrist.position.distance(self.resting.0) < if self.put_down { 0.02 } else { 0.004 };
        self.resting = if still { (self.resting.0, self.resting.1 + dt) } else { (wrist.position, 0.0) };
        let reach = wrist.position.distance(eyes) / eye_height.max(1.6);
        let abandoned =
            self.resting.1 > PUT_DOWN_SECONDS && (reach > 0.66 || (wrist.position.y < 0.12 && eyes.y > 0.9));
        self.put_down = reach > LONGEST_REACH || abandoned || (self.put_down && still && reach > 0.45);
        self.last = (!self.put_down).then_some((Rigid::new(wrist.position - eyes, wrist.rotation), 0.0));
        (!self.put_down).then_some(wrist)
    }
}

/// Follows a goal exactly, except that a jump in the goal is recorded as an offset and left to decay.
#[derive(Clone, Copy, Debug, Default)]
pub struct Handover {
    /// What was shown last, and whether it was tracked.
    shown: Option<(Rigid, bool)>,
    shift: SpringDamper<Vec3>,
    turn: SpringDamper<Vec3>,
}

impl Handover {
    /// The goal jumps when `tracked` changes. Offsets are kept relative to `frame`.
    pub fn follow(&mut self, goal: Rigid, tracked: bool, frame: Rigid, half_life: f32, dt: f32) -> Rigid {
        let local = frame.inverse() * goal;
        if let Some((shown, _)) = self.shown.filter(|shown| shown.1 != tracked) {
            self.shift = SpringDamper::at(shown.position - local.position);
            self.turn = SpringDamper::at(rotation_vector(shown.rotation * local.rotation.conjugate()));
        }
        let turn = Quat::from_scaled_axis(self.turn.follow(Vec3::ZERO, half_life, dt));
        let shown = Rigid::new(local.position + self.shift.follow(Vec3::ZERO, half_life, dt), turn * local.rotation);
        self.shown = Some((shown, tracked));
        frame * shown
    }

    /// Whether the offset has all but gone.
    pub fn is_done(&self) -> bool {
        self.shift.value.length() < 0.01
    }

    /// Says that a later stage showed `place`, so that the next change starts from there.
    pub fn correct(&mut self, place: Rigid, frame: Rigid) {
        self.shown = self.shown.map(|(_, tracked)| (frame.inverse() * place, tracked));
    }
}
