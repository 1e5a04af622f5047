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
    collider: str | None
    clips: tuple[str, ...]
    changes: tuple[str, ...]
    thumbnail: str | None


@dataclass(frozen=True, slots=True)
class MatchResult:
    """An entry that a search found."""

    kind: ClassVar[str] = "match"
    name: str
    type: str
    score: float  # How alike it is, up to 1.
    tags: tuple[str, ...]
    description: str
    licence: str
    cost: Mapping[str, int]  # As it is stored.
    extent: tuple[float, float, float] | None
    thumbnail: str | None
    turned: bool  # It is within the size only after a quarter turn about y.
    fitted_cost: Mapping[str, int] | None  # None if it is within the limits as it is.
    changes: tuple[str, ...]  # What it takes to fit.
    error: float


@dataclass(frozen=True, slots=True)
class CopyResult:
    """An entry as it was written into the project."""

    kind: ClassVar[str] = "copy"
    name: str
    file: str
    licence: str
    cost: Mapping[str, int]
    changes: tuple[str, ...]  # What it took to fit.
    error: float


@dataclass(frozen=True, slots=True)
class CreditResult:
    """The shipped content that has one source, author and licence."""

    kind: ClassVar[str] = "credit"
    source: str
    author: str
    licence: str
    required: bool  # False for a licence that is known to ask for none.
    modified: bool
    names: tuple[str, ...]
    files: tuple[str, ...]
