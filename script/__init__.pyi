# Written by `python -m magicengine.scene.behaviour.reference`.
from dataclasses import dataclass
from enum import IntEnum as _IntEnum
from collections.abc import Iterator
from typing import Any, TypeVar, overload
_Number = TypeVar('_Number', int, float)

class _Scene:

    def __getattr__(self, id: str) -> Any:
        ...

    def __setattr__(self, id: str, value: Any) -> None:
        ...
scene: _Scene
'`scene.ID` is the node of that id.'
dt: float
'The seconds of a step.'
steps: int
'The steps since this scene started.'
time: float
'The seconds since this scene started.'
state_time: float
'The seconds since the machine that runs this code entered its state.'
other: Actor
'The actor that the last `touching` or `entered` found.'

class Actor:
    """A scene node that behaviour names, or a copy of one. A subclass declares fields that every actor has."""

    def __iter__(self) -> Iterator[Actor]:
        ...

    def __getattr__(self, name: str) -> Any:
        ...
    x: float
    y: float
    z: float
    vx: float
    vy: float
    gravity: float
    roll: float
    yaw: float
    vz: float
    pitch: float
    scale: float
    scale_x: float
    scale_y: float
    scale_z: float
    alpha: float
    frame: int
    shown: bool

    @property
    def world_x(self) -> float:
        ...

    @property
    def world_y(self) -> float:
        ...

    @property
    def world_z(self) -> float:
        ...

    @property
    def hit_vx(self) -> float:
        ...

    @property
    def hit_vy(self) -> float:
        ...

    @property
    def alive(self) -> bool:
        ...

    @property
    def grounded(self) -> bool:
        ...

    @property
    def ceiling(self) -> bool:
        ...

    @property
    def crushed(self) -> bool:
        ...

    @property
    def wall(self) -> int:
        ...

    @property
    def ground(self) -> Actor | None:
        ...

    @property
    def position(self) -> Vec3:
        """`x`, `y` and `z`."""

    @position.setter
    def position(self, to: Vec3) -> None:
        ...

    @property
    def world_position(self) -> Vec3:
        """Where it is in the world, however its ancestors are turned and scaled."""

    @property
    def velocity(self) -> Vec3:
        """`vx`, `vy` and `vz`."""

    @velocity.setter
    def velocity(self, to: Vec3) -> None:
        ...

    @property
    def forward(self) -> Vec3:
        """Where `yaw` turns +Z, which a glTF model faces."""

    @property
    def color(self) -> Vec3:
        """Of a light, a sprite or a text: linear red, green and blue."""

    @color.setter
    def color(self, color: Vec3) -> None:
        ...

    @property
    def intensity(self) -> float:
        """Of a light."""

    @intensity.setter
    def intensity(self, intensity: float) -> None:
        ...

    @property
    def range(self) -> float:
        """Of a point or spot light, in metres. 0 is no limit."""

    @range.setter
    def range(self, metres: float) -> None:
        ...

    @property
    def tint(self) -> Vec3:
        """Multiplies the colour of a model, a part or a shape that states a `tint`."""

    @tint.setter
    def tint(self, color: Vec3) -> None:
        ...

    @property
    def glow(self) -> Vec3:
        """Adds to the light that is given off by a model, a part or a shape that states a `glow`."""

    @glow.setter
    def glow(self, color: Vec3) -> None:
        ...

    @property
    def holder(self) -> Actor:
        """What it is attached to, if anything."""

    @property
    def blocked(self) -> bool:
        """Whether a wall stopped or turned a character in this step."""

    @property
    def ground_speed(self) -> float:
        """A character's metres a second in plan, for choosing between idling, walking and running."""

    @property
    def emitting(self) -> bool:
        """Whether a `particles` node gives off its `rate`. Those that it has given off live on."""

    @emitting.setter
    def emitting(self, emitting: bool) -> None:
        ...

    @property
    def mass(self) -> float:
        """A rigid body's kilograms."""

    @property
    def asleep(self) -> bool:
        """Whether a rigid body has come to rest. Anything that touches or changes it wakes it."""

    @property
    def impact(self) -> float:
        """Metres a second by which contacts changed a rigid body's velocity in this step."""

    @property
    def up(self) -> Vec3:
        """Where a rigid body's own +Y points, in its parent. `crate.up.y < 0.5` says that it has tipped over."""

    @property
    def spin(self) -> Vec3:
        """A rigid body's degrees a second, about each axis of the world."""

    @spin.setter
    def spin(self, value: Vec3) -> None:
        ...

    @property
    def strength(self) -> float:
        """The newtons with which a character pushes rigid bodies. It starts as 600."""

    @strength.setter
    def strength(self, value: float) -> None:
        ...

