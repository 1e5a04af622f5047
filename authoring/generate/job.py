"""A job is several patches that are published whole, or undone in reverse.

Its last patch has the job's id, and the earlier ones add `.1`, `.2` and so on. Those make the files that the last one
refers to, so a kill between two leaves the scene as it was.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, takewhile
from pathlib import Path

from ...project.editing import locked, writing
from ...project.source import relative
from ...report.diagnostic import InputError, Place
from ...report.model import Report
from ...specs.patch import Patch, patch_of_value
from ..agent.additions import remove_unused
from ..agent.patch import LOCK, applied, patch
from ..agent.receipts import Receipt, digest_of, receipt_of
from ..agent.workspace import Workspace
from ..rules import NO_RECEIPT, STALE
from .draft import Draft


def publish(
    workspace: Workspace,
    name: str,
    start: Callable[[], Draft],
    patches: Sequence[Patch],
    approve: Callable[[Draft, Draft], None] | None = None,
) -> tuple[Draft, Report]:
    """Stages them on the project as it now is, with other writers held off, and then writes. Raises `InputError`."""
    landed, begun = dict[str, Report](), dict[Path, bytes]()
    try:
        with writing(LOCK), locked(workspace.root / LOCK):
            before = after = start()
            for id, given in zip(_new_ids(workspace, name, len(patches)), patches, strict=True):
                after = after.then(replace(given, id=id))
            if approve:
                approve(before, after)
            for verdict in after.verdicts:
                begun = dict(verdict.proposal.added)
                landed[verdict.given.id] = applied(workspace, verdict)
    except InputError as error:
        left = {path: digest_of(data) or "" for path, data in begun.items() if path.exists()}
        if left:  # A patch writes the files that it brings before it lands.
            remove_unused(workspace, {relative(workspace.root, path): digest for path, digest in left.items()})
        undone = _undone(workspace, list(landed))
        raise InputError(
            *error.diagnostics, *(each for each in undone.diagnostics if each.severity == "error")
        ) from error
    return after, joined(list(landed.values()))


def _new_ids(workspace: Workspace, name: str, amount: int) -> list[str]:
    """An id that has landed before, and was perhaps undone, would only get its first receipt."""
    names = chain([name], (f"{name}-{n}" for n in count(2)))
    job = next(each for each in names if not _receipts(workspace, each))
    return [*(f"{job}.{n}" for n in range(1, amount)), job]


def _receipts(workspace: Workspace, job: str) -> list[Receipt]:
    earlier = takewhile(bool, (receipt_of(workspace.root, f"{job}.{n}") for n in count(1)))
    return [each for each in (*earlier, receipt_of(workspace.root, job)) if each]


def undo(workspace: Workspace, job: str) -> Report:
    """Nothing is undone if a file that the job made has changed since. Raises `InputError`."""
    if not (receipts := _receipts(workspace, job)):
        raise NO_RECEIPT.error(None, f"no job has landed here under the id `{job[:80]}`", subjects=[job[:80]])
    for each in receipts:
        if each.id != job and not receipt_of(workspace.root, f"undo-{each.id}"):
            path = workspace.inside(each.file, folder=workspace.root)
            if digest_of(workspace.read(path)) != each.written:
                name = workspace.source().name(path)
                advice = f"Restore it, or keep it and take back only the nodes, with `me patch --undo {job}`."
                message = f"`{job}` cannot be undone, because {name} has changed since"
                raise STALE.error(Place(name), message, subjects=[name], help=advice)
    return _undone(workspace, [each.id for each in receipts])


def _undone(workspace: Workspace, ids: Sequence[str]) -> Report:
    def reports() -> Iterator[Report]:
        for id in reversed(ids):
            yield (report := patch(workspace, patch_of_value({"id": f"undo-{id}", "undo": id})))
            if not report.ok:  # What it still refers to must stay.
                return

    return joined(list(reports()))


def joined(reports: Sequence[Report]) -> Report:
    diagnostics = dict.fromkeys(each for report in reports for each in report.diagnostics)
    return Report(tuple(diagnostics), tuple(each for report in reports for each in report.results))
