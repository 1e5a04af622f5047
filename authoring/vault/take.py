"""`me vault use`: copies entries into the project, fitted to its limits. Nothing is written that does not fit."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ...checkers.contracts.licences import allowed_licences, is_under
from ...checkers.contracts.rules import LICENCE_NOT_ALLOWED
from ...checkers.run import Lent, Run
from ...project.root import SPECS
from ...project.source import OverlaySource, absolute
from ...project.vault import PROVENANCE, Vault, file_name
from ...report.diagnostic import Diagnostic, InputError, Place
from ...report.findings import Findings
from ...report.fits import FitResult
from ...report.vault import CopyResult
from ...report.words import counted, excess, listed
from ...specs.measures import MEASURES
from ...specs.quantities import QuantityError
from ...specs.vault import COSTS, FITTED, Entry, Lod, entry_named
from ..fit.fit import DEFAULT_MAX_ERROR, Request, fit_content
from ..fit.no_fit import SEE_LOSS
from ..fit.rules import NO_LIMITS
from .models import cost_of
from .rules import NOT_TAKEN
from .store import content_of
from .use import COPIES, FEATURES, copy_of, with_provenance, write_copy

_SPEC_SUFFIXES = (".yaml", ".yml", ".json")


@dataclass(frozen=True)
class Wanted:
    folder: Path | None = None
    limits: Mapping[str, int | str] = field(default_factory=dict)  # By measure, as a contract's `each` would have them.
    max_error: float = DEFAULT_MAX_ERROR
    lod: int = 0
    collider: bool = False
    as_is: bool = False


def take(run: Run, vault: Vault, names: Sequence[str], wanted: Wanted) -> Findings:
    if wanted.as_is and (wanted.limits or run.settings.contract):
        return Findings([NOT_TAKEN.at(None, "`--as-is` excludes `--max` and `--contract`")])
    findings = Findings()
    with run.closing_jobs():
        for name in dict.fromkeys(names):
            with findings.guard():
                files, result = taken(run, vault, entry_named(vault, name), wanted)
                write_copy(vault, files, run.settings.force)
                findings.results.append(result)
    return findings


def taken(run: Run, vault: Vault, entry: Entry, wanted: Wanted) -> tuple[dict[Path, bytes], CopyResult]:
    """The files to write. Raises `InputError`."""
    lod = _lod(entry, wanted.lod)
    if entry.kind not in FITTED:
        _require_within(entry, wanted.limits)
    files, copy = (
        _feature(run, vault, entry, wanted) if entry.kind == "feature" else _file(run, vault, entry, wanted, lod)
    )
    allowed = [] if wanted.as_is or entry.kind == "grammar" else allowed_licences(run)  # A grammar does not ship.
    if allowed and not is_under(entry.licence, allowed):
        message, data = f"{copy.file} is under {entry.licence}, which no contract allows", {"licence": entry.licence}
        raise _refusal(copy.file, [LICENCE_NOT_ALLOWED.at(Place(copy.file), message, subjects=[copy.file], data=data)])
    return files, copy


def _file(
    run: Run, vault: Vault, entry: Entry, wanted: Wanted, lod: Lod | None
) -> tuple[dict[Path, bytes], CopyResult]:
    is_spec = entry.files["main"].endswith(_SPEC_SUFFIXES)
    folder = wanted.folder or (run.project or run.source.cwd) / (SPECS if is_spec else COPIES)
    files = copy_of(vault, entry, folder, lod)
    path, cost = next(iter(files)), lod.cost if lod else entry.cost
    changes, error = ([f"took LOD {wanted.lod}"], lod.error) if lod else ([], 0.0)
    if entry.kind in FITTED and not (is_spec or wanted.as_is):
        for limits in [wanted.limits, {}] if wanted.limits else [{}]:
            if fitted := _fitted(run, path, files, limits, wanted.max_error):
                written, data, result = fitted
                changes += [change.detail for change in result.changes]
                files, path = with_provenance(entry, written, data, changes), written
                cost, error = cost_of(data, path.suffix), error + result.error
    if wanted.collider and "collider" in entry.files:
        solid = folder / f"{file_name(entry.name)}.collider.glb"
        files |= with_provenance(entry, solid, content_of(vault, entry.files["collider"]), ["made into a collider"])
    return files, CopyResult(entry.name, run.source.name(path), entry.licence, cost, tuple(changes), round(error, 5))


def _feature(run: Run, vault: Vault, entry: Entry, wanted: Wanted) -> tuple[dict[Path, bytes], CopyResult]:
    """Its whole folder. The file that it gives is the scene to place."""
    folder, files = (wanted.folder or (run.project or run.source.cwd) / FEATURES) / file_name(entry.name), {}
    for name, stored in entry.originals.items():
        if not (path := absolute(folder, name)).is_relative_to(folder):
            raise NOT_TAKEN.error(None, f"`{entry.name}` names a file outside its folder", subjects=[entry.name])
        if name.endswith(PROVENANCE) or name + PROVENANCE in entry.originals:  # Another's work, with its own licence.
            files[path] = content_of(vault, stored)
        else:
            files |= with_provenance(entry, path, content_of(vault, stored))
    scene = run.source.name(folder / str(entry.properties.get("scene", "")))
    return files, CopyResult(entry.name, scene, entry.licence, entry.cost, (), 0)


def _require_within(entry: Entry, limits: Mapping[str, int | str]) -> None:
    for measure, amount in limits.items():
        if measure not in COSTS:
            raise NOT_TAKEN.error(None, f"of a {entry.kind}, `--max` can limit {listed(COSTS)}, but not `{measure}`")
        try:
            limit = MEASURES[measure].dimension.limit(amount)
        except QuantityError as error:
            raise NOT_TAKEN.error(None, f"in the limit of `{measure}`, {error}") from None
        if (use := entry.cost.get(measure, 0)) > limit:
            message = f"`{entry.name}` is {excess(measure, use, limit)} over the limit of `{measure}`"
            advice = f"A {entry.kind} is not fitted. Take it with no limit, and run `me fit` on the scene that uses it."
            raise NOT_TAKEN.error(None, message, subjects=[entry.name], help=advice)


def _lod(entry: Entry, level: int) -> Lod | None:
    if not 0 <= level <= len(entry.lods):
        message = f"`{entry.name}` has {counted(len(entry.lods), 'LOD')}, and so no LOD {level}"
        raise NOT_TAKEN.error(None, message, subjects=[entry.name], help="Give a limit, such as `--max tri=500`.")
    return entry.lods[level - 1] if level else None


def _fitted(
    run: Run, path: Path, files: Mapping[Path, bytes], limits: Mapping[str, int | str], max_error: float
) -> tuple[Path, bytes, FitResult] | None:
    """To `limits`, or with none, to the project's. None if it needs no change. Raises `InputError` if it cannot fit."""
    files, contracts = dict(files), [run.settings.contract]
    if limits:
        files[spec := run.source.cwd / "--max.json"] = json.dumps({"kind": "contract", "each": limits}).encode()
        contracts = [str(spec)]
    elif run.project and not run.settings.contract:
        # No scene places the copy yet, so no contract may cover it. If there is only one, that one will.
        own = [str(spec.path) for spec in run.project_specs(run.project)[0] if spec.kind == "contract"]
        contracts += own if len(own) == 1 else []
    for contract in contracts:
        settings = replace(run.settings, contract=contract, force=False)
        trial = Run(OverlaySource(run.source, files), settings, lent=Lent(jobs=run.jobs))
        with TemporaryDirectory() as scratch:
            report = fit_content(trial, Request([path], Path(scratch), max_error=max_error))
            errors = [found for found in report.diagnostics if found.severity == "error"]
            if [found.code for found in errors] == [NO_LIMITS.code]:
                continue
            if errors:
                raise _refusal(run.source.name(path), errors)
            # A copy that only a scene brings under the contract has no result, unless it had to change.
            result = next((each for each in report.results_of(FitResult) if each.file == run.source.name(path)), None)
            if not (result and result.changes and result.output):
                return None
            output = absolute(run.source.cwd, result.output)
            return path.with_name(output.name), output.read_bytes(), result
    return None


def _refusal(name: str, errors: list[Diagnostic]) -> InputError:
    """No change mends a licence, so the search's near miss would only mislead."""
    errors = [found for found in errors if found.code.startswith("licence/")] or errors
    errors = [replace(found, help=found.help and found.help.replace(SEE_LOSS, "")) for found in errors]
    message, advice = f"{name} was not written", "`--as-is` copies it with no check, for `me fit` to show the loss."
    return InputError(*errors, NOT_TAKEN.at(Place(name), message, subjects=[name], help=advice, severity="note"))
