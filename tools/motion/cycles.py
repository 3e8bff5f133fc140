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

# How many evenly spaced phases each cycle is resampled to.
SAMPLES = 32
# Multiplying by this drops a vector's height.
HORIZONTAL = np.array([1.0, 0.0, 1.0])


@dataclass(frozen=True)
class Cycle:
    """Two steps, starting when the left foot leads by most. The body's steady travel is taken out, and it faces +Z."""

    performer: str
    period: float  # seconds
    velocity: Array  # metres a second, with +Z the way that the body faces
    channels: dict[str, Array]  # `SAMPLES` values of each


def steady_cycles(capture: Capture) -> Iterator[Cycle]:
    """The cycles of a capture in which the performer neither turns nor changes speed.

    Those of its mirror image are included, which cancels the asymmetry of the performer and of their markers.
    """
    for motion in (capture.motion, capture.motion.mirrored()):
        positions = motion.positions
        hips = (positions["LeftUpLeg"] + positions["RightUpLeg"]) / 2
        across = positions["LeftUpLeg"] - positions["RightUpLeg"]
        heading = np.degrees(np.unwrap(np.arctan2(-across[:, 2], across[:, 0])))
        # `velocity` is the hips' smoothed travel in a frame, and `lead` is how far the left foot is ahead along it.
        velocity = gaussian_filter1d(np.gradient(hips, axis=0), 0.25 / capture.step, axis=0) * HORIZONTAL
        lead = np.sum((positions["LeftFoot"] - positions["RightFoot"]) * unit(velocity + 1e-9), axis=1)
        # Peaks are found by height. Finding them by prominence would lose those at either end of a capture, and most
        # captures of running hold only two.
        peaks, _ = find_peaks(lead, height=lead.mean() + 0.05, distance=0.4 / capture.step)
        for start, end in pairwise(peaks):
            period = float(end - start) * capture.step
            if period > 2.0 or abs(heading[end] - heading[start]) > 15:
                continue
            frames = slice(start, end + 1)
            to_forward = euler("Y", -float(heading[frames].mean()))
            travel = (hips[end] - hips[start]) * HORIZONTAL
            # This is the path of a body that goes at a constant velocity, centred on the real one.
            steady_path = np.linspace(0, 1, end - start + 1)[:, None] * travel
            steady_path += (hips[frames] - steady_path).mean(axis=0) * HORIZONTAL
            in_place = Motion(
                {name: to_forward.apply(position[frames] - steady_path) for name, position in positions.items()},
                {name: to_forward * rotation[frames] for name, rotation in motion.rotations.items()},
            )
            loop_error = max(np.linalg.norm(position[-1] - position[0]) for position in in_place.positions.values())
            speed_change = np.linalg.norm(velocity[end] - velocity[start]) / np.linalg.norm(
                velocity[frames].mean(axis=0)
            )
            if loop_error < 0.2 and speed_change < 0.35:
                channels = {name: _as_loop(values) for name, values in _measure(in_place).items()}
                yield Cycle(capture.performer, period, to_forward.apply(travel) / period, channels)


def _as_loop(values: Array) -> Array:
    """Resamples a cycle to `SAMPLES` phases, and spreads out the mismatch of its two ends so that it loops."""
    phase = np.linspace(0, 1, len(values))
    result: Array = CubicSpline(phase, values - (phase - 0.5) * (values[-1] - values[0]))(np.arange(SAMPLES) / SAMPLES)
    return result


def _measure(motion: Motion) -> dict[str, Array]:
    """The channels of `motion.pose` in each frame of `motion`. This is roughly the inverse of `pose.solve`."""
    positions = motion.positions
    hips = (positions["LeftUpLeg"] + positions["RightUpLeg"]) / 2
    trunk = (positions["LeftArm"] + positions["RightArm"]) / 2 - hips
    channels = {f"hips.{axis}": hips[:, index] for index, axis in enumerate("xyz")}
    for part, joint in (("hips", "Hips"), ("chest", "Spine2"), ("head", "Head")):
        yaw, pitch, roll = motion.rotations[joint].as_euler("YXZ", degrees=True).T
        channels |= {f"{part}.yaw": yaw, f"{part}.pitch": pitch, f"{part}.roll": roll}
    # The pitch of the spine's joints depends on where each performer's markers were. So their mean pitch is replaced by
    # a share of the trunk's lean, which is measured from the hips to the shoulders.
    lean = np.degrees(np.arctan2(trunk[:, 2], trunk[:, 1])).mean()
    for part, mean in (("hips", 0.7 * lean), ("chest", 1.1 * lean), ("head", 0.0)):
        channels[f"{part}.pitch"] += mean - channels[f"{part}.pitch"].mean()

    for side, sign in SIDES.items():
        # The right side is mirrored, so that its angles have the same signs as the left's.
        flip = np.array([sign, 1.0, 1.0])
        upper = unit(positions[side + "ForeArm"] - positions[side + "Arm"]) * flip
        lower = unit(positions[side + "Hand"] - positions[side + "ForeArm"]) * flip
        swing = np.degrees(np.arctan2(upper[:, 2], -upper[:, 1]))
        out = np.degrees(np.arcsin(upper[:, 0]))
        # This is the forearm's direction with the upper arm's swing taken out.
        bent = euler("XZ", -swing, out).inv().apply(lower)
        # The whole cycle gets one twist, since a twist cannot be measured while the elbow is straight.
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
            "foot.x": positions[side + "Foot"][:, 0],
            "foot.y": positions[side + "Foot"][:, 1],
            "foot.z": positions[side + "Foot"][:, 2],
            "foot.yaw": yaw,
            "foot.pitch": np.degrees(np.arctan2(-toes[:, 1], toes[:, 2])),
        }
        channels |= {f"{side}.{name}": values for name, values in limb.items()}
    return channels
