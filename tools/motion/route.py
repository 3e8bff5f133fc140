"""Where the demo's person stands and faces over time."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from motion.skeleton import Array

# Rounds every start, stop and corner over roughly one step.
SMOOTHING_SECONDS = 0.17


@dataclass(frozen=True)
class Track:
    """A route, sampled at even times."""

    time: Array  # seconds
    position: Array  # frames x 3, on the floor
    heading: Array  # degrees about +Y from facing +Z, which do not wrap round


class Route:
    """Builds a route from moves at steady speeds. Each move's method returns the time at which that move ends."""

    def __init__(self, x: float, z: float, heading: float) -> None:
        # Each key is a time, an X, a Z and a heading.
        self._keys = [np.array([0.0, x, z, heading])]

    def wait(self, seconds: float) -> float:
        return self._append(seconds, 0.0, 0.0, 0.0)

    def turn(self, degrees: float, seconds: float) -> float:
        """Turns on the spot. A positive angle is to the left."""
        return self._append(seconds, 0.0, 0.0, degrees)

    def move(self, x: float, z: float, speed: float) -> float:
        """Goes to a point in a straight line, keeping the heading."""
        dx, dz = np.array([x, z]) - self._keys[-1][1:3]
        return self._append(float(np.hypot(dx, dz)) / speed, dx, dz, 0.0)

    def arc(self, degrees: float, radius: float, speed: float) -> float:
        """Goes forwards along a circle, in short straight pieces. A positive angle is to the left."""
        pieces = 24
        chord = 2 * radius * np.sin(np.radians(abs(degrees)) / pieces / 2)
        for _ in range(pieces):
            along = np.radians(self._keys[-1][3] + degrees / pieces / 2)
            self._append(chord / speed, chord * np.sin(along), chord * np.cos(along), degrees / pieces)
        return float(self._keys[-1][0])

    def sample(self, rate: int) -> Track:
        """The route at `rate` frames a second, with its corners smoothed."""
        keys = np.array(self._keys)
        time = np.arange(round(keys[-1, 0] * rate) + 1) / rate
        x, z, heading = (
            gaussian_filter1d(np.interp(time, keys[:, 0], values), SMOOTHING_SECONDS * rate, mode="nearest")
            for values in keys.T[1:]
        )
        return Track(time, np.stack([x, np.zeros_like(x), z], axis=-1), heading)

    def _append(self, seconds: float, dx: float, dz: float, degrees: float) -> float:
        self._keys.append(self._keys[-1] + [seconds, dx, dz, degrees])
        return float(self._keys[-1][0])
