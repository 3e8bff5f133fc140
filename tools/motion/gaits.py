"""Builds each gait from a fitted cycle: retimed to its speed, with planted feet and hips that the legs can reach."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.interpolate import CubicSpline

from motion import postures
from motion.curves import Fit, evaluate
from motion.envelope import least_above
from motion.feet import Stance, plant
from motion.pose import Pose, both, orientation, point, reach
from motion.skeleton import JOINTS, SIDES, Array

KEYS_PER_SECOND = 30
# A gait is built at a finer rate than its clip's keys.
SAMPLES_PER_KEY = 8
# In degrees. Nearer to straight, a millimetre of reach is over a degree of bend, and the knee would snap.
STRAIGHTEST_KNEE = 12.0
# The least distance between the ankles in a side step, in metres.
NARROWEST_SIDE_STEP = 0.14

FORWARD = (0.0, 0.0, 1.0)
BACK = (0.0, 0.0, -1.0)
LEFT = (1.0, 0.0, 0.0)

# The phases of each fitted cycle at which its left foot strikes and lifts, read off the curves.
CONTACTS = {
    "stroll": (-0.02, 0.60),
    "walk": (-0.02, 0.59),
    "jog": (0.04, 0.40),
    "run": (0.05, 0.34),
    "walk_back": (-0.03, 0.59),
    "run_back": (0.12, 0.46),
    "step_left": (0.04, 0.61),
    "crouch_walk": (0.0, 0.61),
}


@dataclass(frozen=True)
class Recipe:
    """How to make one gait from a fitted cycle."""

    source: str  # the name of the fit in `gaits.json`
    direction: tuple[float, float, float]
    speed: float  # metres a second
    period: float  # seconds, which must be a whole number of keys
    stance: Stance
    # These replace the means of the fitted channels. The hips still sink below theirs wherever a leg could not reach.
    means: Mapping[str, float]
    # This moves the footfalls forward, in metres, to share the reach between the leading and the trailing leg.
    ahead: float = 0.0
    # These scale how far the feet lift, how far they pitch, and how far the trunk and the arms swing.
    lift: float = 1.0
    pitch: float = 1.0
    sway: float = 1.0
    # If not zero, the hips rise and fall by this many metres in place of the fitted amount. It is for a gait in which
    # both feet leave the floor, but whose source always has one down.
    bounce: float = 0.0


@dataclass(frozen=True)
class Gait:
    """One cycle of a gait, in place. Its channels are at evenly spaced phases from the left foot's strike."""

    velocity: Array
    period: float
    channels: Pose = field(repr=False)

    def at(self, phase: Array) -> Pose:
        """The pose at each of `phase`, which may run over many cycles."""
        count = len(self.channels["hips.y"])
        grid = np.arange(count) / count
        return {name: np.interp(phase, grid, values, period=1) for name, values in self.channels.items()}


def _upright(hips: float, limbs: Mapping[str, float], lean: float = 2.0) -> dict[str, float]:
    """A recipe's means for an upright body: the height of its hips, its limbs' channels, and its lean in degrees."""
    trunk = {"hips.y": hips, "hips.pitch": 0.7 * lean, "chest.pitch": 1.1 * lean}
    return trunk | both({"arm.out": 11, "arm.twist": 12, "foot.yaw": 6} | dict(limbs))


def _crouched(limbs: Mapping[str, float]) -> dict[str, float]:
    """A recipe's means for a crouching body, with these channels for its limbs."""
    upper = {name: value for name, value in postures.CROUCH.items() if ".foot." not in name}
    return upper | {"hips.y": 0.59, "hips.z": -0.16} | both({"foot.yaw": 12} | dict(limbs))


# The means of limb channels that several recipes share.
_SIDEWAYS = {"foot.z": postures.ANKLE_Z}
_STROLLING = {"arm.swing": -4, "arm.elbow": 22, "foot.x": 0.085}
_RUNNING = {"arm.out": 15, "arm.twist": 20, "foot.x": 0.08, "foot.yaw": 4}
_GALLOPING = _SIDEWAYS | {"arm.swing": -10, "arm.out": 20, "arm.twist": 22, "arm.elbow": 80}

