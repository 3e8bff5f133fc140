"""Measures the network's own errors on whole clips, with no IK or foot locking after it."""

import numpy as np
import torch

from body import rig, sensors
from body.captures import Clip
from body.episodes import as_captured
from body.features import TICK_SECONDS
from body.loss import BONE_COUNT, LIMB_BONES, joint_positions, prepare
from body.network import AXES, CONTACTS, SUPPORTS, Network
from body.rig import LOWER, UPPER, Floats


def _measure(network: Network, clip: Clip, devices: int) -> dict[str, Floats]:
    """Each figure of the report at each tick of `clip`, with the first `devices` tracked.

    `body`, `upper` and `lower` are mean joint errors in cm, and `arms` and `legs` are mean errors in degrees of the
    bones' directions. `slide` is the speed in cm/s of the stillest sole, and is NaN unless a foot is planted. The last
    two are how often the network is right about whether a foot is planted, and about what bears the body's weight.
    """
    episodes = as_captured(clip)
    batch = prepare(episodes, sensors.ideal(episodes, devices))
    outputs = network.run_from_start(batch["inputs"].permute(1, 2, 0))
    positions = joint_positions(outputs, batch)
    error = 100 * (positions - batch["positions"]).norm(dim=1)
    planted = batch["contacts"].unflatten(0, (2, 2)).amax(1) > 0.5
    # Only X and Z count towards sliding.
    soles = positions[rig.SOLES][:, [0, 2]]
    speed = 100 * soles.diff(dim=2, prepend=soles[:, :, :1]).norm(dim=1).amin(0) / TICK_SECONDS
    directions = outputs[AXES].unflatten(0, (BONE_COUNT, 2, 3))[LIMB_BONES, 0]
    limb_errors = torch.cosine_similarity(directions, batch["axes"][LIMB_BONES, 0]).clamp(-1, 1).acos().rad2deg()
    figures = {
        "body": error[UPPER + LOWER].mean(0),
        "upper": error[UPPER].mean(0),
        "lower": error[LOWER].mean(0),
        "arms": limb_errors[:4].mean(0),
        "legs": limb_errors[4:].mean(0),
        "slide": torch.where(planted.any(0), speed, torch.nan),
        "contact %": 100 * ((outputs[CONTACTS] > 0) == planted).float().mean(0),
        "support %": 100 * (outputs[SUPPORTS].argmax(0) == batch["supports"].argmax(0)).float(),
    }
    # The first half second is left out, while the hidden state settles.
    return {name: values[round(0.5 / TICK_SECONDS) :, 0].numpy() for name, values in figures.items()}


def report(network: Network, clips: list[Clip]) -> None:
    """Prints a table of mean figures for three tracked points and for six, by activity and by the rate of capture."""
    for devices in (sensors.THREE_POINTS, sensors.SIX_POINTS):
        measured = [_measure(network, clip, devices) for clip in clips]
        groups: dict[str, list[dict[str, Floats]]] = {}
        for clip, figures in zip(clips, measured, strict=True):
            # The tilde sorts the total last.
            for name in (clip.kind, f"{clip.captured_rate:.0f} Hz", "~all"):
                groups.setdefault(name, []).append(figures)
        print(f"{devices} points".ljust(12) + "".join(f"{name:>10}" for name in measured[0]))
        for name, group in sorted(groups.items()):
            means = (np.nanmean(np.concatenate([figures[key] for figures in group])) for key in group[0])
            print(name.strip("~").ljust(12) + "".join(f"{mean:10.2f}" for mean in means), flush=True)
