"""The optimisation loop: truncated back-propagation through time, on many episodes at once.

An episode is fed to the network in pieces, one piece to a step, and the hidden state is carried from each to the next.
"""

import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from body import sensors
from body.episodes import EpisodeSource, with_lost_arms_hanging
from body.features import TICK_SECONDS, WRISTS
from body.loss import Batch, loss, prepare
from body.network import STATE_SIZE, Network
from body.rig import Indices

# How many episodes a batch has, and how many ticks of each.
ROWS = 64
PIECE_TICKS = 32
# The lengths that an episode can have, in pieces. A clip gives episodes of the longest that it can nearly fill.
EPISODE_PIECES = (1, 2, 4, 8, 12)
# Steps take turns among this many independent streams of batches, so that consecutive steps see different episodes.
STREAM_COUNT = 4
MUON_LEARNING_RATE = 0.004
ADAM_LEARNING_RATE = 0.0015
WEIGHT_DECAY = 0.12


def _pieces_of_episodes(source: EpisodeSource, clip_indices: Indices, rows: int, pieces: int) -> Iterator[Batch]:
    """Draws `rows` episodes that are `pieces` long, yields their pieces in order, and starts again, without end."""
    while True:
        episodes = source.draw(clip_indices, rows, pieces * PIECE_TICKS)
        samples = sensors.realistic(episodes, source.random)
        whole = prepare(with_lost_arms_hanging(episodes, samples.present[..., WRISTS]), samples)
        for start in range(0, pieces * PIECE_TICKS, PIECE_TICKS):
            piece = {name: values[..., start : start + PIECE_TICKS, :] for name, values in whole.items()}
            yield piece | {"is_start": torch.full((rows,), start == 0)}


def _batches(source: EpisodeSource) -> Iterator[Batch]:
    """An endless stream of batches. Clips are grouped by length, and the groups share the rows by their weights."""
    seconds = np.array([clip.seconds for clip in source.clips])
    bounds = [0, *(0.95 * pieces * PIECE_TICKS * TICK_SECONDS for pieces in EPISODE_PIECES[1:]), np.inf]
    groups = []
    for pieces, (shortest, longest) in zip(EPISODE_PIECES, pairwise(bounds), strict=True):
        clip_indices = np.flatnonzero((shortest <= seconds) & (seconds < longest))
        if rows := round(ROWS * source.weights[clip_indices].sum()):
            groups.append(_pieces_of_episodes(source, clip_indices, rows, pieces))
    for parts in zip(*groups, strict=True):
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


def train(network: Network, source: EpisodeSource, steps: int) -> Iterator[None]:
    """Trains `network`. Yields after each tenth of the steps and after the last, so that the weights can be saved."""
    weights, biases = (list(tensors) for tensors in zip(*network.layers(), strict=True))
    # The Muon optimiser, which is written out below, updates every matrix but the last. Adam updates the rest.
    momenta = {weight: torch.zeros_like(weight) for weight in weights[:-1]}
    adam = torch.optim.Adam([weights[-1], *biases], betas=(0.9, 0.99))
    streams = [_batches(source) for _ in range(STREAM_COUNT)]
    hidden_states = [torch.zeros(2, 1, STATE_SIZE)] * STREAM_COUNT
    losses = []
    for step in range(steps):
        # A processor that can multiply matrices in bfloat16 does, which nearly halves the time of a step.
        torch.set_float32_matmul_precision("medium")
        stream = step % STREAM_COUNT
        batch = next(streams[stream])
        inputs = batch["inputs"].permute(1, 2, 0).contiguous()
        outputs, hidden_states[stream] = network.run(inputs, hidden_states[stream], batch["is_start"], is_training=True)
        batch_loss = loss(outputs, batch)
        batch_loss.backward()
        losses.append(batch_loss.item())

        # The learning rate rises over 40 steps, stays level, and falls to 0 over the last 70% of the steps.
        schedule = min((step + 1) / 40, 1.0, (steps - step) / (0.7 * steps))
        torch.nn.utils.clip_grad_norm_(weights + biases, 0.5)
        adam.param_groups[0]["lr"] = ADAM_LEARNING_RATE * schedule
        adam.step()
        adam.zero_grad()
        with torch.no_grad():
            for weight, momentum in momenta.items():
                # Muon orthogonalises a Nesterov momentum, and scales it so that its entries are about the size of
                # Adam's.
                momentum.lerp_(weight.grad, 0.1)
                change = _orthogonalised(weight.grad.lerp(momentum, 0.9)) * 0.2 * max(weight.shape) ** 0.5
                weight -= MUON_LEARNING_RATE * schedule * (change + WEIGHT_DECAY * weight)
                weight.grad = None
        torch.set_float32_matmul_precision("highest")

        if (step + 1) % max(steps // 10, 1) == 0 or step + 1 == steps:
            print(f"step {step + 1}: loss {np.mean(losses):.4f}, {time.process_time():.0f} s of CPU", flush=True)
            losses.clear()
            yield
