"""Motion capture at one rate and one size, with its foot contacts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from body import rig
from body.rig import Floats
from motion import bvh

RATE = 60


@dataclass(frozen=True)
class Clip:
    kind: str
    performer: str
    captured_rate: float
    offsets: Floats  # joints x 3
    hips: Floats  # frames x 3
    rotations: Floats  # frames x joints x 3 x 3, in the world
    lowest: Floats  # frames: the height of the lowest sole
    contacts: Floats  # frames x soles, from 0 to 1
    restful: rig.Indices  # the frames that a person could hold

    @property
    def seconds(self) -> float:
        return (len(self.hips) - 1) / RATE


def _speed(positions: Floats) -> Floats:
    speed: Floats = np.linalg.norm(gaussian_filter1d(positions, 1.5, axis=0, order=1, mode="nearest"), axis=-1) * RATE
    return speed


def label(kind: str, performer: str, captured_rate: float, offsets: Floats, hips: Floats, rotations: Floats) -> Clip:
    positions = rig.from_hips(offsets[None], rotations[None])[0] + hips[:, None]
    heights = rig.sole_heights(offsets, positions)
    lowest = heights.min(-1)
    # On a step the ground is where the feet stay, which the top of a jump is not.
    ground = np.maximum(minimum_filter1d(lowest, round(0.7 * RATE)), 0)
    # Retargeted feet drift, the more the faster the body goes.
    slip = _speed(positions[:, rig.SOLES]) - 0.12 * _speed(hips)[:, None]
    contacts = rig.smoothstep(0.3, 0.12, slip) * rig.smoothstep(0.09, 0.05, heights - ground[:, None])
    planted = contacts.reshape(-1, 2, 2).max(-1).min(-1) > 0.9
    restful = np.flatnonzero(planted & (_speed(positions[:, rig.HEAD]) < 0.12) & (_speed(hips) < 0.1))
    return Clip(kind, performer, captured_rate, offsets, hips, rotations, lowest, contacts, restful)


def read(path: Path) -> Clip:
    named, motion, step = bvh.parse(path)
    offsets = np.array([named[name] for name in rig.NAMES], np.float32)
    scale = rig.HEAD_HEIGHT / float(rig.rest(offsets)[rig.HEAD, 1])
    times = np.arange(len(motion.positions["Hips"])) * step
    wanted = np.arange(0, times[-1], 1 / RATE)
    matrices = np.stack([motion.rotations[name].as_matrix() for name in rig.NAMES], axis=1)
    hips, rotations = (
        np.ascontiguousarray(make_interp_spline(times, values)(wanted), np.float32)
        for values in (motion.positions["Hips"] * scale, matrices)
    )
    return label(path.name.split("-")[0], bvh.performer(path), 1 / step, offsets * scale, hips, rotations)


def read_folders(folders: list[Path]) -> list[Clip]:
    clips = []
    for folder in folders:
        for path in bvh.files_in(folder):
            try:
                clips.append(read(path))
            except bvh.READ_ERRORS as error:
                raise SystemExit(f"{path}: not a usable capture: {error}") from error
    return clips