def sign(a: float) -> int:
    """-1, 0 or 1."""

def clamp(a: _Number, low: _Number, high: _Number) -> _Number:
    """The nearest to `a` from `low` to `high`."""

def approach(a: _Number, target: _Number, by: _Number) -> _Number:
    """Nearer to `target` by at most `by`. It does not overshoot."""

def lerp(a: float, b: float, t: float) -> float:
    """Goes from `a` to `b` as `t` goes from 0 to 1."""

def sin(degrees: float) -> float:
    """The sine, within 0.0001."""

def cos(degrees: float) -> float:
    """The cosine, within 0.0001."""

def sqrt(a: float) -> float:
    """The square root. That of a negative number is 0."""

def floor(a: float) -> int:
    """Rounded down."""

def ceil(a: float) -> int:
    """Rounded up."""

def fixed(a: float) -> float:
    """The same as `float(a)`."""

@overload
def random() -> float:
    """From 0 to just under 1. A replay draws the same numbers."""

@overload
def random(low: _Number, high: _Number) -> _Number:
    """From `low` to just under `high`. With two `int`s, `high` is included."""

def held(input: Any) -> bool:
    """Whether a `logic.input` is down."""

def pressed(input: Any) -> bool:
    """Whether it went down in this step."""

def released(input: Any) -> bool:
    """Whether it went up in this step."""

def start(timer: Any, seconds: float=...) -> None:
    """Starts a `logic.timer`. In a file with its own `start`, write `scene.ID.start()`."""

def stop(what: Any) -> None:
    """Stops a timer or a sound."""

def fired(timer: Any) -> bool:
    """Whether it ran out in this step."""

def running(timer: Any) -> bool:
    """Whether it is counting."""

def play(sound: Any, where: Actor | None=None, volume: float=1, pitch: float=1, /) -> None:
    """Plays a sound, an emitter or a soundscape."""

@overload
def in_state(state: Any, /) -> bool:
    """Whether that state's machine is in it."""

@overload
def in_state(actor: Actor, state: Any, /) -> bool:
    """The same, for the machine of one actor."""

@overload
def touching(what: Actor, /) -> bool:
    """Whether `self` overlaps `what`, a copy of it, or a descendant of either. If so, that is `other`."""

@overload
def touching(actor: Actor, what: Actor, /) -> bool:
    """The same, for any actor."""

@overload
def entered(what: Actor, /) -> bool:
    """As `touching`, for an overlap that was not there a step ago."""

@overload
def entered(actor: Actor, what: Actor, /) -> bool:
    """The same, for any actor."""

@overload
def exited(what: Actor, /) -> bool:
    """As `entered`, for an overlap that has just ended."""

@overload
def exited(actor: Actor, what: Actor, /) -> bool:
    """The same, for any actor."""

def within(actor: Actor | None, what: Actor, /) -> bool:
    """Whether `actor` is `what`, a copy of it, or a descendant of either."""

def count(what: Actor, /) -> int:
    """A template's living copies, or any other node's living children."""

