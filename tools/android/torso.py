"""Pelvis, waist, chest and neck."""

import numpy as np

from android.materials import Material
from android.part import Part, Skin, blend, mirrored, rigid
from android.surface import Edge, Form, Section, X, Y, Z, lathe, wave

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
            Section(0.815, 0, 0, centre_v=-0.004),
            Section(0.84, 0.052, 0.06, centre_v=-0.005),
            Section(0.89, 0.11, 0.091, centre_v=-0.007, power=2.1),
            Section(0.95, 0.145, 0.101, centre_v=-0.006, power=2.3),
            Section(1.0, 0.138, 0.097, centre_v=-0.002, power=2.4),
            Section(1.06, 0.116, 0.086, power=2.3),
        ]
    )
    belt = form.sleeve(wave(0.982, v=-0.008, saddle=0.01), wave(1.02, v=-0.008, saddle=0.008), 3, 32, lift=0.006)
    return [
        Part(form.sleeve(None, 1.0, 8, 24), Material.SUIT, rigid("Hips")),
        Part(belt, Material.SHELL, _spine()),
        Part(form.plate((0.984, _FRONT), (0.009, 0.17), 0.009, 1, 16, power=4), Material.ACCENT, _spine()),
    ]


def _waist() -> list[Part]:
    form = _upright(
        [
            Section(0.99, 0.127, 0.089, power=2.3),
            Section(1.08, 0.108, 0.081, centre_v=0.003, power=2.3),
            Section(1.16, 0.115, 0.088, centre_v=0.005, power=2.3),
            Section(1.24, 0.125, 0.095, centre_v=0.005, power=2.3),
        ]
    )
    return [Part(form.tube(np.linspace(0.99, 1.24, 9), 24), Material.SUIT, _spine())]


def _chest() -> list[Part]:
    form = _upright(
        [
            Section(1.08, 0.116, 0.088, centre_v=0.004, power=2.3),
            Section(1.17, 0.131, 0.103, centre_v=0.006, power=2.4),
            Section(1.27, 0.15, 0.116, centre_v=0.006, power=2.5),
            Section(1.35, 0.157, 0.108, centre_v=0.0, power=2.6),
            Section(1.41, 0.148, 0.086, centre_v=-0.008, power=2.5),
            Section(1.445, 0.108, 0.066, centre_v=-0.012, power=2.2),
            Section(1.465, 0.04, 0.04, centre_v=-0.014),
        ]
    )
    # The corners follow the collarbones, so that a shrug does not pull the arm out of its socket.
    left = blend(_spine(), blend(_spine(), rigid("LeftShoulder"), Y, 1.24, 1.38), X, 0.05, 0.17)
    skin = blend(mirrored(left), left, X, -0.01, 0.01)

    def hem(level: float) -> Edge:
        return wave(level, v=-0.014, saddle=0.022)

    heart = np.array(1.315), np.array(_FRONT)
    centre, facing = form.point(*heart), form.normal(*heart)
    bezel = [(0.036, -0.005), (0.035, 0.003), (0.032, 0.005), (0.028, 0.002), (0, 0.002)]
    light = [(0.022, 0.0), (0.02, 0.005), (0.012, 0.007), (0, 0.008)]
    return [
        Part(form.sleeve(hem(1.165), 1.462, 13, 36), Material.SHELL, skin),
        Part(form.sleeve(hem(1.148), hem(1.16), 2, 36, 0.003, -0.001), Material.ACCENT, skin),
        Part(lathe(centre, facing, bezel, 24), Material.SUIT, rigid("Spine2")),
        Part(lathe(centre, facing, light, 24), Material.GLOW, rigid("Spine2")),
        Part(form.plate((1.305, _BACK), (0.07, 0.5), 0.016, 3, 24, power=3.5, taper=0.15), Material.SUIT, skin),
        Part(form.plate((1.33, _BACK), (0.005, 0.25), 0.019, 1, 12, power=4), Material.GLOW, skin),
    ]


def _neck() -> list[Part]:
    # It ends in a dome and has no weight on the head, so it stays closed when the head is hidden from the wearer.
    neck = _upright(
        [
            Section(1.43, 0.06, 0.054, centre_v=-0.013),
            Section(1.48, 0.043, 0.043, centre_v=-0.011),
            Section(1.52, 0.041, 0.041, centre_v=-0.008),
            Section(1.56, 0, 0, centre_v=-0.005),
        ]
    )
    collar = _upright([Section(1.42, 0.082, 0.074, centre_v=-0.01), Section(1.48, 0.056, 0.052, centre_v=-0.013)])
    skin = blend(rigid("Spine2"), rigid("Neck"), Y, 1.445, 1.5)
    return [
        Part(neck.tube([1.43, 1.46, 1.48, 1.5, 1.52, 1.54, 1.554, 1.56], 20), Material.SUIT, skin),
        Part(collar.sleeve(1.42, wave(1.458, v=-0.007), 2, 24), Material.ACCENT, rigid("Spine2")),
    ]
