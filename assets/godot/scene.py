"""From a scene's `[node]` sections to its tree. Of a placed scene, only the nodes that change are copied."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...geometry.transforms import Matrix, compose
from ..cost import Tally
from ..fault import Fault, printable
from ..gaps import DRAWING, MODEL, SHAPE
from ..model import Node
from ..rules import HIDDEN_NODE, TOO_LARGE, UNMATCHED_NODE
from .classes import follows, is_engine_node
from .csg_shapes import brush_of
from .document import attributes
from .draws import Properties, combine, furnish, set_children
from .fields import Fields, Resource, euler
from .loaded import Doubt, Loaded
from .resources import LEAVE_ROOM
from .syntax import Call, Section, broken
from .tile_maps import TILE_KEYS, TILE_MAPS, tiles_of

MAX_PLACED = 10**15
MAX_COPIED = 2_000_000

_PLACEMENT = ("transform", "visible", "top_level")
# The editor saves these as one `transform`, but people and tools write them.
_POSE = frozenset(("position", "rotation", "rotation_degrees", "quaternion", "scale"))
_SCENE_TILES = "(scene tiles)"
_CSG_BYTES = 3 * 28  # For a triangle, which shares no vertex.
_ORIGIN, _UNSCALED = (0, 0, 0), (1, 1, 1)
_COSTLY = re.compile(r"transform|visible|\w*mesh\w*|\w*material_over\w+.*|texture|data")
_SWAPS_MESH = re.compile(r"(multi)?mesh")
_OF_A_MESH = re.compile(r"mesh|\w*material_over\w+.*")
_CELLS = re.compile(
    r"data$|mesh_library|cell_|collision_layer"
)  # Counting cells is too slow to repeat for each instance.
_MADE_AT_RUN_TIME = re.compile(r"[CG]PUParticles[23]D|SubViewport|MultiplayerSpawner")
_TWO_DIMENSIONAL = re.compile(
    r"\w*(Label|Button|Edit|Bar|Slider)|Label3D|CheckBox|SpinBox|Panel(Container)?|TabContainer|ColorRect|ItemList|Tree"
    r"|Polygon2D|Line2D|VideoStreamPlayer"
)


@dataclass(eq=False, slots=True)
class _Draft:
    node: Node  # This file's own, and so free to change.
    has_no_body: bool = False  # Then its collision shape stops nothing.
    changed: dict[str, "_Draft"] = field(default_factory=dict)  # The children that this file adds or changes.
    children: dict[str, Node] | None = None  # All of them, from when one is first asked for.
    hidden_at: int | None = None
    parent: "_Draft | None" = None
    edited: Fields | None = None  # All its values, if this file makes it or changes more than its placement.
    has_new_tiles: bool = False

    @property
    def kind(self) -> str:
        return self.node.source.kind


def read_nodes(loaded: Loaded, sections: list[Section]) -> Node:
    builder = _Builder(loaded)
    for section in sections:
        builder.add(section)
    return builder.finish()


class _Builder:
    def __init__(self, loaded: Loaded) -> None:
        self._loaded = loaded
        self._drafts: list[_Draft] = []  # Parents first.
        self._by_path: dict[str, _Draft] = {}
        self._copied = 0
        self._tri_below: dict[int, int] = {}  # By the identity of a node's children.

    def add(self, section: Section) -> None:
        heading = attributes(section)
        name, path = heading.text("name"), heading.text("parent").removeprefix("./")
        if bool(path) != bool(self._drafts):
            raise broken("the first node, and no other, should have no `parent`", section.line)
        node, parent = self._new_node(name, heading), self._find(path) if path else None
        full_path = name if path == "." else f"{path}/{name}"
        if not path:
            if node is None:
                raise broken("the root node has neither `type` nor `instance`", section.line)
            draft = self._by_path["."] = self._draft(node)
        elif node:
            if parent is None:
                self._unmatched(path, section.line, "adds to", frozenset())
            draft = self._by_path[full_path] = self._adopt(parent or self._drafts[0], node)
        elif (draft := self._find(full_path)) is None or _misses_its_mesh(draft, section):
            if any(map(_COSTLY.fullmatch, section.values)):
                self._unmatched(full_path, section.line, "changes", self._changed_unseen(full_path, section))
            return
        if node:
            self._name_the_unknown(heading, Fields.of(section))
        self._change(draft, Fields.of(section))

    def finish(self) -> Node:
        curves = {draft: self._curve(draft) for draft in tuple(self._drafts) if draft.kind == "CSGPolygon3D"}
        for draft in reversed(self._drafts):
            node = draft.node
            if draft.changed and draft.children:
                set_children(node, tuple(draft.children.values()))
            if draft.has_new_tiles and draft.edited:
                self._lay_tiles(node, draft.edited)
            elif draft.kind.startswith("CSG") and (draft.edited or draft.changed or not node.source.brush):
                self._combine(draft, curves.get(draft))
            if node.source.descendants > MAX_PLACED:
                raise Fault(TOO_LARGE, f"places over {MAX_PLACED:,} nodes", "Place fewer scenes.", node.line)
            if draft.hidden_at and draft.kind.endswith("3D") and (tri := self._tri_if_shown(node)):
                predicate = f"hides `{printable(node.name)}`, so its {tri:,} triangles are not counted"
                doubt = Doubt(predicate, "If it is shown in play, save it as visible.", frozenset())
                self._loaded.warn(draft, draft.hidden_at, doubt, HIDDEN_NODE)
        return self._drafts[0].node

    def _lay_tiles(self, node: Node, fields: Fields) -> None:
        node.draws, scenes = tiles_of(fields)
        self._loaded.tiles.update(scenes)
        children, placed = [child for child in node.children if child.name != _SCENE_TILES], []
        for scene, cells in scenes.items():
            if root := scene.root:
                is_detached = not follows(root.source.kind, node.source.kind)
                placed += (replace(root, what=scene.kind, line=node.line, detached=is_detached) for _ in range(cells))
        if placed:
            children.append(holder := Node(_SCENE_TILES, line=node.line, source=Properties("Node2D")))
            set_children(holder, tuple(placed))
        set_children(node, tuple(children))

    def _curve(self, polygon: _Draft) -> Resource | None:
        """Of the Path3D that it names."""
        written, at = polygon.node.source.values.get("path_node"), polygon
        if not isinstance(written, Call) or not written.arguments:
            return None
        for name in str(written.arguments[0]).split("/"):
            if name != "." and (at := at.parent if name == ".." else self._child(at, name)) is None:
                return None
        return Fields(at.node.source.values, at.node.source.line).resource("curve")

    def _combine(self, draft: _Draft, curve: Resource | None) -> None:
        node, loaded = draft.node, self._loaded
        before, fields = node.source.brush, draft.edited or Fields(node.source.values, node.source.line)
        own = brush_of(draft.kind, fields, node.source.file, curve)
        brush = combine(node, own)
        if (draft.edited or not before) and (tri := sum(submesh.tri for submesh in own.submeshes)):
            loaded.data[f"{loaded.name}::CSG {len(loaded.data)}"] = tri * _CSG_BYTES
        if not brush.is_exact and (before is None or before.is_exact):
            predicate = (
                f"has CSG shapes that meet or follow a path, such as in `{printable(node.name)}`, so its figures are "
                "estimates: each shape counts whole, and Godot's cuts add some triangles and remove others"
            )
            # The others may be too high, so they are no lower bounds.
            figures = frozenset(() if own.has_shape else ("extent",))
            doubt = Doubt(predicate, "Leave room for them, or bake them to a mesh.", figures, about="CSG")
            loaded.warnings.pop(thing := (loaded.name, "CSG", own.has_shape), None)  # The file's first comes last.
            loaded.warn(thing, node.line or fields.line, doubt)

    def _tri_if_shown(self, node: Node) -> int:
        """Those of the node and of all that hide with it."""
        known, top = self._tri_below, [replace(node, visible=True, detached=False)]
        pending: list[Sequence[Node]] = [top]
        while pending:
            hiding = [each for each in pending[-1] if each.visible and not each.detached]
            if missing := {id(each.children): each.children for each in hiding if id(each.children) not in known}:
                pending += missing.values()
                continue
            tally = Tally()
            for each in hiding:
                tally.add_node(each, 1)
            known[id(pending.pop())] = tally.tri + sum(known[id(each.children)] for each in hiding)
        return known.pop(id(top))

    def _new_node(self, name: str, heading: Fields) -> Node | None:
        if scene := heading.resource("instance"):
            if scene.root is None:
                raise heading.expected("instance", "a scene")
            return replace(scene.root, name=name, what=scene.kind, line=heading.line)
        if kind := heading.text("type", "Node3D" if "instance_placeholder" in heading.values else ""):
            node = Node(name, what=kind, line=heading.line, source=Properties(kind))
            furnish(node, Fields({}, heading.line), self._loaded.name)
            if "instance_placeholder" in heading.values:
                node.unread_solid = "is a placeholder for a scene that a script loads"
            elif kind.endswith("3D") and not is_engine_node(kind):
                node.unread_solid = f"is of the class {printable(kind)}, which an extension defines"
            return node
        return None

    def _draft(self, node: Node) -> _Draft:
        self._drafts.append(draft := _Draft(node))
        return draft

    def _children(self, draft: _Draft) -> dict[str, Node]:
        if draft.children is None:
            self._copied += len(draft.node.children)
            if self._copied > MAX_COPIED:
                predicate = f"changes instances that have over {MAX_COPIED:,} child nodes between them"
                help = "Make the change once, in an inherited scene."
                raise Fault(TOO_LARGE, predicate, help, self._drafts[0].node.line)
            draft.children = {}
            for child in draft.node.children:
                draft.children[_free_name(child, draft.children)] = child
        return draft.children

    def _adopt(self, parent: _Draft, node: Node, name: str = "") -> _Draft:
        """With a name, in place of that child."""
        children, draft = self._children(parent), self._draft(node)
        name = name or _free_name(node, children)
        children[name], parent.changed[name], draft.parent = node, draft, parent
        node.detached, draft.has_no_body = not follows(draft.kind, parent.kind), _is_no_body(parent.node)
        return draft

    def _find(self, path: str) -> _Draft | None:
        if draft := self._by_path.get(path):
            return draft
        draft = self._drafts[0]
        for name in path.split("/"):
            if (draft := self._child(draft, name)) is None:
                return None
        self._by_path[path] = draft
        return draft

    def _child(self, parent: _Draft, name: str) -> _Draft | None:
        if name not in parent.changed and (child := self._children(parent).get(name)):
            self._adopt(parent, replace(child), name)
        return parent.changed.get(name)

    def _change(self, draft: _Draft, fields: Fields) -> None:
        node, kind = draft.node, draft.kind
        if "transform" in fields.values and len(fields.numbers("transform")) != 6:  # Six make a Transform2D.
            node.matrix = fields.matrix("transform")
        if kind.endswith(("3D", "GridMap")) and not _POSE.isdisjoint(fields.values):
            node.matrix = _posed(node.matrix, fields)
        if "visible" in fields.values or "top_level" in fields.values:
            visible = fields.flag("visible", node.visible)
            draft.hidden_at = fields.line_of("visible") if node.visible and not visible else None
            node.visible, node.top_level = visible, fields.flag("top_level", node.top_level)
        if others := {key: value for key, value in fields.values.items() if key not in _PLACEMENT}:
            values = {**node.source.values, **others}
            draft.edited = fields._replace(values=values)
            draft.has_new_tiles |= kind in TILE_MAPS and any(map(TILE_KEYS.match, others))
            if kind == "GridMap" and not any(map(_CELLS.match, others)):
                node.source = node.source._replace(values=values)
            else:
                furnish(node, draft.edited, self._loaded.name)
        if draft.has_no_body and kind.startswith("Collision"):
            node.colliders, node.unread_solid = (), ""

    def _name_the_unknown(self, heading: Fields, fields: Fields) -> None:
        kind, name, line = heading.text("type"), printable(heading.text("name")), heading.line
        thing: str | int = len(self._drafts)  # The nodes of a binary scene share one line.
        if written := heading.text("instance_placeholder"):
            predicate = f"has `{name}`, a placeholder for {printable(written)}, which is not counted"
            doubt = Doubt(predicate, LEAVE_ROOM, MODEL)
        elif _MADE_AT_RUN_TIME.fullmatch(kind):
            what = f"up to {fields.count('amount', 8):,} particles" if "Particles" in kind else "what it makes"
            predicate = f"has the {printable(kind)} `{name}`, and `tri` and `draw` leave out {what}"
            doubt = Doubt(predicate, LEAVE_ROOM, DRAWING if "Particles" in kind else MODEL)
        elif _TWO_DIMENSIONAL.fullmatch(kind) and not kind.startswith(("TextureButton", "TouchScreen")):
            predicate = f"has {printable(kind)} nodes, such as `{name}`, whose triangles and draws are not counted"
            thing, doubt = kind, Doubt(predicate, LEAVE_ROOM, DRAWING)
        elif kind and not is_engine_node(kind):
            predicate = f"has `{name}` of the unknown class {printable(kind)}, and whatever that draws is not counted"
            thing, doubt = kind, Doubt(predicate, LEAVE_ROOM, MODEL)
        else:
            return
        path = "/".join(filter(None, (printable(heading.text("parent")), name))).removeprefix("./")
        about = printable(kind) if thing == kind else f"{printable(kind)} {path}".strip()
        self._loaded.warn((self._loaded.name, thing), line, doubt._replace(about=about))

    def _found_above(self, path: str) -> _Draft:
        above = None
        while above is None:
            path = path.rpartition("/")[0] or "."
            above = self._find(path)
        return above

    def _changed_unseen(self, path: str, section: Section) -> frozenset[str]:
        """The figures that Godot would change, if it knows a node of a model by another name than we do."""
        if not self._found_above(path).node.source.has_unsure_names:
            return frozenset()  # Godot does not find the node either.
        if any(map(_SWAPS_MESH.fullmatch, section.values)):
            return SHAPE
        targets = (reference.target for reference in section.references if reference.target)
        is_drawn_again = "material_overlay" in section.values or any(
            target.fields.values.get("next_pass") for target in targets
        )
        return DRAWING if is_drawn_again else frozenset()

    def _unmatched(self, path: str, line: int, verb: str, figures: frozenset[str]) -> None:
        if (above := self._found_above(path).node).is_unread and not above.source.file:
            return  # It is in a file that could not be loaded, which has been told.
        predicate = f"{verb} the node `{printable(path)}`, which was not found"
        help = "Open the scene in Godot and save it again. If the node is in a model, export that as glTF."
        doubt = Doubt(predicate, help, figures, is_unread=bool(figures), about=printable(path))
        self._loaded.warn((self._loaded.name, "node", path), line, doubt, UNMATCHED_NODE)


def _is_no_body(node: Node) -> bool:
    """An import script may make a body of a model's root, and an extension's class may be one."""
    kind = node.source.kind
    is_known = node.what == kind and is_engine_node(kind)
    return kind == "Area3D" or (is_known and not kind.endswith(("Body3D", "PhysicalBone3D")))


def _misses_its_mesh(draft: _Draft, section: Section) -> bool:
    """The reader of a model may keep a mesh in a node of its own, below the one to which Godot gives it."""
    is_unsure = draft.kind == "Node3D" and draft.node.source.has_unsure_names
    return is_unsure and any(map(_OF_A_MESH.fullmatch, section.values))


def _free_name(node: Node, siblings: dict[str, Node]) -> str:
    """Godot renames a node whose name is taken, so both are drawn."""
    return f"{node.name}/{len(siblings)}" if node.name in siblings else node.name


def _posed(matrix: Matrix, node: Fields) -> Matrix:
    """Each property replaces its own part of the transform, and leaves the rest."""
    lengths = [math.hypot(*matrix[axis::4]) for axis in range(3)]
    turn = _turn(node) or tuple(0 if n % 4 == 3 else value / (lengths[n % 4] or 1) for n, value in enumerate(matrix))
    scale, position = node.vector("scale", *lengths), node.vector("position", *matrix[3::4])
    return tuple(position[n // 4] if n % 4 == 3 else value * scale[n % 4] for n, value in enumerate(turn))


def _turn(node: Fields) -> Matrix | None:
    if "quaternion" in node.values:
        return compose(_ORIGIN, node.vector("quaternion", 0, 0, 0, 1), _UNSCALED)
    if "rotation" not in node.values and "rotation_degrees" not in node.values:
        return None
    return euler(node.vector("rotation", *map(math.radians, node.vector("rotation_degrees", 0, 0, 0))))
