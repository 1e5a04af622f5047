"""A village of courtyard houses: limewashed walls, grey tiles, red lanterns."""

from itertools import pairwise, product

import numpy as np

from .kit import (
    DARK_WOOD,
    GOLD,
    LEAF,
    PINK,
    STONE,
    WATER,
    WOOD,
    Kit,
    Model,
    ball,
    between,
    box,
    drum,
    hull,
    legs,
    pane,
    prism,
    tile,
)

kit = Kit()
_LIME, _PLINTH, _TILES, _RIDGE, _LACQUER, _LANTERN = "#f7f2e6", "#9a9c9a", "#626c7a", "#414955", "#a8352b", "#f0432e"
_PANEL = [2, 2.8, 0.2]


def _limewash(model: Model, left: float, right: float, height: float, thick: float = 0.2) -> None:
    model.add(between((left, 0, -thick / 2), (right, 0.5, thick / 2)), _PLINTH, foot=0.6)
    model.add(between((left, 0.5, -thick / 2), (right, height, thick / 2)), _LIME, foot=0.85)


def _lantern(model: Model, x: float, y: float, z: float) -> None:
    model.add(ball((x, y, z), (0.2, 0.19, 0.2), 10), _LANTERN)
    model.add(drum((x, y - 0.33, z), 0.03, 0.65, sides=3), GOLD)


def _swept_roof(model: Model, half: float, depth: float, y: float, rise: float) -> None:
    """Its slopes are steep at the ridge and flatten toward the eaves, and the ridge's ends turn up."""
    rows = [(depth * (1 - share), y + rise * share**1.6) for share in np.linspace(0, 1, 4)]
    for ((low, bottom), (high, top)), side in product(pairwise(rows), (-1, 1)):
        course = [
            (low * side, bottom),
            (low * side, bottom + 0.16),
            (high * side, top + 0.08),
            (high * side, top - 0.1),
        ]
        model.add(prism(course, -half, half), _TILES, vary=0.2)
    top = y + rise
    model.add(between((-half, top, -0.1), (half, top + 0.24, 0.1)), _RIDGE)
    for side in (-1, 1):
        horn = ((half - 0.6, top + 0.2), (half, top + 0.05), (half + 0.2, top + 0.6))
        model.add(hull([(x * side, height, z) for x, height in horn for z in (-0.08, 0.08)]), _RIDGE)


@kit.piece("village wall plain", size=_PANEL)
def limewashed_wall(model: Model) -> None:
    """A white wall on a grey brick plinth."""
    _limewash(model, -1, 1, 2.8)


@kit.piece("village wall window", size=_PANEL)
def lattice_window(model: Model) -> None:
    """A white wall with a paper window in a red lattice."""
    _limewash(model, -1, 1, 2.8)
    model.add(pane(0, 1, 1.2, 1.2, 0.12), _LACQUER)
    for x, y in product((-0.36, 0, 0.36), (1.1, 1.45, 1.8)):
        model.add(pane(x, y, 0.28, 0.28, 0.14), "#f7dfa8")


@kit.piece("village wall door", size=_PANEL)
def lacquered_door(model: Model) -> None:
    """A red double door between two paper lanterns."""
    _limewash(model, -1, 1, 2.8)
    model.add(pane(0, 0, 1.4, 2.3, 0.12), "#4a2c22")
    for side in (-1, 1):
        model.add(pane(0.3 * side, 0, 0.56, 2.15, 0.14), _LACQUER, foot=0.6)
        model.add(pane(0.12 * side, 1, 0.1, 0.14, 0.16), GOLD)
        _lantern(model, 0.8 * side, 2.2, 0.34)


@kit.piece("village roof", size=[6, 1.9, 4])
def swept_roof(model: Model) -> None:
    """A Chinese roof of grey tiles, with upturned ends."""
    model.add(prism([(-2, 0), (0, 1.25), (2, 0)], -3, 3), _LIME)
    _swept_roof(model, 3.15, 2.5, -0.02, 1.75)


