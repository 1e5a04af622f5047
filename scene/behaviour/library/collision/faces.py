"""Finds the solid triangles near a box or a line, and measures one of them.

Each solid has a tree of boxes, laid out depth first, so that a search needs no stack.
"""

from magicengine.script import *

from .frames import SOLID_COUNT, Node, actors, combined, placed, projected, shapes, sizes, to_own, to_world, unsigned

NOTHING = -32000.0  # A height below all others.


@dataclass
class Face:
    a: Vec3  # The lowest corner.
    b: Vec3
    c: Vec3  # The highest.
    normal: Vec3  # It never points down.
    owner: int  # A row of `owners`.
    slot: int  # Of the body that moves it, or 0.


@dataclass
class Branch:
    low: Vec3
    high: Vec3
    next: int  # The first branch that is not below it.
    face: int  # -1 unless it is a leaf.


branches: list[Branch] = table("solid branches")
STILL_END: int = given("still branch count")
baked: list[Face] = table("solid faces")
owners: list[Actor] = table("solid owners")
gathered: list[Face] = scratch("near faces")
near: list[Face] = table("near faces")  # The same rows, to read without a copy.
count: int = cell("near count")
moving_count: int = cell("near moving count")


@public
def near_moving(centre: Vec3, reach: float) -> bool:
    """Whether the box around any moving solid comes within `reach` of a point, along each axis."""
    half = Vec3(reach, reach, reach)
    for slot in range(1, SOLID_COUNT + 1):  # noqa: SIM110 - the subset has no generators.
        if is_solid_in(slot, centre - half, centre + half):
            return True
    return False


def is_solid_in(slot: int, low: Vec3, high: Vec3) -> bool:
    frame = placed[2 * slot]
    if frame.low.x > high.x or frame.high.x < low.x or frame.low.z > high.z or frame.high.z < low.z:
        return False
    a = cast(Node, actors[slot - 1])
    return frame.low.y <= high.y and frame.high.y >= low.y and a.on and a.slot != 0


def gather(centre: Vec3, half: Vec3, way: Vec3) -> int:
    """Fills `near` with the faces that a box may meet as its centre goes from `centre - way` to `centre + way`."""
    global count, moving_count
    count = 0
    search(0, STILL_END, 0, centre, half, way)
    still = count
    reach = half + sizes(way)
    low = centre - reach
    high = centre + reach
    for slot in range(1, SOLID_COUNT + 1):
        if is_solid_in(slot, low, high):
            shape = shapes[cast(Node, actors[slot - 1]).shape]
            duals = placed[2 * slot].duals
            own_half = projected(unsigned(duals), half)
            search(
                shape.first_branch, shape.end_branch, slot, to_own(2 * slot, centre), own_half, projected(duals, way)
            )
    moving_count = count - still
    return count


def search(at: int, end: int, slot: int, centre: Vec3, half: Vec3, way: Vec3) -> None:
    global count
    reach = half + sizes(way)
    low = centre - reach
    high = centre + reach
    is_line = way != Vec3()
    heading = way.normalized() if is_line else way
    half = half + Vec3(1, 1, 1) * (way.length() / 16384) if is_line else half  # For the rounding of `heading`.
    while at < end:
        box = branches[at]
        if (
            box.low.x > high.x
            or box.high.x < low.x
            or box.low.z > high.z
            or box.high.z < low.z
            or box.low.y > high.y
            or box.high.y < low.y
            or (is_line and passes_by((box.low + box.high) / 2 - centre, (box.high - box.low) / 2 + half, heading))
        ):
            at = box.next
            continue
        at += 1
        if box.face >= 0:
            assert count < len(gathered), "a ray or a character meets too many triangles: use a simpler collider"
            gathered[count] = baked[box.face] if slot == 0 else in_world(box.face, slot)
            count += 1


def passes_by(offset: Vec3, half: Vec3, heading: Vec3) -> bool:
    """Whether a line through the origin misses a box, by the three separating axes across both."""
    moment = sizes(offset.cross(heading))
    d = sizes(heading)
    return (
        moment.x > half.y * d.z + half.z * d.y + 0.001
        or moment.y > half.x * d.z + half.z * d.x + 0.001
        or moment.z > half.x * d.y + half.y * d.x + 0.001
    )


def in_world(index: int, slot: int) -> Face:
    face = baked[index]
    a = to_world(2 * slot, face.a)
    b = to_world(2 * slot, face.b)
    c = to_world(2 * slot, face.c)
    if a.y > b.y:
        a, b = b, a
    if b.y > c.y:
        b, c = c, b
    if a.y > b.y:
        a, b = b, a
    normal = combined(placed[2 * slot].duals, face.normal).normalized()
    return Face(a, b, c, normal if normal.y >= 0 else Vec3() - normal, face.owner, slot)


def actor_of(i: int) -> Actor:
    """The nearest actor that a face is in, in the right copy."""
    face = near[i]
    if face.slot == 0:
        return owners[face.owner]
    carrier = cast(Node, actors[face.slot - 1])
    return cast(Actor, cast(int, owners[face.owner]) + cast(int, carrier) - carrier.home)


