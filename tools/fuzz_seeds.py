"""Writes small valid files into fuzz/corpus, so that the fuzzers start from inside each format."""

import base64
import json
import struct
import zlib
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT / "fuzz" / "corpus"
# These fixtures have what is too intricate to generate here: a skinned mesh in binary FBX, and both kinds of KTX2.
FIXTURES = [ROOT / "tests/fixtures/avatars" / name for name in ("doll.fbx", "doll-ktx2.glb", "doll-uastc.glb")]

Json = dict[str, Any]

# Each joint's VRM name, its parent and its offset.
JOINTS: list[tuple[str, int, tuple[float, float, float]]] = [
    ("hips", -1, (0.0, 0.96, 0.0)),
    ("spine", 0, (0.0, 0.1, 0.0)),
    ("head", 1, (0.0, 0.5, 0.0)),
    ("hair", 2, (0.0, 0.1, -0.1)),
    ("hairEnd", 3, (0.0, -0.1, 0.0)),
]
for side, x in (("left", 1.0), ("right", -1.0)):
    at = len(JOINTS)
    JOINTS += [
        (f"{side}UpperLeg", 0, (0.09 * x, -0.05, 0.0)),
        (f"{side}LowerLeg", at, (0.0, -0.42, 0.0)),
        (f"{side}Foot", at + 1, (0.0, -0.42, 0.0)),
        (f"{side}UpperArm", 1, (0.18 * x, 0.35, 0.0)),
        (f"{side}LowerArm", at + 3, (0.28 * x, 0.0, 0.0)),
        (f"{side}Hand", at + 4, (0.25 * x, 0.0, 0.0)),
        (f"{side}IndexProximal", at + 5, (0.08 * x, 0.0, 0.02)),
        (f"{side}Eye", 2, (0.03 * x, 0.07, 0.08)),
    ]


def children(joint: int) -> list[int]:
    return [child for child, (_, parent, _) in enumerate(JOINTS) if parent == joint]


