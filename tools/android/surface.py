"""Smooth forms lofted through cross-sections, and the meshes that are cut from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import CubicSpline, PchipInterpolator

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

# Where a sleeve ends along its form: level, or varying with the angle round it.
Edge = float | Callable[[Floats], Floats]

X, Y, Z = np.eye(3)


@dataclass(frozen=True)
class Surface:
    positions: Floats
    normals: Floats
    triangles: Indices

    def keep(self, chosen: NDArray[np.bool_]) -> "Surface":
        """The chosen triangles alone, shaded as they were in the whole."""
        used, triangles = np.unique(self.triangles[chosen], return_inverse=True)
        return Surface(self.positions[used], self.normals[used], triangles.reshape(-1, 3))

    def mirrored(self) -> "Surface":
        return Surface(self.positions * (-1, 1, 1), self.normals * (-1, 1, 1), self.triangles[:, ::-1])


class Section(NamedTuple):
    """A superellipse at distance `at` along a form's axis, with radii and centre along the form's u and v."""

    at: float
    radius_u: float
    radius_v: float
    centre_u: float = 0.0
    centre_v: float = 0.0
    # 2 is an ellipse; more is squarer.
    power: float = 2.0
    # How much wider in u the section is at +v than at its middle, which makes an egg of it.
    taper: float = 0.0


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))


def turn(sides: int) -> Floats:
    return np.arange(sides, dtype=np.float64) * (2 * np.pi / sides)


def superellipse(angle: Floats, power: Floats | float) -> tuple[Floats, Floats]:
    cos, sin = np.cos(angle), np.sin(angle)
    radius = (np.abs(cos) ** power + np.abs(sin) ** power) ** (-1 / power)
    return radius * cos, radius * sin


def wave(level: float, u: float = 0.0, v: float = 0.0, saddle: float = 0.0) -> Edge:
    """An edge that leans further along the axis towards +u and +v, and by `saddle` at both ends of u."""
    return lambda angle: level + u * np.cos(angle) + v * np.sin(angle) + saddle * np.cos(2 * angle)


def stitch(rings: Floats) -> Surface:
    """Joins rings of points, each running anticlockwise about the way to the next. A ring may shrink to a point."""
    count, sides = rings.shape[:2]
    index = np.arange(count * sides).reshape(count, sides)
    poles = np.ptp(rings, axis=1).max(axis=1) < 1e-6
    index[poles] = index[poles, :1]
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1).reshape(-1, 4)
    points = rings.reshape(-1, 3)
    rising, falling = points[quads[:, 2]] - points[quads[:, 0]], points[quads[:, 3]] - points[quads[:, 1]]

    # Weighting by area keeps a narrow bevel from bending the shading of the broad face beside it.
    normals = np.zeros_like(points)
    np.add.at(normals, quads, np.cross(rising, falling)[:, None])

    # The shorter diagonal follows a slanted edge best, and keeps a symmetric form symmetric.
    split = np.linalg.norm(rising, axis=1) <= np.linalg.norm(falling, axis=1) + 1e-9
    triangles = np.where(split[:, None], quads[:, [0, 1, 2, 0, 2, 3]], quads[:, [0, 1, 3, 1, 2, 3]]).reshape(-1, 3)
    return Surface(points, unit(normals), triangles).keep((triangles != np.roll(triangles, 1, axis=1)).all(axis=1))


class Form:
    """A smooth solid through `sections`, along `axis` from `origin`. Angles run from `u` towards `v`."""

    def __init__(self, origin: ArrayLike, axis: Floats, u: Floats, v: Floats, sections: Sequence[Section]) -> None:
        self._origin = np.asarray(origin, dtype=np.float64)
        self._frame = np.stack([u, v, axis])
        self._handedness = int(np.sign(np.linalg.det(self._frame)))
        table = np.array(sections)
        # Interpolating the squares makes a dome, not a spike, where a radius falls to zero.
        self._squared_radii = CubicSpline(table[:, 0], table[:, 1:3] ** 2)
        self._shape = PchipInterpolator(table[:, 0], table[:, 3:])

    def point(self, at: Floats, angle: Floats) -> Floats:
        at, angle = np.broadcast_arrays(at, angle)
        radius_u, radius_v = np.moveaxis(np.sqrt(np.maximum(self._squared_radii(at), 0)), -1, 0)
        centre_u, centre_v, power, taper = np.moveaxis(self._shape(at), -1, 0)
        u, v = superellipse(angle, power)
        local = np.stack([centre_u + radius_u * u * (1 + taper * v), centre_v + radius_v * v, at], axis=-1)
        return np.asarray(self._origin + local @ self._frame)

    def normal(self, at: Floats, angle: Floats) -> Floats:
        step = 1e-4
        around = self.point(at, angle + step) - self.point(at, angle - step)
        along = self.point(at + step, angle) - self.point(at - step, angle)
        return unit(np.cross(around, along) * self._handedness)

    def tube(self, stations: ArrayLike, sides: int) -> Surface:
        """The bare form, with a ring at each station: for parts that bend, where the joints decide the rings."""
        return self._stitch(self.point(np.asarray(stations, dtype=np.float64)[:, None], turn(sides)))

    def sleeve(
        self, start: Edge, end: Edge, rings: int, sides: int, bevels: tuple[float, float], lift: float = 0.0
    ) -> Surface:
        """A length of the form. An end with a bevel is rounded over and closed; one without is left as cut."""
        angle = turn(sides)
        first, last = _along(start, angle), _along(end, angle)
        at = first + (last - first) * self._spacing(first, last, angle, rings)[:, None]
        points, normals = self.point(at, angle), self.normal(at, angle)
        points += lift * normals
        stack = list(points)
        if bevels[0]:
            stack = [*reversed(_closed_rim(points[0], points[1], normals[0], bevels[0])), *stack]
        if bevels[1]:
            stack += _closed_rim(points[-1], points[-2], normals[-1], bevels[1])
        return self._stitch(np.array(stack))

    def plate(
        self,
        centre: tuple[float, float],
        reach: tuple[float, float],
        lift: float,
        rings: int,
        sides: int,
        power: float = 2.0,
        taper: float = 0.0,
    ) -> Surface:
        """A closed panel raised off the form. `centre` and `reach` are each a distance and an angle."""
        # Unlike `superellipse`, this form of the curve crowds its points into the corners.
        circle = np.stack([np.cos(turn(sides)), np.sin(turn(sides))]).round(12)
        across, along = np.sign(circle) * np.abs(circle) ** (2 / power)
        spread = np.linspace(0, 1, rings + 1)[:, None]
        at = centre[0] + reach[0] * spread * along
        angle = centre[1] + reach[1] * spread * across * (1 + taper * spread * along)
        normals = self.normal(at, angle)
        points = self.point(at, angle) + lift * normals
        shoulder, foot = _rim(points[-1], points[-2], normals[-1], lift * 0.7)
        # The foot is sunk well in, since the mesh beneath is flatter than the form that it samples.
        foot -= normals[-1] * (lift + 0.002)
        return self._stitch(np.array([_middle(foot), foot, shoulder, *points[::-1]]))

    def piping(self, edge: Edge, radius: float, sides: int) -> Surface:
        """A round cord laid along an edge, half sunk in the form."""
        angle = turn(sides)
        at = _along(edge, angle)
        path, normals = self.point(at, angle), self.normal(at, angle)
        onward = _across(path, normals) * -self._handedness
        arc = np.linspace(-2.0, 2.0, 6)[:, None, None]
        return self._stitch(path + radius * (np.cos(arc) * normals + np.sin(arc) * onward))

    def _stitch(self, rings: Floats) -> Surface:
        return stitch(rings[:, :: self._handedness])

    def _spacing(self, first: Floats, last: Floats, angle: Floats, rings: int) -> Floats:
        """Fractions of the way from `first` to `last`, closer together where the outline curves."""
        fraction = (1 - np.cos(np.linspace(0, np.pi, 200))) / 2
        steps = np.diff(self.point(first + (last - first) * fraction[:, None], angle), axis=0)
        lengths = np.linalg.norm(steps, axis=-1)
        bends = np.linalg.norm(np.gradient(unit(steps), axis=0), axis=-1)
        # A chord strays from its arc by length × bend, so equal sums of the root give equal errors.
        cost = np.sqrt(lengths * (bends + 1.5 * lengths)).mean(axis=1)
        total = np.concatenate([[0], np.cumsum(cost)])
        return np.asarray(np.interp(np.linspace(0, total[-1], rings), total, fraction))


def ball(centre: Floats, radius: float, axis: Floats, rings: int, sides: int) -> Surface:
    latitudes = np.linspace(-np.pi / 2, np.pi / 2, rings)
    return lathe(centre, axis, [(radius * np.cos(at), radius * np.sin(at)) for at in latitudes], sides)


def lathe(centre: ArrayLike, axis: Floats, profile: Sequence[tuple[float, float]], sides: int) -> Surface:
    """Turns a profile of (radius, height), listed from the outside in, about an axis that is not upright."""
    angle = turn(sides)[:, None]
    level = unit(np.cross(Y, axis))
    circle = np.cos(angle) * level + np.sin(angle) * np.cross(axis, level)
    return stitch(np.array([np.asarray(centre) + radius * circle + height * axis for radius, height in profile]))


def _along(edge: Edge, angle: Floats) -> Floats:
    return edge(angle) if callable(edge) else np.full_like(angle, edge)


def _across(loop: Floats, normals: Floats) -> Floats:
    """The direction in the surface at right angles to a loop on it."""
    return unit(np.cross(np.roll(loop, -1, axis=0) - np.roll(loop, 1, axis=0), normals))


def _rim(edge: Floats, behind: Floats, normals: Floats, bevel: float) -> list[Floats]:
    """Two rings that carry a surface over its edge in a quarter round."""
    across = _across(edge, normals)
    onward = across * np.sign(np.sum(across * (edge - behind)))
    return [edge + bevel * (0.7 * onward - 0.3 * normals), edge + bevel * (onward - 1.1 * normals)]


def _closed_rim(edge: Floats, behind: Floats, normals: Floats, bevel: float) -> list[Floats]:
    shoulder, foot = _rim(edge, behind, normals, bevel)
    return [shoulder, foot, _middle(foot)]


def _middle(ring: Floats) -> Floats:
    """The ring shrunk to a point, which closes it when stitched."""
    return np.broadcast_to(ring.mean(axis=0), ring.shape)
