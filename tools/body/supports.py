"""Labels what bears a body's weight in each frame, from the positions of its joints."""

import numpy as np

from body import rig
from body.rig import Floats, Indices

# The labels, in the order of `Support` in `src/body/estimate/support.rs`.
STANDING, ON_CHAIR, KNEELING, ON_FLOOR, LYING = range(5)
COUNT = 5

# Each joint's share of the body's mass, roughly.
_MASSES = np.zeros(len(rig.NAMES), np.float32)
for _name, _mass in {"Hips": 24, "Spine1": 18, "Neck": 14, "Head": 8, "ForeArm": 5, "Leg": 11, "Foot": 2}.items():
    _MASSES[rig.joints(_name)] = _mass / 100


def label(positions: Floats, hips_speed: Floats) -> Indices:
    """The support in each frame of `positions`, which are frames x joints x 3. A later rule overrides an earlier."""
    hips = positions[:, rig.HIPS]
    knees = positions[:, rig.joints("Leg")]
    ankles = positions[:, rig.joints("Foot")]
    # A body whose centre of mass stays well behind its feet would fall over, unless it has a seat.
    thigh_run = (knees.mean(1) - hips) * [1, 0, 1]
    forward = thigh_run / (np.linalg.norm(thigh_run, axis=-1, keepdims=True) + 1e-6)
    mass_behind_feet = ((ankles.mean(1) - _MASSES @ positions) * forward).sum(-1)
    thighs_are_raised = np.linalg.norm(thigh_run, axis=-1) > 0.24

    supports = np.full(len(positions), STANDING)
    supports[(mass_behind_feet > 0.05) & thighs_are_raised & (hips_speed < 0.15)] = ON_CHAIR
    supports[knees[..., 1].min(1) < 0.15] = KNEELING
    supports[hips[:, 1] < 0.25] = ON_FLOOR
    supports[(hips[:, 1] < 0.3) & (positions[:, rig.NECK, 1] < 0.42)] = LYING
    return supports
