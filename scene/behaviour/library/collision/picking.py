"""Rays from the camera through the screen."""

from magicengine.script import *

from ..host.devices import screen
from .frames import turned

SPREAD: float = given("lens spread")  # Half the height of the view: at a metre, or at any distance if it is flat.
IS_FLAT: bool = given("lens is flat")
MIN_ASPECT: float = given("lens min aspect")


@public
@dataclass
class Ray:
    """A line from `start`. Its `direction` is a metre long."""

    start: Vec3
    direction: Vec3


class Turned(Actor):
    turn_x: float
    turn_y: float
    turn_z: float
    turn_w: float = 1


@dataclass
class Mount:
    """The camera, or one of its ancestors. If it is an actor, the matrix is only the turn that its node states."""

    actor: Turned
    across: Vec3
    up: Vec3
    back: Vec3
    position: Vec3


mounts: list[Mount] = table("camera mounts")


def _outward(number: int, way: Vec3) -> Vec3:
    """From a mount's space into its parent's, as a director draws it."""
    mount = mounts[number]
    actor = mount.actor
    if actor is not None:
        way = Vec3(way.x * actor.scale_x, way.y * actor.scale_y, way.z * actor.scale_z)
    way = mount.across * way.x + mount.up * way.y + mount.back * way.z
    return way if actor is None else turned(actor, way)


@public
def screen_ray(point: Vec2) -> Ray:
    """The ray from the camera through a point of the screen, such as `pointer()`."""
    eye, ahead, up = Vec3(), Vec3(0, 0, -1), Vec3(0, 1, 0)
    for number in range(len(mounts)):
        actor = mounts[number].actor
        eye = _outward(number, eye) + (mounts[number].position if actor is None else actor.position)
        ahead, up = _outward(number, ahead).normalized(), _outward(number, up).normalized()
    right = ahead.cross(up).normalized()
    aspect = screen[0].width / screen[0].height
    half = SPREAD * max(1, MIN_ASPECT / aspect)
    aside = right * ((2 * point.x - 1) * half * aspect) + right.cross(ahead) * ((1 - 2 * point.y) * half)
    return Ray(eye + aside, ahead) if IS_FLAT else Ray(eye, (ahead + aside).normalized())


@public
def pointer_on_ground(height: float = 0) -> Vec3:
    """Where the pointer is on a level plane. Above the horizon, it is a point 1,000 m away."""
    ray = screen_ray(pointer())
    drop = height - ray.start.y
    meets = drop * sign(ray.direction.y) > 0 and abs(drop) < abs(ray.direction.y) * 1000
    point = ray.start + ray.direction * (drop / ray.direction.y if meets else 1000)
    return Vec3(point.x, height, point.z)


@public
def pointed(what: Actor, reach: float = 200) -> Hit:
    """What the pointer is on: the nearest solid, or a character or trigger within `what` that is nearer."""
    ray = screen_ray(pointer())
    return pick(ray.start, ray.start + ray.direction * reach, what)
