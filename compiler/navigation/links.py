"""Chooses the drops and jumps that walkers take: enough to go wherever the level check says, and by a short way."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...assets.arrays import Array
from ...scene.level.ground import Ground
from ...scene.level.moves import Move, Moves

_SPACING = 3.0  # Metres along a rim between the links that leave it.


def links_of(ground: Ground, *, has_gates: bool) -> list[Move]:
    """With gates, a way round may be shut, so no pair of floors is left to one."""
    moves = Moves(ground)
    links = [move for place in _rim_places(ground) for move in moves.over(*place)]
    onward: dict[int, set[int]] = defaultdict(set)
    for move in links:
        onward[move.start.region].add(move.end.region)
    pairs = [(start, end) for start in range(ground.count) for end in moves.neighbours(start)]
    for search in (moves.glance, moves.between):
        for start, end in pairs:
            is_spare = search == moves.between and not has_gates and _leads(onward, start, end)
            if end not in onward[start] and not is_spare and (move := search(start, end)):
                onward[start].add(end)
                links.append(move)
    return links


def _leads(onward: dict[int, set[int]], start: int, end: int) -> bool:
    seen, pending = {start}, [start]
    for region in pending:
        if end in onward[region]:
            return True
        pending += onward[region] - seen
        seen |= onward[region]
    return False


def _rim_places(ground: Ground) -> Iterator[tuple[Array, Array, int]]:
    """A point, the way out and the region: for each quarter of the compass, one in each cube of the spacing."""
    rim, agent = ground.rim, ground.agent
    if not (agent.drop or agent.jump_height):
        return
    lengths, taken = np.linalg.norm(rim.ends - rim.starts, axis=1), set()
    for side in np.argsort(-lengths, kind="stable")[: (lengths > agent.radius / 2).sum()]:
        count, region, outward = int(lengths[side] / _SPACING) + 1, int(rim.regions[side]), rim.outward[side]
        quarter = round(np.arctan2(*outward) / (np.pi / 2)) % 4
        for share in (np.arange(count) + 0.5) / count:
            point = rim.starts[side] + share * (rim.ends[side] - rim.starts[side])
            if (key := (region, quarter, *(point // _SPACING).tolist())) not in taken:
                taken.add(key)
                yield point, outward, region
