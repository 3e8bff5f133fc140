"""The key poses of getting up from the front and from the back, by their time in seconds.

`motion.keyed` describes the channels. Both clips end by rising from the right knee into the idle pose, at the origin.
"""

import numpy as np

from motion import postures
from motion.keyed import Key, Keys
from motion.pose import solve
from motion.skeleton import BALL, SHIN, SIDES, euler

_IDLE = solve(postures.idle(np.zeros(1)))
_ARMS = dict(postures.RELAXED_ARMS)
_STANDING_HEIGHT = postures.STAND["hips.y"]


def _standing_leg(side: str) -> dict[str, tuple[float, ...]]:
    """The channels of one leg in the idle pose."""
    return {
        side + ".ball": tuple(_IDLE.positions[side + "ToeBase"][0]),
        side + ".foot": (SIDES[side] * postures.STAND[side + ".foot.yaw"], 0, 0, 0),
        side + ".knee": tuple(_IDLE.rotations[side + "UpLeg"].apply([0.0, 0.0, 1.0])[0]),
    }


def _both(**channels: float | tuple[float, ...]) -> Key:
    """Takes the left side's channels, named without their side, and returns them for both sides, mirrored."""
    left = {f"Left.{name}": value for name, value in channels.items()}
    # The signs that mirror a tuple, by its length: a hand's angles, a position or a direction, and a foot's angles.
    flips = {2: (-1, 1), 3: (-1, 1, 1), 4: (-1, 1, -1, 1)}
    return left | {
        f"Right.{name}": np.multiply(value, flips[len(value)]) if isinstance(value, tuple) else value
        for name, value in channels.items()
    }


def _trunk(hips: tuple[float, ...], *parts: tuple[float, ...]) -> Key:
    """The hips' position, and the angles of the pelvis, the chest and the head. Angles left off the end are zero."""
    angles = ((*part, 0, 0)[:4] for part in parts)
    return {"hips": hips, **dict(zip(("pelvis", "chest", "head"), angles, strict=True))}


def _free_arm(side: str, **angles: float) -> Key:
    """The angles of an arm whose wrist is not held."""
    return {f"{side}.arm.{name}": value for name, value in angles.items()}


# Where the left knee rests while kneeling. The right knee's place is its mirror image.
KNEE = (0.09, 0.05, -0.40)
# A kneeling foot is tucked: pitched by this much, with its toes flat on the floor.
_TUCK_DEGREES = 72.0
_BALL_HEIGHT = float(_IDLE.positions["LeftToeBase"][0, 1])
# The ball of a tucked foot is found relative to its ankle, and then on the floor, with the ankle a shin behind the
# knee.
_TUCKED_BALL = euler("X", _TUCK_DEGREES).apply(BALL)
_TUCKED_BALL_Z = KNEE[2] - (SHIN**2 - (_BALL_HEIGHT - _TUCKED_BALL[1] - KNEE[1]) ** 2) ** 0.5 + _TUCKED_BALL[2]
TUCKED = _both(ball=(KNEE[0], _BALL_HEIGHT, _TUCKED_BALL_Z), foot=(0, _TUCK_DEGREES, 0, _TUCK_DEGREES))
LEFT_TUCKED, RIGHT_TUCKED = ({name: TUCKED[name] for name in TUCKED if name.startswith(side)} for side in SIDES)
LEFT_STANDS, RIGHT_STANDS = (_standing_leg(side) for side in SIDES)
# The left foot is in its standing place, while the body still kneels on the right knee.
LEFT_PLANTED = LEFT_STANDS | {"Left.knee": (0.25, 0.6, 1)}
# The left hand leans on the left knee.
BRACED: Key = {"Left.hold": 1, "Left.brace": 1, "Left.hand": (-30, 25), "Left.elbow": (1, 0.1, -0.6)}


