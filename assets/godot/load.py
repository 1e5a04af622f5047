"""Loads a file and all that it names, each once. Nothing recurses: a file is loaded after the files that it names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...report.diagnostic import Diagnostic, InputError, Place
from ..fault import Fault, printable
from ..library import is_content
from ..reading import Reading
from ..rules import MISSING_FILE, TOO_LARGE
from .document import Document, Link, attributes, id_of, read_document
from .imports import import_of
from .models import external_materials, gltf_scene, whole_model
from .nodes import Node
from .parts import Loaded, Resource
from .project import BINARY_SUFFIXES, PROJECT, TEXT_SUFFIXES, project_root
from .resources import LEAVE_ROOM, SPAWNS, read_resource
from .rules import MISSING_SCRIPT, SCENE_CYCLE
from .scene import read_nodes
from .syntax import broken, text_of
from .textures import svg_image

MAX_NESTING = 100

_GLTF = (".glb", ".gltf", ".vrm")
_OPTIONAL = re.compile(r"\w*Script|\w*Font\w*|Shader\w*")
_OPTIONAL_SUFFIXES = (".gd", ".cs", ".gdshader", ".gdshaderinc", ".ttf", ".otf", ".woff", ".woff2", ".fnt")
_COSTS_NOTHING = re.compile(
    r"\w*Script|\w*Font\w*|Shader\w*|\w+Shape[23]D|Navigation\w+|\w*Occluder3D|Translation|JSON"
)


def load_all(reading: Reading) -> list[Loaded]:
    """The file being read comes last."""
    library, source = reading.library, reading.files.source
    order: dict[Path, None] = {}
    trail: dict[Path, Link | None] = {}  # The files being loaded, and the link that each is at.
    pending: list[Iterator[Link]] = []

    def enter(path: Path) -> None:
        trail[path] = None
        try:
            pending.append(iter(library.read(path, _links)))
        except InputError:  # Loading meets it again, and knows whom to tell.
            pending.append(iter(()))

    enter(reading.file.path)
    while pending:
        here = next(reversed(trail))
        link = trail[here] = next(pending[-1], None)
        if link is None:
            del trail[here], pending[-1]
            order[here] = None
            with suppress(InputError):
                library.read(here, _load)
        elif link.path in trail:
            ring = list(trail)[list(trail).index(link.path) :]
            names = [source.name(path) for path in (*ring, ring[0])]
            place = Place(names[0], (trail[ring[0]] or link).line)
            message, help = f"{names[0]} includes itself: {' → '.join(names)}", "Remove one of these references."
            raise SCENE_CYCLE.error(place, message, subjects=names[:-1], help=help)
        elif link.path and link.path not in order:
            if len(trail) > MAX_NESTING:
                line = (trail[reading.file.path] or link).line
                raise Fault(TOO_LARGE, f"nests files over {MAX_NESTING} deep", "Flatten some of the scenes.", line)
            enter(link.path)
    top = library.read(reading.file.path, _load)
    return [*(library.read(path, _load) for path in list(order)[:-1]), top]


def _links(reading: Reading) -> list[Link]:
    path = reading.file.path
    if path.suffix.lower() in TEXT_SUFFIXES:
        return reading.library.read(path, read_document).links
    return external_materials(reading) if is_content(path) else []


def _load(reading: Reading) -> Loaded:
    file = reading.file
    loaded = Loaded(file.name, {file.identity: file.blob.length})
    named = _named(reading, loaded)
    try:
        if file.path.suffix.lower() in TEXT_SUFFIXES:
            loaded.resource = _text(reading, loaded, reading.library.read(file.path, read_document), named)
        else:
            loaded.resource = _other(reading, loaded, named)
    except OverflowError as error:
        raise broken("its transforms carry it beyond the range of numbers", 1) from error
    return loaded


def _named(reading: Reading, loaded: Loaded) -> dict[str, Resource]:
    """The resource behind each link. The links of a model are written in its `.import` file."""
    path, source = reading.file.path, reading.files.source
    links, named, faults = reading.library.read(path, _links), {}, []
    is_text = path.suffix.lower() in TEXT_SUFFIXES
    name = loaded.name if is_text or not links else source.name(import_of(reading, path).path)
    for link in links:
        if link.path is None:
            named[link.id], missing = Resource(link.kind), _missing(reading, name, link)
            if missing.severity == "error":
                faults.append(missing)
            loaded.warnings[link.written] = missing
            continue
        try:
            other = reading.library.read(link.path, _load)
        except InputError as error:
            faults += (_at_link(fault, name, link) for fault in error.diagnostics)
            continue
        named[link.id] = other.resource
        if other.doubt and (other.resource.kind == "Script" or not _COSTS_NOTHING.fullmatch(link.kind)):
            loaded.warn(link.path, link.line, f"uses {other.name}, which {other.doubt[0]}", other.doubt[1])
    if faults:
        raise InputError(*dict.fromkeys(faults))
    return named


def _missing(reading: Reading, name: str, link: Link) -> Diagnostic:
    root, help = project_root(reading.files, reading.file.path), "Restore the file, or correct the path in Godot."
    is_optional = _OPTIONAL.fullmatch(link.kind) or link.written.lower().endswith(_OPTIONAL_SUFFIXES)
    rule = MISSING_SCRIPT if is_optional else MISSING_FILE
    if root is None:
        help = f"Paths start at the folder that holds {PROJECT}, and there is none above this file."
    elif not is_optional and link.written.startswith("res://") and link.written.isprintable():
        # A search keeps the scene out of the cache, which is too dear for a warning.
        advice = reading.files.missing(root, link.written.removeprefix("res://").lstrip("/")).help
        help = advice if "letter case" in advice else help
    message = f"{name} names {printable(link.written)}, which does not exist"
    return rule.at(Place(name, link.line), message, subjects=[name], help=help)


def _at_link(fault: Diagnostic, name: str, link: Link) -> Diagnostic:
    """A fault at a line of a Godot file stays there. Any other is told where the file is named."""
    if fault.line and (fault.file or "").lower().endswith((*TEXT_SUFFIXES, ".import")):
        return fault
    message = f"{name} cannot be loaded: {fault.message}" + (f" (line {fault.line})" if fault.line else "")
    return replace(fault, message=message, subjects=(name, *fault.subjects), _place=Place(name, link.line))


def _text(reading: Reading, loaded: Loaded, document: Document, named: dict[str, Resource]) -> Resource:
    known, origin, main = {"ExtResource": named, "SubResource": {}}, reading.file.identity, None
    for section in document.sections:
        for reference in section.references:
            if reference.id not in known[reference.kind]:
                raise broken(f'{reference.kind}("{printable(reference.id)}") is not defined before it', reference.line)
            reference.target = known[reference.kind][reference.id]
        if section.name == "sub_resource":
            kind, id = attributes(section).text("type"), id_of(section)
            known["SubResource"][id] = read_resource(loaded, kind, f"{origin}::{id}", section)
        elif section.name == "resource":
            main = read_resource(loaded, attributes(document.heading).text("type"), f"{origin}::", section)
    placed = document.placed
    for link in document.links:
        if link.kind == "PackedScene" and link.path not in placed:
            predicate = f"keeps {printable(link.written)} for a script to spawn, so only its memory is counted"
            loaded.warn((link.path, "spawned"), link.line, predicate, LEAVE_ROOM)
    if nodes := [section for section in document.sections if section.name == "node"]:
        return Resource(loaded.name, root=read_nodes(loaded, nodes))
    if main is None:
        wanted = "[node]" if document.heading.name == "gd_scene" else "[resource]"
        raise broken(f"it has no {wanted}", document.heading.line)
    return main


def _other(reading: Reading, loaded: Loaded, external: dict[str, Resource]) -> Resource:
    path, suffix = reading.file.path, reading.file.path.suffix.lower()
    if suffix in (".gd", ".cs"):
        if SPAWNS.search(text_of(reading.file.blob)):
            loaded.doubt = "loads or spawns things that are not counted", LEAVE_ROOM
        return Resource("Script")
    if suffix == ".svg" and (image := svg_image(reading)):
        loaded.images.append(image)
        return Resource(loaded.name, images=(image,), pixels=(image.width, image.height))
    asset = reading.library.measure(path) if is_content(path) and suffix not in BINARY_SUFFIXES else None
    if asset is None or (asset.unread and not asset.draw):
        if suffix in BINARY_SUFFIXES:
            loaded.doubt = "is binary, so only its size is counted", "Save it as .tres or .tscn."
        else:
            advice = asset.warnings[0].help if asset and asset.warnings else None
            loaded.doubt = (
                "cannot be measured, so only its size is counted",
                advice or "Export it to a format that can.",
            )
        return Resource(loaded.name, root=Node(path.stem, "Node3D"))
    loaded.take(asset)
    if asset.draw and import_of(reading, path).params.values.get("import_script/path"):
        loaded.doubt = "is changed by an import script, and is counted as it is without that", LEAVE_ROOM
    if suffix in _GLTF:
        return gltf_scene(reading, loaded, external)
    if asset.draw or not asset.images:
        return whole_model(reading, loaded, asset, external)
    loaded.images += asset.images
    return Resource(loaded.name, images=asset.images, pixels=(asset.images[0].width, asset.images[0].height))
