"""The neural network. `src/body/learned/model/network.rs` runs the same one.

An encoder turns the features into an embedding. A gated recurrent unit (GRU) folds one embedding into its hidden state
at each tick. A read-out with residual layers turns an embedding and a hidden state into the outputs.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from body import features, rig, supports

EMBEDDING_SIZE = 320
STATE_SIZE = 288
READ_OUT_SIZE = 384
RESIDUAL_LAYER_COUNT = 2
DROPOUT = 0.1
# A bone's rotation is output as the directions of two of its axes: its long axis, and Z. This list has the long axis of
# each estimated bone, which is X (0) for the arms and Y (1) for the rest.
LONG_AXES = [0 if joint in rig.ARMS else 1 for joint in rig.ESTIMATED]
# The outputs are those two directions for each bone, the logits that the left and the right foot are planted, and the
# logit of each support.
AXES = slice(0, 6 * len(rig.ESTIMATED))
CONTACTS = slice(AXES.stop, AXES.stop + 2)
SUPPORTS = slice(CONTACTS.stop, CONTACTS.stop + supports.COUNT)
OUTPUT_COUNT = SUPPORTS.stop


def _gated_layer(input_count: int, unit_count: int) -> nn.Linear:
    """A layer for `_swiglu`. Its factors start near 1, so that at first it is a plain layer with SiLU."""
    layer = nn.Linear(input_count, 2 * unit_count)
    nn.init.ones_(layer.bias[unit_count:])
    return layer


def _swiglu(values: Tensor) -> Tensor:
    """The SwiGLU activation: SiLU of the first half of `values`, times the second half."""
    gates, factors = values.chunk(2, -1)
    return silu(gates) * factors


class Network:
    def __init__(self) -> None:
        self.encoder = _gated_layer(features.COUNT, EMBEDDING_SIZE)
        self.gru = nn.GRU(EMBEDDING_SIZE, STATE_SIZE)
        self.read_out_input = nn.Linear(EMBEDDING_SIZE + STATE_SIZE, READ_OUT_SIZE)
        self.read_out_residuals = [_gated_layer(READ_OUT_SIZE, READ_OUT_SIZE) for _ in range(RESIDUAL_LAYER_COUNT)]
        self.read_out_output = nn.Linear(READ_OUT_SIZE, OUTPUT_COUNT)
        with torch.no_grad():
            # The untrained network outputs nearly the T-pose.
            self.read_out_output.weight *= 0.1
            t_pose_axes = [torch.eye(3)[[long_axis, 2]].flatten() for long_axis in LONG_AXES]
            self.read_out_output.bias.copy_(torch.cat([*t_pose_axes, torch.zeros(OUTPUT_COUNT - AXES.stop)]))
            # These are the biases of the update gates. A range of them makes some units slow to forget.
            self.gru.bias_hh_l0[STATE_SIZE : 2 * STATE_SIZE] = torch.linspace(-1, 3, STATE_SIZE)

    def layers(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Each layer's weights and biases, in the order in which the exported file has them."""
        yield self.encoder.weight, self.encoder.bias
        yield self.gru.weight_ih_l0, self.gru.bias_ih_l0
        yield self.gru.weight_hh_l0, self.gru.bias_hh_l0
        for layer in (self.read_out_input, *self.read_out_residuals, self.read_out_output):
            yield layer.weight, layer.bias

    def run(self, inputs: Tensor, hidden_state: Tensor, is_start: Tensor, is_training: bool) -> tuple[Tensor, Tensor]:
        """Runs on `inputs` of ticks x rows x features. Returns outputs x ticks x rows, and the new hidden state.

        `hidden_state` is the GRU's state at the two ticks before these, as 2 x rows x `STATE_SIZE`. It is ignored in
        the rows where `is_start` is true, since their episodes start here.
        """

        def with_dropout(values: Tensor) -> Tensor:
            # One mask serves all ticks, or its noise would swamp the loss on velocity.
            return values * nn.functional.dropout(torch.ones_like(values[:1]), DROPOUT, is_training)

        embeddings = _swiglu(self.encoder(inputs))
        states, _ = self.gru(with_dropout(embeddings), torch.where(is_start[:, None], 0, hidden_state[1:]))
        # The two earlier states go in front. An episode that starts here repeats its first state instead.
        states = torch.cat([torch.where(is_start[:, None], states[:1], hidden_state), states])
        # Between ticks, the program reads the state from a quadratic B-spline over the last three. Exactly at a tick,
        # that is the mean of the two states before it.
        interpolated = (states[:-2] + states[1:-1]) / 2
        activations = silu(self.read_out_input(torch.cat([embeddings, with_dropout(interpolated)], -1)))
        for layer in self.read_out_residuals:
            activations = activations + _swiglu(layer(activations))
        return self.read_out_output(activations).permute(2, 0, 1).contiguous(), states[-2:].detach()

    def run_from_start(self, inputs: Tensor) -> Tensor:
        """The outputs for whole episodes, with no dropout and no gradients."""
        rows = inputs.shape[1]
        with torch.no_grad():
            is_start = torch.ones(rows, dtype=torch.bool)
            outputs, _ = self.run(inputs, torch.zeros(2, rows, STATE_SIZE), is_start, is_training=False)
        return outputs
