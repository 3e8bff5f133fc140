"""Pelvis, waist, chest and neck."""

import numpy as np

from android.materials import Material
from android.part import Part, Skin, blend, mirrored, rigid
from android.surface import Floats, Form, Section, X, Y, Z, lathe, wave

_FRONT, _BACK = np.pi / 2, -np.pi / 2


def torso() -> list[Part]:
    return _pelvis() + _waist() + _chest() + _neck()


def _upright(sections: list[Section]) -> Form:
    return Form((0, 0, 0), Y, X, Z, sections)


def _spine() -> Skin:
    skin = blend(rigid("Hips"), rigid("Spine"), Y, 1.0, 1.1)
    skin = blend(skin, rigid("Spine1"), Y, 1.08, 1.2)
    return blend(skin, rigid("Spine2"), Y, 1.16, 1.3)


def _pelvis() -> list[Part]:
    form = _upright(
        [
            Section(0.818, 0, 0, centre_v=-0.002),
            Section(0.845, 0.062, 0.064, centre_v=-0.002, power=2.2),
            Section(0.9, 0.122, 0.094, centre_v=-0.004, power=2.3),
            Section(0.96, 0.151, 0.103, centre_v=-0.004, power=2.4),
            Section(1.01, 0.14, 0.098, centre_v=-0.001, power=2.4),
            Section(1.06, 0.118, 0.087, power=2.3),
        ]
    )

    def hem(angle: Floats) -> Floats:
        return np.asarray(0.972 - 0.055 * np.sin(angle) ** 2 - 0.025 * np.sin(angle) ** 6)

    top = wave(1.028, v=-0.008, saddle=0.009)
    return [
        Part(form.sleeve(0.818, 0.985, 6, 16, (0, 0), lift=-0.002), Material.SUIT, rigid("Hips")),
        Part(form.sleeve(hem, top, 4, 32, (0.007, 0.007), lift=0.006), Material.SHELL, rigid("Hips")),
        Part(form.plate((0.978, _FRONT), (0.008, 0.22), 0.009, 1, 16, power=4), Material.ACCENT, rigid("Hips")),
    ]


def _waist() -> list[Part]:
    # Every third ring is drawn in, which ribs the suit like a bellows.
    heights = [0.99, *(groove + step for groove in (1.055, 1.098, 1.141) for step in (-0.007, 0, 0.007)), 1.19, 1.24]
    sections = []
    for ring, y in enumerate(heights):
        flare = 2.2 * min((y - 1.09) ** 2, 0.008) - (0.004 if ring in (2, 5, 8) else 0)
        sections.append(Section(y, 0.11 + flare, 0.082 + 0.6 * flare, centre_v=0.003, power=2.3))
    return [Part(_upright(sections).tube(heights, 20), Material.SUIT, _spine())]


def _chest() -> list[Part]:
    form = _upright(
        [
            Section(1.1, 0.117, 0.09, centre_v=0.003, power=2.3),
            Section(1.18, 0.132, 0.104, centre_v=0.006, power=2.4),
            Section(1.27, 0.148, 0.116, centre_v=0.007, power=2.5),
            Section(1.35, 0.159, 0.109, centre_v=0.001, power=2.6),
            Section(1.41, 0.155, 0.088, centre_v=-0.007, power=2.5),
            Section(1.445, 0.122, 0.069, centre_v=-0.012, power=2.2),
            Section(1.47, 0.04, 0.04, centre_v=-0.014),
        ]
    )
    # The corners follow the collarbones, so that a shrug does not pull the arm out of its socket.
    left = blend(_spine(), blend(_spine(), rigid("LeftShoulder"), Y, 1.22, 1.36), X, 0.06, 0.16)
    skin = blend(mirrored(left), left, X, -0.01, 0.01)

    def ribs(angle: Floats) -> Floats:
        return np.asarray(1.145 + 0.05 * np.maximum(np.sin(angle), 0) ** 4 + 0.012 * np.maximum(-np.sin(angle), 0) ** 2)

    def neckline(angle: Floats) -> Floats:
        return np.asarray(1.459 - 0.002 * np.sin(angle) ** 2 - 0.028 * np.maximum(np.sin(angle), 0) ** 3)

    heart = np.array(1.315), np.array(_FRONT)
    centre, facing = form.point(*heart), form.normal(*heart)
    bezel = [(0.034, -0.005), (0.033, 0.002), (0.029, 0.004), (0.021, 0.002)]
    light = [(0.022, 0.001), (0.018, 0.005), (0, 0.007)]
    return [
        Part(form.sleeve(ribs, neckline, 10, 32, (0.007, 0)), Material.SHELL, skin),
        Part(form.sleeve(neckline, 1.47, 2, 32, (0, 0), lift=-0.001), Material.SUIT, skin),
        Part(form.piping(neckline, 0.007, 32), Material.ACCENT, skin),
        Part(lathe(centre, facing, bezel, 20), Material.SUIT, rigid("Spine2")),
        Part(lathe(centre, facing, light, 20), Material.GLOW, rigid("Spine2")),
        Part(form.plate((1.3, _BACK), (0.068, 0.48), 0.014, 2, 24, power=3.2, taper=0.12), Material.SUIT, skin),
        Part(form.plate((1.33, _BACK), (0.005, 0.25), 0.017, 1, 16, power=4), Material.GLOW, skin),
    ]


def _neck() -> list[Part]:
    # It ends in a dome and has no weight on the head, so it stays closed when the head is hidden from the wearer.
    neck = _upright(
        [
            Section(1.42, 0.07, 0.066, centre_v=-0.009),
            Section(1.455, 0.057, 0.05, centre_v=-0.012),
            Section(1.48, 0.05, 0.046, centre_v=-0.012),
            Section(1.52, 0.045, 0.044, centre_v=-0.008),
            Section(1.56, 0, 0, centre_v=-0.005),
        ]
    )
    skin = blend(rigid("Spine2"), rigid("Neck"), Y, 1.45, 1.505)
    return [Part(neck.tube([1.43, 1.455, 1.475, 1.5, 1.525, 1.545, 1.556, 1.56], 20), Material.SUIT, skin)]
