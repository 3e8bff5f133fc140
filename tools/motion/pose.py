"""Poses as named channels, and the joint rotations that they stand for.

Positions are metres and angles degrees, all in the frame of a body that faces +Z:

    hips.x, .y, .z                      position
    hips., chest., head.yaw/pitch/roll  positive turns left, bows, and raises the left side
    SIDE.arm.swing, .out, .twist        forwards, sideways and inwards, from hanging
    SIDE.arm.elbow, .wrist, .shrug      bend, sideways tilt of the hand towards the thumb, lift of the clavicle
    SIDE.arm.palm                       roll of the hand, towards facing backwards when hanging
    SIDE.foot.x, .y, .z                 position of the ankle
    SIDE.foot.yaw, .pitch, .toes        toes out, heel up, and toes bent upwards

Limb angles have the same sign on both sides. A channel that is left out is zero.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

from motion.skeleton import JOINTS, SHIN, SIDES, THIGH, Array, Motion, euler, forward, opposite, unit

Pose = dict[str, Array]


def ease(fraction: Array) -> Array:
    """From 0 to 1 with no step in velocity or acceleration."""
    t = np.clip(fraction, 0.0, 1.0)
    result: Array = t**3 * (10 - 15 * t + 6 * t**2)
    return result


def pulse(time: Array, start: float, end: float, ramp: float) -> Array:
    """Eases up to 1 after `start`, and is back at 0 by `end`."""
    return ease((time - start) / ramp) * ease((end - time) / ramp)


def both(channels: Mapping[str, float]) -> dict[str, float]:
    """Limb channels for the left side, and their mirror image."""
    return {
        f"{side}.{name}": value * (sign if name == "foot.x" else 1)
        for side, sign in SIDES.items()
        for name, value in channels.items()
    }


def blend(pose: Pose, target: Mapping[str, Array | float], weight: Array) -> Pose:
    """Moves the channels that `target` has towards it."""
    return pose | {name: (1 - weight) * pose.get(name, 0.0) + weight * value for name, value in target.items()}


def add(pose: Pose, offsets: Mapping[str, Array]) -> Pose:
    return pose | {name: pose.get(name, 0.0) + value for name, value in offsets.items()}


def mirrored(pose: Pose) -> Pose:
    def sign(name: str) -> int:
        limb_angle = name.startswith(tuple(SIDES)) and not name.endswith(".x")
        return -1 if name.endswith((".x", ".yaw", ".roll")) and not limb_angle else 1

    return {opposite(name): sign(name) * values for name, values in pose.items()}


def point(pose: Pose, part: str) -> Array:
    return np.stack([pose[f"{part}.{axis}"] for axis in "xyz"], axis=-1)


def orientation(pose: Pose, part: str) -> Rotation:
    return euler("YXZ", pose[part + ".yaw"], pose[part + ".pitch"], pose[part + ".roll"])


def reach(knee_degrees: float) -> float:
    """From hip joint to ankle."""
    return float(np.sqrt(THIGH**2 + SHIN**2 + 2 * THIGH * SHIN * np.cos(np.radians(knee_degrees))))


def trunk(hips: Rotation, chest: Rotation, head: Rotation) -> dict[str, Rotation]:
    return {
        "Hips": hips,
        "Spine": between(hips, chest, 0.35),
        "Spine1": between(hips, chest, 0.7),
        "Spine2": chest,
        "Neck": between(chest, head, 0.5),
        "Head": head,
    }


def solve(channels: Pose, legs: bool = True) -> Motion:
    pose: Pose = defaultdict(lambda: np.zeros_like(channels["hips.y"]), channels)
    hips, chest, head = (orientation(pose, part) for part in ("hips", "chest", "head"))
    rotations = trunk(hips, chest, head)
    for side in SIDES:
        rotations |= arm(pose, side, chest)
        if legs:
            rotations |= _leg(pose, side, point(pose, "hips") + hips.apply(JOINTS[side + "UpLeg"][1]))
    return forward(point(pose, "hips"), rotations)


def between(start: Rotation, end: Rotation, fraction: Array | float) -> Rotation:
    return start * Rotation.from_rotvec(np.reshape(fraction, (-1, 1)) * (start.inv() * end).as_rotvec())


def arm(pose: Pose, side: str, chest: Rotation) -> dict[str, Rotation]:
    sign = SIDES[side]
    swing, out, twist, elbow, palm, wrist, shrug = (
        pose[f"{side}.arm.{name}"] for name in ("swing", "out", "twist", "elbow", "palm", "wrist", "shrug")
    )
    upper = euler("XZY", -swing, sign * out, -sign * twist) * euler("Z", -sign * 90.0)
    # The forearm takes half of the roll, which spares the skin at both elbow and wrist.
    lower = upper * euler("YX", -sign * elbow, palm / 2)
    return {
        side + "Shoulder": chest * euler("Z", sign * shrug),
        side + "Arm": upper,
        side + "ForeArm": lower,
        side + "Hand": lower * euler("XY", palm / 2, -sign * wrist),
    }


def _leg(pose: Pose, side: str, hip: Array) -> dict[str, Rotation]:
    yaw, pitch = SIDES[side] * pose[side + ".foot.yaw"], pose[side + ".foot.pitch"]
    up = hip - point(pose, side + ".foot")
    distance = np.linalg.norm(up, axis=-1)
    if distance.max() >= THIGH + SHIN:
        raise ValueError(f"{side} foot is {distance.max():.3f} m from the hip, out of reach")
    up = unit(up)
    # The knee hinges about the foot's own sideways axis, which no pose here brings in line with the leg.
    ahead = unit(np.cross(euler("Y", yaw).apply([1.0, 0.0, 0.0]), up))
    straight = Rotation.from_matrix(np.stack([np.cross(up, ahead), up, ahead], axis=-1))

    def corner(beside: float, across: float) -> Array:
        angle: Array = np.degrees(np.arccos((beside**2 + distance**2 - across**2) / (2 * beside * distance)))
        return angle

    return {
        side + "UpLeg": straight * euler("X", -corner(THIGH, SHIN)),
        side + "Leg": straight * euler("X", corner(SHIN, THIGH)),
        side + "Foot": euler("YX", yaw, pitch),
        side + "ToeBase": euler("YX", yaw, pitch - pose[side + ".foot.toes"]),
    }
