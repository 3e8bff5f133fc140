//! A graph as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::{Spanned, Value};

use crate::animation::ClipText;
use crate::setting;

pub type Name = Spanned<String>;
/// Each value is a number, a bool or a parameter's name, and is checked once the parameters are known.
pub type Values = BTreeMap<Name, Spanned<Value>>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GraphText {
    /// In a scene: a file to use in place of the default graph.
    pub path: Option<Name>,
    pub(super) parameters: Values,
    pub(super) clips: BTreeMap<Name, ClipText>,
    pub(super) spaces: BTreeMap<Name, SpaceText>,
    pub(super) layers: Vec<LayerText>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpaceText {
    pub x: Spanned<Value>,
    pub y: Option<Spanned<Value>>,
    #[serde(default)]
    pub match_speed: bool,
    pub points: Spanned<Vec<PointText>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PointText {
    pub motion: Name,
    pub at: Option<Spanned<Value>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Override,
    Additive,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LayerText {
    pub name: Name,
    pub mask: Option<Vec<Name>>,
    pub weight: Option<Spanned<Value>>,
    pub mode: Option<Mode>,
    pub sync: Option<Name>,
    pub default: Option<Name>,
    #[serde(default)]
    pub ik: Values,
    #[serde(default)]
    pub states: BTreeMap<Name, StateText>,
    #[serde(default)]
    pub transitions: Vec<TransitionText>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StateText {
    pub motion: Option<Name>,
    pub speed: Option<Spanned<Value>>,
    pub ik: Values,
    pub expressions: Values,
    pub look: Option<Spanned<Value>>,
    pub on_enter: Values,
    pub on_exit: Values,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TransitionText {
    pub from: Spanned<OneOrMore>,
    pub to: Name,
    pub when: Option<Spanned<OneOrMore>>,
    #[serde(default, deserialize_with = "setting::amount")]
    pub exit_time: Option<f32>,
    #[serde(default, deserialize_with = "setting::amount")]
    pub blend_time: Option<f32>,
}

#[derive(Clone, Debug, Deserialize)]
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
