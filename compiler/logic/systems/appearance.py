"""The words of lights, colours, material parameters and attachments, and which of them the players watch."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ....mir.ops import attr
from ....scene.behaviour.language.values import exact, fixed
from . import Build, Call, System

if TYPE_CHECKING:
    from ..memory import Memory

# The fields of each property, in the order that library/display/appearance.py has them.
_FIELDS = {
    "color": ("own_color_x", "own_color_y", "own_color_z"),
    "intensity": ("own_intensity",),
    "range": ("own_range",),
    "tint": ("own_tint_x", "own_tint_y", "own_tint_z"),
    "glow": ("own_glow_x", "own_glow_y", "own_glow_z"),
}
_LIGHT = ("color", "intensity", "range")


def system_of(build: Build) -> System | None:
    if not any(use.function.startswith("appearance.") for use in build.behaviour.calls):
        return None
    from ....scene.behaviour.systems.appearance import can_be_attached, stated_looks, subjects_of

    nodes, behaviour = build.scene.module.nodes, build.behaviour
    used = [name for name, fields in _FIELDS.items() if any(f".{field}" in build.reached for field in fields)]
    if not set(used).isdisjoint(_LIGHT):
        used = list(dict.fromkeys([*_LIGHT, *used]))
    stated = stated_looks(build.scene, behaviour.cast)
    looks = {id: {name: _words(own[name]) for name in used if name in own} for id, own in stated.items()}
    values = {id: attr(node, "value") for id, node in nodes.items() if f"parameter {id}" in build.reached}
    parameters = {id: _words(value if isinstance(value, tuple) else [value] * 3) for id, value in values.items()}
    movable = {id for id in subjects_of(behaviour.calls, ["attach"], behaviour.cast) if can_be_attached(nodes[id])}

    def meta(memory: "Memory") -> Any:
        watched = [[id, 0, memory.symbols[f"parameter {id}"], words] for id, words in parameters.items()]
        for address, id, _, is_copy in memory.records:
            if not is_copy and behaviour.graph.template_over(id):  # Its copies must come from it as it was built.
                continue
            for name, words in looks[id].items():
                start = address + memory.symbols[f".{_FIELDS[name][0]}"]
                if name == "color" and "intensity" in looks[id]:
                    watched.append(
                        ["light", address, start, [*words, *looks[id]["intensity"], *looks[id].get("range", [0])]]
                    )
                elif name not in ("intensity", "range"):
                    watched.append(["sprite" if name == "color" else name, address, start, words])
        return {
            "watched": watched,
            "holder": memory.symbols[".held_by"] if movable else 0,
            "movable": [[each.address, each.parent] for each in memory.records if each.id in movable],
        }

    return System(
        fields={field: [0] for name in used for field in _FIELDS[name]} | ({"held_by": [0]} if movable else {}),
        starts={
            id: {field: [word] for name, words in own.items() for field, word in zip(_FIELDS[name], words, strict=True)}
            for id, own in looks.items()
        },
        cells={f"parameter {id}": words for id, words in parameters.items()},
        lists={"attachable": movable},
        calls=[Call("after machines", "appearance.let_go", while_paused=True)] if movable else [],
        meta=meta,
    )


def _words(numbers: Iterable[float]) -> list[int]:
    """One that is too large is held at the largest. The check refuses a change to it, so it is never shown."""
    return [min(fixed(exact(number)), 2**31 - 1) for number in numbers]
