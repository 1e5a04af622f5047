"""Mends a glTF file's surfaces. Whatever a vertex has, such as joints and morph offsets, follows it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...assets.arrays import Array
from ...assets.decoded.geometry import distinct
from ...assets.fault import malformed
from ...assets.gltf.document import TRIANGLES
from ...assets.gltf.editable import Gltf
from ...assets.gltf.references import Json, entries, references
from ...geometry.unwrap import unwrapped
from ...geometry.winding import backward, crosses
from ...report.words import counted

_SLIVER = 1e-7  # A triangle's height for its length, below which 32-bit positions cannot tell it from a line.


@dataclass
class _Surface:
    """A primitive of triangles."""

    gltf: Gltf
    primitive: Json
    corners: Array  # (n, 3)

    def at_corners(self, attribute: str) -> Array:
        return self.gltf.floats(self.primitive["attributes"][attribute])[self.corners]

    def has(self, attribute: str) -> bool:
        return attribute in self.primitive["attributes"]

    def normals(self) -> Array:
        """For each triangle. Those of a material with two sides, such as leaves, say nothing of which is the front."""
        material = self.primitive.get("material")
        is_two_sided = material is not None and self.gltf.json["materials"][int(material)].get("doubleSided")
        if is_two_sided or not self.has("NORMAL"):
            return np.zeros((len(self.corners), 3))
        return self.at_corners("NORMAL").sum(axis=1)

    def store(self, **new: Array) -> None:
        """With its `corners` as they are now, and with `new` attributes, which have a row for each corner."""
        gltf, corners = self.gltf, self.corners.reshape(-1, 1)
        columns = {name: values.reshape(len(corners), -1).astype(np.float32) for name, values in new.items()}
        firsts, numbers = distinct(corners.astype(np.int64), *columns.values())
        for holder in (self.primitive["attributes"], *(self.primitive.get("targets") or ())):
            for name, accessor in holder.items():
                is_normalized = gltf.json["accessors"][int(accessor)].get("normalized") is True
                holder[name] = gltf.add_array(gltf.array(accessor)[corners[firsts, 0]], normalized=is_normalized)
        self.primitive["attributes"] |= {name: gltf.add_array(values[firsts]) for name, values in columns.items()}
        self.primitive["indices"] = gltf.add_array(numbers.astype(np.int64))


def _meshes(gltf: Gltf) -> Iterator[list[_Surface]]:
    """Without those whose vertices an unknown extension may know by number."""
    fixed = gltf.fixed_meshes()
    for number, mesh in enumerate(entries(gltf.json, "meshes")):
        lists = (each for each in mesh["primitives"] if each.get("mode", TRIANGLES) == TRIANGLES)
        surfaces = [_surface(gltf, each) for each in lists if "POSITION" in each["attributes"]]
        if number not in fixed and (surfaces := [each for each in surfaces if len(each.corners)]):
            yield surfaces


def _surface(gltf: Gltf, primitive: Json) -> _Surface:
    count = min(gltf.accessor(each).length for each in primitive["attributes"].values())
    indices = np.arange(count) if primitive.get("indices") is None else gltf.array(primitive["indices"])[:, 0]
    if indices.max(initial=0) >= count:
        raise malformed(f"a triangle names vertex {indices.max():,}, and there are only {count:,}")
    return _Surface(gltf, primitive, indices[: len(indices) // 3 * 3].reshape(-1, 3).astype(np.int64))


def unpack_draco(gltf: Gltf) -> str | None:
    """Each later change would round the vertices again, and not every game can load it."""
    if not gltf.in_draco:
        return None
    gltf.draco = None
    for surface in (each for mesh in _meshes(gltf) for each in mesh):
        surface.store()
    return "unpacked its Draco streams"


def drop_degenerates(gltf: Gltf) -> str | None:
    count, emptied = 0, set[int]()
    for surface in (each for mesh in _meshes(gltf) for each in mesh):
        if (is_flat := _is_degenerate(surface)).all():
            emptied.add(id(surface.primitive))
        elif is_flat.any():
            surface.corners = surface.corners[~is_flat]
            surface.store()
        count += int(is_flat.sum())
    for mesh in entries(gltf.json, "meshes"):
        mesh["primitives"] = [each for each in mesh["primitives"] if id(each) not in emptied]
    for node in entries(gltf.json, "nodes"):
        if node.get("mesh") is not None and not gltf.json["meshes"][int(node["mesh"])]["primitives"]:
            for key in ("mesh", "skin", "weights"):
                node.pop(key, None)
    gltf.spare = [each for each in gltf.spare if each.get("primitives") != []]
    gltf.drop_unused()
    return f"dropped {counted(count, 'degenerate triangle')}" if count else None


def _is_degenerate(surface: _Surface) -> Array:
    if surface.primitive.get("targets") or surface.has("JOINTS_0"):  # One with no area at rest may open as it moves.
        return (surface.corners == surface.corners[:, [1, 2, 0]]).any(axis=1)
    triangles = surface.at_corners("POSITION")
    longest = np.square(triangles - triangles[:, [1, 2, 0]]).sum(axis=2).max(axis=1)
    return np.linalg.norm(crosses(triangles), axis=1) <= _SLIVER * longest


def mend_winding(gltf: Gltf) -> str | None:
    if not (meshes := list(_meshes(gltf))):
        return None
    turned = backward([(_joined(mesh, _positions), _joined(mesh, _Surface.normals)) for mesh in meshes])
    for mesh, marks in zip(meshes, turned, strict=True):
        for surface, is_turned in _by_surface(mesh, marks):
            if is_turned.any():
                _turn(surface, is_turned)
    count = sum(int(marks.sum()) for marks in turned)
    return f"turned over {counted(count, 'triangle')} that faced inward" if count else None


def _turn(surface: _Surface, is_turned: Array) -> None:
    """Normals that agreed with the wrong side turn too."""
    surface.corners[is_turned] = surface.corners[is_turned, ::-1]
    if not surface.has("NORMAL"):
        surface.store()
        return
    normals = surface.at_corners("NORMAL")
    is_against = is_turned[:, None] & (np.einsum("ijk,ik->ij", normals, crosses(_positions(surface))) < 0)
    normals[is_against] *= -1
    surface.store(NORMAL=normals + 0.0)


def unwrap(gltf: Gltf) -> str | None:
    """Each mesh gets a square of its own. One that has a texture and no UVs would change its look, so it is left."""
    textured = {each.owner for each in references(gltf.json, arrays=["textures"])}
    count = 0
    for mesh in _meshes(gltf):
        bare = [each for each in mesh if not each.has("TEXCOORD_0")]
        if bare := [each for each in bare if ("materials", each.primitive.get("material")) not in textured]:
            for surface, uvs in _by_surface(bare, unwrapped(_joined(bare, _positions))):
                surface.store(TEXCOORD_0=uvs)
            count += 1
    return f"unwrapped {counted(count, 'mesh', 'meshes')} that had no UVs" if count else None


def _positions(surface: _Surface) -> Array:
    return surface.at_corners("POSITION")


def _joined(mesh: list[_Surface], rows: Callable[[_Surface], Array]) -> Array:
    return np.concatenate([*map(rows, mesh)])


def _by_surface(mesh: list[_Surface], rows: Array) -> Iterator[tuple[_Surface, Array]]:
    return zip(mesh, np.split(rows, np.cumsum([len(each.corners) for each in mesh])[:-1]), strict=True)
