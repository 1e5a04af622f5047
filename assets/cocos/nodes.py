"""What the nodes of an expanded scene draw."""

import math
import re
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...geometry.transforms import IDENTITY, Matrix, compose, quaternion
from ..cost import Tallies
from ..fault import Fault, printable
from ..gaps import DRAWING, MODEL, SHAPE
from ..model import Draw, Mesh, Model, Node, Submesh
from ..rules import HIDDEN_NODE
from .load import Loader
from .looks import decode_camera, decode_light
from .objects import Component, Editor, Geometry, SceneNode
from .physics import COLLIDERS, PHYSICS, add_physics
from .records import Link, Record, uuid_in

_RENDERERS = ("cc.MeshRenderer", "cc.SkinnedMeshRenderer")
_SPRITES = ("cc.Sprite", "cc.SpriteRenderer")
_LIGHT = re.compile(r"cc\.(Directional|RangedDirectional|Sphere|Spot|Point)Light")
_ANIMATORS = ("cc.SkeletalAnimation", "cc.animation.AnimationController")
# What these draw is made at run time.
_GENERATED = {
    "particles": ("cc.ParticleSystem", "cc.ParticleSystem2D"),
    "text": ("cc.Label", "cc.RichText"),
    "terrain": ("cc.Terrain",),
    "a trail or line": ("cc.MotionStreak", "cc.Line"),
    "a Spine skeleton": ("sp.Skeleton",),
    "a DragonBones armature": ("dragonBones.ArmatureDisplay",),
    "a tile map": ("cc.TiledMap", "cc.TiledLayer"),
    "vector graphics": ("cc.Graphics",),
    "a mask": ("cc.Mask",),
    "a mesh that is merged at run time": ("cc.SkinnedMeshBatchRenderer",),
}
_NOUNS = {kind: noun for noun, kinds in _GENERATED.items() for kind in kinds}
_SPRITE = Mesh("", [Submesh(2)], is_sprite=True)
_NO_JOINTS: frozenset[Hashable] = frozenset()

Made = tuple[list[Node], frozenset[Hashable]]  # Siblings, and the joints that their skins use.


