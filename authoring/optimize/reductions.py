"""LODs and smaller textures: the least `max_error` that fits, and then the fewest nodes that need it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, groupby

from ...mir.order import id_key
from ...report.agent import Change
from ...scene.model import Scene
from ..agent.loosenings import inherited
from .trials import MOST_EDITS, Move, SceneTrial, TrialRunner

Permit = tuple[str, str]  # A node, and `meshes` or `textures`.

# In hundredths of a percent.
_ERRORS = (1, 5, *range(10, 100, 10), *range(100, 500, 25), *range(500, 2501, 100))
# What can lower each resource, if not both kinds. Every LOD that is allowed must be made, which is slow.
_KINDS = {"tri": ("meshes",), "tex": ("textures",), "texture_size": ("textures",), "draw": (), "materials": ()}
_WORDS = {True: "LODs and smaller textures", "meshes": "LODs", "textures": "smaller textures"}


def reduced(runner: TrialRunner, start: SceneTrial) -> SceneTrial:
    """What the scene states is eased only if nothing else fits. If nothing does, the nearest attempt."""
    modest = _reduced(runner, start, may_ease=False)
    return _reduced(runner, start, may_ease=True) if modest.errors else modest


def _reduced(runner: TrialRunner, start: SceneTrial, may_ease: bool) -> SceneTrial:
    scene = start.fits[0].legal.scene
    kinds = {kind for resource in start.failing for kind in _KINDS.get(resource, ("meshes", "textures"))}
    everything = [permit for permit in _grantable(scene, may_ease) if permit[1] in kinds]

    def trial(grants: Sequence[Permit], error: int) -> SceneTrial:
        return runner.trial(*start.moves, *_moves(scene, grants, error, may_ease))

    if (loosest := trial(everything, _ERRORS[-1])).errors:
        return loosest if loosest.is_better_than(start) else start
    error = _ERRORS[_least(len(_ERRORS) - 1, lambda n: trial(everything, _ERRORS[n]))]
    chosen = _by_saving(trial(everything, error), set(everything))
    if trial(_flat(chosen), error).errors:  # Copies that are allowed different things no longer share a mesh.
        return trial(everything, error)
    for kind in ("meshes", "textures"):
        own = [group for group in chosen if group[0][1] == kind]
        rest = [group for group in chosen if group[0][1] != kind]
        count = _least(len(own), lambda n, own=own, rest=rest: trial(_flat(rest + own[:n]), error))
        chosen = rest + own[:count]
    fewest = trial(_flat(chosen), error)
    if fewest.edits > MOST_EDITS:  # What all the nodes of a group are allowed takes only one edit.
        return min(fewest, trial(everything, error), key=lambda each: each.edits)
    return fewest


def _least(known: int, trial: Callable[[int], SceneTrial]) -> int:
    """`known` passes, and so does what is returned."""
    return bisect_left(range(known), True, key=lambda n: not trial(n).errors)


def _flat(groups: Sequence[Sequence[Permit]]) -> list[Permit]:
    return [grant for group in groups for grant in group]


def _by_saving(trial: SceneTrial, allowed: set[Permit]) -> list[tuple[Permit, ...]]:
    """What the solver reduced, with the greatest saving first. All the users of a texture must allow it together."""
    savings = Counter[tuple[Permit, ...]]()
    for each in chain.from_iterable(fit.reductions for fit in trial.fits):
        if each.resource == "tri":
            saving, kind = (each.before - each.after) * len(each.nodes), "meshes"
        else:
            saving, kind = each.before**2 - each.after**2, "textures"
        if group := tuple((id, kind) for id in each.nodes if (id, kind) in allowed):
            savings[group] += saving
    return [group for group, _ in savings.most_common()]


def _lineage(scene: Scene, id: str | None) -> Iterator[str]:
    while id:
        yield str(id)
        id = scene.module.nodes[id].attrs.get("parent")


def _grantable(scene: Scene, may_ease: bool) -> Iterator[Permit]:
    """Of the nodes that draw, less those that a person has put under `reduce=false`."""
    for id in dict.fromkeys(each.node for each in scene.drawn):
        if (reduce := inherited(scene.module, scene.module.nodes[id], "reduce")) is not False:
            yield from ((id, kind) for kind in ("meshes", "textures") if may_ease or reduce in (None, True, kind))


def _moves(scene: Scene, grants: Sequence[Permit], error: int, may_ease: bool) -> Iterator[Move]:
    """They only ever widen what a node allows."""
    granted, wanted = set(grants), dict[str, tuple[bool | str, float]]()
    for id, had in {each.node: each.leeway for each in scene.drawn}.items():
        if {(id, "meshes"), (id, "textures")} & granted:
            meshes, textures = had.meshes or (id, "meshes") in granted, had.textures or (id, "textures") in granted
            allowed = round(had.max_error * 100, 6)
            percent = max(error / 100, allowed if had.meshes or had.textures else 0)
            if not may_ease and inherited(scene.module, scene.module.nodes[id], "max_error") is not None:
                percent = min(percent, allowed)
            if (meshes, textures) != had[:2] or percent > allowed:
                only = "meshes" if meshes else "textures"
                wanted[id] = True if meshes and textures else only, percent
    placed = {scene.module.placement_of(id): wish for id, wish in _hoisted(scene, wanted).items()}
    ordered = sorted(placed, key=lambda id: (str(placed[id]), id_key(id)))
    for (reduce, percent), group in groupby(ordered, placed.__getitem__):
        ids, attrs = tuple(group), {"reduce": reduce, "max_error": f"{percent:g}%"}
        change = Change("reduce", ids, f"{_WORDS[reduce]}, within {percent:g}%")
        yield Move(change, [{"set": id, "attrs": attrs} for id in ids])


def _hoisted(scene: Scene, wanted: Mapping[str, tuple[bool | str, float]]) -> dict[str, tuple[bool | str, float]]:
    """Where all that is drawn in a group is to be allowed the same, the group says it once."""
    nodes, lines = scene.module.nodes, {each.node: list(_lineage(scene, each.node)) for each in scene.drawn}
    below: dict[str, list[object]] = {}
    for id, line in lines.items():
        wish = wanted.get(id)
        for each in line:
            below.setdefault(each, []).append(wish)
            if {"reduce", "max_error"} & nodes[each].attrs.keys():  # It would override what is said above it.
                wish = None
    agreed = {id for id, wishes in below.items() if len(wishes) > 1 and wishes[0] and len(set(wishes)) == 1}
    agreed = {id for id in agreed if nodes[id].op == "group" or id in wanted}
    return {next((each for each in reversed(lines[id]) if each in agreed), id): wish for id, wish in wanted.items()}
