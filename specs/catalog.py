"""Finds specs by path or by name, and applies `extends`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from ..project.root import SUFFIXES, files_in_specs, root_of, specs_among
from ..project.source import Source, absolute
from ..report.diagnostic import InputError, Place
from ..report.words import listed, nearest, suggestion
from .document import Table, Text, as_typed, decode, merged, read_text, refuse_odd_space, with_cause, without
from .rules import CYCLE, DUPLICATE_NAME, INVALID, NEWER, UNKNOWN_NAME

VERSION = 1
_BUILT_IN = {
    "target": "targets",
    "contract": "contracts",
    "budget": "budgets",
    "layout-rules": "layouts",
    "sound": "sounds",
    "sound-role": "roles",
    "soundscape": "soundscapes",
}

T = TypeVar("T")


@dataclass(frozen=True)
class Spec:
    """A spec that has been read, with the files that it extends."""

    kind: str
    name: str
    path: Path
    root: Path | None  # None for a built-in spec, which belongs to no project.
    table: Table
    bases: tuple[Path, ...] = ()  # The specs that it extends.


def is_spec_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def is_built_in_file(path: Path) -> bool:
    return path.parent.parent == Path(__file__).parent


def built_in_names(kind: str) -> list[str]:
    files = Path(__file__).with_name(_BUILT_IN[kind]).glob("*.yaml") if kind in _BUILT_IN else ()
    return sorted(path.stem for path in files)


class Catalog:
    """The specs that one run can see. Each file is read once, and a fault in it is raised each time it is asked for."""

    def __init__(self, source: Source, known_valid: set[str] | None = None) -> None:
        """`known_valid` is for `validate`, and may be kept between runs."""
        self._source, self._known_valid = source, known_valid
        self._read: dict[Path, Spec | InputError] = {}
        self._built_ins: dict[Path, Spec] = {}
        self._loaded: dict[Path, Spec] = {}
        self._files: dict[Path, list[Path]] = {}
        self._interpreted: dict[tuple[Path, object], Any] = {}

    def files(self, root: Path) -> list[Path]:
        """The spec files of a project. Other tools' files are left out."""
        if root not in self._files:
            self._files[root] = specs_among(self._source, files_in_specs(self._source, root))
        return self._files[root]

    @property
    def paths(self) -> list[Path]:
        """Of every file that has been read."""
        return list(self._read)

    def load(self, path: Path) -> Spec:
        """The spec in a file, valid and merged with all that it extends."""
        return self._extended(self._read_once(path))

    def find(self, kind: str, reference: str, root: Path | None, folder: Path, place: Place | None = None) -> Spec:
        """The spec that a name, or a path from `folder`, refers to."""
        return self._extended(self._look_up(kind, reference, root, folder, place))

    def interpreted(self, spec: Spec, read: Callable[[Spec], T]) -> T:
        """What `read` makes of one of its specs, worked out once."""
        if (key := (spec.path, read)) not in self._interpreted:
            self._interpreted[key] = read(spec)
        return self._interpreted[key]

    def complete(self, spec: Spec) -> Spec:
        """Validates a spec, and merges it with all that it extends."""
        chain = [spec]
        from .schema import validate

        validate(spec.kind, spec.table, self._known_valid)
        while "extends" in chain[-1].table:
            chain.append(self._parent(chain))
            validate(spec.kind, chain[-1].table, self._known_valid)
        bases = tuple(base.path for base in chain[1:])
        table = chain.pop().table
        for child in reversed(chain):
            table = merged(without(table, "name", "description", "source"), child.table)
        return replace(spec, table=table, bases=bases)

    def names(self, kind: str, root: Path | None) -> list[str]:
        return sorted({*built_in_names(kind), *(spec.name for spec in self._of_kind(kind, root))})

    def refuse_namesakes(self, spec: Spec, root: Path | None) -> None:
        same = [other for other in self._of_kind(spec.kind, root) if other.name == spec.name]
        if len(same) > 1:
            message = f"{listed([self._source.name(s.path) for s in same])} are each the {spec.kind} `{spec.name}`"
            raise DUPLICATE_NAME.error(same[1].table.place("kind"), message, help="Give each a `name` of its own.")

    def _look_up(
        self, kind: str, reference: str, root: Path | None, folder: Path, place: Place | None, asker: Spec | None = None
    ) -> Spec:
        if is_spec_file(Path(reference)):
            spec = self._read_once(absolute(folder, reference.replace("\\", "/")))
            if spec.kind != kind:
                raise INVALID.error(place or spec.table.place("kind"), f"{reference} is a {spec.kind}, not a {kind}")
            return spec
        own = [spec for spec in self._of_kind(kind, root) if spec.name == reference]
        is_built_in = reference in built_in_names(kind)
        if is_built_in and asker and asker.name == reference:  # It adjusts the built-in spec that it hides.
            own = []
        if own:
            self.refuse_namesakes(own[0], root)
            return own[0]
        if root:
            for path in self.files(root):
                if path.stem == reference:
                    self._read_once(path)  # If it is broken, say that, and do not fall back on a built-in spec.
        if is_built_in:
            return self._built_in(kind, reference)
        if root:
            for path in files_in_specs(self._source, root):
                if path.stem == reference and is_spec_file(path):
                    self._read_once(path)  # It was taken for another tool's, so say what it lacks.
        advice = suggestion(reference, self.names(kind, root))
        raise UNKNOWN_NAME.error(place, f"no {kind} is named `{reference}`", subjects=[reference], help=advice)

    def _of_kind(self, kind: str, root: Path | None) -> list[Spec]:
        specs = (self._outcome(path) for path in (self.files(root) if root else ()))
        return [spec for spec in specs if isinstance(spec, Spec) and spec.kind == kind]

    def _outcome(self, path: Path) -> Spec | InputError:
        if path not in self._read:
            try:
                self._read[path] = _identify(read_text(self._source, path), path, root_of(path, self._source.cwd))
            except InputError as error:
                self._read[path] = error
        return self._read[path]

    def _read_once(self, path: Path) -> Spec:
        outcome = self._outcome(path)
        if isinstance(outcome, InputError):
            raise outcome
        return outcome

    def _built_in(self, kind: str, name: str) -> Spec:
        relative = f"{_BUILT_IN[kind]}/{name}.yaml"
        path = Path(__file__).parent / relative
        if path not in self._built_ins:
            self._built_ins[path] = _identify(decode(path.read_bytes(), f"builtin:{relative}"), path, None)
        return self._built_ins[path]

    def _extended(self, spec: Spec) -> Spec:
        if spec.path not in self._loaded:
            self._loaded[spec.path] = self.complete(spec)
        return self._loaded[spec.path]

    def _parent(self, chain: list[Spec]) -> Spec:
        child = chain[-1]
        place, reference = child.table.place("extends"), as_typed(child.table["extends"])
        parent = self._look_up(child.kind, reference, child.root, child.root or child.path.parent, place, child)
        if any(parent.path == spec.path for spec in chain):
            circle = " → ".join(spec.name for spec in (*chain, parent))
            raise CYCLE.error(place, f"`extends` goes round in a circle: {circle}")
        return parent


