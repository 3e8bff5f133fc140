"""Varies the performers' skeletons towards those of real wearers.

The captures' skeletons have long arms, high shoulders and low ankles. A network that saw only those would meet every
real wearer at the edge of what it knows.
"""

import numpy as np

from body import rig
from body.rig import Floats

# The knees and the ankles, whose offsets are the thighs and the shins; and likewise for the arms.
LEG_BONES = rig.joints("Leg", "Foot")
ARM_BONES = rig.joints("ForeArm", "Hand")
EYE_HEIGHT = rig.HEAD_HEIGHT + float(rig.EYES[1])
STANDARD = rig.standard_offsets()


def leg_length(offsets: Floats) -> float:
    return float(-offsets[LEG_BONES, 1].sum() / 2)


def reach(offsets: Floats) -> Floats:
    """For skeletons of rows x joints x 3, two shares of the eye height as rows x 2.

    The first is the span from wrist to wrist. The second is the drop from the eyes to a wrist that hangs straight down.
    """
    rest = rig.rest(offsets)
    span = -np.diff(rest[:, rig.joints("Hand"), 0])[:, 0]
    arm_length = np.linalg.norm(offsets[:, ARM_BONES], axis=-1).sum(1) / 2
    drop = EYE_HEIGHT - rest[:, rig.joints("Arm"), 1].mean(1) + arm_length
    return (np.stack([span, drop], axis=-1) / EYE_HEIGHT).astype(np.float32)


def varied(offsets: Floats, random: np.random.Generator) -> Floats:
    """A skeleton that is like `offsets`, or anywhere from there to a little beyond an average person's."""
    towards_standard = random.choice([0.0, random.uniform(0, 1.3)])
    blended = offsets + np.float32(towards_standard) * (STANDARD - offsets)
    result = (blended * np.exp(random.normal(0, 0.025, (len(offsets), 1)))).astype(np.float32)
    for names in (("Leg", "Foot"), ("Shoulder", "Arm"), ("Head",), ("UpLeg",)):
        result[rig.joints(*names)] *= np.exp(random.normal(0, 0.025))
    # Both legs get the same lengths, and the hips move up or down so that the ankles keep their height.
    result[LEG_BONES] = (result[LEG_BONES] + result[rig.OPPOSITES[LEG_BONES]] * rig.MIRROR_X) / 2
    result[0, 1] += (rig.rest(blended) - rig.rest(result))[rig.joints("Foot"), 1].mean()
    result *= rig.HEAD_HEIGHT / float(rig.rest(result)[rig.HEAD, 1])

    # Most skeletons get a real person's span.
    if random.random() < 0.7:
        missing_span = (random.uniform(0.77, 0.91) - reach(result[None])[0, 0]) * EYE_HEIGHT
        result[ARM_BONES] *= 1 + missing_span / np.abs(result[ARM_BONES, 0]).sum()
    return result
