"""The camera's lens and what carries it, as library/collision/picking.py reads them."""

import math

from ....engine.pack.bytecode import ONE
from ....mir.model import Node
from ....mir.ops import attr
from ....scene.hierarchy import matrix_of
from . import Build, System, Word


def system_of(build: Build) -> System | None:
    if "camera mounts" not in build.reached:
        return None
    module = build.scene.module
    camera = module.nodes[min(id for id, node in module.nodes.items() if node.op == "camera")]
    is_flat = "height" in camera.attrs
    spread = camera.attrs["height"] / 2 if is_flat else math.tan(math.radians(attr(camera, "fov")) / 2)
    lens = {"spread": _word(spread), "is flat": int(is_flat), "min aspect": _word(camera.attrs.get("min_aspect", 0))}
    mounts = (_mount(build, module.nodes[id]) for id in build.behaviour.graph.upward(camera.id))
    return System(
        tables={"camera mounts": [word for mount in mounts for word in mount]},
        symbols={f"lens {name}": word for name, word in lens.items()},
    )


def _mount(build: Build, node: Node) -> list[Word]:
    if is_actor := node.id in build.behaviour.cast:  # Its record has its yaw and its scale.
        node = node._replace(attrs={key: value for key, value in node.attrs.items() if key not in ("yaw", "scale")})
    rows = matrix_of(build.scene.module, node)
    return [
        f"@{node.id}" if is_actor else 0,
        *(_word(rows[4 * row + column]) for column in range(4) for row in range(3)),
    ]


def _word(number: float) -> int:
    return max(-(2**31), min(round(number * ONE), 2**31 - 1))