def _rise(start: float) -> Keys:
    """The keys, from the time `start`, that stand up from kneeling on the right knee.

    The body leans over the left foot, pushes on the left knee, and brings the right foot up beside the left.
    """
    keys: Keys = {
        0.0: {
            **_trunk((0.0, 0.48, -0.33), (0, 22), (0, 40, 0, -4), (0, 18)),
            **_free_arm("Right", swing=10, out=14, elbow=30),
            **RIGHT_TUCKED,
            **BRACED,
            "Right.kneel": 1,
            "Right.knee": (0, -0.6, 1),
        },
        0.2: {"Right.kneel": 0},
        0.35: _trunk((0.03, 0.62, -0.22), (0, 34), (0, 48, 0, -4), (0, 24)),
        0.42: {**RIGHT_TUCKED, **BRACED},
        0.5: {**LEFT_PLANTED, **_free_arm("Right", swing=18, out=14, elbow=32)},
        0.7: {
            **_trunk((0.06, 0.79, -0.10), (-4, 26), (0, 34, 0, 0), (0, 18)),
            **_free_arm("Left", swing=-4, out=16, elbow=50),
        },
        0.8: {"Right.ball": (-0.11, 0.09, -0.43), "Right.foot": (-3, 58, 0, 15), "Right.knee": (-0.05, -0.2, 1)},
        0.85: {"Left.hold": 0},
        1.1: _trunk((0.04, 0.90, -0.02), (-2, 7), (0, 11), (0, 7)),
        1.12: {"Right.ball": (-0.115, 0.04, 0.02), "Right.foot": (-6, 8, 0, 0)},
        1.28: RIGHT_STANDS,
        1.6: {
            **_trunk((0, _STANDING_HEIGHT, 0), (0, 0), (0, postures.STAND["chest.pitch"]), (0, 0)),
            **_ARMS,
            **LEFT_STANDS,
        },
    }
    return {round(start + time, 2): key for time, key in keys.items()}


_PALMS_UNDER_SHOULDERS = _both(wrist=(0.25, 0.03, 0.27), hand=(4, 0))

FRONT: Keys = {
    # Face down with the head on one cheek.
    0.0: {
        **_trunk((0, 0.11, 0.025), (0, 90), (0, 90), (0, 90, 0, 60)),
        **_both(wrist=(0.42, 0.03, 0.55), hand=(0, 0), elbow=(1, 0.05, -0.7), hold=1),
        **_both(kneel_at=KNEE, kneel=1, knee=(0, -1, 0.2), ball=(0.07, 0.05, -0.96), foot=(0, 150, 0, 0)),
        **_ARMS,
        "Left.brace": 0,
    },
    0.25: _both(wrist=(0.35, 0.07, 0.42)),
    0.3: _both(ball=(0.08, 0.10, -0.91), foot=(0, 112, 0, 25)),
    # Hands under the shoulders, toes tucked.
    0.5: {
        **_trunk((0, 0.11, 0.025), (0, 89), (0, 82), (0, 72, 0, 15)),
        **_PALMS_UNDER_SHOULDERS,
        **_both(elbow=(0.6, 0.6, -0.8)),
    },
    0.6: TUCKED,
    # The chest comes up first, then the hips go back over the knees.
    0.95: {**_trunk((0, 0.22, 0.0), (0, 72), (0, 62), (0, 52)), **_both(elbow=(0.5, 0.2, -1))},
    1.2: _trunk((0, 0.40, -0.15), (0, 82), (0, 78), (0, 60)),
    1.45: {
        **_trunk((0, 0.47, -0.28), (0, 84), (0, 88), (0, 66)),
        **_PALMS_UNDER_SHOULDERS,
        **LEFT_TUCKED,
        "Left.kneel": 1,
        "Left.knee": (0.1, -1, 0.6),
        "Left.elbow": (0.5, 0, -1),
    },
    1.58: {"Left.kneel": 0, **{name: _PALMS_UNDER_SHOULDERS[name] for name in ("Left.wrist", "Left.hand")}},
    # On the right hand and knee while the left foot comes through.
    1.85: {
        **_trunk((-0.03, 0.50, -0.30), (-4, 78, 0, 20), (-2, 92, 0, 18), (0, 62)),
        "Left.ball": (0.17, 0.08, -0.42),
        "Left.foot": (10, 62, 0, 20),
        "Left.knee": (0.4, -0.3, 1),
        "Left.wrist": (0.31, 0.17, 0.25),
        "Left.brace": 0,
    },
    2.12: {
        **_trunk((-0.02, 0.49, -0.30), (-6, 70, 0, 16), (-6, 90, 2, 30), (0, 55)),
        **_free_arm("Right", swing=8, out=12, elbow=32),
        "Left.ball": (0.14, 0.05, 0.0),
        "Left.foot": (9, 12, 0, 0),
        "Left.wrist": (0.36, 0.36, 0.17),
        "Right.wrist": _PALMS_UNDER_SHOULDERS["Right.wrist"],
    },
    2.2: {"Right.hold": 1},
    2.3: {**LEFT_STANDS, "Left.knee": (0.5, 0.6, 1)},
    2.5: {"Right.wrist": (-0.25, 0.28, 0.2)},
    2.7: {"Right.hold": 0},
    2.6: BRACED,
    **_rise(2.8),
}

