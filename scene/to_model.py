"""A `Scene` as a `Model`, which gives it a cost, a tree and a shape, and lets other files place it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from ..assets import arrays as decoded
from ..assets.arrays import Geometry, Light, Part, Vertices
from ..assets.colliders import made_of
from ..assets.cost import Tallies, loaded_with
from ..assets.image import Texture
from ..assets.model import Draw, Instances, Material, Mesh, Model, Node, Submesh
from ..assets.notes import Notes
from ..assets.reading import Reading, Shelf
from ..geometry.matrices import square
from ..geometry.transforms import IDENTITY, Box, Matrix, multiply, scaling, union
from ..mir.model import Module
from ..mir.model import Node as SceneNode
from ..mir.ops import ids_in
from .atlas import atlas_of
from .growth import lives_of
from .hierarchy import looking, part_world, unit_of
from .model import Scene, box_corners, corners_of, quad_of
from .resolve import resolve
from .sprites import batches_of
from .surface import Surface, SurfaceMaterial

_VERTEX_BYTES, _INDEX_BYTES = 32, 2  # Of a built-in shape.


def read_scene(reading: Reading) -> Model:
    """It has the cost of the scene at its largest, and the shape of what stands in it before anything runs."""
    scene = reading.library.read(reading.file.path, resolve)
    builder = _Builder(reading, scene)
    root = builder.root()
    sizes = {path: len(font.data) for path, font in scene.fonts.items()}
    if scene.grading and scene.grading.table:
        sizes[scene.assets[scene.grading.node.attrs["table"]]] = scene.grading.table.file_bytes
    if scene.interface and (table := scene.interface.table):
        sizes[table] = reading.files.source.size(table)
    if scene.mix:
        sizes |= {path: reading.files.source.size(path) for path in sorted(scene.mix.specs)}
    sizes |= {path: reading.files.source.size(path) for path in scene.placed}
    if scene.scripts:
        sizes |= {path: reading.files.source.size(path) for path in scene.scripts.files}
    others = {reading.files.source.identity(path): size for path, size in sizes.items()}
    return reading.model(
        root,
        files={reading.file.identity: reading.file.blob.length, **others},
        textures=builder.textures,
        uses=_files_of(reading.library, [*scene.models, *scene.images, *(scene.mix.recordings if scene.mix else ())]),
        data=_shape_bytes(builder.shapes) | {(scene.path, each.node): each.mem for each in scene.sprites if each.mem},
        warnings=scene.warnings,
        line_of=lambda node: None if node is root else _line_of(scene.module, node.name),
        merges_images=True,
        source=scene,
    )


def _line_of(module: Module, id: str) -> int | None:
    place = module.place(id)
    return place.line if place.file == module.name else None


def as_placed(library: Shelf, path: Path) -> Model:
    """What a scene or a layout gets by placing a file. A MIR scene leaves its templates, sprites and sound behind."""
    model = library.model(path)
    if isinstance(scene := model.source, Scene) and (scene.sprites or scene.mix or lives_of(scene.module)):
        return library.read(path, _read_static)
    return model


def _read_static(reading: Reading) -> Model:
    from ..assets.decoded.read import decode_picture  # A scene of shapes alone does without it.

    library = reading.library
    model = library.model(reading.file.path)
    scene: Scene = model.source
    nodes = [replace(model.root)]
    for node in nodes:
        node.children = [replace(child) for child in node.children if not child.is_template]
        nodes += node.children
        if any(draw.mesh.is_sprite for draw in node.draws):
            node.draws, node.textures, node.bounds = (), (), None
    kept = {node.name: scene.module.nodes[node.name].attrs for node in nodes[1:]}
    drawn = [each for each in scene.drawn if each.node in kept]
    pictures = {use.picture for each in drawn for use, _ in each.surface.textures}
    named = {scene.assets.get(attrs["asset"]) for attrs in kept.values() if "asset" in attrs}
    paths = [path for path in scene.models if path in named]
    paths += [path for path in scene.images if library.read(path, decode_picture) in pictures]
    return replace(
        model,
        root=nodes[0],
        files={reading.file.identity: reading.file.blob.length},
        textures=[texture for node in nodes for draw in node.draws for texture in _textures_of(draw)],
        uses=_files_of(library, paths),
        data=_shape_bytes(each.geometry for each in drawn if each.file is None),
        line_of=None,
    )


def _files_of(library: Shelf, paths: Iterable[Path]) -> list[Model]:
    """A file's textures count only through the nodes that draw them."""
    loaded = (each for path in paths for each in loaded_with(as_placed(library, path)))
    return [replace(each, root=Node(), textures=(), uses=()) for each in dict.fromkeys(loaded)]


