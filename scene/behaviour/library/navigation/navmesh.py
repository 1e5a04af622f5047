"""The baked floors: where a point is on them, and which of their areas lead to which. compiler/navigation/ fills them.

A point in plan is a `Vec2` of x and z. Side `3 * n + k` starts at corner `k` of triangle `n`, which is on its left.
"""

from magicengine.script import *

from ..collision.solids import sweep

NOWHERE = 30000.0
_BELOW, _ABOVE = (
    0.5,
    2.0,
)  # How much a floor's height counts against it. A point is over its floor more often than under.
_LAST_RESORT = 1000.0  # What counts against a floor under a shut gate.
_PROBE_EVERY = 6  # Steps.


@dataclass
class Side:
    at: Vec2
    y: float
    inward: Vec2  # Of length 1.
    twin: int  # The side that runs back along it, or -1 on the rim.


@dataclass
class Triangle:
    area: int
    slope: Vec2
    first_link: int
    end_link: int
    is_rough: bool  # The true floor is off its plane, as stairs are.


@dataclass
class Link:
    start: int  # Triangles.
    end: int
    area: int
    first_point: int
    last_point: int
    cost: float
    apex: float
    across: float  # A jump's speed in plan if gravity were 1, or 0 for a drop.


@dataclass
class Area:
    first_passage: int
    end_passage: int


@dataclass
class Gate:
    """It is shut while its actor is met by either of two short rays."""

    actor: Actor
    low_start: Vec3
    low_end: Vec3
    high_start: Vec3
    high_end: Vec3
    first_area: int
    end_area: int


@dataclass
class Navmesh:
    """One agent's. Each cell of its grid lists the triangles that touch it."""

    radius: float
    height: float
    step: float
    origin: Vec2
    cell: float
    columns: int
    rows: int
    first_cell: int


@dataclass
class Place:
    triangle: int  # -1 for none.
    point: Vec3


navmeshes: list[Navmesh] = table("navmesh agents")
sides: list[Side] = table("navmesh sides")
triangles: list[Triangle] = table("navmesh triangles")
links: list[Link] = table("navmesh links")
link_points: list[Vec3] = table("navmesh link points")
cells: list[int] = table("navmesh cells")  # Where each starts in `listed`.
listed: list[int] = table("navmesh listed")
areas: list[Area] = table("navmesh areas")
passages: list[int] = table("navmesh passages")
gates: list[Gate] = table("navmesh gates")
gated: list[int] = table("navmesh gated")

is_shut: list[bool] = scratch("navmesh is shut")  # By gate.
locks: list[int] = scratch("navmesh locks")  # By area: how many gates shut it.
flooded: list[int] = scratch("navmesh flooded")  # By area: the last flood that reached it.
pending: list[int] = scratch("navmesh pending")
floods = 0
flood_start = -1
looked_at = 0


def plan(point: Vec3) -> Vec2:
    return Vec2(point.x, point.z)


def leftward(way: Vec2, offset: Vec2) -> float:
    """How far `offset` is to the left of a `way` of length 1."""
    return offset.cross(way)


def depth_in(side: int, at: Vec2) -> float:
    """How far a point is from a side's line, toward its triangle."""
    return sides[side].inward.dot(at - sides[side].at)


def holds(triangle: int, at: Vec2) -> bool:
    first = 3 * triangle
    return depth_in(first, at) >= 0 and depth_in(first + 1, at) >= 0 and depth_in(first + 2, at) >= 0


def height_at(triangle: int, at: Vec2) -> float:
    first, slope = 3 * triangle, triangles[triangle].slope
    a = sides[first].y
    if slope.x == 0 and slope.y == 0:
        return a
    b, c = sides[first + 1].y, sides[first + 2].y
    return clamp(a + slope.dot(at - sides[first].at), min(a, min(b, c)), max(a, max(b, c)))


def nearest_in(triangle: int, at: Vec2) -> Vec2:
    best, least = at, NOWHERE
    for corner in range(3):
        side = 3 * triangle + corner
        if depth_in(side, at) < 0:
            start, way = sides[side].at, Vec2(-sides[side].inward.y, sides[side].inward.x)
            length = way.dot(sides[3 * triangle + (corner + 1) % 3].at - start)
            point = start + way * clamp(way.dot(at - start), 0, length)
            distance = (point - at).length()
            if distance < least:
                best, least = point, distance
    return best


