"""Advice: the best of it for content that has no limits, and otherwise only what eases a limit that presses."""

from collections.abc import Sequence

from ..results import AdviceResult, is_about_fit
from ..words import listed
from .spans import Line, Span

_MOST = 5


def advice_lines(results: Sequence[AdviceResult]) -> list[Line]:
    savings = [each for each in results if (each.pressing or each.contract is None) and not is_about_fit(each)]
    shown = across_targets(savings)[:_MOST] + across_targets(list(filter(is_about_fit, results)))
    return [
        [Span(f"advice {where}: " if where else "advice: ", "blue"), Span(advice.message)] for advice, where in shown
    ]


def across_targets(results: Sequence[AdviceResult]) -> list[tuple[AdviceResult, str]]:
    """Advice that reads the same on several targets once, with where it holds. What presses comes first."""
    alike: dict[tuple[str, str | None], list[AdviceResult]] = {}
    for advice in sorted(results, key=lambda advice: not advice.pressing):
        alike.setdefault((advice.message, advice.level), []).append(advice)
    return [(group[0], _where(group)) for group in alike.values()]


def _where(group: Sequence[AdviceResult]) -> str:
    targets = list(dict.fromkeys(advice.target for advice in group if advice.target))
    places = [] if group[0].level is None else [f"in level {group[0].level}"]
    if targets:
        places.append(f"on {listed(targets)}")
    return " ".join(places)
