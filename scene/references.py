"""The models, images, fonts and materials that a scene's nodes name. Each is read once, and each fault is told once."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from ..assets.arrays import FlatModel, Material, Picture, Primitive
from ..assets.model import Model
from ..assets.reading import Reading
from ..assets.rules import IGNORED
from ..geometry.transforms import IDENTITY, Matrix, multiply
from ..mir.model import Module, Node
from ..project.source import absolute
from ..report.diagnostic import Diagnostic, InputError, Place
from ..report.words import listed
from .fonts import Font, default_font, read_font
from .formats import line_of
from .grading import ColorTable, read_cube
from .materials import surface_of_graph
from .model import Scene
from .rules import NO_VARIANT, PLACEMENT_CYCLE
from .surface import Surface, surface_of_model

T = TypeVar("T")


class Sources:
    def __init__(self, reading: Reading, module: Module) -> None:
        self.models: dict[Path, FlatModel] = {}
        self.images: dict[Path, Picture] = {}
        self.fonts: dict[Path, Font] = {}
        self.scenes: tuple[Path, ...] = ()  # Those that it places whole.
        self.warnings: list[Diagnostic] = []
        self._reading, self._module = reading, module
        self.paths: dict[str, Path] = {}
        self._failed: dict[Path | str, InputError] = {}
        self._surfaces: dict[Material | str, Surface] = {}
        self._variants: dict[Path, Mapping[Any, Material]] = {}
        self._variant_names: dict[Path, list[str]] = {}
        self._dressed: dict[tuple[Primitive, str], Primitive] = {}
        self._worlds: dict[FlatModel, dict[int, Matrix]] = {}

    def path(self, spelling: str) -> Path:
        if spelling not in self.paths:
            folder = self._reading.file.path.parent
            found = self._reading.files.find(folder, [spelling])
            self.paths[spelling] = found or absolute(folder, spelling.replace("\\", "/"))
        return self.paths[spelling]

    def model(self, node: Node) -> tuple[Path, FlatModel]:
        path = self.path(node.attrs["asset"])
        if path not in self.models:
            from ..assets.decoded.read import decode_model

            self.models[path] = self._read(node, "asset", path, decode_model)
            if isinstance((model := self._reading.library.model(path)).source, Scene):
                self.warnings += left_behind(model, node.id, self._module.place(node.id, "attrs", "asset"))
        return path, self.models[path]

    def worlds(self, model: FlatModel) -> dict[int, Matrix]:
        """Where each part of its default scene stands in the model."""
        if model not in self._worlds:
            worlds = self._worlds[model] = {}
            for index in model.shown:
                part = model.parts[index]
                worlds[index] = multiply(worlds.get(-1 if part.parent is None else part.parent, IDENTITY), part.matrix)
        return self._worlds[model]

    def surface(self, material: Material | str) -> Surface:
        """Of a model's material, or of a node's id."""
        if material not in self._surfaces:
            if isinstance(material, Material):
                self._surfaces[material] = surface_of_model(material)
            else:
                self._surfaces[material] = surface_of_graph(self._module, material, self.picture)
        return self._surfaces[material]

    def in_variant(self, node: Node, primitive: Primitive) -> Primitive:
        """With the material that the node's `variant` chooses."""
        (path, model), name = self.model(node), node.attrs["variant"]
        if path not in self._variants:
            from ..assets.decoded.read import decode_variants

            self._variants[path], warnings = self._read(node, "asset", path, decode_variants)
            self._variant_names[path] = variant_names(model)
            self.warnings += [each for each in warnings if each not in model.warnings]
        if name not in (names := self._variant_names[path]):
            message = f"`{node.id}` is the variant `{name}`, which {node.attrs['asset']} does not have"
            place = self._module.place(node.id, "attrs", "variant")
            raise NO_VARIANT.error(place, message, subjects=[node.id], help=variant_advice(names))
        if (primitive, name) not in self._dressed:
            chosen = self._variants[path].get(primitive.source.variant(name))
            self._dressed[primitive, name] = replace(primitive, material=chosen) if chosen else primitive
        return self._dressed[primitive, name]

    def picture(self, node: Node) -> Picture:
        path = self.path(node.attrs["image"])
        if path not in self.images:
            from ..assets.decoded.read import decode_picture

            self.images[path] = self._read(node, "image", path, decode_picture)
        return self.images[path]

    def font(self, node: Node) -> Font:
        if "font" not in node.attrs:
            return default_font()
        path = self.path(node.attrs["font"])
        if path not in self.fonts:
            self.fonts[path] = self._read(node, "font", path, read_font)
        return self.fonts[path]

    def font_beside(self, file: Path, spelling: str, place: Place) -> Font:
        """One that another file names."""
        path = self._reading.files.find(file.parent, [spelling]) or absolute(file.parent, spelling.replace("\\", "/"))
        try:
            self.fonts[path] = self._reading.library.read(path, read_font)
        except InputError as error:
            raise InputError(*(replace(fault, _place=place) for fault in error.diagnostics)) from None
        return self.fonts[path]

    def color_table(self, node: Node) -> ColorTable | None:
        return self._read(node, "table", self.path(node.attrs["table"]), read_cube) if "table" in node.attrs else None

    def recording(self, node: Node) -> tuple[Path, bytes]:
        from .sound.nodes import read_bytes

        path = self.path(node.attrs["asset"])
        return path, self._read(node, "asset", path, read_bytes)

    def _read(self, node: Node, key: str, path: Path, reader: Callable[[Reading], T]) -> T:
        if path not in self._failed:
            try:
                return self._reading.library.read(path, reader)
            except InputError as error:
                self._failed[path] = self._at_node(error, node, key, path)
        raise InputError(*self._failed[path].diagnostics)

    def _at_node(self, error: InputError, node: Node, key: str, path: Path) -> InputError:
        files, place = self._reading.files, self._module.place(node.id, "attrs", key)
        advice = None
        if not files.source.exists(path):
            advice = files.missing(self._reading.file.path.parent, node.attrs[key]).help
            advice = advice if "letter case" in advice else "A path starts at the folder of the scene's own file."
        return InputError(*(_blamed_on(node, place, advice, fault) for fault in error.diagnostics))


