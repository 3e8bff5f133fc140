"""The tracking that a performer's headset, controllers and trackers would report, in OpenXR's conventions."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from body import rig
from motion.skeleton import MIRROR, Array
from scoring.performance import EYES, Performance

# The wrist in the right controller's grip space, and the tilt of the hand there. Both are the program's defaults.
WRIST_OFFSET = np.array([0.025, 0.06, 0.035])
WRIST_PITCH_DEGREES = 30.0
WRIST_OFFSETS = {"left": WRIST_OFFSET * MIRROR, "right": WRIST_OFFSET}

# A joint faces +Z in the T-pose, while a device looks along -Z.
TURN_AROUND = Rotation.from_euler("y", 180, degrees=True)
TRACKED_JOINTS = {"hips": "Hips", "left_foot": "LeftFoot", "right_foot": "RightFoot"}
POSE_COLUMNS = ("x", "y", "z", "qx", "qy", "qz", "qw")


@dataclass(frozen=True)
class Track:
    """The pose of one device or joint in every frame."""

    positions: Array
    rotations: Rotation


def ideal(clip: Performance, *, trackers: bool) -> dict[str, Track]:
    """Devices that sit exactly where the program expects them, by their names in a take."""

    def joint(name: str) -> Track:
        index = rig.NAMES.index(name)
        return Track(clip.positions[:, index], Rotation.from_matrix(clip.rotations[:, index]))

    head = joint("Head")
    devices = {"head": Track(head.positions + head.rotations.apply(EYES), head.rotations * TURN_AROUND)}
    for side, sign in (("left", -1), ("right", 1)):
        hand = joint(side.title() + "Hand")
        hand_from_grip = Rotation.from_matrix(np.array([[0, sign, 0], [sign, 0, 0], [0, 0, -1]]))
        grip = hand.rotations * hand_from_grip * Rotation.from_euler("x", -WRIST_PITCH_DEGREES, degrees=True)
        devices[side] = Track(hand.positions - grip.apply(WRIST_OFFSETS[side]), grip)
    if trackers:
        for device, name in TRACKED_JOINTS.items():
            tracked = joint(name)
            devices[device] = Track(tracked.positions, tracked.rotations * TURN_AROUND)
    return devices


def take_lines(devices: dict[str, Track], step: float) -> list[str]:
    """The header of a take, and then a row for each frame. `step` is the seconds between frames."""
    header = ["time"]
    columns = [np.arange(len(devices["head"].positions))[:, None] * step]
    for device, track in devices.items():
        header += [f"{device}_{column}" for column in POSE_COLUMNS]
        columns += [track.positions, track.rotations.as_quat()]
    rows = [",".join(f"{value:.6f}" for value in row) for row in np.hstack(columns)]
    return [",".join(header), *rows]
