"""JUnit XML. Each diagnostic is a test case, and so is each limit or result that passed."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..branch import BranchResult
from ..diagnostic import Diagnostic
from ..gates import GateResult
from ..layouts import LayoutResult
from ..levels import LevelResult
from ..model import Report
from ..ownership import AuditResult
from ..results import AssetResult, ContractResult, Result, Usage, is_over
from ..text.spans import visible, without_log_commands
from ..words import bare
from .wording import excuse, on_its_target, passed, position, sentences, subjects_of, title

_NO_VERDICT = ("advice", "dump", "fit", "snapshot", "sweep")


class Case(NamedTuple):
    suite: str
    name: str
    outcome: Literal["failure", "error", "skipped"] | None = None
    message: str = ""
    fault: Diagnostic | None = None


def render(report: Report) -> str:
    cases = [*map(_fault_case, report.diagnostics), *(c for result in report.results for c in _passes(result, report))]
    cases = cases or [Case("me", "passed")]  # Some CI systems fail a report with no tests.
    suites: dict[str, list[Case]] = {}
    for case in cases:
        suites.setdefault(visible(case.suite), []).append(case)
    root = Element("testsuites", {"name": "MagicEngine", **_counts(cases)})
    root.extend(_suite(name, members) for name, members in suites.items())
    indent(root)
    document = without_log_commands(tostring(root, encoding="unicode"), "&#91;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _fault_case(fault: Diagnostic) -> Case:
    data = fault.data
    kind = next((kind for kind in ("budget", "contract", "gate") if data.get(kind)), None)
    suite = f"{kind} {data[kind]}" if kind else fault.code.partition("/")[0]
    suite += f" in level {data['level']}" if kind == "budget" and data.get("level") else ""
    suite += f" on {data['target']}" if data.get("target") else ""
    about = (data.get("scope"), data.get("resource"), *(subjects_of(fault) or [fault.file]))
    name = " ".join(str(word) for word in (fault.code, *about) if word)
    if reason := excuse(fault):
        return Case(suite, name, "skipped", reason, fault)
    outcome = None if fault.severity != "error" else "error" if fault._unjudged else "failure"
    return Case(suite, name, outcome, fault.message, fault)


def _passes(result: Result, report: Report) -> Iterator[Case]:
    """What failed is left to its diagnostic, so that it counts once."""
    if isinstance(result, GateResult):
        yield from (Case(title(result), f"gate/{name} {result.variant}") for name, ok in result.cells.items() if ok)
        return
    if isinstance(result, ContractResult):
        yield from (_limit_case(title(result), usage) for usage in result.usage if not is_over(usage))
    elif isinstance(result, LayoutResult):
        yield from (Case(title(result), f"route {r.start} to {r.end}") for r in result.routes if r.reachable)
        yield from (Case(title(result), f"slot {slot.slot}") for slot in result.slots if slot.ok)
    elif isinstance(result, LevelResult):
        yield from (Case(title(result), f"route {r.start} to {r.end}") for r in result.routes if r.reachable)
    if result.kind in _NO_VERDICT or (isinstance(result, AssetResult) and result.contract):
        return
    if report.ok if isinstance(result, BranchResult | AuditResult) else passed(result):
        has_suite = result.kind in ("contract", "budget", "layout", "level")
        yield Case(title(result) if has_suite else result.kind, title(result))


def _limit_case(suite: str, usage: Usage) -> Case:
    level = f" {usage.subject}" if usage.subject and usage.scope in ("total", "package") else ""
    name = f"{usage.scope} {usage.resource}{level}"
    if None in (usage.use, usage.limit):
        return Case(suite, name, "skipped", "Not measured.")
    if usage.at_least:
        return Case(suite, name, "skipped", f"At least {bare(usage.resource, usage.use or 0)}: a part is not counted.")
    return Case(suite, name)


def _counts(cases: Sequence[Case]) -> dict[str, str]:
    outcomes = Counter(case.outcome for case in cases)
    counts = {"failures": outcomes["failure"], "errors": outcomes["error"], "skipped": outcomes["skipped"]}
    return {name: str(count) for name, count in {"tests": len(cases), **counts}.items()}


def _suite(name: str, cases: Sequence[Case]) -> Element:
    suite = Element("testsuite", {"name": name, **_counts(cases)})
    seen: Counter[str] = Counter()
    for case in cases:
        seen[label := visible(case.name)] += 1  # GitLab keeps only one case of a name.
        label += f" ({seen[label]})" if seen[label] > 1 else ""
        _describe(SubElement(suite, "testcase", classname=name, name=label), case)
    return suite


def _describe(element: Element, case: Case) -> None:
    if case.outcome:
        outcome = SubElement(element, case.outcome, message=visible(case.message))
        if case.fault and case.outcome != "skipped":
            outcome.set("type", case.fault.code)
            outcome.text = _in_full(case.fault)
            return
    if case.fault:
        SubElement(element, "system-out").text = _in_full(case.fault)


def _in_full(fault: Diagnostic) -> str:
    """Each line starts with a word of ours, so that none can be a command in a CI log."""
    message, *advice = sentences(on_its_target(fault))
    place = [f"at: {visible(position(fault))}"] if fault.file else []
    return "\n".join([f"{fault.severity}: {message}", *place, *(f"help: {line}" for line in advice)])
