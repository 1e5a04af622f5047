"""What furnishes a flat."""

from itertools import pairwise, product

import numpy as np

from .kit import (
    BLUE,
    CLAY,
    DARK_WOOD,
    FLOWERS,
    GOLD,
    GREEN,
    IRON,
    LEAF,
    RED,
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
    tile,
)

kit = Kit()
_CLOTH = {"teal": TEAL, "mustard": "#e0a93b", "coral": "#e2705c"}
_BOOKS = (RED, GOLD, BLUE, GREEN, WHITE, TEAL)
_STEEL, _CUPBOARD, _CHINA = "#b9c2c9", "#8fb8a8", "#f7fbfc"


def _upholstered(model: Model, seats: int, cloth: str) -> None:
    half = seats * 0.31
    legs(model, half + 0.08, 0.33, 0.12, DARK_WOOD)
    model.add(box((0, 0.12, 0), (2 * half, 0.2, 0.82)), cloth, foot=0.5)
    for x in (-half - 0.08, half + 0.08):
        model.add(box((x, 0.12, 0), (0.18, 0.5, 0.86)), cloth, foot=0.55)
    for x in np.linspace(0.31 - half, half - 0.31, seats):
        model.add(box((x, 0.32, 0.1), (0.61, 0.14, 0.66), top=0.92), cloth, foot=0.7)
        model.add(
            prism([(-0.43, 0.32), (-0.43, 0.88), (-0.28, 0.88), (-0.16, 0.32)], x - 0.3, x + 0.3), cloth, foot=0.6
        )
    model.add(ball((half - 0.25, 0.62, -0.08), (0.2, 0.18, 0.1), 10), WHITE)


def _fronts(model: Model, size: tuple[float, float, float], columns: int, rows: int, colour: str) -> None:
    """A chest, with doors or drawers."""
    width, height, depth = size
    model.add(box((0, 0, 0), size), colour, foot=0.5)
    wide, high = (width - 0.04) / columns, (height - 0.12) / rows
    for column, row in product(range(columns), range(rows)):
        x, y = (column - (columns - 1) / 2) * wide, 0.1 + row * high
        model.add(pane(x, y, wide - 0.04, high - 0.04, depth / 2 + 0.006), colour)
        model.add(pane(x, y + high * 0.6, 0.12, 0.03, depth / 2 + 0.012), IRON)


def _worktop(model: Model) -> None:
    _fronts(model, (1.2, 0.86, 0.58), 2, 1, _CUPBOARD)
    model.add(box((0, 0.86, 0), (1.2, 0.04, 0.62)), "#e9cf9f")


def _tap(model: Model, y: float, z: float) -> None:
    model.add(box((0, y, z), (0.04, 0.2, 0.04)), _STEEL)
    model.add(box((0, y + 0.2, z + 0.06), (0.04, 0.03, 0.16)), _STEEL)


def _bed(model: Model, pillows: int, cloth: str) -> None:
    width = 0.3 + 0.65 * pillows
    model.add(box((0, 0, 0), (width, 0.28, 2.05)), WOOD, foot=0.5)
    model.add(box((0, 0, -1.02), (width + 0.06, 1, 0.06)), WOOD, foot=0.6)
    model.add(box((0, 0.28, 0), (width - 0.08, 0.2, 1.96)), WHITE, foot=0.7)
    model.add(box((0, 0.24, 0.33), (width + 0.04, 0.3, 1.42), top=0.96), cloth, foot=0.6)
    model.add(box((0, 0.4, -0.3), (width + 0.04, 0.16, 0.24), top=0.96), WHITE)
    for x in (np.arange(pillows) - (pillows - 1) / 2) * 0.7:
        model.add(box((x, 0.48, -0.74), (0.58, 0.13, 0.38), top=0.8), WHITE, foot=0.7)


@kit.piece("sofa seat", _CLOTH)
def sofa(model: Model, paint: str) -> None:
    """A couch for three, with a cushion."""
    _upholstered(model, 3, paint)


