"""Moves characters among solids.

A character is the level checker's agent: an upright cylinder, which anything between its knee and its head stops. Its
`sole` rests on the highest floor under the whole cylinder. Its feet, where it is drawn, sink to the floor on its axis.
Its rim alone bears it only beside a place where it could stand, so it climbs no moulding that a level does not know of.
"""

from magicengine.script import *

from . import faces
from .faces import NOTHING, actor_of, from_face, gather, height_on, near, near_moving, top_over
from .frames import LEAP, Node, actors, carried, placed, summed_position
from .solids import within

RATE = 60
MARGIN = 0.001  # Half of that by which the level checker's routes are open.
SQUEEZE = 0.003  # How far it may be in a wall.
INSET = 0.006  # From its rim. A wall that it leans on is not under it.
MOST_PUSHES = 4
MOST_TREADS = 4  # Of a stair, under one body.


@dataclass
class Agent:
    radius: float
    height: float
    step: float
    flattest: float  # The least upward part of a floor's normal.
    stride: float  # A move is made in parts no longer than this, which neither pass a wall nor climb over a step.
    plunge: float  # The same, up and down.
    lift: float  # How far slopes and stairs can raise its sole over its feet.
    jump_height: float
    acceleration: float
    air_control: float


@dataclass
class Clearing:
    at: Vec2
    is_free: bool
    face: int  # The last that pushed, or -1.
    normal: Vec2
    knee: float
    feet: float


class Character(Node):
    agent: int  # Its row in `agents`.
    top_speed: float
    turn_rate: float
    wanted: Vec2  # Metres a second in plan, for the next step.
    is_steered: bool
    guided: bool  # Another system has moved it in this step.
    blocker: Actor
    blocker_normal: Vec3
    is_blocked: bool
    sole: float
    peak: float  # The highest ledge that its jump can slide up onto.
    floor: int  # The slot of the body that it stands on, or 0.
    drift: Vec2  # Metres a step that this carries it, which it keeps in the air.
    rested: Vec3  # Where its last move ended.
    is_at_rest: bool
    is_perched: bool  # On its rim alone.
    free_knee: float  # The heights at which it last found room.
    free_feet: float

    @public
    @property
    def blocked(self) -> bool:
        """Whether a wall stopped or turned a character in this step."""
        return self.is_blocked

    @public
    @property
    def ground_speed(self) -> float:
        """A character's metres a second in plan, for choosing between idling, walking and running."""
        return Vec2(self.vx, self.vz).length()


agents: list[Agent] = table("agents")
characters: list[Actor] = table("characters")


@extern
def shift(a: Actor, dx: float, dy: float) -> None: ...


@extern
def set_z(a: Actor, z: float) -> None: ...


@public
def walk(character: Character, x: float, z: float, pace: float = 1) -> None:
    """Walks for one step. A direction of length 1 or more is at the character's `speed`, times `pace`."""
    character.wanted = Vec2(x, z).limited(1) * (character.top_speed * pace)
    character.is_steered = True


@public
def jump(character: Character, share: float = 1) -> None:
    """Rises by that share of its agent's `jump`. It need not be `grounded`, so test that first."""
    character.vy = launch(character.gravity, agents[character.agent].jump_height * share)


@public
def jump_to(character: Character, target: Vec3, rise: float) -> None:
    """Leaps on the arc that rises so far and comes down on `target`, whatever the agent's `jump`."""
    way = target - summed_position(character)
    rise = max(rise, max(way.y, 0.001))
    character.vy = launch(character.gravity, rise)
    seconds = (character.vy + launch(character.gravity, rise - way.y)) / character.gravity
    character.vx = way.x / seconds
    character.vz = way.z / seconds
    character.is_steered = False


def launch(gravity: float, rise: float) -> float:
    return sqrt(2 * gravity) * sqrt(rise)


def settle_characters() -> None:
    """One that starts on a floor is `grounded` before the first step."""
    for each in characters:
        a = cast(Character, each)
        if a.awake and a.vy <= 0:
            a.grounded = True
            a.rested = summed_position(a)
            a.sole = a.world_y
            forget_room(a)
            move(a, Vec3())


def move_characters() -> None:
    for each in characters:
        a = cast(Character, each)
        if not a.awake:
            continue
        if a.guided:
            a.guided = False
            a.is_at_rest = False
            a.is_blocked = False
            face(a, Vec2(a.vx, a.vz))
        elif not is_resting(a):
            face(a, a.wanted)
            step(a)
        a.wanted = Vec2()
        a.is_steered = False


