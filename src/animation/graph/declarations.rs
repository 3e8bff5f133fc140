//! Builds a graph's list of parameters from the built-in ones and the `[parameters]` table of each source (graph file).

use anyhow::Result;
use strum::VariantArray;
use toml::{Spanned, Value};

use super::GraphSource;
use super::text::SpannedName;
use super::values::as_number;
use crate::animation::BuiltinParameter;
use crate::animation::parameters::{self, Parameter, ParameterKind};
use crate::settings::Document;

/// Lists the built-in parameters, then one for each of `buttons`, then those that `sources` declare. A later source may
/// redeclare a parameter of an earlier one, but none may redeclare a built-in parameter or a button.
pub fn collect_parameters(sources: &[GraphSource], buttons: impl Iterator<Item = String>) -> Result<Vec<Parameter>> {
    let mut parameters = Vec::new();
    for builtin in BuiltinParameter::VARIANTS {
        parameters.push(Parameter { name: builtin.to_string(), kind: builtin.kind(), default: 0.0 });
    }
    for name in buttons {
        parameters.push(Parameter { name, kind: ParameterKind::Button, default: 0.0 });
    }
    let reserved_count = parameters.len();

    for (document, text) in sources {
        for (name, value) in &text.parameters {
            let declared = read_declaration(document, name, value)?;
            match parameters::find(&parameters, name.as_ref()) {
                Ok(index) if index < reserved_count => {
                    return Err(document.mistake(name.span(), "the program sets this parameter; choose another name"));
                }
                Ok(index) => parameters[index] = declared,
                Err(_) => parameters.push(declared),
            }
        }
    }
    Ok(parameters)
}

/// Reads `name = value`. The value is the parameter's default and decides its kind, or else is the word "trigger".
fn read_declaration(document: &Document, name: &SpannedName, value: &Spanned<Value>) -> Result<Parameter> {
    let name = name.as_ref().clone();
    match value.as_ref() {
        Value::Boolean(default) => Ok(Parameter { name, kind: ParameterKind::Bool, default: f32::from(*default) }),
        Value::String(word) if word == "trigger" => Ok(Parameter { name, kind: ParameterKind::Trigger, default: 0.0 }),
        other => match as_number(other) {
            Some(default) => Ok(Parameter { name, kind: ParameterKind::Float, default }),
            None => Err(document.mistake(value.span(), "expected true, false, a number or \"trigger\"")),
        },
    }
}
