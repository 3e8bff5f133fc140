"""Run inside Blender, with the output path last: writes a one-second FBX clip.

The clip is like those that Mixamo delivers: in centimetres, with Mixamo's bone names, and with no skin.
"""

import sys
from math import radians

import bpy
from mathutils import Quaternion, Vector

# Each joint's name, its parent's name, and its position in centimetres. Blender has Z up, and the figure faces -Y.
JOINTS = [("Hips", "", (0, 0, 98)), ("Spine", "Hips", (0, 0, 110)), ("Spine1", "Spine", (0, 0, 125))]
JOINTS += [("Neck", "Spine1", (0, 0, 146)), ("Head", "Neck", (0, 0, 155)), ("HeadTop_End", "Head", (0, 0, 174))]
for side, x in (("Left", 1), ("Right", -1)):
    arm = [("Shoulder", (5, 0, 141)), ("Arm", (17, 0, 140)), ("ForeArm", (45, 0, 140)), ("Hand", (70, 0, 140))]
    leg = [("UpLeg", (9, 0, 93)), ("Leg", (9, 0, 51)), ("Foot", (9, 0, 8)), ("ToeBase", (9, -13, 2))]
    for parent, chain in (("Spine1", arm), ("Hips", leg)):
        parents = [parent] + [side + name for name, _ in chain]
        JOINTS += [(side + name, above, (x * at[0], at[1], at[2])) for (name, at), above in zip(chain, parents)]
# Over the clip, each of these bones turns by 60 degrees about the given axis of the armature.
TURNS = {"LeftArm": (0, 1, 0), "RightUpLeg": (-1, 0, 0), "Head": (0, 0, 1)}

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.object.armature_add(enter_editmode=True)
rig = bpy.context.object
rig.scale = (0.01, 0.01, 0.01)
bones = rig.data.edit_bones
bones.remove(bones[0])  # A new armature comes with one bone.
for name, parent, head in JOINTS:
    bone = bones.new("mixamorig:" + name)
    children = [at for _, above, at in JOINTS if above == name]
    bone.head = head
    bone.tail = children[0] if children else Vector(head) + Vector((0, -5, 0))
    bone.parent = bones.get("mixamorig:" + parent)
bpy.ops.object.mode_set(mode="POSE")
for name, axis in TURNS.items():
    bone = rig.pose.bones["mixamorig:" + name]
    for frame, degrees in ((1, 0), (31, 60)):
        bone.rotation_quaternion = Quaternion(Vector(axis) @ bone.bone.matrix_local.to_3x3(), radians(degrees))
        bone.keyframe_insert("rotation_quaternion", frame=frame)
scene = bpy.context.scene
scene.render.fps = 30
scene.frame_end = 31
bpy.ops.export_scene.fbx(filepath=sys.argv[-1], add_leaf_bones=False)