def variant_names(model: FlatModel) -> list[str]:
    submeshes = (each.source for part in model.parts for each in part.primitives)
    return list(next(filter(None, (each.named_variants for each in submeshes)), ()))


def variant_advice(names: list[str]) -> str:
    return f"The variants are {listed([f'`{each}`' for each in names], most=12)}." if names else "It has no variants."


def left_behind(model: Model, placer: str, place: Place) -> Iterator[Diagnostic]:
    """Of a MIR scene, only the meshes, shapes and lights are placed."""
    scene: Scene = model.source
    has = {"behaviour": scene.has_behaviour, "animation": scene.motions}
    has["sprites"] = any(not each.emitter for each in scene.sprites)
    has["particles"] = any(each.emitter for each in scene.sprites)
    has["stated times"] = any("ms" in scene.module.nodes[id].attrs for id in scene.slot_of)
    has["models' tints"] = any(one.owner for each in scene.drawn if each.file for one in each.surface.parameters)
    has |= {"reflection probes": scene.reflections, "sound": scene.mix}
    if lost := [what for what, is_there in has.items() if is_there]:
        message = f"`{placer}` places {model.name} without its {listed(lost, 'or')}"
        advice = "A `mesh.static` takes only what stands still. To place all of it, use a `scene.instance`."
        yield IGNORED.at(place, message, subjects=[placer, model.name], help=advice)


def _blamed_on(node: Node, place: Place, advice: str | None, fault: Diagnostic) -> Diagnostic:
    if fault.code == PLACEMENT_CYCLE.code:  # It names every file already.
        return replace(fault, _place=place)
    message = f"`{node.id}` cannot be used: {fault.message}{line_of(fault)}"
    return replace(fault, message=message, subjects=(node.id, *fault.subjects), help=advice or fault.help, _place=place)
