"""The flat screen and what it shows: textured eyes, and lids, brows and a mouth that morph.

A blink draws screen-coloured lids over the eye, and the brow rides down on the upper one to become the closed eye.
"""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image

from android.materials import GLOW_SRGB, Material
from android.part import Part, rigid
from android.skeleton import EYE_X, EYE_Y
from android.surface import Floats, Surface, Z, superellipse, turn

SCREEN_Z = 0.1
_SCREEN_CENTRE_Y = 1.613
_SCREEN_RADII, _SCREEN_POWER = (0.105, 0.083), 3.2
# Layers nearer than this would fight in the depth buffer.
_LAYER_GAP = 0.0016

# The eye texture's side in metres, which sets how far a shift of the UVs moves the eyes.
_TEXTURE_SPAN = 0.15
_TEXTURE_PIXELS = 512
_EYE_RADII = (0.022, 0.0275)
_MOUTH_Y = 1.562


class Mouth(NamedTuple):
    half_width: float
    # How far the middle of each lip is from the line between them.
    upper: float
    lower: float
    # How far the corners are above the middle.
    smile: float


_RESTING_MOUTH = Mouth(0.02, 0.0021, 0.0021, 0.006)
_MOUTHS = {
    "mouthOpen": Mouth(0.02, 0.007, 0.016, 0.004),
    "mouthSmile": Mouth(0.031, 0.0005, 0.009, 0.012),
    "viseme_aa": Mouth(0.02, 0.01, 0.018, 0.002),
    "viseme_E": Mouth(0.026, 0.006, 0.01, 0.004),
    "viseme_I": Mouth(0.03, 0.0035, 0.0055, 0.004),
    "viseme_O": Mouth(0.013, 0.012, 0.015, 0),
    "viseme_U": Mouth(0.008, 0.007, 0.008, 0),
}
MORPH_NAMES = ("eyeBlinkLeft", "eyeBlinkRight", *_MOUTHS)


def face() -> list[Part]:
    return [*_screen(), *_blink("eyeBlinkLeft", 1), *_blink("eyeBlinkRight", -1), _mouth()]


def screen_outline(angle: Floats, margin: float = 0.0) -> tuple[Floats, Floats]:
    x, y = superellipse(angle, _SCREEN_POWER)
    return x * (_SCREEN_RADII[0] + margin), _SCREEN_CENTRE_Y + y * (_SCREEN_RADII[1] + margin)


def eye_texture() -> bytes:
    """Both eyes as a PNG of emitted light. Its border is black, so clamping extends it over the rest of the screen."""
    metres = ((np.arange(_TEXTURE_PIXELS) + 0.5) / _TEXTURE_PIXELS - 0.5) * _TEXTURE_SPAN
    across, y = np.meshgrid(metres, -metres)
    x = across - np.sign(across) * EYE_X

    def oval(centre_x: Floats | float, centre_y: float, radii: tuple[float, float], power: float = 2.0) -> Floats:
        reach = (np.abs((x - centre_x) / radii[0]) ** power + np.abs((y - centre_y) / radii[1]) ** power) ** (1 / power)
        return np.asarray(np.clip((1 - reach) * radii[0] / 0.0006 + 0.5, 0, 1)[..., None])

    def fade(top: tuple[int, int, int], bottom: tuple[int, int, int], radius: float) -> Floats:
        height = np.clip(0.5 + y / (2 * radius), 0, 1)[..., None]
        return np.asarray(np.array(top) * height + np.array(bottom) * (1 - height))

    # Pupils set slightly inwards meet the viewer's eye; parallel ones stare past it.
    inwards = -np.sign(across) * 0.0012
    white = np.full(3, 255.0)
    image = np.zeros((_TEXTURE_PIXELS, _TEXTURE_PIXELS, 3))
    for cover, colour in (
        (oval(0, 0, _EYE_RADII, 2.25), fade((70, 200, 255), (170, 250, 255), _EYE_RADII[1])),
        (oval(inwards, 0.0005, (0.0158, 0.0208), 2.15), fade((4, 14, 44), (14, 70, 140), 0.0208)),
        (oval(inwards + 0.0055, 0.0095, (0.0052, 0.0056)), white),
        (oval(inwards - 0.005, -0.0085, (0.0022, 0.0022)), np.array(GLOW_SRGB, dtype=np.float64)),
    ):
        image += (colour - image) * cover
    png = io.BytesIO()
    Image.fromarray(image.round().astype(np.uint8)).save(png, "PNG", optimize=True)
    return png.getvalue()


