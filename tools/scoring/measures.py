"""Measures of motion that both scorers use. Joint positions are frames x joints x 3, in metres."""

import numpy as np
from numpy.typing import NDArray

from body import rig
from motion.skeleton import Array

CM_PER_METRE = 100
# A performer has a foot planted while one sole joint is slower than this in cm/s, and one is lower than this in cm.
PLANTED_SPEED, PLANTED_HEIGHT = 15, 3
# A pop is a frame in which a solved joint leaves its path by more than the first distance, in metres, while the
# performer's joint leaves its own by less than the second.
POP_DISTANCE, SMOOTH_DISTANCE = 0.04, 0.02


def length(vectors: Array) -> Array:
    lengths: Array = np.linalg.norm(vectors, axis=-1)
    return lengths


def sole_speeds(joints: Array, step: float) -> Array:
    """The horizontal speed in cm/s of each of `rig.SOLES`, which are the ankles and the balls of the feet."""
    horizontal = joints[:, rig.SOLES][..., [0, 2]]
    return length(np.gradient(horizontal, step, axis=0)) * CM_PER_METRE


def sole_heights(joints: Array, standing_heights: Array) -> Array:
    """How many cm each of `rig.SOLES` is above the height that it has when the foot is flat on the floor."""
    return (joints[:, rig.SOLES, 1] - standing_heights) * CM_PER_METRE


def planted_frames(truth: Array, rest: Array, step: float) -> NDArray[np.bool_]:
    """Whether the performer, whose T-pose is `rest`, has a foot planted in each frame."""
    still = sole_speeds(truth, step).min(axis=1) < PLANTED_SPEED
    low = sole_heights(truth, rest[rig.SOLES, 1]).min(axis=1) < PLANTED_HEIGHT
    planted: NDArray[np.bool_] = still & low
    return planted


def pops(solved: Array, truth: Array, step: float) -> Array:
    """A value for each frame, scaled so that their mean is the number of pops a minute."""
    jumps = length(np.diff(solved, 2, axis=0)) > POP_DISTANCE
    smooth = length(np.diff(truth, 2, axis=0)) < SMOOTH_DISTANCE
    return np.where((jumps & smooth).any(axis=1), 60 / step, 0.0)
