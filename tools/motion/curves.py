"""Periodic curves as short Fourier series, and the file that holds the fitted ones."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from motion.skeleton import Array

FITTED = Path(__file__).with_name("gaits.json")


@dataclass(frozen=True)
class Fit:
    """An average cycle. A curve is its mean, then a cosine and a sine weight for each harmonic."""

    speed: float
    period: float
    cycles: int
    performers: int
    curves: dict[str, list[float]]


def analyse(samples: Array, harmonics: int) -> list[float]:
    spectrum = np.fft.rfft(samples)[: harmonics + 1] / len(samples)
    return [
        float(spectrum[0].real),
        *(float(part) for term in spectrum[1:] for part in (2 * term.real, -2 * term.imag)),
    ]


def evaluate(curve: list[float], phase: Array) -> Array:
    angles = 2 * np.pi * phase[:, None] * np.arange(1, len(curve) // 2 + 1)
    result: Array = curve[0] + np.cos(angles) @ curve[1::2] + np.sin(angles) @ curve[2::2]
    return result


def save(fits: dict[str, Fit], path: Path) -> None:
    """One curve a line, so that a refit gives a readable diff."""
    blocks = []
    for name, fit in fits.items():
        facts = json.dumps({key: value for key, value in vars(fit).items() if key != "curves"})[1:-1]
        lines = (f' "{channel}":{json.dumps(curve, separators=(",", ":"))}' for channel, curve in fit.curves.items())
        blocks.append(f'"{name}": {{{facts}, "curves": {{\n' + ",\n".join(lines) + "\n}}")
    path.write_text("{\n" + ",\n".join(blocks) + "\n}\n")


def load() -> dict[str, Fit]:
    return {name: Fit(**fit) for name, fit in json.loads(FITTED.read_text()).items()}
