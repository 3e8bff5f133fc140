"""Ready Player Me's joint names and hierarchy, on an adult of average build. Every rest rotation is the identity."""

from dataclasses import dataclass

import numpy as np

from android.surface import Floats, unit

EYE_X, EYE_Y = 0.047, 1.62
ARM_Y, ARM_Z = 1.385, -0.01
SHOULDER_X, ELBOW_X, WRIST_X = 0.18, 0.448, 0.69
LEG_X = 0.092
HIP_Y, KNEE_Y, ANKLE_Y = 0.9, 0.49, 0.085
TOE_Z = 0.11


@dataclass(frozen=True)
class Joint:
    name: str
    parent: str | None
    position: Floats


@dataclass(frozen=True)
class Digit:
    """A straight finger or thumb of the left hand."""

    name: str
    base_from_wrist: tuple[float, float, float]
    heading: tuple[float, float, float]
    bone_lengths: tuple[float, float, float]
    radius: float

    @property
    def base(self) -> Floats:
        return np.asarray(np.add((WRIST_X, ARM_Y, ARM_Z), self.base_from_wrist))

    @property
    def direction(self) -> Floats:
        return unit(np.array(self.heading))

    @property
    def stations(self) -> list[float]:
        """The distance of each joint from the base, the tip last."""
        return [sum(self.bone_lengths[:count]) for count in range(4)]

    @property
    def joints(self) -> list[str]:
        return [f"LeftHand{self.name}{number}" for number in range(1, 5)]


THUMB = Digit("Thumb", (0.026, -0.008, 0.019), (0.72, -0.2, 0.67), (0.042, 0.032, 0.029), 0.013)
FINGERS = (
    Digit("Index", (0.094, 0, 0.0325), (1, 0, 0.05), (0.038, 0.025, 0.024), 0.011),
    Digit("Middle", (0.097, 0, 0.0105), (1, 0, 0), (0.042, 0.027, 0.025), 0.0112),
    Digit("Ring", (0.094, 0, -0.0113), (1, 0, -0.05), (0.039, 0.025, 0.024), 0.0108),
    Digit("Pinky", (0.088, 0, -0.0318), (1, 0, -0.11), (0.031, 0.02, 0.022), 0.01),
)


def opposite(name: str) -> str:
    """The right-hand twin of a left joint. A joint on the centre line is its own."""
    return name.replace("Left", "Right")


def _chain(parent: str | None, positions: dict[str, tuple[float, ...]]) -> list[Joint]:
    parents = [parent, *positions]
    return [Joint(name, parents[i], np.array(at, dtype=np.float64)) for i, (name, at) in enumerate(positions.items())]


def _both_sides(left: list[Joint]) -> list[Joint]:
    right = [Joint(opposite(j.name), j.parent and opposite(j.parent), j.position * (-1, 1, 1)) for j in left]
    return left + right


def _joints() -> list[Joint]:
    spine = _chain(
        None,
        {
            "Hips": (0, 0.96, 0),
            "Spine": (0, 1.05, -0.005),
            "Spine1": (0, 1.15, -0.008),
            "Spine2": (0, 1.26, -0.01),
            "Neck": (0, 1.45, -0.014),
            "Head": (0, 1.54, -0.005),
            "HeadTop_End": (0, 1.755, -0.005),
        },
    )
    eye = _chain("Head", {"LeftEye": (EYE_X, EYE_Y, 0.095)})
    arm = _chain(
        "Spine2",
        {
            "LeftShoulder": (0.045, ARM_Y + 0.01, ARM_Z),
            "LeftArm": (SHOULDER_X, ARM_Y, ARM_Z),
            "LeftForeArm": (ELBOW_X, ARM_Y, ARM_Z),
            "LeftHand": (WRIST_X, ARM_Y, ARM_Z),
        },
    )
    for digit in (THUMB, *FINGERS):
        places = [tuple(digit.base + digit.direction * station) for station in digit.stations]
        arm += _chain("LeftHand", dict(zip(digit.joints, places, strict=True)))
    leg = _chain(
        "Hips",
        {
            "LeftUpLeg": (LEG_X, HIP_Y, 0),
            # A little ahead of hip and ankle, which tells an IK solver the way that the knee bends.
            "LeftLeg": (LEG_X, KNEE_Y, 0.005),
            "LeftFoot": (LEG_X, ANKLE_Y, -0.015),
            "LeftToeBase": (LEG_X, 0.025, TOE_Z),
            "LeftToe_End": (LEG_X, 0.025, 0.185),
        },
    )
    return spine + _both_sides(eye) + _both_sides(arm) + _both_sides(leg)


# Parents come before their children.
JOINTS = _joints()
JOINT_INDEX = {joint.name: index for index, joint in enumerate(JOINTS)}


def position(name: str) -> Floats:
    return JOINTS[JOINT_INDEX[name]].position
