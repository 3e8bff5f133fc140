//! Emulates a headset and two controllers with the mouse and keyboard.
//!
//! The user moves a very simple body: a place on the floor, a heading, a crouch and a lean. The head and hands ride on
//! that body, and their poses are reported in a `TrackingFrame` just as a real headset's would be. `EMULATOR_KEYS` in
//! `key_map.rs` lists the keys. Everything here is in tracking space, in metres and radians, with +Y up and -Z ahead at
//! a yaw of zero.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3};
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use super::Controls;
use crate::math::{Rigid, SpringDamper, damp_factor, rotation_between};
use crate::tracking::{Hand, TrackingFrame};

/// The half-life, in seconds, with which walking, crouching and turning the body follow the keys.
const HALF_LIFE: f32 = 0.1;
const LEAN_HALF_LIFE: f32 = 2.0 * HALF_LIFE;
const WALK_METRES_PER_SECOND: f32 = 1.1;

/// How fast the crouch deepens or rises while its key is held, in eye heights a second.
const CROUCH_SPEED: f32 = 0.6;
/// The furthest that a crouch lowers the head, in eye heights.
const MAX_CROUCH: f32 = 0.55;
/// How far a full lean moves the head horizontally, in eye heights.
const MAX_LEAN: f32 = 0.2;
/// The distance from the hips to the eyes, in eye heights.
const TORSO_LENGTH: f32 = 0.42;

/// How far the head or a hand turns when the mouse moves by one window height.
const RADIANS_PER_WINDOW_HEIGHT: f32 = PI;
/// The furthest that the head looks up or down, which is just short of vertical.
const MAX_PITCH_RADIANS: f32 = 1.5;
/// While the body stands still, the head turns this far before the body and hands turn with it.
const FREE_NECK_RADIANS: f32 = 0.7;
/// The fraction of the torso's tilt that the head takes on in a lean.
const HEAD_TILT_FRACTION: f32 = 0.6;
/// The eyes' offset from the neck, in the head's space. The head turns about the neck, so looking down brings the eyes
/// out over the chest.
const EYES_FROM_NECK: Vec3 = Vec3::new(0.0, 0.12, -0.09);

/// How far the hands move for each metre that a crouch lowers the head, in the body's space. They sink less than the
/// head, and come forward over the knees.
const HAND_OFFSET_PER_CROUCH: Vec3 = Vec3::new(0.0, -0.7, -0.4);
/// The fraction of the head's horizontal movement that the hands follow in a lean.
const HAND_LEAN_FRACTION: f32 = 0.5;
/// A hand is never reported lower than this, so that it stays above the floor.
const MIN_HAND_HEIGHT_METRES: f32 = 0.08;
/// How far a selected hand moves when the mouse moves by one window height.
const HAND_METRES_PER_WINDOW_HEIGHT: f32 = 2.0;
/// How far one notch of the wheel pushes a selected hand, or rolls it while Shift is held.
const HAND_METRES_PER_NOTCH: f32 = 0.05;
const HAND_RADIANS_PER_NOTCH: f32 = 0.2;

/// A head and two hands that the mouse and keyboard move.
pub struct HeadsetEmulator {
    /// The height of the eyes when standing upright.
    eye_height: f32,
    /// The point on the floor where the body stands.
    floor_position: Vec3,
    /// The walking velocity, in metres a second.
    velocity: SpringDamper<Vec3>,
    /// The body's heading, which lags behind `head_yaw`. A positive yaw turns left.
    body_yaw: f32,
    head_yaw: f32,
    /// A positive pitch looks up.
    head_pitch: f32,
    /// The depth of crouch that the keys have set, in eye heights.
    crouch_target: f32,
    /// How far the crouch now lowers the head, in metres.
    crouch: SpringDamper<f32>,
    /// How far the lean now moves the head horizontally, in metres.
    lean: SpringDamper<Vec3>,
    /// The left hand, then the right.
    hands: [EmulatedHand; 2],
}

#[derive(Clone, Copy)]
struct EmulatedHand {
    /// The controller's grip pose.
    grip: Rigid,
    /// Whether the hand stays where it is in the room when the body moves.
    pinned: bool,
}

