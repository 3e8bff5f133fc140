"""A small writer of binary glTF 2.0, shared by the asset generators.

Each `add_` method returns the index that glTF uses to refer to the new object. The same calls give the same bytes.
"""

import json
import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Json = dict[str, Any]

ARRAY_BUFFER = 34962
ELEMENT_ARRAY_BUFFER = 34963

_COMPONENT_TYPES = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_LINEAR, _LINEAR_MIPMAP_LINEAR = 9729, 9987
_CLAMP_TO_EDGE, _REPEAT = 33071, 10497


@dataclass(frozen=True)
class Primitive:
    """Triangles with one material. `attributes` and each of `targets` map a glTF semantic to an accessor."""

    attributes: Mapping[str, int]
    triangles: ArrayLike
    material: int
    targets: Sequence[Mapping[str, int]] = field(default_factory=tuple)


@dataclass(frozen=True)
class Channel:
    """Keys for one property of one node: a row of `values` per time in seconds. Rotations are x, y, z, w."""

    node: int
    path: Literal["translation", "rotation", "scale", "weights"]
    times: ArrayLike
    values: ArrayLike
    interpolation: Literal["LINEAR", "STEP"] = "LINEAR"


class Glb:
    """A glTF document with one scene and one buffer. `document` is the JSON, open to direct edits."""

    def __init__(self, generator: str) -> None:
        self.document: Json = {"asset": {"version": "2.0", "generator": generator}, "scene": 0, "scenes": [{}]}
        self._buffer = bytearray()
        self._views: dict[tuple[bytes, int | None], int] = {}

    def add_node(
        self,
        name: str,
        parent: int | None = None,
        *,
        translation: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        mesh: int | None = None,
        skin: int | None = None,
    ) -> int:
        """Adds a node under `parent`, or at the root of the scene."""
        node: Json = {"name": name}
        for key, vector in (("translation", translation), ("rotation", rotation)):
            if vector is not None:
                node[key] = (np.asarray(vector, dtype=np.float64).round(7) + 0.0).tolist()
        node |= {key: index for key, index in (("mesh", mesh), ("skin", skin)) if index is not None}
        index = self._append("nodes", node)
        if parent is None:
            self.document["scenes"][0].setdefault("nodes", []).append(index)
        else:
            self.document["nodes"][parent].setdefault("children", []).append(index)
        return index

    def add_accessor(self, values: ArrayLike, *, target: int | None = None, normalized: bool = False) -> int:
        """Stores a row per element. Floats become float32; integers keep their type."""
        rows = _rows(values)
        accessor = _describe(rows) | {"bufferView": self._add_view(rows.tobytes(), target, rows[0].nbytes)}
        if normalized:
            accessor["normalized"] = True
        return self._append("accessors", accessor)

    def add_sparse_accessor(self, values: ArrayLike) -> int:
        """Stores only the rows that are not zero, as suits a morph target."""
        rows = _rows(values)
        accessor = _describe(rows)
        # Some importers reject an accessor with no data at all, so an empty one keeps its first row.
        kept = np.flatnonzero(rows.any(axis=1)) if rows.any() else np.zeros(1, dtype=np.intp)
        indices = _narrow(kept)
        accessor["sparse"] = {
            "count": len(kept),
            "indices": {
                "bufferView": self._add_view(indices.tobytes()),
                "componentType": _COMPONENT_TYPES[indices.dtype.name],
            },
            "values": {"bufferView": self._add_view(rows[kept].tobytes())},
        }
        return self._append("accessors", accessor)

    def add_texture(self, name: str, png: bytes, *, clamp: bool = False) -> int:
        """Embeds a PNG image with a trilinear sampler."""
        wrap = _CLAMP_TO_EDGE if clamp else _REPEAT
        sampler = {"magFilter": _LINEAR, "minFilter": _LINEAR_MIPMAP_LINEAR, "wrapS": wrap, "wrapT": wrap}
        image = {"name": name, "mimeType": "image/png", "bufferView": self._add_view(png)}
        return self._append(
            "textures", {"sampler": self._append("samplers", sampler), "source": self._append("images", image)}
        )

    def add_material(self, material: Json) -> int:
        """Adds a material given as glTF's own JSON."""
        return self._append("materials", material)

    def add_mesh(self, name: str, primitives: Sequence[Primitive], target_names: Sequence[str] = ()) -> int:
        """Adds a mesh. Every primitive must have one morph target for each of `target_names`."""
        mesh: Json = {"name": name, "primitives": []}
        for primitive in primitives:
            if len(primitive.targets) != len(target_names):
                raise ValueError(f"{name}: {len(primitive.targets)} morph targets for {len(target_names)} names")
            indices = self.add_accessor(_narrow(np.ravel(primitive.triangles)), target=ELEMENT_ARRAY_BUFFER)
            entry: Json = {"attributes": dict(primitive.attributes), "indices": indices, "material": primitive.material}
            if primitive.targets:
                entry["targets"] = [dict(target) for target in primitive.targets]
            mesh["primitives"].append(entry)
        if target_names:
            mesh |= {"weights": [0.0] * len(target_names), "extras": {"targetNames": list(target_names)}}
        return self._append("meshes", mesh)

    def add_skin(self, name: str, joints: Sequence[int], world_from_joint: ArrayLike) -> int:
        """Adds a skin bound in the pose `world_from_joint`: a 4×4 matrix per joint, translation in the last column."""
        inverse_binds = np.linalg.inv(np.asarray(world_from_joint, dtype=np.float64))
        column_major = inverse_binds.transpose(0, 2, 1).round(7) + 0.0
        skin = {"name": name, "joints": list(joints), "inverseBindMatrices": self.add_accessor(column_major)}
        return self._append("skins", skin)

    def add_animation(self, name: str, channels: Sequence[Channel], extras: Json | None = None) -> int:
        """Adds a clip. Channels with the same times share one accessor for them."""
        animation: Json = {"name": name, "channels": [], "samplers": []}
        inputs: dict[bytes, int] = {}
        for sampler, channel in enumerate(channels):
            times = np.asarray(channel.times, dtype=np.float32)
            if times.tobytes() not in inputs:
                inputs[times.tobytes()] = self.add_accessor(times)
            values = np.asarray(channel.values, dtype=np.float32)
            output = self.add_accessor(values.ravel() if channel.path == "weights" else values)
            animation["samplers"].append(
                {"input": inputs[times.tobytes()], "output": output, "interpolation": channel.interpolation}
            )
            animation["channels"].append({"sampler": sampler, "target": {"node": channel.node, "path": channel.path}})
        if extras:
            animation["extras"] = extras
        return self._append("animations", animation)

    def to_bytes(self) -> bytes:
        """The whole file."""
        document = self.document | ({"buffers": [{"byteLength": len(self._buffer)}]} if self._buffer else {})
        text = json.dumps(document, separators=(",", ":"), allow_nan=False).encode()
        chunks = _chunk(b"JSON", text + b" " * (-len(text) % 4))
        if self._buffer:
            chunks += _chunk(b"BIN\0", bytes(self._buffer))
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def write(self, path: Path) -> int:
        """Writes the file and returns its size in bytes."""
        return path.write_bytes(self.to_bytes())

    def _append(self, collection: str, item: Json) -> int:
        items: list[Json] = self.document.setdefault(collection, [])
        items.append(item)
        return len(items) - 1

    def _add_view(self, data: bytes, target: int | None = None, stride: int = 0) -> int:
        """Stores `data`, once however often it recurs."""
        key = (data, target)
        if key not in self._views:
            view: Json = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(data)}
            if target is not None:
                view["target"] = target
            # glTF demands a stride on a view that several vertex attributes may share.
            if target == ARRAY_BUFFER:
                view["byteStride"] = stride
            self._buffer += data + bytes(-len(data) % 4)
            self._views[key] = self._append("bufferViews", view)
        return self._views[key]


def _rows(values: ArrayLike) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind == "f":
        array = array.astype("<f4")
    if array.dtype.name not in _COMPONENT_TYPES:
        raise ValueError(f"glTF cannot store {array.dtype}: convert to one of {', '.join(_COMPONENT_TYPES)}")
    return array.reshape(len(array), -1)


def _describe(rows: NDArray[Any]) -> Json:
    accessor: Json = {
        "componentType": _COMPONENT_TYPES[rows.dtype.name],
        "type": _ELEMENT_TYPES[rows.shape[1]],
        "count": len(rows),
    }
    # Bounds are required of positions and key times, the only floats of these widths that need them.
    if rows.dtype.kind == "f" and rows.shape[1] in (1, 3):
        accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
    return accessor


def _narrow(indices: NDArray[Any]) -> NDArray[Any]:
    """Indices in 16 bits where they fit. The largest value of a type is reserved for primitive restart."""
    return indices.astype("<u2" if indices.max() < 0xFFFF else "<u4")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack("<I4s", len(data), kind) + data
