"""Where each body stands: a character, a trigger, or a solid that logic can move, hide or copy.

A body's own space is in metres as the scene starts, so its axes have a length of 1 until logic scales it.
"""

from magicengine.script import *

SCENE: int = given("SCENE")
LEAP = 1.0  # Metres in a step. A solid that goes further carries nothing along.


@dataclass
class Axes:
    x: Vec3
    y: Vec3
    z: Vec3


@dataclass
class Shape:
    """A box, grown by a level disc and then by a ball."""

    centre: Vec3
    half: Vec3
    disc: float
    ball: float
    middle: Vec3  # Of the box around it and its faces.
    extent: Vec3
    scale: Vec3  # Of its actor in the world, as the scene starts.
    senses: bool  # If not, only its faces can be touched.
    is_upright: bool
    first_branch: int
    end_branch: int


@dataclass
class Frame:
    origin: Vec3
    axes: Axes
    duals: Axes  # The rows of the inverse.
    low: Vec3  # Of the box around it.
    high: Vec3


@dataclass
class Body:
    actor: Actor
    shape: int
    pose: int  # A hash of all that its frame follows from.
    has_moved: bool
    was_there: bool  # A step ago.
    travel: Vec3  # By its velocity in this step. An assigned position is no part of it.


class Node(Actor):
    shape: int  # Its row in `shapes`.
    slot: int  # Its row in `bodies`, or 0 while it is not shown.
    stated_turn: int  # Its row in `stated_turns`, or 0.
    holds_solid: bool  # It, or something in it, has faces and does not sense.
    parent: Actor
    home: int
    on: bool
    awake: bool
    turn: Vec3
    turn_w: float


shapes: list[Shape] = table("body shapes")
stated_turns: list[Axes] = table("stated turns")
actors: list[Actor] = table("body actors")  # The solids come first. The one at `i` has the slot `i + 1`.
SOLID_COUNT: int = given("moving solid count")
bodies: list[Body] = scratch("bodies")
frames: list[Frame] = scratch("frames")  # Each slot has two: at twice its number, and then as it was a step ago.
placed: list[Frame] = table("frames")  # The same rows, to read without a copy.


def combined(axes: Axes, v: Vec3) -> Vec3:
    return axes.x * v.x + axes.y * v.y + axes.z * v.z


def projected(axes: Axes, v: Vec3) -> Vec3:
    return Vec3(axes.x.dot(v), axes.y.dot(v), axes.z.dot(v))


def sizes(v: Vec3) -> Vec3:
    return Vec3(abs(v.x), abs(v.y), abs(v.z))


def unsigned(axes: Axes) -> Axes:
    """With these, `combined` and `projected` turn half the sides of a box into those of the box around it."""
    return Axes(sizes(axes.x), sizes(axes.y), sizes(axes.z))


def to_world(frame: int, point: Vec3) -> Vec3:
    return placed[frame].origin + combined(placed[frame].axes, point)


def to_own(frame: int, point: Vec3) -> Vec3:
    return projected(placed[frame].duals, point - placed[frame].origin)


def summed_position(a: Actor) -> Vec3:
    """Where it is in the world, if nothing that it stands in is turned or scaled."""
    return Vec3(a.world_x, a.world_y, a.world_z)


def position_in_world(a: Node) -> Vec3:
    point, a = Vec3(a.x, a.y, a.z), cast(Node, a.parent)
    while cast(int, a) > SCENE:
        point = Vec3(a.x, a.y, a.z) + in_parent(a, point)
        a = cast(Node, a.parent)
    return point


def in_parent(a: Node, v: Vec3) -> Vec3:
    """Scaled and turned, in the order that the players draw it."""
    v = Vec3(v.x * a.scale_x, v.y * a.scale_y, v.z * a.scale_z)
    if a.stated_turn != 0:
        v = combined(stated_turns[a.stated_turn], v)
    return turned(a, v)


def turned(a: Node, v: Vec3) -> Vec3:
    """By its `roll`, `pitch`, `yaw` and `turn`."""
    if a.roll != 0:
        c = cos(a.roll)
        s = sin(a.roll)
        v = Vec3(c * v.x - s * v.y, s * v.x + c * v.y, v.z)
    if a.pitch != 0:
        c = cos(a.pitch)
        s = sin(a.pitch)
        v = Vec3(v.x, c * v.y - s * v.z, s * v.y + c * v.z)
    if a.yaw != 0:
        c = cos(a.yaw)
        s = sin(a.yaw)
        v = Vec3(c * v.x + s * v.z, v.y, c * v.z - s * v.x)
    if a.turn != Vec3():
        side = a.turn.cross(v) * (2 / (a.turn.dot(a.turn) + a.turn_w * a.turn_w))
        v = v + side * a.turn_w + a.turn.cross(side)
    return v