def read_table(text: Text, advice: str) -> Table:
    """A file's mapping, if it is in a version that this release reads."""
    from .yaml_reader import parse

    table = parse(text)
    if not isinstance(table, Table):
        refuse_odd_space(text)
        what = "is empty" if table is None else "is not a mapping of keys to values"
        raise INVALID.error(text.place(0, 0), f"{text.name} {what}", help=advice)
    refuse_newer(table)
    from .schema import KINDS

    if isinstance(kind := table.get("kind"), str) and kind.lower() in KINDS:
        table["kind"] = kind.lower()
    return table


def read_record(kind: str, text: Text, advice: str) -> Table:
    """A file that extends nothing, such as a lock, once it is known to be valid."""
    from .schema import validate

    table = read_table(text, advice)
    validate(kind, table)
    return table


def refuse_newer(table: Table) -> None:
    version = table.get("version", VERSION)
    if isinstance(version, int | float) and version > VERSION:
        message = f"this file is version {as_typed(version)}, newer than the version {VERSION} that this release reads"
        raise NEWER.error(table.place("version"), message, help="Upgrade MagicEngine.")


def _identify(text: Text, path: Path, root: Path | None) -> Spec:
    from .schema import KINDS

    kinds = f"Start it with `kind:` and one of {listed([f'`{kind}`' for kind in KINDS], 'or')}."
    table = read_table(text, kinds)
    if "kind" not in table:
        refuse_odd_space(text)
        if slip := nearest("kind", table):
            message = f"{text.name} has no `kind`, but has `{slip}`"
            raise INVALID.error(table.key_place(slip), message, help="Did you mean `kind`?")
        raise INVALID.error(text.place(0, 0), f"{text.name} has no `kind`", help=kinds)
    kind = as_typed(table["kind"])[:60]
    if kind not in KINDS:
        fault = INVALID.at(table.place("kind"), f"`{kind}` is not a kind of spec", help=suggestion(kind, KINDS))
        raise InputError(with_cause(fault))
    return Spec(table["kind"], as_typed(table.get("name", path.stem)), path, root, table)
