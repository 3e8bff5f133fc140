//! The graph's parameters, and the two ways in which a graph reads them: as a transition's condition, and as a number.
//!
//! At run time the parameters' values are one slice of floats, called `values` throughout this folder, in the order of
//! the graph's parameters. False is stored as 0 and true as 1.

use strum::{Display, VariantArray};

use crate::humanoid::Side;
use crate::settings;

/// A value counts as true from this number upwards.
pub const TRUE_THRESHOLD: f32 = 0.5;

/// The parameters that every graph has. The simulation sets them all, except for `Rising`, which the graph sets.
///
/// They are the graph's first parameters, so a variant cast to `usize` is its index. Floats come first, then bools,
/// then triggers, and each right parameter directly follows its left one.
#[derive(Clone, Copy, Debug, PartialEq, Display, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum BuiltinParameter {
    /// The length of the vector (`VelocityX`, `VelocityZ`), negated when the body backs up.
    Speed,
    /// The velocity to the body's left, in metres a second for legs of [`super::REFERENCE_LEG_LENGTH`].
    VelocityX,
    /// The velocity forwards, in the same unit.
    VelocityZ,
    /// In degrees a second, to the left.
    TurnRate,
    /// 0 when standing, and 1 with the hips as low as in the clip `crouch_idle`.
    Crouch,
    /// The part of the speed that comes from the thumbsticks, as opposed to walking in the room.
    StickSpeed,
    /// How closely the tracking resembles the body model's training data, from 0 to 1. It is 0 when the model is off.
    Familiarity,
    /// How far the controller's grip button closes the hand, from 0 to 1.
    LeftGrip,
    RightGrip,
    /// How far the controller's trigger curls the index finger, from 0 to 1.
    LeftIndex,
    RightIndex,
    /// 0 with the thumb lifted, and 1 with it resting on a control.
    LeftThumb,
    RightThumb,

    /// Whether the body is travelling. This is the first of the bools.
    Moving,
    /// Whether the hand holds a controller.
    LeftController,
    RightController,
    /// False while the body falls or jumps.
    Grounded,
    Kneeling,
    /// Whether the wearer sits on the floor. A chair does not count.
    Sitting,
    Lying,
    /// Whether a character is playing the clip that the scene gives it.
    Performing,
    /// Whether the body has gone limp as a ragdoll.
    Limp,
    /// Whether a get-up clip is playing. The graph sets this parameter, and the simulation reads it.
    Rising,

    /// Fires when a ragdoll has come to rest face down. This is the first of the triggers.
    GetUpFront,
    /// Fires when a ragdoll has come to rest face up.
    GetUpBack,
}

impl BuiltinParameter {
    /// The version of this parameter for `side`. `self` must be the left one of a pair.
    pub fn on(self, side: Side) -> Self {
        Self::VARIANTS[self as usize + side as usize]
    }

    pub(super) fn kind(self) -> ParameterKind {
        const FIRST_BOOL: usize = BuiltinParameter::Moving as usize;
        const FIRST_TRIGGER: usize = BuiltinParameter::GetUpFront as usize;
        match self as usize {
            ..FIRST_BOOL => ParameterKind::Float,
            FIRST_BOOL..FIRST_TRIGGER => ParameterKind::Bool,
            _ => ParameterKind::Trigger,
        }
    }
}

/// The type of a parameter's value.
#[derive(Clone, Copy, Debug, PartialEq, Display)]
#[strum(serialize_all = "lowercase")]
pub enum ParameterKind {
    Float,
    Bool,
    /// A bool that is true for one update after it is set.
    Trigger,
    /// A controller's button, from 0 to 1. A graph may use it either as a float or as a bool.
    Button,
}

/// The declaration of one parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    /// The value that each character starts with.
    pub default: f32,
}

/// The index of the parameter called `name`, or an error message for the graph's author.
pub fn find(parameters: &[Parameter], name: &str) -> Result<usize, String> {
    let names = || parameters.iter().map(|parameter| parameter.name.as_str());
    names().position(|known| known == name).ok_or_else(|| settings::unknown("parameter", name, names()))
}

type Comparison = fn(&f32, &f32) -> bool;

/// The operators of a condition. The longer ones come first, so that `<=` is not read as `<`.
const OPERATORS: [(&str, Comparison); 4] = [("<=", f32::le), (">=", f32::ge), ("<", f32::lt), (">", f32::gt)];

/// A test of one parameter, which a transition waits for.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// An index into the graph's parameters.
    parameter: usize,
    compare: Comparison,
    threshold: f32,
}

impl Condition {
    /// Parses `name`, `!name`, or a comparison such as `name > 0.5`. An error is a message for the graph's author.
    pub fn parse(text: &str, parameters: &[Parameter]) -> Result<Self, String> {
        for (operator, compare) in OPERATORS {
            if let Some((name, threshold)) = text.split_once(operator) {
                return Self::parse_comparison(name.trim(), compare, threshold.trim(), parameters);
            }
        }
        if text.contains('=') {
            return Err("a condition is \"name\", \"!name\", or a comparison by <, <=, > or >=".into());
        }
        match text.trim().strip_prefix('!') {
            Some(name) => Self::parse_flag(name.trim(), f32::lt, parameters),
            None => Self::parse_flag(text.trim(), f32::ge, parameters),
        }
    }

    /// A condition that compares a float or a button with a number.
    fn parse_comparison(
        name: &str,
        compare: Comparison,
        threshold: &str,
        parameters: &[Parameter],
    ) -> Result<Self, String> {
        let parameter = find(parameters, name)?;
        let kind = parameters[parameter].kind;
        if matches!(kind, ParameterKind::Bool | ParameterKind::Trigger) {
            return Err(format!("`{name}` is a {kind}, which cannot be compared; write \"{name}\" or \"!{name}\""));
        }
        match threshold.parse::<f32>() {
            Ok(threshold) if threshold.is_finite() => Ok(Self { parameter, compare, threshold }),
            _ => Err(format!("`{threshold}` is not a number")),
        }
    }

    /// A condition that a bool, trigger or button is true or false, which is a comparison with [`TRUE_THRESHOLD`].
    fn parse_flag(name: &str, compare: Comparison, parameters: &[Parameter]) -> Result<Self, String> {
        let parameter = find(parameters, name)?;
        if parameters[parameter].kind == ParameterKind::Float {
            return Err(format!("`{name}` is a float, which must be compared, as in \"{name} > 0.5\""));
        }
        Ok(Self { parameter, compare, threshold: TRUE_THRESHOLD })
    }

    /// Whether the condition is met by the parameters' current `values`.
    pub fn holds(&self, values: &[f32]) -> bool {
        (self.compare)(&values[self.parameter], &self.threshold)
    }
}

/// A number in a graph, such as a layer's weight, which is either a constant or driven by a parameter.
#[derive(Clone, Copy, Debug)]
pub enum NumberSource {
    Constant(f32),
    /// An index into the graph's parameters.
    Parameter(usize),
}

impl NumberSource {
    /// The number, given the parameters' current `values`.
    pub fn get(self, values: &[f32]) -> f32 {
        match self {
            Self::Constant(value) => value,
            Self::Parameter(parameter) => values[parameter],
        }
    }
}