@overload
def spawn(template: Actor, /) -> Actor | None:
    """A new copy, or `None` if all its `copies` are alive."""

@overload
def spawn(template: Actor, position: Vec3, /) -> Actor | None:
    """The same, at a position in its parent."""

@overload
def spawn(template: Actor, x: float, y: float, /) -> Actor | None:
    """The same, at the original's `z`."""

def despawn(actor: Actor | None, /) -> None:
    """Removes an actor and its descendants, until the scene starts again."""

def go(link: Any, /) -> None:
    """Enters the scene of a `scene.link`, at the next step."""

def restart() -> None:
    """Enters this scene again, at the next step."""

def end() -> None:
    """Ends the game."""

def animate(actor: Actor, pose: Pose, fade: float=-1) -> None:
    """Crossfades to a pose, unless it is already the one chosen. `fade` is in seconds, and defaults to its player's."""

def restart_animation(actor: Actor, pose: Pose, fade: float=-1) -> None:
    """As `animate`, and the pose goes back to its start even if it is playing."""

def stop_animation(actor: Actor, pose: Pose, fade: float=-1) -> None:
    """Fades out a layer or its pose. A player or its pose stands still until `animate`."""

def playing(actor: Actor, pose: Pose) -> bool:
    """Whether its players and layers have chosen this pose, and it has neither finished nor been stopped."""

def finished(actor: Actor, pose: Pose) -> bool:
    """Whether a clip that does not loop has reached its end. It stays so until the clip is played again."""

def happened(actor: Actor, event: AnimationEvent) -> bool:
    """Whether a clip passed a moment of this `anim.event` in this step. In a mix, only the main clip counts."""

def animation_time(actor: Actor, pose: Pose) -> float:
    """The seconds into a clip, or into the main clip of another pose."""

def seek_animation(actor: Actor, pose: Pose, seconds: float) -> None:
    """Goes to so many seconds into a clip, or into the main clip of another pose. The events between do not happen."""

def set_animation_speed(actor: Actor, pose: Pose, speed: float) -> None:
    """Multiplies the `speed` that a pose states. 0 holds it, and a negative speed plays it backwards."""

def set_blend(actor: Actor, pose: Pose, value: float) -> None:
    """Sets the `by` of a blend space, or the `weight` of a blend or a layer."""

class Pose(int):
    """A clip, a blend, a blend space, a player or a layer."""

class AnimationEvent(int):
    """An `anim.event`."""

def set_parameter(parameter: Parameter, value: float) -> None:
    """Sets a `material.parameter` to a number, which is a grey."""

def set_parameter_color(parameter: Parameter, color: Vec3) -> None:
    """Sets a `material.parameter` to a colour."""

def attach(actor: Actor, to: Actor) -> None:
    """Draws an actor at another, such as a `part` that is a hand. To behaviour, it stays where it was."""

def detach(actor: Actor) -> None:
    """Draws an actor in its own place again."""

class Parameter:
    ...

def axis(stick: Axis) -> Vec2:
    """How a `logic.axis` is tilted, with up as +y. Its length is at most 1, unless a drag's `motion` is faster."""

class Axis:
    ...

def camera_relative(stick: Vec2) -> Vec3:
    """A stick's tilt as a direction on the ground: up is away from the camera, and right is to its right."""

def camera_follow(actor: Actor) -> None:
    """Makes the camera glide to another target. With `None`, it stops, and logic may move it."""

def camera_cut() -> None:
    """Makes the camera jump to its target at the end of this step, with no glide."""

def camera_turn(to_yaw: float, to_tilt: float) -> None:
    """Sets the camera's `yaw` and `tilt`, in degrees."""

def camera_zoom(to_distance: float) -> None:
    """Sets the camera's `distance`. It comes in at once, and eases out."""

def camera_boom() -> float:
    """How far the camera is from the point that it looks at. A wall makes this less than its `distance`."""

