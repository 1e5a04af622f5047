"""Reads a level's files: decides what in them is solid, and finds its points and gates by name."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from ...assets.arrays import Array
from ...assets.colliders import mesh_of
from ...assets.cost import Tallies, cost
from ...assets.decoded.triangles import Shapes, copies_of, is_in_range, matrices_of, moved
from ...assets.fault import Fault, out_of_range, printable
from ...assets.formats import why_no_model
from ...assets.library import Library
from ...assets.model import Collider, Draw, Mesh, Model, Repeated
from ...assets.obj.read import least_triangles
from ...geometry.matrices import square
from ...geometry.transforms import Matrix, Point
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.words import listed, nearest_few
from ...specs.document import Word
from ...specs.layout_rules import Agent
from .hints import hint
from .nodes import Entry, Hierarchy, is_obj, outermost
from .rules import TOO_LARGE, UNKNOWN_NODE, UNKNOWN_SHAPE
from .solids import Marker, Solids

MAX_TRIANGLES = 3_000_000
MAX_NODES = 1_000_000
MAX_DISTANCE = 1_000_000  # Metres from the origin, as for a point of the spec.

_MOST_TOLD = 10
_APART = 1.0  # Metres. Nodes that are nearer to each other may be the parts of one thing.
_MOST_SCALE = 1e30
_CORNERS = np.array([(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 1)], dtype=bool)

_Part = tuple[Entry, Draw]


class Scenery:
    """A level's files, read. Raises `InputError` if they have no known shape, or too many triangles."""

    solids: Solids  # Without what `ignore` matches.

    def __init__(
        self,
        library: Library,
        files: Sequence[Path],
        ignore: Sequence[Word],
        gates: Sequence[Word] = (),
        points: Sequence[Word] = (),
        built: Callable[[Model], Model] = lambda model: model,
        may_be_empty: bool = False,
    ) -> None:
        """A gate is solid even if it has no collider, or one that moves. Neither a gate's collider nor a point's
        makes its file a scene of colliders. Globs that match nothing are left for `require` to refuse.
        `built` gives a layout its floors and walls.
        """
        names = [library.source.name(path) for path in files]
        self._name, self._place = listed(names, most=3), Place(names[0])
        if not ignore:  # OBJ states no counts, and is slow to parse.
            self._check_count(sum(library.read(path, least_triangles) for path in files if is_obj(path)))
        models = [built(_model(library, path)) for path in files]
        if (count := sum(Tallies(with_bounds=False).of(model).nodes for model in models)) > MAX_NODES:
            raise self._too_large(count, MAX_NODES, "nodes", "Check it in parts.")
        self._tree, self._shapes = Hierarchy(models), Shapes(self._name)
        self._owners: dict[Entry, int] = {}
        self._meshes_of: dict[tuple[Collider, Point], Mesh] = {}
        self._with_colliders: list[int] = []  # The roots of the files whose colliders are their geometry.
        self._faults: list[Diagnostic] = []
        self.solids = self._solids(self._solid_parts(ignore, gates, points))
        if not (len(self.solids.triangles) or may_be_empty):
            help = "Add the files that hold its floors to `geometry`, or `ignore` less."
            raise UNKNOWN_SHAPE.error(self._place, f"nothing in {self._name} is solid", help=help)
        self._shapes = Shapes(self._name)  # The first holds a second copy of the level.

    def matching(self, glob: Word) -> list[Marker]:
        """The outermost nodes whose name or path matches, in order. With none, `InputError` gives the nearest names."""
        return self._markers(self.require(glob))

    def points(self, glob: Word) -> list[Marker]:
        """As `matching`, but `Coin*` means the coins, and not the node `Coins` that holds them."""
        self.require(glob)
        return self._markers(self._things(glob))

    def _things(self, glob: Word) -> list[Entry]:
        matches = self._tree.all_matching(glob.text)
        indices, pending, things = [entry.index for entry in matches], outermost(matches), []
        for entry in pending:
            held = outermost(matches[bisect_left(indices, entry.index) + 1 : bisect_left(indices, entry.end)])
            if len(held) > 1 and np.ptp([self._place_of(each) for each in held], axis=0).max() > _APART:
                pending += held
            else:
                things.append(entry)
        return sorted(things, key=lambda entry: entry.index)

    def _markers(self, entries: Sequence[Entry]) -> list[Marker]:
        markers, taken = [], Counter[str]()
        for entry in entries:
            owners = frozenset(self._owners[each] for each in self._tree.below(entry) if each in self._owners)
            taken[name := self._tree.name(entry)] += 1  # Long paths are cut short, and may then be alike.
            markers.append(Marker(name if taken[name] == 1 else f"{name}#{taken[name]}", self._place_of(entry), owners))
        return markers

    def hint(self, agent: Agent) -> str | None:
        """A sentence, if the level seems to lack colliders, to be in centimetres or to have Z up."""
        for root in self._with_colliders:
            model = self._tree.entries[root].model
            drawn = cost(model).bounds if self._tree.entries[root].parent is None else None
            if drawn and _plan_area(self.solids.triangles.reshape(-1, 3)) < _plan_area(np.array(drawn)) / 10:
                return f"Only the colliders of {model.name} are solid, and they cover little of what it draws."
        return hint(self.solids.triangles, agent.height)

    def require(self, glob: Word) -> list[Entry]:
        """As `matching`, without working out where they are."""
        if found := self._tree.matching(glob.text):
            return found
        names = nearest_few(glob.text.replace("*", ""), self._tree.choices("/" in glob.text))
        help = f"The nearest names are {listed([f'`{name}`' for name in names])}."
        message = f"no node of {self._name} matches `{printable(glob.text)}`"
        raise UNKNOWN_NODE.error(glob.place, message, subjects=[glob.text], help=help)

    def nodes_of(self, model: Model, glob: Word) -> set[str]:
        """The names of one file's own nodes that a glob takes in, or that place what it takes in."""
        names = set()
        for entry in self._all_below([glob]):
            while entry.model is not model and entry.parent:
                entry = entry.parent
            if entry.model is model:
                names.add(entry.node.name)
        return names

    def _all_below(self, globs: Sequence[Word]) -> set[Entry]:
        return {each for glob in globs for entry in self._tree.matching(glob.text) for each in self._tree.below(entry)}

    def _solid_parts(self, ignore: Sequence[Word], gates: Sequence[Word], points: Sequence[Word]) -> list[_Part]:
        """Each placed file is a scene of its own, so one prefab's collider does not make its neighbours air."""
        ignored = self._all_below(ignore)
        in_points = {each for glob in points for entry in self._things(glob) for each in self._tree.below(entry)}
        kept = [entry for entry in self._tree.entries if not entry.is_passable and entry not in ignored]
        named = in_points | self._all_below(gates)
        with_colliders = {entry.root for entry in kept if entry.node.colliders and entry not in named}
        self._with_colliders = sorted(with_colliders)
        colliding = {entry for entry in kept if entry.root in with_colliders}
        drawing = {entry for entry in kept if entry.root not in with_colliders}
        for gate in (entry for glob in gates for entry in self._tree.matching(glob.text)):
            below = [entry for entry in self._tree.below(gate) if entry not in ignored]
            has_colliders = any(entry.node.colliders for entry in below)
            (colliding if has_colliders else drawing).update(below)
            in_points.difference_update(below)
        parts = []
        for entry in self._tree.entries:
            collides, draws = entry in colliding, entry in drawing
            if (collides or draws) and entry not in in_points and (reason := _why_unknown(entry, draws)):
                self._fault(entry, reason)
            elif (collides or draws) and entry.node.stand_ins is not None:
                parts += [(entry, Draw(mesh, top_level=True)) for mesh in entry.node.stand_ins]
            elif collides and entry.node.colliders:
                try:
                    parts += self._colliders(entry)
                except (Fault, InputError) as error:
                    self._fault(entry, error)
            elif draws:
                parts += _meshes(entry)
        return parts

    def _colliders(self, entry: Entry) -> list[_Part]:
        world, parts = self._tree.world(entry), []
        x, y, z = (round(min(math.hypot(*world[axis::4]), _MOST_SCALE), 9) for axis in range(3))
        scale = x, y, z
        for each in entry.node.colliders:
            collider, copies = (each.collider, each.copies) if isinstance(each, Repeated) else (each, None)
            if (key := (collider, scale)) not in self._meshes_of:
                self._meshes_of[key] = mesh_of(collider, scale)
            parts.append((entry, Draw(self._meshes_of[key], instances=copies)))
        return parts

    def _solids(self, parts: list[_Part]) -> Solids:
        self._check_count(sum(draw.mesh.tri * copies_of(draw) for _, draw in parts))
        alike: dict[object, list[_Part]] = defaultdict(list)
        for entry, draw in parts:
            alike[draw.mesh, draw.skin, draw.instances].append((entry, draw))
            self._owners.setdefault(entry, len(self._owners))
        count = 0
        for group in alike.values():
            entry, draw = group[0]
            try:
                count += len(self._shapes.of(draw)) * copies_of(draw) * len(group)
            except (Fault, InputError) as error:
                self._fault(entry, error)
            self._check_count(count)  # A Draco stream may hold more than its accessors say.
        if self._faults:
            raise InputError(*self._faults)
        triangles, owners, at = np.empty((count, 3, 3)), np.empty(count, dtype=np.int32), 0
        bodies = np.empty(count, dtype=np.int32)
        for group in alike.values():
            entry, draw = group[0]
            placed = moved(self._shapes.of(draw), matrices_of(draw, square([self._world(*part) for part in group])))
            if not is_in_range(placed):
                self._fault(entry, out_of_range("its vertices or transforms"))
                raise InputError(*self._faults)
            if (beyond := np.flatnonzero(np.abs(placed).max(axis=(1, 2)) > MAX_DISTANCE)).size:
                raise self._too_far(group[beyond[0] * len(group) // len(placed)][0])
            triangles[at : at + len(placed)] = placed
            numbers = [self._owners[entry] for entry, _ in group]
            owners[at : at + len(placed)] = np.repeat(numbers, len(placed) // len(group))
            bodies[at : at + len(placed)] = owners[at : at + len(placed)]
            if len(placed) and (draw.instances or draw not in entry.node.draws):  # Each copy or collider is whole.
                each = len(self._shapes.of(draw))
                bodies[at : at + len(placed)] = len(self._owners) + at + np.arange(len(placed)) // each
            at += len(placed)
        return Solids(triangles, owners, [self._tree.label(entry) for entry in self._owners], bodies)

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
        parts = [part for each in below for part in _meshes(each)]
        with suppress(Fault, InputError):  # Then its origin is all that is known.
            parts = parts or [part for each in below for part in self._colliders(each)]
        for each, draw in parts:
            try:
                points = self._shapes.of(draw).reshape(-1, 3)
            except (Fault, InputError):
                continue
            if len(points):
                around = np.where(_CORNERS, points.max(axis=0), points.min(axis=0))
                matrices = matrices_of(draw, square([self._world(each, draw)]))
                corners.append(moved(around.repeat(3, axis=0).reshape(-1, 3, 3), matrices)[:, 0])
        return np.concatenate(corners)

    def _check_count(self, count: int) -> None:
        if count > MAX_TRIANGLES:
            help = "Give it colliders, `ignore` its decoration, or check it in parts."
            raise self._too_large(count, MAX_TRIANGLES, "solid triangles", help)

    def _too_large(self, count: int, most: int, noun: str, help: str) -> InputError:
        message = f"there are at least {count:,} {noun} in {self._name}, and a level may have {most:,}"
        return TOO_LARGE.error(self._place, message, help=help)

    def _too_far(self, entry: Entry) -> InputError:
        message = f"`{self._tree.name(entry)}` reaches more than {MAX_DISTANCE // 1000:,} km from the origin"
        help = "Check its units and its place. If it is in nobody's way, add it to `ignore`."
        return TOO_LARGE.error(self._tree.place(entry), message, help=help)

    def _fault(self, entry: Entry, cause: str | Fault | InputError) -> None:
        if len(self._faults) == _MOST_TOLD:
            return
        if isinstance(cause, InputError):
            cause = f"cannot be read: {cause.diagnostics[0].message}"
        name = self._tree.name(entry)
        message = f"`{name}` {cause.predicate if isinstance(cause, Fault) else cause}"
        help = "Mend it, or put a mesh or a box in its place. If it is in nobody's way, add it to `ignore`."
        self._faults.append(UNKNOWN_SHAPE.at(self._tree.place(entry), message, subjects=[name], help=help))


def _model(library: Library, path: Path) -> Model:
    model = library.model_for_shape(path)
    if predicate := why_no_model(model):
        help = "Export it as .glb."
        raise UNKNOWN_SHAPE.error(Place(model.name), f"{model.name} {predicate}", subjects=[model.name], help=help)
    return model


def _plan_area(points: Array) -> float:
    return float(np.ptp(points[:, 0]) * np.ptp(points[:, 2]))


def _why_unknown(entry: Entry, draws_count: bool) -> str:
    node = entry.node
    if entry.is_root and entry.model.is_unread:
        return f"places {entry.model.name}, which is missing or cannot be read"
    if node.unread_solid or not (draws_count and entry.is_shown and node.is_unread):
        return node.unread_solid
    # The root of a Unity file is unread if any node below it is, and that node is the one to name.
    is_summary = entry.is_root and entry.model.path.suffix.lower() in (".unity", ".prefab")
    return "" if is_summary else "draws something that cannot be read"


def _meshes(entry: Entry) -> list[_Part]:
    shown = entry.node.draws if entry.is_shown else ()
    draws = (draw for draw in shown if not draw.is_2d and not draw.mesh.is_sprite)
    return [(entry, draw) for draw in draws if draw.mesh.tri and copies_of(draw)]
