"""Loads a file and all that it names, each once. Nothing recurses: a file is loaded after the files that it names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ...project.source import absolute
from ...report.diagnostic import Diagnostic, InputError, Place
from ..fault import Fault, printable
from ..formats import format_of, is_content
from ..gaps import IMAGE, MATERIAL, MODEL, SIZE, SOUND, gap, lower_bounds
from ..model import Asset, Node
from ..reading import Reading
from ..rules import MISSING_FILE, MISSING_SCRIPT, SCENE_CYCLE, TOO_LARGE
from .binary import is_binary
from .document import Document, Link, attributes, id_of, is_document, read_document
from .draws import Properties
from .fields import Fields, Resource
from .loaded import Doubt, Loaded
from .models import external_materials, imported_model
from .project import BINARY_SUFFIXES, PROJECT, TEXT_SUFFIXES, import_of, project_root
from .resources import LEAVE_ROOM, read_resource
from .scene import read_nodes
from .scripts import BY_NAME, SCRIPT_SUFFIXES, TYPE_ONLY, read_script
from .stream import RESTORE
from .syntax import SAVE_AGAIN, Section, broken, read_text
from .tile_maps import SCENE_SOURCE

MAX_NESTING = 100

_OPTIONAL = re.compile(r"\w*Script|\w*Font\w*|Shader(Include)?")
_OPTIONAL_SUFFIXES = (".gd", ".cs", ".gdshader", ".gdshaderinc", ".ttf", ".otf", ".woff", ".woff2", ".fnt")
_COSTS_NOTHING = re.compile(
    r"\w*Script|\w*Font\w*|Shader(Include)?|\w*Shape[23]D|Navigation\w+|\w*Occluder3D|Translation|JSON|PhysicsMaterial"
)
# The figures that a resource adds to, by the class that its link gives. Any other may hold anything.
_FIGURES = (
    (_COSTS_NOTHING, frozenset[str]()),
    (re.compile(r"\w*(Texture\w*|Cubemap\w*)|Image|BitMap|Environment|Sky|Theme|SpriteFrames|StyleBox\w*"), IMAGE),
    (re.compile(r"VideoStream\w*|LightmapGIData|VoxelGIData"), IMAGE),
    (re.compile(r"Audio\w+|Animation\w*|Curve\w*|Gradient|Skin"), SOUND),
    (re.compile(r"\w*Material(3D)?"), MATERIAL),
)


def load_all(reading: Reading, autoloads: Sequence[Loaded] = ()) -> tuple[list[Loaded], list[Loaded]]:
    """What the file names, with the file itself last, and then what only code loads."""
    order: dict[Path, Loaded | None] = {}  # None if it cannot be loaded, which those that name it tell.
    named: list[Loaded] = []
    _load_from(reading, reading.file.path, order, named)
    reading.library.read(reading.file.path, _load)  # Nobody else would tell of its own fault.
    return named, load_called(reading, [*named, *autoloads], order)


def load_called(reading: Reading, callers: list[Loaded], order: dict[Path, Loaded | None]) -> list[Loaded]:
    """All that their code loads, at any depth, besides the files in `order`. What is in doubt is told at the call."""
    called: list[Loaded] = []
    for caller in chain(callers, called):
        if not caller.calls:
            continue
        told, sound = Loaded(caller.name, {}), []
        for link in caller.calls:
            try:
                if link.path and link.path not in order:
                    _load_from(reading, link.path, order, called)
                sound.append(link)
            except InputError as error:
                told.warnings |= {fault: gap(fault, MODEL | SIZE, link.written) for fault in error.diagnostics}
        named = _named(reading, told, sound, caller.name)
        for link in sound:
            resource = named[link.id]
            if link.path and (resource.draw or (resource.root and not resource.is_unread)):
                _keep(told, link, is_told=caller.doubt is None)
        called.append(told)
    return called


def _load_from(reading: Reading, start: Path, order: dict[Path, Loaded | None], new: list[Loaded]) -> None:
    """Adds a file, after all that it names, to `order` and to `new`."""
    library, source = reading.library, reading.files.source
    trail: dict[Path, Link | None] = {}  # The files being loaded, and the link that each is at.
    pending: list[Iterator[Link]] = []

    def enter(path: Path) -> None:
        trail[path] = None
        try:
            pending.append(iter(library.read(path, _links)))
        except InputError:  # Loading meets it again, and knows whom to tell.
            pending.append(iter(()))

    enter(start)
    while pending:
        here = next(reversed(trail))
        link = trail[here] = next(pending[-1], None)
        if link is None:
            del trail[here], pending[-1]
            order[here] = None
            with suppress(InputError):
                order[here] = loaded = library.read(here, _load)
                new.append(loaded)
        elif link.path in trail:
            ring = list(trail)[list(trail).index(link.path) :]
            names = [source.name(path) for path in (*ring, ring[0])]
            place = Place(names[0], (trail[ring[0]] or link).line)
            message, help = f"{names[0]} includes itself: {' → '.join(names)}", "Remove one of these references."
            raise SCENE_CYCLE.error(place, message, subjects=names[:-1], help=help)
        elif link.path and link.path not in order:
            if len(trail) > MAX_NESTING:
                name = source.name(start)
                place, message = Place(name, (trail[start] or link).line), f"{name} nests files over {MAX_NESTING} deep"
                raise TOO_LARGE.error(place, message, subjects=[name], help="Flatten some of the scenes.")
            enter(link.path)


def _links(reading: Reading) -> list[Link]:
    path = reading.file.path
    if is_document(reading):
        return reading.library.read(path, read_document).links
    return external_materials(reading) if is_content(path) else []


def _load(reading: Reading) -> Loaded:
    file = reading.file
    loaded = Loaded(file.name, {file.identity: file.blob.length})
    named = _named(reading, loaded, reading.library.read(file.path, _links))
    try:
        if is_document(reading):
            loaded.resource = _written(reading, loaded, reading.library.read(file.path, read_document), named)
        else:
            loaded.resource = _other(reading, loaded, named)
    except OverflowError as error:
        raise broken("its transforms carry it beyond the range of numbers", 1) from error
    except Fault as fault:
        if is_binary(file.blob):  # It has no line to repair.
            fault.line, fault.help = None, RESTORE if fault.help == SAVE_AGAIN else fault.help
        raise
    return loaded


def _named(reading: Reading, loaded: Loaded, links: list[Link], name: str = "") -> dict[str, Resource]:
    """The resource behind each link. The links of a model are written in its `.import` file."""
    path, source = reading.file.path, reading.files.source
    named = {}
    name = name or (loaded.name if not links or is_document(reading) else source.name(import_of(reading, path).path))
    for link in links:
        figures = next((figures for kind, figures in _FIGURES if kind.fullmatch(link.kind)), MODEL)
        named[link.id] = _blank(link.kind)
        if link.path is None:
            loaded.warnings[name, link.written] = _missing(reading, name, link, figures)
            continue
        try:
            other = reading.library.read(link.path, _load)
        except InputError as error:
            for fault in error.diagnostics:
                told = gap(_at_link(fault, name, link), figures | SIZE, source.name(link.path))
                loaded.warnings[told] = told
            continue
        named[link.id] = other.resource
        if link.kind == BY_NAME and other.doubt and other.spawns_at:  # Many scripts use one class, so tell it once.
            told = Loaded(other.name, {})
            told.warn((other.name, "spawns"), other.spawns_at, other.doubt)
            loaded.warnings |= told.warnings
        elif (doubt := other.doubt) and link.kind != TYPE_ONLY:
            if link.kind == "Resource" and _is_for_an_add_on(reading, link.path):
                doubt = Doubt("is read by an add-on, so what it loads is not counted", LEAVE_ROOM, MODEL)
            doubted = doubt.figures & figures if doubt.is_unread else doubt.figures
            if doubted:
                doubt = doubt._replace(predicate=f"uses {other.name}, which {doubt.predicate}", figures=doubted)
                doubt = doubt if doubt.is_unread else doubt._replace(about=printable(link.written))
                loaded.warn((name, link.path), link.line, doubt, part=other.name)
    return named


def _is_for_an_add_on(reading: Reading, path: Path) -> bool:
    """Text in no format of Godot's, such as dialogue, which code makes into a resource of its own class."""
    is_known = is_content(path) or path.suffix.lower() in (*BINARY_SUFFIXES, *SCRIPT_SUFFIXES)
    return not is_known and b"\0" not in reading.files.get(path).blob.peek(0, 1024)


