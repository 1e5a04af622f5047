"""Rigid bodies and joints.

The physics module holds the true state, and shares one table with this code. Each step writes there what logic has
changed, has the module step, and copies what has moved back to the actors. See docs/internals/physics.md.
"""

from magicengine.script import *

from ..collision.characters import Character
from ..collision.frames import LEAP, SCENE, Node, pose_hash, summed_position
from .poses import Pose, Quaternion, about, inverse, pose_of, product, rotated

RATE = 60
DEGREES = 57.29578  # In a radian.
EDGE = 30000  # Metres from the origin. A little further, and a position would not fit.
PERSON = 70  # A character's kilograms.
GRIP = 0.75  # The cosine of the widest angle to a face at which a character pushes its own way, and not the face's.
CREEP = 0.03  # Metres a second.
ROW_WORDS = 38
FIRST_CONTACT = 22  # Its word in a row.

# What a row asks of the module, as bits.
SWITCH = 1
PLACE = 2
CARRY = 4  # Move there through this step, and push what is in the way.
VELOCITY = 8
TWIST = 16

LOOSE = 0
CARRIER = 1
CHARACTER = 2


@dataclass
class Contacts:
    """Four words of a row's sixteen. Each is twice one more than a body's number, and odd if the contact is new."""

    a: int
    b: int
    c: int
    d: int


@dataclass
class Row:
    """A body's, in the world. A joint's uses only `on`, and `velocity.x` for its motor."""

    asked: int
    on: bool
    has_moved: bool
    is_asleep: bool
    position: Vec3
    rotation: Quaternion
    velocity: Vec3
    spin: Vec3  # Radians a second.
    twist: Vec3  # An impulse about its centre of mass.
    gravity: float
    contact_count: int
    contacts_0: Contacts
    contacts_4: Contacts
    contacts_8: Contacts
    contacts_12: Contacts


@dataclass
class Facts:
    kind: int
    centre: Vec3  # Of its mass, in its own space.
    first_joint: int  # Of those whose `node` it is.
    end_joint: int
    bears: bool  # It has a joint, so a character's weight can move it.


@dataclass
class JointFacts:
    number: int  # Of its node. The copies of a template have one each.
    body: int
    speed: float
    unit: float  # What logic's speed is divided by.


@node("logic.joint", "joint {}")
class Joint(int): ...


class Body(Actor):
    parent: Actor
    on: bool
    turn: Vec3
    turn_w: float
    physics_row: int  # One more than its number, or 0 until the module has been told of it.
    physics_pose: int  # `pose_hash`, as the module last knew it.
    kilograms: float
    spinning: Vec3
    twisting: Vec3
    jolt: float
    sleeps: bool
    push_force: float = 600

    @public
    @property
    def mass(self) -> float:
        """A rigid body's kilograms."""
        return self.kilograms

    @public
    @property
    def asleep(self) -> bool:
        """Whether a rigid body has come to rest. Anything that touches or changes it wakes it."""
        return self.sleeps

    @public
    @property
    def impact(self) -> float:
        """Metres a second by which contacts changed a rigid body's velocity in this step."""
        return self.jolt

    @public
    @property
    def up(self) -> Vec3:
        """Where a rigid body's own +Y points, in its parent. `crate.up.y < 0.5` says that it has tipped over."""
        return rotated(Quaternion(self.turn, self.turn_w), Vec3(0, 1, 0))

    @public
    @property
    def spin(self) -> Vec3:
        """A rigid body's degrees a second, about each axis of the world."""
        return self.spinning * DEGREES

    @spin.setter
    def spin(self, value: Vec3) -> None:
        self.spinning = value / DEGREES

    @public
    @property
    def strength(self) -> float:
        """The newtons with which a character pushes rigid bodies. It starts as 600."""
        return self.push_force

    @strength.setter
    def strength(self, value: float) -> None:
        self.push_force = value