@kit.piece("armchair seat", _CLOTH)
def armchair(model: Model, paint: str) -> None:
    """A soft easy chair."""
    _upholstered(model, 1, paint)


@kit.piece("chair seat")
def chair(model: Model) -> None:
    """A wooden kitchen chair."""
    legs(model, 0.18, 0.18, 0.42, WOOD, 0.045)
    model.add(box((0, 0.42, 0), (0.43, 0.05, 0.43)), "#e2705c")
    for x in (-0.18, 0.18):
        model.add(box((x, 0.47, -0.19), (0.045, 0.4, 0.04)), WOOD)
    model.add(box((0, 0.7, -0.185), (0.43, 0.2, 0.055)), WOOD)


@kit.piece("dining-table table")
def dining_table(model: Model) -> None:
    """A table for meals, with a bowl of fruit."""
    legs(model, 0.52, 0.33, 0.7, WOOD, 0.07)
    model.add(box((0, 0.7, 0), (1.2, 0.05, 0.8)), "#d9ad72")
    model.add(tile((-0.6, -0.15), (0.6, 0.15), 0.756), WHITE)
    model.add(drum((0, 0.75, 0), 0.08, 0.08, top=0.17, sides=6), BLUE)
    model.add(ball((0, 0.85, 0), (0.12, 0.07, 0.12), 8), "#f58a1f")


@kit.piece("coffee-table table")
def coffee_table(model: Model) -> None:
    """A low table, with a book and a mug on it."""
    legs(model, 0.42, 0.2, 0.34, DARK_WOOD, 0.05)
    model.add(box((0, 0.34, 0), (1, 0.05, 0.55)), WOOD)
    model.add(box((-0.2, 0.39, 0), (0.28, 0.04, 0.2)), RED)
    model.add(drum((0.25, 0.39, 0.05), 0.05, 0.09, sides=6), WHITE)


@kit.piece("desk table")
def desk(model: Model) -> None:
    """A writing desk with a laptop computer."""
    legs(model, 0.55, 0.25, 0.7, IRON, 0.04)
    model.add(box((0, 0.7, 0), (1.2, 0.04, 0.6)), "#d9ad72")
    model.add(box((0, 0.74, 0.05), (0.38, 0.015, 0.26)), _STEEL)
    model.add(box((0, 0.74, -0.09), (0.38, 0.26, 0.015)), _STEEL)
    model.add(pane(0, 0.77, 0.34, 0.21, -0.078), BLUE)
    model.add(box((0.42, 0.74, -0.05), (0.2, 0.08, 0.28)), GOLD)


@kit.piece("bed double", _CLOTH)
def double_bed(model: Model, paint: str) -> None:
    """A bed for two, with a quilt and pillows."""
    _bed(model, 2, paint)


@kit.piece("bed single")
def single_bed(model: Model) -> None:
    """A narrow bed for a child or a guest."""
    _bed(model, 1, BLUE)


@kit.piece("nightstand")
def nightstand(model: Model) -> None:
    """A bedside cabinet with a reading lamp."""
    _fronts(model, (0.42, 0.5, 0.38), 1, 2, WOOD)
    model.add(drum((0, 0.5, 0), 0.07, 0.16, top=0.02, sides=5), IRON)
    model.add(drum((0, 0.66, 0), 0.14, 0.18, top=0.09, sides=6), "#ffe9ad")


@kit.piece("wardrobe storage")
def wardrobe(model: Model) -> None:
    """A tall closet for clothes."""
    _fronts(model, (1.2, 1.95, 0.55), 2, 1, "#ead9b8")
    model.add(box((0, 1.95, 0), (1.26, 0.05, 0.6)), WOOD)


@kit.piece("dresser storage")
def dresser(model: Model) -> None:
    """A chest of drawers, with a vase of flowers."""
    _fronts(model, (1, 0.85, 0.42), 2, 3, WOOD)
    model.add(drum((0.25, 0.85, 0), 0.08, 0.22, top=0.04, sides=6), BLUE)
    model.add(ball((0.25, 1.16, 0), 0.13, 9), FLOWERS[0])


