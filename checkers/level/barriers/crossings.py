"""Straight lines off the floor and back onto it: up a step or a slope, under something low, or through a wall."""

from typing import NamedTuple

import numpy as np

from ....assets.arrays import Array
from ....scene.level.columns import cross
from ....scene.level.ground import Edge
from ....scene.level.walking.arrays import dot
from ....specs.layout_rules import Agent
from .obstacle import HAIR, WALL, drop_cost, pace, rise_cost, room_cost, slope_cost
from .outline import Outline
from .pockets import Pockets
from .segments import PLAN, best_of_each, boxes, level

INSET = 0.075  # A line starts and ends this many paces onto the floor.


class Lines(NamedTuple):
    """One-way links between places. A cost is a guess until the line is measured, and should not be too high."""

    places: Array  # (n, 2)
    ends: Array  # (n, 2, 3)
    costs: Array
    owners: Array  # Of what is first in the way.


def joined(*lines: Lines) -> Lines:
    return Lines(*map(np.concatenate, zip(*lines, strict=True)))


def both_ways(lines: Lines, costs_back: Array | None = None) -> Lines:
    costs = lines.costs if costs_back is None else costs_back
    return joined(lines, Lines(lines.places[:, ::-1], lines.ends[:, ::-1], costs, lines.owners))


def crossings(pockets: Pockets, agent: Agent) -> Lines:
    """The likeliest few between each pair of places."""
    segments, shares, widths = pockets.stretches()
    segments, shares, widths = (each[widths > 0.005] for each in (segments, shares, widths))
    falls = pockets.outline.kinds[segments] == Edge.FALL
    # A parapet that is a sheet has no top to go down from.
    brinks = falls | (
        (pockets.outline.kinds[segments] == Edge.WALL) & (pockets.outline.amounts[segments] < agent.height)
    )
    (rows, over), (more, down) = (
        _over(pockets, agent, segments[~falls], shares[~falls]),
        _down(pockets, agent, segments[brinks], shares[brinks]),
    )
    lines, widths = joined(over, down), np.concatenate([widths[~falls][rows], widths[brinks][more]])
    rows = np.flatnonzero(lines.places[:, 0] != lines.places[:, 1])
    pairs = lines.places[rows] @ [pockets.count, 1]
    # Different nodes give different ways, and one of them may prove to be blocked.
    keys = np.round(lines.costs[rows], 3), -widths[rows]
    chosen = best_of_each(pairs * len(pockets.ground.solids.names) + lines.owners[rows], *keys, most=3)
    chosen = chosen[best_of_each(pairs[chosen], *(key[chosen] for key in keys), most=12)]
    return Lines(*(each[rows[chosen]] for each in lines))


def _over(pockets: Pockets, agent: Agent, segments: Array, shares: Array) -> tuple[Array, Lines]:
    outline = pockets.outline
    rows, far, far_shares = _hits(outline, segments, shares)
    near, shares = segments[rows], shares[rows]
    inset = level(outline.outward[near] * INSET * pace(agent))
    ends = np.stack([outline.at(near, shares) - inset, outline.at(far, far_shares) + inset], axis=1)
    places = np.stack([pockets.place_at(near, shares), pockets.place_at(far, far_shares)], axis=1)
    rises = ends[:, 1, 1] - ends[:, 0, 1]
    is_wall, is_steep = outline.kinds[near] == Edge.WALL, outline.kinds[near] == Edge.STEEP
    cost = _entry_cost(outline, agent, near)
    up = np.where(is_wall, np.maximum(np.minimum(cost, WALL), rise_cost(agent, rises)), cost)
    up = np.where(is_steep, np.minimum(up, rise_cost(agent, np.abs(rises))), up)
    up = np.maximum(up, np.minimum(WALL, _entry_cost(outline, agent, far)))
    falls = outline.kinds[far] == Edge.FALL
    down = np.where(is_steep, np.minimum(cost, drop_cost(agent, rises)), drop_cost(agent, rises))
    down = np.where(falls & (is_wall | is_steep), down, up)
    owners = outline.owners[near]
    return np.tile(rows, 2), both_ways(Lines(places, ends, up, owners), down)


