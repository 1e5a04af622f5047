"""Proof that an object fits its room nowhere, however it is turned."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ....report.diagnostic import Diagnostic
from ..house import Space
from ..plane import Piece, Shape, hulls, metres, points_of
from ..rules import OUT_OF_BOUNDS
from ..world import Body
from .offsets import MOST_PIECES, inside
from .trials import Trial, Workshop

_FINEST = 0.001  # Metres. An object that misses by less is left to the search.
_MOST_TURNS = 400


class Oversize(NamedTuple):
    name: str
    cause: str
    fault: Diagnostic


def oversized(shop: Workshop, start: Trial) -> Iterator[Oversize]:
    world, tolerance = shop.world, min(rules.tolerance for rules in shop.agents)
    faults = (fault.diagnostic for fault in start.faults.values())
    outside = {fault.subjects[0]: fault for fault in faults if fault.code == OUT_OF_BOUNDS.code}
    for name in (name for name in outside if name in shop.movable):
        body = world.bodies[name]
        room, leeway = world.room_of(body), max(tolerance, body.spec.embed) + _FINEST
        has_home = any(node.name in world.house.rooms for node in world.lineage(name))
        spaces = dict.fromkeys([world.house.spaces[room], *(() if has_home else world.house.spaces.values())])
        if all(_is_too_tall(body, space, leeway) or _is_too_wide(body, space.floor, leeway) for space in spaces):
            space = world.house.spaces[room]
            if _is_too_tall(body, space, leeway):
                cause = f"is {metres(body.top - body.bottom)} tall, and `{room.name}` is {metres(_height(space))} high"
            else:
                cause = f"is {_size(body.outline)} in plan, and fits `{room.name}` at no angle"
            others = ", nor does it fit another room" if len(spaces) > 1 else ""
            yield Oversize(name, f"`{name}` {cause}{others}", outside[name])


def _height(space: Space) -> float:
    return max(room.ceiling - room.y for room in space.rooms)


def _is_too_tall(body: Body, space: Space, leeway: float) -> bool:
    return body.top - body.bottom > _height(space) + 2 * leeway


def _is_too_wide(body: Body, floor: Shape, leeway: float) -> bool:
    """An intricate model is tried by its hull in the floor's hull, and then by its largest pieces."""
    pieces = body.pieces(-math.inf, math.inf)
    if len(pieces) > MOST_PIECES:
        if not _may_fit([points_of(body.outline.convex_hull)], floor.convex_hull, leeway):
            return True
        pieces = [pieces[index] for index in np.argsort(-shapely.area(hulls(pieces)), kind="stable")[:MOST_PIECES]]
    return not _may_fit(pieces, floor, leeway)


def _may_fit(pieces: Sequence[Piece], floor: Shape, leeway: float) -> bool:
    """One angle stands for a range of them, on a floor that is wider by as far as a corner moves in that range."""
    corners = [np.array(piece) @ (1, 1j) for piece in pieces]
    middle = np.concatenate(corners).mean()
    radius = float(np.abs(np.concatenate(corners) - middle).max())
    ranges = [(0.0, math.pi)]  # The middle of each, and half its width.
    for _ in range(_MOST_TURNS):
        angle, half = ranges.pop()
        turned = [[(at.real, at.imag) for at in (piece - middle) * np.exp(1j * angle)] for piece in corners]
        if not inside(floor.buffer(leeway + radius * half, join_style="mitre"), turned).is_empty:
            if radius * half < _FINEST:
                return True
            ranges += [(angle - half / 2, half / 2), (angle + half / 2, half / 2)]
        elif not ranges:
            return False
    return True


def _size(outline: Shape) -> str:
    corners = points_of(shapely.oriented_envelope(outline))
    sides = sorted(map(math.dist, corners, corners[1:3]), reverse=True)
    return " by ".join(map(metres, sides))
