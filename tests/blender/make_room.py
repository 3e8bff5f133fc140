"""Run inside Blender, after `-- OUT.glb OUT.png`: exports a roofed room with three lights, and renders it with Cycles.

The camera is the one called `corner` in docs/own-room.md.
"""

import math
import sys

import bpy
from mathutils import Vector

Triple = tuple[float, float, float]


def add_box(size: Triple, location: Triple, color: Triple) -> None:
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    bpy.context.object.scale = size
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Roughness"].default_value = 0.9
    bpy.context.object.data.materials.append(material)


def add_light(kind: str, location: Triple, watts: float, color: Triple) -> None:
    bpy.ops.object.light_add(type=kind, location=location, radius=0.5)
    light = bpy.context.object.data
    light.energy = watts
    light.color = color
    light.shadow_soft_size = 0.03
    if kind == "SPOT":
        light.spot_size = math.radians(70)


def build_room() -> None:
    white = (0.7, 0.7, 0.7)
    add_box((6.4, 7.4, 0.2), (0, 0, -0.1), (0.5, 0.35, 0.2))
    add_box((6.4, 7.4, 0.2), (0, 0, 2.9), white)
    add_box((0.2, 7, 2.8), (-3.1, 0, 1.4), (0.7, 0.25, 0.2))
    add_box((0.2, 7, 2.8), (3.1, 0, 1.4), white)
    add_box((6, 0.2, 2.8), (0, 3.6, 1.4), white)
    add_box((6, 0.2, 2.8), (0, -3.6, 1.4), white)
    add_box((1.2, 0.7, 0.75), (-1.5, 2, 0.375), (0.2, 0.35, 0.7))
    add_box((0.4, 0.4, 2.8), (0.9, 2.2, 1.4), white)
    add_light("POINT", (-1.2, 0.8, 2.2), 90, (1, 0.85, 0.7))
    add_light("POINT", (2, -1.5, 2.2), 50, (0.7, 0.8, 1))
    add_light("SPOT", (-0.2, 2.6, 2.6), 150, (1, 1, 1))


def render(path: str) -> None:
    position = Vector((1.2, -2.6, 1.5))
    bpy.ops.object.camera_add(location=position)
    camera = bpy.context.object
    camera.rotation_euler = (Vector((-0.5, 2, 1.1)) - position).to_track_quat("-Z", "Y").to_euler()
    camera.data.sensor_fit = "VERTICAL"
    camera.data.lens = camera.data.sensor_height / 2 / math.tan(math.radians(55) / 2)
    scene = bpy.context.scene
    scene.camera = camera
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 32
    scene.cycles.use_denoising = False
    scene.view_settings.view_transform = "Standard"
    scene.render.resolution_x, scene.render.resolution_y = 160, 120
    scene.render.filepath = path
    bpy.ops.render.render(write_still=True)


glb, picture = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
build_room()
bpy.ops.export_scene.gltf(filepath=glb, export_lights=True, export_apply=True)
render(picture)
