"""How a piece is declared. Each is in metres, faces +Z, and stands on the middle of its footprint."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from courier.art.glb import glb
from courier.art.solids import Model, Point, Triangles, ball, between, box, drum, hull, pane, tile

__all__ = ["Kit", "Model", "Triangles", "ball", "between", "box", "drum", "glb", "hull", "pane", "tile"]

WHITE, STONE, IRON, GLASS, WATER = "#fff6e8", "#d9ccb4", "#3b4252", "#5f8fb0", "#56c2dd"
WOOD, DARK_WOOD, CLAY, LEAF = "#c08d57", "#7d5634", "#cf6540", "#69b04c"
RED, GOLD, BLUE, GREEN, TEAL, PINK = "#d6453a", "#f2b431", "#3d76b8", "#4f8a52", "#2f8f8f", "#f4a6bb"
FLOWERS = ("#f0567a", "#ffd23f", "#fff6ee", "#b876d9")


@dataclass(frozen=True)
class Piece:
    name: str
    draw: Callable[[Model], None]
    sidecar: dict[str, Any]


@dataclass
class Kit:
    pieces: list[Piece] = field(default_factory=list)

    def piece(
        self, tags: str, looks: Mapping[str, Any] | None = None, **properties: Any
    ) -> Callable[[Callable[..., None]], None]:
        """Declares what a function draws, once for each of `looks`, whose name is one more tag.

        The function's docstring is the description that searches read. With `set=True` a look is a set, and a building
        takes all its pieces from one.
        """

        def declare(draw: Callable[..., None]) -> None:
            name = draw.__name__.replace("_", "-")
            sidecar = {"description": draw.__doc__, "tags": tags.split(), "pivot": "keep", "properties": properties}
            if not looks:
                self.pieces.append(Piece(name, draw, sidecar))
            for look, paint in (looks or {}).items():
                tagged = sidecar | {"tags": [*tags.split(), look]}
                if properties.get("set"):
                    tagged["properties"] = properties | {"set": look}
                self.pieces.append(Piece(f"{name}-{look}", partial(draw, paint=paint), tagged))

        return declare


def legs(model: Model, x: float, z: float, height: float, colour: str, thick: float = 0.06) -> None:
    """Four posts, at ±`x` and ±`z`."""
    for across, along in product((-x, x), (-z, z)):
        model.add(box((across, 0, along), (thick, height, thick)), colour, foot=0.7)


def disc(centre: Point, radius: float, sides: int = 12) -> Triangles:
    """A round face that is seen from +Z."""
    turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rim = np.column_stack((np.cos(turns), np.sin(turns), np.zeros(sides))) * radius + centre
    return np.array([(rim[0], rim[index], rim[index + 1]) for index in range(1, sides - 1)])


def prism(profile: list[tuple[float, float]], left: float, right: float) -> Triangles:
    """A convex outline of `(z, y)`, drawn out along X."""
    return hull([(x, y, z) for x in (left, right) for z, y in profile])


def pick(model: Model, colours: tuple[str, ...]) -> str:
    return colours[model.chance.integers(len(colours))]