@kit.piece("village fence", size=[2, 1.9, 0.24])
def yard_wall(model: Model) -> None:
    """A courtyard's white wall, capped with tiles."""
    _limewash(model, -1, 1, 1.65, 0.24)
    model.add(prism([(-0.26, 1.65), (0, 1.9), (0.26, 1.65)], -1, 1), _TILES)


@kit.piece("village gate", size=[2.6, 3.4, 0.24])
def yard_gate(model: Model) -> None:
    """An open gateway with a little roof and red lanterns."""
    for side in (-1, 1):
        _limewash(model, *sorted((0.95 * side, 1.3 * side)), 2.7, 0.24)
        model.add(box((0.88 * side, 0, 0), (0.14, 2.4, 0.28)), _LACQUER, foot=0.6)
        _lantern(model, 1.12 * side, 2.35, 0.36)
    model.add(box((0, 2.4, 0), (1.9, 0.3, 0.28)), _LACQUER)
    _swept_roof(model, 1.5, 0.75, 2.68, 0.5)


@kit.piece("village pavilion landmark")
def pavilion(model: Model) -> None:
    """A garden pavilion on red columns."""
    model.add(box((0, 0, 0), (3.8, 0.4, 3.8)), STONE, foot=0.6)
    legs(model, 1.45, 1.45, 3.1, _LACQUER, 0.22)
    model.add(drum((0, 0.4, 0), 0.25, 0.7, top=0.5), _PLINTH)
    model.add(box((0, 2.8, 0), (3.2, 0.3, 3.2)), "#2f7f7a")
    _hipped(model, 4.6, 3.1, 0.45)
    model.add(box((0, 3.7, 0), (2.07, 1.3, 2.07), top=0), _TILES)
    model.add(ball((0, 5.05, 0), 0.2, 8), GOLD)


def _hipped(model: Model, width: float, y: float, top: float) -> None:
    """Eaves on four sides, with a horn at each corner."""
    model.add(box((0, y, 0), (width, 0.6, width), top=top), _TILES)
    for yaw in (45, 135, 225, 315):
        with model.at((0, y, 0), yaw):
            corner = width * 0.5**0.5
            model.add(
                hull(
                    [
                        (-0.2, 0.05, corner - 0.3),
                        (0.2, 0.05, corner - 0.3),
                        (0, 0.35, corner - 0.9),
                        (0, 0.45, corner + 0.2),
                    ]
                ),
                _RIDGE,
            )


@kit.piece("village pagoda landmark")
def pagoda(model: Model) -> None:
    """A temple tower of four storeys."""
    model.add(box((0, 0, 0), (4.6, 0.5, 4.6)), STONE, foot=0.6)
    for storey in range(4):
        y, width = 0.5 + storey * 2.5, 3.4 - storey * 0.5
        model.add(box((0, y, 0), (width, 2.1, width)), _LIME, foot=0.75)
        for yaw in (0, 90, 180, 270):
            with model.at((0, y, 0), yaw):
                model.add(pane(0, 0.2, width * 0.4, 1.4, width / 2 + 0.02), _LACQUER)
        _hipped(model, width + 1.6, y + 2, (width - 0.5) / (width + 1.6))
    model.add(drum((0, 10.6, 0), 0.6, 1.8, top=0, sides=6), GOLD)


@kit.piece("village well")
def well(model: Model) -> None:
    """A stone well with a windlass and a bucket."""
    model.add(drum((0, 0, 0), 0.7, 0.7), _PLINTH, foot=0.55)
    model.add(drum((0, 0.68, 0), 0.5, 0.04), "#2b5670")
    for x in (-0.6, 0.6):
        model.add(box((x, 0.7, 0), (0.1, 1.1, 0.1)), DARK_WOOD)
    model.add(box((0, 1.45, 0), (1.2, 0.08, 0.08)), WOOD)
    model.add(drum((0, 1.05, 0), 0.11, 0.24, top=0.15, sides=6), WOOD)
    model.add(prism([(-0.55, 1.8), (0, 2.15), (0.55, 1.8)], -0.8, 0.8), _TILES)


