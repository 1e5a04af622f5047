"""What one node draws, lights, sees and collides with, by its class and properties."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...geometry.transforms import Box, make_box
from ..fault import printable
from ..model import Collider, Draw, Material, Mesh, Node, Skin, Submesh
from .colliders import polygon_collider
from .csg import carved, combined
from .csg_shapes import Brush
from .fields import Fields, Resource, material_in, textures_of
from .grid_maps import grid_map
from .lighting import decode_camera, decode_light
from .loaded import in_file
from .materials import sprite_material
from .meshes import shaped
from .primitive_meshes import Patch, Shape, facing, normal_along

_MESHES = {"MeshInstance3D": "mesh", "MeshInstance2D": "mesh", "SoftBody3D": "mesh"}
_MESHES |= {"MultiMeshInstance3D": "multimesh", "MultiMeshInstance2D": "multimesh"}
_SPRITES = {"Sprite2D": "texture", "Sprite3D": "texture", "TextureRect": "texture", "NinePatchRect": "texture"}
_SPRITES |= {"AnimatedSprite2D": "sprite_frames", "AnimatedSprite3D": "sprite_frames"}
_SPRITES |= {"TextureButton": "texture_normal", "TouchScreenButton": "texture_normal"}
_MOVING = frozenset(("CharacterBody3D", "RigidBody3D", "VehicleBody3D", "SoftBody3D", "PhysicalBone3D"))
_STANDING = frozenset(("StaticBody3D", "AnimatableBody3D"))
_FLAT_SPRITE = Draw(Mesh("", [Submesh(2)], is_sprite=True), is_2d=True)
_AT_REST = Skin((), ())  # The vertices that a scene holds are drawn as they were bound.
IMPORTED_LIGHT = "Light3D"  # It comes with a model, and is as the model's reader has it.


class Properties(NamedTuple):
    """The `source` of each node: what a scene that places it may change."""

    kind: str
    values: Mapping[str, Any] = {}  # Besides its transform and visibility.
    file: str = ""  # That last changed them.
    line: int = 1
    descendants: int = 0
    has_unsure_names: bool = False  # It is from a model for whose nodes Godot's importers have several namings.
    brush: Brush | None = None  # Of a CSG node, with all that its children do to it.


def set_children(node: Node, children: tuple[Node, ...]) -> None:
    node.children = children
    node.source = node.source._replace(descendants=sum(1 + child.source.descendants for child in children))


def furnish(node: Node, fields: Fields, file: str) -> None:
    """Sets all that follows from the values, in a node that is not yet shared."""
    node.source = node.source._replace(values=fields.values, file=file, line=fields.line)
    kind, node.textures = node.source.kind, textures_of(fields.values.values())
    if kind in _MOVING or kind in _STANDING:
        node.is_passable = (kind in _MOVING and not fields.flag("freeze")) or not _is_on_a_layer(fields)
    if kind in _MESHES:
        mesh = fields.resource(_MESHES[kind])
        node.draws = (_mesh(mesh.draw, fields, kind.endswith("3D")),) if mesh and mesh.draw else ()
        node.is_unread = bool(mesh and mesh.is_unread and kind.endswith("3D"))
    elif kind in _SPRITES:
        if (texture := fields.resource(_SPRITES[kind])) is None:
            node.draws = ()
        else:
            node.draws = (_sprite(texture, fields, file) if kind.endswith("3D") else _FLAT_SPRITE,)
    elif kind.endswith(("Light3D", "Light2D")):
        if not fields.flag("enabled", True) or fields.flag("editor_only"):
            node.light = None
        elif kind != IMPORTED_LIGHT:
            node.light = in_file(file, decode_light, kind, fields, f"{file}:{fields.line}")
    elif kind.endswith("Camera3D"):
        node.camera = in_file(file, decode_camera, fields, f"{file}:{fields.line}")
    elif kind == "Skeleton3D":
        node.bones = sum(key.startswith("bones/") and key.endswith("/name") for key in fields.values)
    elif kind == "GridMap":
        node.draws, colliders = grid_map(fields)
        node.is_unread = bool((library := fields.resource("mesh_library")) and library.is_unread)
        node.colliders, is_lost = colliders if _is_on_a_layer(fields) else (), library and library.root
        node.unread_solid = "has a mesh library that is missing or cannot be read" if is_lost else ""
    elif kind in ("CollisionShape3D", "CollisionPolygon3D"):
        node.colliders, node.unread_solid = ((), "") if fields.flag("disabled") else _shape(kind, fields, file)


def _is_on_a_layer(node: Fields) -> bool:
    """Nothing runs into what is on none."""
    return node.values.get("collision_layer") != 0


def _shape(kind: str, node: Fields, file: str) -> tuple[Sequence[Collider], str]:
    """As `Node.colliders` and `Node.unread_solid`."""
    if kind == "CollisionPolygon3D":
        return [polygon_collider(file, node)], ""
    if (shape := node.resource("shape")) is None or shape.kind == "SeparationRayShape3D":
        return (), ""
    if shape.collider:
        return [shape.collider], ""
    if shape.kind == "WorldBoundaryShape3D":
        return (), "is a WorldBoundaryShape3D, which has no end"
    return (), "has a shape that is missing or cannot be read"


def combine(node: Node, own: Brush) -> Brush:
    """A CSG node draws for those below it, which then draw nothing themselves."""
    fields, children, operands = Fields(node.source.values, node.source.line), [], []
    for child in node.children:
        if brush := child.source.brush:
            if child.visible:
                operation = Fields(child.source.values, child.source.line).count("operation")
                operands.append((brush, operation, child.matrix))
            child = replace(child, draws=(), colliders=(), unread_solid="", is_unread=False)
        children.append(child)
    brush = combined(own, operands)
    mesh = Mesh(f"{node.source.file}#{printable(node.name)}", brush.submeshes, brush.box, node.source.file)
    node.children, node.source = tuple(children), node.source._replace(brush=brush)
    node.draws, node.is_unread = (_mesh(Draw(mesh), fields, True),) if brush.submeshes else (), not brush.has_shape
    collides = fields.flag("use_collision") and _is_on_a_layer(fields)
    node.colliders = (
        [mesh if brush.has_shape else carved(brush)] if collides and (brush.submeshes or node.is_unread) else ()
    )
    return brush


def _mesh(draw: Draw, node: Fields, is_3d: bool) -> Draw:
    override = material_in(node, "material_override")
    materials = [
        override or material_in(node, f"surface_material_override/{index}") or draw.material(index)
        for index in range(len(draw.mesh.submeshes))
    ]
    skin = draw.skin or (_AT_REST if node.resource("skin") else None)
    overlay = material_in(node, "material_overlay")
    return Draw(draw.mesh, materials, overlay, draw.instances, skin, draw.bounds, is_2d=draw.is_2d or not is_3d)


def _sprite(texture: Resource, node: Fields, file: str) -> Draw:
    where, box = f"{file}:{node.line}", _sprite_box(texture, node)
    if texture.kind == "SpriteFrames":
        texture = _frame(texture, node) or texture
    own = Material("", texture.textures, in_file(file, sprite_material, texture, node, where), is_default=True)
    mesh = Mesh("", [shaped(where, Shape(box, [_quad(texture, node)]), own)], box, is_sprite=True)
    return Draw(mesh, [material_in(node, "material_override")], material_in(node, "material_overlay"))


def _frame(frames: Resource, node: Fields) -> Resource | None:
    """The texture that an AnimatedSprite3D shows first."""
    for animation in frames.fields.tables("animations"):
        if animation.text("name") == node.text("animation", "default") and (listed := animation.tables("frames")):
            return listed[min(node.count("frame"), len(listed) - 1)].resource("texture")
    return None


def _quad(texture: Resource, node: Fields) -> Patch:
    (left, top), (width, height), whole = (0, 0), texture.pixels, texture.pixels
    if node.flag("region_enabled"):
        left, top, width, height = node.vector("region_rect", 0, 0, 0, 0)
    if texture.kind == "AtlasTexture" and (atlas := texture.fields.resource("atlas")):
        region = texture.fields.vector("region", 0, 0, 0, 0)
        left, top, whole = left + region[0], top + region[1], atlas.pixels
    columns, rows = node.count("hframes", 1, least=1), node.count("vframes", 1, least=1)
    row, column = divmod(node.count("frame") % (columns * rows), columns)
    width, height, scale = width / columns, height / rows, node.number("pixel_size", 0.01)
    (x, y), axis = node.vector("offset", 0, 0), node.count("axis", 2)
    if node.flag("centered", True):
        x, y = x - width / 2, y - height / 2

    def surface(u: Any, v: Any) -> tuple[Any, Any, Any]:
        across, down = 1 - u if node.flag("flip_h") else u, 1 - v if node.flag("flip_v") else v
        uv = (left + (column + across) * width) / (whole[0] or 1), (top + (row + down) * height) / (whole[1] or 1)
        return facing(axis, (x + u * width) * scale, (y + (1 - v) * height) * scale), normal_along(axis), uv

    return Patch(1, 1, surface)


def _sprite_box(texture: Resource, node: Fields) -> Box:
    sides = node.vector("region_rect", 0, 0, 0, 0)[2:] if node.flag("region_enabled") else texture.pixels
    frames = node.count("hframes", 1, least=1), node.count("vframes", 1, least=1)
    scale, share = abs(node.number("pixel_size", 0.01)), 2 if node.flag("centered", True) else 1
    offsets = node.vector("offset", 0, 0)
    x, y = (scale * (abs(side) / n / share + abs(by)) for side, n, by in zip(sides, frames, offsets, strict=True))
    reach = [abs(side) for side in facing(node.count("axis", 2), x, y)]
    if node.count("billboard"):
        radius = math.hypot(x, y)
        reach = [radius, radius, radius]
    return make_box([-side for side in reach], reach)
