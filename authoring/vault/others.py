"""The normalisers of materials, sounds and specs. Each is stored only once its real reader has taken it."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...assets.decoded.pixels import decode_pixels
from ...assets.decoded.read import decode_picture
from ...assets.formats import format_of
from ...assets.reading import Reading
from ...checkers.run import Run
from ...mir.model import Module, Name, Node, quoted
from ...mir.ops import OPS
from ...mir.printer import to_text
from ...mir.reader import load, read_module
from ...project.root import is_spec
from ...project.source import EmptySource, OverlaySource, absolute
from ...project.vault import SIDECAR
from ...report.diagnostic import InputError, Place
from ...scene.flat import flat_scene
from ...scene.formats import is_scene
from ...scene.library import SceneLibrary
from ...scene.resolve import resolved
from ...specs.document import as_typed, read_text
from ...specs.grammar import read_grammar
from ...specs.sound import read_sound
from .details import Details
from .models import cost_of, thumbnail
from .rules import REFUSED
from .store import Normalised
from .use import texture_name

_READERS = {"grammar": read_grammar, "sound": read_sound}


def is_image(run: Run, path: Path) -> bool:
    format = format_of(path)
    return bool(format and format.reader == "formats:read_image")


def is_material(run: Run, path: Path) -> bool:
    """A MIR file that has only material nodes. One that is broken may be."""
    with suppress(InputError):
        nodes = read_module(run.source, path).nodes.values() if is_scene(path) else ()
        return bool(nodes) and all(node.op.startswith("material.") for node in nodes)
    return True


def material_files(run: Run, path: Path) -> list[Path]:
    return [path, *(absolute(path.parent, node.attrs["image"]) for node in _textures(read_module(run.source, path)))]


def _textures(module: Module) -> list[Node]:
    return [node for node in module.nodes.values() if type(node.attrs.get("image")) is str]


def normalised_image(run: Run, path: Path, details: Details) -> Normalised:
    """It becomes the colour of a matte material."""
    text = (
        f"mir 1\nnode image : material.texture {{ attrs: {{ image={quoted(path.name)} }} }}\n"
        "node surface : material.pbr { attrs: { color=image } }\n"
    )
    return _material(run, path, load(text.encode(errors="replace"), run.source.name(path)))


def normalised_material(run: Run, path: Path, details: Details) -> Normalised:
    return _material(run, path, read_module(run.source, path))


def _material(run: Run, path: Path, module: Module) -> Normalised:
    name = run.source.name(path)
    surfaces = [id for id, node in module.nodes.items() if OPS[node.op].gives == "surface"]
    if not surfaces:
        raise REFUSED.error(Place(name), f"{name} has no surface", help="Add a node such as `material.pbr`.")
    made, nodes, images = Normalised("material"), dict(module.nodes), dict[str, None]()
    for node in _textures(module):
        image = absolute(path.parent, node.attrs["image"])
        images[stored := made.keep(run.library.read(image, _decodable), image.suffix)] = None
        nodes[node.id] = node._replace(attrs={**node.attrs, "image": texture_name(stored)})
    text = to_text(replace(module, nodes=nodes)).encode()
    files = {"main": made.keep(text, ".mir")} | {f"texture{number}": each for number, each in enumerate(images)}
    beside = {path.parent / texture_name(each): made.data[each] for each in images}
    files["thumbnail"] = made.keep(_on_a_ball(path.with_suffix(".mir"), text, beside, surfaces[-1]), ".png")
    costs = [cost_of(data, each.suffix) for each, data in beside.items()]
    made.fields = {"files": files, "cost": {key: sum(each[key] for each in costs) for key in ("tex", "mem", "size")}}
    return made


def _decodable(reading: Reading) -> bytes:
    """Its bytes, once its pixels are known to decode."""
    decode_pixels(data := decode_picture(reading).data)
    return data


def _on_a_ball(path: Path, text: bytes, beside: dict[Path, bytes], surface: str) -> bytes:
    def drawn(reading: Reading) -> bytes:
        module = read_module(reading.files.source, path)
        ball = Node(max(module.nodes, key=len) + "_ball", "shape.sphere", attrs={"material": Name(surface)})
        return thumbnail(flat_scene(resolved(reading, replace(module, nodes={**module.nodes, ball.id: ball})))[0])

    return SceneLibrary(OverlaySource(EmptySource(path.parent), {path: text, **beside})).read(path, drawn)


def normalised_sound(run: Run, path: Path, details: Details) -> Normalised:
    """It is stored as it is, since its level and its encoding depend on the role that a project gives it."""
    sound, _ = run.sounds.decoded(path)
    if not sound.samples.any():
        name = run.source.name(path)
        raise REFUSED.error(Place(name), f"{name} is silent", subjects=[name])
    made, data = Normalised("sound"), run.source.read(path)
    made.fields = {"files": {"main": made.keep(data, path.suffix)}, "cost": cost_of(data, path.suffix)}
    made.fields["properties"] = dict(run.library.measure(path).sound or {})
    return made


def is_grammar_or_recipe(run: Run, path: Path) -> bool:
    """A spec of ours that is broken may be."""
    if path.name.endswith(SIDECAR) or not is_spec(run.source, path):
        return False
    with suppress(InputError):
        return run.catalog.load(path).kind in _READERS
    return True


def normalised_spec(run: Run, path: Path, details: Details) -> Normalised:
    """In UTF-8, with LF line ends."""
    spec = run.catalog.load(path)
    made = Normalised("sound" if spec.kind == "sound" else "grammar")
    text = "\n".join(read_text(run.source, path).lines).rstrip("\n").encode() + b"\n"
    alone = Run(OverlaySource(EmptySource(path.parent), {path: text}))  # It may extend only what every project has.
    _READERS[spec.kind](alone.catalog.load(path))
    made.fields = {"files": {"main": made.keep(text, path.suffix)}}
    made.fields["description"] = " ".join(as_typed(spec.table.get("description", "")).split())
    return made
