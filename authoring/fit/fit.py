"""`me fit`: from the paths that it is given to the files that it writes, and its report."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...checkers.content.files import matcher
from ...checkers.content.unmeasured import covered_in
from ...checkers.contracts.on_target import Held
from ...checkers.outputs import written
from ...checkers.run import Run
from ...project.source import relative
from ...report.diagnostic import Diagnostic, Place
from ...report.findings import Findings
from ...report.fits import FitResult
from ...report.model import Report
from ...report.words import counted, decimal, listed
from .content import Content
from .draft import Checked, Draft, checked
from .lighten import LIGHTENED
from .output import RECORD, check_folder, write_folder, write_in_place
from .previews import previews_of
from .restructure import JOINED
from .rules import CONVERTED, COUNTED_TWICE, NO_FIT, NO_LIMITS, PROPOSED
from .search import Search
from .stage import Progress, Workshop

DEFAULT_MAX_ERROR = 0.04
_OF_OTHER_CHECKS = ("layout", "level", "repair", "own", "gate")  # The first parts of their rules' codes.


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path] = ()
    output: Path | None = None
    write: bool = False
    max_error: float = DEFAULT_MAX_ERROR
    progress: Progress | None = None


def fit_content(run: Run, request: Request) -> Report:
    """Raises `InputError` if the output's folder is refused."""
    earlier = [request.output] if request.output and (request.output / RECORD).is_file() else []
    if request.output:
        check_folder(run.source, request.output, request.paths)
    start = checked(run, request.paths, Draft(removed=frozenset(earlier)))
    named = [path for path in request.paths if not _is_spec(start, path)]
    before = Content(start, named)
    if faults := _why_not_started(start, before):
        return Report(tuple(dict.fromkeys(faults)))
    if request.output:
        check_folder(run.source, request.output, before.holders)
    shop = Workshop(run.jobs, request.max_error, request.write, request.progress)
    search = Search(run, request.paths, named, shop, start)
    search.through_stages()
    after = Content(search.now, named)

    findings = Findings(list(_bearing_on_fit(start, search.now)))
    findings.results += [each for each in search.now.findings.results if each.kind in ("contract", "budget")]
    failing = ("error", "warning") if run.settings.strict else ("error",)
    outputs: dict[Path, Path] = {}
    if any(found.severity in failing and not _was_unread(found, start) for found in findings.diagnostics):
        findings.diagnostics.append(_no_fit(findings.diagnostics, request))
    else:
        with findings.guard():
            outputs = _write(search, request, after, findings)
    results = list(_results(search, before, after, outputs))
    findings.results += results
    return replace(run.report_of(findings), _previews=partial(previews_of, shop, results, before, after))


def _is_spec(start: Checked, path: Path) -> bool:
    """Naming a contract, or the folder of specs, names all of its content."""
    return not any(file == path or path in file.parents for file in covered_in(start.findings))


def _why_not_started(start: Checked, content: Content) -> list[Diagnostic]:
    """A damaged file still has a size. Without the rest, there are no figures to fit."""
    errors = [found for found in _bearing_on_fit(start, start) if found.severity == "error"]
    covered = covered_in(start.findings)
    if content.items and None not in covered.values():
        return [found for found in errors if found._unjudged and "at_least" not in found.data]
    advice = "Name a contract with `--contract`, or run `me init` to write one."
    return errors or [NO_LIMITS.at(None, "no contract or budget covers any content here", help=advice)]


def _bearing_on_fit(start: Checked, now: Checked) -> Iterator[Diagnostic]:
    """What other checks find matters only if a change has caused it."""
    known = {(found.code, found.subjects) for found in start.findings.diagnostics}
    for found in now.findings.diagnostics:
        if found.code.partition("/")[0] not in _OF_OTHER_CHECKS or (found.code, found.subjects) not in known:
            yield found


def _was_unread(found: Diagnostic, start: Checked) -> bool:
    """Such a file is copied as it is, and its error stays in the report."""
    return "at_least" in found.data and found in start.findings.diagnostics


