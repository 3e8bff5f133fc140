"""Run inside Blender, after `-- OUT.json STEP FILE...`: imports each BVH or GLB with the usual settings.

For every STEP-th frame at 30 a second, OUT.json gets each joint's position in glTF's axes, and the largest shape key
weight.
"""

import builtins
import json
import sys

import bpy
import numpy

# Debian 12's Blender is older than its Python and NumPy, and its importers use two things that those have dropped.
numpy.bool = bool
plain_open = builtins.open
builtins.open = lambda file, mode="r", *more, **named: plain_open(file, mode.replace("U", ""), *more, **named)


def pose() -> dict:
    """The joints and the largest shape key weight in the current frame."""
    positions = {}
    for item in bpy.data.objects:
        if item.type != "MESH":
            positions[item.name] = item.matrix_world.translation
        for bone in item.pose.bones if item.pose else []:
            positions[bone.name] = item.matrix_world @ bone.head
    shapes = [shape.value for key in bpy.data.shape_keys for shape in key.key_blocks[1:]]
    # Blender has Z up, and glTF has Y up.
    return {"joints": {name: [x, z, -y] for name, (x, y, z) in positions.items()}, "shape": max(shapes, default=0)}


def read(path: str, step: int) -> list[dict]:
    """Imports one file into an empty scene, and returns its pose in every `step`-th frame."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    if path.endswith(".bvh"):
        bpy.ops.import_anim.bvh(filepath=path)
    else:
        bpy.ops.import_scene.gltf(filepath=path)
    first = min(round(action.frame_range[0]) for action in bpy.data.actions)
    last = max(round(action.frame_range[1]) for action in bpy.data.actions)
    poses = []
    for frame in range(first, last + 1, step):
        bpy.context.scene.frame_set(frame)
        poses.append(pose())
    return poses


out, step, *paths = sys.argv[sys.argv.index("--") + 1 :]
with open(out, "w") as file:
    json.dump({path: read(path, int(step)) for path in paths}, file)
