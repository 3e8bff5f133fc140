"""Data augmentation: draws episodes from clips, varied in the ways that wearers differ from performers."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from body import rig
from body.captures import RATE, Clip
from body.features import TICK_SECONDS
from body.rig import Floats, Indices
from motion.skeleton import Array

MIRROR_X = np.array([-1, 1, 1], np.float32)
# The knees and the ankles, whose offsets are the thighs and the shins.
LEG_BONES = rig.joints("Leg", "Foot")
ABOVE_HIPS = rig.joints("Spine", "Spine1", "Spine2", "Neck", "Head") + rig.ARMS


@dataclass(frozen=True)
class Episodes:
    """A batch of episodes of equal length. Positions and rotations are in the world."""

    offsets: Floats  # rows x joints x 3
    positions: Floats  # rows x ticks x joints x 3
    rotations: Floats  # rows x ticks x joints x 3 x 3
    contacts: Floats  # rows x ticks x `rig.SOLES`, from 0 to 1
    valid: Floats  # rows x ticks: 1, or 0 past the end of a clip


def smooth_noise(shape: tuple[int, ...], ticks: float, random: np.random.Generator) -> Array:
    """Noise with a standard deviation of about 1, which takes about `ticks` to change along the second axis."""
    noise: Array = gaussian_filter1d(random.normal(size=shape), ticks, axis=1, mode="wrap") * (3.5 * ticks) ** 0.5
    return noise


def rotation_matrices(degrees: Array) -> Floats:
    """Converts rotation vectors in degrees, which are ... x 3, to matrices."""
    turns = Rotation.from_rotvec(degrees.reshape(-1, 3), degrees=True)
    return turns.as_matrix().reshape(*degrees.shape, 3).astype(np.float32)


def _interpolate(values: Floats, frames: Array) -> Floats:
    """Interpolates `values` linearly at fractional frame numbers, which are clamped to the clip."""
    frames = np.clip(frames, 0, len(values) - 1.001)
    index = frames.astype(np.intp)
    share = (frames - index).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))
    before = values[index]
    result: Floats = before + share * (values[index + 1] - before)
    return result


def _timeline(clip: Clip, ticks: int, random: np.random.Generator) -> Array:
    """The frame of `clip` at each tick. The speed is varied, and a long episode sometimes freezes on one pose."""
    frames_per_tick = RATE * TICK_SECONDS * random.lognormal(-0.02, 0.11)
    tick = np.arange(ticks, dtype=np.float64)
    if len(clip.holdable_frames) and ticks * TICK_SECONDS > 3 and random.random() < 0.1:
        held = random.choice(clip.holdable_frames)
        halt = min(random.uniform(-0.2, 0.4) * ticks, held / frames_per_tick)
        resume = halt + random.uniform(0.4, 1.5) * ticks
        # The clip plays up to the frame `held` at the tick `halt`, and plays on from the tick `resume`. Each
        # `logaddexp` is a softplus, which rounds one of the two corners over about three ticks.
        frames: Array = held + 3 * frames_per_tick * (
            np.logaddexp(0, (tick - resume) / 3) - np.logaddexp(0, (halt - tick) / 3)
        )
        return frames
    spare_frames = max(len(clip.hips) - 1 - frames_per_tick * ticks, 0)
    # The start is drawn from a range that is too wide and then clamped, or the ends of a clip would seldom be seen.
    return float(np.clip(random.uniform(-0.1, 1.1), 0, 1) * spare_frames) + frames_per_tick * tick


def _varied_proportions(offsets: Floats, random: np.random.Generator) -> Floats:
    """Changes the bones' lengths at random: mostly within a person's range, and now and then within a cartoon's."""
    spread = 0.15 if random.random() < 0.12 else 0.03
    varied = offsets * np.exp(random.normal(0, 0.03, (len(offsets), 1)))
    for names in (("Leg", "Foot"), ("ForeArm", "Hand"), ("Shoulder", "Arm"), ("Head",), ("UpLeg",)):
        varied[rig.joints(*names)] *= np.exp(random.normal(0, spread))
    # The spine's curve varies, and both legs get the same lengths.
    varied[1 : rig.HEAD + 1, 2] += random.normal(0, 0.006, rig.HEAD)
    varied[LEG_BONES] = (varied[LEG_BONES] + varied[rig.OPPOSITES[LEG_BONES]] * MIRROR_X) / 2
    result = varied.astype(np.float32)
    # The hips move up or down so that the ankles keep their height.
    result[0, 1] += (rig.rest(offsets) - rig.rest(result))[rig.joints("Foot"), 1].mean()
    return result * (rig.HEAD_HEIGHT / float(rig.rest(result)[rig.HEAD, 1]))


