"""Sitting on a chair and at a desk, which the captures lack: authored legs under a captured trunk."""

import numpy as np

from body import captures, rig
from body.captures import RATE, Clip
from motion.skeleton import SIDES, euler

SECONDS = 10


def _calm_spans(clips: list[Clip]) -> list[tuple[Clip, slice]]:
    """Where someone stands upright in one place."""
    spans = []
    for clip in clips:
        for start in range(0, len(clip.hips) - SECONDS * RATE, RATE):
            span = slice(start, start + SECONDS * RATE)
            facing = clip.rotations[span, rig.HIPS, :, 2]
            upright = clip.rotations[span, rig.CHEST, 1, 1].min() > 0.85
            if upright and np.ptp(clip.hips[span], axis=0).max() < 0.3 and (facing @ facing[0]).min() > 0.8:
                spans.append((clip, span))
    return spans


def _seat(clip: Clip, span: slice, random: np.random.Generator) -> Clip:
    facing = clip.rotations[span, rig.HIPS, :, 2].mean(0)
    lean = random.uniform(-10, 22)
    rotations = euler("XY", lean, -np.degrees(np.arctan2(facing[0], facing[2]))).as_matrix() @ clip.rotations[span]
    pelvis = euler("X", lean / 2 - random.uniform(5, 20))
    rotations[:, rig.HIPS] = pelvis.as_matrix()
    rotations[:, rig.joints("Head")] = euler("X", random.uniform(0, 12) - lean).as_matrix() @ rotations[:, [rig.HEAD]]

    thigh, shin, spread = random.uniform(74, 94), random.uniform(-22, 18), random.uniform(3, 18)
    at_desk = random.random() < 0.6
    for side, sign in SIDES.items():
        for name, pitch in (("UpLeg", -thigh), ("Leg", shin), ("Foot", 0.0), ("ToeBase", 0.0)):
            rotations[:, rig.joints(side + name)] = euler("YX", sign * spread, pitch).as_matrix()
        if at_desk:
            swing, out, twist = random.uniform(5, 50), random.uniform(5, 25), random.uniform(0, 35)
            upper = euler("XZY", -swing, sign * out, -sign * twist) * euler("Z", -sign * 90.0)
            lower = upper * euler("Y", -sign * (random.uniform(80, 110) - swing))
            hand = lower * euler("X", random.uniform(0, 80))
            for name, turn in (("Arm", upper), ("ForeArm", lower), ("Hand", hand)):
                rotations[:, rig.joints(side + name)] = turn.as_matrix()

    turns = rotations.astype(np.float32)
    hips = np.zeros((len(turns), 3), np.float32)
    hips[:, 1] = -rig.sole_heights(clip.offsets, rig.from_hips(clip.offsets[None], turns[None, :1])[0]).min()
    return captures.label("desk", clip.performer, clip.captured_rate, clip.offsets, hips, turns)


def make(clips: list[Clip], count: int, random: np.random.Generator) -> list[Clip]:
    spans = _calm_spans(clips)
    return [_seat(*spans[random.integers(len(spans))], random) for _ in range(count if spans else 0)]