def is_resting(a: Character) -> bool:
    if not a.is_at_rest or a.wanted != Vec2() or Vec3(a.vx, a.vy, a.vz) != Vec3() or a.rested != summed_position(a):
        return False
    return not near_moving(a.rested, agents[a.agent].radius + agents[a.agent].height)


def face(a: Character, way: Vec2) -> None:
    if a.turn_rate > 0 and way != Vec2():
        a.yaw = turn_toward(a.yaw, atan2(way.x, way.y), a.turn_rate)


def step(a: Character) -> None:
    agent = agents[a.agent]
    at = summed_position(a)
    if at != a.rested:  # Logic or another system has put it there.
        a.sole += at.y - a.rested.y
        forget_room(a)
        if (at - a.rested).length() > LEAP:
            a.sole = at.y
            a.floor = 0
            a.drift = Vec2()
            a.peak = NOTHING
    if a.vy > 0:
        a.grounded = False
        a.peak = at.y + min(a.vy / max(2 * a.gravity, 1), 10) * a.vy
    if a.grounded or a.is_steered:
        most = agent.acceleration if a.grounded else agent.acceleration * agent.air_control
        change = (a.wanted - Vec2(a.vx, a.vz)).limited(most)
        a.vx += change.x
        a.vz += change.y
    ride(a)
    way = Vec3(a.vx / RATE + a.drift.x, 0, a.vz / RATE + a.drift.y)
    if not a.grounded:  # The mean of the velocities puts each step on the true parabola.
        way.y = (a.vy - a.gravity / (2 * RATE)) / RATE
        a.vy = max(a.vy - a.gravity / RATE, -100)
    move(a, way)
    if a.world_y < -20000:  # It has fallen out of the world, and would wrap around to the top.
        a.vy = 0


def ride(a: Character) -> None:
    if a.floor == 0:
        return
    carrier = cast(Node, actors[a.floor - 1])
    if carrier.slot != 0 and not within(a, carrier):
        way = carried(a.floor, summed_position(a))
        a.drift = Vec2(way.x, way.z)
        shift(a, 0, way.y)
        a.sole += way.y
        a.free_knee += way.y
        a.free_feet += way.y
        now = placed[2 * a.floor].axes
        before = placed[2 * a.floor + 1].axes
        if now.x != before.x and a.turn_rate > 0:
            sine = before.x.cross(now.x).y + before.y.cross(now.y).y + before.z.cross(now.z).y
            a.yaw += atan2(sine / 2, 1)


def move(a: Character, way: Vec3) -> None:
    agent = agents[a.agent]
    parts = max(1, max(ceil(Vec2(way.x, way.z).length() / agent.stride), ceil(abs(way.y) / agent.plunge)))
    part = way / parts
    start = summed_position(a)
    a.rested = start
    a.is_blocked = False
    a.blocker = None
    a.ceiling = False
    a.crushed = False
    a.hit_vy = 0
    for _ in range(parts):
        before = a.rested
        reach = agent.radius + agent.stride + (0.0 if a.grounded and not a.is_perched else agent.radius)
        below = max(a.sole - agent.lift, before.y - agent.lift) + min(part.y, 0) - agent.step
        above = max(a.sole + agent.step, before.y + agent.height) + max(part.y, agent.step)
        centre = Vec3(before.x + part.x, (below + above) / 2, before.z + part.z)
        gather(centre, Vec3(reach, (above - below) / 2 + MARGIN, reach), Vec3())
        slide(a, Vec2(part.x, part.z))
        if not a.grounded and part.y != 0 and not fly(a, part.y):
            part.y = 0
        if a.rested == before:
            break
    if a.grounded:
        a.vy = 0
        a.peak = NOTHING
    else:
        a.ground = None
        a.floor = 0
    a.is_at_rest = a.grounded and a.floor == 0 and a.rested == start and faces.moving_count == 0
    shift(a, a.rested.x - start.x, a.rested.y - start.y)
    set_z(a, a.z + a.rested.z - start.z)


def knee_of(a: Character) -> float:
    """What is lower than this, it steps onto. A moving solid may have risen into it."""
    knee = a.sole + agents[a.agent].step
    if not a.grounded:
        knee = min(knee, max(a.peak, a.sole + risen(a)))
    return knee + MARGIN


