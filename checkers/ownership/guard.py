"""`me own files`: judges all that a branch changes since its merge base."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from ...project.branch import Base, base_of, changes_since
from ...report.branch import BranchResult
from ...report.diagnostic import Diagnostic, InputError
from ...report.model import Report
from ...report.words import listed
from ...specs.manifest import MANIFEST, read_manifest
from ...specs.sectors import POLICY_FILES, Policy
from . import writes
from .checkout import INDEX, Checkout, State, policy_among
from .identity import Identity, claimants, identify
from .owners import Owners, index_of
from .rules import NO_BASE, UNRESTRICTED


def compared(checkout: Checkout, given: str | None, staged: bool, but: str | None = None) -> tuple[Base, State]:
    """The base, and what is held against it. The pre-commit framework names both for `--from-ref` and for a push."""
    start, end = (None, None) if given else map(os.getenv, ("PRE_COMMIT_FROM_REF", "PRE_COMMIT_TO_REF"))
    base = base_of(checkout.repository, given or start, NO_BASE, (start and end) or "HEAD", but)
    return base, checkout.repository.commit(end) if start and end else INDEX if staged else None


def guard(checkout: Checkout, declared: str | None, given: str | None, staged: bool, but: str | None = None) -> Report:
    base, state = compared(checkout, given, staged, but)
    # From the base, so that a branch cannot grant itself rights.
    at_tip = checkout.texts(base.tip, [*POLICY_FILES, MANIFEST], base.name) if base.tip else {}
    try:
        policy = policy_among(at_tip) or checkout.policy(state)
    except InputError as error:
        if at_tip.keys() <= {MANIFEST}:
            raise
        cure = f"It is read from `{base.name}`, so mend it there. That commit needs `--no-verify`."
        raise InputError(
            *(replace(d, help="\n".join(filter(None, (d.help, cure)))) for d in error.diagnostics)
        ) from None
    identity = identify(checkout.repository, policy, declared, base.trunks)
    if not (given or but) and base.name == f"origin/{identity.branch}" and claimants(policy, identity.branch or ""):
        # A clone of a sector's checkout takes that branch for the default, and would be compared with itself.
        return guard(checkout, declared, given, staged, but=base.name)
    changes = changes_since(checkout.repository, base, state == INDEX, state)

    diagnostics, proposed = [], None
    with _reported(diagnostics):
        proposed = policy_among(checkout.texts(state, POLICY_FILES)) if changes.keys() & POLICY_FILES else None
    diagnostics += _judged(checkout, policy, proposed, identity, changes)
    with _reported(diagnostics):
        if MANIFEST in changes or (MANIFEST in at_tip and changes.keys() & read_manifest(at_tip[MANIFEST]).keys()):
            from .frozen import drift

            diagnostics += drift(checkout, base, state, None if MANIFEST in changes else changes.keys())[0]
    sector = identity.sector and identity.sector.name
    return Report(tuple(diagnostics), (BranchResult(sector, identity.branch, base.name, len(changes)),))


@contextmanager
def _reported(diagnostics: list[Diagnostic]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        diagnostics += error.diagnostics


def _judged(
    checkout: Checkout, policy: Policy, proposed: Policy | None, identity: Identity, changes: Mapping[str, bool]
) -> Iterator[Diagnostic]:
    owners, writer, written = Owners(policy), identity.sector, set()
    mended = Owners(proposed) if proposed and not writer else None  # A person may be giving a path its owner.
    denials = index_of((glob, glob) for glob in (writer.denied if writer else ()))
    for path, is_deleted in changes.items():
        standing = owners.of(path)
        if standing.kind == "forbidden":
            yield from () if is_deleted else [writes.forbidden(checkout, path, standing)]
        elif writer and len(standing.owners) > 1:
            yield writes.ambiguous(checkout, path, standing)
        elif writer and standing.owners not in ((), (writer.name,)):
            yield writes.trespass(checkout, policy, path, standing, writer)
        elif writer and (glob := next(denials.find(path), None)):
            yield writes.denied(checkout, path, standing, writer, glob)
        elif standing.kind == "owned":
            written.update(standing.owners)
        elif standing.kind != "unowned":
            yield writes.anyones(checkout, path, standing)
        elif not (mended and mended.of(path).kind != "unowned"):
            yield writes.unowned(checkout, policy, path, standing)
    if not writer and changes:
        wrote = f", and this writes {listed(sorted(written))}" if written else ""
        message = f"any sector may be written on `{identity.branch}`{wrote}"
        yield UNRESTRICTED.at(None, message, data={"sectors": sorted(written)})