actors: list[Actor] = table("physics actors")  # Of the bodies that have rows.
still: list[Actor] = table("physics still")  # Of those that follow. A solid that is no actor has `None`.
facts: list[Facts] = table("physics facts")
joints: list[JointFacts] = table("physics joints")  # Their rows follow those of the bodies.
rows: list[Row] = scratch("physics rows")
shared: list[Row] = table("physics rows")  # The same, to read without a copy.
parents: list[Pose] = scratch("physics parent")  # That of `last_parent`, which most bodies share with the one before.
table_mark = 0
last_parent: int = cell("physics last parent")
MARK: int = given("physics mark")  # Of the world.
OTHER_CELL: int = given("OTHER")


@extern
def simulate() -> None: ...


@extern
def shift(a: Actor, dx: float, dy: float) -> None: ...


@extern
def set_z(a: Actor, z: float) -> None: ...


@extern
def despawn(a: Actor) -> None: ...


@extern
def within(a: Actor, what: Actor) -> bool: ...


@public
def push(body: Body, impulse: Vec3) -> None:
    """Changes a rigid body's velocity at once, by newton-seconds over its mass. For a force, push by `force * dt`."""
    if body.kilograms > 0:
        body.vx += impulse.x / body.kilograms
        body.vy += impulse.y / body.kilograms
        body.vz += impulse.z / body.kilograms


@public
def push_at(body: Body, impulse: Vec3, point: Vec3) -> None:
    """As `push`, at a point in the world, so that the body also turns."""
    if body.kilograms > 0:
        push(body, impulse)
        pose = loose_pose(body, pose_of(cast(Node, body.parent)))
        centre = pose.position + rotated(pose.rotation, facts[number_of(body)].centre)
        body.twisting = body.twisting + (point - centre).cross(impulse)


@public
def put_down(body: Body, position: Vec3, yaw: float = 0) -> None:
    """Stands a rigid body upright and at rest, at a position in its parent."""
    if body.kilograms > 0:
        move_to(body, position, about(Vec3(0, 1, 0), yaw))
        set_motion(body, Vec3(), Vec3())
        body.roll = 0
        body.pitch = 0
        body.yaw = 0


@public
def in_contact(actor: Actor, what: Actor = None) -> bool:
    """Whether `actor` rests or presses on `what`, or on anything. One must be a rigid body. It sets `other`."""
    return has_contact(cast(Body, actor), what, 0)


@public
def struck(actor: Actor, what: Actor = None) -> bool:
    """The same, for a contact that began in this step."""
    return has_contact(cast(Body, actor), what, 1)


@public
def cut(joint: Joint, actor: Actor = None) -> None:
    """Removes a joint. For one in a template, `actor` is the copy: without it, every copy loses its own."""
    for i in range(len(joints)):
        if is_meant(i, joint, actor) and shared[len(actors) + i].on:
            row = rows[len(actors) + i]
            row.on = False
            row.asked ^= SWITCH  # One that the module has not made yet is not made.


@public
def drive(joint: Joint, speed: float, actor: Actor = None) -> None:
    """Sets the degrees or metres a second that a joint's motor aims at. `actor` is as for `cut`."""
    for i in range(len(joints)):
        if is_meant(i, joint, actor) and shared[len(actors) + i].velocity.x != speed / joints[i].unit:
            row = rows[len(actors) + i]
            row.velocity.x = speed / joints[i].unit
            row.asked |= VELOCITY


def is_meant(i: int, joint: Joint, actor: Actor) -> bool:
    body = cast(Body, actors[joints[i].body])
    if joints[i].number != joint or not body.alive or (actor is not None and not within(body, actor)):
        return False
    if body.physics_row == 0:
        adopt(joints[i].body, body)
    return True


def number_of(body: Body) -> int:
    if body.physics_row == 0:
        for i in range(len(actors)):
            if actors[i] == body:
                return i
    return body.physics_row - 1


