"""The left arm and leg: stiff panels over a suit that bends.

Linear skinning flattens a joint that is bent far, so a ball inside each one holds its volume.
"""

import numpy as np

from android.materials import Material
from android.part import Part, blend, rigid
from android.skeleton import ARM_Y, ARM_Z, ELBOW_X, KNEE_Y, LEG_X, SHOULDER_X, TOE_Z, WRIST_X, position
from android.surface import Edge, Form, Section, X, Y, Z, ball, lathe, wave


def arm() -> list[Part]:
    shoulder, upper, lower = rigid("LeftShoulder"), rigid("LeftArm"), rigid("LeftForeArm")
    upper_form = _along_arm(
        [
            Section(SHOULDER_X - 0.03, 0.052, 0.054),
            Section(SHOULDER_X + 0.025, 0.06, 0.061, centre_u=0.002),
            Section(SHOULDER_X + 0.11, 0.05, 0.051),
            Section(ELBOW_X - 0.07, 0.044, 0.044),
            Section(ELBOW_X, 0.039, 0.04),
        ]
    )
    lower_form = _along_arm(
        [
            Section(ELBOW_X, 0.038, 0.039),
            Section(ELBOW_X + 0.09, 0.048, 0.05, power=2.1),
            Section(WRIST_X - 0.07, 0.04, 0.044, power=2.2),
            Section(WRIST_X - 0.01, 0.031, 0.036, power=2.2),
        ]
    )
    core = _along_arm(
        [
            Section(SHOULDER_X, 0.046, 0.046),
            Section(ELBOW_X - 0.08, 0.036, 0.036),
            Section(ELBOW_X, 0.034, 0.034),
            Section(ELBOW_X + 0.08, 0.036, 0.036),
        ]
    )
    elbow = core.tube(ELBOW_X + np.array([-0.075, -0.035, -0.017, 0, 0.017, 0.035, 0.075]), 14)

    def cap(level: float) -> Edge:
        return wave(SHOULDER_X + level, u=-0.012)

    # The panels are cut back on the inside of the elbow, where they would otherwise meet.
    upper_end, lower_start = wave(ELBOW_X - 0.036, v=-0.016), wave(ELBOW_X + 0.036, v=0.016)
    return [
        Part(ball(position("LeftArm"), 0.055, X, Y, 9, 20), Material.SUIT, blend(shoulder, upper, X, 0.1, 0.13)),
        Part(upper_form.sleeve(wave(SHOULDER_X + 0.012, u=-0.03), cap(0.07), 5, 20), Material.ACCENT, upper),
        Part(upper_form.sleeve(cap(0.078), upper_end, 4, 20, lift=-0.002), Material.SHELL, upper),
        Part(elbow, Material.SUIT, blend(upper, lower, X, ELBOW_X - 0.035, ELBOW_X + 0.035)),
        Part(ball(position("LeftForeArm"), 0.036, X, Y, 8, 14), Material.SUIT, upper),
        Part(lower_form.sleeve(lower_start, WRIST_X - 0.046, 6, 24, 0.003), Material.SHELL, lower),
        Part(lower_form.sleeve(WRIST_X - 0.04, WRIST_X - 0.026, 2, 24, 0.003), Material.ACCENT, lower),
        Part(lower_form.plate((WRIST_X - 0.095, 0), (0.024, 0.08), 0.0012, 2, 12, power=4), Material.GLOW, lower),
    ]


def leg() -> list[Part]:
    hips, upper, lower, foot = (rigid(name) for name in ("Hips", "LeftUpLeg", "LeftLeg", "LeftFoot"))
    thigh = _along_leg(
        [
            Section(0.49, 0.053, 0.056, centre_v=0.005),
            Section(0.6, 0.063, 0.068, centre_v=0.006),
            Section(0.76, 0.077, 0.085, centre_u=0.002, centre_v=0.005),
            Section(0.87, 0.079, 0.086, centre_u=0.002),
            Section(0.95, 0.066, 0.07),
        ]
    )
    shin = _along_leg(
        [
            Section(0.09, 0.056, 0.062, centre_v=-0.01, power=2.2),
            Section(0.18, 0.054, 0.059, centre_v=-0.011, power=2.1),
            Section(0.34, 0.063, 0.069, centre_v=-0.01),
            Section(0.43, 0.057, 0.061, centre_v=-0.001),
            Section(0.49, 0.05, 0.052, centre_v=0.005),
        ]
    )
    core = _along_leg(
        [
            Section(0.06, 0.042, 0.046, centre_v=-0.015),
            Section(0.18, 0.04, 0.042, centre_v=-0.012),
            Section(KNEE_Y - 0.09, 0.048, 0.05),
            Section(KNEE_Y, 0.046, 0.047, centre_v=0.005),
            Section(KNEE_Y + 0.1, 0.052, 0.054, centre_v=0.005),
        ]
    )
    knee = core.tube(KNEE_Y + np.array([-0.1, -0.05, -0.025, 0, 0.025, 0.05, 0.1]), 14)
    ankle = core.tube([0.06, 0.09, 0.11, 0.13, 0.17], 14)
    knee_cap = [(0.033, 0.03), (0.034, 0.046), (0.029, 0.054), (0.017, 0.06), (0, 0.062)]

    def cuff(level: float) -> Edge:
        return wave(level, v=0.008, saddle=-0.005)

    return [
        Part(ball(position("LeftUpLeg"), 0.074, Y, X, 9, 18), Material.SUIT, blend(upper, hips, Y, 0.96, 1.0)),
        Part(thigh.sleeve(wave(0.552, v=-0.014), wave(0.868, u=0.05, v=-0.008), 7, 24), Material.SHELL, upper),
        Part(knee, Material.SUIT, blend(lower, upper, Y, KNEE_Y - 0.05, KNEE_Y + 0.05)),
        Part(ball(position("LeftLeg"), 0.049, X, Y, 8, 14), Material.SUIT, upper),
        Part(lathe(position("LeftLeg"), Z, knee_cap, 18), Material.ACCENT, lower),
        Part(shin.sleeve(cuff(0.135), wave(0.43, v=0.014), 7, 24), Material.SHELL, lower),
        Part(ankle, Material.SUIT, blend(foot, lower, Y, 0.07, 0.13)),
        *_boot(),
    ]


def _boot() -> list[Part]:
    form = _along_leg(
        [
            Section(0.0, 0.055, 0.134, centre_v=0.052, power=2.6, taper=0.12),
            Section(0.025, 0.056, 0.135, centre_v=0.052, power=2.6, taper=0.12),
            Section(0.055, 0.053, 0.12, centre_v=0.04, power=2.5, taper=0.08),
            Section(0.08, 0.049, 0.083, centre_v=0.009, power=2.3),
            Section(0.11, 0.044, 0.054, centre_v=-0.012),
        ]
    )
    skin = blend(rigid("LeftFoot"), rigid("LeftToeBase"), Z, TOE_Z - 0.03, TOE_Z + 0.03)
    sole = form.sleeve(0.004, 0.018, 2, 28, lift=0.002)
    return [
        Part(sole, Material.ACCENT, skin),
        Part(form.sleeve(0.022, 0.102, 7, 28, 0.003), Material.SHELL, skin),
    ]


def _along_arm(sections: list[Section]) -> Form:
    return Form((0, ARM_Y, ARM_Z), X, Y, Z, sections)


def _along_leg(sections: list[Section]) -> Form:
    return Form((LEG_X, 0, 0), Y, X, Z, sections)
