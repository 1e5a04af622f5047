"""From a `particles` node to a sprite that stands for all that it gives off."""

import math
from typing import Any

import numpy as np

from ..assets.arrays import Picture
from ..engine.pack.particles import LOOK
from ..engine.pack.sprites import IN_WORLD, Ink
from ..mir.model import Module, Node
from ..mir.ops import attr
from ..mir.ops.particles import MOST_PARTICLES, SHAPES
from .rules import INVALID, TOO_LARGE
from .sprites import Emitter, Sprite, sheet_of

_BURSTS_AT_ONCE = 4
_FADING = ((1, 1, 1, 1), (1, 1, 1, 0))
# The ink of each form, and the `rect` that it takes.
_FORMS = {"soft": (Ink.SOFT, 0), "star": (Ink.STAR, 0), "square": (Ink.PLAIN, 0), "disc": (Ink.ROUNDED, 0.5)}


def particles_of(module: Module, node: Node, slot: int, picture: Picture | None) -> Sprite:
    """Its image is one piece of the atlas, and the shader cuts the frames. Its rectangle is about how far they go."""
    if not (attr(node, "rate") or attr(node, "burst")):
        advice = "Give it a `rate`, to run all the time, or a `burst`, for behaviour to set off."
        raise INVALID.error(module.place(node.id), f"`{node.id}` gives off nothing", subjects=[node.id], help=advice)
    sheet, look = picture and sheet_of(module, node, picture), _look(node)
    life = float(look["life"][1])
    emitter = Emitter(look.tobytes(), _most(module, node, life), attr(node, "blend") == "add", node)
    seconds = min(life, 1 / max(float(look["drag"]), 1e-9))
    flown = seconds * max(float(abs(look["speed"]).max()), life * float(abs(look["gravity"]).max()) / 2)
    reach = float(look["extent"].max() + look["sizes"].max()) + flown
    whole = sheet and sheet._replace(grid=(1, 1))
    return Sprite(node.id, slot, IN_WORLD, (-reach, -reach), (2 * reach, 2 * reach), (), whole, emitter=emitter)


def _most(module: Module, node: Node, life: float) -> int:
    steady, burst = math.ceil(attr(node, "rate") * life - 1e-3), attr(node, "burst") or 0
    most = max(1, attr(node, "most") or steady + min(_BURSTS_AT_ONCE * burst, max(burst, MOST_PARTICLES - steady)))
    if most > MOST_PARTICLES:
        message = f"`{node.id}` keeps {most:,} particles alive, and the most is {MOST_PARTICLES:,}"
        advice = "Lower its `rate`, or shorten its `life`."
        raise TOO_LARGE.error(module.place(node.id, "attrs", "rate"), message, subjects=[node.id], help=advice)
    if most < (needed := max(steady, burst)):
        message = f"`{node.id}` has room for {most:,} particles, and its `{'burst' if burst > steady else 'rate'}`"
        place, advice = module.place(node.id, "attrs", "most"), "Raise `most`, or remove it."
        raise INVALID.error(place, f"{message} needs {needed:,}", subjects=[node.id], help=advice)
    return most


def _look(node: Node) -> Any:
    """A row of `LOOK`. The compiler adds where its image lies."""
    look: Any = np.zeros((), LOOK)
    for name in ("drag", "stretch", "size_variation", "speed", "life"):
        look[name] = attr(node, name)
    for name in ("angle", "spin", "tumble"):
        look[name] = np.radians(attr(node, name))
    spread, gravity, shape = (attr(node, name) for name in ("spread", "gravity", "shape"))
    look["spread"] = np.radians(spread if isinstance(spread, tuple) else (0, spread))
    look["gravity"] = gravity if isinstance(gravity, tuple) else (0, -gravity, 0)
    look["shape"], look["extent"] = SHAPES.index(shape), np.multiply(attr(node, "extent"), (shape != "point") / 2)
    axis = np.divide(attr(node, "direction"), math.hypot(*attr(node, "direction")))
    side = np.cross(axis, (0, 0, 1) if abs(axis[2]) < 0.9 else (0, 1, 0))
    look["axis"], look["side"] = axis, side / math.hypot(*side)
    sizes = np.ravel(attr(node, "size"))
    colors, palette = _colors(attr(node, "color") or _FADING), _colors(attr(node, "palette") or (1, 1, 1))
    for name, keys in (("sizes", sizes), ("colors", colors), ("palette", palette)):
        look[name][: len(keys)] = keys
    look["counts"] = len(sizes), len(colors), len(palette)
    look["ink"], radius = _FORMS[attr(node, "form")]
    look["rect"], look["grid"], look["aspect"] = (radius, 0, 1, 1), attr(node, "frames"), 1
    return look


def _colors(stated: Any) -> list[tuple[float, ...]]:
    return [(*color, 1)[:4] for color in (stated if isinstance(stated[0], tuple) else [stated])]
