"""`me fit`: from the paths that it is given to the files that it writes, and its report."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ...checkers.content.files import matcher
from ...checkers.content.unmeasured import covered_in
from ...checkers.contracts.on_target import Held
from ...checkers.outputs import written
from ...checkers.run import Run
from ...project.root import project_around
from ...project.source import relative
from ...project.vault import provenance_of
from ...report.diagnostic import Diagnostic, Place
from ...report.findings import Findings
from ...report.fits import FitResult
from ...report.model import Report
from ...report.words import counted, listed
from ...scene.formats import is_scene
from .content import Content
from .draft import Checked, CopySource, Draft, checked
from .no_fit import no_fit
from .output import RECORD, check_folder, write_folder, write_in_place
from .previews import previews_of
from .rules import CONVERTED, COUNTED_TWICE, EARLIER_FIT, NO_LIMITS, PROPOSED
from .search import Search, is_of_unread_file
from .stage import Progress, Workshop, why_unread

DEFAULT_MAX_ERROR = 0.04


@dataclass(frozen=True)
class Request:
    paths: Sequence[Path] = ()
    output: Path | None = None
    write: bool = False
    max_error: float = DEFAULT_MAX_ERROR
    progress: Progress | None = None


def fit_content(run: Run, request: Request) -> Report:
    """Raises `InputError` if the output's folder is refused."""
    on_disk, copy = run.source, CopySource(run.source)
    if request.output:
        check_folder(on_disk, request.output, request.paths, run.settings.force)
    if not request.write:
        run = replace(run, source=copy)
    start = checked(run, request.paths, Draft())
    named = [path for path in request.paths if not _is_spec(start, path)]
    before = Content(start, named)
    passed_over = list(_passed_over(before, (each for each in copy.earlier_fits if each != request.output)))
    if faults := _why_not_started(start, before):
        return Report(tuple(dict.fromkeys([*faults, *passed_over])))
    if request.output:
        check_folder(on_disk, request.output, before.holders, run.settings.force)
    shop = Workshop(run.jobs, request.max_error, request.write, request.progress)
    search = Search(run, request.paths, named, shop, start)
    search.through_stages()
    after = Content(search.now, named)
    findings = Findings([*search.diagnostics(), *passed_over])
    findings.results += [each for each in search.now.findings.results if each.kind in ("contract", "budget")]
    outputs: dict[Path, Path] = {}
    if search.faults:
        findings.diagnostics.append(no_fit(search))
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
    """A file that cannot be read can still be copied. Without a spec or a scene, it is not known what to fit."""
    errors = [found for found in start.findings.diagnostics if found.severity == "error"]
    if content.items:
        if any(map(is_scene, content.unread)):
            return errors
        return [found for found in errors if found._unjudged and not is_of_unread_file(found)]
    advice = "Name a contract with `--contract`, or run `me init` to write one."
    return errors or [NO_LIMITS.at(None, "no contract or budget covers any content here", help=advice)]


def _passed_over(content: Content, folders: Iterable[Path]) -> Iterator[Diagnostic]:
    unused = [folder for folder in folders if not any(folder in path.parents for path in content.items)]
    for name in sorted(map(content.name, unused)):
        advice = f"If its files are sources now, delete {name}/{RECORD}."
        yield EARLIER_FIT.at(Place(name), f"{name} was passed over, because an earlier fit wrote it", help=advice)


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
    files = sorted(
        {file for path in filter(after.is_named, [*after.items, *after.unread]) for file in after.behind(path)}
    )
    projects = (project_around(source, path) for path in request.paths)
    root = run.project or next(filter(None, projects), source.cwd)
    if not all(file.is_relative_to(root) for file in files):
        root = Path(os.path.commonpath([file.parent for file in files]))
    folders = {folder for file in files for folder in file.parents if root in folder.parents}
    files = sorted({*files, *(sidecar for path in (*files, *folders) for sidecar in after.sidecars(path))})
    files += list(filter(after.source.is_file, map(provenance_of, files)))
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
        of_sounds = (glob for entry in contract.sounds for glob in entry.content)
        globs = [*contract.all_content, *contract.discover, *of_sounds]
        covers, excludes = matcher(root, globs), matcher(root, contract.exclude)
        if any(covers(file) and not excludes(file) for file in files):
            message = (
                f"{contract.name} also covers {search.run.source.name(folder)}, so `me check` will count both copies"
            )
            advice = f'Add "{relative(root, folder)}/**" to its `exclude`, or write outside the project.'
            yield COUNTED_TWICE.at(contract.place, message, help=advice)


def _results(search: Search, before: Content, after: Content, outputs: Mapping[Path, Path]) -> Iterator[FitResult]:
    damaged = {path: why_unread(before, path) for path, items in before.items.items() if items[0].asset.is_unread}
    reasons = {path: why for path, why in damaged.items() if why} | search.shop.kept
    kept = {path: why for path, why in reasons.items() if before.is_named(path) or path in search.changes}
    for path in dict.fromkeys([*filter(before.is_named, before.items), *search.changes, *kept]):
        changes, output = tuple(search.changes.get(path, ())), outputs.get(after.file_of(path))
        figures = before.figures(path)
        yield FitResult(
            file=before.name(path),
            status="changed" if changes else "kept" if path in kept else "unchanged",
            before=figures,
            after=after.figures(path) if path in after.holders else dict.fromkeys(figures, 0),
            changes=changes,
            error=max([search.errors.get(path, 0.0), *(change.error for change in changes)]),
            output=output and before.name(output),
            reason=kept.get(path),
        )
    for path in filter(before.is_named, before.unread):
        output = outputs.get(path)
        yield FitResult(
            file=before.name(path),
            status="kept",
            before={},
            after={},
            changes=(),
            error=0.0,
            output=output and before.name(output),
            reason=why_unread(before, path),
        )