def _no_fit(left: Sequence[Diagnostic], request: Request) -> Diagnostic:
    resources = list(
        {each.data["resource"]: None for each in left if each.severity == "error" and "resource" in each.data}
    )
    advice = []
    if others := [f"`{name}`" for name in resources if name not in (*LIGHTENED, *JOINED)]:
        advice.append(f"No change lowers {listed(others, 'or')}.")
    if request.write:
        advice.append("`--write` changes only import settings. With `-o`, models and images can change too.")
    if set(resources) & set(LIGHTENED):
        advice.append("A higher `--max-error` allows coarser changes.")
    if "size" in resources and not request.write:
        advice.append("If the game can load meshopt, Draco or WebP, list those under the contract's `extensions`.")
    bound = f"{decimal(100 * request.max_error)}%"
    return NO_FIT.at(
        None,
        f"nothing fits with an error of at most {bound} for each change, so nothing was written",
        data={"resources": resources, "max_error": request.max_error},
        help="\n".join(advice) or None,
    )


def _write(search: Search, request: Request, after: Content, findings: Findings) -> dict[Path, Path]:
    """Gives where each file went, and adds the notes that say so."""
    draft, run, source = search.now.draft, search.run, search.run.source
    if request.write:
        write_in_place(source, search.replaced, draft.files)
        findings.diagnostics += [written(source.name(path)) for path in sorted(draft.files)]
        return {}
    if not request.output:
        if draft.files:
            advice = "Add `-o FOLDER` to write the files, and `--report fit.html` to see each before and after."
            findings.diagnostics.append(
                PROPOSED.at(None, "it fits with these changes, and nothing was written", help=advice)
            )
        return {}
    files = sorted({file for path in filter(after.is_named, after.items) for file in after.behind(path)})
    root = run.project or source.cwd
    if not all(file.is_relative_to(root) for file in files):
        root = Path(os.path.commonpath([file.parent for file in files]))
    write_folder(after.source, request.output, {relative(root, file): file for file in files}, run.settings.force)
    note = written(source.name(request.output))
    findings.diagnostics.append(replace(note, message=f"wrote {counted(len(files), 'file')} to {note.subjects[0]}"))
    if names := [source.name(path) for path in draft.converted]:
        message = f"{listed(names, most=3)} became GLB, so whatever names the old format must be corrected"
        findings.diagnostics.append(CONVERTED.at(Place(names[0]), message, subjects=names))
    outputs = {file: request.output / relative(root, file) for file in files}
    findings.diagnostics += _counted_twice(search, request.output, outputs.values())
    return outputs


def _counted_twice(search: Search, folder: Path, files: Collection[Path]) -> Iterator[Diagnostic]:
    for content in {id(each.content): each.content for each in search.now.findings.evidence_of(Held)}.values():
        contract, root = content.contract, content.scope.root
        covers, excludes = matcher(root, [*contract.all_content, *contract.discover]), matcher(root, contract.exclude)
        if any(covers(file) and not excludes(file) for file in files):
            message = (
                f"{contract.name} also covers {search.run.source.name(folder)}, so `me check` will count both copies"
            )
            advice = f'Add "{relative(root, folder)}/**" to its `exclude`, or write outside the project.'
            yield COUNTED_TWICE.at(contract.place, message, help=advice)


def _results(search: Search, before: Content, after: Content, outputs: Mapping[Path, Path]) -> Iterator[FitResult]:
    kept = {path: why for path, why in search.shop.kept.items() if before.is_named(path) or path in search.changes}
    for path in dict.fromkeys([*filter(before.is_named, before.items), *search.changes, *kept]):
        changes, output = tuple(search.changes.get(path, ())), outputs.get(after.file_of(path))
        figures = before.figures(path)
        yield FitResult(
            file=before.name(path),
            status="changed" if changes else "kept" if path in kept else "unchanged",
            before=figures,
            after=after.figures(path) if path in after.holders else dict.fromkeys(figures, 0),
            changes=changes,
            error=search.errors.get(path, max((change.error for change in changes), default=0.0)),
            output=output and before.name(output),
            reason=kept.get(path),
        )
