"""What a run has learnt about each spec's faults, so that it can tell what is gone from what it did not look at.

From that come the unused waivers, what has changed since each baseline, and with `--write-baseline`, its new text.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...project.editing import Edit, changed, editing
from ...project.source import DiskSource, Source, absolute
from ...report.diagnostic import Diagnostic, Place
from ...report.findings import Findings
from ...report.words import nearest
from ...specs.baseline import Entry, Key, baseline_path, baseline_text, lines_of, read_baseline
from ...specs.catalog import is_spec_file
from ..rules import NOT_WRITTEN
from ..run import Run
from .faults import GROWTH, TOTAL, WAIVABLE, Fault, described, plain, shown
from .grants import Grant
from .review import Review
from .rules import IMPROVED, MENDED, UNUSED

_PACKAGE_PART = re.compile(r"package (main|total|subpackage .*)")
Figures = dict[Key, float | None]


@dataclass(frozen=True, slots=True)
class Sighting:
    """Evidence of one fault."""

    review: Review
    key: Key
    fault: Fault
    grants: Sequence[Grant]  # Those that name it, though they may have lapsed.
    note: Diagnostic | None = None  # One that waits for its line in the baseline.
    is_new_gap: bool = False  # The baseline is about to accept it, and the faults that it hides are not mended.


@dataclass(frozen=True, slots=True)
class Judged:
    """Evidence that nothing was left unjudged on one occasion."""

    review: Review
    on: str


@dataclass
class Ledger:
    """The evidence of one review, added up."""

    review: Review
    judged: set[str] = field(default_factory=set)
    met: set[Grant] = field(default_factory=set)
    unwaived: dict[Key, Fault] = field(default_factory=dict)  # The worst of each.
    waived: dict[Key, Fault] = field(default_factory=dict)
    to_record: dict[Diagnostic, Key] = field(default_factory=dict)
    has_new_gap: bool = False

    def add(self, sighting: Sighting) -> None:
        seen = self.waived if sighting.grants else self.unwaived
        if sighting.key not in seen or sighting.fault.is_past(seen[sighting.key].figure):
            seen[sighting.key] = sighting.fault
        self.met.update(sighting.grants)
        if sighting.note:
            self.to_record[sighting.note] = sighting.key
        self.has_new_gap |= sighting.is_new_gap

    def would_have_met(self, subject: tuple[str, ...], occasions: Iterable[str]) -> bool:
        """Whether a fault of this subject, on these occasions or with none on any, would have been found."""
        review = self.review
        if review.skipped_package and subject[:1] and _PACKAGE_PART.fullmatch(subject[0]):
            return False
        needed = set(map(plain, filter(None, occasions))) or set(map(plain, review.usual))
        return bool(needed) and needed <= self.judged and (review.named is None or subject in review.named)


def ledgers_of(findings: Findings) -> list[Ledger]:
    ledgers = {review: Ledger(review) for review in findings.evidence_of(Review)}
    for each in findings.evidence:
        if isinstance(each, Sighting):
            ledgers[each.review].add(each)
        elif isinstance(each, Judged) and not ledgers[each.review].has_new_gap:
            ledgers[each.review].judged.add(each.on)
    return list(ledgers.values())


def unused_waivers(findings: Findings, projects: Sequence[Path], has_base: bool) -> Iterator[Diagnostic]:
    """`projects` are those that were checked whole."""
    holders: dict[Place, list[tuple[Ledger, Grant]]] = {}  # Several specs may extend one, or apply one budget.
    for ledger in ledgers_of(findings):
        for grant in ledger.review.grants:
            holders.setdefault(grant.place, []).append((ledger, grant))
    whole = () if findings.is_unjudged else projects
    for held in holders.values():
        is_met = any(grant in ledger.met for ledger, grant in held)
        if not is_met and all(_is_conclusive(ledger, grant, whole, has_base) for ledger, grant in held):
            yield _unused(*held[0])


def _is_conclusive(ledger: Ledger, grant: Grant, whole: Sequence[Path], has_base: bool) -> bool:
    is_shared = grant.place.file != ledger.review.place.file  # Then a spec that was not checked may need it.
    if (is_shared and ledger.review.root not in whole) or (grant.rule == GROWTH and not has_base):
        return False
    return ledger.would_have_met(grant.subject, grant.only_on)


def _unused(ledger: Ledger, grant: Grant) -> Diagnostic:
    what = described(grant.rule, grant.subject, grant.measure, grant.waiver.level or "")
    has_others = len(grant.waiver.table.get("ceiling", ())) > 1
    advice = f"If the fault is mended, delete {'this figure' if has_others else 'the waiver'}."
    if fault := _likeliest(ledger, grant):
        advice = f"Did you mean `{_waiver_for(fault)}`?\n{advice}"
    data = {"rule": grant.rule, "measure": grant.measure or None}
    message = f"this waiver of {what} matches no fault"
    return UNUSED.at(grant.place, message, subjects=grant.subject, data=data, help=advice)


def _likeliest(ledger: Ledger, grant: Grant) -> Fault | None:
    """Of the faults that no waiver names, the one that this waiver was most likely meant for."""
    faults = list(ledger.unwaived.values())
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


def settled(run: Run, findings: Findings, projects: Sequence[Path]) -> Findings:
    """The same findings, and what became of each baseline. `projects` are those that were checked whole."""
    ledgers, news = ledgers_of(findings), Findings()
    roots = dict.fromkeys([*projects, *(each.review.root for each in ledgers if each.review.has_project)])
    if run.settings.write_baseline and not roots:
        message = "no baseline was written, because no contract, budget, layout or level was checked in a project"
        news.diagnostics.append(NOT_WRITTEN.at(None, message, help="It is kept in `specs`, which `me init` makes."))
    whole = () if findings.is_unjudged else projects
    recorded: dict[Diagnostic, Diagnostic] = {}
    for root in roots:
        own = [each for each in ledgers if each.review.root == root]
        with news.guard():
            entries = run.baseline(root)
            if run.settings.write_baseline:
                with editing(path := baseline_path(root), run.source.name(path)) as file:
                    notes, has_written = _write(run, own, root, file, root in whole)
                    recorded |= notes
                    if has_written:
                        from ..outputs import written

                        news.diagnostics.append(written(file.name))
            else:
                news.diagnostics += _progress(entries, _ratcheted(run.source, own, root, entries, root in whole))
    diagnostics = [recorded.get(found, found) for found in findings.diagnostics] if recorded else findings.diagnostics
    return replace(findings, diagnostics=[*diagnostics, *news.diagnostics])


def _ratcheted(
    source: Source, ledgers: Sequence[Ledger], root: Path, entries: Mapping[Key, Entry], is_whole: bool
) -> Figures:
    """Without the faults that are surely gone, and with the figures that are surely better."""
    figures = {key: entry.figure for key, entry in entries.items()}
    for ledger in ledgers:
        for key in [key for key in figures if key.spec == ledger.review.spec and key.rule in WAIVABLE]:
            if not ledger.would_have_met(key.subject, [key.target, key.agent]):
                continue
            if (fault := ledger.unwaived.get(key) or ledger.waived.get(key)) is None:
                del figures[key]
            elif not fault.is_past(figures[key]):
                figures[key] = fault.figure
    specs = {key.spec for key in figures if is_spec_file(Path(key.spec))} if is_whole else set()
    deleted = {spec for spec in specs if not source.exists(absolute(root, spec))}
    deleted -= {ledger.review.spec for ledger in ledgers}
    return {key: figure for key, figure in figures.items() if key.spec not in deleted}


def _progress(entries: Mapping[Key, Entry], today: Figures) -> Iterator[Diagnostic]:
    advice = "Run `me check --write-baseline` to keep it so."
    for key, entry in entries.items():
        if key in today and today[key] == entry.figure:
            continue
        what = described(key.rule, key.subject, key.measure, key.level)
        what += f" on {key.target}" if key.target else f" with {key.agent}" if key.agent else ""
        data = {"rule": key.rule, "measure": key.measure or None, "recorded": entry.figure}
        if key not in today:
            yield MENDED.at(entry.place, f"{what} is mended", subjects=key.subject, data=data, help=advice)
        else:
            message = f"{what} has gone from {shown(key.measure, entry.figure)} to {shown(key.measure, today[key])}"
            yield IMPROVED.at(entry.place, message, subjects=key.subject, data=data | {"now": today[key]}, help=advice)


def _write(
    run: Run, ledgers: Sequence[Ledger], root: Path, file: Edit, is_whole: bool
) -> tuple[dict[Diagnostic, Diagnostic], bool]:
    """Gives each waiting note with its line, and whether the file had to change."""
    path, disk = file.path, DiskSource(run.source.cwd)
    entries = read_baseline(disk, path)  # Not what the run read, under `--staged` or after another writer.
    figures = _ratcheted(run.source, ledgers, root, entries, is_whole)
    # A line that this run did not read may be for content that it has not seen either.
    seen = {key: entry.figure for key, entry in run.baseline(root).items()}
    figures |= {key: entry.figure for key, entry in entries.items() if (key, entry.figure) not in seen.items()}
    for ledger in ledgers:
        for key, fault in ledger.unwaived.items():
            if key.rule != GROWTH and (key not in figures or fault.is_past(figures[key])):
                figures[key] = fault.figure
    now = {key: entry.figure for key, entry in entries.items()}
    edits = {key for key, _ in seen.items() ^ now.items()}  # Under `--staged`, these may date from before the run.
    if not run.settings.staged and any(key in edits for key, _ in figures.items() ^ now.items()):
        raise changed(file.name)
    is_current = disk.exists(path) and figures == now
    if is_current:
        lines = {key: entry.place.line for key, entry in entries.items()}
    else:
        file.write(baseline_text(figures))
        lines = lines_of(figures)
    notes = {}
    for ledger in ledgers:
        for note, key in ledger.to_record.items():
            record = {**note.data["baseline"], "line": lines[key], "recorded": figures[key]}
            notes[note] = replace(note, data={**note.data, "baseline": record})
    return notes, not is_current
