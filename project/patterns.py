"""Matches many paths against many globs. Paths are text with `/`, as git spells them, and need not exist."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Generic, TypeVar

from .globs import composed, has_wildcard, regex, segments

T = TypeVar("T")
# Private-use characters stand for a `*` or `?` that is only itself, which CODEOWNERS can write and our globs cannot.
LITERAL = {"*": "\uf02a", "?": "\uf03f"}


@cache
def _compiled(glob: str) -> re.Pattern[str]:
    source = regex(glob)
    for character, stand_in in LITERAL.items():
        source = source.replace(stand_in, re.escape(character))
    return re.compile(source)


def matches(glob: str, path: str) -> bool:
    """With no wildcard, a glob matches only itself."""
    return _compiled(composed(glob)).fullmatch(composed(path)) is not None


class PatternIndex(Generic[T]):
    """A path meets only the globs that start in a folder above it, and a glob is compiled only if a path may match."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._by_folder: dict[str, list[tuple[int, str, str, T]]] = {}
        self._candidates: dict[str, list[tuple[int, str, str, T]]] = {}
        for rank, (glob, value) in enumerate(entries):
            parts = segments(composed(glob))
            fixed = next((n for n, part in enumerate(parts) if _is_special(part)), len(parts) - 1)
            needle = max(re.split("[*?/\uf02a\uf03f]", "/".join(parts[fixed:])), key=len)
            self._by_folder.setdefault("/".join(parts[:fixed]), []).append((rank, needle, "/".join(parts), value))

    def find(self, path: str) -> Iterator[T]:
        """The values of the globs that match, in the order given."""
        path = composed(path)
        for _, needle, glob, value in self._for_folder(path.rpartition("/")[0]):
            if needle in path and _compiled(glob).fullmatch(path):
                yield value

    def _for_folder(self, folder: str) -> list[tuple[int, str, str, T]]:
        if folder not in self._candidates:
            above = ["", *(folder[: slash.start()] for slash in re.finditer("/|$", folder))] if folder else [""]
            entries = (entry for each in above for entry in self._by_folder.get(each, ()))
            self._candidates[folder] = sorted(entries, key=lambda entry: entry[0])
        return self._candidates[folder]


def _is_special(segment: str) -> bool:
    return has_wildcard(segment) or any(stand_in in segment for stand_in in LITERAL.values())
