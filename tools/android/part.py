"""A piece of the avatar: a surface with its material, skin weights and morph targets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from android.materials import Material
from android.skeleton import JOINT_INDEX, JOINTS, opposite
from android.surface import Floats, Surface

# From positions to weights: a row per vertex and a column per joint.
Skin = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Part:
    surface: Surface
    material: Material
    skin: Skin
    uvs: Floats | None = None
    # Displacements of the vertices, by target name.
    morphs: Mapping[str, Floats] = field(default_factory=dict)


def rigid(joint: str) -> Skin:
    return lambda positions: np.tile(np.eye(len(JOINTS))[JOINT_INDEX[joint]], (len(positions), 1))


def blend(before: Skin, after: Skin, direction: Floats, start: float, end: float) -> Skin:
    """Eases from one skin to the other as the distance along `direction` goes from `start` to `end`."""

    def weights(positions: Floats) -> Floats:
        fraction = np.clip((positions @ direction - start) / (end - start), 0, 1)[:, None]
        eased = fraction**2 * (3 - 2 * fraction)
        return np.asarray(before(positions) * (1 - eased) + after(positions) * eased)

    return weights


def mirrored(skin: Skin) -> Skin:
    """The right side's skin, from the left's."""
    columns = np.arange(len(JOINTS))
    for name, index in JOINT_INDEX.items():
        if name.startswith("Left"):
            twin = JOINT_INDEX[opposite(name)]
            columns[[index, twin]] = twin, index
    return lambda positions: skin(positions * (-1, 1, 1))[:, columns]


def both_sides(left: list[Part]) -> list[Part]:
    return left + [Part(part.surface.mirrored(), part.material, mirrored(part.skin)) for part in left]
