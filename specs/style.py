"""A style: how a game's frames should look, as figures."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..report.diagnostic import Place
from .catalog import Spec
from .document import Table, Word, as_typed, words
from .rules import INVALID

VERSION = 1
TOLERANCES = {"off_palette": 0.1, "unused_palette": 0.25, "contrast": 0.1, "roughness": 0.12, "hardness": 0.15}

_COLOR = re.compile(r"#[0-9a-fA-F]{6}")


class Range(NamedTuple):
    """What a style allows of one measure."""

    least: float
    most: float
    tolerance: float
    refuses: bool
    place: Place

    def excess(self, value: float) -> float:
        """Negative below the range, and 0 within it."""
        return round(value - min(max(value, self.least), self.most), 6)


class View(NamedTuple):
    side: str | None = None
    position: list[float] | None = None
    look_at: list[float] | None = None
    fov: float | None = None
    time: float = 0.5  # A camera that follows an actor has found it by then.


DEFAULT_VIEWS = {"camera": View()}


@dataclass(frozen=True)
class Style:
    name: str
    description: str
    root: Path
    place: Place
    palette: Mapping[str, float]  # By `#rrggbb`, parts that add up to 1.
    ranges: Mapping[str, Range]  # By measure. One that is left out is not judged.
    scenes: tuple[Word, ...]
    views: Mapping[str, View]
    references: tuple[Word, ...]


def read_style(spec: Spec) -> Style:
    table = spec.table
    views = {name: _view(table["views"], name) for name in table.get("views", ())}
    ranges = {name: _range(table, name) for name in TOLERANCES if name in table or name == "off_palette"}
    return Style(
        spec.name,
        as_typed(table.get("description", "")),
        spec.root or spec.path.parent,
        table.place("kind"),
        _palette(table["palette"]),
        ranges,
        words(table, "scenes"),
        views or DEFAULT_VIEWS,
        words(table, "references"),
    )


def _palette(table: Table) -> dict[str, float]:
    for color in table:
        if not _COLOR.fullmatch(color):
            advice = 'Write it as `"#e8d9b5"`, with the quotes.'
            raise INVALID.error(table.key_place(color), f"`{color[:60]}` is not a colour", help=advice)
    total = sum(table.values())
    return {color: part / total for color, part in table.items()}


def _range(table: Table, measure: str) -> Range:
    """A palette that was written by hand holds with no `off_palette`."""
    least, most = table.get(measure, (0, 0))
    place = table.place(measure) if measure in table else table.key_place("palette")
    if least > most:
        raise INVALID.error(place, f"`{measure}` starts above its end", help=f"Write `[{most:g}, {least:g}]`.")
    tolerance = table.get("tolerance", {}).get(measure, TOLERANCES[measure])
    return Range(least, most, tolerance, measure not in table.get("advisory", ()), place)


def _view(views: Table, name: str) -> View:
    view = View(**views[name])
    if view.side and view.position:
        message = f"the view `{name}` has both a `side` and a `position`"
        raise INVALID.error(views[name].key_place("position"), message, help="Leave one out.")
    if view.position and view.position == view.look_at:
        raise INVALID.error(views[name].place("look_at"), f"the view `{name}` looks at its own position")
    return view
