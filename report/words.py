"""Figures and lists as people read them."""

from collections.abc import Iterable, Sequence


def byte_size(amount: int, digits: int = 1) -> str:
    """`5592404` is `5.3 MB`. Units are powers of 1024, as in specs."""
    for unit, size in (("GB", 1 << 30), ("MB", 1 << 20), ("KB", 1 << 10)):
        if amount >= size:
            return f"{decimal(amount / size, digits)} {unit}"
    return counted(amount, "byte")


def decimal(value: float, digits: int = 3) -> str:
    """At most `digits` decimals, with no trailing zeros."""
    text = f"{value:,.{digits}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return "0" if text == "-0" else text


def counted(amount: int, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], conjunction: str = "and", most: int = 8) -> str:
    """`a, b and c`; a list longer than `most` ends with how many were left out."""
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a slip for."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    matches = get_close_matches(word[:200].lower(), by_lower_case, n=1, cutoff=0.55)
    return by_lower_case[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence of help for an unknown name."""
    known = sorted(choices)
    if match := nearest(word, known):
        return f"Did you mean `{match}`?"
    return f"Choose from {listed([f'`{name}`' for name in known], 'or', 20)}." if known else "None is declared."