def _entry_cost(outline: Outline, agent: Agent, segments: Array) -> Array:
    kinds, amounts = outline.kinds[segments], np.minimum(outline.amounts[segments], 1e6)
    # An arch may be much higher beside the place where its border was measured.
    costs = [rise_cost(agent, amounts), room_cost(amounts, agent.height) / 4, slope_cost(agent, amounts)]
    return np.select([kinds == Edge.WALL, kinds == Edge.LOW, kinds == Edge.STEEP], costs)


def _hits(outline: Outline, segments: Array, shares: Array) -> tuple[Array, Array, Array]:
    """Where a ray straight out from each first meets floor on its own level, and floor above it.

    Returns the rays, the segments that they meet, and how far along those.
    """
    agent, origins, directions = outline.agent, outline.at(segments, shares), outline.outward[segments]
    rays, since = np.arange(len(segments)), -INSET * pace(agent)
    found = [(rays[:0], rays[:0], shares[:0])]
    for until in pace(agent) * np.array([1, 4, 12, 30, 75]):
        first, last = (origins[rays] + level(directions[rays] * each) for each in (since, until))
        rows, far = outline.index.touching(*boxes(first, last, 0, np.inf))
        rows = rays[rows]
        is_entered = dot(directions[rows], outline.outward[far]) < -0.2
        rows, far = rows[is_entered], far[is_entered]
        offsets, runs = (outline.starts[far] - origins[rows])[:, PLAN], outline.runs[far]
        turns = cross(directions[rows], runs)
        distances, far_shares = cross(offsets, runs) / turns, cross(offsets, directions[rows]) / turns
        is_hit = (distances >= since) & (distances < until) & (np.abs(far_shares - 0.5) <= 0.5 + HAIR)
        rows, far, distances, far_shares = rows[is_hit], far[is_hit], distances[is_hit], far_shares[is_hit].clip(0, 1)
        rises, kinds = outline.at(far, far_shares)[:, 1] - origins[rows, 1], outline.kinds[segments[rows]]
        is_steep, falls = kinds == Edge.STEEP, outline.kinds[far] == Edge.FALL
        # What is low may lie over stairs, which have a step for each tread.
        is_level = outline.is_one_floor(rises, np.where(kinds == Edge.WALL, 0, np.minimum(distances, agent.height)))
        is_level |= (kinds == Edge.LOW) & (outline.kinds[far] == Edge.LOW) & outline.is_one_floor(rises, distances)
        is_above = ~is_level & (rises > 0) & (falls | (is_steep & (outline.kinds[far] == Edge.STEEP)))
        is_above &= (kinds != Edge.LOW) & (is_steep | (distances < agent.radius + rises))
        for wanted in np.flatnonzero(is_level), np.flatnonzero(is_above):
            best = wanted[best_of_each(rows[wanted], distances[wanted] + np.abs(rises[wanted]))]
            found.append((rows[best], far[best], far_shares[best]))
        rays, since = rays[~np.isin(rays, rows[is_level | (is_above & is_steep)])], until
        if until > 10 * pace(agent):
            rays = rays[outline.kinds[segments[rays]] != Edge.WALL]
    rows, far, far_shares = map(np.concatenate, zip(*found, strict=True))
    return rows, far, far_shares


def _down(pockets: Pockets, agent: Agent, segments: Array, shares: Array) -> tuple[Array, Lines]:
    """Off an edge to the standing place below it, and back up. Under a balcony, a ray meets no border."""
    outline = pockets.outline
    edges, outward = outline.at(segments, shares), level(outline.outward[segments])
    below = edges + outward * (agent.radius + INSET * pace(agent))
    regions, below[:, 1] = pockets.ground.regions_at(below, 1e4, 0)
    is_lower = (outline.kinds[segments] == Edge.FALL) | (below[:, 1] < edges[:, 1] - agent.step)
    rows = np.flatnonzero((regions >= 0) & is_lower)
    places = np.stack([pockets.place_at(segments, shares), regions], axis=1)[rows]
    ends, owners = (
        np.stack([edges - outward * INSET * pace(agent), below], axis=1)[rows],
        outline.owners[segments[rows]],
    )
    depths = ends[:, 0, 1] - ends[:, 1, 1]
    down = Lines(
        places, ends, np.maximum(drop_cost(agent, depths), _entry_cost(outline, agent, segments[rows])), owners
    )
    return np.tile(rows, 2), both_ways(down, rise_cost(agent, depths))
