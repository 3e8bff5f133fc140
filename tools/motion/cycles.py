"""Cuts captures into steady step cycles and measures the channels of `motion.pose` on each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from motion.bvh import Capture
from motion.skeleton import SIDES, Array, Motion, euler, unit

SAMPLES = 32
GROUND = np.array([1.0, 0.0, 1.0])


@dataclass(frozen=True)
class Cycle:
    """Two steps, from the moment when the left foot leads by most, in the frame of the steadily travelling body."""

    performer: str
    period: float
    velocity: Array
    channels: dict[str, Array]


def steady_cycles(capture: Capture) -> Iterator[Cycle]:
    """Includes the mirror image, which cancels the performer's asymmetry and that of the markers."""
    for motion in (capture.motion, capture.motion.mirrored()):
        at = motion.positions
        hips = (at["LeftUpLeg"] + at["RightUpLeg"]) / 2
        across = at["LeftUpLeg"] - at["RightUpLeg"]
        heading = np.degrees(np.unwrap(np.arctan2(-across[:, 2], across[:, 0])))
        drift = gaussian_filter1d(np.gradient(hips, axis=0), 0.25 / capture.step, axis=0) * GROUND
        lead = np.sum((at["LeftFoot"] - at["RightFoot"]) * unit(drift + 1e-9), axis=1)
        # Not by prominence, which loses the peaks at either end of a capture; most runs hold only two.
        peaks, _ = find_peaks(lead, height=lead.mean() + 0.05, distance=0.4 / capture.step)
        for start, end in pairwise(peaks):
            period = float(end - start) * capture.step
            if period > 2.0 or abs(heading[end] - heading[start]) > 15:
                continue
            frames = slice(start, end + 1)
            facing = euler("Y", -float(heading[frames].mean()))
            travel = (hips[end] - hips[start]) * GROUND
            line = np.linspace(0, 1, end - start + 1)[:, None] * travel
            line += (hips[frames] - line).mean(axis=0) * GROUND
            seen = Motion(
                {name: facing.apply(position[frames] - line) for name, position in at.items()},
                {name: facing * rotation[frames] for name, rotation in motion.rotations.items()},
            )
            gap = max(np.linalg.norm(position[-1] - position[0]) for position in seen.positions.values())
            surge = np.linalg.norm(drift[end] - drift[start]) / np.linalg.norm(drift[frames].mean(axis=0))
            if gap < 0.2 and surge < 0.35:
                channels = {name: _closed(values) for name, values in _measure(seen).items()}
                yield Cycle(capture.performer, period, facing.apply(travel) / period, channels)


def _closed(values: Array) -> Array:
    """Resamples by phase, spreading the mismatch of the two ends over the cycle."""
    phase = np.linspace(0, 1, len(values))
    result: Array = CubicSpline(phase, values - (phase - 0.5) * (values[-1] - values[0]))(np.arange(SAMPLES) / SAMPLES)
    return result


def _measure(motion: Motion) -> dict[str, Array]:
    at = motion.positions
    hips = (at["LeftUpLeg"] + at["RightUpLeg"]) / 2
    trunk = (at["LeftArm"] + at["RightArm"]) / 2 - hips
    channels = {f"hips.{axis}": hips[:, index] for index, axis in enumerate("xyz")}
    for part, joint in (("hips", "Hips"), ("chest", "Spine2"), ("head", "Head")):
        yaw, pitch, roll = motion.rotations[joint].as_euler("YXZ", degrees=True).T
        channels |= {f"{part}.yaw": yaw, f"{part}.pitch": pitch, f"{part}.roll": roll}
    # Spine joints carry each performer's marker offsets; the line from hips to shoulders does not.
    lean = np.degrees(np.arctan2(trunk[:, 2], trunk[:, 1])).mean()
    for part, mean in (("hips", 0.7 * lean), ("chest", 1.1 * lean), ("head", 0.0)):
        channels[f"{part}.pitch"] += mean - channels[f"{part}.pitch"].mean()

    for side, sign in SIDES.items():
        flip = np.array([sign, 1.0, 1.0])
        upper = unit(at[side + "ForeArm"] - at[side + "Arm"]) * flip
        lower = unit(at[side + "Hand"] - at[side + "ForeArm"]) * flip
        swing = np.degrees(np.arctan2(upper[:, 2], -upper[:, 1]))
        out = np.degrees(np.arcsin(upper[:, 0]))
        bent = euler("XZ", -swing, out).inv().apply(lower)
        # One twist for the cycle: it cannot be seen while the elbow is straight.
        twist = np.degrees(np.arctan2(-bent[:, 0].mean(), bent[:, 2].mean()))
        toes = motion.rotations[side + "Foot"].apply([0.0, 0.0, 1.0]) * flip
        across = motion.rotations[side + "Foot"].apply([sign, 0.0, 0.0]) * flip
        yaw = np.degrees(np.arctan2(-across[:, 2], across[:, 0]))
        toes = euler("Y", -yaw).apply(toes)
        limb = {
            "arm.swing": swing,
            "arm.out": out,
            "arm.twist": np.full_like(swing, twist),
            "arm.elbow": np.degrees(np.arccos(np.clip(-bent[:, 1], -1, 1))),
            "foot.x": at[side + "Foot"][:, 0],
            "foot.y": at[side + "Foot"][:, 1],
            "foot.z": at[side + "Foot"][:, 2],
            "foot.yaw": yaw,
            "foot.pitch": np.degrees(np.arctan2(-toes[:, 1], toes[:, 2])),
        }
        channels |= {f"{side}.{name}": values for name, values in limb.items()}
    return channels