def nearest(mesh: int, point: Vec3, only_flooded: bool) -> Place:
    """It looks in ever wider rings of cells, until the next can hold nothing nearer."""
    global looked_at
    looked_at = 0
    grid, at = navmeshes[mesh], plan(point)
    extent = Vec2(grid.cell * grid.columns, grid.cell * grid.rows)
    inside = Vec2(clamp(at.x - grid.origin.x, 0, extent.x), clamp(at.y - grid.origin.y, 0, extent.y))
    outside = (grid.origin + inside - at).length()
    column, row = min(floor(inside.x / grid.cell), grid.columns - 1), min(floor(inside.y / grid.cell), grid.rows - 1)
    best, least = Place(-1, point), NOWHERE
    for ring in range(max(grid.columns, grid.rows)):
        for z in range(max(row - ring, 0), min(row + ring + 1, grid.rows)):
            x, stride = column - ring, 1 if abs(z - row) == ring else 2 * ring
            while x <= column + ring:
                if 0 <= x < grid.columns:
                    cell = grid.first_cell + z * grid.columns + x
                    looked_at += 1 + cells[cell + 1] - cells[cell]
                    for entry in range(cells[cell], cells[cell + 1]):
                        triangle = listed[entry]
                        if only_flooded and not is_flooded(triangle):
                            continue
                        near = nearest_in(triangle, at)
                        y = height_at(triangle, near)
                        rise = (y - point.y) * (_ABOVE if y > point.y else _BELOW)
                        distance = Vec3(near.x - at.x, rise, near.y - at.y).length()
                        if is_locked(triangle):
                            distance += _LAST_RESORT
                        if distance < least:
                            best, least = Place(triangle, Vec3(near.x, y, near.y)), distance
                x += stride
        low = inside - Vec2(column - ring, row - ring) * grid.cell
        searched = min(min(low.x, low.y), (2 * ring + 1) * grid.cell - max(low.x, low.y))
        if least <= Vec2(searched, outside).length():
            break
    return best


def effort_of_nearest() -> int:
    """The cells and triangles that it last looked at."""
    return looked_at


def may_enter(start: int, end: int) -> bool:
    """Of two areas. Whoever a gate has shut on may still walk out."""
    return start == end or locks[end] == 0


def flood(triangle: int) -> None:
    """Finds the areas that it leads to, for `is_flooded`."""
    global floods, flood_start
    if triangles[triangle].area == flood_start:
        return
    floods += 1
    flood_start = triangles[triangle].area
    pending[0] = flood_start
    flooded[flood_start] = floods
    count = 1
    while count > 0:
        count -= 1
        area = pending[count]
        for passage in range(areas[area].first_passage, areas[area].end_passage):
            onward = passages[passage]
            if flooded[onward] != floods and locks[onward] == 0:
                flooded[onward] = floods
                pending[count] = onward
                count += 1


def is_locked(triangle: int) -> bool:
    return locks[triangles[triangle].area] > 0


def is_flooded(triangle: int) -> bool:
    return flooded[triangles[triangle].area] == floods


def open_gates() -> None:
    global flood_start
    flood_start = -1
    for number in range(len(gates)):
        is_shut[number] = False
    for area in range(len(areas)):
        locks[area] = 0


def watch_gates(at_once: bool) -> bool:
    """Whether any has opened or shut. They take turns to be probed, unless it is to be `at_once`."""
    global flood_start
    has_changed = False
    for number in range(len(gates)):
        if not at_once and (number + steps) % _PROBE_EVERY != 0:
            continue
        gate = gates[number]
        shut = sweep(gate.low_start, gate.low_end, 0, gate.actor).found
        shut = shut or sweep(gate.high_start, gate.high_end, 0, gate.actor).found
        if shut != is_shut[number]:
            is_shut[number] = shut
            has_changed = True
            flood_start = -1
            for row in range(gate.first_area, gate.end_area):
                locks[gated[row]] += 1 if shut else -1
    return has_changed
