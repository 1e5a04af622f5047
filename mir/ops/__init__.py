"""The op table. The checks, the order of attributes, the binary form and the reference page all come from it."""

from typing import Any

from ..kinds import BUDGET, PROVENANCE, Attr, Input, Op
from ..model import Node
from . import (
    animation,
    behaviour,
    collision,
    host,
    interface,
    material,
    navigation,
    particles,
    physics,
    placing,
    scene,
    sound,
)

__all__ = ["BUDGET", "GRAPHS", "GRAPH_OF", "OPS", "PROVENANCE", "Attr", "Input", "Op", "attr", "ids_in"]

GRAPHS = {
    "scene": scene.OPS + particles.OPS + placing.OPS,
    "material": material.OPS,
    "animation": animation.OPS,
    "behaviour": (*behaviour.OPS, *collision.OPS, *navigation.OPS, *physics.OPS, *host.OPS),
    "interface": interface.OPS,
    "sound": sound.OPS,
}
OPS = {op.name: op for ops in GRAPHS.values() for op in ops}
GRAPH_OF = {op.name: graph for graph, ops in GRAPHS.items() for op in ops}


def attr(node: Node, name: str) -> Any:
    """What a checked node states, or else its op's default."""
    value = node.attrs.get(name)
    return OPS[node.op].attrs[name].default if value is None else value


def ids_in(node: Node, key: str) -> tuple[str, ...]:
    """Of an attribute that takes one id or a list."""
    value = node.attrs.get(key, ())
    return tuple(dict.fromkeys(value)) if isinstance(value, tuple) else (value,)
