"""A* over a navmesh's triangles. There is one search at a time, and it may take several steps.

A way from one triangle to the next is a *portal*: the side that it leaves by, or for a link, -1 minus its number.
"""

from magicengine.script import *

from .navmesh import Place, leftward, link_points, links, may_enter, plan, sides, triangles

_CLOSED = -1


@dataclass
class Visit:
    search: int  # The rest holds only for this one.
    at: Vec2  # Where the way comes in.
    cost: float
    total: float  # With the straight line that is left.
    portal: int
    slot: int  # In the heap.


visits: list[Visit] = scratch("search visits")  # By triangle.
heap: list[int] = scratch("search heap")
heap_size = 0
searches = 0
goal = Place(-1, Vec3())


def before(portal: int) -> int:
    return portal // 3 if portal >= 0 else links[-1 - portal].start


def beyond(portal: int) -> int:
    return sides[portal].twin // 3 if portal >= 0 else links[-1 - portal].end


def begin(triangle: int, at: Vec2, end: Place) -> None:
    global heap_size, searches, goal
    searches += 1
    heap_size, goal = 0, end
    _offer(triangle, at, 0, 0)


def is_found() -> bool:
    return heap_size > 0 and heap[0] == goal.triangle


def go_on(work: int) -> int:
    """Looks at no more triangles than `work`, and returns what is left of it. If any is, the search is over."""
    while work > 0 and heap_size > 0 and heap[0] != goal.triangle:
        _expand(_pop())
        work -= 1
    return work


def _expand(triangle: int) -> None:
    at, cost, row = visits[triangle].at, visits[triangle].cost, triangles[triangle]
    for side in range(3 * triangle, 3 * triangle + 3):
        if sides[side].twin < 0:
            continue
        onward = sides[side].twin // 3
        is_closed = visits[onward].search == searches and visits[onward].slot == _CLOSED
        if not is_closed and may_enter(row.area, triangles[onward].area):
            crossing = _crossing(side, at)
            _offer(onward, crossing, cost + (crossing - at).length(), side)
    for number in range(row.first_link, row.end_link):
        link = links[number]
        if may_enter(row.area, link.area) and may_enter(link.area, triangles[link.end].area):
            walk = (plan(link_points[link.first_point]) - at).length()
            _offer(link.end, plan(link_points[link.last_point]), cost + walk + link.cost, -1 - number)


def _crossing(side: int, at: Vec2) -> Vec2:
    """The point of a side by which the way from `at` to the goal is shortest. A goal on this side of it is mirrored."""
    start, inward = sides[side].at, sides[side].inward
    here, there = at - start, plan(goal.point) - start
    near, far = abs(inward.dot(here)), abs(inward.dot(there))
    along = -leftward(inward, here)
    along += (-leftward(inward, there) - along) * (near / max(near + far, 0.001))
    length = -leftward(inward, sides[sides[side].twin].at - start)
    return start + Vec2(-inward.y, inward.x) * clamp(along, 0, length)


def _offer(triangle: int, at: Vec2, cost: float, portal: int) -> None:
    global heap_size
    visit = visits[triangle]
    total = cost + (plan(goal.point) - at).length()
    if visit.search != searches:
        visit.search = searches
        visit.slot = heap_size
        heap_size += 1
    elif visit.slot == _CLOSED or total >= visit.total:
        return
    visit.at = at
    visit.cost = cost
    visit.total = total
    visit.portal = portal
    slot = visit.slot
    while slot > 0 and visits[heap[(slot - 1) >> 1]].total >= total:  # Of equals, the newest goes first.
        _put(heap[(slot - 1) >> 1], slot)
        slot = (slot - 1) >> 1
    _put(triangle, slot)


def _pop() -> int:
    global heap_size
    heap_size -= 1
    first, last, slot = heap[0], heap[heap_size], 0
    while 2 * slot + 1 < heap_size:
        child = 2 * slot + 1
        if child + 1 < heap_size and visits[heap[child + 1]].total < visits[heap[child]].total:
            child += 1
        if visits[heap[child]].total >= visits[last].total:
            break
        _put(heap[child], slot)
        slot = child
    _put(last, slot)
    visits[first].slot = _CLOSED
    return first


def _put(triangle: int, slot: int) -> None:
    heap[slot] = triangle
    visits[triangle].slot = slot
