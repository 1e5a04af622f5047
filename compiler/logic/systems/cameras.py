"""The figures of a `logic.camera`. scene/behaviour/library/display/cameras.py is its code."""

import math

from ....engine.pack.bytecode import ONE
from ....mir.model import Node
from ....mir.ops import attr
from ....scene.behaviour.language.scope import RATE
from ....scene.behaviour.python.runtime import library
from ....scene.behaviour.systems.cameras import camera_of
from . import Build, Call, System

_WIDEST = 2.4  # Of screens, as width over height.
_DEPTH_RANGE = 4000  # The renderers' `far` over `near`, if only `far` is stated.


def system_of(build: Build) -> System | None:
    graph = build.behaviour.graph
    if not graph.all("camera") or (camera := camera_of(graph)) is None:
        return None
    rig, collision = graph.all("camera")[0], build.scene.collision
    has_walls = attr(rig, "radius") > 0 and collision is not None and len(collision.solids.triangles) > 0
    figures = {
        **dict(zip(("right", "up", "back"), attr(rig, "offset"), strict=True)),
        **dict(zip(("least tilt", "most tilt"), attr(rig, "tilt_range"), strict=True)),
        **{
            name: speed / RATE
            for name, speed in zip(("yaw speed", "tilt speed"), attr(rig, "orbit_speed"), strict=True)
        },
        "following": 1 / (1 + attr(rig, "smoothing") * RATE),
        "swing": attr(rig, "swing"),
        "radius": max(attr(rig, "radius"), _near_corner(camera)),
    }
    open_room = None if has_walls else library().code("cameras.open_room")
    orbit = rig.attrs.get("orbit")
    return System(
        cells={f"camera {key}": [round(attr(rig, key) * ONE)] for key in ("yaw", "tilt", "distance")}
        | {"camera target": [f"@{rig.attrs['target']}"]},
        symbols={f"camera {name}": round(figure * ONE) for name, figure in figures.items()}
        | {"camera": f"@{camera.id}", "camera orbit": f"${orbit}" if orbit else 0},
        functions={"cameras.room_between": open_room} if open_room else {},
        calls=[Call("started", "cameras.step", while_paused=True), Call("after machines", "cameras.step")],
    )


def _near_corner(camera: Node) -> float:
    """How far the corners of its near plane are from it, to the millimetre."""
    if "height" in camera.attrs:
        return 0
    near = camera.attrs.get("near") or camera.attrs.get("far", 0) / _DEPTH_RANGE
    return round(near * math.hypot(1, math.tan(math.radians(attr(camera, "fov")) / 2) * math.hypot(1, _WIDEST)), 3)