def png() -> bytes:
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0), b"IDAT" + zlib.compress(b"\0\x80"), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def model() -> tuple[Json, bytes]:
    """A skinned, morphed, textured and animated tetrahedron on a whole skeleton."""
    tables: list[tuple[str, int, list[float]]] = [
        ("VEC3", 4, [0, 1.7, 0.1, 0.1, 0, 0.1, -0.1, 0, 0.1, 0, 1, -0.1]),
        ("VEC4", 4, [2, 12, 0, 0, 7, 0, 0, 0, 15, 0, 0, 0, 0, 1, 0, 0]),
        ("VEC4", 4, [0.5, 0.5, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.7, 0.3, 0, 0]),
        ("SCALAR", 6, [0, 1, 2, 1, 2, 3]),
        ("SCALAR", 2, [0, 0.2]),
        ("VEC4", 2, [0, 0, 0, 1, 0.6, 0, 0, 0.8]),
        ("MAT4", 1, [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -0.96, 0, 1]),
        ("VEC3", 2, [0, 0.96, 0, 0, 0.9, 0.2]),
    ]
    blobs = [struct.pack(f"<{len(numbers)}f", *numbers) for _, _, numbers in tables] + [png()]
    starts = [sum(map(len, blobs[:index])) for index in range(len(blobs))]
    sparse = {"count": 1, "indices": {"bufferView": 3, "componentType": 5121}, "values": {"bufferView": 0}}
    primitive = {"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}, "indices": 3, "material": 0, "mode": 4}
    nodes = [{"name": name, "translation": at, "children": children(i)} for i, (name, _, at) in enumerate(JOINTS)]
    nodes[0] |= {"scale": [1.0, 1.0, 1.0], "rotation": [0.0, 0.0, 0.0, 1.0]}
    follow = {"VRMC_node_constraint": {"constraint": {"aim": {"source": 10, "aimAxis": "PositiveX", "weight": 0.5}}}}
    targets = [{"node": 5, "path": "rotation"}, {"node": 0, "path": "translation"}]
    content = {
        "asset": {"version": "2.0"},
        "nodes": [*nodes, {"mesh": 0, "skin": 0, "weights": [0.5], "extensions": follow}],
        "skins": [{"joints": list(range(len(JOINTS))), "inverseBindMatrices": 6}],
        "meshes": [{"primitives": [primitive | {"targets": [{"POSITION": 8}]}], "extras": {"targetNames": ["blink"]}}],
        "materials": [{"name": "Eye", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"bufferView": 8}],
        "animations": [
            {
                "samplers": [{"input": 4, "output": output, "interpolation": "LINEAR"} for output in (5, 7)],
                "channels": [{"sampler": index, "target": target} for index, target in enumerate(targets)],
            }
        ],
        "accessors": [
            *({"bufferView": i, "componentType": 5126, "type": t, "count": n} for i, (t, n, _) in enumerate(tables)),
            {"componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse},
        ],
        "bufferViews": [{"buffer": 0, "byteOffset": starts[i], "byteLength": len(b)} for i, b in enumerate(blobs)],
        "buffers": [{"byteLength": sum(map(len, blobs))}],
    }
    return content, b"".join(blobs)


def extensions() -> dict[str, Json]:
    bones = {name: {"node": node} for node, (name, _, _) in enumerate(JOINTS)}
    swing = {"hitRadius": 0.02, "stiffness": 1.0, "stiffiness": 1.0, "gravityPower": 0.5, "dragForce": 0.4}
    offset, bind = {"x": 0.0, "y": 0.07, "z": 0.1}, {"node": len(JOINTS), "mesh": 0, "index": 0, "weight": 1.0}
    capsule = {"offset": [0.0, 0.0, 0.0], "tail": [0.0, 0.1, 0.0], "radius": 0.1}
    return {
        "plain": {},
        "vrma": {"VRMC_vrm_animation": {"humanoid": {"humanBones": bones}}},
        "vrm1": {
            "VRMC_vrm": {
                "humanoid": {"humanBones": bones},
                "expressions": {"preset": {"blink": {"morphTargetBinds": [bind]}}},
                "lookAt": {"offsetFromHeadBone": [0.0, 0.07, 0.1], "rangeMapVerticalUp": {"outputScale": 9.0}},
            },
            "VRMC_springBone": {
                "colliders": [{"node": 2, "shape": {"capsule": capsule}}],
                "colliderGroups": [{"colliders": [0]}],
                "springs": [{"joints": [swing | {"node": 3}, {"node": 4}], "colliderGroups": [0], "center": 0}],
            },
        },
        "vrm0": {
            "VRM": {
                "humanoid": {"humanBones": [{"bone": name, **bone} for name, bone in bones.items()]},
                "firstPerson": {"firstPersonBoneOffset": offset, "lookAtTypeName": "BlendShape"},
                "blendShapeMaster": {"blendShapeGroups": [{"presetName": "lookup", "binds": [bind]}]},
                "materialProperties": [{"shader": "VRM/MToon", "floatProperties": {"_ShadeShift": 0.1}}],
                "secondaryAnimation": {
                    "colliderGroups": [{"node": 2, "colliders": [{"offset": offset, "radius": 0.1}]}],
                    "boneGroups": [swing | {"bones": [3], "colliderGroups": [0]}],
                },
            }
        },
    }


def models() -> dict[str, bytes]:
    content, binary = model()
    text, padded = json.dumps(content).encode(), binary + bytes(-len(binary) % 4)
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I", len(text)) + b"JSON" + text + struct.pack("<I", len(padded)) + b"BIN\0" + padded
    files = {"plain.glb": b"glTF" + struct.pack("<II", 2, 12 + len(chunks)) + chunks}
    content["buffers"][0]["uri"] = "data:;base64," + base64.b64encode(binary).decode()
    for name, extension in extensions().items():
        files[f"{name}.gltf"] = json.dumps(content | {"extensions": extension}, separators=(",", ":")).encode()
    return files


def bvh() -> bytes:
    def joint(index: int) -> str:
        name, _, (x, y, z) = JOINTS[index]
        channels = "1 Xrotation" if index else "3 Zposition Yrotation Xrotation"
        below = "".join(map(joint, children(index)))
        return f"JOINT {name}\n{{\nOFFSET {x} {y} {z}\nCHANNELS {channels}\n{below}}}\n"

    frames = "".join(f"{frame} " * (len(JOINTS) + 2) + "\n" for frame in range(3))
    return f"HIERARCHY\n{joint(0).replace('JOINT', 'ROOT', 1)}MOTION\nFrames: 3\nFrame Time: 0.05\n{frames}".encode()


def fbx() -> bytes:
    objects, links = "", ""
    for number, (name, parent, (x, y, z)) in enumerate(JOINTS, 1):
        place = f'P: "Lcl Translation", "", "", "A",{x * 100:g},{y * 100:g},{z * 100:g}'
        objects += f'Model: {number}, "Model::{name}", "LimbNode" {{\nProperties70: {{\n{place}\n}}\n}}\n'
        links += f'C: "OO",{number},{parent + 1}\n'
    for number, kind in enumerate(("AnimationStack", "AnimationLayer", "AnimationCurveNode"), 91):
        objects += f'{kind}: {number}, "{kind}::R", "" {{\n}}\n'
    arrays = {"KeyTime": "0,4618615800", "KeyValueFloat": "0,40", "KeyAttrFlags": "8", "KeyAttrRefCount": "2"}
    arrays["KeyAttrDataFloat"] = "0,0,0,0"
    keys = "".join(f"{name}: *{len(numbers.split(','))} {{\na: {numbers}\n}}\n" for name, numbers in arrays.items())
    objects += f'AnimationCurve: 94, "AnimCurve::", "" {{\n{keys}}}\n'
    links += 'C: "OO",92,91\nC: "OO",93,92\nC: "OP",93,6,"Lcl Rotation"\nC: "OP",94,93,"d|X"\n'
    return f"; FBX 7.4.0 project file\nObjects: {{\n{objects}}}\nConnections: {{\n{links}}}\n".encode()


def takes() -> dict[str, bytes]:
    def take(devices: dict[str, float], others: dict[str, str]) -> str:
        poses = [f"{device}_{part}" for device in devices for part in ("x", "y", "z", "qx", "qy", "qz", "qw")]
        cells = [f"0.1,{height},0,0,0,0,1" for height in devices.values()] + list(others.values())
        rows = [",".join([time, *cells]) for time in ("0", "0.2", "0.4")]
        return "\n".join([",".join(["time", *poses, *others]), *rows, ""])

    comments = '# inhabit take 1\n# calibration: {"version":1,"eye_height":1.6,"wrist_span":1.4}\n'
    controls = dict.fromkeys(["left_stick_y", "right_stick_x", "right_squeeze", "recentre", "calibrate"], "1")
    hands = comments + take({"head": 1.6, "left": 1, "right": 1.2}, controls | {"keys": "w+t"})
    trackers = {"head": 1.6, "hips": 1, "chest": 1.3, "left_foot": 0.1, "left_knee": 0.5, "right_elbow": 1, "mouse": 2}
    return {
        "hands": hands.encode(),
        "noted": ("# set: avatar.proportions.legs = 1.5\n# start: 0 1 0 0 0 0 1\n" + hands).encode(),
        "trackers": take(trackers, {"gaze_x": "0", "gaze_y": "0", "gaze_z": "-1", "right_stick_click": "1"}).encode(),
        "fingers": take({"head": 1.6} | {f"left_joint{i}": 1 + i / 64 for i in range(26)}, {}).encode(),
        "spreadsheet": hands.replace(",", ";").replace(".", ",").encode("utf-16"),
    }


def packets() -> dict[str, bytes]:
    def message(address: str, name: str, *numbers: float) -> bytes:
        texts = (f"/VMC/Ext/{address}", ",s" + "f" * len(numbers), name)
        padded = (text.encode() + bytes(4 - len(text) % 4) for text in texts)
        return b"".join(padded) + struct.pack(f">{len(numbers)}f", *numbers)

    def bundle(*parts: bytes) -> bytes:
        return b"#bundle\0" + bytes(8) + b"".join(struct.pack(">I", len(part)) + part for part in parts)

    heights = {"waist": 1.0, "left_foot": 0.1, "right_foot": 0.1, "chest": 1.3, "LHR-1": 0.4}
    trackers = [message("Tra/Pos", name, 0, height, 0, 0, 0, 0, 1) for name, height in heights.items()]
    face = bundle(*(message("Blend/Val", name, 0.5) for name in ("A", "Joy", "LookUp")), message("Blend/Apply", ""))
    return {"tracker": trackers[0], "face": face, "both": bundle(*trackers, face)}


def main() -> None:
    clips = models() | {"clip.bvh": bvh(), "clip.fbx": fbx()}
    avatars = models() | {"skeleton.fbx": fbx()} | {path.name: path.read_bytes() for path in FIXTURES}
    seeds = {"model": avatars, "clip": clips, "take": takes(), "osc": packets()}
    for target, files in seeds.items():
        (CORPUS / target).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (CORPUS / target / name).write_bytes(content)


if __name__ == "__main__":
    main()