class Converter:
    """Children that instances share are converted once."""

    def __init__(self, loader: Loader) -> None:
        self.left_out: dict[str, Record] = {}  # The first of each class of component that a `Model` does not keep.
        self._loader, self._problems = loader, loader.problems
        self._made: dict[tuple[int, bool], tuple[Made, list[SceneNode]]] = {}  # The list is kept to reserve its id.

    def root(self, source: SceneNode) -> Node:
        node, joints = self._node(source, True)
        node.bones += len(joints)
        return node

    def _node(self, source: SceneNode, is_shown: bool) -> tuple[Node, frozenset[Hashable]]:
        source, record = _finest(source), source.record
        node = Node(line=record.line, what=source.prefab, is_unread=source.is_unread, visible=record.flag("_active"))
        was_shown, is_shown = is_shown, is_shown and node.visible
        node.is_passable = not node.visible
        if source.is_unread and source.matrix is None:
            node.unread_solid = "is damaged, or is an instance of a prefab that is missing or cannot be read"
        node.children, joints = self._children(source.children, is_shown)
        try:
            node.name, node.matrix = record.text("_name"), _matrix(source)
        except Fault as fault:
            self._problems.flaw(record.file, fault, {"extent"})
            node.unread_solid = "has a damaged transform"
        for component in source.components:
            try:
                if component.kind and component.record.flag("_enabled"):
                    joints |= self._add(node, component, is_shown)
            except Fault as fault:
                self._problems.flaw(component.record.file, fault, MODEL)
                node.is_unread = True
                if component.kind in COLLIDERS:
                    node.unread_solid = f"has a damaged {component.kind}"
        node.what = node.what or ("" if node.visible else "Node")
        if not node.visible and was_shown and (node.draws or node.children):
            self._note_hidden(node, record)
        if joints and (source.prefab or any(each.kind in _ANIMATORS for each in source.components)):
            node.bones, joints = len(joints), _NO_JOINTS
        return node, joints if node.visible else _NO_JOINTS

    def _note_hidden(self, node: Node, record: Record) -> None:
        shown = Model(Path(), record.file, replace(node, visible=True), {})
        if tri := Tallies(with_bounds=False).of(shown).tri:
            predicate = f"hides `{printable(node.name, 80)}`, so its {tri:,} triangles are not counted"
            self._problems.doubt(record, node.name, predicate, (), "If play shows it, save it as active.", HIDDEN_NODE)

    def _children(self, sources: list[SceneNode], is_shown: bool) -> Made:
        if not sources:
            return [], _NO_JOINTS
        if (key := (id(sources), is_shown)) not in self._made:
            made = [self._node(source, is_shown) for source in sources]
            self._made[key] = ([node for node, _ in made], _NO_JOINTS.union(*(joints for _, joints in made))), sources
        return self._made[key][0]

    def _add(self, node: Node, component: Component, is_shown: bool) -> frozenset[Hashable]:
        """Gives the joints that the component uses."""
        kind, record = _engine_class(component), component.record
        if kind in _RENDERERS:
            return self._add_mesh(node, component)
        if kind == "cc.Billboard" or (kind in _SPRITES and uuid_in(record.values.get("_spriteFrame"))):
            node.draws = [*node.draws, Draw(_SPRITE, is_2d=True)]
            node.textures = self._loader.textures(uuid_in(record.values.get("_spriteFrame")))
            self.left_out.setdefault(kind, record)
            if is_shown and kind == "cc.Sprite" and record.number("_type", 0):
                name = printable(node.name, 80)
                predicate = f"draws a sliced, tiled or filled sprite at `{name}`, which counts as only two triangles"
                self._problems.doubt(record, kind, predicate, {"tri"})
        elif _LIGHT.fullmatch(kind):
            node.light = partial(decode_light, kind, record)
        elif kind == "cc.Camera":
            node.camera = partial(decode_camera, record)
        elif kind in PHYSICS:
            add_physics(node, kind, record, self._loader)
            self.left_out.setdefault(kind, record)
            return _NO_JOINTS
        else:
            self.left_out.setdefault(kind if "." in kind else "a script", record)
            if kind not in _NOUNS:
                return _NO_JOINTS
            if is_shown:
                predicate = f"draws {_NOUNS[kind]} at `{printable(node.name, 80)}`, whose triangles are not counted"
                self._problems.doubt(record, kind, predicate, SHAPE if kind == "cc.Terrain" else DRAWING)
            node.is_unread = node.is_unread or kind == "cc.Terrain"
        node.what = node.what or kind.rpartition(".")[2]
        return _NO_JOINTS

    def _add_mesh(self, node: Node, component: Component) -> frozenset[Hashable]:
        record = component.record
        if (geometry := component.geometry or self._geometry(node, record)) is None:
            return _NO_JOINTS
        stated, count = record.items("_materials"), len(geometry.draw.mesh.submeshes)
        materials = [self._loader.material(uuid_in(each)) for each in stated[:count]]
        materials += [self._loader.material("")] * (count - len(materials))
        draw = replace(geometry.draw, materials=materials)
        is_rigid = component.kind == "cc.MeshRenderer" and not component.geometry
        if is_rigid and draw.skin:
            draw.skin, draw.bounds, geometry = None, None, Geometry(draw)
        if geometry.offset:
            node.children = [*node.children, Node("skin", geometry.offset, draws=[draw], line=node.line)]
        else:
            node.draws = [*node.draws, draw]
        node.what = node.what or printable(draw.mesh.name, 80)
        return geometry.joints

    def _geometry(self, node: Node, record: Record) -> Geometry | None:
        if not (uuid := uuid_in(record.values.get("_mesh"))):
            return None
        geometry = self._loader.geometry(Link(uuid, "cc.Mesh", record.file, record.line))
        node.is_unread = node.is_unread or geometry is None
        return geometry


def _engine_class(component: Component) -> str:
    """A script that extends a renderer is saved with that renderer's fields."""
    fields = component.record.values.keys()
    if "." not in component.kind and fields >= {"_mesh", "_materials"}:
        return "cc.MeshRenderer"
    if "." not in component.kind and fields >= {"_spriteFrame", "_sizeMode"}:
        return "cc.Sprite"
    return component.kind


def _finest(node: SceneNode) -> SceneNode:
    """With the renderers of its LOD group's coarser levels turned off."""
    for group in node.components:
        if group.levels and group.kind and group.record.flag("_enabled"):
            editor, finest = Editor(node), set(group.levels[min(group.levels)])
            for renderer in {each for level in group.levels.values() for each in level} - finest:
                if renderer.component is not None:
                    editor.component(renderer.route, renderer.component).record.values["_enabled"] = False
            node = editor.root
    return node


def _matrix(node: SceneNode) -> Matrix:
    record, own = node.record, node.matrix
    position, rotation, scale = (0, 0, 0), (0, 0, 0, 1), (1, 1, 1)
    if own and own is not IDENTITY:
        if record.values.keys().isdisjoint(("_lpos", "_lrot", "_lscale")):
            return own
        axes = [own[column::4] for column in range(3)]
        position, scale = own[3::4], tuple(math.hypot(*axis) for axis in axes)
        if all(scale):
            rotation = quaternion([[part / length for part in axis] for axis, length in zip(axes, scale, strict=True)])
    rotation = record.vector("_lrot", "xyzw", rotation)
    if math.hypot(*rotation) < 1e-9:
        rotation = (0, 0, 0, 1)
    return compose(record.vector("_lpos", "xyz", position), rotation, record.vector("_lscale", "xyz", scale))
