"""`patch`: a change lands whole, or not at all."""

import json
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ...checkers.ownership.checkout import checkout_around, policy_among
from ...checkers.ownership.comparison import compared
from ...checkers.ownership.guard.changes import write_faults
from ...checkers.ownership.guard.frozen import manifest_in
from ...checkers.ownership.identity import identify
from ...checkers.ownership.rules import NO_POLICY
from ...checkers.specs import policy_files
from ...project.editing import locked
from ...project.rules import CANNOT_WRITE
from ...project.source import absolute, encoding_of
from ...project.unified_diff import unified_diff
from ...report.agent import PatchResult, TargetCost
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.mir import KeyChange, NodeChange
from ...report.model import Report
from ...report.words import counted
from ...specs.patch import Patch
from ...specs.sectors import POLICY_FILES
from ..rules import ALREADY_FAILING, FROZEN, NOT_GRANTED, REUSED_ID
from .additions import remove_unused
from .checking import badness_by_fault, check_before_and_after, worsened
from .document import Document
from .proposal import Proposal, proposed
from .receipts import Receipt, digest_of, land, receipt_of, reverse_of
from .spec_document import SpecDocument
from .workspace import DocumentCheck, Workspace

LOCK = ".magicengine.lock"
_LIMITS_NOTHING_ELSE = ("layout", "level", "gate", "sectors")
_MEND_FIRST = "This was so before the patch, and no patch can be judged until it is mended."


def patch(workspace: Workspace, given: Patch, dry_run: bool = False) -> Report:
    """One writer at a time in a project, because two patches that each fit a total might not fit it together."""
    refused = PatchResult(given.id, given.file, "refused", undoes=given.undo)
    try:
        with nullcontext() if dry_run else locked(workspace.root / LOCK):
            if given.undo and (undone := receipt_of(workspace.root, given.undo)):
                refused = replace(refused, file=workspace.source().name(workspace.root / undone.file))
            return _first_receipt(workspace, given) or _attempt(workspace, given, dry_run)
    except InputError as error:
        return Report(error.diagnostics, (refused,))
    except OSError as error:
        return Report((CANNOT_WRITE.at(Place(LOCK), f"cannot lock the project: {error.strerror}"),), (refused,))


def _first_receipt(workspace: Workspace, given: Patch) -> Report | None:
    if (receipt := receipt_of(workspace.root, given.id)) is None:
        return None
    # The same words, sent from another folder, mean another file.
    if receipt.digest != given.digest or (given.file and workspace.inside(given.file) != workspace.root / receipt.file):
        message = f"a different patch to {receipt.file} has landed as `{given.id}`"
        raise REUSED_ID.error(given.table.place("id"), message, subjects=[given.id], help="Give this one a new id.")
    return Report(results=(_revived(receipt.result),))


def _revived(stored: Mapping[str, Any]) -> PatchResult:
    changes = (
        NodeChange(**{**each, "keys": tuple(KeyChange(**key) for key in each["keys"])}) for each in stored["changes"]
    )
    cost = tuple(TargetCost(**each) for each in stored["cost"])
    return replace(
        PatchResult(**stored), repeated=True, changes=tuple(changes), cost=cost, added=tuple(stored.get("added", ()))
    )


def _attempt(workspace: Workspace, given: Patch, dry_run: bool) -> Report:
    verdict = judged(workspace, given, proposed(workspace, given))
    return verdict.report if dry_run or not verdict.report.ok else applied(workspace, verdict)


@dataclass(frozen=True)
class Verdict:
    given: Patch
    proposal: Proposal
    report: Report  # As a dry run gives it.
    standing: Mapping[str, float]  # The faults that there were before.


def judged(workspace: Workspace, given: Patch, proposal: Proposal) -> Verdict:
    """Raises `InputError` if the patch may not even be tried."""
    old, new, added = proposal.old, proposal.new, proposal.added
    remarks = [*sector_faults(workspace, old.path, *added), *_ungranted(workspace, given, proposal), *proposal.remarks]
    if any(each.severity == "error" for each in remarks):
        raise InputError(*remarks)
    before, after = check_before_and_after(workspace, old, new, added)
    known = badness_by_fault(before.diagnostics, workspace.cwd, workspace.root)
    result = replace(_result(given, proposal, before, after), added=tuple(map(workspace.source().name, added)))
    if errors := _objections(workspace, proposal, known, before, after):
        report = Report(tuple(_with_edit(error, given) for error in errors), (replace(result, hashes=None),))
    else:
        report = Report((*remarks, *_remarks(new.name, before, after)), (replace(result, status="would-apply"),))
    return Verdict(given, proposal, report, known)


def applied(workspace: Workspace, verdict: Verdict) -> Report:
    """Writes a patch that was accepted. Its caller has held `LOCK` since before the judgement."""
    given, proposal = verdict.given, verdict.proposal
    old, new, added = proposal.old, proposal.new, proposal.added
    result = replace(verdict.report.results_of(PatchResult)[0], status="applied")
    receipt = Receipt(
        id=given.id,
        digest=given.digest,
        file=old.path.relative_to(workspace.root).as_posix(),
        sector=workspace.sector,
        held=sorted(workspace.grants),
        grants=sorted({each.grant for each in proposal.loosenings}),
        before={id: old.saved(id) for id in proposal.ids},
        hashes=result.hashes or {},
        written=digest_of(new.data),
        reverse=reverse_of(old.data, new.data),
        standing=verdict.standing,
        result=json.loads(json.dumps(asdict(result))),
        added={path.relative_to(workspace.root).as_posix(): digest_of(data) or "" for path, data in added.items()},
    )
    land(workspace.root, old.path, old.name, new.data, receipt, added)
    if given.undo and (undone := receipt_of(workspace.root, given.undo)) and undone.added:
        remove_unused(workspace, undone.added)
    workspace.remember(new)
    return replace(verdict.report, results=(result,))


