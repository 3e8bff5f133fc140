"""Simulates tracking: the samples that devices worn during an episode would report."""

import numpy as np

from body import rig
from body.episodes import Episodes, rotation_matrices, smooth_noise
from body.features import ORIENTED_COUNT, WRISTS, Samples
from body.rig import Floats

# How many of `rig.DEVICES` are worn for the head and the hands, and with the hips and the feet as well.
THREE_POINTS = 3
SIX_POINTS = 6


def ideal(episodes: Episodes, devices: int) -> Samples:
    """Samples with no error, in which the first `devices` of `rig.DEVICES` are tracked throughout."""
    positions = episodes.positions[:, :, rig.DEVICES]
    present = np.zeros(positions.shape[:3], np.float32)
    present[..., :devices] = 1
    return Samples(positions, episodes.rotations[:, :, rig.DEVICES[:ORIENTED_COUNT]], present)


def _presence(rows: int, ticks: int, random: np.random.Generator) -> Floats:
    """Draws which devices are tracked, as rows x ticks x devices of 1 or 0."""
    count = len(rig.DEVICES)
    # Of all episodes, 68% have three points and 18% have six. The other 14% have a random set of trackers.
    kit = random.random((rows, 1))
    worn = np.where(kit < 0.86, np.arange(count) < np.where(kit < 0.68, THREE_POINTS, SIX_POINTS), False)
    worn |= (kit >= 0.86) & (random.random((rows, count)) < random.uniform(0.15, 0.9, (rows, 1)))
    worn[:, :THREE_POINTS] = True

    # In 16% of episodes, some devices are lost from the tick `start` to the tick `end`. The head never is.
    start = random.uniform(-0.6, 1, (rows, 1, count)) * ticks
    end = start + random.exponential(0.7 * ticks, (rows, 1, count))
    tick = np.arange(ticks)[:, None]
    drops_out = (random.random((rows, 1, 1)) < 0.16) & (random.random((rows, 1, count)) < 0.65)
    drops_out[..., 0] = False
    present: Floats = (worn[:, None] & ~(drops_out & (start <= tick) & (tick < end))).astype(np.float32)
    return present


def realistic(episodes: Episodes, random: np.random.Generator) -> Samples:
    """Samples from devices that sit askew, tremble, drop out or are not worn."""
    exact = ideal(episodes, 0)
    rows, ticks, count = exact.present.shape
    # Each episode's wearer has put on their devices well, ordinarily or badly.
    sloppiness = random.choice([0.3, 1.0, 2.0], (rows, 1, 1), p=[0.45, 0.4, 0.15])

    # Each device sits at a fixed wrong angle. The list has the usual error of each, in degrees.
    degrees = random.normal(0, 1, (rows, ORIENTED_COUNT, 3)) * sloppiness * np.array([3, 14, 14, 3, 3, 3, 4])[:, None]
    # The wrists of retargeted captures do not bend, so the network could read the forearm's rotation from the hand's.
    # More error hides that: some for all wrists, a bend for the stiff ones, and then noise that changes quickly.
    degrees[:, WRISTS] += random.normal(0, 7, (rows, 2, 3))
    degrees[:, WRISTS, 2] += random.uniform(-5, 25, (rows, 1)) * [1, -1] * _stiff_wrists(episodes)[:, None]
    rotations = exact.rotations @ rotation_matrices(degrees)[:, None]
    wrist_noise = smooth_noise((rows, ticks, 2, 3), 1.5, random) * random.exponential(6, (rows, 1, 1, 1))
    rotations[:, :, WRISTS] = rotations[:, :, WRISTS] @ rotation_matrices(wrist_noise)

    # Each device also sits at a fixed wrong position, and trembles.
    misplaced = random.normal(0, 0.008, (rows, count, 3)) * sloppiness
    tremor = random.standard_normal(exact.positions.shape, np.float32) * random.uniform(0, 0.001, (rows, 1, 1, 1))
    positions = exact.positions + misplaced[:, None] + tremor
    # The wearer's arms are longer or shorter than the avatar's.
    reach = positions[:, :, WRISTS] - episodes.positions[:, :, rig.joints("Arm")]
    positions[:, :, WRISTS] += reach * (random.normal(0, 0.025, (rows, 1, 1)) * sloppiness**2)[..., None]
    return Samples(positions.astype(np.float32), rotations, _presence(rows, ticks, random))


def _stiff_wrists(episodes: Episodes) -> Floats:
    """For each row, 1 if the hands stay in line with the forearms, and otherwise 0."""
    forearms, hands = (episodes.rotations[:, ::8, rig.joints(name)][..., 0] for name in ("ForeArm", "Hand"))
    stiff: Floats = ((forearms * hands).sum(-1).mean((1, 2)) > 0.98).astype(np.float32)
    return stiff
