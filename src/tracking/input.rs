//! Which buttons and keys do what.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, json};
use strum::{Display, EnumCount, EnumString, IntoStaticStr, VariantArray};
use toml::Spanned;

use super::{Hand, Keys, TrackingFrame};
use crate::settings;

type Reading = fn(&Hand) -> f32;

const CONTROLS: [(&str, Reading); 10] = [
    ("trigger", |hand| hand.trigger),
    ("squeeze", |hand| hand.squeeze),
    ("primary", |hand| hand.primary.into()),
    ("secondary", |hand| hand.secondary.into()),
    ("menu", |hand| hand.menu.into()),
    ("stick_click", |hand| hand.stick_click.into()),
    ("stick_up", |hand| hand.stick.y.max(0.0)),
    ("stick_down", |hand| (-hand.stick.y).max(0.0)),
    ("stick_left", |hand| (-hand.stick.x).max(0.0)),
    ("stick_right", |hand| hand.stick.x.max(0.0)),
];

/// A button, one direction of a stick, or a key.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub enum Source {
    Control { hand: usize, control: usize },
    Key(Keys),
}

impl Source {
    /// Those on the controllers.
    pub fn controls() -> impl Iterator<Item = Self> {
        (0..2).flat_map(|hand| (0..CONTROLS.len()).map(move |control| Self::Control { hand, control }))
    }

    fn all() -> impl Iterator<Item = Self> {
        Self::controls().chain(Keys::names().filter_map(Keys::named).map(Self::Key))
    }

    pub fn name(self) -> String {
        match self {
            Self::Control { hand, control } => format!("{}_{}", ["left", "right"][hand], CONTROLS[control].0),
            Self::Key(key) => format!("key_{key}"),
        }
    }

    /// The strongest of `sources`, from 0 to 1.
    pub fn strongest(sources: &[Self], frame: &TrackingFrame) -> f32 {
        let value = |source: &Self| match *source {
            Self::Control { hand, control } => CONTROLS[control].1(&frame.hands[hand]),
            Self::Key(key) => frame.keys.holds(key).into(),
        };
        sources.iter().map(value).fold(0.0, f32::max)
    }
}

impl TryFrom<String> for Source {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        Self::all().find(|source| source.name() == name).ok_or_else(|| {
            let names: Vec<String> = Self::all().map(Self::name).collect();
            settings::unknown("button or key", &name, names.iter().map(String::as_str))
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumCount, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    MoveForward,
    MoveBack,
    MoveLeft,
    MoveRight,
    TurnLeft,
    TurnRight,
    Teleport,
    Calibrate,
    GoLimp,
    Drop,
    Menu,
}

impl Action {
    fn usual_sources(self) -> [&'static str; 2] {
        match self {
            Self::MoveForward => ["left_stick_up", "key_w"],
            Self::MoveBack => ["left_stick_down", "key_s"],
            Self::MoveLeft => ["left_stick_left", "key_a"],
            Self::MoveRight => ["left_stick_right", "key_d"],
            Self::TurnLeft => ["right_stick_left", "key_q"],
            Self::TurnRight => ["right_stick_right", "key_e"],
            Self::Teleport => ["right_stick_up", "key_t"],
            Self::Calibrate => ["left_stick_click", "key_c"],
            Self::GoLimp => ["right_stick_click", "key_l"],
            Self::Drop => ["right_stick_down", "key_n"],
            // Index controllers have no menu button.
            Self::Menu => ["left_menu", "left_secondary"],
        }
    }
}

/// The sources of each action and graph parameter, by its name. A scene's entry replaces the usual one.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct InputSettings(pub BTreeMap<Spanned<String>, Vec<Source>>);

impl JsonSchema for InputSettings {
    fn schema_name() -> Cow<'static, str> {
        "InputSettings".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let names: Vec<String> = Source::all().map(Source::name).collect();
        let list = json_schema!({ "type": "array", "items": { "enum": names } });
        generator.definitions_mut().insert("Sources".into(), list.into());
        let sources = json!({ "$ref": "#/definitions/Sources" });
        let actions: Map<_, _> = Action::VARIANTS.iter().map(|action| (action.to_string(), sources.clone())).collect();
        json_schema!({ "type": "object", "properties": actions, "additionalProperties": sources })
    }
}

impl InputSettings {
    /// Binds `name`, unless the scene has.
    pub fn suggest(&mut self, name: &str, sources: Vec<Source>) {
        self.0.entry(Spanned::new(0..0, name.to_owned())).or_insert(sources);
    }

    pub fn suggest_actions(&mut self) {
        for action in Action::VARIANTS {
            let sources = action.usual_sources().into_iter().filter_map(|name| name.to_owned().try_into().ok());
            self.suggest(&action.to_string(), sources.collect());
        }
    }

    pub fn sources(&self, action: Action) -> &[Source] {
        self.0.get(<&str>::from(action)).map_or(&[], Vec::as_slice)
    }

    /// A line for each binding that has a key.
    pub fn describe(&self) -> String {
        let mut text = String::new();
        for (name, sources) in &self.0 {
            for source in sources {
                if let Source::Key(key) = source {
                    let _ =
                        writeln!(text, "  {:<14}{}", key.to_string().to_uppercase(), name.as_ref().replace('_', " "));
                }
            }
        }
        text
    }
}

/// How strongly each action is asked for, now and a frame ago.
#[derive(Debug)]
pub struct Actions {
    sources: [Vec<Source>; Action::COUNT],
    values: [[f32; 2]; Action::COUNT],
}

impl Actions {
    pub fn new(settings: &InputSettings) -> Self {
        let sources = std::array::from_fn(|index| settings.sources(Action::VARIANTS[index]).to_vec());
        Self { sources, values: Default::default() }
    }

    pub fn update(&mut self, frame: &TrackingFrame) {
        for (values, sources) in self.values.iter_mut().zip(&self.sources) {
            *values = [Source::strongest(sources, frame), values[0]];
        }
    }

    pub fn value(&self, action: Action) -> f32 {
        self.values[action as usize][0]
    }

    /// Whether it went down in this frame.
    pub fn pressed(&self, action: Action) -> bool {
        let [now, before] = self.values[action as usize];
        now >= 0.5 && before < 0.5
    }
}
