"""The panels and roofs that a town's houses are assembled from, in six sets of colours."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .kit import (
    BLUE,
    CLAY,
    FLOWERS,
    GLASS,
    GOLD,
    GREEN,
    IRON,
    RED,
    TEAL,
    WHITE,
    Kit,
    Model,
    ball,
    between,
    box,
    disc,
    hull,
    pane,
    pick,
    prism,
)


class Paint(NamedTuple):
    plaster: str
    joinery: str
    tiles: str


kit = Kit()
_SLATE = "#66758c"
_SETS = {
    "cream": Paint("#f9e9c6", TEAL, CLAY),
    "rose": Paint("#f0a698", GREEN, "#b5553d"),
    "mint": Paint("#a9d6c0", RED, CLAY),
    "gold": Paint("#f6d36f", BLUE, "#b5553d"),
    "sky": Paint("#a9cbe6", "#2f4f7f", _SLATE),
    "brick": Paint("#c9765a", "#2f5d50", _SLATE),
}
_PANEL = {"size": [2, 3, 0.2], "set": True}
_FACE = 0.1  # Of a panel, along Z. What is painted on it lies in layers, 2 cm apart.


def _plaster(model: Model, paint: Paint) -> None:
    """A storey, with a white band at its top."""
    model.add(box((0, 0, 0), (2, 3, 0.2)), paint.plaster, foot=0.82)
    model.add(pane(0, 2.84, 2, 0.16, _FACE + 0.02), WHITE)


def _glazed(model: Model, y: float, width: float, height: float, frame: str) -> None:
    model.add(pane(0, y - 0.08, width + 0.16, height + 0.16, _FACE + 0.02), frame)
    for x in (-width / 4 - 0.01, width / 4 + 0.01):
        model.add(pane(x, y, width / 2 - 0.03, height, _FACE + 0.04), GLASS, foot=0.3)


@kit.piece("town wall plain", _SETS, **_PANEL)
def wall(model: Model, paint: Paint) -> None:
    """A blank panel of a plastered house."""
    _plaster(model, paint)


@kit.piece("town wall window", _SETS, **_PANEL)
def window(model: Model, paint: Paint) -> None:
    """A wall with a window and shutters."""
    _plaster(model, paint)
    _glazed(model, 1.05, 0.7, 1.2, WHITE)
    for x in (-0.6, 0.6):
        model.add(pane(x, 1, 0.32, 1.3, _FACE + 0.02), paint.joinery)
    model.add(prism([(_FACE, 0.8), (_FACE, 0.97), (_FACE + 0.16, 0.97)], -0.5, 0.5), WHITE)


@kit.piece("town wall window flowers", {look: _SETS[look] for look in ("cream", "rose", "sky")}, **_PANEL)
def window_box(model: Model, paint: Paint) -> None:
    """A wall with a window, and a box of flowers under it."""
    _plaster(model, paint)
    _glazed(model, 1.05, 0.7, 1.2, WHITE)
    model.add(prism([(_FACE, 0.68), (_FACE, 0.95), (_FACE + 0.25, 0.95)], -0.5, 0.5), paint.joinery)
    model.add(ball((0, 1.02, _FACE + 0.14), (0.55, 0.17, 0.14), 8), FLOWERS[0])


@kit.piece("town wall door", _SETS, **_PANEL)
def door(model: Model, paint: Paint) -> None:
    """A wall with a front door, under a fanlight and a hood."""
    _plaster(model, paint)
    model.add(pane(0, 0, 1.3, 2.5, _FACE + 0.02), WHITE, foot=0.7)
    model.add(pane(0, 0, 1, 2, _FACE + 0.04), paint.joinery, foot=0.5)
    model.add(pane(0, 2.08, 1, 0.3, _FACE + 0.04), GLASS)
    model.add(disc((0.35, 1, _FACE + 0.06), 0.06, 5), GOLD)
    model.add(prism([(_FACE, 2.5), (_FACE, 2.8), (_FACE + 0.45, 2.5)], -0.8, 0.8), paint.tiles)


@kit.piece("town wall shopfront", _SETS, **_PANEL)
def shopfront(model: Model, paint: Paint) -> None:
    """A shop's display window, under a striped awning."""
    _plaster(model, paint)
    model.add(pane(0, 0, 1.9, 2.3, _FACE + 0.02), paint.joinery, foot=0.5)
    model.add(pane(0, 0.6, 1.64, 1.55, _FACE + 0.04), "#8fbdd3", foot=0.35)
    for x in (-0.52, 0, 0.52):
        model.add(pane(x, 0.6, 0.36, model.chance.uniform(0.25, 0.6), _FACE + 0.06), pick(model, FLOWERS))
    for index, span in enumerate(pairwise(np.linspace(-0.95, 0.95, 6))):
        cloth = prism([(_FACE, 2.8), (_FACE + 0.75, 2.4), (_FACE + 0.75, 2.2)], *span)
        model.add(cloth, WHITE if index % 2 else paint.joinery)


