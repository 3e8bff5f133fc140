"""Stretches of capture, varied in the ways that wearers differ from performers."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from body import rig
from body.captures import RATE, Clip
from body.features import TICK
from body.rig import Floats, Indices
from motion.skeleton import Array

FLIP = np.array([-1, 1, 1], np.float32)
LEGS = rig.joints("Leg", "Foot")
ABOVE_HIPS = rig.joints("Spine", "Spine1", "Spine2", "Neck", "Head") + rig.ARMS


@dataclass(frozen=True)
class Episodes:
    """Rows x ticks x ..., in the world."""

    offsets: Floats  # rows x joints x 3
    positions: Floats
    rotations: Floats
    contacts: Floats
    valid: Floats  # 0 past the end of a clip


def wander(shape: tuple[int, ...], ticks: float, random: np.random.Generator) -> Array:
    """Noise of unit size that takes about `ticks` to change along the second axis."""
    noise: Array = gaussian_filter1d(random.normal(size=shape), ticks, axis=1, mode="wrap") * (3.5 * ticks) ** 0.5
    return noise


def matrices(degrees: Array) -> Floats:
    """From rotation vectors."""
    turns = Rotation.from_rotvec(degrees.reshape(-1, 3), degrees=True)
    return turns.as_matrix().reshape(*degrees.shape, 3).astype(np.float32)


def _at(values: Floats, frames: Array) -> Floats:
    frames = np.clip(frames, 0, len(values) - 1.001)
    index = frames.astype(np.intp)
    share = (frames - index).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))
    before = values[index]
    result: Floats = before + share * (values[index + 1] - before)
    return result


def _timeline(clip: Clip, ticks: int, random: np.random.Generator) -> Array:
    """The frame at each tick: at a varied speed, and sometimes coming to a long halt."""
    step = RATE * TICK * random.lognormal(-0.02, 0.11)
    tick = np.arange(ticks, dtype=np.float64)
    if len(clip.restful) and ticks * TICK > 3 and random.random() < 0.1:
        held = random.choice(clip.restful)
        halt = min(random.uniform(-0.2, 0.4) * ticks, held / step)
        resume = halt + random.uniform(0.4, 1.5) * ticks
        frames: Array = held + 3 * step * (np.logaddexp(0, (tick - resume) / 3) - np.logaddexp(0, (halt - tick) / 3))
        return frames
    spare = max(len(clip.hips) - 1 - step * ticks, 0)
    # Overshooting gives the ends of a clip their share.
    return float(np.clip(random.uniform(-0.1, 1.1), 0, 1) * spare) + step * tick


def _other_build(offsets: Floats, random: np.random.Generator) -> Floats:
    """Mostly a person's proportions, and now and then a cartoon's."""
    spread = 0.15 if random.random() < 0.12 else 0.03
    varied = offsets * np.exp(random.normal(0, 0.03, (len(offsets), 1)))
    for names in (("Leg", "Foot"), ("ForeArm", "Hand"), ("Shoulder", "Arm"), ("Head",), ("UpLeg",)):
        varied[rig.joints(*names)] *= np.exp(random.normal(0, spread))
    varied[1 : rig.HEAD + 1, 2] += random.normal(0, 0.006, rig.HEAD)
    varied[LEGS] = (varied[LEGS] + varied[rig.OPPOSITES[LEGS]] * FLIP) / 2
    result = varied.astype(np.float32)
    result[0, 1] += (rig.rest(offsets) - rig.rest(result))[rig.joints("Foot"), 1].mean()
    return result * (rig.HEAD_HEIGHT / float(rig.rest(result)[rig.HEAD, 1]))


def _leg(offsets: Floats) -> float:
    return float(-offsets[LEGS, 1].sum())


class Library:
    """Draws episodes from clips."""

    def __init__(self, clips: list[Clip], random: np.random.Generator) -> None:
        self.clips, self.random = clips, random
        # Counting captured frames favours the original captures, and the root evens out the activities.
        frames = np.array([clip.seconds * clip.captured_rate for clip in clips])
        kinds = np.array([clip.kind for clip in clips])
        self.weights: Array = frames / np.array([frames[kinds == kind].sum() for kind in kinds]) ** 0.3
        self.weights[kinds == "desk"] *= 0.3
        self.weights /= self.weights.sum()
        pace = np.array([np.abs(np.diff(clip.rotations[:, rig.joints("ForeArm")], axis=0)).mean() for clip in clips])
        self.lively: Array = self.weights * pace / (self.weights @ pace)
        finest = max(clip.captured_rate for clip in clips)
        builds = {(clip.performer, clip.captured_rate > 0.9 * finest): clip.offsets for clip in clips}
        self.builds = [offsets for (_, fine), offsets in builds.items() for _ in range(10 if fine else 1)]

    def _borrow_arms(self, rotations: Floats) -> None:
        """Wearers swing and hold their arms with no regard to their legs."""
        donor = self.clips[self.random.choice(len(self.clips), p=self.lively)]
        step = RATE * TICK * self.random.uniform(0.6, 1.8)
        frames = self.random.uniform(0, len(donor.hips)) + step * np.arange(len(rotations))
        # There and back again, since the donor may be short.
        last = len(donor.hips) - 1
        lent = _at(donor.rotations, np.abs((frames + last) % (2 * last) - last))
        chest = rotations[:, rig.CHEST] @ lent[:, rig.CHEST].swapaxes(-1, -2)
        rotations[:, rig.ARMS] = chest[:, None] @ lent[:, rig.ARMS]

    def _fidget(self, rotations: Floats) -> None:
        """They also look about more than performers do, and sway and twist over feet that stay put."""
        random, shape = self.random, (1, len(rotations), 3)
        look = wander(shape, random.uniform(4, 14), random)[0] * [12, 20, 4] * random.uniform(0.3, 1.2)
        rotations[:, rig.HEAD] = rotations[:, rig.HEAD] @ matrices(look)
        sway = wander(shape, random.uniform(2.5, 10), random)[0] * [3, 8, 3] * random.uniform(0, 1.5)
        spine = rotations[:, rig.CHEST] @ matrices(sway / 2) @ rotations[:, rig.CHEST].swapaxes(-1, -2)
        rotations[:, ABOVE_HIPS] = spine[:, None] @ rotations[:, ABOVE_HIPS]
        rotations[:, ABOVE_HIPS[1:]] = spine[:, None] @ rotations[:, ABOVE_HIPS[1:]]

    def _row(self, clip: Clip, ticks: int) -> tuple[Floats, ...]:
        random = self.random
        frames = _timeline(clip, ticks, random)
        build = clip.offsets if random.random() < 0.2 else self.builds[random.integers(len(self.builds))]
        offsets = _other_build(build, random)
        scale = _leg(offsets) / _leg(clip.offsets)
        hips, lowest = _at(clip.hips, frames) * scale, _at(clip.lowest, frames) * scale
        rotations, contacts = _at(clip.rotations, frames), _at(clip.contacts, frames)
        restless = random.random()
        if restless < 0.16:
            self._borrow_arms(rotations)
        if 0.06 < restless < 0.3:
            self._fidget(rotations)
        if random.random() < 0.5:
            offsets, hips, contacts = offsets[rig.OPPOSITES] * FLIP, hips * FLIP, contacts[:, [2, 3, 0, 1]]
            rotations = rotations[:, rig.OPPOSITES] * np.outer(FLIP, FLIP)
        return offsets, hips, lowest, rotations, contacts, (frames < len(clip.hips) - 1).astype(np.float32)

    def draw(self, among: Indices, rows: int, ticks: int) -> Episodes:
        chosen = self.random.choice(among, rows, p=self.weights[among] / self.weights[among].sum())
        drawn = zip(*(self._row(self.clips[index], ticks) for index in chosen), strict=True)
        offsets, hips, lowest, rotations, contacts, valid = (np.stack(values) for values in drawn)
        positions = rig.from_hips(offsets, rotations) + hips[:, :, None]

        # On another skeleton the feet would slide and miss the floor, so the body moves to put that right.
        holding = np.minimum(contacts[:, 1:], contacts[:, :-1])[..., None] ** 2
        slip = (np.diff(positions[:, :, rig.SOLES], axis=1) * holding).sum(2) / np.maximum(holding.sum(2), 1)
        shift = np.zeros_like(hips)
        shift[:, 1:] = -slip.cumsum(1)
        shift[..., 1] = lowest - rig.sole_heights(offsets, positions).min(-1)
        positions += gaussian_filter1d(shift, 1.2, axis=1, mode="nearest")[:, :, None]
        return Episodes(offsets, positions, rotations, contacts, valid)


def as_captured(clip: Clip) -> Episodes:
    """The whole of a clip, unvaried."""
    ticks = slice(None, None, round(RATE * TICK))
    offsets, rotations = clip.offsets[None], clip.rotations[None, ticks]
    positions = rig.from_hips(offsets, rotations) + clip.hips[None, ticks, None]
    return Episodes(offsets, positions, rotations, clip.contacts[None, ticks], np.ones(positions.shape[:2], np.float32))
