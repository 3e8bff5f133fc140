//! The scene's `[input]` table, which binds buttons and keys to actions and to the animation graph's parameters.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Map, json};
use strum::VariantArray;
use toml::Spanned;

use super::{Action, Controller, InputSource};

/// The input bindings. They are first read from the scene file, and defaults are then added for what it leaves unbound.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct InputSettings {
    /// The sources of each action or graph parameter, by its name. A name keeps its span in the scene file, so that an
    /// error can point at it.
    pub bindings: BTreeMap<Spanned<String>, Vec<InputSource>>,
}

impl InputSettings {
    /// Binds `sources` to the action or parameter called `name`, unless it is bound already.
    pub fn bind_default(&mut self, name: &str, sources: Vec<InputSource>) {
        // A default is not in the scene file, so its span is empty.
        self.bindings.entry(Spanned::new(0..0, name.to_owned())).or_insert(sources);
    }

    /// Gives each action that is not bound yet its default sources.
    pub fn bind_default_actions(&mut self) {
        for action in Action::VARIANTS {
            let sources =
                action.default_sources().iter().filter_map(|&name| InputSource::try_from(name.to_owned()).ok());
            self.bind_default(&action.to_string(), sources.collect());
        }
    }

    /// The sources that are bound to `action`.
    pub fn sources(&self, action: Action) -> &[InputSource] {
        let name: &str = action.into();
        self.bindings.get(name).map_or(&[], Vec::as_slice)
    }

    /// Tells the wearer how to ask for `action` with the `devices` in their hands, if there is a way.
    pub fn instruction(&self, action: Action, devices: [Controller; 2]) -> Option<String> {
        self.sources(action).iter().find_map(|source| source.instruction(devices))
    }

    /// Help text for the terminal, with a line for each bound key of the keyboard that says what the key does.
    pub fn describe_keys(&self) -> String {
        let mut text = String::new();
        for (name, sources) in &self.bindings {
            let purpose = name.as_ref().replace('_', " ");
            for source in sources {
                if let InputSource::Key(key) = source {
                    let key_name = key.to_string().to_uppercase();
                    text += &format!("  {key_name:<14}{purpose}\n");
                }
            }
        }
        text
    }
}

/// The schema is written by hand, so that an editor can offer the names of the actions and the sources. It allows any
/// other key too, since that may name a graph parameter.
impl JsonSchema for InputSettings {
    fn schema_name() -> Cow<'static, str> {
        "InputSettings".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let source_list = json_schema!({ "type": "array", "items": { "enum": InputSource::all_names() } });
        generator.definitions_mut().insert("Sources".into(), source_list.into());
        let sources = json!({ "$ref": "#/definitions/Sources" });
        let actions: Map<_, _> = Action::VARIANTS.iter().map(|action| (action.to_string(), sources.clone())).collect();
        json_schema!({ "type": "object", "properties": actions, "additionalProperties": sources })
    }
}
