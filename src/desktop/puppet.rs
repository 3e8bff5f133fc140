//! A head and two hands, worked by mouse and keys, that report like a headset and its controllers.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3};
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use super::Controls;
use crate::math::{Rigid, SpringDamper, damp_factor};
use crate::tracking::{Hand, TrackingFrame};

const WALK_METRES_PER_SECOND: f32 = 1.1;
/// These three are shares of the eye height.
const CROUCH_PER_SECOND: f32 = 0.6;
const DEEPEST_CROUCH: f32 = 0.55;
const LEAN: f32 = 0.2;
/// The head turns this far before it takes the hands round with it.
const NECK_RADIANS: f32 = 0.7;
/// The head turns about the neck, so looking down brings the eyes out over the chest.
const EYES_FROM_NECK: Vec3 = Vec3::new(0.0, 0.12, -0.09);
const HALF_LIFE: f32 = 0.1;

/// All in tracking space.
pub struct Puppet {
    eye_height: f32,
    place: Vec3,
    velocity: SpringDamper<Vec3>,
    body_yaw: f32,
    /// Yaw, then pitch.
    look: Vec2,
    crouch_goal: f32,
    crouch: SpringDamper<f32>,
    lean: SpringDamper<Vec3>,
    hands: [Held; 2],
}

#[derive(Clone, Copy)]
struct Held {
    grip: Rigid,
    pinned: bool,
}

impl Puppet {
    pub fn new(eye_height: f32) -> Self {
        let held = |hand: Hand| Held { grip: hand.grip.unwrap_or_default(), pinned: false };
        Self {
            eye_height,
            place: Vec3::ZERO,
            velocity: SpringDamper::default(),
            body_yaw: 0.0,
            look: Vec2::ZERO,
            crouch_goal: 0.0,
            crouch: SpringDamper::default(),
            lean: SpringDamper::default(),
            hands: TrackingFrame::standing(eye_height).hands.map(held),
        }
    }

    /// Hands move in the picture plane of `camera`. `drag` turns the head, like the mouse while H is held.
    pub fn step(&mut self, controls: &Controls, camera: Quat, drag: Vec2, dt: f32) -> TrackingFrame {
        if controls.tapped(KeyCode::Home) {
            *self = Self { place: self.place, ..Self::new(self.eye_height) };
            self.hands.iter_mut().for_each(|hand| hand.grip.position += self.place);
        }
        let before = self.carrier();
        self.move_body(controls, if controls.key(KeyCode::KeyH) { controls.motion } else { drag }, dt);
        let carried = self.carrier() * before.inverse();

        let held = controls.held_hands();
        let mut frame = TrackingFrame { head: Some(self.head()), ..TrackingFrame::default() };
        for (side, (hand, report)) in self.hands.iter_mut().zip(&mut frame.hands).enumerate() {
            hand.pinned ^= controls.tapped(KeyCode::KeyP) && (held[side] || held == [false; 2]);
            if !hand.pinned {
                hand.grip = carried * hand.grip;
            }
            if held[side] {
                hand.grip = dragged(hand.grip, controls, camera);
                report.trigger = controls.button(MouseButton::Left).into();
                report.squeeze = controls.button(MouseButton::Right).into();
            }
            report.grip =
                Some(Rigid { position: hand.grip.position.with_y(hand.grip.position.y.max(0.08)), ..hand.grip });
        }
        frame
    }

    fn move_body(&mut self, controls: &Controls, turn: Vec2, dt: f32) {
        self.look -= turn * PI;
        self.look.y = self.look.y.clamp(-1.5, 1.5);
        let axis = |less, more| f32::from(controls.key(more)) - f32::from(controls.key(less));
        let arrows =
            Vec3::new(axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), 0.0, axis(KeyCode::ArrowUp, KeyCode::ArrowDown));
        let push = Quat::from_rotation_y(self.look.x) * arrows.normalize_or_zero();
        let (walk, lean) = if shift(controls) { (Vec3::ZERO, push) } else { (push, Vec3::ZERO) };

        self.place += self.velocity.follow(walk * WALK_METRES_PER_SECOND, HALF_LIFE, dt) * dt;
        self.lean.follow(lean * LEAN * self.eye_height, 2.0 * HALF_LIFE, dt);
        self.crouch_goal =
            (self.crouch_goal + axis(KeyCode::KeyR, KeyCode::KeyF) * CROUCH_PER_SECOND * dt).clamp(0.0, DEEPEST_CROUCH);
        self.crouch.follow(self.crouch_goal * self.eye_height, HALF_LIFE, dt);

