//! What the keys mean: their help text, the commands that they issue, and the names that a scene binds them by.

use winit::keyboard::KeyCode;

use crate::tracking::Keys;
use crate::ui::RunCommand;

/// The help text for the keys that work whenever there is a window.
pub const WINDOW_KEYS: &str = "  \
  Tab           open or close the panel
  V             the next camera: orbit, the eye's view, spectator, bust, and then the scene's
  Right drag    orbit; a middle drag pans, and the wheel zooms to the cursor
  Ctrl + WASDQE fly the camera; End puts it back
  Left drag     grab
  F1 F2 F3 F4   show the skeleton, IK and joint targets, foot rays, colliders
  F5            take your face as it is now for your resting face
  Drop a file   wear that avatar, or open that scene
  Esc           quit
";

/// The help text for the keys of the headset emulator, which work only when there is no headset.
pub const EMULATOR_KEYS: &str = "  \
  H + mouse     look around; in the eye's view, right drag does too
  Arrows        walk in the room; with Shift, lean
  F R           crouch, rise
  Z X + mouse   move the left or right hand, and the wheel pushes it; with Shift, turn it
  Z X + click   its trigger (left button) and squeeze (right button)
  P             pin the hands in the room, or free them; with Z or X, only that one
  Home          stand as at the start
";

/// The command that pressing a key issues, if there is one. Tab and V are not here, as the panel and the camera read
/// those keys themselves.
pub fn command_for(code: KeyCode) -> Option<RunCommand> {
    match code {
        KeyCode::Escape => Some(RunCommand::Quit),
        KeyCode::F1 => Some(RunCommand::ToggleSkeleton),
        KeyCode::F2 => Some(RunCommand::ToggleTargets),
        KeyCode::F3 => Some(RunCommand::ToggleRays),
        KeyCode::F4 => Some(RunCommand::ToggleColliders),
        KeyCode::F5 => Some(RunCommand::SetRestingFace),
        _ => None,
    }
}

/// Converts a key to the [`Keys`] set that holds only that key. Returns `None` if a scene cannot bind the key.
pub fn bindable_key(code: KeyCode) -> Option<Keys> {
    use KeyCode::*;
    /// The letters and digits, in the order in which [`Keys::names`] starts.
    #[rustfmt::skip]
    const CHARACTERS: [KeyCode; 36] = [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM,
        KeyN, KeyO, KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
        Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9,
    ];
    let name = match code {
        Space => "space",
        ShiftLeft | ShiftRight => "shift",
        Enter => "enter",
        Backspace => "backspace",
        ArrowUp => "up",
        ArrowDown => "down",
        ArrowLeft => "left",
        ArrowRight => "right",
        _ => {
            let index = CHARACTERS.iter().position(|&character| character == code)?;
            Keys::names().nth(index)?
        }
    };
    Keys::named(name)
}
