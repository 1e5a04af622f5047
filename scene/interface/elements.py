"""Resolves the `ui.…` nodes of a module: their order, styles, images and texts."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple, Protocol

from ...assets.arrays import Picture
from ...assets.reading import Reading
from ...engine.pack.sprites import CENTER
from ...mir.model import Module, Node
from ...mir.ops import OPS, attr
from ...mir.ops.interface import STYLED
from ...report.diagnostic import Diagnostic, InputError, Place, Rule
from ...report.words import suggestion
from ...specs.catalog import Catalog
from ...specs.texts import Texts, read_texts
from ..fonts import Font, Glyph
from ..rules import INVALID, NO_TEXT, TOO_LARGE
from ..sprites import Drawing, Frame, Sheet, Sprite, sheet_of
from .wording import Wording, wording_of

MOST_ELEMENTS, MOST_LETTERS = 1024, 25_000
_MOST_FAULTS = 50
# Their `color` is that of what stands in front of a `background`. In a style, this attribute wins over `color`.
FOREGROUNDS = {"ui.label": "text_color", "ui.bar": "accent", "ui.slider": "accent"}
_RECOLORED = ("ui.label", "ui.bar", "ui.slider", "ui.panel", "ui.row", "ui.column", "ui.image")
_CONTAINERS = ("ui.panel", "ui.row", "ui.column", "ui.button")
# Besides a background, a border and a text: a knob, a filled part, and the line that marks the focus.
_OWN_QUADS = {"ui.button": 1, "ui.slider": 4, "ui.bar": 2, "ui.joystick": 3}


class Sources(Protocol):
    """What reads the files that a scene names."""

    def path(self, spelling: str) -> Path: ...
    def picture(self, node: Node) -> Picture: ...
    def font(self, node: Node) -> Font: ...
    def font_beside(self, file: Path, spelling: str, place: Place) -> Font: ...


class Element(NamedTuple):
    node: Node  # With the attributes of its style, and with no `parent` but another element.
    frames: tuple[Frame, ...]  # Of an image, or the nine slices of one.
    wordings: tuple[Wording, ...]  # None, one, or one for each language.

    @property
    def fill(self) -> tuple[float, ...] | None:
        """The colour that it states for its box, or its track."""
        return self.node.attrs.get("background" if self.node.op in FOREGROUNDS else "color")

    @property
    def changing_color(self) -> tuple[float, ...] | None:
        """What its `color` starts as, if behaviour can change that."""
        if self.node.op not in _RECOLORED or not (self.node.op in FOREGROUNDS or self.fill or self.frames):
            return None
        return self.node.attrs.get("color", (1, 1, 1))[:3]

    @property
    def pieces(self) -> tuple[Frame | Glyph, ...]:
        return (*self.frames, *dict.fromkeys(glyph for each in self.wordings for glyph in each.glyphs))

    @property
    def quads(self) -> int:
        """The most that it can draw."""
        op, attrs = self.node.op, self.node.attrs
        if op in ("ui.slider", "ui.bar", "ui.joystick"):
            return _OWN_QUADS[op]
        background = 9 if "slice" in attrs else int(bool(self.frames or self.fill) or op == "ui.button")
        glyphs = max((each.most_glyphs for each in self.wordings), default=0) * (1 + ("shadow" in attrs))
        return background + bool(attrs.get("border")) + glyphs + _OWN_QUADS.get(op, 0)


@dataclass(frozen=True, eq=False)
class Interface:
    elements: tuple[Element, ...]  # From back to front, each before its children.
    languages: tuple[str, ...]
    language: str | None  # The variable that chooses among them.
    table: Path | None  # The file of its texts.

    @cached_property
    def quads(self) -> int:
        return sum(each.quads for each in self.elements)

    def sprites(self, slot_of: Mapping[str, int]) -> list[Sprite]:
        """What the atlas must hold for each element, and what budgets charge to it."""
        return [
            Sprite(each.node.id, slot_of[each.node.id], CENTER, (0, 0), (1, 1), (), Drawing(each.pieces, each.quads))
            for each in self.elements
            if each.quads
        ]


def interface_of(reading: Reading, module: Module, sources: Sources, copied: Container[str]) -> Interface:
    """Raises `InputError` with the faults of every node."""
    resolver = _Resolver(reading, module, sources, copied)
    elements: list[Element] = []
    faults: dict[Diagnostic, None] = {}
    for node in resolver.in_order():
        if resolver.letters > MOST_LETTERS:
            break
        try:
            elements.append(resolver.element(node))
        except InputError as error:
            faults |= dict.fromkeys(error.diagnostics)
            if len(faults) >= _MOST_FAULTS:
                break
    if faults:
        raise InputError(*faults)
    languages = resolver.texts.languages if resolver.texts else ()
    setting = resolver.setting.attrs
    table = sources.path(setting["table"]) if setting else None
    return Interface(tuple(elements), languages, setting.get("language"), table)


def is_element(node: Node) -> bool:
    return node.op.startswith("ui.") and OPS[node.op].gives == "place"


class _Resolver:
    def __init__(self, reading: Reading, module: Module, sources: Sources, copied: Container[str]) -> None:
        self._module, self._sources, self._copied = module, sources, copied
        self.setting = next((node for node in module.nodes.values() if node.op == "ui.texts"), Node("", "ui.texts"))
        self.letters = 0  # So far, with each text in its longest language.
        self.texts: Texts | None = None
        self._fonts: dict[str, Font] = {}  # By language.
        if self.setting.id:
            self._check_variable(self.setting, "language", "int")
            self._read_table(reading)

    def _read_table(self, reading: Reading) -> None:
        path, catalog = self._sources.path(self.setting.attrs["table"]), Catalog(reading.files.source)
        reading.files.consulted.add(str(path))
        if not reading.files.source.is_file(path):
            advice = "A path starts at the folder of the scene's own file."
            raise self._fault(NO_TEXT, self.setting, "table", "names a file that is not there", advice)
        if (spec := catalog.load(path)).kind != "texts":
            raise self._fault(INVALID, self.setting, "table", f"names a {spec.kind}, and needs `kind: texts`")
        self.texts = read_texts(spec)
        for language, (spelling, place) in self.texts.fonts.items():
            self._fonts[language] = self._sources.font_beside(path, spelling, place)

    def in_order(self) -> Iterator[Node]:
        children: dict[str | None, list[Node]] = {}
        elements = [self._styled(node) for node in self._module.nodes.values() if is_element(node)]
        elements.sort(key=lambda node: attr(node, "order"))
        if len(elements) > MOST_ELEMENTS:
            predicate = f"is one too many: an interface has at most {MOST_ELEMENTS:,} nodes"
            raise self._fault(TOO_LARGE, elements[MOST_ELEMENTS], None, predicate, "Split the scene.")
        for node in self._module.nodes.values():
            parent = self._module.nodes.get(node.attrs.get("parent", ""))
            if parent and is_element(parent) and not is_element(node):
                advice = "Use a `ui.label` or a `ui.image`, or put it under a `screen`."
                raise self._fault(
                    INVALID, node, "parent", f"is no `ui` node, so it cannot stand in a `{parent.op}`", advice
                )
        for node in elements:
            parent = self._parent_of(node)
            if parent and (op := self._module.nodes[parent].op) not in _CONTAINERS:
                advice = "Its parent is a `ui.panel`, `ui.row`, `ui.column` or `ui.button`, or with none, the screen."
                raise self._fault(INVALID, node, "parent", f"cannot stand in a `{op}`", advice)
            children.setdefault(parent, []).append(node)
        pending = children.get(None, [])[::-1]
        while pending:
            yield (node := pending.pop())
            pending += children.get(node.id, [])[::-1]

    def _parent_of(self, node: Node) -> str | None:
        """A group, such as a placed scene stands in, can hide an interface, and takes no part in its layout."""
        parent = node.attrs.get("parent")
        return None if parent is None or self._module.nodes[parent].op == "group" else parent

    def _styled(self, own: Node) -> Node:
        style = self._module.nodes[own.attrs["style"]].attrs if "style" in own.attrs else {}
        inherited = {key: style[key] for key in style if key in OPS[own.op].attrs}
        if (foreground := FOREGROUNDS.get(own.op, "")) in style:
            inherited["color"] = style[foreground]
        return own._replace(attrs=inherited | dict(own.attrs))

    def element(self, node: Node) -> Element:
        if self._parent_of(node) is None:
            node = node._replace(attrs={key: value for key, value in node.attrs.items() if key != "parent"})
        if node.id in self._copied:
            advice = "Write each one, and show it with `while` or `shown`."
            raise self._fault(INVALID, node, None, "is in a template, and an interface has no copies", advice)
        for key in ("while", "unless"):
            self._check_variable(node, key, "bool")
        if "value" in node.attrs:
            self._check_range(node)
        wordings = tuple(self._wordings(node))
        self.letters += max((each.most_letters for each in wordings), default=0)
        if self.letters > MOST_LETTERS:
            predicate = f"brings the interface to over {MOST_LETTERS:,} characters"
            raise self._fault(TOO_LARGE, node, None, predicate, "Split the scene.")
        return Element(node, tuple(self._frames(node)), wordings)

    def _holder(self, node: Node, key: str) -> Node:
        """The node itself, or its style if that is what states the attribute."""
        own = self._module.nodes[node.id]
        is_inherited = key in STYLED and key in node.attrs and key not in own.attrs
        return self._module.nodes[own.attrs["style"]] if is_inherited else own

    def _check_variable(self, node: Node, key: str, *types: str) -> None:
        if key in node.attrs:
            variable = self._module.nodes[node.attrs[key]]
            if variable.attrs["type"] not in types or attr(variable, "scope") == "actor":
                advice = f"Give `{variable.id}` `type={types[0]}`, and any `scope` but `actor`."
                raise self._fault(INVALID, node, key, f"needs one `{'` or `'.join(types)}` for the whole scene", advice)

    def _check_range(self, node: Node) -> None:
        self._check_variable(node, "value", "fixed", "int")
        if attr(node, "max") - attr(node, "min") < 0.001:
            raise self._fault(INVALID, node, "max" if "max" in node.attrs else "min", "needs a `max` above its `min`")
        if node.op == "ui.slider" and self._module.nodes[node.attrs["value"]].attrs["type"] == "int":
            for key in ("min", "max", "step"):
                if node.attrs.get(key, 0) % 1:
                    raise self._fault(INVALID, node, key, f"sets an `int`, so its `{key}` must be a whole number")

    def _frames(self, node: Node) -> Iterator[Frame]:
        if "image" not in node.attrs:
            if node.op == "ui.image" or "slice" in node.attrs:
                raise self._fault(INVALID, node, "slice" if "slice" in node.attrs else None, "needs an `image`")
            return
        picture, is_nearest = self._sources.picture(self._holder(node, "image")), attr(node, "filter") == "nearest"
        if node.op == "ui.image":
            yield from sheet_of(self._module, node, picture).frames()
        elif edge := node.attrs.get("slice"):
            width, height = picture.header.width, picture.header.height
            if 2 * edge >= min(width, height):
                predicate = f"cannot cut edges of {edge:,} pixels from an image of {width:,} by {height:,}"
                raise self._fault(INVALID, node, "slice", predicate, "Leave at least a pixel in the middle.")
            rows, columns = (pairwise((0, edge, side - edge, side)) for side in (height, width))
            for (top, bottom), (left, right) in product(rows, columns):
                yield Frame(picture, is_nearest, (left, top, right - left, bottom - top))
        else:
            yield from Sheet(picture, (1, 1), is_nearest).frames()

    def _wordings(self, node: Node) -> Iterator[Wording]:
        module, key = self._module, node.attrs.get("key")
        if key is None and "text" not in node.attrs:
            if node.op == "ui.label":
                raise self._fault(INVALID, node, None, "needs a `text` or a `key`")
            return
        font = self._sources.font(self._holder(node, "font"))
        if key is None:
            yield wording_of(module, node.id, node.attrs["text"], module.place(node.id, "attrs", "text"), font)
        elif self.texts is None:
            advice = "Add a `ui.texts` node that names a table, or write `text` for `key`."
            raise self._fault(NO_TEXT, node, "key", "has a `key`, and the scene has no table of texts", advice)
        elif key not in self.texts.table:
            predicate = f"shows `{key[:60]}`, which {self.setting.attrs['table']} lacks"
            raise self._fault(NO_TEXT, node, "key", predicate, suggestion(key, self.texts.table))
        else:
            for language, (text, place) in zip(self.texts.languages, self.texts.wordings(key), strict=True):
                yield wording_of(module, node.id, text, place, self._fonts.get(language, font))

    def _fault(self, rule: Rule, node: Node, key: str | None, predicate: str, help: str | None = None) -> InputError:
        place = self._module.place(self._holder(node, key or "").id, "attrs" if key else None, key)
        return rule.error(place, f"`{node.id}` {predicate}", subjects=[node.id], help=help)
