//! A graph's named values, and conditions on them. Every value is stored as a number, with true as 1.

use strum::{Display, VariantArray};

use crate::humanoid::Side;
use crate::settings;

/// The parameters that the program sets. They come first, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum BuiltinParameter {
    Speed,
    VelocityX,
    VelocityZ,
    TurnRate,
    Crouch,
    StickSpeed,
    Familiarity,
    LeftGrip,
    RightGrip,
    LeftIndex,
    RightIndex,
    LeftThumb,
    RightThumb,
    Moving,
    LeftController,
    RightController,
    Grounded,
    Kneeling,
    Sitting,
    Lying,
    Performing,
    Limp,
    /// The graph sets this one, for the program to read.
    Rising,
    GetUpFront,
    GetUpBack,
}

impl BuiltinParameter {
    /// Given a left parameter, the one for `side`.
    pub fn on(self, side: Side) -> Self {
        Self::VARIANTS[self as usize + side as usize]
    }

    pub(super) fn kind(self) -> Kind {
        match self as usize {
            index if index < Self::Moving as usize => Kind::Float,
            index if index < Self::GetUpFront as usize => Kind::Bool,
            _ => Kind::Trigger,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Float,
    Bool,
    /// True for one frame.
    Trigger,
    /// From 0 to 1, and true from a half.
    Button,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub default: f32,
}

pub fn find(parameters: &[Parameter], name: &str) -> Result<usize, String> {
    let names = || parameters.iter().map(|parameter| parameter.name.as_str());
    names().position(|known| known == name).ok_or_else(|| settings::unknown("parameter", name, names()))
}

type Comparison = fn(&f32, &f32) -> bool;

#[derive(Clone, Copy, Debug)]
pub struct Condition {
    parameter: usize,
    compare: Comparison,
    limit: f32,
}

impl Condition {
    /// `name`, `!name`, or a name, one of `< <= > >=` and a number.
    pub fn parse(text: &str, parameters: &[Parameter]) -> Result<Self, String> {
        const COMPARISONS: [(&str, Comparison); 4] = [("<=", f32::le), (">=", f32::ge), ("<", f32::lt), (">", f32::gt)];
        if let Some(((name, limit), compare)) =
            COMPARISONS.iter().find_map(|&(sign, compare)| Some((text.split_once(sign)?, compare)))
        {
            let (name, parameter) = (name.trim(), find(parameters, name.trim())?);
            let kind = parameters[parameter].kind;
            if matches!(kind, Kind::Bool | Kind::Trigger) {
                return Err(format!("`{name}` is a {kind}, which cannot be compared; write \"{name}\" or \"!{name}\""));
            }
            let number = limit.trim().parse().ok().filter(|limit: &f32| limit.is_finite());
            return Ok(Self {
                parameter,
                compare,
                limit: number.ok_or_else(|| format!("`{}` is not a number", limit.trim()))?,
            });
        }
        if text.contains('=') {
            return Err("a condition is \"name\", \"!name\", or a comparison by <, <=, > or >=".into());
        }
        let (name, compare): (_, Comparison) =
            text.trim().strip_prefix('!').map_or((text, f32::ge), |name| (name, f32::lt));
        let (name, parameter) = (name.trim(), find(parameters, name.trim())?);
        if parameters[parameter].kind == Kind::Float {
            return Err(format!("`{name}` is a float, which must be compared, as in \"{name} > 0.5\""));
        }
        Ok(Self { parameter, compare, limit: 0.5 })
    }

    pub fn holds(&self, values: &[f32]) -> bool {
        (self.compare)(&values[self.parameter], &self.limit)
    }
}

/// A number that is either fixed or a parameter's.
#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Fixed(f32),
    Parameter(usize),
}

impl Amount {
    pub fn get(self, values: &[f32]) -> f32 {
        match self {
            Self::Fixed(value) => value,
            Self::Parameter(parameter) => values[parameter],
        }
    }
}
