"""Run inside Blender, after `-- OUT.json STEP FILE...`: imports each BVH or GLB with the usual settings.

For every STEP-th frame at 30 a second it notes where each joint is, in glTF's axes, and the largest shape key.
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
    places = {}
    for thing in bpy.data.objects:
        if thing.type != "MESH":
            places[thing.name] = thing.matrix_world.translation
        for bone in thing.pose.bones if thing.pose else []:
            places[bone.name] = thing.matrix_world @ bone.head
    shapes = [shape.value for key in bpy.data.shape_keys for shape in key.key_blocks[1:]]
    return {"joints": {name: [x, z, -y] for name, (x, y, z) in places.items()}, "shape": max(shapes, default=0)}


def read(path: str, step: int) -> list[dict]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30
    (bpy.ops.import_anim.bvh if path.endswith(".bvh") else bpy.ops.import_scene.gltf)(filepath=path)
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