def _screen() -> list[Part]:
    """Two coplanar patches that share an edge: the eyes' above, and plain glass behind the mouth."""
    points = _on_layer(*screen_outline(turn(48)), 0)
    below = points[:, 1] < _MOUTH_Y + 0.002
    seam = np.roll(below, 1) | np.roll(below, -1)
    upper = np.roll(points, -np.flatnonzero(below)[-1] - 1, axis=0)[: np.count_nonzero(~below)]
    uvs = 0.5 + (upper[:, :2] - (0, EYE_Y)) * (1, -1) / _TEXTURE_SPAN
    return [
        Part(_fan(upper), Material.EYES, rigid("Head"), uvs),
        Part(_fan(points[seam]), Material.SCREEN, rigid("Head")),
    ]


def _blink(name: str, side: int) -> list[Part]:
    # The lids are wide and tall enough to cover the eye wherever it looks.
    x = np.linspace(0, 0.094, 11)
    sag = np.minimum(((x - EYE_X) / 0.022) ** 2, 1.5)
    top, bottom = np.full_like(x, EYE_Y + 0.047), np.full_like(x, EYE_Y - 0.042)
    closed = EYE_Y - 0.012 + 0.007 * sag
    lids = [
        (_strip(x, top - 0.004, top, 1), _strip(x, closed, top, 1)),
        (_strip(x, bottom, bottom + 0.001, 1), _strip(x, bottom, closed, 1)),
    ]
    brow = _stroke(EYE_X + 0.002, EYE_Y + 0.044, Mouth(0.014, 0.0018, 0.0018, -0.004))
    lashes = _stroke(EYE_X, EYE_Y - 0.012, Mouth(0.022, 0.0026, 0.0026, 0.007))
    parts = []
    for (rest, shut), material in [*((lid, Material.SCREEN) for lid in lids), ((brow, lashes), Material.GLOW)]:
        moves = (shut.positions - rest.positions) * (side, 1, 1)
        parts.append(Part(rest if side > 0 else rest.mirrored(), material, rigid("Head"), morphs={name: moves}))
    return parts


def _mouth() -> Part:
    rest = _stroke(0, _MOUTH_Y, _RESTING_MOUTH)
    morphs = {name: _stroke(0, _MOUTH_Y, shape).positions - rest.positions for name, shape in _MOUTHS.items()}
    return Part(rest, Material.GLOW, rigid("Head"), morphs=morphs)


def _stroke(x: float, y: float, shape: Mouth) -> Surface:
    """A curved shape with round ends, on the top layer."""
    along = -np.cos(np.linspace(0, np.pi, 17))
    # A thin line keeps its weight to the ends, while an open mouth is an oval.
    power = np.interp(shape.upper + shape.lower, (0.005, 0.014), (7, 2))
    fullness = np.sqrt(1 - np.abs(along) ** power).clip(0.02)
    middle = y + shape.smile * along**2
    return _strip(x + shape.half_width * along, middle - shape.lower * fullness, middle + shape.upper * fullness, 2)


def _strip(x: Floats, bottom: Floats, top: Floats, layer: int) -> Surface:
    points = np.stack([_on_layer(x, bottom, layer), _on_layer(x, top, layer)], axis=1).reshape(-1, 3)
    triangles = 2 * np.arange(len(x) - 1)[:, None] + np.array([0, 2, 3, 0, 3, 1])
    return Surface(points, np.tile(Z, (len(points), 1)), triangles.reshape(-1, 3))


def _fan(points: Floats) -> Surface:
    triangles = np.array([(0, i, i + 1) for i in range(1, len(points) - 1)])
    return Surface(points, np.tile(Z, (len(points), 1)), triangles)


def _on_layer(x: Floats, y: Floats, layer: int) -> Floats:
    return np.stack([x, y, np.full_like(x, SCREEN_Z + layer * _LAYER_GAP)], axis=-1)
