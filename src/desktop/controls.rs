//! The state of the window's mouse and keys over one frame.

use std::sync::mpsc::{Receiver, TryRecvError};

use glam::{UVec2, Vec2};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::tracking::Keys;
use crate::ui::Command;

pub const WINDOW_KEYS: &str = "  \
  Tab           open or close the panel
  V             the next camera: orbit, the eye's view, spectator
  Right drag    orbit; the wheel zooms
  Left drag     grab
  F1 F2 F3 F4   show the skeleton, IK and joint targets, foot rays, colliders
  Drop a file   wear that avatar, or open that scene
  Esc           quit
";

pub const PUPPET_KEYS: &str = "  \
  H + mouse     look around; in the eye's view, right drag does too
  Arrows        walk in the room; with Shift, lean
  F R           crouch, rise
  Z X + mouse   move the left or right hand, and the wheel pushes it; with Shift, turn it
  Z X + click   its trigger (left button) and squeeze (right button)
  P             pin the hands in the room, or free them; with Z or X, only that one
  Home          stand as at the start
";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Switch {
    Key(KeyCode),
    Button(MouseButton),
}

#[derive(Default)]
pub struct Controls {
    pub size: UVec2,
    pub hidden: bool,
    /// From (0, 0) at the top left to (1, 1).
    pub cursor: Option<Vec2>,
    /// This frame's movement of the mouse, in heights of the window, with +Y down.
    pub motion: Vec2,
    /// This frame's turn of the wheel, in notches away from the user.
    pub wheel: f32,
    pub commands: Vec<Command>,
    down: Vec<Switch>,
    /// These count as held for this frame even if they are up again, so that no tap is lost.
    pressed: Vec<Switch>,
}

impl Controls {
    pub fn new(size: UVec2) -> Self {
        Self { size, ..Self::default() }
    }

    /// Starts a new frame with the events that have come, but for those that are `taken` by the panel.
    pub fn gather(&mut self, events: &Receiver<WindowEvent>, mut taken: impl FnMut(&WindowEvent) -> bool) {
        (self.motion, self.wheel) = (Vec2::ZERO, 0.0);
        self.pressed.clear();
        loop {
            match events.try_recv() {
                Ok(event) if taken(&event) => {}
                Ok(event) => self.take(event),
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => return self.commands.push(Command::Quit),
            }
        }
    }

