//! The JSON Schema of a scene, made from the types that read one.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use super::text::SceneText;

/// The studio's first line names this file, which is how an editor finds it.
pub const SCHEMA_NAME: &str = "inhabit.schema.json";

const TITLE: &str = "An inhabit scene";

/// Whether `text` is a schema that some release of inhabit wrote.
pub fn is_our_schema(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok_and(|schema| schema["title"] == TITLE)
}

/// In draft 7, which every TOML editor understands.
pub fn schema() -> String {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(suit_toml));
    let mut schema = settings.into_generator().into_root_schema_for::<SceneText>();
    schema.insert("title".into(), TITLE.into());
    format!("{:#}\n", schema.as_value())
}

/// TOML has no null: a key is there or not.
fn suit_toml(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, value| !(key == "format" || value.is_null()));
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|kind| kind != "null");
    }
    if let Some(Value::Array(options)) = schema.get_mut("anyOf") {
        options.retain(|option| option["type"] != "null");
    }
    schema.get_mut("default").into_iter().for_each(shorten);
}

/// 0.35 as an `f32` would otherwise be offered as 0.3499999940395355.
fn shorten(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten),
        _ if value.is_f64() => {
            *value = value.as_f64().and_then(|long| (long as f32).to_string().parse::<f64>().ok()).into()
        }
        _ => {}
    }
}