def _gabled(model: Model, paint: Paint, rise: float) -> None:
    model.add(prism([(-3, 0), (0, rise - 0.1), (3, 0)], -3, 3), paint.plaster)
    for yaw in (90, 270):
        with model.at((0, 0, 0), yaw):
            model.add(disc((0, rise * 0.38, 3.02), 0.42, 8), WHITE)
            model.add(disc((0, rise * 0.38, 3.04), 0.3, 8), GLASS, foot=0.3)
    rows = [(3.35 * (1 - share), (rise + 0.3) * share - 0.25) for share in np.linspace(0, 1, 5)]
    for (low, bottom), (high, top) in pairwise(rows):
        for side in (-1, 1):
            course = [(low * side, bottom), (low * side, bottom + 0.24), (high * side, top + 0.08)]
            model.add(prism(course, -3.15, 3.15), paint.tiles, vary=0.2)
    model.add(box((2.1, rise * 0.6, -0.7), (0.6, rise * 0.4 + 0.7, 0.7)), "#eadcc2", foot=0.6)
    model.add(box((2.1, rise + 0.7, -0.7), (0.3, 0.3, 0.3)), IRON)


@kit.piece("town roof", _SETS, size=[6, 2.2, 6], set=True)
def gable_roof(model: Model, paint: Paint) -> None:
    """A pitched roof of tiles, with a chimney."""
    _gabled(model, paint, 2.2)


@kit.piece("town roof dormer", {look: _SETS[look] for look in ("gold", "sky", "brick")}, size=[6, 3, 6], set=True)
def dormer_roof(model: Model, paint: Paint) -> None:
    """A steep roof with an attic window."""
    _gabled(model, paint, 3)
    model.add(between((-0.6, 0.5, 1), (0.6, 1.7, 2.6)), WHITE)
    model.add(pane(0, 0.85, 0.8, 0.7, 2.62), GLASS, foot=0.3)
    model.add(hull([(x, y, z) for x, y in ((-0.8, 1.7), (0, 2.25), (0.8, 1.7)) for z in (0.6, 2.8)]), paint.tiles)


@kit.piece("fence hedge", size=[2, 1.1, 0.6])
def hedge(model: Model) -> None:
    """A length of clipped hedge."""
    model.add(prism([(-0.3, 0), (-0.3, 0.9), (0, 1.1), (0.3, 0.9), (0.3, 0)], -1, 1), "#5da548", foot=0.4)


@kit.piece("fence picket", size=[2, 1, 0.1])
def picket_fence(model: Model) -> None:
    """A length of white garden fence."""
    model.add(box((0, 0.5, 0), (2, 0.1, 0.04)), WHITE)
    for x in np.linspace(-0.8, 0.8, 5):
        model.add(box((x, 0, 0), (0.16, 1, 0.1), top=0.6), WHITE, foot=0.6)
