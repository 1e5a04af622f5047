"""Writes a `Model` as binary glTF. It gives no normals, so every reader shades its faces flat."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from .solids import Model

_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_MATERIALS = {
    False: {"name": "paint", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}},
    True: {"name": "glow", "extensions": {"KHR_materials_unlit": {}}},
}


class _File:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.buffer = b""

    def add(self, kind: str, **fields: Any) -> int:
        self.lists[kind].append(fields)
        return len(self.lists[kind]) - 1

    def accessor(self, rows: Any) -> int:
        rows = np.asarray(rows).reshape(len(rows), -1)
        rows, component = (rows, 5121) if rows.dtype == np.uint8 else (rows.round(5).astype("<f4") + 0, 5126)
        view = self.add("bufferViews", buffer=0, byteOffset=len(self.buffer), byteLength=rows.nbytes)
        self.buffer += rows.tobytes()
        bounds = {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        shape = {"componentType": component, "count": len(rows), "type": _TYPES[rows.shape[1]]}
        return self.add("accessors", bufferView=view, **shape, **bounds)


def glb(name: str, model: Model) -> bytes:
    file = _File()
    skin = _skeleton(file, model) if model.bones else {}
    body = file.add("nodes", name=name, mesh=_mesh(file, name, model), **skin)
    file.add("scenes", nodes=[0, body] if skin else [body])
    file.add("buffers", byteLength=len(file.buffer))
    used = {"extensionsUsed": ["KHR_materials_unlit"]} if any(each.glows for each in model.faces) else {}
    text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, **used, **file.lists}).encode()
    chunks = ((b"JSON", text.ljust(-(-len(text) // 4) * 4)), (b"BIN\0", file.buffer))
    content = b"".join(struct.pack("<I", len(data)) + kind + data for kind, data in chunks)
    return b"glTF" + struct.pack("<II", 2, 12 + len(content)) + content


def _mesh(file: _File, name: str, model: Model) -> int:
    primitives = []
    for glows, material in _MATERIALS.items():
        if faces := [each for each in model.faces if each.glows == glows]:
            columns = {
                "POSITION": np.vstack([each.triangles for each in faces]).reshape(-1, 3),
                "COLOR_0": np.vstack([each.colours for each in faces]).reshape(-1, 3),
            }
            if model.bones:
                joints = [list(model.bones).index(each.bone or "") for each in faces for _ in each.triangles.flat[::3]]
                columns["JOINTS_0"] = np.outer(joints, (1, 0, 0, 0)).astype(np.uint8)
                columns["WEIGHTS_0"] = np.tile((1.0, 0, 0, 0), (len(joints), 1))
            attributes = {key: file.accessor(rows) for key, rows in columns.items()}
            primitives.append({"attributes": attributes, "material": file.add("materials", **material)})
    return file.add("meshes", name=name, primitives=primitives)


def _skeleton(file: _File, model: Model) -> dict[str, int]:
    """The bones are the file's first nodes."""
    names, offsets, binds = list(model.bones), {}, []
    for name, bone in model.bones.items():
        offsets[name] = np.subtract(bone.pivot, model.bones[bone.parent].pivot if bone.parent else 0.0)
        index = file.add("nodes", name=name, translation=offsets[name].round(5).tolist())
        if bone.parent:
            file.lists["nodes"][names.index(bone.parent)].setdefault("children", []).append(index)
        binds.append(np.vstack((np.eye(4)[:3], (*np.negative(bone.pivot), 1))))
    for clip, (seconds, tracks) in model.clips.items():
        samplers, channels = [], []
        for name in names:  # Every clip moves every bone, so that any two can be blended.
            keys = tracks.get(name, np.zeros((2, 4)))
            paths = {"rotation": Rotation.from_euler("xyz", keys[:, :3], degrees=True).as_quat()}
            if name == names[0]:
                paths["translation"] = offsets[name] + np.outer(keys[:, 3], (0, 1, 0))
            times = file.accessor(np.linspace(0, seconds, len(keys)))
            for path, values in paths.items():
                channels.append({"sampler": len(samplers), "target": {"node": names.index(name), "path": path}})
                samplers.append({"input": times, "output": file.accessor(values)})
        file.add("animations", name=clip, samplers=samplers, channels=channels)
    return {"skin": file.add("skins", joints=list(range(len(names))), inverseBindMatrices=file.accessor(binds))}
