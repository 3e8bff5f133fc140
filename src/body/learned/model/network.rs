//! The neural network, as `tools/body/network.py` defines it for training.
//!
//! An encoder turns the features into an embedding. A gated recurrent unit (GRU) folds one embedding into its state at
//! each tick. A read-out with residual layers turns an embedding and a state into the outputs.

use std::sync::LazyLock;

use half::bf16;

use super::activation::{sigmoid, silu, swiglu, tanh};
use super::dense_layer::DenseLayer;
use super::familiarity::Centroids;
use super::features::FeatureVector;
use super::pose::OUTPUT_COUNT;

const EMBEDDING_SIZE: usize = 320;
const STATE_SIZE: usize = 288;
const READ_OUT_SIZE: usize = 384;
const RESIDUAL_LAYER_COUNT: usize = 2;
/// The GRU's layers output three values for each unit of state: all reset gates, all update gates, then all candidates.
const GATES_SIZE: usize = 3 * STATE_SIZE;

/// Numbers in bfloat16, little-endian, in the order of the fields of [`Network`].
const WEIGHTS: &[u8] = include_bytes!("../../../../assets/body-model.bin");

/// The encoder's output for one feature vector.
pub type Embedding = [f32; EMBEDDING_SIZE];
/// The GRU's state at one instant.
pub type GruState = [f32; STATE_SIZE];
/// The terms of the GRU's gates, before any activation function.
type Gates = [f32; GATES_SIZE];

/// The GRU's state at each of the last three ticks, which is enough to interpolate it smoothly.
#[derive(Clone, Debug)]
pub struct HiddenState {
    oldest: GruState,
    middle: GruState,
    newest: GruState,
    /// What `newest` adds to the gates of the next tick, if [`Network::prepare_tick`] has worked that out.
    next_gates: Option<Gates>,
}

impl Default for HiddenState {
    fn default() -> Self {
        Self::constant([0.0; STATE_SIZE])
    }
}

impl HiddenState {
    fn constant(state: GruState) -> Self {
        Self { oldest: state, middle: state, newest: state, next_gates: None }
    }

    fn push(&mut self, state: GruState) {
        self.oldest = self.middle;
        self.middle = self.newest;
        self.newest = state;
    }

    /// Passes one tick in which the state does not change.
    pub fn hold(&mut self) {
        self.push(self.newest);
    }

    /// The state to read out when `tick_share`, from 0 to 1, of a tick has passed since the last one. It lies on a
    /// quadratic B-spline over the three states, so it lags by a tick and a half, but its rate of change never jumps.
    pub fn interpolate(&self, tick_share: f32) -> GruState {
        let Self { oldest, middle, newest, .. } = self;
        let oldest_weight = 0.5 * (1.0 - tick_share) * (1.0 - tick_share);
        let newest_weight = 0.5 * tick_share * tick_share;
        std::array::from_fn(|unit| {
            middle[unit] + oldest_weight * (oldest[unit] - middle[unit]) + newest_weight * (newest[unit] - middle[unit])
        })
    }
}

/// The trained weights, which all wearers share.
#[derive(Debug)]
pub struct Network {
    encoder: DenseLayer<{ FeatureVector::LEN }, { 2 * EMBEDDING_SIZE }>,
    gates_from_embedding: DenseLayer<EMBEDDING_SIZE, GATES_SIZE>,
    gates_from_state: DenseLayer<STATE_SIZE, GATES_SIZE>,
    read_out_input: DenseLayer<{ EMBEDDING_SIZE + STATE_SIZE }, READ_OUT_SIZE>,
    /// Each of these adds to its input.
    read_out_residuals: [DenseLayer<READ_OUT_SIZE, { 2 * READ_OUT_SIZE }>; RESIDUAL_LAYER_COUNT],
    read_out_output: DenseLayer<READ_OUT_SIZE, OUTPUT_COUNT>,
    pub centroids: Centroids,
}

impl Network {
    /// The network that is built into the executable. It is decoded on first use.
    pub fn embedded() -> &'static Self {
        static NETWORK: LazyLock<Network> = LazyLock::new(|| {
            let (byte_pairs, _) = WEIGHTS.as_chunks();
            let numbers = &mut byte_pairs.iter().map(|&bytes| bf16::from_le_bytes(bytes));
            Network {
                encoder: DenseLayer::read(numbers),
                gates_from_embedding: DenseLayer::read(numbers),
                gates_from_state: DenseLayer::read(numbers),
                read_out_input: DenseLayer::read(numbers),
                read_out_residuals: std::array::from_fn(|_| DenseLayer::read(numbers)),
                read_out_output: DenseLayer::read(numbers),
                centroids: Centroids::read(&mut numbers.map(bf16::to_f32)),
            }
        });
        &NETWORK
    }

    pub fn encode(&self, features: &FeatureVector) -> Embedding {
        swiglu(&self.encoder.apply(features.values()))
    }

    /// The hidden state after one tick on `embedding`, from a state of zeros.
    pub fn initial_state(&self, embedding: &Embedding) -> HiddenState {
        let mut hidden_state = HiddenState::default();
        self.tick(&mut hidden_state, embedding);
        HiddenState::constant(hidden_state.newest)
    }

    /// Does the part of the next tick that needs no input. Calling this in a frame between ticks evens out the cost of
    /// frames, and changes no result.
    pub fn prepare_tick(&self, hidden_state: &mut HiddenState) {
        hidden_state.next_gates.get_or_insert_with(|| self.gates_from_state.apply(&hidden_state.newest));
    }

    /// Advances `hidden_state` by one step of a GRU, with the equations and the order of gates of PyTorch's `nn.GRU`.
    pub fn tick(&self, hidden_state: &mut HiddenState, embedding: &Embedding) {
        let mut state = hidden_state.newest;
        let from_input = self.gates_from_embedding.apply(embedding);
        let from_state = hidden_state.next_gates.take().unwrap_or_else(|| self.gates_from_state.apply(&state));
        for unit in 0..STATE_SIZE {
            let update_index = STATE_SIZE + unit;
            let candidate_index = 2 * STATE_SIZE + unit;
            let reset_gate = sigmoid(from_input[unit] + from_state[unit]);
            let update_gate = sigmoid(from_input[update_index] + from_state[update_index]);
            let candidate = tanh(from_input[candidate_index] + reset_gate * from_state[candidate_index]);
            state[unit] = candidate + update_gate * (state[unit] - candidate);
        }
        hidden_state.push(state);
    }

    /// The raw outputs, which `NetworkPose::decode` turns into rotations and probabilities.
    pub fn read_out(&self, embedding: &Embedding, state: &GruState) -> [f32; OUTPUT_COUNT] {
        let mut inputs = [0.0; EMBEDDING_SIZE + STATE_SIZE];
        inputs[..EMBEDDING_SIZE].copy_from_slice(embedding);
        inputs[EMBEDDING_SIZE..].copy_from_slice(state);
        let mut activations = self.read_out_input.apply(&inputs);
        for activation in &mut activations {
            *activation = silu(*activation);
        }
        for layer in &self.read_out_residuals {
            let residuals: [f32; READ_OUT_SIZE] = swiglu(&layer.apply(&activations));
            for (activation, residual) in activations.iter_mut().zip(residuals) {
                *activation += residual;
            }
        }
        self.read_out_output.apply(&activations)
    }
}
