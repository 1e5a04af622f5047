"""A walker's corridor: the portals between it and its goal, as a stack with the next on top, and the way along them."""

from magicengine.script import *

from .navmesh import Place, depth_in, leftward, link_points, links, may_enter, plan, sides, triangles
from .search import before, beyond, visits

ROOM: int = given("corridor room")  # In portals.
_SPARE = 8  # For the way back from where it is pushed.
_ON = 0.001  # A point that is this near a portal has reached it.
_OVER = 0.0002  # A point that is no further than this over a side is still in its triangle.


@dataclass
class Corridor:
    triangle: int
    at: Vec2
    depth: int
    end: Vec2
    end_triangle: int
    is_cut: bool  # It stops short of the goal, for want of room.
    is_aimed: bool  # Whether the next three hold.
    corner: Vec2
    corner_depth: int  # Once the corner is reached.
    is_straight: bool  # The corner is the end, or the start of a link.


corridors: list[Corridor] = scratch("corridors")  # By the walker's number.
portals: list[int] = scratch("corridor portals")


def top(number: int) -> int:
    return portals[number * ROOM + corridors[number].depth - 1]


def clear(number: int) -> None:
    """It then ends where the walker is."""
    way = corridors[number]
    way.depth = 0
    way.end = way.at
    way.end_triangle = way.triangle
    way.is_cut = False
    way.is_aimed = False


def fill(number: int, start: int, end: Place) -> bool:
    """From the search that has just ended. False if the walker has strayed from the way that was found."""
    way = corridors[number]
    count, triangle = 0, end.triangle
    while triangle != start and triangle != way.triangle:
        triangle = before(visits[triangle].portal)
        count += 1
    joined = triangle
    way.is_cut = count > ROOM - _SPARE
    triangle = end.triangle
    for _ in range(count - (ROOM - _SPARE)):
        triangle = before(visits[triangle].portal)
    way.end = visits[triangle].at if way.is_cut else plan(end.point)
    way.end_triangle = triangle
    way.depth = 0
    way.is_aimed = False
    while triangle != joined:
        portals[number * ROOM + way.depth] = visits[triangle].portal
        way.depth += 1
        triangle = before(visits[triangle].portal)
    if joined == way.triangle:
        return True
    for side in range(3 * way.triangle, 3 * way.triangle + 3):
        if sides[side].twin >= 0 and beyond(side) == joined:
            portals[number * ROOM + way.depth] = side
            way.depth += 1
            return True
    clear(number)
    return False


def advance(number: int, distance: float) -> bool:
    """Walks on. True once it has come to the end, or to the start of a link."""
    way = corridors[number]
    for _ in range(4):
        aim(number)
        offset = way.corner - way.at
        length = offset.length()
        if length > distance:
            way.at += offset / length * distance
            _pass_portals(number)
            return False
        way.at = way.corner
        way.is_aimed = False
        distance -= length
        _pop_to(number, way.corner_depth)
        if way.is_straight:
            return True
    return False


def aim(number: int) -> None:
    """Finds the next corner, by narrowing a funnel through each portal in turn until its edges cross."""
    way = corridors[number]
    if way.is_aimed:
        return
    _pass_portals(number)
    way.is_aimed = True
    way.is_straight = False
    at, end, depth = way.at, way.end, way.depth
    left, right, to_left, to_right = at, at, Vec2(), Vec2()  # With no direction yet, any point narrows the funnel.
    left_depth, right_depth = depth, depth
    while True:
        portal = portals[number * ROOM + depth - 1] if depth > 0 else -1
        if portal < 0 and depth > 0:
            end = plan(link_points[links[-1 - portal].first_point])
        next_right = end if portal < 0 else sides[portal].at
        next_left = end if portal < 0 else sides[sides[portal].twin].at
        if next_right != right and next_right != left and leftward(to_left, next_right - at) > 0:
            way.corner = left
            way.corner_depth = left_depth
            return
        if next_left != left and next_left != right and leftward(to_right, next_left - at) < 0:
            way.corner = right
            way.corner_depth = right_depth
            return
        if portal < 0:
            way.corner = end
            way.corner_depth = depth
            way.is_straight = True
            return
        depth -= 1
        if next_right == right:
            right_depth = depth
        elif leftward(to_right, next_right - at) >= 0:
            right, to_right, right_depth = next_right, (next_right - at).normalized(), depth
        if next_left == left:
            left_depth = depth
        elif leftward(to_left, next_left - at) <= 0:
            left, to_left, left_depth = next_left, (next_left - at).normalized(), depth


def slide(number: int, to: Vec2) -> None:
    """Moves toward a point nearby, along any rim or shut gate in the way. The corridor follows."""
    way = corridors[number]
    way.is_aimed = False
    for _ in range(12):
        exit, soonest, is_open = -1, 2.0, False
        for side in range(3 * way.triangle, 3 * way.triangle + 3):
            after = depth_in(side, to)
            if after < -_OVER:
                ahead = max(depth_in(side, way.at), 0)
                share = ahead / (ahead - after)
                opens = sides[side].twin >= 0 and may_enter(triangles[way.triangle].area, triangles[beyond(side)].area)
                if share < soonest + (0.01 if opens and not is_open else -0.01 if is_open and not opens else 0):
                    exit, soonest, is_open = side, share, opens
        if exit < 0:
            way.at = to
            return
        way.at += (to - way.at) * soonest
        if is_open:
            _cross(number, exit)
        else:
            to -= sides[exit].inward * depth_in(exit, to)


def _cross(number: int, side: int) -> None:
    """Into the next triangle, which may be further along the corridor, or off it."""
    way = corridors[number]
    way.triangle = beyond(side)
    for depth in range(max(way.depth - _SPARE, 0), way.depth):
        if beyond(portals[number * ROOM + depth]) == way.triangle:
            way.depth = depth
            return
    if way.depth == ROOM:
        clear(number)
        way.is_cut = True
    else:
        portals[number * ROOM + way.depth] = sides[side].twin
        way.depth += 1


def _pass_portals(number: int) -> None:
    way = corridors[number]
    while way.depth > 0 and top(number) >= 0 and depth_in(top(number), way.at) <= _ON:
        way.triangle = beyond(top(number))
        way.depth -= 1


def _pop_to(number: int, depth: int) -> None:
    way = corridors[number]
    if depth < way.depth:
        way.triangle = beyond(portals[number * ROOM + depth])
        way.depth = depth
