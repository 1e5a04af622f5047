"""What a vault holds, and what was taken from it. Lengths are in metres."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

EntryStatus = Literal["stored", "added", "updated", "replaced", "unchanged", "removed"]


@dataclass(frozen=True, slots=True)
class EntryResult:
    """An entry of a vault, and what the command did with it."""

    kind: ClassVar[str] = "entry"
    name: str
    type: str
    status: EntryStatus
    tags: tuple[str, ...]
    description: str
    licence: str
    source: str
    cost: Mapping[str, int]
    extent: tuple[float, float, float] | None
    lods: tuple[int, ...]  # The triangles of each.
    clips: tuple[str, ...]
    changes: tuple[str, ...]
    thumbnail: str | None