# The two places where the right hand takes weight when getting up from the back.
_RIGHT_HAND_BEHIND: Key = {"Right.wrist": (-0.43, 0.03, -0.58), "Right.hand": (-45, 0)}
_RIGHT_HAND_BESIDE_HIP: Key = {"Right.wrist": (-0.47, 0.03, -0.38), "Right.hand": (-70, 0)}

BACK: Keys = {
    # Face up with the arms at the sides and the feet fallen outwards.
    0.0: {
        **_trunk((0, 0.11, -0.52), (0, -90), (0, -90), (0, -90, 0, -12)),
        **_both(wrist=(0.36, 0.03, -0.52), hand=(15, 0), elbow=(1, -0.15, -0.3), hold=1, kneel_at=KNEE, kneel=0),
        **_both(ball=(0.20, 0.185, 0.42), foot=(12, -62, -12, 0), knee=(0.3, 1, 0)),
        **_ARMS,
        "Left.brace": 0,
    },
    0.15: {"Left.hold": 1, "Right.wrist": (-0.36, 0.03, -0.52)},
    0.35: {"Right.wrist": (-0.41, 0.055, -0.56), "Left.ball": (0.16, 0.13, 0.29)},
    # The head lifts, the left knee draws up, and the body rolls onto the right forearm.
    0.45: {
        **_trunk((0, 0.11, -0.52), (0, -84), (0, -76, 0, -12), (0, -52, 0, -15)),
        **_free_arm("Left", swing=95, out=20, twist=30, elbow=40),
    },
    0.55: {**_RIGHT_HAND_BEHIND, "Right.elbow": (-0.3, -0.2, -1)},
    0.7: {"Left.hold": 0},
    0.75: {**LEFT_STANDS, "Left.knee": (0.15, 1, 0.3)},
    0.8: {
        **_trunk((0, 0.11, -0.52), (0, -62, 4, -8), (0, -40, 12, -24), (-10, -15, 4)),
        **{"Right.ball": (-0.20, 0.185, 0.38), "Right.foot": (-12, -62, 12, 0), "Right.knee": (-0.5, 1, 0)},
    },
    1.1: _RIGHT_HAND_BEHIND,
    # Sitting, with the right leg folding under the left and the hand moving out beside the hip.
    1.25: {
        **_trunk((-0.01, 0.11, -0.51), (-12, -18, 6), (-22, 14, 18), (-20, 15, 4)),
        **_free_arm("Left", swing=50, out=5, twist=40, elbow=55),
        "Right.wrist": (-0.42, 0.13, -0.50),
        "Right.elbow": (0, 0, -1),
    },
    1.5: {
        **_RIGHT_HAND_BESIDE_HIP,
        **_trunk((-0.03, 0.13, -0.50), (-14, 0, 10), (-40, 40, 26), (-30, 28, 4)),
        **{"Right.ball": (-0.06, 0.06, -0.10), "Right.foot": (5, 20, 50, 0), "Right.knee": (-1, 0.5, 0.3)},
    },
    # The hand and the left foot take the weight, and the right knee swings in under the hips.
    1.9: {
        **_trunk((-0.08, 0.40, -0.44), (-32, 44, 22), (-52, 76, 18, 22), (-35, 48, 8)),
        **_free_arm("Left", swing=25, out=-5, twist=40, elbow=60),
        **{"Right.ball": (-0.01, 0.07, -0.45), "Right.foot": (-28, 62, 15, 15), "Right.knee": (-0.9, -0.1, 0.6)},
    },
    2.05: {"Right.kneel": 0},
    2.2: {
        **_trunk((-0.06, 0.50, -0.44), (-38, 56, 20), (-52, 85, 20, 28), (-30, 50, 8)),
        **_free_arm("Right", swing=0, out=22, elbow=34),
        "Left.hold": 0,
        "Left.brace": 1,
        "Right.knee": (-0.2, -0.6, 1),
    },
    2.25: {**_RIGHT_HAND_BESIDE_HIP, "Right.kneel": 1},
    2.3: {**RIGHT_TUCKED, "Right.hold": 1},
    2.6: {"Right.wrist": (-0.42, 0.27, -0.2)},
    2.8: {**BRACED, "Right.hold": 0},
    **_rise(2.9),
}

CLIPS = {"get_up_front": FRONT, "get_up_back": BACK}
