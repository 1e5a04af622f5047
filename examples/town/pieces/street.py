"""What stands in a town's streets and squares."""

from itertools import pairwise, product

import numpy as np

from .kit import (
    BLUE,
    CLAY,
    DARK_WOOD,
    GLASS,
    GOLD,
    GREEN,
    IRON,
    RED,
    STONE,
    TEAL,
    WATER,
    WHITE,
    WOOD,
    Kit,
    Model,
    ball,
    between,
    box,
    disc,
    drum,
    legs,
    pane,
    pick,
    prism,
)

kit = Kit()
_FRUIT = ("#f58a1f", "#dc3a2e", "#a5cf45", "#ffd23f")


@kit.piece("street-lamp light")
def street_lamp(model: Model) -> None:
    """An iron lamp post with a lantern on top."""
    model.add(drum((0, 0, 0), 0.15, 0.6, top=0.08, sides=5), IRON)
    model.add(drum((0, 0.6, 0), 0.06, 2.4, top=0.04, sides=4), IRON)
    model.add(box((0, 3, 0), (0.22, 0.4, 0.22), top=1.6), "#ffe9ad")
    model.add(box((0, 3.4, 0), (0.46, 0.2, 0.46), top=0), IRON)


@kit.piece("bench seat")
def bench(model: Model) -> None:
    """A park bench of wooden slats."""
    for x in (-0.7, 0.7):
        model.add(box((x, 0, 0), (0.08, 0.42, 0.46)), IRON)
        model.add(box((x, 0.42, -0.22), (0.08, 0.45, 0.05)), IRON)
    model.add(box((0, 0.42, 0.02), (1.7, 0.06, 0.46)), WOOD)
    for y in (0.58, 0.76):
        model.add(box((0, y, -0.18), (1.7, 0.13, 0.04)), WOOD, vary=0.2)


@kit.piece("bin")
def litter_bin(model: Model) -> None:
    """A green bin for rubbish."""
    model.add(drum((0, 0, 0), 0.22, 0.75, top=0.27, sides=6), GREEN, foot=0.6)
    model.add(drum((0, 0.75, 0), 0.3, 0.12, top=0.16, sides=6), IRON)


@kit.piece("postbox")
def pillar_box(model: Model) -> None:
    """A red box for posting letters."""
    model.add(drum((0, 0, 0), 0.3, 1.2), RED, foot=0.55)
    model.add(drum((0, 1.2, 0), 0.35, 0.16, top=0.14), RED)
    model.add(pane(0, 0.98, 0.2, 0.06, 0.285), IRON)
    model.add(pane(0, 0.6, 0.16, 0.22, 0.285), WHITE)


@kit.piece("signpost sign", solid=[0.15, 2.6, 0.15])
def signpost(model: Model) -> None:
    """A finger post that points three ways."""
    model.add(drum((0, 0, 0), 0.06, 2.6, sides=5), DARK_WOOD, foot=0.6)
    for y, yaw in ((2.3, 10), (2.05, 170), (1.8, 80)):
        with model.at((0, y, 0), yaw):
            model.add(between((0.04, 0, -0.02), (0.6, 0.18, 0.02)), WHITE)


@kit.piece("barrel goods")
def barrel(model: Model) -> None:
    """A wooden cask with an iron hoop."""
    model.add(drum((0, 0, 0), 0.3, 0.4, top=0.37), WOOD, foot=0.55)
    model.add(drum((0, 0.4, 0), 0.38, 0.08), IRON)
    model.add(drum((0, 0.48, 0), 0.37, 0.4, top=0.3), WOOD)


@kit.piece("crate goods")
def fruit_crate(model: Model) -> None:
    """A wooden box of oranges and apples."""
    model.add(box((0, 0, 0), (0.8, 0.45, 0.55)), WOOD, foot=0.6)
    model.add(box((0, 0.16, 0), (0.82, 0.05, 0.57)), DARK_WOOD)
    for x, z in product((-0.24, 0, 0.24), (-0.12, 0.12)):
        model.add(ball((x, 0.52, z), 0.14, 7), _FRUIT[x > 0], vary=0.25)


@kit.piece("stall market", {"red": RED, "blue": BLUE, "gold": GOLD})
def stall(model: Model, paint: str) -> None:
    """A market stall that sells fruit under a striped canopy."""
    model.add(box((0, 0, 0), (2.3, 0.85, 1.1)), WOOD, foot=0.55)
    legs(model, 1.15, 0.55, 2.2, DARK_WOOD, 0.08)
    for index, span in enumerate(pairwise(np.linspace(-1.3, 1.3, 8))):
        model.add(prism([(-0.85, 2.15), (0, 2.65), (0.85, 2.15)], *span), WHITE if index % 2 else paint)
    for x in (-0.75, 0, 0.75):
        model.add(ball((x, 0.92, 0.1), (0.34, 0.22, 0.4), 10), pick(model, _FRUIT))


@kit.piece("cafe", {"red": RED, "teal": TEAL})
def parasol_table(model: Model, paint: str) -> None:
    """A café table and two stools under a sunshade."""
    model.add(drum((0, 0, 0), 0.035, 2.3, sides=4), IRON)
    model.add(drum((0, 0.7, 0), 0.45, 0.05), WHITE)
    model.add(drum((0, 2.1, 0), 1.1, 0.45, top=0), paint)
    for x in (-0.75, 0.75):
        model.add(drum((x, 0, 0), 0.13, 0.45, top=0.2, sides=6), WOOD, foot=0.6)


