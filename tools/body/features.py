"""The network's input. `src/body/learned/model/features.rs` computes the same, and the two must stay in step."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from body import rig
from body.rig import Floats

# The time between updates of the network's hidden state.
TICK_SECONDS = 0.05
# The time constants of the low-pass filters on the head's facing and on its position, in seconds. A filtered position
# is called a trail, as it trails behind the head.
FACING_TIME_CONSTANT = 0.3
TRAIL_TIME_CONSTANTS = (0.4, 2.0)
# How many devices have their rotations read. They are the first: all but the elbows and the knees, whose trackers may
# be strapped on either side of the joint.
ORIENTED_COUNT = 7
# Where the wrists are among the devices.
WRISTS = slice(1, 3)
# These factors bring each kind of feature to the order of 1. The first three are per metre, and the last is per radian
# a second.
POSITION_SCALE = 2.5
HEIGHT_SCALE = 4
TRAIL_SCALE = 4
TURN_RATE_SCALE = 0.5
# Every feature is clamped to this magnitude.
MAX_FEATURE = 8.0
# The anchor is where the head was when the wearer last stood upright. It follows the head with this time constant, in
# seconds, and stops as the head sinks from the first of these shares of its standing height to the second.
ANCHOR_TIME_CONSTANT = 0.3
ANCHOR_HEIGHTS = (0.96, 0.92)
# A typical wearer's `skeletons.reach`, and the feature for each unit of difference from it.
TYPICAL_REACH = np.array([0.84, 0.46], np.float32)
REACH_SCALE = 12
# The length of the input. Each device has a position, a velocity and a flag, and each oriented one has two axes. The
# other numbers are the head's turn rate (3), the trails (6), the anchor (3), the wrists in the head's frame (6), the
# heading's turn rate (1), whether the anchor is known (1) and the reach (2).
COUNT = 7 * len(rig.DEVICES) + 6 * ORIENTED_COUNT + 22


@dataclass(frozen=True)
class Samples:
    """The devices at each tick, in the world and in the order of `rig.DEVICES`."""

    positions: Floats  # rows x ticks x devices x 3
    rotations: Floats  # rows x ticks x `ORIENTED_COUNT` x 3 x 3
    present: Floats  # rows x ticks x devices: 1 if tracked, and otherwise 0
    reach: Floats  # rows x 2: the estimate of the wearer's `skeletons.reach`


def _low_pass(values: Floats, time_constant: float) -> Floats:
    """A first-order low-pass filter along the ticks. It is exact for values that change linearly between ticks."""
    decay = np.exp(-TICK_SECONDS / time_constant)
    mean_decay = (1 - decay) * time_constant / TICK_SECONDS
    # The first value is taken out and put back, so that the filter starts settled on it.
    filtered = lfilter([1 - mean_decay, mean_decay - decay], [1, -decay], values - values[:, :1], axis=1)
    return np.asarray(filtered + values[:, :1], np.float32)


def _anchor(head: Floats) -> tuple[Floats, Floats]:
    """The head's horizontal offset from its anchor, and how sure it is that the wearer has been seen upright.

    The offset tells a squat (straight down) from a chair (back) and from kneeling (forwards), however long they last.
    """
    upright = rig.smoothstep(ANCHOR_HEIGHTS[1], ANCHOR_HEIGHTS[0], head[..., 1] / rig.HEAD_HEIGHT)
    kept = np.exp(-upright * TICK_SECONDS / ANCHOR_TIME_CONSTANT)
    kept[:, 0] = 1 - upright[:, 0]
    moves = (head - _previous_tick(head)) * np.array([1, 0, 1], np.float32)
    offsets = np.zeros_like(head)
    for tick in range(1, head.shape[1]):
        offsets[:, tick] = (offsets[:, tick - 1] + moves[:, tick]) * kept[:, tick, None]
    return offsets, 1 - kept.cumprod(1)


def _previous_tick(values: Floats) -> Floats:
    """The values one tick earlier. The first tick repeats its own."""
    return np.concatenate([values[:, :1], values[:, :-1]], axis=1)


def turned(vectors: Floats, yaw: Floats) -> Floats:
    """Turns vectors of rows x ticks x ... x 3 about Y, by a `yaw` of rows x ticks in radians."""
    yaw = yaw.reshape(yaw.shape + (1,) * (vectors.ndim - 3))
    cos = np.cos(yaw)
    sin = np.sin(yaw)
    x, y, z = np.moveaxis(vectors, -1, 0)
    return np.stack([cos * x + sin * z, y, cos * z - sin * x], axis=-1)


def encode(samples: Samples) -> tuple[Floats, Floats]:
    """Returns the features, as rows x ticks x `COUNT`, and the heading, as a yaw of rows x ticks in radians.

    The features and the network's output are relative to that heading. A device that is not tracked gives zeros.
    """
    head = samples.positions[:, :, 0]
    head_rotation = samples.rotations[:, :, 0]
    # The facing is the head's twist about Y, as a sine and a cosine. It stays defined when the head looks straight up
    # or down.
    facing = np.stack(
        [head_rotation[..., 0, 2] - head_rotation[..., 2, 0], head_rotation[..., 0, 0] + head_rotation[..., 2, 2]], -1
    )
    # In a spin the filtered vector shrinks to nothing, so a share of the unfiltered one is added.
    facing = _low_pass(facing, FACING_TIME_CONSTANT) + 0.3 * facing
    yaw = np.arctan2(facing[..., 0], facing[..., 1])

    present = samples.present[..., None]
    positions = POSITION_SCALE * (samples.positions - head[:, :, None]) * present
    # The head's offset from itself would be zero, so its entry holds its height above standing height.
    positions[:, :, 0, 1] = HEIGHT_SCALE * (head[..., 1] - rig.HEAD_HEIGHT)
    velocities = (
        (samples.positions - _previous_tick(samples.positions)) / TICK_SECONDS * present * _previous_tick(present)
    )
    # A rotation is given as the directions of its X and Z axes.
    axes = [samples.rotations[:, :, :ORIENTED_COUNT, :, axis] * present[:, :, :ORIENTED_COUNT] for axis in (0, 2)]
    for axis in axes:
        # A wrist's rotation is the noisiest input, so it is averaged over a tick.
        wrists = axis[:, :, WRISTS]
        wrists += 0.5 * (_previous_tick(wrists) - wrists) * (present * _previous_tick(present))[:, :, WRISTS]
    head_turn_rate = TURN_RATE_SCALE * (head_rotation[..., 2] - _previous_tick(head_rotation[..., 2])) / TICK_SECONDS
    trails = [TRAIL_SCALE * (head - _low_pass(head, time_constant)) for time_constant in TRAIL_TIME_CONSTANTS]
    from_anchor, anchor_is_known = _anchor(head)
    trails.append(POSITION_SCALE * from_anchor)
    # This limits each length smoothly to 2.
    trails = [trail / np.sqrt(1 + 0.25 * (trail**2).sum(-1, keepdims=True)) for trail in trails]
    vectors: Floats = np.concatenate(
        [positions, velocities, *axes, np.stack([head_turn_rate, *trails], axis=2)], axis=2
    )
    features: list[NDArray[np.floating]] = [
        turned(vectors, -yaw).reshape(*yaw.shape, -1),
        (positions[:, :, WRISTS] @ head_rotation).reshape(*yaw.shape, -1),
        samples.present,
        TURN_RATE_SCALE * np.sin(yaw - _previous_tick(yaw))[..., None] / TICK_SECONDS,
        anchor_is_known[..., None],
        np.repeat(REACH_SCALE * (samples.reach - TYPICAL_REACH)[:, None], yaw.shape[1], axis=1),
    ]
    return np.clip(np.concatenate(features, axis=-1, dtype=np.float32), -MAX_FEATURE, MAX_FEATURE), yaw
