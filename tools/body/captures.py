"""Reads motion capture into clips of one frame rate and one size, and labels their foot contacts and supports."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.spatial.transform import Rotation

from body import rig, supports
from body.rig import Floats
from motion import bvh

# The frames a second to which every capture is resampled.
RATE = 60


@dataclass(frozen=True)
class Clip:
    """One capture, on a body that has been resized to `rig.HEAD_HEIGHT`."""

    kind: str  # the activity, such as "walk"
    performer: str
    captured_rate: float  # the file's own frames a second
    offsets: Floats  # joints x 3
    hips: Floats  # frames x 3: the position of the hips
    rotations: Floats  # frames x joints x 3 x 3, in the world
    lowest_sole: Floats  # frames: the least of `rig.sole_heights`
    supports: rig.Indices  # frames: one of the labels in `supports`
    contacts: Floats  # frames x `rig.SOLES`: 1 where planted, and 0 where free
    holdable_frames: rig.Indices  # the frames whose pose a person could hold still

    @property
    def seconds(self) -> float:
        return (len(self.hips) - 1) / RATE


def _speed(positions: Floats) -> Floats:
    """The smoothed speed, in metres a second, of positions that are frames x ... x 3."""
    speed: Floats = np.linalg.norm(gaussian_filter1d(positions, 1.5, axis=0, order=1, mode="nearest"), axis=-1) * RATE
    return speed


def label(kind: str, performer: str, captured_rate: float, offsets: Floats, hips: Floats, rotations: Floats) -> Clip:
    """Makes a clip from its motion. A sole is labelled as planted where it is both slow and near the ground."""
    positions = rig.from_hips(offsets[None], rotations[None])[0] + hips[:, None]
    heights = rig.sole_heights(offsets, positions)
    lowest_sole = heights.min(-1)
    # The ground may be a step, so it is taken as the lowest that the feet get within 0.7 s. No jump lasts that long.
    ground = np.maximum(minimum_filter1d(lowest_sole, round(0.7 * RATE)), 0)
    # Retargeted feet slide more the faster the body goes, so a share of the body's speed is allowed for.
    slip = _speed(positions[:, rig.SOLES]) - 0.12 * _speed(hips)[:, None]
    contacts = rig.smoothstep(0.3, 0.12, slip) * rig.smoothstep(0.09, 0.05, heights - ground[:, None])
    both_planted = contacts.reshape(-1, 2, 2).max(-1).min(-1) > 0.9
    holdable_frames = np.flatnonzero(both_planted & (_speed(positions[:, rig.HEAD]) < 0.12) & (_speed(hips) < 0.1))
    support = supports.label(positions, _speed(hips))
    return Clip(
        kind, performer, captured_rate, offsets, hips, rotations, lowest_sole, support, contacts, holdable_frames
    )


def _with_upright_back(offsets: Floats, rotations: Floats) -> tuple[Floats, Floats]:
    """Gives the same motion a rest pose in which the head is straight above the waist.

    The rest poses of captures lean by up to 10°. Without this, one rotation would be a different lean for each
    performer. `src/body/learned/retarget.rs` likewise takes a slight lean out of an avatar.
    """
    rest = rig.rest(offsets)
    turn, _ = Rotation.align_vectors([0, 1, 0], rest[rig.HEAD] - rest[rig.BACK[0]])
    upright = turn.as_matrix().astype(np.float32)
    on_back = np.isin(rig.PARENTS, rig.BACK)
    rotations[:, rig.BACK] = rotations[:, rig.BACK] @ upright.T
    return np.where(on_back[:, None], offsets @ upright.T, offsets), rotations


def read(path: Path) -> Clip:
    """Reads one BVH file, which is named like KIND-PERFORMER_TRIAL.bvh."""
    offsets_by_name, motion, frame_seconds = bvh.parse(path)
    offsets = np.array([offsets_by_name[name] for name in rig.NAMES], np.float32)
    scale = rig.HEAD_HEIGHT / float(rig.rest(offsets)[rig.HEAD, 1])
    times = np.arange(len(motion.positions["Hips"])) * frame_seconds
    new_times = np.arange(0, times[-1], 1 / RATE)
    matrices = np.stack([motion.rotations[name].as_matrix() for name in rig.NAMES], axis=1)
    hips, rotations = (
        np.ascontiguousarray(make_interp_spline(times, values)(new_times), np.float32)
        for values in (motion.positions["Hips"] * scale, matrices)
    )
    offsets, rotations = _with_upright_back(offsets * scale, rotations)
    return label(path.name.split("-")[0], bvh.performer(path), 1 / frame_seconds, offsets, hips, rotations)


def read_folders(folders: list[Path]) -> list[Clip]:
    """Reads every BVH file in `folders`. Exits with a message if one cannot be used."""
    clips = []
    for folder in folders:
        for path in bvh.files_in(folder):
            try:
                clips.append(read(path))
            except bvh.READ_ERRORS as error:
                raise SystemExit(f"{path}: not a usable capture: {error}") from error
    return clips
