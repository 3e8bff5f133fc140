"""Data augmentation: draws episodes from clips, varied in the ways that wearers differ from performers."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from body import rig, scripted, seated, skeletons
from body.captures import RATE, Clip
from body.features import TICK_SECONDS
from body.rig import Floats, Indices
from motion.skeleton import SIDES, Array, euler

# The shares of all episodes that come from the two kinds of generated clip.
GENERATED_SHARES = {scripted.KIND: 0.22, seated.KIND: 0.015}
ABOVE_HIPS = rig.joints("Spine", "Spine1", "Spine2", "Neck", "Head") + rig.ARMS


@dataclass(frozen=True)
class Episodes:
    """A batch of episodes of equal length. Positions and rotations are in the world."""

    offsets: Floats  # rows x joints x 3
    positions: Floats  # rows x ticks x joints x 3
    rotations: Floats  # rows x ticks x joints x 3 x 3
    contacts: Floats  # rows x ticks x `rig.SOLES`, from 0 to 1
    supports: Indices  # rows x ticks: one of the labels in `supports`
    sag: Floats  # rows x ticks: how far a relaxed spine has let the upper body's devices sink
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


def _clip_weights(clips: list[Clip]) -> Array:
    """Each clip's chance of being drawn."""
    kinds = np.array([clip.kind for clip in clips])
    # Counting captured frames favours the original captures, which have the highest rates.
    weights: Array = np.array([clip.seconds * clip.captured_rate for clip in clips])
    # Dividing by a power of each group's total gives the rarer activities and performers a larger share.
    for groups in (kinds, np.array([clip.performer for clip in clips])):
        for group in set(groups):
            weights[groups == group] /= weights[groups == group].sum() ** 0.3
    # Wearers have little room, so a clip counts for less the further it travels.
    travel_speeds = np.array([np.linalg.norm(np.diff(clip.hips[::30], axis=0), axis=-1).mean() * 2 for clip in clips])
    weights *= 1 - 0.6 * rig.smoothstep(0.2, 0.7, travel_speeds)

    is_captured = ~np.isin(kinds, list(GENERATED_SHARES))
    weights[is_captured] *= (1 - sum(GENERATED_SHARES.values())) / weights[is_captured].sum()
    for kind, share in GENERATED_SHARES.items():
        weights[kinds == kind] = share / max((kinds == kind).sum(), 1)
    weights /= weights.sum()
    return weights