impl HeadsetEmulator {
    /// Stands at the origin with the arms down, and the eyes `eye_height` metres above the floor.
    pub fn new(eye_height: f32) -> Self {
        let emulated = |hand: Hand| EmulatedHand { grip: hand.grip.unwrap_or_default(), pinned: false };
        Self {
            eye_height,
            floor_position: Vec3::ZERO,
            velocity: SpringDamper::default(),
            body_yaw: 0.0,
            head_yaw: 0.0,
            head_pitch: 0.0,
            crouch_target: 0.0,
            crouch: SpringDamper::default(),
            lean: SpringDamper::default(),
            hands: TrackingFrame::standing(eye_height).hands.map(emulated),
        }
    }

    /// Advances by `dt` seconds, and returns the devices' poses and buttons. The frame's time is left to the caller.
    ///
    /// `camera_rotation` is the orientation of the window's camera in tracking space; the mouse moves a hand parallel
    /// to that camera's image. `look_drag` is mouse motion, in window heights, that turns the head while H is not held.
    /// While H is held, all mouse motion turns it.
    pub fn step(&mut self, controls: &Controls, camera_rotation: Quat, look_drag: Vec2, dt: f32) -> TrackingFrame {
        if controls.was_just_pressed(KeyCode::Home) {
            self.reset_pose();
        }
        let old_anchor = self.hand_anchor();
        self.turn_head(if controls.is_head_selected() { controls.motion } else { look_drag });
        self.move_body(controls, dt);
        let anchor_motion = self.hand_anchor() * old_anchor.inverse();

        let mut frame = TrackingFrame { head: Some(self.head_pose()), ..TrackingFrame::default() };
        let selected = controls.selected_hands();
        let none_selected = !selected.contains(&true);
        for (side, hand) in self.hands.iter_mut().enumerate() {
            let reported = &mut frame.hands[side];
            if controls.was_just_pressed(KeyCode::KeyP) && (selected[side] || none_selected) {
                hand.pinned = !hand.pinned;
            }
            if !hand.pinned {
                hand.grip = anchor_motion * hand.grip;
            }
            if selected[side] {
                hand.grip = move_with_mouse(hand.grip, controls, camera_rotation);
                reported.trigger = if controls.is_button_held(MouseButton::Left) { 1.0 } else { 0.0 };
                reported.squeeze = if controls.is_button_held(MouseButton::Right) { 1.0 } else { 0.0 };
            }
            let height = hand.grip.position.y.max(MIN_HAND_HEIGHT_METRES);
            reported.grip = Some(Rigid::new(hand.grip.position.with_y(height), hand.grip.rotation));
        }
        frame
    }

    /// Returns to the starting pose and heading, at the current place on the floor.
    fn reset_pose(&mut self) {
        *self = Self { floor_position: self.floor_position, ..Self::new(self.eye_height) };
        for hand in &mut self.hands {
            hand.grip.position += self.floor_position;
        }
    }

    /// Turns the head by `mouse_motion`, which is in window heights with +Y down.
    fn turn_head(&mut self, mouse_motion: Vec2) {
        let turn = mouse_motion * RADIANS_PER_WINDOW_HEIGHT;
        self.head_yaw -= turn.x;
        self.head_pitch = (self.head_pitch - turn.y).clamp(-MAX_PITCH_RADIANS, MAX_PITCH_RADIANS);
    }