def walk(character: Actor, x: float, z: float, pace: float=1) -> None:
    """Walks for one step. A direction of length 1 or more is at the character's `speed`, times `pace`."""

def jump(character: Actor, share: float=1) -> None:
    """Rises by that share of its agent's `jump`. It need not be `grounded`, so test that first."""

def jump_to(character: Actor, target: Vec3, rise: float) -> None:
    """Leaps on the arc that rises so far and comes down on `target`, whatever the agent's `jump`."""

def pointer(finger: int=-1) -> Vec2:
    """Where a finger or the mouse is, from (0, 0) at the top left of the screen to (1, 1) at its bottom right."""

def pointer_held(finger: int=-1) -> bool:
    """Whether a finger or the mouse's main button is down, and not on a control of the interface."""

def pointer_pressed(finger: int=-1) -> bool:
    """Whether that pointer has just gone down."""

def pointer_released(finger: int=-1) -> bool:
    """Whether that pointer has just come up."""

def screen_aspect() -> float:
    """The screen's width over its height."""

def is_touch_screen() -> bool:
    """Whether the player uses fingers, and not a mouse."""

def near_moving(centre: Vec3, reach: float) -> bool:
    """Whether the box around any moving solid comes within `reach` of a point, along each axis."""

def atan2(y: float, x: float) -> float:
    """Degrees from +X to the point, from -180 to 180. At the origin it is 0."""

def atan(a: float) -> float:
    """The degrees whose tangent is `a`, from -90 to 90."""

def asin(a: float) -> float:
    """The degrees whose sine is `a`, from -90 to 90. `a` is clamped to lie from -1 to 1."""

def acos(a: float) -> float:
    """The degrees whose cosine is `a`, from 0 to 180. `a` is clamped to lie from -1 to 1."""

def tan(degrees: float) -> float:
    """`sin` over `cos`. It is 0 where `cos` is."""

def hypot(x: float, y: float, z: float=0) -> float:
    """The distance from the origin. Its square need not fit a `float`."""

def log(a: float) -> float:
    """The natural logarithm. For 0 or less it is -32768."""

def exp(a: float) -> float:
    """e to the power of `a`. It stops at the largest `float`."""

def pow(a: float, b: float) -> float:
    """`a` to the power of `b`. It stops at the largest `float`, and is 0 for a root of a negative number."""

def move_toward(a: float, target: float, by: float) -> float:
    """Nearer to `target` by at most `by`. It does not overshoot."""

def angle_between(start: float, end: float) -> float:
    """The shorter turn from one angle to another, from -180 to just under 180."""

def turn_toward(angle: float, target: float, by: float) -> float:
    """`angle`, turned the shorter way to `target` by at most `by` degrees. It lies from -180 to just under 180."""

def lerp_angle(angle: float, target: float, t: float) -> float:
    """Goes the shorter way to `target` as `t` goes from 0 to 1. It lies from -180 to just under 180."""

def smoothstep(low: float, high: float, a: float) -> float:
    """Eases from 0 to 1 as `a` goes from `low` to `high`."""

def burst(emitter: Actor, count: int=-1) -> None:
    """Has a `particles` node give off so many at once, or with -1, as many as its `burst` says."""

def burst_at(emitter: Actor, point: Vec3, count: int=-1) -> None:
    """As `burst`, from a point in the world. The node stays where it is."""

def push(body: Actor, impulse: Vec3) -> None:
    """Changes a rigid body's velocity at once, by newton-seconds over its mass. For a force, push by `force * dt`."""

def push_at(body: Actor, impulse: Vec3, point: Vec3) -> None:
    """As `push`, at a point in the world, so that the body also turns."""

def put_down(body: Actor, position: Vec3, yaw: float=0) -> None:
    """Stands a rigid body upright and at rest, at a position in its parent."""

def in_contact(actor: Actor, what: Actor | None=None) -> bool:
    """Whether `actor` rests or presses on `what`, or on anything. One must be a rigid body. It sets `other`."""

