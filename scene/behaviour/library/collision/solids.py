"""Rays, swept balls and overlaps, against solids."""

from magicengine.script import *

from .faces import actor_of, from_face_to, gather, near

TOUCH = 0.002  # Nearer than this is a hit, so that no ray slips between two faces.
STRETCH = 16.0  # Metres of a ray that are searched at a time, which also keeps products in range.


@public
@dataclass
class Hit:
    """What a ray or an overlap has `found`. If it found nothing, `point` is where the ray ends."""

    found: bool
    point: Vec3
    normal: Vec3
    distance: float
    actor: Actor


@extern
def within(a: Actor, what: Actor) -> bool: ...


@public
def raycast(start: Vec3, end: Vec3) -> Hit:
    """The first solid on the line from `start` to `end`. Characters and triggers do not stop it."""
    return sweep(start, end, 0, None)


@public
def spherecast(start: Vec3, end: Vec3, radius: float) -> Hit:
    """The first solid that a ball meets on its way. `distance` is how far its centre gets."""
    return sweep(start, end, max(radius, 0), None)


@public
def nearest_solid(centre: Vec3, radius: float) -> Hit:
    """The nearest point of any solid's surface, if it is within `radius`."""
    hit = Hit(False, centre, Vec3(), min(radius, STRETCH * 2), None)
    for i in range(gather(centre, Vec3(1, 1, 1) * hit.distance, Vec3())):
        away = from_face_to(i, centre)
        if away.length() <= hit.distance:
            hit = Hit(True, centre - away, away.normalized(), away.length(), actor_of(i))
    return hit


def sweep(start: Vec3, end: Vec3, radius: float, what: Actor, besides: Actor = None) -> Hit:
    """Against the solids within `what`, or with none, against all. Those within `besides` are left out."""
    whole = end - start
    length = whole.length()
    done = 0.0
    origin = start
    reach = radius + TOUCH
    while True:
        until = done + min(STRETCH, length - done)
        stop = start + Vec3(
            muldiv(whole.x, until, length), muldiv(whole.y, until, length), muldiv(whole.z, until, length)
        )
        way = stop - origin
        heading = way.normalized()
        best = until - done
        first = -1
        for i in range(gather(origin + way / 2, Vec3(reach, reach, reach), way / 2)):
            if (what is None or within(actor_of(i), what)) and (besides is None or not within(actor_of(i), besides)):
                gone = meeting(i, origin, heading, radius, best)
                if gone >= 0:
                    best = gone
                    first = i
        if first >= 0:
            centre = origin + heading * best
            away = from_face_to(first, centre)
            normal = near[first].normal
            if away.length() > 4 * TOUCH:
                normal = away.normalized()
            elif normal.dot(heading) > 0:
                normal = Vec3() - normal
            return Hit(True, centre - away, normal, done + best, actor_of(first))
        if until >= length:
            return Hit(False, end, Vec3(), length, None)
        done = until
        origin = stop


def meeting(i: int, origin: Vec3, heading: Vec3, radius: float, most: float) -> float:
    """How far a ball goes before it meets a face, or -1. One that is touching it may leave it, or slide along it."""
    face = near[i]
    height = face.normal.dot(origin - face.a)
    closing = face.normal.dot(heading) * -sign(height)
    clear = abs(height) - radius
    gone = 0.0
    if clear > 0 or radius == 0:
        if closing <= 0 or clear > closing * most:
            return -1.0
        gone = clear / closing
    # Newton's method. The distance to a triangle is convex along a line, so no step goes too far.
    for _ in range(16):
        away = from_face_to(i, origin + heading * gone)
        clear = away.length() - radius
        if radius == 0:
            return gone if clear <= TOUCH else -1.0
        closing = -away.normalized().dot(heading)
        if clear <= TOUCH:
            return gone if gone > 0 or closing > 0.001 else -1.0
        if clear > closing * (most - gone):
            return -1.0
        gone += clear / closing
    return gone