def _both_legs_length(offsets: Floats) -> float:
    return float(-offsets[LEG_BONES, 1].sum())


class EpisodeSource:
    """Draws augmented episodes from clips."""

    def __init__(self, clips: list[Clip], random: np.random.Generator) -> None:
        self.clips = clips
        self.random = random
        # `weights` is each clip's chance of being drawn. Counting captured frames favours clips of a high frame rate.
        # Dividing by a power of each activity's total gives the rarer activities a larger share.
        frames = np.array([clip.seconds * clip.captured_rate for clip in clips])
        kinds = np.array([clip.kind for clip in clips])
        self.weights: Array = frames / np.array([frames[kinds == kind].sum() for kind in kinds]) ** 0.3
        # The synthetic seated clips count for less.
        self.weights[kinds == "desk"] *= 0.3
        self.weights /= self.weights.sum()
        # A clip is more likely to lend its arms the more they move.
        arm_speeds = np.array(
            [np.abs(np.diff(clip.rotations[:, rig.joints("ForeArm")], axis=0)).mean() for clip in clips]
        )
        self.arm_donor_weights: Array = self.weights * arm_speeds / (self.weights @ arm_speeds)
        # `skeletons` holds each performer's offsets. One from a capture of the highest rate is listed ten times.
        highest_rate = max(clip.captured_rate for clip in clips)
        skeletons = {(clip.performer, clip.captured_rate > 0.9 * highest_rate): clip.offsets for clip in clips}
        self.skeletons = [
            offsets for (_, is_high_rate), offsets in skeletons.items() for _ in range(10 if is_high_rate else 1)
        ]

    def _borrow_arms(self, rotations: Floats) -> None:
        """Replaces the arms' rotations by another clip's, as wearers move their arms with no regard to their legs."""
        donor = self.clips[self.random.choice(len(self.clips), p=self.arm_donor_weights)]
        frames_per_tick = RATE * TICK_SECONDS * self.random.uniform(0.6, 1.8)
        frames = self.random.uniform(0, len(donor.hips)) + frames_per_tick * np.arange(len(rotations))
        # The donor may be short, so it plays forwards and backwards in turn.
        last = len(donor.hips) - 1
        donor_rotations = _interpolate(donor.rotations, np.abs((frames + last) % (2 * last) - last))
        chest_from_donor = rotations[:, rig.CHEST] @ donor_rotations[:, rig.CHEST].swapaxes(-1, -2)
        rotations[:, rig.ARMS] = chest_from_donor[:, None] @ donor_rotations[:, rig.ARMS]

    def _fidget(self, rotations: Floats) -> None:
        """Adds turns of the head and sway of the trunk, of which wearers have more than performers do."""
        random = self.random
        shape = (1, len(rotations), 3)
        look = smooth_noise(shape, random.uniform(4, 14), random)[0] * [12, 20, 4] * random.uniform(0.3, 1.2)
        rotations[:, rig.HEAD] = rotations[:, rig.HEAD] @ rotation_matrices(look)
        sway = smooth_noise(shape, random.uniform(2.5, 10), random)[0] * [3, 8, 3] * random.uniform(0, 1.5)
        # Half of the sway bends the lowest joint of the spine, and half the next.
        half_sway = rotations[:, rig.CHEST] @ rotation_matrices(sway / 2) @ rotations[:, rig.CHEST].swapaxes(-1, -2)
        rotations[:, ABOVE_HIPS] = half_sway[:, None] @ rotations[:, ABOVE_HIPS]
        rotations[:, ABOVE_HIPS[1:]] = half_sway[:, None] @ rotations[:, ABOVE_HIPS[1:]]

    def _draw_one(self, clip: Clip, ticks: int) -> tuple[Floats, ...]:
        """One episode's offsets, hips' positions, lowest sole's heights, rotations, contacts and `valid` flags."""
        random = self.random
        frames = _timeline(clip, ticks, random)
        skeleton = clip.offsets if random.random() < 0.2 else self.skeletons[random.integers(len(self.skeletons))]
        offsets = _varied_proportions(skeleton, random)
        scale = _both_legs_length(offsets) / _both_legs_length(clip.offsets)
        hips = _interpolate(clip.hips, frames) * scale
        lowest_sole = _interpolate(clip.lowest_sole, frames) * scale
        rotations = _interpolate(clip.rotations, frames)
        contacts = _interpolate(clip.contacts, frames)
        # One draw decides both augmentations, so that some episodes have the two together.
        restless = random.random()
        if restless < 0.16:
            self._borrow_arms(rotations)
        if 0.06 < restless < 0.3:
            self._fidget(rotations)
        # Half of the episodes are mirrored.
        if random.random() < 0.5:
            offsets = offsets[rig.OPPOSITES] * MIRROR_X
            hips = hips * MIRROR_X
            contacts = contacts[:, [2, 3, 0, 1]]
            rotations = rotations[:, rig.OPPOSITES] * np.outer(MIRROR_X, MIRROR_X)
        return offsets, hips, lowest_sole, rotations, contacts, (frames < len(clip.hips) - 1).astype(np.float32)

    def draw(self, clip_indices: Indices, rows: int, ticks: int) -> Episodes:
        """Draws `rows` episodes of `ticks` each from the clips at `clip_indices`."""
        chosen = self.random.choice(clip_indices, rows, p=self.weights[clip_indices] / self.weights[clip_indices].sum())
        drawn = zip(*(self._draw_one(self.clips[index], ticks) for index in chosen), strict=True)
        offsets, hips, lowest_sole, rotations, contacts, valid = (np.stack(values) for values in drawn)
        positions = rig.from_hips(offsets, rotations) + hips[:, :, None]

        # On another skeleton the feet would slide and miss the floor. So the whole body is shifted: horizontally, to
        # cancel the slip of the planted soles, and vertically, to put the lowest sole back at its captured height.
        planted = np.minimum(contacts[:, 1:], contacts[:, :-1])[..., None] ** 2
        slip = (np.diff(positions[:, :, rig.SOLES], axis=1) * planted).sum(2) / np.maximum(planted.sum(2), 1)
        shift = np.zeros_like(hips)
        shift[:, 1:] = -slip.cumsum(1)
        shift[..., 1] = lowest_sole - rig.sole_heights(offsets, positions).min(-1)
        positions += gaussian_filter1d(shift, 1.2, axis=1, mode="nearest")[:, :, None]
        return Episodes(offsets, positions, rotations, contacts, valid)


def as_captured(clip: Clip) -> Episodes:
    """The whole of a clip as one episode, with no augmentation."""
    ticks = slice(None, None, round(RATE * TICK_SECONDS))
    offsets = clip.offsets[None]
    rotations = clip.rotations[None, ticks]
    positions = rig.from_hips(offsets, rotations) + clip.hips[None, ticks, None]
    return Episodes(offsets, positions, rotations, clip.contacts[None, ticks], np.ones(positions.shape[:2], np.float32))
