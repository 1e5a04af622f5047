"""What a node's colliders stop things with. Their sizes are read only when a level asks for them."""

from __future__ import annotations

import math
import struct
from functools import partial
from typing import TYPE_CHECKING

from ...geometry.transforms import Point
from ..colliders import across, box, convex, convex_hull, height_field, made_of, rounded
from ..fault import damaged
from ..model import Mesh, Node
from ..reading import Reading
from .load import Loader
from .records import Link, Record, uuid_in

if TYPE_CHECKING:
    from ..arrays import Array

COLLIDERS = {
    f"cc.{shape}Collider"
    for shape in ("Box", "Sphere", "Capsule", "Cylinder", "Cone", "Mesh", "Plane", "Simplex", "Terrain")
}
PHYSICS = COLLIDERS | {"cc.RigidBody", "cc.BoxCharacterController", "cc.CapsuleCharacterController"}
_DYNAMIC = 1
# Versions of a `.terrain` file. A new one is saved as a version alone, and is one flat block.
_FIRST, _WIDE_TILE_SIZE, _WIDE_HEIGHTS, _BLANK = 0x01010001, 0x01010007, 0x01010008, 0x01010111
_BLOCK_TILES, _SEA_LEVEL = 32, 32768


def add_physics(node: Node, kind: str, record: Record, loader: Loader) -> None:
    if kind not in COLLIDERS:
        is_held = kind == "cc.RigidBody" and record.values.get("_type", _DYNAMIC) != _DYNAMIC
        node.is_passable = node.is_passable or not is_held
        return
    uuid = uuid_in(record.values.get("_mesh" if kind == "cc.MeshCollider" else "_terrain"))
    geometry = uuid and kind == "cc.MeshCollider" and loader.geometry(Link(uuid, "cc.Mesh", record.file, record.line))
    if record.flag("_isTrigger", False):
        return
    if kind == "cc.PlaneCollider":
        node.unread_solid = "has a PlaneCollider, which has no end"
    elif geometry:
        node.colliders = [*node.colliders, partial(_mesh, record, geometry.draw.mesh)]
    elif kind == "cc.MeshCollider":
        if uuid:
            node.unread_solid = "has a MeshCollider whose mesh is missing or cannot be read"
    elif kind == "cc.TerrainCollider":
        if uuid:
            node.colliders = [*node.colliders, partial(_terrain, record, loader, uuid)]
    else:
        node.colliders = [*node.colliders, partial(_primitive, kind, record)]


def _centre(record: Record) -> tuple[float, ...]:
    return record.vector("_center", "xyz", (0, 0, 0))


def _primitive(kind: str, record: Record, scale: Point) -> Mesh:
    """A round shape stays round, and takes the greatest scale."""
    centre, radius = _centre(record), record.number("_radius", 0.5)
    if kind == "cc.BoxCollider":
        return box(record.vector("_size", "xyz", (1, 1, 1)), centre)
    if kind == "cc.SphereCollider":
        return rounded("capsule", radius * max(scale), 0, scale, centre)
    if kind == "cc.SimplexCollider":
        return made_of(4, lambda _: _simplex(record) + centre)
    if kind == "cc.CapsuleCollider":
        shape, length = "capsule", record.number("_cylinderHeight", 1)
    elif kind == "cc.CylinderCollider":
        shape, length = "cylinder", record.number("_height", 2)
    else:
        shape, length = "cone", record.number("_height", 1)
    axis = int(record.number("_direction", 1)) % 3
    return rounded(shape, radius * across(scale, axis), length * scale[axis], scale, centre, axis)


def _simplex(record: Record) -> Array:
    import numpy as np

    stated = record.items("_vertices")[: int(record.number("_shapeType", 4))]
    points = [record._replace(values={"_vertices": each}).vector("_vertices", "xyz", (0, 0, 0)) for each in stated]
    return convex_hull(np.reshape(points, (-1, 3)))


def _mesh(record: Record, mesh: Mesh, _: Point) -> Mesh:
    from ..decoded.triangles import shape_of

    solid, centre = convex(mesh) if record.flag("_convex", False) else mesh, _centre(record)
    return made_of(solid.tri, lambda notes: shape_of(solid, None, notes) + centre) if any(centre) else solid


def _terrain(record: Record, loader: Loader, uuid: str, scale: Point) -> Mesh:
    """Its node's scale does not stretch it."""
    tile, heights = loader.read(uuid, _read_heights)
    sizes = [side / (by or 1) for side, by in zip((tile, 1, tile), scale, strict=True)]
    return made_of(2 * heights[1:, 1:].size, lambda _: height_field(heights) * sizes + _centre(record))


def _read_heights(reading: Reading) -> tuple[float, Array]:
    """The side of a tile, and rows along X."""
    import numpy as np

    data = reading.file.blob.read(0, reading.file.blob.length)
    if (version := int.from_bytes(data[:4], "little")) == _BLANK:
        return 1, np.zeros((_BLOCK_TILES + 1, _BLOCK_TILES + 1))
    if not _FIRST <= version <= _WIDE_HEIGHTS:
        raise damaged("it is no terrain of a known version")
    head = struct.Struct("<4xdII4xI" if version >= _WIDE_TILE_SIZE else "<4xfII4xI")
    try:
        tile, columns, rows, count = head.unpack_from(data)
        steps = np.frombuffer(data, "<u2", count, head.size).reshape(
            rows * _BLOCK_TILES + 1, columns * _BLOCK_TILES + 1
        )
        return math.floor(tile * 100) / 100, (steps - float(_SEA_LEVEL)) / (128 if version == _WIDE_HEIGHTS else 512)
    except (struct.error, ValueError, OverflowError) as error:
        raise damaged("it lacks the heights that its blocks need") from error
