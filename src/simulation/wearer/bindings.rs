//! Sets parameters of the wearer's animation graph from the buttons and keys that the scene's `[input]` binds to them.

use crate::animation::{Animator, Graph};
use crate::tracking::{InputSettings, InputSource, InputState};

/// A binding for each graph parameter that has one.
pub struct ParameterBindings {
    bindings: Vec<ParameterBinding>,
}

/// The controls that set one parameter.
struct ParameterBinding {
    /// An index into the graph's parameters.
    parameter: usize,
    /// The buttons, axes and keys. The source that is pressed furthest gives the value.
    sources: Vec<InputSource>,
    /// The value in the previous frame, from 0 to 1.
    last_value: f32,
}

impl ParameterBindings {
    /// Binds each of the graph's parameters whose name is in `input`.
    pub fn new(input: &InputSettings, graph: &Graph) -> Self {
        let mut bindings = Vec::new();
        for (parameter, name) in graph.parameter_names().enumerate() {
            if let Some(sources) = input.bindings.get(name) {
                bindings.push(ParameterBinding { parameter, sources: sources.clone(), last_value: 0.0 });
            }
        }
        Self { bindings }
    }

    /// Sets each parameter whose controls have changed in `input`. The others are left alone, so that a value which a
    /// state of the graph has given to a bound parameter is not overwritten at once.
    pub fn apply(&mut self, input: &InputState, animator: &mut Animator) {
        for binding in &mut self.bindings {
            let value = input.strongest(&binding.sources);
            if value != binding.last_value {
                animator.set_from_button(binding.parameter, binding.last_value, value);
                binding.last_value = value;
            }
        }
    }
}
