"""A walker's step. It moves over its navmesh with no sweep, unless a moving solid is near."""

from magicengine.script import *

from ..collision.characters import Character, agents
from ..collision.faces import near_moving
from ..collision.frames import summed_position
from ..collision.solids import raycast
from .corridors import advance, aim, clear, corridors, fill, slide, top
from .crowd import begin_crowd, crowd_push, is_behind_queue, join_crowd
from .navmesh import (
    NOWHERE,
    Place,
    effort_of_nearest,
    flood,
    height_at,
    holds,
    is_locked,
    link_points,
    links,
    navmeshes,
    nearest,
    open_gates,
    plan,
    triangles,
    watch_gates,
)
from .search import begin, go_on, is_found

WORK: int = given("walkers work")  # Triangles that a step may search.
_BEGINNING = 12  # What it costs to begin a search, in the same unit.
_LOOK_EVERY = 6  # Steps between looks at a goal that moves.
_PATIENCE = 40  # Steps. A walker that gets nowhere in so many squeezes past the others for as long.
_STRAY = 3.0  # Metres. From no further off its navmesh, a walker makes straight for it.
_SHORT_OF = 1.3  # In radii. A point that is this near a navmesh can be touched from it.


class Walker(Character):
    navmesh: int  # From 1. It is 0 for an actor that is no walker.
    keeps_apart: bool
    number: int  # From 1, once it has been given a journey. A new copy has 0 again.
    is_going: bool
    destination: Vec3
    quarry: Actor
    near_enough: float
    has_arrived: bool
    has_no_way: bool


@dataclass
class Journey:
    """What a walker remembers besides its corridor. All of it can be worked out again."""

    is_placed: bool  # Whether its corridor is where it is.
    left_at: Vec3  # By the last step.
    goal: Vec3  # What its corridor was planned for.
    wants_way: bool
    pace: float
    link: int  # From 1, while it drops or jumps.
    next_point: int
    checkpoint: Vec2
    squeezes: bool
    queues: bool
    is_held_up: bool  # By a queue.
    detour: float  # The side on which it is going round a moving solid: 1 or -1, fading to 0.


walkers: list[Walker] = table("walkers")
journeys: list[Journey] = scratch("journeys")
searcher = -1  # Whose search is under way.
searched = Place(-1, Vec3())  # Its goal.
search_start = 0
next_turn = 0


def start() -> None:
    """After a reload too, when the navmesh may be another."""
    for number in range(len(walkers)):
        _unplace(number)
    open_gates()
    watch_gates(True)


def step() -> None:
    has_changed = watch_gates(False)
    begin_crowd()
    for number in range(len(walkers)):
        walker = walkers[number]
        if not walker.awake:
            continue
        if walker.number == 0 or not walker.is_going:
            walker.number = number + 1
            _unplace(number)
        if walker.is_going:
            _prepare(number, has_changed)
        if walker.keeps_apart:
            radius, queues = navmeshes[walker.navmesh - 1].radius, journeys[number].queues
            join_crowd(number, summed_position(walker), radius, walker.has_arrived, queues, corridors[number].end)
    _search()
    for number in range(len(walkers)):
        if walkers[number].awake and journeys[number].link > 0:
            _fly(number)
        elif walkers[number].awake and journeys[number].is_placed:
            _walk(number)


def end_order(walker: Walker) -> None:
    walker.is_going = False
    walker.has_arrived = False
    walker.has_no_way = False
    walker.quarry = None


def _unplace(number: int) -> None:
    global searcher
    journey = journeys[number]
    journey.is_placed = False
    journey.link = 0
    journey.queues = False
    journey.is_held_up = False
    if searcher == number:
        searcher = -1


def _prepare(number: int, gates_changed: bool) -> None:
    """Catches up with whatever else has moved the walker, its goal or the gates."""
    walker, journey = walkers[number], journeys[number]
    if walker.quarry is not None:
        if not walker.quarry.alive:
            end_order(walker)
            _unplace(number)
            return
        walker.destination = walker.quarry.world_position
    if journey.is_placed and summed_position(walker) != journey.left_at:
        _catch_up(number)
    if gates_changed and journey.is_placed and journey.link == 0 and is_locked(corridors[number].triangle):
        _unplace(number)
    if not journey.is_placed:
        _place(number)
    elif gates_changed and not walker.has_arrived:
        journey.wants_way = True
    elif walker.destination != journey.goal and not journey.wants_way and searcher != number:
        _look_again(number)


