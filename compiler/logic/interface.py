"""Writes an interface into the tables of the library's `ui_…` files, whose records say what each field means."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from ...engine.pack.bytecode import ENGINE_FUEL, Function
from ...mir.model import Node, Quantity
from ...mir.ops import OPS, attr
from ...mir.ops.interface import LONGEST
from ...mir.ops.scene import ANCHORS
from ...scene.fonts import line_of
from ...scene.interface.elements import FOREGROUNDS, Element, Interface
from ...scene.interface.wording import LONGEST_NUMBER, Break, Number, Wording
from ...scene.sprites import Letter, interface_cells
from ...specs.quantities import fraction
from .records import Rows, member, size_of
from .system import Build, Call, System, Word

PAINT = "the interface"
_TABLES = {
    "elements": "ui_elements.Element",
    "spans": "ui_elements.Span",
    "wordings": "ui_text.Wording",
    "letters": "ui_text.Letter",
    "tags": "ui_text.Tag",
    "wirings": "ui_controls.Wiring",
    "areas": "ui_controls.Area",
    "colors": "ui_painting.Color",
}
_NONE = -1
_WHOLE = -2  # In place of a count of decimals.
_KINDS = {"ui.label": "LABEL", "ui.image": "IMAGE", "ui.bar": "BAR"}
_CONTROLS = {"ui.button": "BUTTON", "ui.slider": "SLIDER", "ui.joystick": "JOYSTICK"}
_PLACES = {"start": 0, "left": 0, "center": 0.5, "stretch": 0.5, "end": 1, "right": 1, "apart": -1}
_USUAL_COLORS = {"ui.button": (0.02, 0.025, 0.04, 0.85), "ui.joystick": (0, 0, 0, 0.25)}
_USUAL_TRACK = (0.02, 0.025, 0.04, 0.7)
_USUAL_SIZES = {"ui.slider": (40, 9), "ui.bar": (30, 3)}
_USUAL_RADII = {"ui.button": 2, "ui.slider": LONGEST, "ui.bar": LONGEST}
_COLOR_FIELDS = {"ui.label": "ink", "ui.bar": "accent", "ui.slider": "accent"}
_BUTTON_PADDING = (5, 2.5)
_FOCUS_KEYS = {
    "ui up": ("up", "pad_up"),
    "ui down": ("down", "tab", "pad_down"),
    "ui left": ("left", "pad_left"),
    "ui right": ("right", "pad_right"),
    "ui accept": ("enter", "kp_enter", "space", "pad_a"),
}
_TRADITIONAL = ("zh-hant", "zh-tw", "zh-hk", "zh-mo")  # A host names these by region as often as by script.


def interface_system(build: Build) -> System:
    interface = build.scene.interface or Interface((), (), None, None)
    tables = _Tables(build, interface)
    count, controls = len(interface.elements), tables.controls
    buttons = [node for node in controls if node.op == "ui.button"]
    has_menu = any(node.attrs.get("menu") for node in tables.nodes)
    return System(
        tables={f"ui {name}": rows.words for name, rows in tables.rows.items()} | {"ui pictures": tables.pictures},
        scratch={
            "ui extents": 2 * count * size_of("ui_elements.Extent"),
            "ui boxes": count * size_of("ui_elements.Box"),
            "ui paragraphs": count * size_of("ui_text.Paragraph"),
            "ui slugs": tables.slugs * size_of("ui_text.Slug"),
            "ui controls": len(controls) * size_of("ui_elements.Control"),
            "ui quads": (interface.quads + 1) * size_of("ui_painting.Quad"),
            "ui safe": 2 * size_of("ui_layout.Room"),
            "ui layout": size_of("ui_layout.Layout"),
            "ui brush": size_of("ui_painting.Brush"),
            "ui focus": size_of("ui_controls.Focus"),
            "ui touched": tables.rows["areas"].count,
            "ui showing": count,
            "ui kin": count,
            "ui figures": LONGEST_NUMBER,
        },
        symbols={
            "ui edition": zlib.crc32(repr([tables.rows[name].words for name in ("wordings", "letters")]).encode()) >> 1,
            "ui language": f"${interface.language}" if interface.language else 0,
            "ui languages": len(interface.languages),
            **{f"#{node.id}": number for number, node in enumerate(controls)},
        },
        inputs={
            **{name: keys if has_menu else () for name, keys in _FOCUS_KEYS.items()},
            "ui interruption": ("interruption",),
            **{node.id: attr(node, "keys") for node in buttons},
        },
        ports={"left stick": 2} | {node.id: 2 for node in controls if node.op != "ui.button"},
        calls=[Call("input", "ui_controls.respond", while_paused=True)] if count else [],
        functions={PAINT: Function(0, 0, [("refuel", ENGINE_FUEL), ("drop", ("call", "ui_painting.paint"))])},
        entries=[PAINT],
        meta=lambda memory: {"paint": PAINT, "count": memory.symbols["ui brush"], "quads": memory.symbols["ui quads"]},
    )


class _Tables:
    def __init__(self, build: Build, interface: Interface) -> None:
        self._module, self._cast = build.scene.module, set(build.behaviour.cast)
        self._actor_over = build.behaviour.actor_over
        self._sets_colors = ".own_color_x" in build.reached
        self._cells = interface_cells(build.scene.sprites)
        self.rows = {name: Rows(record) for name, record in _TABLES.items()}
        self.nodes = [each.node for each in interface.elements]
        self.controls = [node for node in self.nodes if node.op in _CONTROLS]
        self.pictures: list[Word] = []
        self.slugs = 0
        self._numbers = {node.id: number for number, node in enumerate(self.nodes)}
        self._ends = {node.id: number + 1 for number, node in enumerate(self.nodes)}
        for node in reversed(self.nodes):
            if parent := node.attrs.get("parent"):
                self._ends[parent] = max(self._ends[parent], self._ends[node.id])
        self._menus: dict[str | None, int] = {None: _NONE}
        self._controls: dict[str | None, int] = {None: _NONE}
        for element in interface.elements:
            self._wire(element.node)
            self._add(element)
        for node in build.behaviour.graph.all("input"):
            if "touch" in node.attrs:
                sides = zip(("left", "top", "right", "bottom"), node.attrs["touch"], strict=True)
                self.rows["areas"].add(input=f"${node.id}", **dict(sides))
        for tag, number in _tags(interface.languages):
            first, second, third = (int.from_bytes(part.encode(), "little") for part in (*tag.split("-"), "", "")[:3])
            self.rows["tags"].add(language=number, first=first, second=second, third=third)

    def _wire(self, node: Node) -> None:
        parent, number = node.attrs.get("parent"), self._numbers[node.id]
        menu = self._menus[node.id] = number if node.attrs.get("menu") else self._menus[parent]
        self._controls[node.id] = self._controls[parent]
        if node.op in _CONTROLS:
            source = f"${node.id}" if node.op == "ui.button" else f"port {node.id}"
            menu = _NONE if node.op == "ui.joystick" else menu
            self._controls[node.id] = self.rows["wirings"].add(element=number, source=source, menu=menu)

    def _add(self, element: Element) -> None:
        node, attrs = element.node, element.node.attrs
        kind = (_KINDS | _CONTROLS).get(node.op, "BOX")
        looks, recolored = self._look(element) | self._text(element), _NONE
        if self._sets_colors and node.id in self._cast and element.changing_color:
            recolored = looks[_COLOR_FIELDS.get(node.op, "fill")]
        self.rows["elements"].add(
            kind=member("ui_elements.Kind", kind),
            parent=self._numbers.get(attrs.get("parent", ""), _NONE),
            end=self._ends[node.id],
            actor=f"@{node.id}" if node.id in self._cast else 0,
            group=f"@{group}" if "parent" not in attrs and (group := self._actor_over(node.id)) else 0,
            shown_while=_address(node, "while"),
            shown_unless=_address(node, "unless"),
            only=member("ui_elements.Only", attrs.get("only", "anywhere").upper()),
            is_safe=attr(node, "safe"),
            blocks=kind == "BOX" and ("color" in attrs or "image" in attrs),
            control=self._controls[node.id],
            target=_address(node, "value") or _address(node, "input") or _address(node, "axis"),
            reach=_stated(node, "reach", 0),
            recolored=recolored,
            **looks,
            **self._range(node),
        )
        parent = self.nodes[self._numbers[attrs["parent"]]] if "parent" in attrs else None
        for axis in (0, 1):
            self.rows["spans"].add(**_span(node, parent, axis))

    def _look(self, element: Element) -> dict[str, Any]:
        node, frames = element.node, element.frames
        usual = _USUAL_TRACK if node.op in _USUAL_SIZES else (1, 1, 1) if frames else _USUAL_COLORS.get(node.op)
        color = element.fill or usual
        fill = self._color(color)
        if node.op in _CONTROLS and color:
            red, green, blue, alpha = (*color, 1)[:4]
            lighter = (*(part + (1 - part) * 0.08 + min(part, 1 - part) * 0.2 for part in (red, green, blue)), alpha)
            self._color(node.attrs.get("hover_color", lighter))
            self._color(node.attrs.get("pressed_color", (red / 2, green / 2, blue / 2, (1 + alpha) / 2)))
        self.pictures += [self._cells[frame] for frame in frames]
        return {
            "fill": fill,
            "edge": self._color(attr(node, "border_color") if node.attrs.get("border") else None),
            "accent": self._color(_foreground(node, "accent")),
            "radius": node.attrs.get("radius", _USUAL_RADII.get(node.op, 0)),
            "border": node.attrs.get("border", 0),
            "picture": len(self.pictures) - len(frames),
            "frames": len(frames),
            "frame": node.attrs.get("frame", 0),
            "slice_size": max(attr(node, "slice_size"), 0.001) if "slice" in node.attrs else 0,
            "aspect": min(max(frames[0].rect[2] / frames[0].rect[3], 0.01), 100) if frames else 1,
        }

    def _color(self, color: Sequence[float] | None) -> int:
        if color is None:
            return _NONE
        red, green, blue, alpha = (*color, 1)[:4]
        return self.rows["colors"].add(red=red, green=green, blue=blue, alpha=alpha)

    def _text(self, element: Element) -> dict[str, Any]:
        if not element.wordings:
            return {"text": _NONE}
        node, numbers = element.node, [self._wording(each) for each in element.wordings]
        setting, self.slugs = self.slugs, self.slugs + max(each.most_letters for each in element.wordings)
        return {
            "text": numbers[0],
            "is_translated": "key" in node.attrs,
            "setting": setting,
            "em": attr(node, "size"),
            "text_align": _PLACES[attr(node, "text_align")],
            "ink": self._color(_foreground(node, "text_color")),
            "shadow": self._color(node.attrs.get("shadow")),
        }

    def _wording(self, wording: Wording) -> int:
        first = self.rows["letters"].count
        for part, after in (*wording.parts, *((each, Break.NO) for each in wording.numerals)):
            self.rows["letters"].add(after=after, **self._letter(part))
        end, (ascent, descent) = first + len(wording.parts), line_of(wording.font)
        return self.rows["wordings"].add(
            first=first,
            end=end,
            numerals=end if wording.numerals else _NONE,
            ascent=ascent,
            leading=ascent + descent,
            is_from_the_right=wording.is_from_the_right,
        )

    def _letter(self, part: Letter | Number) -> dict[str, Any]:
        if isinstance(part, Letter):
            return {"cell": self._cells[part.glyph] if part.glyph else _NONE, "advance": part.advance}
        return {"variable": f"${part.variable}", "decimals": _WHOLE if self._is_whole(part.variable) else part.decimals}

    def _range(self, node: Node) -> dict[str, Any]:
        if "value" not in node.attrs:
            return {}
        is_whole = self._is_whole(node.attrs["value"])
        step = node.attrs.get("step", int(is_whole))
        return {"is_whole": is_whole, "low": attr(node, "min"), "high": attr(node, "max"), "step": step}

    def _is_whole(self, variable: str) -> bool:
        return self._module.nodes[variable].attrs["type"] == "int"


def _span(node: Node, parent: Node | None, axis: int) -> dict[str, Any]:
    """The layout's Y runs down, and MIR's up."""
    stated, cell = node.attrs.get(("width", "height")[axis]), ANCHORS.index(attr(node, "anchor"))
    anchor = (cell % 3 / 2, 1 - cell // 3 / 2)[axis]
    if parent and parent.op in ("ui.row", "ui.column"):
        anchor = _PLACES[attr(parent, "align")]
        if stated is None and attr(parent, "align") == "stretch" and not _flows(parent, axis) and node.op != "ui.image":
            stated = "fill"
    if stated in (None, "fill"):
        sizing = "FILL" if stated else "FIT"
        length = _USUAL_SIZES.get(node.op, (2 * _stated(node, "reach", 0),) * 2)[axis]
    elif isinstance(stated, Quantity):
        sizing, length = "SHARE", min(float(fraction(stated)), 1)
    else:
        sizing, length = "FIXED", stated
    padding = _BUTTON_PADDING if node.op == "ui.button" and sizing != "FIXED" else 0
    return {
        "sizing": member("ui_elements.Sizing", sizing),
        "stated": length,
        "most": node.attrs.get("max_width", 10 * LONGEST) if axis == 0 else 10 * LONGEST,
        "margin": _along(attr(node, "margin"), axis),
        "padding": _along(node.attrs.get("padding", padding), axis),
        "anchor": anchor,
        "offset": attr(node, "offset")[axis] * (1, -1)[axis],
        "flows": _flows(node, axis),
        "gap": _stated(node, "gap", 0),
        "justify": _PLACES[_stated(node, "justify", "center")],
    }


def _flows(node: Node, axis: int) -> bool:
    return node.op == ("ui.row", "ui.column")[axis]


def _along(value: Any, axis: int) -> float:
    return value[axis] if isinstance(value, tuple) else value


def _stated(node: Node, key: str, otherwise: Any) -> Any:
    """`otherwise` is for an op that has no such attribute."""
    return attr(node, key) if key in OPS[node.op].attrs else otherwise


def _foreground(node: Node, key: str) -> Sequence[float] | None:
    return _stated(node, "color" if FOREGROUNDS.get(node.op) == key else key, None)


def _address(node: Node, key: str) -> Word:
    return f"${node.attrs[key]}" if key in node.attrs else 0


def _tags(languages: Sequence[str]) -> Iterator[tuple[str, int]]:
    """What a host's language may start with, the most exact first, and the language that it then gets."""
    numbers = {tag.lower(): number for number, tag in enumerate(languages, 1)}
    for tag, number in list(numbers.items()):
        if tag.startswith(_TRADITIONAL):
            numbers = dict.fromkeys(_TRADITIONAL, number) | numbers
    for tag in sorted(map(str.lower, languages), key=lambda tag: tag.startswith(_TRADITIONAL)):
        numbers.setdefault(tag.partition("-")[0], numbers[tag])
    yield from sorted(numbers.items(), key=lambda pair: (-pair[0].count("-"), pair[0]))