    /// Walks, leans and crouches as the keys say, and turns the body towards the head's yaw.
    fn move_body(&mut self, controls: &Controls, dt: f32) {
        // The arrows give a direction relative to the head's yaw. They lean while Shift is held, and otherwise walk.
        let rightwards = key_axis(controls, KeyCode::ArrowLeft, KeyCode::ArrowRight);
        let backwards = key_axis(controls, KeyCode::ArrowUp, KeyCode::ArrowDown);
        let direction =
            Quat::from_rotation_y(self.head_yaw) * Vec3::new(rightwards, 0.0, backwards).normalize_or_zero();
        let is_leaning = is_shift_held(controls);
        let walk_direction = if is_leaning { Vec3::ZERO } else { direction };
        let lean_direction = if is_leaning { direction } else { Vec3::ZERO };

        let velocity = self.velocity.update(walk_direction * WALK_METRES_PER_SECOND, HALF_LIFE, dt);
        self.floor_position += velocity * dt;
        self.lean.update(lean_direction * MAX_LEAN * self.eye_height, LEAN_HALF_LIFE, dt);

        let crouch_change = key_axis(controls, KeyCode::KeyR, KeyCode::KeyF) * CROUCH_SPEED * dt;
        self.crouch_target = (self.crouch_target + crouch_change).clamp(0.0, MAX_CROUCH);
        self.crouch.update(self.crouch_target * self.eye_height, HALF_LIFE, dt);

        // A walking body faces where the head does. A standing one turns only as far as the neck needs.
        let free_yaw = if walk_direction == Vec3::ZERO { FREE_NECK_RADIANS } else { 0.0 };
        let target_yaw = self.body_yaw.clamp(self.head_yaw - free_yaw, self.head_yaw + free_yaw);
        self.body_yaw += (target_yaw - self.body_yaw) * damp_factor(HALF_LIFE, dt);
    }

    /// The pose that unpinned hands are attached to. It moves and turns with the body, and partly follows the crouch
    /// and the lean.
    fn hand_anchor(&self) -> Rigid {
        let crouch_offset = Quat::from_rotation_y(self.body_yaw) * HAND_OFFSET_PER_CROUCH * self.crouch.value;
        let lean_offset = self.lean.value * HAND_LEAN_FRACTION;
        Rigid::upright(self.floor_position + lean_offset + crouch_offset, self.body_yaw)
    }

    /// The pose of the point between the eyes, looking along its -Z.
    fn head_pose(&self) -> Rigid {
        // In a lean the torso pivots at the hips and keeps its length, so the head drops a little and tilts.
        let lean = self.lean.value;
        let torso_length = TORSO_LENGTH * self.eye_height;
        let torso_height = (torso_length * torso_length - lean.length_squared()).max(0.0).sqrt();
        let torso_tilt = rotation_between(Vec3::Y, lean.with_y(torso_height));
        let head_tilt = Quat::IDENTITY.slerp(torso_tilt, HEAD_TILT_FRACTION);
        let rotation = head_tilt * Quat::from_rotation_y(self.head_yaw) * Quat::from_rotation_x(self.head_pitch);

        // The neck is placed from where the eyes would be if the head were level and had the body's yaw.
        let height = self.eye_height - self.crouch.value - (torso_length - torso_height);
        let unturned_eyes = self.floor_position + lean.with_y(height);
        let neck = unturned_eyes - Quat::from_rotation_y(self.body_yaw) * EYES_FROM_NECK;
        Rigid::new(neck + rotation * EYES_FROM_NECK, rotation)
    }
}

/// Reads two keys as an axis: -1 or 1 if only one of them is held, and otherwise 0.
fn key_axis(controls: &Controls, negative: KeyCode, positive: KeyCode) -> f32 {
    match (controls.is_key_held(negative), controls.is_key_held(positive)) {
        (true, false) => -1.0,
        (false, true) => 1.0,
        _ => 0.0,
    }
}

fn is_shift_held(controls: &Controls) -> bool {
    controls.is_key_held(KeyCode::ShiftLeft) || controls.is_key_held(KeyCode::ShiftRight)
}

/// Applies this frame's mouse motion and wheel to a grip pose. They move the grip along the camera's axes, or turn it
/// about those axes while Shift is held.
fn move_with_mouse(grip: Rigid, controls: &Controls, camera_rotation: Quat) -> Rigid {
    if is_shift_held(controls) {
        let pitch = controls.motion.y * RADIANS_PER_WINDOW_HEIGHT;
        let yaw = controls.motion.x * RADIANS_PER_WINDOW_HEIGHT;
        let roll = controls.wheel * HAND_RADIANS_PER_NOTCH;
        let turn = Quat::from_scaled_axis(camera_rotation * Vec3::new(pitch, yaw, roll));
        Rigid::new(grip.position, (turn * grip.rotation).normalize())
    } else {
        let right = controls.motion.x * HAND_METRES_PER_WINDOW_HEIGHT;
        let up = -controls.motion.y * HAND_METRES_PER_WINDOW_HEIGHT;
        let back = -controls.wheel * HAND_METRES_PER_NOTCH;
        Rigid::new(grip.position + camera_rotation * Vec3::new(right, up, back), grip.rotation)
    }
}

