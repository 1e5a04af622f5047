"""Navmeshes as rows of words, in the order of the records in scene/behaviour/library/navigation/navmesh.py."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import shapely

from ...assets.arrays import Array
from ...engine.pack.bytecode import ONE
from ...specs.layout_rules import Agent
from .navmesh import Link, Navmesh

_STEEPEST = 16.0  # A sliver over a step is steeper, and its corners' heights then bound it.
_DETOUR = 1.5  # Metres that a walker would rather walk than drop or jump.
_PER_CELL = 2  # Triangles, on average.


class Tables:
    """Those of all agents, end to end. A gate's row starts with its number, in place of its actor."""

    def __init__(self) -> None:
        self._rows: dict[str, list[Sequence[int]]] = defaultdict(list)

    def arrays(self) -> dict[str, Array]:
        rows = self._rows | {"cells": [*self._rows["cells"], [len(self._rows["listed"])]]}
        names = ("agents", "sides", "triangles", "links", "link points", "cells", "listed", "areas", "passages")
        return {name: np.array(rows.get(name, ()), "<i4") for name in (*names, "gates", "gated")}

    def add(self, mesh: Navmesh, agent: Agent) -> None:
        triangle, area, link = (len(self._rows[name]) for name in ("triangles", "areas", "links"))
        corners = np.rint(mesh.triangles * ONE) / ONE
        self._add_grid(corners, agent, triangle)
        ways = (np.roll(corners, -1, axis=1) - corners).reshape(-1, 3)[:, ::2]
        inward = ways[:, ::-1] * [1, -1] / np.maximum(np.hypot(*ways.T), 1e-12)[:, None]
        twins = np.where(mesh.twins < 0, -1, mesh.twins + 3 * triangle)
        self._extend("sides", _fixed(corners.reshape(-1, 3)[:, [0, 2, 1]]), _fixed(inward), twins)
        firsts = link + np.searchsorted([each.start for each in mesh.links], np.arange(len(corners) + 1))
        self._extend("triangles", mesh.areas + area, _fixed(_slopes(corners)), firsts[:-1], firsts[1:], mesh.is_rough)
        for each in mesh.links:
            points = self._span("link points", _fixed(each.path).tolist())
            ends = each.start + triangle, each.end + triangle, each.area + area
            self._rows["links"].append([*ends, points[0], points[1] - 1, *_fixed(_flight(each)).tolist()])
        onward, shut = defaultdict(list), defaultdict(list)
        for start, end in mesh.passages():
            onward[start].append([end + area])
        for number, gates in enumerate(mesh.gates):
            self._rows["areas"].append(self._span("passages", onward[number]))
            for gate in gates:
                shut[gate].append([number + area])
        for gate in sorted(shut):
            self._rows["gates"].append([gate, *_fixed(mesh.probes[gate]).ravel(), *self._span("gated", shut[gate])])

    def _add_grid(self, corners: Array, agent: Agent, first: int) -> None:
        plan = corners[:, :, ::2]
        low, size = plan.min(axis=(0, 1)), np.ptp(plan, axis=(0, 1))
        cell = math.ceil(4 * max(0.5, math.sqrt(size.prod() * _PER_CELL / len(plan)), size.max() / len(plan))) / 4
        columns, rows = (size // cell).astype(int) + 1
        z, x = np.divmod(np.arange(rows * columns), columns)
        x, z = low[0] + x * cell, low[1] + z * cell
        cells, found = shapely.STRtree(np.asarray(shapely.polygons(plan))).query(
            shapely.box(x, z, x + cell, z + cell), "intersects"
        )
        order = np.lexsort((found, cells))
        figures = _fixed([agent.radius, agent.height, agent.step, *low, cell]).tolist()
        self._rows["agents"].append([*figures, columns, rows, len(self._rows["cells"])])
        self._extend("cells", len(self._rows["listed"]) + np.searchsorted(cells[order], np.arange(rows * columns)))
        self._extend("listed", found[order] + first)

    def _extend(self, name: str, *columns: Array) -> None:
        self._rows[name] += np.column_stack(columns).tolist()

    def _span(self, name: str, rows: Iterable[Sequence[int]]) -> list[int]:
        first = len(self._rows[name])
        self._rows[name] += rows
        return [first, len(self._rows[name])]


def _fixed(numbers: Array | Sequence[float]) -> Array:
    return np.rint(np.asarray(numbers) * ONE).astype(np.int64)


def _slopes(corners: Array) -> Array:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return (-normals[:, ::2] / np.maximum(normals[:, 1:2], 1e-12)).clip(-_STEEPEST, _STEEPEST)


def _flight(link: Link) -> list[float]:
    """Its cost, its apex, and a jump's speed in plan."""
    steps, apex = np.diff(link.path, axis=0), link.path[:, 1].max()
    run, seconds = np.hypot(*steps[:, ::2].T).sum(), np.sqrt(2 * (apex - link.path[[0, -1], 1])).sum()
    cost = run + abs(link.path[-1, 1] - link.path[0, 1]) + _DETOUR
    return [cost, apex, run / max(seconds, 0.5) if link.is_jump else 0]
