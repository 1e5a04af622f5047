"""A scene as tables of nodes, draws, lights and materials."""

import hashlib
import math
from collections.abc import Callable, Sequence

import numpy as np

from ...engine.pack.content import DRAW, LIGHT, LIGHT_KINDS, NODE, PARAMETER
from ...engine.pack.entry import Entry
from ...geometry.transforms import IDENTITY
from ...scene.growth import lives_of
from ...scene.model import Lamp, Scene
from ...scene.surface import Surface, uv_rows
from ..legalize import shadow_tiles
from ..naming import entry_id, fingerprint
from .rigs import rig_tables

_CAMERA = ("fov", "height", "near", "far")


def material_entry(
    surface: Surface, texture_id: Callable[[tuple[str, str]], str], source: str, splits_normals: bool = False
) -> Entry:
    """Surfaces that differ only in parameters and samplers share their shaders.

    `texture_id` takes an image's digest and its role.
    """
    rows: list[tuple[float, ...]] = []
    samplers: list[dict[str, object]] = []
    steps = []
    for step in surface.steps:
        operands = list(step.operands)
        if use := step.texture:
            sampler = {"texture": texture_id((use.picture.digest, step.role)), "wrap": use.wrap, "nearest": use.nearest}
            if sampler not in samplers:
                samplers.append(sampler)
            operands = [samplers.index(sampler), len(rows)]
            if splits_normals and step.role == "normal":
                operands.append(1)
            rows += uv_rows(use)
        elif step.constant:
            operands = [len(rows)]
            rows.append(step.constant)
        steps.append([int(step.op), *operands])
    meta = {
        "steps": steps,
        "outputs": list(surface.outputs),
        "samplers": samplers,
        "unlit": surface.unlit,
        "alpha": surface.drawn_as,
        "cutoff": surface.cutoff,
        "double_sided": surface.double_sided,
    }
    if surface.extensions:
        meta["extensions"] = [list(each) for each in surface.extensions.items()]
    if surface.parameters:
        meta["changing"] = _changing_rows(surface)
    if surface.is_glass:
        meta |= {"coverage": surface.alpha, "solid": surface.is_solid_glass}
    parameters = np.array(rows, "<f4")
    mark = fingerprint(meta, parameters.tolist())
    textures = tuple(dict.fromkeys(str(sampler["texture"]) for sampler in samplers))
    return Entry(entry_id("material", mark), "material", meta, {"parameters": parameters}, textures, mark, source)


def scene_entry(name: str, scene: Scene, meshes: Sequence[str], materials: Sequence[str], source: str) -> Entry:
    """`meshes` and `materials` are entries' ids, one for each of the scene's draws."""
    assert scene.view
    mesh_numbers = {id: number for number, id in enumerate(dict.fromkeys(meshes))}
    listed, material_numbers, parameters, names = _materials(scene, materials)
    tables, count = (
        [_nodes([slot.parent for slot in scene.slots], [slot.local for slot in scene.slots])],
        len(scene.slots),
    )
    copies: dict[int, range] = {}  # GPU instances become nodes, which the primitives of one part share.
    draws, rigs = [], rig_tables(scene)
    tables.append(_nodes([None] * rigs.weight_nodes, [IDENTITY] * rigs.weight_nodes))
    count += rigs.weight_nodes
    for each, mesh, material in zip(scene.drawn, meshes, material_numbers, strict=True):
        if each.instances is not None and each.slot not in copies:
            tables.append(_nodes([each.slot] * each.copies, each.instances[:, :3]))
            copies[each.slot], count = range(count, count + each.copies), count + each.copies
        nodes = (each.slot,) if each.instances is None else copies[each.slot]
        joints = rigs.first_joints[each.morphing, each.binding]
        draws += [(node, mesh_numbers[mesh], material, joints) for node in nodes]
    ids = (slot.node if scene.slot_of.get(slot.node) == index else "" for index, slot in enumerate(scene.slots))
    arrays = {
        "nodes": np.concatenate(tables),
        "names": np.frombuffer("\n".join(ids).encode(), np.uint8),
        "draws": np.array(draws, DRAW),
        "lights": np.array(list(map(_light, scene.lamps, shadow_tiles(scene))), LIGHT),
        **rigs.arrays,
        **({"parameters": parameters} if names else {}),
    }
    meta = {
        "meshes": list(mesh_numbers),
        "materials": listed,
        "camera": {
            "node": scene.view.slot,
            **{name: getattr(scene.view.camera, name) for name in _CAMERA},
            "min_aspect": scene.view.min_aspect,
        },
        "environment": scene.environment._asdict(),
        "bounds": scene.bounds and np.array(scene.bounds, np.float32).tolist(),
        **({"clips": rigs.clips} if rigs.clips else {}),
        **({"parameters": names} if names else {}),
    }
    mark = fingerprint(meta, [hashlib.sha256(array.tobytes()).hexdigest() for array in arrays.values()])
    needed = (*mesh_numbers, *dict.fromkeys(listed), *rigs.clips)
    return Entry(f"scene/{name}", "scene", meta, arrays, needed, mark, source)


def _materials(scene: Scene, ids: Sequence[str]) -> tuple[list[str], list[int], np.ndarray, list[str]]:
    """The scene's list of materials, each draw's number there, the rows of `PARAMETER`, and the names that those use.

    An entry is listed again wherever behaviour may change one use of it and not another.
    """
    listed: list[str] = []
    numbers: dict[tuple[object, ...], int] = {}
    rows, names, lives = [], dict[str, int](), lives_of(scene.module)
    for each, id in zip(scene.drawn, ids, strict=True):
        parameters = each.surface.parameters
        if (id, *parameters) in numbers:
            continue
        number = numbers[id, *parameters] = len(listed)
        copies = max((lives.get(one.owner, 0) for one in parameters if one.owner), default=0)
        listed += [id] * (1 + copies)
        for (name, owner), row in zip(parameters, _changing_rows(each.surface), strict=True):
            rows.append(
                (names.setdefault(name, len(names)), scene.slot_of[owner] if owner else -1, number, row, copies)
            )
    of_draws = [numbers[id, *each.surface.parameters] for each, id in zip(scene.drawn, ids, strict=True)]
    return listed, of_draws, np.array(rows, PARAMETER), list(names)


def _changing_rows(surface: Surface) -> list[int]:
    """Those of its entry's parameters that behaviour can set. A texture takes two rows, and a constant one."""
    sizes = [2 if step.texture else int(bool(step.constant)) for step in surface.steps] if surface.parameters else []
    return [sum(sizes[:number]) for number in range(len(sizes)) if surface.steps[number].parameter]


def _nodes(parents: Sequence[int | None], matrices: "Sequence[Sequence[float]] | np.ndarray") -> np.ndarray:
    nodes = np.zeros(len(parents), NODE)
    nodes["parent"] = [-1 if parent is None else parent for parent in parents]
    nodes["matrix"] = np.reshape(matrices, (-1, 3, 4)) + 0.0  # The sum turns -0 into 0.
    return nodes


def _light(lamp: Lamp, shadow: int) -> tuple[object, ...]:
    light, length = lamp.light, math.hypot(*lamp.direction)
    return (
        lamp.slot,
        LIGHT_KINDS.index(light.kind),
        [part / length for part in lamp.direction],
        [channel * light.intensity for channel in light.color],
        light.range or 0,
        [math.cos(math.radians(angle)) for angle in (light.inner, light.outer)],
        shadow,
    )
