"""An editable glTF read back in memory, so that it can be measured and drawn."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from ...project.source import EmptySource, OverlaySource
from ...report.diagnostic import InputError
from ..arrays import FlatModel
from ..decoded.read import decode_looks
from ..fault import Fault
from ..library import Library
from ..model import Model
from ..reading import Reading
from ..rules import MALFORMED
from .draco import name_streams
from .editable import Gltf
from .references import entries
from .write import serialised

T = TypeVar("T")

_NAME = "model.glb"


def model_of(gltf: Gltf) -> Model:
    """Everything keeps its number, and nothing is dropped or compressed, so only `written` tells the file's size."""
    return _read(gltf, lambda reading: reading.library.model(reading.file.path))


def flattened(gltf: Gltf) -> FlatModel:
    return _read(gltf, decode_looks)


def _read(gltf: Gltf, reader: Callable[[Reading], T]) -> T:
    gltf, views = gltf.copy(), dict[str, int]()
    gltf.is_binary = False  # Its buffers are merged.
    for number, image in enumerate(entries(gltf.json, "images")):
        if (name := gltf.image_path(number)) is not None:
            if name not in views:
                views[name] = gltf.add_view(gltf.files[name])
            image["bufferView"] = views[name]
            del image["uri"]
    name_streams(gltf)
    path = Path(_NAME).absolute()
    source = OverlaySource(EmptySource(path.parent), {path: serialised(gltf, _NAME)[_NAME]})
    try:
        return Library(source).read(path, reader)
    except InputError as error:
        found = error.diagnostics[0]
        raise Fault(MALFORMED, found.message.removeprefix(f"{_NAME} "), found.help or "") from error
