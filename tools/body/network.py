"""A memory that ticks at a fixed rate, and a read-out that can run at any moment between ticks."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from body import features, rig

WIDTH, MEMORY, READOUT = 192, 160, 256
DROPOUT = 0.1
# Two axes for each bone: the one along it in the T-pose, which is X for the arms and else Y, and Z.
ALONG = [0 if joint in rig.ARMS else 1 for joint in rig.ESTIMATED]
OUTPUTS = 6 * len(rig.ESTIMATED) + 2


class Network:
    def __init__(self) -> None:
        self.encoder = nn.Linear(features.COUNT, WIDTH)
        self.memory = nn.GRU(WIDTH, MEMORY)
        self.first = nn.Linear(WIDTH + MEMORY, READOUT)
        self.second = nn.Linear(READOUT, READOUT)
        self.last = nn.Linear(READOUT, OUTPUTS)
        with torch.no_grad():
            # Starts from the T-pose, with some cells that are slow to forget.
            self.last.weight *= 0.1
            axes = [torch.eye(3)[[along, 2]].flatten() for along in ALONG]
            self.last.bias.copy_(torch.cat([*axes, torch.zeros(2)]))
            self.memory.bias_hh_l0[MEMORY : 2 * MEMORY] = torch.linspace(-1, 3, MEMORY)

    def layers(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Weights and biases, in the order of the file."""
        yield self.encoder.weight, self.encoder.bias
        yield self.memory.weight_ih_l0, self.memory.bias_ih_l0
        yield self.memory.weight_hh_l0, self.memory.bias_hh_l0
        for layer in (self.first, self.second, self.last):
            yield layer.weight, layer.bias

    def run(self, inputs: Tensor, past: Tensor, fresh: Tensor, dropout: float = 0.0) -> tuple[Tensor, Tensor]:
        """From ticks x rows x features to outputs x ticks x rows.

        `past` holds the last two states, and is returned anew. Rows that are `fresh` have none yet.
        """

        def thinned(values: Tensor) -> Tensor:
            # One mask for all ticks, or the noise would swamp the loss on velocity.
            return values * nn.functional.dropout(torch.ones_like(values[:1]), dropout) if dropout else values

        code = silu(self.encoder(inputs))
        states, _ = self.memory(thinned(code), torch.where(fresh[:, None], 0, past[1:]))
        states = torch.cat([torch.where(fresh[:, None], states[:1], past), states])
        # The value at a tick of the quadratic spline through earlier states, which the program follows between ticks.
        recalled = (states[:-2] + states[1:-1]) / 2
        hidden = silu(self.first(torch.cat([code, thinned(recalled)], -1)))
        hidden = hidden + silu(self.second(hidden))
        return self.last(hidden).permute(2, 0, 1).contiguous(), states[-2:].detach()

    def run_from_start(self, inputs: Tensor) -> Tensor:
        rows = inputs.shape[1]
        with torch.no_grad():
            return self.run(inputs, torch.zeros(2, rows, MEMORY), torch.ones(rows, dtype=torch.bool))[0]