#[cfg(test)]
mod tests {
    use super::super::controls::KeyOrButton;
    use super::*;

    const EYE_HEIGHT: f32 = 1.6;
    const LEFT: usize = 0;
    const RIGHT: usize = 1;

    /// Holds `keys` for two seconds, moves the mouse by `motion` in the first frame, and returns the last frame.
    fn hold(emulator: &mut HeadsetEmulator, keys: &[KeyCode], motion: Vec2) -> TrackingFrame {
        let mut controls = Controls::default();
        let (_sender, events) = std::sync::mpsc::channel();
        for &key in keys {
            controls.set_down(KeyOrButton::Key(key), true);
        }
        controls.motion = motion;
        let mut frame = TrackingFrame::default();
        for _ in 0..100 {
            frame = emulator.step(&controls, Quat::IDENTITY, Vec2::ZERO, 0.02);
            controls.begin_frame(&events, |_| false);
        }
        frame
    }

    fn grip(frame: &TrackingFrame, side: usize) -> Rigid {
        frame.hands[side].grip.unwrap()
    }

    #[test]
    fn walking_carries_a_free_hand_and_leaves_a_pinned_one() {
        let mut emulator = HeadsetEmulator::new(EYE_HEIGHT);
        let pin_left_hand = [KeyCode::KeyZ, KeyCode::KeyP];
        let before = hold(&mut emulator, &pin_left_hand, Vec2::ZERO);
        let after = hold(&mut emulator, &[KeyCode::ArrowUp], Vec2::ZERO);
        let walked = after.head.unwrap().position.with_y(0.0);
        assert!(walked.z < -2.0);
        assert_eq!(grip(&after, LEFT).position, grip(&before, LEFT).position);
        assert!(grip(&after, RIGHT).position.abs_diff_eq(grip(&before, RIGHT).position + walked, 1e-3));
    }

    #[test]
    fn the_mouse_moves_a_hand_turns_it_with_shift_and_turns_the_head_with_h() {
        let mut emulator = HeadsetEmulator::new(EYE_HEIGHT);
        let start = grip(&TrackingFrame::standing(EYE_HEIGHT), RIGHT);
        let up_and_right = Vec2::new(0.1, -0.1);

        let moved = grip(&hold(&mut emulator, &[KeyCode::KeyX], up_and_right), RIGHT);
        assert!(moved.position.abs_diff_eq(start.position + Vec3::new(0.2, 0.2, 0.0), 1e-4));

        let turned = grip(&hold(&mut emulator, &[KeyCode::KeyX, KeyCode::ShiftLeft], up_and_right), RIGHT);
        assert!(turned.position.abs_diff_eq(moved.position, 1e-4));
        assert!(turned.rotation.angle_between(start.rotation) > 0.4);

        let head = hold(&mut emulator, &[KeyCode::KeyH], up_and_right).head.unwrap();
        let forward = head.rotation * Vec3::NEG_Z;
        assert!(forward.x > 0.2 && forward.y > 0.2);
    }

    #[test]
    fn a_crouch_outlasts_its_key_a_lean_lowers_the_head_and_home_undoes_both() {
        let mut emulator = HeadsetEmulator::new(EYE_HEIGHT);
        let mut head_after = |keys: &[KeyCode]| hold(&mut emulator, keys, Vec2::ZERO).head.unwrap().position;
        head_after(&[KeyCode::KeyF]);
        let crouched = head_after(&[]);
        assert!((crouched.y - 0.72).abs() < 0.01);
        let leaning = head_after(&[KeyCode::ShiftLeft, KeyCode::ArrowRight]);
        assert!(leaning.x > 0.3 && leaning.y < crouched.y - 0.05);
        assert!(head_after(&[KeyCode::Home]).abs_diff_eq(Vec3::Y * EYE_HEIGHT, 1e-4));
    }
}
