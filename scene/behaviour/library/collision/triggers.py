"""Which bodies touch, have just met, or have just parted. A body's whole way in a step counts."""

from magicengine.script import *

from .faces import actor_of, from_face, gather, near
from .frames import Node, bodies, placed, projected, shapes, sizes, to_own, to_world
from .solids import Hit, raycast, sweep, within

STRIDE: int = given("STRIDE")
NOW = 0
BEFORE = 1
SKIN = 0.02  # A body this near a solid touches it.
LEAST_STEP = 0.004

other_actor: Actor = cell("OTHER")


@extern
def past(a: Actor) -> int: ...


def gap(point: Vec3, half: Vec3, disc: float, ball: float) -> float:
    """From a shape at the origin. It is 0 or less inside."""
    across = Vec2(max(abs(point.x) - half.x, 0), max(abs(point.z) - half.z, 0)).length()
    return Vec2(max(across - disc, 0), max(abs(point.y) - half.y, 0)).length() - ball


def first_meeting(start: Vec3, way: Vec3, half: Vec3, disc: float, ball: float) -> float:
    """The share of its way that a point goes before it is in a shape, or -1. The gap is convex along a line."""
    length = way.length()
    gone = 0.0
    left = gap(start, half, disc, ball)
    while left > 0:
        if gone >= length:
            return -1.0
        gone = min(gone + max(left, LEAST_STEP), length)
        before = left
        part = Vec3(muldiv(way.x, gone, length), muldiv(way.y, gone, length), muldiv(way.z, gone, length))
        left = gap(start + part, half, disc, ball)
        if left > before:
            return -1.0
    return gone / length


def meets_along_axes(outer: int, inner: int, when: int, back: Vec3, way: Vec3) -> bool:
    """In the space of `outer`, where `inner` is a point if the shapes are added. It starts `back`, and goes `way`."""
    big = shapes[bodies[outer].shape]
    small = shapes[bodies[inner].shape]
    duals = placed[2 * outer + when].duals
    x = sizes(projected(duals, placed[2 * inner + when].axes.x))
    y = sizes(projected(duals, placed[2 * inner + when].axes.y))
    z = sizes(projected(duals, placed[2 * inner + when].axes.z))
    half = big.half + x * small.half.x + y * small.half.y + z * small.half.z
    disc = big.disc
    if x.y + z.y < 0.01:
        disc += small.disc * x.length()
    else:  # A tilted disc counts as the box around it.
        half = half + Vec3(Vec2(x.x, z.x).length(), Vec2(x.y, z.y).length(), Vec2(x.z, z.z).length()) * small.disc
    start = to_own(2 * outer + when, to_world(2 * inner + when, small.centre) - back) - big.centre
    return first_meeting(start, projected(duals, way), half, disc, big.ball + small.ball * y.length()) >= 0


def meet(a: int, b: int, when: int, back: Vec3, way: Vec3) -> bool:
    """Of two slots. `a` is taken `back` from where it stands, and goes `way`."""
    own = placed[2 * a + when]
    its = placed[2 * b + when]
    reach = sizes(back)
    if own.low.x - reach.x > its.high.x or own.high.x + reach.x < its.low.x:
        return False
    if own.low.z - reach.z > its.high.z or own.high.z + reach.z < its.low.z:
        return False
    if own.low.y - reach.y > its.high.y or own.high.y + reach.y < its.low.y:
        return False
    return meets_along_axes(b, a, when, back, way) and meets_along_axes(a, b, when, Vec3() - back, Vec3() - way)


def holds(is_now: bool, was: bool, passed: bool, question: int) -> bool:
    """The questions are 0 for touching, 1 for entered and 2 for exited."""
    if question == 0:
        return is_now or passed
    if question == 1:
        return (is_now or passed) and not was
    return (was or passed) and not is_now


