"""Finds and reads the scenes that a scene places whole."""

from pathlib import Path

from ..assets.reading import Reading
from ..mir.model import Module, Node
from ..mir.ops.placing import PLACING_OPS
from ..mir.reader import read_module
from ..project.source import absolute
from .formats import is_scene
from .rules import BROKEN_LINK, DEEPEST, TOO_LARGE, circle_error


def with_placed_scenes(reading: Reading, module: Module) -> tuple[Module, tuple[Path, ...]]:
    """One module, and the other files that went into it."""
    if not any(node.op in PLACING_OPS for node in module.nodes.values()):
        return module, ()
    from ..mir.placing import joined

    source, found = reading.files.source, dict[tuple[Path, str], Path]()

    def load(outer: tuple[Path, ...], holder: Module, node: Node) -> tuple[Path, Module]:
        folder, spelling = key = outer[-1].parent, node.attrs["scene"]
        if key not in found:
            found[key] = reading.files.find(folder, [spelling]) or absolute(folder, spelling)
            if not (is_scene(found[key]) and source.is_file(found[key])):
                cause = "is not a `.mir` or `.mirb` file" if source.exists(found[key]) else "does not exist"
                message = f"`{node.id}` places {source.name(found[key])}, which {cause}"
                advice = "A path starts at the folder of the scene's own file. Place a model with a `mesh.static`."
                place = holder.place(node.id, "attrs", "scene")
                raise BROKEN_LINK.error(place, message, subjects=[node.id], help=advice)
        path, identities = found[key], list(map(source.identity, outer))
        if (identity := source.identity(path)) in identities:
            circle = [source.name(each) for each in outer[identities.index(identity) :]]
            raise circle_error(circle, holder.place(node.id, "attrs", "scene"))
        if len(outer) > DEEPEST:
            message = f"{source.name(path)} is placed through {DEEPEST} other scenes"
            raise TOO_LARGE.error(holder.place(node.id), message, subjects=[node.id], help="Place it more directly.")
        return path, reading.library.read(path, _module)

    return joined(module, reading.file.path, load), tuple(dict.fromkeys(found.values()))


def _module(reading: Reading) -> Module:
    return read_module(reading.files.source, reading.file.path)
