"""A scene's animation graph, with its clips and bones found."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise

from ..assets.arrays import Clip
from ..assets.fault import printable
from ..mir.model import Module, Name, Node
from ..mir.ops import attr, ids_in
from ..mir.ops.animation import needs_behaviour
from ..report.diagnostic import InputError
from ..report.words import counted, suggestion
from .model import Motion
from .parts import part_named, with_descendants
from .references import Sources
from .rules import INVALID, NO_CLIP, TOO_LARGE

MOST_POSES = 256  # That lead to one.
MOST_SECONDS, MOST_SPEED = 500, 100  # Of a clip that behaviour steers, whose steps are counted in a `fixed`.


def duration_of(clip: Clip) -> float:
    return max(0.0, *(float(channel.times[-1]) for channel in (*clip.channels, *clip.weights)))


def steered_poses(module: Module) -> set[str]:
    """Those that need behaviour or have an event, and all that they lead to."""
    nodes = [node for node in module.nodes.values() if node.op.startswith("anim.")]
    users: dict[str, list[str]] = {}
    for node in nodes:
        for id in node.inputs:
            users.setdefault(id, []).append(node.id)
    pending = [id for node in nodes if node.op == "anim.event" for id in ids_in(node, "clip")]
    pending += [node.id for node in nodes if needs_behaviour(node)]
    for id in pending:
        pending += users.pop(id, ())
    return set(pending)


def tree_of(motions: Mapping[str, Motion], root: str) -> Iterator[Motion]:
    """Each pose before its inputs. Behaviour numbers the poses of a rig in this order."""
    pending = [root]
    while pending:
        yield (motion := motions[pending.pop()])
        pending += motion.node.inputs[::-1]


def moments_of(event: Node, clip: Clip) -> list[float]:
    """In seconds."""
    stated = event.attrs.get("at", event.attrs.get("phase", ()))
    unit = 1 if "at" in event.attrs else duration_of(clip)
    return [each * unit for each in (stated if isinstance(stated, tuple) else (stated,))]


class Motions:
    def __init__(self, module: Module, sources: Sources) -> None:
        self._module, self._sources = module, sources
        self._found: dict[str, Motion] = {}  # Inputs first.
        self._failed: dict[str, InputError] = {}

    def get(self, id: str) -> Motion:
        """Raises `InputError`, for a fault of this node or of one that leads to it."""
        path = [id]  # Each is an input of the one before.
        try:
            while id not in self._found:
                node = self._module.nodes[path[-1]]
                if node.id in self._failed:
                    raise InputError(*self._failed[node.id].diagnostics)
                if missing := next((each for each in node.inputs if each not in self._found), None):
                    path.append(missing)
                else:
                    self._found[node.id] = self._mix(node) if node.inputs else self._clip(node)
                    path.pop()
        except InputError as error:
            self._failed |= dict.fromkeys(path, error)
            raise
        return self._found[id]

    def played(self, id: str) -> Motion:
        """The pose of a rig."""
        if (root := self.get(id)).is_steered:
            seen: set[str] = set()
            for motion in tree_of(self._found, id):
                if motion.node.id in seen:
                    advice = "Each has a time and a weight of its own, so make a second node for the second use."
                    raise self._invalid(motion.node, None, f"leads to `{id}` by two ways", advice)
                seen.add(motion.node.id)
                self._check_range(motion)
        return root

    def check_event(self, event: Node) -> None:
        if event.attrs.get("at", event.attrs.get("phase", ())) == ():
            raise self._invalid(event, None, "has no moment", "Give it `at`, in seconds, or `phase`.")
        for id in ids_in(event, "clip"):
            if (clip := self.get(id).clip) is None:
                raise self._invalid(event, "clip", f"is in `{id}`, which is no `anim.clip`", "Name the clips in it.")
            if (latest := max(moments_of(event, clip))) > duration_of(clip) + 1e-3:
                raise self._invalid(event, "at", f"is at {latest:g} s, and `{id}` lasts {duration_of(clip):.4g} s")

    def leading_to(self, ids: set[str]) -> dict[str, Motion]:
        needed = {each for id in ids for each in self._found[id].needs}
        return {id: motion for id, motion in self._found.items() if id in needed}

    @cached_property
    def _steered(self) -> set[str]:
        return steered_poses(self._module)

    def _clip(self, node: Node) -> Motion:
        path, model = self._sources.model(node)
        wanted, names = attr(node, "clip"), [clip.name for clip in model.clips]
        index = wanted if isinstance(wanted, int) else names.index(wanted) if wanted in names else len(names)
        if index < len(names):
            clip = model.clips[index]
            moved, morphed = (frozenset(each.part for each in channels) for channels in (clip.channels, clip.weights))
            return Motion(node, path, model, clip, moved, frozenset([node.id]), morphed, node.id in self._steered)
        asset = node.attrs["asset"]
        if not names:
            message = f"`{node.id}` plays a clip of {asset}, which has none that moves a part"
            advice = "Export it again as glTF, with its animations."
        elif isinstance(wanted, int):
            message = f"`{node.id}` plays clip {wanted}, and {asset} has {counted(len(names), 'clip')}"
            advice = "Clips count from 0."
        else:
            message = f"`{node.id}` plays `{printable(wanted, 80)}`, and {asset} has no such clip"
            advice = (
                suggestion(wanted, filter(None, names)) if any(names) else "Its clips have no names: give an index."
            )
        place = self._module.place(node.id, "attrs", "clip" if "clip" in node.attrs else "asset")
        raise NO_CLIP.error(place, message, subjects=[node.id], help=advice)

    def _mix(self, node: Node) -> Motion:
        inputs = [self._found[id] for id in node.inputs]
        first, place = inputs[0], self._module.place(node.id, "inputs")
        if other := next((each for each in inputs if each.file != first.file), None):
            message = f"`{node.id}` blends poses of two models, {first.file.name} and {other.file.name}"
            raise INVALID.error(place, message, subjects=[node.id], help="Export all the clips with one model.")
        if len(needs := frozenset([node.id]).union(*(each.needs for each in inputs))) > MOST_POSES:
            message = f"`{node.id}` is made of over {MOST_POSES} clips and blends"
            raise TOO_LARGE.error(place, message, subjects=[node.id], help="Blend fewer clips.")
        if node.op == "anim.blend_space":
            self._check_space(node, inputs)
        parts = frozenset[int]().union(*(each.parts for each in inputs))
        morphed = frozenset[int]().union(*(each.morphed for each in inputs))
        mask = self._mask(node, inputs[1:]) if node.op == "anim.layer" else None
        return Motion(node, first.file, first.model, None, parts, needs, morphed, node.id in self._steered, mask)

    def _mask(self, layer: Node, poses: list[Motion]) -> frozenset[int]:
        moved = frozenset[int]().union(*(each.parts | each.morphed for each in poses))
        if (names := layer.attrs.get("bones")) is None:
            return moved
        model, file = poses[0].model, poses[0].file
        names = names if isinstance(names, tuple) else (names,)
        mask = with_descendants(model, {part_named(self._module, layer, "bones", each, model, file) for each in names})
        if mask.isdisjoint(moved):
            raise self._invalid(layer, "bones", "has `bones` that none of its poses moves")
        return mask

    def _check_space(self, node: Node, inputs: list[Motion]) -> None:
        at = node.attrs["at"]
        if len(at) != len(inputs):
            predicate = f"has {counted(len(inputs), 'pose')}, and {counted(len(at), 'number')} in `at`"
            raise self._invalid(node, "at", predicate, "Give one number for each pose.")
        if any(b - a < 1e-3 for a, b in pairwise(at)):
            raise self._invalid(node, "at", "has an `at` that does not rise", "List the lowest first.")
        for each in inputs if attr(node, "sync") else ():
            speed = attr(each.node, "speed") if each.clip else 0
            if not (each.clip and attr(each.node, "loop")) or isinstance(speed, Name) or abs(speed) < 0.01:
                predicate = f"cannot keep `{each.node.id}` in step, as it is no clip that loops at a steady speed"
                raise self._invalid(node, None, predicate, f"Give `{node.id}` `sync=false`, or a `speed` of its own.")

    def _check_range(self, motion: Motion) -> None:
        node = motion.node
        if motion.clip and (duration := duration_of(motion.clip)) > MOST_SECONDS:
            predicate = f"lasts {duration:,.0f} s, and behaviour steers clips of up to {MOST_SECONDS} s"
            raise self._invalid(node, None, predicate, "Cut it into several clips.")
        if not isinstance(speed := node.attrs.get("speed", 1), Name) and abs(speed) > MOST_SPEED:
            raise self._invalid(node, "speed", f"is steered by behaviour, so its `speed` must be within ±{MOST_SPEED}")

    def _invalid(self, node: Node, key: str | None, predicate: str, advice: str | None = None) -> InputError:
        place = self._module.place(node.id, "attrs" if key else None, key)
        return INVALID.error(place, f"`{node.id}` {predicate}", subjects=[node.id], help=advice)
