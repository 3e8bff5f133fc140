//! A graph as it is written.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::animation::ClipText;
use crate::settings::Amount;

pub type Name = Spanned<String>;
/// Each value is a number, a bool or a parameter's name, and is checked once the parameters are known.
pub type Values = BTreeMap<Name, Spanned<Value>>;

/// A number, a bool or a parameter's name.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it describes a `Value` to the schema")]
enum Plain {
    Number(f32),
    Bool(bool),
    Parameter(String),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GraphText {
    /// In a scene: a file to use in place of the default graph.
    #[schemars(with = "Option<String>")]
    pub path: Option<Name>,
    #[schemars(with = "BTreeMap<String, Plain>")]
    pub(super) parameters: Values,
    #[schemars(with = "BTreeMap<String, ClipText>")]
    pub(super) clips: BTreeMap<Name, ClipText>,
    #[schemars(with = "BTreeMap<String, SpaceText>")]
    pub(super) spaces: BTreeMap<Name, SpaceText>,
    pub(super) layers: Vec<LayerText>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpaceText {
    #[schemars(with = "Plain")]
    pub x: Spanned<Value>,
    #[schemars(with = "Option<Plain>")]
    pub y: Option<Spanned<Value>>,
    #[serde(default)]
    pub match_speed: bool,
    #[schemars(with = "Vec<PointText>")]
    pub points: Spanned<Vec<PointText>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PointText {
    #[schemars(with = "String")]
    pub motion: Name,
    #[schemars(extend("type" = ["number", "array"]), with = "Option<serde_json::Value>")]
    pub at: Option<Spanned<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Override,
    Additive,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LayerText {
    #[schemars(with = "String")]
    pub name: Name,
    #[schemars(with = "Option<Vec<String>>")]
    pub mask: Option<Vec<Name>>,
    #[schemars(with = "Option<Plain>")]
    pub weight: Option<Spanned<Value>>,
    pub mode: Option<Mode>,
    #[schemars(with = "Option<String>")]
    pub sync: Option<Name>,
    #[schemars(with = "Option<String>")]
    pub default: Option<Name>,
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Plain>")]
    pub ik: Values,
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, StateText>")]
    pub states: BTreeMap<Name, StateText>,
    #[serde(default)]
    pub transitions: Vec<TransitionText>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StateText {
    #[schemars(with = "Option<String>")]
    pub motion: Option<Name>,
    #[schemars(with = "Option<Plain>")]
    pub speed: Option<Spanned<Value>>,
    #[schemars(with = "BTreeMap<String, Plain>")]
    pub ik: Values,
    #[schemars(with = "BTreeMap<String, Plain>")]
    pub expressions: Values,
    #[schemars(with = "Option<Plain>")]
    pub look: Option<Spanned<Value>>,
    #[schemars(with = "BTreeMap<String, Plain>")]
    pub on_enter: Values,
    #[schemars(with = "BTreeMap<String, Plain>")]
    pub on_exit: Values,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TransitionText {
    #[schemars(with = "OneOrMore")]
    pub from: Spanned<OneOrMore>,
    #[schemars(with = "String")]
    pub to: Name,
    #[schemars(with = "Option<OneOrMore>")]
    pub when: Option<Spanned<OneOrMore>>,
    #[serde(default, with = "Amount::<Option<f32>>")]
    pub exit_time: Option<f32>,
    #[serde(default, with = "Amount::<Option<f32>>")]
    pub blend_time: Option<f32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    pub fn names(list: &Spanned<Self>) -> Vec<Name> {
        let strings = match list.as_ref() {
            Self::One(one) => std::slice::from_ref(one),
            Self::More(more) => more,
        };
        strings.iter().map(|string| Spanned::new(list.span(), string.clone())).collect()
    }
}
