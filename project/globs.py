"""Globs: `*` and `?` stay within one path segment, `**` spans any number, and all else is literal."""

import os
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from ..report.diagnostic import Place
from .rules import CANNOT_READ
from .source import Source, absolute

T = TypeVar("T")
# Private-use characters stand for a `*` or `?` that is only itself, which CODEOWNERS can write and our globs cannot.
LITERAL = {"*": "\uf02a", "?": "\uf03f"}
_SPECIAL = re.compile("[*?\uf02a\uf03f]")
VAULT_MARKER = ".me-vault"  # What a vault stores does not ship, so no glob from above it finds any.


def is_litter(name: str) -> bool:
    """Left by version control and file browsers, and never shipped."""
    return name in (".git", ".DS_Store", "Thumbs.db") or name.startswith("._")


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text


def segments(pattern: str) -> list[str]:
    """The segments of a glob, in which `**` always stands alone. `art/` means `art/**`."""
    found: list[str] = []
    for segment in (pattern + "**" if pattern.endswith("/") else pattern).split("/"):
        if segment.startswith("**"):
            if found[-1:] != ["**"]:
                found.append("**")
            segment = segment[1:] if segment.strip("*") else ""
        if segment not in ("", "."):
            found.append(re.sub(r"\*+", "*", segment))
    return found


def regex(pattern: str) -> str:
    """A regular expression for `fullmatch`. Its groups are atomic, so no glob can make it backtrack for long."""
    parts = segments(pattern)
    if parts[-1:] == ["**"]:
        parts.append("*")
    runs: list[list[str]] = [[]]
    for part in parts:
        if part == "**":
            runs.append([])
        else:
            runs[-1].append(_segment_regex(part))
    first, *rest = ["/".join(run) for run in runs]
    if not rest:
        return first
    middle = "".join(f"(?>(?:[^/]+/)*?{run}/)" for run in rest[:-1])
    return f"{first + '/' if first else ''}{middle}(?:[^/]+/)*{rest[-1]}"


def _segment_regex(segment: str) -> str:
    first, *rest = ["[^/]".join(map(re.escape, piece.split("?"))) for piece in segment.split("*")]
    return first + "".join(f"(?>[^/]*?{piece})" for piece in rest[:-1]) + (f"[^/]*{rest[-1]}" if rest else "")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(regex(composed(pattern)))


def composed(text: str) -> str:
    """macOS and editors disagree on how `é` is spelled."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


class Glob(NamedTuple):
    """A glob from a spec, anchored. One with no wildcard names a file, or all that is in a folder."""

    base: Path
    rest: str

    @staticmethod
    def anchored(root: Path, pattern: str) -> "Glob":
        parts = pattern.replace("\\", "/").split("/")
        literal = next((index for index, part in enumerate(parts) if has_wildcard(part)), len(parts))
        return Glob(absolute(root, "".join(f"{part}/" for part in parts[:literal])), "/".join(parts[literal:]))

    def matches(self, path: Path) -> bool:
        text, prefix = str(path), os.path.join(self.base, "")
        if not text.startswith(prefix):
            return not self.rest and path == self.base
        return self._matches_below(text[len(prefix) :].replace(os.sep, "/"))

    @property
    def stem(self) -> str:
        """What the name of a match, or of the folder that holds it, starts with in `base`, once composed."""
        rest = composed(self.rest)
        return re.split(r"[*?/]", rest.rpartition(".")[0] if "." in rest else rest)[0]

    def covers(self, folder: Path) -> bool:
        """Whether it matches whatever may be in a folder."""
        above, _, last = "/".join(segments(self.rest or "**")).rpartition("/")
        if last != "**":
            return False
        return Glob(self.base, above).matches(folder) if above else folder.is_relative_to(self.base)

    def _matches_below(self, relative: str) -> bool:
        """Cameras and old tools write `.PNG`, and engines load it all the same."""
        pattern, name = self.rest or "**", composed(relative)
        if _compiled(pattern).fullmatch(name):
            return True
        return "." in pattern and _compiled(_lower_suffix(pattern)).fullmatch(_lower_suffix(name)) is not None


def _lower_suffix(path: str) -> str:
    stem, dot, suffix = path.rpartition(".")
    return f"{stem}.{suffix.lower()}" if dot and "/" not in suffix else path


class Index(Generic[T]):
    """Finds things by how their names start, so that thousands of globs need not each try thousands of files."""

    def __init__(self, things: Iterable[T]) -> None:
        self._things = sorted(things, key=lambda thing: composed(str(thing)))
        self._names = [composed(str(thing)) for thing in self._things]

    def starting_with(self, prefix: str) -> list[T]:
        def start(name: str) -> str:
            return name[: len(prefix)]

        return self._things[bisect_left(self._names, prefix) : bisect_right(self._names, prefix, key=start)]


def matches_among(paths: Index[Path], glob: Glob) -> list[Path]:
    prefix = composed(os.path.join(glob.base, glob.stem) if glob.stem else str(glob.base))
    return [path for path in paths.starting_with(prefix) if glob.matches(path)]


class Finder:
    """Expands globs over a source, listing each folder once."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._listings: dict[Path, dict[str, bool]] = {}
        self._indices: dict[Path, Index[str]] = {}

    def find(
        self,
        glob: Glob,
        is_skipped: Callable[[str], bool] = is_litter,
        is_pruned: Callable[[Path], bool] | None = None,
        known: Container[str] = (),
        unwanted: tuple[str, ...] = (),
    ) -> list[Path]:
        """The files that match, sorted, less the `known` paths and those with an `unwanted` suffix, in any case.

        `is_skipped` is asked of each file's and folder's name, and `is_pruned` of each folder below the glob's base.
        """
        if not glob.rest and self._source.is_file(glob.base):
            return [] if str(glob.base) in known or glob.base.suffix.lower() in unwanted else [glob.base]
        names = self._walk(glob, is_skipped, is_pruned)
        if unwanted:
            names = (name for name in names if not name.lower().endswith(unwanted))
        if glob.rest not in ("", "**"):
            names = filter(glob._matches_below, names)
        if known:
            prefix = os.path.join(glob.base, "")
            names = (name for name in names if prefix + name.replace("/", os.sep) not in known)
        return [glob.base / name for name in sorted(names)]

    @property
    def listed(self) -> list[Path]:
        return list(self._listings)

    def entries(self, folder: Path) -> dict[str, bool]:
        if folder not in self._listings:
            try:
                self._listings[folder] = self._source.entries(folder)
            except OSError as error:
                name = self._source.name(folder)
                raise CANNOT_READ.error(Place(name), f"cannot list {name}: {error.strerror}") from error
        return self._listings[folder]

    def _index(self, folder: Path) -> Index[str]:
        if folder not in self._indices:
            self._indices[folder] = Index(self.entries(folder))
        return self._indices[folder]

    def _walk(
        self, glob: Glob, is_skipped: Callable[[str], bool], is_pruned: Callable[[Path], bool] | None
    ) -> Iterator[str]:
        """Each file below the glob's base that its leading segments do not rule out."""
        parts, stem = segments(glob.rest or "**"), glob.stem
        fixed = parts.index("**") if "**" in parts else len(parts)
        pending: list[tuple[Path, str, tuple[Path, ...]]] = [(glob.base, "", ())]
        while pending:
            folder, prefix, above = pending.pop()
            depth, real = len(above), self._source.identity(folder)
            if real in above or depth >= len(parts) == fixed:  # A link back up would be walked for ever.
                continue
            if depth and is_pruned and is_pruned(folder):
                continue
            entries = self.entries(folder)
            if depth and VAULT_MARKER in entries:
                continue
            for name in self._index(folder).starting_with(stem) if stem and not depth else entries:
                if is_skipped(name):
                    continue
                if not entries[name]:
                    yield prefix + name
                elif depth >= fixed or _compiled(parts[depth]).fullmatch(composed(name)):
                    pending.append((folder / name, f"{prefix}{name}/", (*above, real)))