def has_contact(a: Body, what: Actor, must_be_new: int) -> bool:
    if a.kilograms > 0:
        return a.physics_row != 0 and lists(a.physics_row - 1, what, must_be_new)
    for i in range(len(actors)):
        is_wanted = shared[i].contact_count > 0 and (what is None or within(actors[i], what))
        if is_wanted and a.alive and lists(i, a, must_be_new):
            memory[OTHER_CELL] = cast(int, actors[i])
            return True
    return False


def lists(number: int, what: Actor, must_be_new: int) -> bool:
    first = address_of(shared) + number * ROW_WORDS + FIRST_CONTACT
    for address in range(first, first + shared[number].contact_count):
        contact = memory[address]
        if contact & must_be_new == must_be_new:
            index = (contact >> 1) - 1
            found = actors[index] if index < len(actors) else still[index - len(actors)]
            if what is None or within(found, what):
                memory[OTHER_CELL] = cast(int, found)
                return True
    return False


def renew() -> None:
    """After a reload that changed the world, the rows are those of other bodies."""
    global table_mark
    if table_mark != MARK:
        table_mark = MARK
        for address in range(address_of(rows), address_of(rows) + len(rows) * ROW_WORDS):
            memory[address] = 0
        for a in actors:
            cast(Body, a).physics_row = 0


def step() -> None:
    global last_parent
    renew()
    last_parent = 0
    for i in range(len(actors)):
        if facts[i].kind == CHARACTER and actors[i].alive:
            lean(cast(Character, actors[i]))
    for i in range(len(actors)):
        tell(i, cast(Body, actors[i]))
    simulate()
    for i in range(len(actors)):
        if shared[i].has_moved:
            follow(i, cast(Body, actors[i]))


def lean(character: Character) -> None:
    if not character.on:
        return
    body = body_around(character.blocker)
    if body.kilograms > 0:
        shove(character, body)
    body = body_around(character.ground)
    if body.physics_row != 0 and facts[body.physics_row - 1].bears:
        # Much more than the body's own weight would shake its joints apart.
        weight = min(PERSON / 4, body.kilograms) * 4 * (abs(body.gravity) / RATE)
        push_at(body, Vec3(0, -weight, 0), summed_position(character))


def shove(character: Character, body: Body) -> None:
    """It pushes through the centre of mass, so that a crate does not swerve, and then keeps pace with it."""
    wanted = Vec3(character.wanted.x, 0, character.wanted.y)
    has_grip = wanted.normalized().dot(character.blocker_normal) < -GRIP
    way = wanted.normalized() if has_grip else Vec3() - character.blocker_normal
    goal = way.dot(wanted) * (PERSON / (PERSON + body.kilograms))
    if goal <= 0:
        return
    speed = way.dot(body.velocity)
    gain = clamp(goal - speed, 0, cast(Body, character).push_force / RATE / body.kilograms)
    body.velocity = body.velocity + way * gain
    pace = min(speed + gain, goal)
    if has_grip and speed > CREEP:  # Any faster, and it would slide off a face that it meets at an angle.
        character.wanted = character.wanted.limited(pace + CREEP)
        character.velocity = way * pace + Vec3(0, character.vy, 0)
    else:
        character.velocity = character.velocity + way * max(pace - way.dot(character.velocity), 0)


def body_around(a: Actor) -> Body:
    body = cast(Body, a)
    while body is not None and body.kilograms == 0:
        body = cast(Body, body.parent)
    return body


def adopt(number: int, a: Body) -> None:
    """It is new, or a copy that has taken the place of another."""
    a.physics_row = number + 1
    row = rows[number]
    row.on = False
    row.asked = SWITCH
    for i in range(facts[number].first_joint, facts[number].end_joint):
        joint = rows[len(actors) + i]
        joint.asked = (joint.asked if joint.on else joint.asked ^ SWITCH) | VELOCITY
        joint.on = True
        joint.velocity.x = joints[i].speed


