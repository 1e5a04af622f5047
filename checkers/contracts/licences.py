"""Where shipped files came from, and whether a contract allows their licences."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...assets.formats import format_of
from ...project.recordings import is_frozen
from ...project.source import Source
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.findings import Findings
from ...report.words import listed
from ...scene.sound.recordings import sha256_of
from ...specs.catalog import is_built_in_file
from ...specs.contract import Contract, Licences, read_contract
from ...specs.licences import LicenceError, canonical, is_allowed
from ...specs.provenance import Provenance, read_provenance
from ...specs.recording import read_recording
from ...specs.rules import INVALID
from ..content.files import matcher, tree_order
from ..run import Run
from .rules import LICENCE_NOT_ALLOWED, LICENCE_UNKNOWN
from .shipping import MOST_SUBJECTS

_WORKS = ("model", "image", "sound", "font", "video", "animation", "archive")


def is_work(path: Path) -> bool:
    """Whether it needs a licence. A scene only arranges works, and a buffer is part of its model."""
    format = format_of(path)
    return bool(format and format.kind in _WORKS)


def origin_of(source: Source, path: Path) -> Provenance | None:
    """By a vault's provenance, or the record of a frozen recording. Raises `InputError`."""
    if not is_frozen(source, path):
        return read_provenance(source, path)
    record = read_recording(source, path)
    stated, changes = record.provenance, ("mended",) if record.original else ()
    return Provenance(path.stem, stated.licence, stated.source, "", record.sha256, changes)


def allowed_licences(run: Run) -> list[set[str]]:
    """Those of the contract that was named, or else of each of the project's. Empty if any licence will do.

    A contract's own faults are for `me check` to report.
    """
    with suppress(InputError, LicenceError):
        if named := run.settings.contract:
            specs = [run.catalog.find("contract", named, run.names_root(run.project), run.source.cwd)]
        else:
            specs = run.project_specs(run.project)[0] if run.project else []
        stated = [read_contract(spec).licences for spec in specs if spec.kind == "contract"]
        if all(stated):
            return [{canonical(word.text) for word in each.allow} for each in stated if each]
    return []


def is_under(licence: str, allowed: Iterable[set[str]]) -> bool:
    """Whether one of these sets of licences allows it."""
    try:
        return any(is_allowed(canonical(licence), each) for each in allowed)
    except LicenceError:
        return False


def check_licences(run: Run, contract: Contract, root: Path, files: Iterable[Path]) -> Findings:
    assert contract.licences
    allowed, findings = _allowed(contract.licences)
    if findings.diagnostics:
        return findings
    is_own, unknown = matcher(root, contract.licences.own), list[str]()
    for path in sorted(set(files), key=tree_order):
        with findings.guard():
            if origin := origin_of(run.source, path):
                findings.diagnostics += filter(None, [_fault(run.source, contract, allowed, path, origin)])
            elif is_work(path) and not (is_own(path) or is_built_in_file(path)):
                unknown.append(run.source.name(path))
    if unknown:
        advice = "Take others' work from a vault with `me vault use`. List your own under `own`, in `licences`."
        message, data = f"no licence is known for {listed(unknown, most=3)}", {"files": len(unknown)}
        found = LICENCE_UNKNOWN.at(Place(unknown[0]), message, subjects=unknown[:MOST_SUBJECTS], data=data, help=advice)
        findings.diagnostics.append(found)
    return findings


def _allowed(licences: Licences) -> tuple[list[str], Findings]:
    allowed, findings = [], Findings()
    for word in licences.allow:
        try:
            allowed.append(canonical(word.text))
        except LicenceError as error:
            findings.diagnostics.append(INVALID.at(word.place, f"this licence {error}", help=error.help))
            continue
        if not {"AND", "OR"}.isdisjoint(allowed[-1].split()):
            findings.diagnostics.append(INVALID.at(word.place, "this is several licences", help="List each alone."))
    return allowed, findings


def _fault(source: Source, contract: Contract, allowed: list[str], path: Path, origin: Provenance) -> Diagnostic | None:
    name = source.name(path)
    if is_work(path) and sha256_of(source, path) != origin.sha256:
        message = f"{name} has changed since its licence was recorded, so that may not be its licence now"
        advice = "Add it to the vault as it is now, and take it again with `me vault use --force`."
        return LICENCE_UNKNOWN.at(Place(name), message, subjects=[name], data={"files": 1}, help=advice)
    try:
        licence = canonical(origin.licence)
    except LicenceError as error:
        message = f"the licence of {name} {error}"
        return LICENCE_UNKNOWN.at(Place(name), message, subjects=[name], data={"files": 1}, help=error.help)
    if is_allowed(licence, allowed):
        return None
    message = f"{name} is under {licence}, which {contract.name} does not allow"
    advice = f"It allows {listed(allowed) or 'only your own work'}."
    return LICENCE_NOT_ALLOWED.at(Place(name), message, subjects=[name], data={"licence": licence}, help=advice)
