"""An editable glTF read back in memory, so that it can be measured and drawn."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ...project.source import EmptySource, OverlaySource
from ...report.diagnostic import InputError
from ..arrays import FlatModel
from ..cost import cost
from ..decoded.read import decode_looks
from ..fault import Fault
from ..files import Files
from ..images.catalogue import Catalogue
from ..model import Asset, Model
from ..reading import Reading
from ..rules import MALFORMED
from .draco import name_streams
from .editable import Gltf
from .read import read_gltf
from .references import entries
from .write import serialised

T = TypeVar("T")

_NAME = "model.glb"


def model_of(gltf: Gltf) -> Model:
    """Everything keeps its number, and nothing is dropped or compressed, so only `written` tells the file's size."""
    shelf = _Shelf(gltf)
    return shelf.model(shelf.path)


def flattened(gltf: Gltf) -> FlatModel:
    shelf = _Shelf(gltf)
    try:
        return shelf.read(shelf.path, decode_looks)
    except InputError as error:  # An image is missing or damaged.
        found = error.diagnostics[0]
        raise Fault(MALFORMED, found.message.removeprefix(f"{_NAME} "), found.help or "") from error


class _Shelf:
    """A library of one GLB that holds all of a document."""

    merges_identical = wants_vertices = False

    def __init__(self, gltf: Gltf) -> None:
        self.path = Path(_NAME).absolute()
        self._files = Files(OverlaySource(EmptySource(self.path.parent), {self.path: _as_one_file(gltf)}))

    def read(self, path: Path, reader: Callable[[Reading], T]) -> T:
        return reader(Reading(self._files.get(path), self._files, Catalogue(), self))

    def model(self, path: Path) -> Model:
        return self.read(path, read_gltf)

    def measure(self, path: Path) -> Asset:
        return cost(self.model(path))


def _as_one_file(gltf: Gltf) -> bytes:
    gltf, views = gltf.copy(), dict[str, int]()
    gltf.is_binary = False  # Its buffers are merged.
    for number, image in enumerate(entries(gltf.json, "images")):
        if (name := gltf.image_path(number)) is not None:
            if name not in views:
                views[name] = gltf.add_view(gltf.files[name])
            image["bufferView"] = views[name]
            del image["uri"]
    name_streams(gltf)
    return serialised(gltf, _NAME)[_NAME]
