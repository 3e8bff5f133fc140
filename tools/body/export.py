"""Writes the weights that the program embeds, and a check file with which a Rust test compares its own output."""

import copy
from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation

from body import rig, sensors
from body.episodes import Episodes
from body.features import TICK_SECONDS
from body.loss import joint_positions, prepare
from body.network import CONTACTS, Network
from body.rig import Floats
from motion import postures
from motion.pose import add, solve
from motion.skeleton import JOINTS, euler

CHECK_TICKS = 30


def _check_motion() -> Episodes:
    """The check file's episode: someone waves and dips while they are carried round a bend."""
    time = np.arange(CHECK_TICKS, dtype=np.float64) * TICK_SECONDS
    dip = {"hips.y": -0.2 * np.sin(2 * time) ** 2, "head.pitch": 30 * np.sin(3 * time), "head.roll": 8 * time}
    motion = solve(add(postures.wave(postures.idle(time / 4), time), dip))
    turn = euler("Y", 150 + 50 * time)
    travel = np.outer(time**2, [0.2, 0, -0.3])
    offsets = np.array([offset for _, offset in JOINTS.values()])
    positions = np.stack([turn.apply(motion.positions[name]) + travel for name in rig.NAMES], axis=1)
    rotations = np.stack([(turn * motion.rotations[name]).as_matrix() for name in rig.NAMES], axis=1)
    scale = rig.HEAD_HEIGHT / offsets[: rig.HEAD + 1, 1].sum()
    valid = np.ones((1, CHECK_TICKS), np.float32)
    return Episodes(
        offsets=(offsets * scale)[None].astype(np.float32),
        positions=(positions * scale)[None].astype(np.float32),
        rotations=rotations[None].astype(np.float32),
        contacts=np.ones((1, CHECK_TICKS, 4), np.float32),
        supports=np.zeros((1, CHECK_TICKS), np.intp),
        sag=0 * valid,
        valid=valid,
    )


def _check(network: Network) -> Floats:
    """The numbers of the check file.

    First come the skeleton's offsets. Two runs follow, with three devices tracked and then with all. For each tick, a
    run has the devices' positions and quaternions, the estimated joint positions, and the two contact probabilities.
    """
    episodes = _check_motion()
    quaternions = Rotation.from_matrix(episodes.rotations[0][:, rig.DEVICES].reshape(-1, 3, 3)).as_quat()
    devices = np.concatenate([episodes.positions[0][:, rig.DEVICES], quaternions.reshape(CHECK_TICKS, -1, 4)], axis=-1)
    parts = [episodes.offsets]
    for worn in (sensors.THREE_POINTS, len(rig.DEVICES)):
        batch = prepare(episodes, sensors.ideal(episodes, worn))
        outputs = network.run_from_start(batch["inputs"].permute(1, 2, 0))
        estimate = torch.cat([joint_positions(outputs, batch).flatten(0, 1), outputs[CONTACTS].sigmoid()])[
            ..., 0
        ].T.numpy()
        parts.append(np.hstack([devices[:, :worn].reshape(CHECK_TICKS, -1), estimate]))
    return np.concatenate([part.ravel() for part in parts], dtype=np.float32)


def write(network: Network, centroids: Floats, out: Path) -> Network:
    """Writes `out` in bfloat16: each layer, with a bias in front of each row of weights, and then `centroids`.

    The check file goes beside it. A copy of the network with the rounded weights makes that, and is returned.
    """
    rounded = copy.deepcopy(network)
    numbers = []
    with torch.no_grad():
        for weight, bias in rounded.layers():
            weight.copy_(weight.bfloat16())
            bias.copy_(bias.bfloat16())
            numbers.append(torch.cat([bias[:, None], weight], 1).flatten())
    torch.cat([*numbers, torch.from_numpy(centroids)]).bfloat16().view(torch.int16).numpy().astype("<i2").tofile(out)
    _check(rounded).astype("<f4").tofile(out.with_suffix(".check"))
    return rounded
