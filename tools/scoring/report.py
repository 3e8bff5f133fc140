"""The command line of both scorers: their common options, the loop over clips, and the table of results."""

import argparse
import json
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from motion import bvh
from motion.skeleton import Array
from scoring import performance
from scoring.performance import Performance
from scoring.program import ScoringError

# For each figure, its value in every frame in which it is defined.
Samples = dict[str, Array]
Figures = dict[str, float]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program", help="the inhabit program to score")
    parser.add_argument("clips", type=Path, help="a folder of .bvh or .bvh.gz files, as docs/accuracy.md describes")
    parser.add_argument("--trackers", action="store_true", help="also track the hips and both feet")
    parser.add_argument("--each", action="store_true", help="print a row for each clip, not for each activity")
    parser.add_argument("--json", action="store_true", help="print only the overall figures, as JSON")
    return parser


def score_folder(folder: Path, score: Callable[[str, Performance], Samples]) -> dict[str, Samples]:
    """Calls `score` with the name and motion of each clip, in the order of their names. Exits if one fails."""
    results = {}
    for path in bvh.files_in(folder):
        name = path.name.removesuffix(".gz").removesuffix(".bvh")
        if name in results:
            raise SystemExit(f"{folder}: {name} is there both plain and gzipped; keep one")
        try:
            clip = performance.read(path)
        except bvh.READ_ERRORS as error:
            raise SystemExit(f"{path}: not a usable capture: {error}") from error
        try:
            results[name] = score(name, clip)
        except ScoringError as error:
            raise SystemExit(f"{path}: {error}") from error
    return results


def after_warm_up(clip: Performance, seconds: float) -> slice:
    """The frames that are scored: all but the first `seconds`, in which the solver settles."""
    first = round(seconds / clip.step)
    # Jerk, the highest derivative that is measured, needs four frames.
    if len(clip.positions) < first + 4:
        raise ScoringError(f"the clip is too short, since its first {seconds} s are not scored")
    return slice(first, None)


def pool(clips: list[Samples], percentiles: Mapping[str, float]) -> Figures:
    """Each figure over all frames of `clips`: its percentile if it has one, else its mean, and 0 with no frames."""
    figures = {}
    for name in clips[0]:
        values = np.concatenate([clip[name] for clip in clips])
        if len(values) == 0:
            figures[name] = 0.0
        elif name in percentiles:
            figures[name] = float(np.percentile(values, percentiles[name]))
        else:
            figures[name] = float(values.mean())
    return figures


def show(results: dict[str, Samples], summarise: Callable[[list[Samples]], Figures], args: argparse.Namespace) -> None:
    """Prints the results as `--json` and `--each` ask. A clip's activity is its name up to the first hyphen."""
    overall = summarise(list(results.values()))
    if args.json:
        print(json.dumps(overall))
        return
    groups: dict[str, list[Samples]] = {}
    for name, samples in results.items():
        groups.setdefault(name if args.each else name.split("-")[0], []).append(samples)
    print(" " * 20 + "".join(f"{name:>8}" for name in overall))
    for name, group in groups.items():
        _print_row(name, summarise(group))
    _print_row("overall", overall)


def _print_row(label: str, figures: Figures) -> None:
    print(f"{label:20}" + "".join(f"{value:8.2f}" for value in figures.values()))