def pose_hash(a: Node) -> int:
    total = 1
    while cast(int, a) != SCENE:
        total = mixed(mixed(total, a.x, a.y, a.z), a.roll, a.pitch, a.yaw)
        total = mixed(mixed(total, a.scale_x, a.scale_y, a.scale_z), a.turn.x, a.turn.y, a.turn.z) + bits(a.turn_w)
        a = cast(Node, a.parent)
    return total


def mixed(total: int, a: float, b: float, c: float) -> int:
    total = ((total * 1540483477 + bits(a)) * 1540483477 + bits(b)) * 1540483477 + bits(c)
    return total ^ (total >> 15 & 131071)


def frame_of(a: Node) -> Frame:
    shape = shapes[a.shape]
    origin = Vec3()
    axes = Axes(Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1))
    while cast(int, a) != SCENE:
        origin = Vec3(a.x, a.y, a.z) + (origin if origin == Vec3() else in_parent(a, origin))
        axes = Axes(in_parent(a, axes.x), in_parent(a, axes.y), in_parent(a, axes.z))
        a = cast(Node, a.parent)
    axes = Axes(axes.x / shape.scale.x, axes.y / shape.scale.y, axes.z / shape.scale.z)
    across = axes.y.cross(axes.z)
    volume = axes.x.dot(across)
    duals = Axes(across / volume, axes.z.cross(axes.x) / volume, axes.x.cross(axes.y) / volume)
    centre = origin + combined(axes, shape.middle)
    half = combined(unsigned(axes), shape.extent)
    if volume == 0:  # It is scaled to nothing, and an empty box meets none.
        half = Vec3(-10000, -10000, -10000)
    return Frame(origin, axes, duals, centre - half, centre + half)


def upright_frame(a: Node) -> Frame:
    """A character's, which neither turns nor scales."""
    shape = shapes[a.shape]
    origin = summed_position(a)
    axes = Axes(Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1))
    return Frame(origin, axes, axes, origin + shape.middle - shape.extent, origin + shape.middle + shape.extent)


def place(slot: int) -> None:
    a = cast(Node, actors[slot - 1])
    if not a.on:
        a.slot = 0
        return
    body = bodies[slot]
    body.was_there = a.slot != 0
    is_upright = shapes[a.shape].is_upright
    pose = mixed(1, a.world_x, a.world_y, a.world_z) if is_upright else pose_hash(a)
    if body.has_moved:
        frames[2 * slot + 1] = frames[2 * slot]
    body.has_moved = pose != body.pose
    if body.has_moved or not body.was_there:
        body.pose = pose
        frames[2 * slot] = upright_frame(a) if is_upright else frame_of(a)
    if body.was_there:
        body.travel = body.travel + summed_position(a)
    else:
        a.slot = slot
        body.actor = a
        body.shape = a.shape
        body.has_moved = False
        body.travel = Vec3()
        frames[2 * slot + 1] = frames[2 * slot]


def note_departures() -> None:
    """Before anything moves. `place` adds where each has got to."""
    for i in range(len(actors)):
        a = cast(Node, actors[i])
        if a.slot != 0:
            bodies[i + 1].travel = Vec3() - summed_position(a)


def place_solids() -> None:
    for slot in range(1, SOLID_COUNT + 1):
        place(slot)


def place_sensors() -> None:
    for slot in range(SOLID_COUNT + 1, len(actors) + 1):
        place(slot)


def place_new() -> None:
    """So that rays and triggers find what a scene's `start` has spawned or moved."""
    for a in actors:
        cast(Node, a).slot = 0
    place_solids()
    place_sensors()


def carried(slot: int, point: Vec3) -> Vec3:
    """How far a point that was fixed to the body has gone in this step."""
    if not bodies[slot].has_moved:
        return Vec3()
    own = to_own(2 * slot + 1, point)
    way = to_world(2 * slot, own) - to_world(2 * slot + 1, own)  # Rounding in `own` cancels, so nothing creeps.
    return way if way.length() <= LEAP else Vec3()
