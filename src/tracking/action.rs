//! The actions that the wearer can ask for with a button, stick or key, and their values from frame to frame.

use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};

use super::{InputSettings, InputSource, InputState};

/// An analogue input counts as pressed when its value is at least this.
pub const PRESS_THRESHOLD: f32 = 0.5;

/// Something built in that the wearer can ask for. A scene's `[input]` table binds it by its name in snake case.
#[derive(Clone, Copy, Debug, PartialEq, Display, EnumCount, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    MoveForward,
    MoveBack,
    MoveLeft,
    MoveRight,
    TurnLeft,
    TurnRight,
    /// Aims a teleport while it is held, and jumps when it is let go.
    Teleport,
    /// Measures the wearer again.
    Calibrate,
    /// Turns the wearer's avatar into a ragdoll.
    GoLimp,
    /// Drops a ragdoll character into the scene.
    Drop,
    /// Opens or closes the menu in the headset.
    Menu,
    /// Shows the wheel of expressions while it is held, and chooses from it when it is let go.
    Wheel,
}

impl Action {
    /// The names of the buttons, stick directions and keys that ask for the action, unless the scene binds others.
    pub(super) fn default_sources(self) -> &'static [&'static str] {
        match self {
            Self::MoveForward => &["left_stick_up", "key_w"],
            Self::MoveBack => &["left_stick_down", "key_s"],
            Self::MoveLeft => &["left_stick_left", "key_a"],
            Self::MoveRight => &["left_stick_right", "key_d"],
            Self::TurnLeft => &["right_stick_left", "key_q"],
            Self::TurnRight => &["right_stick_right", "key_e"],
            Self::Teleport => &["right_stick_up", "key_t"],
            // These three are drastic, so a stray press does not count.
            Self::Calibrate => &["left_stick_click_hold", "key_c"],
            Self::GoLimp => &["right_stick_click_hold", "key_l"],
            Self::Drop => &["right_stick_down_hold", "key_n"],
            // Index controllers have no menu button, and bare hands have no buttons.
            Self::Menu => &["left_menu", "left_secondary", "left_palm_pinch_hold"],
            Self::Wheel => &["right_secondary", "right_menu"],
        }
    }
}

/// How strongly each action is being asked for. The arrays are indexed by [`Action`].
#[derive(Debug)]
pub struct ActionValues {
    /// The sources that are bound to each action.
    sources: [Vec<InputSource>; Action::COUNT],
    /// Each action's value in this frame, from 0 to 1.
    current: [f32; Action::COUNT],
    /// Each action's value in the previous frame.
    previous: [f32; Action::COUNT],
}

impl ActionValues {
    pub fn new(settings: &InputSettings) -> Self {
        let sources = std::array::from_fn(|index| settings.sources(Action::VARIANTS[index]).to_vec());
        Self { sources, current: [0.0; Action::COUNT], previous: [0.0; Action::COUNT] }
    }

    /// Reads every action from `input`. Call it once a frame. An action that the wearer has been `asked_for` needs only
    /// a press, and no hold.
    pub fn update(&mut self, input: &InputState, asked_for: Option<Action>) {
        self.previous = self.current;
        for ((value, sources), &action) in self.current.iter_mut().zip(&self.sources).zip(Action::VARIANTS) {
            let is_under_way = *value >= PRESS_THRESHOLD;
            let needs_no_hold = asked_for == Some(action) || is_under_way;
            *value = if needs_no_hold { input.strongest_after(sources, 0.0) } else { input.strongest(sources) };
        }
    }

    /// The value of the action's strongest source, from 0 to 1.
    pub fn value(&self, action: Action) -> f32 {
        self.current[action as usize]
    }

    /// Whether the action is pressed in this frame, and was not in the previous one.
    pub fn was_just_pressed(&self, action: Action) -> bool {
        self.current[action as usize] >= PRESS_THRESHOLD && self.previous[action as usize] < PRESS_THRESHOLD
    }
}