def is_so(a: int, b: int, question: int) -> bool:
    way = bodies[a].travel - bodies[b].travel
    is_now = meet(a, b, NOW, Vec3(), Vec3())
    if is_now and question != 1:
        return question == 0
    was = bodies[a].was_there and bodies[b].was_there and meet(a, b, BEFORE, Vec3(), Vec3())
    passed = not is_now and not was and way != Vec3() and meet(a, b, NOW, way, way)
    return holds(is_now, was, passed, question)


def solid_at(slot: int, when: int, what: Actor) -> Actor:
    """A solid within `what` that a body is against. To a solid, it is the upright cylinder in the box around it."""
    frame = placed[2 * slot + when]
    centre = (frame.low + frame.high) / 2
    half = (frame.high - frame.low) / 2 + Vec3(SKIN, SKIN, SKIN)
    radius = min(half.x, half.z)
    low = centre.y - half.y
    high = centre.y + half.y
    for i in range(gather(centre, half, Vec3())):
        if near[i].slot == slot or near[i].c.y <= low or near[i].a.y >= high or not within(actor_of(i), what):
            continue
        if from_face(i, centre.x, centre.z, low, high, radius).length() < radius:
            return actor_of(i)
    return None


def solid_that_is_so(slot: int, what: Actor, question: int) -> Actor:
    now = solid_at(slot, NOW, what)
    before = solid_at(slot, BEFORE, what) if bodies[slot].was_there else None
    if now is not None or before is not None:
        is_true = holds(now is not None, before is not None, False, question)
        return (before if question == 2 else now) if is_true else None
    frame = placed[2 * slot]
    centre = (frame.low + frame.high) / 2
    half = (frame.high - frame.low) / 2
    radius = min(half.y, min(half.x, half.z))
    if bodies[slot].travel.length() <= radius:
        return None
    return sweep(centre - bodies[slot].travel, centre, radius, what).actor


def slot_that_senses(a: Node) -> int:
    return a.slot if a.on and shapes[a.shape].senses else 0


def ask(a: Node, what: Node, question: int) -> bool:
    """`touching`, `entered` or `exited`."""
    global other_actor
    if not a.on:
        return False
    slot = slot_that_senses(a)
    address = cast(int, what)
    end = past(what)
    while address < end:
        b = cast(Node, cast(Actor, address))
        address += STRIDE
        if b.slot != 0 and b.slot != slot and slot_that_senses(b) != 0:
            if slot != 0:
                is_true = is_so(slot, b.slot, question)
            else:
                is_true = a.holds_solid and solid_that_is_so(b.slot, a, question) is not None
            if is_true:
                other_actor = b
                return True
    if slot != 0 and what.holds_solid:
        found = solid_that_is_so(slot, what, question)
        if found is not None:
            other_actor = found
            return True
    return False


@public
def pick(start: Vec3, end: Vec3, what: Actor) -> Hit:
    """As `raycast`, but the characters and triggers within `what` stop it too."""
    hit = raycast(start, end)
    address = cast(int, what)
    while address < past(what):
        b = cast(Node, cast(Actor, address))
        address += STRIDE
        if slot_that_senses(b) != 0:
            shape = shapes[b.shape]
            own = to_own(2 * b.slot, start) - shape.centre
            way = projected(placed[2 * b.slot].duals, hit.point - start)
            share = first_meeting(own, way, shape.half, shape.disc, shape.ball)
            if share >= 0:
                point = start + (hit.point - start) * share
                hit = Hit(True, point, (start - end).normalized(), hit.distance * share, b)
    return hit


@public
def overlapping(centre: Vec3, radius: float, what: Actor) -> Actor:
    """The nearest character, trigger or rigid body within `what` that a ball overlaps, or none."""
    found = None
    address = cast(int, what)
    while address < past(what):
        b = cast(Node, cast(Actor, address))
        address += STRIDE
        if slot_that_senses(b) != 0:
            shape = shapes[b.shape]
            own = to_own(2 * b.slot, centre) - shape.centre
            distance = gap(own, shape.half, shape.disc, shape.ball) * placed[2 * b.slot].axes.y.length()
            if distance <= radius:
                radius = distance
                found = b
    return found
