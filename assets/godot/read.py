"""A Godot scene or resource, with all that it loads, as one `Model`."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..fault import printable
from ..formats import is_content
from ..model import Model, Node, Role
from ..reading import Reading
from .autoloads import autoloads_beside, is_autoload, read_autoloads
from .classes import family
from .draws import IMPORTED_LIGHT, Properties, furnish
from .fields import Fields, Resource
from .lighting import decode_environment
from .load import load_all, load_called
from .loaded import Loaded, in_file

if TYPE_CHECKING:
    from ..arrays import Environment
    from ..notes import Notes

# Classes of which a `Model` keeps only the place. Those whose cost is not counted have been warned of already.
_LEFT_BEHIND = re.compile(
    r"Animation(Player|Tree)|AudioStreamPlayer\w*|Decal|FogVolume|(Lightmap|Voxel)GI|ReflectionProbe|Navigation\w+"
    r"|Area3D|\w+Joint3D|PathFollow3D|RemoteTransform3D|SpringArm3D|\w*IK3D|\w+(Modifier|Simulator)3D"
)
_MOVING_BODY = re.compile(r"(Animatable|Character|Rigid|Soft|Vehicle)Body3D")
# Properties of a node that are not applied, and what to call them.
_UNAPPLIED = (
    (re.compile(r"script"), "a script"),
    (re.compile(r"bones/\d+/(position|rotation|scale)"), "a pose that is given to a skeleton"),
    (re.compile(r"blend_shapes/.*"), "a weight that is given to a blend shape"),
    (re.compile(r"transparency"), "a node's `transparency`"),
    (re.compile(r"material_overlay"), "`material_overlay`"),
    (re.compile(r"cast_shadow"), "`cast_shadow`"),
    (re.compile(r"visibility_range_(begin|end)"), "a visibility range"),
)


def read_godot(reading: Reading) -> Model:
    named, called = load_all(reading, autoloads_beside(reading))
    root, files = _root(named[-1]), [*called, *named]
    spawns = _not_placed(reading, files)
    if named[-1].resource.root is None:  # Resources with one script load each other, and neither is part of the other.
        spawns.update(path for file in called for path in file.files)
    environment, role = partial(_environment, root, named), _role(reading) if named[-1].resource.root else ""
    return _model(reading, root, files, spawns, environment=environment, role=role)


def read_project(reading: Reading) -> Model:
    """What the autoloaded scripts of a `project.godot` keep in memory, in every level."""
    file = reading.file
    files = load_called(reading, [reading.library.read(file.path, read_autoloads)], {})
    files.append(Loaded(file.name, {file.identity: file.blob.length}))
    return _model(reading, Node(file.name), files, _not_placed(reading, files), role="autoload")


def _model(reading: Reading, root: Node, files: list[Loaded], spawns: set[Path], **fields: Any) -> Model:
    warnings = {thing: warning for file in reversed(files) for thing, warning in file.warnings.items()}
    sizes = {path: size for file in files for path, size in file.files.items()}
    return reading.model(
        root,
        files=sizes,
        sources=list(filter(is_content, sizes)),
        textures=[texture for file in files for texture in file.textures],
        data={key: size for file in files for key, size in file.data.items()},
        warnings=tuple(sorted(warnings.values(), key=lambda found: (found.file or "", found.line or 0))),
        spawns=sorted(map(str, spawns)),
        **fields,
    )


def _root(file: Loaded) -> Node:
    """A resource on its own is held by one node, which draws it if it is a mesh."""
    resource = file.resource
    if resource.root:
        return resource.root
    node = Node(file.name, what=resource.kind, source=Properties("MeshInstance3D"))
    node.colliders = [resource.collider] if resource.collider else ()
    furnish(node, Fields({"mesh": resource}, 1), file.name)
    return node


def _not_placed(reading: Reading, files: list[Loaded]) -> set[Path]:
    """The scenes and models that are loaded, and are left for a script to place."""
    kept = {path for file in files for path in file.kept} - {path for file in files for path in file.placed}
    tiles = {scene for file in files for scene in file.tiles}
    tiled = {path for file in files if file.resource in tiles for path in file.files}
    return set(map(reading.files.source.identity, kept)) - tiled


def _role(reading: Reading) -> Role:
    return "autoload" if is_autoload(reading) else "scene"


def _environment(root: Node, files: list[Loaded], notes: Notes) -> Environment | None:
    """The main camera's, or else the first. The same walk names all that is left behind."""
    for file in files:
        if file.has_clips:
            notes.ignored("the clips of a model", file.name, "Convert that model on its own to play them.")
    found: Resource | None = None
    order, seen = [root], set()
    for node in order:
        if id(node.children) not in seen:
            seen.add(id(node.children))
            order += node.children
        kind, fields = node.source.kind, Fields(node.source.values, node.source.line)
        _name_what_is_left(node, fields, notes)
        if (kind == "WorldEnvironment" and not found) or (kind == "Camera3D" and fields.flag("current")):
            found = fields.resource("environment") or found
    return found and in_file(found.file, decode_environment, found)(notes)


def _name_what_is_left(node: Node, fields: Fields, notes: Notes) -> None:
    kind, where = node.source.kind, f"{node.source.file}:{node.source.line}"
    help = "A converted scene does without it."
    if _LEFT_BEHIND.fullmatch(kind):
        notes.ignored(f"the node class {printable(kind)}", where, help)
    elif _MOVING_BODY.fullmatch(kind):
        notes.ignored("physics", where, "Each body stays where it starts.")
    elif family(kind) == "2D":
        notes.ignored("2D nodes", where, help)
    elif kind.startswith("CSG") and node.is_unread:
        notes.ignored("what CSG cuts away or draws along a path", where, "Bake it to a mesh.")
    elif node.colliders or kind.startswith("Collision"):
        notes.ignored("a collision shape", where, "What is drawn stands for it.")
    elif kind == IMPORTED_LIGHT and fields.values:
        notes.ignored("a change to a model's light", where, help)
    elif kind == "MultiMeshInstance3D" and (many := fields.resource("multimesh")) and many.fields.flag("use_colors"):
        notes.ignored("the colours of a MultiMesh's instances", where, help)
    for key in fields.values:
        for pattern, feature in _UNAPPLIED:
            if pattern.fullmatch(key):
                notes.ignored(feature, where, help)
