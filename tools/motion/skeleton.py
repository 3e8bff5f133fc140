"""The skeleton of the built-in clips: in metres, in a T-pose facing +Z, with its left on +X and the floor at y = 0.

Joints have Mixamo's names, so `Arm` is at the shoulder, `ForeArm` at the elbow, `UpLeg` at the hip, `Leg` at the knee,
and `ToeBase` at the ball of the foot.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]

THIGH = 0.43
SHIN = 0.42
LEG = THIGH + SHIN
ANKLE_HEIGHT = 0.08
HIP_HEIGHT = LEG + ANKLE_HEIGHT
# The ball of the foot and the bottom of the heel, relative to the ankle.
BALL = np.array([0.0, -0.06, 0.13])
HEEL = np.array([0.0, -ANKLE_HEIGHT, -0.06])

# The sign of X on each side.
SIDES = {"Left": 1.0, "Right": -1.0}
MIRROR = np.array([-1.0, 1.0, 1.0])


def _joints() -> dict[str, tuple[str | None, Array]]:
    joints: dict[str, tuple[str | None, Array]] = {
        # Level with the hip joints, as on Ready Player Me, so that "the height of the hips" has one meaning.
        "Hips": (None, np.array([0.0, HIP_HEIGHT, 0.0])),
        "Spine": ("Hips", np.array([0.0, 0.10, 0.0])),
        "Spine1": ("Spine", np.array([0.0, 0.12, 0.0])),
        "Spine2": ("Spine1", np.array([0.0, 0.13, 0.0])),
        "Neck": ("Spine2", np.array([0.0, 0.17, 0.0])),
        "Head": ("Neck", np.array([0.0, 0.11, 0.0])),
    }
    arm = {"Shoulder": (0.04, 0.12, 0), "Arm": (0.13, 0, 0), "ForeArm": (0.28, 0, 0), "Hand": (0.25, 0, 0)}
    leg = {"UpLeg": (0.09, 0, 0), "Leg": (0, -THIGH, 0), "Foot": (0, -SHIN, 0), "ToeBase": tuple(BALL)}
    for root, chain in (("Spine2", arm), ("Hips", leg)):
        for side, sign in SIDES.items():
            parent = root
            for name, (x, y, z) in chain.items():
                joints[side + name] = (parent, np.array([sign * x, y, z], dtype=np.float64))
                parent = side + name
    return joints


# Each joint's parent, and its offset from that parent in the T-pose. Parents come before their children.
JOINTS = _joints()


def opposite(name: str) -> str:
    """The name of a joint or a channel on the other side. A name with no side is unchanged."""
    return name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")


@dataclass(frozen=True)
class Motion:
    """Each joint's position and rotation in the world, in every frame. Rotations are the identity in the T-pose."""

    positions: dict[str, Array]
    rotations: dict[str, Rotation]

    def local(self, name: str) -> Rotation:
        """A joint's rotation relative to its parent."""
        parent = JOINTS[name][0]
        return self.rotations[parent].inv() * self.rotations[name] if parent else self.rotations[name]

    def mirrored(self) -> "Motion":
        """The same motion with left and right exchanged."""
        return Motion(
            {opposite(name): position * MIRROR for name, position in self.positions.items()},
            {opposite(name): Rotation.from_rotvec(-turn.as_rotvec() * MIRROR) for name, turn in self.rotations.items()},
        )


def forward(hips: Array, rotations: dict[str, Rotation]) -> Motion:
    """Forward kinematics: from the hips' position and rotations in the world, places each joint that has a rotation."""
    positions: dict[str, Array] = {}
    for name, (parent, offset) in JOINTS.items():
        if name in rotations:
            positions[name] = positions[parent] + rotations[parent].apply(offset) if parent else hips
    return Motion(positions, rotations)


def euler(order: str, *degrees: Array | float) -> Rotation:
    """Intrinsic rotations, one angle or array of angles for each letter of `order`."""
    return Rotation.from_euler(order, np.stack(np.broadcast_arrays(*degrees), axis=-1), degrees=True)


def unit(vectors: Array) -> Array:
    """Scales each vector to a length of 1."""
    result: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return result
