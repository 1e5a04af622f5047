"""Holds each waiver to what its rule asks of it, and gives what it grants."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...assets import rules as asset_rules
from ...compiler import rules as compiler_rules
from ...project.source import absolute
from ...report.diagnostic import Place, Rule
from ...report.findings import Findings
from ...report.words import listed, suggestion
from ...scene.level import rules as floor_rules
from ...specs import rules as spec_rules
from ...specs.document import Table, as_typed
from ...specs.measures import MEASURES, SOUND_LIMITS, reported
from ...specs.quantities import LENGTH, QuantityError
from ...specs.rules import INVALID, UNKNOWN_NAME
from ...specs.waivers import Waiver
from .. import rules as run_rules
from ..budgets import rules as budget_rules
from ..contracts import rules as contract_rules
from ..layout import rules as layout_rules
from ..level import rules as level_rules
from ..run import Run
from ..sound import rules as sound_rules
from .faults import TOTAL, WAIVABLE, Fault, Waivable, file_subject, named, plain, rounded

_FAMILIES = {
    "contract": ("contract", "target", "package", "budget", "asset", "sound"),
    "budget": ("budget", "target", "asset", "contract/unmeasured-file"),
    "layout": ("layout",),
    "level": ("level",),
}
_RULES = {
    rule.code: rule
    for module in (
        run_rules,
        contract_rules,
        compiler_rules,
        budget_rules,
        layout_rules,
        level_rules,
        floor_rules,
        sound_rules,
        asset_rules,
        spec_rules,
    )
    for rule in vars(module).values()
    if isinstance(rule, Rule)
}
_SUBJECTS = {
    "file or total": "one file, or `total`",
    "total": "`total`",
    "file": "one file",
    "file or part": "one file",
    "account": "the path of one account, or `/` for the whole budget",
    "name": "one name",
    "pair": "two names, such as `[chair, table]`",
    "route": "the two ends of the route, such as `[door, bed]`",
}


@dataclass(frozen=True)
class Grant:
    """One waiver, for one figure of its ceiling."""

    waiver: Waiver
    subject: tuple[str, ...]
    measure: str
    ceiling: float | None
    only_on: frozenset[str]

    @property
    def rule(self) -> str:
        return self.waiver.rule.text

    @property
    def place(self) -> Place:
        return self.waiver.table["ceiling"].place(self.measure) if self.measure else self.waiver.place

    def applies(self, fault: Fault, on: str) -> bool:
        is_level = self.waiver.level is None or plain(self.waiver.level) == fault.level
        is_measure = self.measure == fault.measure or fault.is_of_file
        return is_measure and is_level and (not self.only_on or on in self.only_on)


def grants_of(run: Run, kind: str, waivers: Sequence[Waiver], folder: Path, root: Path) -> tuple[list[Grant], Findings]:
    """`folder` is where the spec's paths start, and `root` where those of faults do. A bad waiver is a finding."""
    grants, findings = [], Findings()
    for waiver in waivers:
        with findings.guard():
            rule = _rule(waiver, kind)
            subject, ceilings = _subject(waiver, rule, folder, root), dict(_ceilings(waiver, rule))
            has_agents = kind in ("layout", "level")
            only_on = frozenset(
                w.text if has_agents else run.target(w.text, folder, w.place).name for w in waiver.only_on
            )
            grants += [Grant(waiver, subject, measure, ceiling, only_on) for measure, ceiling in ceilings.items()]
    return grants, findings


def _rule(waiver: Waiver, kind: str) -> Waivable:
    code = waiver.rule.text
    choices = [other for other in WAIVABLE if other.startswith(_FAMILIES[kind])]
    if code in choices:
        return WAIVABLE[code]
    if (rule := _RULES.get(code)) is None:
        message = f"`{code[:60]}` is not a rule that a {kind} can waive"
        raise UNKNOWN_NAME.error(waiver.place, message, subjects=[code], help=suggestion(code, choices))
    if rule.unjudged:
        message = f"{code} can never be waived, because it means that something could not be judged"
    else:
        message = f"{code} cannot be waived" + (f" in a {kind}" if code in WAIVABLE else "")
    raise INVALID.error(waiver.place, message, subjects=[code], help=f"`me explain {code}` says what to do.")


def _subject(waiver: Waiver, rule: Waivable, folder: Path, root: Path) -> tuple[str, ...]:
    names, place = [word.text for word in waiver.subject], waiver.table.place("subject")
    if len(names) != (2 if rule.subject in ("pair", "route") else 1) or (rule.subject == "total" and names != [TOTAL]):
        advice = "For one level, add `level: NAME`." if rule.subject == "total" else None
        raise INVALID.error(place, f"the subject of {waiver.rule.text} must be {_SUBJECTS[rule.subject]}", help=advice)
    if rule.subject == "account":
        return named(names[0].strip("/") or "/")
    if not rule.subject.startswith("file") or (names == [TOTAL] and rule.subject == "file or total"):
        return named(*names)
    path = absolute(folder, names[0].replace("\\", "/"))
    if "*" in names[0]:
        advice = "To give many files a higher limit, use `overrides`."
        raise INVALID.error(place, "the subject of a waiver is one file, and cannot be a glob", help=advice)
    return (file_subject(path, root),)


def _ceilings(waiver: Waiver, rule: Waivable) -> Iterator[tuple[str, float | None]]:
    code, ceiling = waiver.rule.text, waiver.table.get("ceiling", Table())
    choices = listed([f"`{name}`" for name in rule.figures], "or", 20)
    if not ceiling:
        if rule.figures and not rule.may_lack_figure:
            advice = f"Give the worst figure that is accepted, as in `ceiling: {{{next(iter(rule.figures))}: …}}`."
            raise INVALID.error(waiver.place, f"a waiver of {code} needs a `ceiling`", help=advice)
        yield "", None
    for measure, value in ceiling.items():
        if measure not in rule.figures:
            advice = f"Its ceiling takes {choices}." if choices else "It has none, so delete the `ceiling`."
            raise INVALID.error(ceiling.key_place(measure), f"{code} has no figure `{measure}`", help=advice)
        try:
            yield measure, _amount(measure, value)
        except QuantityError as fault:
            shown = "a list" if isinstance(value, list) else f"`{as_typed(value)[:60]}`"
            message = f"`{measure}` has a bad value: {shown} {fault}"
            raise INVALID.error(ceiling.place(measure), message) from fault


def _amount(measure: str, value: object) -> float:
    """In the units of reports."""
    if measure in MEASURES:
        return reported(measure, MEASURES[measure].dimension.limit(value))
    if measure in SOUND_LIMITS:
        if not (isinstance(value, int | float) and math.isfinite(value)):
            raise QuantityError("is not a number")
        return float(value)
    return rounded(measure, float(LENGTH.exact(value) / LENGTH.units[""]))