def risen(a: Character) -> float:
    """How far a solid near it may have come up into it in this step."""
    most = 0.0
    slot = 0
    for i in range(faces.count - faces.moving_count, faces.count):
        if near[i].slot != slot:
            slot = near[i].slot
            most = max(most, 2 * carried(slot, a.rested).y)  # Twice, since one that tilts rises more at its rim.
    return most


def slide(a: Character, way: Vec2) -> None:
    agent = agents[a.agent]
    knee = knee_of(a)
    start = Vec2(a.rested.x, a.rested.z)
    at = start + way
    floor = floor_on_axis(a, at, knee) if a.grounded else NOTHING
    clearing = cleared(a, start, at, knee, a.rested.y if floor == NOTHING else floor)
    if clearing.face >= 0:
        a.is_blocked = True
        a.blocker = actor_of(clearing.face)
        a.blocker_normal = Vec3(clearing.normal.x, 0, clearing.normal.y)
        if not clearing.is_free:
            clearing = held_back(a, start, at, knee)
        at = clearing.at if clearing.is_free else start
        if a.grounded:
            floor = floor_on_axis(a, at, knee)
            lose_speed(a, at - start, way)
    note_room(a, clearing)
    a.rested = Vec3(at.x, a.rested.y, at.y)
    if not a.grounded:
        a.sole = max(a.sole, support(a, a.sole + MARGIN, knee)) if knee > a.sole + MARGIN else a.sole
        return
    sole = support(a, min(a.sole, a.rested.y) - agent.step - MARGIN, knee)
    if sole == NOTHING:
        a.grounded = False
        a.sole = min(a.sole, a.rested.y + agent.lift)
        return
    a.sole = sole
    a.is_perched = floor == NOTHING or floor < sole - agent.lift
    if a.is_perched:
        floor = sole
    # Easing turns stairs into a ramp, for the eye and for the camera. It keeps up with any slope.
    ease = way.length() * (agent.step / agent.stride) + 0.03
    a.rested.y = clamp(approach(a.rested.y, floor, ease), sole - agent.lift, sole + agent.step)


def held_back(a: Character, start: Vec2, at: Vec2, knee: float) -> Clearing:
    """Where it is when there is no room `at` the place that it wants.

    A floor may have lowered its knee or raised its head into a tight spot. It then goes on at the heights that let it
    in, so that it can always get out again.
    """
    clearing = cleared(a, start, start, knee, a.rested.y)
    if not clearing.is_free:
        clearing = cleared(a, start, at, a.free_knee, a.free_feet)
    if not clearing.is_free:
        clearing = cleared(a, start, start, a.free_knee, a.free_feet)
    a.crushed = not clearing.is_free and (a.grounded or faces.moving_count > 0)
    return clearing


def note_room(a: Character, clearing: Clearing) -> None:
    if clearing.is_free:
        a.free_knee = clearing.knee
        a.free_feet = clearing.feet


def forget_room(a: Character) -> None:
    a.free_knee = a.world_y + agents[a.agent].step
    a.free_feet = a.world_y


def lose_speed(a: Character, gone: Vec2, way: Vec2) -> None:
    """What went into the wall."""
    normal = Vec2(a.blocker_normal.x, a.blocker_normal.z)
    into = normal.dot(Vec2(a.vx, a.vz))
    if gone == Vec2() and way != Vec2():
        a.vx = 0
        a.vz = 0
    elif into < 0:
        a.vx -= normal.x * into
        a.vz -= normal.y * into


def fly(a: Character, rise: float) -> bool:
    """Up or down. Says whether it can go on."""
    at = Vec2(a.rested.x, a.rested.z)
    knee = knee_of(a)
    if rise < 0:
        sole = support(a, a.sole + rise, knee)
        if sole != NOTHING:
            a.rested.y = min(sole, max(a.rested.y + rise, floor_on_axis(a, at, sole + MARGIN)))
            a.sole = sole
            a.grounded = True
            a.is_perched = True  # Until its next move has looked.
            a.hit_vy = a.vy
            return False
    sole = a.sole
    feet = a.rested.y + rise
    if rise < 0 and sole > a.rested.y:  # Its feet have sunk below its sole, and would get to the floor first.
        feet = min(max(feet, floor_on_axis(a, at, a.rested.y + MARGIN)), sole + rise)
    a.sole = sole + rise if rise < 0 else max(sole, feet)
    clearing = cleared(a, at, at, knee_of(a), feet)
    if clearing.is_free and (rise < 0 or (clearing.at - at).length() <= agents[a.agent].stride):
        note_room(a, clearing)
        a.rested = Vec3(clearing.at.x, feet, clearing.at.y)
        return True
    a.sole = sole
    a.hit_vy = a.vy
    a.vy = 0
    if rise > 0:
        a.ceiling = True
        a.peak = NOTHING
    else:  # It is wedged between steep faces, or perched on an edge, and must be able to jump out.
        a.grounded = True
        a.ground = actor_of(clearing.face)
    return False