def tell(number: int, a: Body) -> None:
    """Writes in its row what logic has done to it."""
    row = rows[number]
    if not a.on:
        if row.on:
            row.on = False
            row.asked = SWITCH
        return
    if a.physics_row == 0:
        adopt(number, a)
    is_new = not row.on
    if is_new:
        row.on = True
        row.asked = SWITCH
    kind = facts[number].kind
    if kind == CHARACTER:
        feet = Vec3(a.world_x, clamp(cast(Character, a).sole, a.world_y, a.world_y + LEAP), a.world_z)
        if is_new or feet != row.position or bits(a.yaw) != a.physics_pose:
            row.asked |= PLACE  # Carrying it there would shove bodies aside with no limit to the force.
            row.position = feet
            row.rotation = about(Vec3(0, 1, 0), a.yaw)
            a.physics_pose = bits(a.yaw)
    elif is_new or pose_hash(cast(Node, a)) != a.physics_pose:
        pose = loose_pose(a, parent_pose(a)) if kind == LOOSE else pose_of(cast(Node, a))
        is_carried = kind == CARRIER and not is_new and (pose.position - row.position).length() <= LEAP
        row.asked |= CARRY if is_carried else PLACE
        row.position = pose.position
        row.rotation = pose.rotation
        a.physics_pose = pose_hash(cast(Node, a))
    if kind != LOOSE:
        return
    a.jolt = 0
    velocity = Vec3(a.vx, a.vy, a.vz)
    if is_new or velocity != row.velocity or a.spinning != row.spin or a.gravity != row.gravity:
        row.asked |= VELOCITY
        row.velocity = velocity
        row.spin = a.spinning
        row.gravity = a.gravity
    if a.twisting != Vec3():
        row.asked |= TWIST
        row.twist = a.twisting
        a.twisting = Vec3()


def parent_pose(a: Body) -> Pose:
    global last_parent
    if cast(int, a.parent) != last_parent:
        last_parent = cast(int, a.parent)
        parents[0] = pose_of(cast(Node, a.parent))
    return parents[0]


def loose_pose(a: Body, parent: Pose) -> Pose:
    """Its angles are first moved into `turn`, which alone holds its rotation from then on."""
    turn = Quaternion(a.turn, a.turn_w)
    if a.yaw != 0 or a.pitch != 0 or a.roll != 0:
        tilt = product(about(Vec3(1, 0, 0), a.pitch), about(Vec3(0, 0, 1), a.roll))
        turn = product(turn, product(about(Vec3(0, 1, 0), a.yaw), tilt))
        a.turn = turn.v
        a.turn_w = turn.w
        a.yaw = 0
        a.pitch = 0
        a.roll = 0
    position = parent.position + rotated(parent.rotation, Vec3(a.x, a.y, a.z) * parent.scale)
    return Pose(position, product(parent.rotation, turn), parent.scale)


def follow(number: int, a: Body) -> None:
    row = shared[number]
    if max(abs(row.position.x), abs(row.position.y), abs(row.position.z)) > EDGE:
        despawn(a)
        return
    if cast(int, a.parent) == SCENE:
        move_to(a, row.position, row.rotation)
    else:
        parent = parent_pose(a)
        back = inverse(parent.rotation)
        move_to(a, rotated(back, row.position - parent.position) / parent.scale, product(back, row.rotation))
    if row.contact_count > 0:
        a.jolt = (row.velocity - Vec3(a.vx, a.vy, a.vz)).length()
    set_motion(a, row.velocity, row.spin)
    a.sleeps = row.is_asleep
    a.physics_pose = pose_hash(cast(Node, a))


def move_to(a: Body, position: Vec3, turn: Quaternion) -> None:
    shift(a, position.x - a.x, position.y - a.y)
    set_z(a, position.z)
    a.turn = turn.v
    a.turn_w = turn.w


def set_motion(a: Body, velocity: Vec3, spin: Vec3) -> None:
    a.vx = velocity.x
    a.vy = velocity.y
    a.vz = velocity.z
    a.spinning = spin
