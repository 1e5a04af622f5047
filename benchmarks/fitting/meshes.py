"""Meshes for the generated kit, and a glTF writer that shares no code with the one being measured."""

import io
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import PIL.Image
from bench_inspect import Json, add, add_view, glb_head
from numpy.typing import ArrayLike

COMPONENTS = {"float32": 5126, "uint32": 5125, "uint16": 5123}


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20)


@dataclass(frozen=True)
class Mesh:
    attributes: dict[str, np.ndarray]
    triangles: np.ndarray

    @property
    def points(self) -> np.ndarray:
        return self.attributes["POSITION"]

    def having(self, **attributes: ArrayLike) -> "Mesh":
        """A single row is given to every vertex."""
        rows = {k: np.broadcast_to(v, (len(self.points), np.shape(v)[-1])) for k, v in attributes.items()}
        return replace(self, attributes=self.attributes | rows)

    def untextured(self) -> "Mesh":
        return replace(self, attributes={k: v for k, v in self.attributes.items() if k != "TEXCOORD_0"})

    def placed(self, at: ArrayLike = 0, scale: ArrayLike = 1, yaw: float = 0, pitch: float = 0) -> "Mesh":
        (cy, cp), (sy, sp) = np.cos([yaw, pitch]), np.sin([yaw, pitch])
        turn = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]]) @ [[1, 0, 0], [0, cp, -sp], [0, sp, cp]]
        normals = unit(self.attributes["NORMAL"] / scale) @ turn.T
        return self.having(POSITION=self.points * scale @ turn.T + at, NORMAL=normals)

    def face_normals(self) -> np.ndarray:
        a, b, c = self.points[self.triangles.T]
        return np.cross(b - a, c - a)

    def smooth(self) -> "Mesh":
        """Vertices at one place get one normal, so that seams do not show."""
        places, place = np.unique(self.points.round(6) + 0.0, axis=0, return_inverse=True)
        sums = np.zeros_like(places)
        np.add.at(sums, place[self.triangles], self.face_normals()[:, None])
        return self.having(POSITION=places[place], NORMAL=unit(sums)[place])

    def flat(self) -> "Mesh":
        corners = self.triangles.ravel()
        split = Mesh({k: v[corners] for k, v in self.attributes.items()}, np.arange(len(corners)).reshape(-1, 3))
        return split.having(NORMAL=np.repeat(unit(self.face_normals()), 3, axis=0))


def joined(meshes: list[Mesh]) -> Mesh:
    firsts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)])
    attributes = {name: np.vstack([mesh.attributes[name] for mesh in meshes]) for name in meshes[0].attributes}
    return Mesh(attributes, np.vstack([mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]))


def square(columns: int, rows: int) -> tuple[np.ndarray, ...]:
    """The corners of so many cells, from 0 to 1 both ways."""
    return np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))


def surface(grid: np.ndarray) -> Mesh:
    """From rows of points that run left to right and bottom to top, when seen from the front."""
    rows, columns, _ = grid.shape
    u, v = square(columns - 1, rows - 1)
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1, 1)
    triangles = (corners + np.array([(0, 1, columns + 1), (0, columns + 1, columns)])).reshape(-1, 3)
    mesh = Mesh({"POSITION": grid.reshape(-1, 3), "TEXCOORD_0": np.dstack([u, 1 - v]).reshape(-1, 2)}, triangles)
    return replace(mesh, triangles=triangles[np.linalg.norm(mesh.face_normals(), axis=1) > 1e-12]).smooth()


def lathe(profile: ArrayLike, sides: int, folds: ArrayLike = 1) -> Mesh:
    """Turns rows of (radius, height) about Y. `folds` multiplies the radius."""
    (radius, height), angle = np.array(profile, float).T[..., None], np.linspace(0, 2 * np.pi, sides + 1)
    return surface(np.dstack([radius * folds * np.sin(angle), height + 0 * angle, radius * folds * np.cos(angle)]))


def machined(profile: list[tuple[float, float]], sides: int) -> Mesh:
    """As `lathe`, with a hard edge at each point of the profile."""
    return joined([lathe(profile[n : n + 2], sides) for n in range(len(profile) - 1)])