@kit.piece("bookcase storage")
def bookcase(model: Model) -> None:
    """Shelves full of books."""
    model.add(box((0, 0, -0.15), (0.96, 1.8, 0.02)), DARK_WOOD)
    for x in (-0.48, 0.48):
        model.add(box((x, 0, 0), (0.04, 1.84, 0.32)), WOOD, foot=0.6)
    for y in (0.05, 0.48, 0.92, 1.36, 1.8):
        model.add(box((0, y, 0), (0.92, 0.04, 0.32)), WOOD)
    for y, x in product((0.09, 0.52, 0.96, 1.4), np.linspace(-0.39, 0.26, 6)):
        model.add(pane(x + y % 0.13, y, 0.115, model.chance.uniform(0.22, 0.34), 0.11), pick(model, _BOOKS), vary=0.3)


@kit.piece("television")
def television(model: Model) -> None:
    """A flat TV on a low cabinet."""
    _fronts(model, (1.5, 0.42, 0.4), 3, 1, WOOD)
    model.add(box((0, 0.42, 0), (0.4, 0.08, 0.16), top=0.3), IRON)
    model.add(box((0, 0.5, 0), (1.15, 0.68, 0.04)), IRON)
    model.add(pane(0, 0.53, 1.09, 0.62, 0.026), "#8fd0f0")
    model.add(pane(0, 0.53, 1.09, 0.2, 0.032), LEAF)


@kit.piece("floor-lamp light")
def floor_lamp(model: Model) -> None:
    """A standing lamp with a cloth shade."""
    model.add(drum((0, 0, 0), 0.16, 0.06, top=0.02, sides=6), IRON)
    model.add(drum((0, 0, 0), 0.02, 1.35, sides=4), IRON)
    model.add(drum((0, 1.35, 0), 0.23, 0.32, top=0.15), "#ffe9ad")


@kit.piece("rug flat", {"red": (CLAY, "#f3dfb8"), "blue": ("#5b84ad", "#dfe8ea")}, solid=False)
def rug(model: Model, paint: tuple[str, str]) -> None:
    """A striped carpet."""
    model.add(box((0, 0, 0), (2.2, 0.015, 1.5)), paint[0])
    for index, span in enumerate(pairwise((-1.1, -0.85, -0.7, -0.55, -0.45, 0.45, 0.55, 0.7, 0.85, 1.1))):
        model.add(tile((span[0], -0.75), (span[1], 0.75), 0.025), paint[index % 2])


@kit.piece("picture", {"hills": LEAF, "sea": BLUE}, solid=False)
def picture(model: Model, paint: str) -> None:
    """A framed painting of a landscape, to hang on a wall."""
    model.add(box((0, 0, 0), (0.9, 0.65, 0.03)), DARK_WOOD)
    model.add(pane(0, 0.05, 0.8, 0.55, 0.02), "#fbe3b8")
    model.add(disc((0.18, 0.34, 0.025), 0.12, 8), "#f58a1f")
    model.add(pane(0, 0.05, 0.8, 0.24, 0.03), paint)


@kit.piece("counter kitchen")
def counter(model: Model) -> None:
    """A kitchen cupboard, with a kettle and a loaf on its worktop."""
    _worktop(model)
    model.add(drum((-0.35, 0.9, -0.08), 0.1, 0.2, top=0.06, sides=6), RED)
    model.add(box((0.2, 0.9, 0.03), (0.42, 0.02, 0.28)), DARK_WOOD)
    model.add(ball((0.2, 0.97, 0.03), (0.16, 0.06, 0.08), 10), "#dfa55a")


@kit.piece("sink kitchen")
def kitchen_sink(model: Model) -> None:
    """A sink for washing dishes, set in a cupboard."""
    _worktop(model)
    model.add(tile((-0.34, -0.2), (0.34, 0.22), 0.906), _STEEL)
    model.add(tile((-0.29, -0.15), (0.29, 0.17), 0.912), "#6f8694")
    _tap(model, 0.9, -0.24)


