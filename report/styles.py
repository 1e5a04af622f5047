"""A style as it was measured, and the critic's verdicts. Every figure runs from 0 to 1."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, slots=True)
class StyleResult:
    """A style that was measured."""

    kind: ClassVar[str] = "style"
    name: str
    file: str
    pictures: int
    palette: Mapping[str, float]
    ranges: Mapping[str, tuple[float, float]]


@dataclass(frozen=True, slots=True)
class CritiqueResult:
    """One frame, against a style."""

    kind: ClassVar[str] = "critique"
    file: str
    view: str | None  # None for a picture.
    style: str
    score: float  # 1 if every measure is within its range.
    measures: Mapping[str, float]
    differs: tuple[str, ...]  # The measures that are beyond their tolerance.
    ok: bool
