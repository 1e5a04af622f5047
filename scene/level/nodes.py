"""The nodes of a level's files, one entry for each place where a node stands, and the names that they go by."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from ...assets.fault import printable
from ...assets.model import Model, Node
from ...geometry.transforms import IDENTITY, Matrix, multiply
from ...project.globs import composed, has_wildcard, regex
from ...report.diagnostic import Place

_LONGEST_PATH = 64
# Godot names a node after its class, which tells a designer less than the name of what it is a part of.
_NAMED_BY_CLASS = re.compile(r"(.*#)?(Collision(Shape|Polygon)|StaticBody|MeshInstance)(3D)?\d*")


@dataclass(eq=False, slots=True)
class Entry:
    node: Node
    model: Model  # That it is in.
    index: int
    parent: "Entry | None"
    root: int  # The index of the root of `model`, as that is placed here.
    is_shown: bool
    is_passable: bool
    end: int = 0  # The entries from `index` up to this one are it and all that is below it.
    world: Matrix | None = None

    @property
    def is_root(self) -> bool:
        return self.root == self.index


class Hierarchy:
    """Parents come first, and all that is below a node follows it. Hidden nodes are there, and templates are not."""

    def __init__(self, models: Sequence[Model]) -> None:
        self.entries: list[Entry] = []
        pending: list[tuple[Node, Model, Entry | None, bool]] = [(each.root, each, None, True) for each in models[::-1]]
        while pending:
            node, model, parent, is_root = pending.pop()
            if node.is_template:
                continue
            index = len(self.entries)
            root = parent.root if parent and not is_root else index
            is_shown = node.visible and (parent is None or parent.is_shown or node.detached)
            is_passable = node.is_passable or bool(parent and parent.is_passable and not node.detached)
            is_passable |= bool(is_root and parent and parent.node.stand_ins is not None)
            entry = Entry(node, model, index, parent, root, is_shown, is_passable, index + 1)
            self.entries.append(entry)
            children = _by_object(node) if is_root and is_obj(model.path) else node.children
            pending += [(child, model, entry, False) for child in reversed(children)]
            if node.model:
                pending.append((node.model.root, node.model, entry, True))
        for entry in reversed(self.entries):
            if entry.parent and entry.parent.end < entry.end:
                entry.parent.end = entry.end

    def below(self, entry: Entry) -> list[Entry]:
        """With the entry itself."""
        return self.entries[entry.index : entry.end]

    def world(self, entry: Entry | None) -> Matrix:
        unknown = []
        while entry and entry.world is None:
            unknown.append(entry)
            entry = self.host(entry) if entry.node.top_level or entry.node.detached else entry.parent
        matrix = (entry and entry.world) or IDENTITY
        for each in reversed(unknown):
            matrix = each.world = matrix if each.node.matrix is IDENTITY else multiply(matrix, each.node.matrix)
        return matrix

    def host(self, entry: Entry) -> Entry | None:
        """The node that places the file that it is in."""
        return self.entries[entry.root].parent

    def matching(self, glob: str) -> list[Entry]:
        return outermost(self.all_matching(glob))

    def all_matching(self, glob: str) -> list[Entry]:
        """In order. A root with children answers only to its full name, so `coin*` is not all of coins.glb."""
        glob = composed(glob)
        pattern, last = re.compile(regex(f"**/{glob}")), re.compile(regex(glob.rstrip("/").rpartition("/")[2]))
        if "/" not in glob and not has_wildcard(glob):
            found = self._by_name.get(glob, [])
        elif "/" not in glob:
            named = (name for name in self._by_name if last.fullmatch(name.replace("/", " ")))
            found = [entry for name in named for entry in self._by_name[name]]
        else:
            is_open = glob.endswith(("/", "**"))
            named = (name for name in self._by_name if is_open or last.fullmatch(name.rpartition("/")[2]))
            found = [each for name in named for each in self._by_name[name] if pattern.fullmatch(self._path(each))]
        if not found:  # Then it may be a name that a message gave.
            found = [entry for entry in self._named() if self.name(entry) == glob]
        found = [each for each in found if each.parent or not (each.node.children and has_wildcard(glob))]
        return sorted([each for each in found if each.parent] or found, key=lambda each: each.index)

    def name(self, entry: Entry) -> str:
        """Its own, or if others share that, its path from the nearest node whose name is unique. Twins get numbers."""
        steps = []
        for each in islice(_lineage(entry), _LONGEST_PATH):
            own = _own_name(each)
            is_unique = len(self._by_name[own]) == 1
            if each.parent or not steps or each.end - each.index < len(self.entries):
                steps.append(own if is_unique else own + self._numbers.get(each, ""))
            if is_unique:
                break
        return printable("/".join(reversed(steps)) or entry.model.path.name, 300)

    def label(self, entry: Entry) -> str:
        """What a message calls its triangles."""
        for each in _lineage(entry):
            if each.parent and not _NAMED_BY_CLASS.fullmatch(each.node.name):
                return self.name(each)
        return self.name(entry)

    def place(self, entry: Entry) -> Place:
        return Place(entry.model.name, entry.model.line_of(entry.node) if entry.model.line_of else entry.node.line)

    def choices(self, with_paths: bool) -> set[str]:
        """What a glob could have meant."""
        if not with_paths:
            return set(map(printable, self._by_name))
        return {printable("/".join(self._path(entry).split("/")[-2:])) for entry in self._named()}

    def _path(self, entry: Entry) -> str:
        return "/".join(reversed([_own_name(each) for each in islice(_lineage(entry), _LONGEST_PATH)]))

    def _named(self) -> Iterator[Entry]:
        return filter(_has_name, self.entries)

    @cached_property
    def _by_name(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = defaultdict(list)
        for entry in self._named():
            found[_own_name(entry)].append(entry)
        return dict(found)

    @cached_property
    def _numbers(self) -> dict[Entry, str]:
        """Of siblings that have one name: `coin#1`, `coin#2`."""
        numbers = {}
        for entries in (entries for entries in self._by_name.values() if len(entries) > 1):
            parents = [next(_lineage(entry.parent), None) for entry in entries]
            totals, seen = Counter(parents), Counter[Entry | None]()
            for entry, parent in zip(entries, parents, strict=True):
                if totals[parent] > 1:
                    seen[parent] += 1
                    numbers[entry] = f"#{seen[parent]}"
        return numbers


def outermost(entries: Sequence[Entry]) -> list[Entry]:
    """Of entries that are in order, those that are below none of the others."""
    found: list[Entry] = []
    for entry in entries:
        if not found or entry.index >= found[-1].end:
            found.append(entry)
    return found


def is_obj(path: Path) -> bool:
    return path.suffix.lower() == ".obj"


def _has_name(entry: Entry) -> bool:
    """The root of a placed file goes by the name of the node that places it."""
    return not (entry.is_root and entry.parent)


def _own_name(entry: Entry) -> str:
    return composed(entry.node.name) or printable(entry.node.what, 80) or "unnamed"


def _lineage(entry: Entry | None) -> Iterator[Entry]:
    while entry:
        if _has_name(entry):
            yield entry
        entry = entry.parent


def _by_object(root: Node) -> list[Node]:
    """An OBJ file's groups, each below its object. Its reader joins the two names, and gives the group as `source`."""
    objects: dict[str, list[Node]] = defaultdict(list)
    for node in root.children:
        if node.source and node.name != node.source:
            objects[node.name.removesuffix(f" {node.source}")].append(replace(node, name=node.source))
        else:
            objects[node.name].append(node)
    found = []
    for name, nodes in objects.items():
        draws = [draw for node in nodes if node.name == name for draw in node.draws]
        groups = [node for node in nodes if node.name != name]
        found.append(Node(name or root.name, children=groups, draws=draws, line=nodes[0].line))
    return found