def _missing(reading: Reading, name: str, link: Link, figures: frozenset[str]) -> Diagnostic:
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
    finding = rule.at(Place(name, link.line), message, subjects=[name], help=help)
    if is_optional:
        return gap(finding, MODEL | SIZE if link.kind.endswith("Script") else SIZE, about=printable(link.written))
    absent = absolute(root or reading.file.path.parent, link.written.removeprefix("res://").lstrip("/"))
    return gap(finding, figures | SIZE, link.written if "uid://" in link.written else reading.files.source.name(absent))


def _at_link(fault: Diagnostic, name: str, link: Link) -> Diagnostic:
    """A fault at a line of a Godot file stays there. Any other is told where the file is named."""
    if fault.line and (fault.file or "").lower().endswith((*TEXT_SUFFIXES, ".import")):
        return fault
    message = f"{name} cannot be loaded: {fault.message}" + (f" (line {fault.line})" if fault.line else "")
    return replace(fault, message=message, subjects=(name, *fault.subjects), _place=Place(name, link.line))


def _written(reading: Reading, loaded: Loaded, document: Document, named: dict[str, Resource]) -> Resource:
    known, origin, main = {"ExtResource": named, "SubResource": {}}, reading.file.identity, None
    tiles: set[str] = set()  # The links to scenes that count wherever a tile map places them.
    for section in document.sections:
        for reference in section.references:
            if reference.id not in known[reference.kind]:
                raise broken(f'{reference.kind}("{printable(reference.id)}") is not defined before it', reference.line)
            reference.target = known[reference.kind][reference.id]
        if section.name == "sub_resource":
            kind, id = attributes(section).text("type"), id_of(section)
            if kind == "GDScript":
                _built_in_script(reading, loaded, section)
            elif kind == SCENE_SOURCE:
                tiles.update(reference.id for reference in section.references)
            known["SubResource"][id] = read_resource(loaded, kind, f"{origin}::{id}", section)
        elif section.name == "resource":
            main = read_resource(loaded, attributes(document.heading).text("type"), f"{origin}::", section)
    loaded.placed = document.placed
    for link in document.links:
        if link.path and link.kind == "PackedScene" and link.path not in loaded.placed:
            _keep(loaded, link, is_told=link.id not in tiles)
    if nodes := [section for section in document.sections if section.name == "node"]:
        return Resource(loaded.name, root=read_nodes(loaded, nodes))
    if main is None:
        wanted = "[node]" if document.heading.name == "gd_scene" else "[resource]"
        raise broken(f"it has no {wanted}", document.heading.line)
    return main


