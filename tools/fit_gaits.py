"""Fits gait curves to folders of motion capture, averaged over performers, for make_clips.py."""

import argparse
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motion import bvh, curves
from motion.cycles import Cycle, steady_cycles

# The other kinds hold steps too, but with the arms busy.
KINDS = ("crouch", "navigate", "run", "strafe", "turn", "walk", "walk_back")


@dataclass(frozen=True)
class Selection:
    """Which cycles make up a gait."""

    direction: float  # degrees from forward, towards the left
    speed: tuple[float, float]
    period: tuple[float, float]
    hips: tuple[float, float] = (0.72, 0.9)  # above the planted ankle

    def admits(self, cycle: Cycle) -> bool:
        x, _, z = cycle.velocity
        channels = cycle.channels
        hips = channels["hips.y"].mean() - channels["Left.foot.y"].min()
        crosses = self.direction == 90 and (channels["Left.foot.x"] - channels["Right.foot.x"]).min() < 0.03
        return bool(
            abs((np.degrees(np.arctan2(x, z)) - self.direction + 180) % 360 - 180) < 20
            and self.speed[0] < np.hypot(x, z) < self.speed[1]
            and self.period[0] < cycle.period < self.period[1]
            and self.hips[0] < hips < self.hips[1]
            and not crosses
        )


GAITS = {
    "stroll": Selection(0, (0.35, 0.85), (1.0, 1.7)),
    "walk": Selection(0, (1.05, 1.5), (0.95, 1.3)),
    "jog": Selection(0, (1.9, 3.0), (0.6, 0.88)),
    "run": Selection(0, (3.1, 4.4), (0.6, 0.85)),
    "walk_back": Selection(180, (0.6, 1.1), (0.9, 1.5)),
    "run_back": Selection(180, (1.6, 3.1), (0.45, 0.8), hips=(0.7, 0.9)),
    "step_left": Selection(90, (0.35, 0.8), (0.8, 1.4)),
    "crouch_walk": Selection(0, (0.5, 1.1), (0.9, 1.7), hips=(0.5, 0.72)),
}


def fit(cycles: list[Cycle], symmetric: bool) -> curves.Fit:
    counts = Counter(cycle.performer for cycle in cycles)
    # Performers count equally, however long they walked, unless a cycle or two is all there is of them.
    weights = [1 / max(counts[cycle.performer], 3) for cycle in cycles]
    mean = {
        name: np.average([cycle.channels[name] for cycle in cycles], axis=0, weights=weights)
        for name in cycles[0].channels
    }
    fitted = {}
    for name, samples in mean.items():
        if symmetric and name.startswith("Right."):
            continue
        if symmetric and not name.startswith("Left."):
            # The second step mirrors the first.
            sign = -1 if name.endswith((".x", ".yaw", ".roll")) else 1
            samples = (samples + sign * np.roll(samples, len(samples) // 2)) / 2
        digits = 4 if name[-2:] in (".x", ".y", ".z") else 1
        curve = curves.analyse(samples, 5 if ".foot." in name else 2)
        fitted[name] = [round(weight, digits) + 0.0 for weight in curve]
    speed = np.average([np.linalg.norm(cycle.velocity) for cycle in cycles], weights=weights)
    period = np.average([cycle.period for cycle in cycles], weights=weights)
    return curves.Fit(round(float(speed), 3), round(float(period), 3), len(cycles), len(counts), fitted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of KIND-PERFORMER_TRIAL.bvh or .bvh.gz files")
    parser.add_argument("--out", type=Path, default=curves.FITTED)
    arguments = parser.parse_args()

    cycles: list[Cycle] = []
    for folder in arguments.folders:
        paths = [path for path in bvh.files_in(folder) if path.name.split("-")[0] in KINDS]
        if not paths:
            parser.error(f"{folder} holds no captures named like walk-PERFORMER_TRIAL.bvh")
        cycles += [cycle for path in paths for cycle in steady_cycles(bvh.read(path))]

    fits = {}
    for name, selection in GAITS.items():
        chosen = [cycle for cycle in cycles if selection.admits(cycle)]
        if not chosen:
            parser.error(f"no steady cycle of {name} in these folders")
        found = fits[name] = fit(chosen, symmetric=selection.direction != 90)
        print(f"{name}: {found.speed} m/s, {found.period} s, {found.cycles} cycles of {found.performers} performers")
    curves.save(fits, arguments.out)


if __name__ == "__main__":
    main()
