"""What the network reads. `src/body/model/features.rs` computes the same, a frame at a time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from body import rig
from body.rig import Floats

TICK = 0.05
# Time constants, in seconds.
HEADING_LAG = 0.3
TRAIL_LAGS = (0.4, 2.0)
# Elbow and knee trackers sit on either side of their joint, so their rotations say nothing certain.
ORIENTED = 7
LIMIT = 8.0
# The usual value of each of `measures`.
USUAL_MEASURES = np.array([0.85, 0.41, 0.57, 0.36, 0.12, 0.18, 0.0, 0.0], np.float32)
COUNT = 7 * len(rig.DEVICES) + 6 * ORIENTED + 4 + 3 * len(TRAIL_LAGS) + len(USUAL_MEASURES)


@dataclass(frozen=True)
class Tracking:
    """Rows x ticks x devices x ..., in the world."""

    positions: Floats
    rotations: Floats
    present: Floats


def measures(offsets: Floats) -> Floats:
    """Leg, thigh, arm, width of the shoulders, their drop and the neck's, and how far ankles and hips stand back."""
    rest, lengths = rig.rest(offsets), np.linalg.norm(offsets, axis=-1)
    thigh, shin, upper, lower = (lengths[:, rig.joints(name)].mean(1) for name in ("Leg", "Foot", "ForeArm", "Hand"))
    shoulders = rest[:, rig.joints("Arm")]
    head = rest[:, rig.HEAD]
    values = [
        thigh + shin,
        thigh,
        upper + lower,
        shoulders[:, 0, 0] - shoulders[:, 1, 0],
        head[:, 1] - shoulders[..., 1].mean(1),
        head[:, 1] - rest[:, rig.NECK, 1],
        head[:, 2] - rest[:, rig.joints("Foot"), 2].mean(1),
        head[:, 2] - rest[:, rig.HIPS, 2],
    ]
    result: Floats = np.clip(8 * (np.stack(values, -1) - USUAL_MEASURES), -1.2, 1.2)
    return result


def _lagged(values: Floats, lag: float) -> Floats:
    """A first-order lag, exact for values that move steadily between ticks."""
    keep = np.exp(-TICK / lag)
    mean = (1 - keep) * lag / TICK
    moved = lfilter([1 - mean, mean - keep], [1, -keep], values - values[:, :1], axis=1)
    return np.asarray(moved + values[:, :1], np.float32)


def _before(values: Floats) -> Floats:
    return np.concatenate([values[:, :1], values[:, :-1]], axis=1)


def turned(vectors: Floats, yaw: Floats) -> Floats:
    """Rows x ticks x ... x 3, turned about Y by a yaw of rows x ticks."""
    yaw = yaw.reshape(yaw.shape + (1,) * (vectors.ndim - 3))
    cos, sin = np.cos(yaw), np.sin(yaw)
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([cos * x + sin * z, y, cos * z - sin * x], axis=-1)


def encode(seen: Tracking, offsets: Floats) -> tuple[Floats, Floats]:
    """The features, and the heading that they and the network's answer are relative to."""
    head, gaze = seen.positions[:, :, 0], seen.rotations[:, :, 0]
    # The head's twist about Y, which stays defined when it looks straight up or down.
    facing = np.stack([gaze[..., 0, 2] - gaze[..., 2, 0], gaze[..., 0, 0] + gaze[..., 2, 2]], -1)
    # In a spin the lagged vector shrinks to nothing, so a share of the present one is kept.
    facing = _lagged(facing, HEADING_LAG) + 0.3 * facing
    yaw = np.arctan2(facing[..., 0], facing[..., 1])

    present = seen.present[..., None]
    places = 2.5 * (seen.positions - head[:, :, None]) * present
    places[:, :, 0, 1] = 4 * (head[..., 1] - rig.HEAD_HEIGHT)
    velocities = (seen.positions - _before(seen.positions)) / TICK * present * _before(present)
    axes = [seen.rotations[:, :, :ORIENTED, :, axis] * present[:, :, :ORIENTED] for axis in (0, 2)]
    for axis in axes:
        # A wrist's rotation is the noisiest input, so it is averaged over a tick.
        wrists = axis[:, :, 1:3]
        wrists += 0.5 * (_before(wrists) - wrists) * (present * _before(present))[:, :, 1:3]
    turning = 0.5 * (gaze[..., 2] - _before(gaze[..., 2])) / TICK
    trails = [4 * (head - _lagged(head, lag)) for lag in TRAIL_LAGS]
    trails = [trail / np.sqrt(1 + 0.25 * (trail**2).sum(-1, keepdims=True)) for trail in trails]
    vectors: Floats = np.concatenate([places, velocities, *axes, np.stack([turning, *trails], axis=2)], axis=2)
    features: list[NDArray[np.floating]] = [
        turned(vectors, -yaw).reshape(*yaw.shape, -1),
        seen.present,
        0.5 * np.sin(yaw - _before(yaw))[..., None] / TICK,
        np.repeat(measures(offsets)[:, None], yaw.shape[1], axis=1),
    ]
    return np.clip(np.concatenate(features, axis=-1, dtype=np.float32), -LIMIT, LIMIT), yaw
