//! Generates the JSON Schema of a scene file from the types in `text`. An editor uses it to complete and check keys.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::text::SceneText;

/// The schema's file name. The first line of the built-in scene gives this name, which is how an editor finds the file.
pub const SCHEMA_NAME: &str = "inhabit.schema.json";

/// The schema's title, by which [`is_our_schema`] recognises it.
const TITLE: &str = "An inhabit scene";

/// Whether `text` is a schema that some release of inhabit wrote.
pub fn is_our_schema(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok_and(|schema| schema["title"] == TITLE)
}

/// Returns the schema as JSON text. It uses draft 7 of JSON Schema, which TOML editors understand.
pub fn schema() -> String {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(adapt_to_toml));
    let mut schema = settings.into_generator().into_root_schema_for::<SceneText>();
    schema.insert("title".into(), TITLE.into());
    format!("{:#}\n", schema.as_value())
}

/// Tidies one node of the generated schema for use with TOML.
///
/// An `Option` is generated as a value that may be null. TOML has no null, and a key is simply left out, so every
/// mention of null is removed. So are the `format` hints, which only name Rust's number types.
fn adapt_to_toml(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, value| key != "format" && !value.is_null());
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|type_name| type_name != "null");
    }
    if let Some(Value::Array(alternatives)) = schema.get_mut("anyOf") {
        alternatives.retain(|alternative| alternative["type"] != "null");
    }
    if let Some(default) = schema.get_mut("default") {
        shorten_floats(default);
    }
}

/// Replaces a float, or each float in an array, by the shortest decimal that gives the same `f32`.
///
/// JSON values hold an `f64`, so a default of 0.35 would otherwise be offered as 0.3499999940395355.
fn shorten_floats(value: &mut Value) {
    if let Value::Array(items) = value {
        for item in items {
            shorten_floats(item);
        }
    } else if value.is_f64()
        && let Some(widened) = value.as_f64()
    {
        let shortest_text = (widened as f32).to_string();
        *value = shortest_text.parse::<f64>().ok().into();
    }
}