def _shape_bytes(shapes: Iterable[Geometry]) -> dict[Hashable, int]:
    return {each.digest: _VERTEX_BYTES * len(each.positions) + _INDEX_BYTES * len(each.indices) for each in shapes}


class _Builder:
    """There is one node for each of the scene's, which stands where the scene has worked out."""

    def __init__(self, reading: Reading, scene: Scene) -> None:
        self.textures: list[Texture] = []
        self.shapes: dict[Geometry, Mesh] = {}
        self._scene = scene
        self._models = {path: as_placed(reading.library, path) for path in scene.models}
        self._tallies = Tallies()
        self._sizings: dict[str, Matrix] = {}  # From what a node draws to its own space.
        self._nodes: dict[str, Node] = {}
        self._materials: dict[Surface, Material] = {}
        self._repainted: dict[tuple[Path, Material | None, str | None], Model] = {}
        self._parts: dict[Path, list[tuple[int, Node]]] = defaultdict(list)  # The nodes that each draw one part.

    def root(self) -> Node:
        scene, children = self._scene, defaultdict[str | None, list[Node]](list)
        lives, passable = lives_of(scene.module), _passable(scene.module)
        for id, slot in scene.slot_of.items():
            stated = scene.module.nodes[id]
            node = self._nodes[id] = Node(id, scene.slots[slot].world, children[id], what=stated.op)
            node.top_level, node.is_template, node.copies = True, id in lives, scene.times(id) * lives.get(id, 1)
            node.is_passable = id in passable
            children[stated.attrs.get("parent")].append(node)
            if stated.op.startswith("mesh."):
                self._add_mesh(node, stated)
        self._add_shapes()
        self._add_lights()
        self._add_sprites()
        self._add_skeletons()
        self._bound_parts()
        self._bound_flocks()
        self._add_colliders()
        return Node(scene.path.name, children=children[None])

    def _add_mesh(self, node: Node, stated: SceneNode) -> None:
        path, own = self._scene.assets[stated.attrs["asset"]], stated.attrs.get("material")
        material = self._material(self._scene.surfaces[own]) if own else None
        variant = stated.attrs.get("variant")
        node.what = stated.attrs["asset"]
        if "units" in stated.attrs:
            self._sizings[node.name] = scaling(unit_of(stated))
            node.matrix = multiply(node.matrix, self._sizings[node.name])
        if (part := stated.attrs.get("part")) is not None:
            if self._scene.models[path].parts[part].is_hidden:  # Its node's children still show.
                return
            node.draws = [_draw_of(self._scene.models[path].parts, part, material, variant)]
            self._parts[path].append((part, node))
            self.textures += _textures_of(node.draws[0])
        elif material or variant is not None:
            node.model = self._with_material(path, material, variant)
        else:
            node.model = self._models[path]

    def _with_material(self, path: Path, material: Material | None, variant: str | None) -> Model:
        if (path, material, variant) not in self._repainted:
            parts, children = self._scene.models[path].parts, defaultdict[int | None, list[Node]](list)
            for index in self._scene.models[path].shown:
                part = parts[index]
                node = Node(part.name, part.matrix, children[index], light=_giving(part.light))
                node.starts_hidden = part.is_hidden
                if part.primitives:
                    node.draws = [_draw_of(parts, index, material, variant)]
                children[part.parent].append(node)
            model = self._models[path]
            whole = self._tallies.of(model)
            root = Node(path.name, children=children[None], bones=whole.bones)
            textures = material.textures if material else model.textures
            repainted = Model(path, model.name, root, {}, textures, model.warnings, bounds=whole.bounds)
            repainted.has_bounds = whole.has_bounds
            self._repainted[path, material, variant] = repainted
        return self._repainted[path, material, variant]

    def _material(self, surface: Surface) -> Material:
        if surface not in self._materials:
            headers = (replace(use.picture.header, mipmapped=use.mipmapped) for use, _ in surface.textures)
            textures = [Texture(header, header) for header in headers]
            self._materials[surface] = Material(surface.name, textures, partial(_load_material, surface))
        return self._materials[surface]

    def _add_shapes(self) -> None:
        for each in (each for each in self._scene.drawn if each.file is None):
            if each.geometry not in self.shapes:
                self.shapes[each.geometry] = _mesh_of(each.geometry)
            node = self._nodes[each.node]
            node.draws = [Draw(self.shapes[each.geometry], [self._material(each.surface)])]
            if each.slot != self._scene.slot_of[each.node]:
                slot = self._scene.slots[each.slot]
                node.matrix, self._sizings[each.node] = slot.world, slot.local
            self.textures += _textures_of(node.draws[0])

    def _add_lights(self) -> None:
        """A model's own lights come with it."""
        for lamp in self._scene.lamps:
            node = self._nodes[self._scene.slots[lamp.slot].node]
            if self._scene.module.nodes[node.name].op.startswith("light."):
                node.light = _giving(lamp.light)
                if aim := looking((0, 0, 0), lamp.direction):
                    node.matrix = multiply(node.matrix, aim)

    def _add_sprites(self) -> None:
        """The first sprite of a batch has its draw call, however many copies of each there are."""
        sprites = self._scene.sprites
        atlas, firsts = atlas_of(sprites), {batch[0].node for batch in batches_of(sprites)}
        pages = [Texture(image, image) for image in atlas.images(self._scene.module.name)]
        self.textures += pages
        users = list(map(set, atlas.users))
        for each in sprites:
            node, quads = self._nodes[each.node], Mesh("", [Submesh(each.tri)], is_sprite=True)
            node.draws = [Draw(quads, instances=Instances(1, batches=int(each.node in firsts)), is_2d=True)]
            node.textures = [page for page, nodes in zip(pages, users, strict=True) if each.node in nodes]
            node.copies = 1  # Its triangles are already those of all its copies.
            if each.in_world and not each.emitter:
                node.bounds = _around(np.array([quad_of(each)]))

    def _add_skeletons(self) -> None:
        """A model that is placed part by part has a skeleton for each copy of its most placed skinned part."""
        for path, placed in self._parts.items():
            if not (bones := self._tallies.of(self._models[path]).bones):
                continue
            parts = self._scene.models[path].parts
            skinned = {index for index, part in enumerate(parts) if part.source and part.source.skin}
            copies = Counter[int]()
            for index, node in placed:
                if index in skinned or not skinned:
                    copies[index] += node.copies
            most_placed = max(copies, key=copies.__getitem__, default=None)
            for index, node in placed:
                if index == most_placed:
                    node.bones = bones

    def _add_colliders(self) -> None:
        """In a scene with solid colliders, a level has those and no other solids."""
        if not (collision := self._scene.collision):
            return
        for id in (*collision.characters, *collision.triggers, *collision.loose):
            self._nodes[id].is_passable = True
        solids = collision.triangles_by_node()
        if not collision.has_solid_colliders:
            return
        for id, node in self._nodes.items():
            if id not in solids:
                node.stand_ins = ()
            elif id in collision.shapes:
                node.stand_ins = [made_of(len(solids[id]), lambda _, id=id: solids[id])]

    def _bound_parts(self) -> None:
        """A part has the box of its vertices at rest, since its draw may have one that is in the model's space."""
        nodes = {node.name: node for placed in self._parts.values() for _, node in placed}
        boxes: dict[tuple[Geometry, int], Box] = {}
        for each in self._scene.drawn:
            if (node := nodes.get(each.node)) and each.copies:
                if (key := (each.geometry, id(each.instances))) not in boxes:
                    boxes[key] = _around(corners_of(each)[None])
                node.bounds = union([boxes[key], node.bounds]) if node.bounds else boxes[key]

    def _bound_flocks(self) -> None:
        """In a folded scene, a node that stands for several has the box around them all."""
        for id, (members, _, boxes) in self._scene.folded.items():
            node = self._nodes[id]
            if node.model:
                box = self._tallies.of(node.model).bounds
            else:
                box = node.bounds or union([draw.mesh.bounds for draw in node.draws if draw.mesh.bounds])
            if box:
                matrices = self._scene.slots[self._scene.slot_of[id]].world, self._sizings.get(id, IDENTITY)
                if (key := (box, matrices)) not in boxes:
                    above, sizing = square(matrices)
                    boxes[key] = _around(above @ members @ (sizing @ box_corners(box)))
                node.matrix, node.bounds = IDENTITY, boxes[key]


