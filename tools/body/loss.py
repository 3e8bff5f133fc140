"""Turns the network's outputs into joint positions, and measures how wrong they are.

The last two axes of every tensor here are ticks x rows, so that each operation runs over long contiguous arrays.
"""

import numpy as np
import torch
from torch import Tensor

from body import features, rig, supports
from body.episodes import Episodes
from body.features import TICK_SECONDS, Samples
from body.network import AXES, CONTACTS, LONG_AXES, SUPPORTS
from body.sensors import THREE_POINTS

# The network's inputs and their ground truth, by the names that `prepare` gives them.
Batch = dict[str, Tensor]

BONE_COUNT = len(rig.ESTIMATED)
# For each joint but the hips, the index in `rig.ESTIMATED` of its parent, whose rotation turns the joint's offset.
PARENT_BONES = [rig.ESTIMATED.index(parent) for parent in rig.PARENTS[1:]]
# Row j of this matrix sums the offsets on the way from the head to joint j. Those on the way down the spine count
# negatively. It is in double precision because training rounds single-precision factors to bfloat16, which would move
# a joint by a millimetre.
FROM_HEAD = torch.from_numpy((rig.CHAINS - rig.CHAINS[rig.HEAD])[:, 1:]).double()


def _joint_weights() -> Tensor:
    """How much each joint's error counts. The joints on which accuracy is scored count most."""
    weights = torch.full((len(rig.NAMES), 1, 1), 0.3)
    weights[rig.joints("Hips", "Spine1", "Neck", "Arm", "ForeArm", "Leg", "Foot")] = 1.0
    weights[rig.joints("Hand")] = 0.5
    return weights / weights.sum()


JOINT_WEIGHTS = _joint_weights()
# The indices in `rig.ESTIMATED` of the long bones of the arms and the legs.
LIMB_BONES = [rig.ESTIMATED.index(joint) for joint in rig.joints("Arm", "ForeArm", "UpLeg", "Leg")]
# How much the error in the direction of each of those counts. The arms are what a wearer sees most.
LIMB_WEIGHTS = torch.tensor([0.05] * 4 + [0.025] * 4)[:, None, None]
# A knee counts as straight up to the first of these bends, and not at all from the second.
STRAIGHT_KNEE = 0.35
BENT_KNEE = 0.6


def prepare(episodes: Episodes, samples: Samples) -> Batch:
    """Computes the features of `samples`, and gathers the ground truth from `episodes` that the loss needs."""
    inputs, yaw = features.encode(samples)
    bones = np.arange(BONE_COUNT)
    # These are the two axes of each bone that the network should output, relative to the heading.
    columns = episodes.rotations[:, :, rig.ESTIMATED].swapaxes(-1, -2)
    axes = features.turned(np.stack([columns[:, :, bones, LONG_AXES], columns[:, :, :, 2]], axis=3), -yaw)
    # Each offset is rewritten in its parent's axes: the long axis, Z, and their cross product.
    x, y, z = np.moveaxis(episodes.offsets[:, 1:], -1, 0)
    parent_is_arm = np.array(LONG_AXES)[PARENT_BONES] == 0
    offsets = np.stack([np.where(parent_is_arm, x, y), z, np.where(parent_is_arm, -y, x)], axis=-1)
    arrays = {
        "inputs": inputs,
        "yaw": yaw,  # the heading
        "axes": axes,
        "head": episodes.positions[:, :, rig.HEAD],
        "positions": episodes.positions,
        "contacts": episodes.contacts,
        "supports": np.eye(supports.COUNT, dtype=np.float32)[episodes.supports],
        "trackers": samples.present[..., THREE_POINTS:],  # 1 for each tracker that is tracked
        "valid": episodes.valid,
        "offsets": np.broadcast_to(offsets[:, None], (*yaw.shape, *offsets.shape[1:])),
    }
    return {name: torch.from_numpy(np.moveaxis(array, (0, 1), (-1, -2)).copy()) for name, array in arrays.items()}


def _length(vectors: Tensor, floor: float = 1e-3) -> Tensor:
    """The lengths of vectors along axis 1. They never fall below `floor`, so that their gradient stays finite."""
    return (vectors.square().sum(1) + floor**2).sqrt()


