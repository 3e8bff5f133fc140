"""What devices worn during an episode would report."""

import numpy as np

from body import rig
from body.episodes import Episodes, matrices, wander
from body.features import ORIENTED, Tracking
from body.rig import Floats

# How many of `rig.DEVICES` are worn: head and hands, and with hips and feet.
THREE_POINTS, SIX_POINTS = 3, 6


def ideal(episodes: Episodes, devices: int) -> Tracking:
    positions = episodes.positions[:, :, rig.DEVICES]
    present = np.zeros(positions.shape[:3], np.float32)
    present[..., :devices] = 1
    return Tracking(positions, episodes.rotations[:, :, rig.DEVICES[:ORIENTED]], present)


def _presence(rows: int, ticks: int, random: np.random.Generator) -> Floats:
    count = len(rig.DEVICES)
    kit = random.random((rows, 1))
    worn = np.where(kit < 0.86, np.arange(count) < np.where(kit < 0.68, THREE_POINTS, SIX_POINTS), False)
    worn |= (kit >= 0.86) & (random.random((rows, count)) < random.uniform(0.15, 0.9, (rows, 1)))
    worn[:, :THREE_POINTS] = True

    start = random.uniform(-0.6, 1, (rows, 1, count)) * ticks
    end = start + random.exponential(0.7 * ticks, (rows, 1, count))
    tick = np.arange(ticks)[:, None]
    flaky = (random.random((rows, 1, 1)) < 0.16) & (random.random((rows, 1, count)) < 0.65)
    flaky[..., 0] = False
    present: Floats = (worn[:, None] & ~(flaky & (start <= tick) & (tick < end))).astype(np.float32)
    return present


def realistic(episodes: Episodes, random: np.random.Generator) -> Tracking:
    """With devices that sit askew, tremble, drop out or are not owned."""
    exact = ideal(episodes, 0)
    rows, ticks, count = exact.present.shape
    care = random.choice([0.3, 1.0, 2.0], (rows, 1, 1), p=[0.45, 0.4, 0.15])

    degrees = random.normal(0, 1, (rows, ORIENTED, 3)) * care * np.array([3, 14, 14, 3, 3, 3, 4])[:, None]
    # Retargeted wrists do not bend, and would otherwise give the forearm away.
    degrees[:, 1:3] += random.normal(0, 7, (rows, 2, 3))
    degrees[:, 1:3, 2] += random.uniform(-5, 25, (rows, 1)) * [1, -1] * _stiff_wrists(episodes)[:, None]
    rotations = exact.rotations @ matrices(degrees)[:, None]
    flicks = wander((rows, ticks, 2, 3), 1.5, random) * random.exponential(6, (rows, 1, 1, 1))
    rotations[:, :, 1:3] = rotations[:, :, 1:3] @ matrices(flicks)

    misplaced = random.normal(0, 0.008, (rows, count, 3)) * care
    tremor = random.standard_normal(exact.positions.shape, np.float32) * random.uniform(0, 0.001, (rows, 1, 1, 1))
    positions = exact.positions + misplaced[:, None] + tremor
    # The wearer's arms are not the avatar's.
    reach = positions[:, :, 1:3] - episodes.positions[:, :, rig.joints("Arm")]
    positions[:, :, 1:3] += reach * (random.normal(0, 0.025, (rows, 1, 1)) * care**2)[..., None]
    return Tracking(positions.astype(np.float32), rotations, _presence(rows, ticks, random))


def _stiff_wrists(episodes: Episodes) -> Floats:
    forearms, hands = (episodes.rotations[:, ::8, rig.joints(name)][..., 0] for name in ("ForeArm", "Hand"))
    stiff: Floats = ((forearms * hands).sum(-1).mean((1, 2)) > 0.98).astype(np.float32)
    return stiff
