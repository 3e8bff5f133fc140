"""Scores the body that `inhabit solve` makes from a headset and two controllers against motion capture.

This is the ideal case: the avatar is a stick figure with the performer's own proportions, and the devices are exact.
The first half second of each clip is not scored. Lengths are in cm.

  body    mean error of 11 untracked joints: those of upper and lower together
  upper   the same for chest, neck, shoulders and elbows
  lower   the same for hips, knees and ankles
  all22   the same for all 22 joints
  hands   99th percentile of the worse wrist's error
  head    99th percentile of the head joint's error
  slide   cm/s of the stillest heel or toe, while the performer has a foot planted
  drag    cm/s of either foot while it is within 1 cm of the floor
  float   mean gap under the lowest heel or toe, while the performer has a foot planted
  sink    99th percentile of the feet's depth below the floor
  jitter  mean jerk, as a multiple of the performer's
  pops    frames a minute in which a joint leaves its path by 4 cm while the performer's does not
"""

import tempfile
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from body import rig
from motion.skeleton import Array
from scoring import devices, measures, report, stick_figure
from scoring.measures import CM_PER_METRE, length
from scoring.performance import Performance
from scoring.program import ScoringError, SolvedBody, solve
from scoring.report import Figures, Samples

WARM_UP_SECONDS = 0.5
PERCENTILES = {"hands": 99, "head": 99, "sink": 99}
# So many frames are also solved alone, to check that the result does not depend on what follows them.
OPENING_FRAMES = 49
HANDS = rig.joints("Hand")
LIMB_ENDS = rig.joints("ForeArm", "Hand", "Leg", "Foot")
SCENE = f"""\
[avatar]
fit = "none"

[tracking]
wrist_offset = {devices.WRIST_OFFSET.tolist()}
wrist_pitch_degrees = {devices.WRIST_PITCH_DEGREES}
"""


def check_skeleton(clip: Performance, body: SolvedBody) -> None:
    """Only positions are scored, so this refuses a body whose rotations or bone lengths disagree with them."""
    positions = body.positions()
    rotations = Rotation.from_quat(body.quaternions().reshape(-1, 4)).as_matrix().reshape(clip.rotations.shape)

    parents = rig.PARENTS[LIMB_ENDS]
    aimed_at = positions[:, parents] + np.einsum("fjab,jb->fja", rotations[:, parents], clip.offsets[LIMB_ENDS])
    if length(aimed_at - positions[:, LIMB_ENDS]).max() > 0.05:
        raise ScoringError("a limb's rotation does not point it at the next joint")

    rotation_errors = np.abs(rotations - clip.rotations)[:, [*HANDS, rig.HEAD]].max(axis=(1, 2, 3))
    if np.median(rotation_errors) > 0.1:
        raise ScoringError("the head or a hand is not turned as its device is")

    bone_lengths = length(positions[:, 1:] - positions[:, rig.PARENTS[1:]])
    stretch = np.abs(bone_lengths / length(clip.offsets[1:]) - 1).max()
    if stretch > 0.06:
        raise ScoringError(f"a bone changes length by {stretch:.0%}")


def least_of_each_foot(values: Array) -> Array:
    """Turns frames x `rig.SOLES` into frames x feet."""
    least: Array = values.reshape(-1, 2, 2).min(axis=2)
    return least


def measure(clip: Performance, body: SolvedBody) -> Samples:
    scored = report.after_warm_up(clip, WARM_UP_SECONDS)
    truth = clip.positions[scored]
    solved = body.positions()[scored]
    errors = length(solved - truth) * CM_PER_METRE
    speeds = measures.sole_speeds(solved, clip.step)
    heights = measures.sole_heights(solved, clip.rest[rig.SOLES, 1])
    planted = measures.planted_frames(truth, clip.rest, clip.step)
    return {
        "body": errors[:, rig.UPPER + rig.LOWER].mean(axis=1),
        "upper": errors[:, rig.UPPER].mean(axis=1),
        "lower": errors[:, rig.LOWER].mean(axis=1),
        "all22": errors.mean(axis=1),
        "hands": errors[:, HANDS].max(axis=1),
        "head": errors[:, rig.HEAD],
        "slide": speeds.min(axis=1)[planted],
        "drag": least_of_each_foot(speeds)[least_of_each_foot(heights) < 1],
        "float": heights.min(axis=1)[planted].clip(0),
        "sink": (-heights.min(axis=1)).clip(0),
        "jitter": length(np.diff(solved, 3, axis=0)).mean(axis=1),
        "true_jitter": length(np.diff(truth, 3, axis=0)).mean(axis=1),
        "pops": measures.pops(solved, truth, clip.step),
    }


def summarise(clips: list[Samples]) -> Figures:
    figures = report.pool(clips, PERCENTILES)
    true_jitter = figures.pop("true_jitter")
    figures["jitter"] = figures["jitter"] / true_jitter if true_jitter else float("nan")
    return figures


def main() -> None:
    parser = report.argument_parser(__doc__)
    parser.add_argument("--scene", default="", metavar="TOML", help="more settings, such as 'body.source = \"clips\"'")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave each clip's avatar, take and body here")
    args = parser.parse_args()
    scene = f"{args.scene}\n{SCENE}"

    def score(name: str, clip: Performance) -> Samples:
        folder = Path(args.keep or scratch, name)
        folder.mkdir(parents=True, exist_ok=True)
        avatar = folder / "avatar.glb"
        stick_figure.build(clip).write(avatar)
        lines = devices.take_lines(devices.ideal(clip, trackers=args.trackers), clip.step)
        opening = solve(args.program, avatar, lines[: 1 + OPENING_FRAMES], scene, folder)
        body = solve(args.program, avatar, lines, scene, folder)
        if np.abs(body.table[:OPENING_FRAMES] - opening.table).max() > 1e-4:
            raise ScoringError("the pose depends on later frames, or differs from run to run")
        check_skeleton(clip, body)
        return measure(clip, body)

    with tempfile.TemporaryDirectory() as scratch:
        results = report.score_folder(args.clips, score)
    report.show(results, summarise, args)


if __name__ == "__main__":
    main()
