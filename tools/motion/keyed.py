"""Animation from key poses in which hands, knees and feet rest on the floor.

A key names only some channels. A channel passes through the keys that name it without overshoot, so it is still between
two equal keys. Positions are in metres and angles in degrees, and a weight is from 0 to 1.

    hips                 the position of the hips
    pelvis, chest, head  yaw, pitch and roll as in `motion.pose`, and then a twist about the spine
    SIDE.ball            the position of the ball of the foot
    SIDE.foot            the foot's yaw, pitch and roll, and the bend of the toes
    SIDE.knee            the knee's pole vector, which is the direction that it points in
    SIDE.kneel_at        a position for the knee, on the floor
    SIDE.kneel           the weight with which the knee is held there; the hips move to let the right knee reach
    SIDE.arm.*           the angles of the arm while it is free, as in `motion.pose`
    SIDE.wrist           a position for the wrist
    SIDE.brace           the weight with which the top of the knee replaces that position
    SIDE.hold            the weight with which the wrist is held there, and the arm is not free
    SIDE.hand            a held hand's yaw and pitch, from palm down with the fingers forwards
    SIDE.elbow           a held arm's pole vector
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from scipy.interpolate import CubicHermiteSpline, PchipInterpolator
from scipy.spatial.transform import Rotation

from motion.pose import Pose, arm, between, trunk
from motion.skeleton import BALL, JOINTS, SHIN, SIDES, THIGH, Array, Motion, euler, forward, unit

# The values of some channels, by name.
Key = Mapping[str, float | tuple[float, ...] | Array]
# Keys by their time in seconds.
Keys = Mapping[float, Key]

# The wrist of a hand that leans on the knee, in the space of the thigh.
ON_KNEE = np.array([0.0, 0.11 - THIGH, 0.09])


def _sample(keys: Keys, time: Array) -> Pose:
    """Every channel at each of `time`, on a monotone cubic curve that starts and ends at rest."""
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


def _lerp(start: Array, end: Array, share: Array) -> Array:
    return start + share[:, None] * (end - start)


def _two_bone_ik(name: str, reach: Array, lengths: tuple[float, float], pole: Array) -> tuple[Array, Array, Array]:
    """Returns the directions of a limb's upper and lower bone, and the axis of the hinge between them.

    `reach` goes from the limb's root to its end, and the hinge points towards the pole vector `pole`. `name` is for the
    error that is raised if the limb is too short.
    """
    upper, lower = lengths
    distance = np.linalg.norm(reach, axis=-1, keepdims=True)
    if distance.max() >= upper + lower:
        raise ValueError(f"{name} is out of reach in frames {np.flatnonzero(distance >= upper + lower)}")
    axis = unit(np.cross(pole, reach))
    # The hinge is this far along `reach`, by the law of cosines.
    along = (upper**2 - lower**2 + distance**2) / (2 * distance)
    joint = unit(reach) * along + np.cross(unit(reach), axis) * np.sqrt(upper**2 - along**2)
    return unit(joint), unit(reach - joint), axis


def _from_axes(x: Array, y: Array) -> Rotation:
    """The rotations whose X and Y axes are these perpendicular unit vectors."""
    return Rotation.from_matrix(np.stack([x, y, np.cross(x, y)], axis=-1))


def _leg(pose: Pose, side: str, hip: Array) -> dict[str, Rotation]:
    """The rotations in the world of one leg's joints, given the position of its hip joint."""
    yaw, pitch, roll, toes = pose[side + ".foot"].T
    foot = euler("YXZ", yaw, pitch, roll)
    kneel = pose[side + ".kneel"]
    kneel_at = pose[side + ".kneel_at"]
    ankle = pose[side + ".ball"] - foot.apply(BALL)
    # While kneeling, the ankle is a shin's length from `kneel_at`, and the knee points there.
    ankle = _lerp(ankle, kneel_at + SHIN * unit(ankle - kneel_at), kneel)
    line = unit(ankle - hip)
    pole = _lerp(unit(pose[side + ".knee"]), unit(np.cross(line, np.cross(kneel_at - hip, line))), kneel)
    thigh, shin, axis = _two_bone_ik(side + " foot", ankle - hip, (THIGH, SHIN), pole)
    return {
        side + "UpLeg": _from_axes(axis, -thigh),
        side + "Leg": _from_axes(axis, -shin),
        side + "Foot": foot,
        side + "ToeBase": foot * euler("X", -toes),
    }


def _held_arm(pose: Pose, side: str, free: Motion) -> dict[str, Rotation]:
    """The rotations in the world of one arm's joints, with the wrist moved by IK from its place in `free`."""
    sign = SIDES[side]
    hold = pose[side + ".hold"]
    positions = free.positions
    on_knee = positions[side + "UpLeg"] + free.rotations[side + "UpLeg"].apply(ON_KNEE)
    target = _lerp(pose[side + ".wrist"], on_knee, pose[side + ".brace"])
    reach = _lerp(positions[side + "Hand"], target, hold) - positions[side + "Arm"]
    pole = _lerp(free.rotations[side + "Arm"].apply([0.0, 0.0, -1.0]), unit(pose[side + ".elbow"]), hold)
    lengths = abs(JOINTS[side + "ForeArm"][1][0]), abs(JOINTS[side + "Hand"][1][0])
    *bones, axis = _two_bone_ik(side + " hand", reach, lengths, pole)
    upper, lower = (_from_axes(sign * bone, -sign * axis) for bone in bones)

    flat = euler("YX", *pose[side + ".hand"].T) * euler("Y", -sign * 90.0)
    hand = between(lower * euler("X", pose[side + ".arm.palm"]), flat, hold)
    # The forearm takes half of the hand's roll, as that of a free arm does. The roll is the twist about X in a
    # swing-twist decomposition, and the arctangent is half of its angle.
    x, _, _, w = (lower.inv() * hand).as_quat(canonical=True).T
    lower = lower * euler("X", np.degrees(np.arctan2(x, w)))
    return {side + "Arm": upper, side + "ForeArm": lower, side + "Hand": hand}


def solve(keys: Keys, time: Array) -> Motion:
    """The motion through `keys`, at each of `time`."""
    pose = _sample(keys, time)
    pelvis, chest, head = (
        euler("YXZ", *pose[part].T[:3]) * euler("Y", pose[part][:, 3]) for part in ("pelvis", "chest", "head")
    )
    # While the right knee is down, the hips move so that its hip joint is a thigh's length from it.
    thigh = pose["hips"] + pelvis.apply(JOINTS["RightUpLeg"][1]) - pose["Right.kneel_at"]
    hips = pose["hips"] + pose["Right.kneel"][:, None] * (THIGH * unit(thigh) - thigh)

    rotations = trunk(pelvis, chest, head)
    for side in SIDES:
        rotations |= _leg(pose, side, hips + pelvis.apply(JOINTS[side + "UpLeg"][1])) | arm(pose, side, chest)
    free = forward(hips, rotations)
    for side in SIDES:
        rotations = rotations | _held_arm(pose, side, free)
    return forward(hips, rotations)
