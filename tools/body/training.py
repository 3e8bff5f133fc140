"""Truncated back-propagation through many episodes at once."""

import time
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from body import sensors
from body.episodes import Library
from body.features import TICK
from body.loss import Batch, loss, prepare
from body.network import DROPOUT, MEMORY, Network
from body.rig import Indices

ROWS, TICKS = 64, 32
# The lengths of episodes, in pieces of TICKS. A clip gives the longest that it can nearly fill.
PIECES = (1, 2, 4, 8)
# Consecutive steps take turns among this many sets of episodes, so that they do not see the same ones.
SETS = 4
RATE, DECAY = 0.004, 0.12


def _lane(library: Library, among: Indices, rows: int, pieces: int) -> Iterator[Batch]:
    while True:
        episodes = library.draw(among, rows, pieces * TICKS)
        whole = prepare(episodes, sensors.realistic(episodes, library.random))
        for start in range(0, pieces * TICKS, TICKS):
            piece = {name: values[..., start : start + TICKS, :] for name, values in whole.items()}
            yield piece | {"fresh": torch.full((rows,), start == 0)}


def _batches(library: Library) -> Iterator[Batch]:
    seconds = np.array([clip.seconds for clip in library.clips])
    bounds = [0, *(0.95 * pieces * TICKS * TICK for pieces in PIECES[1:]), np.inf]
    lanes = []
    for pieces, (least, most) in zip(PIECES, pairwise(bounds), strict=True):
        among = np.flatnonzero((least <= seconds) & (seconds < most))
        if rows := round(ROWS * library.weights[among].sum()):
            lanes.append(_lane(library, among, rows, pieces))
    for parts in zip(*lanes, strict=True):
        yield {name: torch.cat([part[name] for part in parts], -1) for name in parts[0]}


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Brings all singular values near 1, by the Newton-Schulz iteration of the Muon optimiser."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


def train(network: Network, library: Library, steps: int, save: Callable[[], None]) -> None:
    """Calls `save` at each tenth of the way, so that an interrupted run leaves something."""
    weights, biases = (list(tensors) for tensors in zip(*network.layers(), strict=True))
    inner = {weight: torch.zeros_like(weight) for weight in weights[:-1]}
    adam = torch.optim.Adam([weights[-1], *biases], betas=(0.9, 0.99))
    sets = [_batches(library) for _ in range(SETS)]
    pasts = [torch.zeros(2, 1, MEMORY)] * SETS
    losses = []
    for step in range(steps):
        batch = next(sets[step % SETS])
        inputs = batch["inputs"].permute(1, 2, 0).contiguous()
        outputs, pasts[step % SETS] = network.run(inputs, pasts[step % SETS], batch["fresh"], DROPOUT)
        value = loss(outputs, batch)
        value.backward()
        losses.append(value.item())

        pace = min((step + 1) / 40, 1.0, (steps - step) / (0.7 * steps))
        torch.nn.utils.clip_grad_norm_(weights + biases, 0.5)
        adam.param_groups[0]["lr"] = 0.0015 * pace
        adam.step()
        adam.zero_grad()
        with torch.no_grad():
            for weight, momentum in inner.items():
                momentum.lerp_(weight.grad, 0.1)
                change = _orthogonalised(weight.grad.lerp(momentum, 0.9)) * 0.2 * max(weight.shape) ** 0.5
                weight -= RATE * pace * (change + DECAY * weight)
                weight.grad = None

        if (step + 1) % max(steps // 10, 1) == 0 or step + 1 == steps:
            print(f"step {step + 1}: loss {np.mean(losses):.4f}, {time.process_time():.0f} s of CPU", flush=True)
            losses.clear()
            save()