def height_on(i: int, x: float, z: float) -> float:
    """Where a vertical meets a face, or `NOTHING`."""
    f = near[i]
    if f.normal.y < 0.01:
        return NOTHING
    first = (f.b.x - f.a.x) * (z - f.a.z) - (f.b.z - f.a.z) * (x - f.a.x)
    second = (f.c.x - f.b.x) * (z - f.b.z) - (f.c.z - f.b.z) * (x - f.b.x)
    third = (f.c.z - f.a.z) * (x - f.a.x) - (f.c.x - f.a.x) * (z - f.a.z)
    if min(first, min(second, third)) < 0 and max(first, max(second, third)) > 0:
        return NOTHING
    if first == 0 and second == 0 and third == 0:
        return NOTHING
    return clamp(f.a.y - (f.normal.x * (x - f.a.x) + f.normal.z * (z - f.a.z)) / f.normal.y, f.a.y, f.c.y)


def top_over(i: int, x: float, z: float, radius: float) -> float:
    """The highest point of a face over a level disc, or `NOTHING`."""
    f = near[i]
    if f.a.y == f.c.y:
        top = height_on(i, x, z)
    else:
        downhill = Vec2(f.normal.x, f.normal.z).normalized() * radius
        top = height_on(i, x - downhill.x, z - downhill.y)
        if top != NOTHING:
            return top
    if top < f.c.y:
        top = max(top, top_of_edge(f.a, f.c, x, z, radius))
    if top < f.c.y:
        top = max(top, top_of_edge(f.b, f.c, x, z, radius))
    if top < f.b.y:
        top = max(top, top_of_edge(f.a, f.b, x, z, radius))
    return top


def top_of_edge(low: Vec3, high: Vec3, x: float, z: float, radius: float) -> float:
    way = Vec2(high.x - low.x, high.z - low.z)
    to = Vec2(x - low.x, z - low.z)
    length = way.length()
    if length < 0.002:
        return high.y if to.length() <= radius else NOTHING
    aside = abs(way.x * to.y - way.y * to.x) / length
    if aside > radius:
        return NOTHING
    along = way.dot(to) / length
    chord = sqrt((radius - aside) * (radius + aside))
    if along + chord < 0 or along - chord > length:
        return NOTHING
    return low.y + muldiv(high.y - low.y, min(along + chord, length), length)


def from_face(i: int, x: float, z: float, low: float, high: float, radius: float) -> Vec2:
    """To a vertical, in plan, from the nearest of a face between two heights. It is `radius` long if none is nearer."""
    f = near[i]
    half = (high - low) / 2
    off = abs(f.normal.dot(Vec3(x - f.a.x, low + half - f.a.y, z - f.a.z)))
    if off - half * f.normal.y > radius:
        return Vec2(radius, 0)
    through = height_on(i, x, z)
    if low < through and through < high:
        return Vec2()
    # What lies between the heights has up to five corners.
    at = Vec2(x, z)
    bottom = cut(f.a, f.c, low) - at
    top = cut(f.a, f.c, high) - at
    lower = (cut(f.a, f.b, low) if low < f.b.y else cut(f.b, f.c, low)) - at
    upper = (cut(f.b, f.c, high) if high > f.b.y else cut(f.a, f.b, high)) - at
    middle = Vec2(f.b.x, f.b.z) - at if low < f.b.y and f.b.y < high else lower
    best = nearer(Vec2(-radius, 0), bottom, lower)
    best = nearer(best, upper, top)
    if top != bottom:
        best = nearer(best, top, bottom)
    if lower != middle:
        best = nearer(best, lower, middle)
    if middle != upper:
        best = nearer(best, middle, upper)
    return Vec2() - best


def cut(low: Vec3, high: Vec3, y: float) -> Vec2:
    """Where an edge is at a height, in plan, or else its nearer end."""
    if y <= low.y:
        return Vec2(low.x, low.z)
    if y >= high.y:
        return Vec2(high.x, high.z)
    rise = high.y - low.y
    return Vec2(low.x + muldiv(high.x - low.x, y - low.y, rise), low.z + muldiv(high.z - low.z, y - low.y, rise))


def nearer(best: Vec2, start: Vec2, end: Vec2) -> Vec2:
    """To the origin: `best`, or a point of a segment."""
    way = end - start
    along = -way.dot(start)
    if along > 0:
        whole = way.dot(way)
        start = end if along >= whole else start + Vec2(muldiv(way.x, along, whole), muldiv(way.y, along, whole))
    return start if start.length() < best.length() else best


def from_face_to(i: int, point: Vec3) -> Vec3:
    """From the nearest point of a face."""
    f = near[i]
    a = f.a - point
    b = f.b - point
    c = f.c - point
    first = (b - a).cross(f.normal).dot(a)
    second = (c - b).cross(f.normal).dot(b)
    third = (a - c).cross(f.normal).dot(c)
    if min(first, min(second, third)) > 0 or max(first, max(second, third)) < 0:
        return f.normal * -f.normal.dot(a)
    return Vec3() - nearer_in_space(nearer_in_space(nearer_in_space(a, a, b), b, c), c, a)


def nearer_in_space(best: Vec3, start: Vec3, end: Vec3) -> Vec3:
    way = end - start
    whole = way.dot(way)
    along = clamp(-way.dot(start), 0, whole)
    point = start + Vec3(muldiv(way.x, along, whole), muldiv(way.y, along, whole), muldiv(way.z, along, whole))
    return point if point.length() < best.length() else best
