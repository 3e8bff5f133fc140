"""The poses that are held in place, as channels of `motion.pose`, and the breathing and waving that move them."""

from collections.abc import Mapping

import numpy as np

from motion.pose import Pose, add, blend, both, pulse, reach
from motion.skeleton import ANKLE_HEIGHT, BALL, HEEL, SHIN, THIGH, Array, euler

WAVE_SECONDS = 2.2
# Standing, the weight is over the middle of the foot and so ahead of the ankle.
ANKLE_Z = -0.03


def _ankle_height(pitch: float) -> float:
    """The ankle's height when the foot, pitched by this many degrees, rests on its ball or its heel."""
    pivot = BALL if pitch > 0 else HEEL
    return float(ANKLE_HEIGHT + pivot[1] - euler("X", pitch).apply(pivot)[1])


RELAXED_ARMS = both({"arm.swing": -3, "arm.out": 10, "arm.twist": 12, "arm.elbow": 17, "arm.palm": 10, "arm.shrug": -4})

STAND = (
    {"hips.x": 0.0, "hips.y": ANKLE_HEIGHT + reach(11), "hips.z": 0.0, "chest.pitch": 1.0}
    | RELAXED_ARMS
    | both({"foot.x": 0.10, "foot.y": ANKLE_HEIGHT, "foot.z": ANKLE_Z, "foot.yaw": 7})
)

CROUCH = (
    STAND
    | {"hips.y": 0.55, "hips.z": -0.19, "hips.pitch": 24.0, "chest.pitch": 38.0, "head.pitch": 4.0}
    | both({"arm.swing": 8, "arm.out": 20, "arm.twist": 22, "arm.elbow": 62, "arm.palm": 25})
    | both({"foot.x": 0.13, "foot.yaw": 13})
)

_KNEE_HEIGHT = 0.05
# The pitch of a kneeling foot, whose toes are tucked under it, in degrees.
_TUCKED = 80.0
KNEEL = (
    STAND
    | {"hips.y": _KNEE_HEIGHT + THIGH}
    | both({"foot.x": 0.09, "foot.y": _ankle_height(_TUCKED), "foot.yaw": 0})
    | both({"foot.z": -((SHIN**2 - (_ankle_height(_TUCKED) - _KNEE_HEIGHT) ** 2) ** 0.5)})
    | both({"foot.pitch": _TUCKED, "foot.toes": _TUCKED})
)

SIT = (
    STAND
    | {"hips.y": 0.11, "hips.pitch": -24.0, "chest.pitch": 14.0, "head.pitch": 2.0}
    | both({"arm.swing": 33, "arm.out": 14, "arm.twist": 22, "arm.elbow": 72, "arm.palm": 55})
    | both({"foot.x": 0.15, "foot.y": _ankle_height(-25), "foot.z": 0.66, "foot.yaw": 10, "foot.pitch": -25})
)

# This pose is upright. Whatever plays it tilts the whole body to lie down.
LIE = (
    STAND
    | {"hips.y": _ankle_height(20) + reach(18), "chest.pitch": 0.0}
    | both({"arm.swing": -5, "arm.out": 14, "arm.elbow": 14})
    | both({"foot.x": 0.11, "foot.y": _ankle_height(20), "foot.z": 0.0, "foot.yaw": 12, "foot.pitch": 20})
)

FALL = (
    STAND
    | {"hips.pitch": 3.0, "chest.pitch": 9.0, "head.pitch": 8.0}
    | both({"arm.swing": 12, "arm.out": 42, "arm.elbow": 42, "arm.palm": 25, "arm.shrug": 5})
    | both({"foot.x": 0.12, "foot.y": 0.21, "foot.z": -0.04, "foot.pitch": 28})
)


def breathe(posture: Mapping[str, float], phase: Array, depth: float = 1.0) -> Pose:
    """Holds `posture` and adds one breath for each cycle of `phase`, moving nothing below the waist."""
    angle = 2 * np.pi * phase
    # The second harmonic makes the breath in shorter than the breath out.
    breath = depth * (np.sin(angle) + 0.2 * np.sin(2 * angle))
    gains = {"chest.pitch": -0.9, "head.pitch": -0.25} | both({"arm.shrug": 1.0, "arm.out": 0.5, "arm.elbow": 0.8})
    held = {name: np.full_like(phase, value) for name, value in posture.items()}
    return add(held, {name: gain * breath for name, gain in gains.items()})


def idle(phase: Array) -> Pose:
    """Standing, with one breath and a slight sway for each cycle of `phase`."""
    sway = np.sin(2 * np.pi * phase) * np.sin(np.pi * phase) ** 2
    return add(breathe(STAND, phase), {"hips.x": 0.005 * sway, "chest.roll": 0.4 * sway, "chest.yaw": 0.6 * sway})


def fall(phase: Array) -> Pose:
    """Falling, with the arms and legs pedalling once for each cycle of `phase`."""
    pedal = np.sin(2 * np.pi * phase)
    gains = {"Left.foot.z": 0.03, "Right.foot.z": -0.03, "Left.arm.swing": -4.0, "Right.arm.swing": 4.0}
    return add(breathe(FALL, phase), {name: gain * pedal for name, gain in gains.items()})


def wave(pose: Pose, time: Array) -> Pose:
    """Adds a wave to `pose`. From `time` zero, the right hand rises, waves three times and comes down."""
    # The elbow leads, so that the hand comes up in front of the body rather than in a wide arc.
    bent = pulse(time, 0.0, WAVE_SECONDS, 0.5)
    raised = pulse(time, 0.03, WAVE_SECONDS - 0.03, 0.6)
    pose = blend(pose, {"Right.arm.elbow": 105.0}, bent)
    lifted = {"swing": 52.0, "out": 42.0, "twist": -28.0, "palm": 62.0, "shrug": 6.0}
    pose = blend(pose, {f"Right.arm.{name}": value for name, value in lifted.items()}, raised)
    beat = 2 * np.pi * (time - 0.5) / 0.4
    waving = pulse(time, 0.35, 1.85, 0.25)
    return add(
        pose,
        {
            "Right.arm.twist": -17 * waving * np.sin(beat),
            "Right.arm.wrist": -13 * waving * np.sin(beat - 0.7),
            "chest.roll": -2 * raised,
            "head.roll": 3 * raised,
        },
    )
