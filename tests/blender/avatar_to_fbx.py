"""Run inside Blender, after `-- AVATAR.glb OUT.fbx embedded|beside`: exports a glTF avatar as FBX, with no animation.

The last argument says whether the textures go inside the FBX file, or into a folder `textures` beside it.
"""

import sys
import tempfile
from pathlib import Path

import bpy
import numpy

# Debian 12's Blender is older than its NumPy, and its glTF importer uses a name that NumPy has dropped.
numpy.bool = bool


def unpack_images(folder: Path) -> None:
    """Moves the images that the glTF importer packed into files, since FBX names each texture by its file."""
    folder.mkdir(exist_ok=True)
    for index, image in enumerate(bpy.data.images):
        content: bytes = image.packed_file.data
        ending = "png" if content.startswith(b"\x89PNG") else "jpg"
        path = folder / f"image{index}.{ending}"
        path.write_bytes(content)
        image.unpack(method="REMOVE")
        image.filepath = str(path)


def simplify_material(tree: bpy.types.NodeTree) -> None:
    """Restates what the FBX exporter would lose, since it sees only the textures that link straight to the shader."""
    shader = tree.nodes.get("Principled BSDF")
    if shader is None:
        return
    for node in tree.nodes:
        if node.type == "TEX_IMAGE" and node.label == "BASE COLOR":
            tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
        if node.type == "TEX_IMAGE" and node.label == "METALLIC ROUGHNESS":
            # The map's green channel is the roughness, and its median takes the map's place.
            texels = numpy.empty(len(node.image.pixels), dtype=numpy.float32)
            node.image.pixels.foreach_get(texels)
            shader.inputs["Roughness"].default_value = float(numpy.median(texels[1::4]))


def return_to_rest() -> None:
    """Undoes the pose of the first animation, which the glTF importer leaves on the armature."""
    for item in bpy.data.objects:
        item.animation_data_clear()
        for bone in item.pose.bones if item.pose else []:
            bone.matrix_basis.identity()


def export(avatar: str, fbx: Path, embed_textures: bool) -> None:
    """Imports `avatar` into an empty scene, and writes it to `fbx`."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=avatar)
    return_to_rest()
    for material in bpy.data.materials:
        if material.node_tree:
            simplify_material(material.node_tree)
    # Embedded textures are unpacked far from the FBX file, so that a reader cannot find them beside it.
    with tempfile.TemporaryDirectory() as elsewhere:
        unpack_images(Path(elsewhere) if embed_textures else fbx.parent / "textures")
        bpy.ops.export_scene.fbx(
            filepath=str(fbx),
            bake_anim=False,
            embed_textures=embed_textures,
            path_mode="COPY" if embed_textures else "RELATIVE",
        )


source, out, textures = sys.argv[sys.argv.index("--") + 1 :]
export(source, Path(out).resolve(), embed_textures=textures == "embedded")
