"""Makes clips of the movements that the captures lack, by passing through the key poses of `scripted_poses.py`.

Key poses give only the shape of the body. The body is then set down on the floor or its chair, and moved so that
whatever bears its weight does not slide.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from body import captures, rig
from body.captures import RATE, Clip
from body.rig import Floats
from body.scripted_poses import NEXT_POSTURES, KeyPose, Person, Posture
from motion.pose import between, ease
from motion.skeleton import SIDES, Array, euler, unit

KIND = "scripted"
SECONDS = 28
# In a turn each foot takes a step in this time, and is in the air for this share of it.
STEP_CYCLE_SECONDS = 0.9
SWING_SHARE = 0.42
OFFSETS = rig.standard_offsets()
# How high each joint is when its part of the body rests on the floor. The other joints never bear weight.
RESTING_HEIGHTS = {"Foot": 0.082, "ToeBase": 0.02, "Leg": 0.06, "UpLeg": 0.09, "Hips": 0.11, "Spine2": 0.11}
# The postures that a clip can start in.
FIRST_POSTURES: list[Posture] = [*[Person.stand] * 8, Person.on_chair, Person.on_chair, Person.on_floor, Person.on_back]


def _channels(person: Person) -> KeyPose:
    """Walks at random from posture to posture, and returns each channel's value in every frame."""
    random = person.random
    time = np.arange(SECONDS * RATE, dtype=np.float64) / RATE
    previous: Posture | None = None
    posture = FIRST_POSTURES[random.integers(len(FIRST_POSTURES))]
    pose = posture(person)
    channels = {name: np.tile(value.astype(np.float64), (len(time), 1)) for name, value in pose.items()}
    start = random.uniform(0, 2)
    while start < SECONDS:
        # Someone who is over their chair carries on the way that they were going.
        is_rising = posture is Person.over_chair and previous is Person.on_chair
        choices = [Person.stand] if is_rising else NEXT_POSTURES[posture]
        previous = posture
        posture = choices[random.integers(len(choices))]
        next_pose = posture(person)
        turn_seconds = float(abs(next_pose["heading"] - pose["heading"])) / random.uniform(80, 180)
        duration = max(random.uniform(0.7, 2.0), turn_seconds)
        progress = ease((time - start) / duration)[:, None]
        for name, values in channels.items():
            values += progress * (next_pose[name] - pose[name])
        pose = next_pose
        # A pose is passed through without stopping, held briefly, or held for long.
        holds = [-0.25 * duration, random.uniform(0, 1.5), random.uniform(1.5, 7)]
        start += duration + (holds[0] if posture is Person.over_chair else random.choice(holds, p=[0.3, 0.45, 0.25]))
    return channels


def _limb(target: Array, pole: Array, lengths: Floats) -> tuple[Array, Array, Array]:
    """Two-bone IK for a `target` in limb lengths. Returns the directions of the two bones, and the axis of the bend."""
    upper, lower = lengths / lengths.sum()
    distance = np.clip(np.linalg.norm(target, axis=-1, keepdims=True), 0.22, 0.9993)
    direction = unit(target)
    hinge = unit(np.cross(pole, direction))
    along = (distance**2 + upper**2 - lower**2) / (2 * distance)
    middle = direction * along + np.cross(direction, hinge) * np.sqrt(upper**2 - along**2)
    return unit(middle), unit(direction * distance - middle), hinge


def _from_axes(x: Array, y: Array) -> Rotation:
    return Rotation.from_matrix(np.stack([x, y, np.cross(x, y)], axis=-1))


def _bone_lengths(*names: str) -> Floats:
    lengths: Floats = np.linalg.norm(OFFSETS[rig.joints(*names)], axis=-1)
    return lengths


def _later(values: Array, seconds: Array | float) -> Array:
    """Each frame's value of a channel at `seconds` after that frame."""
    frames = np.arange(len(values))
    later: Array = np.interp(frames + seconds * RATE, frames, values)
    return later


def _steps(heading: Array, side: str) -> tuple[Array, Array]:
    """How one foot steps round with `heading`: its yaw from the heading, and its lift from 0 to 1."""
    phase = (np.arange(len(heading)) / RATE / STEP_CYCLE_SECONDS + SIDES[side] / 4) % 1
    # The foot swings in the first part of each cycle, and lands facing as the body will half-way through its stance.
    to_mid_stance = ((1 + SWING_SHARE) / 2 - phase) * STEP_CYCLE_SECONDS
    before, after = _later(heading, to_mid_stance - STEP_CYCLE_SECONDS), _later(heading, to_mid_stance)
    swing = ease(phase / SWING_SHARE)
    return before + swing * (after - before) - heading, np.sin(np.pi * swing) * ease(np.abs(after - before) / 15)


