//! An animation graph as it is written in TOML, before any name in it has been checked.
//!
//! The doc comments on these types become the descriptions in the JSON Schema, so they address the graph's author. A
//! `Spanned` value remembers its place in the file for error messages, and `schemars(with)` tells the schema what is
//! inside it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::{Spanned, Value};

use crate::animation::ClipText;
use crate::settings::Amount;

/// A string, with its place in the file.
pub type SpannedName = Spanned<String>;
/// A table whose values are numbers, bools or parameters' names. They are checked once the parameters are known.
pub type ValueTable = BTreeMap<SpannedName, Spanned<Value>>;

/// A number, a bool or a parameter's name.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "this type only describes a `Value` to the schema")]
enum GraphValue {
    Number(f32),
    Bool(bool),
    Parameter(String),
}

/// The animation graph, which turns parameters into a pose. In a scene, these keys extend the graph that is in use.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GraphText {
    /// A graph file to use in place of the default graph. Only a scene may have this key.
    #[schemars(with = "Option<String>")]
    pub path: Option<SpannedName>,
    /// Your own parameters. `name = true`, `name = 0.5` and `name = "trigger"` declare a bool, a float and a trigger.
    #[schemars(with = "BTreeMap<String, GraphValue>")]
    pub(super) parameters: ValueTable,
    /// Clips to load from files, by name. One with the name of a built-in clip replaces that clip.
    #[schemars(with = "BTreeMap<String, ClipText>")]
    pub(super) clips: BTreeMap<SpannedName, ClipText>,
    /// Blend spaces, by name.
    #[schemars(with = "BTreeMap<String, SpaceText>")]
    pub(super) spaces: BTreeMap<SpannedName, SpaceText>,
    /// Layers, each of which is applied on top of those before it.
    pub(super) layers: Vec<LayerText>,
}

/// A blend space: motions placed on one or two axes, and blended by where the axes' values fall among them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SpaceText {
    /// The first axis: a parameter's name or a number.
    #[schemars(with = "GraphValue")]
    pub x: Spanned<Value>,
    /// The second axis. Leave it out for a space with one axis.
    #[schemars(with = "Option<GraphValue>")]
    pub y: Option<Spanned<Value>>,
    /// Whether the axes are a velocity. If so, walks and runs change their cadence so that their strides cover it.
    #[serde(default)]
    pub match_speed: bool,
    /// The motions to blend. There must be at least one.
    #[schemars(with = "Vec<PointText>")]
    pub points: Spanned<Vec<PointText>>,
}

/// One motion in a blend space.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PointText {
    /// The name of a clip or of another blend space.
    #[schemars(with = "String")]
    pub motion: SpannedName,
    /// The position: a number for one axis, or `[x, y]` for two. With `match_speed`, a clip may leave this out, and is
    /// then placed at its own velocity.
    #[schemars(extend("type" = ["number", "array"]), with = "Option<serde_json::Value>")]
    pub at: Option<Spanned<Value>>,
}

/// "override" replaces the pose of the layers below. "additive" adds how the motion differs from its first frame.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LayerMode {
    Override,
    Additive,
}

/// A layer: a state machine whose pose is blended over that of the layers before it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LayerText {
    /// A new name adds a layer on top. The name of an existing layer extends that layer.
    #[schemars(with = "String")]
    pub name: SpannedName,
    /// The body parts and bones that the layer moves; all of them by default. A later "!name" takes one out.
    #[schemars(with = "Option<Vec<String>>")]
    pub mask: Option<Vec<SpannedName>>,
    /// How strongly the layer is applied: a number from 0 to 1, or a parameter's name. The default is 1.
    #[schemars(with = "Option<GraphValue>")]
    pub weight: Option<Spanned<Value>>,
    /// How the layer combines with those below it. The default is "override".
    pub mode: Option<LayerMode>,
    /// The name of an earlier layer, whose pose this layer applies through its own mask. It then has no states.
    #[schemars(with = "Option<String>")]
    pub sync: Option<SpannedName>,
    /// The state that the layer starts in. It is needed if there are several states.
    #[schemars(with = "Option<String>")]
    pub default: Option<SpannedName>,
    /// IK weights for `head`, `left_hand`, `right_hand`, `left_foot` and `right_foot`, in every state. At 0 the
    /// animation alone moves that part.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, GraphValue>")]
    pub ik: ValueTable,
    /// The layer's states, by name.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, StateText>")]
    pub states: BTreeMap<SpannedName, StateText>,
    /// The ways between states. The first that applies is taken.
    #[serde(default)]
    pub transitions: Vec<TransitionText>,
}

/// One state of a layer.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StateText {
    /// The clip or blend space to play. Without one, the layers below show through.
    #[schemars(with = "Option<String>")]
    pub motion: Option<SpannedName>,
    /// The playback rate: a number or a parameter's name. The default is 1, and a negative rate plays backwards.
    #[schemars(with = "Option<GraphValue>")]
    pub speed: Option<Spanned<Value>>,
    /// IK weights for `head`, `left_hand`, `right_hand`, `left_foot` and `right_foot`. At 0 the animation alone moves
    /// that part.
    #[schemars(with = "BTreeMap<String, GraphValue>")]
    pub ik: ValueTable,
    /// Weights from 0 to 1 for `happy`, `angry`, `sad`, `relaxed`, `surprised`, `blink_left` and `blink_right`.
    #[schemars(with = "BTreeMap<String, GraphValue>")]
    pub expressions: ValueTable,
    /// Weights from 0 to 1 for the avatar's own morph targets and custom expressions, by name.
    #[schemars(with = "BTreeMap<String, GraphValue>")]
    pub morphs: ValueTable,
    /// How much the eyes follow their target, from 0 to 1.
    #[schemars(with = "Option<GraphValue>")]
    pub look: Option<Spanned<Value>>,
    /// Parameters to set on entering the state, such as `{ busy = true }`.
    #[schemars(with = "BTreeMap<String, GraphValue>")]
    pub on_enter: ValueTable,
    /// Parameters to set on leaving the state.
    #[schemars(with = "BTreeMap<String, GraphValue>")]
    pub on_exit: ValueTable,
}

/// A way from one state of a layer to another. It needs `when`, `exit_time` or both.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TransitionText {
    /// A state, a list of states, or "any", which is every state except `to`.
    #[schemars(with = "OneOrMore")]
    pub from: Spanned<OneOrMore>,
    /// The state to enter.
    #[schemars(with = "String")]
    pub to: SpannedName,
    /// Conditions that must all hold. Each is "name", "!name", or a comparison such as "name > 0.5".
    #[schemars(with = "Option<OneOrMore>")]
    pub when: Option<Spanned<OneOrMore>>,
    /// How many times the current state's motion must have played first. A state that has no clip counts seconds.
    #[serde(default, with = "Amount::<Option<f32>>")]
    pub exit_time: Option<f32>,
    /// The length of the cross-fade, in seconds. The default is 0.25.
    #[serde(default, with = "Amount::<Option<f32>>")]
    pub blend_time: Option<f32>,
}

/// A string, or a list of strings.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a name in quotes, or a list of names")]
pub enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    /// The strings of `value` as a list. Each is given the place of the whole value in the file.
    pub fn to_list(value: &Spanned<Self>) -> Vec<SpannedName> {
        let strings = match value.as_ref() {
            Self::One(one) => std::slice::from_ref(one),
            Self::More(more) => more,
        };
        strings.iter().map(|string| Spanned::new(value.span(), string.clone())).collect()
    }
}
