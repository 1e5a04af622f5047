"""Models of several parts, and a plain reading of glTF that says where each corner of them ends up."""

import io
import json

import numpy as np
import PIL.Image

from magicengine.assets.cost import cost
from magicengine.assets.gltf.editable import Gltf
from magicengine.assets.gltf.flat import model_of
from magicengine.geometry.transforms import compose
from magicengine.reduction.join import Joining, join, joinings
from support.documents import reopened

POINTS = np.array([[0, 0, 0], [1, 0, 0.2], [1, 1, 0.1], [0, 1, 0.3]])
UVS = np.array([[0.0, 1], [1, 1], [1, 0], [0, 0]])
NORMAL = np.array([-0.6, 0, 0.8])
TANGENT = np.array([0.8, 0, 0.6, 1])
TURN = [0.5, 0.5, -0.5, 0.5]


class Parts:
    def __init__(self):
        self.gltf = Gltf.empty()
        self.json = self.gltf.json
        self.json["scenes"] = [{"nodes": []}]
        self._made = 0

    def primitive(self, material=None, *, targets=(), **attributes):
        """A quad, and no two are in one place. An attribute that is None is left out."""
        self._made += 1
        usual = {"POSITION": np.add(POINTS, (1.5 * self._made, 0, 0)), "NORMAL": [NORMAL] * 4, "TEXCOORD_0": UVS}
        arrays = {name: np.asarray(each) for name, each in (usual | attributes).items() if each is not None}
        primitive = {"attributes": {name: self.gltf.add_array(each) for name, each in arrays.items()}}
        primitive["indices"] = self.gltf.add_array(np.array([0, 1, 2, 0, 2, 3]))
        if material is not None:
            primitive["material"] = material
        if targets:
            primitive["targets"] = [{"POSITION": self.gltf.add_array(np.tile(each, (4, 1)) * 1.0)} for each in targets]
        return primitive

    def mesh(self, *primitives, **fields):
        return self.gltf.add("meshes", {"primitives": list(primitives) or [self.primitive()], **fields})

    def node(self, parent=None, **fields):
        number = self.gltf.add("nodes", fields)
        holder, key = (self.json["scenes"][0], "nodes") if parent is None else (self.json["nodes"][parent], "children")
        holder.setdefault(key, []).append(number)
        return number

    def part(self, parent=None, material=None, **fields):
        return self.node(parent, mesh=self.mesh(self.primitive(material)), **fields)

    def material(self, image=None, sampler=None, slot=None, *, pbr=None, **fields):
        pbr = {"metallicFactor": 0} | (pbr or {})
        if image is not None:
            pbr["baseColorTexture"] = self.slot(image, sampler) | (slot or {})
        return self.gltf.add("materials", {"pbrMetallicRoughness": pbr, **fields})

    def slot(self, pixels, sampler=None):
        stream = io.BytesIO()
        PIL.Image.fromarray(pixels).save(stream, "PNG")
        texture = {"source": self.gltf.add_image(stream.getvalue())}
        if sampler:
            texture["sampler"] = self.gltf.add("samplers", sampler)
        return {"index": self.gltf.add("textures", texture)}

    def skinned(self, joints, binds, parent=None, *, targets=(), **fields):
        """Each corner follows two joints."""
        count = len(joints)
        which = np.array([[n % count, (n + 1) % count, 0, 0] for n in range(4)], np.uint8)
        primitive = self.primitive(JOINTS_0=which, WEIGHTS_0=[[0.75, 0.25, 0, 0]] * 4, targets=targets)
        matrices = self.gltf.add_array(np.array(binds).transpose(0, 2, 1).reshape(-1, 16), type="MAT4")
        skin = self.gltf.add("skins", {"joints": joints, "inverseBindMatrices": matrices})
        return self.node(parent, mesh=self.mesh(primitive), skin=skin, **fields)

    def animate(self, node, path, values, times=(0, 1), interpolation="LINEAR"):
        clip = self.json.setdefault("animations", [{"channels": [], "samplers": []}])[0]
        values = np.array(values, float)
        output = self.gltf.add_array(values.ravel() if path == "weights" else values)
        keys = {"input": self.gltf.add_array(np.array(times, float)), "output": output}
        clip["samplers"].append(keys | {"interpolation": interpolation})
        clip["channels"].append({"sampler": len(clip["samplers"]) - 1, "target": {"node": node, "path": path}})


def joined(gltf, extensions=frozenset(), limits=None, pick=lambda found: found[-1]):
    """The most joined, as it is read back from a file. It must have what its joining promised."""
    before = gltf.digest
    joining = pick(joinings(gltf, extensions, limits))
    assert gltf.digest == before
    new = gltf.copy()
    assert join(new, Joining(*json.loads(json.dumps(joining)))) == joining.changes
    new = reopened(new)
    assert {name: counts(new)[name] for name in joining.counts} == joining.counts
    return new