def _catch_up(number: int) -> None:
    walker = walkers[number]
    at, reach = plan(summed_position(walker)), 2 * navmeshes[walker.navmesh - 1].radius + walker.top_speed * dt
    if journeys[number].link == 0 and at.distance_to(corridors[number].at) < reach:
        slide(number, at)
        if _is_on(walker, corridors[number].at, height_at(corridors[number].triangle, corridors[number].at)):
            return
    _unplace(number)


def _is_on(walker: Walker, at: Vec2, y: float) -> bool:
    mesh = navmeshes[walker.navmesh - 1]
    is_level = abs(walker.world_y - y) <= mesh.step + mesh.height / 8
    return walker.grounded and is_level and (plan(summed_position(walker)) - at).length() <= mesh.radius * _SHORT_OF


def _place(number: int) -> None:
    """Puts its corridor where it stands. From off the navmesh, as on a crate, it first walks to the nearest floor."""
    walker, journey, way = walkers[number], journeys[number], corridors[number]
    walker.has_arrived = False
    if not walker.grounded:
        return
    place = nearest(walker.navmesh - 1, summed_position(walker), False)
    if not _is_on(walker, plan(place.point), place.point.y):
        _make_for(walker, place.point)
        return
    way.triangle = place.triangle
    way.at = plan(place.point)
    clear(number)
    journey.is_placed = True
    journey.wants_way = True
    journey.squeezes = False
    journey.pace = min(Vec2(walker.vx, walker.vz).length(), walker.top_speed)


def _make_for(walker: Walker, floor: Vec3) -> None:
    """Straight, if it is near, not far up, and has no gap before it."""
    mesh, feet = navmeshes[walker.navmesh - 1], summed_position(walker)
    offset = (floor - feet).flat()
    heading = (offset if offset.length() > 0.01 else (walker.destination - floor).flat()).normalized()
    ahead = feet + heading * mesh.radius
    walker.has_no_way = offset.length() > _STRAY or floor.y - feet.y > mesh.height / 2
    if not walker.has_no_way:
        lowest = min(floor.y, feet.y) - mesh.step - 0.1
        walker.has_no_way = not raycast(ahead + Vec3(0, mesh.step + 0.1, 0), Vec3(ahead.x, lowest, ahead.z)).found
    if not walker.has_no_way:
        walker.wanted = plan(heading) * walker.top_speed


def _look_again(number: int) -> None:
    """A goal that stays in its triangle needs no search. One that is far off and has moved little can wait for it."""
    walker, journey, way = walkers[number], journeys[number], corridors[number]
    goal, moved = walker.destination, walker.destination.distance_to(journey.goal)
    if not way.is_cut and not walker.has_no_way and holds(way.end_triangle, plan(goal)):
        rise = goal.y - height_at(way.end_triangle, plan(goal))
        if abs(rise) < navmeshes[walker.navmesh - 1].height / 4:
            journey.goal = goal
            way.end = plan(goal)
            way.is_aimed = False
            return
    is_pressing = way.depth == 0 or moved > min(goal.distance_to(summed_position(walker)) / 8, 2)
    if (number + steps) % (_LOOK_EVERY if is_pressing else 10 * _LOOK_EVERY) == 0:
        journey.wants_way = True


def _search() -> None:
    """Walkers take turns, until this step's work is spent."""
    global searcher, next_turn
    work, passed = WORK, 0
    while work > 0 and (searcher >= 0 or passed < len(walkers)):
        if searcher < 0:
            is_ready = journeys[next_turn].is_placed and journeys[next_turn].link == 0 and walkers[next_turn].awake
            if journeys[next_turn].wants_way and is_ready:
                _begin_search(next_turn)
                work -= _BEGINNING + effort_of_nearest() // 4
            next_turn = (next_turn + 1) % len(walkers)
            passed += 1
            continue
        work = go_on(work)
        if work > 0:
            if journeys[searcher].link > 0 or not is_found() or not fill(searcher, search_start, searched):
                journeys[searcher].wants_way = True
            searcher = -1


