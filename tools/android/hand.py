"""The left hand, which the wearer sees closer than any other part."""

import numpy as np

from android.materials import Material
from android.part import Part, Skin, blend, rigid
from android.skeleton import FINGERS, THUMB, WRIST_X, Digit, position
from android.surface import Form, Section, X, Y, Z, lathe, unit

_DIGIT_SIDES = 10
# How far to either side of a knuckle the finger bends.
_KNUCKLE = 0.0065
# Distance back from the tip, and girth, both in finger radii.
_FINGERTIP = ((0.9, 0.89), (0.45, 0.76), (0.12, 0.43), (0.0, 0.0))
_PALM_LIGHT = ((0.0095, -0.002), (0.0085, 0.001), (0.0, 0.002))


def hand() -> list[Part]:
    return _palm() + _thumb() + [part for finger in FINGERS for part in _finger(finger)]


def _palm() -> list[Part]:
    form = Form(
        position("LeftHand"),
        X,
        Y,
        Z,
        [
            Section(-0.04, 0.027, 0.03),
            Section(-0.005, 0.023, 0.028),
            Section(0.03, 0.022, 0.039, centre_u=-0.003, power=2.5),
            Section(0.065, 0.018, 0.045, centre_u=-0.002, centre_v=0.001, power=3),
            Section(0.089, 0.0145, 0.044, centre_u=-0.0015, centre_v=0.001, power=3.2),
            Section(0.103, 0, 0, centre_u=-0.002, centre_v=0.008, power=3),
        ],
    )
    stations = [-0.03, -0.015, 0, 0.014, 0.034, 0.06, 0.082, 0.093, 0.1, 0.103]
    skin = blend(rigid("LeftForeArm"), rigid("LeftHand"), X, WRIST_X - 0.028, WRIST_X + 0.018)
    back = form.plate((0.05, 0), (0.036, 0.95), 0.003, 3, 24, power=3.2, taper=0.04)
    light = lathe(form.point(np.array(0.063), np.array(np.pi + 0.1)), unit(0.1 * X - Y), _PALM_LIGHT, 16)
    return [
        Part(form.tube(stations, 18), Material.SUIT, skin),
        Part(back, Material.SHELL, skin),
        Part(light, Material.GLOW, skin),
    ]


def _finger(digit: Digit) -> list[Part]:
    # The root is a ball about the first joint, so it fills the knuckle at any curl.
    radius = digit.radius * 1.06
    root = [(-radius, 0.0), (-radius * 0.7, radius * 0.71), (0.0, radius), (0.011, digit.radius * 1.03)]
    return _digit(digit, root, rigid(digit.joints[0]))


def _thumb() -> list[Part]:
    # The first bone lies in the ball of the thumb, which swells out of the palm.
    root = [(-0.018, 0.0), (-0.009, 0.014), (0.008, 0.0205), (0.024, 0.0185), (0.036, 0.0148)]
    base = float(THUMB.base @ THUMB.direction)
    skin = blend(rigid("LeftHand"), rigid(THUMB.joints[0]), THUMB.direction, base - 0.02, base + 0.015)
    return _digit(THUMB, root, skin)


def _digit(digit: Digit, root: list[tuple[float, float]], skin: Skin) -> list[Part]:
    """`root` is the start of the profile, as (distance, radius), and stays dark like the palm."""
    radius, (_, middle, last, tip) = digit.radius, digit.stations
    profile = list(root)
    for joint, station, girth in zip(digit.joints[1:3], (middle, last), (radius, radius * 0.95), strict=True):
        rings = [(station - _KNUCKLE, girth), (station, girth * 1.02), (station + _KNUCKLE, girth * 0.98)]
        profile += [ring for ring in rings if ring[0] > root[-1][0]]
        at = float(digit.base @ digit.direction) + station
        skin = blend(skin, rigid(joint), digit.direction, at - 1.5 * _KNUCKLE, at + 1.5 * _KNUCKLE)
    profile += [(tip - radius * back, radius * girth) for back, girth in _FINGERTIP]

    surface = lathe(digit.base, digit.direction, [(girth, at) for at, girth in profile], _DIGIT_SIDES)
    dark = (surface.positions[surface.triangles].mean(axis=1) - digit.base) @ digit.direction < root[-1][0]
    return [Part(surface.keep(dark), Material.SUIT, skin), Part(surface.keep(~dark), Material.SHELL, skin)]
