//! Turns the window's events into the state of the mouse and keyboard for one frame.

use std::sync::mpsc::{Receiver, TryRecvError};

use glam::{UVec2, Vec2, Vec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use super::key_map::{bindable_key, command_for};
use crate::tracking::Keys;
use crate::ui::RunCommand;

/// A touchpad scrolls in pixels. This many count as one notch of a mouse wheel.
const PIXELS_PER_NOTCH: f32 = 50.0;

/// Anything that can be held down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyOrButton {
    Key(KeyCode),
    Button(MouseButton),
}

/// The state of the window, its mouse and its keyboard in the current frame.
#[derive(Default)]
pub struct Controls {
    /// The size of the window's drawable area, in pixels. It may be zero while the window is minimised.
    pub size: UVec2,
    /// Whether the windowing system says that none of the window can be seen.
    pub hidden: bool,
    /// The cursor's position, from (0, 0) at the window's top left to (1, 1) at its bottom right, once it is known.
    pub cursor: Option<Vec2>,
    /// How far the mouse moved in this frame, in window heights, with +X right and +Y down.
    pub motion: Vec2,
    /// How far the wheel turned in this frame, in notches away from the user.
    pub wheel: f32,
    /// The commands that keys and window events have issued. They stay here until the frame loop removes them.
    pub commands: Vec<RunCommand>,
    /// The keys and buttons that are down now.
    down: Vec<KeyOrButton>,
    /// The keys and buttons that went down in this frame. They count as held for the whole frame even if they have
    /// been released again, so that no short tap is lost.
    just_pressed: Vec<KeyOrButton>,
}

impl Controls {
    /// Starts with nothing held, in a window of `size` pixels.
    pub fn new(size: UVec2) -> Self {
        Self { size, ..Self::default() }
    }

    /// Starts a new frame, and applies every event that has arrived since the last one.
    ///
    /// Each event is first offered to `consumed_by_ui`, and is ignored here if that returns true. If the window's
    /// thread has closed the channel, a command to quit is issued.
    pub fn begin_frame(
        &mut self,
        events: &Receiver<WindowEvent>,
        mut consumed_by_ui: impl FnMut(&WindowEvent) -> bool,
    ) {
        self.motion = Vec2::ZERO;
        self.wheel = 0.0;
        self.just_pressed.clear();
        loop {
            match events.try_recv() {
                Ok(event) if consumed_by_ui(&event) => {}
                Ok(event) => self.handle_event(event),
                Err(TryRecvError::Empty) => return,
                Err(TryRecvError::Disconnected) => {
                    self.commands.push(RunCommand::Quit);
                    return;
                }
            }
        }
    }