def floor_on_axis(a: Character, at: Vec2, high: float) -> float:
    flattest = agents[a.agent].flattest
    best = NOTHING
    for i in range(faces.count):
        if near[i].normal.y >= flattest and near[i].c.y > best and near[i].a.y <= high:
            height = height_on(i, at.x, at.y)
            if height <= high:
                best = max(best, height)
    return best


def support(a: Character, low: float, high: float) -> float:
    """The highest floor under its cylinder between two heights, or `NOTHING`. That becomes its ground."""
    agent = agents[a.agent]
    best = low - MARGIN
    found = -1
    for i in range(faces.count):
        if near[i].normal.y >= agent.flattest and near[i].c.y > best and near[i].a.y <= high:
            top = top_over(i, a.rested.x, a.rested.z, agent.radius - min(INSET, agent.radius / 2))
            if best < top and top <= high and bears(a, i, top, high):
                best = top
                found = i
    if found < 0:
        return NOTHING
    a.ground = actor_of(found)
    a.floor = near[found].slot
    if a.floor == 0:
        a.drift = Vec2()
    return best


def bears(a: Character, i: int, top: float, high: float) -> bool:
    """Whether a face that is under its cylinder is one that it may stand on: its axis is over floor, or could be."""
    agent = agents[a.agent]
    at = Vec2(a.rested.x, a.rested.z)
    if height_on(i, at.x, at.y) != NOTHING or floor_on_axis(a, at, high) >= top - agent.lift:
        return True
    outward = from_face(i, at.x, at.y, top - agent.lift, top + MARGIN, agent.radius)
    if outward.length() < INSET:
        return True
    inside = at - outward - outward.normalized() * INSET
    sole = top
    for _ in range(MOST_TREADS):
        knee = sole + agent.step + MARGIN
        clearing = cleared(a, inside, inside, knee, top)
        if clearing.is_free and floor_on_axis(a, clearing.at, knee) >= top - agent.lift:
            return True
        before = sole
        for j in range(faces.count):
            if near[j].normal.y >= agent.flattest and near[j].c.y > sole:
                tread = top_over(j, inside.x, inside.y, agent.radius)
                sole = max(sole, tread) if tread <= knee else sole
        if sole == before:
            break
    return False


def cleared(a: Character, start: Vec2, at: Vec2, knee: float, feet: float) -> Clearing:
    """Pushes the cylinder out of the deepest face first, so that a seam in a wall does not catch it.

    It never ends more than its radius from `start`, and getting through a face would take twice that.
    """
    agent = agents[a.agent]
    result = Clearing(at, False, -1, Vec2(), knee, feet)
    for _ in range(MOST_PUSHES + 1):
        least = agent.radius - (SQUEEZE if result.face >= 0 else MARGIN / 2)
        deepest = -1
        away = Vec2()
        for i in range(faces.count):
            if near[i].c.y > knee and near[i].a.y < feet + agent.height - MARGIN:
                offset = from_obstacle(a, i, result.at, knee, feet, least)
                if offset.length() < least:
                    least = offset.length()
                    deepest = i
                    away = offset
        if deepest < 0:
            result.is_free = (result.at - start).length() <= agent.radius
            break
        result.face = deepest
        if least < MARGIN:
            break
        result.normal = away.normalized()
        result.at = result.at + result.normal * (agent.radius - least)
    return result


def from_obstacle(a: Character, i: int, at: Vec2, knee: float, feet: float, reach: float) -> Vec2:
    """As in a level, headroom counts from the floor below, which at its rim may be lower than on its axis."""
    agent = agents[a.agent]
    head = feet + agent.height - MARGIN
    offset = from_face(i, at.x, at.y, knee, head, reach)
    if a.grounded and near[i].a.y > knee - agent.lift and offset.length() < reach and offset != Vec2():
        floor = floor_on_axis(a, at - offset.normalized() * agent.radius, knee)
        if feet - agent.lift <= floor and floor < feet - MARGIN:
            head += floor - feet
            return from_face(i, at.x, at.y, knee, head, reach) if near[i].a.y < head else Vec2(reach, 0)
    return offset