def _begin_search(number: int) -> None:
    global searcher, searched, search_start
    walker, journey, way = walkers[number], journeys[number], corridors[number]
    searcher, search_start = number, way.triangle
    searched = nearest_reached(walker, way.triangle, walker.destination)
    walker.has_no_way = _falls_short(walker, searched.point)
    journey.goal = walker.destination
    journey.wants_way = False
    begin(way.triangle, way.at, searched)


def _falls_short(walker: Walker, end: Vec3) -> bool:
    """To get near is enough only for a goal with no floor of its own, as in a table. Any other is behind something."""
    goal = walker.destination
    if touches(walker, end, goal, 0):
        return False
    own_floor = nearest(walker.navmesh - 1, goal, False).point
    return not touches(walker, end, goal, walker.near_enough) or touches(walker, own_floor, goal, 0)


def nearest_reached(walker: Walker, triangle: int, point: Vec3) -> Place:
    flood(triangle)
    return nearest(walker.navmesh - 1, point, True)


def touches(walker: Walker, feet: Vec3, point: Vec3, within: float) -> bool:
    """As a level's point is reached: from the agent's height below it to its step above it."""
    mesh = navmeshes[walker.navmesh - 1]
    is_level = -mesh.step - mesh.height / 8 <= point.y - feet.y <= mesh.height
    apart = plan(point - feet).length()
    if not is_level or apart <= max(within, mesh.radius):
        return is_level
    # A navmesh's corners are squared off, so it reaches a little further than a level does, but through no wall.
    chest = Vec3(feet.x, max(point.y, feet.y + mesh.step) + 0.01, feet.z)
    end = Vec3(point.x, chest.y, point.z)
    return apart <= mesh.radius * _SHORT_OF and raycast(chest, end).distance >= apart - 0.01


def _walk(number: int) -> None:
    walker, journey = walkers[number], journeys[number]
    mesh, feet, start = navmeshes[walker.navmesh - 1], summed_position(walker), corridors[number].at
    is_there = _is_there(number)
    if is_there and not journey.wants_way and searcher != number:
        walker.has_arrived = not walker.has_no_way and touches(walker, feet, walker.destination, walker.near_enough)
    elif walker.quarry is not None and not is_there:
        walker.has_arrived = False
    may_queue = walker.quarry is not None or walker.has_no_way
    journey.queues = may_queue and (is_there or journey.is_held_up)
    # A chaser closes in a little more than it must, to keep pace with a slow quarry without stops and starts.
    slack = plan(walker.destination - feet).length() - 0.9 * walker.near_enough
    if is_there and walker.quarry is not None and slack > 0.005:
        _stride(number, slack)
    elif is_there or walker.has_arrived or journey.queues:
        journey.pace = 0
        journey.squeezes = False
    else:
        _stride(number, NOWHERE)
    journey.is_held_up = False
    if walker.keeps_apart and journey.link == 0 and not journey.squeezes:
        push = crowd_push(number, corridors[number].at - start, mesh.height)
        journey.is_held_up = is_behind_queue()
        if push != Vec2():
            slide(number, corridors[number].at + push)
    if journey.link == 0 and near_moving(feet + Vec3(0, mesh.height / 2, 0), mesh.height / 2 + mesh.radius):
        _sweep(number)
        return
    # It lags behind its corridor only if it has come from just off the navmesh.
    at = plan(feet).move_toward(corridors[number].at, 2 * walker.top_speed * dt + 0.1)
    y = feet.y if at == plan(feet) and walker.vx == 0 else _floor_under(walker, corridors[number].triangle, at)
    _put(number, Vec3(at.x, y, at.y), True)


def _stride(number: int, most: float) -> None:
    walker, journey = walkers[number], journeys[number]
    journey.pace = min(journey.pace + agents[walker.agent].acceleration, walker.top_speed)
    if advance(number, min(journey.pace * dt, most)) and corridors[number].depth > 0:
        journey.link = -top(number)
        journey.next_point = links[journey.link - 1].first_point + 1
    elif corridors[number].is_cut and corridors[number].depth < 12 and searcher != number:
        journey.wants_way = True
    if (number + steps) % _PATIENCE == 0:
        _mind_progress(number)


