"""Foot planting: corrects an averaged foot path, which slides and floats, so that it is planted and lifts clear."""

from dataclasses import dataclass

import numpy as np

from motion.envelope import least_above
from motion.pose import Pose, ease, point
from motion.skeleton import ANKLE_HEIGHT, BALL, HEEL, Array, euler

# How far the sole must be above the floor in the middle of the swing, in metres.
CLEARANCE = 0.031
BALL_HEIGHT = ANKLE_HEIGHT + BALL[1]
TOES = np.array([0.0, 0.0, 0.06])  # from the ball to the tip


@dataclass(frozen=True)
class Stance:
    """The timing of a foot's stance, as phases after its strike."""

    flat_from: float  # the sole comes flat on the floor
    flat_until: float  # the sole starts to roll off it
    lift: float  # the foot leaves the floor


def plant(path: Pose, phase: Array, stance: Stance, stride: Array, sign: float) -> Pose:
    """Returns one foot's `foot.` channels, corrected so that it does not slide in its stance or scrape in its swing.

    `path` has the fitted channels, relative to the travelling body, at evenly spaced phases that start at the strike.
    `stride` is the body's travel in one cycle. `sign` is 1 for the left foot and -1 for the right.
    """
    in_stance = phase <= stance.lift
    # `swing` runs from 0 to 1 through the swing. `airborne` eases up to 1 and back within it.
    swing = np.clip((phase - stance.lift) / (1 - stance.lift), 0, 1)
    airborne = ease(swing / 0.4) * ease((1 - swing) / 0.4)

    planted_yaw = path["foot.yaw"][in_stance].mean()
    yaw = planted_yaw + airborne * (path["foot.yaw"] - planted_yaw)
    pitch = _pitch(path["foot.pitch"], phase, stance)
    # While the heel is raised in stance, the toes stay flat on the floor.
    toes = np.maximum(pitch, 0) * (1 - airborne)
    heading = euler("Y", sign * yaw)
    foot = euler("YX", sign * yaw, pitch)

    # In stance the foot rolls about its heel or its ball, which stays fixed. That moves the ankle by `roll_offset` from
    # `footprint`, which is where the ankle is in the world while the foot is flat.
    pivot = np.where(pitch[:, None] > 0, BALL, HEEL)
    roll_offset = heading.apply(pivot) - foot.apply(pivot)
    travel = phase[:, None] * stride
    ankle = point(path, "foot") + travel
    footprint = (ankle - roll_offset)[in_stance].mean(axis=0)
    footprint[1] = ANKLE_HEIGHT
    # From the middle of the swing, the foot is heading for its next footprint.
    wanted = footprint + roll_offset + (swing > 0.5)[:, None] * stride

    # The swing keeps its fitted shape, but is warped to meet the stance at both ends: first in position, then in
    # velocity.
    error = wanted - ankle
    t = swing[:, None]
    slope = np.gradient(error, axis=0) * len(phase) * (1 - stance.lift)
    last_in_stance = int(in_stance.sum()) - 1
    ankle += error[last_in_stance] + (error[0] - error[last_in_stance]) * ease(t)
    ankle += slope[last_in_stance - 1] * t * (1 - t) ** 5 - slope[-1] * (1 - t) * t**5
    ankle[in_stance] = wanted[in_stance]

    # `sole` is the height, relative to the ankle, of whichever is lowest: the heel, the ball or the tip of the toes.
    ball = foot.apply(BALL)[:, 1] - BALL_HEIGHT
    sole = np.minimum.reduce([foot.apply(HEEL)[:, 1], ball, ball + euler("X", pitch - toes).apply(TOES)[:, 1]])
    ankle[:, 1] += _clearance(ankle[:, 1] + sole, swing)

    ankle -= travel
    channels = {f"foot.{axis}": ankle[:, index] for index, axis in enumerate("xyz")}
    return channels | {"foot.yaw": yaw, "foot.pitch": pitch, "foot.toes": toes}


def _pitch(fitted: Array, phase: Array, stance: Stance) -> Array:
    """The foot's pitch, made exactly zero while the foot is flat. Averaging had smeared that part into a slope."""
    # The foot is not flat for `span` of the cycle, and was last flat `since` ago.
    span = 1 - stance.flat_until + stance.flat_from
    since = (phase - stance.flat_until) % 1
    leaving, landing = np.interp([stance.flat_until, stance.flat_from], phase, fitted)
    baseline = leaving + (landing - leaving) * ease(since / span)
    return (fitted - baseline) * ease(since / 0.06) * ease((span - since) / 0.04)


def _clearance(height: Array, swing: Array) -> Array:
    """How much to raise the foot at each phase, so that a sole at `height` clears the floor during the swing."""
    needed = CLEARANCE * ease(swing / 0.27) * ease((1 - swing) / 0.27) - height
    orders = np.arange(1, 7)
    basis = (np.sin(np.pi * swing) ** 0.5)[:, None] * np.sin(np.pi * np.outer(swing, orders))
    # The basis is zero at both ends of the swing, so it can meet the bound there only with a millimetre of slack.
    # Higher orders cost more, which keeps the result smooth.
    return least_above(needed - 0.001, basis, 1 + (orders / 2) ** 4)
