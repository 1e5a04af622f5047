"""The text of a scene's Python files, and what their imports lead to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True, eq=False)
class ScriptFile:
    name: str  # As reports spell it.
    text: str
    key: str  # What it is called in a package, wherever the project lies.
    is_library: bool = False

    @cached_property
    def lines(self) -> list[str]:
        return re.split(r"\r\n?|\n", self.text)


class Import(NamedTuple):
    """A module, as an `import` spells it."""

    dotted: str
    level: int = 0  # The dots before it.

    def inside(self, name: str) -> "Import":
        return self._replace(dotted=f"{self.dotted}.{name}".lstrip("."))


class Scripts(NamedTuple):
    files: Mapping[Path, ScriptFile]
    of_node: Mapping[str, Path]
    imports: Mapping[tuple[ScriptFile, Import], ScriptFile]
