"""The orders that a walker takes, and the questions that it answers. journeys.py carries them out."""

from magicengine.script import *

from ..collision.frames import summed_position
from .corridors import aim, corridors
from .journeys import Walker, end_order, journeys, nearest_reached, touches
from .navmesh import link_points, links, nearest, plan


def _aim_at(walker: Walker, point: Vec3, quarry: Actor, within: float) -> None:
    """It may be called in every step, with the same goal or one that moves."""
    if walker is None:
        return
    assert walker.navmesh > 0, "this actor is no walker: give it a `logic.walker`"
    if not walker.is_going or quarry != walker.quarry or (point - walker.destination).length() > 1:
        walker.has_no_way = False
        if walker.number > 0:
            journeys[walker.number - 1].wants_way = True
    if not walker.is_going or point != walker.destination or within != walker.near_enough:
        walker.has_arrived = walker.has_arrived and plan(point - summed_position(walker)).length() <= within
    walker.is_going = True
    walker.destination = point
    walker.quarry = quarry
    walker.near_enough = within


@public
def go_to(walker: Walker, point: Vec3, within: float = 0.1) -> None:
    """Sends a walker to a point in the world. It stops `within` so many metres, or as near as it can get."""
    _aim_at(walker, point, None, within)


@public
def chase(walker: Walker, quarry: Actor, within: float = 0.8) -> None:
    """Sends a walker after an actor, wherever that goes. It waits while it is `within` so many metres."""
    if quarry is None:
        halt(walker)
    else:
        _aim_at(walker, quarry.world_position, quarry, within)


@public
def halt(walker: Walker) -> None:
    """Ends a `go_to` or a `chase`. The walker is a plain character again, so it falls if it was in the air."""
    end_order(walker)


@public
def arrived(walker: Walker) -> bool:
    """Whether a walker has come to the point of its `go_to`, or is now near the actor of its `chase`."""
    return walker.has_arrived


@public
def no_way(walker: Walker) -> bool:
    """Whether a walker has found no way to its goal. It then goes as near as it can."""
    return walker.has_no_way


@public
def next_corner(walker: Walker) -> Vec3:
    """Where a walker is heading in a straight line, at the height of its feet. With no order, where it is."""
    number = walker.number - 1
    if number < 0 or not walker.is_going or not journeys[number].is_placed:
        return summed_position(walker)
    if journeys[number].link > 0:
        return link_points[links[journeys[number].link - 1].last_point]
    aim(number)
    return Vec3(corridors[number].corner.x, walker.world_y, corridors[number].corner.y)


@public
def nearest_floor(walker: Walker, point: Vec3) -> Vec3:
    """The nearest place to a point where a walker could stand, whether or not it can get there."""
    return nearest(walker.navmesh - 1, point, False).point if walker.navmesh > 0 else point


@public
def nearest_reachable(walker: Walker, point: Vec3) -> Vec3:
    """The nearest place to a point that a walker can get to now."""
    if walker.navmesh == 0:
        return summed_position(walker)
    return nearest_reached(walker, nearest(walker.navmesh - 1, summed_position(walker), False).triangle, point).point


@public
def can_reach(walker: Walker, point: Vec3) -> bool:
    """Whether a walker has a way to a point, with the gates as they are now."""
    return walker.navmesh > 0 and touches(walker, nearest_reachable(walker, point), point, 0)
