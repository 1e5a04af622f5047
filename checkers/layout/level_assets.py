"""Assets that are really levels. A layout's agent keeps to its room's flat floor, so its routes would be wrong."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from ...assets.arrays import Array
from ...geometry.meshes.soup import normals_of
from ...report.diagnostic import Diagnostic
from ...specs.layout_rules import Agent, Rules
from .plane import Point3, Shape, metres, tidied
from .rooms import Room
from .rules import NEEDS_LEVEL
from .survey import Survey
from .world import FLOOR_COVERING, Body, World

_CELLS_IN_RADIUS = 4.5
_MOST_CELLS = 40_000  # Of one survey. A larger model is surveyed coarsely, and then closely where it has steps.
_WINDOW = 100  # Cells along a side of a close survey.
_SKEW = math.radians(20)  # So that no row of samples runs along a ledge that is too narrow for a foot.
_LARGEST_FLOORS = 4
_GROUND = 10.0  # Square metres. Less than this, with no `embed`, is furniture that has sunk by mistake.


class Sign(NamedTuple):
    """Of a level."""

    kind: str
    words: str
    at: Point3


def level_faults(world: World, rules: Rules) -> Iterator[Diagnostic]:
    """If the layout asks for any route or stance."""
    slots = (slot for body in world.listed for slot in body.spec.slots)
    if not any(rules.covers(asked.agents) for asked in (*world.layout.pathways, *slots)):
        return
    furniture: set[tuple[object, ...]] = set()
    agent = rules.agent
    for body, outline in zip(world.listed, world.footprints, strict=True):
        if not (body.model and body.spec.solid) or outline.area < math.pi * agent.radius**2:
            continue
        for room in (room for room in world.house.rooms_near(outline) if body.bottom < room.y + agent.height):
            key = body.model, _pose(body, room), body.spec.embed
            if key in furniture:
                continue
            if sign := next(_Site(world, body, room, agent).signs(outline), None):
                yield _fault(body, room, rules, sign)
                break
            if outline.area <= _GROUND and room.floor.covers(outline):  # So are its copies.
                furniture.add(key)


def _pose(body: Body, room: Room) -> bytes:
    """It is the same wherever the body stands on a floor, and whichever way it faces."""
    rows = np.array(body.matrix).reshape(3, 4)
    plan = rows[::2, :3]
    return (np.round([*(plan.T @ plan).flat, *rows[1, :3], rows[1, 3] - room.y], 6) + 0.0).tobytes()


def _fault(body: Body, room: Room, rules: Rules, sign: Sign) -> Diagnostic:
    where = ", ".join(f"{round(value, 1) + 0.0:g}" for value in sign.at)
    return NEEDS_LEVEL.at(
        body.spec.place,
        f"`{body.name}` needs `kind: level`: near [{where}] {sign.words}, and in a layout {rules.name} keeps to the "
        f"flat floor of `{room.name}`",
        subjects=[body.name, room.name],
        data={"reason": sign.kind, "agent": rules.name, "at": tidied(sign.at)},
        help="Make the model the `geometry` of a `kind: level`. If it is only an obstacle, give it a `size`.",
    )


class _Site:
    """A body, with its room's floor at height 0, and turned so that a grid lies askew to it."""

    def __init__(self, world: World, body: Body, room: Room, agent: Agent) -> None:
        self.world, self.body, self.room, self.agent = world, body, room, agent
        angle = math.atan2(body.matrix[8], body.matrix[0]) + _SKEW
        cos, sin = math.cos(angle), math.sin(angle)
        self.axes, self.origin = np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]), np.array([0, room.y, 0])
        self.triangles = (body.triangles - self.origin) @ self.axes
        self.lows, self.highs = self.triangles.min(axis=1), self.triangles.max(axis=1)
        normals = normals_of(self.triangles)
        self.is_gentle = np.abs(normals[:, 1]) > np.linalg.norm(normals, axis=1) * math.cos(math.radians(agent.slope))
        self.cell = agent.radius / _CELLS_IN_RADIUS

    def signs(self, outline: Shape) -> Iterator[Sign]:
        body, room, step = self.body, self.room, self.agent.step
        margin = 2 * self.agent.radius
        low, high = self.lows.min(axis=0) - margin, self.highs.max(axis=0) + margin
        cell = max(self.cell, math.sqrt((high - low)[::2].prod() / _MOST_CELLS))
        treads, above = self._between(min(FLOOR_COVERING, step / 2), step), self._between(step, 2 * step + self.cell)
        if treads.any() and above.any():
            for window in [(low, high)] if cell == self.cell else self._windows(treads, above):
                survey = self._survey(*window, self.cell, has_floor=True)
                for at in self._places(survey, window[0], survey.climbs_past(step)):
                    yield Sign("climb", f"it has floors to walk up onto, higher than a step of {metres(step)}", at)
        is_rug = body.bottom >= room.y - FLOOR_COVERING and body.top <= room.y + FLOOR_COVERING + 1e-6
        if room.y == self.world.room_of(body).y and not is_rug and (outline.area > _GROUND or body.spec.embed):
            survey = self._survey(low, high, cell, has_floor=False)
            yield from self._sunken_floors(survey, low)
            yield from self._holes(survey, low)
            points = [at for home, at in self.world.house.points.values() if home is room]
            if outline.area > room.floor.area / 2 or outline.intersects(shapely.MultiPoint(points)):
                yield from self._raised_ground(survey, low)

    def _between(self, low: float, high: float) -> Array:
        return self.is_gentle & (self.highs[:, 1] > low + 1e-4) & (self.lows[:, 1] <= high + 1e-4)

    def _windows(self, *kinds: Array) -> Iterator[tuple[Array, Array]]:
        """Overlapping squares, wherever there are triangles of every kind."""
        side = _WINDOW * self.cell
        tiles = []
        for kind in kinds:
            spans = (
                np.concatenate([self.lows[kind, ::2] - self.cell, self.highs[kind, ::2] + self.cell], axis=1) // side
            )
            spans = np.unique(spans.astype(int), axis=0).tolist()
            tiles.append({(x, z) for x0, z0, x1, z1 in spans for x in range(x0, x1 + 1) for z in range(z0, z1 + 1)})
        for x, z in sorted(set.intersection(*tiles)):
            corner = np.array([x, 0, z]) * side
            yield corner - 4 * self.agent.radius, corner + side + 4 * self.agent.radius

    def _survey(self, low: Array, high: Array, cell: float, has_floor: bool) -> Survey:
        is_near = ((self.highs >= low) & (self.lows <= high))[:, ::2].all(axis=1)
        rows, columns = np.ceil((high - low)[::2] / cell).astype(int).tolist()
        return Survey(self.triangles[is_near] - low * (1, 0, 1), self.agent, cell, (rows, columns), has_floor)

    def _in_room(self, survey: Survey, corner: Array, cells: Array, heights: Array | float) -> Array:
        """In world space."""
        points = np.insert(survey.plan_of(cells) + corner[::2], 1, heights, axis=1) @ self.axes.T + self.origin
        return points[shapely.contains_xy(self.room.floor, points[:, 0], points[:, 2])]

    def _places(self, survey: Survey, corner: Array, samples: Array) -> list[Point3]:
        """One of the samples, if any is in the room."""
        return _middle(self._in_room(survey, corner, survey.cells[samples], survey.heights[samples]))

    def _is_meant(self, survey: Survey, samples: Array) -> bool:
        return self.body.spec.embed > 0 or samples.sum() * survey.cell**2 > _GROUND

    def _sunken_floors(self, survey: Survey, corner: Array) -> Iterator[Sign]:
        """But for those that the model itself covers at the room's floor."""
        (cells, heights), step = survey.hits, self.agent.step
        is_open = ~survey.grid(cells[np.abs(heights) <= step + 1e-4]).flat[survey.cells]
        sunken = is_open & (survey.heights < -step - 1e-4)
        if self._is_meant(survey, sunken):
            for at in self._places(survey, corner, survey.standing(sunken)):
                yield Sign("below", f"it has a floor {metres(round(self.room.y - at[1], 2))} below the room's", at)

    def _holes(self, survey: Survey, corner: Array) -> Iterator[Sign]:
        """In ground that takes the place of the room's floor. What lies on that floor may have any shape."""
        (cells, heights), agent = survey.hits, self.agent
        is_ground = (survey.heights >= -agent.step) & (survey.heights <= 1e-3)
        if not (survey.standing(is_ground).any() and self._is_meant(survey, is_ground)):
            return
        void = ~survey.grid(cells[(heights >= -agent.step) & (heights < agent.height)])
        ground = survey.cells[is_ground]
        brinks = np.flatnonzero(~_grown(~void) & _grown(_grown(survey.grid(ground))))
        extent = shapely.convex_hull(shapely.multipoints(survey.plan_of(ground)))
        brinks = brinks[shapely.contains_xy(extent, *survey.plan_of(brinks).T)]
        for at in _middle(self._in_room(survey, corner, brinks, 0.0)):
            yield Sign("hole", "its ground has a hole", at)

    def _raised_ground(self, survey: Survey, corner: Array) -> Iterator[Sign]:
        """A whole level that stands too high in its room: one of its largest flat floors leads to another height."""
        flat = survey.heights[survey.standing() & (survey.grades < 0.1) & (survey.heights > self.agent.step)]
        heights, counts = np.unique(flat.round(1), return_counts=True)
        beyond = self.agent.step + 0.05  # With what rounding took from a height.
        for ground in heights[np.argsort(-counts, kind="stable")[:_LARGEST_FLOORS]]:
            leaving = survey.climbs_past(ground + beyond) | survey.climbs_past(ground - beyond)
            for at in self._places(survey, corner, leaving):
                yield Sign("above", "it has floors at several heights, which lead to each other", at)


def _grown(grid: Array) -> Array:
    padded = np.pad(grid, 1)
    return grid | padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:]


def _middle(points: Array) -> list[Point3]:
    return [tuple(points[len(points) // 2].round(3).tolist())] if len(points) else []
