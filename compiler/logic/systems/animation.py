"""The poses of the rigs that behaviour steers, as the tables of library/display/animation.py."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ....engine.pack.bytecode import ONE
from ....mir.model import Name, Node
from ....mir.ops import OPS, attr, ids_in
from ....scene.behaviour.graph import Graph
from ....scene.behaviour.language.scope import RATE
from ....scene.behaviour.language.values import exact, fixed
from ....scene.growth import lives_of
from ....scene.model import Motion
from ....scene.motions import duration_of, moments_of, tree_of
from ...poses import WORDS_A_POSE
from . import Build, Call, System, Word

if TYPE_CHECKING:
    from ..memory import Memory

_KINDS = {"anim.clip": 0, "anim.player": 1, "anim.layer": 2, "anim.blend": 3, "anim.blend_space": 3}
_TRACK_WORDS = 13
_FIELDS = ("rig_nodes", "rig_count", "rig_tracks", "rig_owner", "rig_age")


def system_of(build: Build) -> System | None:
    scene, graph = build.scene, build.behaviour.graph
    if not (scene.steered or "pose tracks" in build.reached):
        return None
    named = [id for id, node in scene.module.nodes.items() if node.op.startswith("anim.")]
    rows: list[list[Word]] = []
    spans: dict[str, range] = {}  # Of each rig's pose, among the rows.
    for root in dict.fromkeys(scene.steered.values()):
        first = len(rows)
        rows += _rows(graph, scene.motions, root)
        spans[root] = range(first, len(rows))
    starts, lives, tracks = {}, lives_of(scene.module), 0
    for id, root in scene.steered.items():
        words = spans[root].start, len(spans[root]), tracks, _owner_distance(graph, id), 0
        starts[id] = {name: [word] for name, word in zip(_FIELDS, words, strict=True)}
        tracks += len(spans[root]) * lives.get(id, 1)

    def meta(memory: "Memory") -> Any:
        """For each rig that can live: its record, and where its words are."""
        rigs, taken = [], {id: fields["rig_tracks"][0] for id, fields in starts.items()}
        for address, id, _, is_copy in memory.records:
            if id in taken and is_copy == (id in lives):
                count = len(spans[scene.steered[id]])
                rigs.append([address, memory.symbols["poses shown"] + WORDS_A_POSE * taken[id], WORDS_A_POSE * count])
                taken[id] += count
        return {"rigs": rigs}

    return System(
        fields={name: [0] for name in _FIELDS},
        starts=starts,
        cells={"pose tracks": [0] * (_TRACK_WORDS * tracks)},
        lists={"rigs": scene.steered},
        scratch={"poses shown": WORDS_A_POSE * tracks},
        tables={"pose nodes": [word for row in rows for word in row], "pose moments": _moments(graph, scene.motions)},
        symbols={f"#{id}": number for number, id in enumerate(named, 1)},
        calls=[
            Call("before motion", "animation.advance"),
            Call("started", "animation.show"),
            Call("after machines", "animation.show", while_paused=True),
        ],
        meta=meta,
    )


def _rows(graph: Graph, motions: Mapping[str, Motion], root: str) -> Iterator[list[Word]]:
    """Each is a `Node` of the library."""
    above: dict[str, tuple[int, float]] = {root: (0, 0)}  # The number of each one's parent, and its `at` there.
    for number, motion in enumerate(tree_of(motions, root)):
        node, (parent, at) = motion.node, above[motion.node.id]
        places = node.attrs.get("at", range(len(node.inputs)))
        above |= {id: (number, place) for id, place in zip(node.inputs, places, strict=True)}
        value = _stated(node, "by", _stated(node, "weight", 0))
        yield [
            *(f"#{node.id}", _KINDS[node.op], parent, len(motion.needs)),
            *_source(graph, _stated(node, "speed", 1)),
            *_source(graph, value),
            fixed(exact(at)),
            *_timing(motion),
            *(int(_stated(node, flag, False)) for flag in ("loop", "sync", "autoplay")),
            fixed(exact(_stated(node, "fade", 0))),
        ]


def _stated(node: Node, key: str, otherwise: Any) -> Any:
    return attr(node, key) if key in OPS[node.op].attrs else otherwise


def _source(graph: Graph, stated: float | Name) -> list[Word]:
    if not isinstance(stated, Name):
        return [fixed(exact(stated)), 0, 0]
    is_own = attr(graph.module.nodes[stated], "scope") == "actor"
    return [0, 0, f".own {stated}"] if is_own else [0, f"${stated}", 0]


def _steps(seconds: float) -> int:
    """To the nearest 256th, since keys are 32-bit floats, and a clip of 0.7 s must not last a little over 42 steps."""
    return round(seconds * RATE * 256) * (ONE // 256)


def _timing(motion: Motion) -> tuple[int, int]:
    """Its length, and where it starts. One that plays once, backwards, starts at its end."""
    if not motion.clip:
        return 0, 0
    node, length = motion.node, max(1, _steps(duration_of(motion.clip)))
    start, speed = _steps(attr(node, "offset")), attr(node, "speed")
    if attr(node, "loop"):
        return length, start % length
    if "offset" not in node.attrs and not isinstance(speed, Name) and speed < 0:
        return length, length
    return length, min(max(start, 0), length)


def _moments(graph: Graph, motions: Mapping[str, Motion]) -> list[Word]:
    words: list[Word] = []
    for event in graph.by_op.get("anim.event", ()):
        for motion in (motions[id] for id in ids_in(event, "clip") if id in motions):
            assert motion.clip
            for seconds in moments_of(event, motion.clip):
                words += f"#{event.id}", f"#{motion.node.id}", min(_steps(seconds), _timing(motion)[0])
    return words


def _owner_distance(graph: Graph, rig: str) -> int:
    """A rig reads the variables of the nearest node, from itself up, that runs a machine or is a template."""
    owners = {*graph.templates, *(id for machine in graph.machines.values() for id in machine.actors)}
    return next((distance for distance, id in enumerate(graph.upward(rig)) if id in owners), 0)
