"""Turns an averaged foot path, which slides and floats, into one that is planted and then clears the floor."""

from dataclasses import dataclass

import numpy as np

from motion.envelope import least_above
from motion.pose import Pose, ease, point
from motion.skeleton import ANKLE_HEIGHT, BALL, HEEL, Array, euler

CLEARANCE = 0.031
BALL_HEIGHT = ANKLE_HEIGHT + BALL[1]
TOES = np.array([0.0, 0.0, 0.06])  # from the ball to the tip


@dataclass(frozen=True)
class Stance:
    """Phases after the foot's strike."""

    flat_from: float
    flat_until: float
    lift: float


def plant(path: Pose, phase: Array, stance: Stance, stride: Array, sign: float) -> Pose:
    """`path` has the `foot.` channels relative to the travelling body, at even phases that start at the strike."""
    down = phase <= stance.lift
    swing = np.clip((phase - stance.lift) / (1 - stance.lift), 0, 1)
    airborne = ease(swing / 0.4) * ease((1 - swing) / 0.4)

    planted_yaw = path["foot.yaw"][down].mean()
    yaw = planted_yaw + airborne * (path["foot.yaw"] - planted_yaw)
    pitch = _pitch(path["foot.pitch"], phase, stance)
    toes = np.maximum(pitch, 0) * (1 - airborne)
    heading, foot = euler("Y", sign * yaw), euler("YX", sign * yaw, pitch)

    # In stance the ankle rolls over a fixed heel or ball.
    pivot = np.where(pitch[:, None] > 0, BALL, HEEL)
    rolled = heading.apply(pivot) - foot.apply(pivot)
    travel = phase[:, None] * stride
    ankle = point(path, "foot") + travel
    spot = (ankle - rolled)[down].mean(axis=0)
    spot[1] = ANKLE_HEIGHT
    wanted = spot + rolled + (swing > 0.5)[:, None] * stride

    # The swing keeps its fitted shape, bent at each end to meet the stance in position and velocity.
    error, t = wanted - ankle, swing[:, None]
    slope = np.gradient(error, axis=0) * len(phase) * (1 - stance.lift)
    off = int(down.sum()) - 1
    ankle += error[off] + (error[0] - error[off]) * ease(t)
    ankle += slope[off - 1] * t * (1 - t) ** 5 - slope[-1] * (1 - t) * t**5
    ankle[down] = wanted[down]

    ball = foot.apply(BALL)[:, 1] - BALL_HEIGHT
    sole = np.minimum.reduce([foot.apply(HEEL)[:, 1], ball, ball + euler("X", pitch - toes).apply(TOES)[:, 1]])
    ankle[:, 1] += _clearance(ankle[:, 1] + sole, swing)

    ankle -= travel
    channels = {f"foot.{axis}": ankle[:, index] for index, axis in enumerate("xyz")}
    return channels | {"foot.yaw": yaw, "foot.pitch": pitch, "foot.toes": toes}


def _pitch(fitted: Array, phase: Array, stance: Stance) -> Array:
    """Averaging smears the flat part of the stance into a slope; this makes it level again."""
    span = 1 - stance.flat_until + stance.flat_from
    since = (phase - stance.flat_until) % 1
    leaving, landing = np.interp([stance.flat_until, stance.flat_from], phase, fitted)
    level = leaving + (landing - leaving) * ease(since / span)
    return (fitted - level) * ease(since / 0.06) * ease((span - since) / 0.04)


def _clearance(height: Array, swing: Array) -> Array:
    """A smooth lift that keeps the sole clear of the floor, apart from leaving and meeting it."""
    needed = CLEARANCE * ease(swing / 0.27) * ease((1 - swing) / 0.27) - height
    orders = np.arange(1, 7)
    basis = (np.sin(np.pi * swing) ** 0.5)[:, None] * np.sin(np.pi * np.outer(swing, orders))
    # The basis vanishes at both ends, where a millimetre of slack keeps the bound within its reach.
    return least_above(needed - 0.001, basis, 1 + (orders / 2) ** 4)
