"""The skeleton that the body model knows, as arrays indexed by joint.

`offsets` are each joint's position relative to its parent in the T-pose, and the hips' relative to the floor.
`rotations` are 3 x 3 matrices in the world, which are the identity in the T-pose. Joints have Mixamo's names, so `Arm`
is at the shoulder, `ForeArm` at the elbow, `UpLeg` at the hip, `Leg` at the knee, and `ToeBase` at the ball of the
foot.
"""

import numpy as np
from numpy.typing import NDArray

from motion.skeleton import JOINTS, opposite

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]

# Every body is resized so that its head joint stands this high.
HEAD_HEIGHT = 1.6
# The eyes of the standard human, relative to the head joint.
EYES = np.array([0.0, 0.07, 0.09], np.float32)
MIRROR_X = np.array([-1, 1, 1], np.float32)
NAMES = list(JOINTS)
# Each joint's parent. The hips are their own.
PARENTS = np.array([NAMES.index(parent or name) for name, (parent, _) in JOINTS.items()])
# Each joint's twin on the other side. A joint in the middle is its own.
OPPOSITES = np.array([NAMES.index(opposite(name)) for name in NAMES])


def joints(*names: str) -> list[int]:
    """The indices of the named joints. A limb's name without a side stands for the left joint and then the right."""
    return [NAMES.index(side + name) for name in names for side in ([""] if name in NAMES else ["Left", "Right"])]


HIPS, CHEST, NECK, HEAD = joints("Hips", "Spine2", "Neck", "Head")
ARMS = joints("Shoulder", "Arm", "ForeArm", "Hand")
# The bones between the hips and the head.
BACK = joints("Spine", "Spine1", "Spine2", "Neck")
# The four joints whose contact with the floor is labelled: the ankle and the ball of each foot.
SOLES = joints("LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase")
# The untracked joints on which accuracy is scored.
UPPER = joints("Spine1", "Neck", "Arm", "ForeArm")
LOWER = joints("Hips", "Leg", "Foot")
# The bones whose rotations the network gives, in its order.
ESTIMATED = joints("Hips", "Spine", "Spine1", "Spine2", "Neck", "Shoulder", "Arm", "ForeArm", "UpLeg", "Leg", "Foot")
# The joints that devices are worn at: the head, the wrists and the eight trackers, in the program's order.
DEVICES = joints("Head", "Hand", "Hips", "Foot", "Spine1", "ForeArm", "Leg")


def _chains() -> Floats:
    chains = np.zeros((len(NAMES), len(NAMES)), np.float32)
    for joint in range(1, len(NAMES)):
        chains[joint] = chains[PARENTS[joint]]
        chains[joint, joint] = 1
    return chains


# A matrix of joints x joints. Row j has a 1 for each offset on the way from the hips to joint j, so multiplying by it
# sums offsets into positions.
CHAINS = _chains()


def rest(offsets: Floats) -> Floats:
    """The joints' positions in the T-pose. Both `offsets` and the result are ... x joints x 3."""
    return CHAINS @ offsets + offsets[..., :1, :]


def standard_offsets() -> Floats:
    """The offsets of the built-in skeleton, which has an average person's proportions, resized to `HEAD_HEIGHT`."""
    offsets = np.array([offset for _, offset in JOINTS.values()], np.float32)
    return offsets * (HEAD_HEIGHT / float(rest(offsets)[HEAD, 1]))


def from_hips(offsets: Floats, rotations: Floats) -> Floats:
    """Forward kinematics: the joints' positions relative to the hips, as rows x time x joints x 3.

    `offsets` are rows x joints x 3, and `rotations` are rows x time x joints x 3 x 3.
    """
    parents = rotations[:, :, PARENTS]
    bones = sum(parents[..., axis] * offsets[:, None, :, axis, None] for axis in range(3))
    positions: Floats = CHAINS @ bones
    return positions


def sole_heights(offsets: Floats, positions: Floats) -> Floats:
    """How far each of `SOLES` is above its height in the T-pose. It is 0 for a foot that is flat on the floor."""
    return positions[..., SOLES, 1] - rest(offsets)[..., None, SOLES, 1]


def smoothstep(start: float, end: float, values: Floats) -> Floats:
    """Goes smoothly from 0 at `start` to 1 at `end`, which may be the lesser of the two."""
    t = np.clip((values - start) / (end - start), 0, 1)
    result: Floats = t * t * (3 - 2 * t)
    return result
