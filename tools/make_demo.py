"""Writes the take that `inhabit --demo` loops: a tour of the studio, acted with the built-in clips."""

import argparse
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from motion import curves, gaits, postures
from motion.pose import Pose, add, blend, both, ease, mirrored, pulse, solve
from motion.route import Route, Track
from motion.skeleton import SIDES, Array, euler

RATE = 60
EYE_HEIGHT = 1.62
EYES = np.array([0.0, 0.07, 0.09])  # from the head joint
# The program's defaults for a controller that it does not know.
WRIST_OFFSET = np.array([0.025, 0.06, 0.035])
WRIST_PITCH_DEGREES = 30.0

# The studio's stairs rise towards -Z.
STAIRS_X = 3.0
APPROACH_Z = 1.7
LANDING_Z = -0.8
STAIR_SPEED = 0.55
SIDE_SPEED = 0.55
WALK_SPEED = 1.1

# Start and end of what is done on the spot.
LOOK = (0.1, 2.1)
WAVE_AT = 2.0
REACH_UP = (4.1, 6.5)
REACH_OUT = (6.2, 8.6)
CROUCH = (8.4, 11.1)


def plan() -> tuple[Track, list[tuple[float, float]]]:
    """The route, and the spans of time spent on the stairs."""
    radius, corner_speed = 0.4, 0.8
    # The walk runs along the diagonal z = x + c that touches the arc which ends at the foot of the stairs.
    corner_x = STAIRS_X - radius * (1 + 0.5**0.5)
    corner_z = APPROACH_Z + radius * 0.5**0.5
    diagonal_x = corner_x - corner_z

    route = Route(0.0, 0.0, 180.0)
    route.wait(CROUCH[1])
    route.move(-0.6, 0.0, SIDE_SPEED)
    route.wait(0.35)
    route.move(diagonal_x, 0.0, SIDE_SPEED)
    route.wait(0.15)
    route.turn(-135, 0.95)
    route.move(corner_x, corner_z, WALK_SPEED)
    up = route.arc(135, radius, corner_speed), route.move(STAIRS_X, LANDING_Z, STAIR_SPEED)
    down = route.turn(180, 1.5), route.move(STAIRS_X, APPROACH_Z, STAIR_SPEED)
    route.arc(-135, radius, corner_speed)
    route.move(0.0, 0.0, WALK_SPEED)
    route.turn(-45, 0.45)
    route.wait(1.1)
    return route.sample(RATE), [up, down]


def stepping(pose: Pose, track: Track) -> Pose:
    """Blends in the gaits by the body's own velocity."""
    fits = curves.load()
    shuffle, walk, side = (gaits.build(gaits.RECIPES[name], fits) for name in ("shuffle", "walk", "step_left"))
    left, _, ahead = euler("Y", -track.heading).apply(np.gradient(track.position, axis=0) * RATE).T
    turning = np.abs(np.gradient(track.heading)) * RATE
    slow, fast = shuffle.velocity[2], walk.velocity[2]

    phase = track.time / walk.period
    pose = blend(pose, shuffle.at(phase), ease(np.hypot(ahead / slow, turning / 150)))
    pose = blend(pose, walk.at(phase), ease((ahead - slow) / (fast - slow)))
    sideways = side.at(track.time / side.period)
    pose = blend(pose, sideways, ease(left / SIDE_SPEED))
    return blend(pose, mirrored(sideways), ease(-left / SIDE_SPEED))


def act(track: Track, stairs: list[tuple[float, float]]) -> Pose:
    time = track.time
    breaths = round(time[-1] / 4)
    pose = postures.wave(postures.idle(breaths * time / time[-1]), time - WAVE_AT)

    up = {"Left.arm.swing": 152.0, "Left.arm.out": 14.0, "Left.arm.elbow": 16.0, "Left.arm.palm": 55.0}
    up |= {"Left.arm.shrug": 22.0, "chest.roll": 5.0, "chest.pitch": -4.0, "head.pitch": -28.0, "head.yaw": 12.0}
    out = both({"arm.swing": 55, "arm.out": 72, "arm.twist": 40, "arm.elbow": 12, "arm.shrug": 6})
    for target, span, arms in ((up, REACH_UP, ["Left"]), (out | {"head.yaw": -22.0}, REACH_OUT, list(SIDES))):
        weight = pulse(time, *span, 1.15)
        # An arm folds on its way and straightens as it arrives.
        pose = add(blend(pose, target, weight), {f"{side}.arm.elbow": 200 * weight * (1 - weight) for side in arms})
    pose = blend(pose, postures.CROUCH, pulse(time, *CROUCH, 1.1))
    pose = stepping(pose, track)

    glance = pulse(time, *LOOK, 0.6) * np.sin(2 * np.pi * (time - LOOK[0]) / (LOOK[1] - LOOK[0]))
    # The head leads the body into a turn, and watches the steps.
    lead = np.interp(time + 0.2, time, track.heading) - track.heading
    watching = np.sum([pulse(time, start - 0.4, end - 0.2, 1.0) for start, end in stairs], axis=0)
    return add(
        pose,
        {
            "head.yaw": 20 * glance + lead,
            "chest.yaw": 2 * glance + 0.3 * lead,
            "head.pitch": 4 * pulse(time, *LOOK, 1.0) + 18 * watching,
            "chest.pitch": 3 * watching,
        },
    )


def devices(pose: Pose, track: Track) -> dict[str, tuple[Array, Rotation]]:
    """Head and grip poses in OpenXR's conventions."""
    body = solve(pose, legs=False)
    facing = euler("Y", track.heading)
    eyes = body.positions["Head"] + body.rotations["Head"].apply(EYES)
    scale = EYE_HEIGHT / eyes[0, 1]

    def placed(position: Array) -> Array:
        result: Array = track.position + facing.apply(scale * position)
        return result

    poses = {"head": (placed(eyes), facing * body.rotations["Head"] * euler("Y", 180.0))}
    for side, sign in SIDES.items():
        # From the T-pose: the grip's -Z goes to the thumb and its -Y to the fingers, before the tilt.
        grip = facing * body.rotations[side + "Hand"] * euler("YZX", 180.0, -90 * sign, -WRIST_PITCH_DEGREES)
        wrist = placed(body.positions[side + "Hand"])
        poses[side.lower()] = wrist - grip.apply(WRIST_OFFSET * [-sign, 1, 1]), grip
    return poses


def unflipped(rotations: Rotation) -> Array:
    """Quaternions that never change sign between rows, for readers that interpolate them naively."""
    quaternions = rotations.as_quat(canonical=True)
    quaternions[1:] *= np.cumprod(np.sign(np.sum(quaternions[1:] * quaternions[:-1], axis=1)))[:, None]
    return quaternions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parents[1] / "assets" / "demo.csv")
    out = parser.parse_args().out

    track, stairs = plan()
    poses = devices(act(track, stairs), track)
    names = [f"{device}_{part}" for device in poses for part in ("x", "y", "z", "qx", "qy", "qz", "qw")]
    columns = [np.hstack([position, unflipped(rotation)]) for position, rotation in poses.values()]
    table = np.column_stack([track.time, *columns]).round(4) + 0.0
    np.savetxt(out, table, fmt="%.4f", delimiter=",", header=",".join(["time", *names]), comments="")
    print(f"{out}: {len(table)} rows, {track.time[-1]:.1f} s")


if __name__ == "__main__":
    main()
