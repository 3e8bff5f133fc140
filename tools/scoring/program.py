"""Runs `inhabit solve`, and reads the body that it writes."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motion.skeleton import Array
from scoring.devices import POSE_COLUMNS

# VRM's names for the joints of `rig.NAMES`, in the same order. A solved body's columns have these names.
BONES = [
    *("hips", "spine", "chest", "upperChest", "neck", "head"),
    *(side + bone for side in ("left", "right") for bone in ("Shoulder", "UpperArm", "LowerArm", "Hand")),
    *(side + bone for side in ("left", "right") for bone in ("UpperLeg", "LowerLeg", "Foot", "Toes")),
]


class ScoringError(Exception):
    """The program failed, or wrote a body that cannot be scored."""


@dataclass(frozen=True)
class SolvedBody:
    """The CSV that `solve` wrote."""

    header: list[str]
    table: Array  # frames x columns

    def positions(self, bones: Sequence[str] = BONES) -> Array:
        """Frames x bones x 3, in metres."""
        return self._cells(bones, POSE_COLUMNS[:3])

    def quaternions(self) -> Array:
        """Frames x `BONES` x 4."""
        return self._cells(BONES, POSE_COLUMNS[3:])

    def _cells(self, bones: Sequence[str], suffixes: Sequence[str]) -> Array:
        if missing := [bone for bone in bones if f"{bone}_x" not in self.header]:
            raise ScoringError(f"the avatar has no {missing[0]} bone")
        return self.table[:, [[self.header.index(f"{bone}_{suffix}") for suffix in suffixes] for bone in bones]]


def run(program: str, *arguments: str | Path) -> str:
    """The standard output of a command that must succeed."""
    try:
        result = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        raise ScoringError(f"cannot run {program}: {error.strerror}") from error
    if result.returncode:
        raise ScoringError(f"{arguments[0]} failed: {result.stderr.strip()[-300:]}")
    return result.stdout


def solve(program: str, avatar: Path, take_lines: list[str], scene: str, folder: Path) -> SolvedBody:
    """Solves a take, and leaves `take.csv`, `scene.toml` and `body.csv` in `folder`."""
    take_path, scene_path, body_path = (folder / name for name in ("take.csv", "scene.toml", "body.csv"))
    take_path.write_text("\n".join(take_lines) + "\n", encoding="utf-8")
    scene_path.write_text(scene, encoding="utf-8")
    body_path.unlink(missing_ok=True)
    run(program, "solve", take_path, "--avatar", avatar, "--scene", scene_path, "--out", body_path)

    header, *rows = _without_comments(body_path.read_text(encoding="utf-8").splitlines())
    table = np.loadtxt(rows, delimiter=",", ndmin=2)
    frames = len(_without_comments(take_lines)) - 1
    if len(table) != frames or not np.isfinite(table).all():
        raise ScoringError(f"the solved body should have {frames} rows of finite numbers")
    return SolvedBody(header.split(","), table)


def _without_comments(lines: list[str]) -> list[str]:
    return [line for line in lines if not line.startswith("#")]
