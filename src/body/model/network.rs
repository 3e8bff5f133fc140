//! An encoder, a gated recurrent unit and a read-out, as in `tools/body/network.py`.

use std::sync::LazyLock;

use half::f16;

use super::familiarity::Examples;
use super::features::Features;
use super::layer::Layer;
use super::pose::OUTPUTS;

const WIDTH: usize = 192;
const MEMORY: usize = 160;
const READOUT: usize = 256;

/// Half-precision numbers, little-endian, in the order of the fields of [`Network`].
const WEIGHTS: &[u8] = include_bytes!("../../../assets/body-model.bin");

pub type Code = [f32; WIDTH];
pub type State = [f32; MEMORY];

/// The recurrent state at the last three ticks, oldest first.
#[derive(Clone, Debug)]
pub struct Memory([State; 3]);

impl Default for Memory {
    fn default() -> Self {
        Self([[0.0; MEMORY]; 3])
    }
}

impl Memory {
    /// A tick that changes nothing.
    pub fn hold(&mut self) {
        let [_, middle, newest] = self.0;
        self.0 = [middle, newest, newest];
    }

    /// The state `share` of a tick after the last one, on a quadratic spline so that velocities do not jump at ticks.
    pub fn recall(&self, share: f32) -> State {
        let [oldest, middle, newest] = &self.0;
        let (early, late) = (0.5 * (1.0 - share) * (1.0 - share), 0.5 * share * share);
        std::array::from_fn(|i| middle[i] + early * (oldest[i] - middle[i]) + late * (newest[i] - middle[i]))
    }
}

#[derive(Debug)]
pub struct Network {
    encoder: Layer<{ Features::COUNT }, WIDTH>,
    gates_from_code: Layer<WIDTH, { 3 * MEMORY }>,
    gates_from_state: Layer<MEMORY, { 3 * MEMORY }>,
    first: Layer<{ WIDTH + MEMORY }, READOUT>,
    second: Layer<READOUT, READOUT>,
    last: Layer<READOUT, OUTPUTS>,
    pub examples: Examples,
}

impl Network {
    pub fn embedded() -> &'static Self {
        static NETWORK: LazyLock<Network> = LazyLock::new(|| {
            let numbers = &mut WEIGHTS.as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes).to_f32());
            Network {
                encoder: Layer::read(numbers),
                gates_from_code: Layer::read(numbers),
                gates_from_state: Layer::read(numbers),
                first: Layer::read(numbers),
                second: Layer::read(numbers),
                last: Layer::read(numbers),
                examples: Examples::read(numbers),
            }
        });
        &NETWORK
    }

    pub fn encode(&self, features: &Features) -> Code {
        self.encoder.apply(features.values()).map(silu)
    }

    pub fn first_memory(&self, code: &Code) -> Memory {
        Memory([self.next_state(&[0.0; MEMORY], code); 3])
    }

    pub fn tick(&self, memory: &mut Memory, code: &Code) {
        let [_, middle, newest] = memory.0;
        memory.0 = [middle, newest, self.next_state(&newest, code)];
    }

    fn next_state(&self, state: &State, code: &Code) -> State {
        let (new, old) = (self.gates_from_code.apply(code), self.gates_from_state.apply(state));
        std::array::from_fn(|i| {
            let [reset, keep] = [i, MEMORY + i].map(|gate| sigmoid(new[gate] + old[gate]));
            let candidate = (new[2 * MEMORY + i] + reset * old[2 * MEMORY + i]).tanh();
            candidate + keep * (state[i] - candidate)
        })
    }

    pub fn read_out(&self, code: &Code, recalled: &State) -> [f32; OUTPUTS] {
        let mut inputs = [0.0; WIDTH + MEMORY];
        inputs[..WIDTH].copy_from_slice(code);
        inputs[WIDTH..].copy_from_slice(recalled);
        let mut hidden = self.first.apply(&inputs).map(silu);
        let change = self.second.apply(&hidden);
        hidden.iter_mut().zip(change).for_each(|(value, change)| *value += silu(change));
        self.last.apply(&hidden)
    }
}

pub fn sigmoid(value: f32) -> f32 {
    // The bound keeps denormal numbers, which are slow, out of the next layer.
    1.0 / (1.0 + (-value.max(-30.0)).exp())
}

fn silu(value: f32) -> f32 {
    value * sigmoid(value)
}
