"""Periodic curves as short Fourier series, and the file `gaits.json`, which holds the fitted ones.

A curve is a list of numbers: its mean, and then the weights of a cosine and a sine for each harmonic.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motion.skeleton import Array

FITTED = Path(__file__).with_name("gaits.json")


@dataclass(frozen=True)
class Fit:
    """The average of many captured cycles of one gait."""

    speed: float  # metres a second
    period: float  # seconds
    cycles: int  # how many cycles were averaged
    performers: int  # how many people they came from
    curves: dict[str, list[float]]  # by the name of a channel of `motion.pose`


def analyse(samples: Array, harmonics: int) -> list[float]:
    """The curve that best fits `samples`, which are evenly spaced over one cycle."""
    spectrum = np.fft.rfft(samples)[: harmonics + 1] / len(samples)
    return [
        float(spectrum[0].real),
        *(float(part) for term in spectrum[1:] for part in (2 * term.real, -2 * term.imag)),
    ]


def evaluate(curve: list[float], phase: Array) -> Array:
    """The curve's value at each phase."""
    angles = 2 * np.pi * phase[:, None] * np.arange(1, len(curve) // 2 + 1)
    result: Array = curve[0] + np.cos(angles) @ curve[1::2] + np.sin(angles) @ curve[2::2]
    return result


def save(fits: dict[str, Fit], path: Path) -> None:
    """Writes the fits as JSON with one curve on each line, so that fitting again gives a readable diff."""
    blocks = []
    for name, fit in fits.items():
        facts = json.dumps({key: value for key, value in vars(fit).items() if key != "curves"})[1:-1]
        lines = (f' "{channel}":{json.dumps(curve, separators=(",", ":"))}' for channel, curve in fit.curves.items())
        blocks.append(f'"{name}": {{{facts}, "curves": {{\n' + ",\n".join(lines) + "\n}}")
    path.write_text("{\n" + ",\n".join(blocks) + "\n}\n")


def load() -> dict[str, Fit]:
    """The fits in `gaits.json`, by the name of their gait."""
    return {name: Fit(**fit) for name, fit in json.loads(FITTED.read_text()).items()}