def _ungranted(workspace: Workspace, given: Patch, proposal: Proposal) -> list[Diagnostic]:
    places = {edit.id: edit.place() for edit in given.edits}
    return [
        NOT_GRANTED.at(
            places.get(id) or given.table.place("id"),
            f"the patch {what}, which needs the `{grant}` grant",
            subjects=[id],
            data={"grant": grant},
            help="Change the content to fit, or ask a person to change the rule.",
        )
        for grant, id, what in proposal.loosenings
        if grant not in workspace.grants
    ]


def _objections(
    workspace: Workspace, proposal: Proposal, known: Mapping[str, float], before: DocumentCheck, after: DocumentCheck
) -> list[Diagnostic]:
    allowed = {**known, **{key: max(worst, known.get(key, worst)) for key, worst in proposal.tolerated.items()}}
    if errors := worsened(after.diagnostics, allowed, workspace.cwd, workspace.root):
        return errors
    # While some rules do not run, nothing shows that a patch keeps them. Only a step toward mending that is safe.
    then = [each for each in before.diagnostics if _stops_rules(workspace, proposal.old, each)]
    now = [each for each in after.diagnostics if _stops_rules(workspace, proposal.old, each)]
    if len(now) < len(then):
        return []
    unexcused = worsened(now, proposal.tolerated, workspace.cwd, workspace.root)
    return [replace(each, help=_joined(each.help, _MEND_FIRST)) for each in unexcused]


def _stops_rules(workspace: Workspace, document: Document, fault: Diagnostic) -> bool:
    """It is in the file itself, or in a spec that may hold limits for it."""
    if not (fault._unjudged and fault.file):
        return False
    if fault.file == document.name:
        return True
    if not fault.code.startswith("spec/"):
        return False
    with suppress(InputError):
        other = workspace.document(absolute(workspace.cwd, fault.file))
        return isinstance(other, SpecDocument) and other.table["kind"] not in _LIMITS_NOTHING_ELSE
    return True


def _joined(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))


def _with_edit(error: Diagnostic, given: Patch) -> Diagnostic:
    """Says which edit it is about, where one is of a node that it names."""
    named = (n for n, edit in enumerate(given.edits) if edit.id.rpartition("/")[2] in error.subjects)
    return error if (index := next(named, None)) is None else replace(error, data={**error.data, "edit": index})


def _remarks(name: str, before: DocumentCheck, after: DocumentCheck) -> list[Diagnostic]:
    seen = {(each.code, each.subjects) for each in before.diagnostics}
    remarks = [
        each for each in after.diagnostics if each.severity == "warning" and (each.code, each.subjects) not in seen
    ]
    if errors := [each for each in after.diagnostics if each.severity == "error"]:
        message = f"{counted(len(errors), 'earlier fault')} would remain, and none is made worse: {errors[0].message}"
        remarks.append(ALREADY_FAILING.at(Place(name), message, data={"codes": sorted({e.code for e in errors})}))
    return remarks


def _result(given: Patch, proposal: Proposal, before: DocumentCheck, after: DocumentCheck) -> PatchResult:
    old, new = proposal.old, proposal.new
    return PatchResult(
        id=given.id,
        file=old.name,
        status="refused",
        undoes=given.undo,
        changes=tuple(old.change(new, id) for id in proposal.ids),
        cost=tuple(TargetCost(t, before.costs.get(t), after.costs.get(t)) for t in {**before.costs, **after.costs}),
        hashes={id: new.hash(id) for id in proposal.ids},
        diff=unified_diff(old.name, _as_git_reads(old), _as_git_reads(new)),
    )


def _as_git_reads(document: Document) -> str:
    """To git, a byte-order mark is part of the first line."""
    mark, encoding = encoding_of(document.data or b"")
    return mark.decode() + document.text if encoding == "utf-8" else document.text


def sector_faults(workspace: Workspace, *paths: Path) -> list[Diagnostic]:
    """Holds a write to its writer's sector, by the rules that the commit hook will apply to it."""
    if not policy_files(workspace.source(), workspace.root):
        if workspace.sector:
            message = f"the sector `{workspace.sector}` was named, and there is no {POLICY_FILES[0]}"
            raise NO_POLICY.error(None, message, help="Draft one with `me own init`, or name no sector.")
        return []
    checkout = checkout_around(workspace.cwd)
    base, _, policy, _ = compared(checkout, None, False)
    policy = policy or policy_among(checkout.texts(None, POLICY_FILES)) or checkout.policy()
    identity = identify(checkout.repository, policy, workspace.sector, base.trunks)
    names = [path.relative_to(checkout.repository.root).as_posix() for path in paths]
    found = [each for each in write_faults(checkout, policy, base, identity, None, names) if each.severity != "note"]
    for name, frozen in manifest_in(checkout, None).items():
        if name in names:
            message = f"{name} is frozen at version {frozen.version}"
            found.append(FROZEN.at(checkout.place(name), message, subjects=[name]))
    return found
