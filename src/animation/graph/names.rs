//! Declaring parameters, and checking the values that refer to them.

use anyhow::Result;
use strum::VariantArray;
use toml::{Spanned, Value};

use super::Part;
use super::text::Values;
use crate::animation::parameters::{self, Amount, Kind, Parameter};
use crate::animation::{BuiltinParameter, Channel};
use crate::settings::Document;

pub fn parameters(parts: &[Part], buttons: impl Iterator<Item = String>) -> Result<Vec<Parameter>> {
    let built_in = BuiltinParameter::VARIANTS.iter().map(|builtin| (builtin.to_string(), builtin.kind()));
    let parameter = |(name, kind)| Parameter { name, kind, default: 0.0 };
    let mut parameters: Vec<_> = built_in.chain(buttons.map(|name| (name, Kind::Button))).map(parameter).collect();
    let reserved = parameters.len();
    for (document, text) in parts {
        for (name, value) in &text.parameters {
            let (kind, default) = match value.as_ref() {
                Value::Boolean(value) => (Kind::Bool, f32::from(*value)),
                Value::String(word) if word == "trigger" => (Kind::Trigger, 0.0),
                other => (
                    Kind::Float,
                    number(other).ok_or_else(|| {
                        document.mistake(value.span(), "expected true, false, a number or \"trigger\"")
                    })?,
                ),
            };
            let declared = Parameter { name: name.as_ref().clone(), kind, default };
            match parameters::find(&parameters, name.as_ref()) {
                Ok(index) if index < reserved => {
                    return Err(document.mistake(name.span(), "the program sets this parameter; choose another name"));
                }
                Ok(index) => parameters[index] = declared,
                Err(_) => parameters.push(declared),
            }
        }
    }
    Ok(parameters)
}

pub fn number(value: &Value) -> Option<f32> {
    let number = value.as_float().or(value.as_integer().map(|integer| integer as f64))?;
    (number.abs() < 1e6).then_some(number as f32)
}

/// Reads values in one file.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub document: &'a Document,
    pub parameters: &'a [Parameter],
}

impl Names<'_> {
    pub fn amount(self, value: &Spanned<Value>) -> Result<Amount> {
        let amount = match value.as_ref() {
            Value::String(name) => {
                parameters::find(self.parameters, name).and_then(|index| match self.parameters[index].kind {
                    Kind::Trigger => Err(format!("`{name}` is a trigger, and a number is needed here")),
                    _ => Ok(Amount::Parameter(index)),
                })
            }
            other => number(other).map(Amount::Fixed).ok_or_else(|| "expected a number or a parameter's name".into()),
        };
        amount.map_err(|message| self.document.mistake(value.span(), message))
    }

    /// An amount from 0 to 1.
    pub fn weight(self, value: &Spanned<Value>) -> Result<Amount> {
        match self.amount(value)? {
            Amount::Fixed(weight) if !(0.0..=1.0).contains(&weight) => {
                Err(self.document.mistake(value.span(), "expected a number from 0 to 1"))
            }
            amount => Ok(amount),
        }
    }

    pub fn channels(self, kind: &str, known: &[(&str, Channel)], values: &Values) -> Result<Vec<(Channel, Amount)>> {
        let channel = |(name, value)| {
            Ok((known[self.document.find(kind, name, known.iter().map(|entry| entry.0))?].1, self.weight(value)?))
        };
        values.iter().map(channel).collect()
    }

    pub fn assignments(self, values: &Values) -> Result<Vec<(usize, f32)>> {
        let assignment = |(name, value): (_, &Spanned<Value>)| {
            let index = self.document.find(
                "parameter",
                name,
                self.parameters.iter().map(|parameter| parameter.name.as_str()),
            )?;
            let Parameter { name, kind, .. } = &self.parameters[index];
            let (given, wanted) = match kind {
                Kind::Float | Kind::Button => (number(value.as_ref()), "a number"),
                Kind::Bool | Kind::Trigger => (value.as_ref().as_bool().map(f32::from), "true or false"),
            };
            Ok((
                index,
                given.ok_or_else(|| {
                    self.document.mistake(value.span(), format!("`{name}` is a {kind}; expected {wanted}"))
                })?,
            ))
        };
        values.iter().map(assignment).collect()
    }
}