@kit.piece("village pond")
def lotus_pond(model: Model) -> None:
    """A round pool of water lilies, edged with stones."""
    model.add(drum((0, 0, 0), 1.9, 0.12, sides=10), WATER)
    for yaw in range(0, 360, 36):
        with model.at((0, 0, 0), yaw):
            model.add(ball((0, 0.2, 1.85), (0.68, 0.2, 0.3), 8), "#b3b2aa", vary=0.3)
    for x, z in ((-0.7, 0.3), (0.5, 0.7), (0.3, -0.6)):
        model.add(drum((x, 0.12, z), 0.32, 0.03, top=0, sides=6), LEAF)
        model.add(ball((x + 0.1, 0.24, z), 0.11, 6), PINK)


@kit.piece("village lantern light")
def lantern_post(model: Model) -> None:
    """A wooden post that carries two red paper lanterns."""
    model.add(box((0, 0, 0), (0.13, 2.9, 0.13)), "#4a2c22")
    model.add(box((0, 2.62, 0), (0.8, 0.08, 0.08)), "#4a2c22")
    for x in (-0.3, 0.3):
        _lantern(model, x, 2.3, 0)


@kit.piece("village jar goods")
def water_jar(model: Model) -> None:
    """A large glazed urn."""
    model.add(drum((0, 0, 0), 0.24, 0.5, top=0.42, sides=7), "#8a5236", foot=0.5)
    model.add(drum((0, 0.5, 0), 0.42, 0.25, top=0.28, sides=7), "#9c6242")
    model.add(drum((0, 0.75, 0), 0.22, 0.01, top=0, sides=7), "#2b5670")


@kit.piece("village tea-table")
def tea_table(model: Model) -> None:
    """A round stone table, with stools and a teapot."""
    model.add(drum((0, 0, 0), 0.2, 0.62, sides=6), _PLINTH, foot=0.6)
    model.add(drum((0, 0.62, 0), 0.5, 0.08), STONE)
    model.add(ball((0, 0.78, 0), (0.12, 0.09, 0.1), 8), _LACQUER)
    for x in (-0.8, 0.8):
        model.add(drum((x, 0, 0), 0.2, 0.42, sides=6), STONE, foot=0.6)


@kit.piece("village woodpile goods")
def woodpile(model: Model) -> None:
    """A stack of logs for the fire."""
    for row, count in enumerate((4, 3, 2)):
        for x in (np.arange(count) - (count - 1) / 2) * 0.3:
            with model.at((x, 0.15 + row * 0.25, -0.35), pitch=90):
                model.add(drum((0, 0, 0), 0.15, 0.7, sides=5), WOOD, vary=0.45)


@kit.piece("village haystack")
def haystack(model: Model) -> None:
    """A rick of straw."""
    model.add(drum((0, 0, 0), 0.8, 0.8, top=0.9, sides=7), "#dfb654", foot=0.55)
    model.add(drum((0, 0.8, 0), 1, 1.1, top=0, sides=7), "#ecc868", foot=0.8)


@kit.piece("village crop", {"cabbage": "#86c45a", "pumpkin": "#f0922c"})
def crop_row(model: Model, paint: str) -> None:
    """A bed of vegetables in a kitchen garden."""
    model.add(box((0, 0, 0), (1, 0.12, 3), top=0.92), "#8a6240")
    model.add(tile((-0.05, -1.3), (0.05, 1.3), 0.13), LEAF)
    for z in np.linspace(-1.1, 1.1, 5):
        model.add(ball((0, 0.27, z), (0.26, 0.19, 0.24), 7), paint, vary=0.25)
