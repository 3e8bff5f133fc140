//! Checks the TOML values of a graph that may refer to parameters: numbers, weights, channel tables and assignments.

use anyhow::Result;
use toml::{Spanned, Value};

use super::text::ValueTable;
use super::{Assignment, ChannelSetting};
use crate::animation::PoseChannel;
use crate::animation::parameters::{self, NumberSource, Parameter, ParameterKind};
use crate::settings::Document;

/// Numbers in a graph must be smaller than this in magnitude, which also rules out infinities and NaN.
const MAX_MAGNITUDE: f64 = 1e6;

/// `value` as a float, if it is an integer or a float within [`MAX_MAGNITUDE`].
pub fn as_number(value: &Value) -> Option<f32> {
    let number = match *value {
        Value::Float(float) => float,
        Value::Integer(integer) => integer as f64,
        _ => return None,
    };
    (number.abs() < MAX_MAGNITUDE).then_some(number as f32)
}

/// Reads the values of one document. Every error that it returns points at the offending line.
#[derive(Clone, Copy)]
pub struct ValueReader<'a> {
    pub document: &'a Document,
    /// All the parameters of the graph, whichever document declares them.
    pub parameters: &'a [Parameter],
}

impl ValueReader<'_> {
    /// Reads a number, or the name of any parameter but a trigger.
    pub fn number(self, value: &Spanned<Value>) -> Result<NumberSource> {
        let mistake = |message: String| self.document.mistake(value.span(), message);
        if let Value::String(name) = value.as_ref() {
            let index = parameters::find(self.parameters, name).map_err(mistake)?;
            if self.parameters[index].kind == ParameterKind::Trigger {
                return Err(mistake(format!("`{name}` is a trigger, and a number is needed here")));
            }
            return Ok(NumberSource::Parameter(index));
        }
        match as_number(value.as_ref()) {
            Some(constant) => Ok(NumberSource::Constant(constant)),
            None => Err(mistake("expected a number or a parameter's name".into())),
        }
    }

    /// Like [`Self::number`], but a constant must be from 0 to 1.
    pub fn weight(self, value: &Spanned<Value>) -> Result<NumberSource> {
        match self.number(value)? {
            NumberSource::Constant(weight) if !(0.0..=1.0).contains(&weight) => {
                Err(self.document.mistake(value.span(), "expected a number from 0 to 1"))
            }
            source => Ok(source),
        }
    }

    /// Reads a table of weights, such as `ik = { left_hand = 0 }`. `known` has the valid keys with their channels, and
    /// `noun` is what an error message calls a key.
    pub fn channels(
        self,
        noun: &str,
        known: &[(&str, PoseChannel)],
        table: &ValueTable,
    ) -> Result<Vec<ChannelSetting>> {
        let mut settings = Vec::new();
        for (name, value) in table {
            let index = self.document.find(noun, name, known.iter().map(|&(key, _)| key))?;
            let (_, channel) = known[index];
            settings.push(ChannelSetting { channel, value: self.weight(value)? });
        }
        Ok(settings)
    }

    /// Reads a table of new values for parameters, such as `on_enter = { busy = true }`.
    pub fn assignments(self, table: &ValueTable) -> Result<Vec<Assignment>> {
        let mut assignments = Vec::new();
        for (name, value) in table {
            let known = self.parameters.iter().map(|parameter| parameter.name.as_str());
            let index = self.document.find("parameter", name, known)?;
            assignments
                .push(Assignment { parameter: index, value: self.constant_for(&self.parameters[index], value)? });
        }
        Ok(assignments)
    }

    /// Reads a constant of the type that `parameter` holds.
    fn constant_for(self, parameter: &Parameter, value: &Spanned<Value>) -> Result<f32> {
        let Parameter { name, kind, .. } = parameter;
        let expected =
            |what: &str| self.document.mistake(value.span(), format!("`{name}` is a {kind}; expected {what}"));
        match kind {
            ParameterKind::Float | ParameterKind::Button => {
                as_number(value.as_ref()).ok_or_else(|| expected("a number"))
            }
            ParameterKind::Bool | ParameterKind::Trigger => {
                value.as_ref().as_bool().map(f32::from).ok_or_else(|| expected("true or false"))
            }
        }
    }
}
