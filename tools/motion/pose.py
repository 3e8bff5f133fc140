"""Poses as named channels, and the joint rotations that they stand for.

Positions are metres and angles degrees, all in the frame of a body that faces +Z:

    hips.x, .y, .z                  the position of the hips
    PART.yaw, .pitch, .roll         a turn to the left, a bow, and a lift of the left side
    SIDE.arm.swing, .out, .twist    the upper arm's turn forwards, sideways and inwards, from hanging
    SIDE.arm.elbow                  the bend of the elbow
    SIDE.arm.wrist                  the sideways tilt of the hand, towards the thumb
    SIDE.arm.palm                   the roll of the hand, which turns a hanging arm's palm backwards
    SIDE.arm.shrug                  the lift of the clavicle
    SIDE.foot.x, .y, .z             the position of the ankle
    SIDE.foot.yaw, .pitch, .toes    the toes turned out, the heel raised, and the toes bent upwards

PART is `hips`, `chest` or `head`, and SIDE is `Left` or `Right`.

Limb angles have the same sign on both sides. A channel that is left out is zero.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.spatial.transform import Rotation

from motion.skeleton import JOINTS, SHIN, SIDES, THIGH, Array, Motion, euler, forward, opposite, unit

# Each channel's value in every frame, by the channel's name.
Pose = dict[str, Array]


def ease(fraction: Array) -> Array:
    """The smootherstep function: goes from 0 to 1 as `fraction` does, with no jump in velocity or acceleration."""
    t = np.clip(fraction, 0.0, 1.0)
    result: Array = t**3 * (10 - 15 * t + 6 * t**2)
    return result


def pulse(time: Array, start: float, end: float, ramp: float) -> Array:
    """Eases up from 0 to 1 after the time `start`, and back down to 0 by `end`. Each ease takes `ramp` seconds."""
    return ease((time - start) / ramp) * ease((end - time) / ramp)


def both(channels: Mapping[str, float]) -> dict[str, float]:
    """Takes the left side's limb channels, named without their side, and returns them for both sides, mirrored."""
    return {
        f"{side}.{name}": value * (sign if name == "foot.x" else 1)
        for side, sign in SIDES.items()
        for name, value in channels.items()
    }


def blend(pose: Pose, target: Mapping[str, Array | float], weight: Array) -> Pose:
    """Moves each channel that `target` has towards the target's value, by a `weight` from 0 to 1."""
    return pose | {name: (1 - weight) * pose.get(name, 0.0) + weight * value for name, value in target.items()}


def add(pose: Pose, offsets: Mapping[str, Array]) -> Pose:
    """Adds `offsets` to the channels that they name."""
    return pose | {name: pose.get(name, 0.0) + value for name, value in offsets.items()}


def mirrored(pose: Pose) -> Pose:
    """The same pose with left and right exchanged."""

    def sign(name: str) -> int:
        limb_angle = name.startswith(tuple(SIDES)) and not name.endswith(".x")
        return -1 if name.endswith((".x", ".yaw", ".roll")) and not limb_angle else 1

    return {opposite(name): sign(name) * values for name, values in pose.items()}


def point(pose: Pose, part: str) -> Array:
    """The channels `.x`, `.y` and `.z` of `part`, as frames x 3."""
    return np.stack([pose[f"{part}.{axis}"] for axis in "xyz"], axis=-1)


def orientation(pose: Pose, part: str) -> Rotation:
    """The channels `.yaw`, `.pitch` and `.roll` of `part`, as rotations."""
    return euler("YXZ", pose[part + ".yaw"], pose[part + ".pitch"], pose[part + ".roll"])


def reach(knee_degrees: float) -> float:
    """The distance from the hip joint to the ankle, when the knee is bent by `knee_degrees` from straight."""
    return float(np.sqrt(THIGH**2 + SHIN**2 + 2 * THIGH * SHIN * np.cos(np.radians(knee_degrees))))


def trunk(hips: Rotation, chest: Rotation, head: Rotation) -> dict[str, Rotation]:
    """The rotations of the joints from the hips to the head. Those between the three given ones are interpolated."""
    return {
        "Hips": hips,
        "Spine": between(hips, chest, 0.35),
        "Spine1": between(hips, chest, 0.7),
        "Spine2": chest,
        "Neck": between(chest, head, 0.5),
        "Head": head,
    }


def solve(channels: Pose, legs: bool = True) -> Motion:
    """Turns channels into joints. Without `legs`, the result has no leg joints."""
    pose: Pose = defaultdict(lambda: np.zeros_like(channels["hips.y"]), channels)
    hips, chest, head = (orientation(pose, part) for part in ("hips", "chest", "head"))
    rotations = trunk(hips, chest, head)
    for side in SIDES:
        rotations |= arm(pose, side, chest)
        if legs:
            rotations |= _leg(pose, side, point(pose, "hips") + hips.apply(JOINTS[side + "UpLeg"][1]))
    return forward(point(pose, "hips"), rotations)


def between(start: Rotation, end: Rotation, fraction: Array | float) -> Rotation:
    """Spherical linear interpolation (slerp), from `start` at a `fraction` of 0 to `end` at 1."""
    return start * Rotation.from_rotvec(np.reshape(fraction, (-1, 1)) * (start.inv() * end).as_rotvec())


def arm(pose: Pose, side: str, chest: Rotation) -> dict[str, Rotation]:
    """The rotations in the world of one arm's joints. Only the clavicle turns with `chest`."""
    sign = SIDES[side]
    swing, out, twist, elbow, palm, wrist, shrug = (
        pose[f"{side}.arm.{name}"] for name in ("swing", "out", "twist", "elbow", "palm", "wrist", "shrug")
    )
    # The turn about Z lowers the arm from the T-pose to hanging.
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
    """Two-bone IK: the rotations in the world of one leg's joints, given the position of its hip joint."""
    yaw = SIDES[side] * pose[side + ".foot.yaw"]
    pitch = pose[side + ".foot.pitch"]
    up = hip - point(pose, side + ".foot")
    distance = np.linalg.norm(up, axis=-1)
    if distance.max() >= THIGH + SHIN:
        raise ValueError(f"{side} foot is {distance.max():.3f} m from the hip, out of reach")
    up = unit(up)
    # The knee hinges about the foot's own sideways axis, which no pose here brings in line with the leg.
    ahead = unit(np.cross(euler("Y", yaw).apply([1.0, 0.0, 0.0]), up))
    # This is the rotation that the leg would have if it were straight.
    straight = Rotation.from_matrix(np.stack([np.cross(up, ahead), up, ahead], axis=-1))

    def angle_to_line(adjacent: float, other: float) -> Array:
        """By the law of cosines, the angle between the line from hip to ankle and the bone of length `adjacent`."""
        angle: Array = np.degrees(np.arccos((adjacent**2 + distance**2 - other**2) / (2 * adjacent * distance)))
        return angle

    return {
        side + "UpLeg": straight * euler("X", -angle_to_line(THIGH, SHIN)),
        side + "Leg": straight * euler("X", angle_to_line(SHIN, THIGH)),
        side + "Foot": euler("YX", yaw, pitch),
        side + "ToeBase": euler("YX", yaw, pitch - pose[side + ".foot.toes"]),
    }
