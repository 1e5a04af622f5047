"""Matches many paths against many globs. Paths are text with `/`, as git spells them, and need not exist."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from typing import Generic, TypeVar

from .globs import composed, regex, segments

T = TypeVar("T")
# Private-use characters stand for a `*` or `?` that is only itself, which CODEOWNERS can write and our globs cannot.
LITERAL = {"*": "\uf02a", "?": "\uf03f"}
_SPECIAL = re.compile("[*?\uf02a\uf03f]")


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
        self._by_folder: dict[str, list[tuple[int, str, T]]] = {}
        self._candidates: dict[str, list[tuple[str, str, T]]] = {}
        for rank, (glob, value) in enumerate(entries):
            glob = "/".join(segments(composed(glob))) if "/./" in glob or not glob.isascii() else glob
            self._by_folder.setdefault(_SPECIAL.split(glob, 1)[0].rpartition("/")[0], []).append((rank, glob, value))

    def find(self, path: str) -> Iterator[T]:
        """The values of the globs that match, in the order given."""
        path = composed(path)
        for needle, glob, value in self._for_folder(path.rpartition("/")[0]):
            if needle in path and _is_match(glob, path):
                yield value

    def _for_folder(self, folder: str) -> list[tuple[str, str, T]]:
        if folder not in self._candidates:
            above = ["", *accumulate(folder.split("/"), "{}/{}".format)] if folder else [""]
            entries = sorted(entry for each in above for entry in self._by_folder.get(each, ()))
            self._candidates[folder] = [(_needle(glob), glob, value) for _, glob, value in entries]
        return self._candidates[folder]


def _is_match(glob: str, path: str) -> bool:
    """The commonest globs need no regular expression, and compiling one takes as long as a hundred matches."""
    if glob.endswith("/**") and path.startswith(glob[:-2]):
        return True
    return glob == path or _compiled(glob).fullmatch(path) is not None


@cache
def _needle(glob: str) -> str:
    """Text that any path it matches must hold. The end of a glob is what sets it apart from its neighbours."""
    return next(filter(None, (run.strip("/") for run in reversed(_SPECIAL.split(glob)))), "")