def counts(gltf):
    asset = cost(model_of(gltf))
    names = ("draw", "materials", "meshes", "skinned_nodes", "static_nodes", "bones", "tri")
    return {name: getattr(asset, name) for name in names}


def matrix(translation=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1), **_):
    return np.array([*compose(translation, rotation, scale), 0, 0, 0, 1], float).reshape(4, 4)


def _sampled(gltf, sampler, time):
    times, how = gltf.floats(sampler["input"])[:, 0], sampler["interpolation"]
    keys = gltf.floats(sampler["output"]).reshape(len(times), 3 if how == "CUBICSPLINE" else 1, -1)
    at = min(max(np.searchsorted(times, time, "right") - 1, 0), len(times) - 2)
    span = times[at + 1] - times[at]
    t = min(max((time - times[at]) / span, 0), 1)
    if how == "CUBICSPLINE":
        (_, start, leaving), (arriving, end, _) = keys[at], keys[at + 1]
        points = (2 * t**3 - 3 * t**2 + 1) * start + (3 * t**2 - 2 * t**3) * end
        return points + span * ((t**3 - 2 * t**2 + t) * leaving + (t**3 - t**2) * arriving)
    t = t // 1 if how == "STEP" else t
    return keys[at, 0] * (1 - t) + keys[at + 1, 0] * t


def triangles(gltf, time=None, scene=0):
    """For each corner, its position, normal and tangent in the world. A triangle's front is counter-clockwise."""
    root = gltf.json
    nodes = [dict(node) for node in root["nodes"]]
    for clip in root.get("animations", ()) if time is not None else ():
        for channel in clip["channels"]:
            target = channel["target"]
            nodes[target["node"]][target["path"]] = list(_sampled(gltf, clip["samplers"][channel["sampler"]], time))
    world, pending = {}, [(number, np.eye(4)) for number in root["scenes"][scene]["nodes"]]
    for number, outer in pending:
        world[number] = outer @ matrix(**nodes[number])
        pending += [(child, world[number]) for child in nodes[number].get("children", ())]
    found = []
    for number, placed in world.items():
        node = nodes[number]
        for primitive in root["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
            arrays = {name: gltf.floats(accessor) for name, accessor in primitive["attributes"].items()}
            weights = node.get("weights") or root["meshes"][node["mesh"]].get("weights") or ()
            for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
                arrays["POSITION"] = arrays["POSITION"] + weight * gltf.floats(target["POSITION"])
            faces = gltf.array(primitive["indices"]).reshape(-1, 3)
            faces = faces[:, ::-1] if "skin" not in node and np.linalg.det(placed) < 0 else faces
            found += [_corners(arrays, each)[faces] for each in _matrices(gltf, node, arrays, world, placed)]
    return np.concatenate(found)


def _matrices(gltf, node, arrays, world, placed):
    """For each instance, a matrix for each vertex."""
    if "skin" in node:
        skin = gltf.json["skins"][node["skin"]]
        binds = gltf.floats(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        bones = np.array([world[joint] for joint in skin["joints"]]) @ binds
        return [np.einsum("vj,vjab->vab", arrays["WEIGHTS_0"], bones[arrays["JOINTS_0"].astype(int)])]
    columns = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    columns = {name.lower(): gltf.floats(accessor) for name, accessor in columns.items()}
    copies = [matrix(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]
    return [np.tile(placed @ each, (len(arrays["POSITION"]), 1, 1)) for each in copies or [np.eye(4)]]


def _corners(arrays, matrices):
    def turned(linear, vectors):
        return np.einsum("vab,vb->va", linear, vectors)

    def unit(vectors):
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)

    linear, tangents = matrices[:, :3, :3], arrays.get("TANGENT", np.zeros((len(matrices), 4)))
    normals = unit(turned(np.linalg.pinv(linear).transpose(0, 2, 1), arrays["NORMAL"]))
    along = unit(turned(linear, tangents[:, :3]))
    across = np.cross(normals, along) * tangents[:, 3:] * np.sign(np.linalg.det(linear))[:, None]
    return np.hstack([turned(linear, arrays["POSITION"]) + matrices[:, :3, 3], normals, along, across])


def assert_same_shape(before, after, times=(None,), scene=0, slack=1e-4):
    for time in times:
        old, new = triangles(before, time, scene), triangles(after, time, scene)
        assert len(old) == len(new)
        turns = np.concatenate([np.roll(new, turn, axis=1) for turn in range(3)])
        assert np.abs(old[:, None] - turns).max(axis=(2, 3)).min(axis=1).max() < slack, time