class EpisodeSource:
    """Draws augmented episodes from clips."""

    def __init__(self, clips: list[Clip], random: np.random.Generator) -> None:
        self.clips = clips
        self.random = random
        self.weights = _clip_weights(clips)
        # A clip is more likely to lend its arms the more they move.
        arm_speeds = np.array(
            [np.abs(np.diff(clip.rotations[::6, rig.joints("ForeArm")], axis=0)).mean() for clip in clips]
        )
        self.arm_donor_weights: Array = self.weights * arm_speeds / (self.weights @ arm_speeds)
        self.skeletons = list({clip.performer: clip.offsets for clip in clips}.values())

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
        liveliness = random.uniform(0.3, 1.2) * random.choice([1, 2], p=[0.75, 0.25])
        look = smooth_noise(shape, random.uniform(4, 14), random)[0] * [12, 20, 4] * liveliness
        rotations[:, rig.HEAD] = rotations[:, rig.HEAD] @ rotation_matrices(look)
        sway = smooth_noise(shape, random.uniform(2.5, 10), random)[0] * [3, 8, 3] * random.uniform(0, 1.5)
        # Half of the sway bends the lowest joint of the spine, and half the next.
        half_sway = rotations[:, rig.CHEST] @ rotation_matrices(sway / 2) @ rotations[:, rig.CHEST].swapaxes(-1, -2)
        rotations[:, ABOVE_HIPS] = half_sway[:, None] @ rotations[:, ABOVE_HIPS]
        rotations[:, ABOVE_HIPS[1:]] = half_sway[:, None] @ rotations[:, ABOVE_HIPS[1:]]

    def _draw_one(self, clip: Clip, ticks: int) -> dict[str, np.ndarray]:
        """One episode, as arrays that are named after the fields of `Clip` and `Episodes`."""
        random = self.random
        is_scripted = clip.kind == scripted.KIND
        frames = _timeline(clip, ticks, random)
        skeleton = clip.offsets if random.random() < 0.4 else self.skeletons[random.integers(len(self.skeletons))]
        offsets = skeletons.varied(skeleton, random)
        scale = skeletons.leg_length(offsets) / skeletons.leg_length(clip.offsets)
        hips = _interpolate(clip.hips, frames) * scale
        rotations = _interpolate(clip.rotations, frames)
        contacts = _interpolate(clip.contacts, frames)
        # One draw decides both augmentations, so that some episodes have the two together.
        restless = random.random() / (2 if is_scripted else 1)
        if restless < 0.13:
            self._borrow_arms(rotations)
        if 0.05 < restless < 0.26:
            self._fidget(rotations)
        # Half of the episodes are mirrored.
        if random.random() < 0.5:
            offsets = offsets[rig.OPPOSITES] * rig.MIRROR_X
            hips = hips * rig.MIRROR_X
            contacts = contacts[:, [2, 3, 0, 1]]
            rotations = rotations[:, rig.OPPOSITES] * np.outer(rig.MIRROR_X, rig.MIRROR_X)
        # Captured performers relax by themselves. A scripted one does so at some moment, within a second or two.
        full_sag = random.uniform(0, 0.032) if is_scripted and random.random() < 0.6 else 0.0
        sag = full_sag * rig.smoothstep(-15, 15, np.arange(ticks, dtype=np.float32) - random.uniform(-0.5, 0.8) * ticks)
        return {
            "offsets": offsets,
            "hips": hips,
            "lowest_sole": _interpolate(clip.lowest_sole, frames) * scale,
            "rotations": rotations,
            "contacts": contacts,
            "supports": clip.supports[np.clip(frames, 0, len(clip.hips) - 1).astype(np.intp)],
            "sag": sag,
            "valid": (frames < len(clip.hips) - 1).astype(np.float32),
        }

    def draw(self, clip_indices: Indices, rows: int, ticks: int) -> Episodes:
        """Draws `rows` episodes of `ticks` each from the clips at `clip_indices`."""
        chosen = self.random.choice(clip_indices, rows, p=self.weights[clip_indices] / self.weights[clip_indices].sum())
        drawn = [self._draw_one(self.clips[index], ticks) for index in chosen]
        arrays = {name: np.stack([episode[name] for episode in drawn]) for name in drawn[0]}
        hips = arrays.pop("hips")
        positions = rig.from_hips(arrays["offsets"], arrays["rotations"]) + hips[:, :, None]

        # On another skeleton the feet would slide and miss the floor. So the whole body is shifted: horizontally, to
        # cancel the slip of the planted soles, and vertically, to put the lowest sole back at its captured height.
        planted = np.minimum(arrays["contacts"][:, 1:], arrays["contacts"][:, :-1])[..., None] ** 2
        slip = (np.diff(positions[:, :, rig.SOLES], axis=1) * planted).sum(2) / np.maximum(planted.sum(2), 1)
        shift = np.zeros_like(hips)
        shift[:, 1:] = -slip.cumsum(1)
        shift[..., 1] = arrays.pop("lowest_sole") - rig.sole_heights(arrays["offsets"], positions).min(-1)
        positions += gaussian_filter1d(shift, 1.2, axis=1, mode="nearest")[:, :, None]
        return Episodes(positions=positions, **arrays)


def with_lost_arms_hanging(episodes: Episodes, wrists_present: Floats) -> Episodes:
    """Lets each raised arm hang while its controller is lost, so that the network learns to drop an untracked arm.

    `wrists_present` is rows x ticks x 2, of 1 or 0. An arm that is low anyway keeps its swing.
    """
    rotations = episodes.rotations.copy()
    positions = episodes.positions.copy()
    for index, (side, sign) in enumerate(SIDES.items()):
        shoulder, elbow, wrist = rig.joints(side + "Arm", side + "ForeArm", side + "Hand")
        upper = euler("Z", -sign * 83.0)
        hanging = np.stack([upper.as_matrix(), (upper * euler("Y", -sign * 14.0)).as_matrix()]).astype(np.float32)
        for row in np.flatnonzero(wrists_present[..., index].min(1) == 0):
            lost = np.flatnonzero(wrists_present[row, :, index] == 0)
            chest = rotations[row, lost, rig.CHEST]
            forearm_downness = -sign * (chest[..., 1] * rotations[row, lost, elbow, :, 0]).sum(-1)
            if forearm_downness.min() > 0.6:
                continue
            for bone, end, in_chest in zip((shoulder, elbow), (elbow, wrist), hanging, strict=True):
                rotations[row, lost, bone] = chest @ in_chest
                positions[row, lost, end] = positions[row, lost, bone] + chest @ in_chest @ episodes.offsets[row, end]
    return replace(episodes, rotations=rotations, positions=positions)


def as_captured(clip: Clip) -> Episodes:
    """The whole of a clip as one episode, with no augmentation."""
    ticks = slice(None, None, round(RATE * TICK_SECONDS))
    offsets = clip.offsets[None]
    rotations = clip.rotations[None, ticks]
    positions = rig.from_hips(offsets, rotations) + clip.hips[None, ticks, None]
    valid = np.ones(positions.shape[:2], np.float32)
    contacts = clip.contacts[None, ticks]
    return Episodes(offsets, positions, rotations, contacts, clip.supports[None, ticks], 0 * valid, valid)
