"""What GameObjects draw. One that many instances share becomes one `Node`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from ...geometry.transforms import IDENTITY, Matrix, compose
from ...report.diagnostic import InputError
from ..fault import printable
from ..gaps import DRAWING, IMAGE, MODEL, SHAPE
from ..model import Draw, Instances, Material, Mesh, Node, Skin, Submesh, deferred
from ..rules import UNCOUNTED
from . import objects
from .components import Component, GameObject, Route, route
from .load import ROOM, Loader
from .physics import COLLIDERS, PHYSICS, add_physics

_TERRAIN, _TILEMAP, _TILEMAP_RENDERER = 218, 1839735485, 483693784
_MADE_WHEN_RUN = {
    96: "a trail",
    102: "text",
    120: "a line",
    199: "particles",
    _TERRAIN: "terrain",
    227: "a billboard",
    73398921: "a visual effect",
    1971053207: "a sprite shape",
}
_HALF_TURN = compose((0, 0, 0), (0, 1, 0, 0), (1, 1, 1))  # Unity's lights and cameras face +Z, and ours, -Z.
_QUAD = Mesh("", [Submesh(2)], is_sprite=True)
_AS_BOUND = Skin((), ())
_NONE: frozenset[Route] = frozenset()
_DEFAULT = Material(load=deferred("decoded.classic:plain_material"), is_default=True)

_Key = tuple[GameObject, frozenset[Route]]  # With the renderers in and below it that an LOD group above it turns off.


@dataclass(eq=False, slots=True)
class _Made:
    node: Node
    below: list[_Key]
    bones: set[Route] = field(default_factory=set)  # Renderers share bones, so they are counted further up.


class Nodes:
    def __init__(self, loader: Loader) -> None:
        self._loader, self._findings = loader, loader.findings
        self._made: dict[_Key, _Made] = {}
        self._families: dict[Hashable, list[Node]] = {}
        self._draws: dict[Hashable, list[Draw]] = {}
        self._top: GameObject | None = None

    def of(self, top: GameObject) -> Node:
        self._top = top
        pending: list[tuple[_Key, bool]] = [((top, _NONE), False)]
        while pending:
            key, is_ready = pending.pop()
            if is_ready:
                self._join(key[0], self._made[key])
            elif key not in self._made:
                made = self._made[key] = self._make(*key)
                pending.append((key, True))
                pending += [(child, False) for child in reversed(made.below)]
        return self._made[top, _NONE].node

    def _make(self, each: GameObject, coarse: frozenset[Route]) -> _Made:
        fields = each.fields
        node = Node(fields.text("m_Name"), visible=fields.text("m_IsActive") != "0", what=each.prefab, source=each)
        if self._top and each.scope is self._top.scope:
            node.line = each.line
        node.is_passable, node.is_unread = not node.visible, fields.document.has(objects.UNREAD)
        if node.is_unread:
            node.unread_solid = fields.document.text(objects.UNREAD)
        made = _Made(node, [])
        if not each.is_built:
            return made
        live = [(index, part) for index, part in enumerate(each.components) if index and not part.is_removed]
        by_class = {part.class_id: part for _, part in live}
        if group := by_class.get(objects.LOD_GROUP):
            coarse |= self._coarse(group)
        for index, part in live:
            try:
                if part.class_id in (objects.TRANSFORM, objects.RECT_TRANSFORM):
                    node.matrix = _matrix(part)
                elif part.is_enabled and not (coarse and Route(0, (), index) in coarse):
                    self._add(made, part, by_class)
            except InputError as error:
                node.is_unread = node.is_unread or part.class_id != objects.SCRIPT
                if part.class_id in (*COLLIDERS, objects.TRANSFORM):
                    node.unread_solid = f"has a damaged {part.document.kind}"
                self._findings.failed(error, MODEL)
        within: dict[int, set[Route]] = {}
        for way in coarse:
            if way.down:
                within.setdefault(way.down[0], set()).add(way._replace(down=way.down[1:]))
        made.below = [
            (child, frozenset(within[at]) if at in within else _NONE) for at, child in enumerate(each.children)
        ]
        return made

    def _join(self, each: GameObject, made: _Made) -> None:
        children = []
        for index, key in enumerate(made.below):
            child = self._made[key]
            if key[0].is_built:
                children.append(child.node)
            if child.bones and child.node.visible:
                made.bones |= {
                    Route(way.up - 1, way.down, 0) if way.up else Route(0, (index, *way.down), 0) for way in child.bones
                }
        if children or made.node.children:
            children += made.node.children
            made.node.children = self._families.setdefault(tuple(children), children)
        if made.bones and (each is self._top or (each.prefab and not any(way.up for way in made.bones))):
            made.node.bones, made.bones = len(made.bones), set()

    def _coarse(self, group: Component) -> frozenset[Route]:
        """A disabled group leaves all its renderers on."""
        try:
            levels = group.references("m_LODs") if group.is_enabled else {}
            ways = [(path.startswith("m_LODs.Array.data[0]"), route(each)) for path, each in levels.items()]
        except InputError as error:
            self._findings.failed(error, DRAWING)
            return _NONE
        return frozenset(way for _, way in ways if way and not way.up) - {way for is_finest, way in ways if is_finest}

    def _add(self, made: _Made, part: Component, by_class: dict[int, Component]) -> None:
        node, kind = made.node, part.class_id
        if kind == objects.MESH_RENDERER:
            self._add_mesh(node, part, by_class.get(objects.MESH_FILTER), by_class)
        elif kind == objects.SKINNED_MESH_RENDERER:
            self._add_mesh(node, part, part, by_class)
            ways = map(route, part.references("m_Bones").values())
            made.bones |= {way._replace(component=0) for way in ways if way}
        elif kind == objects.SPRITE_RENDERER and (sprite := part.reference("m_Sprite")):
            self._add_sprites(node, part, [sprite])
            self._check_cut(part, "m_DrawMode")
        elif kind == _TILEMAP_RENDERER and (tilemap := by_class.get(_TILEMAP)):
            tiles = tilemap.count("m_Tiles")
            if sprites := tiles and list(tilemap.references("m_TileSpriteArray").values()):
                self._add_sprites(node, part, sprites, tiles)
        elif kind == objects.LIGHT:
            node.children = [*node.children, Node("Light", _HALF_TURN, light=deferred("unity.look:light", part))]
        elif kind == objects.CAMERA:
            camera = deferred("unity.look:camera", part, node.source.fields.text("m_TagString") == "MainCamera")
            node.children = [*node.children, Node("Camera", _HALF_TURN, camera=camera)]
        elif kind in PHYSICS:
            add_physics(node, part, self._loader, objects.SCRIPT in by_class)
        elif kind == objects.SCRIPT:
            self._add_script(node, part)
        elif kind in _MADE_WHEN_RUN:
            self._tell(part, _MADE_WHEN_RUN[kind], DRAWING)
            node.is_unread = node.is_unread or kind == _TERRAIN

    def _add_mesh(
        self, node: Node, renderer: Component, holder: Component | None, by_class: dict[int, Component]
    ) -> None:
        if (key := (renderer, holder)) not in self._draws:
            named = holder and holder.reference("m_Mesh")
            mesh = named and self._loader.mesh(named)
            if named and not mesh:
                node.is_unread = True
                return
            script = by_class.get(objects.SCRIPT)
            if not named and script and not script.document.has("m_text"):
                self._tell(renderer, "a mesh that a script makes", SHAPE)
                node.is_unread = True
                return
            self._draws[key] = self._mesh_draws(renderer, mesh) if mesh and mesh.submeshes else []
        if draws := self._draws[key]:
            node.draws = [*node.draws, *draws]
            node.what = node.what or draws[0].mesh.name

    def _mesh_draws(self, renderer: Component, mesh: Mesh) -> list[Draw]:
        """A material slot beyond the submeshes draws the last of them again."""
        named, count = renderer.references("m_Materials"), len(mesh.submeshes)
        slots = (
            named.get(f"m_Materials.Array.data[{slot}]") for slot in range(max(renderer.count("m_Materials"), count))
        )
        materials = [(each and self._loader.material(each)) or _DEFAULT for each in slots]
        is_skinned = renderer.class_id == objects.SKINNED_MESH_RENDERER
        draws = [Draw(mesh, materials[:count], skin=_AS_BOUND if is_skinned else None)]
        if len(materials) > count:
            last = Mesh(mesh.name, mesh.submeshes[-1:], mesh.bounds, mesh.file, variant_of=mesh)
            draws += [Draw(last, [material], skin=draws[0].skin) for material in materials[count:]]
        return draws

    def _add_sprites(self, node: Node, part: Component, sprites: list[objects.Reference], copies: int = 1) -> None:
        """Tiles are drawn together, once for each texture."""
        textures = list(dict.fromkeys(texture for each in sprites for texture in self._loader.images(each)))
        instances = Instances(copies, batches=min(copies, max(1, len(textures)))) if copies > 1 else None
        named = next(iter(part.references("m_Materials").values()), None)
        node.draws = [
            *node.draws,
            Draw(_QUAD, [named and self._loader.material(named)], instances=instances, is_2d=True),
        ]
        node.textures = [*node.textures, *textures]
        node.what = node.what or part.document.kind

    def _add_script(self, node: Node, part: Component) -> None:
        """The classes of Unity's interfaces and 2D lights are in packages, and are known by their fields."""
        document = part.document
        if document.has("m_PanelSettings"):
            self._tell(part, "a UI document", DRAWING | IMAGE)
        elif document.has("m_BlendStyleIndex") and document.has("m_LightType"):
            node.children = [*node.children, Node("Light 2D", light=deferred("unity.look:light", part))]
        elif not document.has("m_RaycastTarget"):
            return
        elif document.has("m_Text") or document.has("m_text"):
            self._tell(part, "text", DRAWING)
        elif document.has("m_Sprite") or document.has("m_Texture"):
            picture = part.reference("m_Sprite") or part.reference("m_Texture")
            node.what = node.what or "Image"
            self._add_sprites(node, part, [picture] if picture else [])
            if picture:
                self._check_cut(part, "m_Type")

    def _check_cut(self, part: Component, key: str) -> None:
        if part.number(key):
            predicate = "has a sliced, tiled or filled sprite, whose triangles beyond two are not counted"
            document = part.overrides[key].document if key in part.overrides else part.document
            line = document.line_of(key)
            self._findings.tell(UNCOUNTED, document.file, line, predicate, ROOM, ["tri"], topic="cut sprites")

    def _tell(self, part: Component, what: str, figures: Iterable[str]) -> None:
        name = printable(part.holder.fields.text("m_Name"), 80) if part.holder else ""
        predicate = f"has {what} on `{name}`, whose triangles and draws are known only when the game runs"
        self._findings.tell(UNCOUNTED, part.document.file, part.document.line, predicate, ROOM, figures, topic=what)


def _matrix(transform: Component) -> Matrix:
    """Unity's space is ours with X mirrored."""
    x, y, z = transform.vector("m_LocalPosition", "xyz", (0, 0, 0))
    i, j, k, w = transform.vector("m_LocalRotation", "xyzw", (0, 0, 0, 1))
    matrix = compose((-x, y, z), (i, -j, -k, w), transform.vector("m_LocalScale", "xyz", (1, 1, 1)))
    return IDENTITY if matrix == IDENTITY else matrix