def _leg(channels: KeyPose, side: str, body: Rotation) -> dict[str, Rotation]:
    sign = SIDES[side]
    yaw, lift = _steps(channels["heading"][:, 0], side)
    body = euler("Y", yaw) * body
    ankle = channels[f"{side}.ankle"] * [sign, 1, 1] * (1 - 0.05 * lift[:, None])
    swivel = np.radians(channels[f"{side}.knee"])
    pole = unit(np.cross(ankle, [1, 0, 0])) * np.cos(swivel) + np.sin(swivel) * [sign, 0, 0]
    thigh, shin, hinge = _limb(ankle, pole, _bone_lengths("LeftLeg", "LeftFoot"))
    foot = body * euler("YX", sign * 0.7 * channels[f"{side}.knee"][:, 0], channels[f"{side}.foot"][:, 0])
    return {
        "UpLeg": body * _from_axes(hinge, -thigh),
        "Leg": body * _from_axes(hinge, -shin),
        "Foot": foot,
        "ToeBase": foot,
    }


def _arm(channels: KeyPose, side: str, chest: Rotation) -> dict[str, Rotation]:
    sign = SIDES[side]
    frame = between(chest, Rotation.identity(len(chest)), channels[f"{side}.hang"])
    wrist, pole = (channels[f"{side}.{name}"] * [sign, 1, 1] for name in ("wrist", "elbow"))
    upper, lower, hinge = _limb(wrist, pole, _bone_lengths("LeftForeArm", "LeftHand"))
    forearm = frame * _from_axes(sign * lower, -sign * hinge)
    return {
        "Shoulder": chest * euler("Z", sign * 14 * np.clip(upper[:, 1] + 0.2, 0, 1)),
        "Arm": frame * _from_axes(sign * upper, -sign * hinge),
        "ForeArm": forearm,
        "Hand": forearm * euler("XYZ", *(channels[f"{side}.hand"] * [1, sign, sign]).T),
    }


def _rotations(channels: KeyPose) -> Floats:
    """Each joint's rotation in the world, as frames x joints x 3 x 3."""
    body = euler("XY", channels["recline"][:, 0], channels["spin"][:, 0])
    hips = body * euler("X", channels["pelvis"][:, 0])
    rotations = {"Hips": hips}
    for name, share in (("Spine", 0.35), ("Spine1", 0.7), ("Spine2", 1.0)):
        rotations[name] = hips * Rotation.from_rotvec(share * channels["back"], degrees=True)
    for name, share in (("Neck", 0.45), ("Head", 1.0)):
        rotations[name] = rotations["Spine2"] * euler("YXZ", *(share * channels["neck"][:, [1, 0, 2]]).T)
    # The head leads a turn.
    heading = channels["heading"][:, 0]
    rotations["Head"] = euler("Y", _later(heading, 0.12) - heading) * rotations["Head"]
    for side in SIDES:
        limbs = _leg(channels, side, body) | _arm(channels, side, rotations["Spine2"])
        rotations |= {side + name: rotation for name, rotation in limbs.items()}
    turn = euler("Y", heading)
    return np.stack([(turn * rotations[name]).as_matrix() for name in rig.NAMES], axis=1).astype(np.float32)


def _set_down(rotations: Floats, seat: Array, seat_height: float) -> Floats:
    """The hips' position in each frame, for a body that rests on the floor, or on a chair as `seat` goes to 1."""
    joints = [joint for name in RESTING_HEIGHTS for joint in rig.joints(name)]
    resting_heights = np.array([height for name, height in RESTING_HEIGHTS.items() for _ in rig.joints(name)])
    positions = rig.from_hips(OFFSETS[None], rotations[None])[0][:, joints]
    # Each joint needs the hips to be at least this high.
    needed = resting_heights - positions[..., 1]
    needed[:, joints.index(rig.HIPS)] += np.where(seat > 0.99, seat_height - RESTING_HEIGHTS["Hips"], 0)
    height = needed.max(1)
    # A joint bears weight if it is within a centimetre or two of its support.
    loads = np.exp((needed - height[:, None]) / 0.012)[1:, :, None]
    hips = np.zeros((len(rotations), 3), np.float32)
    hips[1:] = -((np.diff(positions, axis=0) * loads).sum(1) / loads.sum(1)).cumsum(0)
    hips[:, 1] = height
    smoothed: Floats = gaussian_filter1d(hips, 1.5, axis=0, mode="nearest")
    return smoothed


def make(count: int, random: np.random.Generator) -> list[Clip]:
    """Makes `count` clips, each of a different person."""
    leg_length = _bone_lengths("LeftLeg", "LeftFoot").sum()
    clips = []
    for _ in range(count):
        person = Person(random)
        channels = _channels(person)
        rotations = _rotations(channels)
        seat_height = RESTING_HEIGHTS["Foot"] - person.chair_ankle()[1] * leg_length
        hips = _set_down(rotations, channels["seat"][:, 0], seat_height)
        clips.append(captures.label(KIND, KIND, RATE, OFFSETS, hips, rotations))
    return clips
