"""Makes synthetic clips of sitting on a chair, which the captures lack: scripted legs under a captured trunk."""

import numpy as np

from body import captures, rig
from body.captures import RATE, Clip
from motion.skeleton import SIDES, euler

KIND = "desk"
# The length of each clip.
SECONDS = 10


def _calm_spans(clips: list[Clip]) -> list[tuple[Clip, slice]]:
    """Finds every span of frames in which the performer stays upright and in one place, facing one way."""
    spans = []
    for clip in clips:
        for start in range(0, len(clip.hips) - SECONDS * RATE, RATE):
            span = slice(start, start + SECONDS * RATE)
            facing = clip.rotations[span, rig.HIPS, :, 2]
            upright = clip.rotations[span, rig.CHEST, 1, 1].min() > 0.85
            in_one_place = np.ptp(clip.hips[span], axis=0).max() < 0.3
            keeps_heading = (facing @ facing[0]).min() > 0.8
            if upright and in_one_place and keeps_heading:
                spans.append((clip, span))
    return spans


def _seat(clip: Clip, span: slice, random: np.random.Generator) -> Clip:
    """Turns a span of standing into a clip of sitting, in a random posture. Angles are in degrees."""
    # The body is turned to face +Z and leant forwards. The pelvis then tilts back, and the head comes back up.
    facing = clip.rotations[span, rig.HIPS, :, 2].mean(0)
    lean = random.uniform(-10, 22)
    rotations = euler("XY", lean, -np.degrees(np.arctan2(facing[0], facing[2]))).as_matrix() @ clip.rotations[span]
    pelvis = euler("X", lean / 2 - random.uniform(5, 20))
    rotations[:, rig.HIPS] = pelvis.as_matrix()
    rotations[:, rig.joints("Head")] = euler("X", random.uniform(0, 12) - lean).as_matrix() @ rotations[:, [rig.HEAD]]

    # The thighs are raised to about level, with the feet flat. At a desk, so are the forearms.
    thigh = random.uniform(74, 94)
    shin = random.uniform(-22, 18)
    spread = random.uniform(3, 18)
    at_desk = random.random() < 0.6
    for side, sign in SIDES.items():
        for name, pitch in (("UpLeg", -thigh), ("Leg", shin), ("Foot", 0.0), ("ToeBase", 0.0)):
            rotations[:, rig.joints(side + name)] = euler("YX", sign * spread, pitch).as_matrix()
        if at_desk:
            swing = random.uniform(5, 50)
            out = random.uniform(5, 25)
            twist = random.uniform(0, 35)
            upper = euler("XZY", -swing, sign * out, -sign * twist) * euler("Z", -sign * 90.0)
            lower = upper * euler("Y", -sign * (random.uniform(80, 110) - swing))
            hand = lower * euler("X", random.uniform(0, 80))
            for name, rotation in (("Arm", upper), ("ForeArm", lower), ("Hand", hand)):
                rotations[:, rig.joints(side + name)] = rotation.as_matrix()

    seated_rotations = rotations.astype(np.float32)
    # The hips go to the height at which the feet rest on the floor.
    hips = np.zeros((len(seated_rotations), 3), np.float32)
    hips[:, 1] = -rig.sole_heights(clip.offsets, rig.from_hips(clip.offsets[None], seated_rotations[None, :1])[0]).min()
    return captures.label(KIND, clip.performer, clip.captured_rate, clip.offsets, hips, seated_rotations)


def make(clips: list[Clip], count: int, random: np.random.Generator) -> list[Clip]:
    """Makes `count` seated clips, or none if `clips` have no calm span."""
    spans = _calm_spans(clips)
    return [_seat(*spans[random.integers(len(spans))], random) for _ in range(count if spans else 0)]
