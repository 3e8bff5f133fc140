"""Packs the skeleton and parts into a glTF document."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from android.materials import Material, describe
from android.part import Part
from android.skeleton import JOINTS, position
from android.surface import Floats
from glb import ARRAY_BUFFER, Glb, Primitive


def assemble(body: Sequence[Part], face: Sequence[Part], morph_names: Sequence[str], eye_png: bytes) -> Glb:
    """The face is a mesh of its own, so that only its few vertices pay for morph targets."""
    glb = Glb("inhabit tools/make_avatar.py")
    skin = _add_skeleton(glb)
    eye_texture = glb.add_texture("Eyes", eye_png, clamp=True)
    materials = {material: glb.add_material(describe(material, eye_texture)) for material in Material}
    for name, parts, targets in (("Body", body, ()), ("Face", face, morph_names)):
        primitives = [
            _primitive(glb, group, index, targets)
            for material, index in materials.items()
            if (group := [part for part in parts if part.material is material])
        ]
        glb.add_node(name, mesh=glb.add_mesh(name, primitives, targets), skin=skin)
    return glb


def _add_skeleton(glb: Glb) -> int:
    nodes: dict[str | None, int] = {None: glb.add_node("Armature")}
    for joint in JOINTS:
        offset = joint.position - (position(joint.parent) if joint.parent else 0)
        nodes[joint.name] = glb.add_node(joint.name, nodes[joint.parent], translation=offset)
    world_from_joint = np.tile(np.eye(4), (len(JOINTS), 1, 1))
    world_from_joint[:, :3, 3] = [joint.position for joint in JOINTS]
    return glb.add_skin("Armature", [nodes[joint.name] for joint in JOINTS], world_from_joint)


def _primitive(glb: Glb, parts: Sequence[Part], material: int, morph_names: Sequence[str]) -> Primitive:
    surfaces = [part.surface for part in parts]
    firsts = np.cumsum([0, *(len(surface.positions) for surface in surfaces[:-1])])
    triangles = np.concatenate([surface.triangles + first for surface, first in zip(surfaces, firsts, strict=True)])
    joints, weights = _strongest_four(np.concatenate([part.skin(part.surface.positions) for part in parts]))
    attributes = {
        "POSITION": glb.add_accessor(_joined([surface.positions for surface in surfaces]), target=ARRAY_BUFFER),
        "NORMAL": glb.add_accessor(_joined([surface.normals for surface in surfaces]), target=ARRAY_BUFFER),
        "JOINTS_0": glb.add_accessor(joints, target=ARRAY_BUFFER),
        "WEIGHTS_0": glb.add_accessor(weights, target=ARRAY_BUFFER, normalized=True),
    }
    if uvs := [part.uvs for part in parts if part.uvs is not None]:
        attributes["TEXCOORD_0"] = glb.add_accessor(_joined(uvs), target=ARRAY_BUFFER)
    targets = []
    for name in morph_names:
        moves = [part.morphs.get(name, np.zeros_like(part.surface.positions)) for part in parts]
        targets.append({"POSITION": glb.add_sparse_accessor(_joined(moves))})
    return Primitive(attributes, triangles, material, targets)


def _joined(arrays: Sequence[Floats]) -> Floats:
    """Rounded, so that the last bits of another machine's arithmetic do not change the file."""
    return np.concatenate(arrays).round(6) + 0.0


def _strongest_four(dense: Floats) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Joints, and weights in bytes that sum to exactly 255 as glTF requires."""
    joints = np.argsort(-dense.round(6), axis=1, kind="stable")[:, :4]
    kept = np.take_along_axis(dense, joints, axis=1)
    weights = np.rint((255 * kept / kept.sum(axis=1, keepdims=True)).round(4)).astype(np.int64)
    weights[:, 0] += 255 - weights.sum(axis=1)
    return np.where(weights > 0, joints, 0).astype(np.uint8), weights.astype(np.uint8)
