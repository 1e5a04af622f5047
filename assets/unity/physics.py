"""What a GameObject's colliders stop things with. Their sizes are read only when a level asks for them."""

from functools import partial

from ...geometry.transforms import Point
from ..colliders import across, box, convex, rounded
from ..model import Mesh, Node
from . import objects
from .components import Component
from .load import Loader

_RIGIDBODY, _BOX, _SPHERE, _CAPSULE, _CHARACTER, _TERRAIN, _NAV_MESH_AGENT = 54, 65, 135, 136, 143, 154, 195
COLLIDERS = frozenset((objects.MESH_COLLIDER, _BOX, _SPHERE, _CAPSULE, _TERRAIN))
PHYSICS = COLLIDERS | {_RIGIDBODY, _CHARACTER, _NAV_MESH_AGENT}
_ALL_FROZEN = "126"  # Of `m_Constraints`.


def add_physics(node: Node, part: Component, loader: Loader, has_script: bool) -> None:
    kind = part.class_id
    if kind not in COLLIDERS:
        is_held = kind == _RIGIDBODY and (
            part.text("m_IsKinematic") == "1" or part.text("m_Constraints") == _ALL_FROZEN
        )
        node.is_passable = node.is_passable or not is_held
        return
    named = part.reference("m_Mesh") if kind == objects.MESH_COLLIDER else None
    mesh = named and loader.mesh(named)
    if part.text("m_IsTrigger") == "1":
        return
    if kind == _TERRAIN:
        node.unread_solid = "has a Terrain Collider, whose heights Unity saves in a binary file that is not read"
    elif kind != objects.MESH_COLLIDER:
        node.colliders = [*node.colliders, partial(_primitive, part)]
    elif mesh:
        node.colliders = [*node.colliders, convex(mesh) if part.text("m_Convex") == "1" else mesh]
    elif named:
        node.unread_solid = "has a Mesh Collider whose mesh is missing or cannot be read"
    elif has_script:
        node.unread_solid = "has a Mesh Collider whose mesh is left for a script to make"


def _primitive(part: Component, scale: Point) -> Mesh:
    """A sphere or a capsule stays round, and takes the greatest scale."""
    x, y, z = part.vector("m_Center", "xyz", (0, 0, 0))
    centre = -x, y, z
    if part.class_id == _BOX:
        return box(part.vector("m_Size", "xyz", (1, 1, 1)), centre)
    radius = abs(part.number("m_Radius", 0.5))
    if part.class_id == _SPHERE:
        return rounded("capsule", radius * max(scale), 0, scale, centre)
    axis = int(part.number("m_Direction", 1)) % 3
    radius *= across(scale, axis)
    return rounded("capsule", radius, part.number("m_Height", 1) * scale[axis] - 2 * radius, scale, centre, axis)
