"""The left arm and leg: stiff panels over a suit that bends.

Linear skinning flattens a joint that is bent far, so a ball inside each one holds its volume.
"""

import numpy as np

from android.materials import Material
from android.part import Part, blend, rigid
from android.skeleton import ARM_Y, ARM_Z, ELBOW_X, KNEE_Y, LEG_X, SHOULDER_X, TOE_Z, WRIST_X, position
from android.surface import Form, Section, Surface, X, Y, Z, ball, lathe, unit, wave


def arm() -> list[Part]:
    upper, lower = rigid("LeftArm"), rigid("LeftForeArm")
    # A dome centred on the joint looks the same in its socket wherever the arm points.
    shoulder = _along_arm(
        [
            Section(SHOULDER_X - 0.056, 0, 0),
            Section(SHOULDER_X, 0.058, 0.059),
            Section(SHOULDER_X + 0.04, 0.06, 0.06),
            Section(SHOULDER_X + 0.11, 0.049, 0.05),
        ]
    )
    upper_form = _along_arm(
        [
            Section(SHOULDER_X + 0.02, 0.047, 0.048),
            Section(SHOULDER_X + 0.13, 0.047, 0.049),
            Section(ELBOW_X - 0.07, 0.044, 0.046),
            Section(ELBOW_X - 0.01, 0.038, 0.039),
        ]
    )
    forearm = _along_arm(
        [
            Section(ELBOW_X + 0.01, 0.039, 0.04),
            Section(ELBOW_X + 0.085, 0.049, 0.051, power=2.1),
            Section(WRIST_X - 0.075, 0.04, 0.044, power=2.2),
            Section(WRIST_X - 0.01, 0.029, 0.034, power=2.2),
        ]
    )
    suit = _along_arm([Section(ELBOW_X + along, 0.036, 0.036) for along in (-0.1, 0.1)])
    elbow = suit.tube(ELBOW_X + np.array([-0.06, -0.016, 0, 0.016, 0.06]), 14)

    # The panels are cut back on the inside of the elbow, where they would otherwise meet.
    upper_end, lower_start = wave(ELBOW_X - 0.03, v=-0.015), wave(ELBOW_X + 0.03, v=0.015)
    cap_end = wave(SHOULDER_X + 0.062, u=0.026)
    return [
        Part(_socket(), Material.SUIT, rigid("LeftShoulder")),
        Part(shoulder.sleeve(SHOULDER_X - 0.056, cap_end, 8, 20, (0, 0.006)), Material.ACCENT, upper),
        Part(upper_form.sleeve(SHOULDER_X + 0.02, upper_end, 4, 20, (0, 0.005)), Material.SHELL, upper),
        Part(elbow, Material.SUIT, blend(upper, lower, X, ELBOW_X - 0.02, ELBOW_X + 0.02)),
        Part(ball(position("LeftForeArm"), 0.035, X, 7, 12), Material.SUIT, upper),
        Part(forearm.sleeve(lower_start, WRIST_X - 0.038, 6, 22, (0.005, 0)), Material.SHELL, lower),
        Part(forearm.sleeve(WRIST_X - 0.04, WRIST_X - 0.026, 2, 22, (0.003, 0.005), 0.002), Material.ACCENT, lower),
        Part(forearm.plate((WRIST_X - 0.09, 0), (0.024, 0.09), 0.001, 1, 12, power=4), Material.GLOW, lower),
    ]


def _socket() -> Surface:
    profile = [(0.056, -0.065), (0.064, -0.034), (0.061, -0.018), (0.05, -0.008)]
    return lathe(position("LeftArm"), X, profile, 20)