# fmt: off
RECIPES = {
    "shuffle": Recipe("stroll", FORWARD, 0.45, 36 / 30, Stance(0.13, 0.40, 0.64), _upright(0.922, _STROLLING),
                      ahead=0.01, lift=0.55, pitch=0.55, sway=0.7),
    "walk": Recipe("walk", FORWARD, 1.2, 32 / 30, Stance(0.14, 0.30, 0.61),
                   _upright(0.918, {"arm.elbow": 27, "foot.x": 0.075}), ahead=0.035, pitch=0.95, sway=1.15),
    "jog": Recipe("jog", FORWARD, 2.3, 22 / 30, Stance(0.05, 0.13, 0.37),
                  _upright(0.89, _RUNNING | {"arm.elbow": 95}, lean=6), ahead=0.025, sway=0.85),
    "run": Recipe("run", FORWARD, 3.6, 20 / 30, Stance(0.04, 0.10, 0.30), _upright(0.88, _RUNNING, lean=8),
                  ahead=0.015),
    "walk_back": Recipe("walk_back", BACK, 0.8, 34 / 30, Stance(0.25, 0.50, 0.59), _upright(0.903, _STROLLING),
                        ahead=-0.025, lift=0.7, pitch=0.7),
    "run_back": Recipe("run_back", BACK, 2.0, 18 / 30, Stance(0.22, 0.32, 0.40),
                       _upright(0.885, _RUNNING | {"arm.swing": -20, "arm.elbow": 75, "foot.x": 0.085}, lean=9),
                       ahead=-0.04, lift=0.7, pitch=0.8, sway=0.7),
    "step_left": Recipe("step_left", LEFT, 0.55, 24 / 30, Stance(0.12, 0.46, 0.58),
                        _upright(0.9, _SIDEWAYS | {"arm.swing": -3, "arm.out": 14, "arm.elbow": 24})),
    "run_left": Recipe("step_left", LEFT, 1.7, 14 / 30, Stance(0.12, 0.22, 0.36), _upright(0.86, _GALLOPING, lean=9),
                       lift=1.5, pitch=1.6, sway=0.7, bounce=0.018),
    "crouch_walk": Recipe("crouch_walk", FORWARD, 0.8, 30 / 30, Stance(0.10, 0.30, 0.61), _crouched({"foot.x": 0.11}),
                          lift=0.6, pitch=0.8, sway=0.6),
    "crouch_back": Recipe("walk_back", BACK, 0.5, 32 / 30, Stance(0.24, 0.52, 0.63), _crouched({"foot.x": 0.12}),
                          lift=0.6, pitch=0.6),
    "crouch_left": Recipe("step_left", LEFT, 0.5, 24 / 30, Stance(0.12, 0.46, 0.58), _crouched(_SIDEWAYS)),
}
# fmt: on


def build(recipe: Recipe, fits: Mapping[str, Fit]) -> Gait:
    """Makes the gait that `recipe` describes from one of `fits`."""
    fit = fits[recipe.source]
    count = round(recipe.period * KEYS_PER_SECOND) * SAMPLES_PER_KEY
    phase = np.arange(count) / count
    velocity = recipe.speed * np.array(recipe.direction)

    def limb(side: str, kind: str, since_strike: Array) -> Pose:
        """The fitted channels of a side's "arm" or "foot", at phases that count from the strike of that side's foot."""
        # A symmetrical fit stores only its left side, which is then mirrored for the right.
        own = side if f"{side}.foot.x" in fit.curves else "Left"
        since_strike = since_strike + CONTACTS[recipe.source][0] + (0.5 if own == "Right" else 0.0)
        names = [name.removeprefix(own + ".") for name in fit.curves if name.startswith(f"{own}.{kind}")]
        channels = {name: evaluate(fit.curves[f"{own}.{name}"], since_strike) for name in names}
        if own != side and "foot.x" in channels:
            channels["foot.x"] *= -1
        return channels

    pose = _trunk(recipe, fit, phase)
    for side, sign in SIDES.items():
        means = {name.removeprefix(side + "."): mean for name, mean in recipe.means.items()}
        arm = limb(side, "arm", phase)
        arm = {name: _recentred(values, means.get(name), recipe.sway) for name, values in arm.items()}
        arm |= {name: np.full(count, postures.RELAXED_ARMS[f"{side}.{name}"]) for name in ("arm.palm", "arm.shrug")}
        path = _rescaled_foot_path(limb(side, "foot", _retimed(recipe, phase)), recipe, fit, means)
        foot = plant(path, phase, recipe.stance, velocity * recipe.period, sign)
        # The right side is half a cycle behind the left.
        delay = 0 if side == "Left" else count // 2
        pose |= {f"{side}.{name}": np.roll(values, delay) for name, values in (arm | foot).items()}

    # In a side step the feet are centred under the body, and moved apart until they never come too near.
    if recipe.direction == LEFT:
        middle = (pose["Left.foot.x"] + pose["Right.foot.x"]).mean() / 2
        spread = NARROWEST_SIDE_STEP - (pose["Left.foot.x"] - pose["Right.foot.x"]).min()
        for side, sign in SIDES.items():
            pose[side + ".foot.x"] += sign * spread / 2 - middle
    pose["hips.y"] = _within_reach(pose, phase)
    return Gait(velocity, recipe.period, pose)


