"""The palette: porcelain panels over a slate suit, with coral trim and an aqua light."""

from enum import Enum

from glb import Json


class Material(Enum):
    SHELL = "Shell"
    SUIT = "Suit"
    ACCENT = "Accent"
    GLOW = "Glow"
    SCREEN = "Screen"
    EYES = "Eyes"


GLOW_SRGB = (110, 235, 255)

# The eyes and lids are invisible against the screen only while all three reflect alike.
_GLASS = ((10, 14, 24), 0.35)

# Base colour in sRGB, and roughness.
_FINISHES = {
    Material.SHELL: ((238, 236, 230), 0.38),
    Material.SUIT: ((54, 63, 84), 0.62),
    Material.ACCENT: ((255, 122, 72), 0.42),
    Material.GLOW: _GLASS,
    Material.SCREEN: _GLASS,
    Material.EYES: _GLASS,
}


def describe(material: Material, eye_texture: int) -> Json:
    """The material as glTF. Nothing is metallic, so it looks right with no environment to reflect."""
    colour, roughness = _FINISHES[material]
    surface = {"baseColorFactor": [*_linear(colour), 1.0], "metallicFactor": 0.0, "roughnessFactor": roughness}
    description: Json = {"name": material.value, "pbrMetallicRoughness": surface}
    if material is Material.GLOW:
        description["emissiveFactor"] = _linear(GLOW_SRGB)
    if material is Material.EYES:
        description |= {"emissiveFactor": [1.0, 1.0, 1.0], "emissiveTexture": {"index": eye_texture}}
    return description


def _linear(srgb: tuple[int, int, int]) -> list[float]:
    levels = [level / 255 for level in srgb]
    return [round(c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4, 4) for c in levels]
