"""Which files are read, by which reader, and which names say nothing by being repeated."""

import re
from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from .symbols import Reading


class Language(NamedTuple):
    family: str  # Names are compared only within one.
    module: str
    function: str = "read"

    def reader(self) -> Callable[[str], Reading] | None:
        """None if its parser is not installed."""
        try:
            return getattr(import_module(f".{self.module}", __package__), self.function)
        except ImportError:
            return None


_BY_SUFFIX = {
    "py": Language("Python", "python"),
    "rs": Language("Rust", "rust"),
    "tsx": Language("TypeScript", "typescript", "read_tsx"),
    **dict.fromkeys(("ts", "mts", "cts"), Language("TypeScript", "typescript")),
    **dict.fromkeys(("h", "hh", "hpp", "hxx"), Language("C/C++", "headers")),
}
_NOT_PRODUCT = re.compile(
    r"""(^|/)([Tt]ests?|testdata|__tests__|__mocks__|bench(es|marks?)|node_modules)/
    | (^|/)(test_[^/]*|tests?\.\w+|conftest\.py|setup\.py|__main__\.py|build\.rs)$
    | ([._](tests?|unittest)|\.(spec|stories))\.\w+$
    | \.d\.[cm]?ts$  # It describes what is defined elsewhere.
    """,
    re.VERBOSE,
)
# Entry points, and names that take their meaning from the module that they are in.
_CUSTOMARY = re.compile(
    r"""main|run|setup|init|new|create|build|register|load|save|read|write|parse|get|set|check|update|start|stop
    | app|cli|log|logger|router|handler|command|config|options|props|state|context|builder|error|result|iter
    | name|version|debug|migration|upgrade|downgrade|swap|begin|end|to_string""",
    re.VERBOSE | re.IGNORECASE,
)


def language_of(path: str) -> Language | None:
    """None for tests, and whatever else has no public names."""
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix) if dot and not _NOT_PRODUCT.search(path) else None


def is_customary(name: str) -> bool:
    return len(name) < 2 or _CUSTOMARY.fullmatch(name) is not None
