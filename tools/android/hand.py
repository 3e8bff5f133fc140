"""The left hand, which the wearer sees closer than any other part."""

import numpy as np

from android.materials import Material
from android.part import Part, Skin, blend, rigid
from android.skeleton import FINGERS, THUMB, WRIST_X, Digit, position
from android.surface import Form, Section, X, Y, Z, ball, unit

_DIGIT_SIDES = 10


def hand() -> list[Part]:
    return _palm() + _thumb() + [part for finger in FINGERS for part in _finger(finger)]


def _palm() -> list[Part]:
    form = Form(
        position("LeftHand"),
        X,
        Y,
        Z,
        [
            Section(-0.04, 0.025, 0.028),
            Section(-0.005, 0.0215, 0.026),
            Section(0.03, 0.02, 0.038, centre_u=-0.002, power=2.5),
            Section(0.065, 0.0165, 0.0435, centre_u=-0.001, centre_v=0.001, power=3),
            Section(0.088, 0.0135, 0.042, centre_u=-0.001, centre_v=0.002, power=3.2),
            Section(0.101, 0, 0, centre_u=-0.002, centre_v=0.008, power=3),
        ],
    )
    stations = [-0.04, -0.022, -0.011, 0, 0.011, 0.024, 0.04, 0.06, 0.078, 0.09, 0.097, 0.101]
    skin = blend(rigid("LeftForeArm"), rigid("LeftHand"), X, WRIST_X - 0.026, WRIST_X + 0.018)
    back = form.plate((0.051, 0), (0.032, 0.88), 0.0035, 4, 24, power=3.5, taper=0.04)
    return [Part(form.tube(stations, 20), Material.SUIT, skin), Part(back, Material.SHELL, skin)]


def _finger(digit: Digit) -> list[Part]:
    radius, (_, middle, last, tip) = digit.radius, digit.stations
    form = _digit_form(digit, [(-radius * 1.1, 0), (0, radius * 1.07), (middle, radius), (last, radius * 0.95)])
    rings = [-radius * 1.1, -radius * 0.7, 0, 0.008, *_knuckle(middle), *_knuckle(last), *_tip(digit)]
    return _two_tone(digit, form, rings, _skin(digit, rigid(digit.joints[0])), last - 0.005)


def _thumb() -> list[Part]:
    radius, (_, middle, last, tip) = THUMB.radius, THUMB.stations
    form = _digit_form(THUMB, [(-0.02, 0), (0.006, 0.0195), (middle, radius * 1.1), (last, radius)])
    rings = [-0.02, -0.014, -0.003, 0.01, 0.023, *_knuckle(middle), *_knuckle(last), *_tip(THUMB)]
    base = float(THUMB.base @ THUMB.direction)
    root = blend(rigid("LeftHand"), rigid(THUMB.joints[0]), THUMB.direction, base - 0.02, base + 0.015)
    return _two_tone(THUMB, form, rings, _skin(THUMB, root), last - 0.005)


def _digit_form(digit: Digit, radii: list[tuple[float, float]]) -> Form:
    tip, radius = digit.stations[-1], digit.radius
    radii = [*radii, (tip - radius * 1.1, radius * 0.88), (tip - radius * 0.4, radius * 0.68), (tip, 0)]
    side = unit(np.cross(digit.direction, Y))
    sections = [Section(at, r * 0.96, r, power=2.2) for at, r in radii]
    return Form(digit.base, digit.direction, np.cross(side, digit.direction), side, sections)


def _knuckle(at: float) -> list[float]:
    return [at - 0.005, at, at + 0.005]


def _tip(digit: Digit) -> list[float]:
    return [digit.stations[-1] - digit.radius * back for back in (1.0, 0.45, 0.12, 0)]


def _skin(digit: Digit, root: Skin) -> Skin:
    skin = root
    for joint, station in zip(digit.joints[1:3], digit.stations[1:3], strict=True):
        at = float(digit.base @ digit.direction) + station
        skin = blend(skin, rigid(joint), digit.direction, at - 0.007, at + 0.007)
    return skin


def _two_tone(digit: Digit, form: Form, rings: list[float], skin: Skin, split: float) -> list[Part]:
    surface = form.tube(rings, _DIGIT_SIDES)
    along = (surface.positions[surface.triangles].mean(axis=1) - digit.base) @ digit.direction
    light = along > digit.stations[1] + 0.005
    return [Part(surface.keep(~light), Material.SUIT, skin), Part(surface.keep(light), Material.SHELL, skin)]
