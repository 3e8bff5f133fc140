"""Scores the body as it is really worn: with default settings, on a real avatar, by a wearer of another build.

Each clip wears the next of the avatars, and the devices sit a few degrees askew and tremble. Each performer is resized
by 0.85 to 1.08 and given a real person's reach, which is 0.79 to 0.89 of eye height from wrist to wrist; CMU's
skeletons have 0.96. The take notes the wearer's eye height, as that of a second run would, unless --first-run is given.
Proportions differ, so bones are compared by direction. The first second of each clip is not scored.

  legs    mean angle in degrees between the avatar's thighs and shins and the performer's
  arms    the same for upper arms and forearms
  trunk   the same for the line from hips to head
  knees   mean error of the knees' bend, in degrees, while both of the performer's are bent by less than 25
  size    mean error of the avatar's size, in per cent
  reach   95th percentile in cm of the worse wrist's error, measured from the eyes
  slide   cm/s of the stillest heel or toe, while the performer has a foot planted
  float   99th percentile in cm of the gap under the lowest heel or toe, in those frames
  sink    99th percentile in cm of depth below the floor, of heels, toes, knees, hips and elbows
  pops    frames a minute in which a joint leaves its path by 4 cm while the performer's does not
"""

import itertools
import json
import tempfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from body import rig
from motion.skeleton import Array
from scoring import devices, measures, program, report
from scoring.devices import Track
from scoring.measures import CM_PER_METRE, length
from scoring.performance import EYES, Performance, forward_kinematics
from scoring.program import ScoringError, SolvedBody
from scoring.report import Figures, Samples

BUILT_IN_AVATAR = Path(__file__).resolve().parents[1] / "assets" / "android.glb"
WARM_UP_SECONDS = 1.0
PERCENTILES = {"reach": 95, "float": 99, "sink": 99}
STRAIGHT_KNEE_DEGREES = 25

# Standard deviations about each axis: of how a device is worn, which is fixed for a clip, and of its noise in a frame.
ASKEW_CONTROLLER_DEGREES, ASKEW_OTHER_DEGREES = 7, 2
TREMOR_DEGREES, TREMOR_METRES = 0.03, 0.0003

HANDS = rig.joints("Hand")
# The joints at the far ends of the limbs' bones. The upper bones come first.
LEG_BONES = rig.joints("Leg", "Foot")
ARM_BONES = rig.joints("ForeArm", "Hand")
SINKING_JOINTS = rig.SOLES + rig.joints("Hips", "Leg", "ForeArm")
EYE_BONES = ["leftEye", "rightEye"]


@dataclass(frozen=True)
class Avatar:
    """An avatar's measurements in metres, before the program sizes it to a wearer."""

    path: Path
    eye_height: float
    hip_width: float
    sole_heights: Array  # of `rig.SOLES`, while standing


def width(joints: Array, name: str) -> Array:
    """The distance between the left and the right joint of this name."""
    left, right = rig.joints(name)
    return length(joints[..., left, :] - joints[..., right, :])


def degrees_between(first: Array, second: Array) -> Array:
    radians: Array = np.arctan2(length(np.cross(first, second)), (first * second).sum(axis=-1))
    return np.degrees(radians)


def bone_vectors(joints: Array, ends: list[int]) -> Array:
    return joints[:, ends] - joints[:, rig.PARENTS[ends]]


def knee_bends(joints: Array) -> Array:
    thighs, shins = np.split(bone_vectors(joints, LEG_BONES), 2, axis=1)
    return degrees_between(thighs, shins)


def measure_avatar(inhabit: str, path: Path, folder: Path) -> Avatar:
    """Stands the avatar at its own size for two seconds, with the head 3 cm low so that the feet are on the floor."""
    eye_height = json.loads(program.run(inhabit, "inspect", path, "--json"))["eye_height"]
    frames = 60
    head = Track(np.tile([0, eye_height - 0.03, 0], (frames, 1)), Rotation.identity(frames))
    lines = devices.take_lines({"head": head}, 1 / 30)
    standing = program.solve(inhabit, path, lines, 'avatar.fit = "none"', folder).positions(program.BONES + EYE_BONES)
    return Avatar(path, eye_height, float(width(standing[-1], "UpLeg")), standing[-1, rig.SOLES, 1])


def with_real_build(clip: Performance, random: np.random.Generator) -> Performance:
    """The same rotations on a body of random size, whose arms are as long as a real person's."""
    size = random.uniform(0.85, 1.08)
    wrist_span = random.uniform(0.79, 0.89) * clip.eye_height
    shoulder_width = width(clip.rest, "Arm")
    offsets = clip.offsets * size
    offsets[ARM_BONES] *= (wrist_span - shoulder_width) / (width(clip.rest, "Hand") - shoulder_width)
    positions = forward_kinematics(offsets, clip.positions[:, rig.HIPS] * size, clip.rotations)
    return replace(clip, offsets=offsets, positions=positions)