        let slack = if walk == Vec3::ZERO { NECK_RADIANS } else { 0.0 };
        let goal = self.body_yaw.clamp(self.look.x - slack, self.look.x + slack);
        self.body_yaw += (goal - self.body_yaw) * damp_factor(HALF_LIFE, dt);
    }

    /// What free hands ride on. In a crouch they sink less than the head, and come forward over the knees.
    fn carrier(&self) -> Rigid {
        let crouch = Quat::from_rotation_y(self.body_yaw) * Vec3::new(0.0, -0.7, -0.4) * self.crouch.value;
        Rigid::upright(self.place + self.lean.value * 0.5 + crouch, self.body_yaw)
    }

    fn head(&self) -> Rigid {
        // A lean pivots at the hips, and the head tips with it.
        let (lean, torso) = (self.lean.value, 0.42 * self.eye_height);
        let upright = (torso * torso - lean.length_squared()).max(0.0).sqrt();
        let tip = Quat::IDENTITY.slerp(crate::math::rotation_between(Vec3::Y, lean.with_y(upright)), 0.6);
        let position = self.place + lean.with_y(self.eye_height - self.crouch.value - (torso - upright));
        let rotation = tip * Quat::from_rotation_y(self.look.x) * Quat::from_rotation_x(self.look.y);
        let upright_offset = Quat::from_rotation_y(self.body_yaw) * EYES_FROM_NECK;
        Rigid::new(position - upright_offset + rotation * EYES_FROM_NECK, rotation)
    }
}

fn shift(controls: &Controls) -> bool {
    controls.key(KeyCode::ShiftLeft) || controls.key(KeyCode::ShiftRight)
}

fn dragged(grip: Rigid, controls: &Controls, camera: Quat) -> Rigid {
    let (Vec2 { x, y }, wheel) = (controls.motion, controls.wheel);
    if shift(controls) {
        let turn = Quat::from_scaled_axis(camera * Vec3::new(y * PI, x * PI, wheel * 0.2));
        Rigid::new(grip.position, (turn * grip.rotation).normalize())
    } else {
        Rigid::new(grip.position + camera * Vec3::new(x * 2.0, -y * 2.0, -wheel * 0.05), grip.rotation)
    }
}

#[cfg(test)]
mod tests {
    use super::super::controls::Switch;
    use super::*;

    /// Taps the keys in the first frame and holds them for two seconds.
    fn hold(puppet: &mut Puppet, keys: &[KeyCode], motion: Vec2) -> TrackingFrame {
        let (mut controls, (_sender, events)) = (Controls::default(), std::sync::mpsc::channel());
        keys.iter().for_each(|&key| controls.set(Switch::Key(key), true));
        controls.motion = motion;
        let mut frame = TrackingFrame::default();
        for _ in 0..100 {
            frame = puppet.step(&controls, Quat::IDENTITY, Vec2::ZERO, 0.02);
            controls.gather(&events, |_| false);
        }
        frame
    }

    fn grips(frame: &TrackingFrame) -> [Vec3; 2] {
        frame.hands.each_ref().map(|hand| hand.grip.unwrap().position)
    }

    #[test]
    fn walking_carries_a_free_hand_and_leaves_a_pinned_one() {
        let mut puppet = Puppet::new(1.6);
        let before = grips(&hold(&mut puppet, &[KeyCode::KeyZ, KeyCode::KeyP], Vec2::ZERO));
        let after = hold(&mut puppet, &[KeyCode::ArrowUp], Vec2::ZERO);
        let walked = after.head.unwrap().position.with_y(0.0);
        assert!(walked.z < -2.0);
        assert_eq!(grips(&after)[0], before[0]);
        assert!(grips(&after)[1].abs_diff_eq(before[1] + walked, 1e-3));
    }

    #[test]
    fn the_mouse_moves_a_hand_turns_it_with_shift_and_turns_the_head_with_h() {
        let (mut puppet, start, up_right) = (Puppet::new(1.6), TrackingFrame::standing(1.6), Vec2::new(0.1, -0.1));
        let moved = hold(&mut puppet, &[KeyCode::KeyX], up_right);
        assert!(grips(&moved)[1].abs_diff_eq(grips(&start)[1] + Vec3::new(0.2, 0.2, 0.0), 1e-4));
        let turned = hold(&mut puppet, &[KeyCode::KeyX, KeyCode::ShiftLeft], up_right);
        assert!(grips(&turned)[1].abs_diff_eq(grips(&moved)[1], 1e-4));
        assert!(turned.hands[1].grip.unwrap().rotation.angle_between(start.hands[1].grip.unwrap().rotation) > 0.4);
        let ahead = hold(&mut puppet, &[KeyCode::KeyH], up_right).head.unwrap().rotation * Vec3::NEG_Z;
        assert!(ahead.x > 0.2 && ahead.y > 0.2);
    }

    #[test]
    fn a_crouch_stays_a_lean_lowers_the_head_and_home_undoes_both() {
        let mut puppet = Puppet::new(1.6);
        hold(&mut puppet, &[KeyCode::KeyF], Vec2::ZERO);
        let crouched = hold(&mut puppet, &[], Vec2::ZERO).head.unwrap().position;
        assert!((crouched.y - 0.72).abs() < 0.01);
        let leaning = hold(&mut puppet, &[KeyCode::ShiftLeft, KeyCode::ArrowRight], Vec2::ZERO).head.unwrap().position;
        assert!(leaning.x > 0.3 && leaning.y < crouched.y - 0.05);
        assert!(
            hold(&mut puppet, &[KeyCode::Home], Vec2::ZERO).head.unwrap().position.abs_diff_eq(Vec3::Y * 1.6, 1e-4)
        );
    }
}
