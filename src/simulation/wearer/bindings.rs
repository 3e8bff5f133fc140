//! Buttons and keys that set a graph's parameters.

use crate::animation::{Animator, Graph};
use crate::tracking::{InputSettings, Source, TrackingFrame};

struct Binding {
    parameter: usize,
    sources: Vec<Source>,
    last: f32,
}

pub struct Bindings(Vec<Binding>);

impl Bindings {
    pub fn new(input: &InputSettings, graph: &Graph) -> Self {
        let bind = |(parameter, name): (usize, &str)| {
            Some(Binding { parameter, sources: input.0.get(name)?.clone(), last: 0.0 })
        };
        Self(graph.parameter_names().enumerate().filter_map(bind).collect())
    }

    /// Only a change is passed on, so a trigger fires once a press, and a state may set a bound parameter too.
    pub fn apply(&mut self, frame: &TrackingFrame, animator: &mut Animator) {
        for binding in &mut self.0 {
            let value = Source::strongest(&binding.sources, frame);
            if value != binding.last {
                animator.press(binding.parameter, std::mem::replace(&mut binding.last, value), value);
            }
        }
    }
}