    fn handle_event(&mut self, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.commands.push(RunCommand::Quit),
            WindowEvent::DroppedFile(path) => self.commands.push(RunCommand::Open(path)),
            WindowEvent::Resized(size) => self.size = UVec2::new(size.width, size.height),
            WindowEvent::Occluded(hidden) => self.hidden = hidden,
            // A window without focus is not told when a key is released.
            WindowEvent::Focused(false) => self.down.clear(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(code), state, .. },
                is_synthetic: false,
                ..
            } => self.set_down(KeyOrButton::Key(code), state.is_pressed()),
            WindowEvent::MouseInput { button, state, .. } => {
                self.set_down(KeyOrButton::Button(button), state.is_pressed());
            }
            WindowEvent::MouseWheel { delta, .. } => match delta {
                MouseScrollDelta::LineDelta(_, notches) => self.wheel += notches,
                MouseScrollDelta::PixelDelta(pixels) => self.wheel += pixels.y as f32 / PIXELS_PER_NOTCH,
            },
            // The jump from where the cursor left the window to where it comes back must not count as motion.
            WindowEvent::CursorEntered { .. } => self.cursor = None,
            WindowEvent::CursorMoved { position, .. } => {
                self.move_cursor(Vec2::new(position.x as f32, position.y as f32));
            }
            _ => {}
        }
    }

    /// Moves the cursor to a position in pixels, and adds the move to this frame's motion.
    fn move_cursor(&mut self, pixels: Vec2) {
        let size = self.size.max(UVec2::ONE).as_vec2();
        let cursor = pixels / size;
        let previous = self.cursor.unwrap_or(cursor);
        self.motion += (cursor - previous) * size / size.y;
        self.cursor = Some(cursor);
    }

    /// Records that a key or button has been pressed or released. A held key's automatic repeats are ignored.
    pub(super) fn set_down(&mut self, input: KeyOrButton, is_down: bool) {
        if !is_down {
            self.down.retain(|&other| other != input);
        } else if !self.down.contains(&input) {
            self.down.push(input);
            self.just_pressed.push(input);
            if let KeyOrButton::Key(code) = input
                && let Some(command) = command_for(code)
            {
                self.commands.push(command);
            }
        }
    }

    fn is_held(&self, input: KeyOrButton) -> bool {
        self.down.contains(&input) || self.just_pressed.contains(&input)
    }

    /// Whether a key is down, or was tapped in this frame.
    pub fn is_key_held(&self, code: KeyCode) -> bool {
        self.is_held(KeyOrButton::Key(code))
    }

    /// Whether a mouse button is down, or was clicked in this frame.
    pub fn is_button_held(&self, button: MouseButton) -> bool {
        self.is_held(KeyOrButton::Button(button))
    }

    /// Whether a key went down in this frame.
    pub fn was_just_pressed(&self, code: KeyCode) -> bool {
        self.just_pressed.contains(&KeyOrButton::Key(code))
    }

    /// Whether the mouse moves the emulated left hand (Z is held), and the emulated right hand (X is held).
    pub fn selected_hands(&self) -> [bool; 2] {
        [KeyCode::KeyZ, KeyCode::KeyX].map(|code| self.is_key_held(code))
    }

    /// Whether the mouse turns the emulated head (H is held).
    pub fn is_head_selected(&self) -> bool {
        self.is_key_held(KeyCode::KeyH)
    }

    /// Whether the mouse is free for the camera and for grabbing, because it moves neither a hand nor the head.
    pub fn mouse_is_free(&self) -> bool {
        !self.selected_hands().contains(&true) && !self.is_head_selected()
    }

    /// How far a drag with the right button moved in this frame, in the units of [`Self::motion`].
    pub fn camera_drag(&self) -> Vec2 {
        if self.mouse_is_free() && self.is_button_held(MouseButton::Right) { self.motion } else { Vec2::ZERO }
    }

    /// How far a drag with the middle button moved in this frame, in the units of [`Self::motion`].
    pub fn pan_drag(&self) -> Vec2 {
        if self.mouse_is_free() && self.is_button_held(MouseButton::Middle) { self.motion } else { Vec2::ZERO }
    }

    /// Whether Ctrl is held, which gives the keys to the camera.
    fn is_flying(&self) -> bool {
        self.is_key_held(KeyCode::ControlLeft) || self.is_key_held(KeyCode::ControlRight)
    }

    /// The way that the keys fly the camera, in its own axes. Each is from -1 to 1.
    pub fn flight(&self) -> Vec3 {
        let axis = |negative, positive| f32::from(self.is_key_held(positive)) - f32::from(self.is_key_held(negative));
        let direction = Vec3::new(
            axis(KeyCode::KeyA, KeyCode::KeyD),
            axis(KeyCode::KeyQ, KeyCode::KeyE),
            axis(KeyCode::KeyW, KeyCode::KeyS),
        );
        if self.is_flying() { direction } else { Vec3::ZERO }
    }

    /// The cursor's position while the left button is held to grab something, and otherwise `None`.
    pub fn grab_cursor(&self) -> Option<Vec2> {
        if self.mouse_is_free() && self.is_button_held(MouseButton::Left) { self.cursor } else { None }
    }

    /// The held keys that a scene can bind to an action.
    pub fn bindable_keys(&self) -> Keys {
        let mut keys = Keys::default();
        for &input in self.down.iter().chain(&self.just_pressed) {
            if let KeyOrButton::Key(code) = input
                && !self.is_flying()
                && let Some(key) = bindable_key(code)
            {
                keys.set(key, true);
            }
        }
        keys
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;

    #[test]
    fn a_tap_between_two_frames_is_held_for_one_frame() {
        let mut controls = Controls::default();
        let (_sender, events) = channel();
        for code in [KeyCode::KeyW, KeyCode::Digit5, KeyCode::ShiftRight, KeyCode::F1] {
            controls.set_down(KeyOrButton::Key(code), true);
            controls.set_down(KeyOrButton::Key(code), false);
        }
        assert_eq!(controls.bindable_keys().to_string(), "w+5+shift");
        assert_eq!(controls.commands, [RunCommand::ToggleSkeleton]);
        controls.begin_frame(&events, |_| false);
        assert_eq!(controls.bindable_keys(), Keys::default());
    }

    #[test]
    fn losing_focus_releases_every_key() {
        let mut controls = Controls::default();
        let (sender, events) = channel();
        controls.set_down(KeyOrButton::Key(KeyCode::KeyW), true);
        controls.begin_frame(&events, |_| false);
        assert!(controls.is_key_held(KeyCode::KeyW));
        sender.send(WindowEvent::Focused(false)).unwrap();
        sender.send(WindowEvent::DroppedFile("me.glb".into())).unwrap();
        controls.begin_frame(&events, |_| false);
        assert!(!controls.is_key_held(KeyCode::KeyW));
        assert_eq!(controls.commands, [RunCommand::Open("me.glb".into())]);
    }
}