def joint_positions(outputs: Tensor, batch: Batch) -> Tensor:
    """Forward kinematics from the tracked head: the joints' positions in the world, as joints x 3 x ticks x rows."""
    # Gram-Schmidt makes each bone's two output directions into orthonormal axes.
    long_axis, z_axis = outputs[AXES].unflatten(0, (BONE_COUNT, 2, 3)).unbind(1)
    long_axis = long_axis / _length(long_axis)[:, None]
    z_axis = z_axis - long_axis * (long_axis * z_axis).sum(1, keepdim=True)
    z_axis = z_axis / _length(z_axis)[:, None]
    # The third axis is the cross product of the other two.
    ax, ay, az = long_axis.unbind(1)
    bx, by, bz = z_axis.unbind(1)
    third_axis = torch.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], 1)
    parent_bones = torch.tensor(PARENT_BONES)
    along_long_axis, along_z_axis, along_third_axis = (
        axis.index_select(0, parent_bones) * batch["offsets"][:, index, None]
        for index, axis in enumerate((long_axis, z_axis, third_axis))
    )
    bones = along_long_axis + along_z_axis + along_third_axis
    x, y, z = torch.tensordot(FROM_HEAD, bones.double(), 1).float().unbind(1)
    # The positions are turned from the heading's space into the world's.
    cos = batch["yaw"].cos()
    sin = batch["yaw"].sin()
    return torch.stack([cos * x + sin * z, y, cos * z - sin * x], 1) + batch["head"]


def _knee_bends(positions: Tensor) -> Tensor:
    """Each knee's bend, as the distance between the unit directions of its thigh and its shin. For a slight bend
    that is about the angle in radians."""
    hips, knees, ankles = (positions[rig.joints(name)] for name in ("UpLeg", "Leg", "Foot"))
    thighs, shins = (bones / _length(bones)[:, None] for bones in (knees - hips, ankles - knees))
    return _length(thighs - shins, 0.01)


def _straight_knee_error(positions: Tensor, true_positions: Tensor) -> Tensor:
    """The error in the knees' bend, where both are nearly straight. A slight bend moves the joints too little for the
    other terms to notice, but is plain to see on someone who stands."""
    true_bends = _knee_bends(true_positions)
    straightness = ((BENT_KNEE - true_bends.amax(0)) / (BENT_KNEE - STRAIGHT_KNEE)).clamp(0, 1)
    return straightness * (_knee_bends(positions) - true_bends).abs().mean(0)


def loss(outputs: Tensor, batch: Batch) -> Tensor:
    """The mean, over all valid ticks, of a weighted sum of errors in position, rotation, contact and velocity."""
    positions = joint_positions(outputs, batch)
    error = positions - batch["positions"]
    contacts = batch["contacts"]
    # A foot is planted if either its ankle or its ball is.
    planted = contacts.unflatten(0, (2, 2)).amax(1)
    axis_errors = outputs[AXES].unflatten(0, (BONE_COUNT, 2, 3)) - batch["axes"]
    contact_error = torch.nn.functional.binary_cross_entropy_with_logits(outputs[CONTACTS], planted, reduction="none")
    distance = _length(error, 0.003)
    # The terms are: every joint's position; that of the hips and of each joint with a tracker, again; the height of
    # planted soles; the bones' rotations; the directions of the limbs, again; straight knees; the foot contacts; and
    # the support.
    pose_loss = (
        (JOINT_WEIGHTS * distance).sum(0)
        + 0.3 * distance[rig.HIPS]
        + 0.08 * (batch["trackers"] * distance[rig.DEVICES[THREE_POINTS:]]).sum(0)
        + 0.3 * (contacts * error[rig.SOLES, 1].abs()).mean(0)
        + 0.12 * axis_errors.abs().mean((0, 1, 2))
        + (LIMB_WEIGHTS * _length(axis_errors[LIMB_BONES, 0], 0.01)).sum(0)
        + 0.06 * _straight_knee_error(positions, batch["positions"])
        + 0.03 * contact_error.mean(0)
        - 0.01 * (batch["supports"] * outputs[SUPPORTS].log_softmax(0)).sum(0)
    )
    stays_planted = torch.minimum(contacts[:, 1:], contacts[:, :-1])
    velocity_error = _length(error.diff(dim=2), 0.0005) / TICK_SECONDS
    sole_speed = _length(positions[rig.SOLES].diff(dim=2), 0.0005) / TICK_SECONDS
    # The terms are: every joint's velocity; and the sliding of planted soles.
    velocity_loss = 0.14 * (JOINT_WEIGHTS * velocity_error).sum(0) + 0.07 * (stays_planted * sole_speed).mean(0)
    return (pose_loss * batch["valid"]).mean() + (velocity_loss * batch["valid"][1:]).mean()