def ball(sides: int) -> Mesh:
    angle = np.linspace(0, np.pi, sides // 2 + 1)
    return lathe(np.column_stack([np.sin(angle), -np.cos(angle)]), sides)


def tube(path: np.ndarray, radius: ArrayLike, sides: int) -> Mesh:
    ahead, angle = unit(np.gradient(path, axis=0)), np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    right = unit(np.cross(ahead, np.eye(3)[np.abs(ahead).max(axis=0).argmin()]))
    ring = right[:, None] * np.sin(angle) + np.cross(right, ahead)[:, None] * np.cos(angle)
    return surface(path[:, None] + ring * np.reshape(radius, (-1, 1, 1)))


def cube_points(face: int, u: np.ndarray, v: np.ndarray) -> np.ndarray:
    right, up = np.roll(np.eye(3), face // 2, axis=0)[:2] * [[1 - 2 * (face % 2)], [1]]
    return np.cross(right, up) + (2 * u[..., None] - 1) * right + (2 * v[..., None] - 1) * up


def box(half: ArrayLike, bevel: float = 0) -> Mesh:
    if not bevel:
        return joined([surface(cube_points(face, *square(1, 1)) * half) for face in range(6)])
    steps = [0, 0.2, 0.49, 0.51, 0.8, 1]
    faces = [cube_points(face, *np.meshgrid(steps, steps)) for face in range(6)]
    return joined([surface(np.sign(p) * np.subtract(half, bevel) + unit(p) * bevel) for p in faces]).smooth()


@dataclass(frozen=True)
class Material:
    """An image is pixels, to be embedded, or the name of a file beside the model."""

    color: tuple[float, ...] = (1, 1, 1)
    image: np.ndarray | str | None = None
    normals: np.ndarray | None = None
    wear: np.ndarray | None = None
    roughness: float = 0.8
    metallic: float = 0
    is_cutout: bool = False


@dataclass(frozen=True)
class Bone:
    """It swings about X, to and fro once a second."""

    parent: int | None
    at: tuple[float, ...]
    swing: float


@dataclass(frozen=True)
class Model:
    parts: list[tuple[Mesh, Material]]
    bones: list[Bone] = field(default_factory=list)


def encoded(pixels: np.ndarray) -> bytes:
    stream = io.BytesIO()
    PIL.Image.fromarray((pixels.clip(0, 1) * 255).round().astype(np.uint8)).save(stream, "PNG", compress_level=1)
    return stream.getvalue()


class Writer:
    def __init__(self) -> None:
        self.document: Json = {"asset": {"version": "2.0"}, "scene": 0}
        self.binary = bytearray()

    def accessor(self, rows: np.ndarray, dtype: str = "float32") -> int:
        rows = rows.astype(dtype).reshape(len(rows), -1)
        kind = {1: "SCALAR", 16: "MAT4"}.get(rows.shape[1], f"VEC{rows.shape[1]}")
        view = add_view(self.document, self.binary, rows.tobytes())
        bounds = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        fields = {"componentType": COMPONENTS[dtype], "count": len(rows), "type": kind, **bounds}
        return add(self.document, "accessors", bufferView=view, **fields)

    def texture(self, slot: str, image: np.ndarray | str | None) -> Json:
        if image is None:
            return {}
        if isinstance(image, str):
            source = add(self.document, "images", uri=image)
        else:
            view = add_view(self.document, self.binary, encoded(image))
            source = add(self.document, "images", bufferView=view, mimeType="image/png")
        return {slot: {"index": add(self.document, "textures", source=source)}}

    def material(self, material: Material) -> int:
        pbr = {"baseColorFactor": [*material.color, 1], "roughnessFactor": material.roughness}
        pbr |= {"metallicFactor": material.metallic} | self.texture("baseColorTexture", material.image)
        pbr |= self.texture("metallicRoughnessTexture", material.wear)
        fields: dict[str, Any] = self.texture("normalTexture", material.normals)
        if material.is_cutout:
            fields |= {"alphaMode": "MASK", "doubleSided": True}
        return add(self.document, "materials", pbrMetallicRoughness=pbr, **fields)

    def primitive(self, mesh: Mesh, material: Material) -> Json:
        """Identical vertices are stored once, as an exporter stores them."""
        used = mesh.triangles.ravel()
        rows = np.hstack(list(mesh.attributes.values())).round(5) + 0.0
        _, first, same = np.unique(rows, axis=0, return_index=True, return_inverse=True)
        kept, indices = np.unique(first[same][used], return_inverse=True)
        attributes = {
            name: self.accessor(values[kept], "uint16" if name == "JOINTS_0" else "float32")
            for name, values in mesh.attributes.items()
        }
        return {
            "attributes": attributes,
            "indices": self.accessor(indices, "uint32"),
            "material": self.material(material),
        }

    def rig(self, bones: list[Bone]) -> int:
        """The bones must be the file's first nodes."""
        times, samplers, channels = np.linspace(0, 1, 31), [], []
        inverses, inputs = np.tile(np.eye(4), (len(bones), 1, 1)), self.accessor(times)
        for number, bone in enumerate(bones):
            offset = np.subtract(bone.at, 0 if bone.parent is None else bones[bone.parent].at)
            add(self.document, "nodes", name=f"bone{number}", translation=offset.tolist())
            if bone.parent is not None:
                self.document["nodes"][bone.parent].setdefault("children", []).append(number)
            inverses[number, 3, :3] = np.negative(bone.at)
            half = bone.swing * np.sin(2 * np.pi * times) / 2
            turns = np.column_stack([np.sin(half), 0 * half, 0 * half, np.cos(half)])
            samplers.append({"input": inputs, "output": self.accessor(turns)})
            channels.append({"sampler": number, "target": {"node": number, "path": "rotation"}})
        add(self.document, "animations", name="move", samplers=samplers, channels=channels)
        return add(self.document, "skins", joints=list(range(len(bones))), inverseBindMatrices=self.accessor(inverses))


def glb(name: str, model: Model) -> bytes:
    writer = Writer()
    skin = {"skin": writer.rig(model.bones)} if model.bones else {}
    mesh = add(writer.document, "meshes", primitives=[writer.primitive(*part) for part in model.parts])
    node = add(writer.document, "nodes", name=name, mesh=mesh, **skin)
    add(writer.document, "scenes", nodes=sorted({0, node}))
    return glb_head(writer.document, len(writer.binary)) + writer.binary
