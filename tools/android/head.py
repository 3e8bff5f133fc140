"""The helmet round the face screen."""

import numpy as np
from scipy.interpolate import CubicSpline

from android.face import SCREEN_Z, screen_outline
from android.materials import Material
from android.part import Part, both_sides, rigid
from android.surface import Floats, Form, Section, X, Y, Z, lathe, stitch, turn

_SIDES = 40


def head() -> list[Part]:
    return _helmet() + both_sides(_ear())


def _helmet() -> list[Part]:
    form = Form(
        (0, 1.628, 0),
        Z,
        X,
        Y,
        [
            Section(-0.128, 0, 0, centre_v=0.008, power=2.1),
            Section(-0.085, 0.096, 0.089, centre_v=0.007, power=2.2),
            Section(-0.005, 0.134, 0.124, centre_v=0.003, power=2.45),
            Section(0.06, 0.131, 0.116, centre_v=-0.004, power=2.7),
        ],
    )
    angle = turn(_SIDES)
    depths = np.array([-0.128, -0.124, -0.111, -0.089, -0.062, -0.032, 0.0, 0.03, 0.06])
    skull = form.point(depths[:, None], angle)
    lip = [_round_screen(0.013, 0.002), _round_screen(0.008, 0.0055), _round_screen(0.004, 0.005)]
    # The brow and cheeks are a spline from the skull to the lip, so that neither join shows.
    knots = np.array([skull[-2], skull[-1], lip[0], lip[1]])
    brow = CubicSpline([0, 0.03, 0.078, 0.085], knots)([0.05, 0.066])
    shell = np.array([*skull, *brow, *lip, _round_screen(0.002, 0.002)])
    gasket = np.array([_round_screen(0.003, 0.003), _round_screen(-0.003, -0.001)])
    crest = form.plate((-0.02, np.pi / 2), (0.072, 0.17), 0.005, 3, 20, power=4, taper=0.1)
    return [
        Part(stitch(shell), Material.SHELL, rigid("Head")),
        Part(stitch(gasket), Material.SUIT, rigid("Head")),
        Part(crest, Material.ACCENT, rigid("Head")),
    ]


def _round_screen(margin: float, height: float) -> Floats:
    x, y = screen_outline(turn(_SIDES), margin)
    return np.stack([x, y, np.full_like(x, SCREEN_Z + height)], axis=-1)


def _ear() -> list[Part]:
    centre = (0.128, 1.622, -0.005)
    cup = [(0.052, -0.012), (0.052, 0.011), (0.046, 0.02), (0.035, 0.021)]
    ring = [(0.035, 0.021), (0.03, 0.021)]
    cap = [(0.03, 0.021), (0.023, 0.026), (0, 0.028)]
    layers = ((cup, Material.ACCENT), (ring, Material.GLOW), (cap, Material.SUIT))
    return [Part(lathe(centre, X, profile, 20), material, rigid("Head")) for profile, material in layers]