def _is_there(number: int) -> bool:
    """Whether it is at the end of its corridor, or near enough to its goal with nothing between them."""
    aim(number)
    walker, way = walkers[number], corridors[number]
    if way.is_cut or not way.is_straight or way.corner_depth > 0:
        return False
    if (way.end - way.at).length() < 0.01:
        return True
    is_near = plan(walker.destination - summed_position(walker)).length() <= walker.near_enough
    return (
        is_near
        and not walker.has_no_way
        and touches(walker, summed_position(walker), walker.destination, walker.near_enough)
    )


def _mind_progress(number: int) -> None:
    walker, journey, way = walkers[number], journeys[number], corridors[number]
    is_stalled = (way.at - journey.checkpoint).length() < walker.top_speed * dt * (_PATIENCE / 4)
    journey.squeezes = is_stalled and not journey.queues
    journey.checkpoint = way.at
    if is_stalled:
        journey.detour = -journey.detour


def _sweep(number: int) -> None:
    """Leaves the step to the character, which collides. It goes round what stopped it in the last."""
    walker, journey = walkers[number], journeys[number]
    at, normal = plan(summed_position(walker)), plan(walker.blocker_normal)
    if walker.blocker is not None and journey.pace > 0 and normal.dot(corridors[number].at - at) < 0:
        along = Vec2(normal.y, -normal.x)
        if journey.detour == 0:
            journey.detour = 1 if along.dot(corridors[number].at - at) >= 0 else -1
        journey.detour = sign(journey.detour)
        slide(number, at + (along * journey.detour - normal / 4) * (journey.pace * dt))
    else:
        journey.detour = approach(journey.detour, 0, 0.05)
    wanted = ((corridors[number].at - at) / dt).limited(2 * walker.top_speed)
    walker.wanted = wanted
    walker.vx = wanted.x
    walker.vz = wanted.y
    journey.left_at = Vec3(0, 32000, 0)  # So that the corridor catches up, even if the character gets nowhere.


def _floor_under(walker: Walker, triangle: int, at: Vec2) -> float:
    y = height_at(triangle, at)
    if not triangles[triangle].is_rough:
        return y
    reach = navmeshes[walker.navmesh - 1].step + 0.1
    hit = raycast(Vec3(at.x, y + reach, at.y), Vec3(at.x, y - reach, at.y))
    ease = walker.top_speed * dt + 0.02  # It turns stairs into a ramp.
    return approach(walker.world_y, hit.point.y if hit.found else y, ease)


def _fly(number: int) -> None:
    """Along a link's own points, as fast as a body that fell from its apex would go."""
    walker, journey, way = walkers[number], journeys[number], corridors[number]
    link, at = links[journey.link - 1], summed_position(walker)
    across = link.across * sqrt(walker.gravity) if link.across > 0 else walker.top_speed
    left = Vec2(max(across, 0.5), sqrt(2 * walker.gravity) * sqrt(max(link.apex - at.y, 0))).length() * dt
    while journey.next_point <= link.last_point and (link_points[journey.next_point] - at).length() <= left:
        left -= (link_points[journey.next_point] - at).length()
        at = link_points[journey.next_point]
        journey.next_point += 1
    if journey.next_point <= link.last_point:
        _put(number, at + (link_points[journey.next_point] - at).normalized() * left, False)
        return
    journey.link = 0
    way.triangle = link.end
    way.at = plan(at)
    way.depth -= 1
    way.is_aimed = False
    _put(number, at, True)


def _put(number: int, feet: Vec3, is_grounded: bool) -> None:
    walker = walkers[number]
    moved = feet - summed_position(walker)
    walker.position += moved
    velocity = moved * 60
    if is_grounded and moved != Vec3():  # Smoothed, since the character faces this way, and others jostle it.
        velocity = walker.velocity.lerp(velocity, 0.3).flat()
    walker.velocity = velocity
    walker.grounded = is_grounded
    walker.guided = True
    walker.rested = feet
    is_on_stairs = is_grounded and triangles[corridors[number].triangle].is_rough
    walker.sole = feet.y + (agents[walker.agent].lift - agents[walker.agent].step if is_on_stairs else 0.0)
    journeys[number].left_at = feet
