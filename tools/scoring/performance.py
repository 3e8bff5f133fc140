"""A motion capture clip as the ground truth: in metres, at its own size and frame rate."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from body import rig
from motion import bvh
from motion.skeleton import Array

METRES_PER_UNIT = 0.01
# A head joint outside this range of heights, in metres, means that the file is not in centimetres.
LOWEST_HEAD, HIGHEST_HEAD = 0.8, 2.5
# The headset's position, midway between the eyes, in the space of the head joint.
EYES = np.array([0.0, 0.07, 0.09])


@dataclass(frozen=True)
class Performance:
    """The 22 joints of `rig.NAMES` over time, in world space."""

    offsets: Array  # joints x 3: each joint from its parent in the T-pose, and the hips from the floor
    positions: Array  # frames x joints x 3
    rotations: Array  # frames x joints x 3 x 3
    step: float  # seconds between frames

    @property
    def rest(self) -> Array:
        """The joint positions of the T-pose."""
        rest = self.offsets.copy()
        for joint in range(1, len(rest)):
            rest[joint] += rest[rig.PARENTS[joint]]
        return rest

    @property
    def eye_height(self) -> float:
        return float(self.rest[rig.HEAD, 1] + EYES[1])


def forward_kinematics(offsets: Array, hips: Array, rotations: Array) -> Array:
    """Joint positions, from the positions of the hips and the world-space rotations of all joints."""
    positions = np.empty(rotations.shape[:3])
    positions[:, rig.HIPS] = hips
    for joint in range(1, len(offsets)):
        parent = rig.PARENTS[joint]
        positions[:, joint] = positions[:, parent] + rotations[:, parent] @ offsets[joint]
    return positions


def read(path: Path) -> Performance:
    """Raises `ValueError` if the skeleton or the units are not those that docs/accuracy.md describes."""
    named_offsets, motion, step = bvh.parse(path)
    offsets = np.array([named_offsets[name] for name in rig.NAMES]) * METRES_PER_UNIT
    positions = np.stack([motion.positions[name] for name in rig.NAMES], axis=1) * METRES_PER_UNIT
    rotations = np.stack([motion.rotations[name].as_matrix() for name in rig.NAMES], axis=1)
    clip = Performance(offsets, positions, rotations, step)

    head_height = clip.rest[rig.HEAD, 1]
    if not LOWEST_HEAD < head_height < HIGHEST_HEAD:
        raise ValueError(f"its head is {head_height:.2f} m high at rest; it must be in centimetres, with Y up")
    if not np.allclose(forward_kinematics(offsets, positions[:, rig.HIPS], rotations), positions, atol=1e-4):
        raise ValueError("its joints do not have the parents that Ready Player Me's have")
    return clip