    fn take(&mut self, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.commands.push(Command::Quit),
            WindowEvent::DroppedFile(path) => self.commands.push(Command::Open(path)),
            WindowEvent::Resized(size) => self.size = UVec2::new(size.width, size.height),
            WindowEvent::Occluded(hidden) => self.hidden = hidden,
            WindowEvent::Focused(false) => self.down.clear(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(code), state, .. },
                is_synthetic: false,
                ..
            } => self.set(Switch::Key(code), state.is_pressed()),
            WindowEvent::MouseInput { button, state, .. } => self.set(Switch::Button(button), state.is_pressed()),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => self.wheel += notches,
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => self.wheel += by.y as f32 / 50.0,
            WindowEvent::CursorEntered { .. } => self.cursor = None,
            WindowEvent::CursorMoved { position, .. } => {
                let size = self.size.max(UVec2::ONE).as_vec2();
                let now = Vec2::new(position.x as f32, position.y as f32) / size;
                self.motion += (now - self.cursor.replace(now).unwrap_or(now)) * size / size.y;
            }
            _ => {}
        }
    }

    pub(super) fn set(&mut self, switch: Switch, down: bool) {
        if !down {
            self.down.retain(|&other| other != switch);
        } else if !self.down.contains(&switch) {
            self.down.push(switch);
            self.pressed.push(switch);
            self.commands.extend(command(switch));
        }
    }

    fn holds(&self, switch: Switch) -> bool {
        self.down.contains(&switch) || self.pressed.contains(&switch)
    }

    pub fn key(&self, code: KeyCode) -> bool {
        self.holds(Switch::Key(code))
    }

    pub fn button(&self, button: MouseButton) -> bool {
        self.holds(Switch::Button(button))
    }

    /// Whether it went down in this frame.
    pub fn tapped(&self, code: KeyCode) -> bool {
        self.pressed.contains(&Switch::Key(code))
    }

    /// Whether the mouse is moving the left hand, and the right.
    pub fn held_hands(&self) -> [bool; 2] {
        [KeyCode::KeyZ, KeyCode::KeyX].map(|code| self.key(code))
    }

    /// Whether the mouse is free for the camera and for grabbing.
    pub fn mouse_is_free(&self) -> bool {
        self.held_hands() == [false; 2] && !self.key(KeyCode::KeyH)
    }

    /// How far the mouse has dragged the view.
    pub fn drag(&self) -> Vec2 {
        if self.mouse_is_free() && self.button(MouseButton::Right) { self.motion } else { Vec2::ZERO }
    }

    /// The cursor, while the button that grabs is down.
    pub fn grab(&self) -> Option<Vec2> {
        self.cursor.filter(|_| self.mouse_is_free() && self.button(MouseButton::Left))
    }

    /// Those of the held keys that a scene can bind.
    pub fn keys(&self) -> Keys {
        let mut keys = Keys::default();
        for switch in self.down.iter().chain(&self.pressed) {
            if let Switch::Key(code) = switch {
                keys.set(bindable(*code).unwrap_or_default(), true);
            }
        }
        keys
    }
}

fn command(switch: Switch) -> Option<Command> {
    Some(match switch {
        Switch::Key(KeyCode::Escape) => Command::Quit,
        Switch::Key(KeyCode::F1) => Command::ToggleSkeleton,
        Switch::Key(KeyCode::F2) => Command::ToggleTargets,
        Switch::Key(KeyCode::F3) => Command::ToggleRays,
        Switch::Key(KeyCode::F4) => Command::ToggleColliders,
        _ => return None,
    })
}

fn bindable(code: KeyCode) -> Option<Keys> {
    use KeyCode::*;
    #[rustfmt::skip]
    const CHARACTERS: [KeyCode; 36] = [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM,
        KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
        Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
    ];
    Keys::named(match code {
        Space => "space",
        ShiftLeft | ShiftRight => "shift",
        Enter => "enter",
        Backspace => "backspace",
        ArrowUp => "up",
        ArrowDown => "down",
        ArrowLeft => "left",
        ArrowRight => "right",
        _ => Keys::names().zip(CHARACTERS).find(|(_, known)| *known == code)?.0,
    })
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_tap_between_two_frames_is_held_for_one() {
        let (mut controls, (_sender, events)) = (Controls::default(), channel());
        for code in [KeyCode::KeyW, KeyCode::Digit5, KeyCode::ShiftRight, KeyCode::F1] {
            controls.set(Switch::Key(code), true);
            controls.set(Switch::Key(code), false);
        }
        assert_eq!(controls.keys().to_string(), "w+5+shift");
        assert_eq!(controls.commands, [Command::ToggleSkeleton]);
        controls.gather(&events, |_| false);
        assert_eq!(controls.keys(), Keys::default());
    }

    #[test]
    fn losing_focus_lets_go_of_every_key() {
        let (mut controls, (sender, events)) = (Controls::default(), channel());
        controls.set(Switch::Key(KeyCode::KeyW), true);
        controls.gather(&events, |_| false);
        assert!(controls.key(KeyCode::KeyW));
        sender.send(WindowEvent::Focused(false)).unwrap();
        sender.send(WindowEvent::DroppedFile("me.glb".into())).unwrap();
        controls.gather(&events, |_| false);
        assert!(!controls.key(KeyCode::KeyW));
        assert_eq!(controls.commands, [Command::Open("me.glb".into())]);
    }
}
