"""The joints that the model knows, as arrays. Every body is resized to one height of the head joint."""

import numpy as np
from numpy.typing import NDArray

from motion.skeleton import JOINTS, opposite

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

HEAD_HEIGHT = 1.6
NAMES = list(JOINTS)
PARENTS = np.array([NAMES.index(parent or name) for name, (parent, _) in JOINTS.items()])
OPPOSITES = np.array([NAMES.index(opposite(name)) for name in NAMES])


def joints(*names: str) -> list[int]:
    """A name without a side stands for the left joint and the right."""
    return [NAMES.index(side + name) for name in names for side in ([""] if name in NAMES else ["Left", "Right"])]


HIPS, CHEST, NECK, HEAD = joints("Hips", "Spine2", "Neck", "Head")
ARMS = joints("Shoulder", "Arm", "ForeArm", "Hand")
SOLES = joints("LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase")
# The untracked joints on which accuracy is scored.
UPPER = joints("Spine1", "Neck", "Arm", "ForeArm")
LOWER = joints("Hips", "Leg", "Foot")
# The bones whose rotations the network gives, in its order.
ESTIMATED = joints("Hips", "Spine", "Spine1", "Spine2", "Neck", "Shoulder", "Arm", "ForeArm", "UpLeg", "Leg", "Foot")
# The head, the wrists and the eight trackers, in the program's order.
DEVICES = joints("Head", "Hand", "Hips", "Foot", "Spine1", "ForeArm", "Leg")


def _chains() -> Floats:
    chains = np.zeros((len(NAMES), len(NAMES)), np.float32)
    for joint in range(1, len(NAMES)):
        chains[joint] = chains[PARENTS[joint]]
        chains[joint, joint] = 1
    return chains


# Row j marks the offsets that lead from the hips to joint j.
CHAINS = _chains()


def rest(offsets: Floats) -> Floats:
    """The T-pose of `offsets`, which are ... x joints x 3."""
    return CHAINS @ offsets + offsets[..., :1, :]


def from_hips(offsets: Floats, rotations: Floats) -> Floats:
    """Joint positions for offsets of rows x joints x 3 and rotations of rows x time x joints x 3 x 3."""
    above = rotations[:, :, PARENTS]
    bones = sum(above[..., axis] * offsets[:, None, :, axis, None] for axis in range(3))
    positions: Floats = CHAINS @ bones
    return positions


def sole_heights(offsets: Floats, positions: Floats) -> Floats:
    """Of both ankles and balls, above where they are in the T-pose."""
    return positions[..., SOLES, 1] - rest(offsets)[..., None, SOLES, 1]


def smoothstep(start: float, end: float, values: Floats) -> Floats:
    t = np.clip((values - start) / (end - start), 0, 1)
    result: Floats = t * t * (3 - 2 * t)
    return result
