"""Reads BVH, plain or gzipped.

A file must be in centimetres and have Ready Player Me's joint names, and zero rotations must be a T-pose facing +Z.
"""

import gzip
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from motion.skeleton import JOINTS, LEG, Array, Motion, euler

# What `parse` raises for a file that is damaged, or is not BVH of the expected kind.
READ_ERRORS = (ValueError, LookupError, StopIteration, OSError, EOFError)


@dataclass(frozen=True)
class Capture:
    """A performance resized to the leg length of the built-in skeleton."""

    motion: Motion
    step: float  # seconds between frames
    performer: str


def files_in(folder: Path) -> list[Path]:
    """The BVH files of a folder, in the order of their names. Exits if there are none."""
    paths = sorted([*folder.glob("*.bvh"), *folder.glob("*.bvh.gz")])
    if not paths:
        raise SystemExit(f"{folder}: no .bvh or .bvh.gz files")
    return paths


def performer(path: Path) -> str:
    """The performer in a file name like KIND-PERFORMER_TRIAL.bvh. A name with no dash or underscore is used whole."""
    return path.name.split(".")[0].split("-", 1)[-1].split("_")[0]


def parse(path: Path) -> tuple[dict[str, Array], Motion, float]:
    """Returns the joints' rest offsets, the motion and the seconds between frames, all in the file's own units."""
    data = path.read_bytes()
    hierarchy, table = (gzip.decompress(data) if path.suffix == ".gz" else data).decode().split("MOTION")
    # The table starts with "Frames: COUNT Frame Time: SECONDS".
    _, frames, _, _, step, *numbers = table.split()
    columns = iter(np.array(numbers, dtype=np.float64).reshape(int(frames), -1).T)

    offsets: dict[str, Array] = {}
    positions: dict[str, Array] = {}
    rotations: dict[str, Rotation] = {}
    ancestors: list[str] = []
    hierarchy = re.sub(r"End Site\s*\{[^}]*\}", "", hierarchy)
    # Each match is either the start of a joint, or the closing brace of one.
    for joint in re.finditer(r"(?:ROOT|JOINT) (\w+)\s*\{\s*OFFSET (.*)\s*CHANNELS \d (.*)|\}", hierarchy):
        name, offset, channels = joint.groups()
        if name is None:
            ancestors.pop()
            continue
        values = {channel: next(columns) for channel in channels.split()}
        angles = {channel[0]: value for channel, value in values.items() if channel.endswith("rotation")}
        local = euler("".join(angles), *angles.values())
        offsets[name] = np.array(offset.split(), dtype=np.float64)
        if ancestors:
            positions[name] = positions[ancestors[-1]] + rotations[ancestors[-1]].apply(offsets[name])
            rotations[name] = rotations[ancestors[-1]] * local
        else:
            positions[name] = np.stack([values[axis + "position"] for axis in "XYZ"], axis=-1)
            rotations[name] = local
        ancestors.append(name)
    if missing := [name for name in JOINTS if name not in offsets]:
        raise ValueError(f"it has no joint named {missing[0]}")
    return offsets, Motion(positions, rotations), float(step)


def read(path: Path) -> Capture:
    """Reads a capture, and resizes it in both space and time to the built-in skeleton."""
    offsets, motion, step = parse(path)
    leg = sum(float(np.linalg.norm(offsets[name])) for name in ("LeftLeg", "LeftFoot", "RightLeg", "RightFoot")) / 2
    # A leg swings like a pendulum, so time scales with the square root of its length. `LEG` is in metres, and `leg` in
    # cm.
    seconds = step * (100 * LEG / leg) ** 0.5
    positions = {name: position * LEG / leg for name, position in motion.positions.items()}
    return Capture(Motion(positions, motion.rotations), seconds, performer(path))