def struck(actor: Actor, what: Actor | None=None) -> bool:
    """The same, for a contact that began in this step."""

def cut(joint: Joint, actor: Actor | None=None) -> None:
    """Removes a joint. For one in a template, `actor` is the copy: without it, every copy loses its own."""

def drive(joint: Joint, speed: float, actor: Actor | None=None) -> None:
    """Sets the degrees or metres a second that a joint's motor aims at. `actor` is as for `cut`."""

class Joint(int):
    ...

def screen_ray(point: Vec2) -> Ray:
    """The ray from the camera through a point of the screen, such as `pointer()`."""

def pointer_on_ground(height: float=0) -> Vec3:
    """Where the pointer is on a level plane. Above the horizon, it is a point 1,000 m away."""

def pointed(what: Actor, reach: float=200) -> Hit:
    """What the pointer is on: the nearest solid, or a character or trigger within `what` that is nearer."""

@dataclass(frozen=True)
class Ray:
    """A line from `start`. Its `direction` is a metre long."""
    start: Vec3
    direction: Vec3

def saved_version() -> int:
    """The `version` of the save. An older one keeps its own until the scene with the `logic.save` has started."""

def request(service: Service, value: int=0) -> None:
    """Asks the host. It does nothing while a sign-in, a share or an advert is still `awaiting` its reply."""

def awaiting(service: Service) -> bool:
    """Whether it has been asked, and has neither succeeded nor failed."""

def succeeded(service: Service) -> bool:
    """Whether a request has succeeded, or a message has arrived. Once that is seen, it is true for only that step."""

def failed(service: Service) -> bool:
    """Whether a request has failed, or run out of time. Once that is seen, it is true for only that step."""

def reply(service: Service) -> int:
    """The number that came with its last reply or message."""

class Service:
    ...

def raycast(start: Vec3, end: Vec3) -> Hit:
    """The first solid on the line from `start` to `end`. Characters and triggers do not stop it."""

def spherecast(start: Vec3, end: Vec3, radius: float) -> Hit:
    """The first solid that a ball meets on its way. `distance` is how far its centre gets."""

def nearest_solid(centre: Vec3, radius: float) -> Hit:
    """The nearest point of any solid's surface, if it is within `radius`."""

@dataclass(frozen=True)
class Hit:
    """What a ray or an overlap has `found`. If it found nothing, `point` is where the ray ends."""
    found: bool
    point: Vec3
    normal: Vec3
    distance: float
    actor: Actor

def pick(start: Vec3, end: Vec3, what: Actor) -> Hit:
    """As `raycast`, but the characters and triggers within `what` stop it too."""

def overlapping(centre: Vec3, radius: float, what: Actor) -> Actor:
    """The nearest character, trigger or rigid body within `what` that a ball overlaps, or none."""

def clicked(button: Button) -> bool:
    """Whether a press of it has just ended, with the pointer still on it."""

class Button(int):
    ...

def current_language() -> int:
    """The language that the interface is in, counted from 1 in the `languages` of its texts."""

