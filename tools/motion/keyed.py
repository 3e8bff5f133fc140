"""Motion from key poses in which hands, knees and feet rest on the floor.

A channel passes through the keys that name it without overshoot, so it is still between two equal keys.

    hips                    position
    pelvis, chest, head     yaw, pitch and roll as in `pose`, then twist about the spine
    SIDE.ball, SIDE.foot    position of the ball of the foot; its yaw, pitch and roll, and the bend of the toes
    SIDE.knee               the way the knee points
    SIDE.kneel, .kneel_at   how far the knee is held at a place; the right one carries the hips
    SIDE.arm.*              the free arm, as in `pose`
    SIDE.hold, .wrist       how far the wrist is held at a place instead
    SIDE.brace              how far that place is on top of the knee instead
    SIDE.hand, .elbow       while held: yaw and pitch from palm down and fingers forwards; the way the elbow points
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator
from scipy.spatial.transform import Rotation

from motion.pose import Pose, arm, between, trunk
from motion.skeleton import BALL, JOINTS, SHIN, SIDES, THIGH, Array, Motion, euler, forward, unit

Key = Mapping[str, float | tuple[float, ...] | Array]
Keys = Mapping[float, Key]

# The wrist of a hand that leans on the knee, in the space of the thigh.
ON_KNEE = np.array([0.0, 0.11 - THIGH, 0.09])


def _sample(keys: Keys, time: Array) -> Pose:
    pose: Pose = defaultdict(lambda: np.zeros_like(time))
    for name in {name for key in keys.values() for name in key}:
        times = sorted(at for at, key in keys.items() if name in key)
        values = np.array([keys[at][name] for at in times], dtype=np.float64)
        if len(times) == 1:
            pose[name] = np.repeat(values, len(time), axis=0)
            continue
        slopes = PchipInterpolator(times, values)(times, 1)
        slopes[[0, -1]] = 0
        pose[name] = CubicHermiteSpline(times, values, slopes)(np.clip(time, times[0], times[-1]))
    return pose


def _mix(start: Array, end: Array, share: Array) -> Array:
    return start + share[:, None] * (end - start)


def _hinge(name: str, reach: Array, lengths: tuple[float, float], pole: Array) -> tuple[Array, Array, Array]:
    """The directions of the upper and lower bone, with the joint between them towards `pole`, and its axis."""
    upper, lower = lengths
    distance = np.linalg.norm(reach, axis=-1, keepdims=True)
    if distance.max() >= upper + lower:
        raise ValueError(f"{name} is out of reach in frames {np.flatnonzero(distance >= upper + lower)}")
    axis = unit(np.cross(pole, reach))
    along = (upper**2 - lower**2 + distance**2) / (2 * distance)
    joint = unit(reach) * along + np.cross(unit(reach), axis) * np.sqrt(upper**2 - along**2)
    return unit(joint), unit(reach - joint), axis


def _frame(x: Array, y: Array) -> Rotation:
    return Rotation.from_matrix(np.stack([x, y, np.cross(x, y)], axis=-1))


def _leg(pose: Pose, side: str, hip: Array) -> dict[str, Rotation]:
    yaw, pitch, roll, toes = pose[side + ".foot"].T
    foot = euler("YXZ", yaw, pitch, roll)
    kneel, spot = pose[side + ".kneel"], pose[side + ".kneel_at"]
    ankle = pose[side + ".ball"] - foot.apply(BALL)
    ankle = _mix(ankle, spot + SHIN * unit(ankle - spot), kneel)
    line = unit(ankle - hip)
    pole = _mix(unit(pose[side + ".knee"]), unit(np.cross(line, np.cross(spot - hip, line))), kneel)
    thigh, shin, axis = _hinge(side + " foot", ankle - hip, (THIGH, SHIN), pole)
    return {
        side + "UpLeg": _frame(axis, -thigh),
        side + "Leg": _frame(axis, -shin),
        side + "Foot": foot,
        side + "ToeBase": foot * euler("X", -toes),
    }


def _held_arm(pose: Pose, side: str, free: Motion) -> dict[str, Rotation]:
    sign, hold, at = SIDES[side], pose[side + ".hold"], free.positions
    on_knee = at[side + "UpLeg"] + free.rotations[side + "UpLeg"].apply(ON_KNEE)
    place = _mix(pose[side + ".wrist"], on_knee, pose[side + ".brace"])
    reach = _mix(at[side + "Hand"], place, hold) - at[side + "Arm"]
    pole = _mix(free.rotations[side + "Arm"].apply([0.0, 0.0, -1.0]), unit(pose[side + ".elbow"]), hold)
    lengths = abs(JOINTS[side + "ForeArm"][1][0]), abs(JOINTS[side + "Hand"][1][0])
    *bones, axis = _hinge(side + " hand", reach, lengths, pole)
    upper, lower = (_frame(sign * bone, -sign * axis) for bone in bones)

    flat = euler("YX", *pose[side + ".hand"].T) * euler("Y", -sign * 90.0)
    hand = between(lower * euler("X", pose[side + ".arm.palm"]), flat, hold)
    x, _, _, w = (lower.inv() * hand).as_quat(canonical=True).T
    # The forearm takes half of the roll, as that of a free arm does.
    lower = lower * euler("X", np.degrees(np.arctan2(x, w)))
    return {side + "Arm": upper, side + "ForeArm": lower, side + "Hand": hand}


def solve(keys: Keys, time: Array) -> Motion:
    pose = _sample(keys, time)
    pelvis, chest, head = (
        euler("YXZ", *pose[part].T[:3]) * euler("Y", pose[part][:, 3]) for part in ("pelvis", "chest", "head")
    )
    thigh = pose["hips"] + pelvis.apply(JOINTS["RightUpLeg"][1]) - pose["Right.kneel_at"]
    hips = pose["hips"] + pose["Right.kneel"][:, None] * (THIGH * unit(thigh) - thigh)

    rotations = trunk(pelvis, chest, head)
    for side in SIDES:
        rotations |= _leg(pose, side, hips + pelvis.apply(JOINTS[side + "UpLeg"][1])) | arm(pose, side, chest)
    free = forward(hips, rotations)
    for side in SIDES:
        rotations = rotations | _held_arm(pose, side, free)
    return forward(hips, rotations)