@cache
def _compiled_with_literals(glob: str) -> re.Pattern[str]:
    source = regex(glob)
    for character, stand_in in LITERAL.items():
        source = source.replace(stand_in, re.escape(character))
    return re.compile(source)


def matches(glob: str, path: str) -> bool:
    """With no wildcard, a glob matches only itself."""
    return _compiled_with_literals(composed(glob)).fullmatch(composed(path)) is not None


class PatternIndex(Generic[T]):
    """Matches many paths against many globs. Paths are text with `/`, as git spells them, and need not exist.

    A path meets only the globs that start in a folder above it, and of those that start at the root and end in a
    suffix, only the ones for its own. A glob is compiled only if a path may match.
    """

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_folder: dict[str, list[tuple[int, str, T]]] = {}
        self._by_suffix: dict[str, list[tuple[int, str, str, T]]] = {}
        self._candidates: dict[str, list[tuple[int, str, str, T]]] = {}
        for rank, (glob, value) in enumerate(entries):
            glob = "/".join(segments(composed(glob))) if "/./" in glob or not glob.isascii() else glob
            folder = _SPECIAL.split(glob, 1)[0].rpartition("/")[0]
            if not folder and (suffix := glob.rpartition(".")[2]).isalnum() and suffix != glob:
                self._by_suffix.setdefault(suffix, []).append((rank, _needle(glob), glob, value))
            else:
                self._by_folder.setdefault(folder, []).append((rank, glob, value))

    def find(self, path: str) -> Iterator[T]:
        """The values of the globs that match, in the order given."""
        path = composed(path)
        candidates = self._for_folder(path.rpartition("/")[0])
        if typed := self._by_suffix.get(path.rpartition(".")[2]):
            candidates = sorted(candidates + typed)
        for _, needle, glob, value in candidates:
            if needle in path and _is_match(glob, path):
                yield value

    def _for_folder(self, folder: str) -> list[tuple[int, str, str, T]]:
        if folder not in self._candidates:
            above = ["", *accumulate(folder.split("/"), "{}/{}".format)] if folder else [""]
            entries = sorted(entry for each in above for entry in self._by_folder.get(each, ()))
            self._candidates[folder] = [(rank, _needle(glob), glob, value) for rank, glob, value in entries]
        return self._candidates[folder]


def _is_match(glob: str, path: str) -> bool:
    """The commonest globs need no regular expression, and compiling one takes as long as a hundred matches."""
    if glob.endswith("/**") and path.startswith(glob[:-2]):
        return True
    return glob == path or _compiled_with_literals(glob).fullmatch(path) is not None


@cache
def _needle(glob: str) -> str:
    """Text that any path it matches must hold. The end of a glob is what sets it apart from its neighbours."""
    return next(filter(None, (run.strip("/") for run in reversed(_SPECIAL.split(glob)))), "")