def _keep(loaded: Loaded, link: Link, is_told: bool) -> None:
    if link.path:
        loaded.kept.add(link.path)
    if is_told:
        predicate = f"keeps {printable(link.written)} for a script to spawn, so only its memory is counted"
        doubt = Doubt(predicate, LEAVE_ROOM, MODEL - IMAGE, about=printable(link.written))
        loaded.warn((link.path, "spawned"), link.line, doubt)


def _built_in_script(reading: Reading, loaded: Loaded, section: Section) -> None:
    script = read_script(reading, Fields.of(section).text("script/source"), section.line)
    loaded.calls += script.links
    if script.spawns_at:
        predicate = "has a script that loads or spawns things, which are not counted"
        doubt = Doubt(predicate, LEAVE_ROOM, MODEL, about=f"GDScript {printable(id_of(section))}")
        loaded.warn((loaded.name, "script", id_of(section)), section.line, doubt)


def _other(reading: Reading, loaded: Loaded, external: dict[str, Resource]) -> Resource:
    path, suffix = reading.file.path, reading.file.path.suffix.lower()
    if suffix in SCRIPT_SUFFIXES:
        loaded.calls, loaded.spawns_at = read_script(reading, read_text(reading.file.blob))
        if loaded.spawns_at:
            loaded.doubt = Doubt("loads or spawns things that are not counted", LEAVE_ROOM, MODEL)
        return Resource("Script")
    format, model = format_of(path), None
    if format and suffix not in BINARY_SUFFIXES:  # A sound's figures are enough, and the cache may have those.
        model = reading.library.measure(path) if format.kind == "sound" else reading.library.model(path)
    if model is None or model.is_unread:
        if suffix in BINARY_SUFFIXES:
            predicate, advice = "does not start as a Godot resource does, so only its size is counted", RESTORE
        else:
            predicate = "cannot be measured, so only its size is counted"
            advice = (model and model.warnings[0].help) or "Export it to a format that can."
        figures = frozenset(lower_bounds(model.warnings)) if model else MODEL
        loaded.doubt = Doubt(predicate, advice, figures, is_unread=True)
        return _blank(loaded.name)
    loaded.take(model)
    if isinstance(model, Asset):
        return _blank(loaded.name)
    if format and format.kind == "image" and (images := model.images):
        loaded.textures += model.textures
        return Resource(loaded.name, textures=tuple(model.textures), pixels=(images[0].width, images[0].height))
    resource = imported_model(reading, loaded, model, external)
    if resource.draw and import_of(reading, path).params.values.get("import_script/path"):
        loaded.doubt = Doubt("is changed by an import script, and is counted as it is without that", LEAVE_ROOM, MODEL)
    return resource


def _blank(kind: str) -> Resource:
    """What stands for a file that gives neither nodes nor a mesh."""
    reason = "is an instance of a scene or model that is missing or cannot be read"
    return Resource(kind, root=Node(is_unread=True, unread_solid=reason, source=Properties("Node3D")), is_unread=True)