def as_worn(device: str, track: Track, random: np.random.Generator) -> Track:
    """An ideal device, turned askew and with noise added."""
    wrist_offset = devices.WRIST_OFFSETS.get(device)
    askew_degrees = ASKEW_OTHER_DEGREES if wrist_offset is None else ASKEW_CONTROLLER_DEGREES
    rotations = track.rotations * Rotation.from_rotvec(random.normal(0, askew_degrees, 3), degrees=True)
    positions = track.positions
    if wrist_offset is not None:
        # A controller turns about the wrist, so that the wrist is still where the controller says.
        positions = positions + track.rotations.apply(wrist_offset) - rotations.apply(wrist_offset)
    tremor = Rotation.from_rotvec(random.normal(0, TREMOR_DEGREES, positions.shape), degrees=True)
    return Track(positions + random.normal(0, TREMOR_METRES, positions.shape), rotations * tremor)


def measure(clip: Performance, avatar: Avatar, body: SolvedBody) -> Samples:
    scored = report.after_warm_up(clip, WARM_UP_SECONDS)
    truth = clip.positions[scored]
    solved = body.positions()[scored]
    true_eyes = truth[:, rig.HEAD] + clip.rotations[scored, rig.HEAD] @ EYES
    solved_eyes = body.positions(EYE_BONES)[scored].mean(axis=1)
    true_reach = truth[:, HANDS] - true_eyes[:, None]
    solved_reach = solved[:, HANDS] - solved_eyes[:, None]

    # Nothing stretches the pelvis, so its width gives the scale that the program chose in each frame.
    scale = width(solved, "UpLeg") / avatar.hip_width
    gaps = measures.sole_heights(solved, scale[:, None] * avatar.sole_heights).min(axis=1)
    planted = measures.planted_frames(truth, clip.rest, clip.step)
    straight_knees = knee_bends(truth).max(axis=1) < STRAIGHT_KNEE_DEGREES
    return {
        "legs": degrees_between(bone_vectors(solved, LEG_BONES), bone_vectors(truth, LEG_BONES)).mean(axis=1),
        "arms": degrees_between(bone_vectors(solved, ARM_BONES), bone_vectors(truth, ARM_BONES)).mean(axis=1),
        "trunk": degrees_between(solved[:, rig.HEAD] - solved[:, rig.HIPS], truth[:, rig.HEAD] - truth[:, rig.HIPS]),
        "knees": np.abs(knee_bends(solved) - knee_bends(truth)).mean(axis=1)[straight_knees],
        "size": np.abs(scale * avatar.eye_height / clip.eye_height - 1) * 100,
        "reach": length(solved_reach - true_reach).max(axis=1) * CM_PER_METRE,
        "slide": measures.sole_speeds(solved, clip.step).min(axis=1)[planted],
        "float": gaps[planted].clip(0),
        "sink": (-solved[:, SINKING_JOINTS, 1].min(axis=1) * CM_PER_METRE).clip(0),
        "pops": measures.pops(solved, truth, clip.step),
    }


def summarise(clips: list[Samples]) -> Figures:
    return report.pool(clips, PERCENTILES)


def main() -> None:
    parser = report.argument_parser(__doc__)
    parser.add_argument("--first-run", action="store_true", help="nothing is remembered of the wearer")
    parser.add_argument(
        "--avatar",
        type=Path,
        action="append",
        metavar="FILE",
        help="an avatar with all 22 joints and eye bones; repeat it for several (default: the built-in avatar)",
    )
    args = parser.parse_args()

    def score(name: str, capture: Performance) -> Samples:
        avatar = next(avatars_in_turn)
        # The seed comes from the name, so a clip is varied in the same way on every run.
        random = np.random.default_rng(zlib.crc32(name.encode()))
        clip = with_real_build(capture, random)
        ideal = devices.ideal(clip, trackers=args.trackers)
        lines = devices.take_lines({key: as_worn(key, track, random) for key, track in ideal.items()}, clip.step)
        if not args.first_run:
            calibration = {"version": 1, "eye_height": round(clip.eye_height, 4)}
            lines = ["# inhabit take 1", f"# calibration: {json.dumps(calibration)}", *lines]
        return measure(clip, avatar, program.solve(args.program, avatar.path, lines, "", Path(scratch)))

    with tempfile.TemporaryDirectory() as scratch:
        avatars = []
        for path in args.avatar or [BUILT_IN_AVATAR]:
            try:
                avatars.append(measure_avatar(args.program, path, Path(scratch)))
            except ScoringError as error:
                raise SystemExit(f"{path}: {error}") from error
        avatars_in_turn = itertools.cycle(avatars)
        results = report.score_folder(args.clips, score)
    report.show(results, summarise, args)


if __name__ == "__main__":
    main()