@dataclass(frozen=True)
class Vec3:
    """A point or a direction. `+`, `-`, `*`, `/` and `==` work on it, and `Vec3()` is zero."""
    x: float = 0
    y: float = 0
    z: float = 0

    def dot(self, other: Vec3) -> float:
        """The dot product, which must fit a `float`."""

    def cross(self, other: Vec3) -> Vec3:
        """The cross product, which is at right angles to both."""

    def length(self) -> float:
        """How long it is. Its square need not fit a `float`."""

    def distance_to(self, other: Vec3) -> float:
        """How far apart two points are."""

    def normalized(self) -> Vec3:
        """The same direction with a length of 1. Zero stays zero."""

    def limited(self, most: float) -> Vec3:
        """The same, shortened if it is longer than `most`."""

    def lerp(self, other: Vec3, t: float) -> Vec3:
        """Goes to `other` as `t` goes from 0 to 1."""

    def move_toward(self, target: Vec3, by: float) -> Vec3:
        """Nearer to `target` by at most `by`. It does not overshoot."""

    def flat(self) -> Vec3:
        """The same, with a `y` of 0."""

    def turned(self, degrees: float) -> Vec3:
        """Turned about +Y, as `yaw` turns an actor."""

    def yaw(self) -> float:
        """The `yaw` that turns +Z, which a glTF model faces, to this direction."""

    def __add__(self, other: Vec3) -> Vec3:
        ...

    def __sub__(self, other: Vec3) -> Vec3:
        ...

    def __mul__(self, by: float | Vec3) -> Vec3:
        ...

    def __rmul__(self, by: float) -> Vec3:
        ...

    def __truediv__(self, by: float) -> Vec3:
        ...

    def __neg__(self) -> Vec3:
        ...

    def __iter__(self) -> Iterator[float]:
        ...

@dataclass(frozen=True)
class Vec2:
    """A point or a direction in a plane, with the same operators as a `Vec3`."""
    x: float = 0
    y: float = 0

    def dot(self, other: Vec2) -> float:
        """The dot product, which must fit a `float`."""

    def cross(self, other: Vec2) -> float:
        """Above 0 if `other` lies anticlockwise from it."""

    def length(self) -> float:
        """How long it is."""

    def distance_to(self, other: Vec2) -> float:
        """How far apart two points are."""

    def normalized(self) -> Vec2:
        """The same direction with a length of 1. Zero stays zero."""

    def limited(self, most: float) -> Vec2:
        """The same, shortened if it is longer than `most`."""

    def lerp(self, other: Vec2, t: float) -> Vec2:
        """Goes to `other` as `t` goes from 0 to 1."""

    def move_toward(self, target: Vec2, by: float) -> Vec2:
        """Nearer to `target` by at most `by`. It does not overshoot."""

    def turned(self, degrees: float) -> Vec2:
        """Turned anticlockwise, as `roll` turns an actor."""

    def angle(self) -> float:
        """Degrees anticlockwise from +X, from -180 to 180."""

    def __add__(self, other: Vec2) -> Vec2:
        ...

    def __sub__(self, other: Vec2) -> Vec2:
        ...

    def __mul__(self, by: float | Vec2) -> Vec2:
        ...

    def __rmul__(self, by: float) -> Vec2:
        ...

    def __truediv__(self, by: float) -> Vec2:
        ...

    def __neg__(self) -> Vec2:
        ...

    def __iter__(self) -> Iterator[float]:
        ...

def go_to(walker: Actor, point: Vec3, within: float=0.1) -> None:
    """Sends a walker to a point in the world. It stops `within` so many metres, or as near as it can get."""

def chase(walker: Actor, quarry: Actor, within: float=0.8) -> None:
    """Sends a walker after an actor, wherever that goes. It waits while it is `within` so many metres."""

def halt(walker: Actor) -> None:
    """Ends a `go_to` or a `chase`. The walker is a plain character again, so it falls if it was in the air."""

def arrived(walker: Actor) -> bool:
    """Whether a walker has come to the point of its `go_to`, or is now near the actor of its `chase`."""

def no_way(walker: Actor) -> bool:
    """Whether a walker has found no way to its goal. It then goes as near as it can."""

def next_corner(walker: Actor) -> Vec3:
    """Where a walker is heading in a straight line, at the height of its feet. With no order, where it is."""

def nearest_floor(walker: Actor, point: Vec3) -> Vec3:
    """The nearest place to a point where a walker could stand, whether or not it can get there."""

def nearest_reachable(walker: Actor, point: Vec3) -> Vec3:
    """The nearest place to a point that a walker can get to now."""

def can_reach(walker: Actor, point: Vec3) -> bool:
    """Whether a walker has a way to a point, with the gates as they are now."""
