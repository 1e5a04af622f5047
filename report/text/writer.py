"""The whole report: results first, then diagnostics, so that what needs doing is the last thing on screen.

A diagnostic is as a compiler prints it: what, where, the line with a marker, and what to do.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, cast

from ..diagnostic import Diagnostic, Place
from ..model import Report
from ..words import counted, listed
from .spans import Line, Span, Style, width

if TYPE_CHECKING:
    from ..layouts import LayoutResult
    from ..results import AssetResult

_LEAST_URGENT_FIRST = ("note", "warning", "error")
_UNREAD = ("asset/unsupported", "contract/unmeasured-file")
_MOST_ALIKE = 10
_EXCUSES = {"waiver": "waived", "baseline": "in the baseline"}
_KNOWN = {"fails": "known"}
# The writer of each kind of result, named as text so that only those in use are imported.
_TABLES = {
    "target": "costs:target_lines",
    "owner": "ownership:owner_lines",
    "permission": "ownership:permission_lines",
    "frozen": "ownership:frozen_lines",
    "recording": "soundscapes:recording_lines",
    "generated": "ownership:generated_lines",
    "gate": "gates:matrix_lines",
    "sound": "sounds:sound_lines",
    "take": "takes:take_lines",
    "hit": "agent:hit_lines",
    "entry": "vault:entry_lines",
    "match": "vault:match_lines",
    "copy": "vault:copy_lines",
    "critique": "styles:critique_lines",
    "credit": "vault:credit_lines",
}
_BLOCKS = {
    "audit": "ownership:audit_lines",
    "branch": "ownership:branch_lines",
    "build": "builds:build_lines",
    "dump": "builds:dump_lines",
    "budget": "budgets:budget_lines",
    "contract": "costs:contract_lines",
    "diff": "mir:diff_lines",
    "drift": "agent:drift_lines",
    "frame": "runs:frame_lines",
    "generate": "agent:generate_lines",
    "grow": "growth:grow_lines",
    "layout": "layouts:layout_lines",
    "level": "levels:level_lines",
    "model": "agent:model_lines",
    "ops": "agent:topic_lines",
    "topic": "agent:topic_lines",
    "optimize": "agent:optimize_lines",
    "patch": "agent:patch_lines",
    "proposal": "proposals:proposal_lines",
    "query": "agent:query_lines",
    "repair": "layouts:repair_lines",
    "replay": "agent:replay_lines",
    "run": "runs:run_lines",
    "snapshot": "gates:snapshot_lines",
    "sound-request": "soundscapes:request_lines",
    "soundscape": "soundscapes:soundscape_lines",
    "status": "status:status_lines",
    "style": "styles:style_lines",
    "sweep": "gates:sweep_lines",
    "tree": "trees:tree_lines",
}
_STYLES: dict[str, Style] = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}
_WIDEST_EXCERPT = 110


def report_lines(report: Report, summary: bool = True) -> list[Line]:
    diagnostics = sorted(across_targets(report.diagnostics), key=lambda d: _LEAST_URGENT_FIRST.index(d.severity))
    blocks = [*_result_blocks(report), *map(diagnostic_lines, _across_files(diagnostics))]
    if summary or diagnostics:
        blocks.append([_summary(report, Counter(map(_standing, diagnostics)), summary)])
    return [line for block in blocks for line in (*block, [])][:-1]


def _result_blocks(report: Report) -> Iterator[Iterable[Line]]:
    def writer(name: str) -> Callable[..., Iterable[Line]]:
        module, _, function = name.partition(":")
        return getattr(import_module(f".{module}", __package__), function)

    if report.base and any(result.kind in ("contract", "asset") for result in report.results):
        yield writer("costs:change_lines")(report)
    if any(result.kind == "fit" for result in report.results):
        yield writer("fits:fit_lines")(report)
    for kind, name in _TABLES.items():
        if rows := [result for result in report.results if result.kind == kind]:
            yield writer(name)(rows)
    loose = [r for r in report.results if r.kind == "asset" and cast("AssetResult", r).contract is None]
    if loose:
        yield writer("costs:loose_asset_lines")(loose, report.total, report.at_least)
    blocks = [result for result in report.results if result.kind in _BLOCKS]
    if any(result.kind == "budget" for result in blocks):
        from ..results import for_people

        blocks = for_people(blocks)
    for result in blocks:
        lines = writer(_BLOCKS[result.kind])(result)
        has_routes = result.kind in ("layout", "level")
        yield _with_excuses(lines, cast("LayoutResult", result), report) if has_routes else lines
    advice = [result for result in report.results if result.kind == "advice"]
    if advice and (lines := writer("advice:advice_lines")(advice)):
        yield lines


def _standing(diagnostic: Diagnostic) -> str:
    return next((excuse for excuse in _EXCUSES if excuse in diagnostic.data), diagnostic.severity)


def _with_excuses(lines: Iterable[Line], layout: "LayoutResult", report: Report) -> Iterable[Line]:
    """A route gives what was measured. Where each fault of its layout is accepted, it must not read as failing."""
    if not (layout.ok and {_standing(d) for d in report.diagnostics if d.file == layout.file} <= {*_EXCUSES, "note"}):
        return lines
    return ([Span(_KNOWN.get(s.text, s.text), "yellow") if s.style == "red" else s for s in line] for line in lines)


def _summary(report: Report, counts: Counter[str], is_verdict: bool) -> Line:
    failing = [counted(counts[severity], severity) for severity in ("error", "warning") if counts[severity]]
    found = listed(failing + [f"{counts[excuse]:,} {words}" for excuse, words in _EXCUSES.items() if counts[excuse]])
    if report.ok and not is_verdict:  # The command held nothing to a limit.
        return [Span(f"Done, with {found}." if found else "Done.")]
    if report.ok:
        return [Span("Passed", "green"), Span(f", with {found}." if found else ".")]
    code = max((d for d in report.diagnostics if d.severity == "error"), key=lambda error: error._unjudged).code
    verdict = "Failed" if report.exit_status == 1 else "Could not judge"
    return [Span(verdict, "bold red"), Span(f": {found}. "), Span(f"`me explain {code}` says more.", "dim")]


def across_targets(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """One diagnostic for a fault that is the same on several targets, with the targets in its message."""
    targets: dict[Diagnostic, list[str]] = {}
    for diagnostic in diagnostics:
        names = targets.setdefault(replace(diagnostic, data=_excuse_of(diagnostic)), [])
        if (target := diagnostic.data.get("target")) and target not in names:
            names.append(target)
    return [
        replace(found, message=f"{found.message} (on {listed(names)})") if names else found
        for found, names in targets.items()
    ]


def _across_files(diagnostics: Iterable[Diagnostic]) -> Iterator[Diagnostic]:
    """One diagnostic for many files that cannot be read for one reason, such as a setting of their editor."""
    groups: dict[object, list[Diagnostic]] = {}
    for index, found in enumerate(diagnostics):
        key: object = index
        if found.file and found.code in _UNREAD and _standing(found) == found.severity:
            key = found.code, found.severity, found.help, found.message.replace(found.file, "")
        groups.setdefault(key, []).append(found)
    for first, *others in groups.values():
        if len(others) < _MOST_ALIKE:
            yield from (first, *others)
        else:
            names = listed([found.file or "" for found in others], most=3)
            likewise = f"The same goes for {len(others):,} more files: {names}. `--format json` lists them all."
            yield replace(first, help="\n".join(filter(None, [first.help, likewise])))


def _excuse_of(diagnostic: Diagnostic) -> dict[str, object]:
    """A baseline has a line for each target, and they read as one."""
    if "baseline" in diagnostic.data:
        return {"baseline": {"file": diagnostic.data["baseline"]["file"]}}
    return {"waiver": diagnostic.data["waiver"]} if "waiver" in diagnostic.data else {}


def diagnostic_lines(diagnostic: Diagnostic) -> Iterator[Line]:
    style, place = _STYLES[diagnostic.severity], diagnostic._place
    yield [Span(f"{diagnostic.severity}[{diagnostic.code}]", style), Span(f": {diagnostic.message}", "bold")]
    margin = " " * len(str(diagnostic.line or 0))
    if baseline := diagnostic.data.get("baseline"):  # There may be hundreds, and none needs doing now.
        yield [Span(f"{margin} = known: ", "blue"), Span(f"it is in {baseline['file']}")]
        return
    if waiver := diagnostic.data.get("waiver"):
        until = f" until {waiver['expires']}" if waiver["expires"] else ""
        yield [Span(f"{margin}--> ", "blue"), Span(f"{waiver['file']}:{waiver['line']}")]
        yield [Span(f"{margin} = waived by {waiver['approver']}{until}: ", "blue"), Span(waiver["reason"])]
        return
    if place:
        position = "".join(f":{number}" for number in (place.line, place.column) if number)
        yield [Span(f"{margin}--> ", "blue"), Span(place.file + position)]
    if place and place.excerpt and place.column:
        before, marked, after = _split_excerpt(place)
        yield [Span(f"{margin} |", "blue")]
        yield [Span(f"{place.line} | ", "blue"), Span(before + marked + after)]
        yield [Span(f"{margin} | ", "blue"), Span(" " * width(before) + "^" * max(1, width(marked)), style)]
    for index, sentence in enumerate(diagnostic.help.split("\n") if diagnostic.help else ()):
        yield [Span(f"{margin} = help: " if index == 0 else f"{margin}         ", "blue"), Span(sentence)]


def _split_excerpt(place: Place) -> tuple[str, str, str]:
    """The line before, under and after the marker, cut short if it is very long, as minified JSON is."""
    text, start = place.excerpt or "", (place.column or 1) - 1
    end = start + min(place.length, _WIDEST_EXCERPT // 2)
    first = 0 if end <= _WIDEST_EXCERPT else max(0, start - _WIDEST_EXCERPT // 3)
    last = first + _WIDEST_EXCERPT
    parts = (
        ("…" if first > 0 else "") + text[first:start],
        text[start:end],
        text[end:last] + ("…" if last < len(text) else ""),
    )
    before, marked, after = (part.replace("\t", "    ") for part in parts)
    return before, marked, after
