"""Writes the built-in animation clips from the fitted gait curves and the authored poses."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from glb import Channel, Glb
from motion import curves, gaits, get_ups, keyed, postures
from motion.pose import Pose, add, solve
from motion.skeleton import JOINTS, Array, Motion

# Seconds, and the pose by phase.
IN_PLACE: dict[str, tuple[float, Callable[[Array], Pose]]] = {
    "idle": (4.0, postures.idle),
    "crouch_idle": (3.0, partial(postures.breathe, postures.CROUCH)),
    # A breath this short has to be shallow, or it reads as panting.
    "kneel": (2.4, partial(postures.breathe, postures.KNEEL, depth=0.4)),
    "sit_floor": (2.4, partial(postures.breathe, postures.SIT, depth=0.4)),
    "lie": (2.4, partial(postures.breathe, postures.LIE, depth=0.4)),
    "fall": (2.0, postures.fall),
    "wave": (
        postures.WAVE_SECONDS,
        lambda phase: postures.wave(postures.idle(0 * phase), phase * postures.WAVE_SECONDS),
    ),
}


def key_phases(seconds: float) -> Array:
    return np.linspace(0, 1, round(seconds * gaits.KEYS_PER_SECOND) + 1)


def travelling(gait: gaits.Gait, start: float) -> Motion:
    phase = key_phases(gait.period)
    travel = dict(zip("xyz", np.outer(gait.velocity, phase * gait.period), strict=True))
    offsets = {f"{part}.{axis}": travel[axis] for part in ("hips", "Left.foot", "Right.foot") for axis in "xz"}
    return solve(add(gait.at((start + phase) % 1), offsets))


def clips() -> Iterator[tuple[str, Motion]]:
    for name, (seconds, pose) in IN_PLACE.items():
        yield name, solve(pose(key_phases(seconds) % 1))
    for name, keys in get_ups.CLIPS.items():
        yield name, keyed.solve(keys, key_phases(max(keys)) * max(keys))
    fits = curves.load()
    for name, recipe in gaits.RECIPES.items():
        gait = gaits.build(recipe, fits)
        yield name, travelling(gait, 0.0)
        if recipe.direction == gaits.LEFT:
            # Half a cycle on, so that the mirror image also starts with its left foot.
            yield name.replace("left", "right"), travelling(gait, 0.5).mirrored()


def channels(motion: Motion, nodes: dict[str, int]) -> Iterator[Channel]:
    times = np.arange(len(motion.positions["Hips"])) / gaits.KEYS_PER_SECOND
    # Rounding keeps the last bits of the linear algebra library out of the file.
    yield Channel(nodes["Hips"], "translation", times, motion.positions["Hips"].round(6) + 0.0)
    for name, node in nodes.items():
        # No joint turns near 180 degrees from rest, so w > 0 also keeps neighbouring keys on the short arc.
        yield Channel(node, "rotation", times, motion.local(name).as_quat(canonical=True).round(7) + 0.0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).resolve().parents[1] / "assets" / "clips.glb")
    out = parser.parse_args().out

    glb = Glb("inhabit tools/make_clips.py")
    glb.document["asset"]["copyright"] = (
        "Gaits fitted to motion capture from the CMU Graphics Lab (mocap.cs.cmu.edu, funded by NSF EIA-0196217) "
        "and ACCAD's Open Motion Project (The Ohio State University, CC BY 3.0)"
    )
    nodes: dict[str, int] = {}
    for name, (parent, offset) in JOINTS.items():
        nodes[name] = glb.add_node(name, nodes[parent] if parent else None, translation=offset)
    for name, motion in clips():
        glb.add_animation(name, list(channels(motion, nodes)))
    print(f"{out}: {glb.write(out)} bytes")


if __name__ == "__main__":
    main()