@kit.piece("cart goods")
def handcart(model: Model) -> None:
    """A two-wheeled barrow, loaded with sacks."""
    model.add(box((0, 0.45, -0.2), (0.85, 0.35, 1.2), top=1.1), WOOD, foot=0.6)
    model.add(box((0, 0, 0.3), (0.06, 0.45, 0.06)), DARK_WOOD)
    for side in (-1, 1):
        model.add(box((0.35 * side, 0.58, 0.6), (0.05, 0.05, 0.55)), DARK_WOOD)
        model.add(ball((0, 0.88, -0.2 + 0.27 * side), (0.36, 0.2, 0.28), 10), "#e6d3a3", vary=0.2)
        with model.at((0.5 * side, 0.4, -0.35), roll=90):
            model.add(drum((0, -0.03, 0), 0.42, 0.06, sides=10), DARK_WOOD)


@kit.piece("car vehicle", {"red": RED, "blue": "#6fb1d9", "gold": GOLD})
def car(model: Model, paint: str) -> None:
    """A small, round motor car."""
    model.add(
        prism([(-1.55, 0.25), (-1.6, 0.7), (-1.4, 0.9), (1.2, 0.85), (1.6, 0.65), (1.55, 0.25)], -0.72, 0.72), paint
    )
    model.add(prism([(-1.3, 0.85), (-0.95, 1.38), (0.25, 1.38), (0.7, 0.85)], -0.64, 0.64), GLASS)
    model.add(between((-0.66, 1.36, -1), (0.66, 1.44, 0.3)), WHITE)
    for side in (-1, 1):
        model.add(box((0.63 * side, 0.85, -0.3), (0.05, 0.52, 0.1)), WHITE)
        model.add(disc((0.46 * side, 0.54, 1.6), 0.11, 6), "#ffe9ad")
        for z in (-0.95, 0.95):
            with model.at((0.66 * side, 0.3, z), roll=90):
                model.add(drum((0, -0.1, 0), 0.32, 0.2), IRON)


@kit.piece("fountain landmark")
def fountain(model: Model) -> None:
    """A round stone fountain with an upper bowl."""
    model.add(drum((0, 0, 0), 1.9, 0.55, sides=12), "#efe2c8", foot=0.55)
    model.add(drum((0, 0.5, 0), 1.62, 0.08, sides=12), WATER)
    model.add(drum((0, 0.55, 0), 0.35, 1, top=0.2), "#efe2c8", foot=0.7)
    model.add(drum((0, 1.5, 0), 0.25, 0.3, top=0.85), "#efe2c8", foot=0.7)
    model.add(drum((0, 1.78, 0), 0.72, 0.05), WATER)
    model.add(drum((0, 1.8, 0), 0.05, 0.7, top=0.2, sides=5), "#c9f0f7")


@kit.piece("statue landmark")
def goose_statue(model: Model) -> None:
    """A monument: a golden goose on a stone plinth."""
    model.add(box((0, 0, 0), (2.2, 0.35, 2.2)), STONE, foot=0.6)
    model.add(box((0, 0.35, 0), (1.3, 1.5, 1.3), top=0.8), "#efe2c8", foot=0.7)
    model.add(ball((0, 2.25, -0.1), (0.45, 0.42, 0.75), 20), GOLD, foot=0.6)
    model.add(drum((0, 2.3, 0.42), 0.17, 0.95, top=0.11, sides=6), GOLD)
    model.add(ball((0, 3.3, 0.48), (0.18, 0.17, 0.24), 12), GOLD)
    model.add(prism([(0.62, 3.2), (0.62, 3.36), (0.98, 3.24)], -0.07, 0.07), CLAY)


@kit.piece("tower landmark")
def clock_tower(model: Model) -> None:
    """A town hall's belfry, with a clock on each side and a copper spire."""
    model.add(box((0, 0, 0), (4, 3, 4)), STONE, foot=0.55)
    model.add(box((0, 3, 0), (3.5, 10, 3.5)), "#f3dfb8", foot=0.8)
    for y in (3, 7.6, 10.6, 13):
        model.add(box((0, y, 0), (3.9, 0.25, 3.9)), WHITE)
    model.add(box((0, 13.25, 0), (4.2, 0.8, 4.2), top=0.6), "#58a898", foot=0.7)
    model.add(box((0, 14.05, 0), (2.52, 3.6, 2.52), top=0), "#58a898")
    model.add(ball((0, 17.7, 0), 0.25, 8), GOLD)
    for yaw in (0, 90, 180, 270):
        with model.at((0, 0, 0), yaw):
            model.add(disc((0, 9.2, 1.78), 1.15), IRON)
            model.add(disc((0, 9.2, 1.81), 1), WHITE)
            model.add(pane(0, 9.15, 0.12, 0.85, 1.84), IRON)
            model.add(pane(0.25, 9.14, 0.62, 0.13, 1.84), IRON)
            for x, y in ((-0.7, 11.1), (0.7, 11.1), (0, 4.6)):
                model.add(pane(x, y, 0.7, 1.2, 1.78), IRON)
                model.add(disc((x, y + 1.2, 1.78), 0.35, 8), IRON)
