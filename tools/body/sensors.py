"""Simulates tracking: the samples that devices worn during an episode would report."""

import numpy as np

from body import rig, skeletons
from body.episodes import Episodes, rotation_matrices, smooth_noise
from body.features import ORIENTED_COUNT, TYPICAL_REACH, WRISTS, Samples
from body.rig import Floats

# How many of `rig.DEVICES` are worn for the head and the hands, and with the hips and the feet as well.
THREE_POINTS = 3
SIX_POINTS = 6
# The devices that sink when the spine relaxes.
SAGGING = [rig.DEVICES.index(joint) for joint in rig.joints("Head", "Hand", "ForeArm")]


def ideal(episodes: Episodes, devices: int) -> Samples:
    """Samples with no error, in which the first `devices` of `rig.DEVICES` are tracked throughout."""
    positions = episodes.positions[:, :, rig.DEVICES]
    present = np.zeros(positions.shape[:3], np.float32)
    present[..., :devices] = 1
    rotations = episodes.rotations[:, :, rig.DEVICES[:ORIENTED_COUNT]]
    return Samples(positions, rotations, present, skeletons.reach(episodes.offsets))


def _presence(rows: int, ticks: int, random: np.random.Generator) -> Floats:
    """Draws which devices are tracked, as rows x ticks x devices of 1 or 0."""
    count = len(rig.DEVICES)
    # Of all episodes, 68% have three points and 18% have six. The other 14% have a random set of trackers.
    kit = random.random((rows, 1))
    worn = np.where(kit < 0.86, np.arange(count) < np.where(kit < 0.68, THREE_POINTS, SIX_POINTS), False)
    worn |= (kit >= 0.86) & (random.random((rows, count)) < random.uniform(0.15, 0.9, (rows, 1)))
    worn[:, :THREE_POINTS] = True

    # In 12% of episodes, some devices are lost from the tick `start` to the tick `end`. The head never is.
    start = random.uniform(-0.6, 1, (rows, 1, count)) * ticks
    end = start + random.exponential(0.7 * ticks, (rows, 1, count))
    tick = np.arange(ticks)[:, None]
    drops_out = (random.random((rows, 1, 1)) < 0.12) & (random.random((rows, 1, count)) < 0.65)
    # In 5% of episodes there are no hands at all.
    worn[:, WRISTS] = random.random((rows, 1)) > 0.05
    drops_out[..., 0] = False
    present: Floats = (worn[:, None] & ~(drops_out & (start <= tick) & (tick < end))).astype(np.float32)
    return present


def _measured_rotations(exact: Floats, sloppiness: Floats, random: np.random.Generator) -> Floats:
    """Turns each device by a fixed wrong angle, and the wrists by some noise as well."""
    rows, ticks = exact.shape[:2]
    # The list has the usual error of each device, in degrees.
    degrees = random.normal(0, 1, (rows, ORIENTED_COUNT, 3)) * sloppiness * np.array([3, 8, 8, 3, 3, 3, 4])[:, None]
    # Most captures have the hands bent back by about 25°, which a hand that holds a controller is not.
    degrees[:, WRISTS, 2] -= random.uniform(0, 25, (rows, 1)) * [1, -1] * (random.random((rows, 1)) < 0.2)
    rotations = exact @ rotation_matrices(degrees)[:, None]
    # Many captures have wrists that hardly bend, so the network could read the forearm's rotation from the hand's.
    wrist_noise = smooth_noise((rows, ticks, 2, 3), 4, random) * random.exponential(5, (rows, 1, 1, 1))
    rotations[:, :, WRISTS] = rotations[:, :, WRISTS] @ rotation_matrices(wrist_noise)
    return rotations


def _estimated_reach(exact: Floats, random: np.random.Generator) -> Floats:
    """The reach as the program would know it: exactly, roughly, or not yet at all."""
    rows = len(exact)
    errors = random.normal(0, [0.03, 0.012], (rows, 2)) * random.choice([0.15, 1.0], (rows, 1))
    is_unknown = (random.random((rows, 1)) < 0.2) & (exact[:, :1] < 0.92)
    return np.where(is_unknown, TYPICAL_REACH, exact + errors).astype(np.float32)


def realistic(episodes: Episodes, random: np.random.Generator) -> Samples:
    """Samples from devices that sit askew, tremble, drop out or are not worn, on a wearer who is roughly measured."""
    exact = ideal(episodes, 0)
    rows, ticks, count = exact.present.shape
    # Each episode's wearer has put on their devices well, ordinarily or badly.
    sloppiness = random.choice(np.array([0.3, 1.0, 2.0], np.float32), (rows, 1, 1), p=[0.4, 0.45, 0.15])
    rotations = _measured_rotations(exact.rotations, sloppiness, random)

    # Each device also sits at a fixed wrong position, and trembles. The head's error turns with the head.
    misplaced = (random.normal(0, 0.006, (rows, count, 3)) * sloppiness).astype(np.float32)
    tremor = random.uniform(0, 0.0008, (rows, 1, 1, 1)).astype(np.float32)
    positions = exact.positions + tremor * random.standard_normal(exact.positions.shape, np.float32)
    positions[:, :, 1:] += misplaced[:, None, 1:]
    positions[:, :, 0] += (exact.rotations[:, :, 0] * misplaced[:, None, :1]).sum(-1)
    positions[:, :, SAGGING, 1] -= episodes.sag[..., None]
    # The wearer's height is misjudged a little. A first estimate is worse and too low, as few people stand straight.
    is_first_estimate = random.random((rows, 1, 1, 1)) < 0.25
    size_errors = np.where(is_first_estimate, 0.012, 0.0) * random.normal(1, 1, (rows, 1, 1, 1))
    positions *= (1 + size_errors + random.normal(0, 0.003, (rows, 1, 1, 1))).astype(np.float32)
    # Wearers who lie down differ from performers in their pillows, their beds and the bulk of their headsets.
    lowness = rig.smoothstep(0.7, 0.3, positions[:, :, :1, 1])
    positions[..., 1] += lowness * random.normal(0, 0.06, (rows, 1, 1)).astype(np.float32)
    return Samples(positions, rotations, _presence(rows, ticks, random), _estimated_reach(exact.reach, random))