def leg() -> list[Part]:
    upper, lower, foot = rigid("LeftUpLeg"), rigid("LeftLeg"), rigid("LeftFoot")
    thigh = _along_leg(
        [
            Section(0.5, 0.052, 0.055, centre_v=0.005),
            Section(0.6, 0.066, 0.071, centre_v=0.008),
            Section(0.75, 0.08, 0.089, centre_u=0.003, centre_v=0.008),
            Section(0.86, 0.082, 0.088, centre_u=0.002, centre_v=0.002),
            Section(0.94, 0.073, 0.075),
        ]
    )
    shin = _along_leg(
        [
            Section(0.1, 0.057, 0.065, centre_v=-0.01, power=2.2),
            Section(0.19, 0.055, 0.06, centre_v=-0.01, power=2.1),
            Section(0.34, 0.068, 0.075, centre_v=-0.012),
            Section(0.42, 0.063, 0.067, centre_v=-0.002),
            Section(0.49, 0.051, 0.053, centre_v=0.005),
        ]
    )
    suit = _along_leg([Section(KNEE_Y + along, 0.049, 0.05, centre_v=0.005) for along in (-0.1, 0.1)])
    knee = suit.tube(KNEE_Y + np.array([-0.08, -0.022, 0, 0.022, 0.08]), 14)
    sock = _along_leg([Section(y, 0.043, 0.049, centre_v=-0.012) for y in (0.07, 0.16)])
    guard = _along_leg(
        [
            Section(KNEE_Y - 0.075, 0.062, 0.065),
            Section(KNEE_Y, 0.057, 0.062, centre_v=0.005),
            Section(KNEE_Y + 0.05, 0.048, 0.05, centre_v=0.005),
        ]
    )
    knee_cap = guard.plate((KNEE_Y - 0.012, np.pi / 2), (0.046, 0.66), 0.008, 3, 16, power=2.4, taper=0.15)
    thigh_ends = wave(KNEE_Y + 0.05, v=-0.012, saddle=-0.01), wave(0.872, u=0.05, v=-0.008)
    cuff_ends = wave(0.12, v=0.008, saddle=-0.004), wave(0.134, v=0.008, saddle=-0.004)
    shin_top = wave(KNEE_Y - 0.044, v=0.016, saddle=0.008)
    return [
        Part(ball(position("LeftUpLeg"), 0.073, unit(X + 2 * Y), 7, 16), Material.SUIT, upper),
        Part(thigh.sleeve(*thigh_ends, 6, 20, (0.006, 0.008)), Material.SHELL, upper),
        Part(knee, Material.SUIT, blend(lower, upper, Y, KNEE_Y - 0.028, KNEE_Y + 0.028)),
        Part(ball(position("LeftLeg"), 0.048, X, 7, 12), Material.SUIT, upper),
        Part(knee_cap, Material.ACCENT, lower),
        Part(shin.sleeve(cuff_ends[1], shin_top, 7, 20, (0, 0.006)), Material.SHELL, lower),
        Part(shin.sleeve(*cuff_ends, 2, 20, (0.006, 0.003), lift=0.002), Material.ACCENT, lower),
        Part(sock.tube([0.07, 0.1, 0.125, 0.16], 12), Material.SUIT, blend(foot, lower, Y, 0.07, 0.13)),
        *_boot(),
    ]


def _boot() -> list[Part]:
    form = _along_leg(
        [
            Section(0.0, 0.057, 0.134, centre_v=0.052, power=2.6, taper=0.12),
            Section(0.025, 0.058, 0.135, centre_v=0.052, power=2.6, taper=0.12),
            Section(0.058, 0.055, 0.121, centre_v=0.041, power=2.5, taper=0.08),
            Section(0.083, 0.051, 0.085, centre_v=0.01, power=2.3),
            Section(0.11, 0.047, 0.057, centre_v=-0.011),
        ]
    )
    skin = blend(rigid("LeftFoot"), rigid("LeftToeBase"), Z, TOE_Z - 0.03, TOE_Z + 0.03)
    sole = form.sleeve(0.004, 0.021, 2, 24, (0.004, 0.003), lift=0.002)
    # The rim follows the form's slight lean, so it is pressed flat to stand exactly on the floor.
    sole.positions[sole.positions[:, 1] < 0.001, 1] = 0
    return [
        Part(sole, Material.ACCENT, skin),
        Part(form.sleeve(0.02, 0.098, 6, 24, (0, 0.004)), Material.SHELL, skin),
    ]


def _along_arm(sections: list[Section]) -> Form:
    return Form((0, ARM_Y, ARM_Z), X, Y, Z, sections)


def _along_leg(sections: list[Section]) -> Form:
    return Form((LEG_X, 0, 0), Y, X, Z, sections)
