"""Waivers that match no fault, though this run would have met it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...report.diagnostic import Diagnostic, Place
from ...report.words import nearest
from ..run import Run
from .faults import GROWTH, TOTAL, Fault, described
from .grants import Grant
from .review import Review
from .rules import UNUSED


def unused_waivers(run: Run, projects: Sequence[Path]) -> Iterator[Diagnostic]:
    """`projects` are those that were checked whole."""
    holders: dict[Place, list[tuple[Review, Grant]]] = {}  # Several specs may extend one, or apply one budget.
    for review in run.reviews:
        for grant in review.grants:
            holders.setdefault(grant.place, []).append((review, grant))
    whole = () if any(found._unjudged for found in run.diagnostics) else projects
    for held in holders.values():
        is_met = any(grant in review.met for review, grant in held)
        if not is_met and all(_is_conclusive(run, review, grant, whole) for review, grant in held):
            yield _unused(*held[0])


def _is_conclusive(run: Run, review: Review, grant: Grant, whole: Sequence[Path]) -> bool:
    is_shared = grant.place.file != review.place.file  # Then a spec that was not checked may need it.
    if (is_shared and review.root not in whole) or (grant.rule == GROWTH and run.base is None):
        return False
    return review.would_have_met(grant.subject, grant.only_on)


def _unused(review: Review, grant: Grant) -> Diagnostic:
    what = described(grant.rule, grant.subject, grant.measure, grant.waiver.level or "")
    has_others = len(grant.waiver.table.get("ceiling", ())) > 1
    advice = f"If the fault is mended, delete {'this figure' if has_others else 'the waiver'}."
    if fault := _likeliest(review, grant):
        advice = f"Did you mean `{_waiver_for(fault)}`?\n{advice}"
    data = {"rule": grant.rule, "measure": grant.measure or None}
    message = f"this waiver of {what} matches no fault"
    return UNUSED.at(grant.place, message, subjects=grant.subject, data=data, help=advice)


def _likeliest(review: Review, grant: Grant) -> Fault | None:
    """Of the faults that no waiver names, the one that this waiver was most likely meant for."""
    faults = list(review.unwaived.values())
    alike = [fault for fault in faults if (fault.rule, fault.measure) == (grant.rule, grant.measure)]
    same = [fault for fault in (*alike, *faults) if fault.subject == grant.subject]
    by_name = {" ".join(fault.subject): fault for fault in reversed(alike)}
    in_level = [fault for fault in faults if (fault.level,) == grant.subject and fault.measure == grant.measure]
    totals = [fault for fault in faults if fault.subject == ("/",) and grant.subject == (TOTAL,)]
    return next(iter(same + in_level + totals), None) or by_name.get(nearest(" ".join(grant.subject), by_name) or "")


def _waiver_for(fault: Fault) -> str:
    subject = fault.subject[0] if len(fault.subject) == 1 else f"[{', '.join(fault.subject)}]"
    level = f", level: {fault.level}" if fault.level else ""
    ceiling = f", ceiling: {{{fault.measure}: {fault.figure}}}" if fault.measure else ""
    return f"rule: {fault.rule}, subject: {subject}{level}{ceiling}"
