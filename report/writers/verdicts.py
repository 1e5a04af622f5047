"""A result's name and verdict, for every kind, including those that came after this was written."""

from typing import Any

from ..results import Result, Usage

_FAILING = ("proposed", "none")  # The statuses of repairs.
_NAMES = ("name", "file", "path", "sector", "branch")
_SETTINGS = (("level", "in level"), ("target", "on"), ("agent", "for"))


def title_parts(result: Result) -> list[tuple[str, str]]:
    """Our words, each with the user's name that follows it: `contract`, `low-end`, `on`, `quest2`."""
    name = next(filter(None, (getattr(result, field, None) for field in _NAMES)), "")
    settings = [(words, getattr(result, field, None)) for field, words in _SETTINGS]
    return [(result.kind, str(name)), *((words, str(value)) for words, value in settings if value)]


def title(result: Result) -> str:
    return " ".join(word for part in title_parts(result) for word in part if word)


def passed(result: Any) -> bool:
    return getattr(result, "ok", True) and getattr(result, "status", None) not in _FAILING


def is_over(usage: Usage) -> bool:
    return usage.use is not None and usage.limit is not None and usage.use > usage.limit