@kit.piece("stove kitchen")
def stove(model: Model) -> None:
    """A cooker with an oven, and a pot on the hob."""
    model.add(box((0, 0, 0), (0.6, 0.9, 0.6)), _CHINA, foot=0.6)
    model.add(pane(0, 0.2, 0.48, 0.42, 0.306), IRON)
    model.add(tile((-0.27, -0.27), (0.27, 0.27), 0.906), IRON)
    model.add(drum((0.1, 0.9, 0.08), 0.13, 0.14), CLAY)
    for x in (-0.18, -0.06, 0.06, 0.18):
        model.add(disc((x, 0.78, 0.306), 0.03, 5), IRON)


@kit.piece("fridge kitchen")
def fridge(model: Model) -> None:
    """A refrigerator with a freezer on top."""
    model.add(box((0, 0, 0), (0.66, 1.75, 0.62)), "#e6f0f2", foot=0.6)
    model.add(pane(0, 1.15, 0.66, 0.02, 0.316), IRON)
    for y in (0.75, 1.25):
        model.add(pane(-0.24, y, 0.035, 0.3, 0.316), IRON)
    model.add(pane(0.1, 1.35, 0.16, 0.2, 0.316), GOLD)


@kit.piece("bath bathroom")
def bathtub(model: Model) -> None:
    """A bath full of water, with a rubber duck."""
    model.add(box((0, 0, 0), (1.5, 0.55, 0.66), top=1.12), _CHINA, foot=0.6)
    model.add(tile((-0.74, -0.26), (0.74, 0.28), 0.556), WATER)
    model.add(ball((0.3, 0.6, 0.05), (0.08, 0.06, 0.06), 8), GOLD)
    _tap(model, 0.55, -0.32)


@kit.piece("toilet bathroom")
def toilet(model: Model) -> None:
    """A lavatory with a cistern."""
    model.add(drum((0, 0, 0.09), 0.14, 0.4, top=0.23), _CHINA, foot=0.6)
    model.add(drum((0, 0.4, 0.09), 0.23, 0.03), WOOD)
    model.add(box((0, 0.3, -0.22), (0.42, 0.5, 0.18)), _CHINA, foot=0.7)


@kit.piece("basin bathroom")
def washbasin(model: Model) -> None:
    """A hand basin on a cabinet, under a mirror."""
    _fronts(model, (0.62, 0.75, 0.42), 1, 2, WOOD)
    model.add(box((0, 0.75, 0), (0.6, 0.1, 0.4), top=1.1), _CHINA)
    model.add(tile((-0.22, -0.1), (0.22, 0.16), 0.856), "#bfe0ea")
    _tap(model, 0.85, -0.15)
    model.add(between((-0.3, 0.85, -0.22), (0.3, 1.8, -0.2)), _CHINA)
    model.add(pane(0, 1.15, 0.5, 0.6, -0.194), "#bfe0ea")


@kit.piece("washer bathroom")
def washing_machine(model: Model) -> None:
    """A machine for laundry, with a round door."""
    model.add(box((0, 0, 0), (0.6, 0.85, 0.58)), _CHINA, foot=0.6)
    model.add(disc((0, 0.4, 0.296), 0.22), _STEEL)
    model.add(disc((0, 0.4, 0.302), 0.16), "#44607a")
    model.add(pane(0, 0.72, 0.5, 0.07, 0.296), _STEEL)


@kit.piece("coat-stand")
def coat_stand(model: Model) -> None:
    """A hall stand with a coat and a hat."""
    model.add(drum((0, 0, 0), 0.2, 0.08, top=0.03, sides=6), DARK_WOOD)
    model.add(drum((0, 0, 0), 0.03, 1.75, sides=4), DARK_WOOD)
    model.add(box((0, 0.7, 0.1), (0.4, 0.85, 0.16), top=0.5), GOLD, foot=0.7)
    model.add(drum((0, 1.72, 0), 0.17, 0.12, top=0.07, sides=6), RED)
