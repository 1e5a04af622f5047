"""Reads a level's files: decides what in them is solid, and finds its points and gates by name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ...assets.arrays import Array
from ...assets.cost import Tallies
from ...assets.decoded.triangles import Shapes, copies_of, is_in_range, matrices_of, moved
from ...assets.fault import Fault, out_of_range, printable
from ...assets.formats import why_no_model
from ...assets.library import Library
from ...assets.model import Draw, Model
from ...geometry.matrices import square
from ...geometry.transforms import Matrix
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.words import listed, nearest_few
from ...specs.document import Word
from ...specs.layout_rules import Agent
from .nodes import Entry, Hierarchy
from .rules import TOO_LARGE, UNKNOWN_NODE, UNKNOWN_SHAPE
from .solids import Marker, Solids

MAX_TRIANGLES = 3_000_000
MAX_NODES = 1_000_000

_MOST_TOLD = 10
_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], dtype=bool)

_Part = tuple[Entry, Draw]


class Scenery:
    """A level's files, read. Raises `InputError` if they have no known shape, or too many triangles."""

    solids: Solids  # Without what `ignore` matches.

    def __init__(
        self, library: Library, files: Sequence[Path], ignore: Sequence[Word], gates: Sequence[Word] = ()
    ) -> None:
        """What `gates` match is solid even if it has no collider, or one that moves."""
        models = [_model(library, path) for path in files]
        self._name = listed([model.name for model in models], most=3)
        self._place = Place(models[0].name)
        if (count := sum(Tallies(with_bounds=False).of(model).nodes for model in models)) > MAX_NODES:
            raise self._too_large(count, MAX_NODES, "nodes", "Check it in parts.")
        self._tree, self._shapes = Hierarchy(models), Shapes(self._name)
        self._owners: dict[Entry, int] = {}
        self.solids = self._solids(self._solid_parts(ignore, gates))

    def matching(self, glob: Word) -> list[Marker]:
        """The outermost nodes whose name or path matches, in order. With none, `InputError` gives the nearest names."""
        markers = []
        for entry in self._matching(glob):
            owners = frozenset(self._owners[each] for each in self._tree.below(entry) if each in self._owners)
            markers.append(Marker(self._tree.name(entry), self._place_of(entry), owners))
        return markers

    def hint(self, agent: Agent) -> str | None:
        """A sentence, if the level seems to be in centimetres or to have Z up."""
        return None

    def _matching(self, glob: Word) -> list[Entry]:
        if found := self._tree.matching(glob.text):
            return found
        names = nearest_few(glob.text.replace("*", ""), self._tree.choices("/" in glob.text))
        help = f"The nearest names are {listed([f'`{name}`' for name in names])}."
        message = f"no node of {self._name} matches `{printable(glob.text)}`"
        raise UNKNOWN_NODE.error(glob.place, message, subjects=[glob.text], help=help)

    def _solid_parts(self, ignore: Sequence[Word], gates: Sequence[Word]) -> list[_Part]:
        tree = self._tree
        ignored = {each for glob in ignore for entry in self._matching(glob) for each in tree.below(entry)}
        kept = [entry for entry in tree.entries if entry not in ignored and not entry.is_passable]
        with_colliders = {entry.root for entry in kept if entry.node.collider}
        colliding = [entry for entry in kept if entry.root in with_colliders]
        drawing = [entry for entry in kept if entry.root not in with_colliders]
        parts = _colliders(colliding) + _meshes(drawing)
        solid = {entry for entry, _ in parts}
        for gate in (entry for glob in gates for entry in self._matching(glob)):
            below = [entry for entry in tree.below(gate) if entry not in ignored]
            if solid.isdisjoint(below):
                parts += _colliders(below) or _meshes(below)
                drawing += below
                solid.update(below)
        predicate = "draws something that cannot be read"
        self._refuse([self._unknown(each, predicate) for each in drawing if each.is_shown and each.node.is_unread])
        return parts

    def _solids(self, parts: list[_Part]) -> Solids:
        self._check_count(sum(draw.mesh.tri * copies_of(draw) for _, draw in parts))
        alike: dict[object, list[_Part]] = defaultdict(list)
        for entry, draw in parts:
            alike[draw.mesh, draw.skin, draw.instances].append((entry, draw))
            self._owners.setdefault(entry, len(self._owners))
        faults, count = [], 0
        for group in alike.values():
            entry, draw = group[0]
            try:
                count += len(self._shapes.of(draw)) * copies_of(draw) * len(group)
            except Fault as fault:
                faults.append(self._unknown(entry, fault.predicate))
            self._check_count(count)  # A Draco stream may hold more than its accessors say.
        self._refuse(faults)
        triangles, owners, at = np.empty((count, 3, 3)), np.empty(count, dtype=np.int32), 0
        for group in alike.values():
            entry, draw = group[0]
            placed = moved(self._shapes.of(draw), matrices_of(draw, square([self._world(*part) for part in group])))
            if not is_in_range(placed):
                raise InputError(self._unknown(entry, out_of_range("its vertices or transforms").predicate))
            triangles[at : at + len(placed)] = placed
            numbers = [self._owners[entry] for entry, _ in group]
            owners[at : at + len(placed)] = np.repeat(numbers, len(placed) // len(group))
            at += len(placed)
        if not count:
            help = "Add the files that hold its floors to `geometry`, or `ignore` less."
            raise UNKNOWN_SHAPE.error(self._place, f"nothing in {self._name} is solid", help=help)
        return Solids(triangles, owners, [self._tree.label(entry) for entry in self._owners])

    def _world(self, entry: Entry, draw: Draw) -> Matrix:
        return self._tree.world(self._tree.host(entry) if draw.top_level else entry)

    def _place_of(self, entry: Entry) -> tuple[float, float, float]:
        """Its origin, unless that says nothing: it was never moved there, or it is far from its own triangles."""
        point = np.array(self._tree.world(entry)[3::4], dtype=float)
        if not entry.node.is_passable and len(corners := self._corners(entry)):
            low, high = corners.min(axis=0), corners.max(axis=0)
            reach = max(1, (high - low).max())
            if not any(entry.node.matrix[3::4]) or (point < low - reach).any() or (point > high + reach).any():
                point = (low + high) / 2
                point[1] = low[1]
        x, y, z = point.tolist()
        return x, y, z

    def _corners(self, entry: Entry) -> Array:
        """Of the box around each of its meshes."""
        below, corners = self._tree.below(entry), [np.zeros((0, 3))]
        for each, draw in _meshes(below) or _colliders(below):
            try:
                points = self._shapes.of(draw).reshape(-1, 3)
            except Fault:
                continue
            if len(points):
                box = np.where(_CORNERS, points.max(axis=0), points.min(axis=0))
                matrices = matrices_of(draw, square([self._world(each, draw)]))
                corners.append(moved(box.repeat(3, axis=0).reshape(-1, 3, 3), matrices)[:, 0])
        return np.concatenate(corners)

    def _check_count(self, count: int) -> None:
        if count > MAX_TRIANGLES:
            help = "Give it colliders, `ignore` its decoration, or check it in parts."
            raise self._too_large(count, MAX_TRIANGLES, "solid triangles", help)

    def _too_large(self, count: int, most: int, noun: str, help: str) -> InputError:
        message = f"there are {count:,} {noun} in {self._name}, and a level may have {most:,}"
        return TOO_LARGE.error(self._place, message, help=help)

    def _unknown(self, entry: Entry, predicate: str) -> Diagnostic:
        name = self._tree.name(entry)
        help = "Mend it or bake it to a mesh. If it is in nobody's way, add it to `ignore`."
        return UNKNOWN_SHAPE.at(self._tree.place(entry), f"`{name}` {predicate}", subjects=[name], help=help)

    def _refuse(self, faults: list[Diagnostic]) -> None:
        if faults:
            raise InputError(*faults[:_MOST_TOLD])


def _model(library: Library, path: Path) -> Model:
    model = library.model(path)
    if predicate := why_no_model(model):
        help = "Export it as .glb."
        raise UNKNOWN_SHAPE.error(Place(model.name), f"{model.name} {predicate}", subjects=[model.name], help=help)
    return model


def _colliders(entries: Iterable[Entry]) -> list[_Part]:
    return [(entry, Draw(entry.node.collider)) for entry in entries if entry.node.collider]


def _meshes(entries: Iterable[Entry]) -> list[_Part]:
    drawn = ((entry, draw) for entry in entries if entry.is_shown for draw in entry.node.draws)
    return [(entry, draw) for entry, draw in drawn if not draw.is_2d and draw.mesh.tri and copies_of(draw)]
