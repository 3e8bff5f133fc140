"""From the network's outputs to joint positions, and how wrong they are.

Tensors here end in ticks x rows, so that every operation runs over long contiguous arrays.
"""

import numpy as np
import torch
from torch import Tensor

from body import features, rig
from body.episodes import Episodes
from body.features import TICK, Tracking
from body.network import ALONG
from body.sensors import THREE_POINTS

Batch = dict[str, Tensor]

BONES = len(rig.ESTIMATED)
# For each joint but the hips, the estimated bone that carries it.
CARRIERS = [rig.ESTIMATED.index(parent) for parent in rig.PARENTS[1:]]
FROM_HEAD = torch.from_numpy((rig.CHAINS - rig.CHAINS[rig.HEAD])[:, 1:])


def _joint_weights() -> Tensor:
    weights = torch.full((len(rig.NAMES), 1, 1), 0.3)
    weights[rig.joints("Hips", "Spine1", "Neck", "Arm", "ForeArm", "Leg", "Foot")] = 1.0
    weights[rig.joints("Hand")] = 0.5
    return weights / weights.sum()


WEIGHTS = _joint_weights()


def prepare(episodes: Episodes, seen: Tracking) -> Batch:
    inputs, yaw = features.encode(seen, episodes.offsets)
    bones = np.arange(BONES)
    columns = episodes.rotations[:, :, rig.ESTIMATED].swapaxes(-1, -2)
    axes = features.turned(np.stack([columns[:, :, bones, ALONG], columns[:, :, :, 2]], axis=3), -yaw)
    # Each offset in terms of its carrier's two axes and their cross product.
    x, y, z = np.moveaxis(episodes.offsets[:, 1:], -1, 0)
    arm = np.array(ALONG)[CARRIERS] == 0
    offsets = np.stack([np.where(arm, x, y), z, np.where(arm, -y, x)], axis=-1)
    arrays = {
        "inputs": inputs,
        "yaw": yaw,
        "axes": axes,
        "head": episodes.positions[:, :, rig.HEAD],
        "positions": episodes.positions,
        "contacts": episodes.contacts,
        "trackers": seen.present[..., THREE_POINTS:],
        "valid": episodes.valid,
        "offsets": np.broadcast_to(offsets[:, None], (*yaw.shape, *offsets.shape[1:])),
    }
    return {name: torch.from_numpy(np.moveaxis(array, (0, 1), (-1, -2)).copy()) for name, array in arrays.items()}


def _length(vectors: Tensor, floor: float = 1e-3) -> Tensor:
    return (vectors.square().sum(1) + floor**2).sqrt()


def place(outputs: Tensor, batch: Batch) -> Tensor:
    """Joints x 3 x ticks x rows in the world, hung from the head."""
    along, ahead = outputs[:-2].unflatten(0, (BONES, 2, 3)).unbind(1)
    along = along / _length(along)[:, None]
    ahead = ahead - along * (along * ahead).sum(1, keepdim=True)
    ahead = ahead / _length(ahead)[:, None]
    (ax, ay, az), (bx, by, bz) = along.unbind(1), ahead.unbind(1)
    across = torch.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], 1)
    carriers = torch.tensor(CARRIERS)
    bones = sum(
        axis.index_select(0, carriers) * batch["offsets"][:, index, None]
        for index, axis in enumerate((along, ahead, across))
    )
    x, y, z = torch.tensordot(FROM_HEAD, bones, 1).unbind(1)
    cos, sin = batch["yaw"].cos(), batch["yaw"].sin()
    return torch.stack([cos * x + sin * z, y, cos * z - sin * x], 1) + batch["head"]


def loss(outputs: Tensor, batch: Batch) -> Tensor:
    positions = place(outputs, batch)
    error = positions - batch["positions"]
    contacts = batch["contacts"]
    planted = contacts.unflatten(0, (2, 2)).amax(1)
    axes = (outputs[:-2] - batch["axes"].flatten(0, 2)).abs().mean(0)
    distance = _length(error, 0.003)
    by_tick = (
        (WEIGHTS * distance).sum(0)
        + 0.12 * (batch["trackers"] * distance[rig.DEVICES[THREE_POINTS:]]).sum(0)
        + 0.3 * (contacts * error[rig.SOLES, 1].abs()).mean(0)
        + 0.12 * axes
        + 0.03 * torch.nn.functional.binary_cross_entropy_with_logits(outputs[-2:], planted, reduction="none").mean(0)
    )
    holding = torch.minimum(contacts[:, 1:], contacts[:, :-1])
    drift = _length(error.diff(dim=2), 0.0005) / TICK
    slide = _length(positions[rig.SOLES].diff(dim=2), 0.0005) / TICK
    by_step = 0.12 * (WEIGHTS * drift).sum(0) + 0.06 * (holding * slide).mean(0)
    return (by_tick * batch["valid"]).mean() + (by_step * batch["valid"][1:]).mean()