def _recentred(values: Array, mean: float | None, gain: float) -> Array:
    """Scales the variation of `values` about their mean by `gain`, and replaces that mean if `mean` is given."""
    fitted = float(values.mean())
    return (fitted if mean is None else mean) + gain * (values - fitted)


def _trunk(recipe: Recipe, fit: Fit, phase: Array) -> Pose:
    """The channels of the hips, the chest and the head, at phases from the left foot's strike."""
    pose: Pose = {}
    for name, curve in fit.curves.items():
        if name.startswith(("hips.", "chest.", "head.")):
            # Performers look at the floor and at where they are going; a clip holds the head steadier.
            gain = 0.4 if name.startswith("head.") else recipe.sway
            values = evaluate(curve, phase + CONTACTS[recipe.source][0])
            pose[name] = _recentred(values, recipe.means.get(name, 0.0), gain)
    if recipe.bounce:
        pose["hips.y"] = recipe.means["hips.y"] - recipe.bounce * np.cos(4 * np.pi * (phase - recipe.stance.lift / 2))
    return pose


def _retimed(recipe: Recipe, phase: Array) -> Array:
    """For each phase of the gait, the fit's phase to read, warped so that the foot lifts when the recipe says."""
    strike, lift = CONTACTS[recipe.source]
    shift = CubicSpline([0, recipe.stance.lift, 1], [0, lift - strike - recipe.stance.lift, 0], bc_type="periodic")
    result: Array = phase + shift(phase)
    return result


def _rescaled_foot_path(path: Pose, recipe: Recipe, fit: Fit, means: Mapping[str, float]) -> Pose:
    """Scales a fitted foot's channels to the recipe's stride, lift and pitch, and gives them the recipe's means."""
    strike, lift = CONTACTS[recipe.source]
    # The scale compares how far the body travels while the foot is down, in the gait and in the fit.
    scale = recipe.speed * recipe.period * recipe.stance.lift / (fit.speed * fit.period * (lift - strike))
    along = "foot.x" if recipe.direction == LEFT else "foot.z"
    path = path | {along: path[along] * scale}
    path["foot.z"] = path["foot.z"] + recipe.ahead
    gains = {"foot.y": recipe.lift, "foot.pitch": recipe.pitch, "foot.yaw": 0.5}
    return {name: _recentred(values, means.get(name), gains.get(name, 1.0)) for name, values in path.items()}


def _within_reach(pose: Pose, phase: Array) -> Array:
    """The hips' height, lowered smoothly by just enough to keep both knees bent. This is most of a walk's bob."""
    # `headroom` is how far the hips could rise before a knee became too straight. It is negative where they must sink.
    headroom = np.full_like(phase, np.inf)
    for side in SIDES:
        hip = point(pose, "hips") + orientation(pose, "hips").apply(JOINTS[side + "UpLeg"][1])
        x, y, z = (hip - point(pose, side + ".foot")).T
        headroom = np.minimum(headroom, np.sqrt(reach(STRAIGHTEST_KNEE) ** 2 - x**2 - z**2) - y)

    # The correction is a Fourier series, in which higher harmonics cost more.
    harmonics = np.array([0, 1, 1, 2, 2, 3, 3, 4, 4])
    basis = np.stack([evaluate(list(row), phase) for row in np.eye(len(harmonics))], axis=-1)
    cost = np.where(harmonics == 0, 1.0, 0.5 + (harmonics / 2.5) ** 4)
    return pose["hips.y"] - least_above(-headroom, basis, cost)