def _passable(module: Module) -> set[str]:
    """A body is flat, so it is no collider. It tells which nodes move or only sense."""
    bodies = (node for node in module.nodes.values() if node.op == "logic.body")
    return {id for body in bodies if body.attrs.get("kind") in ("mover", "trigger") for id in ids_in(body, "node")}


def _load_material(surface: Surface, notes: Notes, _: object) -> decoded.Material:
    if not notes.for_export:
        return SurfaceMaterial(surface=surface)
    from .flat import plain_material

    material, is_exact = plain_material(surface)
    if not is_exact:
        notes.ignored("a step that glTF's materials lack", f"the material `{surface.name}`")
    return material


def _around(points: np.ndarray) -> Box:
    """Of a stack of matrices whose columns are points."""
    return tuple(points.min(axis=(0, 2))[:3].tolist()), tuple(points.max(axis=(0, 2))[:3].tolist())


def _draw_of(parts: Sequence[Part], index: int, material: Material | None, variant: str | None) -> Draw:
    """What a part draws, in the part's own space, and perhaps with another material."""
    draw: Draw = parts[index].source
    if draw.top_level and draw.skin:
        inverse = np.linalg.pinv(np.reshape((*part_world(parts, index), 0, 0, 0, 1), (4, 4)))
        to_part = tuple(inverse[:3].ravel().tolist())
        skin = replace(draw.skin, rest=[multiply(to_part, joint) for joint in draw.skin.rest])
        draw = replace(draw, skin=skin, bounds=None)
    if material:
        draw = replace(draw, materials=[material] * len(draw.mesh.submeshes), overlay=None)
    elif variant is not None:
        draw = replace(draw, materials=[each.variant(variant) for each in draw.mesh.submeshes])
    return replace(draw, top_level=False)


def _giving(light: Light | None) -> Callable[[object], Light] | None:
    return (lambda _: light) if light else None


def _textures_of(draw: Draw) -> Iterator[Texture]:
    for material in draw.all_materials():
        yield from material.textures


def _mesh_of(geometry: Geometry) -> Mesh:
    """It has no name, because nobody can simplify a built-in shape by hand."""
    vertices = Vertices("", geometry.mode, geometry.indices, geometry.positions, geometry.normals, geometry.uvs)
    return Mesh("", [Submesh(geometry.tri, load=lambda *_: vertices)], geometry.bounds)
